// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The messages in which the ranks compare a call, and with it merge its values.
//
// MPI needs all ranks to pass one size and one op, or it may hang or overrun a buffer. So the size
// of a message depends only on its number, and every message is an allreduce under Sumac's op in
// rank order. Ranks that disagree then still match, as far as each has sent. Each message has the
// heading, so that the op never joins values of different types.
//
//   number:   0                   1                 2                 ...
//             [heading | 104 B]   [heading | 1 KiB] [heading | 3 KiB] ...
//
// A blocking call sends only number 0. A non-blocking one cannot wait for the verdict before it
// sends its values, and so sends as many as those fill.

#include <mpi.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <deque>
#include <iterator>
#include <sumac/base/error.hpp>
#include <sumac/base/linkage.hpp>
#include <sumac/mpi/agreement/heading.hpp>
#include <sumac/mpi/ops/channel.hpp>
#include <sumac/mpi/runtime/host_storage.hpp>
#include <sumac/mpi/runtime/lifetime.hpp>
#include <sumac/mpi/runtime/resource_cache.hpp>
#include <vector>

namespace sumac::detail {

/// Values in host memory for the messages to carry. Those of one call form a list.
struct Payload {
  void const* from = nullptr;
  /// Null on a rank that receives nothing.
  void* to = nullptr;
  std::size_t count = 0;
  std::size_t value_bytes = 0;
  ErasedJoin join;
  Payload const* next = nullptr;
};

/// Lays values into consecutive messages, and splits none.
class MessageCursor {
 public:
  static constexpr std::size_t largest_room = std::size_t{1} << 30;

  /// The bytes that a message has for values. The first holds a short exact sum. The sum of the
  /// others grows fourfold up to 64 KiB, and then doubles, which wastes at most half.
  static constexpr std::size_t room_in(std::size_t number) {
    constexpr std::size_t first[] = {104, 1 << 10, 3 << 10, 12 << 10, 48 << 10};
    if (number < std::size(first)) return first[number];
    return std::size_t{64} << 10 << std::min<std::size_t>(number - std::size(first), 14);
  }

  /// Calls `visit(number, offset, first, count)` for each message's share of the values.
  template <class Visit>
  void place(std::size_t count, std::size_t value_bytes, Visit const& visit) {
    for (std::size_t first = 0; first < count && value_bytes > 0;) {
      std::size_t const share = std::min(count - first, (room_in(number_) - used_) / value_bytes);
      if (share == 0) {
        ++number_;
        used_ = 0;
        continue;
      }
      visit(number_, used_, first, share);
      used_ += share * value_bytes;
      first += share;
    }
  }

  [[nodiscard]] std::size_t messages() const { return number_ + 1; }

 private:
  std::size_t number_ = 0;
  std::size_t used_ = 0;
};

static_assert(MessageCursor::room_in(100) == MessageCursor::largest_room);

/// The memory and the datatypes of one call's messages.
class Messages {
  using Cache = ResourceCache<std::size_t, Messages>;

 public:
  using Loan = Cache::Loan;

  static Loan borrow(Call const& call, std::size_t count) {
    return cache().borrow(count, call, count);
  }

  Messages(Call const& call, std::size_t count) : storage_(call, bytes_before(count), 1) {
    for (std::size_t number = 0; number < count; ++number) all_.emplace_back(call, *this, number);
    shares_.reserve(count);
  }

  /// Writes the heading into each message, and copies in the values of a list. Those of a
  /// broadcast come from the rank whose heading `has_root`.
  void fill(Heading const& heading, Payload const* payloads, bool broadcasts) {
    terms_ = heading.terms;
    broadcasts_ = broadcasts;
    shares_.clear();
    for (Message const& message : all_) {
      Verdict own{heading};
      own.ranks = 1;
      own.number = static_cast<std::uint8_t>(message.number);
      own.write(message.data);
    }
    MessageCursor cursor;
    for (Payload const* payload = payloads; payload != nullptr; payload = payload->next) {
      cursor.place(
          payload->count, payload->value_bytes,
          [&](std::size_t number, std::size_t offset, std::size_t first, std::size_t count) {
            shares_.push_back({payload, number, sizeof(Heading) + offset, first, count});
          });
    }
    if (broadcasts && !heading.has_root) return;
    for (Share const& share : shares_) {
      std::memcpy(data(share.number) + share.offset,
                  static_cast<std::byte const*>(share.payload->from) + share.bytes_before(),
                  share.bytes());
    }
  }

  [[nodiscard]] std::size_t size() const { return all_.size(); }
  [[nodiscard]] std::byte* data(std::size_t number) const { return all_[number].data; }
  [[nodiscard]] Operation operation(std::size_t number) const {
    return all_[number].type.operation(false);
  }

  /// Once the messages have been through MPI.
  [[nodiscard]] Verdict verdict(std::size_t number = 0) const {
    return Verdict::read(data(number));
  }

  /// Copies out the merged values of a call that was agreed.
  void deliver() const {
    for (Share const& share : shares_) {
      if (share.payload->to == nullptr) continue;
      std::memcpy(static_cast<std::byte*>(share.payload->to) + share.bytes_before(),
                  data(share.number) + share.offset, share.bytes());
    }
  }

  [[nodiscard]] std::size_t bytes() const { return storage_.bytes(); }

 private:
  struct Message {
    Message(Call const& call, Messages const& owner, std::size_t number)
        : owner(owner),
          number(number),
          data(owner.storage_.data() + bytes_before(number)),
          type(call, sizeof(Heading) + MessageCursor::room_in(number)) {
      type.set_join({&merge, this});
    }

    Messages const& owner;
    std::size_t number;
    std::byte* data;
    JoiningDatatype type;
  };

  /// The values of one payload that lie in one message.
  struct Share {
    Payload const* payload;
    std::size_t number;
    std::size_t offset;
    std::size_t first;
    std::size_t count;

    [[nodiscard]] std::size_t bytes_before() const { return first * payload->value_bytes; }
    [[nodiscard]] std::size_t bytes() const { return count * payload->value_bytes; }
  };

  static constexpr std::size_t bytes_before(std::size_t number) {
    std::size_t bytes = 0;
    while (number-- > 0) bytes += sizeof(Heading) + MessageCursor::room_in(number);
    return bytes;
  }

  static void merge(ErasedJoin const& erased, std::byte const* lower, std::byte* upper, int count) {
    if (count == 0) return;
    auto const& message = *static_cast<Message const*>(erased.combiner);
    Verdict merged = Verdict::read(lower);
    bool const root_is_lower = merged.has_root;
    merged.merge(Verdict::read(upper));
    merged.write(upper);
    // MPI may have this rank merge two others, which agree with each other and not with it.
    if (!merged.is_agreed() || merged.terms != message.owner.terms_) return;
    for (Share const& share : message.owner.shares_) {
      if (share.number != message.number) continue;
      if (!message.owner.broadcasts_) {
        ErasedJoin const& join = share.payload->join;
        join.apply(join, lower + share.offset, upper + share.offset, static_cast<int>(share.count));
      } else if (root_is_lower) {
        std::memcpy(upper + share.offset, lower + share.offset, share.bytes());
      }
    }
  }

  SUMAC_DETAIL_ONE_COPY static Cache& cache() {
    static auto& messages = MpiLifetime::get().new_cache<Cache>();
    return messages;
  }

  HostStorage storage_;
  std::deque<Message> all_;
  std::vector<Share> shares_;
  /// This rank's own.
  decltype(Heading::terms) terms_{};
  bool broadcasts_ = false;
};

}  // namespace sumac::detail
