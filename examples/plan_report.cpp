// SPDX-License-Identifier: BSD-3-Clause

// Asks what Kokkos and Sumac would do with a histogram that teams reduce as an array, and runs it.

#include <Kokkos_Core.hpp>
#include <exception>
#include <iostream>
#include <sumac/sumac.hpp>

namespace {

using Teams = Kokkos::TeamPolicy<>;

struct Histogram {
  using value_type = double[];
  int value_count;

  KOKKOS_FUNCTION void operator()(Teams::member_type const& team, double* bins) const {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, 1000),
                         [&](int i) { bins[i % value_count] += 1; });
  }
};

}  // namespace

int main(int argc, char** argv) try {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  Histogram const histogram{151};
  Kokkos::View<double*> const bins("bins", histogram.value_count);
  int const team_size = Kokkos::min(64, Kokkos::DefaultExecutionSpace().concurrency());
  Teams const teams = Teams(10000, team_size).set_scratch_size(0, Kokkos::PerTeam(4096));

  std::cout << sumac::plan("charge profile", teams, histogram, bins);
  sumac::parallel_reduce("charge profile", teams, histogram, bins);
  double const total = sumac::reduce<sumac::Sum<double>>(teams.space(), bins).value();
  return total == 1e7 ? 0 : 1;
} catch (std::exception const& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
