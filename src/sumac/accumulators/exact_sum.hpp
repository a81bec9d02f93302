// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <concepts>
#include <cstdint>
#include <sumac/accumulators/detail/internals.hpp>
#include <sumac/accumulators/exact/digit_column.hpp>
#include <sumac/accumulators/exact/exact_atomics.hpp>
#include <sumac/accumulators/exact/exact_digits.hpp>
#include <sumac/accumulators/exact/exact_forms.hpp>
#include <sumac/accumulators/exact/exact_register_form.hpp>
#include <sumac/accumulators/exact/exact_rounding.hpp>
#include <sumac/accumulators/exact/exact_scan_form.hpp>
#include <sumac/accumulators/exact/exact_team_form.hpp>
#include <sumac/accumulators/exact/exact_words.hpp>
#include <sumac/accumulators/exact/short_digits.hpp>
#include <sumac/accumulators/exact/short_sum.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/conversions.hpp>
#include <sumac/base/float_format.hpp>
#include <sumac/base/half.hpp>
#include <sumac/base/unroll.hpp>
#include <sumac/reduction/accumulator_traits.hpp>
#include <sumac/reduction/array_traits.hpp>
#include <type_traits>

namespace sumac {

/// \cond
template <class T>
class ExactSum {
  static_assert(
      detail::never<T>,
      "Sumac: ExactSum takes float, double, a Kokkos::complex of either, or a half type.");
};
/// \endcond

/// The true sum of any number of halves, floats or doubles, rounded once. Its value does not depend
/// on their order, and so is the same on every back end and at every thread and rank count.
template <detail::HalfToDouble Value>
class ExactSum<Value> {
  using T = detail::FloatIfHalf<Value>;
  using Digits = detail::ExactDigits<T>;
  using ShortSum = detail::ShortSum<T>;
  using Buffered = typename Digits::Buffered;

 public:
  using guarded_as = ExactSum;

  /// Starts at zero.
  KOKKOS_FORCEINLINE_FUNCTION constexpr ExactSum() {
    // A GPU writes only the words of an expansion. If each thread of a team cleared them all, that
    // alone would take many times as long as a plain sum.
    bool clears = __builtin_is_constant_evaluated();
    KOKKOS_IF_ON_HOST((clears = true;))
    if (clears) Digits::clear(words_);
    Digits::Short::begin_in(words_);
  }

  template <detail::ItemFor<T> X>
  KOKKOS_FORCEINLINE_FUNCTION void add(X const& x) {
    add_item(x);
  }

  /// Exact for all floats and integers, and for doubles from 2^-969 up to 2^1024. A larger product
  /// counts as an infinity, and a smaller one loses its bits below 2^-1075.
  template <detail::ItemFor<T> X, detail::ItemFor<T> Y>
  KOKKOS_FORCEINLINE_FUNCTION void add_product(X const& a, Y const& b) {
    add_factors(a, b);
  }

  KOKKOS_FUNCTION void merge(ExactSum const& other) {
    if (!Digits::are_in(words_) || !Digits::are_in(other.words_)) return merge_unsettled(other);
    digits().merge(other.words_);
  }

  template <detail::ItemFor<T> X>
  KOKKOS_FORCEINLINE_FUNCTION ExactSum& operator+=(X const& x) {
    add_item(x);
    return *this;
  }

  template <std::same_as<ExactSum> Other>
  KOKKOS_FUNCTION ExactSum& operator+=(Other const& other) {
    merge(other);
    return *this;
  }

  template <detail::ItemFor<T> X>
  KOKKOS_FORCEINLINE_FUNCTION ExactSum& operator-=(X const& x) {
    if constexpr (detail::WiderThan<X, T>) {
      add_factors(x, T{-1});
    } else {
      add_item(detail::FloatFormat<T>::negated(detail::converted<T>(x)));
    }
    return *this;
  }

  template <std::same_as<ExactSum> Other>
  KOKKOS_FUNCTION ExactSum& operator-=(Other const& other) {
    ExactSum negative = other.normalised();
    negative.digits().negate();
    return *this += negative;
  }

  /// Rounded to nearest, and at a tie to even. An exact zero is +0.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Value value() const { return rounded<Value>(); }

