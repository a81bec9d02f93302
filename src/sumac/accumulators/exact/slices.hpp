// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Sums many doubles exactly on the host's vector units. Adding and subtracting a large constant,
// the bias, rounds a number to a multiple of the bias's last bit, and what was rounded away is left
// for the next slice. The multiples of one slice then add up with no rounding.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <sumac/base/float_format.hpp>
#include <sumac/base/strict_math.hpp>

namespace sumac::detail {

/// A few doubles that have the same true sum as many.
class HostSlices {
  using Format = FloatFormat<double>;
  using Word = std::int64_t;
  // GCC takes vectors that are wider than the processor's apart into single numbers.
#ifdef __AVX2__
  static constexpr int lanes = 4;
#else
  static constexpr int lanes = 2;
#endif
  // The compiler's own vectors, which it uses at any level of optimisation.
  using Doubles = double __attribute__((vector_size(8 * lanes)));
  using Words = Word __attribute__((vector_size(8 * lanes)));
  using Halves = std::int16_t __attribute__((vector_size(8 * lanes)));

 public:
  /// The count of items is a multiple of this.
  static constexpr int most_lanes = 4;
  static constexpr int most_items = 128;
  /// Beyond this many, adding each item to the digits is faster.
  static constexpr int most_slices = 7;

  /// The largest first; three at least.
  double total[most_slices];
  int slices = 0;

  /// Uses up `items`, the bits of doubles. It leaves them alone and returns
  /// false if their exponent fields lie too far apart, or outside [lowest, highest]. It needs
  /// rounding to nearest.
  bool cut(Word* items, int count, int lowest, int highest) {
    Halves largest{};
    Halves least = largest + INT16_MAX;
    for (int k = 0; k < count; k += lanes) {
      Words bits;
      std::memcpy(&bits, items + k, sizeof bits);
      bits &= INT64_MAX;
      // Taking one away makes a zero the largest of all, which hides it from the minimum.
      Halves const high = reinterpret_cast<Halves>(bits);
      Halves const low = reinterpret_cast<Halves>((bits - 1) & INT64_MAX);
      for (int half = 0; half < 4 * lanes; ++half) {
        largest[half] = std::max<std::int16_t>(largest[half], high[half]);
        least[half] = std::min<std::int16_t>(least[half], low[half]);
      }
    }
    int top = 0;
    int bottom = Format::special_exponent;
    for (int lane = 0; lane < lanes; ++lane) {
      top = std::max(top, field_in(reinterpret_cast<Words>(largest)[lane]));
      bottom = std::min(bottom, field_in(reinterpret_cast<Words>(least)[lane]));
    }
    int const lowest_bit = bottom - Format::fraction_bits;
    if (bottom < lowest || top > highest || top - lowest_bit >= most_slices * slice_bits)
      return false;

    for (; top - lowest_bit >= 3 * slice_bits; top -= 2 * slice_bits)
      cut_two<false>(items, count, top);
    cut_two<true>(items, count, std::max(top, lowest));
    return true;
  }

 private:
  static constexpr int carry_bits = std::bit_width(unsigned{most_items - 1});
  static constexpr int slice_bits = Format::precision - carry_bits;

  static int field_in(Word bits) { return static_cast<int>(bits >> Format::fraction_bits); }

  static double sum_of(Doubles const& vector) {
    double sum = 0;
    for (int lane = 0; lane < lanes; lane += 2) sum += vector[lane] + vector[lane + 1];
    return sum;
  }

  /// 1.5 times a power of two, so that items of either sign leave its exponent alone.
  static double bias_for(int top) {
    return std::bit_cast<double>(Word{2 * (top + carry_bits) + 1} << (Format::fraction_bits - 1));
  }

  /// Takes from each item two slices, from the exponent field `top` down, and sums each. What is
  /// left is the `Last` slice, or else stays in the items.
  template <bool Last>
  void cut_two(Word* items, int count, int top) {
    auto const take = [](Doubles& item, double bias, Doubles& sum) {
      Doubles slice = item + bias;
      pin(slice);
      slice -= bias;
      pin(slice);
      sum += slice;
      item -= slice;
      pin(item);
    };
    double const upper_bias = bias_for(top);
    double const lower_bias = bias_for(top - slice_bits);
    Doubles upper{};
    Doubles lower{};
    Doubles rest{};
    for (int k = 0; k < count; k += lanes) {
      Doubles item;
      std::memcpy(&item, items + k, sizeof item);
      take(item, upper_bias, upper);
      take(item, lower_bias, lower);
      if constexpr (Last) {
        rest += item;
      } else {
        std::memcpy(items + k, &item, sizeof item);
      }
    }
    total[slices++] = sum_of(upper);
    total[slices++] = sum_of(lower);
    if constexpr (Last) total[slices++] = sum_of(rest);
  }
};

}  // namespace sumac::detail
