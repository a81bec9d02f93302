// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What can be learnt of the parameters of a user's functor, even an overloaded or generic one.
// `Arguments` is a `std::tuple` of the types with which the engine calls it.

#include <cstdint>
#include <sumac/base/kokkos_compat.hpp>
#include <tuple>
#include <type_traits>
#include <utility>

namespace sumac::detail {

template <class Tag, class... Arguments>
using TaggedArguments =
    std::conditional_t<std::is_void_v<Tag>, std::tuple<Arguments...>,
                       std::tuple<std::add_lvalue_reference_t<Tag const>, Arguments...>>;

template <class Result, class Functor, class... Parameters>
std::tuple<std::remove_cvref_t<Parameters>...>* parameter_list(Result (Functor::*)(Parameters...)
                                                                   const);

/// A functor with one `operator()`, which is no template.
template <class Functor>
concept HasOneSignature =
    !compat::hides_signature<Functor> && requires { parameter_list(&Functor::operator()); };

/// Asks whether a functor can be called with an `Other` in place of the argument at one position.
template <class Functor, class Arguments, std::size_t At,
          class Before = std::make_index_sequence<At>,
          class After = std::make_index_sequence<std::tuple_size_v<Arguments> - At - 1>>
struct Position;

template <class Functor, class Arguments, std::size_t At, std::size_t... Before,
          std::size_t... After>
struct Position<Functor, Arguments, At, std::index_sequence<Before...>,
                std::index_sequence<After...>> {
  template <std::size_t I>
  using Argument = std::tuple_element_t<I, Arguments>;

  template <class Other>
  static constexpr bool takes =
      std::is_invocable_v<Functor const&, Argument<Before>..., Other, Argument<At + 1 + After>...>;

  /// Braces allow no narrowing, and keep a generic parameter from taking just anything.
  template <class Other, class F = Functor>
  static auto call_with_braces(int)
      -> decltype(std::declval<F const&>()(std::declval<Argument<Before>>()...,
                                           {std::declval<Other>()},
                                           std::declval<Argument<At + 1 + After>>()...),
                  std::true_type());
  template <class Other>
  static std::false_type call_with_braces(...);

  template <class Other>
  using TakesInBraces = decltype(call_with_braces<Other>(0));
};

/// The first of the `Candidates` that a position takes without narrowing, or else `Otherwise`.
template <class Position, class Otherwise, class... Candidates>
struct FirstTaken : std::type_identity<Otherwise> {};
template <class Position, class Otherwise, class First, class... Rest>
struct FirstTaken<Position, Otherwise, First, Rest...>
    : std::conditional_t<Position::template TakesInBraces<First>::value, std::type_identity<First>,
                         FirstTaken<Position, Otherwise, Rest...>> {};

/// The type in which a functor takes the index at a position. If that is generic, or cannot be
/// seen, it is the index's own.
template <class Functor, class Arguments, std::size_t At>
auto index_parameter() {
  using Index = std::remove_cvref_t<std::tuple_element_t<At, Arguments>>;
  if constexpr (HasOneSignature<Functor>) {
    using List = std::remove_pointer_t<decltype(parameter_list(&Functor::operator()))>;
    if constexpr (At < std::tuple_size_v<List>) {
      return std::type_identity<std::tuple_element_t<At, List>>{};
    } else {
      return std::type_identity<Index>{};
    }
  } else if constexpr (compat::hides_signature<Functor>) {
    return std::type_identity<Index>{};
  } else {
    return std::type_identity<typename FirstTaken<
        Position<Functor, Arguments, At>, Index, Index, std::int64_t, std::uint64_t, std::int32_t,
        std::uint32_t, std::int16_t, std::uint16_t, std::int8_t, std::uint8_t>::type>{};
  }
}

template <class T>
struct ConvertsOnlyTo {
  template <std::same_as<T> Same>
  operator Same() const;
};

/// An argument that gives a temporary `T`, and no other number. A class stands for itself, since
/// nvcc would take anything else in braces for an aggregate's first member.
template <class T>
using Temporary = std::conditional_t<std::is_class_v<T>, T, ConvertsOnlyTo<T>>;

/// Whether the functor has a signature whose parameters are just these.
template <class Functor, class... Parameters>
concept HasParameters =
    requires { static_cast<void (Functor::*)(Parameters...) const>(&Functor::operator()); };

/// Whether a functor would update a copy of the value at a position, and not the value. The values
/// are the arguments from `First` up to `End`.
template <class Functor, class Arguments, std::size_t At, std::size_t First, std::size_t End>
struct TakesCopy : std::false_type {};

template <class Functor, class... Each, std::size_t At, std::size_t First, std::size_t End>
  requires(!compat::hides_signature<Functor>)
struct TakesCopy<Functor, std::tuple<Each...>, At, First, End> {
  using Arguments = std::tuple<Each...>;
  using Where = Position<Functor, Arguments, At>;
  using T = std::remove_reference_t<std::tuple_element_t<At, Arguments>>;

  /// How a functor that takes this value as `auto` would declare the parameter at `I`. Of the
  /// others it may take all by value, only the numbers, or none.
  template <int by_value, std::size_t I, class Argument>
  static auto parameter() {
    using Bare = std::remove_cvref_t<Argument>;
    if constexpr (I >= First && I < End) {
      return std::type_identity<std::conditional_t<I == At, T, Argument>>{};
    } else if constexpr (std::is_integral_v<Bare>) {
      using Number = typename decltype(index_parameter<Functor, Arguments, I>())::type;
      return std::type_identity<std::conditional_t<(by_value > 0), Number, Number const&>>{};
    } else {
      return std::type_identity<std::conditional_t<(by_value > 1), Bare, Bare const&>>{};
    }
  }

  template <int by_value, std::size_t... Is>
  static auto is_auto(std::index_sequence<Is...>) -> std::bool_constant<
      HasParameters<Functor, typename decltype(parameter<by_value, Is, Each>())::type...>>;

  static constexpr bool value = [] {
    if constexpr (HasOneSignature<Functor>) {
      return Where::template takes<T>;
    } else {
      using All = std::index_sequence_for<Each...>;
      return Where::template TakesInBraces<Temporary<T>>::value ||
             decltype(is_auto<0>(All{}))::value || decltype(is_auto<1>(All{}))::value ||
             decltype(is_auto<2>(All{}))::value;
    }
  }();
};

/// Stops the compilation if a functor takes a copy of any value from the position `First` on. An
/// array's pointer may be copied.
template <class Functor, class Arguments, std::size_t First, class Values>
struct CheckTakesReferences;

template <class Functor, class Arguments, std::size_t First, std::size_t... Is>
struct CheckTakesReferences<Functor, Arguments, First, std::index_sequence<Is...>>
    : std::true_type {
  template <std::size_t At>
  using Loses = std::conjunction<
      std::negation<std::is_pointer<std::remove_reference_t<std::tuple_element_t<At, Arguments>>>>,
      TakesCopy<Functor, Arguments, At, First, First + sizeof...(Is)>>;

  static_assert(!std::disjunction_v<Loses<First + Is>...>,
                "Sumac: the functor takes a result by value or as const, so what it adds would be "
                "lost. Declare that parameter as a reference, with &.");
};

}  // namespace sumac::detail