 private:
  friend detail::Internals;
  friend detail::accumulator_traits<ExactSum>;
  friend ExactSum<Kokkos::complex<T>>;

  /// Items are buffered only in a sum that a kernel hands to a functor, and in copies of that.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_buffering() const {
    return __builtin_expect(Buffered::are_in(words_), false);
  }

  KOKKOS_FORCEINLINE_FUNCTION Digits digits() {
    if (__builtin_expect(!Digits::are_in(words_), false)) Digits::settle(words_);
    return {words_, 1};
  }

  KOKKOS_FORCEINLINE_FUNCTION ShortSum short_sum() { return {words_}; }

  SUMAC_DETAIL_OUT_OF_LINE KOKKOS_FUNCTION void merge_unsettled(ExactSum const& other) {
    if (is_buffering()) ShortSum::unbuffer(words_);
    if (!short_sum().merge(other.words_)) digits().merge(other.words_);
  }

  [[nodiscard]] KOKKOS_FUNCTION ExactSum normalised() const {
    ExactSum copy;
    copy.merge(*this);
    copy.digits().normalise();
    return copy;
  }

  /// Compares the true sums, which may differ where their values do not. A NaN equals nothing.
  [[nodiscard]] KOKKOS_FUNCTION bool equals(ExactSum const& other) const {
    ExactSum const mine = normalised();
    ExactSum const theirs = other.normalised();
    std::int64_t const flags = mine.words_[Digits::digits];
    bool equal = flags == theirs.words_[Digits::digits] && flags != Digits::not_a_number;
    for (int k = 0; k < Digits::digits && flags == 0; ++k)
      equal &= mine.words_[k] == theirs.words_[k];
    return equal;
  }

  template <class Out>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Out rounded() const {
    if constexpr (detail::FloatOrDouble<Out>) {
      if (Out nearest = 0; ShortSum::round(words_, nearest)) return nearest;
    }
    return rounded_slowly<Out>();
  }

  /// Pure, so that a loop that reads the sum need not load it again afterwards.
  template <class Out>
  [[nodiscard, gnu::pure]] SUMAC_DETAIL_OUT_OF_LINE KOKKOS_FUNCTION Out rounded_slowly() const {
    if (Digits::are_in(words_)) return detail::round_exact<Out, T>(words_);
    ExactSum copy;
    Digits::copy(copy.words_, words_);
    if constexpr (detail::FloatOrDouble<Out>) {
      KOKKOS_IF_ON_HOST((copy.short_sum().take_waiting();))
      if (Out nearest = 0; ShortSum::round_with_waiting(copy.words_, nearest)) return nearest;
    }
    return detail::round_exact<Out, T>(copy.digits().first);
  }

  /// Goes through the neighbouring float with an odd last bit, which cannot be a false tie.
  template <detail::Half Out>
  [[nodiscard]] KOKKOS_FUNCTION Out rounded() const {
    using Format = detail::FloatFormat<float>;
    auto const nearest = rounded<float>();
    std::int64_t const place = Format::ordinal(nearest);
    if (!Format::is_finite(nearest) || place % 2 != 0) return static_cast<Out>(nearest);
    ExactSum rest = *this;
    rest.add_item(Format::negated(nearest));
    std::int64_t const side = detail::FloatFormat<double>::ordinal(rest.template rounded<double>());
    return static_cast<Out>(side == 0 ? nearest
                                      : Format::from_ordinal(place + (side > 0 ? 1 : -1)));
  }

  template <class X>
  KOKKOS_FORCEINLINE_FUNCTION void add_item(X const& x) {
    if constexpr (detail::WiderThan<X, T>) {
      digits().add_wide(x);
    } else {
      T const item = detail::converted<T>(x);
      if (__builtin_expect(short_sum().add(item), true)) return;
      KOKKOS_IF_ON_HOST((add_slowly(item);))
      KOKKOS_IF_ON_DEVICE(
          (if (!is_buffering() || !Buffered::push(words_, Buffered::single, item, 0))
               ShortSum::spill(words_, detail::converted<double>(item));))
    }
  }

