// SPDX-License-Identifier: BSD-3-Clause

// A `Sum` neither stalls nor wraps.

#include <cfloat>
#include <numeric>
#include <sumac/sumac.hpp>

#include "../support/common.hpp"
#include "../support/thrown.hpp"

using namespace test;

namespace {

template <class T>
struct Elements {
  Kokkos::View<T*> items;
  KOKKOS_FUNCTION T operator()(Index i) const { return items(i); }
};

template <class T>
struct InFirstBin {
  Kokkos::View<T*> items;
  KOKKOS_FUNCTION Kokkos::pair<int, T> operator()(Index i) const { return {0, items(i)}; }
};

struct OneInEitherBin {
  KOKKOS_FUNCTION Kokkos::pair<int, float> operator()(Index i) const {
    return {static_cast<int>(i % 2), 1.0F};
  }
};

struct One {
  KOKKOS_FUNCTION float operator()(Index) const { return 1; }
};

/// Calls `check(call)` for each way to store the sum of the values in the last element of `out`.
template <class T, class Out, class Check>
void for_each_store(std::vector<T> const& values, Kokkos::View<Out*> const& out,
                    Check const& check) {
  using Sum = sumac::Sum<T>;
  auto const items = to_device(values);
  auto const size = std::ssize(values);
  auto const last = Kokkos::subview(out, size - 1);
  auto const tail = Kokkos::subview(out, std::pair(size - 1, size));
  auto const keys = to_device(std::vector(size, 5));
  Kokkos::View<int*> const run_keys("run_keys", 1);
  Kokkos::View<Index> const runs("runs");

  check([&] { sumac::reduce<Sum>(Exec(), items, last); });
  check([&] { sumac::reduce_axes<Sum, 0>(Exec(), items, last); });
  check([&] {
    sumac::reduce_segments<Sum>(Exec(), to_device<Index>({0, size}), Elements<T>{items}, tail);
  });
  check([&] { sumac::reduce_by_key<Sum>(Exec(), keys, Elements<T>{items}, run_keys, tail, runs); });
  check([&] { sumac::reduce_bins<Sum>(size, InFirstBin<T>{items}, tail); });
  check([&] { sumac::inclusive_scan<Sum>(Exec(), items, out); });
}

template <class Out, class T>
void check_stored(std::vector<T> const& values, Out expected) {
  Kokkos::View<Out*> const out("out", values.size());
  for_each_store(values, out, [&](auto const& call) {
    Kokkos::deep_copy(out, Out{0});
    CHECK(eventual_error_of(call) == "nothing was thrown");
    CHECK(to_vector(out).back() == expected);
  });
}

template <class T>
void check_refused(std::vector<T> const& values, std::string const& total) {
  auto const is_refusal = ContainsSubstring("a total of " + total);
  for_each_store(values, Kokkos::View<T*>("out", values.size()),
                 [&](auto const& call) { CHECK_THAT(eventual_error_of(call), is_refusal); });

  auto const sum = sumac::reduce<sumac::Sum<T>>(Exec(), to_device(values));
  CHECK_THAT(error_of([&] { return sum.value(); }), is_refusal);
  T variable = 0;
  CHECK_THAT(error_of([&] { sumac::reduce<sumac::Sum<T>>(Exec(), to_device(values), variable); }),
             is_refusal);
}

}  // namespace

TEST_CASE("A total that its type cannot hold is an error, and a wider output gets the true one") {
  std::vector<std::uint16_t> const shorts{65534, 2};
  check_refused(shorts, "65536 does not fit its type, whose limit is 65535");
  check_stored<int>(shorts, 65536);

  std::vector const ints{-(1 << 30), -(1 << 30), -7};
  check_refused(ints, "-2147483655 does not fit its type, whose limit is -2147483648");
  check_stored<Index>(ints, -2147483655);

  std::vector const floats{FLT_MAX, FLT_MAX};
  check_refused(floats, "6.8");
  check_stored<double>(floats, 2.0 * FLT_MAX);
}

