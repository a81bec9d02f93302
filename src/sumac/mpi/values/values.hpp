// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Sends one value, made of any mix of accumulators and reducers, through a collective.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/destinations.hpp>
#include <sumac/arguments/detail/marks.hpp>
#include <sumac/arguments/detail/results.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/tuple.hpp>
#include <sumac/mpi/agreement/agreement.hpp>
#include <sumac/mpi/ops/join_op.hpp>
#include <sumac/mpi/ops/rank_stamp.hpp>
#include <sumac/mpi/request.hpp>
#include <sumac/mpi/runtime/collective.hpp>
#include <sumac/mpi/values/short_values.hpp>
#include <sumac/reduction/combiner_traits.hpp>
#include <type_traits>
#include <typeinfo>
#include <utility>

namespace sumac::detail {

/// Tells each accumulator in `value` that asks for it which rank it is on.
template <class Combiner, std::size_t... Is>
void stamp_rank(Combiner const& combiner, typename Combiner::value_type* value, int rank,
                std::index_sequence<Is...>) {
  (stamp_each(Combiner::template slice<Is>(value), combiner.length(), rank), ...);
}

/// The type that ranks must agree on. It names reducers, but not the functor, which may differ.
template <class Combiner>
struct Compared : std::type_identity<Combiner> {};
template <class Value, class Owner, class Tag>
  requires(!KokkosReducer<Owner>)
struct Compared<SingleCombiner<Value, Owner, Tag>> : std::type_identity<SingleCombiner<Value>> {};

/// A reduction's value on its way through MPI. It is a copy, so the caller's results change only
/// once the collective has succeeded.
template <class Described>
class TravellingValue {
  using Combiner = decltype(Described::combiner);
  using Short = ShortValue<Combiner>;

 public:
  TravellingValue(Call const& call, Described const& reduction)
      : reduction_(reduction), op_(call, reduction.combiner) {}

  [[nodiscard]] auto* value() const { return op_.spare_value(0); }

  /// Has `fill(reduction, value)` write this rank's contribution, and returns that.
  template <class Fill>
  Payload prepare(Collective const& collective, Agreement& agreement, Fill const& fill) const {
    Combiner const& combiner = reduction_.combiner;
    agreement.expect(
        1, tries_short(collective, agreement) ? Short::bytes(combiner) : value_bytes(combiner));
    agreement.require_same_type<typename Compared<Combiner>::type>();
    agreement.require_same_count(combiner.length());
    agreement.claim(Claim::order_free, is_order_free<Combiner>);
    agreement.will_store<typename Combiner::value_type>(reduction_.destinations);
    fill(reduction_, value());
    if (collective.pattern != Pattern::broadcast)
      stamp_rank(combiner, value(), collective.rank, typename Combiner::part_indices{});
    return payload_of(collective, op_);
  }

  /// For a non-blocking call, which cannot know how the other ranks' functors join.
  [[nodiscard]] Operation operation() const { return op_.operation(false); }

  /// Prepares, and runs a blocking collective.
  template <class Fill>
  void exchange(Collective const& collective, Agreement& agreement, Fill const& fill) const {
    prepare(collective, agreement, fill);
    auto const send = [&](auto const& op) {
      Payload const payload = payload_of(collective, op);
      if (agreement.carries_values()) return agreement.confirm(&payload);
      agreement.confirm();
      check_mpi(collective.call, collective.run(payload.from, payload.to, 1,
                                                op.operation(agreement.allows_any_order())));
    };
    if constexpr (Short::pays) {
      if (tries_short(collective, agreement) &&
          Short::merge(collective.call, reduction_.combiner, value(), send))
        return;
    }
    send(op_);
  }

  /// Applies `final` to what was received, and stores it in the caller's results.
  template <class Exec>
  void deliver(Collective const& collective, Exec const& exec) const {
    if (!collective.receives()) return;
    if (collective.receives_empty()) reduction_.combiner.init(value());
    if (collective.pattern != Pattern::broadcast) reduction_.combiner.final(value());
    reduction_.destinations.store(collective.call, exec, reduction_.combiner, value());
  }

 private:
  /// All ranks must see the total, and be there to send it again. They do see it beside the
  /// heading.
  [[nodiscard]] bool tries_short(Collective const& collective, Agreement const& agreement) const {
    return Short::pays && collective.blocking &&
           (collective.pattern == Pattern::allreduce ||
            agreement.would_fit(1, Short::bytes(reduction_.combiner)));
  }

  template <class Op>
  static Payload payload_of(Collective const& collective, Op const& op) {
    Payload payload = op.payload();
    payload.from = collective.sendable(payload.from, op.spare_value(1), payload.value_bytes);
    return payload;
  }

  Described const& reduction_;
  JoinOp<Combiner> op_;
};

/// A whole blocking collective on one value.
template <class Exec, class Described, class Fill>
void exchange_value(Collective const& collective, Agreement& agreement, Exec const& exec,
                    Described const& reduction, Fill const& fill) {
  TravellingValue const travelling(collective.call, reduction);
  travelling.exchange(collective, agreement, fill);
  travelling.deliver(collective, exec);
}

/// What a request keeps of a result: a copy of a View or a reducer, which keeps its memory alive,
/// and otherwise nothing.
template <class Result>
auto keepsake([[maybe_unused]] Call const& call, [[maybe_unused]] Result const& result) {
  if constexpr (Handle<Result>) {
    return detail::plain_view<Kokkos::DefaultExecutionSpace>(call, result);
  } else if constexpr (KokkosReducer<Result>) {
    return result;
  } else {
    return NoMembers{};
  }
}

template <class Exec, class Described, class Kept>
struct PendingValue final : Pending {
  PendingValue(Call const& call, Exec const& exec, Described const& reduction, Kept const& kept)
      : exec(exec), reduction(reduction), kept(kept), travelling(call, this->reduction) {}

  [[nodiscard]] bool needs_kokkos() const override { return !std::is_same_v<Exec, NoInstance>; }
  void finish(Collective const& collective) override { travelling.deliver(collective, exec); }
  [[nodiscard]] Operation operation() const { return travelling.operation(); }

  Payload payload;
  Exec exec;
  Described reduction;
  Kept kept;
  TravellingValue<Described> travelling;
};

/// Starts a non-blocking collective on one value.
template <class Exec, class Described, class Fill, class... Results>
void post_value(Collective const& collective, Agreement& agreement, Exec const& exec,
                Described const& reduction, Fill const& fill, Results const&... results) {
  using Kept = Tuple<decltype(keepsake(collective.call, target_of(results)))...>;
  using State = PendingValue<Exec, Described, Kept>;
  agreement.start<State>(
      [&](State const& state) { return state.travelling.prepare(collective, agreement, fill); },
      collective.call, exec, reduction, Kept{{keepsake(collective.call, target_of(results))}...});
}

/// Runs or starts the collective on host values, within one that has been entered.
template <bool blocking, class... Results>
void exchange_host_values(Collective const& collective, Agreement& agreement, Results&... results) {
  auto const reduction = describe<Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>>(
      collective.call, NoMembers{}, results...);
  auto const load = [](auto const& from, auto* value) {
    from.destinations.load(from.combiner, value);
  };
  if constexpr (blocking) {
    exchange_value(collective, agreement, NoInstance{}, reduction, load);
  } else {
    post_value(collective, agreement, NoInstance{}, reduction, load, results...);
  }
}

}  // namespace sumac::detail
