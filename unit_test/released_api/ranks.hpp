// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <mpi.h>

namespace released {

struct World {
  MPI_Comm comm = MPI_COMM_WORLD;
  int rank = 0;
  int size = 0;

  World() {
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
  }

  [[nodiscard]] int last() const { return size - 1; }
  /// What this rank contributes.
  [[nodiscard]] double mine() const { return rank + 1; }
  [[nodiscard]] double up_to_mine() const { return mine() * (mine() + 1) / 2; }
  [[nodiscard]] double total() const { return size * (size + 1.0) / 2; }
};

}  // namespace released
