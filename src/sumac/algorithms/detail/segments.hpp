// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Checks the offsets of a reduction over segments, and starts it.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <limits>
#include <sumac/accumulators/extremum.hpp>
#include <sumac/algorithms/detail/fill_output.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/views.hpp>
#include <sumac/backend/late_errors.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/profiling.hpp>
#include <sumac/engine/range/dispatch.hpp>
#include <sumac/engine/segments/dispatch.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

/// The item indices that both the parameter of `Function` and the location type of `A` can hold.
template <class A, class Function>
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
  narrow_to(index_parameter<Function, std::tuple<std::int64_t&>, 0>());
  if constexpr (Locating<A>) narrow_to(std::type_identity<coordinate_of<A>>());
  return limits;
}

/// Finds the first segment whose offsets decrease.
template <class Offset>
struct SurveyOffsets {
  Strided<Offset const> offsets;

  KOKKOS_FUNCTION void operator()(std::int64_t s, Min<std::int64_t>& decrease) const {
    if (offsets(s + 1) < offsets(s)) decrease.add(s);
  }
};

/// Throws if the offsets decrease or exceed `limits`. It waits for `exec`.
template <class Exec, class Offset>
void require_valid_offsets(Call const& call, Exec const& exec, Strided<Offset const> offsets,
                           std::int64_t segments, IndexLimits limits) {
  Min<std::int64_t> decrease;
  reduce_domain<UpdateInPlace<void>>(
      call, exec, StaticSchedule{}, Line<std::int64_t>{0, static_cast<std::uint64_t>(segments)},
      SurveyOffsets<Offset>{offsets}, SingleCombiner<Min<std::int64_t>>{},
      make_destinations(Destination<Min<std::int64_t>>{&decrease}));
  auto const read = [&](std::int64_t s) {
    Offset offset{};
    backend_for<Exec>::copy(call, exec, &offset, &offsets(s), sizeof offset);
    if (!can_access<Exec, Kokkos::HostSpace>) fence(exec);
    return +offset;
  };
  if (std::int64_t const s = decrease.value(); s < segments)
    call.fail("offsets(", s, ") is ", read(s), " and the next is ", read(s + 1),
              "; offsets must not decrease");
  auto const first = read(0);
  auto const end = read(segments);
  if (first < end &&
      (std::cmp_less(first, limits.lowest) || std::cmp_greater(end - 1, limits.highest))) {
    call.fail("indices run from ", first, " to ", end - 1, ", but ", limits.holder, " only ",
              limits.lowest, " to ", limits.highest, "; ", limits.remedy);
  }
}

template <class A, class Offsets, class Out>
constexpr bool check_segments() {
  constexpr bool valid =
      Offsets::rank() == 1 && std::is_integral_v<typename Offsets::value_type> && Out::rank() == 1;
  static_assert(
      valid, "Sumac: reduce_segments takes a rank-1 View of integer offsets, and a rank-1 output.");
  if constexpr (valid) {
    return check_output<A, Out>();
  } else {
    return false;
  }
}

/// Queues `reduce_segments` into memory that `exec` can write. If the call `may_wait`, the offsets
/// are checked first, and bad ones throw.
template <class A, class Exec, class Offsets, class Items, class Out>
void segments_into(Call const& call, Exec const& exec, Offsets const& offsets, Items const& items,
                   Strided<Out> const& out, bool may_wait,
                   IndexLimits limits = index_limits<A, Items>()) {
  require_readable<Exec, Offsets>();
  require_memory(call, offsets);
  if (std::max<std::size_t>(offsets.size(), 1) != out.size() + 1)
    call.fail("there are ", offsets.size(), " offsets for ", out.size(),
              " outputs; there must be one offset more than outputs");
  auto const event = begin_kernels(call, exec);
  if (may_wait && out.size() > 0)
    require_valid_offsets(call, exec, readable_elements(offsets),
                          static_cast<std::int64_t>(out.size()), limits);
  reduce_over_segments<A>(call, exec, readable_elements(offsets), items, out, limits, may_wait);
}

}  // namespace sumac::detail
