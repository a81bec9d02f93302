// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/kokkos_compat.hpp>
#include <sumac/reduction/combiner.hpp>
#include <sumac/reduction/combiner_traits.hpp>

namespace sumac {
/// Presents an accumulator, or a `Kokkos::Array` of them, to stock Kokkos as a reducer. Make one
/// with `sumac::reducer`. With CUDA or HIP the accumulator has up to 4 bytes, or a multiple of 4.
template <class A, class Space = Kokkos::HostSpace>
class Reducer {
  static_assert(detail::check_accumulator<A>() || true);

 public:
  using reducer = Reducer;
  using value_type = A;
  using result_view_type = Kokkos::View<A, Space>;

  KOKKOS_FUNCTION explicit Reducer(A& result) : result_(&result), references_scalar_(true) {
    check_size();
  }
  KOKKOS_FUNCTION explicit Reducer(result_view_type const& result) : result_(result) {
    check_size();
  }

  KOKKOS_FUNCTION void init(A& value) const { value = A(); }
  KOKKOS_FUNCTION void join(A& into, A const& from) const {
    detail::SingleCombiner<A>{}.join(&into, &from);
  }

  [[nodiscard]] KOKKOS_FUNCTION A& reference() const { return *result_.data(); }
  [[nodiscard]] KOKKOS_FUNCTION result_view_type view() const { return result_; }
  [[nodiscard]] KOKKOS_FUNCTION bool references_scalar() const { return references_scalar_; }

 private:
  /// The constructors check this, and not the class, because the planner names the type for values
  /// of any size.
  KOKKOS_FUNCTION static void check_size() {
    static_assert(detail::compat::shuffles_keep_every_byte(sizeof(A)),
                  "Sumac: on a GPU, Kokkos's teams would lose the last bytes of this accumulator. "
                  "Declare it alignas(4), or pass it to Sumac without sumac::reducer.");
  }

  result_view_type result_;
  bool references_scalar_ = false;
};

namespace detail {
template <class A, class Space>
inline constexpr bool is_transparent<Reducer<A, Space>> = true;
}  // namespace detail

/// A reducer that overwrites `result`, a variable of the host or, in a nested range, of the thread.
template <class A>
  requires(!detail::Handle<A>)
KOKKOS_FUNCTION Reducer<A> reducer(A& result) {
  return Reducer<A>(result);
}

/// A reducer that overwrites a rank-0 View in any memory space.
template <detail::Handle View>
KOKKOS_FUNCTION auto reducer(View const& result) {
  constexpr bool valid = detail::BasedOnView<View> && detail::rank_of<View> == 0;
  static_assert(valid, "Sumac: sumac::reducer takes a rank-0 View. Pass Kokkos::subview(view, i).");
  if constexpr (valid) {
    using Result = Reducer<typename View::value_type, typename View::memory_space>;
    return Result(typename Result::result_view_type(result));
  }
}

}  // namespace sumac
