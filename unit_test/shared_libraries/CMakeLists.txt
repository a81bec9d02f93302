# SPDX-License-Identifier: BSD-3-Clause
# Two libraries that hide their symbols. With a static Kokkos each would have a Kokkos of its own,
# so there they are two translation units of one program.
get_target_property(kokkos_type Kokkos::kokkoscore TYPE)
set(type OBJECT)
if(kokkos_type STREQUAL SHARED_LIBRARY)
  set(type SHARED)
endif()

foreach(part first second)
  add_library(sumac_${part}_part ${type} part.cpp)
  target_compile_definitions(sumac_${part}_part PRIVATE PART=${part})
  target_link_libraries(sumac_${part}_part PRIVATE Sumac::mpi)
  set_target_properties(sumac_${part}_part PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  sumac_compile_as_kokkos(sumac_${part}_part)
endforeach()

sumac_add_program(sumac_tests_sharing SOURCES ../support/main.cpp ../mpi/double.cpp sharing.cpp
  LINK sumac_test_support Sumac::mpi sumac_first_part sumac_second_part)
target_compile_definitions(sumac_tests_sharing PRIVATE SUMAC_TEST_WITH_MPI)
sumac_add_mpi_test(Sumac.sharing 2 sumac_tests_sharing)
