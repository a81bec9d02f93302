// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The reductions of KokkosBlas, in its call shapes: `call(label, exec, [result,] inputs...)`, where
// the label and the instance are optional.

#include <string_view>
#include <sumac/algorithms/detail/outputs.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/error.hpp>
#include <sumac/linalg/detail/arguments.hpp>
#include <sumac/linalg/detail/operations.hpp>

namespace sumac {
namespace detail {

/// An object, so that one set of overloads serves all the calls.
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

}  // namespace detail

namespace blas {

/// The sum of `conj(x(i)) * y(i)`.
inline constexpr detail::BlasCall<detail::DotOf> dot{"sumac::blas::dot"};
inline constexpr detail::BlasCall<detail::SumOf> sum{"sumac::blas::sum"};
/// The sum of the magnitudes of all real and imaginary parts.
inline constexpr detail::BlasCall<detail::Nrm1Of> nrm1{"sumac::blas::nrm1"};
/// The Euclidean norm, which overflows or underflows only if the result does.
inline constexpr detail::BlasCall<detail::Nrm2Of> nrm2{"sumac::blas::nrm2"};
/// The largest magnitude. A NaN wins.
inline constexpr detail::BlasCall<detail::NrmInfOf> nrminf{"sumac::blas::nrminf"};
/// The first place of the largest magnitude, counted from 1; 0 for no elements.
inline constexpr detail::BlasCall<detail::IamaxOf> iamax{"sumac::blas::iamax"};

/// The same bits on every back end, at every thread count.
namespace reproducible {

inline constexpr detail::BlasCall<detail::DotOf, true> dot{"sumac::blas::reproducible::dot"};
inline constexpr detail::BlasCall<detail::SumOf, true> sum{"sumac::blas::reproducible::sum"};
inline constexpr detail::BlasCall<detail::Nrm1Of, true> nrm1{"sumac::blas::reproducible::nrm1"};
inline constexpr detail::BlasCall<detail::Nrm2Of, true> nrm2{"sumac::blas::reproducible::nrm2"};
using blas::iamax;
using blas::nrminf;

}  // namespace reproducible
}  // namespace blas
}  // namespace sumac
