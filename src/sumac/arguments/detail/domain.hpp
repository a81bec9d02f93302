// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The domain that the engine walks, and how policies become them.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <sumac/arguments/detail/index_limits.hpp>
#include <sumac/arguments/detail/views.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/kokkos_compat.hpp>
#include <sumac/base/parameters.hpp>
#include <sumac/base/tuple.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

template <class Index>
struct Line {
  using index_type = Index;
  static constexpr std::size_t rank = 1;

  Index begin;
  std::uint64_t count;
};

template <class Domain>
inline constexpr bool is_line = false;
template <class Index>
inline constexpr bool is_line<Line<Index>> = true;

/// Axis 0 is the one that varies fastest. `Reversed` makes it the functor's last index.
template <class Index, std::size_t Rank, bool Reversed>
struct Box {
  using index_type = Index;
  static constexpr std::size_t rank = Rank;

  Kokkos::Array<std::int64_t, Rank> begin;
  Kokkos::Array<std::uint64_t, Rank> extent;
  std::uint64_t count;

  /// The axis of the functor's index number `position`, and the reverse.
  KOKKOS_FUNCTION static constexpr std::size_t axis(std::size_t position) {
    return Reversed ? Rank - 1 - position : position;
  }
};

/// A box that the host walks tile by tile, as Kokkos does. It then counts tiles, not items.
template <class Index, std::size_t Rank, bool Reversed>
struct TiledBox {
  using index_type = Index;
  static constexpr std::size_t rank = Rank;

  Box<Index, Rank, Reversed> box;
  /// The extents of a full tile, along the box's axes; zeros for a box without tiles.
  Kokkos::Array<std::uint64_t, Rank> tile;
  /// Whether tiles follow one another along the last axis first.
  bool tiles_reversed;
  std::uint64_t count;

  [[nodiscard]] Box<Index, Rank, Reversed> tile_number(std::uint64_t number) const {
    auto part = box;
    part.count = 1;
    for (std::size_t k = 0; k < Rank; ++k) {
      std::size_t const axis = tiles_reversed ? Rank - 1 - k : k;
      std::uint64_t const tiles = divide_up(box.extent[axis], tile[axis]);
      std::uint64_t const offset = number % tiles * tile[axis];
      number /= tiles;
      part.begin[axis] += static_cast<std::int64_t>(offset);
      part.count *= part.extent[axis] = std::min(tile[axis], box.extent[axis] - offset);
    }
    return part;
  }
};

template <class Policy>
inline constexpr std::size_t indices_in = 1;
template <compat::MDRangePolicy Policy>
inline constexpr std::size_t indices_in<Policy> = Policy::rank;

/// `T`, once for each number of a pack.
template <class T, std::size_t>
using Repeated = T;

/// How a functor takes the indices of a policy. `Tail` is a `Tuple` of its arguments after those.
template <class Policy, class Functor, class Tail,
          class Positions = std::make_index_sequence<indices_in<Policy>>>
struct IndexParameters;

template <class Policy, class Functor, class Numbers, class... Tail, std::size_t... Positions>
struct IndexParameters<Policy, Functor, Elements<Numbers, Tail...>,
                       std::index_sequence<Positions...>> {
  using Tag = typename Policy::work_tag;

  template <std::size_t Position>
  using type =
      typename decltype(index_parameter<
                        Functor,
                        TaggedArguments<Tag, Repeated<typename Policy::index_type, Positions>&...,
                                        Tail...>,
                        Position + (std::is_void_v<Tag> ? 0 : 1)>())::type;

  /// A functor that takes `int` is walked in `int`: a narrowing cast per item stops vectorisation.
  using walk_index = std::conditional_t<(std::is_same_v<type<Positions>, int> && ...), int,
                                        typename Policy::index_type>;
};

template <class Functor, class Tail = Tuple<>, class Policy>
auto domain_of(Call const& call, Policy const& policy) {
  using Parameters = IndexParameters<Policy, Functor, Tail>;
  using Index = typename Parameters::walk_index;
  require_indices_fit<typename Parameters::template type<0>>(call, "the functor's index type",
                                                             policy.begin(), policy.end());
  auto const count =
      static_cast<std::uint64_t>(policy.end()) - static_cast<std::uint64_t>(policy.begin());
  return Line<Index>{static_cast<Index>(policy.begin()), policy.begin() < policy.end() ? count : 0};
}

