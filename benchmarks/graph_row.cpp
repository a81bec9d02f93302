// SPDX-License-Identifier: BSD-3-Clause

#include <memory>
#include <stdexcept>

#include "library_sum.hpp"
#include "rows.hpp"
#include "workloads.hpp"

namespace bench {
namespace {

void require_success(cudaError_t code) {
  if (code != cudaSuccess) throw std::runtime_error(cudaGetErrorString(code));
}

}  // namespace

/// A chain of small reductions into device memory, as in a solver.
void add_graph_row(Values const& x) {
  constexpr int calls = 20;
  constexpr Index size = 10000;
  Exec const exec = Kokkos::Experimental::partition_space(Exec(), std::vector{1})[0];
  Values const sums("sums", calls);
  auto const launch = [=] {
    for (int k = 0; k < calls; ++k)
      sumac::parallel_reduce(Range(exec, k * size, (k + 1) * size), AddElements<Values>{x},
                             Kokkos::subview(sums, k));
  };
  Kokkos::fence();
  launch();  // Only a warm call can be captured.
  exec.fence();

  cudaGraph_t graph = nullptr;
  require_success(cudaStreamBeginCapture(exec.cuda_stream(), cudaStreamCaptureModeGlobal));
  launch();
  require_success(cudaStreamEndCapture(exec.cuda_stream(), &graph));
  cudaGraphExec_t executable = nullptr;
  require_success(cudaGraphInstantiateWithFlags(&executable, graph, 0));
  cudaGraphDestroy(graph);
  std::shared_ptr<CUgraphExec_st> const chain(executable, cudaGraphExecDestroy);

  auto const replayed = [=] {
    require_success(cudaGraphLaunch(chain.get(), exec.cuda_stream()));
    exec.fence();
    return 0.0;
  };
  auto const launched = [=] {
    launch();
    exec.fence();
    return 0.0;
  };
  add({.id = "G1",
       .work = "20 sums of 10,000, from a CUDA graph",
       .bytes = 8.0 * calls * size,
       .sumac = replayed,
       .peers = {{"the same calls launched", launched, 1}},
       .take_result = [sums] { return take_sum(sums); }});
}

}  // namespace bench
