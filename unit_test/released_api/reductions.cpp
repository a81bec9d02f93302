// SPDX-License-Identifier: BSD-3-Clause

// parallel_reduce, transform_reduce, reduce and reducer.

#include <string_view>
#include <sumac/sumac.hpp>

#include "common.hpp"

using namespace released;

namespace {

using Sum = sumac::Sum<double>;
using Place = Kokkos::Array<int, 2>;

/// The least that an accumulator can be.
struct Count {
  int count = 0;

  KOKKOS_FUNCTION void merge(Count const& other) { count += other.count; }
};

struct LastPositive {
  using location_type = int;
  int last = -1;

  KOKKOS_FUNCTION void add(double x, int location) {
    if (x > 0) merge({location});
  }
  KOKKOS_FUNCTION void merge(LastPositive const& other) { last = Kokkos::max(last, other.last); }
};

static_assert(sumac::Accumulator<Count> && sumac::Accumulator<LastPositive>);

struct One {
  KOKKOS_FUNCTION Count operator()(Index) const { return {1}; }
};

struct Feed {
  KOKKOS_FUNCTION void operator()(Index i, Sum& sum) const { sum.add(static_cast<double>(i)); }
};

struct Twice {};

/// Of the numbers 1 to n.
struct TwiceTheProduct {
  using value_type = double;

  KOKKOS_FUNCTION void operator()(Twice, Index i, double& product) const { product *= i + 1; }
  KOKKOS_FUNCTION void init(Twice, double& product) const { product = 1; }
  KOKKOS_FUNCTION void join(Twice, double& product, double const& other) const { product *= other; }
  KOKKOS_FUNCTION void final(Twice, double& product) const { product *= 2; }
};

struct SumIntoView {
  using value_type = double;
  Scalar out;

  KOKKOS_FUNCTION void operator()(Index i, double& sum) const { sum += i; }
  KOKKOS_FUNCTION void final(double& sum) const { out() = sum; }
};

struct EvenAndOdd {
  using value_type = double[];
  int value_count = 2;

  KOKKOS_FUNCTION void operator()(Index i, double* sums) const { sums[i % 2] += i; }
};

void survey(Scalar const& sum, double& least, sumac::MaxLoc<double>& peak) {
  Vector const x = vector_of({2, 9, -1});
  sumac::parallel_reduce(
      "survey", x.size(),
      KOKKOS_LAMBDA(Index i, double& s, double& l, sumac::MaxLoc<double>& p) {
        s += x(i);
        l = Kokkos::min(l, x(i));
        p.add(x(i), i);
      },
      sum, Kokkos::Min<double>(least), peak);
}

}  // namespace

TEST_CASE("parallel_reduce under each policy, with each kind of label") {
  double sum = stale;
  Range const range(Exec(), 2, 5);
  Cells const cells({0, 0}, {3, 4});
  Teams const teams(4, Kokkos::AUTO);
  CHECK_LEAVES(sum, 10, sumac::parallel_reduce(5, AddIndex(), sum));
  CHECK_LEAVES(sum, 0, sumac::parallel_reduce(std::size_t(0), AddIndex(), sum));
  CHECK_LEAVES(sum, 9, sumac::parallel_reduce(range, AddIndex(), sum));
  CHECK_LEAVES(sum, 18, sumac::parallel_reduce(cells, AddIndex(), sum));
  CHECK_LEAVES(sum, 6, sumac::parallel_reduce(teams, AddIndex(), sum));
  CHECK_LEAVES(sum, 10, sumac::parallel_reduce("label", 5, AddIndex(), sum));
  CHECK_LEAVES(sum, 9, sumac::parallel_reduce(std::string("label"), range, AddIndex(), sum));
  CHECK_LEAVES(sum, 18, sumac::parallel_reduce(std::string_view("label"), cells, AddIndex(), sum));
  CHECK_LEAVES(sum, 6, sumac::parallel_reduce("label", teams, AddIndex(), sum));
}

