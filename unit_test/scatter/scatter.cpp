// SPDX-License-Identifier: BSD-3-Clause

// What a Scatter sums, from every kind of kernel and into every kind of field.

#include <Kokkos_DynRankView.hpp>
#include <Kokkos_OffsetView.hpp>
#include <cfenv>
#include <numeric>
#include <sumac/sumac.hpp>
#include <thread>

#include "../support/common.hpp"
#include "../support/fixed_point.hpp"
#include "../support/team_work.hpp"
#include "../support/tools.hpp"

using namespace test;

namespace {

using Line = Kokkos::View<double*>;

/// Item `i` adds one to three numbers, to cells that runs of neighbouring items share.
struct Items {
  Index cells;
  Index run = 1;
  double scale = 1;
  int lowest = -90;
  int highest = 10;

  template <class Add>
  KOKKOS_FUNCTION void operator()(Index i, Add const& add) const {
    auto const cell = static_cast<Index>(Terms::mix(i / run + 1) % cells);
    for (Index k = 0; k <= i % 3; ++k) {
      if (item(i + k) > 800) continue;
      add((cell + k / 2) % cells, scale * spread_item(3 * i + k, lowest, highest));
    }
  }

  template <class T = double>
  [[nodiscard]] std::vector<T> expected(Index count) const {
    std::vector<FixedOracle> sums(cells, {scale});
    for (Index i = 0; i < count; ++i) on_host(i, sums);
    std::vector<T> values;
    for (FixedOracle const& sum : sums) values.push_back(sum.value<T>());
    return values;
  }

 private:
  struct Term {
    Index cell;
    double x;
  };
  struct List {
    Term* next;
    int* count;
    KOKKOS_FUNCTION void operator()(Index cell, double x) const { next[(*count)++] = {cell, x}; }
  };

  void on_host(Index i, std::vector<FixedOracle>& sums) const {
    Term terms[3];
    int count = 0;
    (*this)(i, List{terms, &count});
    for (int k = 0; k < count; ++k) sums[terms[k].cell].add(terms[k].x);
  }
};

/// Takes the items in the order `i * step % count`.
template <class Scatter>
struct AddItems {
  Scatter scatter;
  Items items;
  Index count;
  Index step = 1;

  KOKKOS_FUNCTION void operator()(Index i) const {
    auto const to = scatter.access();
    items(i * step % count, [&](Index cell, double x) {
      if (i % 4 == 0) {
        to(cell) -= -x;
      } else {
        to(cell) += x;
      }
    });
  }
};

template <class Scatter>
AddItems(Scatter, Items, Index, Index = 1) -> AddItems<Scatter>;

/// The same from a reduction, a scan or a team.
struct InOtherKernels {
  AddItems<sumac::Scatter<Line>> add;

  KOKKOS_FUNCTION void operator()(Index i, Index& visits) const {
    add(i);
    ++visits;
  }
  KOKKOS_FUNCTION void operator()(Index i, Index& before, bool final) const {
    if (final) add(before);
    before += i >= 0 ? 1 : 0;
  }
  KOKKOS_FUNCTION void operator()(Member const& team) const {
    Index const first = Index{100} * team.league_rank();
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, first, Kokkos::min(first + 100, add.count)),
                         [&](Index i) { add(i); });
  }
};

template <class T>
bool same_bits(std::vector<T> const& a, std::vector<T> const& b) {
  return std::ranges::equal(a, b, {}, bits, bits);
}

/// A prime, so that every step permutes the items.
Index many_items() { return on_gpu && !few_teams() ? 1000003 : 20011; }

/// Adds `i + 10 j + 100 k + 0.5` to each cell of a box with the given first indices.
template <class Scatter>
struct NumberCells {
  Scatter scatter;
  Kokkos::Array<int, 3> first = {};

  KOKKOS_FUNCTION void operator()(int i, int j, int k) const {
    auto const to = scatter.access();
    to(first[0] + i, first[1] + j, first[2] + k) += i + 10 * j;
    to(first[0] + i, first[1] + j, first[2] + k) += std::int64_t{100} * k;
    to(first[0] + i, first[1] + j, first[2] + k) -= -0.5F;
  }
};

