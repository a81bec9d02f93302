// SPDX-License-Identifier: BSD-3-Clause

// Axes: M1 and M2 on a GPU, and H4 on the host.

#include <algorithm>
#include <array>

#include "many_outputs.hpp"
#include "segment_peers.hpp"

namespace bench {
namespace {

/// Sums contiguous lines of `x`, cutting long ones into pieces. Line `n` goes to output `n` modulo
/// their number. All lengths are powers of two.
struct SumLines {
  Values x;
  Values out;
  int piece;
  int pieces_in_line;

  [[nodiscard]] KOKKOS_FUNCTION bool shares_outputs() const {
    return out.extent_int(0) < size / piece;
  }

  KOKKOS_FUNCTION void store(int p, double sum) const {
    if (shares_outputs()) {
      Kokkos::atomic_add(&out(p / pieces_in_line % out.extent_int(0)), sum);
    } else {
      out(p) = sum;
    }
  }

  KOKKOS_FUNCTION void operator()(Index p) const {
    double sum = 0;
    for (int i = 0; i < piece; ++i) sum += x(p * piece + i);
    store(static_cast<int>(p), sum);
  }

  KOKKOS_FUNCTION void operator()(Team const& team) const {
    int const p = team.league_rank() * team.team_size() + team.team_rank();
    double total = 0;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, piece),
        [&](int i, double& sum) { sum += x(p * piece + i); }, total);
    Kokkos::single(Kokkos::PerThread(team), [&] { store(p, total); });
  }
};

/// A thread for each line or piece of one, and on a GPU also a group of vector lanes.
std::vector<Contender> line_peers(Values const& x, Values const& out, Index length) {
  int const piece = static_cast<int>(std::min<Index>(length, 4096));
  SumLines const lines{x, out, piece, static_cast<int>(length / piece)};
  auto const under = [&](auto const& policy) {
    return fenced([lines, policy] {
      if (lines.shares_outputs()) Kokkos::deep_copy(Space(), lines.out, 0);
      Kokkos::parallel_for(policy, lines);
    });
  };
  int const pieces = static_cast<int>(size / piece);
  std::vector<Contender> peers{{"Kokkos: a thread a row", under(Indices(0, pieces))}};
  if (!on_host) {
    int const lanes = std::clamp(piece / 4, 2, 32);
    int const threads = 256 / lanes;
    peers.push_back({"Kokkos: vector lanes a row",
                     under(Kokkos::TeamPolicy<Space>(pieces / threads, threads, lanes))});
  }
  return peers;
}

/// Sums the columns of consecutive row-major matrices. A thread takes `width` neighbouring columns,
/// and one of `pieces` ranges of rows.
struct SumColumns {
  static constexpr int width = on_host ? 128 : 1;
  Values x;
  Values out;
  int columns;
  int rows;
  int pieces;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    int const first = static_cast<int>(thread) * width;
    int const column = first % columns;
    int const piece = first / columns;
    int const height = rows / pieces;
    double sums[width] = {};
    for (int row = piece * height; row < (piece + 1) * height; ++row)
      for (int k = 0; k < width; ++k) sums[k] += x(Index{row} * columns + column + k);
    double* const results = &out(piece / pieces * columns + column);
    for (int k = 0; k < width; ++k) {
      if (pieces > 1) {
        Kokkos::atomic_add(results + k, sums[k]);
      } else {
        results[k] = sums[k];
      }
    }
  }
};

Contender column_peer(Values const& x, Values const& out, Index columns) {
  constexpr int enough_threads = on_host ? 64 : 1 << 18;
  int const threads = out.extent_int(0) / SumColumns::width;
  SumColumns const sum{x, out, static_cast<int>(columns),
                       static_cast<int>(size / out.extent_int(0)),
                       std::max(1, enough_threads / threads)};
  return {"Kokkos: a thread a column", fenced([=] {
            if (sum.pieces > 1) Kokkos::deep_copy(Space(), out, 0);
            Kokkos::parallel_for(Indices(0, Index{threads} * sum.pieces), sum);
          })};
}

