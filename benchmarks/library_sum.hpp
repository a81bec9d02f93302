// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The best sum that a library has for this GPU: CUB's, or where there is no CUB, Kokkos's.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <functional>
#include <string>

#ifdef KOKKOS_ENABLE_CUDA
#include <cub/device/device_reduce.cuh>
#endif

#include "harness.hpp"
#include "rows.hpp"

namespace bench {

using Exec = Kokkos::DefaultExecutionSpace;
using Range = Kokkos::RangePolicy<Exec>;
inline constexpr Index large = 1 << 28;

#ifdef KOKKOS_ENABLE_CUDA
inline std::string const library = "CUB";
inline constexpr char const* limit_name = "L";

enum class ResultRoute : std::uint8_t { copied_back, written_to_pinned };

/// With its temporary storage and its results allocated beforehand.
template <class T, class Total = T>
std::function<double()> library_sum(Kokkos::View<T*, Exec> const& x, int size,
                                    ResultRoute route = ResultRoute::copied_back) {
  Kokkos::View<Total, Exec> const on_device("sum");
  Kokkos::View<Total, Kokkos::SharedHostPinnedSpace> const on_host("sum");
  std::size_t needed = 0;
  cub::DeviceReduce::Sum(nullptr, needed, x.data(), on_device.data(), size);
  Kokkos::View<char*, Exec> const storage("storage", needed);
  return [=, stream = Exec().cuda_stream()] {
    std::size_t bytes = storage.size();
    bool const copy = route == ResultRoute::copied_back;
    cub::DeviceReduce::Sum(storage.data(), bytes, x.data(),
                           copy ? on_device.data() : on_host.data(), size, stream);
    if (copy)
      cudaMemcpyAsync(on_host.data(), on_device.data(), sizeof(Total), cudaMemcpyDeviceToHost,
                      stream);
    cudaStreamSynchronize(stream);
    return static_cast<double>(on_host());
  };
}
#else
inline std::string const library = "Kokkos";
inline constexpr char const* limit_name = "the bandwidth of Kokkos's sum";

template <class T, class Total = T>
std::function<double()> library_sum(Kokkos::View<T*, Exec> const& x, int size) {
  auto const add = KOKKOS_LAMBDA(int i, Total& sum) { sum += x(i); };
  return [=] {
    Total total{};
    Kokkos::parallel_reduce(Range(0, size), add, total);
    return static_cast<double>(total);
  };
}
#endif

/// The yardstick L: the bandwidth of that sum of all of `x`.
inline Contender limit_of(Values const& x, double goal) {
  return {limit_name, library_sum(x, large), goal, 8.0 * large};
}

}  // namespace bench
