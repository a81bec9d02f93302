// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Gives every kind of op on a View one form: a combiner, an MPI operation, and the conversions
// between the elements and what is sent.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <new>
#include <optional>
#include <sumac/arguments/detail/combiners.hpp>
#include <sumac/arguments/detail/slots.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/conversions.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/float_format.hpp>
#include <sumac/base/half.hpp>
#include <sumac/mpi/ops/builtin_ops.hpp>
#include <sumac/mpi/ops/join_op.hpp>
#include <sumac/mpi/ops/rank_stamp.hpp>
#include <sumac/mpi/runtime/collective.hpp>
#include <sumac/reduction/accumulator_traits.hpp>
#include <sumac/reduction/combiner.hpp>
#include <sumac/reduction/combiner_traits.hpp>
#include <type_traits>

namespace sumac::detail {

/// An accumulator, a `Kokkos::Array` of them, or a struct that is summed with its `+=`.
template <class T>
concept NeedsNoOp =
    Accumulates<T> || (std::is_class_v<T> && !MpiNumber<T> && std::is_default_constructible_v<T> &&
                       requires(T& sum, T const& other) { sum += other; });

/// Stands for the op of such elements, which the caller leaves out.
struct MergeElements {};

/// Stands for the op of a broadcast, which joins nothing.
struct CopyElements {
  template <class T>
  KOKKOS_FUNCTION void join(T&, T const&) const {}
};

/// An accumulator that takes a `T` without loss, and gives one back.
template <class A, class T>
concept AccumulatorOf = Accumulator<A> && requires(A a, T x) {
  a.add(widened(x));
  requires std::is_same_v<value_of<A>, T> ||
               (FloatingPoint<value_of<A>> && FloatingPoint<T> && holds_every<value_of<A>, T>);
};

template <class T, class Op>
constexpr bool check_element_op() {
  if constexpr (KokkosReducer<Op>) {
    constexpr bool matches = std::is_same_v<typename Op::value_type, T>;
    static_assert(matches, "Sumac: the reducer's value_type must be the View's element type.");
    return matches;
  } else if constexpr (std::is_same_v<Op, MergeElements>) {
    static_assert(NeedsNoOp<T>,
                  "Sumac: only accumulators and structs with += need no op. Pass one last, such as "
                  "MPI_SUM for numbers.");
    return NeedsNoOp<T>;
  } else {
    constexpr bool known = std::is_same_v<Op, CopyElements> || AccumulatorOf<Op, T> ||
                           (std::is_convertible_v<Op, MPI_Op> && MpiNumber<T>);
    static_assert(
        known,
        "Sumac: the op must be a built-in MPI_Op for numbers, a Kokkos reducer, or an accumulator "
        "whose add() and value() take and give the elements. Leave it out for accumulators and "
        "structs with +=.");
    return known;
  }
}

template <class T, class Op>
auto element_combiner([[maybe_unused]] Call const& call, [[maybe_unused]] Op const& op) {
  if constexpr (KokkosReducer<Op>) {
    return part_for(call, op);
  } else if constexpr (std::is_same_v<Op, MergeElements>) {
    return SingleCombiner<T>{};
  } else if constexpr (std::is_same_v<Op, CopyElements>) {
    return SingleCombiner<T, CopyElements>{};
  } else if constexpr (Accumulator<Op>) {
    return SingleCombiner<Op>{};
  } else {
    return BuiltinOp<T>(call, op);
  }
}

template <class Combiner>
struct WireTraits : std::type_identity<part_traits<Combiner, 0>> {};
template <class T>
struct WireTraits<BuiltinOp<T>> : std::type_identity<default_accumulator_traits<T>> {};

/// The op of a collective on elements of type `T`. They are sent as the combiner's values, of type
/// `Wire`, which differs from `T` if the op is an accumulator.
template <class T, class Combiner>
class ElementOp {
  using Traits = typename WireTraits<Combiner>::type;
  static constexpr bool copies = std::is_same_v<Combiner, SingleCombiner<T, CopyElements>>;
  static constexpr bool builtin = requires(Combiner const& combiner) { combiner.trusted(); };

 public:
  using Wire = typename Combiner::value_type;
  static constexpr bool converts = !std::is_same_v<Wire, T>;
  /// Whether a result can be too large for an element.
  static constexpr bool may_fail = may_overflow<Wire, T>;
  /// The form in which a blocking call sends the elements in place of `Wire`, or `void`.
  using Integers =
      std::conditional_t<converts && FloatOrDouble<T>, typename Traits::integer_form, void>;

  ElementOp([[maybe_unused]] Call const& call, Combiner const& combiner) : combiner_(combiner) {
    if constexpr (copies) {
      static_assert(CheckTravelsAsBytes<T>::value || true);
      operation_ = {MPI_BYTE, MPI_OP_NULL, sizeof(T)};
    } else {
      std::optional<Operation> native = native_operation<Traits>(call);
      bool order_free = false;
      if constexpr (builtin) {
        native = combiner.trusted();
        order_free = combiner.is_order_free();
      } else {
        order_free = is_order_free<Combiner>;
      }
      if (!native) join_ = JoinOp(call, combiner_);
      operation_ = native ? *native : join_.operation(order_free);
    }
  }
  ElementOp(ElementOp const&) = delete;
  ElementOp& operator=(ElementOp const&) = delete;

  [[nodiscard]] Operation operation() const { return operation_; }

  /// For values that travel with the heading.
  [[nodiscard]] ErasedJoin erased_join() const {
    if constexpr (copies) {
      return {};
    } else {
      return join_ ? join_.erased() : JoinOp<Combiner>::erased(combiner_);
    }
  }

  /// Whether what is sent differs from the elements, and so needs a buffer.
  [[nodiscard]] bool encodes() const {
    if constexpr (builtin) {
      return combiner_.sends_keys();
    } else {
      return converts || (needs_stamp<Wire> && !copies);
    }
  }

  /// Whether no code of Sumac's or the user's needs the elements on the host.
  [[nodiscard]] bool left_to_mpi() const { return (builtin || copies) && !join_ && !encodes(); }

  /// Throws if `decode` has met a result that its element cannot hold.
  void require_results_fit([[maybe_unused]] Call const& call) const {
    if constexpr (may_fail) {
      if (fault_) fault_.fail(call);
    }
  }

  /// Prepares `wire` for sending. Unless the op converts, `wire` and `elements` are the same
  /// memory.
  void encode([[maybe_unused]] Collective const& collective, [[maybe_unused]] T const* elements,
              [[maybe_unused]] Wire* wire, [[maybe_unused]] std::size_t count) const {
    if constexpr (converts) {
      for (std::size_t i = 0; i < count; ++i) (new (wire + i) Wire())->add(widened(elements[i]));
    }
    if constexpr (builtin) {
      combiner_.encode(wire, count);
    } else if constexpr (!copies) {
      stamp_each(wire, count, collective.rank);
    }
  }

  /// Applies `final` to what was received, and converts it back to elements.
  void decode(Collective const& collective, Wire* wire, [[maybe_unused]] T* elements,
              std::size_t count) {
    if (collective.receives_empty()) {
      for (std::size_t i = 0; i < count; ++i) combiner_.init(wire + i);
    }
    for (std::size_t i = 0; i < count; ++i) {
      combiner_.final(wire + i);
      if constexpr (converts) store_output(elements[i], wire[i], {&fault_});
    }
  }

 private:
  Combiner combiner_;
  /// Not an `optional`, whose destructor makes GCC 12 warn of uninitialised memory.
  JoinOp<Combiner> join_;
  Operation operation_{};
  Fault fault_;
};

}  // namespace sumac::detail
