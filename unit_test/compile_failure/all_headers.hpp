// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <sumac/config.hpp>
#include <sumac/linalg/blas.hpp>
#include <sumac/sumac.hpp>

#ifdef SUMAC_ENABLE_MPI
#include <sumac/mpi.hpp>
#endif
#ifdef SUMAC_ENABLE_KOKKOSKERNELS
#include <sumac/kokkos_kernels.hpp>
#endif
