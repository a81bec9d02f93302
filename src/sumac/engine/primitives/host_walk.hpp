// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// One host thread's walk over a run of items, in order.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <new>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/item_of.hpp>
#include <sumac/backend/host/backend.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/base/strided.hpp>
#include <sumac/base/tuple.hpp>
#include <sumac/engine/primitives/cursor.hpp>
#include <sumac/planning/tuning/host.hpp>
#include <sumac/reduction/combiner_traits.hpp>
#include <sumac/reduction/invokers.hpp>
#include <sumac/reduction/merge_into.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

/// Where one of `parts` nearly equal shares of `count` begins and ends.
inline std::pair<std::uint64_t, std::uint64_t> share_of(std::uint64_t count, std::uint64_t part,
                                                        std::uint64_t parts) {
  auto const start = [&](std::uint64_t p) {
    return p * (count / parts) + std::min(p, count % parts);
  };
  return {start(part), start(part + 1)};
}

/// Room for `count` values for each worker, a page apart.
template <class T, class Exec>
Slots<T> reserve_for_workers(Workspace<Exec>& workspace, Area area, std::size_t workers,
                             std::size_t count) {
  constexpr std::size_t alignment = std::max(alignof(T), tuning::Host::prefetch_reach);
  std::size_t const stride = round_up(count * sizeof(T), alignment);
  return {workspace.reserve(area, workers * stride, alignment), stride};
}

/// Calls `work(value)` with an empty accumulator: on the stack if it is small, and else at `spare`.
template <class A, class Work>
void with_host_value([[maybe_unused]] A* spare, Work const& work) {
  if constexpr (sizeof(A) <= tuning::Host::largest_stack_value) {
    A value{};
    work(value);
  } else {
    work(*new (spare) A());
  }
}

/// How a loop holds a `T` that it only reads. A local copy stays in registers, where the original
/// is read again after each store or call that might have changed it.
template <class T>
using LoopCopy = std::conditional_t<std::is_trivially_copyable_v<T> &&
                                        sizeof(T) <= tuning::Host::largest_loop_copy,
                                    T const, T const&>;

/// Calls `row(begin, length, outer)` for each row among the items [first, last) of a domain.
/// `outer(visit, i)` then calls `visit` with all indices of the item whose inner index is `i`.
template <class Index, class Row>
void for_each_row(Line<Index> const& line, std::uint64_t first, std::uint64_t last,
                  Row const& row) {
  row(static_cast<Index>(static_cast<std::uint64_t>(line.begin) + first), last - first,
      [](auto const& visit, Index i) { visit(i); });
}

template <class Index, std::size_t Rank, bool Reversed, class Row>
void for_each_row(Box<Index, Rank, Reversed> const& box, std::uint64_t first, std::uint64_t last,
                  Row const& row) {
  using Domain = Box<Index, Rank, Reversed>;
  Cursor<std::uint64_t, Domain> cursor(box, first);
  auto const outer = [&]<std::size_t... Positions>(std::index_sequence<Positions...>) {
    return [&](auto const& visit, Index i) {
      visit((Domain::axis(Positions) == 0 ? i : cursor.index(box, Domain::axis(Positions)))...);
    };
  }(std::make_index_sequence<Rank>{});

  while (first < last) {
    std::uint64_t const length = std::min(box.extent[0] - cursor.coordinates[0], last - first);
    row(cursor.index(box, 0), length, outer);
    first += length;
    cursor.start_next_row(box);
  }
}

/// `first` and `last` count tiles, if there are any.
template <class Index, std::size_t Rank, bool Reversed, class Row>
void for_each_row(TiledBox<Index, Rank, Reversed> const& tiled, std::uint64_t first,
                  std::uint64_t last, Row const& row) {
  bool const has_tiles = tiled.tile[0] > 0;
  // One call for both cases, so that the functor is inlined once.
  for (; first < last; first = has_tiles ? first + 1 : last) {
    auto const part = has_tiles ? tiled.tile_number(first) : tiled.box;
    for_each_row(part, has_tiles ? 0 : first, has_tiles ? part.count : last, row);
  }
}

