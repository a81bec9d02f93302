// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Checks a caller's View, and describes its elements as a `Strided`.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/strided.hpp>
#include <type_traits>

namespace sumac::detail {

/// The product of the extents. Throws if that is 2^63 or more.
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

template <class T, std::size_t Rank>
struct DataType : DataType<T*, Rank - 1> {};
template <class T>
struct DataType<T, 0> : std::type_identity<T> {};

/// An unmanaged View of the memory at `data`, with the extents and strides of `shape`.
template <std::size_t Rank, class Space, class T, class Shape>
auto view_at(T* data, [[maybe_unused]] Shape const& shape) {
  if constexpr (Rank == 0) {
    return Kokkos::View<T, Space>(data);
  } else {
    Kokkos::LayoutStride layout;
    for (std::size_t axis = 0; axis < Rank; ++axis) {
      layout.dimension[axis] = shape.extent(axis);
      layout.stride[axis] = shape.stride(axis);
    }
    return Kokkos::View<typename DataType<T, Rank>::type, Kokkos::LayoutStride, Space>(data,
                                                                                       layout);
  }
}

/// A View's elements, with its axes in their own order.
template <class View, class T = typename View::value_type>
Strided<T, axes_for(View::rank())> elements_of(View const& view) {
  Strided<T, axes_for(View::rank())> elements{view.data(), {1}, {1}};
  if constexpr (View::rank() > 0) {
    for (std::size_t axis = 0; axis < View::rank(); ++axis) {
      elements.extent[axis] = view.extent(axis);
      elements.stride[axis] = static_cast<std::int64_t>(view.stride(axis));
    }
  }
  return elements;
}

template <class View>
auto readable_elements(View const& view) {
  return elements_of<View, typename View::const_value_type>(view);
}

template <class Exec, class View>
constexpr void require_readable() {
  static_assert(can_access<Exec, typename View::memory_space>,
                "Sumac: this execution space cannot read the View. Pass an instance of the View's "
                "execution space, or copy the View first.");
}

template <class View>
void require_memory(Call const& call, View const& view) {
  if (checked_count(call, elements_of(view).extent) > 0 && view.data() == nullptr) {
    call.fail("the View has no memory; allocate it, by constructing it with a label");
  }
}

}  // namespace sumac::detail
