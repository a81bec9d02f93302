// SPDX-License-Identifier: BSD-3-Clause
// Scans whose items or joins are costly: S6, S7, and the compaction of H5.

#include <string>

#include "many_outputs.hpp"

namespace bench {
namespace {

using Policy = Kokkos::RangePolicy<Space>;
using Integers = Kokkos::View<int*, Space>;
using Exact = sumac::ExactSum<double>;

template <class Total>
struct Cumulative {
  Values in;
  Values out;

  KOKKOS_FUNCTION void operator()(int i, Total& partial, bool final) const {
    partial += in(i);
    if (final) out(i) = partial.value();
  }
};

/// Lists the near ones among each particle's candidates.
struct FillLists {
  Values x;
  Integers offsets;
  Integers lists;
  int candidates;

  KOKKOS_FUNCTION void operator()(int i, int& place, bool final) const {
    if (final) offsets(i) = place;
    for (int j = i + 1; j <= i + candidates; ++j) {
      double const apart[] = {x(3 * i) - x(3 * j), x(3 * i + 1) - x(3 * j + 1),
                              x(3 * i + 2) - x(3 * j + 2)};
      if (apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2] > 0.2) continue;
      if (final) lists(place) = j;
      ++place;
    }
  }
};

/// Counts what each cell emits. In some patches of cells that takes a thousand steps.
struct CountInPatches {
  Values x;
  Integers offsets;
  int patch_cells;
  double costly_share;

  KOKKOS_FUNCTION void operator()(int i, int& place, bool final) const {
    int const steps = x(i / patch_cells) < costly_share ? 1000 : 1;
    double y = x(i);
    for (int step = 0; step < steps; ++step) y += 0.001 * (1 - y) / (1 + y * y);
    if (final) offsets(i) = place;
    place += static_cast<int>(4 * y);
  }
};

/// Keeps the particles that are inside, each with seven fields.
struct CompactFields {
  Kokkos::Array<Values, 7> from;
  Kokkos::Array<Values, 7> to;

  KOKKOS_FUNCTION void operator()(int i, int& place, bool final) const {
    if (from[0](i) >= 0.9) return;
    if (final) {
      for (int field = 0; field < 7; ++field) to[field](place) = from[field](i);
    }
    ++place;
  }
};

std::string power_of_two(int log) { return "2^" + std::to_string(log); }

template <class Functor, class Out>
void add_beside_kokkos(char const* id, std::string const& work, int items, Functor const& functor,
                       Out const& out) {
  add({.id = id,
       .work = work,
       .bytes = 8.0 * items,
       .sumac = fenced([=] { sumac::parallel_scan(Policy(0, items), functor); }),
       .peers = {{"Kokkos", fenced([=] { Kokkos::parallel_scan(Policy(0, items), functor); }),
                  on_host ? parity : 0.97}},
       .take_result = [out] { return take_sum(out); }});
}

/// Beside a plain sum in the same call. The goal holds up to 40 binades.
void add_exact_rows(Values const& x, int log, int binades, bool in_functor) {
  int const items = 1 << log;
  Values const in("in", items);
  Kokkos::parallel_for(
      Policy(0, items),
      KOKKOS_LAMBDA(int i) { in(i) = ldexp(1 + x(i), -static_cast<int>(x(items + i) * binades)); });
  Values const out("out", items);
  auto const with = [=]<class A>(A const&) {
    return fenced([=] {
      if (in_functor) return sumac::parallel_scan(Policy(0, items), Cumulative<A>{in, out});
      sumac::inclusive_scan<A>(Space(), in, out);
    });
  };
  double const goal = on_host ? 0.15 : 0.25;
  add({.id = "S6",
       .work = std::string("exact prefixes") + (in_functor ? " in a functor, " : ", ") +
               power_of_two(log) + " over " + std::to_string(binades) + " binades",
       .bytes = 8.0 * items,
       .sumac = with(Exact()),
       .peers = {{"plain sum", with(Sum()), binades <= 40 ? goal : 0}},
       .take_result = [out] { return take_sum(out); }});
}

}  // namespace

void add_costly_scan_rows(Values const& x) {
  for (int const log : {20, 24}) add_exact_rows(x, log, 40, false);
  add_exact_rows(x, 24, 40, true);
  for (int const binades : {75, 100, 1000}) add_exact_rows(x, on_host ? 22 : 24, binades, false);

  constexpr int less = on_host ? 4 : 0;
  for (auto const& [log, candidates] : {std::pair{18, 200}, {20, 100}, {22, 30}}) {
    int const items = 1 << (log - less);
    FillLists const fill{x, Integers("offsets", items),
                         Integers("lists", static_cast<std::size_t>(items) * candidates / 2),
                         candidates};
    add_beside_kokkos("S7",
                      "lists of " + power_of_two(log - less) + " particles, from " +
                          std::to_string(candidates) + " candidates",
                      items, fill, fill.lists);
  }
  for (int const log : {20 - less, 22 - less, 24 - less}) {
    Integers const offsets("offsets", 1 << log);
    for (auto const& [patch, share] : {std::pair{512, 1}, {16384, 10}}) {
      add_beside_kokkos("S7",
                        "offsets of " + power_of_two(log) + " cells, " + std::to_string(share) +
                            "% costly in patches of " + std::to_string(patch >> less),
                        1 << log, CountInPatches{x, offsets, patch >> less, share / 100.0},
                        offsets);
    }
  }

  constexpr Index particles = 1 << 22;
  Values const kept("kept", 7 * particles);
  CompactFields compact;
  for (Index field = 0; field < 7; ++field) {
    std::pair const span(field * particles, (field + 1) * particles);
    compact.from[field] = Kokkos::subview(x, span);
    compact.to[field] = Kokkos::subview(kept, span);
  }
  add_beside_kokkos(on_host ? "H5" : "S7", "compaction of 2^22 particles with 7 fields", particles,
                    compact, kept);
}

}  // namespace bench
