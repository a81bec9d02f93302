// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstddef>
#include <ostream>
#include <sstream>
#include <string>
#include <sumac/base/error.hpp>
#include <sumac/planning/kokkos_model.hpp>
#include <sumac/planning/limit_violation.hpp>

namespace sumac {

/// What stock Kokkos and Sumac would do with a reduction. Print it for a report.
struct Plan {
  /// Whether `Kokkos::parallel_reduce` can launch it.
  bool fits_kokkos = false;
  /// Whether `sumac::parallel_reduce` can.
  bool runs = false;
  /// The size of Sumac's teams, or of its blocks under another policy.
  int team_size = 0;
  /// For one of stock Kokkos's blocks; on the host, level-0 scratch.
  std::size_t shared_bytes_needed = 0;
  std::size_t shared_bytes_available = 0;
  /// The limit that stops stock Kokkos, at this team size or else at a larger one.
  std::string limit;
  /// All of the above in words, as `<<` prints it.
  std::string report;
};

inline std::ostream& operator<<(std::ostream& out, Plan const& plan) { return out << plan.report; }

namespace detail {

/// What the planners found, before `make_plan` puts it into words.
struct Findings {
  std::string subject;
  KokkosLaunch kokkos;
  /// What `fit` would do about a violation, or what stops a larger team.
  std::string kokkos_advice;
  /// What stops stock Kokkos, at this team size or else at a larger one.
  LimitViolation binding;
  bool runs;
  int team_size;
  /// How Sumac runs it, or why it cannot.
  std::string sumac;
};

inline Plan make_plan(Findings const& found) {
  SharedBytes const& shared = found.kokkos.shared;
  std::ostringstream out;
  out << found.subject << "\nStock Kokkos ";
  if (found.kokkos.violation) {
    out << "cannot launch it: " << found.kokkos.violation << ".\n";
  } else {
    out << "can launch it.\n";
  }
  if (shared.total() > 0) {
    out << "  shared memory at size " << found.kokkos.team_size << ": " << shared.total() << " of "
        << found.kokkos.shared_available << " bytes\n";
    auto const line = [&out](char const* use, std::size_t bytes) {
      if (bytes > 0) out << "    " << use << ": " << bytes << '\n';
    };
    line("values", shared.values);
    line("team buffer", shared.team_buffer);
    line("level-0 scratch of the policy", shared.policy_scratch);
    line("team_shmem_size of the functor", shared.functor_scratch);
    line("static", shared.fixed);
  }
  if (!found.kokkos_advice.empty()) out << "  " << found.kokkos_advice << '\n';
  out << "Sumac " << (found.runs ? "runs it: " : "cannot run it: ") << found.sumac << ".\n";
  return {.fits_kokkos = !found.kokkos.violation,
          .runs = found.runs,
          .team_size = found.team_size,
          .shared_bytes_needed = shared.total(),
          .shared_bytes_available = found.kokkos.shared_available,
          .limit = text(found.binding),
          .report = out.str()};
}

}  // namespace detail
}  // namespace sumac
