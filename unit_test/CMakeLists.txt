# SPDX-License-Identifier: BSD-3-Clause
# The target sumac_quick_tests builds the tests with the label "quick": the unit and MPI tests of every
# call, which scripts/test runs by default.

find_package(Catch2 3 REQUIRED)
find_package(Threads REQUIRED)

add_library(sumac_test_support INTERFACE)
target_link_libraries(sumac_test_support INTERFACE Sumac::sumac Catch2::Catch2 Threads::Threads)
# By default Intel's compiler would reorder the oracles' arithmetic, and flush subnormals.
if(CMAKE_CXX_COMPILER_ID STREQUAL IntelLLVM)
  add_compile_options(-fp-model=precise)
  add_link_options(-fp-model=precise)
endif()

# Those that also run on the portable back end, and mostly on emulated lanes.
set(engine_tests
  accumulators/exact_sum.cpp accumulators/exact_sum_functors.cpp accumulators/sums.cpp
  accumulators/wide_items.cpp algorithms/late_errors.cpp algorithms/rules.cpp arguments/results.cpp
  backend/workspace.cpp checks/failures.cpp engine/arrays.cpp engine/axes.cpp engine/bins.cpp
  engine/kokkos_order.cpp engine/mdrange.cpp engine/range.cpp engine/scan.cpp engine/segments.cpp
  engine/sort.cpp engine/teams.cpp engine/value_sizes.cpp engine/working_forms.cpp teams/team_reduce.cpp)
set(test_main support/main.cpp support/heap_count.cpp)

# sumac_add_unit_test(<name> <target> [<argument>...]): on two host threads.
function(sumac_add_unit_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES
    PROCESSORS 2 TIMEOUT ${sumac_test_timeout} ENVIRONMENT "OMP_NUM_THREADS=2;OMP_PROC_BIND=false")
endfunction()

function(sumac_give_reference_data test)
  set_property(TEST ${test} APPEND PROPERTY ENVIRONMENT "SUMAC_REFERENCE_DATA=${Sumac_REFERENCE_DATA}")
  # Catch2's status when every selected test was skipped.
  set_property(TEST ${test} PROPERTY SKIP_RETURN_CODE 4)
endfunction()

sumac_add_program(sumac_tests
  SOURCES ${test_main} ${engine_tests}
    accumulators/arrays.cpp accumulators/element_types.cpp accumulators/extrema.cpp accumulators/moments.cpp
    accumulators/numerics.cpp accumulators/operators.cpp algorithms/errors.cpp algorithms/every_reducer.cpp
    algorithms/reduce.cpp algorithms/scans.cpp algorithms/small_members.cpp algorithms/stock_kokkos.cpp
    arguments/bad_results.cpp arguments/containers.cpp arguments/forms.cpp arguments/into.cpp backend/graphs.cpp
    base/config.cpp base/parameters.cpp edges/edges.cpp edges/edges_at_zero.cpp linalg/blas.cpp
    planning/axes_plan.cpp planning/bins_plan.cpp planning/box_plan.cpp planning/grid_plan.cpp
    planning/league_plan.cpp reduction/values.cpp scatter/errors.cpp scatter/scatter.cpp
    teams/nested_reduce.cpp teams/nested_scan.cpp teams/sizing.cpp teams/sizing_sweep.cpp
  LINK sumac_test_support)
target_compile_definitions(sumac_tests PRIVATE EXPECTED_VERSION="${PROJECT_VERSION}"
  EXPECTED_MPI=$<BOOL:${Sumac_ENABLE_MPI}> EXPECTED_KOKKOS_KERNELS=$<BOOL:${Sumac_ENABLE_KokkosKernels}>)
find_path(MPFR_INCLUDE_DIR mpfr.h)
find_library(MPFR_LIBRARY mpfr)
find_library(GMP_LIBRARY gmp)
if(NOT (MPFR_INCLUDE_DIR AND MPFR_LIBRARY AND GMP_LIBRARY))
  message(STATUS "Sumac: without MPFR, exact sums and edges are tested against the committed cases alone")
