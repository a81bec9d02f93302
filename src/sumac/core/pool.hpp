#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <mutex>

namespace sumac::detail {

/// Reusable resources, each lent to one caller at a time. No lock is held during a loan, so
/// threads that wait for a device or for other ranks cannot block one another.
template <class Key, class Resource>
class Pool {
  struct Entry {
    template <class... Args>
    explicit Entry(Key const& key, Args const&... args) : key(key), resource(args...) {}
    // Left implicit, it crashes hipcc 5.2.
    Entry& operator=(Entry const&) = delete;

    Key key;
    Resource resource;
    std::atomic<bool> lent = true;
  };

  struct GiveBack {
    Entry* entry;
    void operator()(Resource*) const { entry->lent.store(false, std::memory_order_release); }
  };

  static auto lend(Entry& entry) { return Loan(&entry.resource, GiveBack{&entry}); }

 public:
  using Loan = std::unique_ptr<Resource, GiveBack>;

  /// A free resource with this key, or else a new one made from `args`.
  template <class... Args>
  Loan borrow(Key const& key, Args const&... args) {
    std::scoped_lock const lock(mutex_);
    for (Entry& entry : entries_) {
      if (entry.key == key && !entry.lent.load(std::memory_order_acquire)) {
        entry.lent.store(true, std::memory_order_relaxed);
        return lend(entry);
      }
    }
    return lend(entries_.emplace_back(key, args...));
  }

  /// Spares what is on loan, as to a Request that outlives MPI or Kokkos.
  void clear() {
    std::scoped_lock const lock(mutex_);
    entries_.remove_if([](Entry const& entry) { return !entry.lent.load(); });
  }

 private:
  std::mutex mutex_;
  std::list<Entry> entries_;
};

}  // namespace sumac::detail