template <std::size_t... Axes>
bool is_among(std::size_t d) {
  return std::ranges::count(std::array{Axes...}, d) > 0;
}

template <class Cube>
struct ByHand {
  Cube cube;
  Kokkos::Array<Index, 3> weights;
  ScatterView scatter;

  KOKKOS_FUNCTION void operator()(Index i, Index j, Index k) const {
    scatter.access()(i * weights[0] + j * weights[1] + k * weights[2]) += cube(i, j, k);
  }
};

template <class Layout, std::size_t... Axes>
void add_cube_row(Values const& x) {
  constexpr bool left = std::is_same_v<Layout, Kokkos::LayoutLeft>;
  constexpr Index side = on_host ? 128 : 512;
  using Cube = Kokkos::View<double***, Layout, Space>;
  Cube const cube(x.data(), side, side, 1024);
  Layout layout;
  Kokkos::Array<Index, 3> weights{};
  Index count = 1;
  for (std::size_t n = 0, kept = 0; n < 3; ++n) {
    std::size_t const d = left ? n : 2 - n;
    if (is_among<Axes...>(d)) continue;
    weights[d] = count;
    count *= layout.dimension[left ? kept : 2 - sizeof...(Axes) - kept] = cube.extent(d);
    ++kept;
  }
  Values const out("out", count);
  using Data = std::tuple_element_t<sizeof...(Axes) - 1, std::tuple<double**, double*, double>>;
  Kokkos::View<Data, Layout, Space> const shaped(out.data(), layout);

  constexpr auto direction = left ? Kokkos::Iterate::Left : Kokkos::Iterate::Right;
  Kokkos::MDRangePolicy<Space, Kokkos::Rank<3, direction, direction>> const cells(
      {0, 0, 0}, {side, side, 1024});

  // The leading axes in memory that are all reduced, or all kept, act as one.
  bool const along_memory = is_among<Axes...>(left ? 0 : 2);
  Index leading = 1;
  for (std::size_t n = 0; n < 3 && is_among<Axes...>(left ? n : 2 - n) == along_memory; ++n)
    leading *= cube.extent_int(left ? n : 2 - n);
  std::vector<Contender> peers =
      along_memory ? line_peers(x, out, leading) : std::vector{column_peer(x, out, leading)};
  // With more axes reduced, so many threads meet at an output that it is never the fastest.
  if (sizeof...(Axes) == 1)
    peers.push_back({"Kokkos: ScatterView",
                     scattered(cells, ByHand<Cube>{cube, weights, ScatterView(out)}, out)});
  add_row(
      "M2",
      std::string(left ? "LayoutLeft" : "LayoutRight") + ", axes" +
          ((' ' + std::to_string(Axes)) + ...),
      x, 0.75, out, [=] { sumac::reduce_axes<Sum, Axes...>(Space(), cube, shaped); }, peers);
}

template <class Layout>
void add_cube_rows(Values const& x) {
  add_cube_row<Layout, 0>(x);
  add_cube_row<Layout, 1>(x);
  add_cube_row<Layout, 2>(x);
  add_cube_row<Layout, 0, 1>(x);
  add_cube_row<Layout, 0, 2>(x);
  add_cube_row<Layout, 1, 2>(x);
  add_cube_row<Layout, 0, 1, 2>(x);
}

}  // namespace

void add_axis_rows(Values const& x) {
  for (Index const length : {8, 64, 1024, 1 << 22}) {
    Kokkos::View<double**, Kokkos::LayoutRight, Space> const rows(x.data(), size / length, length);
    Values const out("out", size / length);
    std::vector<Contender> peers = line_peers(x, out, length);
    if (!on_host) {
      for (Contender& peer : segment_peers(x, offsets_from([=] { return length; }), out, 1))
        peers.push_back(std::move(peer));
    }
    add_row(
        "M1", "rows of " + std::to_string(length), x, 0.80, out,
        [=] { sumac::reduce_axes<Sum, 1>(Space(), rows, out); }, peers);
  }
  add_cube_rows<Kokkos::LayoutLeft>(x);
  add_cube_rows<Kokkos::LayoutRight>(x);
}

}  // namespace bench
