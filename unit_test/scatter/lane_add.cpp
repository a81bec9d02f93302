// SPDX-License-Identifier: BSD-3-Clause

// How the lanes of a GPU add to their cells together, on emulated lanes.

#include <sumac/scatter/detail/lane_add.hpp>

#include "../emulation/fibers.hpp"
#include "../support/common.hpp"

using namespace test;
using sumac::detail::Cell;

namespace {

/// Any lanes of one warp. What an inactive lane has posted is rubbish.
struct SomeLanes {
  int width;
  std::uint64_t active;
  mutable Fibers::Group group{std::popcount(active)};
  mutable std::array<std::uint64_t, 64> posted{};

  static int lane() { return Fibers::of_this_thread().thread(); }
  [[nodiscard]] std::uint64_t mask() const { return active; }

  [[nodiscard]] std::uint64_t vote(bool mine) const {
    return read(mine ? 1 : 0, [&] {
      std::uint64_t votes = 0;
      for (int other = 0; other < width; ++other) votes |= (posted[other] & 1) << other;
      return votes & active;
    });
  }

  /// CUDA may return a lane's own word in place of an inactive one's.
  [[nodiscard]] std::uint64_t shuffle(std::uint64_t word, int source) const {
    source &= width - 1;
    return read(word, [&] { return (active >> source & 1) != 0 ? posted[source] : word; });
  }

 private:
  template <class Read>
  std::uint64_t read(std::uint64_t word, Read const& from_posted) const {
    posted[lane()] = word;
    Fibers::of_this_thread().wait_for(group);
    word = from_posted();
    Fibers::of_this_thread().wait_for(group);
    return word;
  }
};

__int128 steps_in(Cell cell) {
  return static_cast<std::int64_t>(cell.high) * (__int128{1} << 51) +
         static_cast<std::int64_t>(cell.low) / 2;
}

}  // namespace

TEST_CASE("Any lanes of a warp add to any cells, and pass on every wrap") {
  auto random = seeded(32);
  for (int trial = 0; trial < 600; ++trial) {
    int const width = 16 << trial % 3;
    std::uint64_t const all = ~std::uint64_t{0} >> (64 - width);
    std::uint64_t active = trial % 4 == 0 ? all : 0;
    for (int draw = 0; draw < trial % 4; ++draw) active |= all & random();
    CAPTURE(trial, width, active);

    // Both words of some cells start next to where they wrap.
    std::vector<Cell> cells(pick(random, 1, 12));
    for (Cell& cell : cells) {
      auto const word = [&] {
        return static_cast<std::uint64_t>(
            std::array<Index, 3>{0, INT64_MAX - 1, INT64_MIN}[random() % 3]);
      };
      cell = {word(), word()};
    }
    std::vector<Cell> const before = cells;
    std::vector<std::size_t> numbers;
    std::vector<Cell> addends;
    for (int lane = 0; lane < width; ++lane) {
      bool const repeats = lane > 0 && pick(random, 0, 9) < trial % 11;
      numbers.push_back(repeats ? numbers.back() : random() % cells.size());
      auto const word = [&] {
        return static_cast<std::uint64_t>(pick(random, -(Index{1} << 50), Index{1} << 50));
      };
      addends.push_back({2 * word(), lane % 7 == 0 ? 0 : word()});
    }

    sumac::detail::ScatterStatus status{};
    SomeLanes const lanes{width, active};
    Fibers::of_this_thread().run(width, width, trial % 2 != 0, [&] {
      int const lane = SomeLanes::lane();
      if ((active >> lane & 1) != 0)
        sumac::detail::add_with_lanes(lanes, {&cells[numbers[lane]], numbers[lane], &status},
                                      addends[lane]);
    });

    std::vector<__int128> missing(cells.size());
    for (std::size_t k = 0; k < cells.size(); ++k)
      missing[k] = steps_in(before[k]) - steps_in(cells[k]);
    for (int lane = 0; lane < width; ++lane)
      missing[numbers[lane]] += (active >> lane & 1) != 0 ? steps_in(addends[lane]) : 0;
    // Only whole wraps of a high word may be missing, and the status must know whether any are.
    CHECK(std::ranges::all_of(missing,
                              [](__int128 steps) { return steps % (__int128{1} << 115) == 0; }));
    CHECK((status.wraps != 0) ==
          std::ranges::any_of(missing, [](__int128 steps) { return steps != 0; }));
  }
}
