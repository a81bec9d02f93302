// SPDX-License-Identifier: BSD-3-Clause

// What collectives hold while they are open, and keep afterwards.

#include <malloc.h>

#include <algorithm>
#include <deque>
#include <map>
#include <string_view>
#include <sumac/sumac.hpp>

#include "../support/reducers.hpp"
#include "../support/thrown.hpp"
#include "../support/tools.hpp"
#include "common.hpp"
#include "device_space.hpp"

using namespace test;
namespace mpi = sumac::mpi;

namespace {

constexpr Index mebibyte = Index{1} << 20;

/// The limits that docs/mpi.md states for each kind of thing that is kept.
constexpr int most_kept = 1024 + 4;
/// Datatypes of values, and the two ops; and those of messages, of which 1,024 calls have at most
/// four each within the limit on bytes.
constexpr int most_handles = most_kept + 2 + 4 * most_kept;
constexpr Index most_small_bytes = 16 * mebibyte;

/// While it lives, follows the memory that Sumac takes from Kokkos.
class Ledger {
 public:
  Ledger() {
    namespace tools = Kokkos::Tools::Experimental;
    blocks().clear();
    largest_ = 0;
    tools::set_allocate_data_callback([](Kokkos::Tools::SpaceHandle space, char const* label,
                                         void const* address, std::uint64_t bytes) {
      if (!std::string_view(label).starts_with("sumac")) return;
      blocks()[address] = {static_cast<Index>(bytes), std::string_view(space.name) == "Host"};
      largest_ = std::max(largest_, static_cast<Index>(bytes));
    });
    tools::set_deallocate_data_callback([](Kokkos::Tools::SpaceHandle, char const*,
                                           void const* address,
                                           std::uint64_t) { blocks().erase(address); });
  }
  Ledger(Ledger const&) = delete;
  Ledger& operator=(Ledger const&) = delete;
  ~Ledger() { Kokkos::Tools::Experimental::set_callbacks(before_); }

  static Index largest_block() { return largest_; }

  static Index kokkos_bytes() {
    Index sum = 0;
    for (auto const& [address, block] : blocks()) sum += block.bytes;
    return sum;
  }

  /// The growth of the heap apart from those, MPI's share included.
  [[nodiscard]] Index heap_bytes() const {
    Index sum = heap_in_use() - heap_before_;
    for (auto const& [address, block] : blocks()) sum -= block.on_heap ? block.bytes : 0;
    return sum;
  }

 private:
  struct Block {
    Index bytes;
    bool on_heap;
  };

  static std::map<void const*, Block>& blocks() {
    static std::map<void const*, Block> live;
    return live;
  }

  static Index heap_in_use() {
    auto const heap = mallinfo2();
    return static_cast<Index>(heap.uordblks + heap.hblkhd);
  }

  static inline Index largest_ = 0;
  Kokkos::Tools::Experimental::EventSet before_ = Kokkos::Tools::Experimental::get_callbacks();
  Index heap_before_ = heap_in_use();
};

template <class T>
auto every_other(T* first, Index count) {
  return Kokkos::View<T*, Kokkos::LayoutStride, DeviceSpace, Kokkos::MemoryUnmanaged>(
      first, Kokkos::LayoutStride(count, 2));
}

struct OneInEachBin {
  KOKKOS_FUNCTION Kokkos::pair<Index, double> operator()(Index i) const { return {i, 1.0}; }
};

void fill_bins(Exec const& exec, Kokkos::View<double*> const& bins, Index count) {
  sumac::reduce_bins<sumac::Sum<double>>(Range(exec, 0, 100), OneInEachBin{},
                                         Kokkos::subview(bins, std::pair<Index, Index>(0, count)));
}

/// Reduces the first `length` doubles of `array` as one value.
void reduce_array(std::vector<double>& array, Index length, Exec const& exec = Exec()) {
  // Given plain integers, Kokkos 4.5's policy allocates.
  auto const one = sumac::detail::compat::range_policy<Index>(exec, 0, 1);
  mpi::parallel_reduce(MPI_COMM_WORLD, one, Histogram{length},
                       Kokkos::View<double*, Kokkos::HostSpace>(array.data(), length));
}

/// Whether `action`, once warm, takes no memory from Kokkos and none from operator new.
template <class Action>
bool settles(Action const& action) {
  action();
  auto const before = heap_allocations();
  action();
  return heap_allocations() == before && events_of(action).allocations == 0;
}

}  // namespace

