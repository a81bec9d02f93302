// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Every accumulator in every shape of work, to find the cliffs that the rows miss.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cmath>
#include <functional>
#include <stdexcept>
#include <string>
#include <sumac/sumac.hpp>
#include <type_traits>
#include <vector>

#include "harness.hpp"

namespace bench::sweep {

using Exec = Kokkos::DefaultExecutionSpace;

/// Enough to hide the cost of a launch; and few enough items for the host to check.
inline constexpr Index timed_bytes = 1 << 30;
inline constexpr Index checked_items = 1 << 20;

struct Cell {
  std::string accumulator;
  std::string element;
  std::string shape;
  Index items;
  /// Those that the call must read and write.
  double bytes;
  double seconds;
};

/// Each compiles in a file of its own.
template <class T, int Group>
void measure_group(std::vector<Cell>& cells);

inline double seconds_of(std::function<double()> const& call) {
  std::vector<double> times{seconds_for(call, 1)};
  int const samples = times[0] > 0.005 ? 0 : 8;
  for (int sample = 0; sample < samples; ++sample) times.push_back(seconds_for(call, 1));
  std::ranges::sort(times);
  return times[(times.size() - 1) / 2];
}

/// A user's accumulator of any size: the sums of the first powers of the items.
template <class T, std::size_t Bytes>
struct PowerSums {
  T sums[Bytes / sizeof(T)] = {};

  KOKKOS_FUNCTION void add(T x) {
    T power = 1;
    for (T& sum : sums) sum += power *= x;
  }
  KOKKOS_FUNCTION void merge(PowerSums const& other) {
    for (std::size_t k = 0; k < Bytes / sizeof(T); ++k) sums[k] += other.sums[k];
  }
};

/// The covariance of each item and its square.
template <class T>
struct SquareCovariance : sumac::Covariance<T, 2> {
  KOKKOS_FUNCTION void add(T x) { sumac::Covariance<T, 2>::add({x, x * x}); }
  [[nodiscard]] double variance() const { return this->covariance(0, 1); }
};

/// A number by which to check an accumulator, or the value that an output keeps of one.
template <class A>
double summary(A const& result) {
  if constexpr (std::is_arithmetic_v<A>) {
    return result;
  } else if constexpr (requires { result.sums; }) {
    return std::end(result.sums)[-1];
  } else if constexpr (requires { result.variance(); }) {
    return result.variance();
  } else if constexpr (requires { result.value(0); }) {
    return result.value(result.size() - 1);
  } else {
    return result.value();
  }
}

template <class T>
struct InBins {
  Kokkos::View<T*, Exec> x;

  KOKKOS_FUNCTION static int bin_of(T item) { return static_cast<int>(item * 65536) % 256; }
  KOKKOS_FUNCTION auto operator()(Index i) const { return Kokkos::pair{bin_of(x(i)), x(i)}; }
};

template <class A, class T>
KOKKOS_FORCEINLINE_FUNCTION void add_at(A& accumulator, T item, Index location) {
  if constexpr (requires { typename A::location_type; }) {
    accumulator.add(item, location);
  } else {
    accumulator.add(item);
  }
}

/// A team reduces each row, or with `OverLanes` the lanes of a thread do.
template <class A, class Out, class T, bool OverLanes>
struct NestedRows {
  Kokkos::View<T**, Kokkos::LayoutRight, Exec> a;
  Kokkos::View<Out*, Exec> out;

  KOKKOS_FUNCTION void operator()(Kokkos::TeamPolicy<Exec>::member_type const& team) const {
    int const row =
        OverLanes ? team.league_rank() * team.team_size() + team.team_rank() : team.league_rank();
    A result;
    auto const add = [&](int k, A& partial) { add_at(partial, a(row, k), k); };
    auto const store = [&] {
      if constexpr (std::is_same_v<Out, A>) {
        out(row) = result;
      } else {
        out(row) = result.value();
      }
    };
    if constexpr (OverLanes) {
      sumac::parallel_reduce(Kokkos::ThreadVectorRange(team, a.extent_int(1)), add, result);
      Kokkos::single(Kokkos::PerThread(team), store);
    } else {
      sumac::parallel_reduce(Kokkos::TeamThreadRange(team, a.extent_int(1)), add, result);
      Kokkos::single(Kokkos::PerTeam(team), store);
    }
  }
};

/// Outputs are of type `Out`: the accumulator's value where users would want only that.
template <class A, class Out, class T>
class Shapes {
 public:
  /// Without `cells` to record times in, it checks the results.
  Shapes(std::string const& name, Index size, std::vector<Cell>* cells)
      : name_(name), x_(random_values<T, Exec>(size)), size_(size), cells_(cells) {}

