// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>

#ifdef KOKKOS_ENABLE_SYCL

#include <sumac/backend/active_lanes.hpp>

namespace sumac::detail {

/// SYCL's shuffles are for whole sub-groups, so under a branch each lane works alone. A kernel that
/// does not know its dimensions can ask for its sub-group, but not for its work-group.
template <>
struct AnyKernelOf<Kokkos::SYCL> {
  using Lanes = void;
  static unsigned group() {
    return sycl::ext::oneapi::this_work_item::get_sub_group().get_group_linear_id();
  }
};

}  // namespace sumac::detail

#endif
