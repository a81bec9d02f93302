// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>
#include <sumac/accumulators/detail/internals.hpp>
#include <sumac/accumulators/exact/exact_digits.hpp>
#include <sumac/base/atomics.hpp>
#include <sumac/base/conversions.hpp>
#include <sumac/base/unroll.hpp>

namespace sumac::detail {

/// Adds to an exact sum by atomics. Digits may wrap around: the thread that sees one do so gives
/// the difference to the next. Such a sum is fit only to be merged into another.
template <class Sum, class T>
struct ExactAtomics {
  using Digits = ExactDigits<T>;

  KOKKOS_FORCEINLINE_FUNCTION static void clear(Sum* sum) { Digits::clear(Internals::words(*sum)); }

  template <std::convertible_to<T> X>
    requires(!WiderThan<X, T> || sizeof(T) == 8)
  KOKKOS_FORCEINLINE_FUNCTION static void add(Sum* into, X const& item) {
    static_assert(Digits::template takes<X>);
    auto const add_term = [into](T x) {
      Target{into}.deposit(Digits::term_of(x));
      add_flags(into, Digits::flags_of(x));
    };
    if constexpr (WiderThan<X, T>) {
      for_each_piece(item, add_term);
    } else {
      add_term(converted<T>(item));
    }
  }

  KOKKOS_FUNCTION static void merge(Sum* into, Sum const& from) {
    if (!Digits::are_in(Internals::words(from)))
      return Digits::deposit_unsettled(Target{into}, Internals::words(from));
    SUMAC_DETAIL_UNROLL(1)
    for (unsigned digit = 0; digit < Digits::digits; ++digit)
      add_word(Internals::words(*into), digit, Internals::words(from)[digit]);
    add_flags(into, Internals::words(from)[Digits::digits]);
  }

 private:
  struct Target {
    Sum* sum;

    KOKKOS_FUNCTION void add(T x) const { ExactAtomics::add(sum, x); }
    KOKKOS_FUNCTION void add_product(T a, T b) const { Digits::deposit_product(*this, a, b); }
    KOKKOS_FUNCTION void raise(std::int64_t flags) const { add_flags(sum, flags); }
    KOKKOS_FUNCTION void deposit(typename Digits::Term term) const {
      add_word(Internals::words(*sum), term.digit, term.low);
      add_word(Internals::words(*sum), term.digit + 1, term.high);
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION static void add_word(std::int64_t* words, unsigned digit,
                                                   std::int64_t addend) {
    constexpr std::int64_t wrap = std::int64_t{1} << (64 - Digits::base_bits);
    SUMAC_DETAIL_UNROLL(1)
    for (; addend != 0 && digit < Digits::digits; ++digit) {
      auto const step = static_cast<std::uint64_t>(addend);
      std::uint64_t const before =
          detail::atomic_fetch_add(reinterpret_cast<std::uint64_t*>(words + digit), step);
      if (!wraps(before, step)) return;
      addend = addend > 0 ? wrap : -wrap;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static void add_flags(Sum* into, std::int64_t flags) {
    if (flags != 0) detail::atomic_or(Internals::words(*into) + Digits::digits, flags);
  }
};

}  // namespace sumac::detail
