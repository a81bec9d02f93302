// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Runs a BLAS call across ranks: each reduces its own rows, and one collective merges the columns.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <new>
#include <string_view>
#include <sumac/arguments/detail/destinations.hpp>
#include <sumac/arguments/detail/mistakes.hpp>
#include <sumac/arguments/detail/results.hpp>
#include <sumac/arguments/detail/slots.hpp>
#include <sumac/arguments/detail/views.hpp>
#include <sumac/backend/late_errors.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/profiling.hpp>
#include <sumac/base/strided.hpp>
#include <sumac/engine/primitives/packing.hpp>
#include <sumac/linalg/detail/arguments.hpp>
#include <sumac/mpi/agreement/agreement.hpp>
#include <sumac/mpi/values/values.hpp>
#include <sumac/reduction/accumulator_traits.hpp>
#include <sumac/reduction/combiner.hpp>
#include <utility>

namespace sumac::detail {

/// A location among the rows of consecutive ranks. Ranks merge in order, so iamax needs no
/// collective of its own to learn where their rows begin.
template <class A>
struct AmongRows {
  A part;
  std::int64_t rows = 0;

  KOKKOS_FUNCTION void merge(AmongRows const& later) {
    part.append(later.part, rows);
    rows += later.rows;
  }
  [[nodiscard]] KOKKOS_FUNCTION auto value() const { return part.value(); }
};

/// What a rank sends for a column.
template <class A>
auto share_of(A const& part, [[maybe_unused]] std::int64_t rows) {
  if constexpr (Locating<A>) {
    return AmongRows<A>{part, rows};
  } else {
    return part;
  }
}

/// Reduces each column over this rank's rows and then over the ranks. Calls `finish(shares)`,
/// where `shares` has the total of each column.
template <class Exec, class Columns, class Finish>
void columns_across(Collective const& collective, Agreement& agreement,
                    [[maybe_unused]] Exec const& exec, Columns const& columns,
                    Finish const& finish) {
  using Op = typename Columns::Operation;
  using Share = decltype(share_of(columns.first(), 0));
  agreement.require_same_type<Op>();
  auto const count = static_cast<std::size_t>(columns.count());
  Reduction const reduction{SingleCombiner<Share[]>{{}, count}, make_destinations()};
  TravellingValue const travelling(collective.call, reduction);
  travelling.exchange(collective, agreement, [&](auto const&, Share* shares) {
    if constexpr (Columns::of_vectors) {
      new (shares) Share(share_of(columns.first(), columns.rows()));
    } else {
      Workspace workspace(collective.call, exec);
      auto* const parts = workspace.template reserve<typename Op::A>(Area::pinned, count);
      columns.reduce_into(Strided<typename Op::A>{parts, {count}, {1}});
      fence_and_check(collective.call, exec);
      for (std::size_t k = 0; k < count; ++k)
        new (shares + k) Share(share_of(parts[k], columns.rows()));
    }
  });
  finish(travelling.value());
}

/// Writes each column's value to the result View, and waits until it is there.
template <class Exec, class Share, class View>
void store_shares(Call const& call, Exec const& exec, Share const* shares, View const& result) {
  using Out = typename View::value_type;
  auto const elements = elements_of(result).flattened();
  Workspace workspace(call, exec);
  Out* const values = workspace.template reserve<Out>(Area::pinned, elements.size());
  constexpr bool by_exec = can_access<Exec, typename View::memory_space>;
  if constexpr (is_merging<Out>) {
    copy_run(call, exec, Packing::pack, elements, by_exec, 0, elements.size(), values);
    fence(exec);
  }
  for (std::size_t k = 0; k < elements.size(); ++k) {
    if constexpr (requires { shares->rows; }) require_rows_fit<Out>(call, shares[k].rows);
    store_output(values[k], shares[k]);
  }

  copy_run(call, exec, Packing::unpack, elements, by_exec, 0, elements.size(), values);
  if (by_exec) fence(exec);
}

/// The type of `mpi::blas::dot` and its siblings, as `BlasCall` is on one device.
template <template <class, bool> class Operation, bool Exact = false>
class BlasCollective {
 public:
  explicit constexpr BlasCollective(char const* name) : name_(name) {}

  template <ExecutionSpace Exec, BlasArgument... Given>
    requires(sizeof...(Given) > 0)
  auto operator()(std::string_view label, Exec const& exec, MPI_Comm comm, Given&&... given) const {
    using Arguments = BlasArguments<Operation, Exact, Exec, Given...>;
    if constexpr (Arguments::check()) {
      Call const call{name_, label};
      [[maybe_unused]] typename Arguments::Op::Result result{};
      enter({call, Pattern::allreduce, comm},
            [&](Collective const& collective, Agreement& agreement) {
              auto const columns = Arguments::columns(call, exec, given...);
              require_no_capture(call, exec);
              columns_across(collective, agreement, exec, columns, [&](auto const* shares) {
                if constexpr (Arguments::has_result) {
                  store_shares(call, exec, shares, Arguments::result(call, given...));
                } else {
                  result = static_cast<typename Arguments::Op::Result>(shares->value());
                }
              });
            });
      if constexpr (!Arguments::has_result) return result;
    } else {
      return 0;
    }
  }

  template <ExecutionSpace Exec, BlasArgument... Given>
    requires(sizeof...(Given) > 0)
  auto operator()(Exec const& exec, MPI_Comm comm, Given&&... given) const {
    return (*this)(std::string_view(), exec, comm, std::forward<Given>(given)...);
  }

  template <BlasArgument... Given>
    requires(sizeof...(Given) > 0)
  auto operator()(MPI_Comm comm, std::string_view label, Given&&... given) const {
    return (*this)(label, default_instance_for<Given...>({name_, label}), comm,
                   std::forward<Given>(given)...);
  }

  template <BlasArgument... Given>
    requires(sizeof...(Given) > 0)
  auto operator()(MPI_Comm comm, Given&&... given) const {
    return (*this)(comm, std::string_view(), std::forward<Given>(given)...);
  }

  template <class Never = void>
  Anything operator()(SUMAC_DETAIL_ANY_ARGUMENTS) const {
    SUMAC_DETAIL_REFUSE_ARGUMENTS(
        Never,
        "a BLAS call takes ([label,] exec, comm, [result,] inputs...) or (comm, [label,] [result,] "
        "inputs...), where a result is a container");
    return {};
  }

 private:
  char const* name_;
};

}  // namespace sumac::detail
