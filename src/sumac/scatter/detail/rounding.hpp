// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Rounds an item of a Scatter to a whole number of steps.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/accumulators/detail/fixed_point.hpp>
#include <sumac/backend/intrinsics.hpp>
#include <sumac/base/atomics.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/float_format.hpp>
#include <sumac/base/strict_math.hpp>
#include <sumac/base/unroll.hpp>
#include <sumac/scatter/detail/cell.hpp>

namespace sumac::detail {

/// An item below the status's `quick_bound` takes four floating-point operations, and any other the
/// slow way. Without a scale, that bound also records the largest item so far: it is 1 while all
/// were zero, then the next power of two, and has its highest value once any item was large enough.
/// So `collect` can tell whether they were all too small, and the quick way needs no further test.
class ItemRounding {
  using Format = FloatFormat<double>;

 public:
  ItemRounding() = default;

  ItemRounding(Call const& call, double scale, bool is_given) : scale_(scale), is_given_(is_given) {
    // Beyond these, the constants below would overflow, or a flushed subnormal would matter.
    if (Format::bits(scale) < Format::bits(1e-270) || Format::bits(scale) > Format::bits(1e270))
      call.fail("the scale is ", scale,
                "; give the size of the largest items, from 1e-270 to 1e270");
    low_bias_ = 1.5 * two_to_the(step_power(scale) + Format::fraction_bits);
    high_bias_ = low_bias_ * two_to_the(Cell::low_bits);
  }

  [[nodiscard]] KOKKOS_FUNCTION double scale() const { return scale_; }
  [[nodiscard]] KOKKOS_FUNCTION double limit() const {
    return scale_ * two_to_the(bits_above_scale);
  }

  [[nodiscard]] KOKKOS_FUNCTION ScatterStatus first_status() const {
    return {is_given_ ? highest_quick_bound(scale_) : 1};
  }

  /// Whether there were items other than zero, and all of them too small for the default scale.
  [[nodiscard]] KOKKOS_FUNCTION bool finds_too_small(ScatterStatus const& status) const {
    return status.quick_bound > 1 && status.quick_bound < highest_quick_bound(scale_);
  }

  KOKKOS_FORCEINLINE_FUNCTION static std::uint64_t size_of(double x) {
    return Format::bits(x) << 1 >> 1;
  }

  /// Adding a large constant, the bias, rounds a number to a multiple of the bias's last bit, and
  /// leaves the count of those in the low bits of the sum. It needs rounding to nearest.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Cell quickly(double x) const {
    SUMAC_DETAIL_AS_WRITTEN
    double const high = pinned(x + high_bias_);
    double const low = pinned(pinned(x - pinned(high - high_bias_)) + low_bias_);
    return {2 * (Format::bits(low) - Format::bits(low_bias_)),
            Format::bits(high) - Format::bits(high_bias_)};
  }

  /// Adds any item by atomics, or records why it cannot.
  KOKKOS_FORCEINLINE_FUNCTION static void add_slowly(CellInCopy to, double x, double scale,
                                                     std::uint64_t known_bound) {
    std::uint64_t const size = size_of(x);
    if (!Format::is_finite(x)) return atomic_or(&to.cell->low, std::uint64_t{Cell::nan_bit});
    if (size > Format::bits(scale * two_to_the(bits_above_scale)))
      return raise_to(&to.status->refused, size);
    if (size >= Format::bits(least_share * scale)) {
      // A store also refreshes the cache from which this multiprocessor reads the bound.
      if (known_bound < highest_quick_bound(scale))
        relaxed_store(&to.status->quick_bound, highest_quick_bound(scale));
    } else if (size > 0) {
      raise_to(&to.status->quick_bound, (size | Format::fraction_mask) + 1);
    }
    to.add_atomically(Cell::of(Steps::nearest(x, step_power(scale))));
  }

 private:
  /// An item of this share of the scale keeps all its bits.
  static constexpr double least_share = 0x1p-27;

  /// Below this, an item's high word fits the bias, and those of a warp sum without wrapping.
  KOKKOS_FUNCTION static std::uint64_t highest_quick_bound(double scale) {
    return Format::bits(two_to_the(step_power(scale) + 2 * Cell::low_bits - 1));
  }

  KOKKOS_FUNCTION static void raise_to(std::uint64_t* word, std::uint64_t least) {
    if (relaxed_load(word) < least) Kokkos::atomic_max(word, least);
  }

  double scale_ = 1;
  double low_bias_ = 0;
  double high_bias_ = 0;
  bool is_given_ = false;
};

}  // namespace sumac::detail
