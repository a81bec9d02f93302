// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The traits of the BLAS calls' own accumulators. On the host, those whose `add` would keep a loop
// from being vectorised take a batch of rows at a time.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <sumac/accumulators/exact_sum.hpp>
#include <sumac/base/float_format.hpp>
#include <sumac/base/strict_math.hpp>
#include <sumac/linalg/detail/exact_norm.hpp>
#include <sumac/linalg/detail/operations.hpp>
#include <sumac/reduction/accumulator_traits.hpp>
#include <sumac/reduction/working_forms.hpp>
#include <type_traits>

namespace sumac::detail {

template <class T>
struct accumulator_traits<LargestMagnitude<T>> : default_accumulator_traits<LargestMagnitude<T>> {
  static constexpr bool value_is_item = true;
};

template <class T>
struct accumulator_traits<PlaceOfLargest<T>> : default_accumulator_traits<PlaceOfLargest<T>> {
  template <class Items>
  static void add_batch(PlaceOfLargest<T>& found, std::int64_t first, int count,
                        Items const& items) {
    using Format = FloatFormat<real_of<T>>;
    // Magnitudes order as their bits do, and all NaNs get the same.
    using Key = std::make_signed_t<typename Format::Bits>;
    Key keys[longest_batch];
    Key largest = 0;
    for (int k = 0; k < count; ++k) {
      keys[k] = std::min<Key>(Format::bits(magnitude(items(k))) << 1 >> 1, Format::infinity + 1);
      largest = std::max(largest, keys[k]);
    }
    auto const place = static_cast<int>(std::find(keys, keys + count, largest) - keys);
    found.add(items(place), first + place);
  }
};

/// A batch whose items have type `Item`, on a host where `add_products` is fast and exact.
template <class Items, class Item>
concept BatchOf = has_fast_fma() && std::is_same_v<std::invoke_result_t<Items const&, int>, Item>;

/// Adds a batch of products exactly, each as its rounded value and the error that a fused
/// multiply-add finds. If a factor is too far from 1 for that, it adds nothing and returns false.
template <class Items>
bool add_products(ExactSum<double>& sum, int count, Items const& items) {
  SUMAC_DETAIL_AS_WRITTEN
  using Traits = accumulator_traits<ExactSum<double>>;
  double products[longest_batch];
  double errors[longest_batch];
  std::uint64_t outliers = 0;
  for (int k = 0; k < count; ++k) {
    auto const [left, right] = items(k);
    outliers |= std::uint64_t{is_outlier(left)} | std::uint64_t{is_outlier(right)};
    products[k] = left * right;
    errors[k] = std::fma(left, right, -products[k]);
  }
  if (outliers != 0) return false;
  for (double const* terms : {products, errors})
    Traits::add_batch(sum, 0, count, [terms](int k) { return terms[k]; });
  return true;
}

template <class T>
class TermsThreadForm {
 public:
  using stands_for = ExactTerms<T>;

  KOKKOS_FORCEINLINE_FUNCTION explicit TermsThreadForm(stands_for& terms) : sum_(terms.sum) {}

  template <class Term>
  KOKKOS_FORCEINLINE_FUNCTION void add(Term const& term) {
    stands_for::add_to(sum_, term);
  }
  KOKKOS_FORCEINLINE_FUNCTION void merge(stands_for const& other) { sum_.merge(other.sum); }
  KOKKOS_FORCEINLINE_FUNCTION void finish() const { sum_.finish(); }

 private:
  typename accumulator_traits<ExactSum<T>>::thread_form sum_;
};

template <class T, class Base = typename accumulator_traits<ExactSum<T>>::short_form>
struct ShortTerms : Base {
  ShortTerms() = default;
  explicit ShortTerms(ExactTerms<T> const& terms) : Base(terms.sum) {}
  void restore(ExactTerms<T>& terms) const { Base::restore(terms.sum); }
};

template <class T>
struct accumulator_traits<ExactTerms<T>> : default_accumulator_traits<ExactTerms<T>> {
  static constexpr AccessPattern access = AccessPattern::indexed;
  static constexpr bool order_free = true;
  static constexpr bool value_is_item = true;
  using thread_form = std::conditional_t<is_complex<T>, void, TermsThreadForm<T>>;
  using short_form = short_form_around<ExactSum<T>, ShortTerms<T>>;

  template <BatchOf<Factors<double>> Items>
  static void add_batch(ExactTerms<T>& terms, std::int64_t, int count, Items const& items) {
    if (add_products(terms.sum, count, items)) return;
    for (int k = 0; k < count; ++k) terms.add(items(k));
  }
};

template <class Real>
struct accumulator_traits<ExactNorm<Real>> : default_accumulator_traits<ExactNorm<Real>> {
  static constexpr AccessPattern access = AccessPattern::indexed;
  static constexpr bool order_free = true;
  static constexpr bool value_is_item = true;
  using thread_form = typename ExactNorm<Real>::ThreadForm;
  using short_form = typename ExactNorm<Real>::ShortForm;

  template <BatchOf<double> Items>
  static void add_batch(ExactNorm<Real>& norm, std::int64_t, int count, Items const& items) {
    if (add_products(norm.ordinary_squares(), count,
                     [&](int k) { return Factors<double>{items(k), items(k)}; }))
      return;
    for (int k = 0; k < count; ++k) norm.add(items(k));
  }
};

}  // namespace sumac::detail
