// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Finds the resources of the kernel that stock Kokkos would launch, for the planner's model of it.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/marks.hpp>
#include <sumac/backend/cuda_hip/stock_kernel.hpp>
#include <sumac/backend/kokkos_limits.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/kokkos_compat.hpp>
#include <sumac/base/team_policy.hpp>
#include <sumac/engine/team/in_kokkos.hpp>
#include <sumac/planning/kokkos_model.hpp>
#include <sumac/reduction/invokers.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

/// A result as stock Kokkos would be given it, which is without `into`, and as a plain View.
template <class Result>
struct StockResult : std::type_identity<Result> {};
template <Container Result>
struct StockResult<Result>
    : std::type_identity<PlainView<Kokkos::DefaultExecutionSpace, std::remove_const_t<Result>>> {};
template <class Result>
  requires is_into<Result>
struct StockResult<Result> : StockResult<std::remove_reference_t<Target<Result>>> {};

/// Whether a part is a `Kokkos::Array` that only Sumac knows how to join.
template <class Part, class T = typename Part::value_type>
inline constexpr bool is_bare_array =
    is_kokkos_array<T> && !Part::members::join && !requires(T& a) { a += a; };

template <class Combiner, std::size_t... Is>
constexpr bool has_bare_array(std::index_sequence<Is...>) {
  return (is_bare_array<part_of<Combiner, Is>> || ...);
}

/// Whether Kokkos's kernel for this value compiles. Merely asking about one that does not is an
/// error.
template <class Policy, class Combiner>
constexpr bool kokkos_compiles() {
  constexpr std::size_t bytes = sizeof(typename Combiner::value_type);
  if constexpr (has_bare_array<Combiner>(typename Combiner::part_indices{})) {
    return false;
  } else if constexpr (Combiner::is_array) {
    return true;
  } else if constexpr (TeamPolicy<Policy>) {
    return compat::shuffles_keep_every_byte(bytes) &&
           kokkos_static_bytes(bytes) <= compilable_static_bytes;
  } else {
    // Wider values are refused by arithmetic alone, and would only be slow to compile.
    return compat::shuffles_keep_every_byte(bytes) && bytes * 32 <= compilable_static_bytes;
  }
}

/// The resources of Kokkos's kernel, as far as the back end reveals them. On the host,
/// `max_block_threads` is the largest team.
template <class... Results, class Policy, class Functor, class Combiner>
KernelResources stock_kernel(Policy const& policy, [[maybe_unused]] Functor const& functor,
                             [[maybe_unused]] Combiner const& combiner) {
  using Exec = typename Policy::execution_space;
  KernelResources unknown{device_limits(policy.space()).threads_per_block};
  if constexpr (can_access<Exec, Kokkos::HostSpace>) {
    if constexpr (TeamPolicy<Policy>)
      unknown.max_block_threads = policy.team_size_max(NoMembers{}, Kokkos::ParallelForTag{});
    return unknown;
  } else if constexpr (!kokkos_compiles<Policy, Combiner>()) {
    if (TeamPolicy<Policy>)
      unknown.static_shared_bytes = kokkos_static_bytes(value_bytes(combiner));
    return unknown;
  } else if constexpr (requires {
                         StockKernel<Exec>::template resources<
                             Policy, Functor, Combiner, typename StockResult<Results>::type...>(
                             policy.space());
                       }) {
    return StockKernel<Exec>::template resources<Policy, Functor, Combiner,
                                                 typename StockResult<Results>::type...>(
        policy.space());
  } else if constexpr (TeamPolicy<Policy>) {
    // Elsewhere Kokkos tells only the largest team of a like kernel. If there is none, memory is
    // short, which the model finds.
    int const largest =
        largest_team_in_kokkos<UpdateInPlace<typename Policy::work_tag>>(policy, functor, combiner);
    return largest > 0 ? KernelResources{largest * compat::vector_length(policy)} : unknown;
  } else {
    return unknown;
  }
}

}  // namespace sumac::detail
