// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A combiner says how the values of a reduction start, merge and finish. The engine and the MPI
// layer see every accumulator, reducer and functor's `join` in this one form.
//
// A value is `length()` consecutive `value_type`s, on which `init`, `join` and `final` work. A
// combiner has one `part` for each of the caller's results, and `slice` finds that part's share of
// a value.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstring>
#include <new>
#include <sumac/base/concepts.hpp>
#include <sumac/base/tuple.hpp>
#include <sumac/reduction/members.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

/// Stands for a functor that has no init, join or final.
struct NoMembers {};

/// A `Kokkos::Array` that is summed element by element, and so starts as several results would.
template <class T>
concept SummedByElement =
    is_kokkos_array<T> && !Accumulates<T> && !requires(T& sum, T const& other) { sum += other; };

template <class T>
KOKKOS_FUNCTION void start_from_identity([[maybe_unused]] T& value) {
  if constexpr (SummedByElement<T>) {
    for (std::size_t k = 0; k != T::size(); ++k) start_from_identity(value[k]);
  } else if constexpr (HasSumIdentity<T>) {
    value = zero<T>();
  }
}

/// Whether a value may own something. Only the host takes those, and constructs each before the
/// engine writes to it. All others are written into raw memory.
template <class T>
inline constexpr bool has_destructor = !std::is_trivially_destructible_v<T>;

template <class Value>
struct CheckOwnsNothing : std::true_type {
  static_assert(!has_destructor<Value>,
                "Sumac: a GPU copies values as bytes, and destroys none. Use a type that owns no "
                "memory and has no destructor.");
};

/// Makes `*to` a `T` of the arguments.
template <class T, class... Arguments>
KOKKOS_FORCEINLINE_FUNCTION void overwrite(T* to, Arguments const&... arguments) {
  constexpr bool copies = sizeof...(Arguments) == 1 && (std::is_same_v<Arguments, T> && ...);
  if constexpr (has_destructor<T>) {
    *to = T(arguments...);
  } else if constexpr (copies && std::is_trivially_copyable_v<T> && sizeof(T) > 1024) {
    // nvcc may unroll a constructor's copy member by member, which for many chars takes minutes.
    std::memcpy(to, &arguments..., sizeof(T));
  } else if constexpr (sizeof...(Arguments) == 0 && is_kokkos_array<T> && Accumulates<T>) {
    // `T()` would first clear every byte, which an accumulator's constructor may not need.
    for (std::size_t k = 0; k != T::size(); ++k) overwrite(to->data() + k);
  } else {
    new (to) T(arguments...);
  }
}

/// The combiner for one result, a `T` or a `T[]`. It uses the init, join and final of `Owner`, a
/// functor or reducer. Where that lacks one, the value starts as its type's zero, and is merged if
/// it is an accumulator and otherwise added. A `Kokkos::Array` goes element by element.
template <class Value, class Owner = NoMembers, class Tag = void>
struct SingleCombiner {
  using value_type = std::remove_extent_t<Value>;
  using reference = reference_to<Value>;
  using members = members_of<Value, Owner, Tag>;
  using part_indices = std::index_sequence<0>;
  static constexpr bool is_array = std::is_array_v<Value>;
  /// Whether the value is an array that joins element by element, so that threads can share a join.
  static constexpr bool joins_by_element = is_array && !members::join;

  Owner owner{};
  std::size_t array_length = 1;

  [[nodiscard]] KOKKOS_FUNCTION std::size_t length() const { return is_array ? array_length : 1; }

  /// Makes an empty value, as `overwrite` does.
  KOKKOS_FUNCTION void init(value_type* value) const {
    if constexpr (!(members::init && is_array && std::is_arithmetic_v<value_type>)) {
      for (std::size_t i = 0; i < length(); ++i) overwrite(value + i);
    }
    if constexpr (members::init && std::is_void_v<Tag>) {
      owner.init(pass(value));
    } else if constexpr (members::init) {
      owner.init(Tag{}, pass(value));
    } else if constexpr (!members::join &&
                         (SummedByElement<value_type> || HasSumIdentity<value_type>)) {
      for (std::size_t i = 0; i < length(); ++i) start_from_identity(value[i]);
    }
  }

