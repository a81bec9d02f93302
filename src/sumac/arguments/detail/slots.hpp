// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What a result or an element of an output may hold, and how an accumulator is stored in it.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/base/concepts.hpp>
#include <sumac/base/fault.hpp>
#include <sumac/base/half.hpp>
#include <sumac/base/strided.hpp>
#include <sumac/reduction/accumulator_traits.hpp>
#include <sumac/reduction/merge_into.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

/// An element of an output, seen as one that takes a result on top of what it holds.
template <class Out>
struct Merging {
  Out held;
};

template <class Slot>
struct HeldBy : std::type_identity<Slot> {};
template <class Out>
struct HeldBy<Merging<Out>> : std::type_identity<Out> {};

template <class Slot>
using held_by = typename HeldBy<Slot>::type;

template <class Slot>
inline constexpr bool is_merging = !std::is_same_v<held_by<Slot>, Slot>;

template <class A>
using value_of = std::remove_cvref_t<decltype(std::declval<A const&>().value())>;

template <class A>
using summand_of = typename accumulator_traits<A>::summand;

/// Whether an `Out` can take what `A::value()` returns. A plain sum may go into any number of its
/// own kind, since it checks that its total fits.
template <class A, class Out>
concept ReadsAs =
    std::is_same_v<value_of<A>, Out> || (FloatingPoint<value_of<A>> && FloatingPoint<Out>) ||
    (Integer<summand_of<A>> && Integer<Out>) || (is_complex<summand_of<A>> && is_complex<Out>);

/// An array of accumulators is stored element by element, in an array of the same length.
template <class A, class Out>
struct Elementwise {
  using accumulator = A;
  using out = Out;
};

template <class A, class Out, std::size_t N>
struct Elementwise<Kokkos::Array<A, N>, Kokkos::Array<Out, N>> : Elementwise<A, Out> {};

template <class A, class Out, class Each = Elementwise<A, Out>>
concept StoresAs =
    !std::is_const_v<Out> &&
    (std::is_same_v<Out, A> || ReadsAs<typename Each::accumulator, typename Each::out>);

/// Whether a total of integers can start from any `Out`.
template <class A, class Out>
concept KeepsSign =
    !Integer<summand_of<A>> || std::is_signed_v<Out> == std::is_signed_v<summand_of<A>>;

/// Whether an `A` can go on from the `Out` that it was stored as, and lose no bit of that.
template <class A, class Out>
concept ResumesFrom = std::is_same_v<Out, A> ||
                      (accumulator_traits<A>::value_is_item && KeepsSign<A, Out> &&
                       (std::is_same_v<Out, value_of<A>> || sizeof(Out) < sizeof(value_of<A>) ||
                        (!std::is_void_v<summand_of<A>> && sizeof(Out) <= sizeof(A))));

template <class A, class Out>
constexpr bool check_resumes() {
  using Each = Elementwise<A, Out>;
  constexpr bool resumes = ResumesFrom<typename Each::accumulator, typename Each::out>;
  static_assert(resumes,
                "Sumac: into can go on from a stored value only for a sum, a norm, Min or Max "
                "whose type holds that value. Store the accumulator itself.");
  return resumes;
}

/// Whether storing an `A` in a `Slot` can raise an alarm.
template <class A, class Slot, class Each = Elementwise<A, held_by<Slot>>>
inline constexpr bool may_overflow =
    !std::is_same_v<held_by<Slot>, A> &&
    accumulator_traits<typename Each::accumulator>::template may_overflow<typename Each::out>;

/// Marks an output that has no result, as NaN. Any other, and one that is merged into, keeps what
/// it held.
template <class Slot>
KOKKOS_FUNCTION void store_void([[maybe_unused]] Slot& out) {
  [[maybe_unused]] constexpr float nan = Kokkos::Experimental::quiet_NaN_v<float>;
  if constexpr (FloatingPoint<Slot>) {
    out = static_cast<Slot>(nan);
  } else if constexpr (is_complex<Slot>) {
    out = Slot(nan, nan);
  } else if constexpr (is_kokkos_array<Slot>) {
    for (std::size_t k = 0; k != Slot::size(); ++k) store_void(out[k]);
  }
}

/// Gives `out`, which is the slot or lies in it, the value of `total`.
template <class A, class Slot, class Out>
KOKKOS_FORCEINLINE_FUNCTION void store_value([[maybe_unused]] Slot& slot, Out& out, A const& total,
                                             [[maybe_unused]] Alarm const& alarm) {
  if constexpr (may_overflow<A, Slot>) {
    if (Fault const fault = accumulator_traits<A>::template overflow<Out>(total)) [[unlikely]] {
      alarm.raise(fault);
      return store_void(slot);
    }
  }
  out = accumulator_traits<A>::template read<Out>(total);
}

/// Only a store that `may_overflow` needs an alarm. A stored value that is merged into, as opposed
/// to a stored accumulator, counts as one more item.
template <class A, class Slot>
KOKKOS_FORCEINLINE_FUNCTION void store_output(Slot& slot, A const& accumulator,
                                              [[maybe_unused]] Alarm const& alarm = {}) {
  if constexpr (std::is_same_v<Slot, A>) {
    slot = accumulator;
  } else if constexpr (is_kokkos_array<A>) {
    using Each = typename held_by<Slot>::value_type;
    auto* const slots =
        reinterpret_cast<std::conditional_t<is_merging<Slot>, Merging<Each>, Each>*>(&slot);
    for (std::size_t k = 0; k != A::size(); ++k) store_output(slots[k], accumulator[k], alarm);
  } else if constexpr (!is_merging<Slot>) {
    store_value(slot, slot, accumulator, alarm);
  } else if constexpr (std::is_same_v<held_by<Slot>, A>) {
    merge_into(slot.held, accumulator);
  } else {
    A total = accumulator;
    if constexpr (Integer<summand_of<A>>) {
      total.merge(Kokkos::bit_cast<A>(static_cast<summand_of<A>>(slot.held)));
    } else {
      total.add(widened(slot.held));
    }
    store_value(slot, slot.held, total, alarm);
  }
}

/// What a kernel needs to store outputs that a fault may void.
struct OutputGuard {
  Alarm alarm;
  /// The number of items that an earlier kernel of the call has skipped, if that is a fault.
  std::int64_t const* skipped = nullptr;

  /// Whether no output has a result. The one thread that `reports` raises the alarm.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool voids_all(bool reports) const {
    if (skipped == nullptr || *skipped == 0) return false;
    if (reports) alarm.raise({Fault::skipped_items, static_cast<double>(*skipped)});
    return true;
  }

  template <class A, class Slot>
  KOKKOS_FORCEINLINE_FUNCTION void store(Slot& slot, A const& accumulator, bool reports) const {
    if (voids_all(reports)) return store_void(slot);
    store_output(slot, accumulator, alarm);
  }
};

/// The same elements, for a call that merges into them.
template <class Out, std::size_t Rank, bool Dense>
Strided<Merging<Out>, Rank> merging(Strided<Out, Rank, Dense> const& out) {
  return {reinterpret_cast<Merging<Out>*>(out.data), out.extent, out.stride};
}

/// A `final` through which a kernel stores its total in one element of an output, if there is one.
template <class A, class Slot>
struct StoreWhenFinal {
  Slot* slot;
  Alarm alarm;

  KOKKOS_FUNCTION void final(A& total) const {
    if (slot != nullptr) store_output(*slot, total, alarm);
  }
};

}  // namespace sumac::detail
