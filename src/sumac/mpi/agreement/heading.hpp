// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The start of each message in which the ranks compare a call. All ranks get the merge of their
// headings, and so all reach one verdict.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <sumac/base/error.hpp>

namespace sumac::detail {

/// What must be the same on every rank. An error names the first that is not.
enum class Term : std::uint8_t {
  kind,
  root,
  count_or_total,
  type,
  count,
  layout,
  first_indices,
  kept_bounds,
  op,
  none
};

/// What holds for a call only if it holds on every rank. Each is a bit.
enum class Claim : std::uint8_t {
  /// MPI may be given the elements in device memory.
  on_device = 1,
  /// The values may be merged in any order.
  order_free = 2,
  /// Nothing can go wrong once the values have arrived.
  ends_well = 4
};

struct Heading {
  static constexpr std::int32_t nobody = -1;

  /// A number that is summed over the ranks.
  std::int64_t tally = 0;
  /// The root and the count are themselves, and the other terms are hashes.
  std::array<std::uint32_t, static_cast<std::size_t>(Term::none)> terms{};
  /// The lowest rank that refuses the call.
  std::int32_t refuser = nobody;
  /// The most messages that any rank sends for the call.
  std::uint16_t messages = 1;
  /// The ranks whose headings have been merged, modulo 2^16, and the message's place in its call.
  /// They show a message that MPI has matched with another.
  std::uint16_t ranks = 1;
  std::uint8_t number = 0;
  std::uint8_t claims = 0xFF;
  /// The first term on which the ranks differ.
  Term disputed = Term::none;
  /// Whether the root of a broadcast is among the ranks.
  bool has_root = false;

  [[nodiscard]] bool is_agreed() const { return refuser == nobody && disputed == Term::none; }

  std::uint32_t& operator[](Term term) { return terms[static_cast<std::size_t>(term)]; }
  std::uint32_t operator[](Term term) const { return terms[static_cast<std::size_t>(term)]; }
};

/// A heading with the least and the greatest value of its disputed term. In a message those follow
/// the heading, in place of values that nobody will read.
struct Verdict : Heading {
  std::array<std::uint32_t, 2> range{};

  static Verdict read(std::byte const* message) {
    Heading heading;
    std::memcpy(&heading, message, sizeof heading);
    Verdict verdict{heading};
    if (verdict.disputed != Term::none)
      std::memcpy(&verdict.range, message + sizeof(Heading), sizeof range);
    return verdict;
  }

  void write(std::byte* message) const {
    Heading const heading = *this;
    std::memcpy(message, &heading, sizeof heading);
    if (disputed != Term::none) std::memcpy(message + sizeof(Heading), &range, sizeof range);
  }

  void merge(Verdict const& higher) {
    auto const differing = std::ranges::mismatch(terms, higher.terms).in1 - terms.begin();
    Term const first = std::min({disputed, higher.disputed, static_cast<Term>(differing)});
    if (first != Term::none) {
      range = {std::min(range_of(first)[0], higher.range_of(first)[0]),
               std::max(range_of(first)[1], higher.range_of(first)[1])};
    }
    disputed = first;
    tally += higher.tally;
    if (refuser == nobody) refuser = higher.refuser;
    messages = std::max(messages, higher.messages);
    if (number == higher.number) ranks += higher.ranks;
    claims &= higher.claims;
    has_root |= higher.has_root;
  }

  /// Throws unless the ranks agree, and none refuses.
  void enforce(Call const& call) const {
    if (!is_agreed()) fail(call);
  }

 private:
  [[nodiscard]] std::array<std::uint32_t, 2> range_of(Term term) const {
    return term == disputed ? range : std::array{(*this)[term], (*this)[term]};
  }

  [[noreturn, gnu::cold]] void fail(Call const& call) const {
    if (refuser != nobody)
      call.fail("rank ", refuser, " refused this call; its own error says why");
    constexpr char const* names[] = {"which collective this is, or the axes that it reduces",
                                     "the root",
                                     "whether there is a total or a count of skipped items",
                                     "the type of the values or reducers",
                                     "the number of values",
                                     "the View's extents or layout",
                                     "the first indices of the output",
                                     "the lower bounds of the axes that are kept",
                                     "the op"};
    bool const shown = disputed == Term::root || disputed == Term::count;
    call.fail("the ranks disagree on ", names[static_cast<std::size_t>(disputed)],
              shown ? text(", from ", range[0], " to ", range[1]) : "",
              disputed == Term::kept_bounds
                  ? "; ranks that split such an axis must pass at_indices(out)"
                  : "; every rank must make the same call");
  }
};

}  // namespace sumac::detail
