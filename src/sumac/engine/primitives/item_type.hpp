// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstddef>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/reduction/invokers.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

// Only the types of these calls are used.

template <class Functor, class... Indices>
auto probe_call(AddReturned<void>, Functor const& functor, Indices... indices)
    -> decltype(functor(indices...));
template <class Tag, class Functor, class... Indices>
auto probe_call(AddReturned<Tag>, Functor const& functor, Indices... indices)
    -> decltype(functor(std::declval<Tag const&>(), indices...));

template <class Invoker, class Functor, class Index>
auto probe_item(Line<Index> const&, Functor const& functor)
    -> decltype(probe_call(Invoker{}, functor, Index{}));
template <class Invoker, class Functor, class Index, std::size_t... Axes>
auto probe_item(std::index_sequence<Axes...>, Functor const& functor, Index i)
    -> decltype(probe_call(Invoker{}, functor, (static_cast<void>(Axes), i)...));
template <class Invoker, class Functor, class Index, std::size_t Rank, bool Reversed>
auto probe_item(Box<Index, Rank, Reversed> const&, Functor const& functor)
    -> decltype(probe_item<Invoker>(std::make_index_sequence<Rank>{}, functor, Index{}));
template <class Invoker, class Functor, class Index, std::size_t Rank, bool Reversed>
auto probe_item(TiledBox<Index, Rank, Reversed> const& tiled, Functor const& functor)
    -> decltype(probe_item<Invoker>(tiled.box, functor));

/// What the functor returns for an index of the domain, where the engine adds that.
template <class Invoker, class Domain, class Functor>
using returned_item = std::remove_cvref_t<decltype(probe_item<Invoker>(std::declval<Domain>(),
                                                                       std::declval<Functor>()))>;

}  // namespace sumac::detail
