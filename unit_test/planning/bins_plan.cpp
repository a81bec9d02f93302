// SPDX-License-Identifier: BSD-3-Clause

#include <algorithm>
#include <bit>
#include <cstdint>
#include <sumac/planning/bins_plan.hpp>

#include "../support/planner_inputs.hpp"

using namespace test;
using namespace sumac::detail;

namespace {

using Count = std::uint64_t;

void check_shared_copies(BinsPlan const& plan, DeviceLimits const& device, ValueShape value,
                         Count bins, bool need_locks) {
  auto const threads = static_cast<unsigned>(plan.threads);
  REQUIRE((std::has_single_bit(plan.shared_copies) && plan.shared_copies <= threads));
  REQUIRE((plan.shared_bins >= std::min<Count>(bins, 1) && plan.shared_bins <= bins));
  REQUIRE(plan.shared_bytes >=
          Count{plan.shared_copies} * plan.shared_bins * value.bytes + value.alignment - 1);
  REQUIRE(plan.shared_bytes <= device.shared_bytes_per_block);
  // Shared memory has no locks, so there each thread needs every bin to itself.
  if (need_locks) REQUIRE((plan.shared_copies == threads && plan.shared_bins == bins));
}

}  // namespace

TEST_CASE("Every plan for bins can be launched, and its workspace is bounded", "[planning]") {
  auto random = seeded(24);
  int wholly_shared = 0;
  int partly_shared = 0;
  int with_global_copies = 0;
  for (DeviceLimits const& device : every_device) {
    for (int trial = 0; trial < 5000; ++trial) {
      ValueShape const value = pick_value(random, trial % 3 == 0 ? 18 : 3);
      KernelResources const kernel = pick_kernel(random, device);
      Count const bins = pick_count(random, 0, 26);
      Count const items = pick_count(random, 0, 44);
      bool const need_locks = pick(random, 0, 1) == 0;
      bool const may_share = pick(random, 0, 3) != 0;
      BinsPlan const plan = plan_bins(device, kernel, value, need_locks, bins, items, may_share);

      CAPTURE(device.multiprocessors, trial, value.bytes, kernel.max_block_threads, bins, items,
              need_locks, may_share);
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
        REQUIRE(may_share);
        check_shared_copies(plan, device, value, bins, need_locks);
        ++(plan.shared_bins == bins ? wholly_shared : partly_shared);
      }

      // Global memory holds every bin at least once, with its lock.
      REQUIRE(plan.global_copies >= 1);
      Count const copy_bytes = bins * (value.bytes + (need_locks ? sizeof(unsigned) : 0));
      REQUIRE(plan.global_copies * copy_bytes <= promised_workspace + copy_bytes);
      with_global_copies += plan.global_copies > 1 ? 1 : 0;
    }
  }
  CHECK(wholly_shared > 500);
  CHECK(partly_shared > 100);
  CHECK(with_global_copies > 500);
}

TEST_CASE("A small histogram of many items is in shared memory on every multiprocessor",
          "[planning]") {
  for (DeviceLimits const& device : every_device) {
    BinsPlan const plan = plan_bins(device, light_kernel, {8, 8}, false, 256, 1 << 28);
    CHECK(plan.shared_bins == 256);
    CHECK(plan.blocks >= device.multiprocessors);
    CHECK(plan_bins(device, light_kernel, {8, 8}, false, 256, 100).shared_copies == 0);
  }
}

TEST_CASE("Host threads have their own bins as far as the workspace allows", "[planning]") {
  auto random = seeded(25);
  for (int trial = 0; trial < 3000; ++trial) {
    Count const workers = pick_count(random, 1, 10);
    Count const copy_bytes = pick_count(random, 0, 34);
    Count const copies = host_bin_copies(workers, copy_bytes);

    CAPTURE(workers, copy_bytes);
    REQUIRE((copies >= 1 && copies <= workers));
    REQUIRE(copies * copy_bytes <= promised_workspace + 4 * copy_bytes);
    if (workers * copy_bytes <= promised_workspace) REQUIRE(copies == workers);
  }
}
