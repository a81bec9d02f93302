// SPDX-License-Identifier: BSD-3-Clause

#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <sstream>
#include <sumac/sumac.hpp>
#include <thread>

#include "../support/common.hpp"
#include "../support/every_policy.hpp"
#include "../support/thrown.hpp"
#include "../support/tools.hpp"

using namespace test;
using sumac::FailureLog;
using sumac::Failures;

namespace {

/// Items fail from `first` on, `step` apart.
struct Cells {
  Index first;
  Index step;

  /// Of a check on one line: for one on several, GCC gives the first and Clang the last.
  static constexpr int line = __LINE__ + 5;
  template <class Target>
  // NOLINTNEXTLINE(modernize-use-nodiscard): as with the check itself, most callers go on anyway
  KOKKOS_FUNCTION bool check(Index i, Target& target) const {
    bool const passes = i < first || (i - first) % step != 0;
    return SUMAC_CHECK(target, passes, i, "100%s bad %n", item(i), 0.5F);
  }

  KOKKOS_FUNCTION void operator()(Index i, Failures& failures) const { check(i, failures); }

  KOKKOS_FUNCTION void operator()(Index i, Index& passed, Failures& failures,
                                  sumac::MinLoc<Index>& least) const {
    if (!check(i, failures)) return;
    ++passed;
    least.add(-i, i);
  }

  [[nodiscard]] Index failing(Index size) const {
    return size <= first ? 0 : (size - first - 1) / step + 1;
  }
};

void expect(Cells const& cells, Failures const& found, Index size) {
  CAPTURE(cells.first, cells.step, size);
  REQUIRE(found.count() == cells.failing(size));
  REQUIRE(static_cast<bool>(found) == (cells.failing(size) > 0));
  if (!found) return;
  sumac::Failure const failure = found.first();
  CHECK(failure.index == cells.first);
  CHECK(failure.message == "100%s bad %n");
  CHECK((failure.file.ends_with("failures.cpp") && failure.line == Cells::line &&
         failure.rank == -1));
  CHECK(failure.values == std::vector{static_cast<double>(item(cells.first)), 0.5});
}

struct Logged {
  Cells cells;
  FailureLog log;

  KOKKOS_FUNCTION void operator()(Index i) const { cells.check(i, log); }
  KOKKOS_FUNCTION void operator()(Index i, Index& sum, bool last_pass) const {
    if (last_pass) cells.check(i, log);
    ++sum;
  }
  KOKKOS_FUNCTION void operator()(Member const& team) const {
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, 100),
                         [&](int k) { cells.check(100 * team.league_rank() + k, log); });
  }
};

/// Every item fails three checks, all at the index (7, i % 3).
struct Ties {
  template <class Target>
  KOKKOS_FUNCTION void operator()(Index i, Target& target) const {
    for (int round = 0; round < 2; ++round) {
      if (round == 1) SUMAC_CHECK(target, false, {7, (i + 1) % 3}, "on the first line", i);
      SUMAC_CHECK(target, false, Kokkos::Array<Index, 2>{7, i % 3}, "on the second line", i);
    }
  }
};

template <class Action>
std::string standard_error_of(Action const& action) {
  std::FILE* const file = std::tmpfile();
  int const kept = dup(STDERR_FILENO);
  dup2(fileno(file), STDERR_FILENO);
  action();
  dup2(kept, STDERR_FILENO);
  close(kept);
  std::string text(1000, '\0');
  text.resize(pread(fileno(file), text.data(), text.size(), 0));
  std::fclose(file);
  return text;
}

template <class T>
std::string printed(T const& value) {
  return (std::ostringstream() << value).str();
}

}  // namespace

