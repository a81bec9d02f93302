// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The paths that a View's elements take through a collective. All make the same MPI calls, so ranks
// that choose differently still match.
//
//     where they lie     View --------------------------> MPI --------------------------> View
//     through a buffer   View --> pack --> encode ------> MPI --> decode --> unpack ----> View
//
// Packing gathers strided elements, or brings a device's to the host. Encoding makes of each what
// the op merges, such as an accumulator; most ops need none.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <sumac/arguments/detail/destinations.hpp>
#include <sumac/backend/allocation.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/base/profiling.hpp>
#include <sumac/base/strided.hpp>
#include <sumac/engine/primitives/packing.hpp>
#include <sumac/mpi/agreement/agreement.hpp>
#include <sumac/mpi/ops/element_op.hpp>
#include <sumac/mpi/ops/integer_sums.hpp>
#include <sumac/mpi/runtime/checks.hpp>
#include <sumac/mpi/runtime/collective.hpp>
#include <sumac/mpi/runtime/request_state.hpp>
#include <sumac/mpi/views/operand.hpp>
#include <sumac/mpi/views/staging_buffer.hpp>
#include <sumac/planning/tuning/mpi.hpp>
#include <type_traits>

namespace sumac::detail {

/// Moves the elements of Views through one collective. Either `run` does that chunk by chunk, or
/// `stage` brings them all to the host, for the caller to send, and `unstage` stores the results.
template <class Exec, class T, class Combiner>
class Transfer {
  using Op = ElementOp<T, Combiner>;
  using Wire = typename Op::Wire;
  using Integers = typename Op::Integers;
  static constexpr bool sends_integers = !std::is_void_v<Integers>;

 public:
  /// The work that was queued on `exec` has ended. On a rank that does not send or does not
  /// receive, `send` and `recv` are the same.
  Transfer(Call const& call, Exec const& exec, Operand<T> const& send, Operand<T> const& recv,
           Combiner const& combiner)
      : exec_(exec), send_(send), recv_(recv), size_(send.elements.size()), op_(call, combiner) {}

  [[nodiscard]] Op const& op() const { return op_; }

  /// Confirms the call and makes the blocking collective. Buffers come first, so that the other
  /// ranks hear if there is no memory for them.
  ///
  /// MPI is given one kind of memory on all ranks, whatever their roles and strides: with UCC,
  /// ranks that differ in it choose different algorithms, and wait for ever.
  void run(Collective const& collective, Agreement& agreement, bool mpi_takes_device_memory) {
    bool const could_be_on_device = mpi_takes_device_memory && op_.left_to_mpi() &&
                                    send_.memory == Memory::device &&
                                    recv_.memory == Memory::device;
    agreement.claim(Claim::on_device, could_be_on_device);
    std::conditional_t<has_instance<Exec>, std::optional<Workspace<Exec>>, NoInstance> workspace;
    reserve_chunks(collective, workspace, could_be_on_device);
    agreement.confirm();
    bool const on_device = agreement.holds(Claim::on_device);
    if (on_device != could_be_on_device) reserve_chunks(collective, workspace, on_device);

    if (needs_no_buffer(collective, on_device)) {
      run_unbuffered(collective);
    } else if (size_ > 0) {
      run_chunks(collective, on_device);
    }
    if constexpr (has_instance<Exec>) workspace.reset();
    if (on_device && size_ > 0 && collective.receives_empty()) fill_with_identity(collective);
    op_.require_results_fit(collective.call);
  }

  /// Returns the values to send, in host memory. No MPI is trusted with device memory in a
  /// non-blocking call.
  Payload stage(Collective const& collective) {
    void const* from = send_.elements.data;
    wire_ = reinterpret_cast<Wire*>(recv_.elements.data);
    if (size_ > 0 && !needs_no_buffer(collective, false)) {
      borrow_staging(collective, layout_for(collective, size_, size_, size_));
      pack(collective, 0, size_, buffer_);
      wait();
      op_.encode(collective, buffer_, wire_, size_);
      from = collective.sendable(wire_, spare_, size_ * sizeof(Wire));
    }
    return {from, collective.receives() ? wire_ : nullptr, size_, sizeof(Wire), op_.erased_join()};
  }

