// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The lanes of a GPU team on the host. It stops the program where CUDA's result would be undefined.

#include <Kokkos_Core.hpp>
#include <array>
#include <cstddef>
#include <map>
#include <sumac/backend/team_lanes.hpp>
#include <vector>

#include "fibers.hpp"

namespace test {

class EmulatedTeam {
  using LaneGroup = sumac::detail::LaneGroup;

 public:
  EmulatedTeam(int team_size, int vector_length, int warp_size)
      : team_size_(team_size),
        vector_length_(vector_length),
        warp_size_(warp_size),
        posted_(static_cast<std::size_t>(team_size) * vector_length) {}

  void run(bool backwards, std::function<void()> const& body) const {
    fibers().run(team_size_ * vector_length_, warp_size_, backwards, body);
  }

  [[nodiscard]] int lane() const { return fibers().thread() % vector_length_; }
  [[nodiscard]] int vector_length() const { return vector_length_; }
  [[nodiscard]] int team_rank() const { return fibers().thread() / vector_length_; }
  [[nodiscard]] int team_size() const { return team_size_; }
  [[nodiscard]] int warp_size() const { return warp_size_; }

  static void team_barrier() { fibers().wait_for(fibers().block()); }
  [[nodiscard]] std::byte* board() const { return board_.bytes; }

  /// For a test in which all lanes make the same calls.
  bool in_lockstep = false;

  [[nodiscard]] bool is_converged() const {
    return in_lockstep && first_of_warp() + warp_size_ <= team_size_ * vector_length_;
  }

  void barrier(LaneGroup group) const { fibers().wait_for(group_of(group)); }

  [[nodiscard]] unsigned shuffle(LaneGroup group, unsigned word, int source) const {
    require_within(group, source);
    posted_[fibers().thread()] = word;
    barrier(group);
    word = posted_.at(first_of_warp() + source);
    barrier(group);
    return word;
  }

 private:
  static Fibers& fibers() { return Fibers::of_this_thread(); }
  [[nodiscard]] int first_of_warp() const { return fibers().thread() / warp_size_ * warp_size_; }

  void require_within(LaneGroup group, int lane) const {
    if (lane < group.first || lane >= group.first + group.count ||
        group.first + group.count > warp_size_)
      Kokkos::abort("emulated team: a lane is outside the group");
  }

  /// Lanes that name different groups never meet, which the fibers report.
  Fibers::Group& group_of(LaneGroup group) const {
    require_within(group, fibers().thread() - first_of_warp());
    return groups_
        .try_emplace({first_of_warp() + group.first, group.count}, Fibers::Group{group.count})
        .first->second;
  }

  int team_size_;
  int vector_length_;
  int warp_size_;
  mutable std::vector<unsigned> posted_;
  mutable std::map<std::array<int, 2>, Fibers::Group> groups_;
  mutable sumac::detail::TeamBoard board_{};
};

static_assert(sumac::detail::TeamLanes<EmulatedTeam>);

}  // namespace test
