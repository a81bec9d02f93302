// SPDX-License-Identifier: BSD-3-Clause

// The GPU's nested reduction, on emulated lanes.

#include <sumac/accumulators/equality.hpp>
#include <sumac/accumulators/exact_sum.hpp>
#include <sumac/engine/team/lane_merge.hpp>
#include <sumac/engine/team/nested_parts.hpp>

#include "../emulation/team_lanes.hpp"
#include "../support/common.hpp"
#include "../support/exact_cases.hpp"
#include "../support/scan_work.hpp"

using namespace test;
using sumac::detail::compat::Nesting;

namespace {

template <Nesting nesting>
using Merger = sumac::detail::LaneMerger<nesting, EmulatedTeam const&>;

EmulatedTeam random_team(std::mt19937_64& random, int trial, int most_lanes) {
  int const warp_bits = 4 + trial % 3;
  int const vector_length = trial % 2 == 0 ? 1 : 1 << pick(random, 0, warp_bits);
  return {static_cast<int>(pick(random, 1, most_lanes / vector_length)), vector_length,
          1 << warp_bits};
}

template <class Check>
void for_each_nesting(EmulatedTeam const& team, Check const& check) {
  CAPTURE(team.team_size(), team.vector_length(), team.warp_size());
  check(Merger<Nesting::threads>{team});
  check(Merger<Nesting::lanes>{team});
  check(Merger<Nesting::threads_and_lanes>{team});
}

/// Only the first lane of a thread counts, so the others may hold anything.
template <Nesting nesting>
bool counts(Merger<nesting> const& merger) {
  return nesting != Nesting::threads || merger.team.lane() == 0;
}

}  // namespace

// The board holds 16, 1 and less than 1 of these.
TEMPLATE_TEST_CASE("Lanes merge in order, in teams of any shape", "", MatrixProduct<2>,
                   MatrixProduct<6>, MatrixProduct<9>) {
  auto random = seeded(26);
  auto const expected = serial_scan<TestType>(0, 1024);
  for (int trial = 0; trial < (sizeof(TestType) > 16 ? 12 : 90); ++trial) {
    auto team = random_team(random, trial, sizeof(TestType) > 16 ? 130 : 600);
    team.in_lockstep = trial % 5 != 0;
    for_each_nesting(team, [&](auto const& merger) {
      int wrong = 0;
      team.run(trial % 4 < 2, [&] {
        for (int round = 0; round < 2; ++round) {
          TestType value;
          merger.walk(0, merger.count(), [&](int i) { value.add(counts(merger) ? item(i) : 5); });
          merger.merge(value);
          wrong += value.value() == expected[merger.count()] ? 0 : 1;
        }
      });
      CHECK(wrong == 0);
    });
  }
}

TEST_CASE("Lanes visit each index once, up to the ends of an index type") {
  EmulatedTeam const team(5, 8, 32);
  auto const check = [&]<class Bound>(Bound begin, Bound end, std::size_t length) {
    std::vector<int> visits(length);
    team.run(false, [&] {
      Merger<Nesting::threads_and_lanes>{team}.walk(begin, end,
                                                    [&](Bound i) { ++visits.at(i - begin); });
    });
    CHECK(visits == std::vector(length, 1));
  };
  check(INT32_MAX - 66, INT32_MAX, 66);
  check(UINT32_MAX - 3, UINT32_MAX, 3);
  check(std::int8_t{-128}, std::int8_t{127}, 255);
  check(7, 3, 0);
}

TEST_CASE("Lanes merge exact sums, however their exponents lie") {
  using Exact = sumac::ExactSum<double>;
  auto random = seeded(27);
  for (int trial = 0; trial < 70; ++trial) {
    std::uint64_t const spread = std::array{0, 30, 75, 130, 400, 1600, 2000}[trial % 7];
    auto const lowest =
        static_cast<std::uint64_t>(pick(random, 0, 2030 - static_cast<Index>(spread)));
    Terms const terms{random(), pick(random, 3, 400), lowest, lowest + spread, trial % 5 == 0};
    CAPTURE(trial, lowest);
    Exact expected;
    for (Index i = 0; i < terms.count; ++i) expected += terms(i);
    auto const team = random_team(random, trial, spread > 400 ? 70 : 200);
    for_each_nesting(team, [&](auto const& merger) {
      int wrong = 0;
      team.run(trial % 4 < 2, [&] {
        Exact sum;
        merger.walk(Index{0}, terms.count, [&](Index i) { sum += terms(i); });
        if (!counts(merger)) (sum += 1e300) += 1e-300;
        sumac::detail::accumulator_traits<Exact>::team_form::merge(merger, sum);
        wrong += sum == expected ? 0 : 1;

        // Through the register form. In odd trials, some calls add more items than it buffers.
        auto const add = [&](Exact* partial, Index i) {
          i % 2 == 0 ? partial->add(terms(i)) : partial->add_product(terms(i), 1.0);
          for (int k = 0; trial % 2 != 0 && k < i % 5; ++k) (*partial += k) -= k;
          if (!counts(merger)) *partial += 1e300;
        };
        sumac::detail::reduce_through_register_forms(
            merger, sumac::detail::SingleCombiner<Exact>{}, std::index_sequence<0>{},
            [&](auto const& step) { merger.walk(Index{0}, terms.count, step); }, add,
            [&](auto const& total) {
              total.copy_to(sum);
              wrong += sum == expected && total.stored() == expected ? 0 : 1;
            });
      });
      CHECK(wrong == 0);
    });
  }
}