TEST_CASE("No failure, one, some and all are counted, and the first is named") {
  FailureLog const log("cells", Exec());
  for (Index const size : {0, 100, few_teams() ? 1000 : 300000}) {
    for (Cells const cells :
         {Cells{size, 1}, Cells{58, size + 1}, Cells{size / 2, 7}, Cells{0, 1}}) {
      Failures failures;
      Index passed = 0;
      sumac::MinLoc<Index> last_passed;
      sumac::parallel_reduce(size, cells, passed, failures, last_passed);
      expect(cells, failures, size);
      CHECK(passed == size - cells.failing(size));
      CHECK(last_passed.empty() == (passed == 0));

      Kokkos::View<Failures> const on_device("failures");
      sumac::parallel_reduce(size, cells, on_device);
      expect(cells, to_host(on_device)(), size);

      Kokkos::parallel_for(Range(0, size), Logged{cells, log});
      expect(cells, log.collect(), size);
    }
  }
}

TEST_CASE("Failures work under every policy, in stock Kokkos too") {
  Cells const cells{1000, 3};
  Failures found;
  check_every_policy(cells, sumac::reducer(found), [&] {
    expect(cells, found, policy_items);
    found = {};
  });
}

TEST_CASE("A log takes failures from scans, teams and the host, in constant memory") {
  Logged const work{{250, 2}, FailureLog("cells")};
  Kokkos::parallel_scan(Range(0, 1000), work);
  expect(work.cells, work.log.collect(), 1000);
  Kokkos::parallel_for(Teams(10, Kokkos::AUTO, on_gpu ? 4 : 1), work);
  expect(work.cells, work.log.collect(), 1000);

  auto const fail_everywhere = [&] {
    Kokkos::parallel_for(Range(300, 1000), work);
    for (Index i = 0; i < 300; ++i) work(i);
    expect(work.cells, work.log.collect(), 1000);
  };
  CHECK(events_of(fail_everywhere).allocations == 0);
  CHECK(!work.log.collect());
}

TEST_CASE("Ties in the index go to the earlier line, and then to the values") {
  FailureLog const log("ties");
  Failures reduced;
  sumac::parallel_reduce(Range(0, 30000), Ties{}, reduced);
  Kokkos::parallel_for(Range(0, 30000), KOKKOS_LAMBDA(Index i) { Ties{}(29999 - i, log); });
  sumac::FailureSites sites;
  for (Failures const& found : {reduced, log.collect(sites)}) {
    CHECK(found.count() == 90000);
    CHECK_THAT(printed(found),
               Catch::Matchers::StartsWith(
                   "90000 checks failed; the first: on the first line at index (7, 0), with 2 ["));
  }
  CHECK(printed(sites) == "30000 on the first line, 60000 on the second line");
}

TEST_CASE("Sites beyond the table's room count as others, and the first failure is still found") {
  FailureLog const log("sites");
  Kokkos::parallel_for(
      Range(0, 4000), KOKKOS_LAMBDA(Index i) {
        char const message[] = {static_cast<char>('0' + i % 40), '\0'};
        SUMAC_CHECK(log, false, -i, message);
      });
  sumac::FailureSites sites;
  Failures const found = log.collect(sites);
  CHECK((found.count() == 4000 && found.first().index == -3999 && found.first().message == "W"));
  REQUIRE(sites.size() == 32);
  CHECK((sites[31].count == 100 && sites.other() == 800));
  sites.merge(sumac::FailureSites(sites));
  CHECK((sites.size() == 32 && sites[0].count == 200 && sites.other() == 1600));
  CHECK_THAT(error_of([&] { return sites[32]; }), ContainsSubstring("no entry 32"));
}

TEST_CASE("A check evaluates its condition once, and the rest only if that fails") {
  Failures failures;
  int conditions = 0;
  int values = 0;
  CHECK(SUMAC_CHECK(failures, ++conditions == 1, 0, "passes", ++values));
  CHECK_NOTHROW(failures.throw_if_any());
  CHECK_THAT(error_of([&] { return failures.first(); }), ContainsSubstring("no check failed"));
  CHECK(!SUMAC_CHECK(failures, ++conditions == 1, Index{1} << 40, "fails", ++values));
  CHECK((conditions == 2 && values == 1));
  CHECK_THAT(error_of([&] { failures.throw_if_any(); }),
             ContainsSubstring("1 check failed: fails at index 1099511627776, with 1 ["));

  for (int doubling = 0; doubling < 40; ++doubling) failures.merge(failures);
  CHECK(failures.count() == Index{1} << 40);
}

