// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <sumac/accumulators/exact/exact_digits.hpp>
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

  /// A product is its rounded value, and for doubles the error that a fused multiply-add finds.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool add_product(T a, T b) const {
    SUMAC_DETAIL_AS_WRITTEN
    constexpr bool has_error = sizeof(T) == 8;
    if (!Short::is_in(words) || (has_error && !has_fast_fma())) return false;
    double const product = unfused(converted<double>(a) * converted<double>(b));
    if (__builtin_expect(!Short::is_in_range(product), false))
      return Format::is_zero(product) && (FloatFormat<T>::is_zero(a) || FloatFormat<T>::is_zero(b));
    double const error = has_error ? Kokkos::fma(a, b, -product) : 0;
    KOKKOS_IF_ON_HOST((if (!let_wait(product)) return false;
                       if (has_error && !let_wait(error)) spill(words, error);))
    KOKKOS_IF_ON_DEVICE((double const rest = Short::add(words, product);
                         spill_if_any(has_error ? Short::template add<1>(words, error) : 0);
                         spill_if_any(rest);))
    return true;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool merge(Word const* other) const {
    if (!Short::is_in(words) || !Short::is_in(other) || !rounds_to_nearest()) return false;
    if (!Short::is_all_in_terms(other)) {
      KOKKOS_IF_ON_HOST((return merge_with_waiting(other);))
      KOKKOS_IF_ON_DEVICE((return false;))
    }
    add_terms_of(other);
    return true;
  }

  template <FloatOrDouble Out>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION static bool round(Word const* sum, Out& nearest) {
    if (!Short::is_all_in_terms(sum) || !rounds_to_nearest()) return false;
    double const value = Short::template rounded_for<Out>(sum);
    // Converting to a subnormal float may flush it.
    if (sizeof(Out) == 4 && !Format::is_zero(value) && Format::exponent_field(value) <= 1023 - 127)
      return false;
    nearest = static_cast<Out>(value);
    return true;
  }

  /// Leaves no items waiting, but may turn the sum into digits.
  SUMAC_DETAIL_OUT_OF_LINE void take_waiting() const {
    static_assert(Short::room <= HostSlices::most_items &&
                  Short::room % HostSlices::most_lanes == 0);
    if (!Short::is_in(words) || Short::is_all_in_terms(words)) return;
    auto count = static_cast<int>(Short::waiting(words));
    for (; count % HostSlices::most_lanes != 0; ++count) words[count] = 0;
    HostSlices slices;
    if (!rounds_to_nearest() || !slices.cut(words, count, Short::lowest, Short::highest))
      return Digits::settle(words);
    Short::set_waiting(words, 0);
    // The terms of a new sum are all zero, and can be any three numbers.
    bool const is_new =
        (words[Short::first] | words[Short::first + 1] | words[Short::first + 2]) == 0;
    for (int k = 0; k < slices.slices; ++k) {
      if (is_new && k < Short::terms) {
        words[Short::first + k] = Kokkos::bit_cast<Word>(slices.total[k]);
      } else {
        add_term(slices.total[k]);
      }
    }
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool add_to_terms(double x) const {
    if (!Short::is_in(words)) return false;
    if (__builtin_expect(!Short::is_in_range(x), false)) return Format::is_zero(x);
    spill_if_any(Short::add(words, x));
    return true;
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_term(double term) const {
    if (!Format::is_zero(term) && !add_to_terms(term)) spill(words, term);
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_terms_of(Word const* other) const {
    // Read first, since `other` may be this sum.
    double const terms[] = {Short::term(other, 0), Short::term(other, 1), Short::term(other, 2)};
    SUMAC_DETAIL_UNROLL()
    for (double const term : terms) add_term(term);
  }

  [[nodiscard]] SUMAC_DETAIL_INLINED bool let_wait(double x) const {
    std::uint64_t waiting = Short::waiting(words);
    if (waiting >= Short::room) {
      if (waiting > Short::room) return false;
      take_waiting();
      if (!Short::is_in(words)) return false;
      waiting = 0;
    }
    words[waiting] = Kokkos::bit_cast<Word>(x);
    Short::set_waiting(words, waiting + 1);
    return true;
  }

  [[nodiscard]] SUMAC_DETAIL_OUT_OF_LINE bool merge_with_waiting(Word const* other) const {
    Word copy[Digits::words];
    std::copy_n(other, Digits::words, copy);
    ShortSum{copy}.take_waiting();
    if (!Short::is_in(copy)) return false;
    add_terms_of(copy);
    return true;
  }

  KOKKOS_FORCEINLINE_FUNCTION void spill_if_any(double x) const {
    if (__builtin_expect(!Format::is_zero(x), false)) spill(words, x);
  }

  /// Gives the digits what the terms cannot hold.
  SUMAC_DETAIL_OUT_OF_LINE KOKKOS_FUNCTION static void spill(Word* sum, double x) {
    if (!Digits::are_in(sum)) Digits::settle(sum);
    Digits::deposit_double(Digits{sum, 1}, x);
  }
};

}  // namespace sumac::detail
