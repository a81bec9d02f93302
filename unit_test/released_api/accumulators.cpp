// SPDX-License-Identifier: BSD-3-Clause

// Every member of the accumulators, on the host and in a kernel.

#include <catch2/catch_template_test_macros.hpp>
#include <functional>
#include <limits>
#include <stdexcept>
#include <sumac/sumac.hpp>

#include "common.hpp"

using namespace released;

namespace {

using Complex = Kokkos::complex<double>;
using Place = Kokkos::Array<int, 2>;
constexpr double infinity = std::numeric_limits<double>::infinity();

template <class... A>
constexpr bool are_accumulators =
    ((sumac::Accumulator<A> && std::is_trivially_copyable_v<A> &&
      std::is_default_constructible_v<A> &&
      std::is_void_v<decltype(std::declval<A&>().merge(std::declval<A const&>()))>) &&
     ...);

template <class T>
constexpr bool all_take =
    are_accumulators<sumac::Sum<T>, sumac::Min<T>, sumac::Max<T>, sumac::CompensatedSum<T>,
                     sumac::Norm2<T>, sumac::ExactSum<T>, sumac::MinLoc<T>, sumac::MaxLoc<T>,
                     sumac::TopK<T, 2>, sumac::Moments<T>, sumac::Covariance<T, 2>>;

static_assert(all_take<float> && all_take<double>);
static_assert(are_accumulators<sumac::Failures, sumac::FailureSites>);
static_assert(!sumac::Accumulator<double> && !sumac::Accumulator<Kokkos::Sum<double>>);
static_assert(std::is_same_v<sumac::MinLoc<double>, sumac::MinLoc<double, Index>>);
static_assert(std::is_same_v<sumac::MaxLoc<double>, sumac::MaxLoc<double, Index>>);
static_assert(std::is_same_v<sumac::TopK<double, 2>, sumac::TopK<double, 2, Index>>);
static_assert(std::is_convertible_v<sumac::Error*, std::runtime_error*>);

/// Programs write templates over the accumulators of one parameter.
template <template <class> class A, class T>
T value_of(T first, T second) {
  A<T> a;
  A<T> b = {};
  RETURNS_VOID(a.add(first));
  b.add({second});
  a.merge(b);
  return typed<T>(std::as_const(a).value());
}

template <class A>
KOKKOS_FUNCTION double of_3_and_4() {
  A a;
  A b;
  a.add(3.0);
  b.add(4.0);
  a.merge(b);
  return a.value();
}

struct UseInKernel {
  Vector out;

  KOKKOS_FUNCTION void operator()(int) const {
    sumac::ExactSum<double> product;
    product.add_product(2.0, 3.0);
    sumac::MinLoc<double> least;
    least.add(2.0, 7);
    sumac::MaxLoc<double> most;
    most.add(2.0, 8);
    sumac::TopK<double, 2> top;
    top.add(5.0, 9);
    sumac::Moments<double> moments;
    moments.add(1.0);
    moments.add(3.0, 1.0);
    sumac::Covariance<double, 2> both;
    both.add(Kokkos::Array<double, 2>{1, 2});
    both.add(Kokkos::Array<double, 2>{3, 6}, 1.0);
    int k = 0;
    out(k++) = of_3_and_4<sumac::Sum<double>>();
    out(k++) = of_3_and_4<sumac::Min<double>>();
    out(k++) = of_3_and_4<sumac::Max<double>>();
    out(k++) = of_3_and_4<sumac::CompensatedSum<double>>();
    out(k++) = of_3_and_4<sumac::ExactSum<double>>();
    out(k++) = of_3_and_4<sumac::Norm2<double>>();
    out(k++) = product.value();
    out(k++) = least.empty() ? 0 : least.value() * least.location();
    out(k++) = most.empty() ? 0 : most.value() * most.location();
    out(k++) = top.size() * top.value(0) * top.location(0);
    out(k++) = moments.count() * moments.weight() * moments.mean();
    out(k++) =
        moments.variance() + moments.sample_variance() + moments.skewness() + moments.kurtosis();
    out(k++) = both.count() * both.weight() * both.mean(1) * both.covariance(0, 1);
  }
};

}  // namespace

TEMPLATE_TEST_CASE("Accumulators of one number", "", float, double) {
  using T = TestType;
  CHECK(value_of<sumac::Sum, T>(3, -4) == -1);
  CHECK(value_of<sumac::Min, T>(3, -4) == -4);
  CHECK(value_of<sumac::Max, T>(3, -4) == 3);
  CHECK(value_of<sumac::CompensatedSum, T>(3, -4) == -1);
  CHECK(sumac::Sum<T>().value() == 0);
  CHECK(sumac::Min<T>().value() == infinity);
  CHECK(sumac::Max<T>().value() == -infinity);
  CHECK(std::signbit(value_of<sumac::Min, T>(0, -T(0))));
  CHECK(std::isnan(value_of<sumac::Max, T>(1, std::numeric_limits<T>::quiet_NaN())));

  T const big = std::ldexp(T(1), 100);
  sumac::CompensatedSum<T> compensated;
  sumac::ExactSum<T> exact;
  for (T const x : {big, T(1), -big}) {
    compensated.add(x);
    RETURNS_VOID(exact.add(x));
  }
  CHECK(compensated.value() == 1);
  RETURNS_VOID(exact.add_product(T(2), T(3)));
  exact.merge(sumac::ExactSum<T>(exact));
  CHECK(typed<T>(exact.value()) == 14);

  sumac::Norm2<T> norm;
  RETURNS_VOID(norm.add(3 * big));
  norm.add(4 * big);
  norm.merge({});
  CHECK(typed<T>(norm.value()) == 5 * big);
}

