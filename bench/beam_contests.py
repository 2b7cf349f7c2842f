"""Each job with a beam, the checks of its answer, and its row of the table."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path

import beam_peers as peers
import beam_workloads as workloads
import h5py
import numpy as np
from agreement import read
from files import run
from peer_workloads import HI, Sky, hi_sky

HEADINGS = "Job|Against|Other, s|Ours, s|Ratio|Target|Our error|Difference|The other ran on"
MEMORY_MIB = 64


@dataclass
class Timing:
    seconds: float = math.inf
    compute: float = math.inf
    peak_mib: float = 0
    error: float = math.nan


@dataclass
class Job:
    """One of our commands."""

    program: Path
    vis: Path
    model: Path
    options: Sequence[object] = ()

    def predict(self, *more: str) -> Timing:
        command = [self.program, "predict", self.vis, self.model, *self.options, *more]
        done = run([*command, "--force", "--json", "--device=cpu", "--threads=1"])
        summary = json.loads(done.output)
        error = summary.get("verify_error", math.nan)
        return Timing(done.seconds, summary["seconds_compute"], done.peak_mib, error)

    def visibilities(self) -> np.ndarray:
        if self.vis.is_dir():
            return read(self.vis, "MODEL_DATA")
        with h5py.File(self.vis.with_suffix(".model.h5")) as file:
            return np.asarray(file["Data/visdata"])


def race(rounds: int, *jobs: Job) -> list[Timing]:
    """Each one's best times, in turns. A first run is checked against the reference, and the timed
    ones have to repeat its answer."""
    best, answers = [], []
    for job in jobs:
        best.append(Timing(error=job.predict("--verify=8").error))
        answers.append(job.visibilities()[::97].copy())
    for _ in range(rounds):
        for job, least, answer in zip(jobs, best, answers, strict=True):
            timing = job.predict()
            if not np.array_equal(job.visibilities()[::97], answer):
                raise SystemExit(f"wrong answer: {job} differs from its verified run")
            least.seconds = min(least.seconds, timing.seconds)
            least.compute = min(least.compute, timing.compute)
            least.peak_mib = max(least.peak_mib, timing.peak_mib)
    return best


def difference(ours: np.ndarray, theirs: np.ndarray, limit: float) -> float:
    """The limit allows for another program's astrometry and interpolation."""
    found = float(np.linalg.norm(ours - theirs) / np.linalg.norm(theirs))
    if not found < limit:
        raise SystemExit(f"wrong answer: the programs differ by {found}")
    return found


def print_row(
    names: tuple[str, str],
    theirs: float,
    ours: float,
    target: str,
    errors: tuple[float, float],
    sample: str = "all",
) -> None:
    ratio = ours / theirs if target.startswith("at most") else theirs / ours
    figures = [f"{float(f'{it:.3g}'):g}" for it in (theirs, ours, ratio)]
    small = ["" if math.isnan(it) else f"{it:.1e}".replace("e-0", "e-") for it in errors]
    print("|", " | ".join([*names, *figures, target, *small, sample]), "|", flush=True)


