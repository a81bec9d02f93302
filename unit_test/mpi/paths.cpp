// SPDX-License-Identifier: BSD-3-Clause

// Every collective on device memory, under each kind of MPI.

#include <catch2/generators/catch_generators.hpp>
#include <optional>
#include <sstream>

#include "../support/reducers.hpp"
#include "../support/thrown.hpp"
#include "common.hpp"
#include "device_space.hpp"

using namespace test;
using sumac::detail::DirectPaths;
namespace mpi = sumac::mpi;

namespace {

constexpr Index chunk = sumac::detail::tuning::Mpi::chunk_bytes / sizeof(Index);
constexpr Index nothing = -1;
constexpr Index untouched = -7777;
using Line = Kokkos::View<Index*, Kokkos::LayoutStride, DeviceSpace, Kokkos::MemoryUnmanaged>;

struct Shape {
  Index size;
  Index stride;
  bool in_place;
};

class Trial {
 public:
  Trial(Shape shape, Imitation* imitation) : shape_(shape), imitation_(imitation) {}

  /// Checks that `call(views...)` leaves `factor` times each item, or writes `nothing`. Returns
  /// whether MPI was given the Views' own memory.
  template <class Call>
  bool check(Index factor, Call const& call) const {
    auto const mine = items_times(Communicator().rank + 1);
    auto const send = to_device(mine);
    auto const recv = shape_.in_place ? send : to_device(items_times(nothing));
    if (imitation_ != nullptr) {
      imitation_->treat_as_device(send);
      imitation_->treat_as_device(recv);
    }
    kept_.insert(kept_.end(), {send, recv});
    Kokkos::LayoutStride const layout(shape_.size, shape_.stride);
    auto const seen = collectives_of([&] {
      if (shape_.in_place) return call(Line(send.data(), layout));
      call(Line::const_type(send.data(), layout), Line(recv.data(), layout));
    });
    CHECK((to_vector(recv) == (factor == nothing && shape_.in_place ? mine : items_times(factor))));
    if (!shape_.in_place) CHECK((to_vector(send) == mine));
    return touches(seen, send) || touches(seen, recv);
  }

 private:
  [[nodiscard]] std::vector<Index> items_times(Index factor) const {
    std::vector<Index> values(shape_.size * shape_.stride, untouched);
    for (Index i = 0; factor != nothing && i < shape_.size; ++i)
      values[i * shape_.stride] = item(i) * factor;
    return values;
  }

  Shape shape_;
  Imitation* imitation_;
  /// Freed, this memory could come back as Sumac's own and still count as the device's.
  mutable std::vector<Kokkos::View<Index*>> kept_;
};

/// `expected` has the calls that should go direct. Even sizes go to root 0.
void check_every_call(Shape shape, Imitation* imitation, DirectPaths expected) {
  CAPTURE(shape.size, shape.stride, shape.in_place);
  Communicator const world;
  MPI_Comm comm = world.comm;
  Exec const exec;
  Trial const trial(shape, imitation);
  int const root = shape.size % 2 == 0 ? 0 : world.size / 2;
  Index const all = triangle(world.size);
  auto const on_root = world.rank == root ? all : nothing;
  bool const dense = shape.size > 0 && shape.stride == 1;
  DirectPaths const direct = dense ? expected : DirectPaths{};

  CHECK(trial.check(all, [&](auto... v) { mpi::allreduce(exec, comm, v..., MPI_SUM); }) ==
        direct.allreduce);
  CHECK(trial.check(on_root, [&](auto... v) { mpi::reduce(exec, comm, root, v..., MPI_SUM); }) ==
        (direct.reduce && !(shape.in_place && world.rank == root && root != 0)));
  CHECK(trial.check(triangle(world.rank + 1),
                    [&](auto... v) { mpi::scan(exec, comm, v..., MPI_SUM); }) == direct.scans);
  CHECK(trial.check(triangle(world.rank),
                    [&](auto... v) { mpi::exscan(exec, comm, v..., MPI_SUM); }) == direct.scans);
  CHECK(!trial.check(all, [&](auto... v) { mpi::iallreduce(exec, comm, v..., MPI_SUM).wait(); }));
  CHECK(!trial.check(on_root,
                     [&](auto... v) { mpi::ireduce(exec, comm, root, v..., MPI_SUM).wait(); }));
  Index unused = 0;
  CHECK(!trial.check(on_root, [&](auto... v) {
    mpi::reduce(exec, comm, root, v..., Kokkos::Sum<Index>(unused));
  }));
  if (!shape.in_place) return;
  CHECK(trial.check(root + 1, [&](auto... v) {
    if constexpr (sizeof...(v) == 1) mpi::broadcast(exec, comm, root, v...);
  }) == direct.broadcast);
}

void check_every_shape(Imitation* imitation, DirectPaths expected) {
  for (Shape const shape :
       {Shape{0, 1, true}, Shape{151, 1, false}, Shape{151, 3, true}, Shape{2 * chunk + 5, 1, true},
        Shape{chunk + 2, 1, true}, Shape{2 * chunk + 5, 2, false}}) {
    check_every_call(shape, imitation, expected);
  }
}

}  // namespace

