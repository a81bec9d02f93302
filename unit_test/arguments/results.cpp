// SPDX-License-Identifier: BSD-3-Clause

// Every kind of result that Kokkos accepts.

#include <sumac/sumac.hpp>

#include "../support/common.hpp"
#include "../support/reducers.hpp"

using namespace test;

namespace results_test {

constexpr Index size = 5000;

struct Tag {};
struct OtherTag {};

struct AddItems {
  KOKKOS_FUNCTION void operator()(Index i, Index& sum) const { sum += item(i); }
};

/// The largest index, plus the functor's state.
struct Greatest {
  using value_type = Index;
  Index bonus;

  KOKKOS_FUNCTION void operator()(Index i, Index& most) const {
    most = Kokkos::max(most, i - size);
  }
  KOKKOS_FUNCTION static void init(Index& most) { most = -2 * size; }
  KOKKOS_FUNCTION void join(Index& into, Index const& from) const {
    into = Kokkos::max(into, from);
  }
  KOKKOS_FUNCTION void final(Index& most) const { most += size + bonus; }
};

/// A minimum under `Tag`, and a plain sum under `OtherTag`.
struct Tagged {
  KOKKOS_FUNCTION void operator()(Tag, Index i, Index& least) const {
    least = Kokkos::min(least, i + 5);
  }
  KOKKOS_FUNCTION void init(Tag, Index& least) const { least = 2 * size; }
  KOKKOS_FUNCTION void join(Tag const&, Index& into, Index const& from) const {
    into = Kokkos::min(into, from);
  }
  KOKKOS_FUNCTION void final(Tag, Index& least) const { least *= 10; }
  KOKKOS_FUNCTION void operator()(OtherTag const&, Index, Index& count) const { ++count; }
};

struct Inherits : Greatest {};

struct UnrelatedMembers : AddItems {
  void init(Index) {}
  void join(int, int) {}
};

struct StoresInFinal : AddItems {
  using value_type = Index;
  Kokkos::View<Index> out;

  KOKKOS_FUNCTION void final(Index& sum) const { out() = 2 * sum; }
};

/// Signatures that Kokkos 5 accepts.
struct LooseSignatures : AddItems {
  Kokkos::View<Index> out;

  KOKKOS_FUNCTION void join(Index& into, Index from) const { into += from; }
  KOKKOS_FUNCTION void final(Index const& sum) const { out() = sum; }
};

/// As in Kokkos's tutorials: not trivially copyable, and summed from its reduction_identity.
struct Product {
  Index factor = 0;

  KOKKOS_DEFAULTED_FUNCTION Product() = default;
  // NOLINTNEXTLINE(modernize-use-equals-default)
  KOKKOS_FUNCTION Product(Product const& other) : factor(other.factor) {}
  KOKKOS_DEFAULTED_FUNCTION Product& operator=(Product const&) = default;
  KOKKOS_FUNCTION void operator+=(Product const& other) { factor *= other.factor; }
};

}  // namespace results_test

using namespace results_test;

template <>
struct Kokkos::reduction_identity<Product> {
  KOKKOS_FUNCTION static Product sum() {
    Product one;
    one.factor = 1;
    return one;
  }
};

TEST_CASE("A sum goes to a variable, or to a View in any memory space") {
  Index const expected = item_sum(0, size);
  auto const check = [&](auto const& view) {
    Kokkos::deep_copy(view, 99);
    sumac::parallel_reduce(size, AddItems{}, view);
    Exec().fence();
    CHECK(to_host(view)() == expected);
  };
  check(Kokkos::View<Index>("device"));
  check(Kokkos::View<Index, Kokkos::HostSpace>("host"));
  check(Kokkos::View<Index, Kokkos::SharedHostPinnedSpace>("pinned"));
  check(Kokkos::subview(Kokkos::View<Index*>("many", 5), 3));

  Index sum = 99;
  sumac::parallel_reduce(std::string("a label"), size, AddItems{}, sum);
  CHECK(sum == expected);
}

TEST_CASE("A host kernel can fill a device result") {
  Kokkos::View<sumac::Sum<Index>> const result("result");
  sumac::parallel_reduce(
      Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(0, size),
      KOKKOS_LAMBDA(Index i, sumac::Sum<Index> & sum) { sum.add(item(i)); },
      sumac::reducer(result));
  CHECK(to_host(result)().value() == item_sum(0, size));
}

