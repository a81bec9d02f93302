#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
"""Runs the benchmarks of a build folder, prints each row beside its peers, and writes CSV."""

from __future__ import annotations

import argparse
import json
import platform
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from results import PORTABLE, SWEEP_FILE, Comparison, Results, beside_best_kokkos, duration

COMPILE_TIME_ROW = ("Everywhere", "compile a file with one reduction")
COMPILE_TIME_GOAL = 1 / 1.3
SHORTEST_ROW = "sum of 1[|]"
"""Run only so that the program describes its build."""


def run_program(command: list[str], only: str) -> dict[str, Any]:
    listed = subprocess.run(
        [*command, "--benchmark_list_tests"], capture_output=True, text=True, check=True
    )
    if not re.search(only, listed.stdout, re.MULTILINE):
        return {"context": {}, "benchmarks": []}
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "raw.json"
        done = subprocess.run(
            [*command, f"--benchmark_filter={only}", f"--benchmark_out={output}"],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            errors="replace",
            check=False,
        )
        if done.returncode != 0:
            sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
        raw: dict[str, Any] = json.loads(output.read_text())
        return raw


def errors_of(runs: list[dict[str, Any]]) -> set[str]:
    return {f"{run['name']}: {run['error_message']}" for run in runs if run.get("error_occurred")}


def compare(runs: list[dict[str, Any]]) -> list[Comparison]:
    """Leaves out the work in which any contender had an error."""
    failed = {run["name"].split("|")[1] for run in runs if run.get("error_occurred")}
    rounds: dict[tuple[str, str, str], list[dict[str, Any]]] = defaultdict(list)
    for run in runs:
        row, work, contender, _ = run["name"].split("|")
        if work not in failed:
            rounds[row, work, contender].append(run)
    medians = {key: statistics.median(r["real_time"] for r in rs) for key, rs in rounds.items()}

    comparisons = []
    for (row, work, peer), (first, *_) in rounds.items():
        if peer == "Sumac":
            continue
        ours, theirs = medians[row, work, "Sumac"], medians[row, work, peer]
        ratio = (rounds[row, work, "Sumac"][0]["bytes"] / ours) / (first["bytes"] / theirs)
        goal = ""
        if first["goal"]:
            goal = f"{first['goal']:.2f}"
        elif first["allowance"]:
            goal = f"+{first['allowance']} us"
        comparisons.append(Comparison(row, work, peer, ours, theirs, ratio, goal))
    return comparisons


def of_portable(portable: list[Comparison], native: list[Comparison]) -> list[Comparison]:
    """Rows P1, P2 and S5, from the same work on the portable back end and on CUDA's."""
    beside_kokkos = {c.work: c for c in beside_best_kokkos(portable)}
    native_us = {c.work: c.sumac_us for c in native}
    rows = []
    for work, ours in {c.work: c.sumac_us for c in portable}.items():
        name = PORTABLE + work
        if c := beside_kokkos.get(work):
            row, goal = ("S5", "1.00") if c.row in ("S1", "S2", "S3") else ("P1", "0.95")
            # A Scatter is held to less than Kokkos's speed on either back end.
            if row == "P1" and c.goal and float(c.goal) < float(goal):
                goal = c.goal
            rows.append(replace(c, row=row, work=name, goal=goal))
        elif theirs := native_us.get(work):
            ratio = theirs / ours
            rows.append(Comparison("P2", name, "CUDA back end", ours, theirs, ratio, "0.50"))
    return rows


def compile_microseconds(build: Path, library: str) -> float:
    target = f"one_reduction_{library}"
    (build / "benchmarks" / f"{target}.cpp").touch()
    start = time.perf_counter()
    subprocess.run(["cmake", "--build", build, "-t", target], stdout=subprocess.DEVNULL, check=True)
    return 1e6 * (time.perf_counter() - start)


def compare_compile_times(build: Path) -> Comparison:
    rounds = [[compile_microseconds(build, name) for name in ("sumac", "kokkos")] for _ in range(3)]
    ours, theirs = (statistics.median(times) for times in zip(*rounds))
    goal = f"{COMPILE_TIME_GOAL:.2f}"
    return Comparison(*COMPILE_TIME_ROW, "Kokkos", ours, theirs, theirs / ours, goal)


