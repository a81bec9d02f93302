// SPDX-License-Identifier: BSD-3-Clause
#pragma once

/// Unrolls the loop that follows by the given factor, or fully, for the compilers of device code.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define SUMAC_DETAIL_PRAGMA(text) _Pragma(#text)
#define SUMAC_DETAIL_UNROLL(...) SUMAC_DETAIL_PRAGMA(unroll __VA_ARGS__)
#else
#define SUMAC_DETAIL_UNROLL(...)
#endif