TEST_CASE("Only the total must fit, and an infinite item is no overflow") {
  CHECK(sumac::reduce<sumac::Sum<std::int8_t>>(Exec(),
                                               to_device<std::int8_t>({100, 100, -128, -128, 60}))
            .value() == 4);
  check_stored<float>(std::vector<float>{1, HUGE_VALF}, HUGE_VALF);

  sumac::Sum<unsigned> balance;
  balance += -1;
  CHECK_THAT(error_of([&] { return balance.value(); }), ContainsSubstring("does not fit"));
  balance += 3;
  CHECK(balance.value() == 2);
}

TEST_CASE("Offsets that outgrow an int are an error") {
  auto const counts = to_device<int>({1 << 30, 1 << 30, 7, 0});
  Kokkos::View<int*> const narrow("narrow", 4);
  CHECK_THAT(eventual_error_of([&] {
               sumac::exclusive_scan<sumac::Sum<int>>("offsets", Exec(), counts, narrow);
             }),
             ContainsSubstring("\"offsets\": a total of 21474836"));
  CHECK(std::ranges::min(to_vector(narrow)) == 0);

  Kokkos::View<Index*> const wide("wide", 4);
  Index total = 0;
  sumac::exclusive_scan<sumac::Sum<int>>(Exec(), counts, wide, total);
  CHECK(to_vector(wide) == std::vector<Index>{0, 1 << 30, Index{1} << 31, (Index{1} << 31) + 7});
  CHECK(total == (Index{1} << 31) + 7);
}

TEST_CASE("An output of into keeps what it held if the total would not fit") {
  auto const held = to_device<std::uint8_t>({250});
  auto const add = [&](std::uint8_t x) {
    return eventual_error_of([&] {
      sumac::reduce_bins<sumac::Sum<std::uint8_t>>(
          1, InFirstBin<std::uint8_t>{to_device<std::uint8_t>({x})}, sumac::into(held));
    });
  };
  CHECK_THAT(add(6), ContainsSubstring("a total of 256"));
  CHECK(add(5) == "nothing was thrown");
  CHECK(to_vector(held)[0] == 255);
}

TEST_CASE("Sums of short integers agree with a serial loop, for any length and start") {
  auto random = seeded(23);
  std::vector<std::int8_t> bytes(5000);
  for (auto& x : bytes) x = static_cast<std::int8_t>(pick(random, -20, 127));
  auto const items = to_device(bytes);
  for (int trial = 0; trial < 20; ++trial) {
    Index const first = pick(random, 0, 40);
    Index const end = first + (pick(random, 0, 4900) >> pick(random, 0, 8));
    Index total = 0;
    sumac::reduce<sumac::Sum<std::int8_t>>(Exec(), Kokkos::subview(items, std::pair(first, end)),
                                           total);
    CHECK(total == std::accumulate(bytes.begin() + first, bytes.begin() + end, Index{0}));
  }
}

TEST_CASE("Bins of 64-bit integers carry between their halves") {
  auto random = seeded(24);
  std::vector<Index> values(20000);
  for (Index& x : values) x = pick(random, -(Index{1} << 33), Index{1} << 33);
  check_stored<Index>(values, std::accumulate(values.begin(), values.end(), Index{0}));
}

TEST_CASE("Small floats are not lost beside large ones, nor subnormal ones on a GPU") {
  std::vector ones(1001, 1.0F);
  ones[0] = 0x1p24F;
  check_stored<float>(ones, 0x1p24F + 1000);
  check_stored<float>(std::vector(10, 1e-44F), 10 * 1e-44F);

  sumac::Sum<Kokkos::complex<float>> complex;
  for (float const x : ones) complex += Kokkos::complex<float>(x, -x);
  CHECK(complex.value() == Kokkos::complex<float>(0x1p24F + 1000, -0x1p24F - 1000));
}

TEST_CASE("A hundred million ones are counted in floats", "[long]") {
  Kokkos::View<float*> const bins("bins", 2);
  sumac::reduce_bins<sumac::Sum<float>>(130'000'000, OneInEitherBin{}, bins);
  CHECK(to_vector(bins) == std::vector(2, 65e6F));

  Kokkos::View<float*> const prefixes("prefixes", 100'000'000);
  sumac::inclusive_scan<sumac::Sum<float>>(prefixes.size(), One{}, prefixes);
  CHECK(to_host(Kokkos::subview(prefixes, prefixes.size() - 1))() == 1e8F);
}