  KOKKOS_FUNCTION void join(value_type* into, value_type const* from) const {
    if constexpr (members::join && std::is_void_v<Tag>) {
      owner.join(pass(into), pass(from));
    } else if constexpr (members::join) {
      owner.join(Tag{}, pass(into), pass(from));
    } else if constexpr (Accumulator<value_type>) {
      for (std::size_t i = 0; i < length(); ++i) into[i].merge(from[i]);
    } else if constexpr (requires { *into += *from; }) {
      for (std::size_t i = 0; i < length(); ++i) into[i] += from[i];
    } else if constexpr (is_kokkos_array<value_type>) {
      for (std::size_t i = 0; i < length(); ++i) {
        for (std::size_t k = 0; k != value_type::size(); ++k)
          SingleCombiner<typename value_type::value_type>{}.join(&into[i][k], &from[i][k]);
      }
    } else {
      static_assert(never<Value>,
                    "Sumac: this result cannot be combined. Give its type merge(A const&) and make "
                    "it trivially copyable, or give it +=, or pass a Kokkos reducer.");
    }
  }

  KOKKOS_FUNCTION void final([[maybe_unused]] value_type* value) const {
    if constexpr (members::final && std::is_void_v<Tag>) {
      owner.final(pass(value));
    } else if constexpr (members::final) {
      owner.final(Tag{}, pass(value));
    }
  }

  template <std::size_t>
  [[nodiscard]] KOKKOS_FUNCTION SingleCombiner const& part() const {
    return *this;
  }

  template <std::size_t, class MaybeConst>
  KOKKOS_FUNCTION static MaybeConst* slice(MaybeConst* value) {
    return value;
  }

  /// What the functor takes after its indices.
  KOKKOS_FORCEINLINE_FUNCTION static Tuple<reference> arguments(value_type* value) {
    return {{pass(value)}};
  }

 private:
  template <class MaybeConst>
  KOKKOS_FORCEINLINE_FUNCTION static std::conditional_t<is_array, MaybeConst*, MaybeConst&> pass(
      MaybeConst* value) {
    if constexpr (is_array) {
      return value;
    } else {
      return *value;
    }
  }
};

template <class Indices, class... Parts>
struct FusedCombiner;

/// Combines several results as one value.
template <std::size_t... Is, class... Parts>
struct FusedCombiner<std::index_sequence<Is...>, Parts...> {
  using value_type = Tuple<typename Parts::value_type...>;
  using part_indices = std::index_sequence<Is...>;
  static constexpr bool is_array = false;
  static constexpr bool joins_by_element = false;

  Tuple<Parts...> parts;

  [[nodiscard]] KOKKOS_FUNCTION static constexpr std::size_t length() { return 1; }

  KOKKOS_FUNCTION void init(value_type* value) const { (part<Is>().init(slice<Is>(value)), ...); }

  KOKKOS_FUNCTION void join(value_type* into, value_type const* from) const {
    (part<Is>().join(slice<Is>(into), slice<Is>(from)), ...);
  }

  KOKKOS_FUNCTION void final(value_type* value) const { (part<Is>().final(slice<Is>(value)), ...); }

  template <std::size_t I>
  [[nodiscard]] KOKKOS_FUNCTION auto const& part() const {
    return element<I>(parts);
  }

  template <std::size_t I, class MaybeConst>
  KOKKOS_FUNCTION static auto* slice(MaybeConst* value) {
    return &element<I>(*value);
  }

  KOKKOS_FORCEINLINE_FUNCTION static Tuple<typename Parts::reference...> arguments(
      value_type* value) {
    return {{element<Is>(*value)}...};
  }
};

/// The combiner `Base` without its `final`, for a value that has more to be joined to it.
template <class Base>
struct Unfinished : Base {
  KOKKOS_FUNCTION static void final(typename Base::value_type*) {}
};

template <class Combiner, std::size_t I>
using part_of = std::remove_cvref_t<decltype(std::declval<Combiner const&>().template part<I>())>;

/// A `Tuple` of the types that a functor takes after its indices.
template <class Combiner>
using arguments_of = decltype(Combiner::arguments(nullptr));

template <class Combiner>
std::size_t value_bytes(Combiner const& combiner) {
  return combiner.length() * sizeof(typename Combiner::value_type);
}

}  // namespace sumac::detail
