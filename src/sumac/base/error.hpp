// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <sumac/base/linkage.hpp>

namespace sumac {

/// What every Sumac call throws for misuse that types cannot show, and for device and MPI faults.
class SUMAC_DETAIL_ONE_COPY Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

/// Prints its arguments into a string. It is marked cold, which spares every file the time to
/// optimise it.
template <class... Pieces>
[[gnu::cold]] std::string text(Pieces const&... pieces) {
  std::ostringstream out;
  (out << ... << pieces);
  return out.str();
}

/// Names a call in error messages and in Kokkos Tools.
struct Call {
  char const* function;
  std::string_view label;

  [[nodiscard]] std::string_view name() const { return label.empty() ? function : label; }

  /// Throws an `Error` whose message is the call's name and label, and then the pieces.
  template <class... Pieces>
  [[noreturn]] void fail(Pieces const&... pieces) const {
    throw error(text(pieces...));
  }

  [[nodiscard, gnu::cold]] Error error(std::string const& reason) const {
    return Error{
        text(function, label.empty() ? "" : " \"", label, label.empty() ? "" : "\"", ": ", reason)};
  }
};

}  // namespace detail
}  // namespace sumac
