"""--gains, against NumPy's products with models that have no gains."""

import shutil
from pathlib import Path

import h5parm
import h5py
import ms
import numpy as np
import pytest
import uvfits
import uvh5
from astropy.io import fits
from fits import CELL, DEC, RA, write_image
from h5parm import corrupted, distance, table

ANTENNAS = ["a", "b", "c", "d"]
FULL = ["XX", "XY", "YX", "YY"]
FREQUENCIES = 1.4e9 + 1e6 * (np.arange(6) - 2.5)
SOURCES = {"[east]": (1.001, 0.5), "[west]": (0.999, 0.5)}
SKY = """format = Name, Type, Patch, Ra, Dec, I, Q, U, V
e, POINT, east, 1.001rad, 0.5001rad, 3, 0.5, -1, 0.2
w, POINT, west, 0.9991rad, 0.4998rad, 2, 0, 0.3, -0.4
"""


def simulate(skymodel, name, *more):
    """Six times, each with six baselines."""
    places = "".join(f"{it} {40 * k} {25 * k * k} {k}\n" for k, it in enumerate(ANTENNAS))
    Path("array.txt").write_text("site 30 10 0\n" + places)
    Path("sky.txt").write_text(SKY)
    words = ["--array", "array.txt", "--centre", f"{RA},{DEC}", "--hours", 1, "--interval", 600]
    words += ["--channels", 6, "--bandwidth", "6MHz", "--correlations", "xx,xy,yx,yy"]
    kind = "ms" if name.endswith(".ms") else "uvh5"
    skymodel("simulate", "-o", name, "--output-format", kind, *words, *more)
    return name


class Observed:
    """A simulated file, as a Measurement Set would hold it."""

    def __init__(self, skymodel, name="obs.ms"):
        self.skymodel, self.name = skymodel, simulate(skymodel, name, "--noise", 1)
        if name.endswith(".ms"):
            seconds = ms.read(name, "TIME")
            self.first, self.second = (ms.read(name, f"ANTENNA{it}") for it in (1, 2))
        else:
            seconds = (uvh5.read(name, "Header/time_array") - 2400000.5) * 86400
            ends = [uvh5.read(name, f"Header/ant_{it}_array") for it in (1, 2)]
            self.first, self.second = (it - ends[0].min() for it in ends)
        self.times, self.time = np.unique(seconds, return_inverse=True)
        self.axes = {"time": self.times, "freq": FREQUENCIES, "ant": ANTENNAS, "dir": [*SOURCES]}

    def model(self):
        if self.name.endswith(".ms"):
            return ms.read(self.name, "MODEL_DATA")
        return uvh5.read("vis.model.h5").conj()

    def predict(self, *words):
        self.summary = self.skymodel("predict", self.name, *words, "--force")
        return self.model()

    def with_gains(self, gains, models=None):
        """`gains` is (time, channel, antenna, direction, element)."""
        models = models or [self.predict("sky.txt", "--patch", it) for it in ("east", "west")]
        ends = [gains[self.time, :, it] for it in (self.first, self.second)]
        return sum(corrupted(it, *(end[:, :, k] for end in ends)) for k, it in enumerate(models))

    def write_full_jones(self):
        axes = self.axes | {"pol": FULL}
        amplitude, phase = table(0.5, 1.5, 1, **axes), table(**axes)
        h5parm.write(sources=SOURCES, amplitude000=amplitude, phase000=phase)
        return amplitude["val"] * np.exp(1j * phase["val"])

    def write_flagged_phases(self):
        """Returns the phases that should be used, and the samples that have none of their own."""
        phase = table(**self.axes)
        used, weight = phase["val"].copy(), np.ones(phase["val"].shape)
        weight[1:4, 2, 0, 0] = 0
        used[1:4, 2, 0, 0] = used[[0, 0, 4], 2, 0, 0]
        phase["val"][:, 4, 3, 1], used[:, 4, 3, 1] = np.nan, 0
        h5parm.write(phase000=phase | {"weight": weight})
        bad = ((weight == 0) | np.isnan(phase["val"])).any(-1)
        mask = bad[self.time, :, self.first] | bad[self.time, :, self.second]
        return used, mask[..., None].repeat(4, -1)


def scalars(phases):
    return np.exp(1j * phases)[..., None] * [1, 0, 0, 1]


@pytest.mark.parametrize("name", ["obs.ms", "vis.h5"])
def test_full_jones(skymodel, name):
    observed = Observed(skymodel, name)
    want = observed.with_gains(observed.write_full_jones())
    for more in ([], ["--gain-directions", "nearest"], ["--method", "reference"]):
        got = observed.predict("sky.txt", "--gains", "gains.h5", "--verify", *more)
        assert distance(got, want) < 2e-5
    again = simulate(skymodel, "new." + name, "--model", "sky.txt", "--gains", "gains.h5")
    got = ms.read(again, "DATA") if name == "obs.ms" else uvh5.read(again).conj()
    assert distance(got, want) < 2e-5


