# SPDX-License-Identifier: BSD-3-Clause
"""Files of results: CSV with a line for each work and peer, under comments that name the setup."""

from __future__ import annotations

import csv
from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields
from pathlib import Path

SETUP = ("machine", "hardware", "software")
SWEEP_FILE = "sweep.csv"
PORTABLE = "portable: "
"""Begins the name of work that ran on the portable back end in place of CUDA's."""
BEST_KOKKOS = "best Kokkos"
"""Stands for the fastest of a work's peers that are written with Kokkos."""


@dataclass(frozen=True)
class Comparison:
    row: str
    work: str
    peer: str
    sumac_us: float
    peer_us: float
    ratio: float
    """Sumac's speed over the peer's; bandwidths where their work differs."""
    goal: str
    """The least ratio, as "0.95"; the most extra time, as "+0.3 us"; or empty."""

    @property
    def met(self) -> bool | None:
        return self.share_of_goal >= 1 if self.goal else None

    @property
    def share_of_goal(self) -> float:
        """Sumac's speed over the least that meets the goal."""
        if self.goal.startswith("+"):
            return (self.peer_us + float(self.goal.split()[0])) / self.sumac_us
        return self.ratio / float(self.goal)

    @property
    def written_with_kokkos(self) -> bool:
        return self.peer.partition(":")[0] == "Kokkos"


@dataclass(frozen=True)
class Results:
    """One run of one benchmark program."""

    machine: str
    hardware: str
    software: str
    comparisons: list[Comparison]

    def write(self, path: Path) -> None:
        with path.open("w", newline="") as file:
            file.write("# SPDX-License-Identifier: BSD-3-Clause\n")
            file.writelines(f"# {key}: {getattr(self, key)}\n" for key in SETUP)
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(field.name for field in fields(Comparison))
            for c in self.comparisons:
                writer.writerow(
                    f"{float(f'{value:.4g}'):.10g}" if isinstance(value, float) else value
                    for value in astuple(c)
                )

    @staticmethod
    def read(path: Path) -> Results:
        lines = path.read_text().splitlines()
        setup = dict(line[2:].split(": ", 1) for line in lines if line.startswith("# "))
        _, *records = csv.reader(line for line in lines if line and not line.startswith("#"))
        comparisons = [
            Comparison(row, work, peer, float(ours), float(theirs), float(ratio), goal)
            for row, work, peer, ours, theirs, ratio, goal in records
        ]
        return Results(setup["machine"], setup["hardware"], setup["software"], comparisons)


@dataclass(frozen=True)
class SweepCell:
    accumulator: str
    element: str
    shape: str
    items: int
    fraction: float


def read_sweep(path: Path) -> tuple[str, list[SweepCell]]:
    """The hardware, and the cells."""
    lines = path.read_text().splitlines()
    hardware = next(line.split(": ")[1] for line in lines if line.startswith("# hardware"))
    _, *records = csv.reader(line for line in lines if not line.startswith("#"))
    return hardware, [
        SweepCell(accumulator, element, shape, int(items), float(fraction))
        for accumulator, element, shape, items, _, fraction in records
    ]


def find(comparisons: Iterable[Comparison], work: str, peer: str) -> Comparison | None:
    of_work = [c for c in comparisons if c.work == work]
    if peer == BEST_KOKKOS:
        ranked = sorted(of_work, key=lambda c: c.ratio)
        return next((c for c in ranked if c.written_with_kokkos), None)
    return next((c for c in of_work if c.peer == peer), None)


def beside_best_kokkos(comparisons: list[Comparison]) -> list[Comparison]:
    works = dict.fromkeys(c.work for c in comparisons)
    return [best for work in works if (best := find(comparisons, work, BEST_KOKKOS))]


def duration(microseconds: float) -> str:
    for unit, size in (("s", 1e6), ("ms", 1e3)):
        if microseconds >= size:
            return f"{microseconds / size:.2f} {unit}"
    return f"{microseconds:.{2 if microseconds < 100 else 0}f} us"
