// SPDX-License-Identifier: BSD-3-Clause

// X3, N1, N2, W1 and W2: exact, narrow and wide values, away from one long sum of doubles.

#include <cmath>
#include <cstdint>
#include <string>
#include <sumac/linalg/blas.hpp>

#include "library_sum.hpp"
#include "rows.hpp"

namespace bench {
namespace {

using Matrix = Kokkos::View<double**, Kokkos::LayoutRight, Exec>;

template <class T>
struct Scaled {
  Values from;
  Kokkos::View<T*, Exec> to;
  double scale;
  double slope;

  KOKKOS_FUNCTION void operator()(Index i) const {
    to(i) = static_cast<T>(scale * from(i) + slope * static_cast<double>(i));
  }
};

template <class T>
Kokkos::View<T*, Exec> scaled(Values const& x, double scale, double slope = 0) {
  Kokkos::View<T*, Exec> const to("scaled", large);
  Kokkos::parallel_for(Range(0, large), Scaled<T>{x, to, scale, slope});
  return to;
}

template <class A, int Axis>
void add_axis_row(char const* id, std::string const& work, Values const& x, Index width,
                  double goal) {
  Matrix const a(x.data(), (Index{1} << 27) / width, width);
  Values const out("out", a.extent(1 - Axis));
  auto const sum_of_all = library_sum(x, static_cast<int>(a.size()));
  add({.id = id,
       .work = work,
       .bytes = 8.0 * static_cast<double>(a.size()),
       .sumac = fenced([=] { sumac::reduce_axes<A, Axis>(Exec(), a, out); }),
       .peers = {limit_of(x, goal),
                 {"one plain sum",
                  [=] {
                    Kokkos::deep_copy(Kokkos::subview(out, 0), sum_of_all());
                    return 0.0;
                  }}},
       .take_result = [=] { return take_sum(out); }});
}

void add_exact_rows(Values const& x) {
  add_axis_row<sumac::ExactSum<double>, 0>("X3", "ExactSum of 100 columns", x, 100, 0.4);
  add_axis_row<sumac::ExactSum<double>, 1>("X3", "ExactSum of rows of 1,000", x, 1000, 0.4);
  auto const floats = scaled<float>(x, 1);
  add({"X3",
       "ExactSum of floats",
       4.0 * large,
       [=] { return sumac::reduce<sumac::ExactSum<float>>(Exec(), floats).value(); },
       {limit_of(x, 0.7), {library + "'s plain sum", library_sum(floats, large)}},
       1e-5});

  Values const left(x.data(), large / 2);
  Values const right(x.data() + large / 2, large / 2);
  add({"X3",
       "reproducible dot",
       8.0 * large,
       [=] { return sumac::blas::reproducible::dot(Exec(), left, right); },
       {limit_of(x, 0),
        {"the plain call", [=] { return sumac::blas::dot(Exec(), left, right); }, 0.7}}});
  add({"X3",
       "reproducible nrm2",
       8.0 * large,
       [=] { return sumac::blas::reproducible::nrm2(Exec(), x); },
       {limit_of(x, 0), {"the plain call", [=] { return sumac::blas::nrm2(Exec(), x); }, 0.7}}});
}

template <class T>
void add_narrow_row(std::string const& work, Values const& x) {
  auto const items = scaled<T>(x, 100);
  add({"N1",
       work,
       1.0 * sizeof(T) * large,
       [=] {
         return static_cast<double>(sumac::reduce<sumac::Sum<std::int64_t>>(Exec(), items).value());
       },
       {{library, library_sum<T, std::int64_t>(items, large), 0.95}, limit_of(x, 0)},
       0});
}

template <std::size_t K>
void add_top_row(std::string const& work, Values const& x, Values const& data, double goal) {
  add({"N2",
       work,
       8.0 * large,
       [=] { return sumac::reduce<sumac::TopK<double, K>>(Exec(), data).value(0); },
       {limit_of(x, goal),
        {"Max", [=] { return sumac::reduce<sumac::Max<double>>(Exec(), data).value(); }}},
       0});
}

struct ColumnSums {
  using value_type = double[];
  Kokkos::View<double**, Kokkos::LayoutLeft, Exec> a;
  unsigned value_count;

  KOKKOS_FUNCTION void operator()(Index i, double* sums) const {
    for (unsigned column = 0; column < value_count; ++column) sums[column] += a(i, column);
  }
};

void add_wide_row(Values const& x) {
  constexpr unsigned columns = 2374;
  constexpr Index rows = (Index{1} << 26) / columns;
  ColumnSums const sums{decltype(sums.a)(x.data(), rows, columns), columns};
  Values const out("out", columns);
  add({.id = "W1",
       .work = "an array of 2,374 column sums",
       .bytes = 8.0 * rows * columns,
       .sumac = fenced([=] { sumac::parallel_reduce(Range(0, rows), sums, out); }),
       .peers = {limit_of(x, 0.025), {"reduce_axes", fenced([=] {
                                        sumac::reduce_axes<sumac::Sum<double>, 0>(Exec(), sums.a,
                                                                                  out);
                                      })}},
       .take_result = [=] { return take_sum(out); }});
}

}  // namespace

void add_value_rows(Values const& x) {
  add_exact_rows(x);
  add_narrow_row<std::uint8_t>("sum of bytes, into 64 bits", x);
  add_narrow_row<std::int16_t>("sum of int16_t, into 64 bits", x);
  add_top_row<64>("TopK<64> of random data", x, x, 0.5);
  Values const rising = scaled<double>(x, 0, 1);
  add_top_row<8>("TopK<8> of rising data", x, rising, 0.4);
  add_top_row<64>("TopK<64> of rising data", x, rising, 0);
  add_wide_row(x);
  add_axis_row<sumac::Sum<double>, 1>("W2", "sums of rows of 3", x, 3, 0.6);
  add_axis_row<sumac::Sum<double>, 1>("W2", "sums of rows of 5", x, 5, 0);
  add_axis_row<sumac::Sum<double>, 1>("W2", "sums of rows of 6", x, 6, 0);
}

}  // namespace bench
