// SPDX-License-Identifier: BSD-3-Clause

#include <sumac/planning/box_plan.hpp>

#include "../support/common.hpp"

using namespace test;
using namespace sumac::detail;

TEST_CASE("Tiles cover their box, and keep most threads busy") {
  auto random = seeded(15);
  auto const up_to = [&](int bits) {
    return static_cast<std::uint64_t>(pick(random, 1, Index{1} << pick(random, 0, bits)));
  };
  int tiled = 0;
  for (int trial = 0; trial < 100000; ++trial) {
    std::uint64_t const row = up_to(20);
    std::uint64_t const plane = row * up_to(12);
    std::uint64_t const layers = up_to(30);
    std::uint64_t const threads = trial % 4 == 0 ? up_to(5) : 1U << pick(random, 5, 10);
    std::uint64_t const blocks = up_to(13);
    BoxTiles const tiles = plan_box_tiles(row, plane, layers, threads, blocks);
    if (tiles.depth == 0) continue;
    ++tiled;
    CAPTURE(row, plane, layers, threads, blocks);
    REQUIRE(std::uint64_t{tiles.row_items} * tiles.rows == plane);
    REQUIRE(threads % tiles.width == 0);
    REQUIRE(tiles.patches_in_row == divide_up<std::uint64_t>(tiles.row_items, tiles.width));
    REQUIRE(tiles.patches ==
            tiles.patches_in_row * divide_up<std::uint64_t>(tiles.rows, threads / tiles.width));
    REQUIRE(tiles.count == tiles.patches * divide_up<std::uint64_t>(layers, tiles.depth));
    REQUIRE(tiles.count + blocks < std::uint64_t{1} << 32);
    REQUIRE(2 * plane * layers >
            divide_up<std::uint64_t>(tiles.count, blocks) * blocks * threads * tiles.depth);
  }
  CHECK(tiled > 10000);
}

TEST_CASE("A stencil's box gets compact tiles") {
  BoxTiles const tiles = plan_box_tiles(510, 510 * 510, 510, 512, 2112);
  CHECK((tiles.width == 64 && tiles.depth >= 16 && tiles.depth <= 32));
}
