// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Reduces elements through an accumulator's `integer_form`, which MPI_SUM merges. The ranks first
// agree on the part of the form that their elements reach, and send only that.

#include <mpi.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <sumac/mpi/runtime/collective.hpp>
#include <sumac/planning/tuning/mpi.hpp>
#include <sumac/reduction/working_forms.hpp>

namespace sumac::detail {

/// Room for the words of so many elements, and for at least one of any reach.
template <class Form>
std::size_t words_for(std::size_t elements) {
  std::size_t const longest = Form(Form::whole_reach, std::numeric_limits<int>::max()).length();
  return std::max(std::min(elements * longest, tuning::Mpi::chunk_bytes / 8), longest);
}

/// Makes the blocking collective. `results` may be the elements. `sent` has `words_for` at least as
/// many elements, and so has `spare` unless the collective may be in place.
template <class Form, class T>
int run_on_integers(Collective const& collective, std::span<T const> elements, T* results,
                    std::int64_t* sent, std::int64_t* spare) {
  static_assert(IntegerForm<Form, T>);
  int ranks = 0;
  if (int const code = MPI_Comm_size(collective.comm, &ranks); code != MPI_SUCCESS) return code;
  auto reach = Form::whole_reach;
  if (8 * elements.size() * Form(reach, ranks).length() > tuning::Mpi::most_bytes_in_one_round) {
    reach = Form::reach_of(elements.data(), elements.size());
    int const code = MPI_Allreduce(MPI_IN_PLACE, &reach, sizeof reach / sizeof(int), MPI_INT,
                                   MPI_MAX, collective.comm);
    if (code != MPI_SUCCESS) return code;
  }

  Form const form(reach, ranks);
  std::size_t const length = form.length();
  std::size_t const at_once = words_for<Form>(elements.size()) / length;
  std::int64_t* const received = collective.may_be_in_place() ? sent : spare;
  for (std::size_t first = 0; first < elements.size(); first += at_once) {
    auto const part = elements.subspan(first, std::min(at_once, elements.size() - first));
    std::fill_n(sent, part.size() * length, 0);
    for (std::size_t i = 0; i < part.size(); ++i) form.encode(part[i], sent + i * length);
    int const code = collective.run(sent, received, part.size(), {MPI_INT64_T, MPI_SUM, length});
    if (code != MPI_SUCCESS) return code;
    if (!collective.receives()) continue;
    if (collective.receives_empty()) std::fill_n(received, part.size() * length, 0);
    for (std::size_t i = 0; i < part.size(); ++i)
      results[first + i] = form.template decode<T>(received + i * length);
  }
  return MPI_SUCCESS;
}

}  // namespace sumac::detail
