// SPDX-License-Identifier: BSD-3-Clause

#include <sumac/sumac.hpp>

#include "../support/common.hpp"
#include "../support/team_work.hpp"
#include "../support/thrown.hpp"

using namespace test;

namespace {

struct Tag {};

/// Sums the items of each team through scratch memory that the functor asks for itself.
struct ThroughScratch {
  using Scratch = Kokkos::View<Index*, Exec::scratch_memory_space, Kokkos::MemoryUnmanaged>;
  static constexpr int per_team = 50;

  [[nodiscard]] static std::size_t team_shmem_size(int) { return Scratch::shmem_size(per_team); }

  KOKKOS_FUNCTION void operator()(Tag, Member const& team, Index& sum) const {
    Scratch const scratch(team.team_scratch(0), per_team);
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, per_team),
                         [&](int i) { scratch(i) = item(team.league_rank() * per_team + i); });
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, per_team),
                         [&](int i) { sum += scratch(per_team - 1 - i); });
    team.team_barrier();
  }
  KOKKOS_FUNCTION void final(Tag, Index& sum) const { sum += 1; }
};

}  // namespace

TEST_CASE("Teams keep their work tag, their scratch memory and their final") {
  for (int const league : {0, 1, 1000}) {
    Index sum = 99;
    sumac::parallel_reduce(
        Kokkos::TeamPolicy<Tag>(league, Kokkos::AUTO).set_scratch_size(1, Kokkos::PerTeam(64)),
        ThroughScratch{}, sum);
    CHECK(sum == item_sum(0, Index{league} * ThroughScratch::per_team) + 1);
  }
}

TEST_CASE("Teams reduce a value that has no +=, under a dynamic schedule") {
  using Extremes = Kokkos::MinMax<double>;
  Extremes::value_type found{};
  sumac::parallel_reduce(
      Kokkos::TeamPolicy<Kokkos::Schedule<Kokkos::Dynamic>>(1000, Kokkos::AUTO),
      KOKKOS_LAMBDA(Member const& team, Extremes::value_type& e) {
        e.min_val = Kokkos::min<double>(e.min_val, team.league_rank() + 2);
        e.max_val = Kokkos::max<double>(e.max_val, team.league_rank() + 2);
      },
      Extremes(found));
  CHECK((found.min_val == 2 && found.max_val == 1001));
}

TEST_CASE("Teams fill several narrow results, on the host and the device") {
  for (int const league : {0, 300}) {
    std::int16_t count = 9;
    sumac::Max<std::int16_t> most;
    Kokkos::View<std::int16_t> const twice("twice");
    Kokkos::deep_copy(twice, 9);
    sumac::parallel_reduce(
        Teams(league, Kokkos::AUTO),
        KOKKOS_LAMBDA(Member const& team, std::int16_t& c, sumac::Max<std::int16_t>& m,
                      std::int16_t& t) {
          if (team.team_rank() != 0) return;
          c += 1;
          m.add(static_cast<std::int16_t>(team.league_rank()));
          t += 2;
        },
        count, most, twice);
    CHECK(count == league);
    CHECK(most.value() == (league > 0 ? league - 1 : std::numeric_limits<std::int16_t>::min()));
    CHECK(to_host(twice)() == 2 * league);
  }
}

TEMPLATE_TEST_CASE("Teams of any shape reduce a struct of any size, and keep their scratch", "",
                   (Bins<std::uint8_t, 7>), (Bins<Index, 3, 128>), (Bins<Index, 50>),
                   (Bins<Index, 2000>)) {
  using T = std::remove_extent_t<decltype(TestType::bins)>;
  for (TeamShape const shape : team_shapes()) {
    for (int const league : {0, 3, many_teams()}) {
      TeamsIntoStruct<TestType> const functor{{{500, league == 3 ? 0 : 300}}};
      TestType found;
      found.bins[0] = 1;
      sumac::parallel_reduce(functor.scratch.requested_in(shape.policy(league)), functor, found);
      CAPTURE(shape.size, shape.vector_length, league);
      CHECK((std::vector(found.bins, found.bins + TestType::count) ==
             binned_items<T>(league * items_per_team, TestType::count)));
    }
  }
}

TEST_CASE("Teams of any shape reduce an array of any length") {
  for (Index const length : {1, 180, 181, 1000, 100000}) {
    for (TeamShape const shape : length < 100000 ? team_shapes() : std::vector<TeamShape>{{0, 1}}) {
      for (int const league : {0, many_teams()}) {
        TeamsIntoArray const functor{length, {{100, 0}}};
        Kokkos::View<double*> const found("bins", length);
        Kokkos::deep_copy(found, 1);
        sumac::parallel_reduce(functor.scratch.requested_in(shape.policy(league)), functor, found);
        CAPTURE(length, shape.size, shape.vector_length, league);
        CHECK((to_vector(found) == binned_items<double>(league * items_per_team, length)));
      }
    }
  }
}

namespace {

struct LanesShareBins {
  using value_type = Index[];
  int value_count;

  KOKKOS_FUNCTION void operator()(Member const& team, Index* bins) const {
    if (team.team_rank() == 0)
      Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, value_count),
                           [&](int b) { bins[b] += b; });
  }
};

struct NoteTeamSize {
  KOKKOS_FUNCTION void operator()(Member const& team, sumac::Max<int>& size) const {
    size.add(team.team_size());
  }
};

}  // namespace

TEST_CASE("The vector lanes of a thread share its array") {
  std::vector<Index> bins(6);
  sumac::parallel_reduce(Teams(10, Kokkos::AUTO, 4), LanesShareBins{6}, bins.data());
  CHECK(bins == std::vector<Index>{0, 10, 20, 30, 40, 50});
}

TEST_CASE("A team size that the user chose is kept, or refused with one that works") {
  int const size = on_gpu ? 96 : std::min(Exec().concurrency(), 2);
  sumac::Max<int> seen;
  sumac::parallel_reduce(Teams(5, size), NoteTeamSize{}, seen);
  CHECK(seen.value() == size);

  // On the host, only later versions of Kokkos limit the scratch.
  if (size == 1 || (!on_gpu && KOKKOS_VERSION < 50100)) return;
  auto const greedy = [](int team_size) {
    return Teams(5, team_size).set_scratch_size(0, Kokkos::PerThread(20000));
  };
  std::string const message =
      error_of([&] { sumac::parallel_reduce("greedy", greedy(size), NoteTeamSize{}, seen); });
  CHECK_THAT(message, ContainsSubstring("\"greedy\"") &&
                          ContainsSubstring("at team size " + std::to_string(size)));
  CHECK(seen.value() == size);
  if (auto const advice = message.find("use team size "); advice != std::string::npos) {
    int const advised = std::stoi(message.substr(advice + 14));
    sumac::parallel_reduce(greedy(advised), NoteTeamSize{}, seen);
    CHECK(seen.value() == advised);
  } else {
    // Only the portable back end on a GPU, where Kokkos sizes whole warps, finds no size.
    CHECK(on_gpu);
    CHECK_THAT(message, ContainsSubstring("no team size fits"));
  }
}