  /// Out of line, it keeps a functor small enough for a host's compiler to inline it.
  SUMAC_DETAIL_OUT_OF_LINE void add_slowly(T item) {
    if (!Digits::are_in(words_)) {
      if (is_buffering() && Buffered::push(words_, Buffered::single, item, 0)) return;
      short_sum().take_waiting();
      if (short_sum().add(item)) return;
    }
    digits().add(item);
  }

  template <bool Negated = false, class X, class Y>
  KOKKOS_FORCEINLINE_FUNCTION void add_factors(X const& a, Y const& b) {
    static_assert(Digits::template takes<X>);
    static_assert(Digits::template takes<Y>);
    if constexpr (detail::WiderThan<X, T> || detail::WiderThan<Y, T>) {
      detail::for_each_factor_pair(
          a, b, [this](auto left, auto right) { this->template add_pair<Negated>(left, right); });
    } else {
      add_pair<Negated>(detail::converted<T>(a), detail::converted<T>(b));
    }
  }

  template <bool Negated, class Real>
  KOKKOS_FORCEINLINE_FUNCTION void add_pair(Real a, Real b) {
    if constexpr (Negated) a = detail::FloatFormat<Real>::negated(a);
    if constexpr (std::is_same_v<Real, T>) {
      KOKKOS_IF_ON_HOST((if (short_sum().add_product(a, b)) return;))
      if (is_buffering() && Buffered::push(words_, Buffered::product, a, b)) return;
    }
    add_product_slowly(a, b);
  }

  /// Out of line, it keeps a functor small enough for a GPU's compiler to inline and unroll it.
  /// Only then can that count the items that are buffered.
  template <class Real>
  SUMAC_DETAIL_OUT_OF_LINE KOKKOS_FUNCTION void add_product_slowly(Real a, Real b) {
    if constexpr (std::is_same_v<Real, T>) {
      if (is_buffering()) ShortSum::unbuffer(words_);
      if (short_sum().add_product(a, b)) return;
    }
    digits().add_product(a, b);
  }

  std::int64_t words_[Digits::words];
};

/// The exact sum of complex numbers, in which each part is an exact sum of its own.
template <detail::FloatOrDouble T>
class ExactSum<Kokkos::complex<T>> {
  using Complex = Kokkos::complex<T>;

 public:
  // Without a constructor of its own, `ExactSum()` would first clear all words of the parts.
  KOKKOS_FORCEINLINE_FUNCTION constexpr ExactSum() {}  // NOLINT(modernize-use-equals-default)

  template <detail::RealOrComplex X = Complex>
  KOKKOS_FUNCTION void add(X const& x) {
    add_item(x);
  }

  /// Conjugates neither.
  template <detail::RealOrComplex X = Complex, detail::RealOrComplex Y = Complex>
  KOKKOS_FUNCTION void add_product(X const& a, Y const& b) {
    add_factors(a, b);
  }

  KOKKOS_FUNCTION void merge(ExactSum const& other) {
    real_.merge(other.real_);
    imaginary_.merge(other.imaginary_);
  }

  template <detail::ItemFor<Complex> X = Complex>
  KOKKOS_FUNCTION ExactSum& operator+=(X const& x) {
    add(detail::widened(x));
    return *this;
  }

  template <std::same_as<ExactSum> Other>
  KOKKOS_FUNCTION ExactSum& operator+=(Other const& other) {
    merge(other);
    return *this;
  }

  template <detail::ItemFor<Complex> X = Complex>
  KOKKOS_FUNCTION ExactSum& operator-=(X const& x) {
    auto const [real, imaginary] = detail::parts_of(detail::widened(x));
    real_ -= real;
    imaginary_ -= imaginary;
    return *this;
  }

  template <std::same_as<ExactSum> Other>
  KOKKOS_FUNCTION ExactSum& operator-=(Other const& other) {
    real_ -= other.real_;
    imaginary_ -= other.imaginary_;
    return *this;
  }

  [[nodiscard]] KOKKOS_FUNCTION Complex value() const {
    return {real_.value(), imaginary_.value()};
  }

 private:
  friend detail::Internals;
  friend detail::accumulator_traits<ExactSum>;

  [[nodiscard]] KOKKOS_FUNCTION bool equals(ExactSum const& other) const {
    return real_.equals(other.real_) && imaginary_.equals(other.imaginary_);
  }

