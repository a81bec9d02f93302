# SPDX-License-Identifier: BSD-3-Clause
# Builds and runs consumer/ in each way that a project can get Sumac.

string(MD5 build_id ${PROJECT_BINARY_DIR})
# Outside the checkout, so that nothing is found there by chance.
set(temporary $ENV{TMPDIR} /tmp)
list(GET temporary 0 temporary)
set(outside ${temporary}/sumac-consumers-${build_id})
add_test(NAME Sumac.consumer.copies COMMAND ${CMAKE_COMMAND} -DBUILD_DIR=${PROJECT_BINARY_DIR} -DINTO=${outside}
  -DCONFIG=$<CONFIG> -DCPACK=${CMAKE_CPACK_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/consumer_copies.cmake)
add_test(NAME Sumac.consumer.clean_up COMMAND ${CMAKE_COMMAND} -E rm -rf ${outside})
set_tests_properties(Sumac.consumer.copies PROPERTIES FIXTURES_SETUP copies RESOURCE_LOCK build_tree LABELS compiles)
set_tests_properties(Sumac.consumer.clean_up PROPERTIES FIXTURES_CLEANUP copies LABELS compiles)

function(sumac_add_consumer name from where)
  add_test(NAME Sumac.consumer.${name} COMMAND ${CMAKE_CTEST_COMMAND}
    --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/consumer ${outside}/build-${name} --build-generator ${CMAKE_GENERATOR}
    --build-options -DFROM=${from} -DWHERE=${outside}/${where} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
      "-DCMAKE_EXE_LINKER_FLAGS=${CMAKE_EXE_LINKER_FLAGS}" -DMPI_CXX_COMPILER=${MPI_CXX_COMPILER} ${ARGN}
    --test-command consumer)
  set_tests_properties(Sumac.consumer.${name} PROPERTIES FIXTURES_REQUIRED copies LABELS compiles)
endfunction()

set(for_sources -DKokkos_DIR=${Kokkos_DIR} -DKokkosKernels_DIR=${KokkosKernels_DIR}
  -DSumac_ENABLE_MPI=${Sumac_ENABLE_MPI} -DSumac_ENABLE_KokkosKernels=${Sumac_ENABLE_KokkosKernels})
sumac_add_consumer(moved_install package moved)
sumac_add_consumer(archive package archive)
sumac_add_consumer(subdirectory subdirectory sources ${for_sources})
sumac_add_consumer(fetch_content git sources ${for_sources})
sumac_add_consumer(without_mpi subdirectory sources ${for_sources} -DSumac_ENABLE_MPI=OFF -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON)
if(EXISTS ${Kokkos_DIR}/../Trilinos/TrilinosConfig.cmake)
  sumac_add_consumer(trilinos package moved -DTrilinos_DIR=${Kokkos_DIR}/../Trilinos)
endif()
if(CMAKE_CXX_COMPILER MATCHES "nvcc_wrapper")
  # Given a host compiler, Kokkos redirects the files that depend on it.
  sumac_add_consumer(launcher package moved -DCMAKE_CXX_COMPILER=g++)
endif()

if(Sumac_ENABLE_MPI AND Kokkos_COMPILE_LANGUAGE STREQUAL "CXX")
  add_test(NAME Sumac.tutorial COMMAND ${CMAKE_COMMAND} -DPAGE=${PROJECT_SOURCE_DIR}/docs/tutorial.md
    -DFOLDER=${outside}/tutorial -DSumac_ROOT=${outside}/moved -DCOMPILER=${CMAKE_CXX_COMPILER}
    "-DLINKER_FLAGS=${CMAKE_EXE_LINKER_FLAGS}" -DMPI_COMPILER=${MPI_CXX_COMPILER} -DMPIEXEC=${MPIEXEC_EXECUTABLE}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/tutorial.cmake)
  sumac_set_up_ranks(Sumac.tutorial 1)
  set_tests_properties(Sumac.tutorial PROPERTIES FIXTURES_REQUIRED copies LABELS compiles)
endif()

if(Sumac_ENABLE_INFO)
  add_test(NAME Sumac.info COMMAND ${outside}/moved/${CMAKE_INSTALL_BINDIR}/sumac-info)
  set_tests_properties(Sumac.info PROPERTIES FIXTURES_REQUIRED copies LABELS compiles
    PASS_REGULAR_EXPRESSION "shared bytes in a block: [0-9]+.MPI library")
endif()
