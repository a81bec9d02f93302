# SPDX-License-Identifier: BSD-3-Clause
"""Writes tidy/compile_commands.json in the first of some build folders, and prints its files.

Each file comes once. The library is checked through the examples, which include all of it. Other
files take it as a system header, and most of them precompiled, which saves half their time.
"""

from __future__ import annotations

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

# GCC's own flags, and those that only tune the code, in which a precompiled header must not differ.
UNWANTED = re.compile(
    r" --param=\S*| -Winvalid-pch| -O\d| -march=\S*"
    r"| (-Xclang )?-include(-pch)? (-Xclang )?\S*cmake_pch\S*"
)
TAKES_THE_HEADER = re.compile(
    r"/(sumac_tests|sumac_tests_mpi|\w*_every_accumulator|sumac_benchmarks)\.dir/"
)
HEADERS = ["sumac/sumac.hpp", "random"]


def precompile(command: str, header: Path) -> Path:
    """With the flags of `command`, by the compiler that clang-tidy is built on."""
    header.write_text("".join(f"#include <{name}>\n" for name in HEADERS))
    compiler, *flags = shlex.split(command.split(" -o ")[0])
    flags = [flag for flag in flags if not flag.startswith("-DEXPECTED_")]
    # Like clang-tidy, it then takes the standard library of the build's own compiler.
    flags += ["--no-default-config", "--sysroot=/", "-ccc-install-dir", str(Path(compiler).parent)]
    compiled = header.with_suffix(".pch")
    subprocess.run(
        ["clang-22", *flags, "-c", "-x", "c++-header", header, "-o", compiled], check=True
    )
    return compiled


def main() -> None:
    folders = [Path(name) for name in sys.argv[1:]]
    tidy = folders[0] / "tidy"
    tidy.mkdir(exist_ok=True)
    entries: dict[str, dict[str, str]] = {}
    precompiled: Path | None = None
    for folder in folders:
        for entry in json.loads((folder / "compile_commands.json").read_text()):
            if "cmake_pch" in entry["file"] or entry["file"] in entries:
                continue
            command = UNWANTED.sub("", entry["command"])
            if "/examples/" not in entry["file"]:
                command = re.sub(r"-I(\S*/src) ", r"-isystem \1 ", command)
            if folder == folders[0] and TAKES_THE_HEADER.search(command):
                precompiled = precompiled or precompile(command, tidy / "common.hpp")
                command += f" -include-pch {precompiled}"
            entries[entry["file"]] = {**entry, "command": command}
    (tidy / "compile_commands.json").write_text(json.dumps(list(entries.values())))
    print(*entries, sep="\n")


if __name__ == "__main__":
    main()
