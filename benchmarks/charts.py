# SPDX-License-Identifier: BSD-3-Clause
"""The manual's charts. Each function gives None if no machine has the results that it needs."""

from __future__ import annotations

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from results import BEST_KOKKOS, Comparison, SweepCell, beside_best_kokkos, find

Machines = dict[str, list[Comparison]]

SUMAC, PEER, RULE = "#b3261e", "#8a97a3", "#222222"
MARKS = ((SUMAC, "o"), ("#e08a1e", "D"), ("#2a6496", "s"), ("#555555", "^"))
HEADLINES = {
    "sum of 2^28 doubles": "sum",
    "sum, min, max and sum of squares": "sum, min, max and squares",
    "MDRange sum, 512 x 512 x 1024": "sum over a 3-D box",
    "28 beam moments of 2^25 particles": "28 weighted moments",
    "262,144 teams of 1,024 items": "sum by teams",
    "array of 64 bins": "array of 64",
    "rows of 8": "sums of rows of 8",
    "rows of 1024": "sums of rows of 1,024",
    "256 bins": "256 weighted bins",
    "100,000 bins": "100,000 weighted bins",
    "ExactSum, uniform": "correctly rounded sum",
}
KINDS = {
    "in a kernel": r"nested",
    "Scatter": r"Scatter",
    "group_by": r"group_by",
    "sums": r"sum of \d|dynamic",
    "extrema, fused results": r"sum, min|min and|.*Min(Max|Loc)",
    "costly functors": r"costly|gas|stiff|forces|a network|a root",
    "boxes, stencils": r"MDRange|\d+-point|a View of|a matrix|LayoutRight blocks",
    "teams": r".* teams of",
    "structs": r"struct|.*(moments|power sums)",
    "array results": r"array",
    "rows and axes": r"rows of|Layout",
    "uneven segments": r".*segment",
    "bins": r".* bins",
    "scans": r"exclusive sum|compaction|offsets of|scan with",
}
"""A work is of the first kind whose pattern matches its start."""

# The same results then give the same file.
matplotlib.rcParams.update({"svg.hashsalt": "sumac", "svg.fonttype": "none", "font.size": 9})


def save(figure: Figure, path: Path) -> None:
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def new_chart(labels: list[str], row_height: float, title: str, measure: str) -> tuple[Figure, Any]:
    figure = Figure(figsize=(7.5, 1.3 + row_height * len(labels)), layout="constrained")
    axes = figure.subplots()
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.set_xlabel(measure)
    axes.set_title(title, loc="left")
    axes.tick_params(left=False)
    axes.spines[["top", "right"]].set_visible(False)
    axes.axvline(1, color=RULE, linewidth=0.8, linestyle="--", zorder=0)
    return figure, axes


def add_legend(axes: Any) -> None:  # noqa: ANN401
    spacing = {"borderpad": 0, "columnspacing": 0.6, "handletextpad": 0.2}
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=4, frameon=False, **spacing)


def bandwidth_chart(machines: Machines) -> Figure | None:
    machine = next((name for name, cs in machines.items() if any(c.peer == "L" for c in cs)), None)
    if machine is None:
        return None
    comparisons = machines[machine]
    fractions = {
        work: limit.ratio
        for work in HEADLINES
        if (limit := find(comparisons, work, "L") or find(comparisons, work, "CUB"))
    }
    title = f"About 2 GiB of doubles, on the {machine}"
    measure = "bandwidth, as a fraction of that of CUB's plain sum"
    figure, axes = new_chart([HEADLINES[work] for work in fractions], 0.38, title, measure)
    for place, (work, ours) in enumerate(fractions.items()):
        bars = [(-0.2, ours, SUMAC, "Sumac")]
        if best := find(comparisons, work, BEST_KOKKOS):
            bars.append((0.2, ours / best.ratio, PEER, BEST_KOKKOS))
        else:
            note = "Kokkos has none" if "ExactSum" in work else "not measured"
            axes.text(0.005, place + 0.22, note, va="center", color=RULE, fontsize=7)
        for shift, value, colour, name in bars:
            bar = axes.barh(place + shift, value, 0.38, color=colour, label=None if place else name)
            padding, ink = (-22, "white") if value > 0.1 else (3, RULE)
            axes.bar_label(bar, fmt="%.2f", padding=padding, color=ink, fontsize=8)
    axes.set_xlim(0, 1.08)
    axes.annotate(" CUB", (1, len(fractions) - 0.55), color=RULE)
    add_legend(axes)
    return figure


