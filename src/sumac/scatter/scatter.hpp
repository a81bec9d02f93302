// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <optional>
#include <string_view>
#include <sumac/accumulators/fixed_sum.hpp>
#include <sumac/algorithms/detail/fill_output.hpp>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/outputs.hpp>
#include <sumac/arguments/detail/views.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/scatter/detail/access.hpp>
#include <sumac/scatter/detail/arguments.hpp>
#include <sumac/scatter/detail/collect.hpp>
#include <sumac/scatter/detail/memory.hpp>
#include <utility>

namespace sumac {

/// Adds into the cells of a field from any kernel, as atomics or a `ScatterView` would, but with
/// the same bits in any order, on any hardware. Capture it by value; its copies share the cells.
///
/// Each item is rounded to a multiple of a step, which is at most 2^-80 of the scale, and then
/// added as an integer. So the error is absolute, and a far smaller item is lost. Items and totals
/// may reach 2^32 times the scale.
template <detail::NoLabel Field,
          detail::ExecutionSpace Exec = detail::space_of_field<detail::checked_field<Field>>>
class Scatter {
  static_assert(
      detail::Container<Field>,
      "Sumac: a Scatter takes the type of its field, as in Scatter<Kokkos::View<double*>>.");
  using Checked = detail::checked_field<Field>;
  using T = detail::element_of_field<Checked>;
  using Access =
      detail::ScatterAccess<Exec, detail::rank_of<Checked>, detail::HasOwnIndices<Checked>>;

 public:
  /// Has no cells, and waits to be assigned to.
  Scatter() = default;

  /// Takes only its shape from `field`, any container of floats or doubles. `scale` is the size of
  /// the largest items, within a factor of 10^8. Without one it is 1, and items that are all below
  /// 2^-27 are an error. It waits for `exec`, and throws `sumac::Error` if it cannot allocate.
  Scatter(std::string_view label, Exec const& exec, Field const& field,
          std::optional<double> scale = {}) {
    detail::Call const call{"sumac::Scatter", label};
    detail::require_kokkos_running(call);
    field_ = detail::describe_field<Exec, Access::axes>(call, field, scale);
    memory_ = detail::ScatterMemory<Exec>(call, exec, field_);
  }
  Scatter(Exec const& exec, Field const& field, std::optional<double> scale = {})
      : Scatter(std::string_view(), exec, field, scale) {}
  Scatter(std::string_view label, Field const& field, std::optional<double> scale = {})
      : Scatter(label, detail::default_instance<Exec>({"sumac::Scatter", label}), field, scale) {}
  explicit Scatter(Field const& field, std::optional<double> scale = {})
      : Scatter(std::string_view(), field, scale) {}

  /// In a kernel, returns the calling thread's `to`, of a private type, so hold it in an `auto`.
  /// `to(i, j)` has
  /// `+=`, `-=`, `++` and `--`, and cannot be read.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Access access() const { return Access(field_); }

  /// Rounds each cell once, stores it in `out`, and empties the Scatter. `out` has the field's
  /// extents, in any layout. It holds floats or doubles, or else `FixedSum`s, which are not
  /// rounded. With `into(out)`, the cells are added to what it holds.
  ///
  /// It runs on `exec`, so kernels that add on other instances must have ended. On a GPU it waits
  /// only if the kernel cannot write `out`. An index outside the field, or an item or a total that
  /// does not suit the scale, is a late error; the Scatter is empty after that too. An error that
  /// is thrown before any cell is touched, such as an earlier call's, leaves the items in it.
  template <detail::Output Out>
  void collect(Exec const& exec, Out&& out) const {
    if constexpr (detail::check_collected<Field, Exec, Out>()) {
      detail::Call const call = call_of("sumac::Scatter::collect");
      auto const& view = detail::output_view<Exec>(call, out);
      detail::require_shape(call, field_, detail::target_of(out), view);
      detail::fill_output(call, exec, view, [&](auto const& elements) {
        detail::collect_cells<T>(call, exec, field_, detail::with_axes<Access::axes>(elements));
      });
    }
  }

  /// On the instance that it was made with.
  template <detail::Output Out>
  void collect(Out&& out) const {
    collect(own_instance("sumac::Scatter::collect"), std::forward<Out>(out));
  }

  /// Discards the items, as for a step that is to be done again. `collect` needs no such call.
  void reset(Exec const& exec) const {
    detail::discard_cells(call_of("sumac::Scatter::reset"), exec, field_);
  }
  void reset() const { reset(own_instance("sumac::Scatter::reset")); }

 private:
  [[nodiscard]] detail::Call call_of(char const* function) const {
    detail::Call const call{function, memory_.label()};
    detail::require_kokkos_running(call);
    if (field_.status == nullptr) call.fail("the Scatter has no cells; make it from a field");
    return call;
  }

  [[nodiscard]] Exec const& own_instance(char const* function) const {
    static_cast<void>(call_of(function));
    return memory_.exec();
  }

  typename Access::Field field_;
  detail::ScatterMemory<Exec> memory_;
};

}  // namespace sumac
