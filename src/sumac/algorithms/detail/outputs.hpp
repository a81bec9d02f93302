// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What the calls with many outputs do with their last arguments.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/backend/workspace.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/outputs.hpp>
#include <sumac/core/profiling.hpp>
#include <sumac/core/results.hpp>
#include <sumac/core/strided.hpp>
#include <sumac/core/view_shape.hpp>
#include <sumac/engine/axes/domain.hpp>
#include <sumac/engine/primitives/packing.hpp>
#include <sumac/engine/range/dispatch.hpp>
#include <type_traits>

namespace sumac::detail {

/// An output View without its type, in the order of its dimensions.
template <class Out, std::size_t Rank>
struct OutputArray {
  using value_type = Out;
  static constexpr std::size_t rank = Rank;

  Out* data;
  Kokkos::Array<std::uint64_t, axes_for(Rank)> extent;
  Kokkos::Array<std::int64_t, axes_for(Rank)> stride;

  [[nodiscard]] std::uint64_t size() const { return row_major_box().count; }

  /// The same extents in row-major order at `memory`.
  template <class T>
  [[nodiscard]] OutputArray<T, Rank> dense_at(T* memory) const {
    OutputArray<T, Rank> dense{memory, extent, {}};
    for (std::size_t d = axes_for(Rank), step = 1; d-- > 0; step *= extent[d])
      dense.stride[d] = static_cast<std::int64_t>(step);
    return dense;
  }

  [[nodiscard]] Axes<axes_for(Rank)> row_major_box() const {
    Axes<axes_for(Rank)> box{{}, {}, 1};
    for (std::size_t d = 0; d < axes_for(Rank); ++d)
      box.count *= box.extent[axes_for(Rank) - 1 - d] = extent[d];
    return box;
  }

  [[nodiscard]] Outputs<Out, axes_for(Rank)> row_major_outputs() const {
    Outputs<Out, axes_for(Rank)> outputs{data, {}};
    for (std::size_t d = 0; d < axes_for(Rank); ++d)
      outputs.stride[axes_for(Rank) - 1 - d] = stride[d];
    return outputs;
  }
};

/// Whether a call has finished with this output when it returns.
template <class Exec, class View>
inline constexpr bool waits_for =
    can_access<Exec, Kokkos::HostSpace> || !can_access<Exec, typename View::memory_space>;

template <class Exec, class View>
constexpr void require_writable() {
  using Space = typename View::memory_space;
  static_assert(can_access<Exec, Space> || can_access<Kokkos::HostSpace, Space>,
                "Sumac: neither this execution space nor the host can write the output. Pass an "
                "instance of the output's execution space.");
}

template <class Exec, class View>
void require_writable_output(Call const& call, Exec const& exec, View const& view) {
  require_writable<Exec, View>();
  require_memory(call, view);
  if (repeats_elements(strided(view)))
    call.fail("an output's strides give several of its elements one address; pass a plain View");
  if constexpr (!can_access<Exec, typename View::memory_space>) require_no_capture(call, exec);
  if (view.use_count() == 0 && view.size() > 0) {
    require_true_space(call, exec, view.data(),
                       can_access<Kokkos::HostSpace, typename View::memory_space>);
  }
}

/// Calls `fill(array)` with memory that `exec` can write: the View's own, or else a buffer, which
/// is copied to the host once `exec` has finished.
template <class Exec, class View, class Fill>
void fill_output(Call const& call, Exec const& exec, View const& view, Fill const& fill) {
  using Out = typename View::value_type;
  using Space = typename View::memory_space;
  constexpr std::size_t rank = View::rank();
  require_writable_output(call, exec, view);
  OutputArray<Out, rank> array{view.data(), {1}, {1}};
  Kokkos::Array<int, axes_for(rank)> row_major{};
  if constexpr (rank > 0) {
    for (std::size_t d = 0; d < rank; ++d) {
      array.extent[d] = view.extent(d);
      array.stride[d] = static_cast<std::int64_t>(view.stride(d));
      row_major[rank - 1 - d] = static_cast<int>(d);
    }
  }

  if constexpr (can_access<Exec, Space>) {
    fill(array);
  } else {
    Workspace workspace(call, exec);
    Out* const buffer = workspace.template reserve<Out>(Area::pinned, array.size());
    fill(array.dense_at(buffer));
    copy_run(call, exec, Packing::unpack, strided(view, row_major), false, 0, array.size(), buffer);
  }
}

template <KokkosView In, KokkosView Out>
void require_apart(Call const& call, In const& in, Out const& out) {
  if (in.data() != nullptr && out.data() != nullptr && share_bytes(strided(in), strided(out)))
    call.fail("an output overlaps another argument; pass separate Views");
}

template <class Indices, class... Each, class... Views>
void require_apart(Call const& call, DestinationList<Indices, Each...> const& counts,
                   Views const&... views) {
  counts.for_each([&](auto const& count) {
    (require_apart(
         call,
         Kokkos::View<std::int64_t, Kokkos::AnonymousSpace, Kokkos::MemoryUnmanaged>(count.address),
         views),
     ...);
  });
}

struct ReadCount {
  std::int64_t const* count;

  KOKKOS_FUNCTION void operator()(std::int64_t, std::int64_t& sum) const { sum += *count; }
};

template <class... Count>
constexpr bool check_count() {
  constexpr bool one =
      sizeof...(Count) <= 1 &&
      ((std::is_same_v<Count, std::int64_t&> ||
        [] {
          if constexpr (KokkosView<Count>) {
            return std::is_same_v<typename std::remove_cvref_t<Count>::data_type, std::int64_t>;
          } else {
            return false;
          }
        }()) &&
       ...);
  static_assert(
      one,
      "Sumac: the last result is a count. Pass a std::int64_t variable, or a rank-0 View of one.");
  return one;
}

/// Gives a variable or a View the number that a kernel on `exec` leaves at `count`.
template <class Exec, class Destinations>
void deliver_count(Call const& call, Exec const& exec, std::int64_t const* count,
                   Destinations const& destinations) {
  reduce_domain<UpdateInPlace<void>>(call, exec, StaticSchedule{}, Line<std::int64_t>{0, 1},
                                     ReadCount{count}, SingleCombiner<std::int64_t>{},
                                     destinations);
}

}  // namespace sumac::detail