def ratio_chart(points: list[tuple[str, str, float]], peer: str) -> Figure | None:
    """Each point is a group, a machine and a ratio."""
    if not points:
        return None
    groups = list(dict.fromkeys(group for group, _, _ in points))
    by_machine: dict[str, list[tuple[float, int]]] = defaultdict(list)
    for group, machine, ratio in points:
        by_machine[machine].append((ratio, groups.index(group)))
    figure, axes = new_chart(
        groups, 0.3, "A point for each benchmark", f"Sumac's speed over {peer}"
    )
    for n, (machine, own) in enumerate(by_machine.items()):
        colour, marker = MARKS[n % len(MARKS)]
        shift = 0.7 * ((n + 0.5) / len(by_machine) - 0.5)
        ratios, places = [ratio for ratio, _ in own], [place + shift for _, place in own]
        axes.scatter(ratios, places, 16, colour, marker, alpha=0.7, linewidths=0, label=machine)
    axes.set_xscale("log", base=2)
    axes.set_xlim(left=min(0.7, 0.8 * min(ratio for _, _, ratio in points)))
    axes.xaxis.set_major_formatter("{x:.3g}")
    axes.grid(axis="y", color="#e5e5e5")
    axes.set_axisbelow(True)
    add_legend(axes)
    return figure


def kokkos_chart(machines: Machines) -> Figure | None:
    points = []
    for machine, comparisons in machines.items():
        for c in beside_best_kokkos(comparisons):
            if kind := next((k for k, start in KINDS.items() if re.match(start, c.work)), None):
                points.append((kind, machine, c.ratio))
    points.sort(key=lambda point: list(KINDS).index(point[0]))
    return ratio_chart(points, "that of the best Kokkos")


def blas_chart(machines: Machines) -> Figure | None:
    points = [
        (
            "reproducible calls" if "reproducible" in c.work else c.work.partition(",")[0],
            machine,
            c.ratio,
        )
        for machine, comparisons in machines.items()
        for c in comparisons
        if c.row.startswith("K")
    ]
    return ratio_chart(points, "that of Kokkos Kernels")


def sweep_chart(hardware: str, cells: list[SweepCell]) -> Figure:
    fractions = {(c.element, c.accumulator, c.shape): c.fraction for c in cells}
    elements, accumulators, shapes = (list(dict.fromkeys(names)) for names in zip(*fractions))
    figure = Figure(figsize=(7.5, 1.6 + 0.27 * len(accumulators)), layout="constrained")
    figure.suptitle(f"Bytes read and written, as a fraction of CUB's bandwidth: {hardware}", fontsize=10)
    for axes, element in zip(figure.subplots(1, len(elements), sharey=True), elements):
        grid = [[fractions[element, name, shape] for shape in shapes] for name in accumulators]
        axes.pcolormesh(grid, cmap="Reds", vmin=0, vmax=1)
        for y, row in enumerate(grid):
            for x, value in enumerate(row):
                ink = "white" if value > 0.55 else RULE
                style = {"ha": "center", "va": "center", "color": ink, "fontsize": 7}
                axes.text(x + 0.5, y + 0.5, f"{value:.2f}", **style)
        axes.set_title(f"{element}s")
        axes.set_xticks([x + 0.5 for x in range(len(shapes))], shapes, rotation=35, ha="right")
        axes.set_yticks([y + 0.5 for y in range(len(accumulators))], accumulators)
        axes.set_ylim(len(accumulators), 0)
        axes.tick_params(length=0)
    return figure