class BeamContests:
    def __init__(self, program: Path, data: Path, folder: Path, rounds: int, quick: bool) -> None:
        self.program = program
        self.data = data
        self.folder = folder
        self.rounds = rounds
        self.quick = quick
        self.coefficients = data / "stations/coefficients"
        self.lofar_beam = ["--beam=lofar", f"--beam-data={self.coefficients}"]
        self.track = replace(HI, times=2, frequencies=HI.frequencies[::48]) if quick else HI

    def size(self, count: int) -> int:
        return count // 100 if self.quick else count

    def hi_job(self, products: str, sky: Sky) -> Job:
        vis = workloads.write_hi(self.program, self.folder / "hi.ms", products, self.track)
        return Job(self.program, vis, workloads.write_hi_model(self.folder / "hi.txt", sky))

    def lofar_job(self, count: int) -> Job:
        vis = workloads.unpack_lofar(self.data, self.folder)
        model = workloads.lofar_sky(vis, count).write(self.folder / f"lofar-{count}.txt")
        return Job(self.program, vis, model, self.lofar_beam)

    def round_beam(self) -> None:
        sky = hi_sky(self.size(20_000))
        plain = self.hi_job("xx,yy", sky)
        without, ours = race(self.rounds, plain, replace(plain, options=["--beam=airy:13.5"]))
        names = f"`hi`, {len(sky.flux):,}, an Airy beam", "no beam"
        print_row(names, without.seconds, ours.seconds, "at most 1.3", (ours.error, math.nan))

    def against_africanus(self) -> None:
        sky, few = hi_sky(self.size(20_000)), hi_sky(20)
        cubes = str(self.data / "beams/dish/meerkat_$(corr)_$(reim).fits")
        job = self.hi_job(workloads.FOUR_PRODUCTS, sky)
        job.options = ["--beam", cubes, "--feed-rotation"]
        (ours,) = race(self.rounds, job)
        # The first call compiles.
        answers = [peers.africanus(job.vis, few, cubes) for _ in range(2)]
        seconds, theirs = answers[-1]
        replace(job, model=workloads.write_hi_model(self.folder / "few.txt", few)).predict()
        apart = difference(job.visibilities()[: len(theirs)], theirs, 1e-3)
        name = f"`hi`, {len(sky.flux):,}, four correlations, MeerKAT's cube and feed rotation"
        print_row(
            (name, f"codex-africanus {version('codex-africanus')}"),
            seconds * self.track.times * len(sky.flux) / len(few.flux),
            ours.seconds,
            "1000",
            (ours.error, apart),
            f"{len(few.flux)} components at one time",
        )

    def against_dp3(self) -> None:
        """It runs on a few components and on one, so that its fixed costs are not scaled up."""
        vis = workloads.unpack_lofar(self.data, self.folder)
        job = Job(self.program, vis, self.data / "stations/bench/bench.skymodel", self.lofar_beam)
        (ours,) = race(self.rounds, job)
        lines = job.model.read_text().splitlines(keepends=True)
        points = [it for it in lines if "POINT" in it]
        count, part = 5 if self.quick else 100, self.folder / "part.skymodel"
        seconds = []
        for some in (1, count):
            patches = {it.split(",")[2] for it in points[:some]}
            head = [it for it in lines if it.startswith(",") and it.split(",")[2] in patches]
            part.write_text("".join([lines[0], *head, *points[:some]]))
            taken, theirs = peers.dp3(vis, part, self.coefficients)
            seconds.append(taken)
        replace(job, model=part).predict()
        print_row(
            (f"60 stations, {len(points)}, LOFAR's full beam", f"DP3 {version('DP3')}"),
            seconds[0] + (seconds[1] - seconds[0]) * (len(points) - 1) / (count - 1),
            ours.seconds,
            "100",
            (ours.error, difference(job.visibilities(), theirs, 1e-3)),
            f"{count} components",
        )

    def against_direct_sum(self) -> None:
        count = self.size(10_000)
        full = self.lofar_job(count)
        direct, *timings = race(
            self.rounds,
            replace(full, options=["--method=direct"]),
            full,
            replace(full, options=[*full.options, "--beam-mode=array-factor"]),
        )
        modes = {"the full beam": "at most 1", "the array factor": "at most 0.45"}
        for (mode, target), ours in zip(modes.items(), timings, strict=True):
            names = f"60 stations, {count:,}, {mode}", "`direct`, no beam"
            print_row(names, direct.seconds, ours.seconds, target, (ours.error, math.nan))

    def against_fftvis(self, name: str, target: str) -> None:
        layout = workloads.hexagon(name, 2 if self.quick else 10)
        vis = workloads.write_drift(self.program, self.folder / f"{name}.h5", layout)
        sky = workloads.whole_sky(self.size(50_000))
        beam = self.data / "beams/drift/hera_efield.beamfits"
        job = Job(self.program, vis, sky.write(self.folder / "drift.txt"), ["--beam", beam])
        (ours,) = race(self.rounds, job)
        with h5py.File(vis) as file:
            uvw = file["Header/uvw_array"][()].round(6) + 0
        rows = np.unique(uvw, axis=0, return_index=True)[1]
        peers.with_fftvis(vis, rows[:1], layout, workloads.whole_sky(9), beam)  # It compiles.
        whole = name == "hilly"
        turns = range(1 if whole else self.rounds)
        answers = [peers.with_fftvis(vis, rows, layout, sky, beam) for _ in turns]
        title = f"`{name}`, {len(sky.flux):,}, HERA's beam{'' if whole else ', compute time'}"
        print_row(
            (title, f"fftvis {version('fftvis')}"),
            min(seconds for seconds, _ in answers),
            ours.seconds if whole else ours.compute,
            target,
            (ours.error, difference(job.visibilities()[rows], answers[0][1], 1e-2)),
            "all" if len(rows) == len(uvw) else f"the {len(rows)} distinct baselines",
        )

    def print_memory(self) -> None:
        """What a beam adds to the peak should not grow with the times or the components."""
        print(f"\n| Times | Components | Peak MiB with `--memory {MEMORY_MIB}M` | With no beam |")
        print("|-|-|-|-|")
        count = self.size(2000)
        for times, components in [(4, count), (40, count), (4, 10 * count)]:
            track = replace(HI, times=times, frequencies=HI.frequencies[:16])
            vis = workloads.write_hi(self.program, self.folder / "hi.ms", "xx,xy,yx,yy", track)
            model = workloads.write_hi_model(self.folder / "hi.txt", hi_sky(components))
            plain = Job(self.program, vis, model, [f"--memory={MEMORY_MIB}M"])
            beam = [*plain.options, "--beam=meerkat", "--feed-rotation"]
            ours = replace(plain, options=beam).predict()
            figures = f"{ours.peak_mib:.0f} | {plain.predict().peak_mib:.0f}"
            print(f"| {times} | {components:,} | {figures} |", flush=True)

    def print_table(self, names: Sequence[str]) -> None:
        contests: dict[str, Callable[[], None]] = {
            "round": self.round_beam,
            "cube": self.against_africanus,
            "dp3": self.against_dp3,
            "lofar": self.against_direct_sum,
            "hilly": partial(self.against_fftvis, "hilly", "30"),
            "flat": partial(self.against_fftvis, "flat", "1.5"),
            "exact": partial(self.against_fftvis, "exact", "1"),
        }
        headings = HEADINGS.split("|")
        print(f"| {' | '.join(headings)} |\n{'|-' * len(headings)}|", flush=True)
        for name in names:
            if name in contests:
                contests[name]()
        if "memory" in names:
            self.print_memory()