  void measure() {
    A whole;
    record("whole", size_, 0, [&] { whole = sumac::reduce<A>(Exec(), x_); });
    check(summary(whole), size_, 1);
    measure_axis<1>("rows of 16", 16);
    measure_axis<1>("rows of 1000", 1000);
    measure_axis<0>("100 columns", 100);
    measure_segments();
    measure_nested<false>("in a team", 1000, 96, 1);
    measure_nested<true>("in lanes", 72, 8, 16);

    Kokkos::View<Out*, Exec> const bins("bins", 256);
    record("256 bins", size_, bytes_of(bins),
           [&] { sumac::reduce_bins<A>(size_, InBins<T>{x_}, bins); });
    check(first_of(bins), size_, 1, [](T item) { return InBins<T>::bin_of(item) == 0; });
    measure_scan();
  }

 private:
  void measure_scan() {
    Index const items = std::min<Index>(size_, 2 * timed_bytes / (sizeof(T) + sizeof(Out)));
    Kokkos::View<Out*, Exec> const out("out", items);
    auto const in = Kokkos::subview(x_, std::pair<Index, Index>(0, items));
    record("scan", items, bytes_of(out), [&] { sumac::inclusive_scan<A>(Exec(), in, out); });
    check(first_of(Kokkos::subview(out, std::pair(items - 1, items))), items, 1);
  }

  static std::size_t bytes_of(auto const& view) { return view.size() * sizeof(*view.data()); }
  template <int Axis>
  void measure_axis(char const* shape, Index width) {
    Kokkos::View<T**, Kokkos::LayoutRight, Exec> const a(x_.data(), size_ / width, width);
    Kokkos::View<Out*, Exec> const out("out", a.extent(1 - Axis));
    record(shape, a.size(), bytes_of(out), [&] { sumac::reduce_axes<A, Axis>(Exec(), a, out); });
    check(first_of(out), a.extent(Axis), Axis == 0 ? width : 1);
  }

  template <bool OverLanes>
  void measure_nested(char const* shape, Index width, int team_size, int vector_length) {
    int const rows_per_team = OverLanes ? team_size : 1;
    auto const teams = static_cast<int>(size_ / width / rows_per_team);
    Index const rows = Index{teams} * rows_per_team;
    NestedRows<A, Out, T, OverLanes> const kernel{decltype(kernel.a)(x_.data(), rows, width),
                                                  Kokkos::View<Out*, Exec>("out", rows)};
    record(shape, rows * width, bytes_of(kernel.out), [&] {
      Kokkos::parallel_for(Kokkos::TeamPolicy<Exec>(teams, team_size, vector_length), kernel);
    });
    check(first_of(kernel.out), width, 1);
  }

  void measure_segments() {
    std::vector<Index> ends{0};
    for (Index k = 1; ends.back() < size_; ++k)
      ends.push_back(std::min(size_, ends.back() + 1 + k * 7919 % 400));
    auto const offsets = Kokkos::create_mirror_view_and_copy(
        Exec::memory_space(), Kokkos::View<Index*, Kokkos::HostSpace>(ends.data(), ends.size()));
    Kokkos::View<Out*, Exec> const out("out", ends.size() - 1);
    record("segments", size_, bytes_of(out) + bytes_of(offsets),
           [&] { sumac::reduce_segments<A>(Exec(), offsets, x_, out); });
    check(first_of(out), ends[1], 1);
  }

  void record(char const* shape, Index items, std::size_t other_bytes,
              std::function<void()> const& work) {
    shape_ = shape;
    fenced(work)();
    if (cells_ == nullptr) return;
    cells_->push_back({name_, sizeof(T) == 4 ? "float" : "double", shape, items,
                       static_cast<double>(items * sizeof(T) + other_bytes),
                       seconds_of(fenced(work))});
  }

  static double first_of(Kokkos::View<Out*, Exec> const& out) {
    Out first;
    Kokkos::deep_copy(first, Kokkos::subview(out, 0));
    return summary(first);
  }

  /// Against a loop on the host.
  void check(double found, Index count, Index stride,
             std::function<bool(T)> const& counts = nullptr) const {
    if (cells_ != nullptr) return;
    auto const items = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), x_);
    A expected;
    for (Index k = 0; k < count; ++k) {
      if (!counts || counts(items(k * stride))) add_at(expected, items(k * stride), k);
    }
    double const tolerance = sizeof(T) == 4 ? 1e-2 : 1e-9;
    if (!(std::abs(found - summary(expected)) <= tolerance * std::abs(found)))
      throw std::runtime_error(name_ + ", " + shape_ + ": the result is wrong");
  }

  std::string name_;
  Kokkos::View<T*, Exec> x_;
  Index size_;
  std::vector<Cell>* cells_;
  std::string shape_;
};

template <class T, class A, class Out = A>
void measure(std::string const& name, std::vector<Cell>& cells) {
  Shapes<A, Out, T>(name, checked_items, nullptr).measure();
  Shapes<A, Out, T>(name, timed_bytes / sizeof(T), &cells).measure();
}

}  // namespace bench::sweep