TEST_CASE("Every call is right on the real MPI, on the path that gpu_support reports") {
  mpi::GpuSupport const support = mpi::gpu_support();
  check_every_shape(nullptr, {support.direct, support.direct_reduce, support.direct_scan,
                              support.direct_broadcast});
}

TEST_CASE("No device memory reaches an MPI that cannot take it, and the rest goes direct") {
  auto const awareness = GENERATE(Awareness::none, Awareness::blocking_reductions, Awareness::full);
  if (on_gpu && awareness != Awareness::none) return;
  Setting const automatic(mpi::GpuAware::automatic);
  Imitation imitation(awareness);
  bool const reductions = awareness != Awareness::none;
  for (Shape const shape : {Shape{151, 1, true}, Shape{151, 1, false}, Shape{151, 2, true}})
    check_every_call(shape, &imitation,
                     {reductions, reductions, reductions, awareness == Awareness::full});
}

TEST_CASE("In a reduce, all ranks hand MPI the same kind of memory") {
  if (on_gpu && !mpi::gpu_support().detected) SKIP("this MPI cannot take device pointers");
  Communicator const world;
  int const root = world.size - 1;
  Setting const direct(mpi::GpuAware::on);
  auto const view = to_device(std::vector<Index>(40, 1));
  auto const sent_by = [](auto const& call) { return collectives_of(call).at(1).send; };

  SECTION("device memory, if the root works in place") {
    // A strided View is packed into device memory, as the root's copy must be.
    Line const strided(view.data(), Kokkos::LayoutStride(20, 2));
    void const* const device_buffer =
        collectives_of([&] { mpi::allreduce(Exec(), world.comm, strided, MPI_MAX); }).at(1).recv;
    CHECK(sent_by([&] { mpi::reduce(Exec(), world.comm, root, as_device(view), MPI_SUM); }) ==
          (world.rank == root && root != 0 ? device_buffer
           : world.rank == root            ? MPI_IN_PLACE
                                           : view.data()));
    CHECK(to_vector(view) == std::vector<Index>(40, world.rank == root ? world.size : 1));
  }
  SECTION("host memory, if the root receives there") {
    Kokkos::View<Index*, Kokkos::HostSpace> const recv("recv", 40);
    CHECK(sent_by([&] { mpi::reduce(Exec(), world.comm, root, as_device(view), recv, MPI_SUM); }) !=
          view.data());
    CHECK(recv(39) == (world.rank == root ? world.size : 0));
  }
}

TEST_CASE("MPI gets device memory only if every rank can give it that") {
  if (on_gpu && !mpi::gpu_support().detected) SKIP("this MPI cannot take device pointers");
  Communicator const world;
  bool const aware = world.rank % 2 == 0;
  Setting const automatic(mpi::GpuAware::automatic);
  Imitation imitation(aware ? Awareness::blocking_reductions : Awareness::none);
  bool const all_aware = world.size == 1;
  check_every_call({2 * chunk + 5, 1, true}, &imitation, {all_aware, all_aware, all_aware, false});

  // Unchecked, each goes its own way, and they still match.
  Checks const off(false);
  check_every_call({2 * chunk + 5, 1, true}, &imitation, {aware, aware, aware, false});
}

TEST_CASE("The double catches device memory that leaks into MPI") {
  Kokkos::View<double*> const view("view", 20);
  {
    Setting const wrongly(mpi::GpuAware::on);
    Imitation unaware(Awareness::none);
    unaware.treat_as_device(view);
    CHECK_THAT(error_of([&] { mpi::allreduce(Exec(), MPI_COMM_WORLD, as_device(view), MPI_SUM); }),
               ContainsSubstring("buffer", Catch::CaseSensitive::No));
  }
  Imitation open_mpi(Awareness::blocking_reductions);
  open_mpi.treat_as_device(view);
  MPI_Request request = MPI_REQUEST_NULL;
  CHECK(MPI_Iallreduce(MPI_IN_PLACE, view.data(), 20, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD,
                       &request) == MPI_ERR_BUFFER);
}

