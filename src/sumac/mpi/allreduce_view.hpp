#pragma once

// Views, element by element.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <functional>
#include <string_view>
#include <sumac/core/combiner.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/index_space.hpp>
#include <sumac/core/profiling.hpp>
#include <sumac/core/results.hpp>
#include <sumac/core/view_shape.hpp>
#include <sumac/mpi/builtin_ops.hpp>
#include <sumac/mpi/checks.hpp>
#include <sumac/mpi/gpu_support.hpp>
#include <sumac/mpi/join_op.hpp>
#include <sumac/mpi/staging.hpp>
#include <type_traits>

namespace sumac {
namespace detail {

/// The op that is left out for a View of accumulators.
struct MergeElements {};

template <class View>
void require_contiguous(Call const& call, View const& view) {
  auto const shape = shape_of(view);
  if (!shape.contiguous())
    call.fail("the View is strided or padded; copy it into a contiguous one");
  if (view.data() == nullptr && shape.size() > 0) {
    call.fail("the View has no memory; allocate it, by constructing it with a label");
  }
}

template <class Send, class Recv>
void require_matching_views(Call const& call, Send const& send, Recv const& recv) {
  require_contiguous(call, send);
  require_contiguous(call, recv);
  if constexpr (Recv::rank() > 0) {
    for (std::size_t d = 0; d < Recv::rank(); ++d) {
      if (send.extent(d) != recv.extent(d)) {
        call.fail("extent ", d, " is ", send.extent(d), " in send and ", recv.extent(d),
                  " in recv; make them equal");
      }
    }
    for (std::size_t d = 0; d < Recv::rank(); ++d) {
      if (recv.size() > 0 && recv.extent(d) > 1 && send.stride(d) != recv.stride(d)) {
        call.fail("send and recv order their elements differently; give them the same layout");
      }
    }
  }
  std::less<> const before;
  if (send.data() != recv.data() && before(send.data(), recv.data() + recv.size()) &&
      before(recv.data(), send.data() + send.size())) {
    call.fail("send and recv overlap in part; pass separate Views, or one View to reduce in place");
  }
}

template <class Exec, class Send, class Recv, class Op>
constexpr bool check_view_allreduce() {
  using T = typename Recv::value_type;
  constexpr auto reachable = []<class Space>(Space*) {
    return is_host_memory<Space> || can_access<Exec, Space>;
  };
  if constexpr (!std::is_same_v<typename Send::non_const_value_type, T> ||
                Send::rank() != Recv::rank()) {
    static_assert(never<T>,
                  "Sumac: the View that receives must be non-const, with the element type and rank "
                  "of the one sent.");
  } else if constexpr (!reachable(static_cast<typename Send::memory_space*>(nullptr)) ||
                       !reachable(static_cast<typename Recv::memory_space*>(nullptr))) {
    static_assert(never<T>,
                  "Sumac: this execution space cannot access the View. Pass the instance on which "
                  "the View is filled.");
  } else if constexpr (KokkosReducer<Op>) {
    constexpr bool matches = std::is_same_v<typename Op::value_type, T>;
    static_assert(matches, "Sumac: the reducer's value_type must be the View's element type.");
    return matches;
  } else if constexpr (std::is_same_v<Op, MergeElements>) {
    static_assert(Accumulator<T>,
                  "Sumac: only a View of accumulators needs no op. Pass one, such as MPI_SUM.");
    return Accumulator<T>;
  } else {
    constexpr bool builtin = std::is_convertible_v<Op, MPI_Op> && MpiNumber<T>;
    static_assert(
        builtin,
        "Sumac: the op must be a built-in MPI_Op for a View of numbers, or else a Kokkos reducer.");
    return builtin;
  }
  return false;
}

template <class Exec, class Send, class Recv, class Op>
void allreduce_view(Call const& call, Exec const& exec, MPI_Comm comm, Send const& send,
                    Recv const& recv, [[maybe_unused]] Op const& op) {
  using T = typename Recv::value_type;
  constexpr bool on_host =
      is_host_memory<typename Send::memory_space> && is_host_memory<typename Recv::memory_space>;
  bool const device_pointers_pass = mpi_takes_device_pointers(call);

  auto const run = [&]([[maybe_unused]] bool direct, MPI_Datatype type, MPI_Op mpi_op,
                       auto const& finish) {
    ArrayAllreduce<T> const allreduce{call,        comm, send.data(), recv.data(),
                                      recv.size(), type, mpi_op};
    if constexpr (!on_host) {
      if (!direct) return allreduce.staged(exec, finish);
    }
    allreduce.direct(exec, finish);
  };
  // Whether a GPU-aware MPI hands host copies to a user's op varies, so those are always staged.
  [[maybe_unused]] auto const run_combiner = [&](auto const& combiner) {
    JoinOp const join(call, combiner);
    run(false, join.type(), join.op(), [&](T* values, std::size_t count) {
      for (std::size_t i = 0; i < count; ++i) combiner.final(values + i);
    });
  };

  if constexpr (KokkosReducer<Op>) {
    run_combiner(combiner_from(call, op));
  } else if constexpr (std::is_same_v<Op, MergeElements>) {
    run_combiner(Combiner<T>{});
  } else {
    require_builtin_op<T>(call, op);
    if constexpr (std::is_integral_v<T>) {
      IntegerOpRepair<T> const repair(op);
      if (repair.needed()) return run_combiner(Combiner<T, IntegerOpRepair<T>>{repair});
    }
    run(device_pointers_pass, builtin_type<T>(), op, [](T*, std::size_t) {});
  }
}

}  // namespace detail

namespace mpi {

/// Sets each element of `recv` to the reduction of that element of `send` over all ranks, after
/// the work already queued on `exec`. `op` is a built-in `MPI_Op` or a Kokkos reducer; leave it
/// out for accumulators. The Views are contiguous, and `recv` is ready on return.
template <detail::ExecutionSpace Exec, detail::KokkosView Send, detail::KokkosView Recv,
          class Op = detail::MergeElements>
void allreduce(std::string_view label, Exec const& exec, MPI_Comm comm, Send const& send,
               Recv const& recv, Op const& op = {}) {
  if constexpr (detail::check_view_allreduce<Exec, Send, Recv, Op>()) {
    detail::Call const call{"sumac::mpi::allreduce", label};
    detail::require_kokkos_running(call);
    detail::require_communicator(call, comm);
    detail::require_matching_views(call, send, recv);
    detail::Region const region(call.name());
    detail::allreduce_view(call, exec, comm, send, recv, op);
  }
}

/// The same in place.
template <detail::ExecutionSpace Exec, detail::KokkosView View, class Op = detail::MergeElements>
  requires(!detail::KokkosView<Op>)
void allreduce(std::string_view label, Exec const& exec, MPI_Comm comm, View const& view,
               Op const& op = {}) {
  mpi::allreduce(label, exec, comm, view, view, op);
}

template <detail::ExecutionSpace Exec, detail::KokkosView View, class... Rest>
void allreduce(Exec const& exec, MPI_Comm comm, View const& view, Rest const&... rest) {
  mpi::allreduce(std::string_view(), exec, comm, view, rest...);
}

}  // namespace mpi
}  // namespace sumac
