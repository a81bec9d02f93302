// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/accumulators/exact/exact_digits.hpp>
#include <sumac/accumulators/exact/host_terms.hpp>
#include <sumac/accumulators/exact/slices.hpp>
#include <sumac/base/float_format.hpp>
#include <sumac/base/strict_math.hpp>
#include <sumac/base/unroll.hpp>

namespace sumac::detail {

/// The operations on an exact sum of `T`s while it is an `Expansion`. Each returns false, having
/// changed no total, if the digits must do the work.
template <FloatOrDouble T>
class ShortSum {
  using Digits = ExactDigits<T>;
  using Short = typename Digits::Short;
  using Word = typename Digits::Word;
  using Format = FloatFormat<double>;

 public:
  Word* words;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool add(T item) const {
    KOKKOS_IF_ON_HOST((return let_wait(converted<double>(item));))
    KOKKOS_IF_ON_DEVICE((return add_to_terms(unfused(converted<double>(item)));))
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool add_product(T a, T b) const {
    constexpr bool has_error = sizeof(T) == 8;
    ExactPair product{};
    if (!Short::is_in(words) || !Short::multiply(a, b, product)) return false;
    KOKKOS_IF_ON_HOST((if (Short::waiting(words) + 2 > Short::room) take_waiting();
                       if (!let_wait(product.rounded)) return false;
                       if (has_error && !let_wait(product.error)) spill(words, product.error);))
    KOKKOS_IF_ON_DEVICE((double const rest = Short::add(words, product.rounded);
                         spill_if_any(has_error ? Short::template add<1>(words, product.error) : 0);
                         spill_if_any(rest);))
    return true;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool merge(Word const* other) const {
    if (!Short::is_in(words) || !Short::is_in(other) || !rounds_to_nearest()) return false;
    if (!Short::is_all_in_terms(other)) return merge_with_waiting(words, other);
    add_terms(words, Short::term(other, 0), Short::term(other, 1), Short::term(other, 2));
    return true;
  }

  /// Takes the terms of an expansion, into a sum in any state.
  SUMAC_DETAIL_OUT_OF_LINE KOKKOS_FUNCTION static void add_terms(Word* sum, double first,
                                                                 double second, double third) {
    SUMAC_DETAIL_UNROLL(1)
    for (int k = 0; k < Short::terms; ++k)
      ShortSum{sum}.add_term(k == 0 ? first : k == 1 ? second : third);
  }

  template <FloatOrDouble Out>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION static bool round(Word const* sum, Out& nearest) {
    KOKKOS_IF_ON_HOST(
        (HostTerms<Short> terms; return terms.take(sum) && Short::round(terms.all(), nearest);))
    KOKKOS_IF_ON_DEVICE(
        (return Short::is_all_in_terms(sum) && Short::round(Short::terms_of(sum), nearest);))
  }

  /// Adds all numbers in twice the precision of double, and rounds the two ends of the interval in
  /// which the true sum must lie. They seldom differ.
  template <FloatOrDouble Out>
  [[nodiscard]] KOKKOS_FUNCTION static bool round_with_waiting(Word const* sum, Out& nearest) {
    SUMAC_DETAIL_AS_WRITTEN
    if (round(sum, nearest)) return true;
    if (!Short::is_in(sum) || !rounds_to_nearest()) return false;
    double high = 0;
    double low = 0;
    double lost = 0;
    SUMAC_DETAIL_UNROLL(1)
    for (int k = 0; k < Short::numbers_in(sum); ++k) {
      double const number = Short::number(sum, k);
      if (!Short::is_in_range(number) && !Format::is_zero(number)) return false;
      ExactPair const upper = two_sum(high, number);
      ExactPair const lower = two_sum(low, upper.error);
      high = upper.rounded;
      low = lower.rounded;
      lost += Kokkos::abs(lower.error);
    }
    // Twice what was lost covers the rounding of that sum, and the rest that of `low + margin`.
    double const margin = lost > 0 ? pinned(2 * lost + 0x1p-50 * Kokkos::abs(low)) : 0;
    Out other_end = 0;
    return Short::convert(Short::template rounded_for<Out>(high, pinned(low - margin)), nearest) &&
           Short::convert(Short::template rounded_for<Out>(high, pinned(low + margin)),
                          other_end) &&
           FloatFormat<Out>::bits(nearest) == FloatFormat<Out>::bits(other_end);
  }

  /// Moves the waiting items into the terms, or else turns the sum into digits. A few slices that
  /// the terms cannot hold may wait again.
  SUMAC_DETAIL_OUT_OF_LINE void take_waiting() const {
    static_assert(Short::room <= HostSlices::most_items && Short::room > HostSlices::most_slices &&
                  Short::room % HostSlices::most_lanes == 0);
    if (!Short::is_in(words) || Short::is_all_in_terms(words)) return;
    HostSlices slices;
    if (!cut(slices, words, static_cast<int>(Short::waiting(words)))) return Digits::settle(words);
    Short::set_waiting(words, 0);
    add_slices(slices);
  }

  /// Takes the bits of doubles, into a sum in any state, and uses them up. `items` has room for
  /// whole vectors.
  SUMAC_DETAIL_OUT_OF_LINE void add_batch(Word* items, int count) const {
    if (HostSlices slices; cut(slices, items, count)) return add_slices(slices);
    if (!Digits::are_in(words)) Digits::settle(words);
    for (int k = 0; k < count; ++k)
      Digits::deposit_double(Digits{words, 1}, Kokkos::bit_cast<double>(items[k]));
  }

  /// Makes buffered items wait in an expansion, unless one is a product that cannot.
  SUMAC_DETAIL_OUT_OF_LINE KOKKOS_FUNCTION static void unbuffer(Word* sum) {
    using Buffered = typename Digits::Buffered;
    ExactPair pairs[Buffered::places] = {};
    SUMAC_DETAIL_UNROLL()
    for (int place = 0; place < Buffered::places; ++place) {
      auto const [kind, a, b] = Buffered::at(sum, place);
      pairs[place].rounded = converted<double>(a);
      if (kind == Buffered::product && !Short::multiply(a, b, pairs[place])) return;
    }
    Short::begin_in(sum);
    SUMAC_DETAIL_UNROLL()
    for (ExactPair const& pair : pairs) {
      append(sum, pair.rounded);
      append(sum, pair.error);
    }
  }

  /// Takes any number, into a sum in any state: it waits if it can, and else goes to the digits.
  SUMAC_DETAIL_OUT_OF_LINE KOKKOS_FUNCTION static void spill(Word* sum, double x) {
    if (!Digits::are_in(sum)) {
      if (Digits::Buffered::are_in(sum)) unbuffer(sum);
      if (Short::waiting(sum) < Short::room) return append(sum, x);
      Digits::settle(sum);
    }
    Digits::deposit_double(Digits{sum, 1}, x);
  }

 private:
  [[nodiscard]] SUMAC_DETAIL_INLINED static bool cut(HostSlices& slices, Word* items, int count) {
    for (; count % HostSlices::most_lanes != 0; ++count) items[count] = 0;
    return rounds_to_nearest() && slices.cut(items, count, Short::lowest, Short::highest);
  }

  SUMAC_DETAIL_INLINED void add_slices(HostSlices const& slices) const {
    int taken = 0;
    // The terms of a new sum are all zero, and can be any three numbers.
    if (Short::is_in(words) &&
        (words[Short::first] | words[Short::first + 1] | words[Short::first + 2]) == 0) {
      for (; taken < Short::terms; ++taken)
        words[Short::first + taken] = Kokkos::bit_cast<Word>(slices.total[taken]);
    } else if (HostTerms<Short> terms;
               terms.take(words) && terms.add_all(slices.total, slices.slices)) {
      return terms.store(words);
    }
    for (; taken < slices.slices; ++taken) add_term(slices.total[taken]);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool add_to_terms(double x) const {
    if (!Short::is_in(words) || (!Short::is_in_range(x) && !Format::is_zero(x))) return false;
    spill_if_any(Short::add(words, x));
    return true;
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_term(double term) const {
    if (!Format::is_zero(term) && !add_to_terms(term)) spill(words, term);
  }

  [[nodiscard]] SUMAC_DETAIL_INLINED bool let_wait(double x) const {
    if (Short::waiting(words) >= Short::room) return false;
    append(words, x);
    return true;
  }

  KOKKOS_FORCEINLINE_FUNCTION static void append(Word* sum, double x) {
    std::uint64_t const waiting = Short::waiting(sum);
    sum[waiting] = Kokkos::bit_cast<Word>(x);
    Short::set_waiting(sum, waiting + 1);
  }

  [[nodiscard]] SUMAC_DETAIL_OUT_OF_LINE KOKKOS_FUNCTION static bool merge_with_waiting(
      Word* sum, Word const* other) {
    Word copy[Digits::words];
    Digits::copy(copy, other);
    KOKKOS_IF_ON_HOST((ShortSum{copy}.take_waiting();))
    if (!Short::is_in(copy)) return false;
    SUMAC_DETAIL_UNROLL(1)
    for (int k = 0; k < Short::numbers_in(copy); ++k)
      ShortSum{sum}.add_term(Short::number(copy, k));
    return true;
  }

  KOKKOS_FORCEINLINE_FUNCTION void spill_if_any(double x) const {
    if (__builtin_expect(!Format::is_zero(x), false)) spill(words, x);
  }
};

}  // namespace sumac::detail
