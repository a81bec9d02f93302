// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <string>
#include <sumac/algorithms/parallel_reduce.hpp>
#include <sumac/backend/allocation.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/kokkos_compat.hpp>
#include <sumac/planning/tuning/teams.hpp>
#include <sumac/reduction/accumulator_traits.hpp>
#include <sumac/teams/detail/collector_slots.hpp>
#include <sumac/teams/team_reduce.hpp>
#include <type_traits>
#include <utility>

namespace sumac {

/// Gathers accumulators from the teams of any kernel, a `parallel_for` included. Capture it by
/// value. Teams arrive in no fixed order, so a floating-point sum may differ in its last bits.
template <class A, class Exec = Kokkos::DefaultExecutionSpace>
class Collector {
  static_assert(detail::check_accumulator<A>() || true);
  using Slot = detail::CollectorSlot<A>;
  static constexpr std::size_t slots = detail::tuning::Teams::collector_slots(sizeof(A));

 public:
  /// Allocates an empty collector, or throws `sumac::Error`. The kernels that contribute must run
  /// on `exec`.
  explicit Collector(std::string const& label = "sumac::Collector", Exec const& exec = Exec())
      : exec_(exec),
        slots_(detail::allocating({"sumac::Collector", label}, slots * sizeof(Slot), "device", [&] {
          return Kokkos::View<Slot*, Exec>(Kokkos::view_alloc(exec, label), slots);
        })) {}

  /// Merges in each thread's accumulator. Every thread of the team calls it, as for `team_reduce`;
  /// those with `!active` contribute nothing.
  template <class Member, class Flag = bool>
  KOKKOS_FORCEINLINE_FUNCTION void contribute(Member const& team, A const& mine,
                                              Flag active = true) const {
    static_assert(std::is_same_v<typename Member::execution_space, Exec>,
                  "Sumac: the Collector is for another execution space. Name the policy's as its "
                  "second template argument.");
    A total{};
    detail::copy_in_kernel(total, mine);
    team_reduce(team, total, active);
    Kokkos::single(Kokkos::PerTeam(team),
                   [&] { slots_(detail::slot_for<Slot>(team) % slots).merge(total); });
  }

  /// Moves all contributions so far into `result`, which is any result of `parallel_reduce`. It
  /// waits as that call does, and so not for a device View.
  template <class Result>
  void collect(Result&& result) const {
    auto const all = detail::compat::range_policy(exec_, 0, slots_.extent_int(0));
    sumac::parallel_reduce(Kokkos::Tools::profileLibraryLoaded() ? slots_.label() : std::string(),
                           all, detail::DrainSlots<A, Exec>{slots_}, std::forward<Result>(result));
  }

  /// Waits for the instance, returns all contributions so far, and empties the collector.
  [[nodiscard]] A collect() const {
    A total{};
    collect(total);
    return total;
  }

 private:
  Exec exec_;
  Kokkos::View<Slot*, Exec> slots_;
};

}  // namespace sumac
