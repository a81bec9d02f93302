// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Two working forms of an exact sum. Both add most items to a window, a few doubles in registers
// (exact_window.hpp), and only what does not fit there to the digits.

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <sumac/accumulators/detail/internals.hpp>
#include <sumac/accumulators/exact/block_digits.hpp>
#include <sumac/accumulators/exact/exact_digits.hpp>
#include <sumac/accumulators/exact/exact_window.hpp>
#include <sumac/base/conversions.hpp>
#include <sumac/base/unroll.hpp>

namespace sumac::detail {

/// The thread form: the digits are those of the thread's own sum.
template <class Sum, class T>
class ExactThreadForm {
 public:
  using stands_for = Sum;

  KOKKOS_FORCEINLINE_FUNCTION explicit ExactThreadForm(Sum& sum)
      : window_(Internals::digits(sum)) {}

  template <std::convertible_to<T> X>
  KOKKOS_FORCEINLINE_FUNCTION void add(X const& item) {
    if constexpr (WiderThan<X, T>) {
      window_.digits().add_wide(item);
    } else {
      window_.add(converted<T>(item));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_product(T a, T b) { window_.add_product(a, b); }

  KOKKOS_FORCEINLINE_FUNCTION void merge(Sum const& other) const {
    window_.digits().merge(Internals::words(other));
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish() const { window_.finish(); }

 private:
  WindowedDigits<T, ExactDigits<T>> window_;
};

/// The block form: all threads of a block share the digits.
template <class Sum, class T, int Copies, class Atomics>
class ExactBlockForm {
  using Digits = ExactDigits<T>;
  using Buffered = typename Digits::Buffered;
  using Shared = BlockDigits<T, Copies, Atomics>;

 public:
  using Item = typename Buffered::Item;
  static constexpr std::size_t shared_bytes = Shared::cells * sizeof(std::uint32_t);
  static constexpr std::size_t total_words = Shared::rows;

  KOKKOS_FORCEINLINE_FUNCTION ExactBlockForm(std::byte* shared, unsigned thread)
      : window_(Shared{reinterpret_cast<std::uint32_t*>(shared) + thread % Copies}) {}

  KOKKOS_FORCEINLINE_FUNCTION static void start_buffering(Sum& sum) {
    Buffered::begin_in(Internals::words(sum));
  }
  KOKKOS_FORCEINLINE_FUNCTION static bool is_buffering(Sum const& sum) {
    return Buffered::are_in(Internals::words(sum));
  }

  KOKKOS_FORCEINLINE_FUNCTION static bool is_short(Sum const& sum) {
    return Digits::Short::is_all_in_terms(Internals::words(sum));
  }

  /// Leaves the latest item to the caller, who may first want to start further loads.
  KOKKOS_FORCEINLINE_FUNCTION Item take_all_but_latest(Sum const& buffering) {
    SUMAC_DETAIL_UNROLL()
    for (int place = 1; place < Buffered::places; ++place)
      take(Buffered::at(Internals::words(buffering), place));
    return Buffered::at(Internals::words(buffering), 0);
  }

  KOKKOS_FORCEINLINE_FUNCTION void take(Item const& item) { item.add_to(window_); }

  KOKKOS_FORCEINLINE_FUNCTION void merge(Sum const& sum) const {
    Shared::merge(window_.digits(), Internals::words(sum));
  }

  KOKKOS_FORCEINLINE_FUNCTION void end_walk() const { window_.finish(); }

  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION void clear(Block const& block) const {
    window_.digits().clear(block);
  }

  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION void post(Block const& block, std::uint64_t* totals) const {
    window_.digits().post(block, totals);
  }

  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION static void collect(Block const& block, std::uint64_t* totals,
                                                  Sum& sum) {
    Shared::collect(block, totals, Internals::words(sum));
  }

 private:
  WindowedDigits<T, Shared> window_;
};

}  // namespace sumac::detail
