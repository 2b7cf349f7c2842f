#!/usr/bin/python3
"""Awkward jobs, as real telescopes and catalogues give them, each against a tidy job of its size.

Every job goes through the command on one thread, and is verified against the reference. Prints
the ratio of the compute times, and what --explain estimates for the awkward job over what it takes.
Needs h5py and python-casacore, and 1 GB of free space in --folder.
"""

import argparse
import itertools
import json
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from casacore import tables

ROOT = Path(__file__).resolve().parent.parent
RA, DEC = 60.0, 20.0
SOUTH = -40.0
# MeerKAT's L band.
EVEN = 856e6 + 856e6 / 1023 * np.arange(1024)
Y27_BASELINES = 351

Job = Sequence[object]
Columns = dict[str, Any]


class Bench:
    """Makes files in one folder, and runs the program on them."""

    def __init__(self, program: Path, folder: Path) -> None:
        self.program = program
        self.folder = folder
        self.numbers = itertools.count()
        self.rng = np.random.default_rng(7)

    def path(self, extension: str) -> Path:
        return self.folder / f"{next(self.numbers)}.{extension}"

    def run(self, *words: object) -> dict[str, Any]:
        command = [str(it) for it in (self.program, *words, "--json")]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise SystemExit(done.stderr)
        summary: dict[str, Any] = json.loads(done.stdout)
        return summary

    def predict(self, job: Job, option: str) -> dict[str, Any]:
        return self.run("predict", *job, option, "--force", "--device=cpu", "--threads=1")

    def track(
        self, array: str, times: int, frequencies: np.ndarray, dec: float = DEC, ms: bool = False
    ) -> Path:
        """Six hours of an empty sky, on even channels that span the frequencies."""
        path, count = self.path("ms" if ms else "h5"), len(frequencies)
        options = {
            "output": path,
            "output-format": "ms" if ms else "uvh5",
            "array": array,
            "centre": f"{RA},{dec}",
            "hours": 6,
            "interval": 6 * 3600 / times,
            "channels": count,
            "frequency": (frequencies[0] + frequencies[-1]) / 2,
            "bandwidth": np.ptp(frequencies) * count / (count - 1),
            "correlations": "xx,yy" if ms else "i",
        }
        self.run("simulate", *(f"--{key}={value}" for key, value in options.items()))
        return path

    def edited(self, original: Path, **header: Any) -> Path:
        """A copy of a UVH5 file with other values in its header."""
        path = Path(shutil.copy(original, self.path("h5")))
        with h5py.File(path, "r+") as file:
            for key, value in header.items():
                file["Header"][key][...] = value
        return path

    def with_rows(self, original: Path, rows: np.ndarray) -> Path:
        """Some rows of a UVH5 file of zeros, in any order."""
        path = self.path("h5")
        with h5py.File(original) as old, h5py.File(path, "w") as new:
            old.copy("Header", new)
            for name, values in old["Header"].items():
                if getattr(values, "shape", ())[:1] == (old["Header/Nblts"][()],):
                    del new["Header"][name]
                    new["Header"][name] = values[()][rows]
            new["Header/Nblts"][...] = len(rows)
            for name, values in old["Data"].items():
                new[f"Data/{name}"] = np.zeros((len(rows), *values.shape[1:]), values.dtype)
        return path

    def scatter(self, count: int, degrees: float, dec: float = DEC) -> Columns:
        """Points within so many degrees either way, with Euclidean counts above 1 mJy."""
        east, north = self.rng.uniform(-degrees, degrees, (2, count))
        flux = np.minimum(1e-3 * (1 + self.rng.pareto(1.5, count)), 1)
        return {"Ra": RA + east / np.cos(np.radians(dec)), "Dec": dec + north, "I": flux}

    def model(self, sky: Columns, **more: Any) -> Path:
        """A source list. Positions are in degrees, and spectra are about 1.2 GHz."""
        columns: Columns = {"Type": "POINT", "ReferenceFrequency": 1.2e9} | sky | more
        forms = {"Ra": "{:.12f}deg", "Dec": "{:.12f}deg", "SpectralIndex": "[{}]"}
        lines = ["format = Name, " + ", ".join(columns)]
        for index, row in enumerate(zip(*np.broadcast_arrays(*columns.values()), strict=True)):
            cells = (forms.get(key, "{}").format(it) for key, it in zip(columns, row, strict=True))
            lines.append(f"s{index}, " + ", ".join(cells))
        path = self.path("skymodel")
        path.write_text("\n".join(lines) + "\n")
        return path


