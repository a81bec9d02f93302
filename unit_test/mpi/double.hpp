// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A test double for MPI, on its profiling interface. It records collectives, counts handles, and
// imitates MPIs that take device memory in all, some or none of their calls.

#include <mpi.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <sumac/mpi.hpp>
#include <utility>
#include <vector>

namespace test {

struct Collective {
  void const* send;
  void const* recv;
  int count;
  MPI_Comm comm;
  /// These two are recorded for MPI_Allreduce alone.
  MPI_Op op = MPI_OP_NULL;
  std::int64_t bytes = 0;
};

inline std::vector<Collective>* recorded_collectives = nullptr;
inline bool collectives_fail = false;
inline bool waits_fail = false;

/// Datatypes, ops and requests that were made and not freed.
int live_handles();

template <class Action>
std::vector<Collective> collectives_of(Action const& action) {
  std::vector<Collective> seen;
  recorded_collectives = &seen;
  action();
  recorded_collectives = nullptr;
  return seen;
}

template <class View>
bool holds(View const& view, void const* address) {
  return address >= view.data() && address < view.data() + view.span();
}

template <class View>
bool touches(std::vector<Collective> const& collectives, View const& view) {
  return std::ranges::any_of(
      collectives, [&](Collective const& c) { return holds(view, c.send) || holds(view, c.recv); });
}

enum class Awareness : std::uint8_t { none, blocking_reductions, full };

/// While it lives, MPI answers Sumac's queries as such an MPI does, and fails a call with device
/// memory that it could not take. It also hands ops their values one by one, misaligned.
class Imitation {
 public:
  explicit Imitation(Awareness awareness);
  Imitation(Imitation const&) = delete;
  Imitation& operator=(Imitation const&) = delete;
  ~Imitation();

  template <class View>
  void treat_as_device(View const& view) {
    device_.emplace_back(view.data(), view.data() + view.span());
  }

  [[nodiscard]] bool takes(void const* address, bool in_blocking_reduction) const;

 private:
  Awareness awareness_;
  std::vector<std::pair<void const*, void const*>> device_;
  sumac::detail::Detection real_;
};

class Setting {
 public:
  explicit Setting(sumac::mpi::GpuAware setting) { sumac::mpi::set_gpu_aware(setting); }
  Setting(Setting const&) = delete;
  Setting& operator=(Setting const&) = delete;
  ~Setting() { sumac::mpi::set_gpu_aware(before_); }

 private:
  sumac::mpi::GpuAware before_ = sumac::mpi::gpu_support().setting;
};

}  // namespace test
