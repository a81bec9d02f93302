// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What each form of an accumulator `A` must offer, which `accumulator_traits` names. A form holds
// the same total in another way, which suits one place. Where the engine feeds it, it also has
// `A`'s `add`, for whichever items that takes.

#include <cstddef>
#include <cstdint>
#include <sumac/base/alignment.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/reduction/accumulator_traits.hpp>
#include <type_traits>

namespace sumac::detail {

/// A form to which the engine adds in place of `A`.
template <class Form, class A>
concept StandsFor = std::is_same_v<typename Form::stands_for, A>;

/// In registers, in front of one thread's accumulator, to which `finish` hands what it still holds.
template <class Form, class A>
concept ThreadForm = StandsFor<Form, A> && requires(Form& form, A& own, A const& other) {
  Form(own);
  form.merge(other);
  form.finish();
};

/// In shared memory, where a thread's words go down one column: see engine/range/column_kernel.hpp.
template <class Form, class A, class Block>
concept ColumnForm = StandsFor<Form, A> && requires(Form& form, Block const& block,
                                                    std::int64_t* rows, A& total, int items) {
  form.clear();
  form.end_step(items);
  form.end_walk();
  form.merge(total);
  Form::merge_columns(block, rows, total);
};

/// One accumulator that the lanes of a warp share, if few items change it and their order is free.
/// Each lane adds an item to a `Candidate`, and all offer theirs together: see
/// engine/range/warp_kernel.hpp.
template <class Form, class A, class Block>
concept WarpForm = StandsFor<typename Form::Candidate, A> &&
                   requires(Form& form, Block const& block, typename Form::Candidate candidate,
                            Slots<A> of_warps, A& shared, int lane, int warps, bool present) {
                     Form(&shared, lane);
                     form.clear(block);
                     form.may_take(candidate);
                     form.offer(block, candidate, present);
                     form.confer(block, of_warps, warps);
                     form.merge(block, shared);
                   };

/// For a functor that is handed an `A` itself. The kernel sets that `A` to buffer its first few
/// items, calls the functor, and then has the form take them. The forms of a block share
/// `shared_bytes`, which they `post` to the grid's `total_words`: see
/// engine/range/per_result_kernel.hpp.
template <class Form, class A, class Block>
concept BlockForm = requires(Form& form, Block const& block, std::byte* shared, unsigned thread,
                             A& handed, std::uint64_t* totals) {
  Form::shared_bytes;
  Form::total_words;
  Form(shared, thread);
  form.clear(block);
  Form::start_buffering(handed);
  Form::is_buffering(handed);
  Form::is_short(handed);
  form.take(form.take_all_but_latest(handed));
  form.merge(handed);
  form.end_walk();
  form.post(block, totals);
  Form::collect(block, totals, handed);
};

/// Functions for a large `A` of which mostly few bytes are in use, which move only those. All who
/// share a nested range call `merge`, and it leaves them all the total. It builds on the merger's
/// `merge(value)`, which does that for a small accumulator, its `count()` of participants, and
/// `is_alone()`, which says that there is nothing to merge: see engine/team/nested_reduce.hpp.
template <class Form, class A, class Merger>
concept TeamForm = requires(Merger const& merger, A& mine, A const& other) {
  Form::copy(mine, other);
  Form::merge(merger, mine);
};

/// Beside a team form, for a nested range on a GPU. It takes what a functor's `A` has buffered, as
/// a block form does, and is made from raw memory for what its registers cannot hold: see
/// engine/team/nested_parts.hpp.
template <class Form, class A, class Merger>
concept RegisterForm = requires(Form& form, Merger const& merger, A& handed) {
  Form(&handed);
  Form::start_buffering(handed);
  Form::is_buffering(handed);
  form.take(handed);
  form.merge(handed);
  form.merge_over(merger);
  form.copy_to(handed);
};

/// A small accumulator for the prefixes of a scan on a GPU. It holds any sum of items whose `Reach`
/// `fits`, and both take an item as an `A` that `start_item` has begun: see
/// engine/scan/short_prefixes.hpp. On the host a `Running` holds the `A` between two items, for as
/// long as it can `take` it. `shorten` rewrites an `A` to suit both: see engine/scan/host.hpp.
template <class Form, class A>
concept ScanForm =
    Accumulator<Form> && Accumulator<typename Form::Reach> &&
    requires(Form& form, typename Form::Reach& reach, typename Form::Running& running, A& whole) {
      Form::start_item(whole);
      Form::shorten(whole);
      running.take(whole);
      running.restore(whole);
      reach.add(whole);
      reach.fits();
      form.add(whole, reach);
      form.restore(whole, reach);
    };

/// Functions that many threads may call at once on one `A`, which `clear` has made empty. It may
/// also have `add(A*, item)`.
template <class Form, class A>
concept AtomicForm = requires(A* shared, A const& other) {
  Form::clear(shared);
  Form::merge(shared, other);
};

/// Whether `A`, or each accumulator in that array, has one.
template <class A>
concept HasAtomicForm = !std::is_void_v<typename accumulator_traits<leaf_of<A>>::atomic_form>;

/// A smaller accumulator, for a message between ranks. If it still `is_complete` after its merges,
/// `restore` gives what merging the whole ones would have. Whether it is must not depend on their
/// order, and after `give_up` it never is: see mpi/values/short_values.hpp.
template <class Form, class A>
concept ShortForm = Accumulator<Form> && requires(Form& form, A& whole) {
  Form(whole);
  form.is_complete();
  form.give_up();
  form.restore(whole);
};

/// Turns one item into words that MPI_SUM merges, and those into the value. The ranks first agree
/// on the `Reach` of their items: see mpi/ops/integer_sums.hpp.
template <class Form, class Item>
concept IntegerForm = requires(Form const& form, Item const* items, std::size_t count, int terms,
                               std::int64_t* words) {
  Form(Form::reach_of(items, count), terms);
  Form::whole_reach;
  form.length();
  form.encode(*items, words);
  form.template decode<Item>(words);
};

}  // namespace sumac::detail
