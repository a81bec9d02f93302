// SPDX-License-Identifier: BSD-3-Clause

// The GPU's nested scan, on emulated lanes.

#include <sumac/engine/team/lane_scan.hpp>

#include "../emulation/team_lanes.hpp"
#include "../support/common.hpp"
#include "../support/scan_work.hpp"

using namespace test;
using sumac::detail::compat::Nesting;

namespace {

/// Three bytes, which fill no word. It keeps the first and the last item, and their count.
struct Ends {
  std::uint8_t first = 0, last = 0, count = 0;

  void add(Index x) {
    auto const odd = static_cast<std::uint8_t>(x | 1);
    merge({odd, odd, 1});
  }
  void merge(Ends const& later) {
    if (first == 0) first = later.first;
    if (later.last != 0) last = later.last;
    count += later.count;
  }
  [[nodiscard]] std::uint64_t value() const { return first << 16 | last << 8 | count; }
};

/// Scans twice, back to back. Over lanes alone, each thread's range has a length of its own.
template <Nesting nesting, class A, class Bound>
void check_scan(EmulatedTeam const& team, bool backwards, Bound begin, int length) {
  auto const expected = serial_scan<A>(begin, Index{begin} + length);
  auto const length_in = [&](int rank) {
    return nesting == Nesting::lanes ? std::max(length - 3 * rank, 0) : length;
  };
  std::vector<int> finals(length);
  int wrong = 0;
  team.run(backwards, [&] {
    int const mine = length_in(team.team_rank());
    // Only the first lane of a thread counts, so the others may hold anything.
    bool const counts = nesting != Nesting::threads || team.lane() == 0;
    for (int round = 1; round <= 2; ++round) {
      A total;
      sumac::detail::scan_on_lanes<nesting>(
          team, begin, static_cast<Bound>(begin + mine), sumac::detail::SingleCombiner<A>{}, total,
          [&](Bound i, A& partial, bool final) {
            if (final) {
              wrong += partial.value() == expected.at(i - begin) ? 0 : 1;
              finals.at(i - begin) += counts ? 1 : 0;
            }
            partial.add(item(i) + (counts ? 0 : 2));
          });
      wrong += total.value() == expected[mine] ? 0 : 1;
      // Each lane sees what all others wrote.
      if (nesting != Nesting::lanes)
        wrong += std::ranges::all_of(finals, [&](int calls) { return calls >= round; }) ? 0 : 1;
    }
  });
  for (int rank = 0; rank < (nesting == Nesting::lanes ? team.team_size() : 1); ++rank)
    for (int k = 0; k < length_in(rank); ++k) finals[k] -= 2;
  CHECK(wrong == 0);
  CHECK(finals == std::vector<int>(length));
}

template <class A, class Bound>
void check_scans(EmulatedTeam const& team, bool backwards, Bound begin, int length) {
  CAPTURE(team.team_size(), team.vector_length(), team.warp_size(), backwards, begin, length);
  check_scan<Nesting::threads, A>(team, backwards, begin, length);
  check_scan<Nesting::lanes, A>(team, backwards, begin, length);
  check_scan<Nesting::threads_and_lanes, A>(team, backwards, begin, length);
}

}  // namespace

// The board holds 85, 16, 1 and less than 1 of these.
TEMPLATE_TEST_CASE("Lanes scan in teams of any shape", "", Ends, MatrixProduct<2>, MatrixProduct<6>,
                   MatrixProduct<9>) {
  auto random = seeded(25);
  for (int trial = 0; trial < (sizeof(TestType) > 16 ? 12 : 120); ++trial) {
    int const warp_bits = 4 + trial % 3;
    int const vector_length = 1 << pick(random, 0, warp_bits);
    int const most_lanes = sizeof(TestType) > 16 ? 130 : 320;
    auto const team_size = static_cast<int>(pick(random, 1, most_lanes / vector_length));
    auto const length = static_cast<int>(pick(random, 0, pick(random, 0, most_lanes + 50)));
    check_scans<TestType>(EmulatedTeam(team_size, vector_length, 1 << warp_bits), trial % 2 != 0,
                          pick(random, -50, 50), length);
  }
}

// A total that they all name, and merge `into`, is read before the scan and written after it.
TEST_CASE("No lane returns from a scan of nothing before all have come") {
  EmulatedTeam const team(5, 16, 32);
  auto const check = [&]<Nesting nesting>(std::integral_constant<Nesting, nesting>) {
    std::vector<int> arrived(5);
    int early = 0;
    team.run(false, [&] {
      int& sharers = arrived[nesting == Nesting::lanes ? team.team_rank() : 0];
      ++sharers;
      int total = 0;
      sumac::detail::scan_on_lanes<nesting>(team, 4, 4, sumac::detail::SingleCombiner<int>{}, total,
                                            [&](int, int&, bool) { ++early; });
      early += sharers == (nesting == Nesting::lanes ? 16 : 80) ? 0 : 1;
    });
    CHECK(early == 0);
  };
  check(std::integral_constant<Nesting, Nesting::threads>{});
  check(std::integral_constant<Nesting, Nesting::lanes>{});
}

TEST_CASE("Lanes scan in the largest teams, and at the ends of an index type") {
  for (bool const backwards : {false, true}) {
    check_scans<MatrixProduct<2>>(EmulatedTeam(32, 32, 32), backwards, Index{0}, 1100);
    check_scans<Ends>(EmulatedTeam(8, 16, 32), backwards, INT32_MAX - 66, 66);
    check_scans<Ends>(EmulatedTeam(33, 2, 32), backwards, std::int8_t{-128}, 255);
  }
}
