// SPDX-License-Identifier: BSD-3-Clause

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <new>

namespace {
std::atomic<std::uint64_t> count = 0;
}

namespace test {
std::uint64_t heap_allocations() { return count; }
}  // namespace test

// nvcc would also take these for the device's operators.
#ifndef __CUDA_ARCH__
void* operator new(std::size_t bytes) {
  ++count;
  if (void* const memory = std::malloc(bytes == 0 ? 1 : bytes)) return memory;
  throw std::bad_alloc();
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
#endif
