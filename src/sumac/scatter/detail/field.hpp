// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Where the cells of a Scatter lie, and which copy of them a thread adds to.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/backend/intrinsics.hpp>
#include <sumac/base/strided.hpp>
#include <sumac/base/unroll.hpp>
#include <sumac/scatter/detail/cell.hpp>
#include <sumac/scatter/detail/rounding.hpp>

namespace sumac::detail {

/// The copies of the cells, which follow one another.
struct Copies {
  Cell* cells = nullptr;
  /// The cells from one copy to the next.
  std::uint64_t stride = 0;
  unsigned count = 0;
  /// On the host, a word for each copy that names the thread that has taken it for good, or is 0.
  /// Copy 0 is for those that find none free.
  std::uint64_t* owners = nullptr;

  /// Takes a copy for the calling thread, or finds the one that it has. A thread's number in its
  /// team will not do, since kernels on several instances may run at once.
  [[nodiscard]] SUMAC_DETAIL_INLINED unsigned of_this_host_thread() const {
    // Its address tells the thread apart from all others that are alive.
    thread_local unsigned latest = 0;
    auto const name = reinterpret_cast<std::uintptr_t>(&latest);
    if (latest >= count || relaxed_load(owners + latest) != name)
      latest = take(owners, count, name, latest);
    return latest;
  }

 private:
  /// Tries `first` first, so that a thread has the same number in all Scatters.
  SUMAC_DETAIL_OUT_OF_LINE static unsigned take(std::uint64_t* owners, unsigned count,
                                                std::uint64_t name, unsigned first) {
    for (unsigned copy = 1; copy < count; ++copy) {
      if (relaxed_load(owners + copy) == name) return copy;
    }
    for (unsigned k = 0; k < count; ++k) {
      unsigned const copy = (first + k) % count;
      if (copy != 0 && relaxed_load(owners + copy) == 0 &&
          Kokkos::atomic_compare_exchange(owners + copy, std::uint64_t{0}, name) == 0)
        return copy;
    }
    return 0;
  }
};

/// All that a kernel needs of a Scatter.
template <std::size_t Rank>
struct ScatterField {
  /// The first copy, packed in the order in which the user's field lies in memory.
  Strided<Cell, Rank> shape{};
  Kokkos::Array<std::int64_t, Rank> origin{};
  /// How many indices a cell has. For a DynRankView that is less than `Rank`.
  std::size_t axes = 0;
  Copies copies;
  ScatterStatus* status = nullptr;
  ItemRounding rounding;
};

}  // namespace sumac::detail
