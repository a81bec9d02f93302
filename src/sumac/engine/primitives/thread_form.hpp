// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <sumac/planning/tuning/grid.hpp>
#include <sumac/reduction/working_forms.hpp>
#include <type_traits>

namespace sumac::detail {

/// The items that a thread takes in one step.
template <class Traits>
inline constexpr int unroll_for =
    std::is_void_v<typename Traits::thread_form> ? tuning::Grid::unroll : tuning::Grid::form_unroll;

/// Calls `add_items(target)`, where the target is the `thread_form` of these traits in front of
/// `value`, or if they have none the value itself.
template <class Traits, class A, class AddItems>
KOKKOS_FORCEINLINE_FUNCTION void through_thread_form(A& value, AddItems const& add_items) {
  if constexpr (std::is_void_v<typename Traits::thread_form>) {
    add_items(value);
  } else {
    static_assert(ThreadForm<typename Traits::thread_form, A>);
    typename Traits::thread_form form(value);
    add_items(form);
    form.finish();
  }
}

}  // namespace sumac::detail
