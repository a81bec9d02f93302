// SPDX-License-Identifier: BSD-3-Clause

// The settings, their environment variables, and abort_if_any.

#include <cstdlib>
#include <optional>
#include <sumac/mpi.hpp>

#include "common.hpp"
#include "ranks.hpp"

using namespace released;
namespace mpi = sumac::mpi;

namespace {

struct Aborted {
  int exit_code;
};

bool expects_abort = false;

/// The exit code that `abort_if_any` gives to MPI, if it aborts.
template <class... Arguments>
std::optional<int> exit_code_of(Arguments const&... arguments) {
  std::optional<int> code;
  expects_abort = true;
  try {
    RETURNS_VOID(mpi::abort_if_any(arguments...));
  } catch (Aborted const& aborted) {
    code = aborted.exit_code;
  }
  expects_abort = false;
  return code;
}

std::string environment(char const* variable) {
  char const* const value = std::getenv(variable);
  return value == nullptr ? "" : value;
}

void check_setting(mpi::GpuAware setting) {
  auto const support = typed<mpi::GpuSupport>(mpi::gpu_support());
  CHECK(typed<mpi::GpuAware>(support.setting) == setting);
  CHECK(!typed<std::string>(support.library).empty());
  CHECK(!typed<std::string>(support.reason).empty());
  CHECK(mentions(printed(support), support.library));
  if (setting == mpi::GpuAware::automatic) {
    CHECK(support.direct == typed<bool>(support.detected));
    return;
  }
  for (bool const direct :
       {support.direct, support.direct_reduce, support.direct_scan, support.direct_broadcast})
    CHECK(direct == (setting == mpi::GpuAware::on));
}

/// The shapes have the same size, so the call returns even where nothing compares them.
bool refuses_unequal_shapes() {
  World const world;
  Table const table("table", world.rank == 0 ? 2 : 3, world.rank == 0 ? 3 : 2);
  try {
    mpi::allreduce(Exec(), world.comm, table, MPI_SUM);
  } catch (sumac::Error const&) {
    return true;
  }
  return false;
}

}  // namespace

// MPI's profiling interface lets a program replace this, and so outlive an abort.
extern "C" int MPI_Abort(MPI_Comm comm, int errorcode) {
  if (expects_abort) throw Aborted{errorcode};
  return PMPI_Abort(comm, errorcode);
}

TEST_CASE("abort_if_any") {
  World const world;
  sumac::Failures failures;
  CHECK(!exit_code_of(world.comm, failures));
  CHECK(!exit_code_of(world.comm, failures, 7));
  SUMAC_CHECK(failures, world.rank != world.last(), 0, "a failure that the test expects");
  CHECK(exit_code_of(world.comm, failures) == EXIT_FAILURE);
  CHECK(exit_code_of(world.comm, failures, 7) == 7);
}

TEST_CASE("GPU awareness follows its variable, and then its setter", "[SUMAC_GPU_AWARE_MPI]") {
  std::string const word = environment("SUMAC_GPU_AWARE_MPI");
  if (word.empty() || word == "auto") {
    check_setting(mpi::GpuAware::automatic);
  } else if (word == "on" || word == "off") {
    check_setting(word == "on" ? mpi::GpuAware::on : mpi::GpuAware::off);
  } else {
    CHECK_THROWS_AS(mpi::gpu_support(), sumac::Error);
  }
  for (auto const setting : {mpi::GpuAware::on, mpi::GpuAware::off, mpi::GpuAware::automatic}) {
    RETURNS_VOID(mpi::set_gpu_aware(setting));
    check_setting(setting);
  }
}

TEST_CASE("Checking follows its variable, and then its setter", "[SUMAC_CHECK_COLLECTIVES]") {
  bool const several = World().size > 1;
  CHECK(refuses_unequal_shapes() == (several && environment("SUMAC_CHECK_COLLECTIVES") == "on"));
  for (bool const on : {false, true, false}) {
    RETURNS_VOID(mpi::set_check_collectives(on));
    CHECK(refuses_unequal_shapes() == (several && on));
  }
}
