// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Refuses arguments that lie on top of one another.

#include <functional>
#include <sumac/arguments/detail/destinations.hpp>
#include <sumac/arguments/detail/views.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/overlap.hpp>
#include <sumac/base/strided.hpp>

namespace sumac::detail {

/// The memory of a View, or of a result that is one value.
template <KokkosView View>
auto memory_in(View const& view) {
  return elements_of(view);
}

template <class Slot, class MemorySpace>
auto memory_in(Destination<Slot, MemorySpace> const& destination) {
  return dense(destination.address, 1);
}

template <class First, class Second>
bool overlap(First const& first, Second const& second) {
  auto const a = detail::memory_in(first);
  auto const b = detail::memory_in(second);
  return a.data != nullptr && b.data != nullptr && share_bytes(a, b);
}

/// Spares several results the search through strides, which a small reduction would notice.
template <class A, class SpaceOfA, class B, class SpaceOfB>
bool overlap(Destination<A, SpaceOfA> const& a, Destination<B, SpaceOfB> const& b) {
  // NOLINTNEXTLINE(modernize-use-transparent-functors): the pointers differ in type
  std::less<void const*> const before;
  return before(a.address, b.address + 1) && before(b.address, a.address + 1);
}

/// Throws if `first` shares a byte with any of the `others`.
template <class First, class... Others>
void require_apart(Call const& call, First const& first, Others const&... others) {
  if ((detail::overlap(first, others) || ...))
    call.fail("an output overlaps another argument; pass separate Views");
}

template <class Indices, class... Each, class... Others>
void require_apart(Call const& call, DestinationList<Indices, Each...> const& results,
                   Others const&... others) {
  results.for_each([&](auto const& result) { detail::require_apart(call, result, others...); });
}

/// Throws if any two results share a byte.
template <class First, class... Others>
void require_distinct([[maybe_unused]] Call const& call, [[maybe_unused]] First const& first,
                      Others const&... others) {
  if constexpr (sizeof...(Others) > 0) {
    if ((detail::overlap(first, others) || ...))
      call.fail("two results are the same memory; pass a separate one for each");
    detail::require_distinct(call, others...);
  }
}

}  // namespace sumac::detail
