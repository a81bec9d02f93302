// SPDX-License-Identifier: BSD-3-Clause

// What a Scatter refuses, and that it can be used again afterwards.

#include <Kokkos_DynRankView.hpp>
#include <sumac/sumac.hpp>

#include "../support/common.hpp"
#include "../support/thrown.hpp"

using namespace test;

namespace {

using Line = Kokkos::View<double*>;
using Scatter = sumac::Scatter<Line>;

/// The first `turn` items are `x`, and the others `-x`.
struct Repeat {
  Scatter scatter;
  Index cell;
  double x;
  Index turn = INT64_MAX;

  KOKKOS_FUNCTION void operator()(Index i) const { scatter.access()(cell) += i < turn ? x : -x; }
};

struct Trial {
  Line out;
  Scatter scatter;

  explicit Trial(std::optional<double> scale, Index cells = 3)
      : out("out", cells), scatter("heat", out, scale) {}

  // NOLINTNEXTLINE(modernize-use-nodiscard): the last of a chain is dropped
  Trial const& add(Index count, Index cell, double x, Index turn = INT64_MAX) const {
    Kokkos::parallel_for(Range(0, count), Repeat{scatter, cell, x, turn});
    return *this;
  }

  [[nodiscard]] std::vector<double> collected() const {
    scatter.collect(out);
    sumac::fence(Exec());
    auto all = to_vector(out);
    all.resize(3);
    return all;
  }

  /// The error of `collect`, after which cell 1 must be NaN, and the Scatter as good as new.
  [[nodiscard]] std::string error() const {
    std::string const message = eventual_error_of([&] { scatter.collect(out); });
    CHECK(std::isnan(to_vector(out)[1]));
    CHECK(add(10, 2, 0.25).collected() == std::vector{0.0, 0.0, 2.5});
    CHECK_THAT(message, ContainsSubstring("sumac::Scatter::collect \"heat\""));
    return message;
  }
};

}  // namespace

TEST_CASE("Items and totals may reach 2^32 times the scale, whatever the sums on the way") {
  // A small field has many copies on a GPU, and a large one has one.
  for (Index const cells : {3, 600000}) {
    for (double const scale : {1.0, 1.999, 3e-40}) {
      double const limit = scale * 0x1p32;
      Trial const trial(scale, cells);
      CHECK(trial.add(1, 0, limit).add(1, 1, -limit).collected() ==
            std::vector{limit, -limit, 0.0});
      CHECK(trial.add(20001, 1, limit, 10001).add(20001, 2, limit, 10000).collected() ==
            std::vector{0.0, limit, -limit});
      double const quick = scale * 0x1p19;
      CHECK(trial.add(200001, 1, quick, 100001).collected() == std::vector{0.0, quick, 0.0});
    }
  }
}

TEST_CASE("An item or a total beyond the scale is an error that names a good one") {
  for (Index const cells : {3, 600000}) {
    Trial const trial(2.0, cells);
    CHECK_THAT(trial.add(1, 0, 0x1.0000000000001p33).add(1, 0, -3e20).error(),
               ContainsSubstring("an item reaches 3e+20, and the limit is 2^32 times the scale of "
                                 "2; give the Scatter a scale of 3e+20"));
    CHECK_THAT(trial.add(3, 1, -3e9).error(), ContainsSubstring("a total reaches at least 9e+09"));
    // These wrap the cell's words around to exactly zero, in one cell and then in two.
    CHECK_THAT(trial.add(1024, 1, 0x1p32).error(), ContainsSubstring("a total reaches"));
    CHECK_THAT(trial.add(1 << 17, 1, 0x1p19).add(1 << 17, 0, -0x1p19).error(),
               ContainsSubstring("a total reaches"));
  }
}

