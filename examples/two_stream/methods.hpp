// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The three things that decide whether a run repeats, done with Sumac and in the usual way: sums,
// adding into a field, and listing by cell. The rest of the simulation is the same for both.

#include <Kokkos_Core.hpp>
#include <string>
#include <sumac/sumac.hpp>

#include "slab.hpp"

namespace two_stream {

using Indices = Kokkos::View<Index*>;

struct Repeatable {
  using Sum = sumac::ExactSum<double>;
  /// A node's charge, while parts of it may still lie on another rank.
  using Charge = sumac::FixedSum<double>;
  using Deposit = sumac::Scatter<Nodes<double>>;

  KOKKOS_FUNCTION static double value(Charge const& charge) { return charge.value(); }

  template <class Key>
  static void list(Index count, Key const& key, Indices const& offsets, Indices const& order) {
    sumac::group_by("list particles", count, key, offsets, order);
  }
};

struct Atomic {
  using Sum = sumac::Sum<double>;
  using Charge = double;

  class Deposit {
   public:
    Deposit(std::string const& label, Nodes<double> const& shape) : sums_(label, shape.layout()) {}

    [[nodiscard]] KOKKOS_FUNCTION auto access() const {
      return Kokkos::View<double**, Kokkos::LayoutRight,
                          Kokkos::MemoryTraits<Kokkos::Atomic | Kokkos::Unmanaged>>(sums_);
    }

    void collect(Nodes<double> const& out) const {
      Kokkos::deep_copy(Exec(), out, sums_);
      Kokkos::deep_copy(Exec(), sums_, 0);
    }

   private:
    Nodes<double> sums_;
  };

  KOKKOS_FUNCTION static double value(double charge) { return charge; }

  /// Counts each group at its end, and hands out its places from there downwards.
  template <class Key>
  static void list(Index count, Key const& key, Indices const& offsets, Indices const& order) {
    Kokkos::deep_copy(Exec(), offsets, 0);
    Kokkos::parallel_for(
        "count particles", Range(0, count),
        KOKKOS_LAMBDA(Index p) { Kokkos::atomic_inc(&offsets(key(p))); });
    sumac::inclusive_scan<sumac::Sum<Index>>(Exec(), offsets, offsets);
    Kokkos::parallel_for(
        "place particles", Range(0, count),
        KOKKOS_LAMBDA(Index p) { order(Kokkos::atomic_fetch_sub(&offsets(key(p)), 1) - 1) = p; });
  }
};

}  // namespace two_stream
