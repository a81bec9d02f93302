// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The part of an output that the indices of the input reach, under `at_indices`.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <new>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/locations.hpp>
#include <sumac/arguments/detail/slots.hpp>
#include <sumac/backend/selection.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/profiling.hpp>
#include <sumac/base/strided.hpp>
#include <sumac/engine/primitives/for_each.hpp>
#include <type_traits>

namespace sumac::detail {

template <class A, class Out, std::size_t Rank>
class OutputWindow {
 public:
  /// `kept` has the input's axis for each of the output's, whose own indices start at `origin`.
  OutputWindow(Call const& call, Strided<Out, Rank> const& whole, Origin const& origin,
               Kokkos::Array<InputAxis, Rank> const& kept)
      : whole_(whole), inside_(whole) {
    for (std::size_t axis = 0; axis < Rank; ++axis) inside_.extent[axis] = kept[axis].extent;
    if (inside_.size() == 0) return;
    for (std::size_t axis = 0; axis < Rank; ++axis) {
      std::int64_t const begin = kept[axis].begin;
      std::int64_t const end = begin + static_cast<std::int64_t>(kept[axis].extent);
      std::int64_t const limit = origin[axis] + static_cast<std::int64_t>(whole.extent[axis]);
      if (begin < origin[axis] || end > limit) {
        call.fail("axis ", kept[axis].dimension, " of the input has the indices [", begin, ", ",
                  end, "), but axis ", axis, " of the output only [", origin[axis], ", ", limit,
                  "); pass an output that has them all");
      }
      first_[axis] = static_cast<std::uint64_t>(begin - origin[axis]);
    }
    inside_.data = &whole[first_];
  }

  [[nodiscard]] Strided<Out, Rank> const& inside() const { return inside_; }

  /// Queues the stores of the empty value. An output that is merged into needs none.
  template <class Exec>
  void empty_outside([[maybe_unused]] Exec const& exec) const {
    if constexpr (!is_merging<Out>) {
      if (inside_.size() == whole_.size()) return;
      for_each_index(exec, whole_.size(), *this);
      if (runs_on_host<Exec>) fence(exec);
    }
  }

  KOKKOS_FUNCTION void operator()(std::uint64_t position) const {
    Kokkos::Array<std::uint64_t, Rank> place{};
    bool inside = true;
    for (std::size_t axis = 0; axis < Rank; position /= whole_.extent[axis++]) {
      place[axis] = position % whole_.extent[axis];
      inside &= place[axis] - first_[axis] < inside_.extent[axis];
    }
    if (inside) return;
    if constexpr (std::is_same_v<Out, A>) {
      new (&whole_[place]) A();
    } else {
      store_output(whole_[place], A());
    }
  }

 private:
  Strided<Out, Rank> whole_;
  Strided<Out, Rank> inside_;
  Kokkos::Array<std::uint64_t, Rank> first_{};
};

}  // namespace sumac::detail
