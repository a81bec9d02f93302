// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>

namespace sumac {

/// What a coordinate beyond the edges gives.
enum class Outside : std::uint8_t {
  /// -1.
  skip,
  /// The first or the last bin.
  clamp,
  /// One more bin at each end, which `size()` counts. The outer edges are infinite.
  own_bins
};

/// Edges are function objects from a coordinate to a bin, for the host and the device. Bin k holds
/// the x with edge(k) <= x < edge(k + 1), exactly, whatever the type of x. A NaN gives -1, and
/// these options say what any other x gives. Default-constructed edges have no bins, and always
/// give -1. An edge that you give is rounded down if it is no double, but a closed top still
/// reaches the number that you gave. Edges that do not increase throw `sumac::Error`.
struct EdgeOptions {
  Outside outside = Outside::skip;
  /// Whether the highest edge that was given belongs to the bin below it.
  bool closed = false;
};

}  // namespace sumac
