# SPDX-License-Identifier: BSD-3-Clause
# Read by a TriBITS project that lists Sumac among its packages.

tribits_package_define_dependencies(
  LIB_REQUIRED_PACKAGES Kokkos
  LIB_OPTIONAL_PACKAGES KokkosKernels
  LIB_OPTIONAL_TPLS MPI)
