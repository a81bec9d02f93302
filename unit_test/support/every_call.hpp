// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// One accumulator under every call that takes accumulators. Kernels are slow to compile, so each
// call has one functor type and one output type, and the variety is in the data.

#include <string>
#include <sumac/sumac.hpp>
#include <type_traits>
#include <vector>

#include "common.hpp"
#include "expected_items.hpp"

namespace test::every_call {

inline constexpr Index rows = 37;
inline constexpr Index columns = 107;
/// About two of each possible item, so that extrema tie.
inline constexpr Index items = rows * columns;

/// The last bin stays empty, and every so often an item has none.
inline constexpr Index bins = 12;
KOKKOS_INLINE_FUNCTION Index bin_of(Index i) { return i / 3 % bins - 1; }

/// The items in memory. For an accumulator without `add`, each is an accumulator to merge.
template <class A>
struct Items {
  static constexpr bool merged = is_one_of<A, sumac::Failures, sumac::FailureSites>;
  using Item = std::conditional_t<merged, A, decltype(addend<A>(0))>;

  Kokkos::View<Item*> view;

  Items() {
    std::vector<Item> all(items);
    for (Index i = 0; i < items; ++i) {
      if constexpr (merged) {
        all[i] = fed_with<A>(i, i + 1);
      } else {
        all[i] = addend<A>(i);
      }
    }
    view = to_device(all);
  }

  KOKKOS_FUNCTION Item operator()(Index i) const { return view(i); }

  KOKKOS_FUNCTION void add(Index i, A& a) const {
    // Only the host can fill a FailureSites.
    if constexpr (std::is_same_v<A, sumac::FailureSites>) {
      a.merge(view(i));
    } else {
      feed(a, i);
    }
  }
};

template <class A>
struct Update {
  Items<A> source;

  KOKKOS_FUNCTION void operator()(Index i, A& a) const { source.add(i, a); }
  KOKKOS_FUNCTION void operator()(Index row, Index column, A& a) const {
    source.add(row * columns + column, a);
  }
  KOKKOS_FUNCTION void operator()(Index i, A& a, Index& sum) const {
    sum += item(i);
    source.add(i, a);
  }
};

template <class A>
struct UpdateArray {
  using value_type = A[];
  Index value_count;
  Items<A> source;

  KOKKOS_FUNCTION void operator()(Index i, A* array) const {
    if (bin_of(i) >= 0) source.add(i, array[bin_of(i)]);
  }
};

template <class A>
struct Binned {
  Items<A> source;

