// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
#define SUMAC_BENCHMARK_GPU
#endif

namespace bench {

using Values = Kokkos::View<double*, Kokkos::DefaultExecutionSpace>;

// In each, `x` has 2^28 elements.

/// R1 to R6, and T1 to T3.
void add_gpu_rows(Values const& x);
/// G1.
void add_graph_row(Values const& x);
/// E1 to E3, X1, X2, X4 and X5.
void add_accuracy_rows(Values const& x);
/// X3, N1, N2, W1 and W2.
void add_value_rows(Values const& x);
/// N4.
void add_narrow_rows(Values const& x);
/// T4 to T7.
void add_nested_rows(Values const& x);
/// D1 to D6, or D7.
void add_scatter_rows(Values const& x);
/// D9.
void add_group_rows(Values const& x);
/// F1.
void add_failure_rows(Values const& x);
/// M1 and M2, or H4.
void add_axis_rows(Values const& x);
/// M2, or H4.
void add_segment_rows(Values const& x);
/// M3, M4 and B1 to B5, or H4 and B3.
void add_bin_rows(Values const& x);
/// N3.
void add_key_rows(Values const& x);
/// S1 to S4, or S5.
void add_scan_rows(Values const& x);
/// S6, S7, and one row of H5.
void add_costly_scan_rows(Values const& x);
/// K1 and K2: vectors and multivectors beside KokkosBlas.
void add_blas_rows(Values const& x);
/// K3: rows of a matrix beside KokkosSparse.
void add_sparse_rows(Values const& x);
/// H1 to H3, H5 and X6.
void add_host_rows(Values const& x);
/// A1 to A5.
void add_application_rows(Values const& x);
/// The same call through Sumac and Kokkos, at many sizes and under every policy.
void add_parity_rows(Values const& x);

}  // namespace bench
