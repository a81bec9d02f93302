// SPDX-License-Identifier: BSD-3-Clause
#pragma once

/// \namespace sumac
/// Reductions on one device. `<sumac/mpi.hpp>` adds those across ranks.
///
/// Every call needs Kokkos to be running, and runs on the instance of its policy or `exec`. The
/// optional label names it in errors and in Kokkos Tools. Misuse that types can show is a compile
/// error; other misuse, a failed allocation and a device fault throw `sumac::Error`.

// A compiler goes on after #error, so the rest is left out, or its errors would bury this one.
#if __cplusplus <= 201703L && !(defined(_MSVC_LANG) && _MSVC_LANG > 201703L)
#error "Sumac needs C++20. Compile with -std=c++20 or later, or link the CMake target Sumac::sumac."
#else
#define SUMAC_DETAIL_HAS_CXX20

#include <sumac/accumulators/compensated_sum.hpp>
#include <sumac/accumulators/covariance.hpp>
#include <sumac/accumulators/equality.hpp>
#include <sumac/accumulators/exact_sum.hpp>
#include <sumac/accumulators/extremum.hpp>
#include <sumac/accumulators/fixed_sum.hpp>
#include <sumac/accumulators/located_extremum.hpp>
#include <sumac/accumulators/moments.hpp>
#include <sumac/accumulators/norm2.hpp>
#include <sumac/accumulators/printing.hpp>
#include <sumac/accumulators/sum.hpp>
#include <sumac/accumulators/top_k.hpp>
#include <sumac/algorithms/fence.hpp>
#include <sumac/algorithms/group_by.hpp>
#include <sumac/algorithms/parallel_reduce.hpp>
#include <sumac/algorithms/parallel_scan.hpp>
#include <sumac/algorithms/prefix_scans.hpp>
#include <sumac/algorithms/reduce.hpp>
#include <sumac/algorithms/reduce_axes.hpp>
#include <sumac/algorithms/reduce_bins.hpp>
#include <sumac/algorithms/reduce_by_key.hpp>
#include <sumac/algorithms/reduce_segments.hpp>
#include <sumac/algorithms/transform_reduce.hpp>
#include <sumac/arguments/at_indices.hpp>
#include <sumac/arguments/into.hpp>
#include <sumac/arguments/reducer.hpp>
#include <sumac/arguments/weighted.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/checks/check.hpp>
#include <sumac/checks/check_finite.hpp>
#include <sumac/checks/failure_log.hpp>
#include <sumac/checks/failure_sites.hpp>
#include <sumac/checks/failures.hpp>
#include <sumac/edges/edge_options.hpp>
#include <sumac/edges/explicit_edges.hpp>
#include <sumac/edges/log_edges.hpp>
#include <sumac/edges/uniform_edges.hpp>
#include <sumac/scatter/scatter.hpp>
#include <sumac/teams/collector.hpp>
#include <sumac/teams/fit.hpp>
#include <sumac/teams/nested_reduce.hpp>
#include <sumac/teams/nested_scan.hpp>
#include <sumac/teams/plan.hpp>
#include <sumac/teams/team_reduce.hpp>
#endif
