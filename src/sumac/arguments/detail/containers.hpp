// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Turns what applications keep their data in into the plain Views that the calls work on. The
// containers are known by their members, so that no file pays for their headers.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/strided.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

template <class Data, class... Properties>
Kokkos::View<Data, Properties...> const& view_base(Kokkos::View<Data, Properties...> const& view) {
  return view;  // NOLINT(bugprone-return-const-ref-from-parameter): callers pass lvalues
}

template <class T>
concept DynRankViewLike = requires(T const& view) { view.ConstDownCast(); };

/// A View, or a class derived from one, as OffsetView is.
template <class T>
concept BasedOnView = !DynRankViewLike<T> && requires(T const& view) { detail::view_base(view); };

template <class T>
concept OffsetViewLike = BasedOnView<T> && requires(T const& view) { view.begins(); };

template <class T>
concept MdspanLike = !DynRankViewLike<T> && !BasedOnView<T> && requires(T const& span) {
  span.data_handle();
  span.mapping();
};

template <class T>
concept DualViewLike = requires(T const& view) {
  view.view_host();
  view.view_device();
};

/// What a public call takes for a View. A DualView gets this far so that it can be told why not.
template <class T>
concept ViewLike = BasedOnView<std::remove_cvref_t<T>> || DynRankViewLike<std::remove_cvref_t<T>> ||
                   MdspanLike<std::remove_cvref_t<T>> || DualViewLike<std::remove_cvref_t<T>>;

inline constexpr std::size_t any_rank = ~std::size_t{0};
/// The most axes that a DynRankView has.
inline constexpr std::size_t most_dynamic_axes = 7;

/// `any_rank` for a DynRankView.
template <class T>
inline constexpr std::size_t rank_of = any_rank;
template <BasedOnView T>
inline constexpr std::size_t rank_of<T> =
    std::remove_cvref_t<decltype(detail::view_base(std::declval<T const&>()))>::rank();
template <MdspanLike T>
inline constexpr std::size_t rank_of<T> = T::rank();
template <DualViewLike T>
inline constexpr std::size_t rank_of<T> = rank_of<typename T::t_dev>;

/// The rank at run time.
template <ViewLike T>
std::size_t axes_in([[maybe_unused]] T const& data) {
  if constexpr (DynRankViewLike<T>) {
    return data.rank();
  } else {
    return rank_of<T>;
  }
}

template <class T, std::size_t Rank>
struct DataType : DataType<T*, Rank - 1> {};
template <class T>
struct DataType<T, 0> : std::type_identity<T> {};

/// An unmanaged View of the memory at `data`, with the extents and strides of `shape`.
template <std::size_t Rank, class Space, class T, class Shape>
auto view_at(T* data, [[maybe_unused]] Shape const& shape) {
  if constexpr (Rank == 0) {
    return Kokkos::View<T, Space>(data);
  } else {
    Kokkos::LayoutStride layout;
    for (std::size_t axis = 0; axis < Rank; ++axis) {
      layout.dimension[axis] = shape.extent(axis);
      layout.stride[axis] = shape.stride(axis);
    }
    return Kokkos::View<typename DataType<T, Rank>::type, Kokkos::LayoutStride, Space>(data,
                                                                                       layout);
  }
}

template <class Refused>
struct RefuseDualView : std::true_type {
  static_assert(never<Refused>,
                "Sumac: a DualView has two sides. Sync the one that you mean, and pass its "
                "view_device() or view_host().");
};

template <template <class...> class Mdspan, class T, class Extents, class... Policies>
typename Mdspan<T, Extents>::accessor_type default_accessor_of(
    Mdspan<T, Extents, Policies...> const&);

/// The accessors of Kokkos's own Views do.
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

template <class Exec, class Mdspan>
using mdspan_space =
    typename std::conditional_t<NamesMemorySpace<Mdspan>, typename Mdspan::accessor_type,
                                Exec>::memory_space;

template <class Exec, class Mdspan, std::size_t... Axes>
auto view_of_mdspan([[maybe_unused]] Mdspan const& span, std::index_sequence<Axes...>) {
  using T = typename Mdspan::element_type;
  using Space = mdspan_space<Exec, Mdspan>;
  static_assert(StridedMdspan<Mdspan>,
                "Sumac: an mdspan needs a strided layout and the default accessor. Read any other "
                "in a function, and pass that with a policy.");
  if constexpr (StridedMdspan<Mdspan>) {
    auto* const data = static_cast<T*>(span.data_handle());
    return view_at<sizeof...(Axes), Space>(
        span.empty() || data == nullptr ? data : data + span.mapping()(0 * Axes...), span);
  } else {
    return Kokkos::View<typename DataType<T, sizeof...(Axes)>::type, Space>();
  }
}

/// The first `Rank` axes of a DynRankView's own View. Those beyond its rank have one element.
template <std::size_t Rank, class View, std::size_t... Axes>
auto leading_axes(View const& view, std::index_sequence<Axes...>) {
  auto const take = [&] {
    return Kokkos::subview(view, std::conditional_t<(Axes < Rank), Kokkos::ALL_t, int>{}...);
  };
  // One that was never allocated has no element to take.
  return view.extent(most_dynamic_axes - 1) == 0 && Rank < most_dynamic_axes ? decltype(take())()
                                                                             : take();
}

/// The View of the same elements, with indices from 0.
///
/// `Rank` and `rank` concern a DynRankView, which throws unless it has `rank` axes, and gives a
/// View of `Rank`. Without them it gives one of seven. Axes beyond its own have one element.
template <class Exec, std::size_t Rank = any_rank, ViewLike T>
decltype(auto) plain_view([[maybe_unused]] Call const& call, [[maybe_unused]] T const& data,
                          [[maybe_unused]] std::size_t rank = Rank) {
  if constexpr (BasedOnView<T>) {
    return detail::view_base(data);
  } else if constexpr (MdspanLike<T>) {
    return detail::view_of_mdspan<Exec>(data, std::make_index_sequence<T::rank()>{});
  } else if constexpr (DualViewLike<T>) {
    static_assert(RefuseDualView<T>::value);
    // It keeps that the only error.
    return Kokkos::View<typename T::data_type, typename Exec::memory_space>();
  } else if constexpr (Rank == any_rank) {
    return data.ConstDownCast();
  } else {
    if (data.rank() != rank) {
      call.fail("a DynRankView has rank ", data.rank(), " where the call needs ", rank,
                "; pass one of that rank");
    }
    return detail::leading_axes<Rank>(data.ConstDownCast(),
                                      std::make_index_sequence<most_dynamic_axes>{});
  }
}

template <class Exec, class T, std::size_t Rank = any_rank>
using PlainView = std::remove_cvref_t<decltype(detail::plain_view<Exec, Rank>(
    std::declval<Call>(), std::declval<T const&>()))>;

/// The first index along each axis.
using Origin = Kokkos::Array<std::int64_t, most_axes>;

template <ViewLike T>
Origin origin_of([[maybe_unused]] T const& data) {
  Origin origin{};
  if constexpr (OffsetViewLike<T>) {
    // An axis without elements may have no valid index.
    for (std::size_t axis = 0; axis != rank_of<T>; ++axis)
      origin[axis] = data.extent(axis) > 0 ? data.begin(axis) : 0;
  }
  return origin;
}

}  // namespace sumac::detail
