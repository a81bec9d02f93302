// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A reduction along axes on the host back end. Outputs whose items lie side by side are advanced
// together, as a strip, so that memory is read in order.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <new>
#include <sumac/arguments/detail/slots.hpp>
#include <sumac/backend/host/backend.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/base/strided.hpp>
#include <sumac/base/unroll.hpp>
#include <sumac/engine/axes/domain.hpp>
#include <sumac/engine/primitives/cursor.hpp>
#include <sumac/engine/primitives/host_walk.hpp>
#include <sumac/planning/tuning/host.hpp>
#include <sumac/reduction/invokers.hpp>

namespace sumac::detail {

/// Whether the items are elements of a View, and not what a function returns.
template <class Items>
inline constexpr bool lies_in_memory = false;
template <class T, std::size_t Rank, bool Dense>
inline constexpr bool lies_in_memory<Strided<T, Rank, Dense>> = true;

/// Calls `work(along)`, where `along(k)` is the item that lies `k` steps from a place, along the
/// first kept axis or else the first reduced one. Neighbours in memory are read through a pointer,
/// since with a stride that it does not know, a compiler may gather them one by one.
template <bool AlongKept, class Items, std::size_t Kept, std::size_t Reduced, class Work>
[[gnu::always_inline]] inline void with_items_along(
    Items const& items, Kokkos::Array<std::uint64_t, Kept> const& kept,
    Kokkos::Array<std::uint64_t, Reduced> const& reduced, Work const& work) {
  if constexpr (lies_in_memory<Items>) {
    if (items.stride[AlongKept ? 0 : Kept] == 1) {
      Kokkos::Array<std::uint64_t, Kept + Reduced> place;
      std::copy_n(reduced.data(), Reduced, std::copy_n(kept.data(), Kept, place.data()));
      return work([first = &items[place]](std::uint64_t k) { return carried(first[k]); });
    }
  }
  work([&](std::uint64_t k) {
    auto in_kept = kept;
    auto in_reduced = reduced;
    (AlongKept ? in_kept[0] : in_reduced[0]) += k;
    return item_at<HostBackend>(items, in_kept, in_reduced);
  });
}

/// The work of one host thread: an equal share of all pairs of a strip and a split.
template <std::size_t Kept, std::size_t Reduced, class Items, class A, class Out>
struct AxesWorker {
  using Place = Cursor<std::uint64_t, Axes<Kept>>;
  using ReducedPlace = Kokkos::Array<std::uint64_t, Reduced>;

  AxesDomain<Kept, Reduced> domain;
  Items items;
  AxesSink<A, Out, Kept> sink;
  /// Outputs in a full strip.
  std::uint64_t width;
  std::uint64_t strips;
  std::uint64_t splits;
  std::uint64_t workers;
  Slots<A> storage;

  void operator()(int worker) const {
    auto [unit, end] = share_of(strips * splits, worker, workers);
    while (unit < end) {
      std::uint64_t const split = unit / strips;
      std::uint64_t const count = std::min(end, (split + 1) * strips) - unit;
      run(unit % strips, count, split, storage[worker]);
      unit += count;
    }
  }

 private:
  static auto beside(Place const& kept, std::uint64_t distance) {
    auto coordinates = kept.coordinates;
    coordinates[0] += distance;
    return coordinates;
  }

  [[nodiscard]] bool has_short_rows() const {
    return Reduced == 1 && suits_pairs<A> && width == 1 && splits == 1 &&
           domain.reduced.count > 0 &&
           domain.reduced.count < tuning::Host::shortest_interleaved_row;
  }

  void run_short_rows([[maybe_unused]] Place const kept,
                      [[maybe_unused]] std::uint64_t rows) const {
    if constexpr (Reduced == 1 && suits_pairs<A>) {
      std::uint64_t const length = domain.reduced.count;
      LoopCopy<Items> own = items;
      auto const outputs = sink.outputs;
      Alarm const alarm = sink.guard.alarm;
      for (std::uint64_t j = 0; j < rows; ++j) {
        with_items_along<false>(
            own, beside(kept, j), ReducedPlace{}, [&](auto const& along) SUMAC_DETAIL_INLINED {
              auto const add = [&](A& value, std::uint64_t r) {
                AddReturned<void>::add<HostBackend>(value, along(r));
              };
              store_output(outputs[beside(kept, j)], reduce_in_pairs<A>(length, add), alarm);
            });
      }
    }
  }

