#pragma once

#include <mpi.h>

#include <sumac/mpi.hpp>
#include <vector>

#include "../support/common.hpp"

namespace test {

struct Communicator {
  MPI_Comm comm = MPI_COMM_WORLD;
  int rank = 0;
  int size = 0;

  explicit Communicator(MPI_Comm c = MPI_COMM_WORLD) : comm(c) {
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
  }

  /// This rank's share of [0, count).
  [[nodiscard]] Range share_of(Index count) const {
    return {count * rank / size, count * (rank + 1) / size};
  }

  [[nodiscard]] bool all_have(double x) const {
    std::vector<std::uint64_t> all(size);
    std::uint64_t const mine = bits(x);
    MPI_Allgather(&mine, 1, MPI_UINT64_T, all.data(), 1, MPI_UINT64_T, comm);
    return all == std::vector(size, mine);
  }
};

/// One call of MPI_Allreduce, as the profiling interface saw it.
struct Collective {
  void const* buffer;
  int count;
  MPI_Comm comm;
};

/// Set these to watch MPI_Allreduce, or to make it fail.
inline std::vector<Collective>* recorded_collectives = nullptr;
inline bool collectives_fail = false;

template <class Action>
std::vector<Collective> collectives_of(Action const& action) {
  std::vector<Collective> seen;
  recorded_collectives = &seen;
  action();
  recorded_collectives = nullptr;
  return seen;
}

}  // namespace test
