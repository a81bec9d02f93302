// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstring>

namespace sumac::detail {

/// A user's function as a member of a kernel's argument. It is a plain copy, unless the back end
/// hands arguments to its kernels byte by byte anyway. Then this does so too, because a true copy
/// of one of nvcc's lambdas would allocate. The original must outlive the launch.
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
