#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
"""Draws the manual's charts from the JSON that report.py writes."""

from __future__ import annotations

import argparse
import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from report import Comparison

SUMAC, PEER, RULE = "#b3261e", "#8a97a3", "#222222"
KOKKOS_PEERS = ("Kokkos", "by hand", "ScatterView")
HEADLINES = {
    "sum of 2^28 doubles": "sum",
    "sum, min, max and sum of squares": "sum, min, max and squares",
    "MDRange sum, 512 x 512 x 1024": "3-D MDRange sum",
    "28 beam moments of 2^25 particles": "28 weighted moments",
    "262,144 teams of 1,024 items": "sum by teams",
    "array of 64 bins": "array of 64",
    "rows of 64": "sums of rows of 64",
    "256 bins": "256 weighted bins",
    "ExactSum, uniform": "correctly rounded sum",
}


def read(path: Path) -> list[Comparison]:
    return [Comparison(**entry) for entry in json.loads(path.read_text())["comparisons"]]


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


def bandwidth_chart(comparisons: list[Comparison], machine: str) -> Figure:
    ratios: dict[str, dict[str, float]] = defaultdict(dict)
    for c in comparisons:
        ratios[c.work][c.peer] = c.ratio
    title = f"About 2 GiB of doubles, on {machine}"
    measure = "bandwidth, as a fraction of that of CUB's plain sum"
    figure, axes = new_chart(list(HEADLINES.values()), 0.42, title, measure)
    for place, work in enumerate(HEADLINES):
        ours = ratios[work].get("L") or ratios[work]["CUB"]
        bars = [(-0.19, ours, SUMAC, "Sumac")]
        bars += [
            (0.19, ours / ratios[work][peer], PEER, "stock Kokkos")
            for peer in KOKKOS_PEERS
            if peer in ratios[work]
        ]
        for shift, value, colour, name in bars:
            bar = axes.barh(place + shift, value, 0.36, color=colour, label=None if place else name)
            padding, ink = (-22, "white") if name == "Sumac" else (3, RULE)
            axes.bar_label(bar, fmt="%.2f", padding=padding, color=ink, fontsize=8)
    axes.set_xlim(0, 1.06)
    axes.annotate(" CUB", (1, len(HEADLINES) - 0.55), color=RULE)
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False, borderpad=0)
    return figure


def ratio_chart(groups: dict[str, list[float]], title: str, peer: str) -> Figure:
    figure, axes = new_chart(list(groups), 0.26, title, f"Sumac's speed over {peer}")
    for place, ratios in enumerate(groups.values()):
        axes.scatter(ratios, [place] * len(ratios), s=22, color=SUMAC, alpha=0.7, linewidths=0)
    axes.set_xscale("log", base=2)
    axes.set_xlim(left=min(0.7, 0.9 * min(min(ratios) for ratios in groups.values())))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.grid(axis="y", color="#e5e5e5")
    axes.set_axisbelow(True)
    return figure


def kokkos_chart(comparisons: list[Comparison], machine: str) -> Figure:
    groups = {
        c.work: [c.ratio] for c in comparisons if c.peer == "Kokkos" and "compile" not in c.work
    }
    return ratio_chart(groups, f"The same call on {machine}", "Kokkos::parallel_reduce's")


def blas_chart(comparisons: list[Comparison], machine: str) -> Figure:
    groups: dict[str, list[float]] = defaultdict(list)
    for c in comparisons:
        if c.row.startswith("K") and c.goal:
            groups[c.work.partition(", ")[2]].append(c.ratio)
    return ratio_chart(groups, f"One point for each call, on {machine}", "Kokkos Kernels'")


def main() -> None:
    charts = {"bandwidth": bandwidth_chart, "kokkos": kokkos_chart, "blas": blas_chart}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chart", choices=charts, help="bandwidth needs a GPU's results")
    parser.add_argument("results", type=Path)
    parser.add_argument("machine", help='for the title, as in "an H100"')
    parser.add_argument("picture", type=Path, help="a file that ends in .svg or .png")
    arguments = parser.parse_args()
    # The same results then give the same file.
    matplotlib.rcParams.update({"svg.hashsalt": "sumac", "svg.fonttype": "none", "font.size": 9})
    figure = charts[arguments.chart](read(arguments.results), arguments.machine)
    figure.savefig(arguments.picture, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
