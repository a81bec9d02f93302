// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstring>

namespace sumac::detail {

/// Holds a user's function inside a kernel's argument. It is an ordinary copy, unless the back end
/// passes arguments to its kernels as bytes anyway. Then it copies bytes too, because the copy
/// constructor of one of nvcc's lambdas allocates. The original must outlive the launch.
template <class Backend, class Function, bool = Backend::copies_bytes>
struct KernelCopy {
  Function function;
};

template <class Backend, class Function>
struct KernelCopy<Backend, Function, true> {
  KernelCopy(Function const& original) {
    std::memcpy(static_cast<void*>(&function), &original, sizeof original);
  }
  KernelCopy(KernelCopy const& other) : KernelCopy(other.function) {}
  KernelCopy& operator=(KernelCopy const&) = delete;
  KOKKOS_FUNCTION ~KernelCopy() {}  // NOLINT(modernize-use-equals-default)

  union {
    Function function;
  };
};

}  // namespace sumac::detail