  void unstage(Collective const& collective) {
    if (!collective.receives()) return;
    op_.decode(collective, wire_, buffer_, size_);
    op_.require_results_fit(collective.call);
    if (!staging_) return;
    unpack(collective, 0, size_, buffer_);
    wait();
  }

 private:
  /// The most elements in one blocking MPI call. Keeps buffers bounded and in cache, and every
  /// count within an int.
  static constexpr std::size_t chunk = std::max<std::size_t>(
      tuning::Mpi::chunk_bytes / (sends_integers ? sizeof(T) : sizeof(Wire)), 1);
  static constexpr std::size_t alignment = std::max(alignof(T), alignof(Wire));

  /// The buffer, with offsets in bytes. MPI writes to the spare values where it may not work in
  /// place.
  ///
  ///     | packed elements | encoded values, if the op converts | spare values, if needed |
  ///     0                 wire                                 spare                     bytes
  struct Layout {
    std::size_t wire;
    std::size_t spare;
    std::size_t bytes;
  };

  [[nodiscard]] bool needs_no_buffer(Collective const& collective, bool on_device_too) const {
    auto const usable = [&](Operand<T> const& operand) {
      return operand.elements.contiguous() && (operand.memory == Memory::host ||
                                               (operand.memory == Memory::device && on_device_too));
    };
    return !op_.encodes() && usable(send_) && usable(recv_) &&
           (collective.may_be_in_place() || send_.elements.data != recv_.elements.data);
  }

  [[nodiscard]] std::size_t length_from(std::size_t first) const {
    return std::min(chunk, size_ - first);
  }

  void run_unbuffered(Collective const& collective) {
    auto const* const from = reinterpret_cast<Wire const*>(send_.elements.data);
    auto* const into = reinterpret_cast<Wire*>(recv_.elements.data);
    for (std::size_t first = 0; first < size_; first += chunk) {
      check_mpi(collective.call,
                collective.run(from + first, into + first, length_from(first), op_.operation()));
      if (collective.receives() && recv_.memory == Memory::host)
        op_.decode(collective, into + first, nullptr, length_from(first));
    }
  }

  template <class Loan>
  void reserve_chunks(Collective const& collective, [[maybe_unused]] Loan& workspace,
                      bool on_device) {
    if (size_ == 0 || needs_no_buffer(collective, on_device)) return;
    std::size_t const halves = std::min(size_, 2 * chunk);
    std::size_t values = std::min(size_, chunk);
    if constexpr (sends_integers) values = divide_up(8 * words_for<Integers>(values), sizeof(Wire));
    Layout const layout = layout_for(collective, halves, values, Op::converts ? values : halves);
    if constexpr (has_instance<Exec>) {
      if (!workspace) workspace.emplace(collective.call, exec_);
      place(layout,
            workspace->reserve(on_device ? Area::values : Area::pinned, layout.bytes, alignment));
    } else {
      borrow_staging(collective, layout);
    }
  }

  /// While MPI works on the chunk in one half of the buffer, `exec` empties and refills the other.
  void run_chunks(Collective const& collective, bool on_device) {
    auto const half = [&](std::size_t first) { return buffer_ + first % (2 * chunk); };
    bool const packs = !is_converted_where_it_lies(send_);
    bool const unpacks = collective.receives() && !is_converted_where_it_lies(recv_);

    if (packs) pack(collective, 0, length_from(0), half(0));
    wait();
    for (std::size_t first = 0; first < size_; first += chunk) {
      std::size_t const next = first + chunk;
      if (packs && next < size_) pack(collective, next, length_from(next), half(next));
      T* const elements = packs ? half(first) : send_.elements.data + first;
      T* results = unpacks || !collective.receives() ? half(first) : recv_.elements.data + first;
      if (!Op::converts && !collective.may_be_in_place())
        results = reinterpret_cast<T*>(spare_) + first % (2 * chunk);
      int const code = run_chunk(collective, elements, results, length_from(first), on_device);
      // Also after a failure: no copy may outlive the loan of the buffer.
      if (size_ > chunk) wait();
      check_mpi(collective.call, code);
      if (unpacks) unpack(collective, first, length_from(first), results);
    }
    if (unpacks) wait();
  }

