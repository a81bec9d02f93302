// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// An MPI op and datatype made from a combiner.

#include <cstddef>
#include <cstring>
#include <sumac/base/error.hpp>
#include <sumac/mpi/agreement/messages.hpp>
#include <sumac/mpi/ops/channel.hpp>
#include <sumac/mpi/ops/extrema_across.hpp>
#include <sumac/mpi/runtime/collective.hpp>
#include <sumac/planning/tuning/host.hpp>
#include <sumac/reduction/combiner.hpp>
#include <sumac/reduction/combiner_traits.hpp>
#include <type_traits>

namespace sumac::detail {

template <class Value>
struct CheckTravelsAsBytes : std::is_trivially_destructible<Value> {
  static_assert(std::is_trivially_destructible_v<Value>,
                "Sumac: values travel between ranks as bytes. Use a type that owns no memory and "
                "has no destructor.");
};

/// Lends MPI a combiner's join, as `operation()`, for as long as it lives. The combiner must
/// outlive it.
template <class Combiner>
class JoinOp {
  using Value = typename Combiner::value_type;
  static_assert(CheckTravelsAsBytes<Value>::value || true);

 public:
  JoinOp() = default;
  JoinOp(Call const& call, Combiner const& combiner)
      : channel_(Channel::borrow(call, value_bytes(combiner))) {
    channel_->set_join(&join, &combiner);
  }

  explicit operator bool() const { return channel_ != nullptr; }

  [[nodiscard]] Operation operation(bool order_free) const {
    return channel_->type().operation(order_free);
  }

  [[nodiscard]] ErasedJoin const& erased() const { return channel_->type().join(); }

  /// The caller's value number 0, to be merged in place.
  [[nodiscard]] Payload payload() const {
    auto const& combiner = *static_cast<Combiner const*>(erased().combiner);
    return {spare_value(0), spare_value(0), 1, value_bytes(combiner), erased()};
  }

  /// The same without a datatype, for a value that is small enough to be joined on the stack.
  static ErasedJoin erased(Combiner const& combiner) { return {&join, &combiner}; }
  /// Room for the caller's value number 0 or 1.
  [[nodiscard]] Value* spare_value(std::size_t number) const {
    return reinterpret_cast<Value*>(channel_->spare_value(number));
  }

 private:
  /// Sets `upper = lower join upper`, as MPI asks. It works on copies, since MPI's buffers may be
  /// misaligned.
  static void join(ErasedJoin const& erased, std::byte const* lower, std::byte* upper,
                   int count) noexcept {
    auto const& combiner = *static_cast<Combiner const*>(erased.combiner);
    std::size_t const bytes = value_bytes(combiner);
    auto const join_through = [&](Value* into, Value* from) {
      for (int i = 0; i < count; ++i, lower += bytes, upper += bytes) {
        std::memcpy(static_cast<void*>(into), lower, bytes);
        std::memcpy(static_cast<void*>(from), upper, bytes);
        join_across(combiner, into, from);
        std::memcpy(upper, static_cast<void const*>(into), bytes);
      }
    };
    if constexpr (!Combiner::is_array && sizeof(Value) <= tuning::Host::largest_stack_value) {
      Value into{};
      Value from{};
      join_through(&into, &from);
    } else {
      join_through(reinterpret_cast<Value*>(erased.scratch),
                   reinterpret_cast<Value*>(erased.scratch + bytes));
    }
  }

  Channel::Loan channel_;
};

}  // namespace sumac::detail
