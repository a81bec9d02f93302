// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The plain Views of a reduction along axes. A DynRankView takes its rank from the other argument.

#include <algorithm>
#include <cstddef>
#include <sumac/algorithms/detail/axes.hpp>
#include <sumac/algorithms/detail/fill_output.hpp>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/locations.hpp>
#include <sumac/arguments/detail/marks.hpp>
#include <sumac/arguments/detail/outputs.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>

namespace sumac::detail {

/// `InRank` is the rank of a policy, or `rank_of` an input.
template <class A, class Exec, std::size_t InRank, class Out, std::size_t... Reduced>
class AxesArguments {
  static constexpr std::size_t reduced = sizeof...(Reduced);

  /// The rank of the input, if some type tells it.
  static constexpr std::size_t known_rank = [] {
    if constexpr (InRank != any_rank) {
      return InRank;
    } else if constexpr (rank_of<Target<Out>> != any_rank) {
      return std::min(rank_of<Target<Out>> + reduced, most_dynamic_axes);
    } else if constexpr (Locating<A>) {
      constexpr std::size_t entries = entries_in<location_of<A>>;
      return entries > reduced ? std::min(entries, most_dynamic_axes) : any_rank;
    } else {
      return any_rank;
    }
  }();
  static constexpr std::size_t rank = known_rank == any_rank ? most_dynamic_axes : known_rank;
  static constexpr std::size_t kept =
      std::min(AxisChoice<rank, Reduced...>::kept, most_dynamic_axes);

 public:
  static constexpr bool check() {
    if constexpr (check_axes<OutputView<Exec, Out, kept>::rank(), rank, Reduced...>()) {
      return check_output<A, Exec, Out, kept, true>();
    } else {
      return false;
    }
  }

  template <class In>
  static decltype(auto) input(Call const& call, Exec const& exec, In const& in) {
    return input_view<rank>(
        call, exec, in, known_rank == any_rank ? std::max({axes_in(in), Reduced + 1 ...}) : rank);
  }

  /// For an input of so many axes.
  static decltype(auto) output(Call const& call, Out& out, std::size_t axes) {
    return output_view<Exec, kept>(call, out, axes - reduced);
  }

  static auto placement([[maybe_unused]] Out const& out) {
    if constexpr (follows_indices<Out>) {
      return origin_of(target_of(out));
    } else {
      return InOrder{};
    }
  }
};

}  // namespace sumac::detail
