// SPDX-License-Identifier: BSD-3-Clause

// Calls that are captured in a graph.

#include <Kokkos_Core.hpp>

#ifdef KOKKOS_ENABLE_CUDA

#include <algorithm>
#include <list>
#include <sumac/sumac.hpp>

#include "../support/common.hpp"
#include "../support/reducers.hpp"
#include "../support/scan_work.hpp"
#include "../support/thrown.hpp"
#include "../support/tools.hpp"

using namespace test;

namespace {

void succeed(cudaError_t code) {
  if (code != cudaSuccess) throw std::runtime_error(cudaGetErrorString(code));
}

class Graph {
 public:
  template <class Calls>
  Graph(Exec const& exec, Calls const& calls) : exec_(exec) {
    succeed(cudaStreamBeginCapture(exec.cuda_stream(), cudaStreamCaptureModeGlobal));
    CHECK_NOTHROW(calls());
    cudaGraph_t graph = nullptr;
    succeed(cudaStreamEndCapture(exec.cuda_stream(), &graph));
    succeed(cudaGraphInstantiate(&replayable_, graph));
    cudaGraphDestroy(graph);
  }
  Graph(Graph const&) = delete;
  Graph& operator=(Graph const&) = delete;
  ~Graph() { cudaGraphExecDestroy(replayable_); }

  void launch() const { succeed(cudaGraphLaunch(replayable_, exec_.cuda_stream())); }

  void replay() const {
    launch();
    exec_.fence();
  }

 private:
  Exec exec_;
  cudaGraphExec_t replayable_ = nullptr;
};

struct Scaled {
  Kokkos::View<Index> factor;
  KOKKOS_FUNCTION Index operator()(Index i) const { return factor() * item(i); }
  KOKKOS_FUNCTION void operator()(Index i, Index& sum) const { sum += (*this)(i); }
  KOKKOS_FUNCTION void operator()(Member const& team, Index& sum) const {
    if (team.team_rank() == 0) sum += (*this)(team.league_rank());
  }
};

struct Linger {
  KOKKOS_FUNCTION void operator()(Index) const {
    KOKKOS_IF_ON_DEVICE((for (long long const start = clock64(); clock64() - start < 1'500'000;){}))
  }
};

struct InFirstBin {
  Scaled scaled;
  KOKKOS_FUNCTION Kokkos::pair<int, Index> operator()(Index i) const { return {0, scaled(i)}; }
};

/// Too large for a kernel's arguments.
struct Bulky {
  Scaled scaled;
  Kokkos::Array<Index, 1000> weights;
  KOKKOS_FUNCTION void operator()(Index i, Index& sum) const {
    sum += weights[i % 1000] * scaled(i);
  }
};

Exec new_instance() { return Kokkos::Experimental::partition_space(Exec(), std::vector{1})[0]; }

using Total = sumac::Sum<Index>;

}  // namespace

TEST_CASE("Warm calls replay for as long as their graph lives") {
  constexpr Index size = 100000;
  Exec const exec = new_instance();
  Scaled const scaled{Kokkos::View<Index>("factor")};
  Kokkos::View<Index*> const out("out", 9);
  Kokkos::View<int*> const keys("keys", size);
  Kokkos::View<int*> const run_keys("run keys", 1);
  auto const offsets = to_device<Index>({0, size});
  auto const one = [&](int k) { return Kokkos::subview(out, std::pair(k, k + 1)); };
  auto const calls = [&] {
    Range const range(exec, 0, size);
    sumac::parallel_reduce(range, scaled, Kokkos::subview(out, 0));
    sumac::parallel_reduce(Teams(exec, size, 32), scaled, Kokkos::subview(out, 1));
    for (int const k : {2, 3}) {
      Bulky bulky{scaled, {}};
      std::fill_n(bulky.weights.data(), 1000, k);
      sumac::parallel_reduce(range, bulky, Kokkos::subview(out, k));
    }
    sumac::reduce_bins<Total>(range, InFirstBin{scaled}, one(4), Kokkos::subview(out, 7));
    sumac::reduce_segments<Total>(exec, offsets, scaled, one(5));
    sumac::reduce_by_key<Total>(exec, keys, scaled, run_keys, one(6), Kokkos::subview(out, 8));
  };
  Kokkos::fence();
  calls();
  Graph const first(exec, calls);
  Graph const second(exec, calls);

  std::vector<double> wide(2000);
  for (Index factor = 1; factor <= 3; ++factor) {
    // Larger than any call before, so the instance's own workspace grows.
    sumac::parallel_reduce(Range(exec, 0, size), Histogram{static_cast<unsigned>(600 * factor)},
                           wide.data());
    Kokkos::deep_copy(scaled.factor, factor);
    Kokkos::deep_copy(out, -1);
    (factor == 2 ? second : first).replay();
    Index const sum = factor * item_sum(0, size);
    CHECK(to_vector(out) == std::vector<Index>{sum, sum, 2 * sum, 3 * sum, sum, sum, sum, 0, 1});
  }

  Kokkos::deep_copy(offsets, to_device<Index>({5, 0}));
  first.replay();
  CHECK_THAT(error_of([&] { sumac::fence(exec); }), ContainsSubstring("the offsets decrease"));

  Kokkos::deep_copy(offsets, to_device<Index>({0, 5}));
  first.replay();
  CHECK(to_vector(out)[5] == 3 * item_sum(0, 5));
}

