// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <bit>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <random>
#include <string>
#include <sumac/base/copy_bytes.hpp>
#include <vector>

namespace test {

using Exec = Kokkos::DefaultExecutionSpace;
using Index = std::int64_t;
using Range = Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>>;
using Teams = Kokkos::TeamPolicy<Exec>;
using Member = Teams::member_type;
template <unsigned Rank, class... Traits>
using MDRange = Kokkos::MDRangePolicy<Exec, Kokkos::Rank<Rank>, Traits...>;

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinAbs;
using Catch::Matchers::WithinRel;

inline constexpr bool on_gpu = !Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible;
inline constexpr double inf = std::numeric_limits<double>::infinity();
inline constexpr double quiet_nan = std::numeric_limits<double>::quiet_NaN();

/// Sumac's model of stock Kokkos follows CUDA's kernels, and Kokkos has others for SYCL.
#ifdef KOKKOS_ENABLE_SYCL
inline constexpr bool kokkos_is_modelled = false;
#else
inline constexpr bool kokkos_is_modelled = true;
#endif

/// Set under racecheck, which is very slow on many barriers.
inline bool few_teams() { return std::getenv("SUMAC_TEST_FEW_TEAMS") != nullptr; }

/// For a test that asks for more memory than there is.
inline void skip_under_address_sanitizer() {
  bool sanitized = false;
#if defined(__SANITIZE_ADDRESS__)
  sanitized = true;
#elif defined(__has_feature)
  sanitized = __has_feature(address_sanitizer);
#endif
  if (sanitized) SKIP("AddressSanitizer ends a program that asks for so much");
}

/// Sizes on both sides of each width in the engine: lanes, warps, blocks, unrolled steps, grids.
inline std::vector<Index> edge_sizes() {
  return {0, 1, 2, 31, 32, 33, 63, 64, 65, 255, 256, 257, 1000, 4097, 67585, 270337, 2162689};
}

/// Seeded, so that a failure repeats.
inline std::mt19937_64 seeded(std::uint64_t seed) { return std::mt19937_64(seed); }

inline Index pick(std::mt19937_64& random, Index lowest, Index highest) {
  return std::uniform_int_distribution<Index>(lowest, highest)(random);
}

/// A pseudo-random whole number in [-1000, 1000] for each index. Their sums are exact in any order.
KOKKOS_INLINE_FUNCTION Index item(Index i) {
  std::uint64_t const mixed = (static_cast<std::uint64_t>(i) + 12345) * 0x9E3779B97F4A7C15ULL;
  return static_cast<Index>((mixed >> 32) % 2001) - 1000;
}

inline Index item_sum(Index begin, Index end) {
  Index sum = 0;
  for (Index i = begin; i < end; ++i) sum += item(i);
  return sum;
}

inline std::vector<double> random_reals(std::uint64_t seed, Index count) {
  auto random = seeded(seed);
  std::vector<double> reals(count);
  for (double& x : reals) x = std::uniform_real_distribution<double>(-1, 1)(random);
  return reals;
}

/// Waits for all work before and after, as a `deep_copy` without an instance does.
template <class To, class From>
void copy_now(To const& to, From const& from) {
  Kokkos::fence();
  sumac::detail::copy_bytes<typename To::memory_space, typename From::memory_space>(
      Exec(), to.data(), from.data(), from.span() * sizeof(typename From::value_type));
  Kokkos::fence();
}

template <class T>
Kokkos::View<T*> to_device(std::vector<T> const& values) {
  Kokkos::View<T*> const view("values", values.size());
  copy_now(view, Kokkos::View<T const*, Kokkos::HostSpace>(values.data(), values.size()));
  return view;
}

template <class View>
auto to_host(View const& view) {
  if constexpr (sizeof(typename View::value_type) > 1024) {
    auto host = Kokkos::create_mirror(Kokkos::WithoutInitializing, view);
    copy_now(host, view);
    return host;
  } else {
    return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  }
}

template <class View>
auto to_vector(View const& view) {
  auto const host = to_host(view);
  return std::vector(host.data(), host.data() + host.size());
}

inline std::uint64_t bits(double x) { return std::bit_cast<std::uint64_t>(x); }

}  // namespace test
