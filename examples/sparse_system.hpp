// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The matrices of the conjugate-gradient example, on the host.

#include <KokkosSparse_CrsMatrix.hpp>
#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>

#include "matrix_market.hpp"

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

/// Reads a Matrix Market file, which must hold a symmetric matrix with a positive diagonal.
inline HostMatrix read_matrix(std::string const& path) {
  auto const [rows, entries] = MatrixMarketReader(path).read();
  auto const refuse = [&](char const* fault, int row, int column) {
    throw std::invalid_argument(path + fault + MatrixMarketReader::name_of({row, column}));
  };
  for (int row = 0; row < rows; ++row) {
    auto const diagonal = entries.find({row, row});
    if (diagonal == entries.end() || diagonal->second <= 0)
      refuse(" is not positive definite: it has no positive entry at ", row, row);
  }

  HostMatrix::row_map_type::non_const_type const row_map("row map", rows + 1);
  HostMatrix::index_type const columns("columns", entries.size());
  HostMatrix::values_type const values("values", entries.size());
  std::size_t next = 0;
  for (auto const& [place, value] : entries) {
    auto const [row, column] = place;
    auto const mirror = entries.find({column, row});
    if (value != (mirror == entries.end() ? 0 : mirror->second))
      refuse(" is not symmetric, at ", row, column);
    columns(next) = column;
    values(next++) = value;
    // No row is empty, as each has its diagonal entry.
    row_map(row + 1) = next;
  }
  return {path, rows, rows, entries.size(), values, row_map, columns};
}

}  // namespace example
