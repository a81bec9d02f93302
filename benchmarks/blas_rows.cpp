// SPDX-License-Identifier: BSD-3-Clause

// K1 and K2: the same call to KokkosBlas and to Sumac.

#include <KokkosBlas1_dot.hpp>
#include <KokkosBlas1_iamax.hpp>
#include <KokkosBlas1_nrm1.hpp>
#include <KokkosBlas1_nrm2.hpp>
#include <KokkosBlas1_nrminf.hpp>
#include <KokkosBlas1_sum.hpp>
#include <string>
#include <sumac/kokkos_kernels.hpp>

#include "harness.hpp"
#include "rows.hpp"

namespace bench {
namespace {

using Space = Kokkos::DefaultExecutionSpace;
using Complex = Kokkos::complex<double>;

constexpr bool on_host = Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible;
constexpr int largest_power = on_host ? 23 : 26;

#define THEIRS(call) [](auto const&... views) { return KokkosBlas::call(Space(), views...); }
#define BOTH(call) #call, sumac::blas::call, THEIRS(call)

template <class View, class... Rest>
double bytes_of(View const& x, Rest const&...) {
  return (1.0 + sizeof...(Rest)) * sizeof(typename View::value_type) *
         static_cast<double>(x.size());
}

template <class T>
double as_number(T const& result) {
  if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<double>(result);
  } else {
    return result.real() + 2 * result.imag();
  }
}

template <class Ours, class Theirs, class View, class... Rest>
void add_vector_row(std::string const& what, double goal, char const* name, Ours ours,
                    Theirs theirs, View const& x, Rest const&... y) {
  add({"K1",
       name + (", " + what),
       bytes_of(x, y...),
       [=] { return as_number(ours(Space(), x, y...)); },
       {{"KokkosBlas", [=] { return as_number(theirs(x, y...)); }, goal}},
       // KokkosBlas sums floats in float.
       sizeof(typename View::value_type) == 4 ? 0.05 : 1e-9});
}

KOKKOS_INLINE_FUNCTION void set_imaginary(Complex& z, double part) { z.imag(part); }
KOKKOS_INLINE_FUNCTION void set_imaginary(double, double) {}

/// With a BLAS library, KokkosBlas ranks complex numbers by |re| + |im|, so one is made the largest
/// by any measure.
template <class T>
Kokkos::View<T*, Kokkos::LayoutLeft, Space> with_peak(Values const& from, Index first, Index size) {
  Kokkos::View<T*, Kokkos::LayoutLeft, Space> const x("x", size);
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Space>(0, size), KOKKOS_LAMBDA(Index i) {
        x(i) = static_cast<T>(i == size / 3 ? 3 : from(2 * (first + i)));
        set_imaginary(x(i), from(2 * (first + i) + 1));
      });
  return x;
}

template <class T>
void add_vector_rows(Values const& from, char const* type, int power, bool exact_too = false) {
  Index const size = Index{1} << power;
  auto const x = with_peak<T>(from, 0, size);
  auto const y = with_peak<T>(from, size, size);
  std::string const what = "2^" + std::to_string(power) + ' ' + type;
  add_vector_row(what, 1, BOTH(dot), x, y);
  add_vector_row(what, 1, BOTH(sum), x);
  add_vector_row(what, 1, BOTH(nrm1), x);
  add_vector_row(what, 1, BOTH(nrm2), x);
  add_vector_row(what, 1, BOTH(nrminf), x);
  add_vector_row(what, 1, BOTH(iamax), x);
  if constexpr (std::is_same_v<T, double>) {
    if (!exact_too) return;
    namespace exact = sumac::blas::reproducible;
    add_vector_row(what + ", reproducible", 0, "dot", exact::dot, THEIRS(dot), x, y);
    add_vector_row(what + ", reproducible", 0, "sum", exact::sum, THEIRS(sum), x);
    add_vector_row(what + ", reproducible", 0, "nrm1", exact::nrm1, THEIRS(nrm1), x);
    add_vector_row(what + ", reproducible", 0, "nrm2", exact::nrm2, THEIRS(nrm2), x);
  }
}

template <class Results, class Ours, class Theirs, class View, class... Rest>
void add_column_row(std::string const& what, char const* name, Ours ours, Theirs theirs,
                    View const& x, Rest const&... y) {
  Results const results("results", x.extent(1));
  add({.id = "K2",
       .work = name + (", " + what),
       .bytes = bytes_of(x, y...),
       .sumac = fenced([=] { ours(Space(), results, x, y...); }),
       .peers = {{"KokkosBlas", fenced([=] { theirs(results, x, y...); }), 1}},
       .take_result = [results] {
         auto const host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), results);
         double digest = 0;
         for (int j = 0; j < host.extent_int(0); ++j) digest += (j + 1) * as_number(host(j));
         Kokkos::deep_copy(results, 0);
         return digest;
       }});
}

template <class Layout>
void add_column_rows(Values const& from, char const* layout, int power, Index columns) {
  using Multivector = Kokkos::View<double**, Layout, Space>;
  using Results = Kokkos::View<double*, Layout, Space>;
  Index const rows = Index{1} << power;
  Multivector const x(from.data(), rows, columns);
  Multivector const y(from.data() + rows * columns, rows, columns);
  std::string const what =
      "2^" + std::to_string(power) + " x " + std::to_string(columns) + ' ' + layout;
  add_column_row<Results>(what, BOTH(dot), x, y);
  add_column_row<Results>(what, BOTH(sum), x);
  add_column_row<Results>(what, BOTH(nrm1), x);
  add_column_row<Results>(what, BOTH(nrm2), x);
  // KokkosBlas's nrminf writes its results from the host.
  add_column_row<Kokkos::View<double*, Layout, Kokkos::HostSpace>>(what, BOTH(nrminf), x);
  add_column_row<Kokkos::View<typename Multivector::size_type*, Layout, Space>>(what, BOTH(iamax),
                                                                                x);
}

}  // namespace

void add_blas_rows(Values const& x) {
  add_vector_rows<double>(x, "doubles", 10);
  add_vector_rows<double>(x, "doubles", 17);
  add_vector_rows<double>(x, "doubles", largest_power, true);
  add_vector_rows<float>(x, "floats", largest_power);
  add_vector_rows<Complex>(x, "complex doubles", largest_power - 1);
  add_column_rows<Kokkos::LayoutLeft>(x, "LayoutLeft", 10, 8);
  add_column_rows<Kokkos::LayoutLeft>(x, "LayoutLeft", largest_power - 3, 8);
  add_column_rows<Kokkos::LayoutRight>(x, "LayoutRight", largest_power - 3, 8);
}

}  // namespace bench