TEST_CASE("Scans replay from a graph, and end while other streams fill the device",
          "[concurrent]") {
  constexpr Index size = 3'000'017;
  auto const expected = serial_scan<sumac::Sum<Index>>(0, size);
  std::vector<Exec> instances;
  std::vector<AddPrefixes<Index>> functors;
  std::list<Graph> graphs;
  for (int k = 0; k < 4; ++k) {
    Exec const& exec = instances.emplace_back(new_instance());
    auto const& functor = functors.emplace_back(Kokkos::View<Index*>("out", size));
    Kokkos::fence();
    auto const scan = [&] { sumac::parallel_scan(Range(exec, 0, size), functor); };
    scan();
    graphs.emplace_back(exec, scan);
  }
  Exec const other = new_instance();
  for (int round = 0; round < 20; ++round) {
    // More blocks than fit, which hold their places for a millisecond.
    Kokkos::parallel_for(Range(other, 0, other.concurrency() * (round % 4 + 1) / 2), Linger{});
    for (Graph const& graph : graphs) graph.launch();
  }
  Kokkos::fence();
  for (auto const& functor : functors)
    CHECK(std::ranges::equal(to_vector(functor.out), slice(expected, 0, size), {}, {},
                             [](Index x) { return 21 * x; }));
}

TEST_CASE("A Scatter's step and group_by replay from a graph, errors included") {
  constexpr Index size = 100000;
  Exec const exec = new_instance();
  Kokkos::View<Index> const multiplier("multiplier");
  Kokkos::View<double*> const out("out", 7);
  Kokkos::View<int*> const offsets("offsets", 1001);
  Kokkos::View<int*> const order("order", size);
  sumac::Scatter const scatter("replayed", exec, out);
  auto const add = KOKKOS_LAMBDA(Index i) { scatter.access()(i % 7) += multiplier() * item(i); };
  auto const key = KOKKOS_LAMBDA(Index i) { return (i + multiplier()) % 1000; };
  auto const calls = [&] {
    Kokkos::parallel_for(Range(exec, 0, size), add);
    scatter.collect(out);
    sumac::group_by(Range(exec, 0, size), key, offsets, order);
  };
  Kokkos::fence();
  calls();
  Graph const graph(exec, calls);

  Kokkos::deep_copy(multiplier, Index{1} << 40);
  graph.replay();
  CHECK_THAT(error_of([&] { sumac::fence(exec); }),
             ContainsSubstring("\"replayed\": an item reaches"));
  for (int factor = 1; factor <= 3; ++factor) {
    Kokkos::deep_copy(multiplier, factor);
    graph.replay();
    std::vector<double> expected(7);
    for (Index i = 0; i < size; ++i) expected[i % 7] += static_cast<double>(factor * item(i));
    CHECK(to_vector(out) == expected);
    CHECK((to_vector(offsets)[1] == 100 && to_vector(order)[1] == 2000 - factor));
  }
}

TEST_CASE("A graph's workspace goes with the graph") {
  Exec const exec = new_instance();
  Scaled const scaled{Kokkos::View<Index>("factor")};
  Kokkos::View<Index*> const bins("bins", 1 << 20);
  auto const call = [&] {
    sumac::reduce_bins<Total>(Range(exec, 0, 10), InFirstBin{scaled}, bins);
  };
  Kokkos::fence();
  call();
  Events const seen = events_of(
      [&] {
        for (int round = 0; round < 50; ++round) Graph(exec, call).replay();
        call();
      },
      false);
  CHECK(seen.allocated_bytes >= 50 * 8 * bins.size());
  // CUDA says in its own time that a graph has gone.
  CHECK(seen.kept_workspace_bytes <= 5 * 8 * bins.extent_int(0));
  exec.fence();
}

