# SPDX-License-Identifier: BSD-3-Clause
# How Sumac's own tests, examples and benchmarks are built and run.

# GPU compilers cannot precompile headers.
if(NOT Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL")
  set(sumac_host_only ON)
endif()

# Seconds. SYCL's driver may compile each kernel at its first launch.
if(Kokkos_ENABLE_SYCL)
  set(sumac_test_timeout 7200)
else()
  set(sumac_test_timeout 300)
endif()

function(sumac_compile_as_kokkos target)
  if(Kokkos_COMPILE_LANGUAGE AND NOT Kokkos_COMPILE_LANGUAGE STREQUAL "CXX")
    get_target_property(sources ${target} SOURCES)
    set_source_files_properties(${sources} PROPERTIES LANGUAGE ${Kokkos_COMPILE_LANGUAGE})
    set_target_properties(${target} PROPERTIES
      ${Kokkos_COMPILE_LANGUAGE}_ARCHITECTURES "${Kokkos_${Kokkos_COMPILE_LANGUAGE}_ARCHITECTURES}"
      ${Kokkos_COMPILE_LANGUAGE}_STANDARD 20)
  endif()
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang>:-Wall -Wextra>)
endfunction()

if(Kokkos_COMPILE_LANGUAGE AND
   (Sumac_ENABLE_INFO OR Sumac_ENABLE_TESTS OR Sumac_ENABLE_EXAMPLES OR Sumac_ENABLE_BENCHMARKS))
  enable_language(${Kokkos_COMPILE_LANGUAGE})
endif()

# sumac_add_program(<name> SOURCES <file>... LINK <target>...)
function(sumac_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LINK})
  sumac_compile_as_kokkos(${name})
  # Collecting its garbage less often saves GCC a sixth of its time.
  if(sumac_host_only)
    target_compile_options(${name} PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1048576>)
  endif()
  # Headers are a third of a test file's compile time.
  list(LENGTH arg_SOURCES files)
  if(files GREATER 5 AND sumac_host_only)
    target_precompile_headers(${name} PRIVATE <sumac/sumac.hpp> <catch2/catch_test_macros.hpp> <random>)
    if(Sumac::mpi IN_LIST arg_LINK)
      target_precompile_headers(${name} PRIVATE <sumac/mpi.hpp>)
    endif()
  endif()
endfunction()

# sumac_add_mpi_test(<name> <ranks> <target> [<argument>...])
function(sumac_add_mpi_test name ranks target)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
    ${MPIEXEC_PREFLAGS} $<TARGET_FILE:${target}> ${MPIEXEC_POSTFLAGS} ${ARGN})
  sumac_set_up_ranks(${name} ${ranks})
endfunction()

function(sumac_set_up_ranks name ranks)
  # Ranks may outnumber cores; Open MPI refuses that unless told, and others ignore the request.
  set_tests_properties(${name} PROPERTIES PROCESSORS ${ranks} TIMEOUT ${sumac_test_timeout} ENVIRONMENT
    "OMP_NUM_THREADS=1;OMP_PROC_BIND=false;OMPI_MCA_rmaps_base_oversubscribe=1;PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe")
endfunction()
