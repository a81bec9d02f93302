// SPDX-License-Identifier: BSD-3-Clause

// Runs of equal keys: N3, beside CUB.

#include <cuda/std/functional>

#include "cub_call.hpp"
#include "many_outputs.hpp"

namespace bench {
namespace {

/// With the count left on the device, and outputs as long as the number of runs.
void add_key_row(Values const& x, int length) {
  constexpr int items = 1 << 26;
  int const runs = (items + length - 1) / length;
  Kokkos::View<int*, Space> const keys("keys", items);
  Kokkos::parallel_for(
      Indices(0, items), KOKKOS_LAMBDA(Index i) { keys(i) = static_cast<int>(i / length); });
  Kokkos::View<int*, Space> const run_keys("run keys", runs);
  Kokkos::View<Index, Space> const count("count");
  Values const out("out", runs);

  auto const with_cub = [=](void* storage, std::size_t& bytes) {
    cub::DeviceReduce::ReduceByKey(storage, bytes, keys.data(), run_keys.data(), x.data(),
                                   out.data(), count.data(), cuda::std::plus<>(), items,
                                   Space().cuda_stream());
  };
  add({.id = "N3",
       .work = "by key, runs of " + std::to_string(length),
       .bytes = 12.0 * items,
       .sumac = fenced(
           [=] { sumac::reduce_by_key<Sum>(Space(), keys, Element{x}, run_keys, out, count); }),
       .peers = {{"CUB by key", with_storage(with_cub), 0.85}},
       .take_result = [out] { return take_outputs(out); }});
}

}  // namespace

void add_key_rows(Values const& x) {
  for (int const length : {4, 1000}) add_key_row(x, length);
}

}  // namespace bench
