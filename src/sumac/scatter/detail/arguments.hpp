// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Checks the field that a Scatter is made from, and the output that it is collected in.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <optional>
#include <sumac/accumulators/fixed_sum.hpp>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/outputs.hpp>
#include <sumac/arguments/detail/views.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/float_format.hpp>
#include <sumac/base/strided.hpp>
#include <sumac/scatter/detail/field.hpp>
#include <type_traits>

namespace sumac::detail {

/// `Field`, or if that is no container some View, so that no further errors bury the first.
template <class Field>
using checked_field = std::conditional_t<Container<Field>, Field, Kokkos::View<double*>>;

template <class Field>
using space_of_field = typename PlainView<Kokkos::DefaultExecutionSpace, Field>::execution_space;

template <class Field,
          class T = typename PlainView<Kokkos::DefaultExecutionSpace, Field>::non_const_value_type>
struct ElementOfField : std::conditional<FloatOrDouble<T>, T, double> {
  static_assert(
      FloatOrDouble<T>,
      "Sumac: a Scatter's field holds floats or doubles. Atomics on integers give the same "
      "bits in any order already.");
};

template <class Field>
using element_of_field = typename ElementOfField<Field>::type;

/// The same elements, with axes of one element added or left out at the end.
template <std::size_t Rank, class T, std::size_t From>
Strided<T, Rank> with_axes(Strided<T, From> const& elements) {
  Strided<T, Rank> result{elements.data, {}, {}};
  for (std::size_t axis = 0; axis < Rank; ++axis) {
    result.extent[axis] = axis < From ? elements.extent[axis] : 1;
    result.stride[axis] = axis < From ? elements.stride[axis] : 0;
  }
  return result;
}

/// All but its memory.
template <class Exec, std::size_t Rank, class Field>
ScatterField<Rank> describe_field(Call const& call, Field const& field,
                                  std::optional<double> scale) {
  auto const elements = elements_of(plain_view<Exec>(call, field));
  ScatterField<Rank> described{
      .shape = {nullptr, elements.extent, {}},
      .axes = axes_in(field),
      .copies = {},
      .rounding = ItemRounding(call, scale.value_or(1), scale.has_value())};
  checked_count(call, elements.extent);
  auto const order = elements.memory_order();
  auto const packed = elements.permuted(order).packed_at(described.shape.data);
  for (std::size_t axis = 0; axis < Rank; ++axis) {
    described.shape.stride[order[axis]] = packed.stride[axis];
    described.origin[axis] = origin_of(field)[axis];
  }
  return described;
}

template <class Field, class Exec, class Out>
constexpr bool check_collected() {
  using Element = typename PlainView<Exec, Target<Out>>::value_type;
  constexpr bool valid = (FloatOrDouble<Element> || std::is_same_v<Element, FixedSum<float>> ||
                          std::is_same_v<Element, FixedSum<double>>) &&
                         (rank_of<Field> == rank_of<Target<Out>> || rank_of<Field> == any_rank ||
                          rank_of<Target<Out>> == any_rank);
  static_assert(valid,
                "Sumac: collect takes a container of the field's rank, with elements that are not "
                "const: floats, doubles or FixedSums.");
  return valid && check_not_at_indices<Out>() && check_lasts<outlives_call<Target<Out>>>();
}

/// Throws unless `view`, which is that of the container `out`, has the extents of the field.
template <std::size_t Rank, class Out, class View>
void require_shape(Call const& call, ScatterField<Rank> const& field, Out const& out,
                   View const& view) {
  if (axes_in(out) != field.axes)
    call.fail("the output has rank ", axes_in(out), " and the field ", field.axes,
              "; make them equal");
  for (std::size_t axis = 0; axis < field.axes; ++axis) {
    if (view.extent(axis) != field.shape.extent[axis])
      call.fail("along axis ", axis, " the output has ", view.extent(axis),
                " elements and the field ", field.shape.extent[axis], "; make them equal");
  }
}

}  // namespace sumac::detail
