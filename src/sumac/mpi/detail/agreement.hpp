// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The frame of every collective call, with the opt-in check that the ranks agree on it.

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <sumac/core/error.hpp>
#include <sumac/core/profiling.hpp>
#include <sumac/mpi/detail/checks.hpp>
#include <sumac/mpi/detail/collective.hpp>
#include <sumac/mpi/detail/environment.hpp>
#include <typeinfo>
#include <utility>

namespace sumac::detail {

/// What must be the same on every rank, beside the pattern and the root.
struct Signature {
  std::uint64_t count = 0;
  std::type_info const* type = &typeid(void);
  int op = 0;
  /// A hash of the extents, and of their order in memory.
  std::uint64_t shape = 0;
  /// A hash of an output's first indices.
  std::uint64_t origin = 0;
};

/// Compares one call across the ranks, if the user has switched that on. Each rank then owes the
/// others exactly one comparison, which it makes through `confirm` or `refuse`.
class Agreement {
 public:
  explicit Agreement(Collective const& collective)
      : collective_(collective), owed_(checks_collectives(collective.call)) {}

  /// Whether `confirm` would compare anything.
  [[nodiscard]] bool owed() const { return owed_; }

  /// Throws if the ranks differ, or one has refused the call. It comes after this rank's own
  /// checks, and before its communication.
  void confirm(Signature const& signature) {
    if (!std::exchange(owed_, false)) return;
    Call const& call = collective_.call;
    Range ranges[fields];
    check_mpi(call, compare(signature, false, ranges));
    if (ranges[refusal].most() >= 0) {
      call.fail("rank ", ranges[refusal].most(), " refused this call; its own error says why");
    }
    auto const require_equal = [&](Field field, char const* what, bool shown = false) {
      if (ranges[field].least() == ranges[field].most()) return;
      call.fail("the ranks disagree on ", what,
                shown ? text(", from ", ranges[field].least(), " to ", ranges[field].most()) : "",
                "; every rank must make the same call");
    };
    require_equal(pattern, "which collective this is");
    require_equal(root, "the root", true);
    require_equal(type, "the type of the values or reducers");
    require_equal(count, "the number of values", true);
    require_equal(shape, "the View's extents or layout");
    require_equal(origin, "the first indices of the output");
    require_equal(op, "the op");
  }

  /// Tells the other ranks, if they still wait to compare, that this one has thrown. They throw
  /// too.
  void refuse() {
    Range ranges[fields];
    if (std::exchange(owed_, false)) static_cast<void>(compare({}, true, ranges));
  }

 private:
  enum Field : std::uint8_t { refusal, pattern, root, type, count, shape, origin, op, fields };

  /// A field's least and greatest value over the ranks. The least is kept complemented, so that one
  /// `MPI_MAX` finds both.
  struct Range {
    std::int64_t value;
    std::int64_t complement;

    [[nodiscard]] std::int64_t least() const { return ~complement; }
    [[nodiscard]] std::int64_t most() const { return value; }
  };

  int compare(Signature const& mine, bool refuses, Range (&ranges)[fields]) const {
    auto const set = [&](Field field, auto value) {
      ranges[field] = {static_cast<std::int64_t>(value), ~static_cast<std::int64_t>(value)};
    };
    set(refusal, refuses ? collective_.rank : -1);
    set(pattern, 2 * static_cast<int>(collective_.pattern) + (collective_.blocking ? 1 : 0));
    set(root, collective_.root);
    set(type, std::hash<std::string_view>()(mine.type->name()));
    set(count, mine.count);
    set(shape, mine.shape);
    set(origin, mine.origin);
    set(op, mine.op);
    return MPI_Allreduce(MPI_IN_PLACE, ranges, 2 * fields, MPI_INT64_T, MPI_MAX, collective_.comm);
  }

  Collective const& collective_;
  bool owed_;
};

/// The start of every collective call. Checks MPI and the communicator, opens a profiling region,
/// and calls `body(collective, agreement)`, which checks its arguments, confirms, and communicates.
template <class Body>
auto enter(Collective collective, Body const& body) {
  collective.begin();
  Region const region(collective.call.name());
  Agreement agreement(collective);
  try {
    collective.require_root();
    return body(std::as_const(collective), agreement);
  } catch (...) {
    agreement.refuse();
    throw;
  }
}

}  // namespace sumac::detail
