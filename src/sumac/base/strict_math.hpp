// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// For accumulators whose accuracy depends on floating-point operations being done as written.

#include <Kokkos_Core.hpp>
#include <cfloat>
#include <cstdint>
#include <sumac/base/concepts.hpp>
#include <sumac/base/float_format.hpp>

/// Opens a function body. Clang can reorder sums without defining any macro that says so.
#if defined(__clang__) && !defined(__NVCC__) && \
    (defined(__HIP__) || defined(__CUDA__) || defined(SYCL_LANGUAGE_VERSION))
// GPU targets have only the narrower pragma.
#define SUMAC_DETAIL_MAY_DROP_ZEROS
#define SUMAC_DETAIL_AS_WRITTEN _Pragma("clang fp reassociate(off)")
#elif defined(__clang__) && !defined(__NVCC__)
#define SUMAC_DETAIL_AS_WRITTEN _Pragma("float_control(precise, on)")
#else
#define SUMAC_DETAIL_AS_WRITTEN
#endif

namespace sumac::detail {

template <class T>
constexpr bool check_strict_real() {
  static_assert(
      HalfToDouble<T>,
      "Sumac: this accumulator takes float or double, or a half type. Use double; add() converts.");
#if defined(__ASSOCIATIVE_MATH__) || defined(__FAST_MATH__) || defined(__NO_SIGNED_ZEROS__) || \
    __FINITE_MATH_ONLY__
  static_assert(never<T>,
                "Sumac: -ffast-math would cost this accumulator its accuracy and its NaNs. Compile "
                "this file with -fno-fast-math, or use ExactSum, which is immune.");
#endif
  return true;
}

/// Keeps a caller's product from fusing, unrounded, into the additions that follow, and turns -0
/// into 0.
KOKKOS_FORCEINLINE_FUNCTION double rounded(double x) {
#ifdef SUMAC_DETAIL_MAY_DROP_ZEROS
  // That pragma lets a compiler drop an addition of zero, as Intel's does by default.
  auto const bits = Kokkos::bit_cast<std::uint64_t>(x);
  return Kokkos::bit_cast<double>(bits << 1 == 0 ? 0 : bits);
#else
  SUMAC_DETAIL_AS_WRITTEN
  return x + 0.0;
#endif
}

/// Hides where a host's number or vector came from. GCC has no pragma against reordering sums.
/// Where it can, the value stays in its register.
template <class T>
__attribute__((always_inline)) inline void pin(T& x) {
#ifdef __x86_64__
  asm volatile("" : "+x"(x));
#elif defined(__aarch64__)
  asm volatile("" : "+w"(x));
#else
  asm volatile("" : "+m"(x));
#endif
}

/// The same on either side. nvcc reorders no sums.
KOKKOS_FORCEINLINE_FUNCTION double pinned(double x) {
  KOKKOS_IF_ON_HOST((pin(x);))
  return x;
}

/// `x` as it would be stored, even if it is a product that could fuse into a later addition.
KOKKOS_FORCEINLINE_FUNCTION double unfused(double x) {
  KOKKOS_IF_ON_DEVICE((x = rounded(x);))
  return pinned(x);
}

/// Whether each operation on doubles rounds once, to nearest. On a GPU it always does. A host
/// thread can be told at any time to round another way, and the x87 unit rounds twice.
KOKKOS_FORCEINLINE_FUNCTION bool rounds_to_nearest() {
  SUMAC_DETAIL_AS_WRITTEN
  KOKKOS_IF_ON_DEVICE((return true;))
  KOKKOS_IF_ON_HOST(
      (double const tiny = pinned(0x1p-60); return FLT_EVAL_METHOD != 2 && FLT_EVAL_METHOD >= 0 &&
                                                   pinned(1 + tiny) <= pinned(1 - tiny);))
}

/// Whether `Kokkos::fma` is one instruction. With fast-math flags a host compiler may split it.
KOKKOS_FUNCTION constexpr bool has_fast_fma() {
#if (defined(FP_FAST_FMA) || defined(__FMA__)) && !defined(__ASSOCIATIVE_MATH__) && \
    !defined(__FAST_MATH__)
  return true;
#else
  KOKKOS_IF_ON_DEVICE((return true;))
  KOKKOS_IF_ON_HOST((return false;))
#endif
}

/// The result of an operation, and what its rounding took away.
struct ExactPair {
  double rounded;
  double error;
};

/// Knuth's two-sum, under any compiler flags. It needs rounding to nearest.
KOKKOS_FORCEINLINE_FUNCTION ExactPair two_sum(double a, double b) {
  SUMAC_DETAIL_AS_WRITTEN
  double const sum = pinned(a + b);
  double const of_b = pinned(sum - a);
  return {sum, pinned(pinned(a - pinned(sum - of_b)) + pinned(b - of_b))};
}

}  // namespace sumac::detail

#undef SUMAC_DETAIL_MAY_DROP_ZEROS
