// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Refuses indices that a function's parameter, or an accumulator's location, cannot hold.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <limits>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/parameters.hpp>
#include <tuple>
#include <type_traits>
#include <utility>

namespace sumac::detail {

/// Throws unless the indices from `first` to `last` lie between `lowest` and `highest`.
template <class Index, class Bound, class... Holder>
void require_indices_within(Call const& call, Index first, Index last, Bound lowest, Bound highest,
                            char const* remedy, Holder... holder) {
  if (std::cmp_less(first, lowest) || std::cmp_greater(last, highest))
    call.fail("indices run from ", first, " to ", last, ", but ", holder..., " only ", lowest,
              " to ", highest, "; ", remedy);
}

/// Refuses indices in [begin, end) that would wrap on their way into a `Holder`.
template <class Holder, class Index>
void require_indices_fit([[maybe_unused]] Call const& call, [[maybe_unused]] char const* holder,
                         [[maybe_unused]] Index begin, [[maybe_unused]] Index end) {
  if constexpr (std::is_integral_v<Holder>) {
    using Held = std::numeric_limits<Holder>;
    if (begin < end)
      require_indices_within(call, +begin, end - 1, +Held::min(), +Held::max(),
                             "make it std::int64_t", holder, " holds");
  }
}

/// The integer in which `A` stores a location, or each coordinate of one.
template <Locating A>
using coordinate_of = typename std::conditional_t<is_kokkos_array<location_of<A>>, location_of<A>,
                                                  Kokkos::Array<location_of<A>, 1>>::value_type;

/// The indices that items may have.
struct IndexLimits {
  // Half the range, so that differences cannot overflow.
  std::int64_t lowest = std::numeric_limits<std::int64_t>::min() / 2;
  std::int64_t highest = std::numeric_limits<std::int64_t>::max() / 2;
  /// For the host's error message.
  char const* holder = "the function's index type or the location type holds";
  char const* remedy = "make it std::int64_t";

  /// Throws unless they allow [begin, end).
  template <class Index>
  void require(Call const& call, Index begin, Index end) const {
    if (begin < end) require_indices_within(call, +begin, end - 1, lowest, highest, remedy, holder);
  }
};

/// The item indices that both the parameter of `Function` and the location type of `A` can hold.
/// `Tail` are its arguments after the index.
template <class A, class Function, class... Tail>
IndexLimits index_limits() {
  IndexLimits limits;
  auto const narrow_to = [&]<class Holder>(std::type_identity<Holder>) {
    if constexpr (std::is_integral_v<Holder>) {
      using Held = std::numeric_limits<Holder>;
      limits.lowest = std::max<std::int64_t>(limits.lowest, Held::min());
      if (std::cmp_less(+Held::max(), limits.highest))
        limits.highest = static_cast<std::int64_t>(Held::max());
    }
  };
  narrow_to(index_parameter<Function, std::tuple<std::int64_t&, Tail...>, 0>());
  if constexpr (Locating<A>) narrow_to(std::type_identity<coordinate_of<A>>());
  return limits;
}

}  // namespace sumac::detail
