# SPDX-License-Identifier: BSD-3-Clause
# A user's project. FROM says how it gets Sumac, and WHERE from where.
cmake_minimum_required(VERSION 3.22)
project(Consumer LANGUAGES CXX)

if(Trilinos_DIR)
  find_package(Trilinos REQUIRED COMPONENTS Kokkos KokkosKernels)
endif()

if(FROM STREQUAL "subdirectory")
  add_subdirectory(${WHERE} sumac)
elseif(FROM STREQUAL "git")
  include(FetchContent)
  FetchContent_Declare(Sumac GIT_REPOSITORY file://${WHERE} GIT_TAG main)
  FetchContent_MakeAvailable(Sumac)
else()
  # A project that asks for an older release must get this one.
  find_package(Sumac 0.1 REQUIRED OPTIONAL_COMPONENTS mpi kokkos_kernels PATHS ${WHERE} NO_DEFAULT_PATH)
endif()

add_executable(consumer main.cpp)
if(Sumac_kokkos_kernels_FOUND)
  target_link_libraries(consumer PRIVATE Sumac::kokkos_kernels)
elseif(Sumac_mpi_FOUND)
  target_link_libraries(consumer PRIVATE Sumac::mpi)
else()
  target_link_libraries(consumer PRIVATE Sumac::all_libs)
endif()

# What Sumac finds as a subdirectory stays there.
if(NOT DEFINED Kokkos_COMPILE_LANGUAGE)
  find_package(Kokkos REQUIRED)
endif()
if(Kokkos_COMPILE_LANGUAGE STREQUAL "CUDA")
  enable_language(CUDA)
  set_source_files_properties(main.cpp PROPERTIES LANGUAGE CUDA)
  set_target_properties(consumer PROPERTIES CUDA_ARCHITECTURES ${Kokkos_CUDA_ARCHITECTURES} CUDA_STANDARD 20)
endif()