template <class Field, class Out, class Read>
void check_box(Field const& field, Out const& out, Read const& read,
               Kokkos::Array<int, 3> first = {}) {
  sumac::Scatter const scatter(field);
  Kokkos::parallel_for(MDRange<3>({0, 0, 0}, {3, 4, 5}),
                       NumberCells<sumac::Scatter<Field>>{scatter, first});
  scatter.collect(out);
  auto const found = to_host(read);
  for (int cell = 0; cell < 60; ++cell) {
    int const i = cell / 20, j = cell / 5 % 4, k = cell % 5;
    REQUIRE(found(i, j, k) == i + 10 * j + 100 * k + 0.5);
  }
}

template <class Scatter>
struct AddToScalar {
  Scatter scatter;
  KOKKOS_FUNCTION void operator()(Index i) const { scatter.access()() += i; }
};

template <class Scatter>
struct AddList {
  Scatter scatter;
  Kokkos::View<double*> items;
  KOKKOS_FUNCTION void operator()(Index i) const { scatter.access()(i % 2) += items(i); }
};

}  // namespace

TEST_CASE("A Scatter's cells are the sums of the rounded items, in any order") {
  auto random = seeded(30);
  Index const count = many_items();
  for (int trial = 0; trial < (few_teams() ? 4 : 16); ++trial) {
    // Items that are too large for the quick way, too small for the step, or that wrap the low
    // word.
    Items const items{std::array<Index, 4>{1, 7, 3000, 600000}[trial % 4],
                      std::array<Index, 3>{1, 5, 1000}[trial % 3],
                      std::array{1.0, 3e-200, 7e100, 1e-5, 1.999}[trial % 5],
                      trial % 2 == 0 ? -90 : -3, trial % 7 == 3 ? 24 : 10};
    CAPTURE(trial);
    Line const out("out", items.cells);
    sumac::Scatter const scatter("cells", out, items.scale);
    auto const expected = items.expected(count);
    for (Index const step : {Index{1}, pick(random, 2, count - 1)}) {
      Kokkos::parallel_for(Range(0, count), AddItems{scatter, items, count, step});
      scatter.collect(out);
      REQUIRE(same_bits(to_vector(out), expected));
    }
  }
}

TEST_CASE("Reductions, scans and teams add to a Scatter, and so does the host") {
  Items const items{500, 3};
  Index const count = 20011;
  auto const expected = items.expected(count);
  Line const out("out", items.cells);
  AddItems const add{sumac::Scatter(out), items, count};
  auto const collected = [&] {
    add.scatter.collect(out);
    return same_bits(to_vector(out), expected);
  };
  Index visits = 0;
  sumac::parallel_reduce(count, InOtherKernels{add}, visits);
  CHECK((collected() && visits == count));
  sumac::parallel_scan(count, InOtherKernels{add}, visits);
  CHECK(collected());
  for (TeamShape const shape : team_shapes()) {
    Kokkos::parallel_for(shape.policy(201), InOtherKernels{add});
    CHECK(collected());
  }

  std::vector<float> floats(items.cells);
  AddItems const on_host{sumac::Scatter(floats), items, count};
  Kokkos::parallel_for(Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(0, count), on_host);
  on_host.scatter.collect(floats);
  CHECK(same_bits(floats, items.expected<float>(count)));
}

TEST_CASE("Host threads add to one Scatter at once, each in a rounding mode of its own",
          "[threads]") {
  Items const items{40, 1, 1, -60, 3};
  Index const share = 5000;
  // More than have a copy of their own.
  int const threads = Kokkos::DefaultHostExecutionSpace().concurrency() + 3;
  std::vector<double> out(items.cells);
  AddItems const add{sumac::Scatter(out), items, threads * share};
  std::vector<std::jthread> running;
  for (int thread = 0; thread < threads; ++thread) {
    running.emplace_back([&, thread] {
      std::fesetround(std::array{FE_TONEAREST, FE_UPWARD, FE_TONEAREST, FE_TOWARDZERO}[thread % 4]);
      for (Index i = thread * share; i < (thread + 1) * share; ++i) add(i);
    });
  }
  running.clear();
  add.scatter.collect(out);
  CHECK(same_bits(out, items.expected(threads * share)));
}

