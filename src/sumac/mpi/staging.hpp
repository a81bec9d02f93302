#pragma once

// The two ways in which an array goes through MPI_Allreduce. Both cut it into the same chunks, so
// that ranks which choose differently still match, and no count outgrows an int.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <sumac/core/alignment.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/profiling.hpp>
#include <sumac/device/backend.hpp>
#include <sumac/device/workspace.hpp>
#include <sumac/mpi/checks.hpp>
#include <sumac/planning/tuning.hpp>
#include <type_traits>

namespace sumac::detail {

/// By type, not by accessibility: on some APUs the host can read device memory and MPI still
/// cannot.
template <class MemorySpace>
inline constexpr bool is_host_memory =
    std::disjunction_v<std::is_same<MemorySpace, Kokkos::HostSpace>,
                       std::is_same<MemorySpace, Kokkos::SharedHostPinnedSpace>>;

template <class T>
struct ArrayAllreduce {
  static constexpr std::size_t chunk =
      std::max<std::size_t>(tuning::mpi_chunk_bytes / sizeof(T), 1);

  Call const& call;
  MPI_Comm comm;
  T const* send;
  T* recv;
  std::size_t size;
  MPI_Datatype type;
  MPI_Op op;

  /// `finish(values, count)` is given each reduced chunk.
  template <class Exec, class Finish>
  void direct(Exec const& exec, Finish const& finish) const {
    // MPI knows nothing of streams.
    fence(exec);
    for (std::size_t first = 0; first < size; first += chunk) {
      check_mpi(call, reduce(send == recv ? MPI_IN_PLACE : send + first, recv + first, first));
      finish(recv + first, length_from(first));
    }
  }

  /// While MPI works on the chunk in one pinned buffer, the device empties and refills the other.
  template <class Exec, class Finish>
  void staged(Exec const& exec, Finish const& finish) const {
    if (size == 0) return;
    auto const workspace = borrow_workspace(exec);
    std::size_t const room = std::min(size, 2 * chunk);
    auto* const pinned =
        reinterpret_cast<T*>(workspace->pinned.reserve(exec, room * sizeof(T), alignof(T)));
    auto const buffer = [&](std::size_t first) { return pinned + first % (2 * chunk); };
    auto const copy = [&](T* to, T const* from, std::size_t first) {
      Backend<Exec>::copy(call, exec, to, from, length_from(first) * sizeof(T));
    };

    copy(buffer(0), send, 0);
    fence(exec);
    for (std::size_t first = 0; first < size; first += chunk) {
      std::size_t const next = first + chunk;
      if (next < size) copy(buffer(next), send + next, next);
      int const code = reduce(MPI_IN_PLACE, buffer(first), first);
      // Also after a failure: no copy may outlive the loan of the buffers.
      if (size > chunk) fence(exec);
      check_mpi(call, code);
      finish(buffer(first), length_from(first));
      copy(recv + first, buffer(first), first);
    }
    fence(exec);
  }

 private:
  [[nodiscard]] std::size_t length_from(std::size_t first) const {
    return std::min(chunk, size - first);
  }

  int reduce(void const* from, T* into, std::size_t first) const {
    return MPI_Allreduce(from, into, static_cast<int>(length_from(first)), type, op, comm);
  }
};

}  // namespace sumac::detail
