// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>
#include <sumac/accumulators/exact/expansion.hpp>
#include <sumac/base/float_format.hpp>
#include <sumac/base/strict_math.hpp>
#include <sumac/base/unroll.hpp>

namespace sumac::detail {

/// The terms of a `Short` expansion in a host thread's registers. They take a few numbers
/// in fewer steps than slices would.
template <class Short>
class HostTerms {
  using Format = FloatFormat<double>;

 public:
  /// Becomes the whole of a sum. False if that is no expansion, if more than a few items wait in
  /// it, or if the terms cannot hold them.
  [[nodiscard]] SUMAC_DETAIL_INLINED bool take(typename Short::Word const* sum) {
    constexpr unsigned few = 4;
    std::uint64_t const waiting = Short::waiting(sum);
    if (waiting > few || !rounds_to_nearest()) return false;
    high_ = Short::term(sum, 0);
    middle_ = Short::term(sum, 1);
    low_ = Short::term(sum, 2);
    return add_all(sum, static_cast<int>(waiting));
  }

  /// Takes doubles, or their bits. False if the terms cannot hold them, which spoils those.
  [[nodiscard]] SUMAC_DETAIL_INLINED bool add_all(auto const* numbers, int count) {
    for (int k = 0; k < count; ++k) {
      if (!add(Kokkos::bit_cast<double>(numbers[k]))) [[unlikely]]
        return false;
    }
    return true;
  }

  /// Word by word. GCC would pack the terms into a vector, and the next addition to the first would
  /// then wait for the last.
  SUMAC_DETAIL_INLINED void store(typename Short::Word* sum) const {
    auto const store_term = [sum](int k, double term) SUMAC_DETAIL_INLINED {
      sum[Short::first + k] = Kokkos::bit_cast<typename Short::Word>(term);
      asm volatile("" : : "m"(sum[Short::first + k]));
    };
    store_term(0, high_);
    store_term(1, middle_);
    store_term(2, low_);
    Short::set_waiting(sum, 0);
  }

  [[nodiscard]] SUMAC_DETAIL_INLINED ExpansionTerms all() const { return {{high_, middle_, low_}}; }

 private:
  [[nodiscard]] SUMAC_DETAIL_INLINED bool add(double x) {
    SUMAC_DETAIL_AS_WRITTEN
    if (!Short::is_in_range(x)) [[unlikely]]
      return Format::is_zero(x);
    double const rest = add_to(middle_, add_to(high_, pinned(x)));
    double const before = low_;
    low_ = pinned(before + rest);
    // One of these two subtractions is exact, so both can agree only if the addition was.
    // `==` would take a second branch to test for a NaN, and there is none here.
    return !std::islessgreater(pinned(low_ - before), rest) &&
           !std::islessgreater(pinned(low_ - rest), before);
  }

  /// Returns what was rounded away. A term is nearly always the larger, which allows Dekker's sum
  /// of half the steps.
  SUMAC_DETAIL_INLINED static double add_to(double& term, double x) {
    SUMAC_DETAIL_AS_WRITTEN
    double const before = term;
    term = pinned(before + x);
    if (Kokkos::abs(before) < Kokkos::abs(x)) [[unlikely]]
      return pinned(before - pinned(term - x));
    return pinned(x - pinned(term - before));
  }

  double high_ = 0;
  double middle_ = 0;
  double low_ = 0;
};

}  // namespace sumac::detail
