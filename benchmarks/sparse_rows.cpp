// SPDX-License-Identifier: BSD-3-Clause

// K3: reductions over the rows of a matrix, beside the SpMV that gives the same.

#include <KokkosSparse_spmv.hpp>
#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <random>
#include <string>
#include <sumac/kokkos_kernels.hpp>
#include <vector>

#include "harness.hpp"
#include "rows.hpp"

namespace bench {
namespace {

using Space = Kokkos::DefaultExecutionSpace;
using Matrix = KokkosSparse::CrsMatrix<double, int, Space::device_type, void, int>;
using Handle = KokkosSparse::SPMVHandle<Space, Matrix, Values, Values>;
using Sum = sumac::Sum<double>;

constexpr int entries =
    Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible ? 1 << 23 : 1 << 26;
constexpr int width = 1 << 20;

struct Times {
  Values x;

  KOKKOS_FUNCTION double operator()(int column, double value) const { return value * x(column); }
};

/// Its columns lie near one another, as in a matrix from a mesh.
Matrix matrix_with(Values const& x, std::function<double()> const& next_length) {
  std::vector<int> offsets{0};
  while (offsets.back() < entries)
    offsets.push_back(static_cast<int>(std::min<double>(entries, offsets.back() + next_length())));
  Matrix::row_map_type::non_const_type const row_map("row map", offsets.size());
  Kokkos::deep_copy(row_map, Kokkos::View<int*, Kokkos::HostSpace>(offsets.data(), offsets.size()));
  Matrix::index_type const columns("columns", entries);
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Space>(0, entries),
      KOKKOS_LAMBDA(int k) { columns(k) = (k / 32 + k % 32) % width; });
  return {"matrix",
          row_map.extent_int(0) - 1,
          width,
          entries,
          Matrix::values_type(x.data(), entries),
          row_map,
          columns};
}

void add_matrix_rows(std::string const& name, Values const& x, Matrix const& matrix) {
  Values const out("out", matrix.numRows());
  Values const ones("ones", width);
  Kokkos::deep_copy(ones, 1);
  Values const factors(x.data() + entries, width);
  auto const add_row = [&](char const* work, Values const& vector, auto const& ours) {
    auto const handle = std::make_shared<Handle>();
    auto const spmv = [=] {
      KokkosSparse::spmv(Space(), handle.get(), "N", 1.0, matrix, vector, 0.0, out);
    };
    add({.id = "K3",
         .work = work + name,
         .bytes = 12.0 * entries,
         .sumac = fenced(ours),
         .peers = {{"KokkosSparse::spmv", fenced(spmv), 1}},
         .take_result = [out] { return take_sum(out); }});
  };
  add_row("row sums, ", ones, [=] { sumac::sparse::reduce_rows<Sum>(Space(), matrix, out); });
  add_row("product with a vector, ", factors,
          [=] { sumac::sparse::reduce_rows<Sum>(Space(), matrix, Times{factors}, out); });
}

}  // namespace

void add_sparse_rows(Values const& x) {
  for (int const length : {7, 27})
    add_matrix_rows("rows of " + std::to_string(length), x, matrix_with(x, [=] { return length; }));
  std::mt19937_64 random(1);
  add_matrix_rows(
      "power-law rows", x, matrix_with(x, [&] {
        return std::floor(8 / std::pow(1 - std::generate_canonical<double, 53>(random), 1 / 1.1));
      }));
}

}  // namespace bench
