#pragma once

// Which of MPI's built-in ops an element type has, and which of them MPI can be trusted with.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <bit>
#include <complex>
#include <cstdint>
#include <sumac/core/error.hpp>
#include <type_traits>

namespace sumac::detail {

template <class T>
inline constexpr bool is_complex = false;
template <class Real>
inline constexpr bool is_complex<Kokkos::complex<Real>> = true;
template <class Real>
inline constexpr bool is_complex<std::complex<Real>> = true;

template <class T>
concept MpiNumber = (std::is_integral_v<T> && sizeof(T) <= 8) || std::is_same_v<T, float> ||
                    std::is_same_v<T, double> || std::is_same_v<T, long double> || is_complex<T>;

template <MpiNumber T>
MPI_Datatype builtin_type() {
  if constexpr (std::is_same_v<T, bool>) {
    return MPI_C_BOOL;
  } else if constexpr (std::is_integral_v<T>) {
    MPI_Datatype const signed_types[] = {MPI_INT8_T, MPI_INT16_T, MPI_INT32_T, MPI_INT64_T};
    MPI_Datatype const unsigned_types[] = {MPI_UINT8_T, MPI_UINT16_T, MPI_UINT32_T, MPI_UINT64_T};
    return (std::is_signed_v<T> ? signed_types : unsigned_types)[std::countr_zero(sizeof(T))];
  } else if constexpr (is_complex<T>) {
    if (sizeof(T) == 2 * sizeof(float)) return MPI_C_FLOAT_COMPLEX;
    return sizeof(T) == 2 * sizeof(double) ? MPI_C_DOUBLE_COMPLEX : MPI_C_LONG_DOUBLE_COMPLEX;
  } else {
    if (sizeof(T) == sizeof(float)) return MPI_FLOAT;
    return sizeof(T) == sizeof(double) ? MPI_DOUBLE : MPI_LONG_DOUBLE;
  }
}

template <MpiNumber T>
void require_builtin_op(Call const& call, MPI_Op op) {
  bool const arithmetic = op == MPI_SUM || op == MPI_PROD;
  bool const ordering = op == MPI_MIN || op == MPI_MAX;
  bool const logical = op == MPI_LAND || op == MPI_LOR || op == MPI_LXOR;
  bool const bitwise = op == MPI_BAND || op == MPI_BOR || op == MPI_BXOR;
  auto const require = [&](bool has_op, char const* elements, char const* ops) {
    if (!has_op)
      call.fail(elements, " elements do not have this op; use ", ops, ", or a Kokkos reducer");
  };
  if constexpr (std::is_same_v<T, bool>) {
    require(logical, "bool", "MPI_LAND, MPI_LOR, MPI_LXOR");
  } else if constexpr (std::is_integral_v<T>) {
    require(arithmetic || ordering || logical || bitwise, "integer",
            "MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX, a logical or bitwise op");
  } else if constexpr (is_complex<T>) {
    require(arithmetic, "complex", "MPI_SUM, MPI_PROD");
  } else {
    require(arithmetic || ordering, "floating-point", "MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX");
  }
}

/// The integer ops that some MPI gets wrong, done by Sumac. MPICH 4.0.2 and Open MPI 4.1 compare
/// unsigned numbers as signed, and Open MPI's vector code saturates sums of 8 and 16 bits.
template <class T>
struct IntegerOpRepair {
  enum class Kind : std::uint8_t { none, sum, min, max };
  Kind kind = Kind::none;

  explicit IntegerOpRepair(MPI_Op op) {
    if (op == MPI_SUM && sizeof(T) < 4) kind = Kind::sum;
    if (op == MPI_MIN && std::is_unsigned_v<T>) kind = Kind::min;
    if (op == MPI_MAX && std::is_unsigned_v<T>) kind = Kind::max;
  }

  [[nodiscard]] bool needed() const { return kind != Kind::none; }

  KOKKOS_FUNCTION void join(T& into, T const& from) const {
    if (kind == Kind::sum) {
      into = static_cast<T>(into + from);
    } else {
      into = kind == Kind::min ? Kokkos::min(into, from) : Kokkos::max(into, from);
    }
  }
};

}  // namespace sumac::detail
