// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <sumac/linalg/detail/operations.hpp>
#include <sumac/mpi/detail/blas_collective.hpp>

/// The calls of `sumac::blas` for vectors whose rows are spread over the ranks, in rank order:
/// `call([label,] exec, comm, [result,] inputs...)` or `call(comm, [label,] [result,] inputs...)`.
/// Each sends all columns at once, gives every rank the same bits, and returns with its result in
/// place. A rank may have no rows.
namespace sumac::mpi::blas {

inline constexpr detail::BlasCollective<detail::DotOf> dot{"sumac::mpi::blas::dot"};
inline constexpr detail::BlasCollective<detail::SumOf> sum{"sumac::mpi::blas::sum"};
inline constexpr detail::BlasCollective<detail::Nrm1Of> nrm1{"sumac::mpi::blas::nrm1"};
inline constexpr detail::BlasCollective<detail::Nrm2Of> nrm2{"sumac::mpi::blas::nrm2"};
inline constexpr detail::BlasCollective<detail::NrmInfOf> nrminf{"sumac::mpi::blas::nrminf"};
/// The place counts through the rows of all ranks, from 1.
inline constexpr detail::BlasCollective<detail::IamaxOf> iamax{"sumac::mpi::blas::iamax"};

/// The same calls through exact sums, whose bits do not depend on the number of ranks either.
namespace reproducible {

inline constexpr detail::BlasCollective<detail::DotOf, true> dot{
    "sumac::mpi::blas::reproducible::dot"};
inline constexpr detail::BlasCollective<detail::SumOf, true> sum{
    "sumac::mpi::blas::reproducible::sum"};
inline constexpr detail::BlasCollective<detail::Nrm1Of, true> nrm1{
    "sumac::mpi::blas::reproducible::nrm1"};
inline constexpr detail::BlasCollective<detail::Nrm2Of, true> nrm2{
    "sumac::mpi::blas::reproducible::nrm2"};
using blas::iamax;
using blas::nrminf;

}  // namespace reproducible
}  // namespace sumac::mpi::blas
