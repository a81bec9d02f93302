// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The overloads that all the BLAS calls on one device share.

#include <string_view>
#include <sumac/algorithms/detail/fill_output.hpp>
#include <sumac/arguments/detail/mistakes.hpp>
#include <sumac/arguments/detail/outputs.hpp>
#include <sumac/arguments/detail/slots.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/linalg/detail/arguments.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

/// The type of `blas::dot` and its siblings. They are objects, so that one set of overloads serves
/// them all. `Operation` is one of operations.hpp, and `Exact` selects its reproducible form.
template <template <class, bool> class Operation, bool Exact = false>
class BlasCall {
 public:
  explicit constexpr BlasCall(char const* name) : name_(name) {}

  template <ExecutionSpace Exec, BlasArgument... Given>
    requires(sizeof...(Given) > 0)
  auto operator()(std::string_view label, Exec const& exec, Given&&... given) const {
    using Arguments = BlasArguments<Operation, Exact, Exec, Given...>;
    if constexpr (Arguments::check()) {
      Call const call{name_, label};
      auto const columns = Arguments::columns(call, exec, given...);
      if constexpr (!Arguments::has_result) {
        return static_cast<typename Arguments::Op::Result>(columns.first().value());
      } else {
        auto const& result = Arguments::result(call, given...);
        using View = std::remove_cvref_t<decltype(result)>;
        require_rows_fit<held_by<typename View::value_type>>(call, columns.rows());
        if constexpr (View::rank() == 0 && waits_for<Exec, View>) {
          store_output(*result.data(), columns.first());
        } else {
          fill_output(call, exec, result, [&](auto const& out) { columns.reduce_into(out); });
        }
      }
    } else {
      return 0;
    }
  }

  template <ExecutionSpace Exec, BlasArgument... Given>
    requires(sizeof...(Given) > 0)
  auto operator()(Exec const& exec, Given&&... given) const {
    return (*this)(std::string_view(), exec, std::forward<Given>(given)...);
  }

  template <BlasArgument... Given>
    requires(sizeof...(Given) > 0)
  auto operator()(std::string_view label, Given&&... given) const {
    return (*this)(label, default_instance_for<Given...>({name_, label}),
                   std::forward<Given>(given)...);
  }

  template <BlasArgument... Given>
    requires(sizeof...(Given) > 0)
  auto operator()(Given&&... given) const {
    return (*this)(std::string_view(), std::forward<Given>(given)...);
  }

  template <class Never = void>
  Anything operator()(SUMAC_DETAIL_ANY_ARGUMENTS) const {
    SUMAC_DETAIL_REFUSE_ARGUMENTS(
        Never,
        "a BLAS call takes ([label,] [exec,] [result,] inputs...), where a result is a container");
    return {};
  }

 private:
  char const* name_;
};

}  // namespace sumac::detail
