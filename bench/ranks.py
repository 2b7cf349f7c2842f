#!/usr/bin/python3
"""skymodel-mpi against skymodel, the ways to distribute an FFT, and a projection to 1024 ranks.

Every rank has one thread. --folder needs 1 GB for each rank, and every rank must see it.
"""

import argparse
import json
import math
import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from loggp import Job, Network

ROOT = Path(__file__).resolve().parent.parent
NOISE = 0.01
# The workload `hi`, which has ten times.
HI = f"--array dishes64 --centre {math.degrees(1)},-35 --channels 768 --hours 8 --noise {NOISE}"
HI += " --frequency 1340.1515MHz --bandwidth 160.512MHz"
ROWS = 20_160
VISIBILITY_BYTES = ROWS * 768 * 2 * 8
# Naming the transport spares a search for network cards.
ON_ONE_NODE = "mpirun --use-hwthread-cpus --bind-to hwthread --mca pml ob1 --mca btl self,vader"
PROJECTED = (1, 4, 16, 64, 256, 1024)


def output_of(*command: object) -> str:
    return subprocess.check_output(list(map(str, command)), text=True, stdin=subprocess.DEVNULL)


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str | float]]) -> None:
    print(f"\n{title}\n\n| {' | '.join(header)} |\n{'|-' * len(header)}|")
    for row in rows:
        cells = (f"{float(f'{it:.3g}'):g}" if isinstance(it, float) else str(it) for it in row)
        print(f"| {' | '.join(cells)} |", flush=True)


@dataclass(order=True)
class Run:
    wall: float  # With the start of the processes.
    inside: float  # As the summary gives it.


class Bench:
    def __init__(self, args: argparse.Namespace, folder: Path) -> None:
        self.args = args
        self.folder = folder
        self.model = folder / "sky.txt"
        self.model.write_text(output_of(args.bin / "bench-ranks", "sky", args.components))

    def on_ranks(self, ranks: int, program: str) -> list[object]:
        return [*shlex.split(self.args.launcher), "-n", ranks, self.args.bin / program]

    def probe(self, ranks: int, *words: object) -> Any:
        return json.loads(output_of(*self.on_ranks(ranks, "bench-ranks"), *words))

    def observation(self, factor: int) -> Path:
        """With that many times the rows of `hi`."""
        path = self.folder / f"vis-{factor}.h5"
        if not path.exists():
            words = [*HI.split(), "--interval", 2880 / factor, "--model", self.model, "-o", path]
            output_of(self.args.bin / "skymodel", "simulate", *words)
        return path

    def subtract(self, ranks: int, factor: int = 1, *options: str) -> Run:
        """No ranks means the serial program, which is kept to one core as a rank is."""
        alone = ["taskset", "-c", min(os.sched_getaffinity(0)), self.args.bin / "skymodel"]
        output = self.folder / "out.h5"
        words = ["subtract", self.observation(factor), self.model, "-o", output, *options]
        words += ["--device=cpu", "--threads=1", "--json"]
        os.sync()
        start = time.perf_counter()
        text = output_of(*(self.on_ranks(ranks, "skymodel-mpi") if ranks else alone), *words)
        summary, wall = json.loads(text), time.perf_counter() - start
        if "--explain" not in options:
            output.unlink()
            if not math.isclose(summary["rms_after"], math.sqrt(2) * NOISE, rel_tol=0.01):
                raise SystemExit(f"wrong answer: the residual's rms is {summary['rms_after']}")
        return Run(wall, summary["seconds_total"])

    def best_runs(self, cases: Sequence[tuple[int, int]]) -> dict[tuple[int, int], Run]:
        """By ranks and factor. The cases take turns, so that a slow spell falls on all."""
        rounds = [[self.subtract(*case) for case in cases] for _ in range(self.args.repeats)]
        return dict(zip(cases, map(min, zip(*rounds, strict=True)), strict=True))

    def copy_rate(self) -> float:
        """Bytes of a file, read and written, in a second."""
        source, target = self.observation(1), self.folder / "copy"
        seconds = []
        for _ in range(self.args.repeats):
            os.sync()
            output_of("dd", f"if={source}", "iflag=nocache", "count=0", "status=none")
            start = time.perf_counter()
            output_of("dd", f"if={source}", f"of={target}", "bs=8M", "conv=fsync", "status=none")
            seconds.append(time.perf_counter() - start)
            target.unlink()
        return source.stat().st_size / min(seconds)


