// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The one description of elements in strided memory, which stands for a View below the public
// calls.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace sumac::detail {

/// The most axes that a View has.
inline constexpr std::size_t most_axes = 8;

/// The axes of a `Strided` for a View of this rank. Rank 0 counts as one axis of one element.
KOKKOS_FUNCTION constexpr std::size_t axes_for(std::size_t dimensions) {
  return dimensions > 0 ? dimensions : 1;
}

/// Elements in memory, without a View's type, layout or ownership. As a function of its indices, it
/// also serves as the items of a reduction. `Dense` tells the compiler that the first stride is 1.
template <class T, std::size_t Rank = 1, bool Dense = false>
struct Strided {
  using value_type = T;
  static constexpr std::size_t rank = Rank;
  /// The numbers of the axes, in some order.
  using Order = Kokkos::Array<int, Rank>;

  T* data;
  Kokkos::Array<std::uint64_t, Rank> extent;
  /// In elements.
  Kokkos::Array<std::int64_t, Rank> stride;

  template <class Coordinate>
  KOKKOS_FORCEINLINE_FUNCTION T& operator[](Kokkos::Array<Coordinate, Rank> const& place) const {
    std::int64_t offset = 0;
    for (std::size_t axis = 0; axis < Rank; ++axis)
      offset += static_cast<std::int64_t>(place[axis]) * (Dense && axis == 0 ? 1 : stride[axis]);
    return data[offset];
  }

  template <class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION T& operator()(Indices... indices) const {
    return (*this)[Kokkos::Array<std::int64_t, Rank>{static_cast<std::int64_t>(indices)...}];
  }

  /// The element that comes at `position`, if the first axis varies fastest.
  [[nodiscard]] KOKKOS_FUNCTION T* address(std::uint64_t position) const {
    T* element = data;
    std::size_t axis = 0;
    for (; position >= extent[axis]; position /= extent[axis++])
      element += static_cast<std::int64_t>(position % extent[axis]) * stride[axis];
    return element + static_cast<std::int64_t>(position) * stride[axis];
  }

  [[nodiscard]] KOKKOS_FUNCTION std::uint64_t size() const {
    std::uint64_t size = 1;
    for (std::size_t axis = 0; axis < Rank; ++axis) size *= extent[axis];
    return size;
  }

  /// Whether the elements follow one another from `data`, with the first axis fastest.
  [[nodiscard]] bool contiguous() const {
    auto const packed = packed_at(data);
    for (std::size_t axis = 0; axis < Rank; ++axis) {
      if (extent[axis] > 1 && stride[axis] != packed.stride[axis]) return size() == 0;
    }
    return true;
  }

  /// The same extents, contiguous at `memory`.
  template <class Element>
  [[nodiscard]] Strided<Element, Rank> packed_at(Element* memory) const {
    Strided<Element, Rank> packed{memory, extent, {}};
    for (std::uint64_t axis = 0, step = 1; axis < Rank; step *= extent[axis++])
      packed.stride[axis] = static_cast<std::int64_t>(step);
    return packed;
  }

  /// The axes from the fastest in memory to the slowest. One of a single element goes last, so that
  /// it does not make the rows short.
  [[nodiscard]] Order memory_order() const {
    auto const faster = [this](int a, int b) {
      return extent[a] > 1 && (extent[b] <= 1 || stride[a] < stride[b]);
    };
    Order order{};
    for (int* next = order.data(); next != order.data() + Rank; ++next) {
      *next = static_cast<int>(next - order.data());
      std::rotate(std::upper_bound(order.data(), next, *next, faster), next, next + 1);
    }
    return order;
  }

  [[nodiscard]] Strided<T, Rank> permuted(Order const& order) const {
    Strided<T, Rank> result{data, {}, {}};
    for (std::size_t axis = 0; axis < Rank; ++axis) {
      result.extent[axis] = extent[order[axis]];
      result.stride[axis] = stride[order[axis]];
    }
    return result;
  }

  [[nodiscard]] Strided<T, Rank> in_memory_order() const { return permuted(memory_order()); }

  /// With the last axis first, so that positions count in row-major order.
  [[nodiscard]] Strided<T, Rank> reversed() const {
    Order order{};
    for (std::size_t axis = 0; axis < Rank; ++axis) order[axis] = static_cast<int>(Rank - 1 - axis);
    return permuted(order);
  }

  /// The same sequence of elements in a type that is the same for every rank. Neighbouring axes
  /// that one stride walks are merged, and axes of one element fill up the rest.
  [[nodiscard]] Strided<T, most_axes> flattened() const {
    Strided<T, most_axes> flat{data, {1, 1, 1, 1, 1, 1, 1, 1}, {1}};
    std::size_t last = 0;
    for (std::size_t axis = 0; axis < Rank; ++axis) {
      if (extent[axis] == 1) continue;
      if (static_cast<std::int64_t>(flat.extent[last]) * flat.stride[last] != stride[axis]) {
        if (flat.extent[last] != 1) ++last;
        flat.stride[last] = stride[axis];
      }
      flat.extent[last] *= extent[axis];
    }
    return flat;
  }
};

/// `count` elements that follow one another.
template <class T>
Strided<T, 1, true> dense(T* data, std::uint64_t count) {
  return {data, {count}, {1}};
}

}  // namespace sumac::detail