endif()

function(sumac_add_mpfr_tests target)
  if(MPFR_INCLUDE_DIR AND MPFR_LIBRARY AND GMP_LIBRARY)
    target_sources(${target} PRIVATE ${ARGN})
    target_include_directories(${target} SYSTEM PRIVATE ${MPFR_INCLUDE_DIR})
    target_link_libraries(${target} PRIVATE ${MPFR_LIBRARY} ${GMP_LIBRARY})
    sumac_compile_as_kokkos(${target})
  endif()
endfunction()

sumac_add_mpfr_tests(sumac_tests accumulators/exact_sum_mpfr.cpp edges/edges_mpfr.cpp
  engine/exact_scan_mpfr.cpp teams/nested_exact_mpfr.cpp)
sumac_add_unit_test(Sumac.unit sumac_tests "~[reference]~[long]")
sumac_add_unit_test(Sumac.long sumac_tests "[long]")
sumac_add_unit_test(Sumac.reference sumac_tests "[reference]")
sumac_give_reference_data(Sumac.reference)
sumac_add_unit_test(Sumac.threads sumac_tests "[threads]")
set_property(TEST Sumac.threads PROPERTY ENVIRONMENT OMP_NUM_THREADS=8 OMP_PROC_BIND=false)

add_custom_target(sumac_quick_tests)
add_dependencies(sumac_quick_tests sumac_tests)
set_property(TEST Sumac.unit Sumac.threads PROPERTY LABELS quick)

# Two accumulators to a file, since each file compiles every call for them.
set(sources accurate_sums.cpp extrema.cpp failures.cpp located.cpp statistics.cpp sums.cpp top_k_and_own.cpp)
list(TRANSFORM sources PREPEND algorithms/every_accumulator/)
sumac_add_program(sumac_tests_every_accumulator SOURCES ${test_main} ${sources} LINK sumac_test_support)
sumac_add_unit_test(Sumac.every_accumulator sumac_tests_every_accumulator)

# Linking with the flag also makes the processor flush subnormals to zero.
sumac_add_program(sumac_tests_fast_math SOURCES support/main.cpp accumulators/exact_sum.cpp accumulators/exact_sum_functors.cpp
  edges/edges_at_zero.cpp LINK sumac_test_support)
target_compile_options(sumac_tests_fast_math PRIVATE "$<IF:$<BOOL:${Kokkos_ENABLE_CUDA}>,--use_fast_math,-O3;-ffast-math>")
target_link_options(sumac_tests_fast_math PRIVATE -ffast-math)
sumac_add_unit_test(Sumac.fast_math sumac_tests_fast_math)

# With a fused multiply-add, exact dot products on the host take another path.
if(sumac_host_only)
  sumac_add_program(sumac_tests_native SOURCES support/main.cpp linalg/blas.cpp LINK sumac_test_support)
  target_compile_options(sumac_tests_native PRIVATE -O3 -march=native)
  sumac_add_unit_test(Sumac.native sumac_tests_native)
endif()

# The portable back end, where it is not the usual one. On the host it has no lanes.
if(sumac_host_only OR Kokkos_ENABLE_CUDA)
  set(portable
    "$<IF:$<BOOL:${Kokkos_ENABLE_CUDA}>,SUMAC_USE_PORTABLE_BACKEND,SUMAC_DETAIL_BACKEND=<sumac/backend/portable.hpp$<ANGLE-R>>")
  set(portable_tests ${engine_tests})
  list(FILTER portable_tests EXCLUDE REGEX "wide_items|/sums.cpp|arrays")
  sumac_add_program(sumac_tests_portable SOURCES ${test_main} ${portable_tests} LINK sumac_test_support)
  target_compile_definitions(sumac_tests_portable PRIVATE ${portable})
  sumac_add_unit_test(Sumac.portable sumac_tests_portable "~[long]")
