#!/usr/bin/python3
"""File-to-file speed against cp, and peak memory against the number of rows.

Needs h5py, and about three times --gigabytes of free space in --folder.
"""

import argparse
import json
import math
import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import h5py

ROOT = Path(__file__).resolve().parent.parent
BASELINES = 351
NOISE = 0.01


@dataclass
class Layout:
    name: str
    channels: int
    correlations: str
    chunked: bool

    @property
    def row_bytes(self) -> int:
        return 8 * self.channels * len(self.correlations.split(","))


LAYOUTS = [
    Layout("contiguous, 512 x 1", 512, "i", chunked=False),
    Layout("pyuvdata's chunks, 512 x 4", 512, "xx,yy,xy,yx", chunked=True),
]


@dataclass
class Run:
    seconds: float
    peak_mib: float
    output: str


def run(command: Sequence[object]) -> Run:
    """Times a command together with the sync that puts its output on the disk."""
    os.sync()
    start = time.perf_counter()
    # GNU time, because a child of this process would start with this process's peak.
    done = subprocess.run(
        ["time", "--format=%M", *map(str, command)], check=True, capture_output=True, text=True
    )
    os.sync()
    return Run(time.perf_counter() - start, int(done.stderr.split()[-1]) / 1024, done.stdout)


def store_as_pyuvdata_would(source: Path, target: Path, chunked: bool) -> None:
    """h5py chooses the chunks, and the flags and weights are compressed with LZF."""
    with h5py.File(source) as old, h5py.File(target, "w") as new:
        old.copy("Header", new)
        for name, values in old["Data"].items():
            lzf = None if name == "visdata" else "lzf"
            copy = new.create_dataset(
                f"Data/{name}", values.shape, values.dtype, chunks=chunked or None, compression=lzf
            )
            step = copy.chunks[0] if copy.chunks else 4096
            for first in range(0, len(values), step):
                copy[first : first + step] = values[first : first + step]


class Bench:
    def __init__(self, program: Path, folder: Path) -> None:
        self.program = program
        self.vis = folder / "vis.h5"
        self.out = folder / "out.h5"
        self.model = folder / "model.cc"
        rows = (f"{1 / k} {0.1 * math.sin(k)} {0.1 * math.cos(k)}\n" for k in range(1, 9))
        self.model.write_text("".join(rows))

    def simulate(self, layout: Layout, times: int) -> None:
        shape = f"--channels {layout.channels} --correlations {layout.correlations}"
        track = f"--hours 4 --interval {4 * 3600 / times} --noise {NOISE}"
        command = [self.program, "simulate", "-o", self.out, "--model", self.model]
        run([*command, *shape.split(), *track.split()])
        store_as_pyuvdata_would(self.out, self.vis, layout.chunked)
        self.out.unlink()

    def copy(self) -> Run:
        result = run(["cp", "--reflink=never", self.vis, self.out])
        self.out.unlink()
        return result

    def subtract(self, *options: str) -> Run:
        command = [self.program, "subtract", self.vis, self.model, "-o", self.out]
        result = run([*command, "--device", "cpu", "--json", *options])
        with h5py.File(self.out) as file:
            written = math.sqrt((abs(file["Data/visdata"][-64:]) ** 2).mean())
        self.out.unlink()
        for rms in (json.loads(result.output)["rms_after"], written):
            if not math.isclose(rms, math.sqrt(2) * NOISE, rel_tol=0.02):
                raise SystemExit(f"wrong answer: the residual's rms is {rms}")
        return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/skymodel")
    parser.add_argument("--folder", type=Path, default=ROOT / "build")
    parser.add_argument("--gigabytes", type=float, default=2)
    args = parser.parse_args()

    with tempfile.TemporaryDirectory(dir=args.folder) as folder:
        bench = Bench(args.program, Path(folder))
        for layout in LAYOUTS:
            tenth = math.ceil(args.gigabytes * 1e8 / (layout.row_bytes * BASELINES))
            bench.simulate(layout, tenth)
            small, small_capped = bench.subtract(), bench.subtract("--memory", "64M")
            bench.simulate(layout, 10 * tenth)
            capped = bench.subtract("--memory", "64M")
            pairs = [(bench.copy(), bench.subtract()) for _ in range(3)]
            copy, large = (
                min(runs, key=lambda it: it.seconds) for runs in zip(*pairs, strict=True)
            )

            print(f"{layout.name}, {bench.vis.stat().st_size / 1e9:.2f} GB")
            print(
                f"  subtract {large.seconds:.2f} s, cp {copy.seconds:.2f} s: "
                f"{large.seconds / copy.seconds:.2f}x"
            )
            for label, few, many in (("default", small, large), ("64M", small_capped, capped)):
                print(
                    f"  memory {label}: {few.peak_mib:.0f} MiB, and {many.peak_mib:.0f} MiB with "
                    f"ten times the rows: {many.peak_mib / few.peak_mib:.2f}x"
                )


if __name__ == "__main__":
    main()
