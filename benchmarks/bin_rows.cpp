// SPDX-License-Identifier: BSD-3-Clause

// Bins: M3, M4 and B1 to B5 on a GPU, and H4 and B3 on the host.

#include <algorithm>
#include <cmath>
#include <memory>
#include <string_view>

#include "many_outputs.hpp"

namespace bench {
namespace {

/// Half of the input are coordinates, and half weights.
template <class Edges>
struct SamplesIn {
  Values coordinates;
  Values weights;
  Edges edges;

  KOKKOS_FUNCTION Kokkos::pair<int, double> operator()(Index i) const {
    return {edges(coordinates(i)), weights(i)};
  }
};

using Samples = SamplesIn<sumac::UniformEdges>;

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
  // Atomics that find only one of an accumulator's numbers are no way to write the same work.
  bool const same_work = std::is_same_v<A, Sum> || std::is_same_v<A, sumac::Max<double>>;
  std::vector<Contender> peers{
      {same_work ? "Kokkos: atomics" : "atomics for one of its numbers", fenced([=] {
         double const far = checked == Checked::least ? HUGE_VAL : -HUGE_VAL;
         Kokkos::deep_copy(Space(), out, checked == Checked::sum ? 0 : far);
         Kokkos::parallel_for(Indices(0, items),
                              BinByAtomics<SamplesIn<Edges>>{samples, out, checked});
         *ours_ran = false;
       }),
       against_atomics ? goal : 0}};
#ifdef SUMAC_BENCHMARK_GPU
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

/// A user's accumulator of one word.
struct alignas(8) TwoFloats {
  float sum = 0;
  float count = 0;

  KOKKOS_FUNCTION void add(double x) { merge({static_cast<float>(x), 1}); }
  KOKKOS_FUNCTION void merge(TwoFloats const& other) {
    sum += other.sum;
    count += other.count;
  }
};

/// Items that fall in the first few of very many bins.
struct Crowded {
  Values x;
  int used_bins;

  KOKKOS_FUNCTION Kokkos::pair<int, float> operator()(Index i) const {
    return {static_cast<int>(x(i) * used_bins), 1.0F};
  }
};

/// Every item is 1, so the first float of the first bin is an exact count.
template <class A, class Out, class Real>
std::function<double()> crowded_bins(Crowded const& crowded) {
  constexpr int million = 1000000;
  return [crowded, bins = Kokkos::View<Out*, Space>("bins", million)] {
    sumac::reduce_bins<A>(Indices(0, million), crowded, bins);
    Real first = 0;
    Kokkos::deep_copy(first, Kokkos::View<Real, Space>(reinterpret_cast<Real*>(bins.data())));
    return first;
  };
}

template <class A, class Out>
void add_crowded_rows(std::string const& name, Values const& x) {
  using Wide = Kokkos::complex<double>;
  for (int const used : {2, 64, 1000000}) {
    Crowded const crowded{x, used};
    add({"B5",
         name + ", 10^6 items in " + (used > 64 ? "all" : std::to_string(used)) + " of 10^6 bins",
         8e6,
         crowded_bins<A, Out, float>(crowded),
         {{"complex<double>", crowded_bins<sumac::Sum<Wide>, Wide, double>(crowded), parity}}});
  }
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
                             sumac::LogEdges(1e-3, 1, 256, {.outside = sumac::Outside::clamp}),
                             0.7);
    using Narrow = Kokkos::complex<float>;
    add_crowded_rows<sumac::Sum<Narrow>, Narrow>("complex<float>", x);
    add_crowded_rows<TwoFloats, TwoFloats>("a user's 8 bytes", x);
  }
}

Values ramp(double first, double last) {
  Values const values("ramp", size / 2);
  Kokkos::parallel_for(
      Indices(0, size / 2), KOKKOS_LAMBDA(Index i) {
        values(i) = first + (last - first) * static_cast<double>(i) / (size / 2.0);
      });
  return values;
}

}  // namespace

void add_bin_rows(Values const& x) {
  for (auto const& [bins, goal] : {std::pair{16, 0.7}, {256, 0.9}, {1024, 0.6}, {8192, 0.5}})
    add_bin_row("M3", std::to_string(bins) + " bins", x, x, bins, goal);
  add_bin_row("M4", "100,000 bins", x, x, 100000, 0, 1);
  add_bin_row("M4", "all in one of 1,024 bins", x, ramp(0.5, 0.5), 1024, 0.5);
  add_bin_row("M4", "sorted, 100,000 bins", x, ramp(0, 1), 100000, 0.5);
  if (!on_host) add_bin_row<sumac::ExactSum<double>>("M4", "151 bins of ExactSum", x, x, 151, 0);
  add_accumulator_rows(x);
}

}  // namespace bench
