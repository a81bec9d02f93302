# SPDX-License-Identifier: BSD-3-Clause

function(sumac_add_misuse name)
  add_library(sumac_misuse_${name} OBJECT EXCLUDE_FROM_ALL cases.cpp)
  set_target_properties(sumac_misuse_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_link_libraries(sumac_misuse_${name} PRIVATE Sumac::all_libs)
  sumac_compile_as_kokkos(sumac_misuse_${name})
endfunction()

if(sumac_host_only)
  sumac_add_misuse(none)
  target_precompile_headers(sumac_misuse_none PRIVATE all_headers.hpp)
endif()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cases.cpp)
file(STRINGS cases.cpp cases REGEX "if defined")
foreach(case IN LISTS cases)
  string(REGEX MATCH "defined\\(([A-Z_]+)\\) +// \"(.*)\"" _ "${case}")
  set(name ${CMAKE_MATCH_1})
  set(text "${CMAKE_MATCH_2}")
  list(APPEND texts "${text}")
  if((name MATCHES "MPI_" AND NOT Sumac_ENABLE_MPI) OR (name MATCHES "CUDA_" AND NOT Kokkos_ENABLE_CUDA) OR
     (name MATCHES "KERNELS_" AND NOT Sumac_ENABLE_KokkosKernels))
    continue()
  endif()
  sumac_add_misuse(${name})
  target_compile_definitions(sumac_misuse_${name} PRIVATE ${name})
  if(name STREQUAL FAST_MATH)
    target_compile_options(sumac_misuse_${name} PRIVATE -ffast-math)
  elseif(sumac_host_only AND NOT name STREQUAL OLD_KOKKOS)
    target_precompile_headers(sumac_misuse_${name} REUSE_FROM sumac_misuse_none)
  endif()
  add_test(NAME Sumac.compile_failure.${name} COMMAND ${CMAKE_COMMAND} -DBUILD_DIR=${CMAKE_BINARY_DIR}
    -DTARGET=sumac_misuse_${name} "-DTEXT=${text}" -P ${CMAKE_CURRENT_SOURCE_DIR}/expect_failure.cmake)
  set_tests_properties(Sumac.compile_failure.${name} PROPERTIES RESOURCE_LOCK build_tree LABELS compiles)
endforeach()

list(JOIN texts "|" texts)
add_test(NAME Sumac.compile_failure.complete COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR}/src
  "-DTEXTS=${texts}" -P ${CMAKE_CURRENT_SOURCE_DIR}/expect_all_covered.cmake)
