// SPDX-License-Identifier: BSD-3-Clause

// Only compiled, with Sumac as a system header. Exactly the lines that say so must draw a warning.

#include <sumac/config.hpp>
#include <sumac/sumac.hpp>
#ifdef SUMAC_ENABLE_MPI
#include <sumac/mpi.hpp>
#endif
#ifdef SUMAC_ENABLE_KOKKOSKERNELS
#include <sumac/kokkos_kernels.hpp>
#endif

namespace narrowing {

struct Item {
  KOKKOS_FUNCTION double operator()(std::int64_t) const { return 1; }
  KOKKOS_FUNCTION double operator()(std::int64_t, std::int64_t) const { return 1; }
};

struct Binned {
  KOKKOS_FUNCTION Kokkos::pair<int, double> operator()(std::int64_t) const { return {0, 1}; }
};

using A = sumac::ExactSum<float>;
using Exec = Kokkos::DefaultExecutionSpace;

struct Hot : sumac::MaxLoc<float> {};

struct Arguments {
  Exec e;
  Kokkos::View<double*> x;
  Kokkos::View<double**> xy;
  Kokkos::View<int*> n;
  Kokkos::View<float*> out;
  Kokkos::MDRangePolicy<Kokkos::Rank<2>> box;
  std::int64_t count;
};

// clang-format off
void members() {
  A().add(1.0);  // warns
  A() += 1.0;  // warns
  A() += 1.0F;
  sumac::ExactSum<Kokkos::complex<float>>() += Kokkos::complex<double>();  // warns
  A().add_product(1.0F, 1.0);  // warns
  sumac::ExactSum<double>().add(1.0L);  // warns
  sumac::ExactSum<Kokkos::complex<float>>().add(Kokkos::complex<double>());  // warns
  sumac::MaxLoc<float>().add(1.0, 0);  // warns
  sumac::MinLoc<double>().add(std::int64_t{1}, 0);  // warns
  sumac::TopK<unsigned, 2>().add(1, 0);  // warns
  sumac::Max<std::size_t>().add(1);  // warns
  A().add(std::uint64_t{1});
  sumac::Max<float>().add(1.0);
  sumac::MaxLoc<double>().add(1, 0);
}

void calls(Arguments& a) {
  (void)sumac::reduce<sumac::MaxLoc<float>>(a.e, a.x);  // warns
  (void)sumac::reduce<Hot>({"label", 2}, a.e, a.x);  // warns
  (void)sumac::reduce<A>("label", a.e, a.x);  // warns
  sumac::reduce<A>(a.e, a.x, Kokkos::subview(a.out, 0));  // warns
  sumac::transform_reduce<A>(1, Item{}, sumac::into(Kokkos::subview(a.out, 0)));  // warns
  sumac::transform_reduce<A>("label", 1, Item{}, Kokkos::subview(a.out, 0));  // warns
  (void)sumac::transform_reduce<A>(1, Item{});  // warns
  (void)sumac::transform_reduce<A>(std::string("label"), a.box, Item{});  // warns
  sumac::reduce_axes<A, 0>(a.e, a.xy, a.out);  // warns
  sumac::reduce_axes<A, 0>("label", a.e, a.xy, a.out);  // warns
  sumac::reduce_axes<A, 0>(a.box, Item{}, a.out);  // warns
  sumac::reduce_axes<A, 0>("label", a.box, Item{}, a.out);  // warns
  sumac::reduce_segments<A>(a.e, a.n, Item{}, a.out);  // warns
  sumac::reduce_segments<A>("label", a.e, a.n, Item{}, a.out);  // warns
  sumac::reduce_by_key<A>(a.e, a.n, Item{}, a.n, a.out, a.count);  // warns
  sumac::reduce_by_key<A>("label", a.e, a.n, Item{}, a.n, a.out, a.count);  // warns
  sumac::reduce_bins<A>(1, Binned{}, a.out);  // warns
  sumac::reduce_bins<A>("label", 1, Binned{}, a.out);  // warns
  (void)sumac::reduce<A>(a.e, a.n);
}

#ifdef SUMAC_ENABLE_MPI
void across(Arguments& a, MPI_Comm comm) {
  (void)sumac::mpi::transform_reduce<A>(comm, 1, Item{});  // warns with MPI
  sumac::mpi::reduce_axes<A, 0>(a.e, comm, a.xy, a.out);  // warns with MPI
  sumac::mpi::reduce_axes<A, 0>("label", a.e, comm, a.xy, a.out);  // warns with MPI
  sumac::mpi::reduce_axes<A, 0>(comm, a.box, Item{}, a.out);  // warns with MPI
  sumac::mpi::reduce_axes<A, 0>(comm, "label", a.box, Item{}, a.out);  // warns with MPI
  sumac::mpi::reduce_segments<A>(a.e, comm, a.n, Item{}, a.out);  // warns with MPI
  sumac::mpi::reduce_segments<A>("label", a.e, comm, a.n, Item{}, a.out);  // warns with MPI
  sumac::mpi::reduce_bins<A>(comm, 1, Binned{}, a.out);  // warns with MPI
  sumac::mpi::reduce_bins<A>(comm, "label", 1, Binned{}, a.out);  // warns with MPI
}
#endif

#ifdef SUMAC_ENABLE_KOKKOSKERNELS
struct Entry {
  KOKKOS_FUNCTION double operator()(int, double value) const { return value; }
};

void rows(Arguments& a, KokkosSparse::CrsMatrix<double, int, Exec> const& m) {
  sumac::sparse::reduce_rows<A>(a.e, m, a.out);  // warns with KokkosKernels
  sumac::sparse::reduce_rows<A>("label", a.e, m, a.out);  // warns with KokkosKernels
  sumac::sparse::reduce_rows<A>(a.e, m, Entry{}, a.out);  // warns with KokkosKernels
  sumac::sparse::reduce_rows<A>("label", a.e, m, Entry{}, a.out);  // warns with KokkosKernels
}
#endif
// clang-format on

}  // namespace narrowing