TEST_CASE("Kernels on several instances add to one Scatter") {
  Items const items{100, 2};
  Index const count = many_items();
  Line const out("out", items.cells);
  auto const instances = Kokkos::Experimental::partition_space(Exec(), 1, 1);
  AddItems const add{sumac::Scatter(instances[0], out), items, count};
  Kokkos::parallel_for(Range(instances[0], 0, count / 3), add);
  Kokkos::parallel_for(Range(instances[1], count / 3, count), add);
  instances[0].fence();
  add.scatter.collect(instances[1], out);
  instances[1].fence();
  CHECK(same_bits(to_vector(out), items.expected(count)));
}

TEST_CASE("A Scatter takes its shape from any field, and fills any output of that shape") {
  Kokkos::View<double***, Kokkos::LayoutLeft> const left("left", 3, 4, 5);
  Kokkos::View<float[3][4][5], Kokkos::LayoutRight> const right("right");
  Kokkos::View<double***, Kokkos::HostSpace> const host("host", 3, 4, 5);
  check_box(left, left, left);
  check_box(left, right, right);
  check_box(right, host, host);

  Kokkos::View<double****, Kokkos::LayoutLeft> const larger("larger", 2, 3, 9, 5);
  auto const strided = Kokkos::subview(larger, 1, Kokkos::ALL, std::pair(2, 6), Kokkos::ALL);
  check_box(strided, left, left);
  Kokkos::Experimental::OffsetView<double***, Kokkos::LayoutLeft> const offset(left, {-1, 5, 0});
  check_box(offset, offset, left, {-1, 5, 0});
  check_box(Kokkos::DynRankView<double>("dynamic", 3, 4, 5), right, right);
  check_box(right, Kokkos::DynRankView<double, Kokkos::LayoutLeft>(left), left);

  Kokkos::View<double> const scalar("scalar");
  sumac::Scatter<Kokkos::View<double>> total;
  total = sumac::Scatter(scalar);
  Kokkos::parallel_for(Range(0, 1000), AddToScalar<decltype(total)>{total});
  total.collect(scalar);
  CHECK(to_host(scalar)() == 499500);

  Line const nothing("nothing", 0);
  CHECK_NOTHROW(sumac::Scatter(nothing).collect(nothing));
}

TEST_CASE("collect rounds once, into what an output holds too") {
  auto const collected = [](auto held, std::vector<double> const& items) {
    auto const out = to_device(std::vector{held, held});
    sumac::Scatter const scatter(out, 1.0);
    Kokkos::parallel_for(
        Range(0, std::ssize(items)),
        AddList<std::remove_const_t<decltype(scatter)>>{scatter, to_device(items)});
    scatter.collect(sumac::into(out));
    return to_vector(out);
  };
  // Even items go to the first cell, and odd ones to the second.
  CHECK(collected(0.0, {1, 1, 0x1p-53, 0x1p-53, 0x1p-80, 0}) == std::vector{1 + 0x1p-52, 1.0});
  CHECK(collected(1.0, {0x1p-53, 0x1p-53, 0x1p-80, 0}) == std::vector{1 + 0x1p-52, 1.0});
  CHECK(collected(1.0F, {0x1p-24, 0x1p-24, 0x1p-80, 0}) == std::vector{1 + 0x1p-23F, 1.0F});
  CHECK(collected(0x1p-900, {1, 0, 0x1p-53, 0}) == std::vector{1 + 0x1p-52, 0x1p-900});
  CHECK(collected(-3.0, {3, 1e9, 0x1p-70, -1e9}) == std::vector{0x1p-70, -3.0});
  CHECK(collected(inf, {1, -1}) == std::vector{inf, inf});
  for (double const odd : {quiet_nan, inf, -inf}) {
    auto const found = collected(2.0, {1, 1, odd, 1, 1, 1});
    CHECK((std::isnan(found[0]) && found[1] == 5));
  }
}

