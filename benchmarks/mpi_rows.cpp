// SPDX-License-Identifier: BSD-3-Clause

// On two ranks, C1 and C2, device Views, where there is a GPU; and C3, host values. On more ranks,
// C4 to C6, accumulators beside MPI's own sum.

#include <benchmark/benchmark.h>
#include <mpi.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <numeric>
#include <random>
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

using Exec = Kokkos::DefaultExecutionSpace;
using Values = Kokkos::View<double*, Exec>;
using sumac::mpi::GpuAware;

void add_view_row(std::string id, std::size_t mebibytes, GpuAware setting,
                  std::vector<bench::Contender> (*peers_for)(Values const&, Values const&)) {
  auto const size = static_cast<bench::Index>(mebibytes << 17);
  Values const send = bench::random_values<double, Exec>(size);
  Values const recv("recv", size);
  auto const with_sumac = [=] {
    sumac::mpi::set_gpu_aware(setting);
    sumac::mpi::allreduce(Exec(), MPI_COMM_WORLD, send, recv, MPI_SUM);
    return 0.0;
  };

  bench::add({.id = std::move(id),
              .work = std::to_string(mebibytes) +
                      (setting == GpuAware::off ? " MiB, staged" : " MiB, direct"),
              .bytes = 8.0 * static_cast<double>(size),
              .sumac = with_sumac,
              .peers = peers_for(send, recv),
              .fixed_calls = std::pair(1, mebibytes == 1 ? 31 : 3),
              .take_result = [=] { return bench::take_sum(recv); }});
}

std::vector<bench::Contender> mirrors(Values const& send, Values const& recv) {
  auto const through = [=](auto const& mirror) {
    Kokkos::deep_copy(mirror, send);
    MPI_Allreduce(MPI_IN_PLACE, mirror.data(), static_cast<int>(mirror.size()), MPI_DOUBLE, MPI_SUM,
                  MPI_COMM_WORLD);
    Kokkos::deep_copy(recv, mirror);
    return 0.0;
  };
  return {
      {"a new mirror",
       [=] { return through(Kokkos::create_mirror_view(Kokkos::WithoutInitializing, send)); },
       send.size() > 1 << 17 ? 2.5 : 1.5},
      {"a kept mirror", [=, kept = Kokkos::create_mirror_view(send)] { return through(kept); }}};
}

std::vector<bench::Contender> raw_call(Values const& send, Values const& recv) {
  auto const call = [=] {
    Exec().fence();
    MPI_Allreduce(send.data(), recv.data(), static_cast<int>(send.size()), MPI_DOUBLE, MPI_SUM,
                  MPI_COMM_WORLD);
    return 0.0;
  };
  return {{"MPI_Allreduce", call, bench::parity}};
}

void add_view_rows() {
  if (Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible) return;
  bool const direct = sumac::mpi::gpu_support().direct;
  for (std::size_t const mebibytes : {1, 64}) {
    add_view_row("C1", mebibytes, GpuAware::off, mirrors);
    if (direct) add_view_row("C2", mebibytes, GpuAware::on, raw_call);
  }
}

void add_value_rows(int rank) {
  double const mine = 0.37 + 0.21 * rank;
  bench::add({.id = "C3",
              .work = "one double",
              .bytes = 8,
              .sumac = [=] { return one_double_with_sumac(mine); },
              .peers = {{.name = "MPI_Allreduce",
                         .call = [=] { return one_double_by_hand(mine); },
                         .allowance = 0.5}},
              .fixed_calls = calls_and_samples});
  bench::add(
      {.id = "C3",
       .work = "4 sums, 2 minima and 2 locations",
       .bytes = 64,
       .sumac = [=] { return mix_with_sumac(mine, rank); },
       .peers = {{"one MPI_Allreduce for each kind", [=] { return mix_by_hand(mine, rank); }, 1}},
       .fixed_calls = calls_and_samples});
}

