#pragma once

// Reductions across MPI ranks, and all of <sumac/sumac.hpp>.

#include <sumac/mpi/allreduce.hpp>
#include <sumac/mpi/allreduce_view.hpp>
#include <sumac/mpi/gpu_support.hpp>
#include <sumac/mpi/parallel_reduce.hpp>
#include <sumac/sumac.hpp>
