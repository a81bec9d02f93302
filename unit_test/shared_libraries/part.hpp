// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <sumac/mpi.hpp>

struct Part {
  /// The sum of 0 to 99 on every rank.
  double (*sum)();
  sumac::mpi::Request (*start_sum)(double& result);
  sumac::mpi::GpuAware (*setting)();
};

[[gnu::visibility("default")]] Part first();
[[gnu::visibility("default")]] Part second();
