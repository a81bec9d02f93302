// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Sends a value with its accumulators in their `short_form`, since a short message arrives sooner.
// If the total does not fit those forms, every rank learns that from the same bytes, and the caller
// sends the whole value after all. Only the results' types choose the message, since ranks may
// differ in their functors, and in which of a process's libraries made the earlier calls.

#include <cstddef>
#include <cstring>
#include <new>
#include <sumac/base/concepts.hpp>
#include <sumac/base/tuple.hpp>
#include <sumac/mpi/ops/join_op.hpp>
#include <sumac/reduction/accumulator_traits.hpp>
#include <sumac/reduction/combiner.hpp>
#include <sumac/reduction/combiner_traits.hpp>
#include <sumac/reduction/working_forms.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

template <class Part, class Owner = decltype(Part::owner)>
using short_form_of =
    std::conditional_t<KokkosReducer<Owner> && !is_transparent<Owner>, void,
                       typename accumulator_traits<typename Part::value_type>::short_form>;

/// How one of a reduction's results travels in a short value: in its short form, if it has one.
template <class Part, class Form = short_form_of<Part>>
struct ShortPart {
  using Whole = typename Part::value_type;
  using Combiner = SingleCombiner<std::conditional_t<Part::is_array, Form[], Form>>;
  static_assert(ShortForm<Form, Whole>);

  static Combiner combiner(Part const& part) { return {{}, part.length()}; }
  static void shorten(Whole const& whole, Form* form) {
    new (form) Form(whole);
    // A functor's own `join` needs the whole values.
    if constexpr (!PartTraits<Part>::joins_as_itself) form->give_up();
  }
  static bool is_complete(Form const& form) { return form.is_complete(); }
  static void restore(Form const& form, Whole* whole) { form.restore(*whole); }
};

template <class Part>
struct ShortPart<Part, void> {
  using Whole = typename Part::value_type;
  using Combiner = Part;

  static Part combiner(Part const& part) { return part; }
  static void shorten(Whole const& whole, Whole* copy) { restore(whole, copy); }
  static bool is_complete(Whole const&) { return true; }
  static void restore(Whole const& copy, Whole* whole) {
    std::memcpy(static_cast<void*>(whole), static_cast<void const*>(&copy), sizeof(Whole));
  }
};

template <class Combiner, class Parts = typename Combiner::part_indices>
class ShortValue;

template <class Whole, std::size_t... Is>
class ShortValue<Whole, std::index_sequence<Is...>> {
  template <std::size_t I>
  using Part = ShortPart<part_of<Whole, I>>;
  using Joins =
      std::conditional_t<sizeof...(Is) == 1, typename Part<0>::Combiner,
                         FusedCombiner<std::index_sequence<Is...>, typename Part<Is>::Combiner...>>;
  using Value = typename Whole::value_type;

 public:
  /// A smaller saving would not pay for the calls that must be repeated.
  static constexpr bool pays = 2 * sizeof(typename Joins::value_type) <= sizeof(Value);

  static std::size_t bytes(Whole const& whole) { return value_bytes(joins_of(whole)); }

  /// Merges `value` over the ranks, or returns false on all of them and leaves it as it is.
  /// `send(op)` makes the collective on the op's first spare value, and gives all ranks its result.
  template <class Send>
  static bool merge(Call const& call, Whole const& whole, Value* value, Send const& send) {
    Joins const joins = joins_of(whole);
    JoinOp const op(call, joins);
    auto* const sent = op.spare_value(0);
    for (std::size_t k = 0; k < whole.length(); ++k) {
      (Part<Is>::shorten(Whole::template slice<Is>(value)[k], Joins::template slice<Is>(sent) + k),
       ...);
    }
    send(op);
    for (std::size_t k = 0; k < whole.length(); ++k) {
      if (!(Part<Is>::is_complete(Joins::template slice<Is>(sent)[k]) && ...)) return false;
    }
    for (std::size_t k = 0; k < whole.length(); ++k) {
      (Part<Is>::restore(Joins::template slice<Is>(sent)[k], Whole::template slice<Is>(value) + k),
       ...);
    }
    return true;
  }

 private:
  static Joins joins_of(Whole const& whole) {
    if constexpr (sizeof...(Is) == 1) {
      return Part<0>::combiner(whole.template part<0>());
    } else {
      return {{{Part<Is>::combiner(whole.template part<Is>())}...}};
    }
  }
};

}  // namespace sumac::detail