TEST_CASE("Values of ever new sizes leave a bounded amount behind", "[many]") {
  std::vector<double> array(50000);
  Ledger const ledger;
  for (Index step = 0; step < 60; ++step) reduce_array(array, 50000 - step);
  // The rest is MPI's. A GPU's driver takes from the heap as it likes.
  if (!on_gpu) CHECK(ledger.heap_bytes() < most_small_bytes + 8 * mebibyte);
  CHECK(array[0] == static_cast<double>(item(0) * Communicator().size));

  for (Index length = 1; length < 1200; ++length) reduce_array(array, length);
  CHECK(live_handles() <= most_handles);
}

TEST_CASE("An open request holds only what it needs") {
  Kokkos::View<double*> const bins("bins", mebibyte / 2);
  Kokkos::View<int*> const small("small", 200);
  fill_bins(Exec(), bins, mebibyte / 2);

  Ledger const ledger;
  std::vector<mpi::Request> requests;
  for (Index i = 0; i < 10; ++i) {
    requests.push_back(
        mpi::iallreduce(Exec(), MPI_COMM_WORLD, every_other(small.data() + 20 * i, 10), MPI_SUM));
    fill_bins(Exec(), bins, mebibyte / 2);
  }
  CHECK(Ledger::kokkos_bytes() <= 10 * 256);
}

TEST_CASE("Steady calls allocate nothing: large, of several sizes, or many at once", "[many]") {
  // Made once, since Kokkos allocates whenever it makes a default instance.
  Exec const exec;
  std::vector<double> array(150000);
  Kokkos::View<Index*> const view("view", 10 * array.size());
  auto const sizes_in_turn = [&] {
    for (Index const length : {150000, 3, 40, 500, 6000, 70000}) {
      reduce_array(array, length, exec);
      mpi::iallreduce(exec, MPI_COMM_WORLD, every_other(view.data(), 5 * length), MPI_SUM).wait();
    }
  };
  CHECK(settles(sizes_in_turn));

  std::vector<sumac::Sum<double>> sums(300);
  std::vector<mpi::Request> requests;
  auto const many_at_once = [&] {
    for (Index i = 0; i < 300; ++i) {
      requests.push_back(mpi::iallreduce(MPI_COMM_WORLD, sums[i]));
      requests.push_back(
          mpi::iallreduce(exec, MPI_COMM_WORLD, every_other(view.data() + 600 * i, i), MPI_SUM));
    }
    requests.clear();
  };
  CHECK(settles(many_at_once));
}

TEST_CASE("Thousands of open requests finish right, and leave a bounded number behind", "[many]") {
  constexpr Index count = 2000;
  auto const ones = to_device(std::vector<Index>(4 * count, 1));
  std::vector<Index> values(count, 1);
  Ledger const ledger;
  std::vector<mpi::Request> requests;
  for (Index i = 0; i < count; ++i) {
    requests.push_back(mpi::iallreduce(MPI_COMM_WORLD, Kokkos::Sum<Index>(values[i])));
    requests.push_back(
        mpi::iallreduce(Exec(), MPI_COMM_WORLD, every_other(ones.data() + 4 * i, 2), MPI_SUM));
  }
  for (mpi::Request& request : requests) request.wait();
  Index const ranks = Communicator().size;
  CHECK(std::ranges::count(values, ranks) == count);
  CHECK(std::ranges::count(to_vector(ones), ranks) == (ranks == 1 ? 4 : 2) * count);
  CHECK(live_handles() <= most_handles);
  CHECK(Ledger::kokkos_bytes() <= most_kept * 256);
}

