// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <algorithm>
#include <cstddef>

namespace sumac::detail {

/// A value as Kokkos is given it. Its GPU shuffles move whole 4-byte words, and drop the rest.
template <class Value>
struct alignas(std::max<std::size_t>(alignof(Value), 4)) Padded {
  Value value;
};

}  // namespace sumac::detail
