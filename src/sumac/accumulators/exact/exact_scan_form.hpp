// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/accumulators/detail/internals.hpp>
#include <sumac/accumulators/exact/exact_digits.hpp>
#include <sumac/accumulators/exact/host_terms.hpp>
#include <sumac/base/float_format.hpp>
#include <sumac/base/strict_math.hpp>
#include <sumac/base/unroll.hpp>
#include <sumac/reduction/accumulator_traits.hpp>

namespace sumac::detail {

/// The scan form of an exact sum: an integer of three digits, which counts in the lowest bit that
/// any item has. Each digit becomes one term of an expansion, from which a prefix rounds quickly.
template <class Sum, class T>
class ExactScanForm {
  using Digits = ExactDigits<T>;
  using Buffered = typename Digits::Buffered;
  using Short = typename Digits::Short;
  using Word = typename Digits::Word;
  using Format = FloatFormat<double>;
  static constexpr int top = Short::terms - 1;

 public:
  /// The bits that a sum of any of some items can have.
  class Reach {
   public:
    KOKKOS_FORCEINLINE_FUNCTION void add(Sum const& item) {
      for_each_number(item, [this](double x) SUMAC_DETAIL_INLINED {
        auto const significand = static_cast<std::uint64_t>(Format::significand(x));
        int const lowest = last_bit_of(x) + Kokkos::Experimental::countr_zero_builtin(significand);
        merge(Kokkos::bit_cast<double>(Format::bits(x) << 1 >> 1),
              significand == 0 ? unit_ : lowest);
      });
    }

    KOKKOS_FORCEINLINE_FUNCTION void merge(Reach const& other) {
      merge(other.magnitude_, other.unit_);
    }

    /// One bit is spared for the rounding of the magnitude.
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool fits() const {
      auto const above = static_cast<int>(Format::exponent_field(magnitude_)) + 2;
      return unit_ >= int{Short::lowest} && above <= int{Short::highest} &&
             above - unit_ <= top * Digits::base_bits + Format::precision;
    }

   private:
    friend ExactScanForm;

    KOKKOS_FORCEINLINE_FUNCTION void merge(double magnitude, int unit) {
      magnitude_ += magnitude;
      unit_ = Kokkos::min(unit_, unit);
    }

    /// The sum of the items' absolute values.
    double magnitude_ = 0;
    /// The exponent field of their lowest bit, but so low that an expansion can hold the top digit.
    int unit_ = Short::highest - top * Digits::base_bits;
  };

  /// Makes an empty sum in raw memory, for one item. The compiler keeps nothing else of it.
  KOKKOS_FORCEINLINE_FUNCTION static void start_item(Sum& sum) {
    Buffered::begin_in(Internals::words(sum));
  }

  /// Rewrites a sum as the three terms that leave the most room, if they can hold it, and else as
  /// digits.
  SUMAC_DETAIL_OUT_OF_LINE static void shorten(Sum& sum) {
    Internals::digits(sum);
    Sum rest = sum;
    Digits const digits = Internals::digits(rest);
    ExpansionTerms terms;
    for (int k = 0; k <= top; ++k) {
      terms[k] = accumulator_traits<Sum>::template read<double>(rest);
      if (!Short::is_in_range(terms[k]) && !Format::is_zero(terms[k])) return;
      Digits::deposit_double(digits, Format::negated(terms[k]));
    }
    if (Internals::equals(rest, Sum())) Short::store(Internals::words(sum), terms);
  }

  /// The host needs no integer. It scans with the sum itself, and keeps its terms in registers.
  class Running {
   public:
    [[nodiscard]] SUMAC_DETAIL_INLINED bool take(Sum const& sum) {
      return terms_.take(Internals::words(sum));
    }
    SUMAC_DETAIL_INLINED void restore(Sum& sum) const { terms_.store(Internals::words(sum)); }

   private:
    HostTerms<Short> terms_;
  };

  KOKKOS_FORCEINLINE_FUNCTION void add(Sum const& item, Reach const& reach) {
    for_each_number(item, [&](double x) SUMAC_DETAIL_INLINED {
      Word const number = Format::is_negative(x) ? -Format::significand(x) : Format::significand(x);
      ExactScanForm piece;
      SUMAC_DETAIL_UNROLL()
      for (int k = 0; k <= top; ++k) {
        Word const word = shifted(number, last_bit_of(x) - reach.unit_ - k * Digits::base_bits);
        piece.digits_[k] = k < top ? word & Digits::digit_mask : word;
      }
      merge(piece);
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void merge(ExactScanForm const& other) {
    Word carry = 0;
    SUMAC_DETAIL_UNROLL()
    for (int k = 0; k <= top; ++k) {
      Word const sum = digits_[k] + other.digits_[k] + carry;
      digits_[k] = k < top ? sum & Digits::digit_mask : sum;
      carry = sum >> Digits::base_bits;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void restore(Sum& sum, Reach const& reach) const {
    ExpansionTerms terms;
    SUMAC_DETAIL_UNROLL()
    for (int k = 0; k <= top; ++k) {
      auto const field = static_cast<std::uint64_t>(reach.unit_ + k * Digits::base_bits);
      terms[top - k] = pinned(static_cast<double>(digits_[k]) *
                              Kokkos::bit_cast<double>(field << Format::fraction_bits));
    }
    Short::store(Internals::words(sum), terms);
  }

 private:
  /// The exponent field of the last bit of the significand.
  KOKKOS_FORCEINLINE_FUNCTION static int last_bit_of(double x) {
    return static_cast<int>(Format::exponent(x)) - Format::fraction_bits;
  }

  /// `number * 2^bits`, rounded down and modulo 2^64.
  KOKKOS_FORCEINLINE_FUNCTION static Word shifted(Word number, int bits) {
    if (bits >= 64) return 0;
    return bits >= 0 ? number << bits : number >> Kokkos::min(-bits, 63);
  }

  /// Visits doubles whose true sum is `sum`, or else a NaN.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void for_each_number(Sum const& sum, Visit const& visit) {
    Word const* const words = Internals::words(sum);
    auto const nan = Kokkos::bit_cast<double>(std::uint64_t{Format::quiet_nan});
    if (Buffered::are_in(words)) {
      SUMAC_DETAIL_UNROLL()
      for (int place = 0; place < Buffered::places; ++place) {
        auto const [kind, a, b] = Buffered::at(words, place);
        ExactPair pair{converted<double>(a), 0};
        if (kind == Buffered::product && !Short::multiply(a, b, pair)) pair.rounded = nan;
        if (kind != Buffered::vacant) visit(pair.rounded);
        if (kind == Buffered::product && sizeof(T) == 8) visit(pair.error);
      }
    } else if (Short::is_in(words)) {
      SUMAC_DETAIL_UNROLL(1)
      for (int k = 0; k < Short::numbers_in(words); ++k) visit(Short::number(words, k));
    } else {
      visit(nan);
    }
  }

  /// The lowest first. Only the top one has a sign.
  Word digits_[top + 1] = {};
};

}  // namespace sumac::detail
