#pragma once

// An MPI op and datatype made from a combiner.

#include <mpi.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <limits>
#include <sumac/core/alignment.hpp>
#include <sumac/core/combiner.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/linkage.hpp>
#include <sumac/core/pool.hpp>
#include <sumac/mpi/checks.hpp>
#include <sumac/mpi/collective.hpp>
#include <sumac/planning/tuning.hpp>
#include <type_traits>
#include <vector>

namespace sumac::detail {

/// The datatype of one collective in flight. MPI gives an op no state, but does pass it the
/// datatype, so the combiner travels as an attribute of that.
struct Channel {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  void (*join)(Channel const&, std::byte const* lower, std::byte* upper, int count) = nullptr;
  void const* combiner = nullptr;
  /// Room for four values: the callback's two, and the caller's two.
  std::vector<std::byte> storage;
  std::byte* values = nullptr;

  Channel() = default;
  Channel(Channel const&) = delete;
  Channel& operator=(Channel const&) = delete;
  ~Channel() {
    if (type != MPI_DATATYPE_NULL) MPI_Type_free(&type);
  }
};

/// Sumac's MPI handles, which MPI_Finalize frees.
class MpiHandles {
 public:
  SUMAC_DETAIL_ONE_COPY static MpiHandles& get(Call const& call) {
    // Never destroyed: MPI_Finalize may run after static destructors.
    static auto* const handles = new MpiHandles(call);
    return *handles;
  }

  [[nodiscard]] MPI_Op op() const { return op_; }

  Pool<std::size_t, Channel>::Loan borrow_channel(std::size_t value_bytes) {
    return channels_.borrow(value_bytes);
  }

  /// One opaque element for each value, so that MPI cannot split a value between callbacks.
  void make_type(Call const& call, Channel& channel, std::size_t value_bytes) const {
    if (value_bytes > static_cast<std::size_t>(std::numeric_limits<int>::max())) {
      call.fail("the value has ", value_bytes,
                " bytes, and MPI takes less than 2 GiB; reduce a View instead");
    }
    check_mpi(call, MPI_Type_contiguous(static_cast<int>(value_bytes), MPI_BYTE, &channel.type));
    check_mpi(call, MPI_Type_commit(&channel.type));
    check_mpi(call, MPI_Type_set_attr(channel.type, channel_key_, &channel));
  }

 private:
  explicit MpiHandles(Call const& call) {
    // Declared non-commutative, the op is applied in rank order, and all ranks get the same bits.
    check_mpi(call, MPI_Op_create(&apply, 0, &op_));
    check_mpi(call, MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN,
                                           &channel_key_, nullptr));
    at_mpi_finalize(call, &release);
  }

  // NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature
  static void apply(void* lower, void* upper, int* count, MPI_Datatype* type) {
    Channel const* channel = nullptr;
    int found = 0;
    MPI_Type_get_attr(*type, get({}).channel_key_, static_cast<void*>(&channel), &found);
    if (found == 0) Kokkos::abort("Sumac: this MPI passed a foreign datatype to a reduction op");
    channel->join(*channel, static_cast<std::byte const*>(lower), static_cast<std::byte*>(upper),
                  *count);
  }

  static void release() {
    MpiHandles& handles = get({});
    handles.channels_.clear();
    MPI_Type_free_keyval(&handles.channel_key_);
    MPI_Op_free(&handles.op_);
  }

  MPI_Op op_ = MPI_OP_NULL;
  int channel_key_ = MPI_KEYVAL_INVALID;
  Pool<std::size_t, Channel> channels_;
};

/// While it lives, `operation()` is the combiner's join.
template <class C>
class JoinOp {
  using Value = typename C::value_type;
  static_assert(std::is_trivially_destructible_v<Value>,
                "Sumac: values travel between ranks as bytes. Use a type that owns no memory and "
                "has no destructor.");

 public:
  JoinOp(Call const& call, C const& combiner)
      : bytes_(value_bytes(combiner)),
        handles_(MpiHandles::get(call)),
        channel_(handles_.borrow_channel(bytes_)) {
    if (channel_->type == MPI_DATATYPE_NULL) handles_.make_type(call, *channel_, bytes_);
    channel_->storage.resize(std::max(channel_->storage.size(), 4 * bytes_ + alignof(Value)));
    channel_->values = align_up(channel_->storage.data(), alignof(Value));
    channel_->combiner = &combiner;
    channel_->join = &join;
  }

  [[nodiscard]] Operation operation() const { return {channel_->type, handles_.op()}; }
  /// Room for the caller's value number 0 or 1.
  [[nodiscard]] Value* spare_value(std::size_t number) const {
    return reinterpret_cast<Value*>(channel_->values + (2 + number) * bytes_);
  }

 private:
  /// MPI wants `upper = lower join upper`, in buffers that may be misaligned.
  static void join(Channel const& channel, std::byte const* lower, std::byte* upper,
                   int count) noexcept {
    auto const& combiner = *static_cast<C const*>(channel.combiner);
    std::size_t const bytes = value_bytes(combiner);
    auto const join_through = [&](Value* into, Value* from) {
      for (int i = 0; i < count; ++i, lower += bytes, upper += bytes) {
        std::memcpy(static_cast<void*>(into), lower, bytes);
        std::memcpy(static_cast<void*>(from), upper, bytes);
        combiner.join(into, from);
        std::memcpy(upper, into, bytes);
      }
    };
    if constexpr (!C::is_array && sizeof(Value) <= tuning::largest_stack_value) {
      Value into{};
      Value from{};
      join_through(&into, &from);
    } else {
      join_through(reinterpret_cast<Value*>(channel.values),
                   reinterpret_cast<Value*>(channel.values + bytes));
    }
  }

  std::size_t bytes_;
  MpiHandles& handles_;
  Pool<std::size_t, Channel>::Loan channel_;
};

}  // namespace sumac::detail
