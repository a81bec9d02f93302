// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The matrices of the conjugate-gradient example, on the host.

#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_IOUtils.hpp>
#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>

namespace example {

template <class Exec>
using MatrixOn =
    KokkosSparse::CrsMatrix<double, int, typename Exec::device_type, void, std::size_t>;
using HostMatrix = MatrixOn<Kokkos::DefaultHostExecutionSpace>;

/// The five-point Laplacian on a square grid.
inline HostMatrix laplacian(std::int64_t side) {
  if (side > 20000) throw std::invalid_argument("the side of the grid must be at most 20000");
  auto const n = static_cast<int>(side);
  std::size_t const entries = 5 * side * side - 4 * side;
  HostMatrix::row_map_type::non_const_type const row_map("row map", n * n + 1);
  HostMatrix::index_type const columns("columns", entries);
  HostMatrix::values_type const values("values", entries);
  std::size_t next = 0;
  for (int row = 0; row < n * n; ++row) {
    auto const add = [&](bool exists, int column) {
      if (!exists) return;
      columns(next) = column;
      values(next++) = column == row ? 4 : -1;
    };
    add(row >= n, row - n);
    add(row % n > 0, row - 1);
    add(true, row);
    add(row % n < n - 1, row + 1);
    add(row < n * n - n, row + n);
    row_map(row + 1) = next;
  }
  return {"Laplacian", n * n, n * n, entries, values, row_map, columns};
}

/// Whether the line holds these numbers, and nothing else.
template <class... Numbers>
bool read_all(std::string const& line, Numbers&... numbers) {
  std::istringstream words(line);
  char more = 0;
  return (words >> ... >> numbers) && !(words >> more);
}

/// Kokkos Kernels' reader takes the entries on trust: it would make some up for a file that is cut
/// short, and drop others. Returns what is wrong, if anything.
inline std::string fault_in_file(std::string const& path) {
  std::ifstream file(path);
  std::string line;
  if (!file) return "cannot be opened";
  if (!path.ends_with(".mtx") || !std::getline(file, line) || !line.starts_with("%%MatrixMarket"))
    return "is not a Matrix Market file with a name that ends in .mtx";
  auto const says = [&](char const* word) { return line.find(word) != std::string::npos; };
  if (!says("coordinate") || !(says("real") || says("integer")))
    return "is not a real or integer matrix in coordinate format";
  bool const one_triangle = !says("general");
  while (std::getline(file, line) && line.starts_with('%')) {
  }
  if (read_all(line)) return "has no size on the line after its comments";
  int rows = 0;
  int columns = 0;
  std::int64_t entries = 0;
  if (!read_all(line, rows, columns, entries) || rows < 1 || rows != columns || entries < rows)
    return "does not declare a square matrix with an entry for each row";
  std::set<std::pair<int, int>> places;
  int positive_on_diagonal = 0;
  for (std::int64_t k = 1; k <= entries; ++k) {
    int row = 0;
    int column = 0;
    double value = 0;
    if (!std::getline(file, line) || !read_all(line, row, column, value) || row < 1 || row > rows ||
        column < 1 || column > columns)
      return "has a missing or bad entry, number " + std::to_string(k);
    if (row == column && value > 0) ++positive_on_diagonal;
    if (one_triangle && column > row) std::swap(row, column);
    if (!places.emplace(row, column).second)
      return "repeats a place, in entry " + std::to_string(k);
  }
  if (file >> line) return "has more entries than it declares";
  if (positive_on_diagonal < rows)
    return "is not positive definite: a diagonal entry is not positive";
  return {};
}

inline bool is_symmetric(HostMatrix const& matrix) {
  std::map<std::pair<int, int>, double> differences;
  for (int row = 0; row < matrix.numRows(); ++row) {
    auto const entries = matrix.rowConst(row);
    for (int k = 0; k < entries.length; ++k) {
      int const column = entries.colidx(k);
      if (column != row)
        differences[std::minmax(row, column)] += (column < row ? 1 : -1) * entries.value(k);
    }
  }
  return std::ranges::all_of(differences, [](auto const& entry) { return entry.second == 0; });
}

inline HostMatrix read_matrix(std::string const& path) {
  std::string fault = fault_in_file(path);
  if (fault.empty()) {
    try {
      auto const matrix = KokkosSparse::Impl::read_kokkos_crst_matrix<HostMatrix>(path.c_str());
      if (is_symmetric(matrix)) return matrix;
      fault = "is not symmetric";
    } catch (std::runtime_error const& error) {
      fault = std::string("cannot be read: ") + error.what();
    }
  }
  throw std::invalid_argument(path + ' ' + fault);
}

}  // namespace example
