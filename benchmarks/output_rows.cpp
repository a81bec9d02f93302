// SPDX-License-Identifier: BSD-3-Clause

// M1 to M4, B1 to B4 and N3 on a GPU, and H4 and B3 on the host.

#include <Kokkos_ScatterView.hpp>
#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <random>
#include <string_view>

#include "rows.hpp"
#include "workloads.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <cub/device/device_segmented_reduce.cuh>
#include <cuda/std/functional>

#include "cub_sum.hpp"
#endif

namespace bench {
namespace {

using Space = Kokkos::DefaultExecutionSpace;
using Indices = Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>>;
using Team = Kokkos::TeamPolicy<Space>::member_type;
using ScatterView = Kokkos::Experimental::ScatterView<double*>;
using Sum = sumac::Sum<double>;
using Offsets = Kokkos::View<int*, Space>;

constexpr bool on_host = Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible;
constexpr Index size = on_host ? 1 << 24 : 1 << 28;

template <class Policy, class Functor>
std::function<double()> scattered(Policy const& policy, Functor const& functor, Values const& out) {
  return fenced([=] {
    ScatterView scatter = functor.scatter;

    Kokkos::deep_copy(Space(), out, 0);
    scatter.reset_except(out);
    Kokkos::parallel_for(policy, functor);
    scatter.contribute_into(out);
  });
}

/// Weighs each output by its place, so that a sum in the wrong one shows.
double take_outputs(Values const& out) {
  double digest = 0;
  Kokkos::parallel_reduce(
      Indices(0, out.size()),
      KOKKOS_LAMBDA(Index i, double& sum) {
        sum += out(i) * static_cast<double>(1 + i % 7);
        out(i) = 0;
      },
      digest);
  return digest;
}

template <class Work>
void add_row(char const* id, std::string const& name, Values const& x, [[maybe_unused]] double goal,
             Values const& out, Work const& work, std::vector<Contender> peers) {
#ifdef KOKKOS_ENABLE_CUDA
  peers.insert(peers.begin(), limit_of(x, goal));
#else
  static_cast<void>(x);
  for (Contender& peer : peers) peer.goal = 1;
#endif
  add({.id = on_host ? "H4" : id,
       .work = name,
       .bytes = 8.0 * size,
       .sumac = fenced(work),
       .peers = std::move(peers),
       .take_result = [out] { return take_outputs(out); }});
}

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

/// A thread for each segment on the host. On a GPU, where one thread would spend seconds on the
/// longest, a team for each, and CUB.
std::vector<Contender> segment_peers(Values const& x, Offsets const& offsets, Values const& out,
                                     [[maybe_unused]] double cub_goal) {
  auto const by_team = KOKKOS_LAMBDA(Team const& team) {
    int const s = team.league_rank();
    double total = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, offsets(s), offsets(s + 1)),
        [&](int i, double& sum) { sum += x(i); }, total);
    Kokkos::single(Kokkos::PerTeam(team), [&] { out(s) = total; });
  };
  auto const by_thread = KOKKOS_LAMBDA(Index s) {
    double sum = 0;
    for (int i = offsets(s); i < offsets(s + 1); ++i) sum += x(i);
    out(s) = sum;
  };
  int const count = out.extent_int(0);
  std::vector<Contender> peers{
      {on_host ? "Kokkos: a thread a segment" : "Kokkos: a team a segment", fenced([=] {
         if (on_host) return Kokkos::parallel_for(Indices(0, count), by_thread);
         Kokkos::parallel_for(Kokkos::TeamPolicy<Space>(count, Kokkos::AUTO), by_team);
       })}};
#ifdef KOKKOS_ENABLE_CUDA
  auto const with_cub = [=](void* storage, std::size_t& bytes) {
    cub::DeviceSegmentedReduce::Sum(storage, bytes, x.data(), out.data(), count, offsets.data(),
                                    offsets.data() + 1, Space().cuda_stream());
  };
  std::size_t needed = 0;
  with_cub(nullptr, needed);
  peers.push_back({"CUB segmented",
                   fenced([=, storage = Kokkos::View<char*, Space>("storage", needed)] {
                     std::size_t bytes = storage.size();
                     with_cub(storage.data(), bytes);
                   }),
                   cub_goal});
#endif
  return peers;
}

template <class Length>
Offsets offsets_from(Length const& next_length) {
  std::vector<int> offsets{0};
  while (offsets.back() < size)
    offsets.push_back(static_cast<int>(std::min<Index>(size, offsets.back() + next_length())));
  Offsets const view("offsets", offsets.size());
  Kokkos::deep_copy(view, Kokkos::View<int*, Kokkos::HostSpace>(offsets.data(), offsets.size()));
  return view;
}

struct Element {
  Values x;
  KOKKOS_FUNCTION double operator()(Index i) const { return x(i); }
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

/// Half of the input are coordinates, and half weights.
struct Samples {
  Values coordinates;
  Values weights;
  sumac::UniformEdges edges;

