#include <algorithm>
#include <cmath>
#include <sstream>

#include "../support/reducers.hpp"
#include "../support/thrown.hpp"
#include "../support/tools.hpp"
#include "common.hpp"
#include "device_space.hpp"

using namespace test;
using sumac::mpi::GpuAware;

namespace {

constexpr Index chunk = sumac::detail::tuning::mpi_chunk_bytes / sizeof(double);

class Setting {
 public:
  explicit Setting(GpuAware setting) { sumac::mpi::set_gpu_aware(setting); }
  Setting(Setting const&) = delete;
  Setting& operator=(Setting const&) = delete;
  ~Setting() { sumac::mpi::set_gpu_aware(before_); }

 private:
  GpuAware before_ = sumac::mpi::gpu_support().setting;
};

bool direct_is_safe() { return !on_gpu || sumac::mpi::gpu_support().detected; }

std::vector<double> items_times(Index factor, Index size) {
  std::vector<double> values(size);
  for (Index i = 0; i < size; ++i) values[i] = static_cast<double>(item(i) * factor);
  return values;
}

template <class T, class... Op>
std::vector<T> reduced(std::vector<T> const& mine, Op const&... op) {
  auto const view = to_device(mine);
  sumac::mpi::allreduce(Exec(), MPI_COMM_WORLD, as_device(view), op...);
  return to_vector(view);
}

template <class View>
bool touches(std::vector<Collective> const& collectives, View const& view) {
  return std::ranges::any_of(collectives, [&](Collective const& c) {
    return c.buffer >= view.data() && c.buffer < view.data() + view.size();
  });
}

template <class View>
void fill_slowly(Exec const& exec, View const& view) {
  Kokkos::parallel_for(
      Range(exec, 0, view.size()), KOKKOS_LAMBDA(Index i) {
        Index volatile delay = 0;
        while (delay < 200000) delay = delay + 1;
        view(i) = 1;
      });
}

}  // namespace

TEST_CASE("A device View of 151 doubles is reduced, whatever MPI can take") {
  Communicator const world;
  CHECK(reduced(std::vector(151, world.rank + 1.0), MPI_SUM) ==
        std::vector(151, world.size * (world.size + 1) / 2.0));
}

TEST_CASE("Staging reduces every chunk, and MPI never sees the device pointer") {
  Communicator const world;
  Setting const off(GpuAware::off);
  for (Index const size : {Index{0}, Index{1}, chunk, chunk + 1, 3 * chunk + 5}) {
    auto const send = to_device(items_times(world.rank + 1, size));
    Kokkos::View<double*> const recv("recv", size);
    auto const seen = collectives_of([&] {
      sumac::mpi::allreduce(Exec(), world.comm, as_device(send), as_device(recv), MPI_SUM);
      sumac::mpi::allreduce(Exec(), world.comm, as_device(send), MPI_SUM);
    });
    auto const expected = items_times(world.size * (world.size + 1) / 2, size);
    CAPTURE(size);
    CHECK((to_vector(recv) == expected));
    CHECK((to_vector(send) == expected));
    CHECK((!touches(seen, send) && !touches(seen, recv)));
  }
}

TEST_CASE("Ranks that choose different paths still agree") {
  if (!direct_is_safe()) SKIP("this MPI cannot take device pointers");
  Communicator const world;
  bool const direct = world.rank % 2 == 0;
  Setting const setting(direct ? GpuAware::on : GpuAware::off);
  auto const view = to_device(items_times(1, chunk + 9));
  auto const seen =
      collectives_of([&] { sumac::mpi::allreduce(Exec(), world.comm, as_device(view), MPI_SUM); });
  CHECK(touches(seen, view) == direct);
  CHECK((to_vector(view) == items_times(world.size, chunk + 9)));
}

TEST_CASE("MPI gets the data of a slow kernel on the caller's instance") {
  Communicator const world;
  Exec const exec = Kokkos::Experimental::partition_space(Exec(), std::vector{1})[0];
  Kokkos::View<double*> const device("device", 100);
  Kokkos::View<double*, Kokkos::SharedHostPinnedSpace> const pinned("pinned", 100);
  Kokkos::fence();

  fill_slowly(exec, pinned);
  auto const seen =
      collectives_of([&] { sumac::mpi::allreduce(exec, world.comm, pinned, MPI_SUM); });
  CHECK(touches(seen, pinned));
  CHECK(pinned(99) == world.size);

  fill_slowly(exec, device);
  sumac::mpi::allreduce(exec, world.comm, as_device(device), MPI_SUM);
  CHECK(to_vector(device) == std::vector<double>(100, world.size));
}