TEST_CASE("parallel_reduce into each kind of result") {
  Scalar const view("view");
  double sum = stale;
  CHECK_LEAVES(view, 10, sumac::parallel_reduce(5, AddIndex(), view));
  CHECK_LEAVES(sum, 10, sumac::parallel_reduce(5, AddIndex(), Kokkos::Sum<double>(sum)));
  CHECK_LEAVES(view, 10, sumac::parallel_reduce(5, SumIntoView{view}));
  CHECK_LEAVES(view, 10, sumac::parallel_reduce("label", 5, SumIntoView{view}));
  CHECK_LEAVES(sum, 48,
               sumac::parallel_reduce(Kokkos::RangePolicy<Twice>(0, 4), TwiceTheProduct(), sum));

  Vector const sums("sums", 2);
  CHECK_LEAVES(sums, (Numbers{6, 4}), sumac::parallel_reduce(5, EvenAndOdd(), sums));
  double array[2] = {stale, stale};
  sumac::parallel_reduce(5, EvenAndOdd(), array);
  CHECK((array[0] == 6 && array[1] == 4));

  Sum accumulator;
  accumulator.add(stale);
  sumac::parallel_reduce(5, Feed(), accumulator);
  CHECK(accumulator.value() == 10);
  Kokkos::View<Sum> const on_device("accumulator");
  sumac::parallel_reduce(5, Feed(), on_device);
  CHECK(contents(on_device).value() == 10);

  double least = stale;
  sumac::MaxLoc<double> peak;
  survey(view, least, peak);
  CHECK((take(view) == 10 && least == -1 && peak.location() == 1));
}

TEST_CASE("Misuse throws an Error that names the label") {
  std::string what;
  try {
    sumac::parallel_reduce("my label", 5, AddIndex(), Scalar());
  } catch (sumac::Error const& error) {
    what = error.what();
  }
  CHECK(mentions(what, "my label"));
}

TEST_CASE("transform_reduce") {
  using Peak = sumac::MaxLoc<double, Place>;
  Cells const cells({0, 0}, {3, 4});
  CHECK(typed<Sum>(sumac::transform_reduce<Sum>(5, IndexItem())).value() == 10);
  CHECK(typed<Sum>(sumac::transform_reduce<Sum>("label", 5, IndexItem())).value() == 10);
  CHECK(sumac::transform_reduce<LastPositive>(Range(2, 5), IndexItem()).last == 4);
  CHECK(sumac::transform_reduce<Count>(5, One()).count == 5);
  Peak const peak = sumac::transform_reduce<Peak>("label", cells, IndexItem());
  CHECK((peak.value() == 23 && peak.location()[0] == 2 && peak.location()[1] == 3));
}

TEST_CASE("reduce") {
  Vector const x = vector_of({2, 9, -1});
  Table const table = table_of({{1, 2, 3}, {9, -5, -6}});
  CHECK(typed<Sum>(sumac::reduce<Sum>(Exec(), x)).value() == 10);
  CHECK(typed<Sum>(sumac::reduce<Sum>("label", Exec(), x)).value() == 10);
  CHECK(sumac::reduce<LastPositive>(Exec(), table).last == 3);
  CHECK(sumac::reduce<sumac::MaxLoc<double, Place>>(Exec(), table).location()[0] == 1);
  Kokkos::View<Count*> const counts("counts", 3);
  Kokkos::deep_copy(counts, Count{2});
  CHECK(sumac::reduce<Count>(Exec(), counts).count == 6);
}

TEST_CASE("reducer") {
  using OnHost = sumac::Reducer<Sum, Kokkos::HostSpace>;
  using OnDevice = sumac::Reducer<Sum, Exec::memory_space>;
  static_assert(Kokkos::is_reducer_v<OnHost> && std::is_same_v<OnHost::value_type, Sum>);
  static_assert(std::is_same_v<sumac::Reducer<Sum>, OnHost>);

  Sum sum;
  auto const reducer = typed<OnHost>(sumac::reducer(sum));
  Kokkos::parallel_reduce(5, Feed(), reducer);
  CHECK((&reducer.reference() == &sum && reducer.view().data() == &sum && sum.value() == 10));
  sumac::parallel_reduce(4, Feed(), reducer);
  reducer.join(sum, Sum(sum));
  CHECK(sum.value() == 12);
  reducer.init(sum);
  CHECK(sum.value() == 0);

  Kokkos::View<Sum> const view("sum");
  Kokkos::parallel_reduce(5, Feed(), typed<OnDevice>(sumac::reducer(view)));
  CHECK(contents(view).value() == 10);
}