def measure_network(bench: Bench, counts: Sequence[int]) -> Network:
    ping_pong = bench.probe(counts[-1], "ping-pong")
    net = Network.fit(**ping_pong)
    fitted = [1e9 * it for it in (net.latency, net.overhead, net.gap, net.per_byte)]
    table("LogGP, from ping-pong", ["L, ns", "o, ns", "g, ns", "G, ns a byte"], [fitted])

    rows: list[Sequence[str | float]] = [
        ("ping-pong", 2, size, 1e6 * seconds, 1e6 * net.messages(1, size))
        for size, seconds in ping_pong["one_way"][::3]
    ]
    for ranks in counts[1:]:
        for size, broadcast, exchange in bench.probe(ranks, "collectives")["rows"]:
            rows += [
                ("broadcast", ranks, size, 1e6 * broadcast, 1e6 * net.broadcast(ranks, size)),
                ("all-to-all", ranks, size, 1e6 * exchange, 1e6 * net.all_to_all(ranks, size)),
            ]
    table("Messages", ["Pattern", "Ranks", "Bytes", "Measured, µs", "LogGP, µs"], rows)
    return net


def compare_transforms(bench: Bench, counts: Sequence[int], net: Network) -> None:
    side = bench.args.side
    times = {ranks: bench.probe(ranks, "transforms", side, 2 * counts[-1]) for ranks in counts}
    table(
        f"Milliseconds for each plane of {side}² complex floats",
        ["Way", "Ranks", "Measured", "LogGP"],
        (
            (way, ranks, 1e3 * it[way], 1e3 * net.transform(way, ranks, 8 * side**2, alone))
            for way, alone in times[1].items()
            for ranks, it in times.items()
        ),
    )
    large = 65536
    growth = (large / side) ** 2 * math.log(large, side)
    table(
        f"PROJECTION: seconds for each plane of {large}², which is 32 GiB, by ranks",
        ["Way", *map(str, PROJECTED)],
        (
            (way, *(net.transform(way, ranks, 8 * large**2, growth * alone) for ranks in PROJECTED))
            for way, alone in times[1].items()
        ),
    )


def measure_scaling(bench: Bench, counts: Sequence[int], net: Network) -> tuple[Job, float]:
    strong = [(ranks, 1) for ranks in counts]
    weak = [(ranks, ranks) for ranks in counts]
    runs = bench.best_runs([(0, 1), *strong, *weak[1:]])
    setup = bench.subtract(1, 1, "--explain").inside
    model_bytes, data_bytes = (path.stat().st_size for path in (bench.model, bench.observation(1)))
    rate = bench.copy_rate()
    copy_alone = (data_bytes - VISIBILITY_BYTES) / rate
    job = Job(setup, runs[1, 1].inside - setup, model_bytes, data_bytes, copy_alone)

    print(f"\nskymodel takes {runs[0, 1].wall:.3g} s. The disk copies {rate / 1e6:.0f} MB/s.")
    for title, cases in (("Strong scaling", strong), ("Weak scaling", weak)):
        table(
            f"{title} on `hi`, with {bench.args.components} components",
            ["Ranks", "Rows", "s", "Over skymodel", "Over one rank", "After start-up, s", "Model"],
            (
                (
                    ranks,
                    ROWS * factor,
                    (run := runs[ranks, factor]).wall,
                    factor * runs[0, 1].wall / run.wall,
                    factor * runs[1, 1].wall / run.wall,
                    run.inside,
                    job.times(factor).seconds(ranks, net, rate),
                )
                for ranks, factor in cases
            ),
        )
    return job, rate


def project(job: Job, net: Network, rate: float) -> None:
    job = job.times(1e12 / job.data_bytes)
    table(
        "PROJECTION: seconds for 1 TB of the same, by ranks and by the disk's rate",
        ["Copy rate, GB/s", *map(str, PROJECTED), "Ranks that fill it"],
        (
            (it / 1e9, *(job.seconds(ranks, net, it) for ranks in PROJECTED), job.ranks_to_fill(it))
            for it in (rate, 1e10, 1e11)
        ),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=ROOT / "build/bin")
    parser.add_argument("--folder", type=Path, default=ROOT / "build")
    parser.add_argument("--launcher", default=ON_ONE_NODE)
    parser.add_argument("--ranks", type=int, default=len(os.sched_getaffinity(0)), help="the most")
    parser.add_argument("--components", type=int, default=20_000)
    parser.add_argument("--side", type=int, default=4096, help="of the FFT's planes")
    parser.add_argument("--repeats", type=int, default=7)
    args = parser.parse_args()
    if args.ranks < 2:
        parser.error("this needs at least two ranks")
    counts = [2**power for power in range(args.ranks.bit_length())]

    with tempfile.TemporaryDirectory(dir=args.folder) as folder:
        bench = Bench(args, Path(folder))
        net = measure_network(bench, counts)
        compare_transforms(bench, counts, net)
        job, rate = measure_scaling(bench, counts, net)
        project(job, net, rate)


if __name__ == "__main__":
    main()
