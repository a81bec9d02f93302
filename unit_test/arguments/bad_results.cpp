// SPDX-License-Identifier: BSD-3-Clause

// Results that overlap, lie in other memory than they claim, or cannot be counted or allocated.

#include <sumac/sumac.hpp>

#include "../support/common.hpp"
#include "../support/thrown.hpp"

using namespace test;

namespace {

struct One {
  KOKKOS_FUNCTION Index operator()(Index) const { return 1; }
  KOKKOS_FUNCTION void operator()(Index, Index& count) const { ++count; }
  KOKKOS_FUNCTION void operator()(Index, Index, Index& count) const { ++count; }
};

struct Two {
  KOKKOS_FUNCTION void operator()(Index, Index& a, Index& b) const { b = ++a; }
};

struct InFirstBin {
  KOKKOS_FUNCTION Kokkos::pair<int, Index> operator()(Index) const { return {0, 1}; }
};

using Count = sumac::Sum<Index>;

}  // namespace

TEST_CASE("A box of more items than can be counted is refused") {
  constexpr Index side = Index{1} << 32;
  Index count = 7;
  MDRange<2, Kokkos::IndexType<Index>> const box({0, 0}, {side, side}, {4, 4});
  CHECK_THAT(error_of([&] { sumac::parallel_reduce("huge", box, One{}, count); }),
             ContainsSubstring("\"huge\": the extents make 2^63 items"));
  Kokkos::View<Index> const one("one");
  Kokkos::View<Index**, Kokkos::LayoutStride> const repeated(
      one.data(), Kokkos::LayoutStride(side, 0, side, 0));
  CHECK_THAT(error_of([&] { return sumac::reduce<Count>(Exec(), repeated); }),
             ContainsSubstring("2^63"));
  CHECK(count == 7);
}

TEST_CASE("Results that overlap are refused") {
  auto const out = to_device<Index>({7, 7, 7});
  auto const keys = to_device<Index>({1, 1, 2});
  auto const run_keys = to_device<Index>({7, 7, 7});
  CHECK_THAT(
      error_of([&] { sumac::reduce_bins<Count>(5, InFirstBin{}, out, Kokkos::subview(out, 2)); }),
      ContainsSubstring("overlaps"));
  for (auto const& view : {out, keys, run_keys}) {
    CHECK_THAT(error_of([&] {
                 sumac::reduce_by_key<Count>(Exec(), keys, One{}, run_keys, out,
                                             Kokkos::subview(view, 1));
               }),
               ContainsSubstring("overlaps"));
  }
  Kokkos::View<Index*, Kokkos::LayoutStride> const repeated(out.data(), Kokkos::LayoutStride(3, 0));
  CHECK_THAT(error_of([&] { sumac::reduce_bins<Count>(5, InFirstBin{}, repeated); }),
             ContainsSubstring("one address"));
  Kokkos::View<Index**, Kokkos::LayoutStride> const sheared(out.data(),
                                                            Kokkos::LayoutStride(2, 1, 2, 1));
  CHECK_THAT(error_of([&] {
               sumac::reduce_axes<Count, 0>(Exec(), Kokkos::View<Index***>("in", 1, 2, 2), sheared);
             }),
             ContainsSubstring("one address"));
  Index count = 7;
  CHECK_THAT(error_of([&] { sumac::parallel_reduce(5, Two{}, count, Kokkos::Max<Index>(count)); }),
             ContainsSubstring("the same memory"));
  CHECK(count == 7);
  CHECK(to_vector(out) == std::vector<Index>{7, 7, 7});
}

TEST_CASE("A workspace that cannot be allocated is an error, and the next call works",
          "[exhausts]") {
  skip_under_address_sanitizer();
  auto const out = to_device<Index>({7});
  // With gaps, so that it cannot serve as the bins itself.
  Kokkos::View<Index*, Kokkos::LayoutStride> const vast(
      out.data(), Kokkos::LayoutStride(std::size_t{1} << 50, 2));
  CHECK_THAT(error_of([&] { sumac::reduce_bins<Count>("vast", 5, InFirstBin{}, vast); }),
             ContainsSubstring("\"vast\": it needs ") && ContainsSubstring(" bytes of "));
  CHECK(to_vector(out)[0] == 7);
  sumac::reduce_bins<Count>(5, InFirstBin{}, out);
  CHECK(to_vector(out)[0] == 5);
}

#ifdef KOKKOS_ENABLE_CUDA
TEST_CASE("A result in other memory than its type says is refused, and the device still works") {
  Index count = 7;
  auto const device = to_device<Index>({7});
  using OnDevice = Kokkos::Sum<Index, Kokkos::CudaSpace>;
  CHECK_THAT(error_of([&] { sumac::parallel_reduce(5, One{}, OnDevice(count)); }),
             ContainsSubstring("is host memory"));
  CHECK_THAT(error_of([&] {
               sumac::reduce_bins<Count>(5, InFirstBin{}, Kokkos::View<Index*>(&count, 1));
             }),
             ContainsSubstring("is host memory"));
  CHECK_THAT(
      error_of([&] { sumac::parallel_reduce(5, One{}, Kokkos::Sum<Index>(*device.data())); }),
      ContainsSubstring("is device memory"));
  CHECK(count == 7);
  sumac::parallel_reduce(5, One{}, OnDevice(*device.data()));
  CHECK(to_vector(device)[0] == 5);
}
#endif
