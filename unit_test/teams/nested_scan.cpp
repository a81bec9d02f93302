// SPDX-License-Identifier: BSD-3-Clause

// sumac::parallel_scan inside a kernel.

#include <sumac/sumac.hpp>

#include "../support/common.hpp"
#include "../support/scan_work.hpp"
#include "../support/team_work.hpp"

using namespace test;

namespace {

constexpr Index first_index = -3;
constexpr int longest = 700;

/// Team `k` scans `lengths(k)` items over each kind of range in turn, with no barrier between.
template <class A>
struct EveryRange {
  Kokkos::View<int*> lengths;
  Kokkos::View<decltype(A().value())*> expected;
  /// The final calls at each index, less those that are due.
  Kokkos::View<int**> surplus;
  ScratchMarks scratch;

  KOKKOS_FUNCTION bool operator()(Member const& team) const {
    int const length = lengths(team.league_rank());
    Index const begin = first_index;
    Index const end = begin + length;
    bool right = true;
    auto const count = [&](Index i, int calls) {
      Kokkos::atomic_add(&surplus(team.league_rank(), i - begin), calls);
    };
    auto const step = [&](Index i, A& partial, bool final) {
      if (final) right &= partial.value() == expected(i - begin);
      partial.add(item(i));
    };
    auto const in_lane = [&](Index i, A& partial, bool final) {
      if (final) count(i, 1);
      step(i, partial, final);
    };
    auto const in_thread = [&](Index i, A& partial, bool final) {
      if (final) Kokkos::single(Kokkos::PerThread(team), [&] { count(i, 1); });
      step(i, partial, final);
    };

    A totals[3];
    bool const intact = scratch.survive(team, [&] {
      sumac::parallel_scan(Kokkos::TeamThreadRange(team, begin, end), in_thread, totals[0]);
      sumac::parallel_scan(Kokkos::TeamVectorRange(team, begin, end), in_lane, totals[1]);
      sumac::parallel_scan(Kokkos::ThreadVectorRange(team, begin, end), in_lane, totals[2]);
    });
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, begin, end),
                         [&](Index i) { count(i, -2 - team.team_size()); });
    for (A const& total : totals) right &= total.value() == expected(length);
    return right && intact;
  }
};

template <class A>
void check_every_range(std::vector<TeamShape> const& shapes) {
  std::vector const lengths{0, 1, 2, 7, 33, 66, 129, longest};
  EveryRange<A> const scans{to_device(lengths),
                            to_device(serial_scan<A>(first_index, first_index + longest)),
                            Kokkos::View<int**>("surplus", lengths.size(), longest),
                            {{200, 0}}};
  for (TeamShape const shape : shapes) {
    CAPTURE(shape.size, shape.vector_length);
    auto const policy = scans.scratch.requested_in(shape.policy(static_cast<int>(lengths.size())));
    CHECK(lanes_that_fail(policy, scans) == 0);
    CHECK(std::ranges::all_of(to_vector(scans.surplus), [](int calls) { return calls == 0; }));
  }
}

/// Kokkos's own scan gives wrong prefixes at the last three on CUDA.
std::vector<TeamShape> scan_shapes() {
  auto shapes = team_shapes();
  if (on_gpu) shapes.insert(shapes.end(), {{7, 8}, {8, 16}, {4, 32}, {32, 4}});
  return shapes;
}

struct ComplexSum {
  Kokkos::complex<double> sum;

  KOKKOS_FUNCTION void add(Index x) {
    sum += Kokkos::complex(static_cast<double>(x), static_cast<double>(x % 7));
  }
  KOKKOS_FUNCTION void operator+=(ComplexSum const& other) { sum += other.sum; }
  [[nodiscard]] KOKKOS_FUNCTION double value() const { return sum.real() + 1e6 * sum.imag(); }
};

/// An inclusive scan of four items by the functor's own `init` and `join`.
template <bool Multiplies>
struct OwnJoin {
  Kokkos::Array<int, 4> items;
  Kokkos::Array<int, 4> prefixes;
  bool* right;

  KOKKOS_FUNCTION void init(int& value) const { value = Multiplies ? 1 : -1000; }
  KOKKOS_FUNCTION void join(int& into, int const& from) const {
    into = Multiplies ? into * from : Kokkos::max(into, from);
  }
  KOKKOS_FUNCTION void final(int& value) const { value = 0; }
  KOKKOS_FUNCTION void operator()(int i, int& partial, bool is_final) const {
    join(partial, items[i]);
    if (is_final) *right &= partial == prefixes[i];
  }
};

/// Calls `scans(range)` with each kind of range over [begin, end).
template <class Handle, class Bound, class Scans>
KOKKOS_FUNCTION void on_every_range(Handle const& team, Bound begin, Bound end,
                                    Scans const& scans) {
  scans(Kokkos::TeamThreadRange(team, begin, end));
  scans(Kokkos::TeamVectorRange(team, begin, end));
  scans(Kokkos::ThreadVectorRange(team, begin, end));
  if constexpr (MakesRangePolicy<Handle>) scans(Kokkos::RangePolicy(team, begin, end));
}

