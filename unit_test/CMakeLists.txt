# SPDX-License-Identifier: BSD-3-Clause

find_package(Catch2 3 REQUIRED)
find_package(Threads REQUIRED)

add_library(sumac_test_support INTERFACE)
target_link_libraries(sumac_test_support INTERFACE Sumac::sumac Catch2::Catch2 Threads::Threads)
target_compile_definitions(sumac_test_support INTERFACE SUMAC_REFERENCE_DATA="${Sumac_REFERENCE_DATA}")
# By default Intel's compiler would reorder the oracles' arithmetic, and flush subnormals.
if(CMAKE_CXX_COMPILER_ID STREQUAL IntelLLVM)
  add_compile_options(-fp-model=precise)
  add_link_options(-fp-model=precise)
endif()

set(engine_tests engine/range.cpp engine/mdrange.cpp core/results.cpp engine/value_sizes.cpp core/rules.cpp engine/teams.cpp algorithms/team_reduce.cpp
  accumulators/failures.cpp accumulators/exact_sum.cpp accumulators/exact_sum_functors.cpp engine/working_forms.cpp engine/axes.cpp engine/segments.cpp engine/bins.cpp engine/scan.cpp accumulators/wide_items.cpp engine/kokkos_order.cpp backend/workspace.cpp)
# Two accumulators to a file, since each file compiles every call for them.
set(every_accumulator_tests sums.cpp accurate_sums.cpp extrema.cpp located.cpp top_k_and_own.cpp statistics.cpp failures.cpp)
list(TRANSFORM every_accumulator_tests PREPEND algorithms/every_accumulator/)
set(every_accumulator_mpi_tests mpi/every_accumulator.cpp)
option(Sumac_TEST_EVERY_ACCUMULATOR "Test every call with every accumulator, which takes minutes to compile" ON)
mark_as_advanced(Sumac_TEST_EVERY_ACCUMULATOR)
if(NOT Sumac_TEST_EVERY_ACCUMULATOR)
  unset(every_accumulator_tests)
  unset(every_accumulator_mpi_tests)