TEST_CASE("A long message is cut visibly, between characters") {
  auto const kept = [](std::string const& message) {
    Failures failures;
    SUMAC_CHECK(failures, false, 0, message.c_str());
    return failures.first().message;
  };
  CHECK(kept(std::string(127, 'a')) == std::string(127, 'a'));
  CHECK(kept(std::string(128, 'a')) == std::string(124, 'a') + "...");
  CHECK(kept(std::string(123, 'a') + "\u03c1 is negative") == std::string(123, 'a') + "...");

  sumac::detail::FixedText<12> file{};
  file.keep_end("a/long/path/to/file.cpp");
  CHECK(std::string(file.bytes) == "...file.cpp");
}

TEST_CASE("Only the last copy of a log with uncollected failures complains") {
  auto const fail_in = [](FailureLog const& log) {
    Kokkos::parallel_for(Range(0, 100), Logged{{58, 100}, log});
  };
  CHECK(standard_error_of([&] {
          FailureLog const log("chemistry");
          fail_in(FailureLog(log));
          CHECK(log.collect().count() == 1);
        }).empty());
  CHECK_THAT(standard_error_of([&] { fail_in(FailureLog("chemistry")); }),
             ContainsSubstring("\"chemistry\" was destroyed uncollected") &&
                 ContainsSubstring("index 58"));
}

TEST_CASE("Streams record at once, in one log or each in its own") {
  auto const instances = Kokkos::Experimental::partition_space(Exec(), std::vector{1, 1});
  FailureLog const shared("shared");
  constexpr Index half = 200000;
  Failures own[2];
  auto const work = [&](int k) {
    FailureLog const log("own", instances[k]);
    Range const range(instances[k], k * half, (k + 1) * half);
    Kokkos::parallel_for(range, Logged{{5, 3}, shared});
    Kokkos::parallel_for(range, Logged{{k * half + 9, 1}, log});
    own[k] = log.collect();
  };
  {
    std::jthread const other(work, 1);
    work(0);
  }
  expect(Cells{5, 3}, shared.collect(), 2 * half);
  for (int k = 0; k < 2; ++k) expect(Cells{k * half + 9, 1}, own[k], (k + 1) * half);
}

TEMPLATE_TEST_CASE("check_finite counts infinities and NaNs, and names the first in any layout", "",
                   Kokkos::LayoutLeft, Kokkos::LayoutRight) {
  Kokkos::View<float***, TestType> const field("density", 5, 60, 70);
  auto const host = Kokkos::create_mirror_view(field);
  Kokkos::deep_copy(host, std::numeric_limits<float>::max());
  Kokkos::deep_copy(field, host);
  CHECK(!sumac::check_finite(Exec(), field));

  host(3, 0, 0) = static_cast<float>(quiet_nan);
  host(2, 59, 4) = static_cast<float>(-inf);
  Kokkos::deep_copy(field, host);
  Failures const found = sumac::check_finite(Exec(), field);
  CHECK(found.first().line == __LINE__ - 1);
  CHECK_THAT(
      printed(found),
      ContainsSubstring(
          "2 checks failed; the first: density is not finite at index (2, 59, 4), with -inf"));
  CHECK(sumac::check_finite("slice", Exec(), Kokkos::subview(field, Kokkos::ALL, 0, 0))
            .first()
            .indices == std::vector<Index>{3});
}

TEST_CASE("check_finite looks at both parts of a complex number") {
  auto const z = to_device<Kokkos::complex<double>>({{1, 2}, {3, inf}});
  CHECK(sumac::check_finite(Exec(), z).first().values == std::vector{3.0, inf});
}
