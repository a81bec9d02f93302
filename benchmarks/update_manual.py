#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
"""Redraws docs/charts/ and rewrites the manual's tables of figures from the files of results."""

from __future__ import annotations

import argparse
import re
import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import charts
from cases import CASES, Case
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


def markdown(header: list[str], rows: list[list[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in (header, *rows)]
    lines.insert(1, "|---" * len(header) + "|")
    return "\n".join(lines)


def peer_name(peer: str) -> str:
    return PEER_NAMES.get(peer, peer)


def measured(case: Case, comparisons: list[Comparison]) -> Comparison | None:
    c = find(comparisons, case.work, case.peer)
    if not c and any(other.row.startswith("H") for other in comparisons):
        c = find(comparisons, case.host_work or case.work, case.host_peer or case.peer)
    return c


def headline_ratios(machines: Machines) -> charts.Ratios:
    return {
        case.headline: {name: c.ratio for name, cs in machines.items() if (c := measured(case, cs))}
        for case in CASES
        if case.headline
    }


def cases_table(machines: Machines) -> str:
    def cell(case: Case, comparisons: list[Comparison]) -> str:
        c = measured(case, comparisons)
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
    misses: dict[tuple[str, str, str], dict[str, Comparison]] = defaultdict(dict)
    for machine, comparisons in machines.items():
        # A call that has another goal is held to that, as are compile time and a Scatter.
        behind = {
            c.work: c
            for c in beside_best_kokkos(comparisons)
            if c.ratio < PARITY and c.goal in ("", f"{PARITY}")
        }
        for c in behind.values():
            misses[c.work, BEST_KOKKOS, f"{PARITY}"][machine] = replace(c, goal=f"{PARITY}")
        for c in comparisons:
            if c.met is False and not (c.written_with_kokkos and c.work in behind):
                misses[c.work, peer_name(c.peer), c.goal][machine] = c

    def share_of_goal(key: tuple[str, str, str]) -> float:
        return min(c.share_of_goal for c in misses[key].values())

    def ratio_of(miss: Comparison | None) -> str:
        return f"{miss.ratio:.2f}" if miss else ""

    # One line for each row of the benchmarks, whose works mostly miss for one reason.
    worst: dict[str, tuple[str, str, str]] = {}
    for key in sorted(misses, key=share_of_goal):
        worst.setdefault(next(iter(misses[key].values())).row, key)
    shown = list(worst.items())[:MOST_MISSES]
    rows = [
        [row, *key, *(ratio_of(misses[key].get(name)) for name in machines)] for row, key in shown
    ]
    table = markdown(["row", "work", "peer", "goal", *machines], rows)
    return f"{table}\n\nThe files of results hold {len(misses) - len(shown)} more misses."


def setups_table(files: dict[str, Results]) -> str:
    rows = [
        [f"`{name}.csv`", results.hardware, results.software] for name, results in files.items()
    ]
    return markdown(["file in `benchmarks/results/`", "hardware", "software"], rows)


def replace_between_markers(page: str, name: str, text: str) -> str:
    pattern = f"(<!-- generated: {name} -->\n).*?(<!-- end -->)"
    found = re.search(pattern, page, re.DOTALL)
    if not found:
        sys.exit(f"the page has no markers for {name!r}")
    return f"{page[: found.end(1)]}{text}\n{page[found.start(2) :]}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=HERE / "results")
    parser.add_argument("--docs", type=Path, default=HERE.parent / "docs")
    parser.add_argument("--format", choices=("svg", "png"), default="svg", help="of the charts")
    arguments = parser.parse_args()

    names = sorted(path.stem for path in arguments.results.glob("*.csv") if path.name != SWEEP_FILE)
    # Where two files have the same work the first counts, so that machines compare with one MPI.
    names.sort(key=lambda name: "cuda-aware" in name)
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
    path.write_text(page)
    path = HERE / "README.md"
    path.write_text(replace_between_markers(path.read_text(), "setups", setups_table(files)))

    sweep = arguments.results / SWEEP_FILE
    figures = {
        "bandwidth": charts.bandwidth_chart(machines),
        "kokkos": charts.ratio_chart(headline_ratios(machines), "the best Kokkos code's"),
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