TEST_CASE("Integers and complex numbers") {
  CHECK(value_of<sumac::Sum, Index>(Index(1) << 60, 1) == (Index(1) << 60) + 1);
  CHECK(value_of<sumac::Min, int>(3, -4) == -4);
  CHECK(value_of<sumac::Max, unsigned>(3, 4) == 4);
  CHECK(sumac::Min<int>().value() == std::numeric_limits<int>::max());
  CHECK(sumac::Max<int>().value() == std::numeric_limits<int>::min());

  sumac::Sum<Complex> sum;
  sum.add({1, 2});
  CHECK(sum.value() == Complex(1, 2));
  sumac::ExactSum<Complex> exact;
  exact.add({1, 2});
  exact.add(Complex(1, 1));
  exact.add_product({0, 1}, {0, 1});
  CHECK(exact.value() == Complex(1, 3));
  sumac::Norm2<double> norm;
  norm.add(Complex(3, 4));
  CHECK(norm.value() == 5);
}

TEMPLATE_TEST_CASE("An accumulator of doubles takes floats and int literals", "",
                   sumac::Sum<double>, sumac::Max<double>, sumac::CompensatedSum<double>,
                   sumac::ExactSum<double>, sumac::Norm2<double>) {
  TestType from_float;
  from_float.add(0.5F);
  CHECK(from_float.value() == 0.5);
  TestType from_int;
  from_int.add(3);
  CHECK(from_int.value() == 3);
}

TEST_CASE("Extrema with locations") {
  sumac::MinLoc<double> least;
  sumac::MaxLoc<int, Place> most;
  CHECK((typed<bool>(least.empty()) && most.empty()));
  RETURNS_VOID(least.add(2.0, 9));
  RETURNS_VOID(most.add(5, {1, 0}));
  auto other_least = least;
  auto other_most = most;
  other_least.add(2, 4);
  other_most.add(5, Place{0, 7});
  least.merge(other_least);
  most.merge(other_most);
  CHECK((!least.empty() && !most.empty()));
  CHECK(typed<double>(least.value()) == 2);
  CHECK(typed<Index>(least.location()) == 4);
  CHECK(typed<int>(most.value()) == 5);
  CHECK(typed<Place>(most.location())[1] == 7);

  sumac::TopK<float, 2, int> top;
  CHECK(typed<int>(top.size()) == 0);
  auto other = top;
  RETURNS_VOID(top.add(1.0F, 10));
  top.add(3.0F, 11);
  other.add(2.0F, 12);
  top.merge(other);
  CHECK(top.size() == 2);
  CHECK((typed<float>(top.value(0)) == 3 && top.value(1) == 2));
  CHECK((typed<int>(top.location(0)) == 11 && top.location(1) == 12));
  CHECK_THROWS_AS(top.value(2), sumac::Error);
}

TEST_CASE("Moments") {
  // The deviations are -1, three times, and 3.
  sumac::Moments<double> moments;
  CHECK((moments.count() == 0 && std::isnan(moments.mean())));
  auto other = moments;
  RETURNS_VOID(moments.add(1.0, 3));
  RETURNS_VOID(other.add(5));
  moments.merge(other);
  CHECK(typed<Index>(moments.count()) == 2);
  CHECK(typed<double>(moments.weight()) == 4);
  CHECK(about(typed<double>(moments.mean()), 2));
  CHECK(about(typed<double>(moments.variance()), 3));
  CHECK(about(typed<double>(moments.sample_variance()), 4));
  CHECK(about(typed<double>(moments.skewness()), 6 / std::sqrt(27.0)));
  CHECK(about(typed<double>(moments.kurtosis()), 21.0 / 9));

  sumac::Moments<float> single;
  single.add(1.5F, 2.0F);
  CHECK(typed<float>(single.mean()) == 1.5F);
}

TEST_CASE("Covariance") {
  // The deviations are (-1, 2), three times, and (3, -6).
  sumac::Covariance<double, 2> both;
  auto other = both;
  RETURNS_VOID(both.add({1.0, 8.0}));
  RETURNS_VOID(both.add({1, 8}, 2.0));
  other.add(Kokkos::Array<float, 2>{5, 0}, 0.5);
  other.add(Kokkos::Array<double, 2>{5, 0}, 0.5);
  both.merge(other);
  CHECK(typed<Index>(both.count()) == 4);
  CHECK(typed<double>(both.weight()) == 4);
  CHECK((about(typed<double>(both.mean(0)), 2) && about(both.mean(1), 6)));
  CHECK(about(typed<double>(both.covariance(0, 0)), 3));
  CHECK((about(both.covariance(0, 1), -6) && about(both.covariance(1, 0), -6)));
  CHECK_THROWS_AS(both.mean(2), sumac::Error);
}

TEST_CASE("Accumulators are fed and read in a kernel") {
  Numbers const expected{7, 3, 4, 7, 7, 5, 6, 14, 16, 45, 8, 4, 32};
  Vector const out("out", expected.size());
  Kokkos::parallel_for(1, UseInKernel{out});
  CHECK(contents(out) == expected);
}

TEST_CASE("Members can be stored and called later") {
  sumac::Max<double> greatest;
  std::invoke(&sumac::Max<double>::add, greatest, 2.5);
  CHECK(greatest.value() == 2.5);

  sumac::Min<int> least;
  void (sumac::Min<int>::* const add)(int) = &sumac::Min<int>::add;
  (least.*add)(3);
  CHECK(least.value() == 3);

  std::function<int(double)> const bin = sumac::UniformEdges(0, 1, 4);
  CHECK(bin(0.6) == 2);
}