struct JoinsOfFunctors {
  KOKKOS_FUNCTION bool operator()(Member const& team) const {
    bool right = true;
    on_every_range(team, 0, 4, [&](auto const& range) {
      sumac::parallel_scan(range, OwnJoin<false>{{5, 3, 4, 9}, {5, 5, 5, 9}, &right});
      int product = 0;
      sumac::parallel_scan(range, OwnJoin<true>{{1, 2, 3, 4}, {1, 2, 6, 24}, &right}, product);
      right &= product == 24;
    });
    return right;
  }
};

struct KindsOfTotal {
  KOKKOS_FUNCTION bool operator()(Member const& team) const {
    bool right = true;
    on_every_range(team, 3, 10, [&](auto const& range) {
      int count = -1;
      auto const ones = [&](int i, auto& partial, bool final) {
        right &= i >= 3 && i < 10 && (!final || partial == i - 3);
        ++partial;
      };
      sumac::parallel_scan(range, ones, count);
      sumac::parallel_scan(range, ones, sumac::into(count));

      int most = 50;
      auto const falling = [&](int i, int& partial, bool final) {
        partial = Kokkos::max(partial, -i);
        if (final) right &= partial == -3;
      };
      sumac::parallel_scan(range, falling, Kokkos::Max<int>(most));

      Kokkos::Array<int, 2> pair{};
      sumac::parallel_scan(
          range, [](int i, Kokkos::Array<int, 2>& partial, bool) { partial[i % 2] += i; }, pair);
      right &= count == 14 && most == -3 && pair[0] == 18 && pair[1] == 24;
    });
    return right;
  }
};

/// Appends to a list whose length is a place that the whole team names.
struct Appends {
  Kokkos::View<int**> lists;

  KOKKOS_FUNCTION bool operator()(Member const& team) const {
    int* const list = &lists(team.league_rank(), 0);
    auto const entry = [&](int k) -> int& { return lists(team.league_rank(), 1 + k); };
    Kokkos::single(Kokkos::PerTeam(team), [&] { *list = 0; });
    team.team_barrier();
    for (int first = 0; first < 500; first += 50) {
      sumac::parallel_scan(
          Kokkos::TeamVectorRange(team, first, first + 50),
          [&](int i, int& place, bool final) {
            if (i % 5 != 0) return;
            if (final) entry(*list + place) = i;
            ++place;
          },
          sumac::into(*list));
    }
    bool right = *list == 100;
    for (int k = 0; k < 100; ++k) right &= entry(k) == 5 * k;
    return right;
  }
};

/// A column model's step, in a reduction over teams. Its items cancel, but only in exact sums.
struct ExactColumns {
  using Exact = sumac::ExactSum<double>;

  KOKKOS_FUNCTION void operator()(Member const& team, Exact& globe, int& wrong) const {
    Exact column;
    int mistakes = 0;
    sumac::parallel_scan(
        Kokkos::TeamThreadRange(team, 72),
        [&](int k, Exact& above, bool final) {
          if (final && k % 3 == 0) mistakes += above.value() == k ? 0 : 1;
          above += k % 3 == 1 ? 3 : (k % 3 - 1) * 1e300;
        },
        column);
    wrong += mistakes;
    Kokkos::single(Kokkos::PerTeam(team), [&] { globe += column; });
  }
};

}  // namespace

TEMPLATE_TEST_CASE("A nested scan joins in index order, and leaves the scratch memory alone", "",
                   ComplexSum, MatrixProduct<2>, MatrixProduct<9>) {
  check_every_range<TestType>(scan_shapes());
}

TEST_CASE("Teams of any size scan in the order of their ranks", "[threads]") {
  check_every_range<MatrixProduct<2>>({{std::min(Exec().concurrency(), 5), 1}});
}

TEST_CASE("A nested scan takes a functor's init and join, but not its final") {
  check_in_teams(JoinsOfFunctors{});
}

TEST_CASE("A nested scan starts at its range's first index, and takes every kind of total") {
  check_in_teams(KindsOfTotal{});
}

TEST_CASE("Nested scans append through a total that the team shares") {
  check_in_teams(Appends{Kokkos::View<int**>("lists", 3, 101)});
}

TEST_CASE("An exact nested scan runs in Sumac's own kernel") {
  for (TeamShape const shape : scan_shapes()) {
    CAPTURE(shape.size, shape.vector_length);
    ExactColumns::Exact globe;
    int wrong = -1;
    sumac::parallel_reduce(shape.policy(10), ExactColumns{}, globe, wrong);
    CHECK((globe.value() == 720 && wrong == 0));
  }
}
