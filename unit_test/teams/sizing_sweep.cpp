// SPDX-License-Identifier: BSD-3-Clause

// Plans against what then happens, over value sizes, team shapes and scratch sizes.

#include <sumac/sumac.hpp>

#include "../support/common.hpp"
#include "../support/reducers.hpp"
#include "../support/team_work.hpp"
#include "../support/thrown.hpp"

using namespace test;

namespace {

constexpr int league = 40;

/// Whether `launch(instance)` neither throws nor fails in silence. Each try has its own instance,
/// because a refusal in Kokkos 4.6 leaks one of an instance's few scratch buffers.
template <class Launch>
bool works_in_kokkos(Launch const& launch) {
  bool right = false;
  try {
    right =
        launch(on_gpu ? Kokkos::Experimental::partition_space(Exec(), std::vector{1})[0] : Exec());
  } catch (sumac::Error const&) {
    // It is a std::runtime_error too, but no refusal by Kokkos.
    throw;
  } catch (std::runtime_error const&) {
    right = false;
  }
#ifdef KOKKOS_ENABLE_CUDA
  right = cudaGetLastError() == cudaSuccess && right;
#endif
  return right;
}

std::vector<TeamShape> swept_shapes() {
  auto shapes = team_shapes();
  if (on_gpu)
    shapes.insert(shapes.end(),
                  {{32, 1}, {64, 1}, {128, 1}, {300, 1}, {512, 1}, {1024, 1}, {64, 16}});
  return shapes;
}

std::vector<ScratchMarks> swept_scratch() {
  return {{{0, 0}},    {{1000, 100}}, {{4000, 0}}, {{5900, 0}},
          {{6100, 0}}, {{9000, 0}},   {{40000, 0}}};
}

/// On a GPU, Kokkos may need a team to fill a warp with its lanes, or with its threads.
std::vector<int> smallest_teams(int vector_length) {
  if (on_gpu) return {1, 32 / vector_length, 32};
  return {1};
}

/// `in_kokkos(policy)` and `in_sumac(policy)` run the reduction, and return whether it was right.
template <class Functor, class Result, class InKokkos, class InSumac>
void check_plan(TeamShape shape, Functor const& functor, Result& result, InKokkos const& in_kokkos,
                InSumac const& in_sumac) {
  auto const policy = [&](TeamShape s, Exec const& exec = Exec()) {
    return functor.scratch.requested_in(s.policy(league, exec));
  };
  auto const launches = [&](TeamShape s) {
    return works_in_kokkos([&](Exec const& exec) { return in_kokkos(policy(s, exec)); });
  };
  sumac::Plan const plan = sumac::plan(policy(shape), functor, result);
  INFO(plan);
  CHECK(plan.fits_kokkos == launches(shape));
  CHECK((plan.runs || !plan.fits_kokkos));
  if (plan.runs) {
    CHECK(in_sumac(policy(shape)));
  } else {
    CHECK_THAT(error_of([&] { return in_sumac(policy(shape)); }),
               ContainsSubstring("at team size"));
  }

  if (shape.size > 0) return;
  int most = 0;
  std::string const refusal =
      error_of([&] { most = sumac::team_size_max(policy(shape), functor, result); });
  if (most == 0) {
    // A refusal is right only if no size launches in both. The smallest need the least memory.
    INFO(refusal);
    CHECK_THAT(refusal, ContainsSubstring("no team size launches"));
    CHECK_THAT(
        error_of([&] { return sumac::team_size_recommended(policy(shape), functor, result); }),
        ContainsSubstring("no team size launches"));
    for (int const size : smallest_teams(shape.vector_length)) {
      CAPTURE(size);
      TeamShape const small{size, shape.vector_length};
      if (launches(small))
        CHECK_THAT(error_of([&] { return in_sumac(policy(small)); }),
                   ContainsSubstring("at team size"));
    }
    return;
  }
  for (int const size : {most, sumac::team_size_recommended(policy(shape), functor, result)}) {
    CHECK(launches({size, shape.vector_length}));
    CHECK(in_sumac(policy({size, shape.vector_length})));
  }
  if (on_gpu && 2 * most * shape.vector_length <= 1024)
    CHECK(!launches({2 * most, shape.vector_length}));
  // On the host neither the value nor scratch for a whole team limits the size.
  if constexpr (!on_gpu)
    CHECK(most == policy(shape).team_size_max(functor, Kokkos::ParallelForTag()));
}

}  // namespace

