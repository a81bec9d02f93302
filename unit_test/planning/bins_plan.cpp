// SPDX-License-Identifier: BSD-3-Clause

#include <algorithm>
#include <bit>
#include <cstdint>
#include <sumac/planning/bins_plan.hpp>
#include <sumac/planning/host_bins_plan.hpp>
#include <sumac/planning/owned_bins_plan.hpp>
#include <utility>

#include "../support/planner_inputs.hpp"

using namespace test;
using namespace sumac::detail;

namespace {

using Count = std::uint64_t;

void check_shared_copies(BinsPlan const& plan, DeviceLimits const& device, ValueShape value,
                         Count bins) {
  auto const threads = static_cast<unsigned>(plan.threads);
  REQUIRE((std::has_single_bit(plan.shared_copies) && plan.shared_copies <= threads));
  REQUIRE((plan.shared_bins >= std::min<Count>(bins, 1) && plan.shared_bins <= bins));
  REQUIRE(plan.shared_bytes >=
          Count{plan.shared_copies} * plan.shared_bins * value.bytes + value.alignment - 1);
  REQUIRE(plan.shared_bytes <= device.shared_bytes_per_block);
}

}  // namespace

TEST_CASE("Every plan for bins can be launched, and its workspace is bounded", "[planning]") {
  auto random = seeded(24);
  int wholly_shared = 0;
  int partly_shared = 0;
  for (DeviceLimits const& device : every_device) {
    for (int trial = 0; trial < 5000; ++trial) {
      ValueShape const value = pick_value(random, trial % 3 == 0 ? 18 : 3);
      KernelResources const kernel = pick_kernel(random, device);
      Count const bins = pick_count(random, 0, 26);
      Count const items = pick_count(random, 0, 44);
      auto const update = static_cast<Update>(pick(random, 0, 1));
      BinsPlan const plan = plan_bins(device, kernel, value, update, bins, items);

      CAPTURE(device.multiprocessors, trial, value.bytes, kernel.max_block_threads, bins, items);
      REQUIRE(std::has_single_bit(static_cast<unsigned>(plan.threads)));
      REQUIRE(plan.threads <= kernel.max_block_threads);
      REQUIRE(plan.blocks >= 1);
      REQUIRE(plan.blocks * plan.threads <=
              device.multiprocessors * device.threads_per_multiprocessor);
      // No block is without work.
      REQUIRE(static_cast<Count>(plan.blocks - 1) * plan.threads < std::max<Count>(items, 1));

      if (plan.shared_copies == 0) {
        REQUIRE((plan.shared_bins == 0 && plan.shared_bytes == 0));
      } else {
        check_shared_copies(plan, device, value, bins);
        ++(plan.shared_bins == bins ? wholly_shared : partly_shared);
      }

      Count const sorted = 3 * indices_to_sort(3, value.bytes, bins * value.bytes, items);
      REQUIRE((sorted >= 3 && sorted <= tuning::Bins::most_sorted_items));
      REQUIRE(sorted * value.bytes <= promised_workspace + (6 * bins + 3) * value.bytes);
    }
  }
  CHECK(wholly_shared > 500);
  CHECK(partly_shared > 100);
}

TEST_CASE("A small histogram of many items is in shared memory on every multiprocessor",
          "[planning]") {
  for (DeviceLimits const& device : every_device) {
    BinsPlan const plan = plan_bins(device, light_kernel, {8, 8}, Update::add, 256, 1 << 28);
    CHECK(plan.shared_bins == 256);
    CHECK(plan.blocks >= device.multiprocessors);
    CHECK(plan_bins(device, light_kernel, {8, 8}, Update::add, 256, 100).shared_copies == 0);
  }
}

TEST_CASE("Bins are owned wherever a warp's fit, in a launch that covers the items", "[planning]") {
  auto random = seeded(26);
  for (DeviceLimits const& device : {h100, v100, mi250x, mi250x_without_shuffles, narrow_warps}) {
    for (int trial = 0; trial < 5000; ++trial) {
      ValueShape const value = pick_value(random, trial % 3 == 0 ? 18 : 5);
      KernelResources const kernel = pick_kernel(random, device);
      Count const bins = pick_count(random, 0, 16);
      Count const items = pick_count(random, 0, 44);
      bool const suits_atomics = pick(random, 0, 2) == 0;
      auto const plan = plan_owned_bins(device, kernel, value, suits_atomics, bins, items);

      CAPTURE(device.multiprocessors, trial, value.bytes, kernel.max_block_threads, bins, items);
      Count const copy_bytes = std::max<Count>(bins, 1) * value.bytes;
      Count const room = device.shared_bytes_per_block - kernel.static_shared_bytes;
      Count const mask_bytes = device.lanes > 32 ? 8 : 4;
      if (!plan) {
        REQUIRE((suits_atomics || device.lanes == 1 || kernel.max_block_threads < device.lanes ||
                 copy_bytes + value.alignment + 520 * mask_bytes > room));
        continue;
      }
      int const width = device.lanes > 1 ? device.lanes : plan->threads;
      auto const warps = static_cast<Count>(plan->threads / width);
      REQUIRE((plan->blocks >= 1 && warps >= 1 && plan->threads % width == 0));
      REQUIRE(plan->threads <= kernel.max_block_threads);
      REQUIRE((std::has_single_bit(plan->copies) && std::cmp_less_equal(plan->copies, width)));
      REQUIRE((device.lanes > 1 || std::cmp_equal(plan->copies, width)));
      REQUIRE((std::has_single_bit(plan->peer_masks) || std::cmp_equal(plan->copies, width)));
      REQUIRE(plan->peer_masks_offset >= warps * plan->copies * copy_bytes);
      REQUIRE(plan->shared_bytes >= plan->peer_masks_offset +
                                        warps * plan->peer_masks * mask_bytes + value.alignment -
                                        1);
      REQUIRE(plan->shared_bytes <= room);
      REQUIRE(plan->span * warps * plan->blocks >= items);
      REQUIRE(plan->blocks * copy_bytes <= promised_workspace);
    }
  }
}

TEST_CASE("Host threads copy the bins or deal them out, within the workspace", "[planning]") {
  auto random = seeded(25);
  for (int trial = 0; trial < 3000; ++trial) {
    Count const threads = pick_count(random, 1, 10);
    Count const bytes = pick_count(random, 1, 12);
    Count const item_bytes = 8 + pick_count(random, 1, 12);
    Count const bins = pick_count(random, 0, 30);
    Count const items = pick_count(random, 0, 44);
    HostBinsPlan const plan = plan_host_bins(threads, bytes, item_bytes, bins, items);

    CAPTURE(threads, bytes, item_bytes, bins, items);
    REQUIRE((plan.workers >= 1 && plan.workers <= threads && plan.copy_length >= bins));
    Count const needed =
        plan.batch == 0
            ? plan.workers * plan.copy_length * bytes
            : bins * bytes + plan.workers * (2 * plan.batch * item_bytes + 4 * plan.workers);
    REQUIRE(needed <= promised_workspace + bins * bytes);
  }
  CHECK(plan_host_bins(16, 8, 16, 256, 1 << 24).batch == 0);
  CHECK(plan_host_bins(16, 8, 16, 100000, 1000).batch > 0);
}
