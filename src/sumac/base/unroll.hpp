// SPDX-License-Identifier: BSD-3-Clause
#pragma once

/// For a rare path, which would otherwise be copied into every step of an unrolled loop.
#define SUMAC_DETAIL_OUT_OF_LINE [[gnu::noinline]]

/// For a large lambda, whose captures would go to memory if it were called.
#define SUMAC_DETAIL_INLINED __attribute__((always_inline))

/// Unrolls the loop that follows by the given factor, or fully, for the compilers of device code.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define SUMAC_DETAIL_PRAGMA(text) _Pragma(#text)
#define SUMAC_DETAIL_UNROLL(...) SUMAC_DETAIL_PRAGMA(unroll __VA_ARGS__)
#else
#define SUMAC_DETAIL_UNROLL(...)
#endif
