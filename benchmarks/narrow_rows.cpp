// SPDX-License-Identifier: BSD-3-Clause

// N4: sums of floats and of narrow integers, which Sumac totals in 64 bits and Kokkos does not.

#include <cstdint>
#include <string>

#include "many_outputs.hpp"

namespace bench {
namespace {

/// As many bytes of floats as the other rows have of doubles, on the host.
constexpr Index items = on_host ? 2 * size : size;

template <class T>
using Vector = Kokkos::View<T*, Space>;

/// Nearly all are 0, so that each total fits a `T` and is exact in any order.
template <class T>
Vector<T> few_ones(Values const& x) {
  Vector<T> const in("items", items);
  Kokkos::parallel_for(
      Indices(0, items), KOKKOS_LAMBDA(Index i) { in(i) = x(i) < 64.0 / items ? 1 : 0; });
  return in;
}

template <class T>
struct Add {
  Vector<T> in;

  KOKKOS_FUNCTION void operator()(Index i, T& sum) const { sum += in(i); }
  KOKKOS_FUNCTION void operator()(Index i, sumac::Sum<T>& sum) const { sum += in(i); }
};

template <class T>
void add_sum_rows(std::string const& type, Vector<T> const& in) {
  Contender const kokkos{"Kokkos",
                         [=] {
                           T sum{};
                           Kokkos::parallel_reduce(Indices(0, items), Add<T>{in}, sum);
                           return static_cast<double>(sum);
                         },
                         parity};
  add({"N4",
       "Sum of " + type,
       1.0 * sizeof(T) * items,
       [=] { return static_cast<double>(sumac::reduce<sumac::Sum<T>>(Space(), in).value()); },
       {kokkos},
       0});
  add({"N4",
       "Sum of " + type + " in a functor",
       1.0 * sizeof(T) * items,
       [=] {
         sumac::Sum<T> sum;
         sumac::parallel_reduce(Indices(0, items), Add<T>{in}, sum);
         return static_cast<double>(sum.value());
       },
       {kokkos},
       0});
}

template <class T>
struct Prefixes {
  Vector<T> in;
  Vector<T> out;

  KOKKOS_FUNCTION void operator()(int i, T& partial, bool final) const {
    T const item = in(i);
    if (final) out(i) = partial;
    partial += item;
  }
};

template <class T>
struct Rows {
  Kokkos::View<T**, Kokkos::LayoutRight, Space> in;
  Vector<T> out;

  KOKKOS_FUNCTION void operator()(Index row) const {
    T sum{};
    for (int k = 0; k < in.extent_int(1); ++k) sum += in(row, k);
    out(row) = sum;
  }
};

template <class T>
struct Binned {
  Vector<T> in;
  Vector<T> out;

  KOKKOS_FUNCTION Kokkos::pair<int, T> operator()(Index i) const {
    return {static_cast<int>(static_cast<std::uint32_t>(i) * 2654435761U >> 24), in(i)};
  }
};

template <class T>
struct AtomicallyBinned : Binned<T> {
  KOKKOS_FUNCTION void operator()(Index i) const {
    auto const found = Binned<T>::operator()(i);
    Kokkos::atomic_add(&this->out(found.first), found.second);
  }
};

template <class T>
void add_output_rows(std::string const& type, Vector<T> const& in) {
  using A = sumac::Sum<T>;
  Vector<T> const room("outputs", items);
  auto const add_row = [](std::string const& work, Vector<T> const& out, auto const& with_sumac,
                          char const* peer, auto const& with_kokkos) {
    add({.id = "N4",
         .work = work,
         .bytes = 1.0 * sizeof(T) * items,
         .sumac = fenced(with_sumac),
         .peers = {{peer, fenced(with_kokkos), parity}},
         .tolerance = 0,
         .take_result = [out] { return take_sum(out); }});
  };

  add_row(
      "scan with a Sum of " + type, room, [=] { sumac::exclusive_scan<A>(Space(), in, room); },
      "Kokkos", [=] { Kokkos::parallel_scan(Indices(0, items), Prefixes<T>{in, room}); });
  for (Index const length : {8, 1024}) {
    Rows<T> const rows{decltype(rows.in)(in.data(), items / length, length),
                       Vector<T>(room.data(), items / length)};
    add_row(
        "rows of " + std::to_string(length) + ' ' + type, rows.out,
        [=] { sumac::reduce_axes<A, 1>(Space(), rows.in, rows.out); },
        "Kokkos: a thread for each row",
        [=] { Kokkos::parallel_for(Indices(0, rows.out.size()), rows); });
  }
  Binned<T> const binned{in, Vector<T>(room.data(), 256)};
  add_row(
      "256 bins of " + type, binned.out,
      [=] { sumac::reduce_bins<A>(Indices(0, items), binned, binned.out); }, "Kokkos: atomics",
      [=] {
        Kokkos::deep_copy(Space(), binned.out, 0);
        Kokkos::parallel_for(Indices(0, items), AtomicallyBinned<T>{binned});
      });
}

}  // namespace

void add_narrow_rows(Values const& x) {
  auto const floats = few_ones<float>(x);
  auto const ints = few_ones<int>(x);
  add_sum_rows("floats", floats);
  add_sum_rows("ints", ints);
  add_sum_rows("int16_t", few_ones<std::int16_t>(x));
  add_sum_rows("int8_t", few_ones<std::int8_t>(x));
  add_output_rows("floats", floats);
  add_output_rows("ints", ints);
}

}  // namespace bench
