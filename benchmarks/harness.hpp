// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A row is a piece of work done by Sumac and by its peers. Google Benchmark runs the contenders in
// turn, several rounds over, so that drift in the machine reaches all alike. report.py turns the
// medians into ratios.

#include <benchmark/benchmark.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <sumac/sumac.hpp>
#include <utility>
#include <vector>

namespace bench {

using Index = std::int64_t;

struct Contender {
  /// "Kokkos" is the same call to Kokkos, and "Kokkos: ..." another way to write the work with it.
  /// The manual shows the fastest of those.
  std::string name;
  /// Does the work once, and returns a number that depends on all of its results.
  std::function<double()> call;
  /// The speed that Sumac should reach, as a multiple of this peer's; 0 for no goal.
  double goal = 0;
  /// Set for a yardstick, which does other work: it is compared by bandwidth, and not checked.
  double own_bytes = 0;
  /// The microseconds by which Sumac may be slower than this peer; 0 for no goal.
  double allowance = 0;
};

struct Row {
  std::string id;
  std::string work;
  double bytes;
  std::function<double()> sumac;
  std::vector<Contender> peers;
  double tolerance = 1e-9;
  /// Calls in one sample and samples in one round, where ranks must agree on them.
  std::optional<std::pair<int, int>> fixed_calls = std::nullopt;
  /// For work whose results stay on the device: sums them up, outside the timing, and clears them.
  std::function<double()> take_result = nullptr;

  [[nodiscard]] double result_of(std::function<double()> const& call) const {
    double const returned = call();
    return take_result ? take_result() : returned;
  }
};

inline double seconds_for(std::function<double()> const& call, int calls) {
  auto const start = std::chrono::steady_clock::now();
  for (int i = 0; i < calls; ++i) benchmark::DoNotOptimize(call());
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
}

/// Calls much shorter than a reading of the clock are timed in batches.
inline double median_seconds(Row const& row, std::function<double()> const& call) {
  double const first = seconds_for(call, 1);
  // The check of its result has warmed it up.
  if (first > 0.02 && !row.fixed_calls) return first;
  double const estimate = std::min(first, seconds_for(call, 1));
  int const batch = std::clamp(static_cast<int>(3e-6 / estimate), 1, 100);
  auto const [calls, samples] = row.fixed_calls.value_or(
      std::pair(batch, std::clamp(static_cast<int>(0.01 / (estimate * batch)), 3, 500)));
  std::vector<double> times(samples);
  for (double& time : times) time = seconds_for(call, calls);
  std::nth_element(times.begin(), times.begin() + samples / 2, times.end());
  return times[samples / 2];
}

/// Further rounds for such a peer would take most of a run, and change no conclusion.
inline bool is_far_behind(double seconds, double sumac_seconds) {
  return seconds > 5e-3 && seconds > 5 * sumac_seconds;
}

/// Records the device and the versions, for the head of a file of results.
inline void describe_build() {
  using Exec = Kokkos::DefaultExecutionSpace;
  std::string software = "Kokkos " + std::to_string(KOKKOS_VERSION_MAJOR) + '.' +
                         std::to_string(KOKKOS_VERSION_MINOR) + '.' +
                         std::to_string(KOKKOS_VERSION_PATCH);
#ifdef KOKKOS_ENABLE_CUDA
  benchmark::AddCustomContext("gpu", Exec().cuda_device_prop().name);
  software += ", CUDA " + std::to_string(CUDART_VERSION / 1000) + '.' +
              std::to_string(CUDART_VERSION % 1000 / 10);
#elif defined(KOKKOS_ENABLE_HIP)
  hipDeviceProp_t device{};
  static_cast<void>(hipGetDeviceProperties(&device, Exec().hip_device()));
  benchmark::AddCustomContext("gpu", device.name);
  software +=
      ", HIP " + std::to_string(HIP_VERSION_MAJOR) + '.' + std::to_string(HIP_VERSION_MINOR);
#elif defined(KOKKOS_ENABLE_SYCL)
  benchmark::AddCustomContext(
      "gpu", Exec().sycl_queue().get_device().get_info<sycl::info::device::name>());
  software += " with SYCL";
#else
  benchmark::AddCustomContext("threads", std::to_string(Exec().concurrency()));
  software += std::string(" with ") + Exec::name();
#endif
#ifdef __clang__
  software += ", " __VERSION__;
#else
  software += ", GCC " __VERSION__;
#endif
  benchmark::AddCustomContext("software", software);
}

inline void add(Row added) {
  constexpr int rounds = 9;
  added.peers.insert(added.peers.begin(), {"Sumac", added.sumac});
  auto const row = std::make_shared<Row const>(std::move(added));
  auto const latest = std::make_shared<std::vector<double>>(row->peers.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t place = 0; place < row->peers.size(); ++place) {
      Contender const& contender = row->peers[place];
      bool const checks = (round == 0 || round == rounds - 1) && contender.own_bytes == 0;
      auto const measure = [row, latest, place, checks, &contender](benchmark::State& state) {
        double& seconds = (*latest)[place];
        // Ranks must make the same calls, so they cannot go by their own clocks.
        bool const settled = !row->fixed_calls && is_far_behind(seconds, latest->front());
        if (checks && !settled) {
          // Clears what the timed calls have left, into which a row may merge.
          if (row->take_result) row->take_result();
          double const ours = row->result_of(row->sumac);
          double const theirs = row->result_of(contender.call);
          if (!(std::abs(ours - theirs) <= row->tolerance * std::abs(theirs))) {
            state.SkipWithError("the result differs from Sumac's");
          }
        }
        for ([[maybe_unused]] auto const iteration : state) {
          if (!settled) seconds = median_seconds(*row, contender.call);
          state.SetIterationTime(seconds);
        }
        state.counters["bytes"] = contender.own_bytes > 0 ? contender.own_bytes : row->bytes;
        state.counters["goal"] = contender.goal;
        state.counters["allowance"] = contender.allowance;
      };
      std::string const name = row->id + '|' + row->work + '|' + contender.name + '|';
      // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): Google Benchmark owns it
      benchmark::RegisterBenchmark(name.c_str(), measure)
          ->Iterations(1)
          ->UseManualTime()
          ->Unit(benchmark::kMicrosecond);
    }
  }
}

/// "No call is more than 5% slower than the same call to Kokkos".
inline constexpr double parity = 1 / 1.05;

/// For work whose results stay on the device.
template <class Work>
std::function<double()> fenced(Work const& work) {
  return [work] {
    work();
    Kokkos::DefaultExecutionSpace().fence();
    return 0.0;
  };
}

/// For `Row::take_result`.
template <class View>
double take_sum(View const& view) {
  double const sum =
      sumac::reduce<sumac::Sum<double>>(typename View::execution_space(), view).value();
  Kokkos::deep_copy(view, 0);
  return sum;
}

/// Uniform in [0, 1).
template <class T, class Exec>
Kokkos::View<T*, Exec> random_values(Index size) {
  Kokkos::View<T*, Exec> const values(Kokkos::view_alloc("values", Kokkos::WithoutInitializing),
                                      size);
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>>(0, size), KOKKOS_LAMBDA(Index i) {
        std::uint64_t mixed = (static_cast<std::uint64_t>(i) + 1) * 0x9E3779B97F4A7C15ULL;
        mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9ULL;
        mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EBULL;
        values(i) = static_cast<T>(static_cast<double>(mixed >> 11) * 0x1p-53);
      });
  Kokkos::fence();
  return values;
}

}  // namespace bench
