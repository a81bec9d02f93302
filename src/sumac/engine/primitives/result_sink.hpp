// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// How a finished value gets from a kernel to the caller's results.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <sumac/arguments/detail/destinations.hpp>
#include <sumac/backend/late_errors.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/error.hpp>
#include <sumac/planning/tuning/grid.hpp>
#include <sumac/planning/tuning/memory.hpp>
#include <sumac/reduction/combiner.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

/// Calls `visit(i)` for one thread's share of a value. Threads share an array; a single value
/// falls to thread 0, with a constant subscript that lets it stay in registers.
template <class Combiner, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_my_elements([[maybe_unused]] Combiner const& combiner,
                                                 std::size_t thread,
                                                 [[maybe_unused]] std::size_t threads,
                                                 Visit const& visit) {
  if constexpr (Combiner::is_array) {
    for (std::size_t i = thread; i < combiner.length(); i += threads) visit(i);
  } else {
    if (thread == 0) visit(0);
  }
}

/// Whether a block's threads share the copying of its value. One that is too large for shuffles
/// lies where they all see it.
template <class Combiner, class Value = typename Combiner::value_type>
inline constexpr bool copied_by_block =
    !Combiner::is_array && sizeof(Value) > tuning::Grid::largest_shuffled_value &&
    alignof(Value) % 4 == 0 && std::is_trivially_copyable_v<Value>;

/// All threads call it. It begins with a barrier.
template <class Block, class Value>
KOKKOS_FORCEINLINE_FUNCTION void copy_by_block(Block const& block, Value* to, Value const* from) {
  struct [[gnu::may_alias]] Word {
    std::uint32_t bits;
  };
  block.barrier();
  for (auto k = static_cast<std::size_t>(block.thread()); k < sizeof(Value) / 4;
       k += block.threads())
    reinterpret_cast<Word*>(to)[k] = reinterpret_cast<Word const*>(from)[k];
}

/// Results on the device are written in place. If the host has any, the whole value also goes to a
/// mailbox in pinned memory, which saves a copy back.
template <class Combiner>
struct ResultSink {
  using Value = typename Combiner::value_type;

  DeviceAddresses<Combiner::part_indices::size()> results{};
  Value* mailbox = nullptr;
  unsigned* mailbox_full = nullptr;
  Alarm alarm{};

  KOKKOS_FORCEINLINE_FUNCTION void write(Combiner const& combiner, Value const* value,
                                         std::size_t thread, std::size_t threads) const {
    for_my_elements(combiner, thread, threads, [&](std::size_t i) {
      write_parts(combiner, value, i, typename Combiner::part_indices{});
      if (mailbox != nullptr) mailbox[i] = value[i];
    });
  }

  /// Every thread of one block calls this, with the value of all.
  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION void finish(Block const& block, Combiner const& combiner,
                                          Value* value) const {
    auto const thread = static_cast<std::size_t>(block.thread());
    if (thread == 0) combiner.final(value);
    if constexpr (copied_by_block<Combiner>) {
      if (mailbox != nullptr) copy_by_block(block, mailbox, value);
      share_parts(block, combiner, value, typename Combiner::part_indices{});
    } else {
      if constexpr (Combiner::is_array) block.barrier();
      write(combiner, value, thread, static_cast<std::size_t>(block.threads()));
    }
    if constexpr (Combiner::is_array || copied_by_block<Combiner>) block.barrier();
    if (thread == 0 && mailbox != nullptr) block.signal_host(mailbox_full);
  }

 private:
  template <class Block, std::size_t... Is>
  KOKKOS_FORCEINLINE_FUNCTION void share_parts(Block const& block, Combiner const& combiner,
                                               Value const* value,
                                               std::index_sequence<Is...>) const {
    (share_part<Is>(block, combiner, Combiner::template slice<Is>(value)), ...);
  }

