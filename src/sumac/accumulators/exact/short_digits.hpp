// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <sumac/accumulators/detail/internals.hpp>
#include <sumac/accumulators/exact/exact_digits.hpp>

namespace sumac::detail {

/// The short form of an exact sum `A` of doubles: its digits from the lowest to the highest that
/// any merged sum has had. That span only grows, so whether it fits does not depend on the order of
/// the merges. Digits lie in [-2^51, 2^51), which leaves a negative sum no leading ones.
template <class A>
class ShortDigits {
  using Digits = ExactDigits<double>;
  using Word = Digits::Word;

 public:
  /// With an MPI's header, these and the span fill two cache lines. The last holds only carries.
  static constexpr int words = 12;

  ShortDigits() = default;

  explicit ShortDigits(A const& sum) {
    A settled = sum;
    take(Internals::digits(settled).first);
  }

  KOKKOS_FUNCTION void merge(ShortDigits const& other) {
    ShortDigits sum;
    sum.first_ = Kokkos::min(first_, other.first_);
    sum.end_ = Kokkos::max(end_, other.end_);
    sum.flags_ = flags_ | other.flags_;
    if (sum.is_complete()) {
      sum.add(*this);
      sum.add(other);
      balance(sum.words_, sum.end_ - sum.first_);
    }
    *this = sum;
  }

  [[nodiscard]] KOKKOS_FUNCTION bool is_complete() const { return end_ - first_ < words; }

  /// Makes this incomplete, and so all that it is merged with.
  void give_up() {
    first_ = 0;
    end_ = Digits::digits;
  }

  void restore(A& sum) const {
    Word* const all = Internals::words(sum);
    Digits::clear(all);
    for (int digit = first_; digit <= end_; ++digit) all[digit] = words_[digit - first_];
    all[Digits::digits] = flags_;
  }

 private:
  /// Carries from each of `count` digits into the next word.
  KOKKOS_FUNCTION static void balance(Word* digits, int count) {
    for (int k = 0; k < count; ++k) {
      Word const carry = ((digits[k] >> (Digits::base_bits - 1)) + 1) >> 1;
      // Unsigned, since the carry of a full word does not fit when it is shifted back.
      digits[k] = static_cast<Word>(static_cast<std::uint64_t>(digits[k]) -
                                    (static_cast<std::uint64_t>(carry) << Digits::base_bits));
      digits[k + 1] += carry;
    }
  }

  void take(Word const* all) {
    constexpr int top = Digits::digits - 1;
    flags_ = static_cast<std::int32_t>(all[Digits::digits]);
    Word digits[Digits::digits];
    std::copy_n(all, Digits::digits, digits);
    int first = 0;
    int last = top;
    auto const trim = [&] {
      while (first <= last && digits[first] == 0) ++first;
      while (first <= last && digits[last] == 0) --last;
    };
    trim();
    if (first > last) return;
    last = std::min(last + 1, top);
    balance(digits + first, last - first);
    trim();
    if (first > last) return;
    first_ = static_cast<std::int16_t>(first);
    end_ = static_cast<std::int16_t>(last + 1);
    // The top digit has none above it to carry into.
    if (last == top || !is_complete()) return give_up();
    std::copy(digits + first_, digits + end_, words_);
  }

  KOKKOS_FUNCTION void add(ShortDigits const& part) {
    for (int digit = part.first_; digit <= part.end_; ++digit)
      words_[digit - first_] += part.words_[digit - part.first_];
  }

  std::int16_t first_ = Digits::digits;
  std::int16_t end_ = 0;
  std::int32_t flags_ = 0;
  Word words_[words] = {};
};

}  // namespace sumac::detail
