// SPDX-License-Identifier: BSD-3-Clause

// The model of stock Kokkos, and the plans for Sumac's teams, on devices that need not be here.

#include <sumac/backend/kokkos_limits.hpp>
#include <sumac/planning/kokkos_model.hpp>
#include <sumac/planning/league_plan.hpp>

#include "../support/common.hpp"
#include "../support/devices.hpp"

using namespace test;
using namespace sumac::detail;

namespace {

constexpr ValueShape doubles(std::size_t count, bool is_array) { return {8 * count, 8, is_array}; }

struct CudaProperties {
  std::size_t sharedMemPerBlock;
  std::size_t sharedMemPerBlockOptin;
  std::size_t reservedSharedMemPerBlock;
};

}  // namespace

TEST_CASE("Kokkos's ranges take 180 doubles on NVIDIA devices, and not 181") {
  for (DeviceLimits const& device : {h100, v100}) {
    auto const launch = [&](std::size_t count) {
      return kokkos_range_launch(kokkos_on(device, 48 * kib), light_kernel, doubles(count, true),
                                 0);
    };
    CHECK(launch(1).team_size == 256);
    CHECK((!launch(180).violation && launch(180).team_size == 32));
    CHECK(launch(181).violation.limit == Limit::shared_memory);
    CHECK((launch(181).violation.needed == 49232 && launch(181).violation.available == 49152));
  }
}

TEST_CASE("From 5.2, Kokkos launches with all of a block's shared memory, on sm_75 too") {
  CudaProperties const sm_75{48 * kib, 64 * kib, 0};
  CudaProperties const sm_90{48 * kib, 227 * kib, kib};
  CHECK(cuda_launch_shared_bytes(sm_75, compat::opts_in_to_shared_memory) ==
        (KOKKOS_VERSION >= 50200 ? 64 : 48) * kib);
  CHECK(cuda_launch_shared_bytes(sm_90, true) == 226 * kib);
  CHECK(cuda_launch_shared_bytes(sm_90, false) == 48 * kib);
}

TEST_CASE("On an MI250X, Kokkos refuses 125 and 241 doubles, and Sumac's teams run them") {
  KokkosLimits const limits = kokkos_on(mi250x, 64 * kib);
  CHECK(!kokkos_range_launch(limits, light_kernel, doubles(124, true), 0).violation);
  for (auto const& [count, needed] :
       {std::pair<std::size_t, std::size_t>{125, 66000}, {241, 127248}}) {
    KokkosLaunch const launch = kokkos_range_launch(limits, light_kernel, doubles(count, true), 0);
    CHECK(
        (launch.violation && launch.shared.total() == needed && launch.shared_available == 65536));
    LeaguePlanner const planner{mi250x, light_kernel, {.league_size = 1000}, doubles(count, true)};
    CHECK(planner.automatic_size() >= 64);
    CHECK(!planner.plan(planner.automatic_size()).violation);
  }
}

TEST_CASE("A tile makes Kokkos's block larger than its value allows") {
  KokkosLimits const limits = kokkos_on(v100, 48 * kib);
  CHECK(!kokkos_range_launch(limits, light_kernel, doubles(40, false), 0, 128).violation);
  CHECK(kokkos_range_launch(limits, light_kernel, doubles(40, false), 0, 129).violation.needed ==
        258 * 320);
}

TEST_CASE("The model names the limit that stops a team") {
  auto const limit = [](TeamRequest const& request, ValueShape value, int size,
                        KernelResources kernel = light_kernel) {
    return KokkosTeams{kokkos_on(h100, 48 * kib), kernel, request, value}.violation_at(size).limit;
  };
  ValueShape const one = doubles(1, false);
  CHECK(limit({}, one, 1024) == Limit::none);
  CHECK(limit({.vector_length = 32, .max_block_threads = 512, .min_blocks = 1}, one, 32) ==
        Limit::launch_bound);
  CHECK(limit({.vector_length = 32, .max_block_threads = 512, .min_blocks = 1}, one, 16) ==
        Limit::none);
  CHECK(limit({}, one, 513, {768, 80}) == Limit::registers);
  CHECK(limit({.max_block_threads = 1024, .min_blocks = 4}, one, 1024) == Limit::resident_blocks);
  CHECK(limit({.level0 = {0, 400}}, one, 128) == Limit::shared_memory);
  CHECK(limit({.functor_scratch = [](int size) { return 400 * size; }}, one, 128) ==
        Limit::shared_memory);
  CHECK(limit({.league_size = 100000, .level1 = {0, mib}}, one, 32) == Limit::device_memory);
  CHECK(limit({}, doubles(4, true), 96) == Limit::array_team_size);
  CHECK(limit({.vector_length = 4}, doubles(4, true), 32) == Limit::array_vector_length);
  CHECK(limit({}, {6, 2}, 32) == Limit::shuffle_size);
  CHECK(limit({}, doubles(2000, false), 32) == Limit::static_shared_memory);
}

TEST_CASE("A team that fails only as Kokkos rounds it is reported at the rounded size") {
  KokkosLaunch const launch = KokkosTeams{kokkos_on(h100, 48 * kib),
                                          light_kernel,
                                          {.team_size = 96, .level0 = {0, 400}},
                                          doubles(1, false)}
                                  .launch();
  CHECK(launch.violation.rounded_threads == 128);
  CHECK(launch.shared.total() == 128 * 408 + 16);
}

TEST_CASE("Sumac's teams run wherever Kokkos's do, within the device's limits") {
  auto random = seeded(7);
  for (DeviceLimits const& device : {h100, v100, mi250x}) {
    for (int trial = 0; trial < 3000; ++trial) {
      auto const bytes = [&](int most_bits) {
        return static_cast<std::size_t>(pick(random, 0, Index{1} << pick(random, 0, most_bits)));
      };
      TeamRequest const request{.league_size = static_cast<int>(bytes(20)),
                                .vector_length = 1 << pick(random, 0, 5),
                                .level0 = {bytes(16), bytes(10)},
                                .level1 = {bytes(20), bytes(12)}};
      ValueShape const value = doubles(1 + bytes(17), trial % 2 == 0);
      LeaguePlanner const planner{device, light_kernel, request, value};
      int const size = trial % 3 == 0
                           ? std::max(planner.automatic_size(), 1)
                           : static_cast<int>(pick(random, 1, 1024 / request.vector_length));
      LeaguePlan const plan = planner.plan(size);

      CAPTURE(trial, size, value.bytes);
      if (!KokkosTeams{kokkos_on(device, 48 * kib), light_kernel, request, value}.violation_at(
              size))
        REQUIRE(!plan.violation);
      if (plan.violation) continue;
      REQUIRE((plan.launch.height == size && plan.launch.blocks >= 1));
      REQUIRE(plan.launch.shared_bytes <= device.shared_bytes_per_block);
      REQUIRE(plan.launch.shared_bytes >= 8 * (size + 2) + request.level0.bytes(size));
      REQUIRE(plan.level1_bytes >= request.level1.bytes(size));
      std::size_t const one_team = (size * request.vector_length + 1) * plan.stride;
      REQUIRE(plan.workspace_slots * plan.stride <=
              std::max(32 * mib, trial % 3 == 0 ? 33 * plan.stride : one_team));
    }
  }
}
