// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Every use of Kokkos's internals, and every branch on its version, is in this header.

#include <Kokkos_Core.hpp>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <type_traits>
#include <utility>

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

/// The same for a scan without a total.
template <class Policy, class Functor>
using deduced_scan_value_type =
    typename Kokkos::Impl::FunctorAnalysis<Kokkos::Impl::FunctorPatternInterface::SCAN, Policy,
                                           Functor, void>::value_type;

/// A number that tells live instances apart. The id that Kokkos Tools sees will not do, as it is
/// the same for all OpenMP instances.
template <class Exec>
std::uintptr_t instance_key(Exec const& exec) {
  if constexpr (requires { exec.impl_internal_space_instance(); }) {
    return reinterpret_cast<std::uintptr_t>(exec.impl_internal_space_instance());
  } else {
    return exec.impl_instance_id();
  }
}

/// A number that is the same for instances which can use one another's memory.
template <class Exec>
std::size_t device_key(Exec const& exec) {
  return Kokkos::Tools::Experimental::DeviceTypeTraits<Exec>::device_id(exec);
}

#ifdef KOKKOS_ENABLE_SYCL
/// Kokkos Tools gives every instance the id of the default device.
inline std::size_t device_key(Kokkos::SYCL const& exec) {
  return std::hash<sycl::device>()(exec.sycl_queue().get_device()) ^
         std::rotl(std::hash<sycl::context>()(exec.sycl_queue().get_context()), 32);
}
#endif

/// The memory space of the device that `exec` runs on, which need not be the default device. With
/// asynchronous allocation a memory space frees on its stream, so it gets the default stream, which
/// nobody destroys.
template <class MemorySpace, class Exec>
MemorySpace memory_on_device_of([[maybe_unused]] Exec const& exec) {
  if constexpr (requires { MemorySpace::impl_create(exec.cuda_device(), nullptr); }) {
    return MemorySpace::impl_create(exec.cuda_device(), nullptr);
  } else if constexpr (requires { MemorySpace::impl_create(exec.hip_device(), nullptr); }) {
    return MemorySpace::impl_create(exec.hip_device(), nullptr);
  } else if constexpr (requires { MemorySpace(exec.sycl_queue()); }) {
    return MemorySpace(exec.sycl_queue());
  } else {
    return MemorySpace();
  }
}

/// Whether a value survives Kokkos's GPU shuffles, which move whole 4-byte words between lanes.
KOKKOS_FUNCTION constexpr bool fills_words(std::size_t value_bytes) {
  return value_bytes <= 4 || value_bytes % 4 == 0;
}

KOKKOS_FUNCTION constexpr bool shuffles_keep_every_byte([[maybe_unused]] std::size_t value_bytes) {
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
  return fills_words(value_bytes);
#else
  return true;
#endif
}

/// A RangePolicy that is quick to compile and to make. Kokkos builds one message for bounds that
/// are out of order, and another for plain integers. The check and `Bound` rule out both cases, and
/// flattening lets the compiler drop that code.
template <class Index, class Exec>
[[gnu::flatten]] auto range_policy(Exec const& exec, Index begin, Index end, auto... chunk_size) {
  struct Bound {
    Index index;
    constexpr operator Index() const { return index; }
  };
  if (end < begin) Kokkos::abort("Sumac: an internal range ends before it begins");
  return Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>>(exec, Bound{begin}, Bound{end},
                                                             chunk_size...);
}

/// Kokkos::parallel_for without its Tools event, which would nest inside that of the reduction.
/// The functor's Views are not reference counted meanwhile, so its subviews cost no atomics.
template <class Policy, class Functor>
void unreported_parallel_for(Policy const& policy, Functor const& functor) {
  using Closure = Kokkos::Impl::ParallelFor<Functor, Policy>;
  Kokkos::Impl::construct_with_shared_allocation_tracking_disabled<Closure>(functor, policy)
      .execute();
}

/// Whether the host cannot see a functor's signature. nvcc hides the signature of a `__device__`
/// lambda from the host compiler, but not from itself.
template <class Functor>
inline constexpr bool hides_signature =
#if defined(__NVCC__) && defined(__CUDACC_EXTENDED_LAMBDA__)
    __nv_is_extended_device_lambda_closure_type(Functor);
#else
    false;
#endif

/// Newer versions hide an MDRangePolicy's members behind accessors.
template <class Policy>
concept HasBoundAccessors = requires(Policy const& policy) {
  policy.lower();
  policy.upper();
  policy.tile();
};

template <class Policy>
concept MDRangePolicy =
    HasBoundAccessors<Policy> || requires(Policy const& policy) { policy.m_lower; };

template <MDRangePolicy Policy>
auto lower_bounds(Policy const& policy) {
  if constexpr (HasBoundAccessors<Policy>) {
    return policy.lower();
  } else {
    return policy.m_lower;
  }
}

