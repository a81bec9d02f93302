// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <functional>

#include "harness.hpp"

namespace bench {

/// `call(storage, bytes)` is one of CUB's. Its temporary storage is allocated beforehand.
template <class Call>
std::function<double()> with_storage(Call const& call) {
  std::size_t needed = 0;
  call(nullptr, needed);
  return fenced([call, storage = Kokkos::View<char*, Kokkos::Cuda>("storage", needed)] {
    std::size_t bytes = storage.size();
    call(storage.data(), bytes);
  });
}

}  // namespace bench
