"""Jones terms from Python, against sums by NumPy."""

import gc
import runpy
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import ms
import numpy as np
import pytest
import skymodel as sm
from conftest import ROOT
from pyuvdata import UVBeam, UVData
from sky import axes_at
from uvh5 import FREQUENCIES, C, assert_close, model_of, random_uvw, read, write, write_model

CENTRE = (1.0, 0.5)
FOUR = ["xx", "xy", "yx", "yy"]
RNG = np.random.default_rng(5)
L, M = RNG.uniform(-0.01, 0.01, (2, 300))
STOKES = RNG.normal([1, 0, 0, 0], 0.3, (300, 4)).T
MODEL = sm.Components(STOKES[0], l=L, m=M, q=STOKES[1], u=STOKES[2], v=STOKES[3])
DIRECTIONS = np.column_stack([L, M, np.sqrt(1 - L**2 - M**2)]) @ axes_at(*np.array(CENTRE))
UVW = random_uvw(12) / 10
ROWS = {
    "antenna1": np.tile([0, 0, 1], 4),
    "antenna2": np.tile([1, 2, 2], 4),
    "times": 60000 + np.repeat(np.arange(4), 3) / 10,
}
EXAMPLE = ROOT / "examples/pyuvdata_beam.py"


class Smooth(sm.JonesTerm):
    """Every element differs, and depends on everything."""

    slopes = RNG.normal(0, 20, (3, 2, 2, 3))

    def evaluate(self, request):
        phase = np.einsum("aijx,dx->adij", self.slopes[request.antennas], request.directions)
        scale = request.frequencies[:, None, None, None] / 1e10
        return np.exp(1j * (phase[:, None] * scale + request.time % 1 * np.eye(2))) / 2


def predictor(*jones, **options):
    antennas = [sm.Antenna()] * 3
    observed = sm.Observation(
        FREQUENCIES, FOUR, phase_centre=CENTRE, antennas=antennas, jones=jones
    )
    return sm.Predictor(MODEL, observed, **options)


def summed(jones_of):
    """`jones_of` gives [channel, source, 2, 2] for a time and an antenna."""
    i, q, u, v = STOKES
    brightness = np.transpose([[i + q, u + 1j * v], [u - 1j * v, i - q]], (2, 0, 1))
    paths = UVW @ [L, M, np.sqrt(1 - L**2 - M**2) - 1]
    rows = []
    for path, first, second, time in zip(paths, *ROWS.values(), strict=True):
        seen = jones_of(time, first) @ brightness @ jones_of(time, second).conj().swapaxes(-1, -2)
        phase = np.exp(2j * np.pi * np.outer(FREQUENCIES, path) / C)
        rows.append(np.einsum("fs,fsij->fij", phase, np.broadcast_to(seen, (*phase.shape, 2, 2))))
    return np.reshape(rows, (len(UVW), -1, 4))


def smooth_at(time, antenna):
    return Smooth().evaluate(sm.JonesRequest(time, [antenna], DIRECTIONS, FREQUENCIES))[0]


@pytest.mark.parametrize("method", ["reference", "auto"])
def test_each_component_gets_its_own_matrices(method):
    got = predictor(Smooth(), method=method, threads=2).predict(UVW, **ROWS)
    assert_close(got, summed(smooth_at), 1e-3)


def test_a_scalar_is_broadcast_and_needs_no_antennas_or_times():
    class Half(sm.JonesTerm):
        scalar = same_for_all_antennas = constant_in_time = True

        def evaluate(self, request):
            return 0.5j

    observation = sm.Observation(FREQUENCIES, FOUR, phase_centre=CENTRE, jones=[Half()])
    got = sm.Predictor(MODEL, observation).predict(UVW)
    assert_close(got, summed(lambda *_: np.eye(2) / 2), 1e-3)


def test_a_component_takes_the_nearest_facet():
    class Sides(sm.JonesTerm):
        scalar = True
        facets = (sm.Facet((1.01, 0.5)), sm.Facet((0.99, 0.5)))

        def evaluate(self, request):
            return np.exp(1j * request.antennas[:, None, None]) * [2, 3]

    def jones_of(_, antenna):
        return np.exp(1j * antenna) * np.where(L > 0, 2, 3)[:, None, None] * np.eye(2)

    assert_close(predictor(Sides()).predict(UVW, **ROWS), summed(jones_of), 1e-2)


def test_threads_share_a_plan_that_calls_python():
    plan, want = predictor(Smooth(), threads=2), summed(smooth_at)
    with ThreadPoolExecutor(3) as pool:
        for got in pool.map(lambda _: plan.predict(UVW, **ROWS), range(3)):
            assert_close(got, want, 1e-3)