template <MDRangePolicy Policy>
auto upper_bounds(Policy const& policy) {
  if constexpr (HasBoundAccessors<Policy>) {
    return policy.upper();
  } else {
    return policy.m_upper;
  }
}

template <MDRangePolicy Policy>
auto tile_extents(Policy const& policy) {
  if constexpr (HasBoundAccessors<Policy>) {
    return policy.tile();
  } else {
    return policy.m_tile;
  }
}

template <MDRangePolicy Policy>
bool has_chosen_tiles(Policy const& policy) {
  return !policy.impl_tune_tile_size();
}

template <class TeamPolicy>
int vector_length(TeamPolicy const& policy) {
  return policy.impl_vector_length();
}

/// Before 5.1, Kokkos launches teams with more scratch than `scratch_size_max`.
inline constexpr bool enforces_scratch_limits = KOKKOS_VERSION >= 50100;

/// From 5.2, Kokkos's CUDA launches ask for all the shared memory that a block can have.
/// `scratch_size_max` does not show it: on sm_75 that is the same before and after.
inline constexpr bool opts_in_to_shared_memory = KOKKOS_VERSION >= 50200;

/// The form in which Kokkos's kernels hold the init, join and final of a functor or reducer.
template <class Policy, class Owner, class Value = void>
using WrappedReducer =
    typename Kokkos::Impl::FunctorAnalysis<Kokkos::Impl::FunctorPatternInterface::REDUCE, Policy,
                                           Owner, Value>::Reducer;

/// Kokkos's largest team for a functor and a reducer. Before 5.x the public query needs the reducer
/// wrapped, and from then on it wraps it again.
template <class TeamPolicy, class Functor, class Reducer>
int reduction_team_size_max(TeamPolicy const& policy, Functor const& functor,
                            Reducer const& reducer) {
  WrappedReducer<TeamPolicy, Reducer> const wrapped(reducer);
  Kokkos::ParallelReduceTag const tag;
  if constexpr (requires { policy.team_size_max_internal(functor, wrapped, tag); }) {
    return policy.team_size_max_internal(functor, wrapped, tag);
  } else {
    return policy.team_size_max(functor, wrapped, tag);
  }
}

/// What a nested range is spread over: TeamThreadRange, ThreadVectorRange or TeamVectorRange, and
/// their MDRanges.
enum class Nesting : std::uint8_t { threads, lanes, threads_and_lanes };

template <class Index, class Member>
std::integral_constant<Nesting, Nesting::threads> nesting_of(
    Kokkos::Impl::TeamThreadRangeBoundariesStruct<Index, Member> const&);
template <class Index, class Member>
std::integral_constant<Nesting, Nesting::lanes> nesting_of(
    Kokkos::Impl::ThreadVectorRangeBoundariesStruct<Index, Member> const&);
template <class Index, class Member>
std::integral_constant<Nesting, Nesting::threads_and_lanes> nesting_of(
    Kokkos::Impl::TeamVectorRangeBoundariesStruct<Index, Member> const&);
template <class Rank, class Member>
std::integral_constant<Nesting, Nesting::threads> nesting_of(
    Kokkos::TeamThreadMDRange<Rank, Member> const&);
template <class Rank, class Member>
std::integral_constant<Nesting, Nesting::lanes> nesting_of(
    Kokkos::ThreadVectorMDRange<Rank, Member> const&);
template <class Rank, class Member>
std::integral_constant<Nesting, Nesting::threads_and_lanes> nesting_of(
    Kokkos::TeamVectorMDRange<Rank, Member> const&);

template <class Range>
concept NestedRange = requires(Range const& range) { compat::nesting_of(range); };

template <NestedRange Range>
inline constexpr Nesting nesting =
    decltype(compat::nesting_of(std::declval<Range const&>()))::value;

template <class Range>
concept NestedMDRange = NestedRange<Range> && requires(Range const& range) { range.boundaries; };

/// The base of a nested range that shows its bounds, which a RangePolicy of a team hides.
template <class Index, class Member>
KOKKOS_FUNCTION auto const* bounds_of(
    Kokkos::Impl::TeamThreadRangeBoundariesStruct<Index, Member> const* range) {
  return range;
}
template <class Index, class Member>
KOKKOS_FUNCTION auto const* bounds_of(
    Kokkos::Impl::ThreadVectorRangeBoundariesStruct<Index, Member> const* range) {
  return range;
}
template <class Index, class Member>
KOKKOS_FUNCTION auto const* bounds_of(
    Kokkos::Impl::TeamVectorRangeBoundariesStruct<Index, Member> const* range) {
  return range;
}

template <NestedMDRange Range>
KOKKOS_FUNCTION Range const* bounds_of(Range const* range) {
  return range;
}