@dataclass
class Case:
    make: Callable[[Bench], tuple[Job, Job]]  # The awkward job and the tidy one.
    target: float


CASES: dict[str, Case] = {}


def case(target: float) -> Callable[[Callable[[Bench], tuple[Job, Job]]], None]:
    def register(make: Callable[[Bench], tuple[Job, Job]]) -> None:
        CASES[make.__name__.replace("_", "-")] = Case(make, target)

    return register


def one_source(bench: Bench, degrees_north: float) -> Path:
    return bench.model({"Ra": [RA + degrees_north / 2], "Dec": DEC + degrees_north, "I": 20.0})


@case(1.3)
def far_source_smeared(bench: Bench) -> tuple[Job, Job]:
    """As Cygnus A is to a LOFAR field."""
    track = bench.track("stations62", 8, np.linspace(130e6, 142e6, 256))
    tidy = [bench.edited(track, integration_time=8), bench.model(bench.scatter(3000, 2))]
    return [*tidy, one_source(bench, 45), "--time-smearing"], [*tidy, "--time-smearing"]


@case(1.3)
def far_source_grid(bench: Bench) -> tuple[Job, Job]:
    track = bench.track("y27", 250, np.linspace(1e9, 1.128e9, 64))
    tidy = [track, bench.model(bench.scatter(50_000, 0.2))]
    return [*tidy, one_source(bench, 1.8)], tidy


def l_band(bench: Bench) -> tuple[Path, Columns]:
    """Two integrations with 64 dishes, and 5000 sources."""
    track = bench.track("dishes64", 2, EVEN, SOUTH)
    even = bench.edited(track, freq_array=EVEN, channel_width=EVEN[1] - EVEN[0])
    return even, bench.scatter(5000, 0.75, SOUTH)


def on_channels(bench: Bench, frequencies: np.ndarray) -> tuple[Job, Job]:
    even, sky = l_band(bench)
    model = bench.model(sky)
    return [bench.edited(even, freq_array=frequencies), model], [even, model]


@case(1.3)
def steep_spectrum(bench: Bench) -> tuple[Job, Job]:
    even, sky = l_band(bench)
    usual = bench.rng.normal(-0.8, 0.3, 5000)
    steep = np.where(np.arange(5000) == 2500, -24, usual)
    return (
        [even, bench.model(sky, SpectralIndex=steep)],
        [even, bench.model(sky, SpectralIndex=usual)],
    )


@case(1.3)
def rounded_widths(bench: Bench) -> tuple[Job, Job]:
    """Each width is the difference of its channel's edges."""
    even, sky = l_band(bench)
    edges = EVEN[0] + (EVEN[1] - EVEN[0]) * (np.arange(len(EVEN) + 1) - 0.5)
    rest = [bench.model(sky), "--bandwidth-smearing"]
    return [bench.edited(even, channel_width=np.diff(edges)), *rest], [even, *rest]


@case(2.5)
def rounded_with_widths(bench: Bench) -> tuple[Job, Job]:
    """Frequencies that were stored in float, and widths that were then taken from them."""
    even, sky = l_band(bench)
    stored = EVEN.astype("f4").astype(float)
    rest = [bench.model(sky), "--bandwidth-smearing"]
    rounded = bench.edited(even, freq_array=stored, channel_width=np.gradient(stored))
    return [rounded, *rest], [even, *rest]


@case(2.5)
def rounded_frequencies(bench: Bench) -> tuple[Job, Job]:
    return on_channels(bench, np.rint(EVEN))


