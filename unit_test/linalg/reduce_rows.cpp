// SPDX-License-Identifier: BSD-3-Clause

#include <KokkosSparse_spmv.hpp>
#include <cmath>
#include <sumac/kokkos_kernels.hpp>

#include "../support/common.hpp"
#include "../support/thrown.hpp"
#include "../support/tools.hpp"

using namespace test;
using Matrix = KokkosSparse::CrsMatrix<double, int, Exec::device_type, void, std::size_t>;
using Sum = sumac::Sum<double>;

namespace {

constexpr int width = 50000;

struct Times {
  Kokkos::View<double*> x;

  KOKKOS_FUNCTION double operator()(int column, double value) const { return value * x(column); }
};

struct Entries {
  std::vector<std::size_t> row_map{0};
  std::vector<int> columns;
  std::vector<double> values;

  [[nodiscard]] int rows() const { return static_cast<int>(row_map.size()) - 1; }
  [[nodiscard]] Matrix matrix() const {
    return {"matrix",          rows(), width, values.size(), to_device(values), to_device(row_map),
            to_device(columns)};
  }
};

/// Whole numbers, in rows that are empty, short, and now and then very long.
Entries random_entries(std::mt19937_64& random, Index rows) {
  Entries entries;
  for (Index row = 0; row < rows; ++row) {
    for (Index left = 20000 / pick(random, 1, 8000) - 2; left > 0; --left) {
      entries.columns.push_back(static_cast<int>(pick(random, 0, width - 1)));
      entries.values.push_back(static_cast<double>(pick(random, -9, 9)));
    }
    entries.row_map.push_back(entries.values.size());
  }
  return entries;
}

}  // namespace

TEST_CASE("Rows of a CrsMatrix give KokkosSparse's products, and the column of a largest entry") {
  auto random = seeded(23);
  std::vector<double> factors(width);
  for (Index i = 0; i < width; ++i) factors[i] = static_cast<double>(item(i));
  auto const x = to_device(factors);
  for (Index const rows : {0, 1, 40, few_teams() ? 300 : 9000}) {
    Entries const entries = random_entries(random, rows);
    Matrix const matrix = entries.matrix();
    Kokkos::View<double*> const ours("ours", rows);
    Kokkos::View<double*> const theirs("theirs", rows);
    sumac::sparse::reduce_rows<Sum>(Exec(), matrix, Times{x}, ours);
    KokkosSparse::spmv("N", 1.0, matrix, x, 0.0, theirs);
    CHECK((to_vector(ours) == to_vector(theirs)));
    sumac::sparse::reduce_rows<sumac::ExactSum<double>>("sums", Exec(), matrix, ours);
    KokkosSparse::spmv("N", 1.0, matrix, to_device(std::vector(width, 1.0)), 0.0, theirs);
    CHECK((to_vector(ours) == to_vector(theirs)));

    Kokkos::View<sumac::MaxLoc<double, int>*, Kokkos::HostSpace> const peaks("peaks", rows);
    sumac::sparse::reduce_rows<sumac::MaxLoc<double, int>>(Exec(), matrix, peaks);
    Index wrong = 0;
    for (Index row = 0; row < rows; ++row) {
      std::pair best(-inf, 0);
      for (std::size_t k = entries.row_map[row]; k < entries.row_map[row + 1]; ++k)
        best = std::max(best, {entries.values[k], -entries.columns[k]});
      wrong +=
          (best.first == -inf ? peaks(row).empty() : peaks(row).location() == -best.second) ? 0 : 1;
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("A matrix that does not match its output or its own entries is refused") {
  Kokkos::View<double*, Kokkos::HostSpace> const out("out", 2);
  auto const refusal = [&](Matrix const& matrix) {
    return error_of([&] { sumac::sparse::reduce_rows<Sum>("rows", Exec(), matrix, out); });
  };
  CHECK_THAT(refusal(Matrix()), ContainsSubstring("0 rows and 2 outputs"));
  CHECK_THAT(refusal(Entries{{0, 1, 5}, {0, 1}, {1, 2}}.matrix()),
             ContainsSubstring("entries cover only 0 to 1"));
  CHECK_THAT(refusal(Entries{{0, 2, 1}, {0, 1}, {1, 2}}.matrix()),
             ContainsSubstring("must not decrease"));
  Matrix const sound = Entries{{0, 1, 2}, {0, 1}, {1, 2}}.matrix();
  CHECK_THAT(error_of([&] { sumac::sparse::reduce_rows<Sum>(Exec(), sound, sound.values); }),
             ContainsSubstring("overlaps"));
  CHECK_THAT(error_of([&] {
               sumac::sparse::reduce_rows<sumac::MaxLoc<double, short>>(Exec(), sound, out);
             }),
             ContainsSubstring("location type holds only"));
  CHECK((out(0) == 0 && out(1) == 0));

  Kokkos::View<double*> const sums("sums", 2);
  auto const times = Times{to_device<double>({3, 4})};
  auto const call = [&] { sumac::sparse::reduce_rows<Sum>("rows", Exec(), sound, times, sums); };
  call();
  Events const seen = events_of(call);
  CHECK(to_vector(sums) == std::vector<double>{3, 8});
  CHECK((seen.kernels == std::vector<std::string>{"rows"} && seen.allocations == 0));
}

TEST_CASE("Rows are merged into what the output holds") {
  Entries const entries{{0, 2, 2}, {0, 7}, {3, 4}};
  auto const out = to_device<double>({10, 20});
  sumac::sparse::reduce_rows<sumac::Sum<double>>(Exec(), entries.matrix(), sumac::into(out));
  CHECK(to_vector(out) == std::vector<double>{17, 20});
}
