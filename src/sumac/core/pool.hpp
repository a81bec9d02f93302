#pragma once

#include <atomic>
#include <list>
#include <mutex>

namespace sumac::detail {

/// Reusable resources, each lent to one caller at a time. No lock is held during a loan, so
/// threads that wait for a device or for other ranks cannot block one another.
template <class Key, class Resource>
class Pool {
  struct Entry {
    template <class... Args>
    explicit Entry(Key const& key, Args const&... args) : key(key), resource(args...) {}

    Key key;
    Resource resource;
    std::atomic<bool> lent = true;
  };

 public:
  class Loan {
   public:
    explicit Loan(Entry& entry) : entry_(entry) {}
    Loan(Loan const&) = delete;
    Loan& operator=(Loan const&) = delete;
    ~Loan() { entry_.lent.store(false, std::memory_order_release); }

    Resource* operator->() const { return &entry_.resource; }
    Resource& operator*() const { return entry_.resource; }

   private:
    Entry& entry_;
  };

  /// A free resource with this key, or else a new one made from `args`.
  template <class... Args>
  Loan borrow(Key const& key, Args const&... args) {
    std::scoped_lock const lock(mutex_);
    for (Entry& entry : entries_) {
      if (entry.key == key && !entry.lent.load(std::memory_order_acquire)) {
        entry.lent.store(true, std::memory_order_relaxed);
        return Loan(entry);
      }
    }
    return Loan(entries_.emplace_back(key, args...));
  }

  void clear() {
    std::scoped_lock const lock(mutex_);
    entries_.clear();
  }

 private:
  std::mutex mutex_;
  std::list<Entry> entries_;
};

}  // namespace sumac::detail
