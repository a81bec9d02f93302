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
  explicit TeamLanesOf(Range const& range) : item_(compat::team_of(range).item()) {
    auto const warp = item_.get_sub_group();
    if (warp.get_group_linear_id() * static_cast<std::size_t>(warp_size()) +
            warp.get_local_linear_id() !=
        item_.get_local_linear_id())
      Kokkos::abort(
          "Sumac: this device does not fill its sub-groups in the order of a team's lanes.");
  }

  [[nodiscard]] int lane() const { return static_cast<int>(item_.get_local_id(1)); }
  [[nodiscard]] int vector_length() const { return static_cast<int>(item_.get_local_range(1)); }
  [[nodiscard]] int team_rank() const { return static_cast<int>(item_.get_local_id(0)); }
  [[nodiscard]] int team_size() const { return static_cast<int>(item_.get_local_range(0)); }
  /// Some devices start a sub-group for each thread, however short its vector.
  [[nodiscard]] int warp_size() const {
    auto const warp = item_.get_sub_group();
    if (warp.get_group_linear_range() == item_.get_local_range(0)) return vector_length();
    return static_cast<int>(warp.get_max_local_range()[0]);
  }

  void team_barrier() const { sycl::group_barrier(item_.get_group()); }

  [[nodiscard]] std::byte* board() const {
    return sycl::ext::oneapi::group_local_memory_for_overwrite<TeamBoard>(item_.get_group())->bytes;
  }

  // SYCL has these only for a whole sub-group. As in Kokkos's own vector ranges, threads that take
  // different numbers of rounds rely on the device to allow that.
  static bool is_converged() { return true; }
  void barrier(LaneGroup) const { sycl::group_barrier(item_.get_sub_group()); }
  [[nodiscard]] unsigned shuffle(LaneGroup, unsigned word, int source) const {
    return sycl::select_from_group(item_.get_sub_group(), word, source);
  }

 private:
  sycl::nd_item<2> item_;
};

static_assert(TeamLanes<TeamLanesOf<Kokkos::SYCL>>);

}  // namespace sumac::detail

#endif
