// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Misuse that only a kernel can find, and how the kernel reports it.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <ios>
#include <string>
#include <sumac/base/error.hpp>

namespace sumac::detail {

/// `std::setprecision(16)`, without the time that its header adds to every file.
inline std::ios_base& with_all_digits(std::ios_base& out) {
  out.precision(16);
  return out;
}

/// What a kernel found wrong with its data, or nothing.
struct Fault {
  enum Kind : std::uint8_t {
    none,
    overflow,
    skipped_items,
    skipped_keys,
    too_many_runs,
    bad_offsets,
    outside_field,
    item_beyond_scale,
    total_beyond_scale,
    items_below_scale
  };

  Kind kind = none;
  /// The total or the count at fault, and the most that it may be. For a Scatter, the size at fault
  /// and the scale.
  double found = 0;
  double limit = 0;

  KOKKOS_FUNCTION constexpr explicit operator bool() const { return kind != none; }

  /// Throws it as the error of a call.
  [[noreturn, gnu::cold]] void fail(Call const& call) const { throw error(call); }

  [[nodiscard, gnu::cold]] Error error(Call const& call) const {
    auto const reason = [&](auto const&... pieces) {
      return call.error(text(with_all_digits, pieces...));
    };
    switch (kind) {
      case overflow:
        return reason("a total of ", found, " does not fit its type, whose limit is ", limit,
                      "; read or store the sum as a wider type, such as std::int64_t or double");
      case skipped_items:
        return reason(found, found == 1 ? " item lies" : " items lie",
                      " outside the bins. Give the edges the option closed or outside, or add "
                      "bins. To leave such items out, pass a count of them last, or std::ignore");
      case skipped_keys:
        return reason(found, found == 1 ? " key lies" : " keys lie", " outside the ", limit,
                      " groups. Enlarge the offsets. To list such indices last, pass a count of "
                      "them last, or std::ignore");
      case outside_field:
        return reason(
            "a kernel added to a cell outside the field; correct its indices, or enlarge the "
            "field");
      case item_beyond_scale:
      case total_beyond_scale:
        return call.error(
            text(kind == item_beyond_scale ? "an item reaches " : "a total reaches at least ",
                 found, ", and the limit is 2^32 times the scale of ", limit,
                 "; give the Scatter a scale of ", found < 1e270 ? found : 1e270));
      case items_below_scale:
        return call.error(
            text("all items are below ", found,
                 ", and would lose bits at the default scale of 1; give the Scatter a scale of ",
                 found > 1e-270 ? found : 1e-270));
      case too_many_runs:
        return reason("there are ", found, " runs, and room for ", limit, "; enlarge the outputs");
      default:
        return reason(
            "the offsets decrease, or lead beyond the items or their index type; correct them, or "
            "pass an output in host memory to learn which");
    }
  }
};

/// Where the threads of a kernel leave a fault for the host. Any one of several may be kept.
struct Alarm {
  Fault* fault = nullptr;
  /// A flag that many alarms share, so that the host need watch only that; or null.
  unsigned* any_raised = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION void raise(Fault const& found) const {
    KOKKOS_IF_ON_DEVICE((record(found);))
    KOKKOS_IF_ON_HOST((raise_on_host(*this, found.kind, found.found, found.limit);))
  }

 private:
  /// Out of the way of the loop that checks. It takes copies, so that the loop keeps its own in
  /// registers.
  [[gnu::cold, gnu::noinline]] static void raise_on_host(Alarm alarm, Fault::Kind kind,
                                                         double found, double limit) {
    alarm.record({kind, found, limit});
  }

  KOKKOS_FUNCTION void record(Fault const& found) const {
    store(&fault->found, found.found);
    store(&fault->limit, found.limit);
    store(&fault->kind, found.kind);
    if (any_raised != nullptr) store(any_raised, 1U);
  }

  /// A GPU need not have atomics on host memory.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static void store(T* to, T x) {
    KOKKOS_IF_ON_DEVICE((*static_cast<T volatile*>(to) = x;))
    KOKKOS_IF_ON_HOST((Kokkos::atomic_store(to, x);))
  }
};

}  // namespace sumac::detail
