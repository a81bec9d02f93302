// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What one thread of a kernel adds to a Scatter through.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/backend/active_lanes.hpp>
#include <sumac/backend/cuda_hip/active_lanes.hpp>
#include <sumac/backend/intrinsics.hpp>
#include <sumac/backend/sycl/active_lanes.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/conversions.hpp>
#include <sumac/base/strict_math.hpp>
#include <sumac/scatter/detail/cell.hpp>
#include <sumac/scatter/detail/field.hpp>
#include <sumac/scatter/detail/lane_add.hpp>
#include <sumac/scatter/detail/rounding.hpp>
#include <type_traits>

namespace sumac::detail {

/// `Rank` is that of the user's field, or `any_rank`. It cannot be copied, so that a kernel cannot
/// capture one by value, and share one thread's among all.
template <class Exec, std::size_t Rank, bool HasOrigin>
class ScatterAccess {
  static constexpr bool on_host = has_host_threads<Exec>;

 public:
  static constexpr std::size_t axes = Rank == any_rank ? most_dynamic_axes : axes_for(Rank);
  using Field = ScatterField<axes>;

  /// A cell, which can be added to but not read.
  class Reference {
   public:
    template <ItemFor<double> Item>
    KOKKOS_FORCEINLINE_FUNCTION void operator+=(Item const& x) const {
      add<false>(x);
    }

    template <ItemFor<double> Item>
    KOKKOS_FORCEINLINE_FUNCTION void operator-=(Item const& x) const {
      add<true>(x);
    }

    // As a ScatterView has them.
    KOKKOS_FORCEINLINE_FUNCTION void operator++() const { add<false>(1); }
    KOKKOS_FORCEINLINE_FUNCTION void operator++(int) const { add<false>(1); }
    KOKKOS_FORCEINLINE_FUNCTION void operator--() const { add<true>(1); }
    KOKKOS_FORCEINLINE_FUNCTION void operator--(int) const { add<true>(1); }

   private:
    friend ScatterAccess;

    KOKKOS_FORCEINLINE_FUNCTION Reference(ScatterAccess const& access, std::uint64_t number,
                                          bool is_inside)
        : access_(access), number_(number), is_inside_(is_inside) {}

    template <bool Negated, class Item>
    KOKKOS_FORCEINLINE_FUNCTION void add(Item const& x) const {
      static_assert(CheckItem<Item, !is_wider_real<Item, double>>::value);
      auto const add_signed = [this](bool negated, double item) SUMAC_DETAIL_INLINED {
        access_.add(number_, is_inside_,
                    unfused(negated ? FloatFormat<double>::negated(item) : item));
      };
      if constexpr (WiderThan<Item, double> && !is_wider_real<Item, double>) {
        // The pieces of a negative integer would be larger than itself, and might pass the limit.
        using Size = std::make_unsigned_t<number_of<Item>>;
        auto const bits = static_cast<Size>(x);
        bool const negative =
            std::is_signed_v<number_of<Item>> && bits >> (8 * sizeof(Size) - 1) != 0;
        for_each_piece(negative ? 0 - bits : bits, [&](double piece) SUMAC_DETAIL_INLINED {
          add_signed(Negated != negative, piece);
        });
      } else {
        add_signed(Negated, converted<double>(x));
      }
    }

    ScatterAccess const& access_;
    std::uint64_t number_;
    bool is_inside_;
  };

