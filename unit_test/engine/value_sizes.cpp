// SPDX-License-Identifier: BSD-3-Clause

// Values that live in registers, in shared memory and in global memory.

#include <sumac/sumac.hpp>

#include "../support/common.hpp"
#include "../support/reducers.hpp"
#include "../support/team_work.hpp"

using namespace test;

namespace {

/// Subscripts that are known only at run time.
template <class A>
struct AddToOneBin {
  KOKKOS_FUNCTION void operator()(Index i, A& a) const {
    if (reinterpret_cast<std::uintptr_t>(&a) % alignof(A) == 0) a.bins[i % A::count] += item(i);
  }
};

template <class A>
struct AddToEveryBin {
  KOKKOS_FUNCTION void operator()(Index i, A& a) const {
    for (std::size_t b = 0; b < A::count; ++b) a.bins[b] += item(i + static_cast<Index>(b));
  }
};

template <class A, class Functor>
void check_against_serial_loop(Index size) {
  A expected;
  for (Index i = 0; i < size; ++i) Functor{}(i, expected);
  A found;
  found.bins[0] = 1;
  sumac::parallel_reduce(size, Functor{}, found);
  CAPTURE(size, sizeof(A));
  CHECK(std::equal(found.bins, found.bins + A::count, expected.bins));
}

}  // namespace

TEMPLATE_TEST_CASE("No byte of a value is lost", "", (Bins<std::uint8_t, 1>),
                   (Bins<std::uint8_t, 3>), (Bins<std::uint16_t, 3>), (Bins<std::uint8_t, 7>),
                   (Bins<Index, 3, 64>), (Bins<Index, 40>)) {
  for (Index const size : {0, 1, 300, 70001})
    check_against_serial_loop<TestType, AddToEveryBin<TestType>>(size);
}

TEMPLATE_TEST_CASE("A struct may be indexed at run time, and be of any size", "",
                   (Bins<Index, 3, 64>), (Bins<Index, 40>), (Bins<Index, 181>),
                   (Bins<Index, 2000>)) {
  for (Index const size : {0, 1, 300, 70001})
    check_against_serial_loop<TestType, AddToOneBin<TestType>>(size);
}

TEST_CASE("Three fused 16-bit results are those of each alone") {
  std::int16_t count = 0;
  std::int16_t least = 0;
  std::int16_t most = 0;
  sumac::parallel_reduce(
      3000,
      KOKKOS_LAMBDA(int i, std::int16_t& c, std::int16_t& l, std::int16_t& m) {
        ++c;
        l = Kokkos::min(l, static_cast<std::int16_t>(i + 4));
        m = Kokkos::max(m, static_cast<std::int16_t>(i + 4));
      },
      count, Kokkos::Min<std::int16_t>(least), Kokkos::Max<std::int16_t>(most));
  CHECK((count == 3000 && least == 4 && most == 3003));
}

TEST_CASE("An array reduction may have any length") {
  constexpr Index rows = 1203;
  for (Index const length : {1, 16, 180, 181, 1000, 2374, 7000, 100000}) {
    Histogram const histogram{length};
    auto const expected = histogram.expected(100 * rows);
    CAPTURE(length);

    std::vector<double> on_host(length, 1);
    sumac::parallel_reduce(100 * rows, histogram, on_host.data());
    CHECK((on_host == expected));

    Kokkos::View<double*> const on_device("bins", length);
    sumac::parallel_reduce(MDRange<2>({0, 0}, {rows, 100}), histogram, on_device);
    CHECK((to_vector(on_device) == expected));
  }
}