@case(2.5)
def float_frequencies(bench: Bench) -> tuple[Job, Job]:
    return on_channels(bench, EVEN.astype(np.float32))


@case(2.5)
def dropped_channels(bench: Bench) -> tuple[Job, Job]:
    kept = np.sort(bench.rng.permutation(1280)[:1024])
    return on_channels(bench, np.linspace(EVEN[0], EVEN[-1], 1280)[kept])


@case(2.5)
def window_gaps(bench: Bench) -> tuple[Job, Job]:
    """64 windows of 16 channels, whose gaps are not whole channels."""
    window, channel = np.divmod(np.arange(1024), 16)
    return on_channels(bench, EVEN[0] + 13.375e6 * window + 0.76e6 * channel)


def open_table(path: Path) -> tables.table:
    return tables.table(str(path), readonly=False, ack=False)


def repeat_rows(path: Path, rows: np.ndarray) -> None:
    """Replaces a table's rows with those listed, which may be more."""
    with open_table(path) as table:
        columns = {it: table.getcol(it) for it in table.colnames() if table.iscelldefined(it, 0)}
        table.addrows(len(rows) - table.nrows())
        for name, values in columns.items():
            table.putcol(name, np.asarray(values)[rows])


def put_column(path: Path, name: str, values: np.ndarray) -> None:
    with open_table(path) as table:
        table.putcol(name, values)


@case(2)
def interleaved_windows(bench: Bench) -> tuple[Job, Job]:
    """As the VLA writes them: at each time, all the baselines in one window and then the next."""
    times, windows = 10, np.linspace(1e9, 1.5e9, 2048).reshape(32, 64)
    path = bench.track("y27", times, windows[0], ms=True)
    time, window, baseline = np.indices((times, 32, Y27_BASELINES), "i4").reshape(3, -1)
    repeat_rows(path, time * Y27_BASELINES + baseline)
    put_column(path, "DATA_DESC_ID", window)
    for subtable, name, values in [
        ("SPECTRAL_WINDOW", "CHAN_FREQ", windows),
        ("DATA_DESCRIPTION", "SPECTRAL_WINDOW_ID", np.arange(32, dtype="i4")),
    ]:
        repeat_rows(path / subtable, np.zeros(32, int))
        put_column(path / subtable, name, values)
    model = bench.model(bench.scatter(100_000, 0.05))
    return [path, model], [bench.track("y27", times, windows.ravel(), ms=True), model]


@case(3)
def mosaic(bench: Bench) -> tuple[Job, Job]:
    """Ten by ten fields, with one integration on each."""
    one, many = (bench.track("y27", 100, np.linspace(1e9, 1.1e9, 16), ms=True) for _ in range(2))
    steps = np.indices((10, 10)).reshape(2, 100).T - 4.5
    repeat_rows(many / "FIELD", np.zeros(100, int))
    put_column(many / "FIELD", "PHASE_DIR", np.radians([RA, DEC] + 0.04 * steps)[:, None])
    put_column(many, "FIELD_ID", np.arange(100, dtype="i4").repeat(Y27_BASELINES))
    indices = bench.rng.normal(-0.8, 0.3, 20_000)
    model = bench.model(bench.scatter(20_000, 0.2), SpectralIndex=indices)
    return [many, model, "--field=all"], [one, model]


def drift_scan(bench: Bench, array: str, times: int, baselines: np.ndarray, channels: int) -> Path:
    """Unprojected rows in the order of time. There must be as many baselines as the array has."""
    track = bench.track(array, times, np.linspace(100e6, 120e6, channels))
    path = bench.edited(track, uvw_array=np.tile(baselines, (times, 1)))
    with h5py.File(path, "r+") as file:
        (centre,) = file["Header/phase_center_catalog"].values()
        for key, value in {"cat_type": b"unprojected", "cat_frame": b"altaz"}.items():
            del centre[key]
            centre[key] = np.bytes_(value)
    return path


def whole_sky(bench: Bench) -> Path:
    ra, height, flux = bench.rng.random((3, 20_000))
    return bench.model({"Ra": 360 * ra, "Dec": np.degrees(np.arcsin(2 * height - 1)), "I": flux})


