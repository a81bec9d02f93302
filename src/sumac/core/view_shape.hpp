// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <sumac/core/concepts.hpp>
#include <sumac/core/error.hpp>

namespace sumac::detail {

/// The product of the extents.
template <std::size_t Rank>
std::uint64_t checked_count(Call const& call, Kokkos::Array<std::uint64_t, Rank> const& extents) {
  std::int64_t count = 1;
  bool overflows = false;
  for (std::size_t axis = 0; axis < Rank; ++axis) {
    if (extents[axis] == 0) return 0;
    overflows |= __builtin_mul_overflow(count, extents[axis], &count);
  }
  if (overflows) call.fail("the extents make 2^63 items or more; reduce them in pieces");
  return count;
}

/// A View's axes in memory order, fastest first, whatever its layout. Rank 0 counts as one axis.
template <std::size_t Rank>
struct ViewShape {
  Kokkos::Array<std::uint64_t, Rank> extent;
  Kokkos::Array<std::int64_t, Rank> stride;
  /// The View's own number for each axis.
  Kokkos::Array<int, Rank> dimension;

  [[nodiscard]] std::uint64_t size() const {
    std::uint64_t size = 1;
    for (std::size_t axis = 0; axis < Rank; ++axis) size *= extent[axis];
    return size;
  }

  /// Whether the elements are exactly those from `data()` to `data() + size()`. Kokkos's own test
  /// compares sizes only, which strides that overlap can satisfy.
  [[nodiscard]] bool contiguous() const {
    std::uint64_t packed = 1;
    for (std::size_t axis = 0; axis < Rank; ++axis) {
      if (extent[axis] > 1 && static_cast<std::uint64_t>(stride[axis]) != packed)
        return size() == 0;
      packed *= extent[axis];
    }
    return true;
  }
};

template <class View>
auto shape_of(View const& view) {
  constexpr std::size_t rank = View::rank();
  ViewShape<std::max<std::size_t>(rank, 1)> shape{{1}, {1}, {0}};
  if constexpr (rank > 0) {
    // An axis of one element goes last, so that it does not make the rows short.
    auto const faster = [&view](int a, int b) {
      return view.extent(a) > 1 && (view.extent(b) <= 1 || view.stride(a) < view.stride(b));
    };
    int* const order = shape.dimension.data();
    for (int dimension = 0; dimension < static_cast<int>(rank); ++dimension) {
      order[dimension] = dimension;
      std::rotate(std::upper_bound(order, order + dimension, dimension, faster), order + dimension,
                  order + dimension + 1);
    }
    for (std::size_t axis = 0; axis < rank; ++axis) {
      shape.extent[axis] = view.extent(order[axis]);
      shape.stride[axis] = static_cast<std::int64_t>(view.stride(order[axis]));
    }
  }
  return shape;
}

template <class Exec, class View>
constexpr void require_readable() {
  static_assert(can_access<Exec, typename View::memory_space>,
                "Sumac: this execution space cannot read the View. Pass an instance of the View's "
                "execution space, or copy the View first.");
}

template <class View>
void require_memory(Call const& call, View const& view) {
  if (checked_count(call, shape_of(view).extent) > 0 && view.data() == nullptr) {
    call.fail("the View has no memory; allocate it, by constructing it with a label");
  }
}

}  // namespace sumac::detail
