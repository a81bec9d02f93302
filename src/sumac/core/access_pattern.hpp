// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>

namespace sumac::detail {

/// How a thread uses one of Sumac's accumulators, which tells a GPU kernel where to keep it.
enum class AccessPattern : std::uint8_t {
  plain,
  /// Each item changes a few words, which it chooses at run time.
  indexed,
  /// Nearly always empty. It converts to bool, and can be made from `Unfilled`.
  sparse
};

template <class A>
inline constexpr AccessPattern footprint_of = AccessPattern::plain;

/// Asks for an empty accumulator whose unused bytes are left as they are.
struct Unfilled {};

}  // namespace sumac::detail
