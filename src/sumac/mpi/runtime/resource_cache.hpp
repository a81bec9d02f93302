// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A bounded cache for what collectives reuse: datatypes, staging buffers and the states of
// requests.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <limits>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <sumac/base/alignment.hpp>
#include <type_traits>

namespace sumac::detail {

/// What one cache keeps idle. docs/mpi.md promises these numbers.
struct CacheLimits {
  /// The limits on small resources, which are those of up to a quarter of `small_bytes`.
  std::size_t small_bytes = std::size_t{16} << 20;
  std::size_t small_count = 1024;
  /// Larger resources are limited in number alone, so that a call of any size can be warm.
  std::size_t large_count = 4;
};

/// The size in which to make a buffer. There are four to each doubling, so that calls of similar
/// sizes share buffers.
inline std::size_t size_class(std::size_t bytes) {
  constexpr std::size_t smallest = 256;
  return round_up(bytes, std::max(std::bit_floor(bytes) / 4, smallest));
}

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
  using Positions = std::list<Position>;

  /// The entries with one key. Nodes move between lists, which allocates nothing.
  struct Shelf {
    Positions idle;
    Positions lent;
  };
  using Shelves = std::map<Key, Shelf>;

  struct GiveBack {
    ResourceCache* cache;
    Position entry;
    void operator()(Resource*) const { cache->give_back(entry); }
  };

 public:
  using Loan = std::unique_ptr<Resource, GiveBack>;

  explicit ResourceCache(CacheLimits limits = {})
      : small_{limits.small_count, limits.small_bytes},
        large_{limits.large_count, std::numeric_limits<std::size_t>::max()} {}

  /// An idle resource with this key, or else a new one made from `args`.
  template <class... Args>
  Loan borrow(Key const& key, Args const&... args) {
    if (Loan idle = borrow_idle(key)) return idle;
    Entries made;
    Entry& entry = made.emplace_back(args...);
    Positions position{made.begin()};
    entry.on_shelf = position.begin();

    std::scoped_lock const lock(mutex_);
    entry.shelf = shelves_.try_emplace(key).first;
    Positions& lent = entry.shelf->second.lent;
    lent.splice(lent.end(), position);
    lent_.splice(lent_.end(), made);
    return lend(*entry.on_shelf);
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

    Resource resource;
    typename Shelves::iterator shelf;
    typename Positions::iterator on_shelf;
  };

  /// The idle entries of one class, small or large, the oldest first.
  struct Tier {
    std::size_t most_entries;
    std::size_t most_bytes;
    Entries entries{};
    std::size_t bytes = 0;
  };

  Loan lend(Position entry) { return Loan(&entry->resource, GiveBack{this, entry}); }

  Tier& tier_of(Position entry) {
    return entry->resource.bytes() <= small_.most_bytes / 4 ? small_ : large_;
  }

  Loan borrow_idle(Key const& key) {
    std::scoped_lock const lock(mutex_);
    auto const found = shelves_.find(key);
    if (found == shelves_.end() || found->second.idle.empty()) return Loan();
    Shelf& shelf = found->second;
    // The one returned last, so that a surplus grows old and goes.
    Position const entry = shelf.idle.back();
    shelf.lent.splice(shelf.lent.end(), shelf.idle, entry->on_shelf);
    leave_tier(entry, lent_);
    return lend(entry);
  }

  void leave_tier(Position entry, Entries& into) {
    Tier& tier = tier_of(entry);
    tier.bytes -= entry->resource.bytes();
    into.splice(into.end(), tier.entries, entry);
  }

  void give_back(Position entry) {
    // Declared first, so that it is destroyed after the lock is released.
    Entries evicted;
    std::scoped_lock const lock(mutex_);
    Shelf& shelf = entry->shelf->second;
    shelf.idle.splice(shelf.idle.end(), shelf.lent, entry->on_shelf);
    Tier& tier = tier_of(entry);
    tier.bytes += entry->resource.bytes();
    tier.entries.splice(tier.entries.end(), lent_, entry);
    trim(tier, evicted);
  }

  void trim(Tier& tier, Entries& evicted) {
    std::size_t const most_entries = keeping_ ? tier.most_entries : 0;
    while (tier.entries.size() > most_entries || tier.bytes > tier.most_bytes) {
      auto const oldest = tier.entries.begin();
      Shelf& shelf = oldest->shelf->second;
      shelf.idle.erase(oldest->on_shelf);
      if (shelf.idle.empty() && shelf.lent.empty()) shelves_.erase(oldest->shelf);
      leave_tier(oldest, evicted);
    }
  }

  std::mutex mutex_;
  bool keeping_ = true;
  Entries lent_;
  Tier small_;
  Tier large_;
  Shelves shelves_;
};

}  // namespace sumac::detail