/// Visits a row of at least one item. The index never steps past the last, where it might overflow.
template <class Index, class Outer, class Visit>
void walk_row(Index i, std::uint64_t length, Outer const& outer, Visit const& visit) {
  for (;; ++i) {
    outer(visit, i);
    if (--length == 0) return;
  }
}

template <class Combiner, class Parts = typename Combiner::part_indices>
class InterleavedValues;

/// Independent values for consecutive items, with one array for each result, so that the compiler
/// can keep them in vector registers.
template <class Combiner, std::size_t... Is>
class InterleavedValues<Combiner, std::index_sequence<Is...>> {
  using Value = typename Combiner::value_type;
  template <std::size_t I>
  using Part = std::remove_pointer_t<decltype(Combiner::template slice<I>(std::declval<Value*>()))>;
  static constexpr int count = tuning::Host::interleave;

 public:
  explicit InterleavedValues(Combiner const& combiner) {
    for (int turn = 0; turn < count; ++turn) {
      (combiner.template part<Is>().init(&element<Is>(values_)[turn]), ...);
    }
  }

  Tuple<Part<Is>&...> arguments(int turn) { return {{element<Is>(values_)[turn]}...}; }

  void join_into(Combiner const& combiner, Value* value) {
    for (int half = count / 2; half > 0; half /= 2) {
      for (int turn = 0; turn < half; ++turn) {
        (combiner.template part<Is>().join(&element<Is>(values_)[turn],
                                           &element<Is>(values_)[turn + half]),
         ...);
      }
    }
    (combiner.template part<Is>().join(Combiner::template slice<Is>(value),
                                       &element<Is>(values_)[0]),
     ...);
  }

 private:
  Tuple<Kokkos::Array<Part<Is>, count>...> values_;
};

/// Interleaved values pay when each result is a single number. Those of a struct interleave its
/// fields, which made a minimum and maximum 2.4 times slower than one value in registers.
template <class Combiner, std::size_t... Is>
constexpr bool gains_from_interleaving(std::index_sequence<Is...>) {
  using Value = typename Combiner::value_type;
  constexpr auto is_single_number = []<class T>(T*) {
    return (sizeof(T) <= 8 && sizeof(T) == alignof(T)) ||
           is_complex<typename accumulator_traits<T>::summand>;
  };
  return takes_any_order<Combiner> && !Combiner::is_array && !has_destructor<Value> &&
         sizeof(Value) <= tuning::Host::largest_interleaved_value &&
         (is_single_number(decltype(Combiner::template slice<Is>(std::declval<Value*>())){}) &&
          ...);
}

/// The fewest items of a row that are interleaved. Only sums take the short step: GCC vectorises
/// them in it, but turns a maximum into branches, which are slower than no interleaving.
template <class Domain, class Combiner, std::size_t... Is>
constexpr int shortest_step(std::index_sequence<Is...>) {
  constexpr bool all_sums = ((PartTraits<part_of<Combiner, Is>>::joins_as_itself &&
                              (is_plain_number<typename part_of<Combiner, Is>::value_type> ||
                               !std::is_void_v<typename part_traits<Combiner, Is>::summand>)) &&
                             ...);
  return Domain::rank > 1 && all_sums ? tuning::Host::short_interleave : tuning::Host::interleave;
}

template <class A>
inline constexpr bool suits_pairs = sizeof(A) <= tuning::Host::largest_paired_value;

/// For a run too short to interleave. Two values halve the chain of dependent additions. A compiler
/// may reorder those of integers, and does that better from one.
template <class A, class Add>
[[gnu::always_inline]] inline A reduce_in_pairs(std::uint64_t length, Add const& add) {
  A even{};
  if constexpr (std::is_integral_v<typename accumulator_traits<A>::summand>) {
    for (std::uint64_t k = 0; k < length; ++k) add(even, k);
    return even;
  }
  A odd{};
  for (std::uint64_t k = 0; k + 1 < length; k += 2) {
    add(even, k);
    add(odd, k + 1);
  }
  if (length % 2 != 0) add(even, length - 1);
  merge_into(even, odd);
  return even;
}