TEST_CASE("A warm staged call allocates nothing, and fences only its instance") {
  Setting const off(GpuAware::off);
  Exec const exec = Kokkos::Experimental::partition_space(Exec(), std::vector{1})[0];
  Kokkos::View<double*> const view("view", chunk + 1);
  auto const call = [&] {
    sumac::mpi::allreduce("profile", exec, MPI_COMM_WORLD, as_device(view), MPI_SUM);
  };
  call();
  Events const seen = events_of(call);
  CHECK(seen.allocations == 0);
  CHECK(seen.regions == std::vector<std::string>{"profile"});
  auto const own_fence = events_of([&] { exec.fence(); }).fenced_instances.at(0);
  CHECK(seen.fenced_instances == std::vector(seen.fenced_instances.size(), own_fence));
}

TEST_CASE("Integer ops that some MPIs get wrong are right") {
  Communicator const world;
  bool const last = world.rank == world.size - 1;
  CHECK(reduced<unsigned>({last ? 4000000000U : 1}, MPI_MAX)[0] == 4000000000U);
  CHECK(reduced<std::uint64_t>({last ? 1 : ~std::uint64_t{0}}, MPI_MIN)[0] == 1);
  CHECK(reduced(std::vector<std::uint8_t>(100, 200), MPI_SUM) ==
        std::vector(100, static_cast<std::uint8_t>(200 * world.size)));
}

TEST_CASE("Built-in ops work on each kind of number") {
  Communicator const world;
  using Complex = Kokkos::complex<float>;
  CHECK(reduced<int>({-world.rank}, MPI_MIN)[0] == 1 - world.size);
  CHECK(reduced<Index>({Index{1} << (40 + world.rank)}, MPI_BOR)[0] ==
        ((Index{1} << world.size) - 1) << 40);
  CHECK(reduced<float>({2}, MPI_PROD)[0] == static_cast<float>(1 << world.size));
  CHECK(reduced<Complex>({{1, -2}}, MPI_SUM)[0] == Complex(1, -2) * static_cast<float>(world.size));

  Kokkos::View<bool**, Kokkos::HostSpace> const flags("flags", 2, 2);
  flags(1, 0) = world.rank == 0;
  sumac::mpi::allreduce(Exec(), world.comm, flags, MPI_LOR);
  CHECK((flags(1, 0) && !flags(0, 1)));
}

TEST_CASE("Views take Kokkos reducers and hold accumulators, staged even for a GPU-aware MPI") {
  Communicator const world;
  Setting const on(GpuAware::on);
  Index unused = 0;
  CHECK(reduced(std::vector<Index>(chunk + 1, 5), ModularSum{&unused, 7}).back() ==
        5 * world.size % 7 + ModularSum::final_mark);

  std::vector<sumac::MaxLoc<double>> mine(5000);
  for (Index i = 0; i < 5000; ++i)
    mine[i].add(i % world.size == world.rank ? quiet_nan : 1, world.rank);
  auto const view = to_device(mine);
  CHECK(!touches(
      collectives_of([&] { sumac::mpi::allreduce(Exec(), world.comm, as_device(view)); }), view));
  Index right = 0;
  for (Index i = 0; auto const& found : to_vector(view))
    right += found.location() == i++ % world.size ? 1 : 0;
  CHECK(right == 5000);
}

TEST_CASE("Views that cannot be reduced are refused before any communication") {
  Kokkos::View<double**, Kokkos::LayoutRight> const rows("rows", 4, 3);
  Kokkos::View<double**, Kokkos::LayoutLeft> const columns("columns", 4, 3);
  Kokkos::View<double*> const line("line", 10);
  auto const part = [&](int begin, int end) {
    return Kokkos::subview(line, std::pair(begin, end));
  };
  auto const refusal = [](auto const&... arguments) {
    return error_of([&] { sumac::mpi::allreduce(Exec(), MPI_COMM_WORLD, arguments...); });
  };
  auto const seen = collectives_of([&] {
    CHECK_THAT(refusal(Kokkos::subview(rows, Kokkos::ALL, 1), MPI_SUM),
               ContainsSubstring("contiguous"));
    CHECK_THAT(refusal(rows, columns, MPI_SUM), ContainsSubstring("same layout"));
    CHECK_THAT(refusal(part(0, 4), part(5, 10), MPI_SUM),
               ContainsSubstring("4 in send and 5 in recv"));
    CHECK_THAT(refusal(part(0, 6), part(4, 10), MPI_SUM), ContainsSubstring("overlap"));
    CHECK_THAT(refusal(line, MPI_BOR),
               ContainsSubstring("floating-point elements do not have this op"));
  });
  CHECK(seen.empty());
}

TEST_CASE("gpu_support names the path and the reason") {
  auto const report = [] { return (std::ostringstream() << sumac::mpi::gpu_support()).str(); };
  {
    Setting const automatic(GpuAware::automatic);
    CHECK(sumac::mpi::gpu_support().direct == sumac::mpi::gpu_support().detected);
    CHECK_THAT(report(),
               ContainsSubstring(on_gpu ? "query" : "no GPU back end", Catch::CaseSensitive::No));
  }
  Setting const on(GpuAware::on);
  CHECK(sumac::mpi::gpu_support().direct);
  CHECK_THAT(report(), ContainsSubstring("yes (set_gpu_aware is on"));
}
