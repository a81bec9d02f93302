// SPDX-License-Identifier: BSD-3-Clause

// The environment variables, which a process reads once and a setter overrides for good, and the
// exit code of abort_if_any. Needs two ranks or more. Exits with the number of broken promises.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <cstdlib>
#include <string_view>
#include <sumac/mpi.hpp>

#include "promises.hpp"

using namespace test;
namespace mpi = sumac::mpi;
using mpi::GpuAware;

namespace {

int exit_code = 0;

std::string_view environment(char const* variable) {
  char const* const value = std::getenv(variable);
  return value == nullptr ? "" : value;
}

void expect_setting(GpuAware setting) {
  mpi::GpuSupport const support = mpi::gpu_support();
  expect(support.setting == setting, "gpu_support reports the setting");
  expect(!support.reason.empty(), "gpu_support gives a reason");
  if (setting == GpuAware::automatic) {
    expect(support.direct == support.detected, "detection decides");
    return;
  }
  for (bool const direct :
       {support.direct, support.direct_reduce, support.direct_scan, support.direct_broadcast})
    expect(direct == (setting == GpuAware::on), "the setting decides for every call");
}

void gpu_awareness() {
  std::string_view const word = environment("SUMAC_GPU_AWARE_MPI");
  if (word.empty() || word == "auto") {
    expect_setting(GpuAware::automatic);
  } else if (word == "on" || word == "off") {
    expect_setting(word == "on" ? GpuAware::on : GpuAware::off);
  } else {
    expect_refusal("set it to auto, on or off", mpi::gpu_support);
  }
  for (GpuAware const setting : {GpuAware::on, GpuAware::off, GpuAware::automatic}) {
    mpi::set_gpu_aware(setting);
    expect_setting(setting);
  }
}

/// The shapes have the same size, so the call returns even where nothing compares them. They are
/// too large for the first message, which is always compared.
void reduce_unequal_shapes() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  Kokkos::View<double**> const table("table", rank == 0 ? 20 : 30, rank == 0 ? 30 : 20);
  mpi::allreduce(Kokkos::DefaultExecutionSpace(), MPI_COMM_WORLD, table, MPI_SUM);
}

void expect_checking(bool on) {
  expect_refusal(on ? "the ranks disagree" : "nothing was thrown", reduce_unequal_shapes);
}

void checking() {
  std::string_view const word = environment("SUMAC_CHECK_COLLECTIVES");
  if (word.empty() || word == "on" || word == "off") {
    expect_checking(word != "off");
  } else {
    expect_refusal("set it to on or off", reduce_unequal_shapes);
  }
  for (bool const on : {false, true}) {
    mpi::set_check_collectives(on);
    expect_checking(on);
  }
}

void exit_codes() {
  sumac::Failures failures;
  SUMAC_CHECK(failures, false, 0, "a failure that the test expects");
  mpi::abort_if_any(MPI_COMM_WORLD, failures);
  expect(exit_code == EXIT_FAILURE, "the default exit code is EXIT_FAILURE");
  mpi::abort_if_any(MPI_COMM_WORLD, failures, 7);
  expect(exit_code == 7, "MPI gets the exit code");
}

}  // namespace

// MPI's profiling interface lets a program replace this, and so outlive an abort.
extern "C" int MPI_Abort(MPI_Comm /*comm*/, int errorcode) {
  exit_code = errorcode;
  return MPI_SUCCESS;
}

int main() {
  Kokkos::ScopeGuard const kokkos;
  MPI_Init(nullptr, nullptr);
  gpu_awareness();
  checking();
  exit_codes();
  MPI_Finalize();
  return broken_promises;
}
