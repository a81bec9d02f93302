// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <algorithm>
#include <cstddef>

namespace sumac::detail {

/// A value padded to whole 4-byte words, since Kokkos's GPU shuffles drop any bytes beyond those.
template <class Value>
struct alignas(std::max<std::size_t>(alignof(Value), 4)) Padded {
  Value value;
};

}  // namespace sumac::detail
