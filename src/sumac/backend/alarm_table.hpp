// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The alarms of kernels that may still run after their call has returned. They lie in host memory
// that the device can write, so the host sees a fault without waiting for anything.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <sumac/backend/allocation.hpp>
#include <sumac/backend/workspace_pool.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/fault.hpp>
#include <sumac/base/linkage.hpp>
#include <sumac/planning/tuning/memory.hpp>
#include <tuple>
#include <utility>
#include <vector>

namespace sumac::detail {

/// What every call needs of a table. Only files with a call that can fail late compile the rest.
class RaisedAlarms {
 public:
  RaisedAlarms() = default;
  RaisedAlarms(RaisedAlarms const&) = delete;
  RaisedAlarms& operator=(RaisedAlarms const&) = delete;
  virtual ~RaisedAlarms() = default;

  /// The program's tables, as a list that only grows.
  SUMAC_DETAIL_ONE_COPY static std::atomic<RaisedAlarms*>& first() {
    static std::atomic<RaisedAlarms*> table = nullptr;
    return table;
  }

  /// Whether any alarm has ever been raised. In a sound program that is all that a call reads.
  [[nodiscard]] bool ever_raised() const { return *any_raised_ != 0; }

  [[nodiscard]] virtual bool is_raised(std::uint64_t queue) = 0;

  /// Clears the raised alarm of the earliest call on a queue, and throws its fault.
  virtual void throw_raised(std::uint64_t queue) = 0;

  RaisedAlarms* next = nullptr;

 protected:
  unsigned const volatile* any_raised_ = nullptr;
};

/// The alarms of one device. Each belongs to the calls of one name and label on one queue, so a
/// warm call finds its own again. A new call takes over the one that was unused for longest.
template <class Exec>
class AlarmTable final : RaisedAlarms {
 public:
  static Alarm lend(Call const& call, Exec const& exec) {
    // Never destroyed: Kokkos::finalize may run after static destructors.
    static auto* const tables = static_cast<Tables*>(object_named(
        std::string("alarms of ") + Exec::name(), [] { return static_cast<void*>(new Tables); }));
    std::size_t const device = compat::device_key(exec);
    std::unique_lock lock(tables->mutex);
    auto found = std::ranges::find(tables->all, device, &AlarmTable::device_);
    AlarmTable* const table = found != tables->all.end()
                                  ? *found
                                  : tables->all.emplace_back(new AlarmTable(call, exec, device));
    lock.unlock();
    bool const in_graph = backend_for<Exec>::is_capturing(call, exec);
    return table->lend_to(call, in_graph ? any_queue : backend_for<Exec>::queue_id(call, exec));
  }

 private:
  /// The queue of a captured call, since its graph may be replayed on any, at any later time.
  static constexpr std::uint64_t any_queue = ~std::uint64_t{0};

  struct Tables {
    std::mutex mutex;
    std::vector<AlarmTable*> all;
  };

  struct Memory {
    Fault faults[tuning::Memory::alarms];
    unsigned any_raised = 0;
  };

  struct Owner {
    std::uint64_t queue = 0;
    char const* function = "";
    std::string label;
    std::uint64_t last_loan = 0;
  };

  AlarmTable(Call const& call, Exec const& exec, std::size_t device) : device_(device) {
    if (backend_for<Exec>::is_capturing(call, exec))
      call.fail("only a warm call can be captured in a graph; make it once before the capture");
    memory_ = new (allocation_.emplace(call, exec, sizeof(Memory)).data()) Memory;
    any_raised_ = &memory_->any_raised;
    owners_.reserve(tuning::Memory::alarms);
    Kokkos::push_finalize_hook([this] { close(); });
    for (next = first(); !first().compare_exchange_weak(next, this);) {
    }
  }

  Alarm lend_to(Call const& call, std::uint64_t queue) {
    std::scoped_lock const lock(mutex_);
    auto owner = std::ranges::find_if(owners_, [&](Owner const& other) {
      return other.queue == queue && other.function == call.function && other.label == call.label;
    });
    if (owner == owners_.end()) {
      owner = owners_.size() < tuning::Memory::alarms ? owners_.emplace(owner) : least_needed();
      print_if_raised(*owner);
      owner->queue = queue;
      owner->function = call.function;
      owner->label = call.label;
    }
    owner->last_loan = ++loans_;
    return {&fault_of(*owner), &memory_->any_raised};
  }

  auto least_needed() {
    return std::ranges::min_element(owners_, {}, [this](Owner const& owner) {
      return std::tuple(is_raised(owner), owner.queue == any_queue, owner.last_loan);
    });
  }

  bool is_raised(std::uint64_t queue) override {
    std::scoped_lock const lock(mutex_);
    return earliest_raised(queue) != nullptr;
  }

  void throw_raised(std::uint64_t queue) override {
    std::scoped_lock const lock(mutex_);
    if (Owner const* const owner = earliest_raised(queue)) throw take_error(*owner);
  }

  Owner const* earliest_raised(std::uint64_t queue) {
    Owner const* earliest = nullptr;
    for (Owner const& owner : owners_) {
      if ((owner.queue == queue || owner.queue == any_queue) && is_raised(owner) &&
          (earliest == nullptr || owner.last_loan < earliest->last_loan))
        earliest = &owner;
    }
    return earliest;
  }

  Fault& fault_of(Owner const& owner) { return memory_->faults[&owner - owners_.data()]; }

  bool is_raised(Owner const& owner) {
    return static_cast<Fault::Kind const volatile&>(fault_of(owner).kind) != Fault::none;
  }

  Error take_error(Owner const& owner) {
    return std::exchange(fault_of(owner), {}).error({owner.function, owner.label});
  }

  void print_if_raised(Owner const& owner) {
    if (is_raised(owner))
      std::fprintf(stderr, "Sumac: an error was never thrown. %s\n", take_error(owner).what());
  }

  void close() {
    Kokkos::fence("sumac::last_errors");
    std::scoped_lock const lock(mutex_);
    for (Owner const& owner : owners_) print_if_raised(owner);
    owners_ = {};
    static constexpr unsigned never_raised = 0;
    any_raised_ = &never_raised;
    allocation_.reset();
  }

  std::size_t device_;
  std::optional<Allocation<PinnedSpace<Exec>>> allocation_;
  Memory* memory_ = nullptr;
  std::mutex mutex_;
  std::vector<Owner> owners_;
  std::uint64_t loans_ = 0;
};

}  // namespace sumac::detail
