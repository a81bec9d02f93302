// SPDX-License-Identifier: BSD-3-Clause

// Segments: M2 on a GPU, and H4 on the host.

#include <cmath>
#include <memory>
#include <random>

#include "many_outputs.hpp"
#include "segment_peers.hpp"

namespace bench {
namespace {

/// Each thread takes as many items, searches for their first segment, and adds atomically.
struct SumShares {
  static constexpr int share = on_host ? 1 << 16 : 128;
  Values x;
  Offsets offsets;
  Values out;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    int i = static_cast<int>(thread) * share;
    int const end = i + share;
    int s = 0;
    for (int above = out.extent_int(0); above - s > 1;) {
      int const middle = (s + above) / 2;
      (offsets(middle) <= i ? s : above) = middle;
    }
    for (; i < end; ++s) {
      bool const whole = offsets(s) == i && offsets(s + 1) <= end;
      double sum = 0;
      for (int const stop = Kokkos::min(end, offsets(s + 1)); i < stop; ++i) sum += x(i);
      if (whole) {
        out(s) = sum;
      } else {
        Kokkos::atomic_add(&out(s), sum);
      }
    }
  }
};

void add_segment_row(std::string const& name, Values const& x, Offsets const& offsets,
                     double goal) {
  Values const out("out", offsets.size() - 1);
  std::vector<Contender> peers = segment_peers(x, offsets, out, 0);
  peers.push_back({"Kokkos: equal shares of the items", fenced([=] {
                     Kokkos::deep_copy(Space(), out, 0);
                     Kokkos::parallel_for(Indices(0, size / SumShares::share),
                                          SumShares{x, offsets, out});
                   })});
  add_row(
      "M2", name, x, goal, out,
      [=] { sumac::reduce_segments<Sum>(Space(), offsets, Element{x}, out); }, peers);
}

}  // namespace

void add_segment_rows(Values const& x) {
  std::mt19937_64 random(1);
  auto const pareto = [&](double least, double shape) {
    return offsets_from([&] {
      return static_cast<Index>(
          least / std::pow(1 - std::generate_canonical<double, 53>(random), 1 / shape));
    });
  };
  add_segment_row("power-law segments, from 8 items", x, pareto(8, 1.1), 0.75);
  add_segment_row("power-law segments, from 1 item", x, pareto(1, 1.1), 0.75);
  add_segment_row(
      "one segment with 99% of the items", x,
      offsets_from([&, s = std::make_shared<int>()] { return ++*s == 9 ? size / 100 * 99 : 27; }),
      0.75);
}

}  // namespace bench
