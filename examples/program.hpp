// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The start and end that the examples share.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <iostream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace example {

struct Arguments {
  std::vector<std::string_view> words;

  [[nodiscard]] std::int64_t positive(std::size_t position, int otherwise) const {
    if (position >= words.size()) return otherwise;
    std::string_view const text = words[position];
    int number = 0;
    auto const [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || end != text.data() + text.size() || number < 1)
      throw std::invalid_argument('"' + std::string(text) + "\" is not a positive number");
    return number;
  }
};

/// Runs `body(arguments)`, which returns whether all went well, between the starts and ends of
/// Kokkos and MPI.
template <class Body>
int run(int argc, char** argv, char const* usage, Body const& body) {
  // First, because Open MPI's CUDA transport starts only if a CUDA context exists.
  Kokkos::ScopeGuard const kokkos(argc, argv);
  MPI_Init(&argc, &argv);
  bool sound = false;
  try {
    sound = body(Arguments{{argv + 1, argv + argc}});
  } catch (std::invalid_argument const& error) {
    // Every rank sees the same arguments, so all of them get here. One write keeps a line whole.
    std::cerr << std::string(error.what()) + "; usage: " + usage + '\n';
  } catch (std::exception const& error) {
    std::cerr << std::string(error.what()) + '\n';
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
  return sound ? 0 : 1;
}

}  // namespace example
