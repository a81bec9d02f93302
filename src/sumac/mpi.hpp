// SPDX-License-Identifier: BSD-3-Clause
#pragma once

/// \namespace sumac::mpi
/// Reductions across MPI ranks, and all of `<sumac/sumac.hpp>`.
///
/// Every rank of the communicator makes the same call. A call throws `sumac::Error` on all
/// ranks if they disagree or an argument is invalid on one, and the communicator stays usable; a
/// non-blocking call throws that when its request ends. It throws on this rank alone if MPI is not
/// running, the communicator is null or an inter-communicator, or MPI reports a failure.
///
/// A delete callback of an attribute on `MPI_COMM_SELF` may call Sumac during `MPI_Finalize`. If
/// that is the first call, then on an MPI that is not built on MPICH what Sumac keeps is left to
/// the end of the process.
///
/// A program that uses only MPI sessions may pass their communicators. Sumac then touches neither
/// `MPI_COMM_WORLD` nor `MPI_COMM_SELF`, and frees its op and datatypes with the last communicator
/// that it was given. MPI has no query for an open session, which sets these limits:
///
/// - Finish requests and free those communicators before `MPI_Session_finalize`. Sumac cannot tell
///   a stale handle from a live one, and leaves the error to MPI.
/// - `gpu_support()` throws unless a communicator that Sumac was given still lives.
/// - After `MPI_Finalize` every call throws, even if a session is still open.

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