  KOKKOS_FORCEINLINE_FUNCTION explicit ScatterAccess(Field const& field) : field_(field) {
    bool usable = field.status != nullptr;
    KOKKOS_IF_ON_HOST((usable = usable && on_host;))
    KOKKOS_IF_ON_DEVICE((usable = usable && !on_host;))
    if (!usable)
      Kokkos::abort(
          "Sumac: access() needs a Scatter that was made from a field, in a kernel on its "
          "execution space.");
    unsigned copy = 0;
    if constexpr (on_host) {
      KOKKOS_IF_ON_HOST((copy = field.copies.of_this_host_thread();
                         bound_ = copy != 0 && rounds_to_nearest() ? &field.status->quick_bound
                                                                   : &field.status->zero;))
    } else {
      // A cached value will do. At worst it is too low, and sends an item the slow way.
      KOKKOS_IF_ON_DEVICE((copy = AnyKernelOf<Exec>::group() & (field.copies.count - 1);
                           bound_ = field.status->quick_bound;))
    }
    cells_ = field.copies.cells + copy * field.copies.stride;
  }
  ScatterAccess(ScatterAccess const&) = delete;
  ScatterAccess(ScatterAccess&&) noexcept = default;
  ScatterAccess& operator=(ScatterAccess const&) = delete;
  ScatterAccess& operator=(ScatterAccess&&) = delete;
  ~ScatterAccess() = default;

  template <class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION Reference operator()(Indices... indices) const {
    constexpr std::size_t count = sizeof...(Indices);
    constexpr bool valid = (Rank == any_rank ? count <= axes : count == Rank) &&
                           ((std::is_integral_v<Indices> || std::is_enum_v<Indices>) && ...);
    static_assert(valid,
                  "Sumac: a Scatter's cell takes one integer for each dimension of its field.");
    std::uint64_t number = 0;
    bool is_inside = Rank != any_rank || count == field_.axes;
    if constexpr (valid && count > 0) {
      std::uint64_t const given[] = {static_cast<std::uint64_t>(indices)...};
      SUMAC_DETAIL_UNROLL()
      for (std::size_t axis = 0; axis < count; ++axis) {
        // An index before the first becomes too large.
        std::uint64_t const index =
            given[axis] - (HasOrigin ? static_cast<std::uint64_t>(field_.origin[axis]) : 0);
        is_inside = is_inside && index < field_.shape.extent[axis];
        number +=
            count == 1 ? index : index * static_cast<std::uint64_t>(field_.shape.stride[axis]);
      }
    }
    return {*this, number, is_inside};
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint64_t quick_bound() const {
    if constexpr (on_host) {
      return relaxed_load(bound_);
    } else {
      return bound_;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void add(std::uint64_t number, bool is_inside, double x) const {
    if (__builtin_expect(!is_inside || ItemRounding::size_of(x) >= quick_bound(), false)) {
      add_slowly(is_inside ? cells_ : nullptr, number, field_.status,
                 on_host ? relaxed_load(&field_.status->quick_bound) : quick_bound(), x,
                 field_.rounding.scale());
      if constexpr (!on_host) bound_ = relaxed_load(&field_.status->quick_bound);
      return;
    }
    [[maybe_unused]] CellInCopy const to{cells_ + number, number, field_.status};
    [[maybe_unused]] Cell const addend = field_.rounding.quickly(x);
    using Lanes = typename AnyKernelOf<Exec>::Lanes;
    if constexpr (on_host) {
      to.add_alone(addend);
    } else if constexpr (std::is_void_v<Lanes>) {
      to.add_atomically(addend);
    } else {
      KOKKOS_IF_ON_DEVICE((add_with_active_lanes<Lanes>(to, addend);))
    }
  }

  /// It takes numbers, so that the caller's stay in registers.
  [[gnu::cold]] SUMAC_DETAIL_OUT_OF_LINE KOKKOS_FUNCTION static void add_slowly(
      Cell* cells, std::uint64_t number, ScatterStatus* status, std::uint64_t quick_bound, double x,
      double scale) {
    if (cells == nullptr) {
      relaxed_store(&status->outside, std::uint64_t{1});
    } else {
      ItemRounding::add_slowly({cells + number, number, status}, x, scale, quick_bound);
    }
  }

  Field const& field_;
  Cell* cells_ = nullptr;
  /// A GPU thread keeps the quick bound in a register. On the host this may outlive a `collect`,
  /// and so points to it; or to zero, if the thread shares its copy or does not round to nearest.
  mutable std::conditional_t<on_host, std::uint64_t*, std::uint64_t> bound_{};
};

}  // namespace sumac::detail
