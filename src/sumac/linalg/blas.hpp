// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <sumac/linalg/detail/call.hpp>
#include <sumac/linalg/detail/operations.hpp>

/// The reductions of KokkosBlas, in its call shapes: `call(label, exec, [result,] inputs...)`,
/// where the label and the instance are optional.
///
/// The inputs are vectors or multivectors of float, double or a `Kokkos::complex` of either.
/// Without `result`, a call takes vectors, waits, and returns the value. `result`, which may stand
/// in `into`, has rank 0 for vectors, and has an element for each column otherwise; on a GPU the
/// call then waits only if the kernel cannot write it. Extents that do not match, or a result that
/// overlaps an input, throw `sumac::Error`.
namespace sumac::blas {

/// The sum of `conj(x(i)) * y(i)`.
inline constexpr detail::BlasCall<detail::DotOf> dot{"sumac::blas::dot"};
/// The sum of the elements.
inline constexpr detail::BlasCall<detail::SumOf> sum{"sumac::blas::sum"};
/// The sum of the magnitudes of all real and imaginary parts.
inline constexpr detail::BlasCall<detail::Nrm1Of> nrm1{"sumac::blas::nrm1"};
/// The Euclidean norm, which overflows or underflows only if the result does.
inline constexpr detail::BlasCall<detail::Nrm2Of> nrm2{"sumac::blas::nrm2"};
/// The largest magnitude. A NaN wins.
inline constexpr detail::BlasCall<detail::NrmInfOf> nrminf{"sumac::blas::nrminf"};
/// The first place of the largest magnitude, counted from 1; 0 for no elements.
inline constexpr detail::BlasCall<detail::IamaxOf> iamax{"sumac::blas::iamax"};

/// The same calls through exact sums, which give the same bits on every back end and at every
/// thread count. A `result` must have the precision of the inputs.
namespace reproducible {

inline constexpr detail::BlasCall<detail::DotOf, true> dot{"sumac::blas::reproducible::dot"};
inline constexpr detail::BlasCall<detail::SumOf, true> sum{"sumac::blas::reproducible::sum"};
inline constexpr detail::BlasCall<detail::Nrm1Of, true> nrm1{"sumac::blas::reproducible::nrm1"};
inline constexpr detail::BlasCall<detail::Nrm2Of, true> nrm2{"sumac::blas::reproducible::nrm2"};
using blas::iamax;
using blas::nrminf;

}  // namespace reproducible
}  // namespace sumac::blas