  KOKKOS_FUNCTION Kokkos::pair<Index, typename Items<A>::Item> operator()(Index i) const {
    return {bin_of(i), source.view(i)};
  }
};

// nvcc's front end can loop for ever on an assertion in a template, so the templates call these.

inline void check_number(char const* what, Index found, Index expected) {
  CAPTURE(what);
  CHECK(found == expected);
}

inline void check_keys(std::vector<int> const& found, std::vector<int> const& expected) {
  CHECK(found == expected);
}

/// Holds items from beyond the input, which show unless the call overwrites it.
template <class A>
A stale() {
  return fed_with<A>(items, 3 * items);
}

template <class A>
Kokkos::View<A*> stale_outputs(Index count) {
  return to_device(std::vector<A>(count, stale<A>()));
}

template <class A>
void check_outputs(std::string const& call, Kokkos::View<A*> const& out,
                   std::vector<Expected> const& expected) {
  auto const found = to_host(out);
  for (std::size_t k = 0; k < found.size(); ++k)
    check_result(call + ", output " + std::to_string(k), found(k), expected.at(k));
}

inline std::vector<Expected> expected_segments(std::vector<Index> const& offsets) {
  std::vector<Expected> expected;
  for (std::size_t s = 1; s < offsets.size(); ++s)
    expected.emplace_back(indices_between(offsets[s - 1], offsets[s]));
  return expected;
}

/// Rows of `length`, whose locations are columns or else the items' own indices.
inline std::vector<Expected> expected_rows(Index length, bool locates_columns) {
  std::vector<Expected> expected;
  for (Index first = 0; first < items; first += length)
    expected.emplace_back(indices_between(first, first + length), locates_columns ? first : 0);
  return expected;
}

inline Index items_without_bin() {
  Index count = 0;
  for (Index i = 0; i < items; ++i) count += bin_of(i) < 0 ? 1 : 0;
  return count;
}

inline std::vector<Expected> expected_bins() {
  std::vector<Expected> expected;
  for (Index bin = 0; bin < bins; ++bin) {
    std::vector<Index> indices = indices_between(0, items);
    std::erase_if(indices, [bin](Index i) { return bin_of(i) != bin; });
    expected.emplace_back(indices);
  }
  return expected;
}

template <class A>
void check_parallel_reduce(Items<A> const& source) {
  Update<A> const update{source};
  for (Index const size : {Index{0}, Index{1}, items}) {
    A found = stale<A>();
    sumac::parallel_reduce(Range(0, size), update, found);
    check_result("parallel_reduce over " + std::to_string(size) + " items", found, Expected(size));
  }

  A found = stale<A>();
  sumac::parallel_reduce(MDRange<2>({0, 0}, {rows, columns}), update, sumac::reducer(found));
  check_result("parallel_reduce over a box, through sumac::reducer", found, Expected(items));

  Index sum = 1;
  auto const fused = stale_outputs<A>(1);
  sumac::parallel_reduce(Range(0, items), update, Kokkos::View<A>(fused.data()), sum);
  check_outputs("parallel_reduce, fused, into a View", fused, {Expected(items)});
  check_number("fused sum", sum, item_sum(0, items));

  auto const array = stale_outputs<A>(bins);
  sumac::parallel_reduce(Range(0, items), UpdateArray<A>{bins, source}, array);
  check_outputs("parallel_reduce into an array", array, expected_bins());
}

template <class A>
void check_returned_results(Items<A> const& source) {
  check_result("transform_reduce", sumac::transform_reduce<A>(Range(5, items), source),
               Expected(indices_between(5, items)));
  check_result("reduce", sumac::reduce<A>(Exec(), source.view), Expected(items));
}

template <class A>
void check_axes(Items<A> const& source) {
  using Matrix = Kokkos::View<typename Items<A>::Item**, Kokkos::LayoutRight>;
  // A single long row is split among blocks or threads, and merged in a second pass.
  for (Index const length : {columns, items}) {
    auto const out = stale_outputs<A>(items / length);
    sumac::reduce_axes<A, 1>(Exec(), Matrix(source.view.data(), items / length, length), out);
    check_outputs("reduce_axes over rows of " + std::to_string(length), out,
                  expected_rows(length, true));
  }
}

template <class A>
void check_scan(Items<A> const& source) {
  auto const out = stale_outputs<A>(items);
  A total = stale<A>();
  sumac::exclusive_scan<A>(Range(0, items), source, out, total);
  auto const found = to_host(out);
  for (Index const before : {Index{0}, Index{1}, Index{300}, items - 1})
    check_result("exclusive_scan, output " + std::to_string(before), found(before),
                 Expected(before));
  check_result("exclusive_scan, total", total, Expected(items));
}

template <class A>
void check_segments(Items<A> const& source) {
  std::vector<Index> const offsets{2, 2, 3, 6, 39, 39, 300, 3500, 3507, items, items};
  auto const out = stale_outputs<A>(std::ssize(offsets) - 1);
  sumac::reduce_segments<A>(Exec(), to_device(offsets), source, out);
  check_outputs("reduce_segments", out, expected_segments(offsets));
}

template <class A>
void check_runs(Items<A> const& source) {
  // One output more than there are runs.
  std::vector<Index> const offsets{0, 1, 4, 37, 300, 3500, 3507, items, items};
  std::vector<int> const run_keys{5, 2, 5, -1, 8, 2, 3, 0};
  std::vector<int> keys;
  for (std::size_t run = 0; run < run_keys.size(); ++run)
    keys.resize(offsets[run + 1], run_keys[run]);
  auto const found_keys = to_device(std::vector(run_keys.size(), 99));
  auto const out = stale_outputs<A>(std::ssize(run_keys));
  Index runs = 0;
  sumac::reduce_by_key<A>(Exec(), to_device(keys), source, found_keys, out, runs);
  check_number("runs", runs, std::ssize(run_keys) - 1);
  check_keys(to_vector(found_keys), run_keys);
  check_outputs("reduce_by_key", out, expected_segments(offsets));
}

template <class A>
void check_bins(Items<A> const& source) {
  auto const out = stale_outputs<A>(bins);
  Index skipped = 0;
  sumac::reduce_bins<A>(Range(0, items), Binned<A>{source}, out, skipped);
  check_number("skipped", skipped, items_without_bin());
  check_outputs("reduce_bins", out, expected_bins());
}

template <class A>
void check_calls_without_teams() {
  Items<A> const source;
  check_parallel_reduce(source);
  check_returned_results(source);
  check_axes(source);
  check_scan(source);
  check_segments(source);
  check_runs(source);
  check_bins(source);
}

/// Each team takes a row.
template <class A>
struct UpdateInTeams {
  Items<A> source;

