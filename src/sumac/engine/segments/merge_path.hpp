// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Shares segments evenly, whatever their lengths. The merge path is the sequence of all the work: a
// step for each item, and one for the end of each segment. Each worker, which here is a warp, a
// block or a host thread, takes an equal span of it.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/arguments/detail/slots.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/base/strided.hpp>
#include <sumac/reduction/invokers.hpp>

namespace sumac::detail {

template <class Offsets>
struct MergePath {
  Offsets offsets;
  std::int64_t segments;
  std::int64_t first_item;
  std::int64_t items;
  std::int64_t span;

  /// A position on the path.
  struct Point {
    /// The segments that have ended before it.
    std::int64_t segment;
    std::int64_t item;
  };

  /// Spans are at least `shortest` long, so the last workers may have none.
  KOKKOS_FUNCTION MergePath(Offsets const& all, std::int64_t count, std::int64_t workers,
                            std::int64_t shortest)
      : offsets(all),
        segments(count),
        first_item(offset(0)),
        items(Kokkos::max<std::int64_t>(offset(count) - first_item, 0)),
        span(Kokkos::max(divide_up(items + count, workers), shortest)) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t offset(std::int64_t segment) const {
    return static_cast<std::int64_t>(offsets(segment));
  }

  /// Searches for the start of a worker's span. Each of `searchers` threads probes one place in a
  /// round, and `count_true(x)` counts those that pass true. The answer lies within the segments
  /// and the items even if the offsets decrease.
  template <class CountTrue>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Point start_of(std::int64_t worker, unsigned searcher,
                                                           unsigned searchers,
                                                           CountTrue const& count_true) const {
    std::int64_t const step = Kokkos::min(worker * span, items + segments);
    std::int64_t low = Kokkos::max<std::int64_t>(step - items, 0);
    std::int64_t high = Kokkos::min(step, segments);
    while (low < high) {
      std::int64_t const gap = divide_up<std::int64_t>(high - low + 1, searchers + 1);
      std::int64_t const probe = low + gap * (searcher + 1) - 1;
      low += gap * count_true(searcher < searchers && probe < high &&
                              offset(probe + 1) - first_item + probe < step);
      high = Kokkos::min(high, low + gap - 1);
    }
    return {low, first_item + step - low};
  }

  [[nodiscard]] KOKKOS_FUNCTION Point start_of(std::int64_t worker) const {
    return start_of(worker, 0, 1, [](bool passes) { return passes ? 1 : 0; });
  }

  /// The worker in whose span a segment begins.
  [[nodiscard]] KOKKOS_FUNCTION std::int64_t worker_that_begins(std::int64_t segment) const {
    return (offset(segment) - first_item + segment) / span;
  }

  /// The segment that began before this worker's span and ends in it, or -1.
  [[nodiscard]] KOKKOS_FUNCTION std::int64_t continued_by(std::int64_t worker, Point from,
                                                          Point to) const {
    return from.segment < to.segment && worker_that_begins(from.segment) < worker ? from.segment
                                                                                  : -1;
  }
};

/// A worker's share of the segments that cross the ends of its span.
template <class A>
struct SegmentCarry {
  /// The segment that began earlier and ends here, or -1.
  std::int64_t head_segment;
  /// This span's part of that segment.
  A head;
  /// This span's part of the segment that ends later.
  A tail;

  /// Keeps the values of the `continued` segment and of the one left `open`, and stores any other.
  template <class Out>
  KOKKOS_FORCEINLINE_FUNCTION void put(Strided<Out> out, std::int64_t segment, A const& value,
                                       std::int64_t continued, std::int64_t open,
                                       Alarm const& alarm) {
    if (segment == open) {
      tail = value;
    } else if (segment == continued) {
      head = value;
    } else {
      store_output(out(segment), value, alarm);
    }
  }
};

}  // namespace sumac::detail
