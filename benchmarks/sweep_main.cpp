// SPDX-License-Identifier: BSD-3-Clause

// Prints each cell's fraction of the limit L as CSV, and then the worst as comments.

#include <algorithm>
#include <cstdio>
#include <vector>

#include "library_sum.hpp"
#include "sweep.hpp"

namespace {

using namespace bench::sweep;

template <class T>
void measure_all(std::vector<Cell>& cells) {
  measure_group<T, 0>(cells);
  measure_group<T, 1>(cells);
  measure_group<T, 2>(cells);
  measure_group<T, 3>(cells);
}

}  // namespace

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  double const limit = 8.0 * bench::large /
                       seconds_of(bench::library_sum(
                           bench::random_values<double, Exec>(bench::large), bench::large));
  std::vector<Cell> cells;
  measure_all<double>(cells);
  measure_all<float>(cells);

  auto const fraction = [limit](Cell const& cell) { return cell.bytes / cell.seconds / limit; };
  auto const print = [&](char const* start, Cell const& cell) {
    std::printf("%s%s,%s,%s,%lld,%.1f,%.3f\n", start, cell.accumulator.c_str(),
                cell.element.c_str(), cell.shape.c_str(), static_cast<long long>(cell.items),
                1e6 * cell.seconds, fraction(cell));
  };
  std::printf("# SPDX-License-Identifier: BSD-3-Clause\n# hardware: %s\n",
              Exec().cuda_device_prop().name);
  std::puts("accumulator,element,shape,items,us,fraction");
  for (Cell const& cell : cells) print("", cell);

  std::ranges::sort(cells, {}, fraction);
  cells.resize(10);
  for (Cell const& cell : cells) print("# worst: ", cell);
}
