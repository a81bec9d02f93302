// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <sumac/accumulators/failures.hpp>
#include <sumac/algorithms/reduce.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/float_format.hpp>
#include <type_traits>

namespace sumac {
namespace detail {

template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool is_finite_number(T const& x) {
  if constexpr (is_complex<T>) {
    return is_finite_number(x.real()) && is_finite_number(x.imag());
  } else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
    return FloatFormat<T>::is_finite(x);
  } else if constexpr (std::is_floating_point_v<T>) {
    // A finite long double may exceed every double.
    return Kokkos::isfinite(x);
  } else {
    return is_finite_number(static_cast<float>(x));
  }
}

template <class T>
struct NonFiniteCount {
  std::int64_t count = 0;

  KOKKOS_FUNCTION void add(T const& x) { count += is_finite_number(x) ? 0 : 1; }
  KOKKOS_FUNCTION void merge(NonFiniteCount const& other) { count += other.count; }
};

template <class T>
struct FirstNonFinite {
  using location_type = std::int64_t;
  static constexpr std::int64_t nowhere = std::numeric_limits<std::int64_t>::max();

  std::int64_t position = nowhere;
  double parts[2] = {};

  KOKKOS_FUNCTION void add(T const& x, std::int64_t at) {
    if (is_finite_number(x)) return;
    if constexpr (is_complex<T>) {
      merge({at, {static_cast<double>(x.real()), static_cast<double>(x.imag())}});
    } else {
      merge({at, {static_cast<double>(x)}});
    }
  }

  KOKKOS_FUNCTION void merge(FirstNonFinite const& other) {
    if (other.position < position) *this = other;
  }
};

/// Where a call stands in the source.
struct Caller {
  explicit Caller(char const* file, int line) : file(file), line(line) {}

  char const* file;
  int line;
};

}  // namespace detail

/// One failure for each element that is infinite or NaN. The first has the View's own indices.
template <detail::ExecutionSpace Exec, detail::KokkosView View>
[[nodiscard]] Failures check_finite(std::string_view label, Exec const& exec, View const& view,
                                    detail::Caller caller = detail::Caller(__builtin_FILE(),
                                                                           __builtin_LINE())) {
  using T = typename View::non_const_value_type;
  detail::Call const call{"sumac::check_finite", label};
  detail::require_kokkos_running(call);
  std::int64_t const count = detail::reduce_view<detail::NonFiniteCount<T>>(call, exec, view).count;
  if (count == 0) return {};

  // Only bad data pay for the search.
  auto first = detail::reduce_view<detail::FirstNonFinite<T>>(call, exec, view);
  std::string const name = label.empty() ? view.label() : std::string(label);
  std::string const message = (name.empty() ? "a value" : name) + " is not finite";
  detail::FailedCheck check{0,
                            message.c_str(),
                            caller.file,
                            caller.line,
                            detail::is_complex<T> ? 2 : 1,
                            {first.parts[0], first.parts[1]}};
  if constexpr (View::rank() > 0) {
    check.index.dimensions = View::rank();
    for (int d = check.index.dimensions - 1; d >= 0; --d) {
      auto const extent = static_cast<std::int64_t>(view.extent(d));
      check.index.coordinates[d] = first.position % extent;
      first.position /= extent;
    }
  }
  detail::FailureRecord record;
  record.fill(check);
  return detail::Internals::make<Failures>(count, record);
}

template <detail::ExecutionSpace Exec, detail::KokkosView View>
[[nodiscard]] Failures check_finite(Exec const& exec, View const& view,
                                    detail::Caller caller = detail::Caller(__builtin_FILE(),
                                                                           __builtin_LINE())) {
  return sumac::check_finite(std::string_view(), exec, view, caller);
}

}  // namespace sumac