@case(1.5)
def baseline_order(bench: Bench) -> tuple[Job, Job]:
    times = 48
    baselines = bench.rng.normal(0, [80, 80, 1], (Y27_BASELINES, 3))
    by_time = drift_scan(bench, "y27", times, baselines, 1024)
    order = np.arange(times * Y27_BASELINES).reshape(times, -1).T.ravel()
    model = whole_sky(bench)
    return [bench.with_rows(by_time, order), model], [by_time, model]


@case(1.5)
def redundant_baselines(bench: Bench) -> tuple[Job, Job]:
    """Eight rows of eight antennas, against only those of their baselines that differ."""
    times = 16
    antennas = 14.0 * np.indices((8, 8, 1)).reshape(3, -1).T
    first, second = np.triu_indices(len(antennas), 1)
    baselines = antennas[second] - antennas[first]
    every = drift_scan(bench, "dishes64", times, baselines, 256)
    distinct = np.unique(baselines, axis=0, return_index=True)[1]
    rows = (len(baselines) * np.arange(times)[:, None] + distinct).ravel()
    model = whole_sky(bench)
    return [every, model], [bench.with_rows(every, rows), model]


@case(1.3)
def large_rotation_measures(bench: Bench) -> tuple[Job, Job]:
    """One source in a hundred has one of several hundred."""
    even, sky = l_band(bench)
    sky |= {"PolarizedFraction": 0.1, "PolarizationAngle": bench.rng.uniform(0, np.pi, 5000)}
    measures = np.where(np.arange(5000) % 100 == 0, bench.rng.uniform(200, 800, 5000), 0)
    stokes_q = bench.edited(even, polarization_array=2)
    return (
        [stokes_q, bench.model(sky, RotationMeasure=measures)],
        [stokes_q, bench.model(sky, RotationMeasure=0)],
    )


@case(2.5)
def every_gaussian_differs(bench: Bench) -> tuple[Job, Job]:
    """As a source finder fits them."""
    track = bench.track("y27", 100, np.linspace(1e9, 1.128e9, 64))
    sky = bench.scatter(20_000, 0.2) | {"Type": "GAUSSIAN"}
    major = bench.rng.lognormal(np.log(5), 0.5, 20_000)
    fitted = {
        "MajorAxis": major,
        "MinorAxis": major * bench.rng.uniform(0.3, 1, 20_000),
        "Orientation": bench.rng.uniform(0, 180, 20_000),
    }
    alike = bench.model(sky, MajorAxis=5, MinorAxis=3, Orientation=30)
    return [track, bench.model(sky, **fitted)], [track, alike]


def measure(bench: Bench, name: str, turns: int) -> str:
    """A row of the table."""
    jobs = CASES[name].make(bench)
    seconds = [
        [bench.predict(job, "--verify=2")["seconds_compute"] for job in jobs] for _ in range(turns)
    ]
    awkward, tidy = np.min(seconds, axis=0)
    estimate = bench.predict(jobs[0], "--explain")["seconds_estimated"]
    figures = [awkward, tidy, awkward / tidy, CASES[name].target, estimate / awkward]
    return f"| `{name}` | " + " | ".join(f"{it:.3g}" for it in figures) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help="default: all of " + ", ".join(CASES))
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/skymodel")
    parser.add_argument("--folder", type=Path, help="default: TMPDIR")
    parser.add_argument("--turns", type=int, default=2, help="of which the best counts")
    args = parser.parse_args()
    if unknown := set(args.cases) - set(CASES):
        parser.error("there is no case " + ", ".join(sorted(unknown)))

    print("| Case | Awkward, s | Tidy, s | Ratio | Target | Estimate over time |\n|-|-|-|-|-|-|")
    for name in args.cases or CASES:
        with tempfile.TemporaryDirectory(dir=args.folder) as folder:
            print(measure(Bench(args.program, Path(folder)), name, args.turns), flush=True)


if __name__ == "__main__":
    main()
