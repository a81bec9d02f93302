// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The forms of a `Kokkos::Array` of accumulators, each of which has that form for every element.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <sumac/base/concepts.hpp>
#include <sumac/base/unroll.hpp>
#include <sumac/reduction/accumulator_traits.hpp>
#include <utility>

namespace sumac::detail {

template <class A, class Form, class Indices>
class ArrayBlockForm;

/// A block form for each element. Every subscript here is a constant, so where the functor's are
/// too, the compiler treats the elements as it does separate results.
template <class A, class Form, std::size_t... Ks>
class ArrayBlockForm<A, Form, std::index_sequence<Ks...>> {
  static constexpr std::size_t length = sizeof...(Ks);
  using Array = Kokkos::Array<A, length>;

 public:
  using Item = Kokkos::Array<typename Form::Item, length>;
  static constexpr std::size_t shared_bytes = length * Form::shared_bytes;
  static constexpr std::size_t total_words = length * Form::total_words;

  KOKKOS_FORCEINLINE_FUNCTION ArrayBlockForm(std::byte* shared, unsigned thread)
      : forms_{Form(shared + Ks * Form::shared_bytes, thread)...} {}

  KOKKOS_FORCEINLINE_FUNCTION static void start_buffering(Array& array) {
    (Form::start_buffering(array[Ks]), ...);
  }
  KOKKOS_FORCEINLINE_FUNCTION static bool is_buffering(Array const& array) {
    return (Form::is_buffering(array[Ks]) && ...);
  }

  KOKKOS_FORCEINLINE_FUNCTION static bool is_short(Array const& array) {
    return (Form::is_short(array[Ks]) && ...);
  }

  KOKKOS_FORCEINLINE_FUNCTION Item take_all_but_latest(Array const& buffering) {
    return {{forms_[Ks].take_all_but_latest(buffering[Ks])...}};
  }
  KOKKOS_FORCEINLINE_FUNCTION void take(Item const& item) { (forms_[Ks].take(item[Ks]), ...); }
  KOKKOS_FORCEINLINE_FUNCTION void merge(Array const& array) { (forms_[Ks].merge(array[Ks]), ...); }
  KOKKOS_FORCEINLINE_FUNCTION void end_walk() { (forms_[Ks].end_walk(), ...); }

  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION void clear(Block const& block) {
    (forms_[Ks].clear(block), ...);
  }

  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION void post(Block const& block, std::uint64_t* totals) {
    (forms_[Ks].post(block, totals + Ks * Form::total_words), ...);
  }

  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION static void collect(Block const& block, std::uint64_t* totals,
                                                  Array& array) {
    (Form::collect(block, totals + Ks * Form::total_words, array[Ks]), ...);
  }

 private:
  Form forms_[length];
};

template <class A, class Indices>
class ArrayThreadForm;

template <class A, std::size_t... Ks>
class ArrayThreadForm<A, std::index_sequence<Ks...>> {
  using Form = typename accumulator_traits<A>::thread_form;

 public:
  using stands_for = Kokkos::Array<A, sizeof...(Ks)>;

  KOKKOS_FORCEINLINE_FUNCTION explicit ArrayThreadForm(stands_for& array)
      : forms_{Form(array[Ks])...} {}

  KOKKOS_FUNCTION static constexpr std::size_t size() { return sizeof...(Ks); }

  KOKKOS_FORCEINLINE_FUNCTION Form& operator[](std::size_t k) { return forms_[k]; }

  KOKKOS_FORCEINLINE_FUNCTION void merge(stands_for const& other) {
    (forms_[Ks].merge(other[Ks]), ...);
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish() const { (forms_[Ks].finish(), ...); }

 private:
  Form forms_[sizeof...(Ks)];
};

struct BySubscript {
  KOKKOS_FORCEINLINE_FUNCTION static auto& at(auto& array, std::size_t k) { return array[k]; }
};

/// For an `Array` of `N` elements of type `A`, which `Elements::at` finds.
template <class Array, class A, std::size_t N, class Elements = BySubscript>
struct ArrayTeamForm {
  using Form = typename accumulator_traits<A>::team_form;

  KOKKOS_FORCEINLINE_FUNCTION static void copy(Array& to, Array const& from) {
    for (std::size_t k = 0; k != N; ++k) Form::copy(Elements::at(to, k), Elements::at(from, k));
  }

