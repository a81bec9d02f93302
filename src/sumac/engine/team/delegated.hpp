// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A TeamPolicy reduction on a back end whose teams only Kokkos can launch.

#include <Kokkos_Core.hpp>
#include <bit>
#include <cstddef>
#include <string>
#include <sumac/arguments/detail/results.hpp>
#include <sumac/backend/kokkos_limits.hpp>
#include <sumac/backend/selection.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/team_policy.hpp>
#include <sumac/engine/team/in_kokkos.hpp>
#include <sumac/engine/team/in_turns.hpp>
#include <sumac/planning/kokkos_model.hpp>
#include <sumac/planning/tuning/memory.hpp>
#include <sumac/planning/tuning/teams.hpp>
#include <type_traits>

namespace sumac::detail {

/// A league that runs in Kokkos's own reduction kernel where that takes the value and the team size
/// (in_kokkos.hpp), and otherwise has its teams take turns (in_turns.hpp).
template <class Invoker, class Policy, class Functor, class Combiner>
class DelegatedLeague {
  using Exec = typename Policy::execution_space;
  using Value = typename Combiner::value_type;
  using InTurn = TeamInTurn<backend_for<Exec>, Invoker, Functor, Combiner>;
  static constexpr bool on_host = runs_on_host<Exec>;

  /// Kokkos destroys no value.
  static constexpr bool suits_kokkos =
      !has_destructor<Value> &&
      (on_host ||
       (!Combiner::is_array && sizeof(Value) <= tuning::Teams::largest_kokkos_team_value &&
        alignof(Value) <= 16));

 public:
  DelegatedLeague(Call const& call, Policy const& policy, Functor const& functor,
                  Combiner const& combiner, TeamRequest const& request)
      : call_(call),
        policy_(policy),
        functor_(functor),
        combiner_(combiner),
        limits_(kokkos_limits(policy.space())),
        request_(request),
        largest_team_(team_size_max()) {}

  [[nodiscard]] LimitViolation violation_at(int team_size) const {
    return plain_team_violation(limits_, request_, team_size, largest_team_);
  }
  [[nodiscard]] int size_bound() const { return largest_team_; }

  [[nodiscard]] int automatic_size() const {
    int size = team_size_or_zero([this] {
      return policy_.team_size_recommended(InTurn{functor_, combiner_}, Kokkos::ParallelForTag{});
    });
    while (size > 1 && (violation_at(size) ||
                        turns(size, 1).workspace_bytes > tuning::Memory::workspace_bytes / 2))
      size /= 2;
    return size;
  }

  [[nodiscard]] std::string describe(int team_size) const {
    if (runs_in_kokkos(team_size)) return text("Kokkos's kernel at team size ", team_size);
    return text("teams of size ", team_size, " take turns with values in ",
                turns(team_size, policy_.league_size()).workspace_bytes, " bytes of workspace");
  }

  template <class Destinations>
  void run(int team_size, Destinations const& destinations) const {
    if (team_size != policy_.team_size())
      return run_under(with_team_size(policy_, team_size), destinations);
    run_under(policy_, destinations);
  }

 private:
  template <class Destinations>
  void run_under(Policy const& policy, Destinations const& destinations) const {
    if constexpr (suits_kokkos) {
      if (runs_in_kokkos(policy.team_size()))
        return reduce_league_in_kokkos<Invoker>(call_, policy, functor_, combiner_, destinations);
    }
    reduce_league_in_turns<Invoker>(call_, policy, functor_, combiner_, destinations);
  }

  [[nodiscard]] bool runs_in_kokkos([[maybe_unused]] int team_size) const {
    if constexpr (suits_kokkos) {
      // SYCL's reduction kernel would round any other size without a word.
      bool const keeps_size =
          can_access<Exec, Kokkos::HostSpace> ||
          (team_size > 1 && std::has_single_bit(static_cast<unsigned>(team_size)));
      return policy_.league_size() > 0 && keeps_size &&
             (on_host ||
              team_size <= largest_team_in_kokkos<Invoker>(policy_, functor_, combiner_));
    } else {
      return false;
    }
  }

  [[nodiscard]] int team_size_max() const {
    if constexpr (on_host) {
      // The host ignores the functor, so it need not be copied.
      return policy_.team_size_max(NoMembers{}, Kokkos::ParallelForTag{});
    } else {
      return team_size_or_zero([this] {
        return policy_.team_size_max(InTurn{functor_, combiner_}, Kokkos::ParallelForTag{});
      });
    }
  }

  [[nodiscard]] TurnPlan turns(int team_size, int league_size) const {
    return plan_turns(shape_of_value(combiner_), league_size, team_size, request_.vector_length);
  }

  Call const& call_;
  Policy const& policy_;
  Functor const& functor_;
  Combiner const& combiner_;
  KokkosLimits limits_;
  TeamRequest request_;
  int largest_team_;
};

}  // namespace sumac::detail
