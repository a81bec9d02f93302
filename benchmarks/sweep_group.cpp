// SPDX-License-Identifier: BSD-3-Clause

// Compiled once for each SWEEP_ELEMENT and SWEEP_GROUP.

#include "sweep.hpp"

namespace bench::sweep {

template <class T, int Group>
void measure_group(std::vector<Cell>& cells) {
  if constexpr (Group == 0) {
    measure<T, sumac::Sum<T>, T>("Sum", cells);
    measure<T, sumac::Max<T>, T>("Max", cells);
    measure<T, sumac::MinLoc<T>>("MinLoc", cells);
    measure<T, sumac::CompensatedSum<T>, T>("CompensatedSum", cells);
  } else if constexpr (Group == 1) {
    measure<T, sumac::Norm2<T>, T>("Norm2", cells);
    measure<T, sumac::Moments<T>>("Moments", cells);
    measure<T, SquareCovariance<T>>("Covariance<2>", cells);
  } else if constexpr (Group == 2) {
    measure<T, sumac::ExactSum<T>, T>("ExactSum", cells);
    measure<T, sumac::TopK<T, 8>>("TopK<8>", cells);
  } else {
    measure<T, PowerSums<T, 8>>("struct of 8 bytes", cells);
    measure<T, PowerSums<T, 32>>("struct of 32 bytes", cells);
    measure<T, PowerSums<T, 256>>("struct of 256 bytes", cells);
  }
}

template void measure_group<SWEEP_ELEMENT, SWEEP_GROUP>(std::vector<Cell>&);

}  // namespace bench::sweep
