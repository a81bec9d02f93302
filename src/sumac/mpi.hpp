// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Reductions across MPI ranks, and all of <sumac/sumac.hpp>.
//
// Every rank of the communicator makes the same call. A call throws `sumac::Error` on all
// ranks if they disagree or an argument is invalid on one, and the communicator stays usable; a
// non-blocking call throws that when its request ends. It throws on this rank alone if MPI is not
// running, the communicator is null or an inter-communicator, or MPI reports a failure.

#include <sumac/sumac.hpp>

#ifdef SUMAC_DETAIL_HAS_CXX20
#include <sumac/mpi/abort.hpp>
#include <sumac/mpi/gpu_support.hpp>
#include <sumac/mpi/many_outputs.hpp>
#include <sumac/mpi/parallel_reduce.hpp>
#include <sumac/mpi/request.hpp>
#include <sumac/mpi/scans.hpp>
#include <sumac/mpi/settings.hpp>
#include <sumac/mpi/transform_reduce.hpp>
#include <sumac/mpi/value_calls.hpp>
#include <sumac/mpi/view_calls.hpp>
#endif
