#pragma once

#include <cstddef>

namespace sumac::detail {

/// What a device offers, as its back end reports it.
struct DeviceLimits {
  int multiprocessors;
  /// Threads that exchange registers without shared memory; 1 where the back end has no shuffle.
  int lanes;
  int threads_per_multiprocessor;
  int registers_per_multiprocessor;
  std::size_t shared_bytes_per_multiprocessor;
  std::size_t shared_bytes_per_block;
};

/// What the compiler made of one kernel. A zero for registers or local bytes means unknown.
struct KernelResources {
  int max_block_threads;
  int registers_per_thread;
  std::size_t local_bytes;
};

struct ValueShape {
  std::size_t bytes;
  std::size_t alignment;
};

}  // namespace sumac::detail
