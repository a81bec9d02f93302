// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Reductions across MPI ranks, and all of <sumac/sumac.hpp>.

#include <sumac/sumac.hpp>

#ifdef SUMAC_DETAIL_HAS_CXX20
#include <sumac/mpi/abort.hpp>
#include <sumac/mpi/gpu_support.hpp>
#include <sumac/mpi/many_outputs.hpp>
#include <sumac/mpi/parallel_reduce.hpp>
#include <sumac/mpi/request.hpp>
#include <sumac/mpi/settings.hpp>
#include <sumac/mpi/value_calls.hpp>
#include <sumac/mpi/view_calls.hpp>
#endif
