// SPDX-License-Identifier: BSD-3-Clause

// Listing items by key: D9. CUB's sort gives the order alone, and Kokkos's is not stable.

#include <bit>
#include <memory>
#include <string>

#include "many_outputs.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <cub/device/device_radix_sort.cuh>

#include "cub_call.hpp"
#else
#include <Kokkos_Sort.hpp>
#endif

namespace bench {
namespace {

using Integers = Kokkos::View<int*, Space>;

struct KeyOf {
  Integers keys;
  KOKKOS_FUNCTION int operator()(Index i) const { return keys(i); }
};

#ifndef KOKKOS_ENABLE_CUDA
struct KeyIsBin {
  int groups;

  [[nodiscard]] KOKKOS_FUNCTION int max_bins() const { return groups; }
  KOKKOS_FUNCTION static int bin(auto const& keys, int i) { return keys(i); }
  KOKKOS_FUNCTION bool operator()(auto const&, int, int) const { return false; }
};
#endif

/// Nearly sorted keys are those of particles of which a tenth have moved to the next cell.
Integers make_keys(Values const& x, int count, int groups, bool nearly_sorted) {
  Integers const keys("keys", count);
  Kokkos::parallel_for(
      Indices(0, count), KOKKOS_LAMBDA(Index i) {
        keys(i) =
            static_cast<int>(nearly_sorted ? (i * groups / count + (x(i) < 0.1 ? 1 : 0)) % groups
                                           : static_cast<Index>(x(i) * groups));
      });
  return keys;
}

/// Depends on the sequence of the listed keys.
template <class Order>
double digest(Integers const& keys, Order const& order) {
  double sum = 0;
  Kokkos::parallel_reduce(
      Indices(0, order.size()),
      KOKKOS_LAMBDA(Index k, double& partial) {
        partial += keys(order(k)) * static_cast<double>(1 + k % 7);
        order(k) = 0;
      },
      sum);
  return sum;
}

void add_group_row(Values const& x, int power, int groups, char const* name, bool nearly_sorted) {
  int const count = 1 << power;
  KeyOf const key{make_keys(x, count, groups, nearly_sorted)};
  Integers const offsets("offsets", groups + 1);
#ifdef KOKKOS_ENABLE_CUDA
  Integers const order("order", count);
  Integers const sorted("sorted keys", count);
  Integers const indices("indices", count);
  sumac::exclusive_scan<sumac::Sum<int>>(count, KOKKOS_LAMBDA(Index) { return 1; }, indices);
  Contender const peer{
      "CUB", with_storage([=](void* storage, std::size_t& bytes) {
        cub::DeviceRadixSort::SortPairs(
            storage, bytes, key.keys.data(), sorted.data(), indices.data(), order.data(), count, 0,
            std::bit_width(static_cast<unsigned>(groups - 1)), Space().cuda_stream());
      }),
      0.7};
#else
  auto const sorter =
      std::make_shared<Kokkos::BinSort<Integers, KeyIsBin, Integers::device_type, int>>(
          key.keys, KeyIsBin{groups}, false);
  auto const order = sorter->get_permute_vector();
  Contender const peer{"Kokkos: BinSort", fenced([=] {
                         // It expects the zeros of its constructor here.
                         Kokkos::deep_copy(
                             Space(),
                             Integers(const_cast<int*>(sorter->get_bin_count().data()), groups), 0);
                         sorter->create_permute_vector();
                       }),
                       1};
#endif
  add({.id = "D9",
       .work = "group_by of 2^" + std::to_string(power) +
               (nearly_sorted ? " nearly sorted" : " random") + " keys into " + name + " groups",
       .bytes = 8.0 * count,
       .sumac = fenced([=] { sumac::group_by(Indices(0, count), key, offsets, order); }),
       .peers = {peer},
       .take_result = [=] { return digest(key.keys, order); }});
}

}  // namespace

void add_group_rows(Values const& x) {
  int const power = on_host ? 23 : 25;
  for (bool const nearly_sorted : {false, true}) {
    add_group_row(x, power, 27, "27", nearly_sorted);
    add_group_row(x, power, 4096, "4,096", nearly_sorted);
    add_group_row(x, power, 1 << 21, "2^21", nearly_sorted);
  }
  add_group_row(x, 19, 27, "27", false);
  add_group_row(x, 19, 4096, "4,096", false);
  add_group_row(x, 19, 1 << 21, "2^21", false);
}

}  // namespace bench