TEST_CASE("Without a scale, items that are all tiny are an error") {
  Trial const trial(std::nullopt);
  CHECK_THAT(trial.add(5000, 1, 1e-12).add(1, 0, -3e-10).error(),
             ContainsSubstring("give the Scatter a scale of 4.65661e-10"));
  CHECK_THAT(trial.add(1, 1, 0x1p-1074).error(), ContainsSubstring("default scale of 1"));
  CHECK(trial.add(5000, 1, 0.0).collected() == std::vector{0.0, 0.0, 0.0});
  CHECK(trial.add(4096, 1, 0x1p-40).add(1, 0, 0x1p-27).add(1, 2, 1e-30).collected() ==
        std::vector{0x1p-27, 0x1p-28, 0.0});
  CHECK(Trial(1.0).add(4096, 1, 0x1p-40).collected() == std::vector{0.0, 0x1p-28, 0.0});
}

TEST_CASE("An index outside the field is an error, and into keeps what it held") {
  Trial const trial(1.0);
  for (Index const cell : {Index{-1}, Index{3}, Index{1} << 60})
    CHECK_THAT(trial.add(100, cell, 1).error(), ContainsSubstring("outside the field"));
  Kokkos::deep_copy(trial.out, 7);
  trial.add(1, 0, 1).add(1, 3, 1);
  CHECK_THAT(eventual_error_of([&] { trial.scatter.collect(sumac::into(trial.out)); }),
             ContainsSubstring("outside the field"));
  CHECK(to_vector(trial.out) == std::vector{7.0, 7.0, 7.0});
  trial.add(1, 0, 1).add(2, 2, 3e9);
  CHECK_THAT(eventual_error_of([&] { trial.scatter.collect(sumac::into(trial.out)); }),
             ContainsSubstring("at least 6e+09"));
  CHECK(to_vector(trial.out) == std::vector{7.0, 7.0, 7.0});
}

TEST_CASE("reset discards a Scatter's items, and the errors among them") {
  Trial const trial(std::nullopt);
  trial.add(1000, 0, 1).add(1, 1, 1e30).add(1, 5, 1).scatter.reset();
  CHECK(trial.add(3, 1, 1).collected() == std::vector{0.0, 3.0, 0.0});
}

TEST_CASE("On the host, an accessor may outlive a collect") {
  std::vector<double> out(1);
  sumac::Scatter const scatter(out, 0.5);
  auto const to = scatter.access();
  for (int step = 1; step <= 3; ++step) {
    to(0) += std::int64_t{-step};
    to(0) -= std::uint64_t{10};
    to(0)++;
    ++to(0);
    to(0)--;
    scatter.collect(out);
    CHECK(out[0] == -9 - step);
  }

  sumac::Scatter const unscaled(out);
  auto const kept = unscaled.access();
  kept(0) += 1;
  unscaled.collect(out);
  kept(0) += 1e-20;
  CHECK_THAT(error_of([&] { unscaled.collect(out); }), ContainsSubstring("default scale"));
}

TEST_CASE("A Scatter refuses a bad scale, and an output of another shape") {
  for (double const scale : {0.0, -1.0, inf, quiet_nan, 1e-300, 1e300})
    CHECK_THAT(error_of([&] { return Trial(scale); }),
               ContainsSubstring("give the size of the largest items"));
  Trial const trial(1.0);
  trial.add(4, 0, 0.5);
  CHECK_THAT(error_of([&] { trial.scatter.collect(Line("longer", 4)); }),
             ContainsSubstring("the output has 4 elements and the field 3"));
  CHECK_THAT(error_of([&] { trial.scatter.collect(Kokkos::DynRankView<double>("plane", 3, 1)); }),
             ContainsSubstring("rank 2 and the field 1"));
  CHECK_THAT(error_of([&] { trial.scatter.collect(Line(nullptr, 3)); }),
             ContainsSubstring("no memory"));
  CHECK(trial.collected() == std::vector{2.0, 0.0, 0.0});
  CHECK_THAT(error_of([&] { Scatter().collect(trial.out); }), ContainsSubstring("has no cells"));
}

TEST_CASE("A Scatter that cannot be allocated says so", "[exhausts]") {
  skip_under_address_sanitizer();
  CHECK_THAT(error_of([] { return Scatter(Line(nullptr, std::size_t{1} << 50)); }),
             ContainsSubstring("cannot be allocated"));
}
