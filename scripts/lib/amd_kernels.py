# SPDX-License-Identifier: BSD-3-Clause
"""Lists what each of Sumac's kernels uses, from the AMD GPU assembly on standard input."""

from __future__ import annotations

import argparse
import re
import subprocess
import sys
from dataclasses import dataclass


@dataclass(frozen=True)
class Kernel:
    name: str
    vector_registers: int
    vector_spills: int
    scalar_spills: int
    private_bytes: int
    static_shared_bytes: int


def kernels_in(assembly: str) -> list[Kernel]:
    """Those of Sumac's own launcher, from the metadata that ends the assembly."""
    kernels = []
    metadata = assembly.partition("amdhsa.kernels:")[2].partition("amdhsa.target:")[0]
    for entry in metadata.split("\n  - ")[1:]:
        fields = dict(re.findall(r"^    \.(\w+): +(\S+)$", entry, re.MULTILINE))
        name = subprocess.check_output(["c++filt", "--no-recurse-limit", fields["name"]], text=True)
        if own := re.search(r"gpu_kernel\w*<(.*)", re.sub(r"\w+::|(\(\w+\))(?=\d)", "", name)):
            kernels.append(
                Kernel(
                    own[1][:150],
                    int(fields["vgpr_count"]),
                    int(fields["vgpr_spill_count"]),
                    int(fields["sgpr_spill_count"]),
                    int(fields["private_segment_fixed_size"]),
                    int(fields["group_segment_fixed_size"]),
                )
            )
    return kernels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-spills", action="store_true", help="fail if a kernel spills")
    arguments = parser.parse_args()
    assembly = sys.stdin.read()
    kernels = kernels_in(assembly)
    if not kernels:
        sys.exit("the assembly has none of Sumac's kernels")
    print(*re.findall(r"amdhsa\.target: +\S*(gfx\w+)", assembly))
    print("  VGPRs  spilled  SGPRs spilled  private bytes  shared bytes  kernel")
    for k in kernels:
        print(
            f"{k.vector_registers:7}{k.vector_spills:9}{k.scalar_spills:15}"
            f"{k.private_bytes:15}{k.static_shared_bytes:14}  {k.name}"
        )
    if arguments.no_spills and any(k.vector_spills + k.scalar_spills > 0 for k in kernels):
        sys.exit("a kernel spills registers")


if __name__ == "__main__":
    main()