/// Whether items are first gathered, since `add_batch` may ask for each more than once.
template <class Invoker, class Domain, class Functor, class Combiner>
constexpr bool gathers_batches() {
  return requires {
    requires engine_adds<Invoker> && !Locating<typename Combiner::value_type>;
    requires TakesBatches<typename Combiner::value_type,
                          item_in<Functor, typename Invoker::work_tag, Domain>>;
  };
}

/// Adds the items [first, last), of which there is at least one, to `value`.
template <class Invoker, class Domain, class Functor, class Combiner>
void walk_run(Domain const& domain, std::uint64_t first, std::uint64_t last, Functor const& functor,
              [[maybe_unused]] Combiner const& combiner, typename Combiner::value_type* value) {
  auto const feed = [&functor](auto arguments) {
    return [&functor, arguments](auto... indices) {
      Invoker::template apply<HostBackend>(functor, arguments, indices...);
    };
  };
  [[maybe_unused]] auto const add_row = [&](auto i, std::uint64_t length, auto const& outer) {
    walk_row(i, length, outer, feed(Combiner::arguments(value)));
  };

  if constexpr (gathers_batches<Invoker, Domain, Functor, Combiner>()) {
    using Traits = working_traits<Invoker, Combiner>;
    using Item = item_in<Functor, typename Invoker::work_tag, Domain>;
    constexpr int room = tuning::Host::gathered_batch;
    static_assert(room <= longest_batch);
    Item storage[room];
    // nvcc takes the capture of the array itself for a read.
    Item* const batch = storage;
    int filled = 0;
    auto const add_batch = [&] {
      Traits::add_batch(*value, 0, std::exchange(filled, 0), [&](int k) { return batch[k]; });
    };
    for_each_row(
        domain, first, last, [&]<class Index>(Index i, std::uint64_t length, auto const& outer) {
          for (;;) {
            auto const count = static_cast<int>(std::min<std::uint64_t>(length, room - filled));
            for (int k = 0; k < count; ++k) {
              outer(
                  [&](auto... indices) {
                    batch[filled + k] = Invoker::template item<HostBackend>(functor, indices...);
                  },
                  static_cast<Index>(i + k));
            }
            filled += count;
            if (filled == room) add_batch();
            length -= count;
            if (length == 0) return;
            i += count;
          }
        });
    if (filled > 0) add_batch();
  } else if constexpr (gains_from_interleaving<Combiner>(typename Combiner::part_indices{})) {
    constexpr int width = tuning::Host::interleave;
    if (last - first < width) return for_each_row(domain, first, last, add_row);
    constexpr int least = shortest_step<Domain, Combiner>(typename Combiner::part_indices{});
    InterleavedValues<Combiner> interleaved(combiner);
    bool interleaved_any = false;
    for_each_row(domain, first, last,
                 [&]<class Index>(Index i, std::uint64_t length, auto const& outer) {
                   auto const add_in_steps =
                       [&]<int Step>(std::integral_constant<int, Step>) SUMAC_DETAIL_INLINED {
                         for (; length >= Step; i += Step) {
                           for (int turn = 0; turn < Step; ++turn)
                             outer(feed(interleaved.arguments(turn)), static_cast<Index>(i + turn));
                           length -= Step;
                           if (length == 0) return;
                         }
                       };
                   if (length >= least) {
                     interleaved_any = true;
                     add_in_steps(std::integral_constant<int, width>{});
                     if constexpr (least < width)
                       add_in_steps(std::integral_constant<int, least>{});
                     if (length == 0) return;
                   }
                   add_row(i, length, outer);
                 });
    if (interleaved_any) interleaved.join_into(combiner, value);
  } else {
    for_each_row(domain, first, last, add_row);
  }
}

}  // namespace sumac::detail