endif()

sumac_add_program(sumac_unthrown_error SOURCES programs/unthrown_error.cpp LINK Sumac::sumac)
target_compile_definitions(sumac_unthrown_error PRIVATE $<$<BOOL:${sumac_host_only}>:${portable}>)
sumac_add_unit_test(Sumac.unthrown_error sumac_unthrown_error)
set_property(TEST Sumac.unthrown_error PROPERTY
  PASS_REGULAR_EXPRESSION "never thrown. sumac::reduce_bins \"forgotten\": 2 items")

# The GPU's kernels, with their shuffles and votes, in the warps of NVIDIA, of AMD and of Intel.
set(Sumac_TEST_LANES 64 32 16 CACHE STRING "The widths of warp to emulate on the host")
mark_as_advanced(Sumac_TEST_LANES)
if(sumac_host_only)
  set(lane_tests ${engine_tests})
  list(FILTER lane_tests EXCLUDE REGEX "team|rules|workspace|kokkos_order|wide_items")
  list(APPEND lane_tests scatter/lane_add.cpp teams/lane_merge.cpp teams/lane_scan.cpp)
  foreach(lanes IN LISTS Sumac_TEST_LANES)
    set(target sumac_tests_lanes${lanes})
    sumac_add_program(${target} SOURCES ${test_main} ${lane_tests} LINK sumac_test_support)
    target_compile_definitions(${target} PRIVATE SUMAC_TEST_LANES=${lanes}
      "SUMAC_DETAIL_BACKEND=\"${CMAKE_CURRENT_SOURCE_DIR}/emulation/backend.hpp\"")
    # Most of their time is spent compiling. A fortified longjmp refuses to change stacks.
    target_compile_options(${target} PRIVATE -O1 -U_FORTIFY_SOURCE)
    add_test(NAME Sumac.lanes${lanes} COMMAND ${target} "~[long]~[teams]")
    set_tests_properties(Sumac.lanes${lanes} PROPERTIES TIMEOUT 600 ENVIRONMENT "OMP_NUM_THREADS=1;OMP_PROC_BIND=false")
    # What these test does not depend on the width of a warp, or covers every width.
    list(FILTER lane_tests EXCLUDE REGEX "exact_sum.cpp|sums.cpp|results|late_errors|failures|arrays|mdrange|/lane_")
  endforeach()
  if(Sumac_TEST_LANES)
    list(GET Sumac_TEST_LANES 0 lanes)
    sumac_add_mpfr_tests(sumac_tests_lanes${lanes} engine/exact_scan_mpfr.cpp)
  endif()
endif()

# For the linters; the scripts that compile for HIP and SYCL use the files themselves.
if(Sumac_ENABLE_MPI)
  add_library(sumac_kernel_families OBJECT EXCLUDE_FROM_ALL
    kernel_families/across_ranks.cpp kernel_families/others.cpp kernel_families/spill_free.cpp)
  target_link_libraries(sumac_kernel_families PRIVATE Sumac::mpi)
  sumac_compile_as_kokkos(sumac_kernel_families)
endif()

if(Kokkos_ENABLE_CUDA)
  sumac_add_program(sumac_device_fault SOURCES programs/device_fault.cpp LINK Sumac::sumac)
  add_test(NAME Sumac.device_fault COMMAND sumac_device_fault)
  add_test(NAME Sumac.device_fault.scan COMMAND sumac_device_fault scan)
  set_tests_properties(Sumac.device_fault Sumac.device_fault.scan PROPERTIES
    TIMEOUT 60 PASS_REGULAR_EXPRESSION "\"faulty\": CUDA reports cudaErrorIllegalAddress.* sum 7")
endif()

