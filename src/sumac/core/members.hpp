#pragma once

// Finds the init, join and final of a functor or reducer by exact signature, as Kokkos does, so
// that an unrelated member of the same name is left alone.

#include <type_traits>

namespace sumac::detail {

/// `Members<Owner, Args...>::init` holds when `Owner` has a const or static `void init(Args...)`.
template <class Owner, class... Args>
struct Members {
  static void accept(void (Owner::*)(Args...) const);
  static void accept(void (*)(Args...));
};

template <class Owner, class... Args>
concept DeclaresInit = requires { Members<Owner, Args...>::accept(&Owner::init); };
template <class Owner, class... Args>
concept DeclaresJoin = requires { Members<Owner, Args...>::accept(&Owner::join); };
template <class Owner, class... Args>
concept DeclaresFinal = requires { Members<Owner, Args...>::accept(&Owner::final); };

/// Which members `Owner` has for values passed as `Ref` and `ConstRef`. Under a work tag, only
/// members that take the tag first count.
template <class Owner, class Ref, class ConstRef, class... Tag>
struct MemberSet {
  static constexpr bool init =
      DeclaresInit<Owner, Tag..., Ref> || DeclaresInit<Owner, Tag const&..., Ref>;
  static constexpr bool join = DeclaresJoin<Owner, Tag..., Ref, ConstRef> ||
                               DeclaresJoin<Owner, Tag const&..., Ref, ConstRef>;
  static constexpr bool final =
      DeclaresFinal<Owner, Tag..., Ref> || DeclaresFinal<Owner, Tag const&..., Ref>;
  static constexpr bool any = init || join || final;

 private:
  // A member that would take the value by copy cannot be meant to change it.
  using Copy = std::conditional_t<std::is_pointer_v<Ref>, ConstRef, std::remove_reference_t<Ref>&&>;

  static constexpr bool nearly_init = requires(Owner& o, Ref v, Tag... t) {
    o.init(t..., v);
  } && !requires(Owner& o, Tag... t) { o.init(t..., std::declval<Copy>()); };
  static constexpr bool nearly_join = requires(Owner& o, Ref v, Tag... t) {
    o.join(t..., v, v);
  } && !requires(Owner& o, Ref v, Tag... t) { o.join(t..., std::declval<Copy>(), v); };
  static constexpr bool nearly_final = requires(Owner& o, Ref v, Tag... t) {
    o.final(t..., v);
  } && !requires(Owner& o, Tag... t) { o.final(t..., std::declval<Copy>()); };

 public:
  /// Kokkos skips such a member without a word, and sums instead.
  static constexpr bool misdeclared =
      (nearly_init && !init) || (nearly_join && !join) || (nearly_final && !final);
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
