// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// MPI's built-in ops: which an element type has, and which of them MPI can be trusted with.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <optional>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/half.hpp>
#include <sumac/mpi/ops/extrema_across.hpp>
#include <sumac/mpi/runtime/collective.hpp>
#include <type_traits>

namespace sumac::detail {

template <class T>
concept MpiNumber = std::is_arithmetic_v<T> || is_complex<T> || Half<T>;

/// MPI's datatype for `T`, or MPI_DATATYPE_NULL if it has no dependable one. MPICH 4.0.2 aborts on
/// its own for halves.
template <MpiNumber T>
MPI_Datatype builtin_type() {
  if constexpr (std::is_integral_v<T> && sizeof(T) <= 8) {
    if (std::is_same_v<T, bool>) return MPI_C_BOOL;
    MPI_Datatype const signed_types[] = {MPI_INT8_T, MPI_INT16_T, MPI_INT32_T, MPI_INT64_T};
    MPI_Datatype const unsigned_types[] = {MPI_UINT8_T, MPI_UINT16_T, MPI_UINT32_T, MPI_UINT64_T};
    return (std::is_signed_v<T> ? signed_types : unsigned_types)[std::countr_zero(sizeof(T))];
  } else if constexpr (is_complex<T>) {
    using Real = typename T::value_type;
    if (std::is_same_v<Real, float>) return MPI_C_FLOAT_COMPLEX;
    if (std::is_same_v<Real, double>) return MPI_C_DOUBLE_COMPLEX;
    return std::is_same_v<Real, long double> ? MPI_C_LONG_DOUBLE_COMPLEX : MPI_DATATYPE_NULL;
  } else {
    if (std::is_same_v<T, float>) return MPI_FLOAT;
    if (std::is_same_v<T, double>) return MPI_DOUBLE;
    return std::is_same_v<T, long double> ? MPI_LONG_DOUBLE : MPI_DATATYPE_NULL;
  }
}

/// A built-in op as a combiner of host values.
///
/// MPI's own minima and maxima of reals depend on which rank has a NaN. So floats and doubles
/// travel as the integer keys of Sumac's extrema, in the same memory: `encode` makes those, and
/// `final` turns them back.
template <MpiNumber T>
class BuiltinOp {
  enum Kind : std::uint8_t { sum, prod, min, max, land, lor, lxor, band, bor, bxor, kinds };

 public:
  using value_type = T;
  static constexpr bool is_array = false;

  BuiltinOp(Call const& call, MPI_Op op) {
    while (kind_ < kinds && handle() != op) kind_ = static_cast<Kind>(kind_ + 1);
    auto const require_up_to = [&](Kind last, char const* elements, char const* ops) {
      if (kind_ > last)
        call.fail(elements, " elements do not have this op; use ", ops, ", or a Kokkos reducer");
    };
    if constexpr (std::is_integral_v<T>) {
      require_up_to(bxor, "integer and bool",
                    "MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX, a logical or bitwise op");
    } else if constexpr (is_complex<T>) {
      require_up_to(prod, "complex", "MPI_SUM, MPI_PROD");
    } else {
      require_up_to(max, "floating-point", "MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX");
    }
    if constexpr (std::is_same_v<T, bool>) {
      // MPI has only the logical ops for bool. These give what C++'s arithmetic would.
      constexpr Kind logical[] = {lor, land, land, lor, land, lor, lxor, land, lor, lxor};
      kind_ = logical[kind_];
    }
  }

  /// Identifies the op in a way that ranks can compare.
  [[nodiscard]] int number() const { return kind_; }

  [[nodiscard]] bool is_order_free() const { return std::is_integral_v<T> || is_extremum(); }

  [[nodiscard]] bool sends_keys() const { return FloatOrDouble<T> && is_extremum(); }

  void encode([[maybe_unused]] T* values, [[maybe_unused]] std::size_t count) const {
    with_ranking([&]<class Rank>(Rank) {
      for (std::size_t i = 0; i < count; ++i) values[i] = std::bit_cast<T>(Rank::key(values[i]));
    });
  }