TEST_CASE("A call that waits cannot be captured, and leaves the capture sound") {
  Exec const exec = new_instance();
  Scaled const scaled{Kokkos::View<Index>("factor")};
  Kokkos::deep_copy(scaled.factor, 1);
  Kokkos::View<Index*> const on_device("on device", 1);
  Kokkos::View<Index*, Kokkos::HostSpace> const on_host("on host", 1);
  Range const range(exec, 0, 100);
  Index sum = 7;
  auto const sound = [&] { sumac::parallel_reduce(range, scaled, Kokkos::subview(on_device, 0)); };
  sound();
  Graph const graph(exec, [&] {
    auto const refused = ContainsSubstring("\"waits\": the stream is being captured");
    CHECK_THAT(error_of([&] { sumac::parallel_reduce("waits", range, scaled, sum); }), refused);
    CHECK_THAT(
        error_of([&] { sumac::reduce_bins<Total>("waits", range, InFirstBin{scaled}, on_host); }),
        refused);
    sound();
    CHECK_THAT(error_of([&] {
                 sumac::reduce_bins<Total>("waits", Range(exec, 0, 1), InFirstBin{scaled},
                                           on_device, sum);
               }),
               refused);
  });
  Kokkos::deep_copy(on_device, 0);
  graph.replay();
  CHECK(to_vector(on_device)[0] == item_sum(0, 100));
  CHECK(sum == 7);
}

TEST_CASE("Each replay of a graph raises its late error anew") {
  Exec const exec = Kokkos::Experimental::partition_space(Exec(), std::vector{1})[0];
  Scaled const scaled{Kokkos::View<Index>("factor")};
  Kokkos::View<Index*> const no_bins("no_bins", 0);
  auto const fill = [&] {
    sumac::reduce_bins<Total>("replayed", Range(exec, 0, 3), InFirstBin{scaled}, no_bins);
  };
  auto const is_refusal = ContainsSubstring("\"replayed\": 3 items lie outside");
  fill();
  CHECK_THAT(error_of([&] { sumac::fence(exec); }), is_refusal);

  Graph const graph(exec, fill);
  sumac::fence(exec);
  for (int replay = 0; replay < 2; ++replay) {
    graph.replay();
    CHECK_THAT(error_of([&] { sumac::fence(exec); }), is_refusal);
  }
}

TEST_CASE("A workspace outlives the stream that used it") {
  Scaled const scaled{Kokkos::View<Index>("factor")};
  Kokkos::deep_copy(scaled.factor, 1);
  for (Index round = 1; round <= 12; ++round) {
    Kokkos::View<Index*> const bins("bins", round << 19);
    Kokkos::fence();
    cudaStream_t stream = nullptr;
    succeed(cudaStreamCreate(&stream));
    sumac::reduce_bins<Total>(Range(Exec(stream), 0, round), InFirstBin{scaled}, bins);
    succeed(cudaStreamDestroy(stream));
    CHECK(to_host(Kokkos::subview(bins, 0))() == item_sum(0, round));
  }
}

#elif defined(KOKKOS_ENABLE_SYCL) && defined(SYCL_EXT_ONEAPI_GRAPH)

#include <sumac/sumac.hpp>

#include "../support/common.hpp"
#include "../support/thrown.hpp"

using namespace test;

TEST_CASE("A call on a queue that is being recorded is refused") {
  Exec const exec = Kokkos::Experimental::partition_space(Exec(), 1, 1)[0];
  auto const count = KOKKOS_LAMBDA(Index, Index & sum) { ++sum; };
  Kokkos::View<Index> const on_device("count");
  Index on_host = 0;
  auto const into = [&](auto& result) {
    sumac::parallel_reduce(Range(exec, 0, 1000), count, result);
  };
  into(on_device);
  exec.fence();

  sycl::queue& queue = exec.sycl_queue();
  sycl::ext::oneapi::experimental::command_graph graph(queue.get_context(), queue.get_device());
  graph.begin_recording(queue);
  CHECK_THAT(error_of([&] { into(on_device); }), ContainsSubstring("captured in a graph"));
  CHECK_THAT(error_of([&] { into(on_host); }), ContainsSubstring("captured in a graph"));
  graph.end_recording();
  CHECK(graph.get_nodes().empty());
  into(on_host);
  CHECK(on_host == 1000);
}

#endif
