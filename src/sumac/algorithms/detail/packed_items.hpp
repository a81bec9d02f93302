// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A GPU thread that loads one narrow element at a time has too few bytes in flight. So it takes a
// pack of neighbours with a few wide loads.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/base/alignment.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/half.hpp>
#include <sumac/base/unroll.hpp>
#include <sumac/planning/tuning/grid.hpp>
#include <sumac/reduction/accumulator_traits.hpp>
#include <sumac/reduction/invokers.hpp>
#include <type_traits>

namespace sumac::detail {

template <class A, class T>
inline constexpr bool suits_packs =
    (std::is_arithmetic_v<T> || Half<T>) && sizeof(T) <= tuning::Grid::largest_packed_element &&
    !Locating<A> && sizeof(A) <= tuning::Grid::largest_packed_value &&
    accumulator_traits<A>::access == AccessPattern::plain;

/// Contiguous elements as a function from the number of a pack to the `A` of its elements. Packs
/// are aligned, so the first and the last may be partial.
template <class Backend, class A, class T>
class PackedItems {
  static constexpr std::int64_t length = tuning::Grid::pack_bytes / sizeof(T);

  struct [[gnu::may_alias]] alignas(16) Pack {
    std::uint32_t words[tuning::Grid::pack_bytes / 4];
  };

 public:
  PackedItems(T const* data, std::uint64_t count)
      : data_(data),
        count_(static_cast<std::int64_t>(count)),
        lead_(static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(data) % sizeof(Pack) /
                                        sizeof(T))) {}

  [[nodiscard]] std::uint64_t packs() const {
    return count_ == 0 ? 0 : divide_up(lead_ + count_, length);
  }

  KOKKOS_FORCEINLINE_FUNCTION A operator()(std::int64_t number) const {
    std::int64_t const first = number * length - lead_;
    A value{};
    if (first >= 0 && first + length <= count_) {
      using Bits = std::conditional_t<sizeof(T) == 1, std::uint8_t, std::uint16_t>;
      Pack const pack = *reinterpret_cast<Pack const*>(data_ + first);
      auto const item = [&](int k) {
        std::size_t const byte = k * sizeof(T);
        return Kokkos::bit_cast<T>(static_cast<Bits>(pack.words[byte / 4] >> (byte % 4 * 8)));
      };
      if constexpr (TakesBatches<A, T>) {
        accumulator_traits<A>::add_batch(value, first, length, item);
      } else {
        SUMAC_DETAIL_UNROLL()
        for (int k = 0; k < length; ++k) AddReturned<void>::add<Backend>(value, item(k));
      }
    } else {
      SUMAC_DETAIL_UNROLL(1)
      for (std::int64_t i = first < 0 ? 0 : first; i < first + length && i < count_; ++i)
        AddReturned<void>::add<Backend>(value, data_[i]);
    }
    return value;
  }

 private:
  T const* data_;
  std::int64_t count_;
  /// The elements that the first pack lacks.
  std::int64_t lead_;
};

}  // namespace sumac::detail