  /// One thread would copy a large part through its registers, and all threads would need as many.
  template <std::size_t I, class Block, class T>
  KOKKOS_FORCEINLINE_FUNCTION void share_part(Block const& block, Combiner const& combiner,
                                              T const* part) const {
    if constexpr (!NamesSlots<Combiner> && copied_by_block<Combiner, T>) {
      if (results[I] != nullptr) copy_by_block(block, static_cast<T*>(results[I]), part);
    } else {
      if (block.thread() == 0) write_part<I>(combiner, part, 0);
    }
  }

  template <std::size_t... Is>
  KOKKOS_FUNCTION void write_parts(Combiner const& combiner, Value const* value, std::size_t i,
                                   std::index_sequence<Is...>) const {
    (write_part<Is>(combiner, Combiner::template slice<Is>(value), i), ...);
  }

  template <std::size_t I, class T>
  KOKKOS_FUNCTION void write_part([[maybe_unused]] Combiner const& combiner, T const* part,
                                  std::size_t i) const {
    if (results[I] == nullptr) return;
    if constexpr (NamesSlots<Combiner>) {
      using Address = std::remove_cvref_t<decltype(element<I>(typename Combiner::slots{}))>;
      store_element(combiner.template part<I>(), static_cast<Address>(results[I]), part, i, alarm);
    } else {
      static_cast<T*>(results[I])[i] = part[i];
    }
  }
};

/// Refuses memory that is not where its type says. A kernel that wrote to it would lose the device.
template <class Exec>
void require_true_space(Call const& call, Exec const& exec, void const* address, bool by_host) {
  if (address == nullptr || !backend_for<Exec>::is_misplaced(call, exec, address, by_host)) return;
  call.fail(by_host ? "a result is device memory, but is passed as the host's; pass a View of it"
                    : "a result or View is host memory, but its type names a device's; leave out "
                      "the memory space, or pass a View that was allocated there");
}

/// Refuses results that cannot be delivered, before anything is launched.
template <class Exec, class Destinations>
void require_deliverable(Call const& call, Exec const& exec, Destinations const& destinations) {
  if (destinations.template need_host<Exec>()) require_no_capture(call, exec);
  destinations.for_each([&](auto const& destination) {
    if (destination.unvouched &&
        (destination.host_accessible || destination.template written_by<Exec>()))
      require_true_space(call, exec, destination.address, !destination.template written_by<Exec>());
  });
}

/// Calls `launch(workspace, sink)`, and waits through `Backend` if the host has a result to
/// store. The combiner is one that `combiner_for` gave.
template <class Backend, class Exec, class Combiner, class Destinations, class Launch>
  requires(NamesSlots<Combiner> || Destinations::template assigned<Exec, Combiner>)
void launch_and_deliver(Call const& call, Exec const& exec, Combiner const& combiner,
                        Destinations const& destinations, Launch const& launch) {
  using Value = typename Combiner::value_type;
  static_assert(CheckOwnsNothing<Value>::value);
  require_deliverable(call, exec, destinations);
  Workspace workspace(call, exec);
  ResultSink<Combiner> sink{destinations.template device_addresses<Exec, Combiner>()};
  if constexpr (Destinations::template needs_alarm<Exec, Combiner>)
    sink.alarm = AlarmTable<Exec>::lend(call, exec);
  if (!destinations.template need_host<Exec>()) return launch(workspace, sink);

  // The flag has a cache line to itself.
  constexpr std::size_t header = std::max<std::size_t>(alignof(Value), tuning::Memory::cache_line);
  std::byte* const memory = workspace.reserve(Area::pinned, header + value_bytes(combiner), header);
  sink.mailbox_full = new (memory) unsigned(0);
  sink.mailbox = reinterpret_cast<Value*>(memory + header);
  launch(workspace, sink);
  Backend::wait(call, exec, sink.mailbox_full);
  workspace.mark_finished();
  throw_late_error(call, exec);
  destinations.store_rest(call, exec, combiner, sink.mailbox);
}

}  // namespace sumac::detail
