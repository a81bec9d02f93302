#pragma once

// Every use of Kokkos's internals, and every branch on its version, is in this header.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>

static_assert(KOKKOS_VERSION >= 40500, "Sumac needs Kokkos 4.5 or later.");

namespace sumac::detail::compat {

/// Where Kokkos would run `Functor` when it is given a count.
template <class Functor>
using execution_space_of =
    typename Kokkos::Impl::FunctorPolicyExecutionSpace<Functor, void>::execution_space;

/// The value of a reduction without a result, as Kokkos deduces it from the functor.
template <class Policy, class Functor>
using deduced_value_type =
    typename Kokkos::Impl::FunctorAnalysis<Kokkos::Impl::FunctorPatternInterface::REDUCE, Policy,
                                           Functor, void>::value_type;

/// Tells live instances apart. The id that Kokkos Tools sees is the same for all OpenMP instances.
template <class Exec>
std::uintptr_t instance_key(Exec const& exec) {
  if constexpr (requires { exec.impl_internal_space_instance(); }) {
    return reinterpret_cast<std::uintptr_t>(exec.impl_internal_space_instance());
  } else {
    return exec.impl_instance_id();
  }
}

/// The memory of the device that `exec` runs on, which need not be the default device.
template <class MemorySpace, class Exec>
MemorySpace memory_on_device_of([[maybe_unused]] Exec const& exec) {
  if constexpr (requires { MemorySpace::impl_create(exec.cuda_device(), exec.cuda_stream()); }) {
    return MemorySpace::impl_create(exec.cuda_device(), exec.cuda_stream());
  } else if constexpr (requires {
                         MemorySpace::impl_create(exec.hip_device(), exec.hip_stream());
                       }) {
    return MemorySpace::impl_create(exec.hip_device(), exec.hip_stream());
  } else {
    return MemorySpace();
  }
}

/// Kokkos's GPU back ends move a value between lanes in whole 4-byte words.
constexpr bool shuffles_keep_every_byte([[maybe_unused]] std::size_t value_bytes) {
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
  return value_bytes <= 4 || value_bytes % 4 == 0;
#else
  return true;
#endif
}

/// A bound for a RangePolicy. Given a plain integer, Kokkos 4.5 formats a warning that it may need.
template <class Index>
struct Bound {
  Index index;
  constexpr operator Index() const { return index; }
};

/// Kokkos::parallel_for without its Tools event, which would nest inside that of the reduction.
/// The functor's Views are not reference counted meanwhile, so its subviews cost no atomics.
template <class Policy, class Functor>
void unreported_parallel_for(Policy const& policy, Functor const& functor) {
  using Closure = Kokkos::Impl::ParallelFor<Functor, Policy>;
  Kokkos::Impl::construct_with_shared_allocation_tracking_disabled<Closure>(functor, policy)
      .execute();
}

/// nvcc hides the signature of a `__device__` lambda from the host compiler, but not from itself.
template <class Functor>
inline constexpr bool hides_signature =
#if defined(__NVCC__) && defined(__CUDACC_EXTENDED_LAMBDA__)
    __nv_is_extended_device_lambda_closure_type(Functor);
#else
    false;
#endif

template <class Policy>
concept MDRangePolicy = requires(Policy const& policy) { policy.m_lower; };

template <MDRangePolicy Policy>
auto const& lower_bounds(Policy const& policy) {
  return policy.m_lower;
}

template <MDRangePolicy Policy>
auto const& upper_bounds(Policy const& policy) {
  return policy.m_upper;
}

#ifdef KOKKOS_ENABLE_CUDA
/// Atomics on wide types use a table of locks, whose address each translation unit must publish.
[[maybe_unused]] static void publish_atomic_locks() { desul::ensure_cuda_lock_arrays_on_device(); }
#endif

}  // namespace sumac::detail::compat
