// SPDX-License-Identifier: BSD-3-Clause

// Scans: S1 to S4 on a GPU, and S5 on the host.

#include <bit>
#include <string>

#include "many_outputs.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <cub/device/device_scan.cuh>

#include "cub_call.hpp"
#endif

namespace bench {
namespace {

template <class T>
using Vector = Kokkos::View<T*, Space>;
/// As most codes write it.
using Policy = Kokkos::RangePolicy<Space>;

template <class T>
struct ExclusiveSum {
  Vector<T> in;
  Vector<T> out;

  KOKKOS_FUNCTION void operator()(int i, T& partial, bool final) const {
    T const item = in(i);
    if (final) out(i) = partial;
    partial += item;
  }
};

struct Compact {
  Values x;
  Vector<int> kept;

  KOKKOS_FUNCTION void operator()(int i, int& place, bool final) const {
    if (x(i) >= 0.5) return;
    if (final) kept(place) = i;
    ++place;
  }
};

/// Counts the neighbours of each particle, for the offsets of a list.
struct CountNeighbours {
  Values x;
  Vector<int> offsets;

  KOKKOS_FUNCTION void operator()(int i, int& place, bool final) const {
    if (final) offsets(i) = place;
    for (int j = 1; j <= 200; ++j)
      place += Kokkos::sqrt(Kokkos::abs(x(i) - x(i + j))) < 0.3 ? 1 : 0;
  }
};

/// A product of matrices that stay near the identity.
struct Matrix {
  double a = 1, b = 0, c = 0, d = 1;

  KOKKOS_FUNCTION void add(double x) { merge({1, 1e-6 * (x - 0.5), 1e-6 * (0.5 - x), 1}); }
  KOKKOS_FUNCTION void merge(Matrix const& m) {
    *this = {a * m.a + b * m.c, a * m.b + b * m.d, c * m.a + d * m.c, c * m.b + d * m.d};
  }
  [[nodiscard]] KOKKOS_FUNCTION double value() const { return a + b; }
};

/// An accumulator's inclusive scan, as a functor for Kokkos.
template <class A>
struct Accumulate {
  using value_type = A;
  Values in;
  Values out;

  KOKKOS_FUNCTION void operator()(int i, A& partial, bool final) const {
    if constexpr (requires { typename A::location_type; }) {
      partial.add(in(i), i);
    } else {
      partial.add(in(i));
    }
    if (final) out(i) = partial.value();
  }
  KOKKOS_FUNCTION static void init(A& value) { value = A(); }
  KOKKOS_FUNCTION static void join(A& into, A const& from) { into.merge(from); }
};

std::string count_name(int items) {
  return items == 1000 ? "1,000" : "2^" + std::to_string(std::countr_zero<unsigned>(items));
}

template <class Functor, class Out>
Row functor_row(char const* id, std::string const& work, double bytes, int items,
                Functor const& functor, Out const& out, double goal) {
  return {.id = on_host ? "S5" : id,
          .work = work,
          .bytes = bytes,
          .sumac = fenced([=] { sumac::parallel_scan(Policy(0, items), functor); }),
          .peers = {{"Kokkos", fenced([=] { Kokkos::parallel_scan(Policy(0, items), functor); }),
                     on_host ? 1 : goal}},
          .take_result = [out] { return take_sum(out); }};
}

template <class T>
void add_sum_row(char const* id, char const* type, Vector<T> const& all, Vector<T> const& outputs,
                 int items, [[maybe_unused]] double goal) {
  Vector<T> const out(outputs.data(), items);
  Row row = functor_row(id, "exclusive sum of " + count_name(items) + ' ' + type,
                        1.0 * sizeof(T) * items, items, ExclusiveSum<T>{all, outputs}, out, parity);
#ifdef KOKKOS_ENABLE_CUDA
  auto const with_cub = [=](void* storage, std::size_t& bytes) {
    cub::DeviceScan::ExclusiveSum(storage, bytes, all.data(), out.data(), items,
                                  Space().cuda_stream());
  };
  row.peers.push_back({"CUB scan", with_storage(with_cub), goal});
#endif
  add(row);
}

template <class A>
void add_accumulator_row(std::string const& name, Values const& x, Values const& outputs, int items,
                         double goal) {
  Values const in(x.data(), items);
  Values const out(outputs.data(), items);
  add({.id = "S4",
       .work = "scan with " + name + ", " + count_name(items),
       .bytes = 8.0 * items,
       .sumac = fenced([=] { sumac::inclusive_scan<A>(Space(), in, out); }),
       .peers = {{"Kokkos",
                  fenced([=] { Kokkos::parallel_scan(Policy(0, items), Accumulate<A>{in, out}); }),
                  goal}},
       .take_result = [out] { return take_sum(out); }});
}

Vector<int> small_integers(Values const& x, int items) {
  Vector<int> const integers("integers", items);
  Kokkos::parallel_for(
      Policy(0, items), KOKKOS_LAMBDA(int i) { integers(i) = static_cast<int>(8 * x(i)); });
  return integers;
}

}  // namespace

void add_scan_rows(Values const& x) {
  constexpr int most = on_host ? 1 << 26 : 1 << 28;
  Values const out("out", most);
  Vector<int> const integers = small_integers(x, most);
  Vector<int> const places("places", most);
  for (int const items : {most, 1 << 20, 1000}) {
    char const* const id = items == most ? "S1" : "S2";
    add_sum_row(id, "doubles", x, out, items, items == most ? 0.85 : 0.9);
    add_sum_row(id, "ints", integers, places, items, items == most ? 0.7 : 0.9);
  }
  Vector<int> const kept("kept", most);
  add(functor_row("S3", "compaction of " + count_name(most), 8.0 * most, most, Compact{x, kept},
                  kept, 3));
  add(functor_row("S3", "offsets of 2^16 neighbour lists", 8.0 * (1 << 16), 1 << 16,
                  CountNeighbours{x, places}, Vector<int>(places.data(), 1 << 16), parity));
  if constexpr (!on_host) {
    add_accumulator_row<sumac::Max<double>>("Max", x, out, 1 << 26, 2);
    add_accumulator_row<sumac::MinLoc<double>>("MinLoc", x, out, 1 << 26, 2);
    add_accumulator_row<sumac::CompensatedSum<double>>("CompensatedSum", x, out, 1 << 26, 2);
    add_accumulator_row<Matrix>("a 2 x 2 matrix product", x, out, 1 << 26, 2);
  }
}

}  // namespace bench
