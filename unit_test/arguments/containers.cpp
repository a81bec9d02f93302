// SPDX-License-Identifier: BSD-3-Clause

// OffsetView, DynRankView, mdspan and classes derived from View, as inputs and outputs.

#include <Kokkos_DynRankView.hpp>
#include <Kokkos_OffsetView.hpp>
#include <sumac/sumac.hpp>
#include <vector>

#include "../support/common.hpp"
#include "../support/thrown.hpp"

using namespace test;
using Kokkos::DynRankView;
using Kokkos::Experimental::OffsetView;

namespace {

using Sum = sumac::Sum<double>;
using Peak = sumac::MaxLoc<double>;
using PeakInPlane = sumac::MaxLoc<double, Kokkos::Array<int, 2>>;
using Reals = std::vector<double>;
using Matrix = Kokkos::View<double**, Kokkos::LayoutRight>;

struct Field : Matrix {
  explicit Field(Matrix const& view) : Matrix(view) {}
};

template <class T, std::size_t Rank>
using Span = Kokkos::mdspan<T, Kokkos::dextents<int, Rank>>;

/// Two rows of three, with the peak at (1, 1).
Matrix matrix(double last = 4) {
  Matrix const view("matrix", 2, 3);
  Kokkos::deep_copy(Kokkos::View<double*>(view.data(), 6),
                    to_device<double>({1, 2, 3, 5, 9, last}));
  return view;
}

template <class View>
auto from(View const& view, Kokkos::Array<std::int64_t, View::rank()> const& begins) {
  return OffsetView<typename View::data_type, typename View::array_layout>(view, begins);
}

struct AddIndex {
  KOKKOS_FUNCTION void operator()(Index i, Sum& sum) const { sum += static_cast<double>(i); }
};

struct Identity {
  KOKKOS_FUNCTION double operator()(int i) const { return i; }
};

struct Count {
  KOKKOS_FUNCTION void operator()(Index, double& count) const { ++count; }
};

struct InOwnBin {
  KOKKOS_FUNCTION auto operator()(Index i) const { return Kokkos::pair{i, 1.0 + i * i}; }
};

struct OnDiagonal {
  KOKKOS_FUNCTION auto operator()(Index i) const {
    return Kokkos::pair{Kokkos::Array<Index, 2>{i, i}, 1.0};
  }
};

}  // namespace

TEST_CASE("Every container is reduced as its View is") {
  Matrix const view = matrix();
  auto const check = [](auto const& in, int row, int column) {
    auto const peak = sumac::reduce<PeakInPlane>(Exec(), in);
    CHECK(peak.value() == 9);
    CHECK(peak.location()[0] == row);
    CHECK(peak.location()[1] == column);
  };
  check(Field(view), 1, 1);
  check(from(view, {-3, 10}), -2, 11);
  check(DynRankView<double, Kokkos::LayoutRight>(view), 1, 1);
  check(Span<double const, 2>(view.data(), 2, 3), 1, 1);
  check(Span<double const, 2>(view.data(), 3, 2), 2, 0);

  CHECK(sumac::reduce<Peak>(Exec(), from(to_device<double>({1, 3, 2}), {-7})).location() == -6);
  CHECK_THAT(error_of([&] { return sumac::reduce<Peak>(Exec(), from(view, {-3, 10})); }),
             ContainsSubstring("make the location a Kokkos::Array"));
  CHECK_THAT(
      error_of([] { return sumac::reduce<PeakInPlane>(Exec(), DynRankView<double>("line", 4)); }),
      ContainsSubstring("has rank 1 where the call needs 2"));
}

TEST_CASE("check_finite reports a container's own indices") {
  auto const indices_in = [](auto const& in) {
    auto const indices = sumac::check_finite(Exec(), in).first().indices;
    return std::vector<Index>(indices.begin(), indices.end());
  };
  Matrix const view = matrix(inf);
  CHECK(indices_in(from(view, {-3, 10})) == std::vector<Index>{-2, 12});
  CHECK(indices_in(DynRankView<double, Kokkos::LayoutRight>(view)) == std::vector<Index>{1, 2});
}

TEST_CASE("Containers take the result of a reduction") {
  auto const out = to_device<double>({0});
  sumac::parallel_reduce(Range(0, 5), Count{},
                         Kokkos::mdspan<double, Kokkos::extents<int>>(out.data()));
  sumac::parallel_reduce(Range(0, 4), Count{}, sumac::into(DynRankView<double>(out.data())));
  CHECK(to_vector(out) == Reals{9});
  CHECK_THAT(error_of([] {
               sumac::parallel_reduce(Range(0, 4), Count{}, DynRankView<double>("line", 4));
             }),
             ContainsSubstring("pass one of rank 0"));
}

