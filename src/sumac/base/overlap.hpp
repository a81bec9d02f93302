// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Whether elements in strided memory lie on top of others.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <sumac/base/strided.hpp>
#include <utility>

namespace sumac::detail {

/// A set of distances in bytes: all sums of steps along some axes.
class Distances {
 public:
  /// Adds an axis of up to `steps` steps of `bytes`.
  void allow(std::int64_t steps, std::int64_t bytes) {
    Axis* const place =
        std::find_if(axes_, axes_ + count_, [&](Axis const& axis) { return axis.bytes <= bytes; });
    if (place != axes_ + count_ && place->bytes == bytes) {
      place->steps += steps;
    } else if (steps > 0 && bytes > 0) {
      std::copy_backward(place, axes_ + count_, axes_ + count_ + 1);
      *place = {steps, bytes};
      ++count_;
    }
  }

  // NOLINTNEXTLINE(misc-no-recursion): once for each axis
  [[nodiscard]] bool contain(std::int64_t distance, std::size_t first_axis = 0) const {
    if (distance <= 0 || first_axis == count_) return distance == 0;
    std::int64_t rest = 0;
    for (std::size_t k = first_axis + 1; k < count_; ++k) rest += axes_[k].steps * axes_[k].bytes;
    auto const [most, bytes] = axes_[first_axis];
    for (std::int64_t steps = std::min(most, distance / bytes);
         steps >= 0 && distance - steps * bytes <= rest; --steps) {
      if (contain(distance - steps * bytes, first_axis + 1)) return true;
    }
    return false;
  }

 private:
  struct Axis {
    std::int64_t steps;
    std::int64_t bytes;
  };

  /// The longest step first.
  Axis axes_[2 * most_axes + 1] = {};
  std::size_t count_ = 0;
};

/// Whether some byte belongs to both. Two columns of one matrix interleave, and share none.
template <class First, class Second>
bool share_bytes(First const& a, Second const& b) {
  if (a.size() == 0 || b.size() == 0) return false;
  // They do if steps forward from a's first byte and back from b's last can meet.
  Distances distances;
  auto const allow = [&](auto const& side) {
    constexpr auto bytes = static_cast<std::int64_t>(sizeof *side.data);
    distances.allow(bytes - 1, 1);
    for (std::size_t axis = 0; axis < side.extent.size(); ++axis)
      distances.allow(static_cast<std::int64_t>(side.extent[axis]) - 1, side.stride[axis] * bytes);
  };
  allow(a);
  allow(b);
  return distances.contain(reinterpret_cast<std::intptr_t>(b.address(b.size() - 1) + 1) - 1 -
                           reinterpret_cast<std::intptr_t>(a.data));
}

/// Whether two indices lead to one element.
template <class T, std::size_t Rank>
bool repeats_elements(Strided<T, Rank> const& elements) {
  // The first slice along the slowest axis against all later ones, and so on inwards.
  Strided<T, Rank> first = elements.in_memory_order();
  for (std::size_t axis = Rank; axis-- > 0 && !first.contiguous();) {
    Strided<T, Rank> later = first;
    later.data += later.stride[axis];
    later.extent[axis] = std::exchange(first.extent[axis], 1) - 1;
    if (share_bytes(first, later)) return true;
  }
  return false;
}

}  // namespace sumac::detail