/// Without its tiles: the walk follows the policy's inner direction, which is memory order.
template <class Functor, class Tail = Tuple<>, compat::MDRangePolicy Policy>
auto domain_of(Call const& call, Policy const& policy) {
  constexpr std::size_t rank = Policy::rank;
  using Positions = std::make_index_sequence<rank>;
  using Parameters = IndexParameters<Policy, Functor, Tail>;
  auto const& lower = compat::lower_bounds(policy);
  auto const& upper = compat::upper_bounds(policy);

  Box<typename Parameters::walk_index, rank, Policy::inner_direction == Kokkos::Iterate::Right> box{
      {}, {}, 1};
  for (std::size_t position = 0; position < rank; ++position) {
    std::uint64_t const extent =
        static_cast<std::uint64_t>(std::max(upper[position], lower[position])) - lower[position];
    box.begin[box.axis(position)] = lower[position];
    box.extent[box.axis(position)] = extent;
    require_indices_fit<typename Policy::index_type>(call, "the policy's IndexType",
                                                     lower[position], upper[position]);
  }
  [&]<std::size_t... Ps>(std::index_sequence<Ps...>) {
    (require_indices_fit<typename Parameters::template type<Ps>>(call, "the functor's index type",
                                                                 lower[Ps], upper[Ps]),
     ...);
  }(Positions{});
  box.count = checked_count(call, box.extent);
  return box;
}

/// With the policy's tiles, of which rows are lengthened to `shortest_row`.
template <class Policy, class Index, std::size_t Rank, bool Reversed>
TiledBox<Index, Rank, Reversed> with_tiles(Policy const& policy,
                                           Box<Index, Rank, Reversed> const& box,
                                           std::int64_t shortest_row = 1) {
  TiledBox<Index, Rank, Reversed> tiled{
      box, {}, Policy::outer_direction != Policy::inner_direction, 1};
  for (std::size_t axis = 0; axis < Rank; ++axis) {
    tiled.tile[axis] = std::max<std::int64_t>(compat::tile_extents(policy)[box.axis(axis)],
                                              axis == 0 ? shortest_row : 1);
    tiled.count *= divide_up(box.extent[axis], tiled.tile[axis]);
  }
  return tiled;
}

/// Each tile has whole rows, at least `patch_items` in all, in each of some `layers` along the
/// slowest axis. It then reads whole cache lines even of a View whose layout is the reverse. The
/// rows of a plane follow one another in that way anyway, so it gets no tiles.
template <class Index, std::size_t Rank, bool Reversed>
TiledBox<Index, Rank, Reversed> with_layered_tiles(Box<Index, Rank, Reversed> const& box,
                                                   std::uint64_t patch_items,
                                                   std::uint64_t layers) {
  TiledBox<Index, Rank, Reversed> tiled{box, {}, false, 0};
  if (Rank < 3 || box.count == 0) return tiled;
  tiled.count = 1;
  for (std::size_t axis = 0; axis < Rank; ++axis) {
    std::uint64_t const wanted = axis == 0 ? box.extent[0] : axis + 1 < Rank ? patch_items : layers;
    tiled.tile[axis] = std::min(wanted, box.extent[axis]);
    patch_items = divide_up(patch_items, tiled.tile[axis]);
    tiled.count *= divide_up(box.extent[axis], tiled.tile[axis]);
  }
  return tiled;
}

template <Locating A, class Policy>
void require_locations_fit(Call const& call, Policy const& policy) {
  char const* const holder = "the accumulator's location type";
  if constexpr (compat::MDRangePolicy<Policy>) {
    for (std::size_t axis = 0; axis < Policy::rank; ++axis) {
      require_indices_fit<coordinate_of<A>>(call, holder, compat::lower_bounds(policy)[axis],
                                            compat::upper_bounds(policy)[axis]);
    }
  } else {
    require_indices_fit<coordinate_of<A>>(call, holder, policy.begin(), policy.end());
  }
}

inline void require_kokkos_running(Call const& call) {
  if (!Kokkos::is_initialized()) {
    call.fail("Kokkos is not running; call this between Kokkos::initialize and Kokkos::finalize");
  }
}

template <class Exec>
Exec default_instance(Call const& call) {
  require_kokkos_running(call);
  return Exec();
}

template <class Functor, ExecutionPolicy Policy>
Policy const& as_policy(Call const& call, Policy const& policy) {
  require_kokkos_running(call);
  return policy;  // NOLINT(bugprone-return-const-ref-from-parameter): callers pass lvalues
}

/// A count becomes a range with 64-bit indices, where Kokkos's default on GPUs has 32.
template <class Functor, class Count>
  requires(!ExecutionPolicy<Count>)
auto as_policy(Call const& call, Count const& count) {
  require_kokkos_running(call);
  auto const end = static_cast<std::int64_t>(count);
  if (end < 0) call.fail("the count is ", end, "; it must be 0 or more");
  return compat::range_policy<std::int64_t>(compat::execution_space_of<Functor>(), 0, end);
}

template <class Functor, class PolicyOrCount>
using policy_of = std::remove_cvref_t<decltype(as_policy<Functor>(
    std::declval<Call>(), std::declval<PolicyOrCount const&>()))>;

/// Where a functor runs under a policy or a count.
template <class Functor, class PolicyOrCount>
using space_of = typename policy_of<Functor, PolicyOrCount>::execution_space;

}  // namespace sumac::detail