  void run(std::uint64_t strip, std::uint64_t count, std::uint64_t split, A* values) const {
    std::uint64_t const row = domain.kept.extent[0];
    std::uint64_t const per_row = divide_up(row, width);
    auto const range = share_of(domain.reduced.count, split, splits);
    std::uint64_t output = strip / per_row * row + strip % per_row * width;
    for (Place kept(domain.kept, output); count > 0; --count) {
      std::uint64_t length = std::min(width, row - kept.coordinates[0]);
      if (has_short_rows()) {
        length = std::min(count, row - kept.coordinates[0]);
        run_short_rows(kept, length);
        count -= length - 1;
      } else if (width == 1) {
        with_host_value(values, [&](A& value) {
          if (range.first < range.second) add_items(kept, range.first, range.second, value);
          sink.put(output, kept.coordinates, split, value);
        });
      } else {
        run_strip(output, kept, length, range.first, range.second, split, values);
      }
      output += length;
      kept.coordinates[0] += length;
      if (kept.coordinates[0] == row) kept.start_next_row(domain.kept);
    }
  }

  /// Row by row where that leaves the bits as they are, since only a single row is read through a
  /// pointer.
  void add_items(Place const& kept, std::uint64_t first, std::uint64_t last, A& value) const {
    if constexpr (Reduced == 1) {
      add_rows(kept, first, last, value);
    } else {
      if constexpr (accumulator_traits<A>::order_free) {
        if (domain.reduced.extent[0] >= tuning::Host::shortest_interleaved_row)
          return add_rows(kept, first, last, value);
      }
      auto const item = [&](auto... at) {
        return item_at<HostBackend>(items, kept.coordinates,
                                    ReducedPlace{static_cast<std::uint64_t>(at)...});
      };
      walk_run<AddReturned<void>>(domain.reduced, first, last, item, SingleCombiner<A>{}, &value);
    }
  }

  void add_rows(Place const& kept, std::uint64_t first, std::uint64_t last, A& value) const {
    for (Cursor<std::uint64_t, Axes<Reduced>> row(domain.reduced, first); first < last;
         row.start_next_row(domain.reduced)) {
      std::uint64_t const length =
          std::min(domain.reduced.extent[0] - row.coordinates[0], last - first);
      with_items_along<false>(items, kept.coordinates, row.coordinates, [&](auto const& along) {
        walk_run<AddReturned<void>>(Line<std::int64_t>{0, length}, 0, length, along,
                                    SingleCombiner<A>{}, &value);
      });
      first += length;
    }
  }

  void run_strip(std::uint64_t output, Place const& kept, std::uint64_t length, std::uint64_t first,
                 std::uint64_t last, std::uint64_t split, A* __restrict__ values) const {
    for (std::uint64_t j = 0; j < length; ++j) new (values + j) A();
    for (Cursor<std::uint64_t, Axes<Reduced>> reduced(domain.reduced, first); first < last;
         ++first) {
      with_items_along<true>(items, kept.coordinates, reduced.coordinates,
                             [&](auto const& along) SUMAC_DETAIL_INLINED {
                               for (std::uint64_t j = 0; j < length; ++j)
                                 AddReturned<void>::add<HostBackend>(values[j], along(j));
                             });
      if (++reduced.coordinates[0] == domain.reduced.extent[0])
        reduced.start_next_row(domain.reduced);
    }
    for (std::uint64_t j = 0; j < length; ++j)
      sink.put(output + j, beside(kept, j), split, values[j]);
  }
};

/// Returns the number of splits. If that is more than one, `sink` has their partial values.
template <class Exec, std::size_t Kept, std::size_t Reduced, class Items, class A, class Out>
unsigned axes_on_host(Exec const& exec, Workspace<Exec>& workspace,
                      AxesDomain<Kept, Reduced> const& domain, Items const& items,
                      AxesSink<A, Out, Kept>& sink, bool may_split) {
  auto const workers = static_cast<std::uint64_t>(exec.concurrency());
  std::uint64_t const row = domain.kept.extent[0];
  std::uint64_t const widest =
      domain.neighbours > 1 ? std::max<std::size_t>(tuning::Host::strip_bytes / sizeof(A), 1) : 1;
  std::uint64_t const width = divide_up(row, divide_up(row, widest));
  std::uint64_t const strips = domain.kept.count / row * divide_up(row, width);
  bool const uneven =
      may_split && strips < tuning::Host::strips_per_thread * workers && strips % workers != 0;
  std::uint64_t const splits =
      uneven
          ? std::clamp<std::uint64_t>(domain.reduced.count / tuning::Host::shortest_split, 1,
                                      divide_up(tuning::Host::strips_per_thread * workers, strips))
          : 1;
  if (splits > 1)
    sink.partials = workspace.template reserve<A>(Area::values, splits * domain.kept.count);

  HostBackend::for_each_worker(
      exec, static_cast<int>(workers),
      AxesWorker<Kept, Reduced, Items, A, Out>{
          domain, items, sink, width, strips, splits, workers,
          reserve_for_workers<A>(workspace, Area::scratch, workers, width)});
  return static_cast<unsigned>(splits);
}

}  // namespace sumac::detail
