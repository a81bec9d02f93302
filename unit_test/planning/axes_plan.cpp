// SPDX-License-Identifier: BSD-3-Clause

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <sumac/planning/axes_plan.hpp>
#include <vector>

#include "../support/planner_inputs.hpp"

using namespace test;
using namespace sumac::detail;

namespace {

using Count = std::uint64_t;

AxesShape pick_shape(std::mt19937_64& random, int output_bits, int length_bits) {
  Count const outputs = pick_count(random, 1, output_bits);
  return {outputs, pick_count(random, 0, length_bits),
          std::min(outputs, pick_count(random, 1, output_bits))};
}

/// How often each item of each output is taken, by threads numbered as `AxesPlan` describes.
std::vector<int> visits_under(AxesPlan const& plan, int threads, AxesShape shape) {
  std::vector<int> visits(shape.outputs * shape.length);
  Count const tile = plan.across * plan.stacked;
  for (Count block = 0; block < plan.tile_blocks * plan.splits; ++block) {
    for (Count thread = 0; thread < std::min<Count>(threads, tile * plan.along); ++thread) {
      Count const group = thread / (plan.across * plan.along);
      Count const first_output =
          block / plan.splits * tile + group * plan.across + thread % plan.across;
      Count const first_item = block % plan.splits * plan.along + thread / plan.across % plan.along;
      for (Count output = first_output; output < shape.outputs; output += plan.tile_blocks * tile) {
        for (Count i = first_item; i < shape.length; i += plan.splits * plan.along)
          ++visits[output * shape.length + i];
      }
    }
  }
  return visits;
}

}  // namespace

TEST_CASE("Every plan for slots can be launched", "[planning]") {
  auto random = seeded(21);
  for (DeviceLimits const& device : every_device) {
    for (int trial = 0; trial < 3000; ++trial) {
      ValueShape const value = pick_value(random, 21);
      KernelResources const kernel = pick_kernel(random, device);
      SlotPlan const slots = plan_slots(device, kernel, value);

      CAPTURE(device.multiprocessors, trial, value.bytes, kernel.max_block_threads);
      REQUIRE(std::has_single_bit(static_cast<unsigned>(slots.threads)));
      REQUIRE(slots.threads <= kernel.max_block_threads);
      REQUIRE((slots.resident_blocks >= 1 && slots.resident_blocks <= slots.most_blocks));
      REQUIRE(slots.resident_blocks * slots.threads <=
              device.multiprocessors * device.threads_per_multiprocessor);
      REQUIRE((slots.stride >= value.bytes && slots.stride % value.alignment == 0));
      REQUIRE(slots.shared_bytes <= device.shared_bytes_per_block);
      if (slots.shared_bytes > 0)
        REQUIRE(slots.shared_bytes >= slots.threads * slots.stride + value.alignment - 1);
    }
  }
}

TEST_CASE("Every plan for axes can be launched, and its workspace is bounded", "[planning]") {
  auto random = seeded(22);
  int split_plans = 0;
  int plans_with_global_slots = 0;
  for (DeviceLimits const& device : every_device) {
    for (int trial = 0; trial < 5000; ++trial) {
      ValueShape const value = pick_value(random, 21);
      SlotPlan const slots = plan_slots(device, pick_kernel(random, device), value);
      AxesShape const shape = pick_shape(random, 34, 28);
      bool const may_split = trial % 4 != 0;
      AxesPlan const plan = plan_axes(slots, shape, may_split);

      CAPTURE(device.multiprocessors, trial, value.bytes, shape.outputs, shape.length,
              shape.neighbours);
      REQUIRE(std::min({plan.across, plan.along, plan.stacked, plan.splits, plan.tile_blocks}) > 0);
      Count const tile = Count{plan.across} * plan.stacked;
      Count const blocks = Count{plan.tile_blocks} * plan.splits;
      REQUIRE(tile * plan.along <= static_cast<Count>(slots.threads));
      REQUIRE(blocks <= static_cast<Count>(slots.most_blocks));
      // The kernel numbers its threads in 32 bits.
      REQUIRE(blocks * slots.threads <= std::numeric_limits<std::uint32_t>::max());
      REQUIRE((may_split || plan.splits == 1));
      // No block is without work.
      REQUIRE((plan.tile_blocks - 1) * tile < shape.outputs);
      REQUIRE((plan.splits - 1) * Count{plan.along} < std::max<Count>(shape.length, 1));

      Count const partials = plan.splits > 1 ? plan.splits * shape.outputs * value.bytes : 0;
      Count const global_slots = slots.shared_bytes > 0 ? 0 : blocks * slots.threads * slots.stride;
      REQUIRE(partials + global_slots <= std::max<Count>(promised_workspace, slots.stride));
      split_plans += partials > 0 ? 1 : 0;
      plans_with_global_slots += global_slots > 0 ? 1 : 0;
    }
  }
  CHECK(split_plans > 500);
  CHECK(plans_with_global_slots > 500);
}

TEST_CASE("A plan for axes takes each item of each output once", "[planning]") {
  auto random = seeded(23);
  for (DeviceLimits const& device : every_device) {
    for (int trial = 0; trial < 150; ++trial) {
      SlotPlan const slots =
          plan_slots(device, pick_kernel(random, device), pick_value(random, 16));
      int const output_bits = static_cast<int>(pick(random, 0, 18));
      AxesShape const shape = pick_shape(random, output_bits, 18 - output_bits);
      AxesPlan const plan = plan_axes(slots, shape, true);

      CAPTURE(device.multiprocessors, trial, shape.outputs, shape.length, shape.neighbours);
      REQUIRE(std::min({plan.across, plan.along, plan.stacked}) > 0);
      auto const visits = visits_under(plan, slots.threads, shape);
      REQUIRE(std::ranges::count(visits, 1) == std::ssize(visits));
    }
  }
}

TEST_CASE("One long row fills the device, and many short rows need no second pass", "[planning]") {
  for (DeviceLimits const& device : every_device) {
    SlotPlan const slots = plan_slots(device, light_kernel, {8, 8});
    CHECK(static_cast<int>(plan_axes(slots, {1, 1 << 28, 1}, true).splits) >=
          slots.resident_blocks);
    AxesPlan const short_rows = plan_axes(slots, {1 << 24, 8, 1}, true);
    CHECK(short_rows.splits == 1);
    CHECK(static_cast<int>(short_rows.tile_blocks) >= slots.resident_blocks);
  }
}

TEST_CASE("The partial values of few outputs are merged by many blocks", "[planning]") {
  for (DeviceLimits const& device : every_device) {
    SlotPlan const slots = plan_slots(device, light_kernel, {344, 8});
    CHECK(plan_axes(slots, {100, 4096, 100}, false).tile_blocks >= 50);
  }
}
