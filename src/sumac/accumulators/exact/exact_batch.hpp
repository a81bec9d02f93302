// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Adds to an exact sum on the host a batch at a time. The items of a batch seldom span more than a
// digit's worth of exponents, so two running sums take them, in a loop that can be vectorised.

#include <algorithm>
#include <cstdint>
#include <sumac/accumulators/exact/exact_digits.hpp>
#include <sumac/base/float_format.hpp>
#include <utility>

namespace sumac::detail {

/// The running sums have room for 512 items.
template <class Items>
void add_exact_batch(ExactDigits<double> sum, int count, Items const& items) {
  using Digits = ExactDigits<double>;
  using Format = FloatFormat<double>;
  using Word = std::int64_t;
  int highest = 0;
  for (int i = 0; i < count; ++i)
    highest = std::max(highest, static_cast<int>(Format::exponent_field(items(i))));
  bool const special = highest == Format::special_exponent;

  // The window holds normal numbers only, and none if the batch has an infinity or a NaN.
  int const base = special ? highest + 1 : std::max(highest - Digits::base_bits, 1);
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  std::uint64_t negatives = 0;
  int negative_if_any_below = 0;
  for (int i = 0; i < count; ++i) {
    std::uint64_t const bits = Format::bits(items(i));
    int const above = static_cast<int>(bits << 1 >> Format::precision) - base;
    int const shift = std::max(above, 0);
    std::uint64_t const significand =
        ((bits & Format::fraction_mask) | (Format::fraction_mask + 1)) &
        static_cast<std::uint64_t>(Word{~above >> 31});
    std::uint64_t const sign = -(bits >> Format::sign_position);
    low += (significand << shift & Digits::digit_mask) ^ sign;
    high += significand >> (Digits::base_bits - shift) ^ sign;
    negatives -= sign;
    negative_if_any_below |= above;
  }

  if (!special) {
    sum.add_two_digits(static_cast<Word>(low + negatives), static_cast<Word>(high + negatives),
                       base);
  }
  for (int i = 0; negative_if_any_below < 0 && i < count; ++i) {
    if (!Format::is_zero(items(i)) && std::cmp_less(Format::exponent_field(items(i)), base))
      sum.add(items(i));
  }
}

}  // namespace sumac::detail
