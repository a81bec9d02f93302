// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Every kind of container, as a class that holds the elements of a vector. `get()` is what a call
// is given, and `read()` what the container then holds.

#include <Kokkos_DynRankView.hpp>
#include <Kokkos_OffsetView.hpp>
#include <memory>
#include <span>
#include <sumac/sumac.hpp>
#include <tuple>
#include <vector>

#include "common.hpp"

namespace test {

/// A container that Sumac knows only through the traits below. It has a ghost cell at each end and
/// its own indices, and cannot be copied.
template <class T, std::size_t Rank = 1>
struct Haloed {
  Kokkos::View<T*> cells;
  std::unique_ptr<int> owned{};
};

}  // namespace test

template <class T, std::size_t Dimensions>
struct sumac::detail::container_traits<test::Haloed<T, Dimensions>> : default_container_traits {
  static constexpr std::size_t rank = Dimensions;
  static constexpr bool is_handle = false;
  static constexpr bool has_own_indices = true;

  template <class Exec, std::size_t Rank>
  static auto view(test::Haloed<T, Dimensions> const& field) {
    if constexpr (Dimensions == 0) {
      return Kokkos::View<T>(field.cells.data() + 1);
    } else {
      return Kokkos::View<T*>(field.cells.data() + 1, field.cells.size() - 2);
    }
  }

  static std::int64_t first_index(test::Haloed<T, Dimensions> const&, std::size_t) { return 0; }
};

namespace test {

template <class T>
struct InView {
  using Space = Exec;
  Kokkos::View<T*> view;

  explicit InView(std::vector<T> const& elements) : view(to_device(elements)) {}
  [[nodiscard]] auto get() const { return view; }
  [[nodiscard]] std::vector<T> read() const { return to_vector(view); }
};

template <class T>
struct InDerivedClass : InView<T> {
  struct Derived : Kokkos::View<T*> {};

  using InView<T>::InView;
  [[nodiscard]] Derived get() const { return {this->view}; }
};

template <class T>
struct InOffsetView : InView<T> {
  using InView<T>::InView;
  [[nodiscard]] auto get() const { return Kokkos::Experimental::OffsetView<T*>(this->view, {0}); }
};

template <class T>
struct InDynRankView : InView<T> {
  using InView<T>::InView;
  [[nodiscard]] auto get() const {
    return Kokkos::DynRankView<T>(this->view.data(), this->view.size());
  }
};

template <class T>
struct InMdspan : InView<T> {
  using InView<T>::InView;
  [[nodiscard]] auto get() const {
    return Kokkos::mdspan<T, Kokkos::dextents<std::size_t, 1>>(this->view.data(),
                                                               this->view.size());
  }
};

template <class T>
struct InNewKind {
  using Space = Exec;
  Haloed<T> field;

  explicit InNewKind(std::vector<T> elements) {
    elements.insert(elements.begin(), T{});
    elements.push_back(T{});
    field.cells = to_device(elements);
  }
  Haloed<T>& get() { return field; }
  [[nodiscard]] std::vector<T> read() const {
    auto const all = to_vector(field.cells);
    return {all.begin() + 1, all.end() - 1};
  }
};

template <class T>
struct InVector {
  /// The execution space that can read it.
  using Space = Kokkos::DefaultHostExecutionSpace;
  std::vector<T> elements;

  explicit InVector(std::vector<T> const& given) : elements(given) {}
  std::vector<T>& get() { return elements; }
  [[nodiscard]] std::vector<T> read() const { return elements; }
};

template <class T>
struct InSpan : InVector<T> {
  using InVector<T>::InVector;
  std::span<T> get() { return this->elements; }
};

/// Each index has its own number as its item, or that and its double for an array of two sums.
template <class Element>
KOKKOS_FUNCTION Element element_for(double x) {
  if constexpr (std::is_same_v<Element, double>) {
    return x;
  } else {
    return {x, 2 * x};
  }
}

template <class Element>
struct Numbers {
  KOKKOS_FUNCTION Element operator()(Index i) const {
    return element_for<Element>(static_cast<double>(i));
  }
};

template <class Element>
struct ByRow {
  KOKKOS_FUNCTION Element operator()(int i, int j) const { return element_for<Element>(2 * i + j); }
};

template <class Element>
struct InPairs {
  KOKKOS_FUNCTION auto operator()(Index i) const {
    return Kokkos::pair{i / 2, Numbers<Element>{}(i)};
  }
};

struct AddInPairs {
  using value_type = double[];
  int value_count = 3;

  KOKKOS_FUNCTION void operator()(Index i, double* sums) const {
    sums[i / 2] += static_cast<double>(i);
  }
};

/// One row of the table: a kind of container, and a sum or an array of two.
template <template <class> class Kind, bool Arrays>
struct Form {
  using A = std::conditional_t<Arrays, Kokkos::Array<sumac::Sum<double>, 2>, sumac::Sum<double>>;
  using Element = std::conditional_t<Arrays, Kokkos::Array<double, 2>, double>;
  static constexpr bool arrays = Arrays;

  template <class T>
  using In = Kind<T>;

  static Kind<Element> holding(std::vector<double> const& numbers) {
    std::vector<Element> elements;
    elements.reserve(numbers.size());
    for (double const x : numbers) elements.push_back(element_for<Element>(x));
    return Kind<Element>(elements);
  }

  static void require_equal(Element const& found, double expected) {
    if constexpr (Arrays) {
      REQUIRE(found[0] == expected);
      REQUIRE(found[1] == 2 * expected);
    } else {
      REQUIRE(found == expected);
    }
  }

  /// Gives `call` an output that holds 100s, once as it is and once in `into`.
  template <class Call>
  static void require_output(char const* name, std::vector<double> const& expected,
                             Call const& call) {
    INFO(name);
    auto overwritten = holding(std::vector<double>(expected.size(), 100));
    auto merged = holding(std::vector<double>(expected.size(), 100));
    call(overwritten.get());
    call(sumac::into(merged.get()));
    Kokkos::fence();
    for (std::size_t k = 0; k < expected.size(); ++k) {
      require_equal(overwritten.read()[k], expected[k]);
      require_equal(merged.read()[k], expected[k] + 100);
    }
  }
};

using Forms = std::tuple<Form<InView, false>, Form<InView, true>, Form<InDerivedClass, false>,
                         Form<InOffsetView, false>, Form<InDynRankView, false>,
                         Form<InMdspan, false>, Form<InNewKind, false>, Form<InVector, false>,
                         Form<InVector, true>, Form<InSpan, false>>;

}  // namespace test
