// SPDX-License-Identifier: BSD-3-Clause

#include <benchmark/benchmark.h>

#include <Kokkos_Core.hpp>
#include <string>

#ifdef SUMAC_BENCHMARK_KOKKOS_KERNELS
#include <KokkosKernels_config.h>
#endif

#include "harness.hpp"
#include "rows.hpp"

int main(int argc, char** argv) {
  using Exec = Kokkos::DefaultExecutionSpace;
  Kokkos::ScopeGuard const kokkos(argc, argv);
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  bench::describe_build();
#ifdef SUMAC_BENCHMARK_KOKKOS_KERNELS
  benchmark::AddCustomContext("kokkos_kernels", std::to_string(KOKKOSKERNELS_VERSION));
#endif

  auto const x = bench::random_values<double, Exec>(1 << 28);
#ifdef SUMAC_BENCHMARK_KOKKOS_KERNELS
  bench::add_blas_rows(x);
  bench::add_sparse_rows(x);
#else
#ifdef SUMAC_BENCHMARK_GPU
  bench::add_gpu_rows(x);
  bench::add_accuracy_rows(x);
  bench::add_value_rows(x);
  bench::add_failure_rows(x);
#else
  bench::add_host_rows(x);
#endif
  bench::add_axis_rows(x);
  bench::add_segment_rows(x);
  bench::add_bin_rows(x);
#ifdef KOKKOS_ENABLE_CUDA
  bench::add_key_rows(x);
#ifndef SUMAC_USE_PORTABLE_BACKEND
  bench::add_graph_row(x);
#endif
#endif
  bench::add_scan_rows(x);
  bench::add_costly_scan_rows(x);
  bench::add_narrow_rows(x);
  bench::add_nested_rows(x);
  bench::add_scatter_rows(x);
  bench::add_group_rows(x);
  bench::add_application_rows(x);
  bench::add_parity_rows(x);
#endif
  benchmark::RunSpecifiedBenchmarks();
  // The rows hold Views, which must go before Kokkos does.
  benchmark::ClearRegisteredBenchmarks();
}
