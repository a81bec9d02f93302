# SPDX-License-Identifier: BSD-3-Clause
"""The benchmarks that the manual shows, under the names that it gives them."""

from __future__ import annotations

from typing import NamedTuple

from results import BEST_KOKKOS


class Case(NamedTuple):
    label: str
    work: str
    peer: str = BEST_KOKKOS
    host_work: str = ""
    host_peer: str = ""
    headline: str = ""
    """Its name in the README's chart, if it is there. Its peers are then written with Kokkos."""


PLAIN_SUM = "Kokkos's plain sum"
CASES = (
    Case(
        "sum of 2^28 doubles (host: 2^26)",
        "sum of 2^28 doubles",
        host_work="sum of 2^26",
        headline="sum of a large View",
    ),
    Case("sum of 2^28 doubles (host: 2^26)", "sum of 2^28 doubles", "CUB", "sum of 2^26", "limit"),
    Case("sum of 100 doubles", "sum of 100", headline="sum of 100 doubles"),
    Case(
        "20 small sums from a CUDA graph",
        "20 sums of 10,000, from a CUDA graph",
        "the same calls launched",
    ),
    Case(
        "time step of a gas, 2^24 cells (host: 2^22)",
        "gas time step, 16777216 cells",
        host_work="gas time step, 4194304 cells",
        headline="a functor that mostly computes",
    ),
    Case(
        "7-point stencil on 512^3 (host: 256^3)",
        "7-point residual, with tiles",
        headline="residual of a stencil",
    ),
    Case(
        "`ExactSum` of 2^28 (host: 2^26)", "ExactSum, uniform", "L", "ExactSum of 2^26", PLAIN_SUM
    ),
    Case("`ExactSum` in a functor, 2^28", "an ExactSum in a functor, uniform", "L"),
    Case(
        "`ExactSum` in a functor, items over 2,000 binades",
        "an ExactSum in a functor, 2000 binades",
        "L",
    ),
    Case("five `ExactSum`s in a functor, 64^3", "five ExactSums, 64^3", "five plain sums"),
    Case(
        "`CompensatedSum` of 2^28 (host: 2^26)",
        "CompensatedSum",
        "L",
        "CompensatedSum of 2^26",
        PLAIN_SUM,
    ),
    Case("passing check in a sum", "sum, with Failures", "unchecked"),
    Case("rows of 8, 2^28 items (host: 2^24)", "rows of 8", headline="sums of rows of 8"),
    Case(
        "segments of very uneven length, 2^28 items (host: 2^24)",
        "power-law segments, from 8 items",
        "L",
        host_peer=BEST_KOKKOS,
    ),
    Case(
        "256 weighted bins, 2^27 items (host: 2^23)", "256 bins", headline="histogram of 256 bins"
    ),
    Case("`reduce_by_key`, 2^26 items in runs of 4", "by key, runs of 4", "CUB by key"),
    Case(
        "scan of 2^28 doubles (host: 2^26)",
        "exclusive sum of 2^28 doubles",
        host_work="exclusive sum of 2^26 doubles",
        headline="scan of a large View",
    ),
    Case("scan of 2^28 doubles", "exclusive sum of 2^28 doubles", "CUB scan"),
    Case(
        "scan that fills 2^20 neighbour lists (host: 2^16)",
        "lists of 2^20 particles, from 100 candidates",
        host_work="lists of 2^16 particles, from 100 candidates",
        headline="scan that fills neighbour lists",
    ),
    Case(
        "exact prefixes of 2^24, over 40 binades",
        "exact prefixes, 2^24 over 40 binades",
        "plain sum",
    ),
    Case(
        "exact prefixes of 2^24 (host: 2^22), over 1,000 binades",
        "exact prefixes, 2^24 over 1000 binades",
        "plain sum",
        "exact prefixes, 2^22 over 1000 binades",
    ),
    Case("sum in a team, columns of 72", "nested sum, columns of 72", headline="sum inside a team"),
    Case(
        "scan in a team, columns of 72",
        "nested scan of doubles, columns of 72",
        headline="scan inside a team",
    ),
    Case(
        "`MinLoc` in a team, columns of 72",
        "nested MinLoc, columns of 72",
        headline="MinLoc inside a team",
    ),
    Case(
        "`ExactSum` in a team, columns of 72",
        "nested ExactSum, columns of 72",
        "plain sum",
        headline="exact sum inside a team, beside a plain one",
    ),
    Case(
        "`Scatter` of 2^25 unsorted particles (host: 2^23)",
        "Scatter, 2^25 unsorted particles on 128^3",
        host_work="Scatter, 2^23 unsorted particles on 128^3",
        headline="Scatter of unsorted particles",
    ),
    Case(
        "`Scatter` of 2^25 sorted particles (host: 2^23)",
        "Scatter, 2^25 sorted particles on 128^3",
        host_work="Scatter, 2^23 sorted particles on 128^3",
        headline="Scatter of sorted particles",
    ),
    Case(
        "`group_by` of 2^25 into 4,096 groups (host: 2^23)",
        "group_by of 2^25 random keys into 4,096 groups",
        "CUB",
        "group_by of 2^23 random keys into 4,096 groups",
        BEST_KOKKOS,
    ),
    Case(
        "step of a particle simulation that repeats",
        "a step of two_stream, 128^2 cells of 128 particles",
        "with atomics",
        "a step of two_stream, 64^2 cells of 128 particles",
        headline="particle step that repeats, beside atomics",
    ),
    Case("one double across two ranks", "one double", "MPI_Allreduce"),
    Case("device View of 64 MiB across two ranks", "64 MiB, staged", "a kept mirror"),
    Case("one `ExactSum` across 14 ranks", "one ExactSum", "MPI_Allreduce"),
    Case(
        "1 MiB across 14 ranks, with `ExactSum`", "1 MiB with ExactSum, 40 binades", "MPI_Allreduce"
    ),
    Case("compiling a file with one reduction", "compile a file with one reduction", "Kokkos"),
)
