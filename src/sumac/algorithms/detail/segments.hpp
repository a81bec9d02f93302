// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Checks the offsets of a reduction over segments, and starts it.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <sumac/accumulators/extremum.hpp>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/destinations.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/index_limits.hpp>
#include <sumac/arguments/detail/item_of.hpp>
#include <sumac/arguments/detail/outputs.hpp>
#include <sumac/arguments/detail/views.hpp>
#include <sumac/backend/late_errors.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/kernel_copy.hpp>
#include <sumac/base/profiling.hpp>
#include <sumac/engine/range/dispatch.hpp>
#include <sumac/engine/segments/dispatch.hpp>
#include <tuple>
#include <type_traits>
#include <utility>

namespace sumac::detail {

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
  limits.require(call, read(0), read(segments));
}

/// 2 if `Function` takes an index and a column, or else 1. It gives a DynRankView its rank.
template <class Function>
inline constexpr std::size_t segment_rank =
    std::is_same_v<returned_item<Function, void, std::int64_t, 1>, UnknownItem> &&
            !compat::hides_signature<Function>
        ? 2
        : 1;

template <class A, class Exec, class Offsets, class Function, class Out>
constexpr bool check_segments() {
  using OffsetsView = PlainView<Exec, Offsets, 1>;
  constexpr std::size_t rank = OutputView<Exec, Out, segment_rank<Function>>::rank();
  constexpr bool valid = OffsetsView::rank() == 1 &&
                         std::is_integral_v<typename OffsetsView::value_type> &&
                         (rank == 1 || rank == 2);
  static_assert(valid,
                "Sumac: reduce_segments takes a rank-1 View of integer offsets, and an output of "
                "rank 1 or 2.");
  if constexpr (valid) {
    constexpr bool matches =
        compat::hides_signature<Function> ||
        !std::is_same_v<returned_item<Function, void, std::int64_t, rank>, UnknownItem>;
    static_assert(matches,
                  "Sumac: the function of reduce_segments takes (i) for an output of rank 1, and "
                  "(i, column) for one of rank 2.");
    return matches && check_output<A, Exec, Out, rank>();
  } else {
    return false;
  }
}

/// `f(i, column)` as a function of `i`.
template <class Backend, class Function>
struct ItemsInColumn {
  KernelCopy<Backend, Function> f;
  std::int64_t column;

  /// A template, so that asking for its parameter's type does not compile a call of `f`.
  template <class Index>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(Index i) const {
    return call_with_tag<Backend, void>(f.function, i, column);
  }
};

template <class Backend, class Function>
inline constexpr bool compat::hides_signature<ItemsInColumn<Backend, Function>> =
    compat::hides_signature<Function>;

template <class A, std::size_t Rank, class Function>
IndexLimits segment_limits() {
  if constexpr (Rank == 1) {
    return index_limits<A, Function>();
  } else {
    return index_limits<A, Function, std::int64_t&>();
  }
}

/// Queues `reduce_segments` into memory that `exec` can write, whose columns start at the index
/// `first_column`. If the call `may_wait`, the offsets are checked first, and bad ones throw.
template <class A, class Exec, class Offsets, class Items, class Out, std::size_t Rank>
void segments_into(Call const& call, Exec const& exec, Offsets const& offsets, Items const& items,
                   Strided<Out, Rank> const& out, [[maybe_unused]] std::int64_t first_column,
                   bool may_wait, IndexLimits limits = segment_limits<A, Rank, Items>()) {
  require_readable<Exec, Offsets>();
  require_memory(call, offsets);
  auto const segments = static_cast<std::int64_t>(out.extent[0]);
  if (std::max<std::size_t>(offsets.size(), 1) != out.extent[0] + 1)
    call.fail("there are ", offsets.size(), " offsets for ", segments,
              " outputs; there must be one offset more than outputs");

  auto const event = begin_kernels(call, exec);
  auto const bounds = readable_elements(offsets);
  if (may_wait && segments > 0) require_valid_offsets(call, exec, bounds, segments, limits);
  if constexpr (Rank == 1) {
    reduce_over_segments<A>(call, exec, bounds, items, out, limits, may_wait);
  } else {
    using Column =
        typename decltype(index_parameter<Items, std::tuple<std::int64_t&, std::int64_t&>,
                                          1>())::type;
    auto const columns = static_cast<std::int64_t>(out.extent[1]);
    require_indices_fit<Column>(call, "the function's column type", first_column,
                                first_column + columns);
    for (std::int64_t k = 0; k < columns && segments > 0; ++k) {
      reduce_over_segments<A>(
          call, exec, bounds, ItemsInColumn<backend_for<Exec>, Items>{{items}, first_column + k},
          Strided<Out>{&out(0, k), {out.extent[0]}, {out.stride[0]}}, limits, may_wait);
    }
  }
}

}  // namespace sumac::detail
