# SPDX-License-Identifier: BSD-3-Clause
# Compiles each header as the only one in a file.

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/src/*.hpp)
if(NOT Sumac_ENABLE_MPI)
  list(FILTER headers EXCLUDE REGEX "^sumac/mpi")
endif()

# Those that include Kokkos_Core.hpp, directly or not.
set(reach_kokkos Kokkos_Core.hpp)
set(count 0)
set(counted -1)
while(count GREATER counted)
  set(counted ${count})
  list(JOIN reach_kokkos "|" any)
  foreach(header IN LISTS headers)
    file(STRINGS ${PROJECT_SOURCE_DIR}/src/${header} found REGEX "^#include <(${any})>")
    if(found AND NOT header IN_LIST reach_kokkos)
      list(APPEND reach_kokkos ${header})
    endif()
  endforeach()
  list(LENGTH reach_kokkos count)
endwhile()

function(sumac_add_header_test name)
  add_library(sumac_${name} OBJECT EXCLUDE_FROM_ALL)
  foreach(header IN LISTS ARGN)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${header}.cpp)
    file(CONFIGURE OUTPUT ${source} CONTENT "#include <${header}>\n")
    target_sources(sumac_${name} PRIVATE ${source})
    # The precompiled Kokkos must not make up for a missing include.
    if(NOT header IN_LIST reach_kokkos)
      set_source_files_properties(${source} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
    endif()
  endforeach()
  target_link_libraries(sumac_${name} PRIVATE Sumac::all_libs)
  set_target_properties(sumac_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  sumac_compile_as_kokkos(sumac_${name})
  if(sumac_host_only)
    target_precompile_headers(sumac_${name} PRIVATE <Kokkos_Core.hpp>)
  endif()

  add_test(NAME Sumac.${name} COMMAND ${CMAKE_COMMAND} --build ${CMAKE_BINARY_DIR} --target sumac_${name})
  set_tests_properties(Sumac.${name} PROPERTIES RESOURCE_LOCK build_tree LABELS compiles)
endfunction()

set(need_kokkos_kernels sumac/kokkos_kernels.hpp sumac/linalg/reduce_rows.hpp
                        sumac/linalg/detail/rows.hpp)
list(REMOVE_ITEM headers ${need_kokkos_kernels})
sumac_add_header_test(headers ${headers})
if(Sumac_ENABLE_KokkosKernels)
  sumac_add_header_test(kokkos_kernels_headers ${need_kokkos_kernels})
endif()

# Under C++17, each public header gives one error. Linking Sumac would switch C++20 on.
foreach(header sumac mpi kokkos_kernels)
  set(target sumac_cxx17_${header})
  file(CONFIGURE OUTPUT ${target}.cpp CONTENT "#include <sumac/${header}.hpp>\n")
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp)
  target_include_directories(${target} PRIVATE $<TARGET_PROPERTY:Sumac::all_libs,INTERFACE_INCLUDE_DIRECTORIES>)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 17 EXPORT_COMPILE_COMMANDS OFF)
  add_test(NAME Sumac.cxx17.${header} COMMAND ${CMAKE_COMMAND} -DBUILD_DIR=${CMAKE_BINARY_DIR} -DTARGET=${target}
    "-DTEXT=Sumac needs C[+][+]20" -P ${CMAKE_CURRENT_SOURCE_DIR}/../compile_failure/expect_failure.cmake)
  set_tests_properties(Sumac.cxx17.${header} PROPERTIES RESOURCE_LOCK build_tree LABELS compiles)
endforeach()

add_test(NAME Sumac.layers COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR}/src -P ${CMAKE_CURRENT_SOURCE_DIR}/layers.cmake)
set_property(TEST Sumac.layers PROPERTY LABELS quick)
