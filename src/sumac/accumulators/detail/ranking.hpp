// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The order behind the extrema and TopK. A ranking turns a number into a key; of two keys,
// the one that `beats` the other wins. A NaN beats every number, and -0 orders below +0.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <sumac/base/concepts.hpp>
#include <sumac/base/half.hpp>
#include <type_traits>

namespace sumac::detail {

enum class Winner : std::uint8_t { least, greatest };

template <class T, Winner>
struct Ranking {
  static_assert(
      never<T>,
      "Sumac: the extrema and TopK take an integer type, a half type, float or double. For "
      "another type, write an accumulator or use a Kokkos reducer.");

  // These keep that the only error.
  using Key = int;
  static constexpr Key worst = 0;
  KOKKOS_FUNCTION static Key key(T const&) { return 0; }
  KOKKOS_FUNCTION static Key with_equal_nans(Key) { return 0; }
  KOKKOS_FUNCTION static T number(Key) { return {}; }
  KOKKOS_FUNCTION static bool beats(Key, Key) { return false; }
};

template <std::integral T, Winner winner>
struct Ranking<T, winner> {
  using Key = T;
  static constexpr Key worst =
      winner == Winner::least ? std::numeric_limits<T>::max() : std::numeric_limits<T>::min();

  KOKKOS_FUNCTION static constexpr Key key(T x) { return x; }
  KOKKOS_FUNCTION static constexpr Key with_equal_nans(Key key) { return key; }
  KOKKOS_FUNCTION static constexpr T number(Key key) { return key; }
  KOKKOS_FUNCTION static constexpr bool beats(Key a, Key b) {
    return winner == Winner::least ? a < b : a > b;
  }
};

/// Ranks by bit pattern, which needs no branch, raises no floating-point exception, and is out of
/// the reach of -ffast-math. In sign-magnitude order NaNs lie beyond both infinities; the key
/// rotates that order, so that all of them wrap around to the winning end.
template <class T, Winner winner>
  requires std::is_same_v<T, float> || std::is_same_v<T, double>
struct Ranking<T, winner> {
  using Key = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
  /// The key of the losing infinity.
  static constexpr Key worst = Ranking<Key, winner>::worst;

  KOKKOS_FUNCTION static Key key(T x) {
    return static_cast<Key>(static_cast<Bits>(flip_negative(Kokkos::bit_cast<Key>(x))) + rotation);
  }

  /// Gives all NaNs one key, so that they tie.
  KOKKOS_FUNCTION static constexpr Key with_equal_nans(Key key) {
    return beats(key, weakest_nan) ? weakest_nan : key;
  }

  KOKKOS_FUNCTION static T number(Key key) {
    Key const bits = flip_negative(static_cast<Key>(static_cast<Bits>(key) - rotation));
    return beats(weakest_nan, key) ? Kokkos::bit_cast<T>(bits) : nan;
  }

  KOKKOS_FUNCTION static constexpr bool beats(Key a, Key b) {
    return Ranking<Key, winner>::beats(a, b);
  }

 private:
  using Bits = std::make_unsigned_t<Key>;
  static constexpr T nan = std::numeric_limits<T>::quiet_NaN();
  static constexpr Key magnitude = std::numeric_limits<Key>::max();
  static constexpr Key nans_per_sign = (Key{1} << (std::numeric_limits<T>::digits - 1)) - 1;
  static constexpr auto rotation =
      static_cast<Bits>(winner == Winner::least ? nans_per_sign : -nans_per_sign);
  static constexpr Key weakest_nan = winner == Winner::least
                                         ? -magnitude - 1 + (2 * nans_per_sign - 1)
                                         : magnitude - (2 * nans_per_sign - 1);

  /// Makes signed comparison of the bits agree with the order of the numbers. It undoes itself.
  KOKKOS_FUNCTION static constexpr Key flip_negative(Key bits) {
    return bits ^ ((bits >> (8 * sizeof(Key) - 1)) & magnitude);
  }
};

template <Half T, Winner winner>
struct Ranking<T, winner> : Ranking<float, winner> {
  using Floats = Ranking<float, winner>;

  KOKKOS_FUNCTION static typename Floats::Key key(T x) { return Floats::key(widened(x)); }
  KOKKOS_FUNCTION static T number(typename Floats::Key key) { return T(Floats::number(key)); }
};

/// The order that breaks ties, and the location that loses every tie.
template <class Loc>
struct LocationOrder {
  static_assert(std::is_integral_v<Loc>,
                "Sumac: a location must be an integer or a Kokkos::Array of integers.");
  static constexpr Loc highest = std::numeric_limits<Loc>::max();

  KOKKOS_FUNCTION static constexpr Loc last() { return highest; }
  KOKKOS_FUNCTION static constexpr bool before(Loc a, Loc b) { return a < b; }
};

template <class Index, std::size_t Rank>
struct LocationOrder<Kokkos::Array<Index, Rank>> {
  using Loc = Kokkos::Array<Index, Rank>;

  KOKKOS_FUNCTION static constexpr Loc last() {
    Loc loc{};
    for (std::size_t axis = 0; axis < Rank; ++axis) loc[axis] = LocationOrder<Index>::last();
    return loc;
  }

  KOKKOS_FUNCTION static constexpr bool before(Loc const& a, Loc const& b) {
    bool earlier = false;
    for (std::size_t axis = Rank; axis-- > 0;) {
      earlier = a[axis] == b[axis] ? earlier : a[axis] < b[axis];
    }
    return earlier;
  }
};

}  // namespace sumac::detail
