// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>
#include <sumac/accumulators/detail/sum_total.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/conversions.hpp>
#include <sumac/base/fault.hpp>
#include <sumac/reduction/accumulator_traits.hpp>
#include <type_traits>

namespace sumac {

/// A plain sum of any type that `Kokkos::Sum` takes. Halves and floats total in double, and
/// integers of under 64 bits in 64, so that the sum neither stalls nor wraps.
template <class T>
class Sum {
  using Total = detail::total_of<T>;
  using Reading = detail::reading_of<T>;
  static_assert(std::is_trivially_destructible_v<T>,
                "Sumac: a Sum is copied as bytes, so its type must own nothing. Reduce such a "
                "value with parallel_reduce on the host.");

 public:
  using guarded_as = Sum;

  template <detail::ItemFor<Total> Item = Total>
  KOKKOS_FORCEINLINE_FUNCTION constexpr void add(Item const& x) {
    static_assert(detail::CheckItem<Item, detail::sums_items<T, Item>>::value);
    if constexpr (std::is_same_v<Item, Total>) {
      total_ += x;
    } else {
      total_ += detail::item_as<Total>(x);
    }
  }

  KOKKOS_FUNCTION constexpr void merge(Sum const& other) { total_ += other.total_; }

  template <detail::ItemFor<Total> Item = Total>
  KOKKOS_FORCEINLINE_FUNCTION constexpr Sum& operator+=(Item const& x) {
    add(x);
    return *this;
  }

  /// A template, so that it does not slice a derived class.
  template <std::same_as<Sum> Other>
  KOKKOS_FUNCTION constexpr Sum& operator+=(Other const& other) {
    merge(other);
    return *this;
  }

  template <detail::ItemFor<Total> Item = Total>
    requires(!std::is_same_v<T, bool>)
  KOKKOS_FORCEINLINE_FUNCTION constexpr Sum& operator-=(Item const& x) {
    static_assert(detail::CheckItem<Item, detail::sums_items<T, Item>>::value);
    total_ -= detail::item_as<Total>(x);
    return *this;
  }

  template <std::same_as<Sum> Other>
    requires(!std::is_same_v<T, bool>)
  KOKKOS_FUNCTION constexpr Sum& operator-=(Other const& other) {
    total_ -= other.total_;
    return *this;
  }

  /// A total that `T` cannot hold throws `sumac::Error`, or aborts on a device.
  [[nodiscard]] KOKKOS_FUNCTION constexpr T value() const {
    if constexpr (detail::may_exceed<Reading, T>) {
      if (detail::Fault const fault = detail::overflow_of<T>(static_cast<Reading>(total_)))
        refuse(fault);
    }
    return static_cast<T>(total_);
  }

 private:
  friend detail::accumulator_traits<Sum>;

  KOKKOS_FUNCTION static void refuse([[maybe_unused]] detail::Fault const& fault) {
    KOKKOS_IF_ON_HOST((fault.fail({"sumac::Sum::value", {}});))
    KOKKOS_IF_ON_DEVICE((Kokkos::abort("Sumac: the total of a Sum does not fit its type");))
  }

  Total total_ = detail::zero<Total>();
};

template <class T>
inline constexpr bool detail::needs_no_trivial_copy<Sum<T>> = true;

template <class T>
struct detail::accumulator_traits<Sum<T>> : default_accumulator_traits<Sum<T>> {
  static constexpr bool order_free = std::is_integral_v<T>;
  static constexpr bool value_is_item = true;
  using summand = total_of<T>;

  /// Short integers go through 32 bits, of which vector units and GPUs add twice as many at once.
  template <class Items, class Item = std::invoke_result_t<Items const&, int>>
    requires(Integer<T> && Integer<Item> && sizeof(Item) <= 2)
  KOKKOS_FORCEINLINE_FUNCTION static void add_batch(Sum<T>& sum, std::int64_t, int count,
                                                    Items const& items) {
    std::int32_t part = 0;
    for (int k = 0; k < count; ++k) part += items(k);
    sum.add(part);
  }

  template <class Out>
  static constexpr bool may_overflow = may_exceed<reading_of<T>, Out>;

  template <class Out>
  KOKKOS_FORCEINLINE_FUNCTION static Fault overflow(Sum<T> const& sum) {
    return overflow_of<Out>(static_cast<reading_of<T>>(sum.total_));
  }

  template <class Out>
  KOKKOS_FORCEINLINE_FUNCTION static Out read(Sum<T> const& sum) {
    return static_cast<Out>(sum.total_);
  }
};

}  // namespace sumac