  KOKKOS_FUNCTION Kokkos::pair<int, double> operator()(Index i) const {
    return {edges(coordinates(i)), weights(i)};
  }
};

struct Scatter {
  Samples samples;
  ScatterView scatter;

  KOKKOS_FUNCTION void operator()(Index i) const {
    auto const found = samples(i);
    if (found.first >= 0) scatter.access()(found.first) += found.second;
  }
};

struct AddInArray {
  using value_type = double[];
  Samples samples;
  int value_count;

  KOKKOS_FUNCTION void operator()(Index i, double* bins) const {
    auto const found = samples(i);
    if (found.first >= 0) bins[found.first] += found.second;
  }
};

template <class A = Sum>
void add_bin_row(char const* id, std::string const& name, Values const& x,
                 Values const& coordinates, int bins, double goal, double atomics_goal = 0) {
  Values const out("out", bins);
  Samples const samples{coordinates, Values(x.data() + size / 2, size / 2), {0, 1, bins}};
  Indices const items(0, size / 2);
  std::vector<Contender> peers{
      {"Kokkos: ScatterView", scattered(items, Scatter{samples, ScatterView(out)}, out),
       atomics_goal},
      {"Kokkos: atomics", fenced([=] { bin_atomically(size / 2, samples, out); }), atomics_goal}};
  if (on_host || bins <= 64)
    peers.push_back({"Kokkos: array reduction", fenced([=] {
                       Kokkos::parallel_reduce(items, AddInArray{samples, bins}, out);
                     })});
  if (!on_host && bins <= most_bins_in_scratch)
    peers.push_back({"Kokkos: atomics in team scratch",
                     fenced([=] { bin_in_scratch(size / 2, samples, out); })});
  add_row(id, name, x, goal, out, [=] { sumac::reduce_bins<A>(items, samples, out); }, peers);
}

/// A user's accumulator of 16 bytes.
struct SumAndSquares {
  double sum = 0;
  double squares = 0;

  KOKKOS_FUNCTION void add(double x) { merge({x, x * x}); }
  KOKKOS_FUNCTION void merge(SumAndSquares const& other) {
    sum += other.sum;
    squares += other.squares;
  }
  [[nodiscard]] KOKKOS_FUNCTION double value() const { return sum; }
};

template <class Edges>
struct SamplesIn {
  Values coordinates;
  Values weights;
  Edges edges;

  KOKKOS_FUNCTION Kokkos::pair<int, double> operator()(Index i) const {
    return {edges(coordinates(i)), weights(i)};
  }
};

/// The one number of each bin that a Kokkos atomic can find too.
enum class Checked : std::uint8_t { sum, least, greatest };

template <class Function>
struct BinByAtomics {
  Function samples;
  Values out;
  Checked checked;

  KOKKOS_FUNCTION void operator()(Index i) const {
    auto const found = samples(i);
    if (found.first < 0) return;
    if (checked == Checked::sum) Kokkos::atomic_add(&out(found.first), found.second);
    if (checked == Checked::least) Kokkos::atomic_min(&out(found.first), found.second);
    if (checked == Checked::greatest) Kokkos::atomic_max(&out(found.first), found.second);
  }
};

template <class A>
double checked_number(A const& bin) {
  if constexpr (requires { bin.mean(); }) {
    return bin.count() == 0 ? 0 : bin.mean() * bin.weight();
  } else {
    return bin.value();
  }
}

/// The goal is a fraction of L, or else of the speed of the atomics.
template <class A, class Edges>
void add_accumulator_row(char const* id, std::string const& name, Values const& x, Index items,
                         Edges const& edges, double goal, Checked checked = Checked::sum) {
  SamplesIn<Edges> const samples{x, Values(x.data() + size / 2, size / 2), edges};
  Kokkos::View<A*, Space> const bins("bins", edges.size());
  Values const out("out", edges.size());
  bool const against_atomics = std::string_view(id) == "B3";
  auto const ours_ran = std::make_shared<bool>();
  std::vector<Contender> peers{
      {"Kokkos: atomics", fenced([=] {
         double const far = checked == Checked::least ? HUGE_VAL : -HUGE_VAL;
         Kokkos::deep_copy(Space(), out, checked == Checked::sum ? 0 : far);
         Kokkos::parallel_for(Indices(0, items),
                              BinByAtomics<SamplesIn<Edges>>{samples, out, checked});
         *ours_ran = false;
       }),
       against_atomics ? goal : 0}};
#ifdef KOKKOS_ENABLE_CUDA
  if (!against_atomics) peers.insert(peers.begin(), limit_of(x, goal));
#endif
  add({.id = id,
       .work = name,
       .bytes = 16.0 * static_cast<double>(items),
       .sumac = fenced([=] {
         sumac::reduce_bins<A>(Indices(0, items), samples, bins);
         *ours_ran = true;
       }),
       .peers = std::move(peers),
       .take_result = [=] {
         if (*ours_ran) {
           auto const found = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), bins);
           auto const numbers = Kokkos::create_mirror_view(out);
           std::transform(found.data(), found.data() + found.size(), numbers.data(),
                          checked_number<A>);
           Kokkos::deep_copy(out, numbers);
         }
         return take_outputs(out);
       }});
}

