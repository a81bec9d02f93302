// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <sumac/arguments/detail/combiners.hpp>
#include <sumac/arguments/reducer.hpp>
#include <sumac/backend/kokkos_limits.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/kokkos_compat.hpp>
#include <type_traits>

namespace sumac::detail {

/// Finds the resources of the very kernel that stock Kokkos would launch. Only CUDA has
/// `resources`.
template <class Exec>
struct StockKernel {};

#ifdef KOKKOS_ENABLE_CUDA
template <>
struct StockKernel<Kokkos::Cuda> {
  /// A result as stock Kokkos would be given it: an accumulator becomes a reducer.
  template <class Result>
  using as_kokkos_takes =
      std::conditional_t<!KokkosReducer<Result> && Accumulator<element_of<Result>>,
                         Reducer<element_of<Result>>, std::remove_const_t<Result>>;

  template <class Policy, class Functor, class Combiner, class... Results>
  static KernelResources resources(Kokkos::Cuda const& exec) {
    using Value = typename Combiner::value_type;
    if constexpr (sizeof...(Results) > 1) {
      return resources_from(
          compat::kokkos_fused_kernel_attributes<Policy, Functor, as_kokkos_takes<Results>...>(
              exec));
    } else if constexpr ((KokkosReducer<Results> || ...)) {
      return resources_from(
          compat::kokkos_kernel_attributes<Policy, Functor, std::remove_const_t<Results>..., Value>(
              exec));
    } else if constexpr (Accumulator<Value> && !Combiner::is_array && !Combiner::members::join) {
      return resources_from(
          compat::kokkos_kernel_attributes<Policy, Functor, Reducer<Value>, Value>(exec));
    } else {
      return resources_from(
          compat::kokkos_kernel_attributes<Policy, Functor, Functor, Value>(exec));
    }
  }
};
#endif

}  // namespace sumac::detail
