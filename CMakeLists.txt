# SPDX-License-Identifier: BSD-3-Clause

cmake_minimum_required(VERSION 3.22)
project(Sumac VERSION 0.2.0 DESCRIPTION "Reductions for Kokkos, from thread to MPI rank" LANGUAGES CXX)

option(Sumac_ENABLE_MPI "Provide Sumac::mpi" ON)
option(Sumac_ENABLE_KokkosKernels "Provide Sumac::kokkos_kernels" OFF)
option(Sumac_USE_PORTABLE_BACKEND "On NVIDIA GPUs, use the back end of HIP and SYCL" OFF)
option(Sumac_ENABLE_INFO "Build and install sumac-info" ${PROJECT_IS_TOP_LEVEL})
option(Sumac_ENABLE_TESTS "Build the tests (needs Catch2 3)" OFF)
option(Sumac_ENABLE_EXAMPLES "Build the examples" OFF)
option(Sumac_ENABLE_BENCHMARKS "Build the benchmarks (needs Google Benchmark)" OFF)
option(Sumac_ENABLE_MANUAL "Build the manual as a site (needs Doxygen 1.18)" OFF)
set(Sumac_REFERENCE_DATA "" CACHE PATH "Folder with reference data for the tests: nist/ and 1138_bus.mtx")

# A TriBITS project switches these on for all its packages, but Sumac's need an installed Kokkos.
if(COMMAND tribits_package)
  set(Sumac_ENABLE_TESTS OFF)
  set(Sumac_ENABLE_EXAMPLES OFF)
endif()

include(GNUInstallDirs)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_CXX_EXTENSIONS OFF)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
endif()

if(NOT TARGET Kokkos::kokkos)
  find_package(Kokkos 4.5 REQUIRED)
endif()

set(SUMAC_ENABLE_MPI ${Sumac_ENABLE_MPI})
set(SUMAC_ENABLE_KOKKOSKERNELS ${Sumac_ENABLE_KokkosKernels})
configure_file(cmake/config.hpp.in include/sumac/config.hpp)

add_library(Sumac_sumac INTERFACE)
target_compile_features(Sumac_sumac INTERFACE cxx_std_20)
target_include_directories(Sumac_sumac INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>
  $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(Sumac_sumac INTERFACE Kokkos::kokkos)
if(Sumac_USE_PORTABLE_BACKEND)
  target_compile_definitions(Sumac_sumac INTERFACE SUMAC_USE_PORTABLE_BACKEND)
endif()

add_library(Sumac_all_libs INTERFACE)
target_link_libraries(Sumac_all_libs INTERFACE Sumac_sumac)
set(sumac_components sumac all_libs)

if(Sumac_ENABLE_MPI)
  if(NOT TARGET MPI::MPI_CXX)
    find_package(MPI 3 COMPONENTS CXX)
  endif()
  if(NOT TARGET MPI::MPI_CXX)
    message(FATAL_ERROR "Sumac found no MPI 3. Install one, or configure with -DSumac_ENABLE_MPI=OFF.")
  endif()
  add_library(Sumac_mpi INTERFACE)
  target_link_libraries(Sumac_mpi INTERFACE Sumac_sumac MPI::MPI_CXX)
  target_link_libraries(Sumac_all_libs INTERFACE Sumac_mpi)
  list(APPEND sumac_components mpi)
endif()

if(Sumac_ENABLE_KokkosKernels)
  if(NOT TARGET KokkosKernels::all_libs AND NOT TARGET Kokkos::kokkoskernels)
    get_target_property(sumac_kokkos_is_installed Kokkos::kokkos IMPORTED)
    if(NOT sumac_kokkos_is_installed)
      message(FATAL_ERROR "This project builds its own Kokkos, so add Kokkos Kernels before Sumac too.")
    endif()
    # Trilinos installs it without a version file.
    find_package(KokkosKernels REQUIRED)
  endif()
  add_library(Sumac_kokkos_kernels INTERFACE)
  # Trilinos has only the first name; the second is the standalone project's own.
  target_link_libraries(Sumac_kokkos_kernels INTERFACE Sumac_sumac
    $<IF:$<TARGET_EXISTS:KokkosKernels::all_libs>,KokkosKernels::all_libs,Kokkos::kokkoskernels>)
  if(Sumac_ENABLE_MPI)
    target_link_libraries(Sumac_kokkos_kernels INTERFACE Sumac_mpi)
  endif()
  target_link_libraries(Sumac_all_libs INTERFACE Sumac_kokkos_kernels)
  list(APPEND sumac_components kokkos_kernels)
endif()

foreach(component IN LISTS sumac_components)
  add_library(Sumac::${component} ALIAS Sumac_${component})
  set_target_properties(Sumac_${component} PROPERTIES EXPORT_NAME ${component})
  install(TARGETS Sumac_${component} EXPORT SumacTargets)
endforeach()

include(cmake/Install.cmake)
include(cmake/Programs.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Archives.cmake)
endif()

if(Sumac_ENABLE_INFO)
  sumac_add_program(sumac-info SOURCES tools/sumac_info.cpp LINK Sumac::sumac $<TARGET_NAME_IF_EXISTS:Sumac::mpi>)
  # The link path alone would leave out a Kokkos that lies within this source tree.
  set_target_properties(sumac-info PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON
    INSTALL_RPATH "$<TARGET_FILE_DIR:Kokkos::kokkoscore>")
  install(TARGETS sumac-info)
endif()

if(Sumac_ENABLE_TESTS)
  enable_testing()
  add_subdirectory(unit_test)
endif()
if(Sumac_ENABLE_EXAMPLES)
  add_subdirectory(examples)
endif()
if(Sumac_ENABLE_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
if(Sumac_ENABLE_MANUAL)
  include(cmake/Manual.cmake)
endif()
