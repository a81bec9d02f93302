// SPDX-License-Identifier: BSD-3-Clause

#include <catch2/catch_test_macros.hpp>
#include <string>
#include <sumac/config.hpp>

#if SUMAC_VERSION_MAJOR * 10000 + SUMAC_VERSION_MINOR * 100 + SUMAC_VERSION_PATCH < 100
#error "The preprocessor must be able to compare versions."
#endif

#if defined(SUMAC_ENABLE_MPI) != EXPECTED_MPI || \
    defined(SUMAC_ENABLE_KOKKOSKERNELS) != EXPECTED_KOKKOS_KERNELS
#error "A macro must be defined just if its option was on."
#endif

TEST_CASE("The version is the project's") {
  CHECK(std::to_string(SUMAC_VERSION_MAJOR) + '.' + std::to_string(SUMAC_VERSION_MINOR) + '.' +
            std::to_string(SUMAC_VERSION_PATCH) ==
        EXPECTED_VERSION);
}
