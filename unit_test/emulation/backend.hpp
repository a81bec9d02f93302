// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A back end that runs the GPU's kernels on the host, shuffles and votes included, in warps of
// SUMAC_TEST_LANES lanes. backend/selection.hpp includes it where SUMAC_DETAIL_BACKEND names it.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstring>
#include <sumac/backend/concepts.hpp>
#include <sumac/backend/portable.hpp>
#include <vector>

#include "fibers.hpp"

namespace test {

class EmulatedBlock {
 public:
  static constexpr int lanes = SUMAC_TEST_LANES;

  struct State {
    int index;
    sumac::detail::LaunchShape shape;
    std::byte* shared;
    /// What each thread has posted to its block or its warp. Two rounds are kept, since a thread
    /// may post again before a slower one has read.
    std::vector<std::vector<std::byte>> posted[2][2];
  };

  explicit EmulatedBlock(State& state) : state_(state) {}

  [[nodiscard]] int thread() const { return thread_; }
  [[nodiscard]] int threads() const { return state_.shape.width; }
  [[nodiscard]] int index() const { return state_.index; }
  [[nodiscard]] int count() const { return state_.shape.blocks; }

  template <class T>
  [[nodiscard]] std::byte* shared_memory() const {
    return sumac::detail::align_up(state_.shared, alignof(T));
  }

  static void barrier() { fibers().wait_for(fibers().block()); }
  static void warp_barrier() { fibers().wait_for(fibers().warp()); }
  [[nodiscard]] bool any(bool mine) const { return collect_bits(mine ? 1 : 0) != 0; }

  [[nodiscard]] unsigned collect_bits(unsigned mine) const {
    auto const& all = post(false, mine);
    for (int other = 0; other < threads(); ++other) mine |= read<unsigned>(all[other]);
    return mine;
  }

  bool arrives_last(unsigned* arrivals) const {
    barrier();
    if (thread() == 0) *arrivals = (*arrivals + 1) % static_cast<unsigned>(count());
    return any(thread() == 0 && *arrivals == 0);
  }

  static void signal_host(unsigned* flag) { *flag = 1; }

  [[nodiscard]] sumac::detail::LaneMask<lanes> vote(bool mine) const {
    auto const& all = post(true, mine);
    sumac::detail::LaneMask<lanes> mask = 0;
    for (int lane = lanes; lane-- > 0;) mask = 2 * mask + read<bool>(all.at(first_lane() + lane));
    return mask;
  }

  [[nodiscard]] int from_lane(int value, int lane) const {
    return read<int>(post(true, value).at(first_lane() + lane));
  }

  template <class T>
  void exchange(T& received, T const& value, int distance) const {
    received = read<T>(post(true, value).at(thread() ^ distance));
  }

 private:
  static Fibers& fibers() { return Fibers::of_this_thread(); }
  [[nodiscard]] int first_lane() const { return thread() / lanes * lanes; }

  template <class T>
  std::vector<std::vector<std::byte>> const& post(bool to_warp, T const& value) const {
    Fibers::Group& group = to_warp ? fibers().warp() : fibers().block();
    auto& all = state_.posted[to_warp ? 1 : 0][group.round % 2];
    all.resize(threads());
    auto const* const bytes = reinterpret_cast<std::byte const*>(&value);
    all[thread()].assign(bytes, bytes + sizeof value);
    fibers().wait_for(group);
    return all;
  }

  template <class T>
  static T read(std::vector<std::byte> const& bytes) {
    if (bytes.size() != sizeof(T)) Kokkos::abort("emulated block: a lane missed an exchange");
    T value;
    std::memcpy(static_cast<void*>(&value), bytes.data(), sizeof value);
    return value;
  }

  State& state_;
  int thread_ = fibers().thread();
};

struct EmulatedBackend : sumac::detail::PortableBackend<Kokkos::DefaultExecutionSpace> {
  using Call = sumac::detail::Call;

  static constexpr int lanes = EmulatedBlock::lanes;
  /// As on the GPUs of each width, so that both kinds of scan run with lanes.
  static constexpr bool blocks_may_wait = lanes != 16;

  /// A small GPU, so that modest inputs take several rounds of blocks.
  static sumac::detail::DeviceLimits limits(auto const&) {
    return {3, lanes, 256, 512, 8, 0, 64 << 10, 64 << 10, std::size_t{1} << 34};
  }

  template <class Kernel, class Bounds>
  static sumac::detail::KernelResources resources(Call const&, auto const&, auto const&...) {
    int const threads = Bounds::maxTperB > 0 ? std::min<int>(Bounds::maxTperB, 256) : 256;
    // With 16 lanes every kernel seems to have a loop, so that those for such functors run too.
    if (lanes == 16) return {threads, 16, 64};
    return {threads};
  }

  /// The last block runs first. Shared memory starts as rubbish, and must not be overrun.
  template <class Kernel, class Bounds>
  static void launch(Call const& call, auto const& exec, auto&, sumac::detail::LaunchShape shape,
                     auto const&... arguments) {
    if (shape.blocks < 1 || shape.width < 1 ||
        shape.shared_bytes > limits(exec).shared_bytes_per_block ||
        shape.width > resources<Kernel, Bounds>(call, exec).max_block_threads)
      call.fail("the emulated device cannot launch this");
    constexpr std::byte rubbish{0xA5};
    std::vector<std::byte> shared;
    EmulatedBlock::State state{0, shape, nullptr, {}};
    for (state.index = shape.blocks; state.index-- > 0;) {
      shared.assign(shape.shared_bytes + 4096, rubbish);
      state.shared = shared.data();
      Fibers::of_this_thread().run(shape.width, lanes, state.index % 2 != 0,
                                   [&] { Kernel::run(EmulatedBlock(state), arguments...); });
      if (std::count(shared.end() - 4096, shared.end(), rubbish) != 4096)
        call.fail("a block wrote beyond its shared memory");
    }
  }

  static void wait(Call const& call, auto const&, unsigned const* flag) {
    if (*flag == 0) call.fail("the kernel ended without a result");
  }
};

static_assert(sumac::detail::LaneBlock<EmulatedBlock>);
static_assert(sumac::detail::GridBackendOf<EmulatedBackend, Kokkos::DefaultExecutionSpace>);

}  // namespace test

template <>
struct sumac::detail::BackendFor<Kokkos::DefaultExecutionSpace> {
  using type = test::EmulatedBackend;
};
