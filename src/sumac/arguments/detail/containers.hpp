// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The kinds of container that the calls take. Each has a specialisation of `container_traits`,
// which makes a plain View of it. So a new kind needs only that, and then serves in every call: as
// an input, an output or a result, on one rank or across them. Only the collectives that take no
// execution space ask for more, a `HostRange`.
//
// The containers here are known by their members, so that no program pays for their headers. Each
// such concept must exclude the others. A specialisation for a named class needs no such care.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <sumac/arguments/detail/views.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/strided.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

/// The rank of a container that has its rank only at run time, and the most that this can be.
inline constexpr std::size_t any_rank = ~std::size_t{0};
inline constexpr std::size_t most_dynamic_axes = 7;

/// A specialisation derives from `default_container_traits`, and has at least these two:
///
///     static constexpr std::size_t rank;
///
///     template <class Exec, std::size_t Rank>
///     static auto view(T const&);  // A Kokkos::View of the same elements, with indices from 0.
///
/// `Exec` is the execution space of the call. `Rank` matters only if `rank` is `any_rank`.
template <class T>
struct container_traits {};

struct default_container_traits {
  /// Whether a copy refers to the same elements, as one of a View does. Any other container is held
  /// by reference, and must not be a temporary if a call writes to it.
  static constexpr bool is_handle = true;

  /// Whether it could itself be the value of a reduction, as a std::vector can. As a result, such a
  /// container stands for a View only if the functor declares an array.
  static constexpr bool may_be_value = false;

  /// Whether its type says where the elements lie. If not, a call checks that at run time.
  static constexpr bool names_memory_space = true;

  /// Whether its indices may start elsewhere than at 0. If so, `first_index(container, axis)` says
  /// where.
  static constexpr bool has_own_indices = false;
};

// A View, or a class derived from one, as OffsetView is.

template <class Data, class... Properties>
Kokkos::View<Data, Properties...> const& view_base(Kokkos::View<Data, Properties...> const& view) {
  return view;  // NOLINT(bugprone-return-const-ref-from-parameter): callers pass lvalues
}

template <class T>
concept DynRankViewLike = requires(T const& view) { view.ConstDownCast(); };

template <class T>
concept BasedOnView = !DynRankViewLike<T> && requires(T const& view) { detail::view_base(view); };

template <BasedOnView T>
struct container_traits<T> : default_container_traits {
  using Base = std::remove_cvref_t<decltype(detail::view_base(std::declval<T const&>()))>;

  static constexpr std::size_t rank = Base::rank();
  static constexpr bool has_own_indices = requires(T const& view) { view.begins(); };

  template <class Exec, std::size_t Rank>
  static Base const& view(T const& derived) {
    return detail::view_base(derived);
  }

  static std::int64_t first_index(T const& view, std::size_t axis) {
    // An axis without elements may have no valid index.
    return view.extent(axis) > 0 ? view.begin(axis) : 0;
  }
};

// A DynRankView.

template <DynRankViewLike T>
struct container_traits<T> : default_container_traits {
  static constexpr std::size_t rank = any_rank;

  /// Its first `Rank` axes, or all seven. Those beyond its own have one element.
  template <class Exec, std::size_t Rank>
  static decltype(auto) view(T const& dynamic) {
    if constexpr (Rank == any_rank) {
      return dynamic.ConstDownCast();
    } else {
      return leading_axes<Rank>(dynamic.ConstDownCast(),
                                std::make_index_sequence<most_dynamic_axes>{});
    }
  }

 private:
  template <std::size_t Rank, class View, std::size_t... Axes>
  static auto leading_axes(View const& view, std::index_sequence<Axes...>) {
    auto const take = [&] {
      return Kokkos::subview(view, std::conditional_t<(Axes < Rank), Kokkos::ALL_t, int>{}...);
    };
    // One that was never allocated has no element to take.
    return view.extent(most_dynamic_axes - 1) == 0 && Rank < most_dynamic_axes ? decltype(take())()
                                                                               : take();
  }
};

// An mdspan.

template <class T>
concept MdspanLike = !DynRankViewLike<T> && !BasedOnView<T> && requires(T const& span) {
  span.data_handle();
  span.mapping();
};

template <template <class...> class Mdspan, class T, class Extents, class... Policies>
typename Mdspan<T, Extents>::accessor_type default_accessor_of(
    Mdspan<T, Extents, Policies...> const&);

/// The accessors of Kokkos's own Views name theirs.
template <class Mdspan>
concept NamesMemorySpace = requires { typename Mdspan::accessor_type::memory_space; };

template <class Mdspan>
concept HasDefaultAccessor = requires(Mdspan const& span) {
  static_cast<decltype(detail::default_accessor_of(span))>(span.accessor());
};

/// An mdspan whose elements lie where its pointer and strides say.
template <class Mdspan>
concept StridedMdspan =
    Mdspan::is_always_strided() && (HasDefaultAccessor<Mdspan> || NamesMemorySpace<Mdspan>);

template <MdspanLike T>
struct container_traits<T> : default_container_traits {
  static constexpr std::size_t rank = T::rank();
  static constexpr bool names_memory_space = false;

  /// Unless the accessor names a memory space, the elements are taken to lie in that of `Exec`.
  template <class Exec, std::size_t Rank>
  static auto view(T const& span) {
    using Space = typename std::conditional_t<NamesMemorySpace<T>, typename T::accessor_type,
                                              Exec>::memory_space;
    return view_in<Space>(span, std::make_index_sequence<rank>{});
  }

