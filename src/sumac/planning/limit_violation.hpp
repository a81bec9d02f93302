// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// How a planner says that a launch cannot run, and how that is put into words.

#include <cstddef>
#include <cstdint>
#include <ostream>

namespace sumac::detail {

enum class Limit : std::uint8_t {
  none,
  team_size,
  block_threads,
  launch_bound,
  registers,
  resident_blocks,
  shared_memory,
  level0_scratch,
  level1_scratch,
  device_memory,
  array_team_size,
  array_vector_length,
  shuffle_size,
  static_shared_memory,
};

/// The limit that a launch exceeds, with the numbers.
struct LimitViolation {
  Limit limit = Limit::none;
  std::size_t needed = 0;
  std::size_t available = 0;
  /// Set where Kokkos checks a larger block than the team's own.
  int rounded_threads = 0;

  constexpr explicit operator bool() const { return limit != Limit::none; }
};

/// A violation of `limit` if more is needed than available, and otherwise none.
template <class Needed, class Available>
constexpr LimitViolation exceeds(Limit limit, Needed needed, Available available) {
  LimitViolation const violation{limit, static_cast<std::size_t>(needed),
                                 static_cast<std::size_t>(available)};
  return violation.needed > violation.available ? violation : LimitViolation{};
}

template <class... Rest>
constexpr LimitViolation first_of(LimitViolation first, Rest... rest) {
  ((first = first ? first : rest), ...);
  return first;
}

inline std::ostream& operator<<(std::ostream& out, LimitViolation const& violation) {
  auto const say = [&](char const* before, char const* between, char const* after = "") -> auto& {
    out << before << violation.needed << between << violation.available << after;
    if (violation.rounded_threads > 0)
      out << " (Kokkos checks this team as a block of " << violation.rounded_threads << " threads)";
    return out;
  };
  switch (violation.limit) {
    case Limit::none:
      return out << "no limit is reached";
    case Limit::team_size:
      return say("a team has ", " threads, and this execution space allows ");
    case Limit::block_threads:
      return say("a block takes ", " threads, and the device allows ");
    case Limit::launch_bound:
      return say("a block takes ", " threads, and the launch bound allows ");
    case Limit::registers:
      return say("a block takes ", " threads, and the kernel's registers allow ");
    case Limit::resident_blocks:
      return say("the launch bound asks for ", " blocks on a multiprocessor, and ", " fit");
    case Limit::shared_memory:
      return say("a block needs ", " bytes of shared memory, and ", " are available");
    case Limit::level0_scratch:
      return say("a team needs ", " bytes of level-0 scratch, and the limit is ");
    case Limit::level1_scratch:
      return say("a team needs ", " bytes of level-1 scratch, and the limit is ");
    case Limit::device_memory:
      return say("the launch needs ", " bytes of device memory, and the device has ");
    case Limit::array_team_size:
      return say("the team size is ", ", and an array reduction needs a power of two from ", " up");
    case Limit::array_vector_length:
      return say("the vector length is ", ", and an array reduction needs ");
    case Limit::shuffle_size:
      return say("the value has ", " bytes, and Kokkos needs a multiple of ");
    case Limit::static_shared_memory:
      return say("the kernel needs ",
                 " bytes of static shared memory, and does not compile above ");
  }
  return out;
}

}  // namespace sumac::detail
