// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Sorts and checks the Views of a BLAS call: an optional result, and then one or two inputs.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <sumac/algorithms/detail/fill_output.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/half.hpp>
#include <sumac/linalg/detail/columns.hpp>
#include <sumac/linalg/detail/scalars.hpp>
#include <tuple>
#include <type_traits>
#include <utility>

namespace sumac::detail {

template <class... Views>
using LastOf = std::tuple_element_t<sizeof...(Views) - 1, std::tuple<Views...>>;

template <class... Views>
auto default_instance_for(Call const& call) {
  require_kokkos_running(call);
  return typename LastOf<Views...>::execution_space();
}

/// Whether a View of `Out` may receive a `Result`. An exact result must not be rounded on its way
/// to another type.
template <class Result, class Out, bool Exact>
concept TakesBlasResult = !std::is_const_v<Out> && (!Exact || std::is_same_v<Result, Out>) &&
                          (std::is_integral_v<Result> ? std::is_integral_v<Out>
                                                      : BlasScalar<FloatIfHalf<Out>> &&
                                                            is_complex<Out> == is_complex<Result>);

/// Throws if an integer result, as that of iamax, cannot hold the number of every row.
template <class Out>
void require_rows_fit([[maybe_unused]] Call const& call, [[maybe_unused]] std::int64_t rows) {
  require_indices_fit<Out>(call, "the result's type", std::int64_t{1}, rows + 1);
}

template <template <class, bool> class Operation, bool Exact, class... Views>
class BlasArguments {
  using Element = typename LastOf<Views...>::non_const_value_type;
  using T = FloatIfHalf<Element>;
  static constexpr std::size_t inputs = Operation<double, Exact>::inputs;

 public:
  static constexpr bool has_result = sizeof...(Views) > inputs;

  static constexpr bool check() {
    if constexpr (!has_known_shape()) {
      static_assert(never<T>,
                    "Sumac: a BLAS call takes vectors and returns its result, or takes the result "
                    "first: a rank-0 View for vectors, and a rank-1 View for multivectors.");
      return false;
    } else if constexpr (!BlasScalar<T> ||
                         !std::is_same_v<Element, typename At<has_result>::non_const_value_type>) {
      static_assert(
          never<T>,
          "Sumac: the inputs of a BLAS call need one element type: float, double, a "
          "Kokkos::complex of either, or a half type. For others, call transform_reduce.");
      return false;
    } else if constexpr (has_result && !TakesBlasResult<typename Operation<T, Exact>::Result,
                                                        typename At<0>::value_type, Exact>) {
      static_assert(never<T>,
                    "Sumac: the result of a BLAS call must be non-const: of integers for iamax, "
                    "real for a norm, and otherwise real or complex as the inputs are. A "
                    "reproducible one also needs their precision.");
      return false;
    } else {
      return true;
    }
  }

  /// Checks what types cannot show, and returns the inputs as `Columns`.
  template <class Exec>
  static auto columns(Call const& call, Exec const& exec, Views const&... views) {
    require_kokkos_running(call);
    std::tuple<Views const&...> const all(views...);
    auto const& x = std::get<has_result>(all);
    auto const& y = std::get<sizeof...(Views) - 1>(all);
    Columns<Operation<T, Exact>, Exec, At<has_result>, LastOf<Views...>> const columns(call, exec,
                                                                                       x, y);
    if constexpr (has_result) {
      auto const& result = std::get<0>(all);
      require_writable<Exec, At<0>>();
      require_memory(call, result);
      if (std::cmp_not_equal(elements_of(result).size(), columns.count()))
        call.fail("there are ", columns.count(), " columns and ", result.size(),
                  " results; make them equal");
      require_apart(call, x, result);
      if constexpr (inputs == 2) require_apart(call, y, result);
    }
    return columns;
  }

  template <class... Rest>
  static auto const& result(KokkosView auto const& first, Rest const&...) {
    return first;
  }

 private:
  template <std::size_t I>
  using At = std::tuple_element_t<I, std::tuple<Views...>>;

  static constexpr bool has_known_shape() {
    if constexpr (sizeof...(Views) != inputs + has_result) {
      return false;
    } else {
      std::size_t const x = At<has_result>::rank();
      std::size_t const y = LastOf<Views...>::rank();
      std::size_t const result = has_result ? std::size_t{At<0>::rank()} : 0;
      return x >= 1 && y >= 1 && result <= 1 && std::max(x, y) == result + 1;
    }
  }
};

}  // namespace sumac::detail
