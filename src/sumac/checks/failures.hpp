// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <ostream>
#include <sstream>
#include <string>
#include <sumac/accumulators/detail/internals.hpp>
#include <sumac/base/error.hpp>
#include <sumac/checks/detail/failure_record.hpp>
#include <sumac/reduction/accumulator_traits.hpp>
#include <vector>

namespace sumac {

/// One failed check, on the host.
struct Failure {
  /// The first of `indices`, which has one entry for each dimension.
  std::int64_t index;
  std::vector<std::int64_t> indices;
  /// The rank that it came from, in the communicator of the first collective that it went through;
  /// -1 before any.
  int rank;
  std::string message;
  /// A long path is cut at its start.
  std::string file;
  int line;
  /// The numbers that followed the check's message.
  std::vector<double> values;
};

inline std::ostream& operator<<(std::ostream& out, Failure const& failure) {
  std::ostringstream text;
  auto const list = [&](auto const& numbers) {
    for (std::size_t k = 0; k < numbers.size(); ++k) text << (k > 0 ? ", " : "") << numbers[k];
  };
  text.precision(std::numeric_limits<double>::digits10);
  text << failure.message << " at index " << (failure.indices.size() > 1 ? "(" : "");
  list(failure.indices);
  text << (failure.indices.size() > 1 ? ")" : "");
  if (failure.rank >= 0) text << " on rank " << failure.rank;
  if (!failure.values.empty()) text << ", with ";
  list(failure.values);
  return out << text.str() << " [" << failure.file << ':' << failure.line << ']';
}

/// Counts the checks that failed, and keeps the first: that of the lowest index, then the lowest
/// rank, then by file and line. Feed it with `SUMAC_CHECK`.
class Failures {
 public:
  KOKKOS_FUNCTION Failures() : first_() {}

  // For Sumac's own use.
  KOKKOS_FUNCTION explicit Failures(detail::Unfilled) {}

  KOKKOS_FUNCTION void merge(Failures const& other) {
    if (other.count_ != 0) merge_failed(other.count_, other.first_);
  }

  /// Records the rank on a failure that has none yet. Collectives call it.
  KOKKOS_FUNCTION void stamp_rank(int rank) {
    if (count_ != 0 && first_.rank == detail::FailureRecord::no_rank) first_.rank = rank;
  }

  [[nodiscard]] KOKKOS_FUNCTION std::int64_t count() const { return count_; }
  /// Whether any check failed.
  KOKKOS_FUNCTION explicit operator bool() const { return count_ != 0; }

  /// The first failure, on the host. Throws `sumac::Error` if there is none.
  [[nodiscard]] Failure first() const {
    if (count_ == 0)
      throw Error("sumac::Failures::first: no check failed; test the Failures first");
    std::vector<double> values(first_.value_count);
    for (std::size_t k = 0; k < values.size(); ++k)
      values[k] = std::bit_cast<double>(first_.values[k]);
    return {first_.index[0],
            {first_.index, first_.index + first_.dimensions},
            first_.rank,
            first_.site.message.bytes,
            first_.site.file.bytes,
            first_.site.line,
            values};
  }

  /// If any check failed, throws a `sumac::Error` with the report.
  void throw_if_any() const {
    if (count_ != 0) throw Error(detail::text(*this));
  }

  /// Whether as many checks failed, and the same one first.
  KOKKOS_FUNCTION friend bool operator==(Failures const& a, Failures const& b) {
    return a.count_ == b.count_ &&
           (a.count_ == 0 || !(a.first_.precedes(b.first_) || b.first_.precedes(a.first_)));
  }

  friend std::ostream& operator<<(std::ostream& out, Failures const& failures) {
    if (!failures) return out << "no check failed";
    return out << failures.count_
               << (failures.count_ == 1 ? " check failed: " : " checks failed; the first: ")
               << failures.first();
  }

  /// For `SUMAC_CHECK` alone.
  KOKKOS_FUNCTION friend void record_failure(Failures& failures, detail::FailedCheck const& check) {
    failures.add_failed(check);
  }

 private:
  friend detail::Internals;

  Failures(std::int64_t count, detail::FailureRecord const& first) : count_(count), first_(first) {}

  KOKKOS_FUNCTION void add_failed(detail::FailedCheck const& check) {
    if (count_ != 0 && first_.index[0] < check.index.coordinates[0]) {
      ++count_;
      return;
    }
    detail::FailureRecord record;
    record.fill(check);
    merge_failed(1, record);
  }

  KOKKOS_FUNCTION void merge_failed(std::int64_t count, detail::FailureRecord const& first) {
    if (count_ == 0 || first.precedes(first_)) first_.copy_from(first);
    count_ += count;
  }

  std::int64_t count_ = 0;
  detail::FailureRecord first_;
};

template <>
struct detail::accumulator_traits<Failures> : default_accumulator_traits<Failures> {
  static constexpr AccessPattern access = AccessPattern::sparse;
  static constexpr bool order_free = true;
};

}  // namespace sumac