// Tagged to keep it from compute-sanitizer, which counts a refused allocation as a fault.
TEST_CASE("A staging buffer that cannot be allocated is an error that leaves the View alone",
          "[long]") {
  skip_under_address_sanitizer();
  auto const view = to_device<Index>({5});
  CHECK_THAT(error_of([&] {
               Checks const off(false);
               return mpi::iallreduce("vast", Exec(), MPI_COMM_WORLD,
                                      every_other(view.data(), Index{1} << 55), MPI_SUM);
             }),
             ContainsSubstring("\"vast\": it needs " + std::to_string(Index{5} << 56) + " bytes"));
  CHECK(to_vector(view)[0] == 5);
}

TEST_CASE("Memory and handles stay bounded under a random mix of calls", "[soak][many]") {
  constexpr Index longest_array = 150000;
  constexpr Index most_bins = 600000;
  constexpr Index slots = 8;
  constexpr Index longest_view = 700000;
  std::vector<double> array(longest_array);
  Kokkos::View<double*> const bins("bins", most_bins);
  Kokkos::View<double*> const doubles("doubles", 2 * longest_view * slots / 2);
  Kokkos::View<std::int16_t*> const shorts("shorts", 2 * longest_view * slots / 2);
  std::vector<mpi::Request> on_views(slots);
  std::deque<sumac::ExactSum<double>> sums;
  std::deque<sumac::MinLoc<float>> minima;

  auto random = seeded(13);
  // Half of the sizes are spread over all orders of magnitude.
  auto const size_up_to = [&](Index most) {
    return 100 + (pick(random, 0, most - 100) >> pick(random, 0, 1) * pick(random, 1, 16));
  };

  Ledger const ledger;
  Index most_kokkos_bytes = 0;
  Index most_heap_bytes = 0;
  for (int round = 0; round < 12; ++round) {
    Exec const exec = Kokkos::Experimental::partition_space(Exec(), std::vector{1})[0];
    std::vector<mpi::Request> on_values;
    for (int step = 0; step < 25; ++step) {
      Index const slot = pick(random, 0, slots - 1);
      Index const offset = 2 * longest_view * (slot / 2);
      switch (pick(random, 0, 3)) {
        case 0:
          reduce_array(array, size_up_to(longest_array));
          break;
        case 1:
          fill_bins(exec, bins, size_up_to(most_bins));
          break;
        case 2:
          on_views[slot].wait();
          on_views[slot] =
              slot % 2 == 0
                  ? mpi::iallreduce(exec, MPI_COMM_WORLD,
                                    every_other(doubles.data() + offset, size_up_to(longest_view)),
                                    MPI_SUM)
                  : mpi::iallreduce(exec, MPI_COMM_WORLD,
                                    every_other(shorts.data() + offset, size_up_to(longest_view)),
                                    MPI_SUM);
          break;
        default:
          for (Index burst = pick(random, 1, 20 * (round + 1)); burst > 0; --burst) {
            sums.emplace_back().add(1.0);
            on_values.push_back(mpi::iallreduce(MPI_COMM_WORLD, sums.back()));
            on_values.push_back(mpi::ireduce(MPI_COMM_WORLD, 0, minima.emplace_back()));
          }
      }
    }
    for (mpi::Request& request : on_views) request.wait();
    on_values.clear();
    exec.fence();

    double const ranks = Communicator().size;
    CHECK(std::ranges::all_of(sums, [&](auto const& sum) { return sum.value() == ranks; }));
    sums.clear();
    minima.clear();
    CHECK(live_handles() <= most_handles);
    most_kokkos_bytes = std::max(most_kokkos_bytes, Ledger::kokkos_bytes());
    most_heap_bytes = std::max(most_heap_bytes, ledger.heap_bytes());
  }

  // A workspace has a few blocks, of which these calls make at most two large.
  Index const workspaces = most_small_bytes + 4 * 2 * Ledger::largest_block();
  Index const staging_buffers = most_small_bytes + 4 * (longest_view * 8 * 5 / 4);
  Index const values = most_small_bytes + 4 * (5 * longest_array * 8);
  Index const requests_and_mpi = 16 * mebibyte;
  CHECK(most_kokkos_bytes <= workspaces + staging_buffers);
  if (!on_gpu) CHECK(most_heap_bytes <= values + requests_and_mpi);
}
