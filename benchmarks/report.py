#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
"""Runs the benchmarks of a build folder, prints each row beside its peers, and writes JSON."""

from __future__ import annotations

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

COMPILE_TIME_ROW = ("Everywhere", "compile a file with one reduction")
COMPILE_TIME_GOAL = 1 / 1.3


@dataclass
class Comparison:
    row: str
    work: str
    peer: str
    sumac_us: float
    peer_us: float
    ratio: float
    """Sumac's speed over the peer's; bandwidths where their work differs."""
    goal: str
    met: bool | None


def run_program(command: list[str], only: str) -> dict[str, Any]:
    listed = subprocess.run(
        [command[-1], "--benchmark_list_tests"], capture_output=True, text=True, check=True
    )
    if not re.search(only, listed.stdout, re.MULTILINE):
        return {"context": {}, "benchmarks": []}
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "raw.json"
        done = subprocess.run(
            [*command, f"--benchmark_filter={only}", f"--benchmark_out={output}"],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            check=False,
        )
        if done.returncode != 0:
            sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
        raw: dict[str, Any] = json.loads(output.read_text())
        return raw


def compare(runs: list[dict[str, Any]]) -> list[Comparison]:
    rounds: dict[tuple[str, str, str], list[dict[str, Any]]] = defaultdict(list)
    for run in runs:
        if run.get("error_occurred"):
            sys.exit(f"{run['name']}: {run['error_message']}")
        row, work, contender, _ = run["name"].split("|")
        rounds[row, work, contender].append(run)
    medians = {key: statistics.median(r["real_time"] for r in rs) for key, rs in rounds.items()}

    comparisons = []
    for (row, work, peer), (first, *_) in rounds.items():
        if peer == "Sumac":
            continue
        ours, theirs = medians[row, work, "Sumac"], medians[row, work, peer]
        ratio = (rounds[row, work, "Sumac"][0]["bytes"] / ours) / (first["bytes"] / theirs)
        goal, met = "", None
        if first["goal"]:
            goal, met = f"{first['goal']:.2f}", ratio >= first["goal"]
        elif first["allowance"]:
            goal, met = f"+{first['allowance']} us", ours - theirs <= first["allowance"]
        comparisons.append(Comparison(row, work, peer, ours, theirs, ratio, goal, met))
    return comparisons


def compile_microseconds(build: Path, library: str) -> float:
    target = f"one_reduction_{library}"
    (build / "benchmarks" / f"{target}.cpp").touch()
    start = time.perf_counter()
    subprocess.run(["cmake", "--build", build, "-t", target], stdout=subprocess.DEVNULL, check=True)
    return 1e6 * (time.perf_counter() - start)


def compare_compile_times(build: Path) -> Comparison:
    rounds = [[compile_microseconds(build, name) for name in ("sumac", "kokkos")] for _ in range(3)]
    ours, theirs = (statistics.median(times) for times in zip(*rounds))
    ratio = theirs / ours
    goal, met = f"{COMPILE_TIME_GOAL:.2f}", ratio >= COMPILE_TIME_GOAL
    return Comparison(*COMPILE_TIME_ROW, "Kokkos", ours, theirs, ratio, goal, met)


def duration(microseconds: float) -> str:
    for unit, size in (("s", 1e6), ("ms", 1e3)):
        if microseconds >= size:
            return f"{microseconds / size:.2f} {unit}"
    return f"{microseconds:.{2 if microseconds < 100 else 0}f} us"


def table(comparisons: list[Comparison]) -> str:
    lines = [["row", "work", "Sumac", "peer", "its time", "ratio", "goal", "met"]]
    for previous, c in zip([None, *comparisons], comparisons):
        repeated = previous is not None and (previous.row, previous.work) == (c.row, c.work)
        own = ["", "", ""] if repeated else [c.row, c.work, duration(c.sumac_us)]
        verdict = {None: "", True: "yes", False: "NO"}[c.met]
        lines.append([*own, c.peer, duration(c.peer_us), f"{c.ratio:.2f}", c.goal, verdict])
    widths = [max(map(len, column)) for column in zip(*lines)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder with the benchmarks enabled")
    parser.add_argument("--mpiexec", help="the MPI launcher; without it, MPI rows are left out")
    parser.add_argument("--only", default=".", help="a regular expression for 'row|work'")
    parser.add_argument("--json", type=Path, help="default: benchmarks.json in the build folder")
    arguments = parser.parse_args()

    programs = arguments.build / "benchmarks"
    names = ("sumac_benchmarks", "sumac_benchmarks_kokkos_kernels")
    commands = [[str(programs / name)] for name in names if (programs / name).exists()]
    if arguments.mpiexec:
        commands.append([arguments.mpiexec, "-n", "2", str(programs / "sumac_benchmarks_mpi")])
    outputs = [run_program(command, arguments.only) for command in commands]
    comparisons = compare([run for output in outputs for run in output["benchmarks"]])
    if re.search(arguments.only, "|".join(COMPILE_TIME_ROW)):
        comparisons.append(compare_compile_times(arguments.build))
    if not comparisons:
        sys.exit(f"no row matches {arguments.only!r}")

    context = {key: value for output in outputs for key, value in output["context"].items()}
    path = arguments.json or arguments.build / "benchmarks.json"
    report = {"context": context, "comparisons": [asdict(c) for c in comparisons]}
    path.write_text(json.dumps(report, indent=1) + "\n")
    missed = sum(c.met is False for c in comparisons)
    print(f"{table(comparisons)}\n\n{missed} goal(s) missed. Wrote {path}")


if __name__ == "__main__":
    main()
