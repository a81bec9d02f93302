// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/base/float_format.hpp>
#include <sumac/base/unroll.hpp>

namespace sumac::detail {

/// An exact sum that a kernel hands to a functor can store its first few items unconverted, in the
/// memory of its digits:
///
///     word     0    1 2 3       4 5 6       7 8 9       ...   last
///     holds    -    kind a b    kind a b    kind a b          -1
///                   latest                  earliest
///
/// Adding to the digits would use the item's exponent as a subscript, which forces the sum into
/// memory. Here every subscript is a constant, so a compiler can keep the items in registers.
template <FloatOrDouble T, int Words>
struct BufferedItems {
  using Word = std::int64_t;
  using Bits = typename FloatFormat<T>::Bits;

  /// What a place holds: nothing, the item `a`, or the product `a * b`.
  enum Kind : std::uint8_t { vacant, single, product };
  static constexpr int places = 3;
  static constexpr int length = 3 * places;
  /// Not 0: for AMD, Clang 21 takes that word to overlap all others, and keeps the sum in memory.
  static constexpr int first = 1;
  static constexpr int end = first + length;
  static_assert(end < Words);
  static constexpr Word mark = -1;

  struct Item {
    int kind = vacant;
    T a = 0;
    T b = 0;

    template <class Target>
    KOKKOS_FORCEINLINE_FUNCTION void add_to(Target& target) const {
      if (kind == single) target.add(a);
      if (kind == product) target.add_product(a, b);
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION static bool are_in(Word const* sum) { return sum[Words - 1] == mark; }

  /// Makes an empty sum that buffers, whatever the words held.
  KOKKOS_FORCEINLINE_FUNCTION static void begin_in(Word* sum) {
    SUMAC_DETAIL_UNROLL()
    for (int k = first; k < end; ++k) sum[k] = 0;
    sum[Words - 1] = mark;
  }

  /// False if no place is vacant.
  KOKKOS_FORCEINLINE_FUNCTION static bool push(Word* sum, Kind kind, T a, T b) {
    Word* const words = sum + first;
    if (words[length - 3] != vacant) return false;
    SUMAC_DETAIL_UNROLL()
    for (int k = length - 1; k >= 3; --k) words[k] = words[k - 3];
    words[0] = kind;
    words[1] = static_cast<Word>(FloatFormat<T>::bits(a));
    words[2] = static_cast<Word>(FloatFormat<T>::bits(b));
    return true;
  }

  /// Place 0 has the latest item.
  KOKKOS_FORCEINLINE_FUNCTION static Item at(Word const* sum, int place) {
    Word const* const words = sum + first + 3 * place;
    return {static_cast<int>(words[0]), Kokkos::bit_cast<T>(static_cast<Bits>(words[1])),
            Kokkos::bit_cast<T>(static_cast<Bits>(words[2]))};
  }

  template <class Target>
  KOKKOS_FORCEINLINE_FUNCTION static void add_all(Word const* sum, Target const& target) {
    SUMAC_DETAIL_UNROLL(1)
    for (int place = 0; place < places; ++place) at(sum, place).add_to(target);
  }
};

}  // namespace sumac::detail