TEST_CASE("Plans for teams and arrays agree with Kokkos", "[sweep]") {
  if (!kokkos_is_modelled) SKIP();
  for (Index const length : {1, 16, 90, 180, 181, 200, 1000, 100000}) {
    auto const expected = binned_items<double>(league * items_per_team, length);
    Kokkos::View<double*, Kokkos::HostSpace> const bins("bins", length);
    bool const huge = length == 100000;
    for (ScratchMarks const scratch :
         huge ? std::vector<ScratchMarks>{{{1000, 100}}} : swept_scratch()) {
      TeamsIntoArray const functor{length, scratch};
      auto const right_after = [&](auto const& reduce) {
        std::fill_n(bins.data(), length, 0.5);
        reduce();
        return std::equal(expected.begin(), expected.end(), bins.data());
      };
      for (TeamShape const shape :
           huge&& on_gpu ? std::vector<TeamShape>{{0, 1}, {64, 1}} : swept_shapes()) {
        check_plan(
            shape, functor, bins,
            [&](Teams const& policy) {
              return right_after(
                  [&] { Kokkos::parallel_reduce(policy, functor, bins), policy.space().fence(); });
            },
            [&](Teams const& policy) {
              return right_after([&] { sumac::parallel_reduce(policy, functor, bins); });
            });
      }
    }
  }
}

TEMPLATE_TEST_CASE("Plans for teams and structs agree with Kokkos", "[sweep]",
                   (Bins<std::uint8_t, 1>), (Bins<std::uint16_t, 3>), (Bins<double, 30>),
                   (Bins<double, 180>), (Bins<double, 181>), (Bins<double, 2000>)) {
  if (!kokkos_is_modelled) SKIP();
  using A = TestType;
  auto const expected =
      binned_items<std::remove_extent_t<decltype(A::bins)>>(league * items_per_team, A::count);
  A found;
  for (ScratchMarks const scratch : swept_scratch()) {
    TeamsIntoStruct<A> const functor{scratch};
    auto const in_kokkos = [&]([[maybe_unused]] Teams const& policy) {
      found = {};
      // These do not compile for a GPU.
      if constexpr (!on_gpu || (sizeof(A) != 6 && sizeof(A) < 12288))
        Kokkos::parallel_reduce(policy, functor, sumac::reducer(found));
      return std::ranges::equal(found.bins, expected);
    };
    auto const in_sumac = [&](Teams const& policy) {
      found = {};
      sumac::parallel_reduce(policy, functor, found);
      return std::ranges::equal(found.bins, expected);
    };
    for (TeamShape const shape : swept_shapes())
      check_plan(shape, functor, found, in_kokkos, in_sumac);
  }
}

TEST_CASE("Plans for ranges and boxes agree with Kokkos", "[sweep]") {
  if (!kokkos_is_modelled) SKIP();
  for (Index const length : {1, 23, 24, 47, 48, 93, 94, 180, 181, 100000}) {
    Histogram const histogram{length};
    Kokkos::View<double*, Kokkos::HostSpace> const bins("bins", length);
    auto const check = [&](auto const& policy_on) {
      sumac::Plan const plan = sumac::plan(policy_on(Exec()), histogram, bins);
      INFO(plan);
      CHECK(plan.runs);
      CHECK(plan.fits_kokkos == works_in_kokkos([&](Exec const& exec) {
              std::fill_n(bins.data(), length, 0.5);
              Kokkos::parallel_reduce(policy_on(exec), histogram, bins);
              exec.fence();
              return to_vector(bins) == histogram.expected(5000);
            }));
    };
    check([](Exec const& exec) { return Range(exec, 0, 5000); });
    for (int const tile : {0, 4, 8, 12, 16})
      check([tile](Exec const& exec) { return MDRange<2>(exec, {0, 0}, {50, 100}, {tile, tile}); });
  }
}
