// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The overloads that all the BLAS calls on one device share.

#include <string_view>
#include <sumac/algorithms/detail/fill_output.hpp>
#include <sumac/arguments/detail/slots.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/linalg/detail/arguments.hpp>
#include <type_traits>

namespace sumac::detail {

/// The type of `blas::dot` and its siblings. They are objects, so that one set of overloads serves
/// them all. `Operation` is one of operations.hpp, and `Exact` selects its reproducible form.
template <template <class, bool> class Operation, bool Exact = false>
class BlasCall {
 public:
  explicit constexpr BlasCall(char const* name) : name_(name) {}

  template <ExecutionSpace Exec, KokkosView... Views>
  auto operator()(std::string_view label, Exec const& exec, Views const&... views) const {
    using Arguments = BlasArguments<Operation, Exact, Views...>;
    if constexpr (Arguments::check()) {
      Call const call{name_, label};
      auto const columns = Arguments::columns(call, exec, views...);
      if constexpr (!Arguments::has_result) {
        return static_cast<typename decltype(columns)::Result>(columns.first().value());
      } else {
        auto const& result = Arguments::result(views...);
        using View = std::remove_cvref_t<decltype(result)>;
        require_rows_fit<typename View::value_type>(call, columns.rows());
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

  template <ExecutionSpace Exec, KokkosView... Views>
  auto operator()(Exec const& exec, Views const&... views) const {
    return (*this)(std::string_view(), exec, views...);
  }

  template <KokkosView... Views>
  auto operator()(std::string_view label, Views const&... views) const {
    return (*this)(label, default_instance_for<Views...>({name_, label}), views...);
  }

  template <KokkosView... Views>
  auto operator()(Views const&... views) const {
    return (*this)(std::string_view(), views...);
  }

 private:
  char const* name_;
};

}  // namespace sumac::detail
