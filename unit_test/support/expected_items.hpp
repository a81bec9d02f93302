// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <sumac/sumac.hpp>

#include "common.hpp"
#include "reducers.hpp"

namespace test {

template <class A>
KOKKOS_FUNCTION void feed(A& accumulator, Index i) {
  if constexpr (sumac::detail::Locating<A>) {
    accumulator.add(static_cast<double>(item(i)), i);
  } else {
    accumulator.add(static_cast<double>(item(i)));
  }
}

/// What each accumulator holds after the first `size` items, from plain loops.
struct Expected {
  Index size;
  Index least = 0;
  Index greatest = 0;
  double sum = 0;
  double squares = 0;

  explicit Expected(Index items) : size(items) {
    for (Index i = 0; i < size; ++i) {
      if (item(i) < item(least)) least = i;
      if (item(i) > item(greatest)) greatest = i;
      sum += static_cast<double>(item(i));
      squares += static_cast<double>(item(i) * item(i));
    }
  }

  void check(sumac::Sum<double> found) const { CHECK(found.value() == sum); }
  void check(sumac::Min<double> found) const { CHECK(found.value() == item(least)); }
  void check(sumac::Max<double> found) const { CHECK(found.value() == item(greatest)); }
  void check(sumac::MinLoc<double> found) const { CHECK(found.location() == least); }
  void check(sumac::MaxLoc<double> found) const { CHECK(found.location() == greatest); }
  void check(Interval found) const {
    CHECK((found.lo == item(least) && found.hi == item(greatest)));
  }
  void check(sumac::Moments<double> const& found) const {
    CHECK(found.count() == size);
    CHECK_THAT(found.variance(), WithinRel(squares / size - sum * sum / size / size, 1e-13));
  }
};

}  // namespace test