TEST_CASE("Containers are reduced along axes") {
  Matrix const view = matrix();
  Kokkos::View<double*> const out("out", 3);
  DynRankView<double, Kokkos::LayoutRight> const dynamic(view);

  SECTION("ranks that only the run knows") {
    sumac::reduce_axes<Sum, 0>(Exec(), dynamic, DynRankView<double>(out));
    CHECK(to_vector(out) == Reals{6, 11, 7});
    sumac::reduce_axes<Sum, 0>(Exec(), dynamic, sumac::into(Span<double, 1>(out.data(), 3)));
    CHECK(to_vector(out) == Reals{12, 22, 14});
    CHECK_THAT(error_of([&] {
                 sumac::reduce_axes<Sum, 0>(Exec(), dynamic, DynRankView<double>("column", 3, 1));
               }),
               ContainsSubstring("has rank 2 where the call needs 1"));
  }
  SECTION("an OffsetView's indices, in locations and in the output") {
    Kokkos::View<Peak*> const peaks("peaks", 4);
    sumac::reduce_axes<Peak, 1>(Exec(), from(view, {-3, 10}), sumac::at_indices(from(peaks, {-4})));
    auto const found = to_vector(peaks);
    CHECK((found[0].empty() && found[3].empty()));
    CHECK(found[1].location() == 12);
    CHECK(found[2].location() == 11);
  }
}

TEST_CASE("Containers hold offsets and keys") {
  Kokkos::View<double*> const out("out", 2);
  auto const offsets = to_device<int>({1, 3, 6});
  sumac::reduce_segments<Sum>(Exec(), DynRankView<int>(offsets), Identity{}, from(out, {5}));
  CHECK(to_vector(out) == Reals{1 + 2, 3 + 4 + 5});

  Kokkos::View<int*> const run_keys("run keys", 2);
  Kokkos::View<Peak*> const peaks("peaks", 2);
  std::int64_t runs = 0;
  sumac::reduce_by_key<Peak>(Exec(), from(to_device<int>({8, 8, 3, 3, 3}), {-4}), Identity{},
                             Span<int, 1>(run_keys.data(), 2), peaks, runs);
  CHECK(runs == 2);
  CHECK(to_vector(run_keys) == std::vector{8, 3});
  CHECK(to_vector(peaks)[0].value() == -3);
  CHECK(to_vector(peaks)[0].location() == -3);
  CHECK(to_vector(peaks)[1].location() == 0);
}

TEST_CASE("Bins are the output's own indices") {
  Kokkos::View<double*> const out("out", 3);
  std::int64_t skipped = 0;
  sumac::reduce_bins<Sum>(Range(-3, 3), InOwnBin{}, sumac::at_indices(from(out, {-2})), skipped);
  CHECK(to_vector(out) == Reals{5, 2, 1});
  CHECK(skipped == 3);

  Matrix const plane = matrix();
  Kokkos::View<double*> const flat(plane.data(), 6);
  sumac::reduce_bins<Sum>(Range(-5, 5), OnDiagonal{}, sumac::at_indices(from(plane, {-1, -2})),
                          std::ignore);
  CHECK(to_vector(flat) == Reals{0, 1, 0, 0, 0, 1});
  sumac::reduce_bins<Sum>(Range(-5, 5), OnDiagonal{},
                          DynRankView<double, Kokkos::LayoutRight>(plane), std::ignore);
  CHECK(to_vector(flat) == Reals{1, 0, 0, 0, 1, 0});
}

TEST_CASE("A reducer and explicit edges take a class derived from View") {
  struct Total : Kokkos::View<Sum> {};
  Total total{Kokkos::View<Sum>("total")};
  Kokkos::parallel_reduce(Range(0, 5), AddIndex{}, sumac::reducer(total));
  CHECK(to_host(Kokkos::View<Sum>(total))().value() == 10);

  sumac::ExplicitEdges const edges(from(to_device<double>({1, 2, 4}), {-1}));
  CHECK((edges.size() == 2 && edges(1) == 0 && edges(3) == 1));
}

#ifdef KOKKOS_ENABLE_CUDA
TEST_CASE("An OffsetView of bins or keys takes a lambda for the device alone") {
  Kokkos::View<double*> const out("out", 2);
  sumac::reduce_bins<sumac::CompensatedSum<double>>(
      Range(-3, 3), [] __device__(Index i) { return Kokkos::pair{i, 1.0 * i}; },
      sumac::at_indices(from(out, {-2})), std::ignore);
  CHECK(to_vector(out) == Reals{-2, -1});

  std::int64_t runs = 0;
  sumac::reduce_by_key<Sum>(
      Exec(), from(to_device<int>({8, 8, 3}), {-4}), [] __device__(Index i) { return 1.0 * i; },
      Kokkos::View<int*>("run keys", 2), out, runs);
  CHECK(to_vector(out) == Reals{-7, -2});
}
#endif
