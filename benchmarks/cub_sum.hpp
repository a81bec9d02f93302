// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <cub/device/device_reduce.cuh>
#include <functional>

#include "harness.hpp"
#include "rows.hpp"

namespace bench {

using Exec = Kokkos::Cuda;
using Range = Kokkos::RangePolicy<Exec>;
inline constexpr Index large = 1 << 28;

enum class CubResult : std::uint8_t { copied_back, written_to_pinned };

/// With its temporary storage and its results allocated beforehand.
template <class T, class Total = T>
std::function<double()> cub_sum(Kokkos::View<T*, Exec> const& x, int size,
                                CubResult route = CubResult::copied_back) {
  Kokkos::View<Total, Exec> const on_device("sum");
  Kokkos::View<Total, Kokkos::SharedHostPinnedSpace> const on_host("sum");
  std::size_t needed = 0;
  cub::DeviceReduce::Sum(nullptr, needed, x.data(), on_device.data(), size);
  Kokkos::View<char*, Exec> const storage("storage", needed);
  return [=, stream = Exec().cuda_stream()] {
    std::size_t bytes = storage.size();
    bool const copy = route == CubResult::copied_back;
    cub::DeviceReduce::Sum(storage.data(), bytes, x.data(),
                           copy ? on_device.data() : on_host.data(), size, stream);
    if (copy)
      cudaMemcpyAsync(on_host.data(), on_device.data(), sizeof(Total), cudaMemcpyDeviceToHost,
                      stream);
    cudaStreamSynchronize(stream);
    return static_cast<double>(on_host());
  };
}

/// The yardstick L: the bandwidth of CUB's sum of all of `x`.
inline Contender limit_of(Values const& x, double goal) {
  return {"L", cub_sum(x, large), goal, 8.0 * large};
}

}  // namespace bench