def processor() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return model[1] if model else platform.machine()


def results_of(
    context: dict[str, Any], comparisons: list[Comparison], machine: str | None
) -> Results:
    software = [context["software"]]
    if "kokkos_kernels" in context:
        version = int(context["kokkos_kernels"])
        software.append(f"Kokkos Kernels {version // 10000}.{version // 100 % 100}.{version % 100}")
    if "mpi" in context:
        software.append(" ".join(re.split(r"[,\n]", context["mpi"])[0].split()))
    if "ranks" in context:
        hardware = f"{processor()}, {context['ranks']} ranks"
    elif "gpu" in context:
        hardware = context["gpu"]
        model = re.search(r"\w*\d\w*", hardware)
        machine = machine or (model[0] if model else "GPU")
    else:
        hardware = f"{processor()}, {context['threads']} thread(s)"
    return Results(machine or "host", hardware, ", ".join(software), comparisons)


def file_name(results: Results, suffix: str) -> str:
    # A run with another MPI then leaves the figures of the direct path in place.
    if any(c.row == "C2" for c in results.comparisons):
        suffix = "-cuda-aware" + suffix
    return re.sub(r"\W+", "-", results.machine.lower()) + suffix + ".csv"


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
    parser.add_argument("--ranks", type=int, default=0, help="3 or more, to run rows C4 to C6 on")
    parser.add_argument("--only", default=".", help="a regular expression for 'row|work'")
    parser.add_argument("--results", type=Path, help="default: results/ in the build folder")
    parser.add_argument("--machine", help="its name in the manual; default: the GPU's, or 'host'")
    arguments = parser.parse_args()

    programs = arguments.build / "benchmarks"
    names = {
        "": "sumac_benchmarks",
        "-portable": "sumac_benchmarks_portable",
        "-kokkos-kernels": "sumac_benchmarks_kokkos_kernels",
        "-simulation": "sumac_benchmarks_simulation",
    }
    commands = {
        suffix: [str(programs / name)]
        for suffix, name in names.items()
        if (programs / name).exists()
    }
    if arguments.mpiexec:
        on_ranks = str(programs / "sumac_benchmarks_mpi")
        commands["-mpi"] = [arguments.mpiexec, "-n", "2", on_ranks]
        if arguments.ranks > 2:
            commands["-many-ranks"] = [arguments.mpiexec, "-n", str(arguments.ranks), on_ranks]
    folder = arguments.results or arguments.build / "results"
    folder.mkdir(parents=True, exist_ok=True)

    measured = False
    errors: set[str] = set()
    native: list[Comparison] = []
    for suffix, command in commands.items():
        output = run_program(command, arguments.only)
        errors |= errors_of(output["benchmarks"])
        comparisons = compare(output["benchmarks"])
        if not suffix:
            native = comparisons
        elif suffix == "-portable":
            comparisons = of_portable(comparisons, native)
        # Six builds with nvcc take about as long as all other rows, so there they run on request.
        if not suffix and re.search(arguments.only, "|".join(COMPILE_TIME_ROW)):
            output = output if comparisons else run_program(command, SHORTEST_ROW)
            if "gpu" not in output["context"] or arguments.only != ".":
                comparisons.append(compare_compile_times(arguments.build))
        if not comparisons:
            continue
        measured = True
        results = results_of(output["context"], comparisons, arguments.machine)
        path = folder / file_name(results, suffix)
        results.write(path)
        missed = sum(c.met is False for c in comparisons)
        print(f"{table(comparisons)}\n\n{missed} goal(s) missed. Wrote {path}\n", flush=True)
    sweep = programs / "sumac_sweep"
    if sweep.exists() and re.search(arguments.only, "sweep"):
        measured = True
        cells = subprocess.run([sweep], stdout=subprocess.PIPE, text=True, check=True).stdout
        (folder / SWEEP_FILE).write_text(cells)
        print(f"{cells}\nWrote {folder / SWEEP_FILE}")
    if errors:
        sys.exit("\n".join(sorted(errors)))
    if not measured:
        sys.exit(f"no row matches {arguments.only!r}")


if __name__ == "__main__":
    main()
