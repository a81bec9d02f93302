// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Runs the threads of one GPU block on one host thread, each on a stack of its own. Only the first
// switch to a stack uses its context, which costs a system call; later ones are long jumps.

#include <ucontext.h>

#include <Kokkos_Core.hpp>
#include <csetjmp>
#include <cstddef>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

namespace test {

class Fibers {
 public:
  /// Threads that wait for one another. As on a GPU, one that has ended counts as arrived.
  struct Group {
    int members = 0;
    int arrived = 0;
    unsigned round = 0;
  };

  /// Each warp runs as far ahead as it can, in rising or falling order, so that a missing barrier
  /// gives a wrong answer.
  void run(int threads, int lanes, bool backwards, std::function<void()> const& body) {
    body_ = &body;
    lanes_ = lanes;
    block_ = {threads};
    warps_.assign((threads + lanes - 1) / lanes, {});
    while (std::ssize(fibers_) < threads) fibers_.push_back(std::make_unique<Fiber>());
    for (int thread = 0; thread < threads; ++thread) {
      ++warps_[thread / lanes].members;
      fibers_[thread]->awaited = nullptr;
      fibers_[thread]->ended = false;
    }
    while (block_.members > 0) {
      bool progressed = false;
      for (int first = 0; first < threads; first += lanes) {
        for (bool again = true; again; progressed |= again) {
          again = false;
          for (int k = first; k < std::min(first + lanes, threads); ++k)
            again |= resume(backwards ? threads - 1 - k : k);
        }
      }
      if (!progressed) Kokkos::abort("emulated block: the threads wait at different barriers");
    }
  }

  [[nodiscard]] int thread() const { return current_; }
  Group& block() { return block_; }
  Group& warp() { return warps_[current_ / lanes_]; }

  void wait_for(Group& group) {
    Fiber& fiber = *fibers_[current_];
    fiber.awaited = &group;
    fiber.round = group.round;
    ++group.arrived;
    release_if_complete(group);
    if (group.round == fiber.round) yield();
  }

  static Fibers& of_this_thread() {
    static thread_local Fibers fibers;
    return fibers;
  }

 private:
  struct Fiber {
    static constexpr std::size_t stack_bytes = 512 << 10;

    std::unique_ptr<std::byte[]> stack = std::make_unique_for_overwrite<std::byte[]>(stack_bytes);
    std::jmp_buf place{};
    bool started = false;
    Group const* awaited = nullptr;
    unsigned round = 0;
    bool ended = false;
  };

  bool resume(int thread) {
    Fiber& fiber = *fibers_[thread];
    if (fiber.ended || (fiber.awaited != nullptr && fiber.awaited->round == fiber.round))
      return false;
    current_ = thread;
    if (_setjmp(scheduler_) == 0) enter(fiber);
    return true;
  }

  static void enter(Fiber& fiber) {
    if (std::exchange(fiber.started, true)) _longjmp(fiber.place, 1);
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = {.ss_sp = fiber.stack.get(), .ss_flags = 0, .ss_size = Fiber::stack_bytes};
    makecontext(&context, &run_bodies, 0);
    setcontext(&context);
  }

  /// A fiber serves one block after another.
  static void run_bodies() {
    for (Fibers& fibers = of_this_thread();; fibers.yield()) {
      (*fibers.body_)();
      fibers.end();
    }
  }

  void yield() {
    if (_setjmp(fibers_[current_]->place) == 0) _longjmp(scheduler_, 1);
  }

  void end() {
    fibers_[current_]->ended = true;
    for (Group* group : {&block_, &warp()}) {
      --group->members;
      release_if_complete(*group);
    }
  }

  static void release_if_complete(Group& group) {
    if (group.arrived < group.members) return;
    group.arrived = 0;
    ++group.round;
  }

  std::vector<std::unique_ptr<Fiber>> fibers_;
  std::vector<Group> warps_;
  Group block_;
  std::jmp_buf scheduler_{};
  std::function<void()> const* body_ = nullptr;
  int lanes_ = 1;
  int current_ = 0;
};

}  // namespace test