TEST_CASE("Kokkos's reducers give what they give in Kokkos") {
  using Extremes = Kokkos::MinMaxLoc<Index, Index>;
  using First = Kokkos::FirstLoc<Index>;
  auto const functor =
      KOKKOS_LAMBDA(Index i, Extremes::value_type & extremes, First::value_type & first,
                    double& product, unsigned& any_bits, bool& all, Kokkos::complex<double>& sum) {
    Index const distinct = item(i) * size + i;
    if (distinct < extremes.min_val) extremes = {distinct, extremes.max_val, i, extremes.max_loc};
    if (distinct > extremes.max_val) extremes = {extremes.min_val, distinct, extremes.min_loc, i};
    if (item(i) > 990) first.min_loc_true = Kokkos::min(first.min_loc_true, i);
    product *= i % 100 == 0 ? 2 : 1;
    any_bits |= 1U << (i % 7 * 3);
    all = all && i != 77;
    sum += Kokkos::complex<double>(1, static_cast<double>(i));
  };
  struct {
    Extremes::value_type extremes;
    First::value_type first;
    double product;
    unsigned any_bits;
    bool all;
    Kokkos::complex<double> sum;
  } a{}, b{};
  sumac::parallel_reduce(Range(0, size), functor, Extremes(a.extremes), First(a.first),
                         Kokkos::Prod<double>(a.product), Kokkos::BOr<unsigned>(a.any_bits),
                         Kokkos::LAnd<bool>(a.all), a.sum);
  Kokkos::parallel_reduce(Range(0, size), functor, Extremes(b.extremes), First(b.first),
                          Kokkos::Prod<double>(b.product), Kokkos::BOr<unsigned>(b.any_bits),
                          Kokkos::LAnd<bool>(b.all), b.sum);
  CHECK(a.extremes.min_loc == b.extremes.min_loc);
  CHECK(a.extremes.max_loc == b.extremes.max_loc);
  CHECK(a.first.min_loc_true == b.first.min_loc_true);
  CHECK(a.product == b.product);
  CHECK(a.any_bits == b.any_bits);
  CHECK(a.all == b.all);
  CHECK(a.sum == b.sum);
}

TEST_CASE("Several results may mix every kind and place") {
  Index sum = 99;
  Index modular = 99;
  Interval interval{-1e9, 1e9};
  Product product;
  Kokkos::View<sumac::MaxLoc<Index>> const last("last");
  Kokkos::View<int, Kokkos::SharedHostPinnedSpace> const count("count");
  sumac::parallel_reduce(
      size,
      KOKKOS_LAMBDA(Index i, Index & s, Index & m, Interval & r, Product & p,
                    sumac::MaxLoc<Index> & l, int& c) {
        s += item(i);
        m += i;
        r.add(static_cast<double>(i));
        p.factor *= i < 3 ? 5 : 1;
        l.add(i / 10, i);
        ++c;
      },
      sum, ModularSum{&modular, 97}, interval, product, last, count);
  CHECK(count() == size);
  CHECK(sum == item_sum(0, size));
  CHECK(modular == size * (size - 1) / 2 % 97 + ModularSum::final_mark);
  CHECK((interval.lo == 0 && interval.hi == size - 1));
  CHECK(product.factor == 125);
  CHECK(to_host(last)().location() == size - 10);
}

TEST_CASE("A functor's init, join and final are used as Kokkos uses them") {
  Index found = 0;
  sumac::parallel_reduce(size, Greatest{7}, found);
  CHECK(found == size - 1 + 7);
  sumac::parallel_reduce(0, Greatest{7}, found);
  CHECK(found == -size + 7);
  sumac::parallel_reduce(size, Inherits{{8}}, found);
  CHECK(found == size - 1 + 8);
  sumac::parallel_reduce(size, Greatest{7}, Kokkos::Max<Index>(found));
  CHECK(found == -1);
  sumac::parallel_reduce(Kokkos::RangePolicy<Tag>(0, size), Tagged{}, found);
  CHECK(found == 50);
  sumac::parallel_reduce(Kokkos::RangePolicy<OtherTag>(0, size), Tagged{}, found);
  CHECK(found == size);
  sumac::parallel_reduce(size, UnrelatedMembers{}, found);
  CHECK(found == item_sum(0, size));
}

TEST_CASE("A final may only read the value") {
  LooseSignatures const functor{{}, Kokkos::View<Index>("out")};
  Index sum = 0;
  sumac::parallel_reduce(size, functor, sum);
  CHECK(sum == item_sum(0, size));
  CHECK(to_host(functor.out)() == sum);
}

TEST_CASE("A functor with a final needs no result") {
  StoresInFinal const functor{{}, Kokkos::View<Index>("out")};
  sumac::parallel_reduce("no result", size, functor);
  CHECK(to_host(functor.out)() == 2 * item_sum(0, size));
}

TEST_CASE("An array goes to a C array, a pointer or a View") {
  Histogram const histogram{6};
  auto const expected = histogram.expected(size);
  double array[6] = {1};
  sumac::parallel_reduce(size, histogram, array);
  CHECK(std::vector(array, array + 6) == expected);

  std::vector<double> vector(6, 1);
  sumac::parallel_reduce(size, histogram, vector.data());
  CHECK(vector == expected);

  Kokkos::View<double*> const view("bins", 6);
  sumac::parallel_reduce(size, histogram, view);
  CHECK(to_vector(view) == expected);
}
