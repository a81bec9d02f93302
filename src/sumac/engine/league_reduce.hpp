#pragma once

// Reductions under a TeamPolicy run in Kokkos's kernel. Kokkos is given a reducer whose `final`
// delivers the value as Sumac's own kernels do.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <string>
#include <sumac/core/combiner.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/kokkos_compat.hpp>
#include <sumac/core/profiling.hpp>
#include <sumac/device/backend.hpp>
#include <sumac/device/workspace.hpp>
#include <sumac/engine/delivery.hpp>
#include <type_traits>

namespace sumac::detail {

/// The value as Kokkos holds it. Its CUDA shuffles move whole 4-byte words, and drop the rest.
template <class C>
struct TeamValue {
  using Value = typename C::value_type;
  struct alignas(std::max<std::size_t>(alignof(Value), 4)) Padded {
    Value value;
  };

  using type = std::conditional_t<C::is_array, Value[], Padded>;
  using reference = reference_to<type>;
  using const_reference = reference_to<type const>;

  template <class Held>
  KOKKOS_FORCEINLINE_FUNCTION static auto* address(Held& held) {
    if constexpr (C::is_array) {
      return held;
    } else {
      return &held.value;
    }
  }
};

template <class C, class MemorySpace>
struct DeliveringReducer {
  using Held = TeamValue<C>;
  using reducer = DeliveringReducer;
  using value_type = typename Held::type;
  using result_view_type =
      Kokkos::View<std::remove_extent_t<value_type>, MemorySpace, Kokkos::MemoryUnmanaged>;

  C combiner;
  Delivery<C> delivery;
  unsigned value_count;
  /// Takes Kokkos's own copy of the result. Given no device memory for that, Kokkos fences.
  std::byte* unread_result;

  KOKKOS_FUNCTION void init(typename Held::reference value) const {
    combiner.init(Held::address(value));
  }

  KOKKOS_FUNCTION void join(typename Held::reference into,
                            typename Held::const_reference from) const {
    combiner.join(Held::address(into), Held::address(from));
  }

  KOKKOS_FUNCTION void final(typename Held::reference value) const {
    combiner.final(Held::address(value));
    delivery.write(combiner, Held::address(value), 0, 1);
  }

  [[nodiscard]] result_view_type view() const {
    return result_view_type(
        reinterpret_cast<typename result_view_type::pointer_type>(unread_result));
  }
  [[nodiscard]] static bool references_scalar() { return false; }
};

template <class Device, class Feed, class Functor, class C>
struct TeamFunctor {
  using value_type = typename TeamValue<C>::type;

  Functor functor;
  unsigned value_count;

  template <class Member>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Member const& team,
                                              typename TeamValue<C>::reference value) const {
    Feed::template apply<Device>(functor, C::arguments(TeamValue<C>::address(value)), team);
  }

  /// The feed supplies the work tag again.
  template <class Tag, class Member>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Tag, Member const& team,
                                              typename TeamValue<C>::reference value) const {
    (*this)(team, value);
  }

  [[nodiscard]] std::size_t team_shmem_size([[maybe_unused]] int team_size) const {
    if constexpr (requires { functor.team_shmem_size(team_size); }) {
      return functor.team_shmem_size(team_size);
    } else if constexpr (requires { functor.shmem_size(team_size); }) {
      return functor.shmem_size(team_size);
    } else {
      return 0;
    }
  }
};

/// Stands in for an empty league, for which Kokkos skips `final` or crashes.
template <class C>
struct DeliverEmpty {
  C combiner;
  Delivery<C> delivery;
  typename C::value_type* value;

  KOKKOS_FUNCTION void operator()(int) const {
    combiner.init(value);
    combiner.final(value);
    delivery.write(combiner, value, 0, 1);
  }
};

template <class Feed, class P, class Functor, class C, class D>
void reduce_teams(Call const& call, P const& policy, Functor const& functor, C const& combiner,
                  D const& destinations) {
  using Exec = typename P::execution_space;
  using Value = typename C::value_type;
  Exec const& exec = policy.space();
  auto const workspace = borrow_workspace(exec);
  auto const delivery = prepare_delivery(exec, *workspace, combiner, destinations);

  using Padded = typename TeamValue<C>::Padded;
  std::byte* const spare =
      workspace->values.reserve(exec, combiner.length() * sizeof(Padded), alignof(Padded));

  if (policy.league_size() == 0) {
    KernelEvent const event(call.name(), exec);

    compat::unreported_parallel_for(
        Kokkos::RangePolicy<Exec>(exec, 0, 1),
        DeliverEmpty<C>{combiner, delivery, reinterpret_cast<Value*>(spare)});
  } else {
    auto const length = static_cast<unsigned>(combiner.length());
    Kokkos::parallel_reduce(
        std::string(Kokkos::Tools::profileLibraryLoaded() ? call.name() : ""), policy,
        TeamFunctor<Backend<Exec>, Feed, Functor, C>{functor, length},
        DeliveringReducer<C, typename Exec::memory_space>{combiner, delivery, length, spare});
  }
  if (delivery.mailbox != nullptr) {
    fence(exec);
    destinations.store_rest(exec, combiner, delivery.mailbox);
  }
}

}  // namespace sumac::detail