template <class Bounds>
struct MemberOf;
template <template <class, class> class Bounds, class Index, class Member>
struct MemberOf<Bounds<Index, Member>> : std::type_identity<Member> {};

/// The type of the team's member in such bounds, which need not hold one, or in a nested MDRange.
template <class Bounds>
using member_of = typename MemberOf<Bounds>::type;

template <class Range>
concept NamesTeamMember = requires(Range const& range) { range.member; };

template <NestedRange Range>
KOKKOS_FUNCTION auto const& team_of(Range const& range) {
  if constexpr (NestedMDRange<Range>) {
    return range.team;
  } else if constexpr (NamesTeamMember<Range>) {
    return range.member;
  } else {
    return range.thread;
  }
}

template <class Member>
  requires Kokkos::is_team_handle_v<Member>
KOKKOS_FUNCTION Member const& team_of(Member const& team) {
  return team;  // NOLINT(bugprone-return-const-ref-from-parameter): a handle outlives the call
}

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
/// The member that Kokkos would give the team `league_rank` in this block.
template <class Exec>
__device__ inline typename Kokkos::TeamPolicy<Exec>::member_type team_member(
    void* shared, std::size_t buffer_bytes, std::size_t level0_bytes, void* level1,
    std::size_t level1_bytes, int league_rank, int league_size) {
  return {shared, buffer_bytes, level0_bytes, level1, level1_bytes, league_rank, league_size};
}
#endif

#ifdef KOKKOS_ENABLE_CUDA
/// The attributes of the very kernel that Kokkos launches for a functor and the owner of its join.
template <class Policy, class Functor, class Owner, class Value>
cudaFuncAttributes kokkos_kernel_attributes(Kokkos::Cuda const& exec) {
  using Closure = Kokkos::Impl::ParallelReduce<
      Kokkos::Impl::CombinedFunctorReducer<Functor, WrappedReducer<Policy, Owner, Value>>, Policy,
      Kokkos::Cuda>;
  using Launch = Kokkos::Impl::CudaParallelLaunch<Closure, typename Policy::launch_bounds>;
  if constexpr (requires { Launch::get_cuda_func_attributes(exec.cuda_device()); }) {
    return Launch::get_cuda_func_attributes(exec.cuda_device());
  } else {
    return Launch::get_cuda_func_attributes(exec.impl_internal_space_instance());
  }
}

/// The same for several results.
template <class Policy, class Functor, class... Results>
cudaFuncAttributes kokkos_fused_kernel_attributes(Kokkos::Cuda const& exec) {
  using Space = Kokkos::DefaultHostExecutionSpace::memory_space;
  using Reducer =
      Kokkos::Impl::CombinedReducer<Space, Kokkos::Impl::_reducer_from_arg_t<Space, Results&>...>;
  using Wrapper = Kokkos::Impl::CombinedReductionFunctorWrapper<
      Functor, Space, Kokkos::Impl::_reducer_from_arg_t<Space, Results&>...>;
  return kokkos_kernel_attributes<Policy, Wrapper, Reducer, typename Reducer::value_type>(exec);
}

/// Atomics on wide types use a table of locks, whose address each translation unit must publish.
[[maybe_unused]] static void publish_atomic_locks() { desul::ensure_cuda_lock_arrays_on_device(); }
#elif defined(KOKKOS_ENABLE_HIP)
[[maybe_unused]] static void publish_atomic_locks() { desul::ensure_hip_lock_arrays_on_device(); }

inline constexpr int hip_wavefront = Kokkos::Impl::HIPTraits::WarpSize;
#elif defined(KOKKOS_ENABLE_SYCL)
[[maybe_unused]] static void publish_atomic_locks(sycl::queue const& queue) {
  desul::ensure_sycl_lock_arrays_on_device(queue);
}

/// The only width of a sub-group on NVIDIA's and AMD's GPUs. All of Intel's have 16, which leaves
/// each lane twice the registers of 32.
inline constexpr int sycl_sub_group =
#if defined(KOKKOS_IMPL_ARCH_NVIDIA_GPU)
    32;
#elif defined(KOKKOS_ARCH_AMD_GPU)
    std::string_view(KOKKOS_ARCH_AMD_GPU).starts_with("gfx9") ? 64 : 32;
#else
    16;
#endif
#endif

// The values that Kokkos's reduction over teams keeps in static shared memory, and how much of
// that memory compiles.
#ifdef KOKKOS_ENABLE_HIP
inline constexpr std::size_t static_team_values = 8;
inline constexpr std::size_t most_static_shared_bytes = 64 << 10;
#else
inline constexpr std::size_t static_team_values = 4;
inline constexpr std::size_t most_static_shared_bytes = 48 << 10;
#endif

}  // namespace sumac::detail::compat
