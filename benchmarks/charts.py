# SPDX-License-Identifier: BSD-3-Clause
"""The manual's charts. Each function gives None if no machine has the results that it needs."""

from __future__ import annotations

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from results import BEST_KOKKOS, Comparison, SweepCell, find

Machines = dict[str, list[Comparison]]
Ratios = dict[str, dict[str, float]]
"""By the label of a work, and then by machine."""

SUMAC, PEER, RULE = "#b3261e", "#8a97a3", "#222222"
MARKS = {"H100": ("#e08a1e", "D"), "H200": ("#2a6496", "s"), "host": ("#3a8a4d", "^")}
"""A machine has one mark in every chart."""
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
    axes.axvline(1, color=RULE, linewidth=0.8, linestyle="--", zorder=0.75)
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


def ratio_chart(ratios: Ratios, peer: str) -> Figure | None:
    """A named row for each work, with a point for each machine."""
    ratios = {label: by_machine for label, by_machine in ratios.items() if by_machine}
    if not ratios:
        return None
    measure = f"Sumac's speed over {peer}\nleft of the dashed line it is slower"
    figure, axes = new_chart(list(ratios), 0.22, "", measure)
    for machine, (colour, marker) in MARKS.items():
        points = [(r[machine], place) for place, r in enumerate(ratios.values()) if machine in r]
        if points:
            axes.scatter(*zip(*points), 26, colour, marker, alpha=0.8, linewidths=0, label=machine)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:.3g}")
    axes.grid(color="#e5e5e5")
    axes.set_axisbelow(True)
    add_legend(axes)
    return figure


def blas_chart(machines: Machines) -> Figure | None:
    ratios: Ratios = defaultdict(dict)
    for machine, comparisons in machines.items():
        for c in comparisons:
            if c.row.startswith("K") and re.search(r"^dot,|2\^26 doubles|rows", c.work):
                # Of several peers, the fastest counts.
                known = ratios[c.work].get(machine, c.ratio)
                ratios[c.work][machine] = min(known, c.ratio)
    return ratio_chart(ratios, "Kokkos Kernels'")


def sweep_chart(hardware: str, cells: list[SweepCell]) -> Figure:
    fractions = {(c.element, c.accumulator, c.shape): c.fraction for c in cells}
    elements, accumulators, shapes = (list(dict.fromkeys(names)) for names in zip(*fractions))
    figure = Figure(figsize=(8.5, 1.6 + 0.27 * len(accumulators)), layout="constrained")
    figure.suptitle(
        f"Bytes read and written, as a fraction of CUB's bandwidth: {hardware}", fontsize=10
    )
    for axes, element in zip(figure.subplots(1, len(elements), sharey=True), elements):
        grid = [[fractions[element, name, shape] for shape in shapes] for name in accumulators]
        mesh = axes.pcolormesh(grid, cmap="Reds", vmin=0, vmax=1)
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
    figure.colorbar(mesh, ax=figure.axes, shrink=0.6)
    return figure
