// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A pass of the sort on the host, or on any back end without lanes: each worker walks its span
// alone.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/backend/host/backend.hpp>
#include <sumac/engine/primitives/for_each.hpp>
#include <sumac/engine/sort/pass.hpp>

namespace sumac::detail {

template <class Word>
struct CountSpan {
  SortPass<Word> shared;

  KOKKOS_FUNCTION void operator()(int span) const {
    // A copy, which no store to a count can change.
    SortPass<Word> const pass = shared;
    Word* const counts = pass.counts_of(span);
    for (Word digit = 0; digit < pass.digits; ++digit) counts[digit] = 0;
    for (std::uint64_t k = pass.begin_of(span), end = pass.end_of(span); k < end; ++k)
      ++counts[pass.digit_of(pass.keys[k])];
  }
};

template <class Word>
struct ScanSpans {
  SortPass<Word> pass;

  KOKKOS_FUNCTION void operator()(std::int64_t digit) const {
    Word before = 0;
    for (int span = 0; span < pass.spans; ++span) {
      Word const count = pass.counts_of(span)[digit];
      pass.counts_of(span)[digit] = before;
      before += count;
    }
    pass.totals[digit] = before;
  }
};

template <class Word, class Out>
struct MoveSpan {
  SortPass<Word> shared;
  MovedPositions<Out> shared_moved;

  KOKKOS_FUNCTION void operator()(int span) const {
    SortPass<Word> const pass = shared;
    MovedPositions<Out> const moved = shared_moved;
    Word* const places = pass.counts_of(span);
    for (Word digit = 0, before = 0; digit < pass.digits; before += pass.totals[digit++])
      places[digit] += before;
    for (std::uint64_t k = pass.begin_of(span), end = pass.end_of(span); k < end; ++k) {
      Word const key = pass.keys[k];
      Word const place = places[pass.digit_of(key)]++;
      if (pass.moved_keys != nullptr) pass.moved_keys[place] = key;
      moved.store(place, pass.positions != nullptr ? pass.positions[k] : k);
    }
  }
};

/// Returns where it leaves the end of each digit's items.
template <class Exec, class Word, class Out>
Word const* pass_by_workers(Exec const& exec, SortPass<Word> const& pass,
                            MovedPositions<Out> const& moved) {
  HostBackend::for_each_worker(exec, pass.spans, CountSpan<Word>{pass});
  for_each_index(exec, pass.digits, ScanSpans<Word>{pass});
  HostBackend::for_each_worker(exec, pass.spans, MoveSpan<Word, Out>{pass, moved});
  return pass.counts_of(pass.spans - 1);
}

}  // namespace sumac::detail
