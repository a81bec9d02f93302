#pragma once

#include <cstddef>
#include <iterator>
#include <limits>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

namespace sumac::detail {

/// What one cache keeps idle. docs/mpi.md promises these numbers.
struct CacheLimits {
  static constexpr std::size_t small_count = 1024;
  static constexpr std::size_t small_bytes = std::size_t{16} << 20;
  /// Larger resources are limited in number alone, so that a call of any size can be warm.
  static constexpr std::size_t largest_small = std::size_t{4} << 20;
  static constexpr std::size_t large_count = 4;
};

/// Lends resources, each to one caller at a time, and keeps those returned last for reuse. A warm
/// loan allocates nothing, and its cost does not depend on how many others are out.
///
/// A `Resource` reports its `bytes()`. It is made, used and destroyed without the lock, since all
/// three may wait for a device or for MPI.
template <class Key, class Resource>
class ResourceCache {
  struct Entry;
  using Entries = std::list<Entry>;
  using Position = typename Entries::iterator;
  using Index = std::multimap<Key, Position>;

  struct GiveBack {
    ResourceCache* cache;
    Position entry;
    void operator()(Resource*) const { cache->give_back(entry); }
  };

 public:
  using Loan = std::unique_ptr<Resource, GiveBack>;

  /// An idle resource with this key, or else a new one made from `args`.
  template <class... Args>
  Loan borrow(Key const& key, Args const&... args) {
    std::unique_lock lock(mutex_);
    // The one returned last, so that a surplus grows old and goes.
    auto const after = idle_.upper_bound(key);
    if (after != idle_.begin() && std::prev(after)->first == key)
      return lend(take_idle(std::prev(after)->second, lent_));

    lock.unlock();
    Entries made;
    made.emplace_back(args...);
    Index index{{key, made.begin()}};
    made.front().index_node = index.extract(index.begin());
    lock.lock();
    lent_.splice(lent_.end(), made);
    return lend(std::prev(lent_.end()));
  }

  /// While off, nothing is kept idle. What is on loan is spared until it is returned.
  void set_keeping(bool on) {
    Entries evicted;
    std::scoped_lock const lock(mutex_);
    keeping_ = on;
    trim(small_, evicted);
    trim(large_, evicted);
  }

 private:
  struct Entry {
    template <class... Args>
    explicit Entry(Args const&... args) : resource(args...) {}
    // Left implicit, it crashes hipcc 5.2.
    Entry& operator=(Entry const&) = delete;

    Resource resource;
    /// Its place in `idle_` while it is idle, and that same node while it is lent.
    typename Index::iterator indexed;
    typename Index::node_type index_node;
  };

  /// Idle entries, the oldest first.
  struct Tier {
    std::size_t most_entries;
    std::size_t most_bytes;
    Entries entries{};
    std::size_t bytes = 0;
  };

  Loan lend(Position entry) { return Loan(&entry->resource, GiveBack{this, entry}); }

  Tier& tier_of(Position entry) {
    return entry->resource.bytes() <= CacheLimits::largest_small ? small_ : large_;
  }

  Position take_idle(Position entry, Entries& into) {
    Tier& tier = tier_of(entry);
    tier.bytes -= entry->resource.bytes();
    entry->index_node = idle_.extract(entry->indexed);
    into.splice(into.end(), tier.entries, entry);
    return entry;
  }

  void give_back(Position entry) {
    // Declared first, so that it is destroyed after the lock is released.
    Entries evicted;
    std::scoped_lock const lock(mutex_);
    Tier& tier = tier_of(entry);
    tier.bytes += entry->resource.bytes();
    entry->indexed = idle_.insert(std::move(entry->index_node));
    tier.entries.splice(tier.entries.end(), lent_, entry);
    trim(tier, evicted);
  }

  void trim(Tier& tier, Entries& evicted) {
    while (tier.entries.size() > (keeping_ ? tier.most_entries : 0) || tier.bytes > tier.most_bytes)
      take_idle(tier.entries.begin(), evicted);
  }

  std::mutex mutex_;
  bool keeping_ = true;
  Entries lent_;
  Tier small_{CacheLimits::small_count, CacheLimits::small_bytes};
  Tier large_{CacheLimits::large_count, std::numeric_limits<std::size_t>::max()};
  Index idle_;
};

}  // namespace sumac::detail
