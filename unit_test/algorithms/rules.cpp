// SPDX-License-Identifier: BSD-3-Clause

// What every call promises about instances, fences, allocations, bits and Kokkos Tools.

#include <algorithm>
#include <functional>
#include <sumac/sumac.hpp>
#include <thread>

#include "../support/common.hpp"
#include "../support/reducers.hpp"
#include "../support/tools.hpp"

using namespace test;

namespace {

struct AddValues {
  Kokkos::View<double*> values;

  KOKKOS_FUNCTION double operator()(Index i) const { return values(i); }
  KOKKOS_FUNCTION void operator()(Index i, double& sum) const { sum += values(i); }
  KOKKOS_FUNCTION void operator()(Index i, double& sum, sumac::Moments<double>& moments) const {
    sum += values(i);
    moments.add(values(i));
  }
  KOKKOS_FUNCTION void operator()(Index row, Index column, double& sum) const {
    sum += values(100 * row + column);
  }
  KOKKOS_FUNCTION void operator()(Member const& team, double& sum) const {
    if (team.team_rank() == 0) sum += values(team.league_rank());
  }
};

Exec new_instance() { return Kokkos::Experimental::partition_space(Exec(), std::vector{1})[0]; }

/// Each kind of call on one instance, with its results on the host or on the device.
struct Calls {
  static constexpr Index size = 100000;
  static constexpr char const* label = "a label too long for a small string";

  Exec exec = new_instance();
  AddValues add{to_device(random_reals(5, size))};
  double sum = 0;
  sumac::Moments<double> moments;
  Kokkos::View<double> device_sum{"sum"};
  Kokkos::View<sumac::Moments<double>> device_moments{"moments"};
  Kokkos::View<double*> device_bins{"bins", 1000};
  Range range{exec, 0, size};
  MDRange<2> box{exec, {0, 0}, {size / 100, 100}};
  Teams teams{exec, 1000, Kokkos::AUTO};

  std::vector<std::function<void()>> into_host() {
    return {
        [this] { sumac::parallel_reduce(label, range, add, sum); },
        [this] { sumac::parallel_reduce(label, box, add, sum); },
        [this] { sumac::parallel_reduce(label, teams, add, sum); },
        [this] {
          sumac::parallel_reduce(label, range, add, device_sum, moments), sum = moments.variance();
        },
        [this] { sum = sumac::transform_reduce<sumac::Sum<double>>(label, range, add).value(); },
        [this] { sum = sumac::reduce<sumac::Sum<double>>(label, exec, add.values).value(); }};
  }

  std::vector<std::function<void()>> into_device() {
    return {[this] { sumac::parallel_reduce(label, range, add, device_sum); },
            [this] { sumac::parallel_reduce(label, box, add, device_sum); },
            [this] { sumac::parallel_reduce(label, teams, add, device_sum); },
            [this] {
              sumac::parallel_reduce(label, range, add,
                                     Kokkos::Sum<double, Exec::memory_space>(device_sum));
            },
            [this] { sumac::parallel_reduce(label, range, Histogram{1000}, device_bins); }};
  }

  std::vector<std::function<void()>> all() {
    auto calls = into_host();
    std::ranges::move(into_device(), std::back_inserter(calls));
    return calls;
  }
};

}  // namespace

TEST_CASE("A warm call is one labelled kernel on the caller's instance, and allocates nothing") {
  Calls calls;
  std::uint32_t const instance = Kokkos::Tools::Experimental::device_id(calls.exec);
  auto const own_fence = events_of([&] { calls.exec.fence(); }).fenced_instances.at(0);
  int number = 0;
  for (auto const& call : calls.all()) {
    CAPTURE(number++);
    call();
    Events const seen = events_of(call);
    CHECK(seen.kernels == std::vector<std::string>{Calls::label});
    CHECK(seen.kernel_instances == std::vector{instance});
    CHECK(seen.unclosed == 0);
    CHECK(seen.allocations == 0);
    CHECK(seen.fenced_instances.size() <= 1);
    for (auto const fenced : seen.fenced_instances)
      CHECK((fenced == instance || fenced == own_fence));
  }
  calls.exec.fence();
}

// Teams on the host are left out: they run in Kokkos's parallel_reduce, which builds a string.
TEST_CASE("A warm call does not touch the heap") {
  Calls calls;
#if !defined(KOKKOS_ENABLE_CUDA) || defined(SUMAC_USE_PORTABLE_BACKEND)
  if (on_gpu) SKIP("Kokkos's copies, and HIP's and SYCL's runtimes, may allocate");
#endif
  auto const lambda = KOKKOS_LAMBDA(Index i, double& sum) { sum += static_cast<double>(i); };
  auto const call_all = [&] {
    sumac::parallel_reduce(Calls::label, calls.range, lambda, calls.sum);
    sumac::parallel_reduce(Calls::label, calls.box, calls.add, calls.device_sum);
    if (on_gpu) sumac::parallel_reduce(Calls::label, calls.teams, calls.add, calls.sum);
    sumac::parallel_reduce(Calls::label, calls.range, calls.add, calls.device_sum, calls.moments);
    calls.moments =
        sumac::reduce<sumac::Moments<double>>(Calls::label, calls.exec, calls.add.values);
  };
  call_all();
  auto const before = heap_allocations();
  call_all();
  auto const after = heap_allocations();
  CHECK(after == before);
}

