// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A periodic grid that the ranks split along x, and what they send to their neighbours.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <numbers>

namespace two_stream {

using Index = std::int64_t;
using Exec = Kokkos::DefaultExecutionSpace;
using Range = Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>>;

/// Values at the nodes, by column and row. A column is contiguous, so that it can be sent.
template <class T>
using Nodes = Kokkos::View<T**, Kokkos::LayoutRight>;

enum class Side : std::uint8_t { left, right };

/// The columns of one rank. A field has a ghost column on each side, so its own start at 1.
struct Slab {
  /// Of the whole grid.
  int columns;
  int rows;
  int first;
  int width;
  /// The least width on any rank.
  int narrowest;

  static Slab of(MPI_Comm comm, int columns, int rows) {
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    auto const first_of = [&](int r) { return static_cast<int>(Index{columns} * r / ranks); };
    return {columns, rows, first_of(rank), first_of(rank + 1) - first_of(rank), columns / ranks};
  }

  /// The box is 2 pi long, so its longest wave has the wave number 1.
  [[nodiscard]] KOKKOS_FUNCTION double spacing() const { return 2 * std::numbers::pi / columns; }
  [[nodiscard]] KOKKOS_FUNCTION int above(int row) const { return row + 1 < rows ? row + 1 : 0; }
  [[nodiscard]] KOKKOS_FUNCTION int below(int row) const { return (row > 0 ? row : rows) - 1; }

  [[nodiscard]] auto own_nodes() const {
    using Order = Kokkos::Rank<2, Kokkos::Iterate::Right, Kokkos::Iterate::Right>;
    return Kokkos::MDRangePolicy<Exec, Order, Kokkos::IndexType<int>>({1, 0}, {width + 1, rows});
  }

  template <class T>
  [[nodiscard]] Nodes<T> field(char const* label) const {
    return Nodes<T>(label, width + 2, rows);
  }
};

/// Every rank sends `count` elements to its neighbour on one side, and gets `room` from the other.
/// They go through the host, since the MPI need not be GPU-aware.
template <class T, class Space = Exec::memory_space>
void shift(MPI_Comm comm, Side side, T const* sent, Index count, T* received, Index room) {
  Kokkos::View<T const*, Space> const from(sent, count);
  Kokkos::View<T*, Space> const to(received, room);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  if (ranks == 1) return Kokkos::deep_copy(typename Space::execution_space(), to, from);

  auto const outgoing = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), from);
  auto const incoming = Kokkos::create_mirror_view(to);
  int const step = side == Side::right ? 1 : ranks - 1;
  MPI_Datatype element = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(sizeof(T), MPI_BYTE, &element);
  MPI_Type_commit(&element);
  Kokkos::fence();
  MPI_Sendrecv(outgoing.data(), static_cast<int>(count), element, (rank + step) % ranks, 0,
               incoming.data(), static_cast<int>(room), element, (rank + ranks - step) % ranks, 0,
               comm, MPI_STATUS_IGNORE);
  MPI_Type_free(&element);
  Kokkos::deep_copy(to, incoming);
}

/// Sends one column of a field to a side, where it becomes another.
template <class T>
void shift_column(MPI_Comm comm, Side side, Nodes<T> const& field, int sent, int received) {
  Index const rows = field.extent_int(1);
  shift(comm, side, field.data() + sent * rows, rows, field.data() + received * rows, rows);
}

template <class T>
void fill_ghosts(MPI_Comm comm, Slab const& slab, Nodes<T> const& field) {
  shift_column(comm, Side::right, field, slab.width, 0);
  shift_column(comm, Side::left, field, 1, slab.width + 1);
}

}  // namespace two_stream