def test_the_gains_are_for_the_feeds_of_the_file(skymodel):
    observed = Observed(skymodel, "vis.h5")
    words = ["sky.txt", "--x-feed", "east"]
    models = [observed.predict(*words, "--patch", it) for it in ("east", "west")]
    want = observed.with_gains(observed.write_full_jones(), models)
    assert distance(observed.predict(*words, "--gains", "gains.h5"), want) < 2e-5


@pytest.mark.parametrize("first_product", [-1, -5])
def test_uvfits(skymodel, first_product):
    names = uvfits.table("AIPS AN", {"NOSTA": [1, 2], "ANNAME": ["a", "b"]})
    uvfits.write(names, shape=(1, 3, 4), first_product=first_product)
    phase = table(freq=1e9 + 1e7 * np.arange(3), ant=["b", "a"], pol=["XX", "YY"])
    weight = np.ones((3, 2, 2))
    weight[1, 0, 1] = 0
    h5parm.write(phase000=phase | {"weight": weight})
    Path("sky.txt").write_text(SKY.replace("1.001rad, 0.5001rad", "10deg, 20.01deg"))
    words = ["predict", "vis.fits", "sky.txt", "--patch", "east"]
    skymodel(*words, "-o", "plain.fits")
    skymodel(*words, "--gains", "gains.h5", "--write-flags")
    b, a = np.exp(1j * phase["val"]).swapaxes(0, 1)
    want = uvfits.samples("plain.fits") * a[:, [0, 1, 0, 1]] * b[:, [0, 1, 1, 0]].conj()
    assert distance(uvfits.samples("vis.model.fits")[:, ::2], want[:, ::2]) < 2e-5
    assert (fits.getdata("vis.model.fits").data[..., 2].squeeze() == [[1], [-1], [1]]).all()


def test_an_image_is_divided_pixel_by_pixel(skymodel):
    observed = Observed(skymodel)
    pixels = np.random.default_rng(3).uniform(size=(5, 6))
    east = np.arange(6) < 3
    cards = {"CRPIX1": 3.5, "CDELT1": -CELL, "CRVAL3": 1.4e9}
    models = [
        observed.predict(write_image("part.fits", pixels * it, **cards)) for it in (east, ~east)
    ]
    gains = observed.write_full_jones()
    words = [write_image("image.fits", pixels, **cards), "--gains", "gains.h5"]
    for method in ("auto", "grid"):
        got = observed.predict(*words, "--method", method, "--verify")
        assert distance(got, observed.with_gains(gains, models)) < 2e-5
    want = observed.with_gains(gains, [0 * models[0], models[1]])
    assert distance(observed.predict(*words, "--direction", "west"), want) < 2e-5
    assert observed.summary["components_left_out"] == 15
    words += ["--force", "--gain-directions", "names"]
    assert "in no patch" in skymodel.refusal("predict", "obs.ms", *words)


def test_linear_interpolation_unwraps(skymodel):
    observed = Observed(skymodel)
    ends = np.array([[3.0, 0, 1, 0], [-3, 0, 2, 0]])
    h5parm.write(phase000={"time": observed.times[[0, -1]], "ant": ANTENNAS, "val": ends})
    for name, turn in [("linear", 2 * np.pi), ("linear-wrapped", 0)]:
        phases = np.linspace(ends[0], ends[1] + [turn, 0, 0, 0], 6)
        want = observed.with_gains(scalars(np.tile(phases[:, None, :, None], (1, 6, 1, 2))))
        got = observed.predict("sky.txt", "--gains", "gains.h5", "--gain-interpolation", name)
        assert distance(got, want) < 2e-5


@pytest.mark.parametrize("memory", ["1G", "20K"])
def test_a_flagged_solution_gets_the_nearest_good_one(skymodel, memory):
    observed = Observed(skymodel)
    used, mask = observed.write_flagged_phases()
    want = observed.with_gains(scalars(used))
    got = observed.predict("sky.txt", "--gains", "gains.h5", "--memory", memory)
    assert distance(got, want) < 2e-5
    assert f"{mask.sum()} unflagged samples" in observed.summary["warnings"][-1]
    assert "a gain of 1 for the 72 " in observed.summary["warnings"][-1]
    assert not ms.read("obs.ms", "FLAG").any()


@pytest.mark.parametrize("shares_files", [False, True])
def test_writing_flags_changes_nothing_else_in_a_set(skymodel, shares_files):
    observed = Observed(skymodel)
    _, mask = observed.write_flagged_phases()
    old = np.random.default_rng(4).random(mask.shape) < 0.1
    with ms.table("obs.ms", write=True) as it:
        it.putcol("FLAG", old)
        if shares_files:
            it.removecols("FLAG")
    if shares_files:
        ms.add_column("obs.ms", "FLAG", old, None, valuetype="boolean")
        ms.add_column("obs.ms", "MODEL_DATA", ms.read("obs.ms", "DATA"), None)
    before = ms.contents("obs.ms")
    observed.predict("sky.txt", "--gains", "gains.h5", "--write-flags")
    assert (ms.read("obs.ms", "FLAG") == old | mask).all()
    after = ms.contents("obs.ms")
    assert all(after[it] == before[it] for it in before.keys() - {"FLAG", "MODEL_DATA"})
    assert not ms.rubbish("obs.ms")


