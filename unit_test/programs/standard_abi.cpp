// SPDX-License-Identifier: BSD-3-Clause

// Sumac under an mpi.h that does not say whose it is, as that of the standard ABI does not.

#include <mpi.h>

#undef MPICH_VERSION

#include <string_view>
#include <sumac/mpi/runtime/lifetime.hpp>

#include "promises.hpp"

namespace {

std::string_view library;
MPI_Comm watched = MPI_COMM_NULL;

void expect_watch_on(MPI_Comm comm, std::string_view version) {
  library = version;
  watched = MPI_COMM_NULL;
  sumac::detail::MpiLifetime().begin_call({"test", {}}, MPI_COMM_WORLD);
  test::expect(watched == comm, version);
}

}  // namespace

// MPI's profiling interface lets a program replace these.
extern "C" int MPI_Get_library_version(char* version, int* resultlen) {
  *resultlen = static_cast<int>(library.copy(version, library.size()));
  version[library.size()] = '\0';
  return MPI_SUCCESS;
}

extern "C" int MPI_Comm_set_attr(MPI_Comm comm, int /*key*/, void* /*value*/) {
  watched = comm;
  return MPI_SUCCESS;
}

int main() {
  MPI_Init(nullptr, nullptr);
  expect_watch_on(MPI_COMM_WORLD, "MPICH Version:      5.0.2\nMPICH Release date:");
  expect_watch_on(MPI_COMM_WORLD, "MPI VERSION    : CRAY MPICH version 8.1.28.2 (ANL base 3.4a2)");
  expect_watch_on(MPI_COMM_WORLD, "MVAPICH Version:      4.1");
  expect_watch_on(MPI_COMM_WORLD, "Intel(R) MPI Library 2021.17 for Linux* OS");
  expect_watch_on(MPI_COMM_SELF, "Open MPI v5.0.11, package: Open MPI");
  expect_watch_on(MPI_COMM_SELF, "Another MPI\nwith the launcher of MPICH");
  MPI_Finalize();
  return test::broken_promises;
}
