#!/usr/bin/python3
"""Each method's share of one core's peak. Valgrind counts its arithmetic, and a plain run times it.

It needs x86-64 and a quarter of an hour. Valgrind has no AVX-512, so it counts the AVX2 kernels.
"""

import argparse
import re
import subprocess
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CASES = [
    ("memo", 1024, "direct", 500),
    ("memo", 64, "factored", 10_000),
    ("memo", 1024, "factored", 2000),
    ("memo", 8192, "delay", 10_000),
    ("memo", 65_536, "grid", 10_000),
]
ARITHMETIC = re.compile(
    r"^ *(\w+):\t+v?(fn?m(?:add|sub)\w*|add|sub|addsub|mul|div|sqrt|round)([ps])([sd]) (.*)",
    re.MULTILINE,
)


def output_of(*command: object) -> str:
    return subprocess.check_output(list(map(str, command)), text=True)


@cache
def operations_in(binary: str) -> dict[int, int]:
    """By address. One in double counts as two in float, whose room it takes."""
    listing = output_of("objdump", "--disassemble", "--no-show-raw-insn", binary)
    operations = {}
    for address, name, packing, precision, operands in ARITHMETIC.findall(listing):
        vector = 8 if "%ymm" in operands else 4
        scalar = 2 if precision == "d" else 1
        fused = 2 if name.startswith("f") else 1
        operations[int(address, 16)] = fused * (vector if packing == "p" else scalar)
    return operations


def count_operations(command: list[object]) -> int:
    options = "--quiet --tool=callgrind --dump-instr=yes --dump-line=no --compress-pos=no"
    options += " --compress-strings=no --toggle-collect=*::counted(*"
    with tempfile.NamedTemporaryFile("r") as profile:
        output_of("valgrind", *options.split(), f"--callgrind-out-file={profile.name}", *command)
        # The line after a call has the callee's costs again.
        lines = re.sub(r"\ncalls=.*\n.*", "", profile.read()).splitlines()
    executions: Counter[tuple[str, int]] = Counter()
    for line in lines:
        if line.startswith("ob="):
            binary = line.removeprefix("ob=")
        elif line.startswith("0x") and binary != "???":
            address, times = line.split()
            executions[binary, int(address, 16)] += int(times)
    return sum(times * operations_in(it).get(at, 0) for (it, at), times in executions.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=ROOT / "build/bin")
    programs = parser.parse_args().bin
    peak = float(output_of(programs / "bench-fma-rate"))
    print(f"The core's peak is {peak / 1e9:.0f} GFLOP/s.\n")
    print("| Method | Workload | Rows | GFLOP | s | Share of the peak |\n|-|-|-|-|-|-|")
    rounds = [[float(output_of(programs / "bench-once", *it)) for it in CASES] for _ in range(7)]
    for case, times in zip(CASES, zip(*rounds, strict=True), strict=True):
        workload, components, method, rows = case
        seconds, operations = min(times), count_operations([programs / "bench-once", *case])
        figures = f"{operations / 1e9:.3g} | {seconds:.3g} | {operations / seconds / peak:.0%}"
        print(f"| `{method}` | `{workload}`, {components:,} | {rows:,} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
