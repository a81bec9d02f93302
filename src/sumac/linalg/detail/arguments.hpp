// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Sorts and checks the containers of a BLAS call: an optional result, and then one or two inputs.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <sumac/algorithms/detail/fill_output.hpp>
#include <sumac/arguments/detail/apart.hpp>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/index_limits.hpp>
#include <sumac/arguments/detail/marks.hpp>
#include <sumac/arguments/detail/outputs.hpp>
#include <sumac/arguments/detail/results.hpp>
#include <sumac/arguments/detail/slots.hpp>
#include <sumac/arguments/detail/views.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/half.hpp>
#include <sumac/linalg/detail/columns.hpp>
#include <sumac/linalg/detail/scalars.hpp>
#include <tuple>
#include <type_traits>
#include <utility>

namespace sumac::detail {

/// A label is a range of characters, and so would pass for a container.
template <class Given>
concept BlasArgument = Output<Given> && !std::is_convertible_v<Given, std::string_view>;

template <class... Given>
using LastOf = std::tuple_element_t<sizeof...(Given) - 1, std::tuple<Given...>>;

template <class... Given>
auto default_instance_for(Call const& call) {
  using View = PlainView<Kokkos::DefaultExecutionSpace, Target<LastOf<Given...>>>;
  return default_instance<typename View::execution_space>(call);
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

/// `Given` are the types of the forwarded arguments.
template <template <class, bool> class Operation, bool Exact, class Exec, class... Given>
class BlasArguments {
  static constexpr std::size_t inputs = Operation<double, Exact>::inputs;

 public:
  static constexpr bool has_result = sizeof...(Given) > inputs;

 private:
  template <std::size_t I>
  using At = std::tuple_element_t<I, std::tuple<Given...>>;

  /// A DynRankView takes its rank from the other arguments. Where none tells, it has columns.
  static constexpr std::size_t result_rank = [] {
    if (!has_result) return std::size_t{0};
    if (rank_of<Target<At<0>>> != any_rank) return rank_of<Target<At<0>>>;
    return std::size_t{rank_of<Target<At<has_result>>> != 1 ||
                       rank_of<Target<LastOf<Given...>>> != 1};
  }();
  static constexpr std::size_t input_rank = result_rank == 0 ? 1 : 2;

  using X = PlainView<Exec, Target<At<has_result>>, input_rank>;
  using Y = PlainView<Exec, Target<LastOf<Given...>>, input_rank>;
  using T = FloatIfHalf<typename Y::non_const_value_type>;

 public:
  using Op = Operation<T, Exact>;

  static constexpr bool check() {
    constexpr bool known_shape = sizeof...(Given) == inputs + has_result &&
                                 !IsMarked<At<has_result>> && !IsMarked<LastOf<Given...>> &&
                                 X::rank() >= 1 && Y::rank() >= 1 && result_rank <= 1 &&
                                 std::max<std::size_t>(X::rank(), Y::rank()) == result_rank + 1;
    if constexpr (!known_shape) {
      static_assert(never<T>,
                    "Sumac: a BLAS call takes vectors and returns its result, or takes the result "
                    "first: a rank-0 View for vectors, and a rank-1 View for multivectors.");
      return false;
    } else if constexpr (!BlasScalar<T> || !std::is_same_v<typename X::non_const_value_type,
                                                           typename Y::non_const_value_type>) {
      static_assert(
          never<T>,
          "Sumac: the inputs of a BLAS call need one element type: float, double, a "
          "Kokkos::complex of either, or a half type. For others, call transform_reduce.");
      return false;
    } else if constexpr (has_result) {
      return check_result<typename PlainView<Exec, Target<At<0>>>::value_type>();
    } else {
      return true;
    }
  }

  /// Checks what types cannot show, and returns the inputs as `Columns`.
  static auto columns(Call const& call, Exec const& exec,
                      std::remove_reference_t<Given>&... given) {
    require_kokkos_running(call);
    auto const input = [&](auto const& in) -> decltype(auto) {
      return input_view<input_rank>(call, exec, in,
                                    std::clamp<std::size_t>(axes_in(in), 1, input_rank));
    };
    auto const& x = input(std::get<has_result>(std::tie(given...)));
    auto const& y = input(std::get<sizeof...(Given) - 1>(std::tie(given...)));
    Columns<Op, Exec, std::remove_cvref_t<decltype(x)>, std::remove_cvref_t<decltype(y)>> const
        columns(call, exec, x, y);
    if constexpr (has_result) {
      auto const& out = result(call, given...);
      require_writable_output(call, exec, out);
      if (std::cmp_not_equal(elements_of(out).size(), columns.count()))
        call.fail("there are ", columns.count(), " columns and ", out.size(),
                  " results; make them equal");
      require_apart(call, out, x);
      if constexpr (inputs == 2) require_apart(call, out, y);
    }
    return columns;
  }

  template <class Out, class... Inputs>
  static decltype(auto) result(Call const& call, Out& out, Inputs const&...) {
    return output_view<Exec, result_rank>(call, out,
                                          std::min(axes_in(target_of(out)), result_rank));
  }

 private:
  template <class Out>
  static constexpr bool check_result() {
    if constexpr (!TakesBlasResult<typename Op::Result, Out, Exact>) {
      static_assert(never<Out>,
                    "Sumac: the result of a BLAS call must be non-const: of integers for iamax, "
                    "real for a norm, and otherwise real or complex as the inputs are. A "
                    "reproducible one also needs their precision.");
      return false;
    } else if constexpr (!check_not_at_indices<At<0>>() ||
                         !check_lasts<outlives_call<Target<At<0>>>>()) {
      return false;
    } else if constexpr (is_into<At<0>>) {
      return check_resumes<typename Op::A, Out>();
    } else {
      return true;
    }
  }
};

}  // namespace sumac::detail