 private:
  template <class Space, std::size_t... Axes>
  static auto view_in([[maybe_unused]] T const& span, std::index_sequence<Axes...>) {
    using Element = typename T::element_type;
    static_assert(
        StridedMdspan<T>,
        "Sumac: an mdspan needs a strided layout and the default accessor. Read any other "
        "in a function, and pass that with a policy.");
    if constexpr (StridedMdspan<T>) {
      auto* const data = static_cast<Element*>(span.data_handle());
      return view_at<rank, Space>(
          span.empty() || data == nullptr ? data : data + span.mapping()(0 * Axes...), span);
    } else {
      return Kokkos::View<typename DataType<Element, rank>::type, Space>();
    }
  }
};

// A DualView, which is a container only so that it can be told what to pass.

template <class T>
concept DualViewLike = requires(T const& view) {
  view.view_host();
  view.view_device();
};

template <DualViewLike T>
struct container_traits<T> : default_container_traits {
  static_assert(never<T>,
                "Sumac: a DualView has two sides. Sync the one that you mean, and pass its "
                "view_device() or view_host().");

  static constexpr std::size_t rank = T::t_dev::rank();

  template <class Exec, std::size_t Rank>
  static auto view(T const&) {
    return Kokkos::View<typename T::data_type, typename Exec::memory_space>();
  }
};

// A contiguous host range, such as a std::vector, a std::span or an array.

/// It goes by the iterators, because containers of device memory have `data()` and `size()` too.
template <class Range>
concept HasContiguousIterators = requires(Range& range) {
  { std::begin(range) } -> std::contiguous_iterator;
  std::data(range);
  std::size(range);
};

template <class Range, class Bare = std::remove_cvref_t<Range>>
concept HostRange = !Accumulator<Bare> && !BasedOnView<Bare> && !DynRankViewLike<Bare> &&
                    (is_kokkos_array<Bare> || HasContiguousIterators<Bare>);

/// A C array of several dimensions counts as one range.
template <HostRange Range>
using RangeElement =
    std::remove_all_extents_t<std::remove_pointer_t<decltype(std::data(std::declval<Range&>()))>>;

/// An unmanaged View, which needs no running Kokkos.
template <HostRange Range>
auto host_view(Range& range) {
  using T = RangeElement<Range>;
  using Row = std::remove_pointer_t<decltype(std::data(range))>;
  return Kokkos::View<T*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>(
      reinterpret_cast<T*>(std::data(range)), std::size(range) * sizeof(Row) / sizeof(T));
}

template <HostRange T>
struct container_traits<T> : default_container_traits {
  static constexpr std::size_t rank = 1;
  static constexpr bool is_handle = std::ranges::enable_borrowed_range<T>;
  static constexpr bool may_be_value = !is_handle;

  template <class Exec, std::size_t Rank, class MaybeConst>
  static auto view(MaybeConst& range) {
    return detail::host_view(range);
  }
};

// What the calls ask of any container. `T` may be the type of a forwarded argument.

template <class T>
using traits_of = container_traits<std::remove_cvref_t<T>>;

template <class T>
concept Container = requires { traits_of<T>::rank; };

template <class T>
concept Handle = Container<T> && traits_of<T>::is_handle;

template <class T>
concept AlwaysContainer = Container<T> && !traits_of<T>::may_be_value;

/// What a call reads. A misplaced label would otherwise pass for a range of characters.
template <class T>
concept InputContainer = Container<T> && NoLabel<T>;

template <class T>
concept HasOwnIndices = Container<T> && traits_of<T>::has_own_indices;

template <Container T>
inline constexpr std::size_t rank_of = traits_of<T>::rank;

/// The rank at run time.
template <Container T>
std::size_t axes_in([[maybe_unused]] T const& container) {
  if constexpr (rank_of<T> == any_rank) {
    return container.rank();
  } else {
    return rank_of<T>;
  }
}

/// The View of the same elements. A container of `any_rank` gives one of `Rank` axes, and throws
/// unless it has `rank` of them.
template <class Exec, std::size_t Rank = any_rank, Container T>
decltype(auto) plain_view([[maybe_unused]] Call const& call, T& container,
                          [[maybe_unused]] std::size_t rank = Rank) {
  if constexpr (rank_of<T> == any_rank && Rank != any_rank) {
    if (axes_in(container) != rank) {
      call.fail("a DynRankView has rank ", axes_in(container), " where the call needs ", rank,
                "; pass one of that rank");
    }
  }
  return traits_of<T>::template view<Exec, Rank>(container);
}

template <class Exec, class T, std::size_t Rank = any_rank>
using PlainView =
    std::remove_cvref_t<decltype(traits_of<T>::template view<Exec, Rank>(std::declval<T&>()))>;

/// The first index along each axis.
using Origin = Kokkos::Array<std::int64_t, most_axes>;

template <Container T>
Origin origin_of([[maybe_unused]] T const& container) {
  Origin origin{};
  if constexpr (HasOwnIndices<T>) {
    for (std::size_t axis = 0; axis != axes_in(container); ++axis)
      origin[axis] = traits_of<T>::first_index(container, axis);
  }
  return origin;
}

/// Whether the elements outlive the expression of the call. A request keeps a View alive.
template <class T>
inline constexpr bool outlives_call = !Container<T> || Handle<T> || std::is_lvalue_reference_v<T>;

template <bool lasts>
constexpr bool check_lasts() {
  static_assert(lasts,
                "Sumac: this range is a temporary, and would be gone before the result is read. "
                "Pass a variable or a std::span.");
  return lasts;
}

}  // namespace sumac::detail