TEST_CASE("FixedSums carry cells unrounded, however the items are split") {
  using Fixed = sumac::FixedSum<double>;
  static_assert(sumac::Accumulator<Fixed> && sizeof(Fixed) <= 24);
  Items const items{300, 4, 0.003};
  Index const count = 20011;
  Line const shape("shape", items.cells);
  AddItems const add{sumac::Scatter(shape, items.scale), items, count};
  Kokkos::View<Fixed*> const first("first", items.cells);
  Kokkos::View<Fixed*> const rest("rest", items.cells);
  Kokkos::parallel_for(Range(0, 777), add);
  add.scatter.collect(first);
  for (auto const& [begin, end] : {std::pair<Index, Index>{777, 9000}, {9000, count}}) {
    Kokkos::parallel_for(Range(begin, end), add);
    add.scatter.collect(sumac::into(rest));
  }
  auto sums = to_vector(first);
  auto const others = to_vector(rest);
  std::vector<double> values;
  for (std::size_t cell = 0; cell < sums.size(); ++cell)
    values.push_back((sums[cell] += others[cell]).value());
  CHECK(same_bits(values, items.expected(count)));
  CHECK(sums[0].scale() == items.scale);

  Items all = items;
  all.cells = 1;
  CHECK((sumac::reduce<Fixed>(Exec(), first) += sumac::reduce<Fixed>(Exec(), rest)).value() ==
        all.expected(count)[0]);

  Fixed empty;
  CHECK((empty.value() == 0 && (empty += sums[5]) == sums[5] && empty != sums[6]));
  sumac::Scatter(shape, 0.0031).collect(first);
  CHECK(std::isnan((empty += to_vector(first)[0]).value()));
  CHECK(std::isnan((sums[0] += empty).value()));
  for (int k = 0; k < 130; ++k) sums[1] += sums[1];
  CHECK(std::isnan(sums[1].value()));
}

TEMPLATE_TEST_CASE("Steps round as the processor does, to subnormals and infinities too", "", float,
                   double) {
  auto random = seeded(31);
  for (int trial = 0; trial < 50000; ++trial) {
    // 64 bits at any place, which a long double holds.
    std::uint64_t const digits = random() >> pick(random, 0, 63) << pick(random, 0, 40);
    auto const shift = static_cast<int>(pick(random, 0, 62));
    auto const power =
        static_cast<int>(sizeof(TestType) == 4 ? pick(random, -260, 100) : pick(random, -990, 820));
    __int128 const steps = (trial % 2 == 0 ? 1 : -1) * (static_cast<__int128>(digits) << shift);
    sumac::detail::Steps const same{static_cast<std::uint64_t>(steps),
                                    static_cast<std::uint64_t>(steps >> 64)};
    REQUIRE(same.rounded<TestType>(power) ==
            static_cast<TestType>(std::ldexp(static_cast<long double>(steps), power)));
  }
}

TEST_CASE("A warm step of a Scatter allocates nothing, and shows under its label") {
  Items const items{64};
  Line const out("out", items.cells);
  AddItems const add{sumac::Scatter("a label that is too long for a short string", out), items,
                     1000};
  Kokkos::parallel_for(Range(0, 1000), add);
  add.scatter.collect(out);
  Events const events = events_of([&] { add.scatter.collect(out); });
  CHECK(events.kernels == std::vector<std::string>{"a label that is too long for a short string"});
  CHECK(events.allocations == 0);
  if (on_gpu) CHECK(events.fenced_instances.empty());
  if (kokkos_is_modelled) {
    std::uint64_t const before = heap_allocations();
    add.scatter.collect(out);
    CHECK(heap_allocations() == before);
  }
}
