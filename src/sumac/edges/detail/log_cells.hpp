// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <sumac/backend/allocation.hpp>
#include <sumac/base/error.hpp>
#include <vector>

namespace sumac::detail {

/// Finds a logarithmic bin exactly, with one load and no branch. The bits of a double are its
/// logarithm, up to a slope that varies by a factor of 2. So a few equal cells of them for each bin
/// leave at most one edge inside any cell.
class LogCells {
 public:
  LogCells() = default;

  /// The edges are positive, and increase. Bins are numbered from `first`.
  template <class Real>
  LogCells(Call const& call, std::vector<Real> const& edges, int first)
      : origin_(key(edges.front())) {
    // The last bin includes its top, in case that is closed.
    auto const place = [&](std::size_t k) {
      return key(edges[k]) - origin_ + (k + 1 == edges.size() ? 1 : 0);
    };
    std::uint64_t narrowest = place(1);
    for (std::size_t k = 2; k < edges.size(); ++k)
      narrowest = std::min(narrowest, place(k) - place(k - 1));
    shift_ = static_cast<unsigned>(std::bit_width(narrowest)) - 1;
    std::uint64_t const width = std::uint64_t{1} << shift_;
    std::size_t const count = ((place(edges.size() - 1) - 1) >> shift_) + 1;
    cells_ = allocating(call, count * sizeof(std::uint64_t), "shared", [&] {
      return decltype(cells_)(Kokkos::view_alloc("sumac::edges", Kokkos::WithoutInitializing),
                              count);
    });
    for (std::uint64_t cell = 0, bin = 0; cell < count; ++cell) {
      std::uint64_t const start = cell * width;
      if (place(bin + 1) <= start) ++bin;
      cells_(cell) = (first + bin + 1) * width - std::min(place(bin + 1) - start, width) - start;
    }
  }

  /// Nonsense unless `x` is `inside` the edges. Only the load is conditional, so that a GPU needs
  /// no branch.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int bin_of(double x, bool inside) const {
    std::uint64_t const place = key(x) - origin_;
    return static_cast<int>((place + (inside ? cells_(place >> shift_) : 0)) >> shift_);
  }

 private:
  /// The bits of a positive number, with an exponent that goes on below the normal range.
  KOKKOS_FORCEINLINE_FUNCTION static std::uint64_t key(double x) {
    bool const subnormal = Kokkos::bit_cast<std::uint64_t>(x) >> 52 == 0;
    return Kokkos::bit_cast<std::uint64_t>(x * (subnormal ? 0x1p64 : 1.0)) -
           (subnormal ? std::uint64_t{64} << 52 : 0);
  }

  /// What moves a place in the cell to its bin, modulo 2^64: the sum carries at the cell's edge.
  Kokkos::View<std::uint64_t*, Kokkos::SharedSpace> cells_;
  std::uint64_t origin_ = 0;
  unsigned shift_ = 0;
};

}  // namespace sumac::detail
