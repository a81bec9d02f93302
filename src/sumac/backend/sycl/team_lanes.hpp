// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The lanes of a Kokkos team on SYCL, where the team is a work-group with its vectors along the
// last dimension. The compiler chooses the width of its sub-groups.

#include <Kokkos_Core.hpp>

#ifdef KOKKOS_ENABLE_SYCL

#include <cstddef>
#include <sumac/backend/team_lanes.hpp>
#include <sumac/base/kokkos_compat.hpp>

namespace sumac::detail {

template <>
struct TeamLanesOf<Kokkos::SYCL> {
  template <class Range>
  explicit TeamLanesOf(Range const& range) : item_(compat::team_of(range).item()) {}

  [[nodiscard]] int lane() const { return static_cast<int>(item_.get_local_id(1)); }
  [[nodiscard]] int vector_length() const { return static_cast<int>(item_.get_local_range(1)); }
  [[nodiscard]] int team_rank() const { return static_cast<int>(item_.get_local_id(0)); }
  [[nodiscard]] int team_size() const { return static_cast<int>(item_.get_local_range(0)); }
  [[nodiscard]] int warp_size() const {
    return static_cast<int>(item_.get_sub_group().get_max_local_range()[0]);
  }

  void team_barrier() const { sycl::group_barrier(item_.get_group()); }

  [[nodiscard]] std::byte* board() const {
    return sycl::ext::oneapi::group_local_memory_for_overwrite<TeamBoard>(item_.get_group())->bytes;
  }

  // SYCL has these only for a whole sub-group, and Kokkos's vector ranges use them in the same way.
  void barrier(LaneSpan) const { sycl::group_barrier(item_.get_sub_group()); }
  [[nodiscard]] unsigned shuffle(LaneSpan, unsigned word, int source) const {
    return sycl::select_from_group(item_.get_sub_group(), word, source);
  }

 private:
  sycl::nd_item<2> item_;
};

static_assert(TeamLanes<TeamLanesOf<Kokkos::SYCL>>);

}  // namespace sumac::detail

#endif