  template <class Merger>
  KOKKOS_FORCEINLINE_FUNCTION static void merge(Merger const& merger, Array& array) {
    SUMAC_DETAIL_UNROLL(1)
    for (std::size_t k = 0; k != N; ++k) Form::merge(merger, Elements::at(array, k));
  }
};

template <class Array, class A, class Indices, class Elements = BySubscript>
class ArrayRegisterForm;

template <class Array, class A, std::size_t... Ks, class Elements>
class ArrayRegisterForm<Array, A, std::index_sequence<Ks...>, Elements> {
  using Form = typename accumulator_traits<A>::register_form;

 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit ArrayRegisterForm(Array* rest)
      : forms_{Form(&Elements::at(*rest, Ks))...} {}

  KOKKOS_FORCEINLINE_FUNCTION static void start_buffering(Array& array) {
    (Form::start_buffering(Elements::at(array, Ks)), ...);
  }
  KOKKOS_FORCEINLINE_FUNCTION static bool is_buffering(Array const& array) {
    return (Form::is_buffering(Elements::at(array, Ks)) && ...);
  }

  KOKKOS_FORCEINLINE_FUNCTION void take(Array const& array) {
    (forms_[Ks].take(Elements::at(array, Ks)), ...);
  }
  KOKKOS_FORCEINLINE_FUNCTION void merge(Array const& array) {
    (forms_[Ks].merge(Elements::at(array, Ks)), ...);
  }
  template <class Merger>
  KOKKOS_FORCEINLINE_FUNCTION void merge_over(Merger const& merger) {
    (forms_[Ks].merge_over(merger), ...);
  }
  KOKKOS_FORCEINLINE_FUNCTION void copy_to(Array& to) const {
    (forms_[Ks].copy_to(Elements::at(to, Ks)), ...);
  }

 private:
  Form forms_[sizeof...(Ks)];
};

template <class Array, class A, class Indices, class Elements = BySubscript>
class ArrayScanForm;

template <class Array, class A, std::size_t... Ks, class Elements>
class ArrayScanForm<Array, A, std::index_sequence<Ks...>, Elements> {
  using Form = typename accumulator_traits<A>::scan_form;

 public:
  struct Reach {
    typename Form::Reach of[sizeof...(Ks)];

    KOKKOS_FORCEINLINE_FUNCTION void add(Array const& item) {
      (of[Ks].add(Elements::at(item, Ks)), ...);
    }
    KOKKOS_FORCEINLINE_FUNCTION void merge(Reach const& other) {
      (of[Ks].merge(other.of[Ks]), ...);
    }
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool fits() const { return (of[Ks].fits() && ...); }
  };

  struct Running {
    typename Form::Running of[sizeof...(Ks)];

    [[nodiscard]] SUMAC_DETAIL_INLINED bool take(Array const& array) {
      return (of[Ks].take(Elements::at(array, Ks)) && ...);
    }
    SUMAC_DETAIL_INLINED void restore(Array& array) const {
      (of[Ks].restore(Elements::at(array, Ks)), ...);
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION static void start_item(Array& array) {
    (Form::start_item(Elements::at(array, Ks)), ...);
  }
  static void shorten(Array& array) { (Form::shorten(Elements::at(array, Ks)), ...); }

  KOKKOS_FORCEINLINE_FUNCTION void add(Array const& item, Reach const& reach) {
    (forms_[Ks].add(Elements::at(item, Ks), reach.of[Ks]), ...);
  }
  KOKKOS_FORCEINLINE_FUNCTION void merge(ArrayScanForm const& other) {
    (forms_[Ks].merge(other.forms_[Ks]), ...);
  }
  KOKKOS_FORCEINLINE_FUNCTION void restore(Array& array, Reach const& reach) const {
    (forms_[Ks].restore(Elements::at(array, Ks), reach.of[Ks]), ...);
  }

 private:
  Form forms_[sizeof...(Ks)];
};

template <class A, std::size_t N>
class ArrayShortForm {
  using Form = typename accumulator_traits<A>::short_form;

 public:
  ArrayShortForm() = default;
  explicit ArrayShortForm(Kokkos::Array<A, N> const& array) {
    for (std::size_t k = 0; k != N; ++k) forms_[k] = Form(array[k]);
  }

  KOKKOS_FUNCTION void merge(ArrayShortForm const& other) {
    for (std::size_t k = 0; k != N; ++k) forms_[k].merge(other.forms_[k]);
  }

  [[nodiscard]] bool is_complete() const {
    return std::all_of(forms_.data(), forms_.data() + N, std::mem_fn(&Form::is_complete));
  }

  void give_up() { std::for_each_n(forms_.data(), N, std::mem_fn(&Form::give_up)); }

  void restore(Kokkos::Array<A, N>& array) const {
    for (std::size_t k = 0; k != N; ++k) forms_[k].restore(array[k]);
  }

 private:
  Kokkos::Array<Form, N> forms_;
};

}  // namespace sumac::detail
