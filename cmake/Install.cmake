# SPDX-License-Identifier: BSD-3-Clause

include(CMakePackageConfigHelpers)
set(sumac_package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Sumac)

if(NOT Sumac_ENABLE_MPI)
  list(APPEND sumac_left_out REGEX "/sumac/mpi(\\.hpp)?$" EXCLUDE)
endif()
if(NOT Sumac_ENABLE_KokkosKernels)
  list(APPEND sumac_left_out REGEX "/sumac/(kokkos_kernels\\.hpp|linalg|mpi/blas\\.hpp)$" EXCLUDE)
endif()
install(DIRECTORY src/sumac ${PROJECT_BINARY_DIR}/include/sumac
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} ${sumac_left_out})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(EXPORT SumacTargets NAMESPACE Sumac:: DESTINATION ${sumac_package_dir})

# The packages that a TriBITS project builds along with Sumac.
foreach(package Kokkos KokkosKernels)
  if(Sumac_ENABLE_${package} AND ${package}_PACKAGE_BUILD_STATUS STREQUAL "INTERNAL")
    list(APPEND sumac_sibling_packages ${package})
  endif()
endforeach()

configure_package_config_file(cmake/SumacConfig.cmake.in SumacConfig.cmake
  INSTALL_DESTINATION ${sumac_package_dir})
# Every release keeps the programs of earlier ones working.
write_basic_package_version_file(SumacConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/SumacConfig.cmake ${PROJECT_BINARY_DIR}/SumacConfigVersion.cmake
  DESTINATION ${sumac_package_dir})

# TriBITS exports its packages from the build tree too, and those that use Sumac look for it here.
if(COMMAND tribits_package)
  set(sumac_build_package_dir ${CMAKE_BINARY_DIR}/cmake_packages/Sumac)
  export(EXPORT SumacTargets NAMESPACE Sumac:: FILE ${sumac_build_package_dir}/SumacTargets.cmake)
  file(COPY ${PROJECT_BINARY_DIR}/SumacConfig.cmake ${PROJECT_BINARY_DIR}/SumacConfigVersion.cmake
    DESTINATION ${sumac_build_package_dir})
endif()