TEST_CASE("A warm call with its results on the device does not fence") {
  Calls calls;
  auto non_blocking = calls.into_device();
  // After several results in memory that the host can read, Kokkos fences too.
  if (on_gpu) {
    non_blocking.emplace_back([&] {
      sumac::parallel_reduce(calls.range, calls.add, calls.device_sum, calls.device_moments);
    });
  }
  for (auto const& call : non_blocking) {
    call();
    CHECK(events_of(call).fenced_instances.empty());
  }
  calls.exec.fence();
}

TEST_CASE("A call without a label is still named") {
  double sum = 0;
  AddValues const add{to_device<double>({1, 2})};
  CHECK(events_of([&] { sumac::parallel_reduce(2, add, sum); }).kernels ==
        std::vector<std::string>{"sumac::parallel_reduce"});
}

TEST_CASE("The same call gives the same bits every time") {
  Calls calls;
  for (auto const& call : calls.into_host()) {
    call();
    double const first = calls.sum;
    for (int repeat = 0; repeat < 20; ++repeat) {
      call();
      REQUIRE(bits(calls.sum) == bits(first));
    }
  }
}

TEST_CASE("The workspace does not grow with the input") {
  Exec const exec = new_instance();
  std::vector<double> bins(1000);
  auto const allocated_for = [&](Index size) {
    return events_of(
               [&] { sumac::parallel_reduce(Range(exec, 0, size), Histogram{1000}, bins.data()); })
        .allocated_bytes;
  };
  CHECK(allocated_for(1'000'000) <= std::uint64_t{64} << 20);
  CHECK(allocated_for(10'000'000) == 0);
}

TEST_CASE("The functor's other writes are visible when a result on the host is") {
  Kokkos::View<Index*, Kokkos::SharedHostPinnedSpace> const written("written", 100000);
  for (Index round = 1; round <= 20; ++round) {
    Index count = 0;
    sumac::parallel_reduce(
        written.size(),
        KOKKOS_LAMBDA(Index i, Index & c) {
          written(i) = round;
          ++c;
        },
        count);
    REQUIRE(std::count(written.data(), written.data() + count, round) == 100000);
  }
}

namespace {

struct AddItemsFrom {
  Index offset;
  KOKKOS_FUNCTION void operator()(Index i, Index& sum) const { sum += item(offset + i); }
};

/// Queues reductions into device Views between blocking ones, and counts the wrong answers.
int wrong_answers(Exec const& exec, Index offset, Kokkos::View<Index*> const& queued) {
  int wrong = 0;
  for (Index round = 0; round < queued.extent_int(0); ++round) {
    Range const range(exec, 0, 3000 + round);
    Index sum = 0;
    sumac::parallel_reduce(range, AddItemsFrom{-offset}, Kokkos::subview(queued, round));
    sumac::parallel_reduce(range, AddItemsFrom{offset}, sum);
    wrong += sum != item_sum(offset, offset + 3000 + round) ? 1 : 0;
  }
  return wrong;
}

}  // namespace

TEST_CASE("Host threads may share an instance, or each have their own") {
  Exec const shared = new_instance();
  std::vector<Exec> const instances{shared, shared, shared, new_instance(), new_instance()};
  std::vector<Kokkos::View<Index*>> queued;
  std::generate_n(std::back_inserter(queued), instances.size(),
                  [] { return Kokkos::View<Index*>("queued", 30); });
  Kokkos::fence();

  std::vector<int> wrong(instances.size(), -1);
  {
    std::vector<std::jthread> threads;
    for (Index t = 0; t < std::ssize(instances); ++t) {
      threads.emplace_back([&, t] { wrong[t] = wrong_answers(instances[t], t, queued[t]); });
    }
  }
  CHECK(wrong == std::vector(instances.size(), 0));
  for (Index t = 0; t < std::ssize(instances); ++t) {
    auto const sums = to_vector(queued[t]);
    for (Index round = 0; round < 30; ++round)
      REQUIRE(sums[round] == item_sum(-t, -t + 3000 + round));
  }
}

#ifdef KOKKOS_ENABLE_CUDA
// Not for compute-sanitizer, which runs one kernel at a time.
TEST_CASE("A call returns while another stream is busy, and a device result before its own is done",
          "[concurrent]") {
  Exec const busy = new_instance();
  Exec const free = new_instance();
  Kokkos::View<int, Kokkos::SharedHostPinnedSpace> const gate("gate");
  Kokkos::View<Index> const queued("queued");
  Index sum = 0;
  for (int const open_from_the_start : {1, 0}) {
    gate() = open_from_the_start;
    // Held until the host opens the gate, which it can do only if both calls return.
    Kokkos::parallel_for(
        Range(busy, 0, 1), KOKKOS_LAMBDA(Index) {
          while (*static_cast<int volatile*>(gate.data()) == 0) {
          }
        });
    sumac::parallel_reduce(Range(busy, 0, 5000), AddItemsFrom{0}, queued);
    sumac::parallel_reduce(Range(free, 0, 5000), AddItemsFrom{0}, sum);
    gate() = 1;
    busy.fence();
  }
  CHECK(sum == item_sum(0, 5000));
  CHECK(to_host(queued)() == sum);
}
#endif