/// A quarter are negative.
double spread_over(int binades, std::mt19937_64& random) {
  double const fraction = std::uniform_real_distribution(1.0, 2.0)(random);
  double const x = std::ldexp(fraction, -static_cast<int>(random() % binades));
  return random() % 4 == 0 ? -x : x;
}

/// The peer is timed with MPI_SUM, and gives the result to check with the op that suits the row.
template <class A>
void add_element_row(char const* id, std::string const& name, int rank, int binades, MPI_Op alike,
                     double goal) {
  constexpr int size = 1 << 17;
  auto const send = std::make_shared<std::vector<double>>(size);
  auto const recv = std::make_shared<std::vector<double>>(size);
  std::mt19937_64 random(rank);
  for (double& x : *send) x = spread_over(binades, random);
  auto const by_mpi = [=](MPI_Op op) {
    MPI_Allreduce(send->data(), recv->data(), size, MPI_DOUBLE, op, MPI_COMM_WORLD);
    return recv->back();
  };
  double const expected = by_mpi(alike);
  bench::add({.id = id,
              .work = name,
              .bytes = 8.0 * size,
              .sumac =
                  [=] {
                    sumac::mpi::allreduce(MPI_COMM_WORLD, *send, *recv, A());
                    return recv->back();
                  },
              .peers = {{"MPI_Allreduce", [=] { return by_mpi(MPI_SUM), expected; }, goal}},
              .fixed_calls = std::pair(1, 7)});
}

using Exact = sumac::ExactSum<double>;

template <int Count>
void add_exact_row(std::string const& name, int rank, int binades, double goal) {
  Kokkos::Array<Exact, Count> exact;
  std::array<double, Count> plain{};
  std::mt19937_64 random(rank);
  for (int term = 0; term < 1000 * Count; ++term) {
    double const x = spread_over(binades, random);
    exact[term % Count].add(x);
    plain[term % Count] += x;
  }
  auto const with_sumac = [=] {
    auto sums = exact;
    sumac::mpi::allreduce(MPI_COMM_WORLD, sums);
    double total = 0;
    for (int k = 0; k < Count; ++k) total += sums[k].value();
    return total;
  };
  auto const by_hand = [=] {
    auto sums = plain;
    MPI_Allreduce(MPI_IN_PLACE, sums.data(), Count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return std::reduce(sums.begin(), sums.end());
  };
  bench::add({.id = "C4",
              .work = name,
              .bytes = 8 * Count,
              .sumac = with_sumac,
              .peers = {{"MPI_Allreduce", by_hand, goal}},
              .fixed_calls = calls_and_samples});
}

void add_many_rank_rows(int rank) {
  add_exact_row<1>("one ExactSum", rank, 40, 0.55);
  add_exact_row<1>("one ExactSum, 400 binades", rank, 400, 0.55);
  add_exact_row<5>("five ExactSums", rank, 40, 0);
  add_exact_row<1>("one ExactSum, 1,000 binades", rank, 1000, 0);
  add_element_row<sumac::Max<double>>("C5", "1 MiB with Max", rank, 40, MPI_MAX, 0.7);
  add_element_row<Exact>("C6", "1 MiB with ExactSum, 40 binades", rank, 40, MPI_SUM, 0.1);
  add_element_row<Exact>("C6", "1 MiB with ExactSum, 400 binades", rank, 400, MPI_SUM, 0);
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): an error should end the benchmark
int main(int argc, char** argv) {
  // First, because Open MPI's CUDA transport starts only if a CUDA context exists.
  Kokkos::ScopeGuard const kokkos(argc, argv);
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
  bench::describe_build();
  benchmark::AddCustomContext("mpi", sumac::mpi::gpu_support().library);

  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (ranks <= 2) {
    add_view_rows();
    add_value_rows(rank);
  } else {
    benchmark::AddCustomContext("ranks", std::to_string(ranks));
    add_many_rank_rows(rank);
  }
  benchmark::RunSpecifiedBenchmarks();
  // The rows hold Views, which must go before Kokkos does.
  benchmark::ClearRegisteredBenchmarks();
  MPI_Finalize();
}
