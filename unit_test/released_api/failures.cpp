// SPDX-License-Identifier: BSD-3-Clause

// SUMAC_CHECK, where it records, and check_finite.

#include <limits>
#include <sumac/sumac.hpp>

#include "common.hpp"

using namespace released;

namespace {

using Indices = std::vector<Index>;

static_assert(!std::is_convertible_v<sumac::Failures, bool>);
static_assert(sumac::FailureSites::capacity == 32);

struct SumSmall {
  KOKKOS_FUNCTION void operator()(Index i, double& sum, sumac::Failures& found) const {
    if (SUMAC_CHECK(found, i < 3, i, "too large", 0.5 * i)) sum += i;
  }
};

struct Record {
  static constexpr int line = __LINE__ + 4;
  sumac::FailureLog log;

  KOKKOS_FUNCTION void operator()(int i) const {
    SUMAC_CHECK(log, i % 2 == 0, i, "odd");
    SUMAC_CHECK(log, i != 4, i, "four");
  }
};

}  // namespace

TEST_CASE("Failures and Failure") {
  sumac::Failures failures;
  CHECK((!failures && failures.count() == 0));
  RETURNS_VOID(failures.throw_if_any());
  CHECK_THROWS_AS(failures.first(), sumac::Error);

  int evaluated = 0;
  CHECK(typed<bool>(SUMAC_CHECK(failures, true, 0, "passes", ++evaluated)));
  CHECK((!failures && evaluated == 0));
  int const line = __LINE__ + 1;
  bool const held = SUMAC_CHECK(failures, false, {3, 4}, "100%", 1, 2.5, 3.0F, Index(4));
  CHECK((!held && static_cast<bool>(failures)));

  auto const first = typed<sumac::Failure>(failures.first());
  CHECK(typed<Index>(first.index) == 3);
  CHECK(typed<Indices>(first.indices) == Indices{3, 4});
  CHECK(typed<int>(first.rank) == -1);
  CHECK(typed<std::string>(first.message) == "100%");
  CHECK(typed<std::string>(first.file).ends_with("failures.cpp"));
  CHECK(typed<int>(first.line) == line);
  CHECK(typed<Numbers>(first.values) == Numbers{1, 2.5, 3, 4});
  CHECK(mentions(printed(first), "100%"));
  CHECK_THROWS_AS(failures.throw_if_any(), sumac::Error);

  sumac::Failures other;
  Kokkos::Array<int, 2> const place{3, 1};
  SUMAC_CHECK(other, false, place, "earlier");
  RETURNS_VOID(other.stamp_rank(5));
  failures.merge(other);
  CHECK(typed<Index>(failures.count()) == 2);
  CHECK((failures.first().indices == Indices{3, 1} && failures.first().rank == 5));
}

TEST_CASE("Failures as a result") {
  double sum = stale;
  sumac::Failures failures;
  sumac::parallel_reduce(5, SumSmall(), sum, failures);
  CHECK((sum == 3 && failures.count() == 2));
  CHECK(printed(failures).starts_with(
      "2 checks failed; the first: too large at index 3, with 1.5 ["));
}

TEST_CASE("FailureLog, FailureSites and FailureSite") {
  for (sumac::FailureLog const& log :
       {sumac::FailureLog("label"), sumac::FailureLog(std::string("label"), Exec())}) {
    SUMAC_CHECK(log, false, 9, "on the host");
    CHECK(typed<sumac::Failures>(log.collect()).first().index == 9);
    CHECK(!log.collect());

    Kokkos::parallel_for(6, Record{log});
    sumac::FailureSites sites;
    CHECK(typed<sumac::Failures>(log.collect(sites)).count() == 4);
    REQUIRE(typed<int>(sites.size()) == 2);
    CHECK(typed<Index>(sites.other()) == 0);
    CHECK(printed(sites) == "3 odd, 1 four");

    sites.merge(sumac::FailureSites(sites));
    auto const site = typed<sumac::FailureSite>(sites[0]);
    CHECK(typed<std::string>(site.message) == "odd");
    CHECK(typed<std::string>(site.file).ends_with("failures.cpp"));
    CHECK(typed<int>(site.line) == Record::line);
    CHECK(typed<Index>(site.count) == 6);
  }
}

TEST_CASE("check_finite") {
  double const infinity = std::numeric_limits<double>::infinity();
  Table const bad = table_of({{1, 2, infinity}, {std::nan(""), 5, 6}});
  CHECK(!typed<sumac::Failures>(sumac::check_finite(Exec(), table_of({{1, 2}, {3, 4}}))));
  CHECK(mentions(sumac::check_finite(Exec(), bad).first().message, bad.label()));
  auto const found = typed<sumac::Failures>(sumac::check_finite("my label", Exec(), bad));
  CHECK((found.count() == 2 && found.first().indices == Indices{0, 2}));
  CHECK(mentions(found.first().message, "my label"));
}
