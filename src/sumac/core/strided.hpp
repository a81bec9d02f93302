// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The elements of a View as a sequence, without the View's type.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <sumac/core/view_shape.hpp>
#include <utility>

namespace sumac::detail {

struct Strided {
  struct Axis {
    std::int64_t extent;
    std::int64_t stride_bytes;
  };
  static constexpr std::size_t most_axes = 8;

  std::byte* data = nullptr;
  std::int64_t element_bytes = 1;
  std::uint64_t size = 0;
  int rank = 1;
  /// Fastest first. Neighbours that one stride walks are merged.
  Kokkos::Array<Axis, most_axes> axes{};

  [[nodiscard]] bool contiguous() const {
    return size <= 1 || (rank == 1 && axes[0].stride_bytes == element_bytes);
  }

  [[nodiscard]] KOKKOS_FUNCTION std::byte* address(std::int64_t position) const {
    std::int64_t offset = 0;
    for (int axis = 0; axis + 1 < rank; ++axis) {
      offset += position % axes[axis].extent * axes[axis].stride_bytes;
      position /= axes[axis].extent;
    }
    return data + offset + position * axes[rank - 1].stride_bytes;
  }

  /// Whether both are the same elements in the same order.
  [[nodiscard]] bool same_as(Strided const& other) const {
    return data == other.data && rank == other.rank &&
           std::equal(axes.data(), axes.data() + rank, other.axes.data(), [](Axis a, Axis b) {
             return a.extent == b.extent && a.stride_bytes == b.stride_bytes;
           });
  }
};

/// The elements of `view`, with its dimensions varying as in `order`, fastest first.
template <class View, std::size_t Rank>
Strided strided(View const& view, [[maybe_unused]] Kokkos::Array<int, Rank> const& order) {
  using T = typename View::non_const_value_type;
  constexpr auto bytes = static_cast<std::int64_t>(sizeof(T));
  Strided elements{reinterpret_cast<std::byte*>(const_cast<T*>(view.data())), bytes, 1};
  elements.axes[0] = {1, bytes};
  if constexpr (View::rank() > 0) {
    for (std::size_t axis = 0; axis < Rank; ++axis) {
      Strided::Axis const next{static_cast<std::int64_t>(view.extent(order[axis])),
                               static_cast<std::int64_t>(view.stride(order[axis])) * bytes};
      elements.size *= view.extent(order[axis]);
      if (next.extent <= 1) continue;
      Strided::Axis& last = elements.axes[elements.rank - 1];
      if (last.extent == 1) {
        last = next;
      } else if (last.extent * last.stride_bytes == next.stride_bytes) {
        last.extent *= next.extent;
      } else {
        elements.axes[elements.rank++] = next;
      }
    }
  }
  return elements;
}

/// In the View's own memory order.
template <class View>
Strided strided(View const& view) {
  return strided(view, shape_of(view).dimension);
}

/// Whether `distance` is a sum of steps along `axes`, whose strides fall.
// NOLINTNEXTLINE(misc-no-recursion): once for each axis
inline bool reaches(std::span<Strided::Axis const> axes, std::int64_t distance) {
  if (axes.empty() || axes[0].stride_bytes == 0) return distance == 0;
  std::int64_t rest = 0;
  for (auto const& axis : axes.subspan(1)) rest += (axis.extent - 1) * axis.stride_bytes;
  auto const [extent, stride] = axes[0];
  for (std::int64_t steps = std::min(extent - 1, distance / stride);
       steps >= 0 && distance - steps * stride <= rest; --steps) {
    if (reaches(axes.subspan(1), distance - steps * stride)) return true;
  }
  return false;
}

/// Whether some byte belongs to both. Two columns of one matrix interleave, and share none.
inline bool share_bytes(Strided const& a, Strided const& b) {
  if (a.size == 0 || b.size == 0) return false;
  // They do if steps forward from a's first byte and back from b's last can meet.
  Strided::Axis axes[2 * Strided::most_axes + 1] = {{a.element_bytes + b.element_bytes - 1, 1}};
  std::size_t count = 1;
  for (Strided const* side : {&a, &b}) {
    for (auto const& axis : std::span(side->axes.data(), side->rank)) {
      auto* const place = std::find_if(axes, axes + count, [&](Strided::Axis const& other) {
        return other.stride_bytes <= axis.stride_bytes;
      });
      if (place != axes + count && place->stride_bytes == axis.stride_bytes) {
        place->extent += axis.extent - 1;
      } else {
        std::copy_backward(place, axes + count, axes + count + 1);
        *place = axis;
        ++count;
      }
    }
  }
  auto const last =
      reinterpret_cast<std::intptr_t>(b.address(static_cast<std::int64_t>(b.size) - 1));
  std::int64_t const distance =
      last + b.element_bytes - 1 - reinterpret_cast<std::intptr_t>(a.data);
  return distance >= 0 && reaches({axes, count}, distance);
}

/// Whether two indices lead to one element. The axes must be in memory order.
inline bool repeats_elements(Strided const& elements) {
  if (elements.contiguous()) return false;
  // The first row along the slowest axis against all the others, and so on inwards.
  for (Strided rest = elements; rest.rank > 0; --rest.rank) {
    Strided::Axis& slowest = rest.axes[rest.rank - 1];
    Strided later = rest;
    later.data += slowest.stride_bytes;
    later.size = rest.size / slowest.extent * --later.axes[rest.rank - 1].extent;
    rest.size /= std::exchange(slowest.extent, 1);
    if (share_bytes(rest, later)) return true;
  }
  return false;
}

}  // namespace sumac::detail
