// SPDX-License-Identifier: BSD-3-Clause

// Indices that an overloaded functor's parameter cannot hold.

#include <sumac/sumac.hpp>

#include "../support/common.hpp"
#include "../support/thrown.hpp"

using namespace test;

namespace {

struct Narrow {};
struct Wide {};
struct Short {};

struct Overloaded {
  KOKKOS_FUNCTION void operator()(Narrow, int i, Index& sum) const { sum += i; }
  KOKKOS_FUNCTION void operator()(Wide, Index i, Index& sum) const { sum += i; }
  KOKKOS_FUNCTION void operator()(Narrow, Index, unsigned j, Index& sum) const { sum += j; }
  KOKKOS_FUNCTION void operator()(Short, short i, Index& sum, bool) const { sum += i; }
  KOKKOS_FUNCTION Index operator()(Narrow, int i) const { return i; }
};

struct Generic {
  template <class I, class T>
  KOKKOS_FUNCTION void operator()(I i, T&& sum) const {
    sum += i;
  }
};

template <class Tag>
using Tagged = Kokkos::RangePolicy<Exec, Tag, Kokkos::IndexType<Index>>;

}  // namespace

TEST_CASE("The overload that a call uses must hold its indices") {
  constexpr Index far = Index{1} << 31;
  auto const holds = [](std::string const& range) {
    return ContainsSubstring("holds only " + range);
  };
  Index sum = -1;

  CHECK_THAT(error_of([&] {
               sumac::parallel_reduce(Tagged<Narrow>(far - 1, far + 1), Overloaded{}, sum);
             }),
             holds("-2147483648 to 2147483647"));
  CHECK_THAT(error_of([&] {
               return sumac::transform_reduce<sumac::Sum<Index>>(Tagged<Narrow>(far, far + 1),
                                                                 Overloaded{});
             }),
             holds("-2147483648 to 2147483647"));
  CHECK_THAT(error_of([&] { sumac::parallel_scan(Tagged<Short>(0, 40000), Overloaded{}, sum); }),
             holds("-32768 to 32767"));
  CHECK_THAT(error_of([&] {
               sumac::parallel_reduce(MDRange<2, Narrow, Kokkos::IndexType<Index>>(
                                          {far, Index{-1}}, {far + 1, Index{1}}),
                                      Overloaded{}, sum);
             }),
             holds("0 to 4294967295"));
  CHECK(sum == -1);

  sumac::parallel_reduce(Tagged<Narrow>(far - 2, far), Overloaded{}, sum);
  CHECK(sum == 2 * far - 3);
  sumac::parallel_reduce(Tagged<Wide>(far, far + 2), Overloaded{}, sum);
  CHECK(sum == 2 * far + 1);
  sumac::parallel_reduce(Range(far, far + 2), Generic{}, sum);
  CHECK(sum == 2 * far + 1);
}