@pytest.mark.parametrize("count", [0, pytest.param(2, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", ["obs.ms", "vis.h5"])
def test_flags_are_counted_and_written(skymodel, request, name, count):
    run = request.getfixturevalue("ranks")(count) if count else skymodel
    observed = Observed(skymodel, name)
    used, mask = observed.write_flagged_phases()
    want = observed.with_gains(scalars(used))
    words = ["predict", name, "sky.txt", "--gains", "gains.h5", "--force", "--memory", "40K"]
    assert f"{mask.sum()} unflagged samples" in run(*words)["warnings"][-1]
    run(*words, "--write-flags")
    assert distance(observed.model(), want) < 2e-5
    flags = ms.read(name, "FLAG") if name == "obs.ms" else uvh5.read("vis.model.h5", "Data/flags")
    assert flags.dtype == bool
    assert (flags == mask).all()


def test_add_undoes_a_subtraction_only_with_the_same_gains(skymodel):
    Observed(skymodel, "vis.h5").write_full_jones()
    skymodel("subtract", "vis.h5", "sky.txt", "--gains", "gains.h5")
    shutil.copy("gains.h5", "renamed.h5")
    with h5py.File("gains.h5", "r+") as file:
        file["sol000/phase000/val"][0, 0, 0, 0, 0] += 1e-3
    words = ["add", "vis.residual.h5", "sky.txt", "-o", "back.h5"]
    linear = ["--gains", "renamed.h5", "--gain-interpolation", "linear"]
    for other in ([], ["--gains", "gains.h5"], linear):
        assert 'with "--gains gains.h5"' in skymodel.refusal(*words, *other)
    skymodel(*words, "--gains", "renamed.h5")
    assert distance(uvh5.read("back.h5"), uvh5.read("vis.h5")) < 1e-6


def test_what_does_not_match_is_named(skymodel):
    observed = Observed(skymodel, "vis.h5")
    words = ["subtract", "vis.h5", "sky.txt", "--gains"]
    for change, text in [
        ({"ant": ["a", "b", "x"]}, 'antennas "c", "d"'),
        ({"ant": [*ANTENNAS, "a"]}, '"a" twice'),
        ({"dir": ["[east]"]}, 'the patch "west"'),
        ({"dir": ["[east,west]", "[west]"]}, '"west" is in two'),
        ({"time": observed.times[:4]}, "its times are from"),
        ({"freq": FREQUENCIES[2:]}, "from 1399.5 to 1402.5 MHz"),
        ({"pol": FULL}, "half of a Jones matrix"),
        ({"pol": ["RR", "LL"]}, "are circular"),
        ({"pol": FULL[:3]}, "3 polarisations"),
        ({"beam": [0, 1]}, "AXES"),
    ]:
        h5parm.write(phase000=table(**observed.axes | change))
        assert text in skymodel.refusal(*words, "gains.h5")

    h5parm.write(phase000=table(**observed.axes | {"time": observed.times[:5]}))
    h5parm.write(solset="other", error000=table(**observed.axes))
    for gains, text in [
        ("gains.h5", "other, sol000"),
        ("gains.h5:sol000/tec000", 'no table "tec000"'),
        ("gains.h5:other", '"error"'),
        ("sky.txt", "not an H5parm"),
        ("absent.h5", "No such file"),
    ]:
        assert text in skymodel.refusal(*words, gains)
    words.append("gains.h5:sol000")
    assert "no position" in skymodel.refusal(*words, "--gain-directions", "nearest")
    assert "overwrite the input" in skymodel.refusal(*words, "-o", "gains.h5", "--force")
    for option in (["--write-flags"], ["--gain-interpolation", "linear"]):
        assert "without --gains" in skymodel.refusal(*words[:3], *option, status=2)
    assert skymodel(*words)["rows"] == 36


def test_info(skymodel):
    phase = table(time=[5.184e9, 5.184e9 + 60], ant=["a", "b"])
    phase["val"][0, 0] = np.nan
    h5parm.write(sources=SOURCES, phase000=phase, odd000=table(beam=[1]))
    info = skymodel("info", "gains.h5")
    odd, ordinary = info["solution_sets"][0]["tables"]
    assert info["kind"] == "gains"
    assert "AXES" in odd["fault"]
    assert (ordinary["flagged"], ordinary["antennas"]) == (0.25, ["a", "b"])
    assert ordinary["time_start"].startswith("2023-02-25T00:00:00")
    assert "25% flagged" in skymodel.run("info", "gains.h5").stdout
