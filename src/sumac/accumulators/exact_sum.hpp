#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>
#include <sumac/accumulators/exact_digits.hpp>
#include <sumac/accumulators/internals.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/float_format.hpp>
#include <sumac/core/footprint.hpp>

namespace sumac {

/// The true sum of any number of terms, rounded once. Its value does not depend on their order, and
/// so is the same on every back end and at every thread and rank count.
template <class T>
class ExactSum {
  static_assert(detail::never<T>,
                "Sumac: ExactSum takes float, double, or a Kokkos::complex of either.");
};

template <detail::FloatOrDouble T>
class ExactSum<T> {
  using Digits = detail::ExactDigits<T>;

 public:
  template <std::convertible_to<T> X>
  KOKKOS_FORCEINLINE_FUNCTION void add(X const& x) {
    Digits{words_, 1}.add(detail::converted<T>(x));
  }

  /// Exact for all floats, and for doubles from 2^-969 up to 2^1024. A larger product counts as an
  /// infinity, and a smaller one loses its bits below 2^-1075.
  template <std::convertible_to<T> X, std::convertible_to<T> Y>
  KOKKOS_FUNCTION void add_product(X const& a, Y const& b) {
    Digits{words_, 1}.add_product(detail::converted<T>(a), detail::converted<T>(b));
  }

  KOKKOS_FUNCTION void merge(ExactSum const& other) { Digits{words_, 1}.merge(other.words_); }

  /// Rounded to nearest, and at a tie to even. An exact zero is +0.
  [[nodiscard]] KOKKOS_FUNCTION T value() const { return Digits::round(words_); }

 private:
  friend detail::Internals;

  std::int64_t words_[Digits::words] = {};
};

/// Each part is an exact sum of its own.
template <detail::FloatOrDouble T>
class ExactSum<Kokkos::complex<T>> {
  using Format = detail::FloatFormat<T>;
  using Complex = Kokkos::complex<T>;

 public:
  KOKKOS_FUNCTION void add(Complex const& x) { add<T>(x); }

  template <class Real>
  KOKKOS_FUNCTION void add(Kokkos::complex<Real> const& x) {
    real_.add(x.real());
    imaginary_.add(x.imag());
  }

  /// Conjugates neither.
  KOKKOS_FUNCTION void add_product(Complex const& a, Complex const& b) {
    real_.add_product(a.real(), b.real());
    real_.add_product(Format::negated(a.imag()), b.imag());
    imaginary_.add_product(a.real(), b.imag());
    imaginary_.add_product(a.imag(), b.real());
  }

  KOKKOS_FUNCTION void merge(ExactSum const& other) {
    real_.merge(other.real_);
    imaginary_.merge(other.imaginary_);
  }

  [[nodiscard]] KOKKOS_FUNCTION Complex value() const {
    return {real_.value(), imaginary_.value()};
  }

 private:
  ExactSum<T> real_;
  ExactSum<T> imaginary_;
};

template <class T>
inline constexpr detail::Footprint detail::footprint_of<ExactSum<T>> = detail::Footprint::indexed;

namespace detail {

template <class Sum>
KOKKOS_FORCEINLINE_FUNCTION auto* words_of(Sum& sum) {
  return Internals::words(sum);
}

}  // namespace detail
}  // namespace sumac