TEST_CASE("gpu_support names the paths and the reason") {
  auto const report = [] { return (std::ostringstream() << mpi::gpu_support()).str(); };
  Setting const automatic(mpi::GpuAware::automatic);
  CHECK_THAT(report(),
             ContainsSubstring(on_gpu ? "query" : "no GPU back end", Catch::CaseSensitive::No));
  Imitation const open_mpi(Awareness::blocking_reductions);
  CHECK_THAT(report(),
             ContainsSubstring("allreduce direct") && ContainsSubstring("broadcast staged"));
  Setting const off(mpi::GpuAware::off);
  CHECK((mpi::gpu_support().detected && !mpi::gpu_support().direct));
  CHECK_THAT(report(), ContainsSubstring("no (set_gpu_aware is off"));
}

TEST_CASE("Each vendor's MPI goes direct only on evidence") {
  using sumac::detail::Gpu;
  using Variables = std::vector<std::pair<std::string_view, char const*>>;
  // One letter for each call that goes direct: allreduce, reduce, scans, broadcast.
  auto const direct = [](char const* version, Gpu gpu, std::optional<bool> answer,
                         Variables const& set = {}) {
    auto const environment = [&](char const* name) {
      auto const found = std::ranges::find(set, name, &Variables::value_type::first);
      return std::string_view(found == set.end() ? "" : found->second);
    };
    auto const paths =
        sumac::detail::detect({version, gpu, [=] { return answer; }, environment}).direct;
    return std::string(paths.allreduce ? "a" : "") + (paths.reduce ? "r" : "") +
           (paths.scans ? "s" : "") + (paths.broadcast ? "b" : "");
  };
  CHECK(direct("MPICH Version:\t4.1.2", Gpu::hip, true) == "arsb");
  CHECK(direct("MPICH Version:\t4.1.2", Gpu::cuda, false).empty());
  CHECK(direct("MPICH Version:\t3.3", Gpu::cuda, std::nullopt).empty());
  CHECK(direct("Open MPI v5.0.3, package", Gpu::cuda, true) == "ars");
  CHECK(direct("Open MPI v5.0.3, package", Gpu::cuda, false).empty());
  CHECK(direct("Open MPI v5.0.3, package", Gpu::hip, true).empty());
  CHECK(direct("Open MPI v4.1.6, package", Gpu::cuda, true).empty());
  CHECK(direct("Open MPI v10.4.0, package: IBM Spectrum MPI", Gpu::cuda, true).empty());

  char const* const cray = "MPI VERSION    : CRAY MPICH version 8.1.28.2 (ANL base 3.4a2)";
  CHECK(direct(cray, Gpu::hip, false, {{"MPICH_GPU_SUPPORT_ENABLED", "1"}}) == "arb");
  CHECK(direct(cray, Gpu::hip, true, {{"MPICH_GPU_SUPPORT_ENABLED", "0"}}).empty());
  CHECK(direct(cray, Gpu::cuda, true).empty());

  char const* const intel = "Intel(R) MPI Library 2021.12 for Linux* OS";
  CHECK(direct(intel, Gpu::level_zero, {}, {{"I_MPI_OFFLOAD", "2"}}) == "ab");
  CHECK(direct(intel, Gpu::other, {}, {{"I_MPI_OFFLOAD", "1"}}).empty());
  CHECK(direct(intel, Gpu::cuda, {}, {{"I_MPI_OFFLOAD", "1"}}).empty());
  CHECK(direct(intel, Gpu::cuda, {}, {{"I_MPI_OFFLOAD", "1"}, {"I_MPI_OFFLOAD_MODE", "cuda"}}) ==
        "ab");

  char const* const mvapich = "MVAPICH2 Version :\t2.3.7\nMVAPICH2 configure :\t--enable-cuda";
  CHECK(direct(mvapich, Gpu::cuda, {}, {{"MV2_USE_CUDA", "1"}}) == "a");
  CHECK(direct(mvapich, Gpu::cuda, true).empty());
  CHECK(direct("MVAPICH2 Version :\t2.3.7", Gpu::cuda, {}, {{"MV2_USE_CUDA", "1"}}).empty());
  char const* const mvapich4 = "MVAPICH Version:      4.1\nMVAPICH Release date: 2025";
  CHECK(direct(mvapich4, Gpu::cuda, true) == "a");
  CHECK(direct(mvapich4, Gpu::cuda, false).empty());
  CHECK(direct(mvapich4, Gpu::hip, true).empty());
  CHECK(direct("MVAPICH Version:\t3.0", Gpu::cuda, true).empty());
  CHECK(direct("Another MPI 1.0", Gpu::cuda, true).empty());
}
