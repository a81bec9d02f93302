#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
"""Draws how two runs of examples/two_stream differ, with atomics and with Sumac."""

from __future__ import annotations

import argparse
import re
import subprocess
from pathlib import Path

import charts
from matplotlib.figure import Figure

STEPS = "1500"
FLOOR = 1e-18
"""Where the chart puts a difference of zero, which its logarithmic axis lacks."""


def field_energies(command: list[str], threads: int) -> dict[float, float]:
    output = subprocess.check_output(
        [*command, STEPS, f"--kokkos-num-threads={threads}"], text=True
    )
    lines = re.findall(r"Time +(\S+): field energy (\S+),", output)
    return {float(time): float(energy) for time, energy in lines}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="two_stream, built with OpenMP")
    default = Path(__file__).resolve().parent.parent / "docs" / "charts" / "drift.svg"
    parser.add_argument("--chart", type=Path, default=default)
    arguments = parser.parse_args()

    figure = Figure(figsize=(7.5, 3), layout="constrained")
    axes = figure.subplots()
    for name, command, colour in (
        ("with atomics and plain sums", [arguments.program, "--atomics"], charts.PEER),
        ("with Sumac", [arguments.program], charts.SUMAC),
    ):
        first, second = field_energies(command, 1), field_energies(command, 2)
        differences = [max(abs(second[time] / first[time] - 1), FLOOR) for time in first]
        axes.semilogy(list(first), differences, color=colour, label=name)
    axes.set_yticks([FLOOR, 1e-15, 1e-10, 1e-5, 1], ["none", "1e-15", "1e-10", "1e-5", "1"])
    axes.set_xlabel("time, in inverse plasma frequencies")
    axes.set_title("Relative difference in the field's energy on one thread and on two", loc="left")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    charts.save(figure, arguments.chart)


if __name__ == "__main__":
    main()