  KOKKOS_FUNCTION void operator()(Member const& team, A& a) const {
    Index const first = team.league_rank() * columns;
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, first, first + columns),
                         [&](Index i) { source.add(i, a); });
  }
};

/// Each team takes a row in three ways, which share a kernel.
template <class A>
struct InOwnKernel {
  Update<A> update;
  Kokkos::View<A*> from_range;
  Kokkos::View<A*> from_threads;
  sumac::Collector<A> collector;

  KOKKOS_FUNCTION void operator()(Member const& team) const {
    int const row = team.league_rank();
    auto const range = Kokkos::TeamThreadRange(team, row * columns, (row + 1) * columns);
    // Every thread receives the result, so the last one reports it.
    bool const reports = team.team_rank() == team.team_size() - 1;
    A mine;
    Kokkos::parallel_for(range, [&](Index i) { update(i, mine); });
    collector.contribute(team, mine);
    collector.contribute(team, mine, false);
    sumac::team_reduce(team, mine);
    if (reports) from_threads(row) = mine;
    sumac::parallel_reduce(range, update, mine);
    if (reports) from_range(row) = mine;
  }
};

inline std::string at_size(Teams const& policy) {
  return " at team size " + std::to_string(policy.team_size());
}

inline std::vector<Teams> leagues() {
  return {Teams(rows, 1), Teams(rows, on_gpu ? 33 : std::min(Exec().concurrency(), 2)),
          Teams(rows, Kokkos::AUTO)};
}

template <class A>
void check_team_policy(Items<A> const& source) {
  UpdateInTeams<A> const update{source};
  Expected const expected(items);
  std::vector<Teams> policies = leagues();
  // Stock Kokkos has a kernel of its own, which is slow to compile for a wide value.
  if constexpr (sizeof(A) <= 128) {
    A found;
    Teams const automatic(rows, Kokkos::AUTO);
    for (int const size : {sumac::team_size_recommended(automatic, update, found),
                           sumac::team_size_max(automatic, update, found)}) {
      policies.emplace_back(rows, size);
      found = stale<A>();
      Kokkos::parallel_reduce(policies.back(), update, sumac::reducer(found));
      check_result("Kokkos::parallel_reduce" + at_size(policies.back()), found, expected);
    }
  }
  for (Teams const& policy : policies) {
    A found = stale<A>();
    sumac::parallel_reduce(policy, update, found);
    check_result("parallel_reduce" + at_size(policy), found, expected);
  }
}

template <class A>
void check_own_kernel(Items<A> const& source) {
  sumac::Collector<A> const collector;
  for (Teams const& policy : leagues()) {
    InOwnKernel<A> const kernel{
        {source}, stale_outputs<A>(rows), stale_outputs<A>(rows), collector};
    Kokkos::parallel_for(policy, kernel);
    auto const each_row = expected_rows(columns, false);
    check_outputs("team_reduce over a range" + at_size(policy), kernel.from_range, each_row);
    check_outputs("team_reduce of values" + at_size(policy), kernel.from_threads, each_row);
    check_result("Collector" + at_size(policy), collector.collect(), Expected(items));
    check_result("emptied Collector" + at_size(policy), collector.collect(), Expected(0));
  }
}

template <class A>
void check_calls_with_teams() {
  Items<A> const source;
  check_team_policy(source);
  check_own_kernel(source);
}

}  // namespace test::every_call
