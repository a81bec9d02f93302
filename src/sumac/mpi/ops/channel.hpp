// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Sumac's two MPI ops, and the datatypes through which each collective tells them what to do.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <atomic>
#include <cstddef>
#include <limits>
#include <memory>
#include <mutex>
#include <sumac/base/error.hpp>
#include <sumac/base/linkage.hpp>
#include <sumac/mpi/runtime/checks.hpp>
#include <sumac/mpi/runtime/collective.hpp>
#include <sumac/mpi/runtime/host_storage.hpp>
#include <sumac/mpi/runtime/lifetime.hpp>
#include <sumac/mpi/runtime/resource_cache.hpp>

namespace sumac::detail {

/// A combiner's join, without its type.
struct ErasedJoin {
  void (*apply)(ErasedJoin const&, std::byte const* lower, std::byte* upper, int count) = nullptr;
  void const* combiner = nullptr;
  /// Room for two values.
  std::byte* scratch = nullptr;
};

/// The MPI op behind every join of Sumac's, declared once as commutative and once not. MPI gives an
/// op no state, but does pass it the datatype, so this op calls the `ErasedJoin` that is bound to
/// the datatype as an attribute.
class DispatchingOp {
 public:
  /// The op lives for as long as anything shares it.
  SUMAC_DETAIL_ONE_COPY static std::shared_ptr<DispatchingOp const> share(Call const& call) {
    // Never destroyed, for collectives in static destructors.
    static auto* const current = new std::weak_ptr<DispatchingOp const>;
    static std::mutex mutex;
    std::scoped_lock const lock(mutex);
    auto op = current->lock();
    if (!op) *current = op = std::make_shared<DispatchingOp const>(call);
    return op;
  }

  explicit DispatchingOp(Call const& call) {
    check_mpi(call, MPI_Op_create(&dispatch, 0, &in_rank_order_));
    check_mpi(call, MPI_Op_create(&dispatch, 1, &in_any_order_));
    check_mpi(call, MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &key_,
                                           nullptr));
    current_key() = key_;
  }
  DispatchingOp(DispatchingOp const&) = delete;
  DispatchingOp& operator=(DispatchingOp const&) = delete;
  ~DispatchingOp() {
    MPI_Type_free_keyval(&key_);
    MPI_Op_free(&in_any_order_);
    MPI_Op_free(&in_rank_order_);
  }

  /// Rank order gives all ranks the same bits, but costs MPI its algorithms that know the nodes.
  [[nodiscard]] MPI_Op handle(bool order_free) const {
    return order_free ? in_any_order_ : in_rank_order_;
  }

  void bind(Call const& call, MPI_Datatype type, ErasedJoin& join) const {
    check_mpi(call, MPI_Type_set_attr(type, key_, &join));
  }

 private:
  SUMAC_DETAIL_ONE_COPY static std::atomic<int>& current_key() {
    static std::atomic<int> key = MPI_KEYVAL_INVALID;
    return key;
  }

  // NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature
  static void dispatch(void* lower, void* upper, int* count, MPI_Datatype* type) {
    ErasedJoin const* join = nullptr;
    int found = 0;
    MPI_Type_get_attr(*type, current_key(), static_cast<void*>(&join), &found);
    if (found == 0) Kokkos::abort("Sumac: this MPI passed a foreign datatype to a reduction op");
    join->apply(*join, static_cast<std::byte const*>(lower), static_cast<std::byte*>(upper),
                *count);
  }

  MPI_Op in_rank_order_ = MPI_OP_NULL;
  MPI_Op in_any_order_ = MPI_OP_NULL;
  int key_ = MPI_KEYVAL_INVALID;
};

/// A datatype of opaque values, with the join that Sumac's op applies to them. MPI cannot split
/// such a value between callbacks.
class JoiningDatatype {
 public:
  JoiningDatatype(Call const& call, std::size_t value_bytes)
      : value_bytes_(value_bytes), op_(DispatchingOp::share(call)) {
    check_mpi(call, MPI_Type_contiguous(static_cast<int>(value_bytes), MPI_BYTE, &type_.handle));
    check_mpi(call, MPI_Type_commit(&type_.handle));
    op_->bind(call, type_.handle, join_);
  }

  void set_join(ErasedJoin const& join) { join_ = join; }
  [[nodiscard]] ErasedJoin const& join() const { return join_; }

  [[nodiscard]] Operation operation(bool order_free) const {
    return {type_.handle, op_->handle(order_free), value_bytes_ == 0 ? 0U : 1U};
  }

 private:
  struct OwnedDatatype {
    OwnedDatatype() = default;
    OwnedDatatype(OwnedDatatype const&) = delete;
    OwnedDatatype& operator=(OwnedDatatype const&) = delete;
    ~OwnedDatatype() {
      if (handle != MPI_DATATYPE_NULL) MPI_Type_free(&handle);
    }

    MPI_Datatype handle = MPI_DATATYPE_NULL;
  };

  std::size_t value_bytes_;
  std::shared_ptr<DispatchingOp const> op_;
  OwnedDatatype type_;
  ErasedJoin join_;
};

/// What one collective in flight needs for values of one size: a datatype of its own, and room for
/// four values, of which two are the join's and two the caller's.
class Channel {
  using Cache = ResourceCache<std::size_t, Channel>;

 public:
  using Loan = Cache::Loan;

  static Loan borrow(Call const& call, std::size_t value_bytes) {
    if (value_bytes > static_cast<std::size_t>(std::numeric_limits<int>::max())) {
      call.fail("the value has ", value_bytes,
                " bytes, and MPI takes less than 2 GiB; reduce a View instead");
    }
    return cache().borrow(value_bytes, call, value_bytes);
  }

  Channel(Call const& call, std::size_t value_bytes)
      : value_bytes_(value_bytes), values_(call, 4, value_bytes), type_(call, value_bytes) {}

  void set_join(decltype(ErasedJoin::apply) apply, void const* combiner) {
    type_.set_join({apply, combiner, values_.data()});
  }

  [[nodiscard]] JoiningDatatype const& type() const { return type_; }

  /// Room for the caller's value number 0 or 1.
  [[nodiscard]] std::byte* spare_value(std::size_t number) const {
    return values_.data() + (2 + number) * value_bytes_;
  }

  [[nodiscard]] std::size_t bytes() const { return values_.bytes(); }

 private:
  SUMAC_DETAIL_ONE_COPY static Cache& cache() {
    static auto& channels = MpiLifetime::get().new_cache<Cache>();
    return channels;
  }

  std::size_t value_bytes_;
  HostStorage values_;
  JoiningDatatype type_;
};

}  // namespace sumac::detail
