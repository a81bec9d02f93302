// SPDX-License-Identifier: BSD-3-Clause

// Crosses every form of an argument with every call on one device: each kind of container, `into`,
// and arrays of accumulators. The items are 0 to 5, and the outputs take them in pairs.

#include "../support/forms.hpp"

#include <sumac/linalg/blas.hpp>

using namespace test;

TEMPLATE_LIST_TEST_CASE("Every form is an output of every call", "", Forms) {
  using A = typename TestType::A;
  using Element = typename TestType::Element;
  std::vector<double> const in_pairs{1, 5, 9};
  auto const offsets = to_device<int>({0, 2, 4, 6});
  auto const keys = to_device<int>({7, 7, 8, 8, 9, 9});
  Numbers<Element> const f;

  TestType::require_output("reduce_axes", in_pairs, [&](auto&& out) {
    sumac::reduce_axes<A, 1>(MDRange<2>({0, 0}, {3, 2}), ByRow<Element>{}, out);
  });
  TestType::require_output("at_indices", {0, 5, 9}, [&](auto&& out) {
    sumac::reduce_axes<A, 1>(MDRange<2>({1, 0}, {3, 2}), ByRow<Element>{}, sumac::at_indices(out));
  });
  TestType::require_output("reduce_segments", in_pairs,
                           [&](auto&& out) { sumac::reduce_segments<A>(Exec(), offsets, f, out); });
  TestType::require_output("reduce_by_key", in_pairs, [&](auto&& out) {
    typename TestType::template In<int> run_keys({0, 0, 0});
    Index runs = 0;
    sumac::reduce_by_key<A>(Exec(), keys, f, run_keys.get(), out, runs);
    REQUIRE(runs == 3);
    REQUIRE(run_keys.read() == std::vector{7, 8, 9});
  });
  TestType::require_output("reduce_bins", in_pairs,
                           [&](auto&& out) { sumac::reduce_bins<A>(6, InPairs<Element>{}, out); });
  TestType::require_output("inclusive_scan", {0, 1, 3, 6},
                           [&](auto&& out) { sumac::inclusive_scan<A>(4, f, out); });
  TestType::require_output("exclusive_scan", {0, 0, 1, 3, 6},
                           [&](auto&& out) { sumac::exclusive_scan<A>(4, f, out); });

  if constexpr (!TestType::arrays) {
    TestType::require_output("parallel_reduce", in_pairs,
                             [&](auto&& out) { sumac::parallel_reduce(6, AddInPairs{}, out); });

    auto const numbers = to_device<double>({0, 1, 2, 3, 4, 5});
    Kokkos::View<double**, Kokkos::LayoutLeft> const columns(numbers.data(), 2, 3);
    TestType::require_output("blas::sum", in_pairs,
                             [&](auto&& out) { sumac::blas::sum(out, columns); });
    TestType::require_output("blas::dot", {1, 3, 5}, [&](auto&& out) {
      sumac::blas::dot(out, columns, Kokkos::subview(columns, Kokkos::ALL, 0));
    });
  }
}

TEMPLATE_LIST_TEST_CASE("Every form is an input of every call", "", Forms) {
  using A = typename TestType::A;
  using Element = typename TestType::Element;
  auto in = TestType::holding({0, 1, 2, 3, 4, 5});
  using Space = typename decltype(in)::Space;
  Space const exec;
  Element total{};
  std::vector<Element> out(6);
  auto const require_outputs = [&](std::vector<double> const& expected) {
    for (std::size_t k = 0; k < expected.size(); ++k) TestType::require_equal(out[k], expected[k]);
  };

  sumac::reduce<A>(exec, in.get(), total);
  sumac::reduce<A>(exec, in.get(), sumac::into(total));
  TestType::require_equal(total, 30);
  sumac::reduce_axes<A, 0>(exec, in.get(), Kokkos::View<Element, Kokkos::HostSpace>(&total));
  TestType::require_equal(total, 15);
  sumac::inclusive_scan<A>(exec, in.get(), out, sumac::into(total));
  require_outputs({0, 1, 3, 6, 10, 15});
  TestType::require_equal(total, 30);

  typename TestType::template In<int> offsets({0, 2, 4, 6});
  sumac::reduce_segments<A>(exec, offsets.get(), Numbers<Element>{}, std::span(out).first(3));
  require_outputs({1, 5, 9});
  typename TestType::template In<int> keys({7, 7, 7, 8, 8, 8});
  std::vector<int> run_keys(6);
  Index runs = 0;
  sumac::reduce_by_key<A>(exec, keys.get(), Numbers<Element>{}, run_keys, out, runs);
  require_outputs({3, 12, 0});

  if constexpr (!TestType::arrays) {
    REQUIRE(sumac::blas::dot(in.get(), in.get()) == 55);
    REQUIRE(sumac::blas::iamax("labelled", exec, in.get()) == 6);
    REQUIRE(!sumac::check_finite(exec, in.get()));
    REQUIRE(sumac::ExplicitEdges(in.get())(2.5) == 2);
  }
}

TEST_CASE("A new kind of container takes one result") {
  Haloed<double, 0> total{to_device<double>({0, 0, 0})};
  sumac::transform_reduce<sumac::Sum<double>>(4, Numbers<double>{}, total);
  sumac::parallel_reduce(3, KOKKOS_LAMBDA(Index, double& sum) { ++sum; }, sumac::into(total));
  REQUIRE(to_vector(total.cells) == std::vector{0.0, 9.0, 0.0});
}

TEST_CASE("A BLAS call goes on from what its result holds") {
  auto const x = to_device<double>({-4, 0});
  auto const after = [&](double held, auto const& call, auto const&... inputs) {
    Kokkos::View<double> const result("result");
    Kokkos::deep_copy(result, held);
    call(sumac::into(result), inputs...);
    return to_host(result)();
  };
  REQUIRE(after(3, sumac::blas::nrm2, x) == 5);
  REQUIRE(after(3, sumac::blas::reproducible::nrm2, x) == 5);
  REQUIRE(after(3, sumac::blas::nrm1, x) == 7);
  REQUIRE(after(3, sumac::blas::nrminf, x) == 4);
  REQUIRE(after(6, sumac::blas::nrminf, x) == 6);
  REQUIRE(after(3, sumac::blas::reproducible::dot, x, x) == 19);

  using Complex = Kokkos::complex<double>;
  auto const z = to_device<Complex>({{1, 2}});
  Complex total{1, 1};
  sumac::blas::reproducible::dot(sumac::into(Kokkos::View<Complex, Kokkos::HostSpace>(&total)), z,
                                 z);
  REQUIRE(total == Complex(6, 1));
}
