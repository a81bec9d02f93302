// SPDX-License-Identifier: BSD-3-Clause

// The diagnostics of a particle beam that is spread over the ranks. Its weighted means, covariances
// and extremes in six dimensions take one kernel and one collective, and so does its charge
// profile.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <iostream>
#include <numbers>
#include <string>
#include <sumac/mpi.hpp>

#include "program.hpp"

namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using Index = std::int64_t;
using Range = Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>>;
using Coordinates = Kokkos::Array<double, 6>;

constexpr char const* names[] = {"x", "px", "y", "py", "z", "pz"};
constexpr double size = 1e-3;
constexpr double divergence = 2e-4;
/// The bunch is 100 km down the line, where a plain sum of squares would lose its length.
constexpr double distance = 1e5;

struct Beam {
  Kokkos::View<double* [6], Kokkos::LayoutLeft> coordinates;
  Kokkos::View<double*> charge;

  [[nodiscard]] Range particles() const { return {0, static_cast<Index>(charge.size())}; }
};

/// In (0, 1), and a function of the particle's global number alone.
KOKKOS_FUNCTION double uniform(Index particle, int draw) {
  std::uint64_t x = static_cast<std::uint64_t>(8 * particle + draw + 1) * 0x9E3779B97F4A7C15ULL;
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9ULL;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EBULL;
  return (static_cast<double>(x >> 12) + 0.5) * 0x1p-52;
}

/// A Gaussian beam that converges in each plane.
Beam make_beam(Index first, Index count) {
  Beam const beam{decltype(Beam::coordinates)("coordinates", count),
                  Kokkos::View<double*>("charge", count)};
  Kokkos::parallel_for(
      "make beam", beam.particles(), KOKKOS_LAMBDA(Index i) {
        for (int d = 0; d < 6; d += 2) {
          double const radius = Kokkos::sqrt(-2 * Kokkos::log(uniform(first + i, d)));
          double const angle = 2 * std::numbers::pi * uniform(first + i, d + 1);
          double const place = radius * Kokkos::cos(angle);
          beam.coordinates(i, d) = size * place + (d == 4 ? distance : 0);
          beam.coordinates(i, d + 1) = divergence * (radius * Kokkos::sin(angle) - 0.5 * place);
        }
        beam.charge(i) = 0.5 + uniform(first + i, 6);
      });
  return beam;
}

/// An accumulator made of others.
struct Characteristics {
  sumac::Covariance<double, 6> moments;
  sumac::Min<double> least[6];
  sumac::Max<double> most[6];

  KOKKOS_FUNCTION void add(Coordinates const& q, double charge) {
    moments.add(q, charge);
    for (int d = 0; d < 6; ++d) {
      least[d].add(q[d]);
      most[d].add(q[d]);
    }
  }

  KOKKOS_FUNCTION void merge(Characteristics const& other) {
    moments.merge(other.moments);
    for (int d = 0; d < 6; ++d) {
      least[d].merge(other.least[d]);
      most[d].merge(other.most[d]);
    }
  }

  [[nodiscard]] double emittance(int d) const {
    return std::sqrt(std::max(moments.covariance(d, d) * moments.covariance(d + 1, d + 1) -
                                  std::pow(moments.covariance(d, d + 1), 2),
                              0.0));
  }
};

Characteristics characterise(MPI_Comm comm, Beam const& beam) {
  Characteristics found;
  auto const q = beam.coordinates;
  sumac::mpi::parallel_reduce(
      comm, "characteristics", beam.particles(),
      KOKKOS_LAMBDA(Index i, Characteristics & c) {
        c.add({q(i, 0), q(i, 1), q(i, 2), q(i, 3), q(i, 4), q(i, 5)}, beam.charge(i));
      },
      found);
  return found;
}

/// Left on the device of every rank, where a wake-field solver would want it.
Kokkos::View<double*> charge_profile(MPI_Comm comm, Beam const& beam,
                                     sumac::UniformEdges const& edges, Index& outside) {
  Kokkos::View<double*> const profile("charge profile", edges.size());
  sumac::mpi::reduce_bins<sumac::ExactSum<double>>(
      comm, "charge profile", beam.particles(),
      KOKKOS_LAMBDA(Index i) {
        return Kokkos::pair{edges(beam.coordinates(i, 4)), beam.charge(i)};
      },
      profile, outside);
  return profile;
}

/// Two bins to a column.
void plot(Kokkos::View<double*> const& profile) {
  constexpr int height = 8;
  auto const bins = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), profile);
  double const peak = *std::max_element(bins.data(), bins.data() + bins.size());
  for (int level = height; level > 0; --level) {
    std::string line = "|";
    for (std::size_t bin = 0; bin < bins.size(); bin += 2) {
      double const charge = (bins(bin) + bins(std::min(bin + 1, bins.size() - 1))) / 2;
      line += charge * height > (level - 0.5) * peak ? '#' : ' ';
    }
    std::cout << line.substr(0, line.find_last_not_of(' ') + 1) << '\n';
  }
  std::cout << '+' << std::string((bins.size() + 1) / 2, '-') << '\n';
}

/// Returns whether the emittances are those that the beam was made with.
bool diagnose(MPI_Comm comm, Index particles) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  Index const first = particles * rank / ranks;
  Beam const beam = make_beam(first, particles * (rank + 1) / ranks - first);

  Characteristics const found = characterise(comm, beam);
  Index outside = 0;
  auto const profile =
      charge_profile(comm, beam, {distance - 4 * size, distance + 4 * size, 151}, outside);

  bool sound = found.moments.count() == particles;
  for (int d = 0; d < 6; d += 2)
    sound =
        sound && std::abs(found.emittance(d) / (size * divergence) - 1) < 6 / std::sqrt(particles);
  if (rank != 0) return sound;

  std::printf("%lld particles on %d rank(s) of %s\n\n", static_cast<long long>(particles), ranks,
              Exec::name());
  std::printf("%4s %16s %12s %16s %16s %12s\n", "", "mean", "std. dev.", "minimum", "maximum",
              "emittance");
  for (int d = 0; d < 6; ++d) {
    std::printf("%4s %16.8f %12.4e %16.8f %16.8f", names[d], found.moments.mean(d),
                std::sqrt(found.moments.covariance(d, d)), found.least[d].value(),
                found.most[d].value());
    d % 2 == 0 ? std::printf(" %12.4e\n", found.emittance(d)) : std::printf("\n");
  }
  std::printf("\nCharge along z, in 151 bins over 8 mm; %lld particle(s) lie outside:\n",
              static_cast<long long>(outside));
  plot(profile);
  std::printf("\nThe emittances are %sthe design's %.1e.\n", sound ? "" : "NOT ",
              size * divergence);
  return sound;
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, "beam [particles]", [](example::Arguments const& arguments) {
    return diagnose(MPI_COMM_WORLD, arguments.positive(0, 1000000));
  });
}
