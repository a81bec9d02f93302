// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Launches Sumac's kernels on a SYCL queue. Kokkos's teams would leave the width of a sub-group to
// the compiler.

#include <Kokkos_Core.hpp>

#ifdef KOKKOS_ENABLE_SYCL

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <sumac/backend/kokkos_limits.hpp>
#include <sumac/backend/sycl/sub_group_block.hpp>
#include <sumac/backend/user_calls.hpp>
#include <sumac/backend/workspace_memory.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/kernel_copy.hpp>
#include <sumac/base/kokkos_compat.hpp>
#include <sumac/base/tuple.hpp>
#include <sumac/planning/limits.hpp>
#include <utility>

// SYCL would refuse a View, whose copy constructor counts references.
template <class Backend, class T>
struct sycl::is_device_copyable<sumac::detail::KernelCopy<Backend, T, true>> : std::true_type {};

namespace sumac::detail {

struct SubGroupLauncher {
  static constexpr bool copies_bytes = true;
  static constexpr int lanes = SubGroupBlock::lanes;
  /// SYCL promises work-groups no progress beside one another.
  static constexpr bool blocks_may_wait = false;
  static constexpr bool takes_tuned_bounds = false;
  static constexpr bool compiles_at_launch = true;

  SUMAC_DETAIL_USER_CALLS(KOKKOS_FORCEINLINE_FUNCTION)

  static DeviceLimits limits(Kokkos::SYCL const& exec) {
    DeviceLimits limits = sycl_limits(exec, lanes);
    limits.threads_per_block = std::min(limits.threads_per_block, largest_block);
    // The compiler takes some for the group algorithms.
    limits.shared_bytes_per_block -= 1024;
    return limits;
  }

  /// SYCL has no portable query for a kernel's registers.
  template <class Kernel, class Bounds>
  static KernelResources resources(Call const&, Kokkos::SYCL const& exec, auto const&...) {
    auto const most =
        exec.sycl_queue().get_device().get_info<sycl::info::device::max_work_group_size>();
    std::size_t const bound = Bounds::maxTperB > 0 ? Bounds::maxTperB : largest_block;
    return {static_cast<int>(std::min<std::size_t>({most, bound, largest_block}))};
  }

  template <class Kernel, class Bounds, class... Args>
  static void launch(Call const& call, Kokkos::SYCL const& exec, [[maybe_unused]] auto& workspace,
                     LaunchShape shape, Args const&... args) {
    using Arguments = Tuple<Bytes<Args>...>;
    Bytes<Arguments> const arguments(Arguments{{args}...});
    sycl::queue& queue = exec.sycl_queue();
    try {
      compat::publish_atomic_locks(queue);
      if constexpr (sizeof(arguments) <= largest_arguments) {
        submit<Kernel>(queue, shape, arguments, std::index_sequence_for<Args...>{});
      } else {
        auto* const uploaded = workspace.template reserve<Bytes<Arguments>>(Area::arguments, 1);
        upload(queue, uploaded, &arguments);
        submit<Kernel>(queue, shape, uploaded, std::index_sequence_for<Args...>{});
      }
    } catch (sycl::exception const& error) {
      call.fail("SYCL reports: ", error.what());
    }
  }

 private:
  template <class T>
  using Bytes = KernelCopy<SubGroupLauncher, T, true>;

  /// As many warps as 16 lanes can merge, and as many threads as fit whatever their registers.
  static constexpr int largest_block = 256;
  /// Intel's GPUs take 2,048 bytes, with the accessor's.
  static constexpr std::size_t largest_arguments = 1792;

  template <class T>
  static T const& held_in(Bytes<T> const& bytes) {
    return bytes.function;
  }
  template <class T>
  static T const& held_in(Bytes<T> const* bytes) {
    return bytes->function;
  }

  /// Kokkos may be configured with queues that do not keep the order by themselves.
  static void keep_order(sycl::queue& queue) {
    if (!queue.is_in_order()) queue.ext_oneapi_submit_barrier();
  }

  template <class Kernel, class Arguments, std::size_t... Is>
  static void submit(sycl::queue& queue, LaunchShape shape, Arguments const& arguments,
                     std::index_sequence<Is...>) {
    using Word = sycl::vec<unsigned, 4>;
    auto const threads = static_cast<std::size_t>(shape.width);
    queue.submit([&](sycl::handler& handler) {
      sycl::local_accessor<Word> const shared(shape.shared_bytes / sizeof(Word) + 1, handler);
      handler.parallel_for(
          sycl::nd_range<1>(shape.blocks * threads, threads),
          [arguments, shared](sycl::nd_item<1> item) [[sycl::reqd_sub_group_size(lanes)]] {
            Kernel::run(SubGroupBlock(item, reinterpret_cast<std::byte*>(&shared[0])),
                        held_in(element<Is>(held_in(arguments)))...);
          });
    });
    keep_order(queue);
  }

  /// As the arguments of small kernels, since a copy would read `from` after the call has returned.
  template <class T>
  static void upload(sycl::queue& queue, T* to, T const* from) {
    constexpr std::size_t bytes = sizeof(T);
    for (std::size_t done = 0; done < bytes; done += largest_arguments) {
      std::array<unsigned, largest_arguments / 4> piece{};
      std::size_t const size = std::min(bytes - done, largest_arguments);
      std::memcpy(piece.data(), reinterpret_cast<std::byte const*>(from) + done, size);
      auto* const target = reinterpret_cast<std::byte*>(to) + done;
      queue.single_task([=] { std::memcpy(target, piece.data(), size); });
    }
    keep_order(queue);
  }
};

}  // namespace sumac::detail

#endif
