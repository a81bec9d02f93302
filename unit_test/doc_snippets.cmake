# SPDX-License-Identifier: BSD-3-Clause
# Gathers the C++ blocks of the README and the manual into one file, which is compiled with the tests.

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})

# tutorial.cmake builds and runs that page.
list(FILTER pages EXCLUDE REGEX "tutorial.md$")
set(snippets "#include <Kokkos_OffsetView.hpp>\n#include <cmath>\n#include <iostream>\n#include <sumac/mpi.hpp>\n")
if(Sumac_ENABLE_KokkosKernels)
  string(APPEND snippets "#include <sumac/kokkos_kernels.hpp>\n")
else()
  list(FILTER pages EXCLUDE REGEX "kokkos_kernels.md$")
endif()
foreach(page IN LISTS pages)
  file(READ ${page} text)
  cmake_path(GET page STEM name)
  while(text MATCHES "```cpp\n([^`]*)```(.*)")
    string(APPEND snippets "namespace ${name}_page {\n${CMAKE_MATCH_1}}\n")
    set(text "${CMAKE_MATCH_2}")
  endwhile()
endforeach()
file(CONFIGURE OUTPUT doc_snippets.cpp CONTENT "@snippets@" @ONLY)

add_library(sumac_doc_snippets OBJECT ${CMAKE_CURRENT_BINARY_DIR}/doc_snippets.cpp)
target_link_libraries(sumac_doc_snippets PRIVATE Sumac::all_libs)
set_target_properties(sumac_doc_snippets PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
sumac_compile_as_kokkos(sumac_doc_snippets)
# Nothing runs them.
target_compile_options(sumac_doc_snippets PRIVATE -O0)
