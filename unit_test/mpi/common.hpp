// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <mpi.h>

#include <sumac/mpi.hpp>
#include <vector>

#include "../support/common.hpp"
#include "double.hpp"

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
    PMPI_Allgather(&mine, 1, MPI_UINT64_T, all.data(), 1, MPI_UINT64_T, comm);
    return all == std::vector(size, mine);
  }
};

/// The size of the message with which every call starts.
constexpr Index first_message_bytes = 160;

/// Sets whether collectives are checked, for as long as it lives.
struct Checks {
  explicit Checks(bool on) { sumac::mpi::set_check_collectives(on); }
  Checks(Checks const&) = delete;
  Checks& operator=(Checks const&) = delete;
  ~Checks() { sumac::mpi::set_check_collectives(true); }
};

/// The sum of rank + 1 over the first `ranks` ranks.
constexpr Index triangle(Index ranks) { return ranks * (ranks + 1) / 2; }

}  // namespace test
