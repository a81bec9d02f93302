#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
"""Redraws docs/charts/ and rewrites the tables of docs/performance.md from the files of results."""

from __future__ import annotations

import argparse
import re
import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import charts
from charts import Machines
from results import (
    BEST_KOKKOS,
    PORTABLE,
    SWEEP_FILE,
    Comparison,
    Results,
    beside_best_kokkos,
    duration,
    find,
    read_sweep,
)

HERE = Path(__file__).resolve().parent
PARITY = 0.95
MOST_MISSES = 12
PEER_NAMES = {"L": "CUB's bandwidth", "limit": "tuned OpenMP"}


class Case(NamedTuple):
    label: str
    peer: str
    work: str
    host_work: str = ""
    host_peer: str = ""


PLAIN_SUM = "Kokkos's plain sum"
CASES = (
    Case("sum of 2^28 doubles (host: 2^26)", BEST_KOKKOS, "sum of 2^28 doubles", "sum of 2^26"),
    Case("the same", "CUB", "sum of 2^28 doubles", "sum of 2^26", "limit"),
    Case("sum of 100 doubles", BEST_KOKKOS, "sum of 100"),
    Case(
        "20 small sums from a CUDA graph",
        "the same calls launched",
        "20 sums of 10,000, from a CUDA graph",
    ),
    Case("sum over a box of 2,000 x 2,000", BEST_KOKKOS, "MDRange sum, 2000 x 2000, tiled"),
    Case(
        "a gas's time step, 2^24 cells (host: 2^22)",
        BEST_KOKKOS,
        "gas time step, 16777216 cells",
        "gas time step, 4194304 cells",
    ),
    Case("a 7-point stencil on 512^3 (host: 256^3)", BEST_KOKKOS, "7-point residual, with tiles"),
    Case("a root search in each cell", BEST_KOKKOS, "a root search in each cell"),
    Case(
        "`ExactSum` of 2^28 (host: 2^26)", "L", "ExactSum, uniform", "ExactSum of 2^26", PLAIN_SUM
    ),
    Case("the same in a functor", "L", "an ExactSum in a functor, uniform"),
    Case(
        "the same, with exponents over 2,000 binades", "L", "an ExactSum in a functor, 2000 binades"
    ),
    Case("`CompensatedSum` of as many", "L", "CompensatedSum", "CompensatedSum of 2^26", PLAIN_SUM),
    Case("a passing check in a sum", "unchecked", "sum, with Failures"),
    Case(
        "a passing check in a kernel that stores", "unchecked", "triad of 2^27, with a FailureLog"
    ),
    Case("rows of 8, of 2^28 items (host: 2^24)", BEST_KOKKOS, "rows of 8"),
    Case("as many, along a box's middle axis", BEST_KOKKOS, "LayoutLeft, axes 1"),
    Case(
        "as many, in power-law segments",
        "L",
        "power-law segments, from 8 items",
        host_peer=BEST_KOKKOS,
    ),
    Case("half as many, in 256 weighted bins", BEST_KOKKOS, "256 bins"),
    Case("2^26 items in 256 bins of `MinLoc`", "L", "256 bins of MinLoc"),
    Case("`reduce_by_key`, 2^26 items in runs of 4", "CUB by key", "by key, runs of 4"),
    Case(
        "exclusive scan of 2^28 doubles (host: 2^26)",
        BEST_KOKKOS,
        "exclusive sum of 2^28 doubles",
        "exclusive sum of 2^26 doubles",
    ),
    Case("the same", "CUB scan", "exclusive sum of 2^28 doubles"),
    Case("compaction of as many", BEST_KOKKOS, "compaction of 2^28", "compaction of 2^26"),
    Case("scan of 2^24 with `ExactSum`", "plain sum", "scan with ExactSum, 2^24"),
    Case("a sum in a kernel, over columns of 72", BEST_KOKKOS, "nested sum, columns of 72"),
    Case("the same with `ExactSum`", "plain sum", "nested ExactSum, columns of 72"),
    Case("a scan in a kernel, over the same", BEST_KOKKOS, "nested scan of doubles, columns of 72"),
    Case(
        "`Scatter` of 2^25 particles onto 128^3 (host: 2^23)",
        BEST_KOKKOS,
        "Scatter, 2^25 unsorted particles on 128^3",
        "Scatter, 2^23 unsorted particles on 128^3",
    ),
    Case(
        "the same, sorted by cell",
        BEST_KOKKOS,
        "Scatter, 2^25 sorted particles on 128^3",
        "Scatter, 2^23 sorted particles on 128^3",
    ),
    Case(
        "`group_by` of as many into 4,096 groups",
        "CUB",
        "group_by of 2^25 random keys into 4,096 groups",
        "group_by of 2^23 random keys into 4,096 groups",
        BEST_KOKKOS,
    ),
    Case(
        "a step of a particle simulation that repeats",
        "with atomics",
        "a step of two_stream, 128^2 cells of 128 particles",
        "a step of two_stream, 64^2 cells of 128 particles",
    ),
    Case("one double across two ranks", "MPI_Allreduce", "one double"),
    Case("a device View of 64 MiB across them, staged", "a kept mirror", "64 MiB, staged"),
    Case("the same, direct through CUDA-aware MPI", "MPI_Allreduce", "64 MiB, direct"),
    Case("one `ExactSum` across 14 ranks", "MPI_Allreduce", "one ExactSum"),
    Case("1 MiB of doubles across them, with `Max`", "MPI_Allreduce", "1 MiB with Max"),
    Case("the same with `ExactSum`", "MPI_Allreduce", "1 MiB with ExactSum, 40 binades"),
    Case("compiling a file with one reduction", "Kokkos", "compile a file with one reduction"),
)