if(Sumac_ENABLE_MPI)
  sumac_add_program(sumac_tests_mpi
    SOURCES ${test_main} mpi/double.cpp mpi/agreement.cpp mpi/blas.cpp mpi/containers.cpp mpi/elements.cpp
      mpi/exact.cpp mpi/extrema.cpp mpi/failures.cpp mpi/forms.cpp mpi/host_ranges.cpp mpi/host_values.cpp
      mpi/into.cpp mpi/kept_memory.cpp mpi/kernels.cpp mpi/labels.cpp mpi/many_outputs.cpp mpi/paths.cpp
      mpi/requests.cpp mpi/scans.cpp mpi/scatter.cpp mpi/short_values.cpp mpi/views.cpp
    LINK sumac_test_support Sumac::mpi)
  sumac_add_program(sumac_tests_mpi_every_accumulator SOURCES ${test_main} mpi/double.cpp mpi/every_accumulator.cpp
    LINK sumac_test_support Sumac::mpi)
  set_property(TARGET sumac_tests_mpi sumac_tests_mpi_every_accumulator
    APPEND PROPERTY COMPILE_DEFINITIONS SUMAC_TEST_WITH_MPI)
  foreach(ranks 1 2 3 4 7)
    sumac_add_mpi_test(Sumac.mpi.${ranks} ${ranks} sumac_tests_mpi "~[reference]~[long]~[many]")
    sumac_add_mpi_test(Sumac.mpi.every_accumulator.${ranks} ${ranks} sumac_tests_mpi_every_accumulator)
    sumac_add_mpi_test(Sumac.mpi.reference.${ranks} ${ranks} sumac_tests_mpi "[reference]")
    sumac_give_reference_data(Sumac.mpi.reference.${ranks})
  endforeach()
  sumac_add_mpi_test(Sumac.mpi.many 2 sumac_tests_mpi "[many]")
  sumac_add_mpi_test(Sumac.mpi.long 2 sumac_tests_mpi "[long]")
  # On two nodes, as MPICH then believes, it hangs if the ranks' ops differ.
  sumac_add_mpi_test(Sumac.mpi.two_nodes 3 sumac_tests_mpi "*only some*")
  set_property(TEST Sumac.mpi.two_nodes APPEND PROPERTY ENVIRONMENT MPIR_CVAR_NUM_CLIQUES=2)
  add_dependencies(sumac_quick_tests sumac_tests_mpi)
  set_property(TEST Sumac.mpi.1 Sumac.mpi.2 Sumac.mpi.3 Sumac.mpi.many Sumac.mpi.two_nodes PROPERTY LABELS quick)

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

  sumac_add_program(sumac_standard_abi SOURCES programs/standard_abi.cpp LINK Sumac::mpi)
  sumac_add_mpi_test(Sumac.standard_abi 1 sumac_standard_abi)

  # A process reads each variable once.
  sumac_add_program(sumac_settings SOURCES programs/settings.cpp LINK Sumac::mpi)
  sumac_add_mpi_test(Sumac.settings.unset 2 sumac_settings)
  foreach(values "auto;on" "on;off" "off;on" "maybe;maybe")
    list(POP_FRONT values gpu_aware check)
    sumac_add_mpi_test(Sumac.settings.${gpu_aware} 2 sumac_settings)
    set_property(TEST Sumac.settings.${gpu_aware} APPEND PROPERTY ENVIRONMENT
      SUMAC_GPU_AWARE_MPI=${gpu_aware} SUMAC_CHECK_COLLECTIVES=${check})
  endforeach()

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
  sumac_add_unit_test(Sumac.kokkos_kernels sumac_tests_kokkos_kernels)
  add_dependencies(sumac_quick_tests sumac_tests_kokkos_kernels)
  set_property(TEST Sumac.kokkos_kernels PROPERTY LABELS quick)
endif()

add_subdirectory(compile_failure)
add_subdirectory(headers)
if(PROJECT_IS_TOP_LEVEL)
  include(consumers.cmake)
endif()