  static bool is_converted_where_it_lies(Operand<T> const& operand) {
    return Op::converts && operand.memory == Memory::host && operand.elements.contiguous();
  }

  /// Returns MPI's code.
  int run_chunk(Collective const& collective, T* elements, T* results, std::size_t length,
                [[maybe_unused]] bool on_device) {
    if constexpr (sends_integers) {
      return run_on_integers<Integers>(collective, std::span<T const>(elements, length), results,
                                       reinterpret_cast<std::int64_t*>(wire_),
                                       reinterpret_cast<std::int64_t*>(spare_));
    } else {
      Wire* const sent = Op::converts ? wire_ : reinterpret_cast<Wire*>(elements);
      Wire* received = reinterpret_cast<Wire*>(results);
      if constexpr (Op::converts) received = collective.may_be_in_place() ? wire_ : spare_;
      if (collective.sends()) op_.encode(collective, elements, sent, length);
      int const code = collective.run(sent, received, length, op_.operation());
      if (code == MPI_SUCCESS && collective.receives() && !on_device)
        op_.decode(collective, received, results, length);
      return code;
    }
  }

  /// Gives rank 0 the result of an exscan in device memory. Only the host can make the op's
  /// identity.
  void fill_with_identity(Collective const& collective) {
    if constexpr (has_instance<Exec> && !Op::converts) {
      Workspace workspace(collective.call, exec_);
      T* const identities = workspace.template reserve<T>(Area::pinned, length_from(0));
      op_.decode(collective, identities, nullptr, length_from(0));
      for (std::size_t first = 0; first < size_; first += chunk)
        unpack(collective, first, length_from(first), identities);
      wait();
    }
  }

  /// Room for `elements`, for the `values` that they may become, and for `spares` more values if
  /// MPI may not work in place.
  static Layout layout_for(Collective const& collective, std::size_t elements, std::size_t values,
                           std::size_t spares) {
    std::size_t const element_bytes = round_up(saturated_bytes(elements, sizeof(T)), alignment);
    std::size_t const value_bytes = saturated_bytes(values, sizeof(Wire));
    std::size_t const spare = element_bytes + (Op::converts ? value_bytes : 0);
    return {Op::converts ? element_bytes : 0, spare,
            spare + (collective.may_be_in_place() ? 0 : saturated_bytes(spares, sizeof(Wire)))};
  }

  void borrow_staging(Collective const& collective, Layout const& layout) {
    staging_ = StagingBuffer::borrow(collective.call, exec_, layout.bytes + alignment - 1);
    place(layout, align_up(staging_->data(), alignment));
  }

  void place(Layout const& layout, std::byte* memory) {
    buffer_ = reinterpret_cast<T*>(memory);
    wire_ = reinterpret_cast<Wire*>(memory + layout.wire);
    spare_ = reinterpret_cast<Wire*>(memory + layout.spare);
  }

  void pack(Collective const& collective, std::size_t first, std::size_t count, T* buffer) const {
    if (!collective.sends()) return;
    if constexpr (has_instance<Exec>) {
      copy_run(collective.call, exec_, Packing::pack, send_.elements, send_.exec_can_access, first,
               count, buffer);
    } else {
      copy_here(buffer, send_.elements.data + first, count);
    }
  }

  void unpack(Collective const& collective, std::size_t first, std::size_t count, T* buffer) const {
    if constexpr (has_instance<Exec>) {
      copy_run(collective.call, exec_, Packing::unpack, recv_.elements, recv_.exec_can_access,
               first, count, buffer);
    } else {
      copy_here(recv_.elements.data + first, buffer, count);
    }
  }

  /// As bytes, which is how elements travel, even those with a copy constructor.
  static void copy_here(void* to, void const* from, std::size_t count) {
    std::memcpy(to, from, count * sizeof(T));
  }

  void wait() const {
    if constexpr (has_instance<Exec>) fence(exec_);
  }

  Exec exec_;
  Operand<T> send_;
  Operand<T> recv_;
  std::size_t size_;
  Op op_;
  StagingBuffer::Loan staging_;
  T* buffer_ = nullptr;
  Wire* wire_ = nullptr;
  Wire* spare_ = nullptr;
};

}  // namespace sumac::detail
