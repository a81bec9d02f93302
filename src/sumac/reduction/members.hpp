// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Finds the init, join and final of a functor or reducer.

#include <concepts>
#include <sumac/base/parameters.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

template <class Owner, class... Args>
concept CallsInit = requires(Owner& owner) {
  { owner.init(std::declval<Args>()...) } -> std::same_as<void>;
};
template <class Owner, class... Args>
concept CallsJoin = requires(Owner& owner) {
  { owner.join(std::declval<Args>()...) } -> std::same_as<void>;
};
template <class Owner, class... Args>
concept CallsFinal = requires(Owner& owner) {
  { owner.final(std::declval<Args>()...) } -> std::same_as<void>;
};

/// Whether `init` or `join` would work on a copy of a `T`; a `final` may only want to read it.
/// Braces keep a generic parameter out of it.
template <class Owner, class T, class... Tag>
concept MemberTakesCopy = requires(Owner const& owner, Temporary<T> copy) {
  owner.init(Tag{}..., {std::move(copy)});
} || requires(Owner const& owner, Temporary<T> copy, T const& from) {
  owner.join(Tag{}..., {std::move(copy)}, from);
};

/// Which members a const `Owner` has for values passed as `Ref` and `ConstRef`. Under a work tag,
/// only members that take the tag first count, as in Kokkos.
template <class Owner, class Ref, class ConstRef, class... Tag>
class MemberSet {
  // A non-const init or join that accepts this cannot change the value, and has its name by chance.
  using Copy = std::conditional_t<std::is_pointer_v<Ref>, ConstRef, std::remove_reference_t<Ref>>;

  template <class Object>
  static constexpr bool has_init = CallsInit<Object, Tag..., Ref>;
  template <class Object, class From>
  static constexpr bool has_join = CallsJoin<Object, Tag..., Ref, From>;

 public:
  static constexpr bool init = has_init<Owner const>;
  static constexpr bool join = has_join<Owner const, ConstRef>;
  static constexpr bool final = CallsFinal<Owner const, Tag..., Ref>;
  static constexpr bool any = init || join || final;

  /// Whether a member lacks a `const` or a `&`. Kokkos would skip it without a word, and sum
  /// instead.
  static constexpr bool misdeclared = [] {
    bool skipped = false;
    if constexpr (any && !std::is_pointer_v<Ref>) skipped |= MemberTakesCopy<Owner, Copy, Tag...>;
    if constexpr (!init && has_init<Owner>) skipped |= !CallsInit<Owner, Tag..., Copy>;
    if constexpr (!join && has_join<Owner, Ref>) skipped |= !CallsJoin<Owner, Tag..., Copy, Ref>;
    return skipped || (!final && CallsFinal<Owner, Tag..., Ref>);
  }();
};

template <class Found>
struct CheckMembers : std::bool_constant<!Found::misdeclared> {
  static_assert(!Found::misdeclared,
                "Sumac: an init, join or final has the wrong signature. Declare them as "
                "void init(T&) const, void join(T&, T const&) const and void final(T&) const.");
};

/// How a functor receives a `Value`, which is `T`, or `T[]` for an array of run-time length.
template <class Value>
using reference_to = std::conditional_t<std::is_array_v<Value>, std::decay_t<Value>, Value&>;

template <class Value, class Owner, class Tag>
using members_of =
    std::conditional_t<std::is_void_v<Tag>,
                       MemberSet<Owner, reference_to<Value>, reference_to<Value const>>,
                       MemberSet<Owner, reference_to<Value>, reference_to<Value const>, Tag>>;

}  // namespace sumac::detail