endif()
# It defines a macro that Sumac's headers read.
set_source_files_properties(accumulators/wide_items.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
set(test_main support/main.cpp support/heap_count.cpp)
# Catch2's status when every selected test was skipped.
set(all_skipped 4)

sumac_add_program(sumac_tests
  SOURCES ${test_main} ${engine_tests} algorithms/reduce.cpp algorithms/scans.cpp algorithms/errors.cpp accumulators/extrema.cpp accumulators/moments.cpp planning/grid_plan.cpp
          algorithms/stock_kokkos.cpp planning/league_plan.cpp algorithms/sizing.cpp algorithms/sizing_sweep.cpp algorithms/every_reducer.cpp
          ${every_accumulator_tests} accumulators/numerics.cpp linalg/blas.cpp algorithms/edges.cpp algorithms/edges_at_zero.cpp algorithms/bad_results.cpp backend/graphs.cpp
          algorithms/into.cpp algorithms/containers.cpp accumulators/arrays.cpp accumulators/element_types.cpp
          planning/axes_plan.cpp planning/bins_plan.cpp planning/box_plan.cpp algorithms/nested_reduce.cpp
  LINK sumac_test_support)
find_path(MPFR_INCLUDE_DIR mpfr.h)
find_library(MPFR_LIBRARY mpfr)
find_library(GMP_LIBRARY gmp)
if(MPFR_INCLUDE_DIR AND MPFR_LIBRARY AND GMP_LIBRARY)
  target_sources(sumac_tests PRIVATE accumulators/exact_sum_mpfr.cpp algorithms/edges_mpfr.cpp)
  target_include_directories(sumac_tests SYSTEM PRIVATE ${MPFR_INCLUDE_DIR})
  target_link_libraries(sumac_tests PRIVATE ${MPFR_LIBRARY} ${GMP_LIBRARY})
  sumac_compile_as_kokkos(sumac_tests)
else()
  message(STATUS "Sumac: without MPFR, exact sums and edges are tested against the committed cases alone")
endif()
add_test(NAME Sumac.unit COMMAND sumac_tests "~[reference]~[long]")
add_test(NAME Sumac.long COMMAND sumac_tests "[long]")
add_test(NAME Sumac.reference COMMAND sumac_tests "[reference]")

add_test(NAME Sumac.threads COMMAND sumac_tests "[threads]")
set_tests_properties(Sumac.threads PROPERTIES TIMEOUT ${sumac_test_timeout} ENVIRONMENT "OMP_NUM_THREADS=8;OMP_PROC_BIND=false")

# Linking with the flag also makes the processor flush subnormals to zero.
sumac_add_program(sumac_tests_fast_math SOURCES support/main.cpp accumulators/exact_sum.cpp accumulators/exact_sum_functors.cpp
  algorithms/edges_at_zero.cpp LINK sumac_test_support)
target_compile_options(sumac_tests_fast_math PRIVATE "$<IF:$<BOOL:${Kokkos_ENABLE_CUDA}>,--use_fast_math,-O3;-ffast-math>")
target_link_options(sumac_tests_fast_math PRIVATE -ffast-math)
add_test(NAME Sumac.fast_math COMMAND sumac_tests_fast_math)

# With a fused multiply-add, exact dot products on the host take another path.
if(sumac_host_only)
  sumac_add_program(sumac_tests_native SOURCES support/main.cpp linalg/blas.cpp LINK sumac_test_support)
  target_compile_options(sumac_tests_native PRIVATE -O3 -march=native)
  add_test(NAME Sumac.native COMMAND sumac_tests_native)
  set_tests_properties(Sumac.native PROPERTIES PROCESSORS 2 ENVIRONMENT "OMP_NUM_THREADS=2;OMP_PROC_BIND=false")
endif()

# The portable back end, where it is not the usual one. On the host it has no lanes.
if(sumac_host_only OR Kokkos_ENABLE_CUDA)
  set(portable_tests ${engine_tests})
  list(REMOVE_ITEM portable_tests accumulators/wide_items.cpp)
  sumac_add_program(sumac_tests_portable SOURCES ${test_main} ${portable_tests} LINK sumac_test_support)
  target_compile_definitions(sumac_tests_portable PRIVATE
    "$<IF:$<BOOL:${Kokkos_ENABLE_CUDA}>,SUMAC_USE_PORTABLE_BACKEND,SUMAC_DETAIL_BACKEND=<sumac/backend/portable/backend.hpp$<ANGLE-R>>")
  add_test(NAME Sumac.portable COMMAND sumac_tests_portable "~[long]")
  set_tests_properties(Sumac.portable PROPERTIES PROCESSORS 2 TIMEOUT ${sumac_test_timeout} ENVIRONMENT "OMP_NUM_THREADS=2;OMP_PROC_BIND=false")
endif()

# The GPU's kernels, with their shuffles and votes, in the warps of NVIDIA, of AMD and of Intel.
set(Sumac_TEST_LANES 64 32 16 CACHE STRING "The widths of warp to emulate on the host")
mark_as_advanced(Sumac_TEST_LANES)
if(sumac_host_only)
  set(lane_tests ${engine_tests})
  list(FILTER lane_tests EXCLUDE REGEX "team|rules|workspace|kokkos_order")
  foreach(lanes IN LISTS Sumac_TEST_LANES)
    set(target sumac_tests_lanes${lanes})
    sumac_add_program(${target} SOURCES ${test_main} ${lane_tests} LINK sumac_test_support)
    target_compile_definitions(${target} PRIVATE SUMAC_TEST_LANES=${lanes}
      "SUMAC_DETAIL_BACKEND=\"${CMAKE_CURRENT_SOURCE_DIR}/emulation/backend.hpp\"")
    # Most of their time is spent compiling. A fortified longjmp refuses to change stacks.
    target_compile_options(${target} PRIVATE -O1 -U_FORTIFY_SOURCE)
    add_test(NAME Sumac.lanes${lanes} COMMAND ${target} "~[long]~[teams]")
    set_tests_properties(Sumac.lanes${lanes} PROPERTIES TIMEOUT 600 ENVIRONMENT "OMP_NUM_THREADS=1;OMP_PROC_BIND=false")
    # What these test does not depend on the width of a warp.
    list(FILTER lane_tests EXCLUDE REGEX "wide_items|results")
  endforeach()
endif()

# For the linters; the scripts that compile for HIP and SYCL use the files themselves.
if(Sumac_ENABLE_MPI)
  add_library(sumac_kernel_families OBJECT EXCLUDE_FROM_ALL kernel_families/spill_free.cpp kernel_families/others.cpp)
  target_link_libraries(sumac_kernel_families PRIVATE Sumac::mpi)
  sumac_compile_as_kokkos(sumac_kernel_families)
endif()

set_tests_properties(Sumac.unit Sumac.long Sumac.reference Sumac.fast_math PROPERTIES
  PROCESSORS 2 TIMEOUT ${sumac_test_timeout} ENVIRONMENT "OMP_NUM_THREADS=2;OMP_PROC_BIND=false")
set_tests_properties(Sumac.reference PROPERTIES SKIP_RETURN_CODE ${all_skipped})

if(Kokkos_ENABLE_CUDA)
  sumac_add_program(sumac_device_fault SOURCES programs/device_fault.cpp LINK Sumac::sumac)
  add_test(NAME Sumac.device_fault COMMAND sumac_device_fault)
  add_test(NAME Sumac.device_fault.scan COMMAND sumac_device_fault scan)
  set_tests_properties(Sumac.device_fault Sumac.device_fault.scan PROPERTIES
    TIMEOUT 60 PASS_REGULAR_EXPRESSION "\"faulty\": CUDA reports cudaErrorIllegalAddress.* sum 7")
endif()

if(Sumac_ENABLE_MPI)
  sumac_add_program(sumac_tests_mpi SOURCES ${test_main} mpi/double.cpp mpi/host_values.cpp mpi/kernels.cpp
    mpi/into.cpp mpi/views.cpp mpi/paths.cpp mpi/elements.cpp mpi/requests.cpp mpi/agreement.cpp mpi/failures.cpp
    mpi/exact.cpp mpi/scans.cpp mpi/many_outputs.cpp mpi/blas.cpp mpi/kept_memory.cpp ${every_accumulator_mpi_tests}
    mpi/host_ranges.cpp mpi/containers.cpp mpi/short_values.cpp
    LINK sumac_test_support Sumac::mpi)
  target_compile_definitions(sumac_tests_mpi PRIVATE SUMAC_TEST_WITH_MPI)
  foreach(ranks 1 2 3 4 7)
    sumac_add_mpi_test(Sumac.mpi.${ranks} ${ranks} sumac_tests_mpi "~[reference]~[long]~[many]")
    sumac_add_mpi_test(Sumac.mpi.reference.${ranks} ${ranks} sumac_tests_mpi "[reference]")
    set_tests_properties(Sumac.mpi.reference.${ranks} PROPERTIES SKIP_RETURN_CODE ${all_skipped})
  endforeach()
  sumac_add_mpi_test(Sumac.mpi.long 2 sumac_tests_mpi "[long],[many]")

  include(doc_snippets.cmake)

  add_subdirectory(shared_libraries)

  sumac_add_program(sumac_abort SOURCES programs/abort.cpp LINK Sumac::mpi)
  sumac_add_mpi_test(Sumac.abort.local 3 sumac_abort)
  sumac_add_mpi_test(Sumac.abort.combined 3 sumac_abort combined)
  set_tests_properties(Sumac.abort.local Sumac.abort.combined PROPERTIES
    PASS_REGULAR_EXPRESSION "1 check failed: negative density at index 58 on rank 2"
    FAIL_REGULAR_EXPRESSION "still running;density.*density")

  sumac_add_program(sumac_older_mpich SOURCES programs/older_mpich.cpp LINK Sumac::mpi)
  add_test(NAME Sumac.older_mpich COMMAND sumac_older_mpich)

  sumac_add_program(sumac_lifetime SOURCES programs/lifetime.cpp mpi/double.cpp LINK sumac_test_support Sumac::mpi)
  foreach(order kokkos_first mpi_first)
    sumac_add_mpi_test(Sumac.lifetime.${order} 2 sumac_lifetime ${order})
  endforeach()

  sumac_add_program(sumac_set_up SOURCES programs/set_up.cpp mpi/double.cpp LINK sumac_test_support Sumac::mpi)
  foreach(way first_call_in_finalize last_call_in_finalize only_a_session)
    sumac_add_mpi_test(Sumac.set_up.${way} 2 sumac_set_up ${way})
  endforeach()
  set_tests_properties(Sumac.set_up.only_a_session PROPERTIES SKIP_REGULAR_EXPRESSION "has no sessions")
endif()

if(Sumac_ENABLE_KokkosKernels)
  sumac_add_program(sumac_tests_kokkos_kernels SOURCES support/main.cpp linalg/kokkos_blas.cpp linalg/reduce_rows.cpp
    LINK sumac_test_support Sumac::kokkos_kernels)
  add_test(NAME Sumac.kokkos_kernels COMMAND sumac_tests_kokkos_kernels)
  set_tests_properties(Sumac.kokkos_kernels PROPERTIES ENVIRONMENT "OMP_NUM_THREADS=2;OMP_PROC_BIND=false")
endif()

add_subdirectory(released_api)
add_subdirectory(compile_failure)
add_subdirectory(headers)
if(PROJECT_IS_TOP_LEVEL)
  include(consumers.cmake)
endif()