def markdown(header: list[str], rows: list[list[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in (header, *rows)]
    lines.insert(1, "|---" * len(header) + "|")
    return "\n".join(lines)


def peer_name(peer: str) -> str:
    return PEER_NAMES.get(peer, peer)


def cases_table(machines: Machines) -> str:
    def cell(case: Case, comparisons: list[Comparison]) -> str:
        c = find(comparisons, case.work, case.peer)
        if not c and any(other.row.startswith("H") for other in comparisons):
            c = find(comparisons, case.host_work or case.work, case.host_peer or case.peer)
        return f"{duration(c.sumac_us)}, **{c.ratio:.2f}**" if c else ""

    rows = []
    for case in CASES:
        cells = [cell(case, comparisons) for comparisons in machines.values()]
        on_host = f" (host: {peer_name(case.host_peer)})" if case.host_peer else ""
        if any(cells):
            rows.append([case.label, peer_name(case.peer) + on_host, *cells])
    return markdown(["work", "peer", *machines], rows)


def misses_table(machines: Machines) -> str:
    """Goals that are missed, and work in which some Kokkos code is clearly faster."""
    misses: dict[tuple[str, str, str], dict[str, float]] = defaultdict(dict)
    for machine, comparisons in machines.items():
        # A call that has another goal is held to that, as are compile time and a Scatter.
        behind = {
            c.work: c
            for c in beside_best_kokkos(comparisons)
            if c.ratio < PARITY and c.goal in ("", f"{PARITY}")
        }
        for c in behind.values():
            misses[c.work, BEST_KOKKOS, f"{PARITY}"][machine] = c.ratio
        for c in comparisons:
            if c.met is False and not (c.written_with_kokkos and c.work in behind):
                misses[c.work, peer_name(c.peer), c.goal][machine] = c.ratio

    def share_of_goal(key: tuple[str, str, str]) -> float:
        goal = key[2]
        return min(misses[key].values()) / (1 if goal.startswith("+") else float(goal))

    worst = sorted(misses, key=share_of_goal)
    rows = [
        [
            *key,
            *(f"{misses[key][name]:.3g}" if name in misses[key] else "" for name in machines),
        ]
        for key in worst[:MOST_MISSES]
    ]
    table = markdown(["work", "peer", "goal", *machines], rows)
    if rest := worst[MOST_MISSES:]:
        share = share_of_goal(rest[0])
        table += f"\n\nThe results hold {len(rest)} more, at {share:.0%} of the goal or above."
    return table


def setups_table(files: dict[str, Results]) -> str:
    rows = [
        [f"[{name}](../benchmarks/results/{name}.csv)", results.hardware, results.software]
        for name, results in files.items()
    ]
    return markdown(["all figures", "hardware", "software"], rows)


def replace_between_markers(page: str, name: str, text: str) -> str:
    pattern = f"(<!-- generated: {name} -->\n).*?(<!-- end -->)"
    found = re.search(pattern, page, re.DOTALL)
    if not found:
        sys.exit(f"performance.md has no markers for {name!r}")
    return f"{page[: found.end(1)]}{text}\n{page[found.start(2) :]}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=HERE / "results")
    parser.add_argument("--docs", type=Path, default=HERE.parent / "docs")
    parser.add_argument("--format", choices=("svg", "png"), default="svg", help="of the charts")
    arguments = parser.parse_args()

    names = sorted(path.stem for path in arguments.results.glob("*.csv") if path.name != SWEEP_FILE)
    files = {name: Results.read(arguments.results / f"{name}.csv") for name in names}
    if not files:
        sys.exit(f"{arguments.results} has no results")
    machines: Machines = defaultdict(list)
    for results in files.values():
        for c in results.comparisons:
            machine = results.machine + (", portable" if c.work.startswith(PORTABLE) else "")
            machines[machine].append(replace(c, work=c.work.removeprefix(PORTABLE)))

    path = arguments.docs / "performance.md"
    page = path.read_text()
    page = replace_between_markers(page, "cases", cases_table(machines))
    page = replace_between_markers(page, "misses", misses_table(machines))
    page = replace_between_markers(page, "setups", setups_table(files))
    path.write_text(page)

    sweep = arguments.results / SWEEP_FILE
    figures = {
        "bandwidth": charts.bandwidth_chart(machines),
        "kokkos": charts.kokkos_chart(machines),
        "blas": charts.blas_chart(machines),
        "sweep": charts.sweep_chart(*read_sweep(sweep)) if sweep.exists() else None,
    }
    for name, figure in figures.items():
        picture = arguments.docs / "charts" / f"{name}.{arguments.format}"
        if figure is None:
            print(f"No results for {picture}, which is left as it was.")
        else:
            charts.save(figure, picture)


if __name__ == "__main__":
    main()
