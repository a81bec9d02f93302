// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What a kernel sees of its block on SYCL: a work-group, whose sub-groups are its warps.

#include <Kokkos_Core.hpp>

#ifdef KOKKOS_ENABLE_SYCL

#include <cstddef>
#include <cstring>
#include <sumac/backend/concepts.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/base/kokkos_compat.hpp>
#include <sumac/base/unroll.hpp>

namespace sumac::detail {

class SubGroupBlock {
 public:
  static constexpr int lanes = compat::sycl_sub_group;

  SubGroupBlock(sycl::nd_item<1> item, std::byte* shared) : item_(item), shared_(shared) {}

  [[nodiscard]] int thread() const { return static_cast<int>(item_.get_local_id(0)); }
  [[nodiscard]] int threads() const { return static_cast<int>(item_.get_local_range(0)); }
  [[nodiscard]] int index() const { return static_cast<int>(item_.get_group(0)); }
  [[nodiscard]] int count() const { return static_cast<int>(item_.get_group_range(0)); }

  template <class T>
  [[nodiscard]] std::byte* shared_memory() const {
    return align_up(shared_, alignof(T));
  }

  void barrier() const { sycl::group_barrier(item_.get_group()); }

  // SYCL's group algorithms order no memory, so these add a barrier.
  [[nodiscard]] bool any(bool mine) const {
    barrier();
    return sycl::any_of_group(item_.get_group(), mine);
  }

  [[nodiscard]] unsigned collect_bits(unsigned mine) const {
    barrier();
    return sycl::reduce_over_group(item_.get_group(), mine, sycl::bit_or<unsigned>());
  }

  bool arrives_last(unsigned* arrivals) const {
    constexpr auto device = sycl::memory_scope::device;
    sycl::group_barrier(item_.get_group(), device);
    bool last = false;
    if (thread() == 0) {
      sycl::atomic_ref<unsigned, sycl::memory_order::acq_rel, device> const arrived(*arrivals);
      last = arrived.fetch_add(1U) + 1 == static_cast<unsigned>(count());
      if (last) arrived.store(0U);
    }
    sycl::group_barrier(item_.get_group(), device);
    return sycl::any_of_group(item_.get_group(), last);
  }

  /// Does nothing: the host waits with a fence.
  static void signal_host(unsigned*) {}

  void warp_barrier() const { sycl::group_barrier(item_.get_sub_group()); }

  [[nodiscard]] LaneMask<lanes> vote(bool mine) const {
    LaneMask<lanes> votes = 0;
    sycl::ext::oneapi::group_ballot(item_.get_sub_group(), mine).extract_bits(votes);
    return votes;
  }

  [[nodiscard]] int from_lane(int value, int lane) const {
    return sycl::select_from_group(item_.get_sub_group(), value, lane);
  }

  /// Not `permute_group_by_xor`, which needs the same distance in every lane.
  template <class T>
  void exchange(T& received, T const& value, int distance) const {
    int words[(sizeof(T) + 3) / 4] = {};
    std::memcpy(words, &value, sizeof(T));
    SUMAC_DETAIL_UNROLL()
    for (int& word : words) word = from_lane(word, (thread() ^ distance) & (lanes - 1));
    std::memcpy(static_cast<void*>(&received), words, sizeof(T));
  }

 private:
  sycl::nd_item<1> item_;
  std::byte* shared_;
};

static_assert(LaneBlock<SubGroupBlock>);

}  // namespace sumac::detail

#endif
