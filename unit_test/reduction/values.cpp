// SPDX-License-Identifier: BSD-3-Clause

// Values that need care: those whose zero is not their default, and those that own memory.

#include <numeric>
#include <sumac/sumac.hpp>

#include "../support/common.hpp"

using namespace test;

namespace {

/// Its default marks it as unset.
struct Marked {
  Index value = -999;
  KOKKOS_FUNCTION void operator+=(Marked const& other) { value += other.value; }
};

}  // namespace

template <>
struct Kokkos::reduction_identity<Marked> {
  KOKKOS_FUNCTION static Marked sum() { return {0}; }
};

namespace {

struct AddMarked {
  Kokkos::View<Index*> prefixes;
  KOKKOS_FUNCTION void operator()(Index i, Marked& sum) const { sum.value += i; }
  KOKKOS_FUNCTION void operator()(Member const& team, Marked& sum) const {
    Kokkos::single(Kokkos::PerTeam(team), [&] { sum.value += team.league_rank(); });
  }
  KOKKOS_FUNCTION void operator()(Index i, Marked& sum, bool final) const {
    if (final) prefixes(i) = sum.value;
    sum.value += i;
  }
};

using Host = Kokkos::DefaultHostExecutionSpace;
using HostRange = Kokkos::RangePolicy<Host>;
using HostTeams = Kokkos::TeamPolicy<Host>;

}  // namespace

TEST_CASE("A struct starts from its reduction_identity, as a result and as a partial") {
  AddMarked const add{Kokkos::View<Index*>("prefixes", 1000)};
  Marked sum;
  sumac::parallel_reduce(1000, add, sum);
  CHECK(sum.value == 499500);
  sumac::parallel_reduce(0, add, sum);
  CHECK(sum.value == 0);
  sumac::parallel_reduce(Teams(100, Kokkos::AUTO), add, sum);
  CHECK(sum.value == 4950);
  sumac::parallel_scan(1000, add, sum);
  CHECK(sum.value == 499500);
  auto const prefixes = to_vector(add.prefixes);
  CHECK((prefixes[0] == 0 && prefixes[999] == 499500 - 999));
}

// nvcc would compile the lists for the device too.
#ifndef __NVCC__
namespace {

/// A list of indices, which counts the lists that are alive.
struct List {
  static inline std::atomic<int> alive = 0;

  List() { ++alive; }
  List(List const& other) : indices(other.indices) { ++alive; }
  List& operator=(List const&) = default;
  ~List() { --alive; }

  void operator+=(List const& other) {
    indices.insert(indices.end(), other.indices.begin(), other.indices.end());
  }

  [[nodiscard]] bool has_all_below(Index count) const {
    std::vector<Index> expected(count);
    std::iota(expected.begin(), expected.end(), 0);
    return std::ranges::is_permutation(indices, expected);
  }

  std::vector<Index> indices;
};

struct ListByParity {
  using value_type = List[];
  int value_count = 2;
  void operator()(Index i, List* lists) const { lists[i % 2].indices.push_back(i / 2); }
};

}  // namespace

TEST_CASE("On the host, a value that owns memory is destroyed", "[threads]") {
  {
    List list;
    Index count = 0;
    auto const append = [](Index i, List& mine) { mine.indices.push_back(i); };

    sumac::parallel_reduce(HostRange(0, 100), append, list);
    CHECK(list.has_all_below(100));
    sumac::parallel_reduce(
        Kokkos::MDRangePolicy<Host, Kokkos::Rank<2>>({0, 0}, {10, 7}),
        [&](int i, int j, List& mine, Index& n) { append(7 * i + j, mine), ++n; }, list, count);
    CHECK((list.has_all_below(70) && count == 70));

    List both[2];
    sumac::parallel_reduce(HostRange(0, 60), ListByParity{}, both);
    CHECK((both[0].has_all_below(30) && both[1].has_all_below(30)));

    sumac::parallel_reduce(
        HostTeams(5, std::min(Host().concurrency(), 2)),
        [&](HostTeams::member_type const& team, List& mine) {
          List row;
          int const first = 9 * team.league_rank();
          sumac::parallel_reduce(Kokkos::TeamThreadRange(team, first, first + 9), append, row);
          Kokkos::single(Kokkos::PerTeam(team), [&] { mine += row; });
        },
        list);
    CHECK(list.has_all_below(45));

    std::atomic<int> wrong = 0;
    sumac::parallel_scan(
        HostRange(0, 50),
        [&](Index i, List& before, bool final) {
          if (final && !before.has_all_below(i)) ++wrong;
          append(i, before);
        },
        list);
    CHECK((wrong == 0 && list.has_all_below(50)));
  }
  CHECK(List::alive == 0);
}
#endif
