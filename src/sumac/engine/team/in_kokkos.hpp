// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A TeamPolicy reduction in Kokkos's own kernel. Kokkos is given a reducer whose `final` delivers
// the value as Sumac's kernels do.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <sumac/backend/selection.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/kokkos_compat.hpp>
#include <sumac/base/team_policy.hpp>
#include <sumac/engine/primitives/result_sink.hpp>
#include <sumac/reduction/combiner.hpp>
#include <type_traits>

namespace sumac::detail {

/// A value padded to whole 4-byte words, since Kokkos's GPU shuffles drop any bytes beyond those.
template <class Value>
struct alignas(std::max<std::size_t>(alignof(Value), 4)) Padded {
  Value value;
};

/// The value as Kokkos holds it. Kokkos aligns values to 64 bytes at most. On the host, where it
/// never moves them, one that needs more lies somewhere within an array of bytes.
template <class Combiner>
struct TeamValue {
  using Value = typename Combiner::value_type;
  static constexpr bool overaligned = alignof(Value) > 64;
  using type = std::conditional_t<overaligned, unsigned char[],
                                  std::conditional_t<Combiner::is_array, Value[], Padded<Value>>>;
  using reference = reference_to<type>;
  using const_reference = reference_to<type const>;

  static unsigned count(Combiner const& combiner) {
    return static_cast<unsigned>(overaligned ? value_bytes(combiner) + alignof(Value)
                                             : combiner.length());
  }

  template <class Held>
  KOKKOS_FORCEINLINE_FUNCTION static auto* address(Held& held) {
    if constexpr (overaligned) {
      return reinterpret_cast<Value*>(
          align_up(reinterpret_cast<std::byte*>(const_cast<unsigned char*>(held)), alignof(Value)));
    } else if constexpr (Combiner::is_array) {
      return held;
    } else {
      return &held.value;
    }
  }
};

/// A combiner as a Kokkos reducer, whose `final` also writes the results to `sink`.
template <class Combiner, class MemorySpace>
struct DeliveringReducer {
  using Held = TeamValue<Combiner>;
  using reducer = DeliveringReducer;
  using value_type = typename Held::type;
  using result_view_type =
      Kokkos::View<std::remove_extent_t<value_type>, MemorySpace, Kokkos::MemoryUnmanaged>;

  Combiner combiner;
  ResultSink<Combiner> sink;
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
    sink.write(combiner, Held::address(value), 0, 1);
  }

  [[nodiscard]] result_view_type view() const {
    return result_view_type(
        reinterpret_cast<typename result_view_type::pointer_type>(unread_result));
  }
  [[nodiscard]] static bool references_scalar() { return false; }
};

/// The user's functor, adapted to the value as Kokkos holds it.
template <class Backend, class Invoker, class Functor, class Combiner>
struct TeamFunctor {
  using value_type = typename TeamValue<Combiner>::type;

  Functor functor;
  unsigned value_count;

  template <class Member>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Member const& team,
                                              typename TeamValue<Combiner>::reference value) const {
    Invoker::template apply<Backend>(
        functor, Combiner::arguments(TeamValue<Combiner>::address(value)), team);
  }

  /// Drops the work tag, which the invoker supplies again.
  template <class Tag, class Member>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Tag, Member const& team,
                                              typename TeamValue<Combiner>::reference value) const {
    (*this)(team, value);
  }

  [[nodiscard]] std::size_t team_shmem_size(int team_size) const {
    return functor_scratch_bytes(functor, team_size);
  }
};

/// Returns `query()`, or 0 if no team size fits. Kokkos then answers 0 on CUDA, throws on HIP, and
/// answers a negative number on SYCL.
template <class Query>
int team_size_or_zero(Query const& query) {
  try {
    return std::max(query(), 0);
  } catch (std::runtime_error const&) {
    return 0;
  }
}

template <class Invoker, class Policy, class Functor, class Combiner>
int largest_team_in_kokkos(Policy const& policy, Functor const& functor, Combiner const& combiner) {
  using Exec = typename Policy::execution_space;
  auto const length = TeamValue<Combiner>::count(combiner);
  return team_size_or_zero([&] {
    return compat::reduction_team_size_max(
        policy, TeamFunctor<backend_for<Exec>, Invoker, Functor, Combiner>{functor, length},
        DeliveringReducer<Combiner, typename Exec::memory_space>{combiner, {}, length, nullptr});
  });
}

/// The league must not be empty: Kokkos would skip `final`, or crash.
template <class Invoker, class Policy, class Functor, class Combiner, class Destinations>
void reduce_league_in_kokkos(Call const& call, Policy const& policy, Functor const& functor,
                             Combiner const& combiner, Destinations const& destinations) {
  using Exec = typename Policy::execution_space;
  using Held = std::remove_extent_t<typename TeamValue<Combiner>::type>;
  Exec const& exec = policy.space();
  launch_and_deliver<KokkosQueue>(
      call, exec, combiner, destinations,
      [&](Workspace<Exec>& workspace, ResultSink<Combiner> const& sink) {
        auto const length = TeamValue<Combiner>::count(combiner);
        std::byte* const spare =
            workspace.reserve(Area::values, length * sizeof(Held), alignof(Held));
        Kokkos::parallel_reduce(
            std::string(Kokkos::Tools::profileLibraryLoaded() ? call.name() : ""), policy,
            TeamFunctor<backend_for<Exec>, Invoker, Functor, Combiner>{functor, length},
            DeliveringReducer<Combiner, typename Exec::memory_space>{combiner, sink, length,
                                                                     spare});
      });
}

}  // namespace sumac::detail
