// SPDX-License-Identifier: BSD-3-Clause

// Solves A x = b by conjugate gradients, with the rows of A spread over the ranks. With exact dot
// products, and a fixed order within each row, every iterate has the same bits at any rank count.
// With plain ones, even the number of iterations changes.

#include <mpi.h>

#include <KokkosSparse_spmv.hpp>
#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <stdexcept>
#include <string>
#include <sumac/kokkos_kernels.hpp>
#include <utility>
#include <vector>

#include "program.hpp"
#include "sparse_system.hpp"

namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using Matrix = example::MatrixOn<Exec>;
using Vector = Kokkos::View<double*, Kokkos::LayoutLeft, Matrix::device_type>;

constexpr double tolerance = 1e-10;

/// This rank's rows of a matrix.
class DistributedMatrix {
 public:
  DistributedMatrix(MPI_Comm comm, example::HostMatrix const& whole)
      : comm_(comm),
        all_("all of a vector", whole.numRows()),
        all_on_host_(Kokkos::create_mirror_view(all_)) {
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    for (std::int64_t r = 0; r < ranks; ++r) {
      firsts_.push_back(static_cast<int>(whole.numRows() * r / ranks));
      counts_.push_back(static_cast<int>(whole.numRows() * (r + 1) / ranks) - firsts_.back());
    }
    mine_ = {firsts_[rank], firsts_[rank] + counts_[rank]};
    rows_ = rows_of(whole);
    // On a GPU, the default would split a row among lanes by the mean length of this rank's rows.
    handle_.vector_length = 1;
  }

  [[nodiscard]] Matrix const& rows() const { return rows_; }

  /// A real code would exchange only the elements that its neighbours need.
  void multiply(Vector const& x, Vector const& y) {
    Kokkos::deep_copy(Kokkos::subview(all_on_host_, mine_), x);
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DOUBLE, all_on_host_.data(), counts_.data(), firsts_.data(),
                   MPI_DOUBLE, comm_);
    Kokkos::deep_copy(all_, all_on_host_);
    KokkosSparse::spmv(Exec(), &handle_, "N", 1.0, rows_, all_, 0.0, y);
  }

 private:
  [[nodiscard]] Matrix rows_of(example::HostMatrix const& whole) const {
    auto const on_device = [](auto const& view) {
      return Kokkos::create_mirror_view_and_copy(Exec::memory_space(), view);
    };
    int const count = mine_.second - mine_.first;
    std::pair const entries(whole.graph.row_map(mine_.first), whole.graph.row_map(mine_.second));
    example::HostMatrix::row_map_type::non_const_type const row_map("row map", count + 1);
    for (int row = 0; row <= count; ++row)
      row_map(row) = whole.graph.row_map(mine_.first + row) - entries.first;
    return {"rows",
            count,
            whole.numCols(),
            entries.second - entries.first,
            on_device(Kokkos::subview(whole.values, entries)),
            on_device(row_map),
            on_device(Kokkos::subview(whole.graph.entries, entries))};
  }

  MPI_Comm comm_;
  std::vector<int> firsts_;
  std::vector<int> counts_;
  std::pair<int, int> mine_;
  Matrix rows_;
  Vector all_;
  Vector::host_mirror_type all_on_host_;
  KokkosSparse::SPMVHandle<Exec, Matrix, Vector, Vector> handle_{KokkosSparse::SPMV_NATIVE};
};

/// out = a x + y. The fused form rounds once, whatever the compiler would have chosen.
void set_sum(Vector const& out, double a, Vector const& x, Vector const& y) {
  Kokkos::parallel_for(
      "a x + y", out.size(),
      KOKKOS_LAMBDA(std::int64_t i) { out(i) = Kokkos::fma(a, x(i), y(i)); });
}

struct Outcome {
  std::int64_t iterations = 0;
  double residual = 0;
  /// The largest, in any element.
  double error = 0;
};

std::ostream& operator<<(std::ostream& out, Outcome const& outcome) {
  return out << outcome.iterations << " iterations, residual " << std::hexfloat << outcome.residual
             << std::defaultfloat << " (" << outcome.residual << "), error " << outcome.error;
}

/// The solution is all ones, as b holds the sums of the rows.
template <class Dot>
Outcome solve(MPI_Comm comm, DistributedMatrix& matrix, std::int64_t most_iterations,
              Dot const& dot) {
  auto const vector = [&](std::string const& name) {
    return Vector(name, matrix.rows().numRows());
  };
  Vector const x = vector("x");
  Vector const r = vector("residual");
  Vector const p = vector("direction");
  Vector const q = vector("A p");
  sumac::sparse::reduce_rows<sumac::ExactSum<double>>("b", Exec(), matrix.rows(), r);
  Kokkos::deep_copy(p, r);

  Outcome outcome;
  double const b_squared = dot(comm, r, r);
  for (double rr = b_squared; outcome.iterations < most_iterations;) {
    matrix.multiply(p, q);
    double const curvature = dot(comm, p, q);
    if (!(curvature > 0) || std::isinf(curvature))
      throw std::invalid_argument(
          "the matrix is not positive definite, or its scale is too extreme");
    set_sum(x, rr / curvature, p, x);
    set_sum(r, -rr / curvature, q, r);
    double const previous = std::exchange(rr, dot(comm, r, r));
    ++outcome.iterations;
    outcome.residual = std::sqrt(rr / b_squared);
    if (outcome.residual <= tolerance) break;
    set_sum(p, rr / previous, p, r);
  }
  Kokkos::deep_copy(p, 1);
  set_sum(x, -1, p, x);
  outcome.error = sumac::mpi::blas::nrminf(comm, x);
  return outcome;
}

bool run(example::Arguments const& arguments) {
  bool const from_file = !arguments.words.empty() &&
                         arguments.words[0].find_first_not_of("-0123456789") != std::string::npos;
  auto const whole = from_file ? example::read_matrix(std::string(arguments.words[0]))
                               : example::laplacian(arguments.positive(0, 100));
  MPI_Comm comm = MPI_COMM_WORLD;
  DistributedMatrix matrix(comm, whole);
  std::int64_t const most = arguments.positive(1, 100000);
  Outcome const plain = solve(comm, matrix, most, sumac::mpi::blas::dot);
  Outcome const exact = solve(comm, matrix, most, sumac::mpi::blas::reproducible::dot);

  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  bool const converged = exact.residual <= tolerance;
  if (rank == 0) {
    std::cout << whole.numRows() << " rows, " << whole.nnz() << " entries\nplain dots: " << plain
              << "\nexact dots: " << exact << '\n'
              << (converged ? "converged" : "stopped at the limit") << '\n';
  }
  return converged;
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv,
                      "conjugate_gradient [side of a grid | matrix.mtx] [most iterations]", run);
}
