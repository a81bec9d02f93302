// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The reductions of KokkosBlas and over the rows of a CrsMatrix, and all else that was enabled.

#include <sumac/config.hpp>
#include <sumac/sumac.hpp>

#ifdef SUMAC_DETAIL_HAS_CXX20
#include <sumac/linalg/blas.hpp>
#include <sumac/linalg/reduce_rows.hpp>

#ifdef SUMAC_ENABLE_MPI
#include <sumac/mpi.hpp>
#include <sumac/mpi/blas.hpp>
#endif
#endif
