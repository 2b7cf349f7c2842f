#!/usr/bin/python3
"""A Measurement Set's speed against a plain copy of its column, and its peak memory.

Needs python-casacore, and about three times --gigabytes of free space in --folder.
"""

import argparse
import json
import math
import os
import shutil
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from casacore import tables
from files import ROOT, Run, run

CHANNELS = 512
PRODUCTS = 4
BASELINES = 351
FLUXES = [1 / k for k in range(1, 9)]
OFFSETS = [(0.1 * math.sin(k), 0.1 * math.cos(k)) for k in range(1, 9)]
# 1 MiB, as CASA and DP3 choose.
TILE = (PRODUCTS, CHANNELS, 64)
ROWS_AT_ONCE = 1024


@dataclass
class Layout:
    name: str
    windows: int
    rows_together: int
    weight_spectrum: bool


LAYOUTS = [
    Layout("one window", 1, BASELINES, weight_spectrum=False),
    Layout("one window, with WEIGHT_SPECTRUM", 1, BASELINES, weight_spectrum=True),
    Layout("4 windows that alternate by row", 4, 1, weight_spectrum=False),
]


def add_tiled(table: tables.table, column: str, kind: str, tile: tuple[int, ...] = TILE) -> None:
    description = tables.makearrcoldesc(column, None, ndim=2, valuetype=kind)
    shape = {"DEFAULTTILESHAPE": np.array(tile, "i4")}
    table.addcols(description, {"TYPE": "TiledShapeStMan", "NAME": column, "SPEC": shape})


def frequencies_of(window: int) -> np.ndarray:
    return 1e9 + 1e5 * (window * CHANNELS + np.arange(CHANNELS))


def create(path: Path, layout: Layout, rows: int) -> None:
    rng = np.random.default_rng(1)
    shape = (ROWS_AT_ONCE, CHANNELS, PRODUCTS)
    cubes = {
        "DATA": ("complex", (rng.normal(size=(*shape, 2)) @ [1, 1j]).astype("c8")),
        "FLAG": ("boolean", rng.random(shape) < 0.1),
    }
    if layout.weight_spectrum:
        cubes["WEIGHT_SPECTRUM"] = ("float", np.ones(shape, "f4"))
    with tables.default_ms(str(path)) as table:
        table.removecols("FLAG")
        table.addrows(rows)
        table.putcol("UVW", rng.uniform(-2e3, 2e3, (rows, 3)))
        table.putcol("ANTENNA2", np.ones(rows, "i4"))
        table.putcol("WEIGHT", np.ones((rows, PRODUCTS), "f4"))
        windows = np.arange(rows, dtype="i4") // layout.rows_together % layout.windows
        table.putcol("DATA_DESC_ID", windows)
        for column, (kind, values) in cubes.items():
            add_tiled(table, column, kind)
            for first in range(0, rows, ROWS_AT_ONCE):
                table.putcol(column, values, first, ROWS_AT_ONCE)

    subtables = {
        "DATA_DESCRIPTION": ("SPECTRAL_WINDOW_ID", np.arange(layout.windows, dtype="i4")),
        "SPECTRAL_WINDOW": ("CHAN_FREQ", np.array([*map(frequencies_of, range(layout.windows))])),
        "POLARIZATION": ("CORR_TYPE", np.array([[9, 10, 11, 12]], "i4")),
        "FIELD": ("PHASE_DIR", np.array([[[1.0, 0.5]]])),
    }
    for name, (column, values) in subtables.items():
        with tables.table(str(path / name), readonly=False, ack=False) as table:
            table.addrows(len(values))
            table.putcol(column, values)


def remove_column(path: Path, column: str) -> None:
    with tables.table(str(path), readonly=False, ack=False) as table:
        table.removecols(column)


def copy(path: Path) -> float:
    """Through one reused buffer, and without Python's start-up."""
    buffer = np.empty((ROWS_AT_ONCE, CHANNELS, PRODUCTS), "c8")
    os.sync()
    start = time.perf_counter()
    with tables.table(str(path), readonly=False, ack=False, lockoptions="permanent") as table:
        add_tiled(table, "COPY", "complex")
        for first in range(0, table.nrows(), ROWS_AT_ONCE):
            table.getcolnp("DATA", buffer, first, ROWS_AT_ONCE)
            table.putcol("COPY", buffer, first, ROWS_AT_ONCE)
    os.sync()
    seconds = time.perf_counter() - start
    remove_column(path, "COPY")
    return seconds


def check(path: Path) -> None:
    l, m = np.radians(OFFSETS).T
    with tables.table(str(path), ack=False) as table:
        for row in range(0, table.nrows(), 997):
            metres = table.getcell("UVW", row) @ [l, m, np.sqrt(1 - l * l - m * m) - 1]
            waves = np.outer(frequencies_of(table.getcell("DATA_DESC_ID", row)), metres) / 299792458
            model = np.outer(np.exp(2j * np.pi * waves) @ FLUXES, [1, 0, 0, 1])
            error = abs(table.getcell("DATA", row) - model - table.getcell("RESIDUAL_DATA", row))
            if not error.max() < 1e-5:
                raise SystemExit(f"wrong answer: row {row} is off by {error.max()}")


def subtract(program: Path, path: Path, model: Path, *options: str) -> Run:
    result = run([program, "subtract", path, model, "--device", "cpu", "--json", *options])
    check(path)
    remove_column(path, "RESIDUAL_DATA")
    return result


def compute_seconds(program: Path, path: Path, model: Path, threads: int) -> float:
    summary = json.loads(subtract(program, path, model, f"--threads={threads}").output)
    return float(summary["seconds_compute"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/skymodel")
    parser.add_argument("--folder", type=Path, default=ROOT / "build")
    parser.add_argument("--gigabytes", type=float, default=1, help="of the column")
    args = parser.parse_args()
    tenth = ROWS_AT_ONCE * math.ceil(
        args.gigabytes * 1e8 / (8 * CHANNELS * PRODUCTS * ROWS_AT_ONCE)
    )

    with tempfile.TemporaryDirectory(dir=args.folder) as folder:
        path, model = Path(folder, "obs.ms"), Path(folder, "model.cc")
        np.savetxt(model, np.column_stack([FLUXES, OFFSETS]))
        for layout in LAYOUTS:
            create(path, layout, tenth)
            small = subtract(args.program, path, model)
            shutil.rmtree(path)
            create(path, layout, 10 * tenth)
            pairs = [(copy(path), subtract(args.program, path, model)) for _ in range(3)]
            turns = [
                [compute_seconds(args.program, path, model, n) for n in (1, 2)] for _ in range(3)
            ]
            one, two = np.min(turns, axis=0)
            shutil.rmtree(path)
            plain = min(seconds for seconds, _ in pairs)
            large = min((ours for _, ours in pairs), key=lambda it: it.seconds)

            print(f"{layout.name}, {80 * tenth * CHANNELS * PRODUCTS / 1e9:.2f} GB")
            print(
                f"  subtract {large.seconds:.2f} s, copy {plain:.2f} s: "
                f"{plain / large.seconds:.2f} of the copy's speed"
            )
            print(f"  compute {one:.4f} s on one thread, {two:.4f} s on two: {one / two:.2f}x")
            print(
                f"  memory: {small.peak_mib:.0f} MiB, and {large.peak_mib:.0f} MiB with ten times "
                f"the rows: {large.peak_mib / small.peak_mib:.2f}x"
            )


if __name__ == "__main__":
    main()
