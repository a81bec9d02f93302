#include <sumac/sumac.hpp>

#include "support/common.hpp"
#include "support/reducers.hpp"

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

TEST_CASE("Teams reduce an array") {
  Histogram const histogram{20};
  for (int const league : {0, 777}) {
    std::vector<double> bins(20, 1);
    sumac::parallel_reduce(Teams(league, on_gpu ? 32 : 1), histogram, bins.data());
    CHECK(bins == histogram.expected(league));
  }
}
