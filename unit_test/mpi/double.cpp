// SPDX-License-Identifier: BSD-3-Clause

#include "double.hpp"

#include <atomic>
#include <cstring>

namespace test {
namespace {

Imitation const* imitation = nullptr;
std::atomic<int> handles = 0;
MPI_User_function* user_function = nullptr;

// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature
void apply_awkwardly(void* lower, void* upper, int* count, MPI_Datatype* type) {
  if (imitation == nullptr) return user_function(lower, upper, count, type);
  int bytes = 0;
  PMPI_Type_size(*type, &bytes);
  std::vector<char> odd(1 + 2 * bytes);
  for (int i = 0, one = 1; i < *count; ++i) {
    std::memcpy(&odd[1], static_cast<char*>(lower) + i * bytes, bytes);
    std::memcpy(&odd[1 + bytes], static_cast<char*>(upper) + i * bytes, bytes);
    user_function(&odd[1], &odd[1 + bytes], &one, type);
    std::memcpy(static_cast<char*>(upper) + i * bytes, &odd[1 + bytes], bytes);
  }
}

template <class Forward>
int intercept(Collective const& call, bool blocking_reduction, Forward const& forward) {
  if (recorded_collectives != nullptr) recorded_collectives->push_back(call);
  if (collectives_fail) return MPI_ERR_OTHER;
  if (imitation != nullptr && !(imitation->takes(call.send, blocking_reduction) &&
                                imitation->takes(call.recv, blocking_reduction))) {
    return MPI_ERR_BUFFER;
  }
  return forward();
}

template <class Forward>
int complete(MPI_Request const* request, Forward const& forward) {
  bool const was_live = *request != MPI_REQUEST_NULL;
  int const code = forward();
  if (was_live && *request == MPI_REQUEST_NULL) --handles;
  return waits_fail ? MPI_ERR_OTHER : code;
}

}  // namespace

int live_handles() { return handles; }

Imitation::Imitation(Awareness awareness)
    : awareness_(awareness), real_(sumac::detail::detection()) {
  sumac::detail::detection() = sumac::detail::detect(
      {awareness == Awareness::blocking_reductions ? "Open MPI v5.0.11" : "MPICH Version: 4.2.0",
       sumac::detail::Gpu::cuda, [=] { return awareness != Awareness::none; },
       sumac::detail::environment});
  imitation = this;
}

Imitation::~Imitation() {
  imitation = nullptr;
  sumac::detail::detection() = real_;
}

bool Imitation::takes(void const* address, bool in_blocking_reduction) const {
  return awareness_ == Awareness::full ||
         (awareness_ == Awareness::blocking_reductions && in_blocking_reduction) ||
         std::ranges::none_of(device_, [&](auto const& range) {
           return address >= range.first && address < range.second;
         });
}

}  // namespace test

using test::handles;
using test::intercept;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): they differ between MPIs
extern "C" {

int MPI_Allreduce(void const* send, void* recv, int n, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
  int bytes = 0;
  PMPI_Type_size(type, &bytes);
  return intercept({send, recv, n, comm, op, std::int64_t{n} * bytes}, true,
                   [&] { return PMPI_Allreduce(send, recv, n, type, op, comm); });
}

int MPI_Reduce(void const* send, void* recv, int n, MPI_Datatype type, MPI_Op op, int root,
               MPI_Comm comm) {
  return intercept({send, recv, n, comm}, true,
                   [&] { return PMPI_Reduce(send, recv, n, type, op, root, comm); });
}

int MPI_Scan(void const* send, void* recv, int n, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  return intercept({send, recv, n, comm}, true,
                   [&] { return PMPI_Scan(send, recv, n, type, op, comm); });
}

int MPI_Exscan(void const* send, void* recv, int n, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  return intercept({send, recv, n, comm}, true,
                   [&] { return PMPI_Exscan(send, recv, n, type, op, comm); });
}

int MPI_Allgather(void const* send, int n, MPI_Datatype type, void* recv, int each, MPI_Datatype as,
                  MPI_Comm comm) {
  return intercept({send, recv, n, comm}, false,
                   [&] { return PMPI_Allgather(send, n, type, recv, each, as, comm); });
}

int MPI_Bcast(void* buffer, int n, MPI_Datatype type, int root, MPI_Comm comm) {
  return intercept({buffer, buffer, n, comm}, false,
                   [&] { return PMPI_Bcast(buffer, n, type, root, comm); });
}

int MPI_Iallreduce(void const* send, void* recv, int n, MPI_Datatype type, MPI_Op op, MPI_Comm comm,
                   MPI_Request* request) {
  return intercept({send, recv, n, comm}, false, [&] {
    return ++handles, PMPI_Iallreduce(send, recv, n, type, op, comm, request);
  });
}

int MPI_Ireduce(void const* send, void* recv, int n, MPI_Datatype type, MPI_Op op, int root,
                MPI_Comm comm, MPI_Request* request) {
  return intercept({send, recv, n, comm}, false, [&] {
    return ++handles, PMPI_Ireduce(send, recv, n, type, op, root, comm, request);
  });
}

int MPI_Wait(MPI_Request* request, MPI_Status* status) {
  return test::complete(request, [&] { return PMPI_Wait(request, status); });
}

int MPI_Test(MPI_Request* request, int* done, MPI_Status* status) {
  return test::complete(request, [&] { return PMPI_Test(request, done, status); });
}

int MPI_Type_commit(MPI_Datatype* type) { return ++handles, PMPI_Type_commit(type); }
int MPI_Type_free(MPI_Datatype* type) { return --handles, PMPI_Type_free(type); }
int MPI_Op_free(MPI_Op* op) { return --handles, PMPI_Op_free(op); }

int MPI_Op_create(MPI_User_function* function, int commutes, MPI_Op* op) {
  ++handles;
  test::user_function = function;
  return PMPI_Op_create(test::apply_awkwardly, commutes, op);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