@pytest.mark.parametrize("method", ["reference", "auto"])
def test_an_exception_reaches_the_caller_and_the_plan_survives(method):
    broken = threading.Event()

    class Fragile(Smooth):
        def evaluate(self, request):
            if broken.is_set():
                raise KeyError("no such station")
            return super().evaluate(request)

    plan = predictor(Fragile(), method=method, threads=2)
    broken.set()
    with pytest.raises(KeyError, match="no such station"):
        plan.predict(UVW, **ROWS)
    broken.clear()
    assert_close(plan.predict(UVW, **ROWS), summed(smooth_at), 1e-3)


@pytest.mark.parametrize(
    ("result", "kind", "words"),
    [
        (1.0, ValueError, "has the shape"),
        (np.ones((7, 1, 1, 2, 2)), ValueError, r"\[antenna, frequency, direction, 2, 2\]"),
        (np.full((2, 2), np.nan), ValueError, "not finite"),
        (None, TypeError, "Wrong.evaluate must be numbers"),
    ],
)
def test_a_wrong_result_is_refused(result, kind, words):
    class Wrong(sm.JonesTerm):
        def evaluate(self, request):
            return result

    with pytest.raises(kind, match=words):
        predictor(Wrong()).predict(UVW, **ROWS)


def test_only_a_jones_term_is_taken_for_one():
    with pytest.raises(TypeError, match="list of JonesTerm, not of str"):
        predictor("lofar")


def test_a_plan_keeps_its_term_and_a_cycle_through_it_is_collected():
    term = Smooth()
    term.plan = plan = predictor(term)
    watch = weakref.ref(term)
    del term
    gc.collect()
    assert_close(plan.predict(UVW, **ROWS), summed(smooth_at), 1e-3)
    del plan
    gc.collect()
    assert watch() is None


# Flux, and degrees east and north. The beam halves the second.
SOURCES = [(1.0, 0.0, 0.0), (3.0, 0.0, float(np.degrees(np.sin(np.radians(0.5)))))]
APPARENT = [SOURCES[0], (1.5, *SOURCES[1][1:])]


def test_files_take_the_commands_options_for_beams(skymodel):
    model = write_model(sources=SOURCES)
    summary = sm.predict(write(), model, beam="gaussian:1deg")
    assert (summary.beam, summary.flux_beyond_beam) == ("gaussian:1deg", 0)
    assert_close(read(summary.output), model_of(random_uvw(40), sources=APPARENT), 1e-4)

    pointing = (1.0, 0.5 + np.radians(0.5))
    sm.predict("vis.h5", model, beam=["gaussian:1deg"], pointing=pointing, force=True)
    want = model_of(random_uvw(40), sources=[(0.5, 0, 0), SOURCES[1]])
    assert_close(read(summary.output), want, 1e-4)
    with pytest.raises(ValueError, match="beam_flip has no meaning without beam"):
        sm.predict("vis.h5", model, beam_flip="l", force=True)


def test_a_reader_gives_its_observations_the_beam(skymodel):
    model = sm.SkyModel(write_model(sources=SOURCES))
    (block,) = sm.Reader(ms.write(), beam="gaussian:1deg")
    got = sm.Predictor(model, block.observation).predict(block.uvw, **block.keywords)
    assert_close(got, model_of(block.uvw, sources=APPARENT), 1e-4)


def test_a_model_is_written_as_it_appears(skymodel):
    model = sm.SkyModel(write_model(sources=SOURCES))
    model.write("apparent.cc", apparent_for=write(), beam="gaussian:1deg")
    assert_close(sm.SkyModel("apparent.cc").flux, [1, 1.5])


def test_the_example_sees_a_dipoles_pattern():
    lines = subprocess.check_output([sys.executable, EXAMPLE], text=True).splitlines()
    assert lines == [
        f"hour angle {hour} h: north-south {north:.3f} Jy, east-west {east:.3f} Jy"
        for hour, north, east in [(0, 1, 1), (2, 1, 0.75), (4, 1, 0.25), (8, 0, 0)]
    ]


@pytest.mark.filterwarnings("ignore")
def test_the_example_matches_pyuvsims_autocorrelations(real):
    folder = real / "beams/drift"
    data = UVData.from_file(folder / "uvbeam_linear.uvh5", ant_str="0_0", run_check=False)
    beam = UVBeam.from_file(folder / "hera_efield.beamfits")
    beam.peak_normalize()
    site = data.telescope.location
    options = {"freq_interp_kind": "linear", "spline_opts": {"kx": 1, "ky": 1}}
    term = runpy.run_path(str(EXAMPLE))["PyuvdataBeam"](beam, site.lon.rad, site.lat.rad, **options)
    # The cross-hands of pyuvdata are the conjugates of skymodel's.
    names = [it[::-1] for it in data.get_pols()]
    observation = sm.Observation(
        data.freq_array, names, phase_centre=(0, 0), pol_convention="sum", jones=[term]
    )
    plan = sm.Predictor(sm.SkyModel(folder / "sky_iquv.txt"), observation)
    got = plan.predict(data.uvw_array, times=data.time_array - 2400000.5)
    assert np.linalg.norm(got - data.data_array) < 1e-3 * np.linalg.norm(data.data_array)
