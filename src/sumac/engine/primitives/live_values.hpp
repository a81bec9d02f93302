// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstddef>
#include <memory>
#include <sumac/base/alignment.hpp>
#include <sumac/reduction/combiner.hpp>

namespace sumac::detail {

/// Constructs the values in some slots of a workspace, and destroys them when it ends, if their
/// type has a destructor.
template <class Value>
class LiveValues {
 public:
  LiveValues(Slots<Value> slots, std::size_t count, std::size_t length)
      : LiveValues(slots, length) {
    if constexpr (has_destructor<Value>) {
      for (; count_ < count; ++count_) std::uninitialized_value_construct_n(slots[count_], length);
    }
  }

  LiveValues(LiveValues const&) = delete;
  LiveValues& operator=(LiveValues const&) = delete;

  ~LiveValues() {
    while (count_ > 0) std::destroy_n(slots_[--count_], length_);
  }

 private:
  /// Once this has run, a constructor that throws leaves the destructor to clean up.
  LiveValues(Slots<Value> slots, std::size_t length) : slots_(slots), length_(length) {}

  Slots<Value> slots_;
  std::size_t length_;
  std::size_t count_ = 0;
};

}  // namespace sumac::detail