  template <class X>
  KOKKOS_FORCEINLINE_FUNCTION void add_item(X const& x) {
    auto const [real, imaginary] = detail::parts_of(x);
    real_.add_item(real);
    imaginary_.add_item(imaginary);
  }

  template <class X, class Y>
  KOKKOS_FORCEINLINE_FUNCTION void add_factors(X const& x, Y const& y) {
    auto const a = detail::parts_of(x);
    auto const b = detail::parts_of(y);
    real_.add_factors(a.first, b.first);
    real_.template add_factors<true>(a.second, b.second);
    imaginary_.add_factors(a.first, b.second);
    imaginary_.add_factors(a.second, b.first);
  }

  ExactSum<T> real_;
  ExactSum<T> imaginary_;
};

namespace detail {

template <HalfToDouble Value>
struct accumulator_traits<ExactSum<Value>> : default_accumulator_traits<ExactSum<Value>> {
  using A = ExactSum<Value>;
  using T = FloatIfHalf<Value>;
  static constexpr AccessPattern access = AccessPattern::indexed;
  static constexpr bool order_free = true;
  static constexpr bool value_is_item = true;
  using atomic_form = ExactAtomics<A, T>;
  using thread_form = ExactThreadForm<A, T>;
  using team_form = ExactTeamForm<A, T>;
  using register_form = ExactRegisterForm<A, T>;
  using scan_form = ExactScanForm<A, T>;
  using integer_form = ExactWords<T>;
  /// A sum of floats is that short already.
  using short_form = std::conditional_t<sizeof(T) == 8, ShortDigits<A>, void>;
  /// Columns are as fast for any exponents, but cannot take floats as fast as memory brings them.
  using column_form = std::conditional_t<sizeof(T) == 8, DigitColumn<A, T>, void>;
  template <int Copies, class Atomics>
  using block_form = ExactBlockForm<A, T, Copies, Atomics>;

  template <class Items, class Item = std::invoke_result_t<Items const&, int>>
    requires(Number<Item> && !WiderThan<Item, T>)
  static void add_batch(A& sum, std::int64_t, int count, Items const& items) {
    std::int64_t piece[HostSlices::most_items];
    for (int done = 0; done < count; done += HostSlices::most_items) {
      int const length = std::min(count - done, HostSlices::most_items);
      for (int k = 0; k < length; ++k)
        piece[k] = Kokkos::bit_cast<std::int64_t>(converted<double>(converted<T>(items(done + k))));
      sum.short_sum().add_batch(piece, length);
    }
  }

  template <class Out>
  KOKKOS_FORCEINLINE_FUNCTION static Out read(A const& sum) {
    return sum.template rounded<Out>();
  }
};

template <FloatOrDouble T>
struct accumulator_traits<ExactSum<Kokkos::complex<T>>>
    : default_accumulator_traits<ExactSum<Kokkos::complex<T>>> {
  using A = ExactSum<Kokkos::complex<T>>;
  using Parts = ArrayShortForm<ExactSum<T>, 2>;

  struct ShortParts : Parts {
    ShortParts() = default;
    explicit ShortParts(A const& sum)
        : Parts(Kokkos::Array<ExactSum<T>, 2>{sum.real_, sum.imaginary_}) {}

    void restore(A& sum) const {
      Kokkos::Array<ExactSum<T>, 2> parts;
      Parts::restore(parts);
      sum.real_ = parts[0];
      sum.imaginary_ = parts[1];
    }
  };

  /// The two parts, as the elements of an array.
  struct Pair {
    KOKKOS_FORCEINLINE_FUNCTION static auto& at(auto& sum, std::size_t k) {
      return k == 0 ? sum.real_ : sum.imaginary_;
    }
  };

  using team_form = ArrayTeamForm<A, ExactSum<T>, 2, Pair>;
  using register_form = ArrayRegisterForm<A, ExactSum<T>, std::make_index_sequence<2>, Pair>;
  using scan_form = ArrayScanForm<A, ExactSum<T>, std::make_index_sequence<2>, Pair>;

  static constexpr AccessPattern access = AccessPattern::indexed;
  static constexpr bool order_free = true;
  static constexpr bool value_is_item = true;
  using short_form = short_form_around<ExactSum<T>, ShortParts>;
};

}  // namespace detail
}  // namespace sumac
