// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// One failed check, in a form that a device can write and that means the same in every process.

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <sumac/base/unroll.hpp>
#include <type_traits>

namespace sumac::detail {

/// Text of fewer than `Size` bytes, padded with zeros. Three dots show where it was cut.
template <int Size>
struct FixedText {
  char bytes[Size];

  KOKKOS_FUNCTION void keep_start(char const* text) {
    int length = length_of(text, Size);
    bool const cut = length == Size;
    if (cut) length = Size - 1 - dots;
    while (cut && length > 0 && continues_character(text[length])) --length;
    SUMAC_DETAIL_UNROLL(1)
    for (int i = 0; i < Size; ++i)
      bytes[i] = i < length ? text[i] : (cut && i < length + dots ? '.' : '\0');
  }

  KOKKOS_FUNCTION void keep_end(char const* text) {
    int const length = length_of(text, 1 << 16);
    if (length < Size) return keep_start(text);
    int first = length - (Size - 1 - dots);
    while (continues_character(text[first])) ++first;
    SUMAC_DETAIL_UNROLL(1)
    for (int i = 0, from = first - dots; i < Size; ++i, ++from)
      bytes[i] = i < dots ? '.' : (from < length ? text[from] : '\0');
  }

  /// Negative if this text sorts first, and 0 if they are equal.
  [[nodiscard]] KOKKOS_FUNCTION int compare(FixedText const& other) const {
    int i = 0;
    SUMAC_DETAIL_UNROLL(1)
    while (bytes[i] == other.bytes[i] && bytes[i] != '\0' && i + 1 < Size) ++i;
    return static_cast<unsigned char>(bytes[i]) - static_cast<unsigned char>(other.bytes[i]);
  }

 private:
  static constexpr int dots = 3;

  /// Whether a byte continues a UTF-8 character, so that text must not be cut before it.
  KOKKOS_FUNCTION static bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

  KOKKOS_FUNCTION static int length_of(char const* text, int most) {
    int length = 0;
    SUMAC_DETAIL_UNROLL(1)
    while (text != nullptr && length < most && text[length] != '\0') ++length;
    return length;
  }
};

/// Where a check stands in the source, and what it says.
struct CheckSite {
  FixedText<128> message;
  FixedText<84> file;
  std::int32_t line;

  [[nodiscard]] KOKKOS_FUNCTION int compare(CheckSite const& other) const {
    if (int const order = file.compare(other.file); order != 0) return order;
    if (line != other.line) return line < other.line ? -1 : 1;
    return message.compare(other.message);
  }
};

/// The index that a check is given: an integer, a `Kokkos::Array`, or integers in braces.
struct CheckIndex {
  static constexpr int most_dimensions = 8;

  template <class... Integers>
  KOKKOS_FORCEINLINE_FUNCTION CheckIndex(Integers... indices)
      : coordinates{static_cast<std::int64_t>(indices)...}, dimensions(sizeof...(Integers)) {
    static_assert(sizeof...(Integers) >= 1 && sizeof...(Integers) <= most_dimensions &&
                      (std::is_integral_v<Integers> && ...),
                  "Sumac: the index of a check comes after its condition, and is an integer, or up "
                  "to 8 of them in braces or a Kokkos::Array.");
  }

  template <std::integral Integer, std::size_t N>
    requires(N >= 1 && N <= most_dimensions)
  KOKKOS_FORCEINLINE_FUNCTION CheckIndex(Kokkos::Array<Integer, N> indices)
      : coordinates{}, dimensions(N) {
    for (std::size_t d = 0; d < N; ++d) coordinates[d] = static_cast<std::int64_t>(indices[d]);
  }

  std::int64_t coordinates[most_dimensions];
  int dimensions;
};

/// The arguments of a check that has just failed.
struct FailedCheck {
  static constexpr int most_values = 4;

  CheckIndex index;
  char const* message;
  char const* file;
  int line;
  int value_count;
  double values[most_values];
};

/// A `FailedCheck` with its text copied in, so that it can leave the device and the process.
struct FailureRecord {
  static constexpr int no_rank = -1;

  std::int64_t index[CheckIndex::most_dimensions];
  /// The bits of doubles, which order NaNs too.
  std::uint64_t values[FailedCheck::most_values];
  std::int32_t rank;
  std::int16_t dimensions;
  std::int16_t value_count;
  CheckSite site;

  KOKKOS_FUNCTION void fill(FailedCheck const& check) {
    SUMAC_DETAIL_UNROLL(1)
    for (int d = 0; d < CheckIndex::most_dimensions; ++d) index[d] = check.index.coordinates[d];
    SUMAC_DETAIL_UNROLL(1)
    for (int k = 0; k < FailedCheck::most_values; ++k)
      values[k] = Kokkos::bit_cast<std::uint64_t>(check.values[k]);
    rank = no_rank;
    dimensions = static_cast<std::int16_t>(check.index.dimensions);
    value_count = static_cast<std::int16_t>(check.value_count);
    site.message.keep_start(check.message);
    site.file.keep_end(check.file);
    site.line = check.line;
  }

  /// A total order, so that the first failure does not depend on who met it first.
  [[nodiscard]] KOKKOS_FUNCTION bool precedes(FailureRecord const& other) const {
    SUMAC_DETAIL_UNROLL(1)
    for (int d = 0; d < dimensions && d < other.dimensions; ++d) {
      if (index[d] != other.index[d]) return index[d] < other.index[d];
    }
    if (dimensions != other.dimensions) return dimensions < other.dimensions;
    if (rank != other.rank) return rank < other.rank;
    if (int const order = site.compare(other.site); order != 0) return order < 0;
    SUMAC_DETAIL_UNROLL(1)
    for (int k = 0; k < FailedCheck::most_values; ++k) {
      if (values[k] != other.values[k]) return values[k] < other.values[k];
    }
    return value_count < other.value_count;
  }

  /// Copies a word at a time. One assignment would need so many registers that it would slow the
  /// user's kernel.
  KOKKOS_FUNCTION void copy_from(FailureRecord const& other) {
    SUMAC_DETAIL_UNROLL(1)
    for (std::size_t offset = 0; offset < sizeof other; offset += 4) {
      memcpy(reinterpret_cast<char*>(this) + offset, reinterpret_cast<char const*>(&other) + offset,
             4);
    }
  }
};

}  // namespace sumac::detail
