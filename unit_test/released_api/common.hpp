// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// This program stands for users' programs: it uses every name and call shape in docs/api.md.
// It only ever grows. If a change breaks it, mend the change; add to it when a name is released.
// It includes public headers alone, and shares no helper with the other tests, which may change.

#include <Kokkos_Core.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <sstream>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

/// Makes a call that must return nothing.
#define RETURNS_VOID(...)                                 \
  do {                                                    \
    static_assert(std::is_void_v<decltype(__VA_ARGS__)>); \
    __VA_ARGS__;                                          \
  } while (false)

/// Makes a call that must return nothing, and checks what it leaves in `result`.
#define CHECK_LEAVES(result, expected, ...) \
  do {                                      \
    RETURNS_VOID(__VA_ARGS__);              \
    CHECK(take(result) == (expected));      \
  } while (false)

namespace released {

using Exec = Kokkos::DefaultExecutionSpace;
using Index = std::int64_t;
using Range = Kokkos::RangePolicy<Exec>;
using Cells = Kokkos::MDRangePolicy<Exec, Kokkos::Rank<2>>;
using Teams = Kokkos::TeamPolicy<Exec>;
using Team = Teams::member_type;
using Scalar = Kokkos::View<double>;
using Vector = Kokkos::View<double*>;
using Table = Kokkos::View<double**>;
using Integers = Kokkos::View<int*>;
using Numbers = std::vector<double>;

/// What no call gives, so that a result that was not written shows.
inline constexpr int stale = -77;

/// Passes on a value that must have just this type.
template <class Expected, class T>
T typed(T value) {
  static_assert(std::is_same_v<T, Expected>);
  return value;
}

template <class View = Vector>
View vector_of(Numbers const& numbers) {
  View const view("vector", numbers.size());
  auto const host = Kokkos::create_mirror_view(view);
  for (std::size_t i = 0; i < numbers.size(); ++i)
    host(i) = static_cast<typename View::value_type>(numbers[i]);
  Kokkos::deep_copy(view, host);
  return view;
}

inline Table table_of(std::initializer_list<Numbers> rows) {
  Table const table("table", rows.size(), rows.begin()->size());
  auto const host = Kokkos::create_mirror_view(table);
  for (std::size_t i = 0; i < table.extent(0); ++i) {
    for (std::size_t j = 0; j < table.extent(1); ++j) host(i, j) = rows.begin()[i][j];
  }
  Kokkos::deep_copy(table, host);
  return table;
}

/// A number for rank 0, and otherwise all of them, row by row.
template <class View>
auto contents(View const& view) {
  auto const host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  if constexpr (View::rank() == 0) {
    return host();
  } else {
    Numbers numbers;
    for (std::size_t i = 0; i < view.extent(0); ++i) {
      for (std::size_t j = 0; j < view.extent(1); ++j) numbers.push_back(host.access(i, j));
    }
    return numbers;
  }
}

/// Reads a result and spoils it, so that the next call must write it again.
template <class Result>
auto take(Result& result) {
  if constexpr (std::is_arithmetic_v<Result>) {
    return std::exchange(result, stale);
  } else {
    auto numbers = contents(result);
    Kokkos::deep_copy(result, stale);
    return numbers;
  }
}

template <class T>
std::string printed(T const& value) {
  std::ostringstream out;
  out << value;
  return out.str();
}

inline bool mentions(std::string const& text, std::string const& part) {
  return text.find(part) != std::string::npos;
}

inline bool about(double x, double expected) { return std::abs(x - expected) < 1e-12; }

/// Adds up the indices, or their products.
struct AddIndex {
  KOKKOS_FUNCTION void operator()(Index i, double& sum) const { sum += i; }
  KOKKOS_FUNCTION void operator()(Index i, Index j, double& sum) const { sum += i * j; }
  KOKKOS_FUNCTION void operator()(Team const& team, double& sum) const {
    if (team.team_rank() == 0) sum += team.league_rank();
  }
};

/// The index, or two as the digits of a number.
struct IndexItem {
  KOKKOS_FUNCTION double operator()(Index i) const { return i; }
  KOKKOS_FUNCTION double operator()(Index i, Index j) const { return 10 * i + j; }
};

struct ToBin {
  KOKKOS_FUNCTION auto operator()(Index i) const {
    return Kokkos::pair{static_cast<int>(i % 3), static_cast<double>(i)};
  }
  KOKKOS_FUNCTION auto operator()(Index i, Index j) const {
    return Kokkos::pair{Kokkos::Array<int, 2>{static_cast<int>(i), static_cast<int>(j % 2)}, 1.0};
  }
};

}  // namespace released
