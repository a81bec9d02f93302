// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The kinds of collective, this rank's part in each, and the MPI calls that make them.

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <sumac/base/error.hpp>
#include <sumac/mpi/runtime/checks.hpp>
#include <sumac/mpi/runtime/lifetime.hpp>

namespace sumac::detail {

enum class Pattern : std::uint8_t { allreduce, reduce, scan, exscan, broadcast };

/// The datatype and the op that an MPI call is given.
struct Operation {
  MPI_Datatype type;
  MPI_Op op;
  /// Items of `type` in one element.
  std::size_t items = 1;
};

/// One collective call, as this rank sees it.
struct Collective {
  Call call;
  Pattern pattern;
  MPI_Comm comm;
  int root = 0;
  bool blocking = true;
  /// Set by `begin`.
  int rank = 0;
  int size = 0;

  void begin() {
    MpiLifetime::get().begin_call(call, comm);
    require_communicator(call, comm);
    check_mpi(call, MPI_Comm_rank(comm, &rank));
    check_mpi(call, MPI_Comm_size(comm, &size));
  }

  void require_root() const {
    if (root < 0 || root >= size) {
      call.fail("the root is ", root, "; it must be a rank of the communicator, from 0 to ",
                size - 1);
    }
  }

  /// The allreduce on the same communicator.
  [[nodiscard]] Collective to_all() const {
    return {call, Pattern::allreduce, comm, 0, blocking, rank, size};
  }

  [[nodiscard]] bool is_scan() const {
    return pattern == Pattern::scan || pattern == Pattern::exscan;
  }

  [[nodiscard]] bool sends() const { return pattern != Pattern::broadcast || rank == root; }

  [[nodiscard]] bool receives() const {
    return pattern == Pattern::reduce ? rank == root
                                      : pattern != Pattern::broadcast || rank != root;
  }

  /// Whether no rank contributes to this one's result, which MPI then leaves undefined.
  [[nodiscard]] bool receives_empty() const { return pattern == Pattern::exscan && rank == 0; }

  /// Whether this rank may send from the buffer that receives. MPICH 4.0.2 crashes in a long
  /// in-place reduce whose root is not rank 0.
  [[nodiscard]] bool may_be_in_place() const {
    return pattern != Pattern::reduce || rank != root || root == 0;
  }

  /// `value`, or a copy of it in `spare` if it may not also receive.
  void const* sendable(void const* value, void* spare, std::size_t bytes) const {
    return may_be_in_place() ? value : std::memcpy(spare, value, bytes);
  }

  /// Makes the blocking MPI call, and returns its code. A broadcast uses `recv` alone.
  [[nodiscard]] int run(void const* send, void* recv, std::size_t count, Operation with) const {
    auto const n = static_cast<int>(count * with.items);
    // MVAPICH 4.1 aborts if an op that keeps rank order is given no bytes.
    if (n == 0) with = {MPI_BYTE, MPI_BOR};
    void const* const from = source(send, recv);
    switch (pattern) {
      case Pattern::allreduce:
        return MPI_Allreduce(from, recv, n, with.type, with.op, comm);
      case Pattern::reduce:
        return MPI_Reduce(from, receives() ? recv : nullptr, n, with.type, with.op, root, comm);
      case Pattern::scan:
        return MPI_Scan(from, recv, n, with.type, with.op, comm);
      case Pattern::exscan:
        return MPI_Exscan(from, recv, n, with.type, with.op, comm);
      case Pattern::broadcast:
        break;
    }
    return MPI_Bcast(recv, n, with.type, root, comm);
  }

  /// Starts an allreduce or a reduce.
  [[nodiscard]] int post(void const* send, void* recv, std::size_t count, Operation with,
                         MPI_Request* request) const {
    auto const n = static_cast<int>(count * with.items);
    void const* const from = source(send, recv);
    return pattern == Pattern::allreduce
               ? MPI_Iallreduce(from, recv, n, with.type, with.op, comm, request)
               : MPI_Ireduce(from, receives() ? recv : nullptr, n, with.type, with.op, root, comm,
                             request);
  }

 private:
  /// The send argument for MPI, which refuses equal pointers, and MPI_IN_PLACE on a rank that does
  /// not receive.
  void const* source(void const* send, void const* recv) const {
    return send == recv && receives() ? MPI_IN_PLACE : send;
  }
};

}  // namespace sumac::detail
