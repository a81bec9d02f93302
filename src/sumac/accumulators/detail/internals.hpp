// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>

namespace sumac::detail {

/// Sumac's access to the private members of its public types, which name it as a friend.
struct Internals {
  template <class A>
  KOKKOS_FORCEINLINE_FUNCTION static auto* words(A& exact_sum) {
    return exact_sum.words_;
  }

  template <class A>
  KOKKOS_FORCEINLINE_FUNCTION static auto digits(A& exact_sum) {
    return exact_sum.digits();
  }

  template <class A>
  KOKKOS_FUNCTION static bool equals(A const& a, A const& b) {
    return a.equals(b);
  }

  template <class A, class... Args>
  static void count_at(A& sites, Args const&... args) {
    sites.count_at(args...);
  }

  /// Lets a test on the host check what GPUs compute.
  template <class Edges>
  static int bin_without_branches(Edges const& edges, double x) {
    return edges.bin_without_branches(x);
  }

  template <class A, class... Args>
  static A make(Args const&... args) {
    return A(args...);
  }

  template <class A, class... Args>
  KOKKOS_FORCEINLINE_FUNCTION static A make_in_kernel(Args const&... args) {
    return A(args...);
  }
};

}  // namespace sumac::detail
