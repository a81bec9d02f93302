// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <sumac/accumulators/exact/exact_digits.hpp>
#include <sumac/accumulators/exact/exact_rounding.hpp>
#include <sumac/base/float_format.hpp>

namespace sumac::detail {

/// The integer form of an exact sum of `T`s: only the digits that some items reach, as words that
/// plain addition merges.
template <FloatOrDouble T>
class ExactWords {
  using Digits = ExactDigits<T>;
  using Format = FloatFormat<T>;
  using Word = std::int64_t;
  static constexpr int half_bits = Digits::base_bits / 2;
  static constexpr Word half_mask = (Word{1} << half_bits) - 1;

 public:
  /// The digits that some items need. Those of several merge by the maximum of each member.
  struct Reach {
    int minus_first = -Digits::digits;
    int end = 0;
    int non_finite = 0;
  };

  static constexpr Reach whole_reach{0, Digits::digits, 1};

  template <class Item>
  static Reach reach_of(Item const* items, std::size_t count) {
    using Bits = typename Format::Bits;
    // Less one, a zero wraps to the top, and so sets no bound.
    Bits below_least = ~Bits{0};
    Bits greatest = 0;
    for (std::size_t i = 0; i < count; ++i) {
      Bits const magnitude = Format::bits(converted<T>(items[i])) << 1 >> 1;
      below_least = std::min<Bits>(below_least, magnitude - 1);
      greatest = std::max(greatest, magnitude);
    }
    if (greatest == 0) return {};
    auto const digit_of = [](Bits bits) {
      return static_cast<int>(Digits::term_of(Kokkos::bit_cast<T>(bits)).digit);
    };
    return {-digit_of(below_least + 1), digit_of(greatest) + 2,
            greatest >= Format::infinity ? 1 : 0};
  }

  /// For sums of up to `terms` items within `reach`. The spare bits of a word hold the carries of
  /// 1,024; for more, each digit is sent as two halves.
  ExactWords(Reach reach, int terms)
      : first_(-reach.minus_first),
        digits_(std::max(reach.end - first_, 0)),
        halved_(terms > 1024),
        non_finite_(reach.non_finite != 0) {}

  /// The words of one sum.
  [[nodiscard]] std::size_t length() const {
    return std::max((halved_ ? 2 : 1) * digits_ + (non_finite_ ? 1 : 0), 1);
  }

  /// `words` are zeros.
  template <class Item>
  void encode(Item const& item, Word* words) const {
    T const x = converted<T>(item);
    if (!Format::is_finite(x)) {
      // Each kind of infinity is counted in one half of the last word.
      Word const flags = Digits::flags_of(x);
      words[length() - 1] =
          (flags & Digits::positive_infinity) + ((flags & Digits::negative_infinity) << 31);
    } else if (!Format::is_zero(x)) {
      auto const term = Digits::term_of(x);
      Word* const word = words + (static_cast<int>(term.digit) - first_);
      word[0] = halved_ ? term.low & half_mask : term.low;
      word[1] = halved_ ? term.high & half_mask : term.high;
      if (halved_) {
        word[digits_] = term.low >> half_bits;
        word[digits_ + 1] = term.high >> half_bits;
      }
    }
  }

  template <FloatOrDouble Out>
  [[nodiscard]] Out decode(Word const* words) const {
    if (Word const counts = non_finite_ ? words[length() - 1] : 0; counts != 0) {
      return non_finite_sum<Out, T>(((counts & 0xFFFFFFFF) != 0 ? Digits::positive_infinity : 0) |
                                    (counts >> 32 != 0 ? Digits::negative_infinity : 0));
    }
    if (!halved_) return ExactMagnitude<T>(words, first_, digits_).template rounded<Out>();
    Word joined[Digits::words] = {};
    for (int k = 0; k < digits_; ++k) {
      joined[k] += words[k] + ((words[digits_ + k] & half_mask) << half_bits);
      joined[k + 1] = words[digits_ + k] >> half_bits;
    }
    // No item reaches the highest digit, so that has no carry.
    int const count = std::min(digits_ + 1, Digits::digits - first_);
    return ExactMagnitude<T>(joined, first_, count).template rounded<Out>();
  }

 private:
  int first_;
  int digits_;
  bool halved_;
  bool non_finite_;
};

}  // namespace sumac::detail
