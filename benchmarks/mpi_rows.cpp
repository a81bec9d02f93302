// C3: small collectives on host values. Run on two ranks.

#include <benchmark/benchmark.h>
#include <mpi.h>

#include <algorithm>
#include <sumac/mpi.hpp>

#include "harness.hpp"

namespace {

constexpr std::pair calls_and_samples{20, 500};

double one_double_with_sumac(double mine) {
  sumac::Sum<double> sum;
  sum.add(mine);
  sumac::mpi::allreduce(MPI_COMM_WORLD, sum);
  return sum.value();
}

double one_double_by_hand(double mine) {
  MPI_Allreduce(MPI_IN_PLACE, &mine, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return mine;
}

double mix_with_sumac(double mine, int rank) {
  sumac::Sum<double> sums[4];
  sumac::Min<double> minima[2];
  sumac::MinLoc<double> located[2];
  for (int k = 0; k < 4; ++k) sums[k].add(mine + k);
  for (int k = 0; k < 2; ++k) {
    minima[k].add(mine + k);
    located[k].add(-mine - k, rank);
  }
  sumac::mpi::allreduce(MPI_COMM_WORLD, sums[0], sums[1], sums[2], sums[3], minima[0], minima[1],
                        located[0], located[1]);
  return sums[0].value() + sums[1].value() + sums[2].value() + sums[3].value() + minima[0].value() +
         minima[1].value() + static_cast<double>(located[0].location() + located[1].location());
}

double mix_by_hand(double mine, int rank) {
  double sums[4] = {mine, mine + 1, mine + 2, mine + 3};
  double minima[2] = {mine, mine + 1};
  struct {
    double value;
    int location;
  } located[2] = {{-mine, rank}, {-mine - 1, rank}};
  MPI_Allreduce(MPI_IN_PLACE, sums, 4, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, minima, 2, MPI_DOUBLE, MPI_MIN, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, located, 2, MPI_DOUBLE_INT, MPI_MINLOC, MPI_COMM_WORLD);
  return sums[0] + sums[1] + sums[2] + sums[3] + minima[0] + minima[1] + located[0].location +
         located[1].location;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank != 0) {
    // Only the first rank writes the results.
    auto const names_output = [](std::string_view argument) {
      return argument.starts_with("--benchmark_out");
    };
    argc = static_cast<int>(std::remove_if(argv, argv + argc, names_output) - argv);
  }
  benchmark::Initialize(&argc, argv);
  benchmark::AddCustomContext("mpi", sumac::mpi::gpu_support().library);

  double const mine = 0.37 + 0.21 * rank;
  bench::add({.id = "C3",
              .work = "one double",
              .bytes = 8,
              .sumac = [=] { return one_double_with_sumac(mine); },
              .peers = {{.name = "MPI_Allreduce",
                         .call = [=] { return one_double_by_hand(mine); },
                         .allowance = 0.3}},
              .fixed_calls = calls_and_samples});
  bench::add(
      {.id = "C3",
       .work = "4 sums, 2 minima and 2 locations",
       .bytes = 64,
       .sumac = [=] { return mix_with_sumac(mine, rank); },
       .peers = {{"one MPI_Allreduce for each kind", [=] { return mix_by_hand(mine, rank); }, 1}},
       .fixed_calls = calls_and_samples});
  benchmark::RunSpecifiedBenchmarks();
  MPI_Finalize();
}
