// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Feeds an exact sum on the host a block at a time. The items of a block seldom span more than a
// digit's worth of exponents, so two running sums take them, in a loop that can be vectorised.

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <sumac/accumulators/exact_sum.hpp>
#include <sumac/core/combiner.hpp>
#include <sumac/core/float_format.hpp>
#include <sumac/core/invokers.hpp>
#include <utility>

namespace sumac::detail {

template <class Invoker, class Combiner>
inline constexpr bool sums_in_blocks = engine_adds<Invoker, Combiner, ExactSum<double>>;

/// Takes the place of an `ExactSum` for one item of a block.
struct BlockEntry {
  using stands_for = ExactSum<double>;

  double& entry;
  ExactSum<double>& sum;

  template <std::convertible_to<double> X>
  void add(X const& item) const {
    if constexpr (WiderThan<X, double>) {
      entry = 0;
      ExactDigits<double>{words_of(sum), 1}.add_wide(item);
    } else {
      entry = converted<double>(item);
    }
  }

  void merge(ExactSum<double> const& other) const {
    entry = 0;
    sum.merge(other);
  }
};

/// The running sums have room for 512 items.
inline void add_block(ExactSum<double>& sum, double const* items, int count) {
  using Digits = ExactDigits<double>;
  using Format = FloatFormat<double>;
  using Word = std::int64_t;
  int highest = 0;
  for (int i = 0; i < count; ++i)
    highest = std::max(highest, static_cast<int>(Format::exponent_field(items[i])));
  bool const special = highest == Format::special_exponent;

  // The window holds normal numbers only, and none if the block has an infinity or a NaN.
  int const base = special ? highest + 1 : std::max(highest - Digits::base_bits, 1);
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  std::uint64_t negatives = 0;
  int negative_if_any_below = 0;
  for (int i = 0; i < count; ++i) {
    std::uint64_t const bits = Format::bits(items[i]);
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
    Digits{words_of(sum), 1}.add_two_digits(static_cast<Word>(low + negatives),
                                            static_cast<Word>(high + negatives), base);
  }
  for (int i = 0; negative_if_any_below < 0 && i < count; ++i) {
    if (!Format::is_zero(items[i]) && std::cmp_less(Format::exponent_field(items[i]), base))
      sum.add(items[i]);
  }
}

}  // namespace sumac::detail
