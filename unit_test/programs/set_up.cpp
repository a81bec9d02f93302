// SPDX-License-Identifier: BSD-3-Clause

// Calls in programs that set MPI up in unusual ways. Exits with the number of broken promises.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <string_view>
#include <sumac/mpi.hpp>

#include "../mpi/device_space.hpp"
#include "../mpi/double.hpp"
#include "promises.hpp"

using namespace test;
namespace mpi = sumac::mpi;

namespace {

int rounds_of_calls = 0;

void make_calls(MPI_Comm comm) {
  int ranks = 0;
  MPI_Comm_size(comm, &ranks);
  int count = 1;
  mpi::allreduce(comm, Kokkos::Sum<int>(count));
  mpi::iallreduce(comm, Kokkos::Sum<int>(count)).wait();
  auto const view = to_device<int>({count});
  mpi::allreduce(Exec(), comm, as_device(view), MPI_SUM);
  mpi::iallreduce(Exec(), comm, as_device(view), sumac::Max<int>()).wait();
  expect(to_vector(view)[0] == ranks * ranks * ranks, "the results are right");
  expect(!mpi::gpu_support().library.empty(), "gpu_support answers");
  ++rounds_of_calls;
}

void expect_refusal_of(MPI_Comm comm, std::string_view text = "MPI is not running") {
  sumac::Sum<int> sum;
  expect_refusal(text, [&] { mpi::allreduce(comm, sum); });
}

/// MPI_Finalize runs these in reverse order.
void at_finalize(bool makes_calls) {
  auto const callback = [](MPI_Comm, int, void* wanted, void*) -> int {
    if (wanted != nullptr) make_calls(MPI_COMM_WORLD);
    return MPI_SUCCESS;
  };
  int key = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, callback, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, makes_calls ? &rounds_of_calls : nullptr);
  MPI_Comm_free_keyval(&key);
}

void first_call_in_finalize() {
  MPI_Init(nullptr, nullptr);
  at_finalize(true);
  at_finalize(false);
  MPI_Finalize();
  expect(rounds_of_calls == 1, "the callback ran");
  if (sumac::detail::is_built_on_mpich())
    expect(live_handles() == 0, "MPI_Finalize releases the handles");
  expect_refusal_of(MPI_COMM_WORLD);
}

void last_call_in_finalize() {
  MPI_Init(nullptr, nullptr);
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  at_finalize(true);
  make_calls(copy);
  MPI_Comm stale = copy;
  MPI_Comm_free(&copy);
  MPI_Finalize();
  expect(rounds_of_calls == 2, "the callback ran");
  expect(live_handles() == 0, "no handle outlives MPI");
  expect_refusal_of(stale);
}

void only_a_session() {
#if defined(MPI_SESSION_NULL)
  MPI_Session session = MPI_SESSION_NULL;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
  MPI_Comm all = MPI_COMM_NULL;
  MPI_Comm_create_from_group(group, "sumac.test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &all);
  MPI_Group_free(&group);

  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup(all, &copy);
  make_calls(copy);
  MPI_Comm_free(&copy);
  expect(live_handles() == 0, "the last communicator takes the handles with it");

  make_calls(all);
  int const kept = live_handles();
  MPI_Comm_dup(all, &copy);
  make_calls(copy);
  MPI_Comm_free(&copy);
  expect(kept > 0 && live_handles() == kept, "handles are kept while a communicator lives");
  expect_refusal_of(MPI_COMM_WORLD);
  expect_refusal_of(MPI_COMM_NULL, "the communicator is MPI_COMM_NULL");

  MPI_Comm_free(&all);
  MPI_Session_finalize(&session);
  expect(live_handles() == 0, "no handle outlives the session");
  expect_refusal_of(all);
  expect_refusal("MPI is not running", mpi::gpu_support);
#else
  std::cout << "this MPI has no sessions\n";
#endif
}

}  // namespace

int main(int argc, char** argv) {
  std::string_view const way = argc > 1 ? argv[1] : "";
  Kokkos::ScopeGuard const kokkos;
  if (way == "first_call_in_finalize") {
    first_call_in_finalize();
  } else if (way == "last_call_in_finalize") {
    last_call_in_finalize();
  } else {
    only_a_session();
  }
  return broken_promises;
}