  /// MPI's own datatype and op, or nothing if some MPI gets them wrong and Sumac must join instead.
  /// MPICH 4.0.2 and Open MPI 4.1 compare unsigned numbers as signed, and Open MPI's vector code
  /// saturates sums of 8 and 16 bits.
  [[nodiscard]] std::optional<Operation> trusted() const {
    if constexpr (FloatOrDouble<T>) {
      if (sends_keys())
        return Operation{builtin_type<typename Ranking<T, Winner::least>::Key>(), handle()};
    }
    bool const suspect = (kind_ == sum && sizeof(T) < 4) ||
                         (is_extremum() && !(std::is_integral_v<T> && std::is_signed_v<T>));
    if (suspect || builtin_type<T>() == MPI_DATATYPE_NULL) return std::nullopt;
    return Operation{builtin_type<T>(), handle()};
  }

  static constexpr std::size_t length() { return 1; }
  void final([[maybe_unused]] T* value) const {
    with_ranking([&]<class Rank>(Rank) { *value = Rank::number(key_in<Rank>(*value)); });
  }

  void init(T* value) const {
    *value = T(kind_ == prod || kind_ == land ? 1.0F : 0.0F);
    if constexpr (std::is_integral_v<T>) {
      if (kind_ == min) *value = std::numeric_limits<T>::max();
      if (kind_ == max) *value = std::numeric_limits<T>::min();
      if (kind_ == band) *value = static_cast<T>(-1);
    } else if constexpr (!is_complex<T>) {
      if (kind_ == min) *value = T(std::numeric_limits<float>::infinity());
      if (kind_ == max) *value = T(-std::numeric_limits<float>::infinity());
    }
    encode(value, 1);
  }

  void join(T* into, T const* from) const {
    if (!sends_keys()) *into = combine(*into, *from);
    with_ranking([&]<class Rank>(Rank) {
      if (Rank::beats(key_in<Rank>(*from), key_in<Rank>(*into))) *into = *from;
    });
  }

 private:
  [[nodiscard]] bool is_extremum() const { return kind_ == min || kind_ == max; }

  /// Calls `work` with the ranking of the keys, if this op sends any.
  template <class Work>
  void with_ranking([[maybe_unused]] Work const& work) const {
    if constexpr (FloatOrDouble<T>) {
      if (kind_ == min) work(Ranking<T, Winner::least>{});
      if (kind_ == max) work(Ranking<T, Winner::greatest>{});
    }
  }

  template <class Rank>
  static auto key_in(T const& value) {
    return std::bit_cast<typename Rank::Key>(value);
  }
  [[nodiscard]] MPI_Op handle() const {
    MPI_Op const handles[] = {MPI_SUM, MPI_PROD, MPI_MIN,  MPI_MAX, MPI_LAND,
                              MPI_LOR, MPI_LXOR, MPI_BAND, MPI_BOR, MPI_BXOR};
    return handles[kind_];
  }

  [[nodiscard]] T combine(T a, T b) const {
    if constexpr (std::is_integral_v<T>) {
      // Unsigned arithmetic wraps, as MPI's does.
      using Bits = std::make_unsigned_t<decltype(+a)>;
      auto const x = static_cast<Bits>(a);  // NOLINT(bugprone-signed-char-misuse)
      auto const y = static_cast<Bits>(b);  // NOLINT(bugprone-signed-char-misuse)
      Bits const results[] = {x + y,  x * y,    a < b ? x : y, a < b ? y : x, x && y,
                              x || y, !x != !y, x & y,         x | y,         x ^ y};
      return static_cast<T>(results[kind_]);
    } else {
      if constexpr (!is_complex<T>) {
        if (kind_ == min) return extreme_of<Winner::least>(a, b);
        if (kind_ == max) return extreme_of<Winner::greatest>(a, b);
      }
      return kind_ == sum ? a + b : a * b;
    }
  }

  Kind kind_ = sum;
};

/// MPI's own datatype and op for an accumulator with these traits, if its state is one integer that
/// MPI can be trusted to merge.
template <class Traits>
std::optional<Operation> native_operation([[maybe_unused]] Call const& call) {
  if constexpr (std::is_integral_v<typename Traits::summand>) {
    return BuiltinOp<typename Traits::summand>(call, MPI_SUM).trusted();
  } else if constexpr (std::is_integral_v<typename Traits::maximand>) {
    return BuiltinOp<typename Traits::maximand>(call, MPI_MAX).trusted();
  } else if constexpr (std::is_integral_v<typename Traits::minimand>) {
    return BuiltinOp<typename Traits::minimand>(call, MPI_MIN).trusted();
  } else {
    return std::nullopt;
  }
}

}  // namespace sumac::detail
