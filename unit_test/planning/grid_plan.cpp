// SPDX-License-Identifier: BSD-3-Clause

#include <bit>
#include <sumac/planning/grid_plan.hpp>

#include "../support/common.hpp"
#include "../support/devices.hpp"

using namespace test;
using namespace sumac::detail;

TEST_CASE("Every plan can be launched, and its workspace is bounded") {
  auto random = seeded(6);
  for (DeviceLimits const& device : {h100, v100, mi250x, mi250x_without_shuffles}) {
    for (int trial = 0; trial < 3000; ++trial) {
      std::size_t const alignment = std::size_t{1} << pick(random, 0, 6);
      ValueShape const value{alignment * pick(random, 0, Index{1} << pick(random, 0, 21)),
                             alignment};
      KernelResources const kernel{static_cast<int>(pick(random, 1, 1024)),
                                   device.lanes > 1 ? static_cast<int>(pick(random, 16, 255)) : 0,
                                   0};
      auto const items =
          static_cast<std::uint64_t>(pick(random, 0, Index{1} << pick(random, 0, 40)));
      Placement const placement =
          value.bytes <= tuning::Grid::largest_register_value && trial % 2 == 0
              ? register_placement(device.lanes, kernel.max_block_threads, value.bytes)
          : values_in_shared(device, value) > 0 ? Placement::shared
                                                : Placement::global;
      GridPlan const plan = plan_grid(device, kernel, placement, value, items);

      CAPTURE(value.bytes, alignment, kernel.max_block_threads, items);
      REQUIRE((plan.blocks >= 1 && std::has_single_bit(static_cast<unsigned>(plan.block_threads))));
      REQUIRE((plan.block_threads <= kernel.max_block_threads &&
               plan.shared_bytes <= device.shared_bytes_per_block));
      REQUIRE((plan.stride >= value.bytes && plan.stride % alignment == 0));
      REQUIRE(plan.workspace_slots * plan.stride <= (32 << 20) + 2 * plan.stride);
      std::size_t const in_workspace = placement == Placement::global ? plan.block_threads : 0;
      REQUIRE(plan.workspace_slots >= plan.blocks * (in_workspace + 1));
      if (placement == Placement::lanes) REQUIRE(plan.block_threads % device.lanes == 0);
      if (placement == Placement::shared || placement == Placement::registers)
        REQUIRE(plan.shared_bytes >= plan.owners * plan.stride + alignment - 1);
      REQUIRE((plan.owners >= 1 && plan.owners <= plan.block_threads));
      if (placement != Placement::shared) REQUIRE(plan.owners == plan.block_threads);
    }
  }
}

TEST_CASE("A small input is spread out, and a large one fills the device") {
  GridPlan const small = plan_grid(h100, light_kernel, Placement::lanes, {8, 8}, 1000);
  CHECK((small.blocks == 4 && small.block_threads == 256));
  GridPlan const large = plan_grid(h100, light_kernel, Placement::lanes, {8, 8}, 1 << 28);
  CHECK(large.blocks * large.block_threads % (132 * 2048) == 0);
}

TEST_CASE("A kernel that computes gets more and smaller blocks than one that streams") {
  GridPlan const streams = plan_grid(h100, {1024, 32}, Placement::lanes, {8, 8}, 1 << 23);
  GridPlan const computes = plan_grid(h100, {1024, 64}, Placement::lanes, {8, 8}, 1 << 23);
  CHECK(computes.block_threads < streams.block_threads);
  CHECK(computes.blocks > 4 * streams.blocks);
}

TEST_CASE("Arrays that Kokkos refuses on an MI250X have a plan") {
  // A wavefront's 64 values take 64,000 and 123,392 of its 65,536 bytes.
  CHECK(plan_grid(mi250x, light_kernel, Placement::shared, {241 * sizeof(double), 8}, 1 << 20)
            .owners == 33);
  CHECK(values_in_shared(mi250x, {8192 * sizeof(double), 8}) == 0);
  CHECK(plan_grid(mi250x, light_kernel, Placement::shared, {125 * sizeof(double), 8}, 1 << 20)
            .block_threads == 64);
  CHECK(plan_grid(mi250x, light_kernel, Placement::global, {8192 * sizeof(double), 8}, 1 << 20)
            .shared_bytes == 0);
}

TEST_CASE("Values of neighbouring threads start in different banks") {
  for (std::size_t const doubles : {1, 2, 16, 32, 180})
    CHECK(slot_stride({8 * doubles, 8}) / 8 % 2 == 1);
}

TEST_CASE("A block whose warps confer has no more of them than a warp has lanes") {
  for (DeviceLimits const& device : {h100, mi250x, narrow_warps}) {
    GridPlan const plan = plan_grid(device, light_kernel, Placement::warps, {264, 8}, 1 << 28);
    CHECK(plan.block_threads / device.lanes <= device.lanes);
    CHECK(plan.block_threads >= 256);
  }
}