void add_accumulator_rows(Values const& x) {
  auto const uniform = [](int bins) { return sumac::UniformEdges(0, 1, bins); };
  add_accumulator_row<Sum>("B3", "2^20 bins, 100,000 items", x, 100000, uniform(1 << 20), 0.95);
  constexpr int many = on_host ? 1 << 23 : 1 << 24;
  add_accumulator_row<Sum>("B3", on_host ? "2^23 bins and items" : "2^24 bins and items", x, many,
                           uniform(many), 0.95);
  if constexpr (!on_host) {
    constexpr Index items = size / 4;
    using Moments = sumac::Moments<double>;
    add_accumulator_row<sumac::Max<double>>("B1", "256 bins of Max", x, items, uniform(256), 0.5,
                                            Checked::greatest);
    add_accumulator_row<sumac::MinLoc<double>>("B1", "256 bins of MinLoc", x, items, uniform(256),
                                               0.5, Checked::least);
    add_accumulator_row<sumac::CompensatedSum<double>>("B1", "256 bins of CompensatedSum", x, items,
                                                       uniform(256), 0.5);
    add_accumulator_row<SumAndSquares>("B1", "256 bins of a 16-byte struct", x, items, uniform(256),
                                       0.5);
    add_accumulator_row<Moments>("B2", "256 bins of Moments", x, items, uniform(256), 0.15);
    add_accumulator_row<Moments>("B2", "65,536 bins of Moments", x, items, uniform(65536), 0.03);
    add_accumulator_row<Sum>("B4", "256 logarithmic bins", x, size / 2,
                             sumac::LogEdges(1e-3, 1, 256), 0.7);
  }
}

#ifdef KOKKOS_ENABLE_CUDA
/// With the count left on the device, and outputs as long as the number of runs.
void add_key_row(Values const& x, int length) {
  constexpr int items = 1 << 26;
  int const runs = (items + length - 1) / length;
  Kokkos::View<int*, Space> const keys("keys", items);
  Kokkos::parallel_for(
      Indices(0, items), KOKKOS_LAMBDA(Index i) { keys(i) = static_cast<int>(i / length); });
  Kokkos::View<int*, Space> const run_keys("run keys", runs);
  Kokkos::View<Index, Space> const count("count");
  Values const out("out", runs);

  auto const with_cub = [=](void* storage, std::size_t& bytes) {
    cub::DeviceReduce::ReduceByKey(storage, bytes, keys.data(), run_keys.data(), x.data(),
                                   out.data(), count.data(), cuda::std::plus<>(), items,
                                   Space().cuda_stream());
  };
  std::size_t needed = 0;
  with_cub(nullptr, needed);
  auto const theirs = fenced([=, storage = Kokkos::View<char*, Space>("storage", needed)] {
    std::size_t bytes = storage.size();
    with_cub(storage.data(), bytes);
  });
  add({.id = "N3",
       .work = "by key, runs of " + std::to_string(length),
       .bytes = 12.0 * items,
       .sumac = fenced(
           [=] { sumac::reduce_by_key<Sum>(Space(), keys, Element{x}, run_keys, out, count); }),
       .peers = {{"CUB by key", theirs, 0.85}},
       .take_result = [out] { return take_outputs(out); }});
}
#endif

Values ramp(double first, double last) {
  Values const values("ramp", size / 2);
  Kokkos::parallel_for(
      Indices(0, size / 2), KOKKOS_LAMBDA(Index i) {
        values(i) = first + (last - first) * static_cast<double>(i) / (size / 2.0);
      });
  return values;
}

}  // namespace

void add_output_rows(Values const& x) {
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

  for (auto const& [bins, goal] : {std::pair{16, 0.7}, {256, 0.9}, {1024, 0.6}, {8192, 0.5}})
    add_bin_row("M3", std::to_string(bins) + " bins", x, x, bins, goal);
  add_bin_row("M4", "100,000 bins", x, x, 100000, 0, 1);
  add_bin_row("M4", "all in one of 1,024 bins", x, ramp(0.5, 0.5), 1024, 0.5);
  add_bin_row("M4", "sorted, 100,000 bins", x, ramp(0, 1), 100000, 0.5);
  if (!on_host) add_bin_row<sumac::ExactSum<double>>("M4", "151 bins of ExactSum", x, x, 151, 0);
  add_accumulator_rows(x);
#ifdef KOKKOS_ENABLE_CUDA
  for (int const length : {4, 1000}) add_key_row(x, length);
#endif
}

}  // namespace bench
