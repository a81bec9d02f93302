// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// On the host, operations whose `add` would keep a loop from being vectorised take a batch of
// rows at a time. `item(k)` gives the operation's item for the k-th of `count` rows, from row
// `first`.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <numeric>
#include <sumac/accumulators/detail/exact_batch.hpp>
#include <sumac/accumulators/detail/internals.hpp>
#include <sumac/core/float_format.hpp>
#include <sumac/core/strict_math.hpp>
#include <sumac/linalg/detail/operations.hpp>
#include <sumac/planning/tuning.hpp>

namespace sumac::detail {

// The norms are template parameters, since using one is an error under -ffast-math.
template <std::same_as<double> Real, class Item>
void add_batch(Norm2<Real>& norm, std::int64_t, int count, Item const& item) {
  constexpr int width = tuning::host_interleave;
  auto const square = [&](int k) {
    Widened<decltype(item(0))> const x = item(k);
    if constexpr (is_complex<decltype(item(0))>) {
      return x.real() * x.real() + x.imag() * x.imag();
    } else {
      return x * x;
    }
  };
  double sums[width] = {};
  int k = 0;
  for (; k + width <= count; k += width) {
    for (int turn = 0; turn < width; ++turn) sums[turn] += square(k + turn);
  }
  for (; k < count; ++k) sums[0] += square(k);
  double const squares = std::reduce(sums, sums + width);
  // Then no square overflowed, and any that underflowed is too small to count.
  if (squares >= 0x1p-900 && squares <= 0x1p900) return Internals::add_squares(norm, squares);
  for (k = 0; k < count; ++k) norm.add(item(k));
}

template <class T, class Item>
void add_batch(PlaceOfLargest<T>& found, std::int64_t first, int count, Item const& item) {
  using Format = FloatFormat<real_of<T>>;
  // Magnitudes order as their bits do, and all NaNs get the same.
  using Key = std::make_signed_t<typename Format::Bits>;
  Key keys[tuning::host_batch];
  Key largest = 0;
  for (int k = 0; k < count; ++k) {
    keys[k] = std::min<Key>(Format::bits(magnitude(item(k))) << 1 >> 1, Format::infinity + 1);
    largest = std::max(largest, keys[k]);
  }
  auto const place = static_cast<int>(std::find(keys, keys + count, largest) - keys);
  found.add(item(place), first + place);
}

#if (defined(FP_FAST_FMA) || defined(__FMA__)) && !defined(__ASSOCIATIVE_MATH__) && \
    !defined(__FAST_MATH__)
/// A fused multiply-add gives the error of a product exactly. If a factor is too far from 1 for
/// that, this adds nothing and returns false.
template <class Item>
bool add_products(ExactSum<double>& sum, int count, Item const& item) {
  SUMAC_DETAIL_AS_WRITTEN
  double products[tuning::host_batch];
  double errors[tuning::host_batch];
  std::uint64_t outliers = 0;
  for (int k = 0; k < count; ++k) {
    auto const [left, right] = item(k);
    outliers |= std::uint64_t{is_outlier(left)} | std::uint64_t{is_outlier(right)};
    products[k] = left * right;
    errors[k] = std::fma(left, right, -products[k]);
  }
  if (outliers != 0) return false;
  add_block(sum, products, count);
  add_block(sum, errors, count);
  return true;
}

template <class Item>
void add_batch(ExactTerms<double>& terms, std::int64_t, int count, Item const& item) {
  if constexpr (std::is_same_v<decltype(item(0)), Factors<double>>) {
    if (add_products(terms.sum, count, item)) return;
  }
  for (int k = 0; k < count; ++k) terms.add(item(k));
}

template <std::same_as<double> Real, class Item>
void add_batch(ExactNorm<Real>& norm, std::int64_t, int count, Item const& item) {
  if constexpr (std::is_same_v<decltype(item(0)), double>) {
    if (add_products(norm.ordinary_squares(), count,
                     [&](int k) { return Factors<double>{item(k), item(k)}; }))
      return;
  }
  for (int k = 0; k < count; ++k) norm.add(item(k));
}
#endif

template <class A>
concept TakesBatches =
    requires(A& accumulator, int (*item)(int)) { add_batch(accumulator, 0, 0, item); };

}  // namespace sumac::detail
