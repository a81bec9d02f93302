// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <ostream>
#include <string>
#include <sumac/accumulators/detail/internals.hpp>
#include <sumac/accumulators/detail/subscript.hpp>
#include <sumac/checks/detail/failure_record.hpp>

namespace sumac {

/// One `SUMAC_CHECK` in the source, and how often it failed.
struct FailureSite {
  std::string message;
  std::string file;
  int line;
  std::int64_t count;
};

/// How often each check failed, in the order of file, line and message. `FailureLog::collect` fills
/// it, and it merges across ranks like any accumulator.
class FailureSites {
 public:
  /// The most sites that are told apart.
  static constexpr int capacity = 32;

  [[nodiscard]] KOKKOS_FUNCTION int size() const { return size_; }

  /// On the host. An index outside [0, size()) throws `sumac::Error`.
  [[nodiscard]] FailureSite operator[](int k) const {
    k = detail::checked_subscript("sumac::FailureSites", k, size_ < capacity ? size_ : capacity);
    detail::CheckSite const& site = entries_[k].site;
    return {site.message.bytes, site.file.bytes, site.line, entries_[k].count};
  }

  /// The failures for whose sites there was no room.
  [[nodiscard]] KOKKOS_FUNCTION std::int64_t other() const { return other_; }

  KOKKOS_FUNCTION void merge(FailureSites const& sites) {
    for (int k = 0; k < sites.size_; ++k)
      count_at(&sites.entries_[k].site, sites.entries_[k].count);
    other_ += sites.other_;
  }

  KOKKOS_FUNCTION friend bool operator==(FailureSites const& a, FailureSites const& b) {
    bool equal = a.size_ == b.size_ && a.other_ == b.other_;
    for (int k = 0; equal && k < a.size_; ++k)
      equal = a.entries_[k].count == b.entries_[k].count &&
              a.entries_[k].site.compare(b.entries_[k].site) == 0;
    return equal;
  }

  friend std::ostream& operator<<(std::ostream& out, FailureSites const& sites) {
    for (int k = 0; k < sites.size_; ++k)
      out << (k > 0 ? ", " : "") << sites[k].count << ' ' << sites[k].message;
    if (sites.other_ > 0) out << ", " << sites.other_ << " other";
    return sites.size_ == 0 ? out << "none" : out;
  }

 private:
  friend detail::Internals;

  /// Adds to a site's count, or to `other()` if `site` is null. When there is no room, the site
  /// that sorts last moves to `other()`.
  KOKKOS_FUNCTION void count_at(detail::CheckSite const* site, std::int64_t count) {
    int place = site == nullptr ? capacity : 0;
    while (place < size_ && entries_[place].site.compare(*site) < 0) ++place;
    if (place == capacity) {
      other_ += count;
    } else if (place < size_ && entries_[place].site.compare(*site) == 0) {
      entries_[place].count += count;
    } else {
      if (size_ == capacity) other_ += entries_[--size_].count;
      for (int k = size_++; k > place; --k) entries_[k] = entries_[k - 1];
      entries_[place] = {*site, count};
    }
  }

  struct Entry {
    detail::CheckSite site;
    std::int64_t count;
  };

  Entry entries_[capacity] = {};
  std::int64_t other_ = 0;
  int size_ = 0;
};

}  // namespace sumac
