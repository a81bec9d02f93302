// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <new>
#include <sumac/accumulators/detail/internals.hpp>
#include <sumac/accumulators/exact/exact_digits.hpp>
#include <sumac/accumulators/exact/exact_team_form.hpp>
#include <sumac/accumulators/exact/expansion.hpp>
#include <sumac/accumulators/exact/short_sum.hpp>
#include <sumac/base/float_format.hpp>
#include <sumac/base/strict_math.hpp>
#include <sumac/base/unroll.hpp>

namespace sumac::detail {

/// The register form of an exact sum: the terms of an expansion. The sum behind it is made only
/// when they cannot hold something.
template <class Sum, class T>
class ExactRegisterForm {
  using Digits = ExactDigits<T>;
  using Buffered = typename Digits::Buffered;
  using Short = typename Digits::Short;
  using Terms = Expansion<T, Short::terms + 1>;
  using Team = ExactTeamForm<Sum, T>;

 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit ExactRegisterForm(Sum* rest) : rest_(rest) {}

  KOKKOS_FORCEINLINE_FUNCTION static void start_buffering(Sum& sum) {
    Buffered::begin_in(Internals::words(sum));
  }
  KOKKOS_FORCEINLINE_FUNCTION static bool is_buffering(Sum const& sum) {
    return Buffered::are_in(Internals::words(sum));
  }

  KOKKOS_FORCEINLINE_FUNCTION void take(Sum const& buffering) {
    SUMAC_DETAIL_UNROLL()
    for (int place = 0; place < Buffered::places; ++place)
      Buffered::at(Internals::words(buffering), place).add_to(*this);
  }

  KOKKOS_FORCEINLINE_FUNCTION void add(T item) {
    double const x = unfused(converted<double>(item));
    spill_if_any(Terms::is_in_range(x) ? Terms::add(terms_, x) : x);
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_product(T a, T b) {
    ExactPair product{};
    if (!Terms::multiply(a, b, product)) return rest().add_product(a, b);
    spill_if_any(Terms::add(terms_, product.rounded));
    if constexpr (sizeof(T) == 8) spill_if_any(Terms::template add<1>(terms_, product.error));
  }

  KOKKOS_FORCEINLINE_FUNCTION void merge(Sum const& other) { rest().merge(other); }

  template <class Merger>
  KOKKOS_FORCEINLINE_FUNCTION void merge_over(Merger const& merger) {
    if (__builtin_expect(has_rest_, false)) {
      ShortSum<T>::add_terms(Internals::words(*rest_), Terms::term(terms_, 0),
                             Terms::term(terms_, 1), Terms::term(terms_, 2));
      auto const* const words = Internals::words(*rest_);
      has_rest_ = !Short::is_all_in_terms(words);
      Terms::store(terms_, has_rest_ ? ExpansionTerms{} : Short::terms_of(words));
    }
    if (ExpansionTerms terms = Terms::terms_of(terms_);
        Team::merge_terms(merger, terms, !has_rest_)) {
      Terms::store(terms_, terms);
      has_rest_ = false;
    } else {
      if (!has_rest_) Short::store(Internals::words(rest()), Terms::terms_of(terms_));
      Team::merge_in_rounds(merger, Internals::words(*rest_));
    }
  }

  /// After `merge_over`, either the terms or the sum behind them has the whole total.
  KOKKOS_FORCEINLINE_FUNCTION void copy_to(Sum& to) const {
    if (__builtin_expect(has_rest_, false)) return Team::copy(to, *rest_);
    Short::store(Internals::words(to), Terms::terms_of(terms_));
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION Sum& rest() {
    if (!has_rest_) new (rest_) Sum();
    has_rest_ = true;
    return *rest_;
  }

  KOKKOS_FORCEINLINE_FUNCTION void spill_if_any(double x) {
    if (__builtin_expect(!FloatFormat<double>::is_zero(x), false))
      ShortSum<T>::spill(Internals::words(rest()), x);
  }

  typename Digits::Word terms_[Terms::terms + 1] = {};
  Sum* rest_;
  bool has_rest_ = false;
};

}  // namespace sumac::detail
