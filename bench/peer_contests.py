"""Each peer's run, the check of its answer, and its row of the table."""

import json
import math
import re
import shutil
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
import peer_workloads as workloads
from africanus.coordinates import radec_to_lm
from africanus.model.wsclean import load
from africanus.rime import wsclean_predict
from agreement import dp3_command, prepare_for_dp3, read
from casacore import tables
from ducc0 import wgridder
from files import run
from ms import add_tiled
from peer_workloads import XX, XY, YX, YY, Observation, Sky

ACCURACY = 1e-5
DUCC_TARGETS = {1024: 25, 8192: 15, 65_536: 7, 500_000: 4}
HEADINGS = "Workload|Peer|Threads|Peer, s|Ours, s|Ratio|Target|Peer's error|Our error|Peer's rows"

# A run's seconds, and the first product's [row][channel] visibilities.
Answer = tuple[float, np.ndarray]
Entrant = Callable[[], Answer]


class Judge:
    """Exact sums at some of the visibilities, and the error as the accuracy contract scales it."""

    def __init__(self, observation: Observation, sky: Sky) -> None:
        count = np.clip(3e8 // len(sky.flux), 16, 256).astype(int)
        by_length = np.argsort(np.linalg.norm(observation.uvw, axis=1))
        self.rows = by_length[np.linspace(0, len(by_length) - 1, count).astype(int)]
        channels = np.linspace(0, len(observation.frequencies) - 1, count).astype(int)
        self.channels = np.random.default_rng(0).permutation(channels)
        self.want = sky.exact_sum(
            observation.uvw[self.rows], observation.frequencies[self.channels]
        )
        self.scale = max(np.linalg.norm(self.want), np.linalg.norm(sky.flux) * math.sqrt(count))

    def error(self, visibilities: np.ndarray) -> float:
        got = visibilities[self.rows, self.channels]
        return float(np.linalg.norm(got - self.want) / self.scale)


@dataclass
class Result:
    seconds: float = math.inf
    error: float = 0


def race(repeats: int, *entrants: tuple[Entrant, Judge]) -> list[Result]:
    """Each one's best time and worst error. They take turns, so that all meet the same noise."""
    results = [Result() for _ in entrants]
    for _ in range(repeats):
        for (entrant, judge), result in zip(entrants, results, strict=True):
            seconds, visibilities = entrant()
            result.seconds = min(result.seconds, seconds)
            result.error = float(np.maximum(result.error, judge.error(visibilities)))
    return results


def ducc(observation: Observation, sky: Sky) -> Answer:
    """In single precision, with its image ready and its output's pages already there."""
    image = np.ascontiguousarray(sky.image.T)
    cell = workloads.MEMO_FIELD / len(image)
    visibilities = np.ones((len(observation.uvw), len(observation.frequencies)), "c8")
    # Its phase is -(ul + vm - w(n - 1)), and the image's first axis runs west.
    uvw = observation.uvw * [1, -1, 1]
    start = time.perf_counter()
    wgridder.dirty2vis(
        uvw=uvw,
        freq=observation.frequencies,
        dirty=image,
        pixsize_x=cell,
        pixsize_y=cell,
        epsilon=ACCURACY,
        do_wgridding=True,
        divide_by_n=False,
        nthreads=1,
        vis=visibilities,
    )
    return time.perf_counter() - start, visibilities


def africanus(vis: Path, model: Path, threads: int) -> Answer:
    """The steps that crystalball takes, without Dask or Python's start-up."""
    start = time.perf_counter()
    sources = {name: np.array(values) for name, values in load(str(model))}
    centre = read(vis / "FIELD", "PHASE_DIR")[0, 0]
    arguments = [
        radec_to_lm(np.column_stack([sources["Ra"], sources["Dec"]]), centre),
        *map(sources.get, ["Type", "I", "SpectralIndex", "LogarithmicSI", "ReferenceFrequency"]),
        np.column_stack([sources[name] for name in ("MajorAxis", "MinorAxis", "Orientation")]),
        read(vis / "SPECTRAL_WINDOW", "CHAN_FREQ")[0],
    ]
    with ThreadPoolExecutor(threads) as pool:
        parts = np.array_split(read(vis, "UVW"), threads)
        stokes_i = np.concatenate([*pool.map(lambda it: wsclean_predict(it, *arguments), parts)])
    with tables.table(str(vis), readonly=False, ack=False) as table:
        if "AFRICANUS" not in table.colnames():
            add_tiled(table, "AFRICANUS", "complex")
        table.putcol("AFRICANUS", (stokes_i * [1, 0, 0, 1]).astype("c8"))
    return time.perf_counter() - start, read(vis, "AFRICANUS")[..., 0]


def command(words: Sequence[object], vis: Path, column: str) -> Answer:
    return run(words).seconds, read(vis, column)[..., 0]


def dp3(vis: Path, model: Path, threads: int) -> Answer:
    prepare_for_dp3(vis.parent)
    return command(dp3_command(vis, model, f"numthreads={threads}"), vis, "DP3")


class Contests:
    def __init__(self, program: Path, folder: Path, threads: int, quick: bool) -> None:
        self.program = program
        self.folder = folder
        self.threads = threads
        self.quick = quick
        self.side = 512 if quick else 4096
        self.wrong: list[str] = []

    def observe(self, track: workloads.Track) -> Observation:
        if self.quick:
            step = len(track.frequencies) // 16
            track = replace(track, times=2, frequencies=track.frequencies[::step])
        return workloads.observe(track, self.program, self.folder)

    def write_ms(self, observation: Observation, products: list[int]) -> Path:
        path = self.folder / f"{len(observation.uvw)}.ms"
        shutil.rmtree(path, ignore_errors=True)
        return workloads.write_ms(path, observation, products)

    def ours(self, vis: Path, model: Path, compute_only: bool) -> Answer:
        threads = 1 if compute_only else self.threads
        options = f"--device cpu --threads {threads} --accuracy {ACCURACY} --output-column OURS"
        done = run([self.program, "predict", vis, model, "--force", "--json", *options.split()])
        seconds = json.loads(done.output)["seconds_compute"] if compute_only else done.seconds
        return seconds, read(vis, "OURS")[..., 0]

    def print_row(
        self,
        names: tuple[str, str],
        threads: int,
        theirs: Result,
        ours: Result,
        target: float,
        rows: str = "all",
    ) -> None:
        ratio = theirs.seconds / ours.seconds
        figures = [f"{float(f'{it:.3g}'):g}" for it in (theirs.seconds, ours.seconds, ratio)]
        errors = [f"{it.error:.1e}".replace("e-0", "e-") for it in (theirs, ours)]
        cells = [*names, threads, *figures, target, *errors, rows]
        print("|", " | ".join(map(str, cells)), "|", flush=True)
        if not (theirs.error <= ACCURACY and ours.error <= ACCURACY):
            self.wrong.append(" against ".join(names))

    def against_ducc(self, count: int | None) -> None:
        """With no `count`, every pixel has flux."""
        observation = self.observe(workloads.MEMO)
        if count is None:
            sky = workloads.memo_sky(self.side**2, self.side)
            model = workloads.write_image(self.folder / "sky-model.fits", sky, observation)
            name, target = f"`memo`, dense {self.side}² image", 3
        else:
            sky = workloads.memo_sky(count // 64 if self.quick else count, self.side)
            model = workloads.write_table(self.folder / "sky.cc", sky)
            name, target = f"`memo`, {len(sky.flux):,}", DUCC_TARGETS[count]
        vis, judge = self.write_ms(observation, [XX]), Judge(observation, sky)
        ours, theirs = race(
            5,
            (partial(self.ours, vis, model, compute_only=True), judge),
            (partial(ducc, observation, sky), judge),
        )
        self.print_row((name, f"ducc {version('ducc0')}"), 1, theirs, ours, target)

    def against_direct_sum(
        self,
        package: str,
        peer: Callable[[Path, Path, int], Answer],
        rows: int,
        target: float,
    ) -> None:
        """The peer runs on `rows` rows, and on a few, so that its fixed costs are not scaled up."""
        observation = self.observe(workloads.HI)
        sky = workloads.hi_sky(200 if self.quick else 20_000)
        model = workloads.write_list(self.folder / "sky.txt", sky, observation)
        few, total = self.threads, len(observation.uvw)

        def on_first(count: int, entrant: Callable[[Path], Answer]) -> tuple[Entrant, Judge]:
            part = observation.first(count)
            return partial(entrant, self.write_ms(part, [XX, XY, YX, YY])), Judge(part, sky)

        ours, fixed, theirs = race(
            2,
            on_first(total, lambda vis: self.ours(vis, model, compute_only=False)),
            *(on_first(it, lambda vis: peer(vis, model, self.threads)) for it in (few, rows)),
        )
        theirs.seconds += (theirs.seconds - fixed.seconds) * (total - rows) / (rows - few)
        names = (f"`hi`, {len(sky.flux):,}, MS to MS", f"{package} {version(package)}")
        self.print_row(names, self.threads, theirs, ours, target, f"{rows:,} of {total:,}")

    def against_wsclean(self) -> None:
        observation = self.observe(workloads.MEMO)
        sky = workloads.memo_sky(self.side**2, self.side)
        model = workloads.write_image(self.folder / "sky-model.fits", sky, observation)
        vis, judge = self.write_ms(observation, [XX, XY, YX, YY]), Judge(observation, sky)
        wsclean = ["env", "OPENBLAS_NUM_THREADS=1", "wsclean", "-predict", "-j", self.threads]
        wsclean += ["-use-wgridder", "-wgridder-accuracy", ACCURACY]
        # By default it resamples the image to save time, which costs it an error of 6e-3.
        wsclean += ["-no-small-inversion", "-name", self.folder / "sky", vis]
        ours, theirs = race(
            3,
            (partial(self.ours, vis, model, compute_only=False), judge),
            (partial(command, wsclean, vis, "MODEL_DATA"), judge),
        )
        release = re.findall(r"version (\S+)", run(["wsclean", "--version"]).output)[0]
        names = (f"`memo`, dense {self.side}² image, MS to MS", f"WSClean {release}")
        self.print_row(names, self.threads, theirs, ours, 1.5)

    def print_table(self, names: Sequence[str]) -> None:
        # DP3 shares work among the baselines of a time, so it gets all of one.
        one_time = workloads.HI.rows // workloads.HI.times
        contests: dict[str, Callable[[], None]] = {
            **{f"memo-{count}": partial(self.against_ducc, count) for count in DUCC_TARGETS},
            "image": partial(self.against_ducc, None),
            "dp3": partial(self.against_direct_sum, "DP3", dp3, one_time, 50),
            "africanus": partial(
                self.against_direct_sum, "codex-africanus", africanus, 24 * self.threads, 500
            ),
            "wsclean": self.against_wsclean,
        }
        headings = HEADINGS.split("|")
        print(f"| {' | '.join(headings)} |\n{'|-' * len(headings)}|", flush=True)
        for name in names:
            contests[name]()
        if self.wrong:
            raise SystemExit(f"An error is beyond {ACCURACY} for {'; '.join(self.wrong)}.")
