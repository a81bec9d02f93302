# SPDX-License-Identifier: BSD-3-Clause
# Uses all of docs/api.md as a user's program would. It only ever grows: see common.hpp.

set(sources ../support/main.cpp config.cpp accumulators.cpp reductions.cpp many_outputs.cpp teams.cpp failures.cpp)
if(Sumac_ENABLE_MPI)
  list(APPEND sources mpi_collectives.cpp mpi_kernels.cpp mpi_settings.cpp)
endif()
if(Sumac_ENABLE_KokkosKernels)
  list(APPEND sources kokkos_kernels.cpp)
endif()
sumac_add_program(sumac_released_api SOURCES ${sources} LINK Sumac::all_libs Catch2::Catch2)
target_compile_definitions(sumac_released_api PRIVATE
  EXPECTED_VERSION="${PROJECT_VERSION}"
  EXPECTED_MPI=$<BOOL:${Sumac_ENABLE_MPI}>
  EXPECTED_KOKKOS_KERNELS=$<BOOL:${Sumac_ENABLE_KokkosKernels}>)

if(NOT Sumac_ENABLE_MPI)
  add_test(NAME Sumac.released_api COMMAND sumac_released_api)
  set_tests_properties(Sumac.released_api PROPERTIES
    PROCESSORS 2 TIMEOUT ${sumac_test_timeout} ENVIRONMENT "OMP_NUM_THREADS=2;OMP_PROC_BIND=false")
  return()
endif()

target_compile_definitions(sumac_released_api PRIVATE SUMAC_TEST_WITH_MPI)
foreach(ranks 1 3)
  sumac_add_mpi_test(Sumac.released_api.${ranks} ${ranks} sumac_released_api)
endforeach()

# A process reads each variable once, and a call overrides it for good.
function(sumac_add_environment_test variable)
  foreach(value IN LISTS ARGN)
    set(name Sumac.released_api.${variable}.${value})
    sumac_add_mpi_test(${name} 3 sumac_released_api "[${variable}]")
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT ${variable}=${value})
  endforeach()
endfunction()
sumac_add_environment_test(SUMAC_GPU_AWARE_MPI auto on off maybe)
sumac_add_environment_test(SUMAC_CHECK_COLLECTIVES on off)
