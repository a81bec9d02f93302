// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The memory in which any number of threads record their failures at once.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/base/unroll.hpp>
#include <sumac/checks/detail/failure_record.hpp>
#include <sumac/checks/failure_sites.hpp>
#include <sumac/checks/failures.hpp>

namespace sumac::detail {

/// A count and the first failure for each site, which is one `SUMAC_CHECK` in the source. It is
/// empty when all its bytes are zero.
class FailureTable {
 public:
  KOKKOS_FUNCTION void record(FailedCheck const& check) {
    Slot& slot = slot_for(key_of(check));
    Kokkos::atomic_inc(&slot.count);
    // When all cells fail, nearly all threads leave here.
    std::uint64_t const earliness =
        ~static_cast<std::uint64_t>(check.index.coordinates[0]) ^ (1ULL << 63);
    if (earliness < Kokkos::atomic_load(&slot.earliness)) return;
    Kokkos::atomic_max(&slot.earliness, earliness);
    FailureRecord mine;
    mine.fill(check);
    slot.keep_earlier(mine);
  }

  /// Merges the table into `failures`, and into `sites` unless that is null. No thread may be
  /// recording.
  void read_into(Failures& failures, FailureSites* sites) const {
    for (Slot const& slot : slots_) {
      if (slot.count == 0) continue;
      auto const first = Kokkos::bit_cast<FailureRecord>(slot.first);
      failures.merge(Internals::make<Failures>(slot.count, first));
      if (sites != nullptr)
        Internals::count_at(*sites, slot.key == 0 ? nullptr : &first.site, slot.count);
    }
  }

 private:
  static constexpr int sites = FailureSites::capacity;
  static constexpr std::size_t words = sizeof(FailureRecord) / 8;

  struct Slot {
    /// The hash of the site, or 0 while the slot is free.
    std::uint64_t key;
    std::int64_t count;
    /// The lowest leading index so far, encoded so that lower indices are larger and 0 is none.
    std::uint64_t earliness;
    /// A sequence lock on `first`: 0 before there is one, and odd while it is being written.
    std::uint64_t version;
    Kokkos::Array<std::uint64_t, words> first;

    /// Replaces `first` if `mine` precedes it. Only then is the lock taken, and it is released in
    /// the same turn of the loop, so that lanes that run in lockstep cannot starve its holder.
    KOKKOS_FUNCTION void keep_earlier(FailureRecord const& mine) {
      for (bool volatile done = false; !done;) {
        std::uint64_t const seen = Kokkos::atomic_load(&version);
        if (seen % 2 != 0) continue;
        Kokkos::memory_fence();
        FailureRecord kept;
        SUMAC_DETAIL_UNROLL(1)
        for (std::size_t w = 0; w < words; ++w) {
          std::uint64_t const word = Kokkos::atomic_load(&first[w]);
          memcpy(reinterpret_cast<char*>(&kept) + 8 * w, &word, 8);
        }
        Kokkos::memory_fence();
        if (Kokkos::atomic_load(&version) != seen) continue;
        done = seen != 0 && !mine.precedes(kept);
        if (!done && Kokkos::atomic_compare_exchange(&version, seen, seen + 1) == seen) {
          Kokkos::memory_fence();
          SUMAC_DETAIL_UNROLL(1)
          for (std::size_t w = 0; w < words; ++w) {
            std::uint64_t word = 0;
            memcpy(&word, reinterpret_cast<char const*>(&mine) + 8 * w, 8);
            Kokkos::atomic_store(&first[w], word);
          }
          Kokkos::memory_fence();
          Kokkos::atomic_store(&version, seen + 2);
          done = true;
        }
      }
    }
  };

  /// A hash (FNV-1a) of a check's line, file and message, which is never 0. It reads the text,
  /// since one literal may have several addresses.
  KOKKOS_FUNCTION static std::uint64_t key_of(FailedCheck const& check) {
    constexpr std::uint64_t prime = 0x100000001B3ULL;
    std::uint64_t hash = (0xCBF29CE484222325ULL ^ static_cast<std::uint64_t>(check.line)) * prime;
    auto const mix = [&hash](char const* text) {
      SUMAC_DETAIL_UNROLL(1)
      for (; text != nullptr && *text != '\0'; ++text)
        hash = (hash ^ static_cast<unsigned char>(*text)) * prime;
    };
    mix(check.file);
    mix(check.message);
    return hash | 1ULL << 63;
  }

  KOKKOS_FUNCTION Slot& slot_for(std::uint64_t key) {
    SUMAC_DETAIL_UNROLL(1)
    for (int k = 0; k < sites; ++k) {
      std::uint64_t owner = Kokkos::atomic_load(&slots_[k].key);
      if (owner == 0) owner = Kokkos::atomic_compare_exchange(&slots_[k].key, owner, key);
      if (owner == 0 || owner == key) return slots_[k];
    }
    return slots_[sites];
  }

  /// One for each site, and the last for all others.
  Slot slots_[sites + 1];
};

}  // namespace sumac::detail
