// SPDX-License-Identifier: BSD-3-Clause

// The BLAS reductions, and the rows of a CrsMatrix.

#include <KokkosSparse_CrsMatrix.hpp>
#include <sumac/kokkos_kernels.hpp>

#include "common.hpp"

#ifdef SUMAC_ENABLE_MPI
#include "ranks.hpp"
#endif

using namespace released;

namespace {

using Complex = Kokkos::complex<double>;

struct TimesColumn {
  KOKKOS_FUNCTION double operator()(int column, double value) const { return column * value; }
};

/// Returned, into a rank-0 View, and for each column. `leading` is what comes before the Views.
template <int Inputs, class Call, class Result, class... Leading>
void check_results(Call const& call, Numbers const& numbers, Result expected,
                   Leading const&... leading) {
  Vector const x = vector_of(numbers);
  Table const columns = table_of({{0, numbers[0]}, {0, numbers[1]}});
  Kokkos::View<Result> const one("one");
  Kokkos::View<Result*> const each("each", 2);
  if constexpr (Inputs == 2) {
    CHECK(typed<Result>(call(leading..., x, x)) == expected);
    CHECK_LEAVES(one, expected, call(leading..., one, x, x));
    RETURNS_VOID(call(leading..., each, columns, x));
  } else {
    CHECK(typed<Result>(call(leading..., x)) == expected);
    CHECK_LEAVES(one, expected, call(leading..., one, x));
    RETURNS_VOID(call(leading..., each, columns));
  }
  CHECK(contents(each)[1] == expected);
}

/// Takes the call by value, as a solver would.
template <int Inputs = 1, class Call, class Result>
void check_local(Call call, Result expected) {
  Numbers const x{3, -4};
  check_results<Inputs>(call, x, expected);
  check_results<Inputs>(call, x, expected, "label");
  check_results<Inputs>(call, x, expected, Exec());
  check_results<Inputs>(call, x, expected, "label", Exec());
}

#ifdef SUMAC_ENABLE_MPI
/// Only the last rank has numbers other than 0.
template <int Inputs = 1, class Call, class Result>
void check_global(Call call, Result expected) {
  World const world;
  Numbers const x = world.rank == world.last() ? Numbers{3, -4} : Numbers{0, 0};
  check_results<Inputs>(call, x, expected, world.comm);
  check_results<Inputs>(call, x, expected, world.comm, "label");
  check_results<Inputs>(call, x, expected, Exec(), world.comm);
  check_results<Inputs>(call, x, expected, "label", Exec(), world.comm);
}
#endif

}  // namespace

TEST_CASE("blas") {
  namespace blas = sumac::blas;
  check_local<2>(blas::dot, 25.0);
  check_local(blas::sum, -1.0);
  check_local(blas::nrm1, 7.0);
  check_local(blas::nrm2, 5.0);
  check_local(blas::nrminf, 4.0);
  check_local(blas::iamax, Index{2});
}

TEST_CASE("blas::reproducible") {
  namespace blas = sumac::blas::reproducible;
  check_local<2>(blas::dot, 25.0);
  check_local(blas::sum, -1.0);
  check_local(blas::nrm1, 7.0);
  check_local(blas::nrm2, 5.0);
  check_local(blas::nrminf, 4.0);
  check_local(blas::iamax, Index{2});
}

#ifdef SUMAC_ENABLE_MPI
TEST_CASE("mpi::blas") {
  namespace blas = sumac::mpi::blas;
  check_global<2>(blas::dot, 25.0);
  check_global(blas::sum, -1.0);
  check_global(blas::nrm1, 7.0);
  check_global(blas::nrm2, 5.0);
  check_global(blas::nrminf, 4.0);
  check_global(blas::iamax, Index{2} * World().size);
}

TEST_CASE("mpi::blas::reproducible") {
  namespace blas = sumac::mpi::blas::reproducible;
  check_global<2>(blas::dot, 25.0);
  check_global(blas::sum, -1.0);
  check_global(blas::nrm1, 7.0);
  check_global(blas::nrm2, 5.0);
  check_global(blas::nrminf, 4.0);
  check_global(blas::iamax, Index{2} * World().size);
}
#endif

TEST_CASE("BLAS calls on floats and complex numbers") {
  CHECK(typed<float>(sumac::blas::sum(vector_of<Kokkos::View<float*>>({3, -4}))) == -1);
  Kokkos::View<Complex*> const z("z", 1);
  Kokkos::deep_copy(z, Complex(3, -4));
  CHECK(typed<Complex>(sumac::blas::dot(z, z)) == Complex(25, 0));
  CHECK(typed<double>(sumac::blas::nrm1(z)) == 7);
}

TEST_CASE("sparse::reduce_rows") {
  using Matrix = KokkosSparse::CrsMatrix<double, int, Exec::device_type, void, int>;
  using Sum = sumac::Sum<double>;
  using sumac::sparse::reduce_rows;
  Matrix const matrix("matrix", 3, 4, 3, vector_of({2, 5, 7}), vector_of<Integers>({0, 2, 2, 3}),
                      vector_of<Integers>({1, 3, 2}));
  Vector const out("out", 3);
  Numbers const sums{7, 0, 7};
  Numbers const products{17, 0, 14};
  CHECK_LEAVES(out, sums, reduce_rows<Sum>(Exec(), matrix, out));
  CHECK_LEAVES(out, sums, reduce_rows<Sum>("label", Exec(), matrix, out));
  CHECK_LEAVES(out, products, reduce_rows<Sum>(Exec(), matrix, TimesColumn(), out));
  CHECK_LEAVES(out, products, reduce_rows<Sum>("label", Exec(), matrix, TimesColumn(), out));
}
