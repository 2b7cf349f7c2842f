"""`peel`, on data that NumPy has made from known gains, and on those that DP3 has solved."""

import re
from pathlib import Path

import h5py
import ms
import numpy as np
import pytest
from h5parm import corrupted, distance
from h5parm import write as write_h5parm
from sky import Sky, correlated

ANTENNAS, TIMES = 8, 7
NAMES = [f"A{it}" for it in range(ANTENNAS)]
FREQUENCIES = 1e9 + 2e7 * np.arange(10)
PRODUCTS = [ms.XX, ms.XY, ms.YX, ms.YY]
PATCHES = ["A", "B", "C"]
# The last cell of each axis is partial.
CELLS = ["--solve-times", 4, "--solve-channels", 6]
TIME_CELL, CHANNEL_CELL = np.arange(TIMES) // 4, np.arange(10) // 6


def random_gains(kind, rng):
    """As (time cell, channel cell, antenna, direction, element)."""
    shape = (2, 2, ANTENNAS, len(PATCHES), 4)
    gains = np.exp(1j * rng.uniform(-1.5, 1.5, shape))
    if kind != "phase":
        gains *= rng.uniform(0.7, 1.4, shape)
    if kind in ("phase", "scalar"):
        gains[..., 3] = gains[..., 0]
    gains[..., 1:3] *= 0.15 * (kind == "full")
    return gains


class Observed:
    """Writes obs.ms and sky.txt. Each patch has two points."""

    def __init__(self, kind="diagonal", polarised=True, shuffled=False, noise=0.0, autos=False):
        rng = np.random.default_rng(3)
        pairs = np.transpose(np.triu_indices(ANTENNAS, 0 if autos else 1))
        rows = np.array([(time, *pair) for time in range(TIMES) for pair in pairs], "i4")
        self.time, self.first, self.second = (rng.permutation(rows) if shuffled else rows).T
        places = rng.uniform(-1e3, 1e3, (TIMES, ANTENNAS, 3))
        self.uvw = places[self.time, self.second] - places[self.time, self.first]
        self.sky = sky = Sky.about((1.0, 0.5), 0.01, rng, polarised, count=6)
        lines = ["format = Name, Type, Patch, Ra, Dec, I, Q, U, V"]
        for k, stokes in enumerate(sky.stokes):
            numbers = ", ".join(map(str, [sky.ra[k], sky.dec[k], *stokes]))
            lines.append(f"s{k}, POINT, {PATCHES[k // 2]}, {numbers}")
        Path("sky.txt").write_text("\n".join(lines) + "\n")
        sky.index[:] = 0
        terms = sky.terms(self.uvw, FREQUENCIES, [(1.0, 0.5)] * len(rows))
        self.models = [
            correlated(terms[..., k : k + 2] @ sky.stokes[k : k + 2], PRODUCTS) for k in (0, 2, 4)
        ]
        self.gains = random_gains(kind, rng)
        self.parts = self.parts_with(self.gains)
        self.data = sum(self.parts) + noise * (rng.normal(size=(len(rows), 10, 4, 2)) @ [1, 1j])
        ms.write(
            bands=[(FREQUENCIES, PRODUCTS)],
            rows=len(rows),
            DATA=self.data.astype("c8"),
            UVW=self.uvw,
            TIME=ms.START + 10.0 * self.time,
            ANTENNA1=self.first.copy(),
            ANTENNA2=self.second.copy(),
        )
        with ms.table("obs.ms/ANTENNA", write=True) as antennas:
            ms.fill(antennas, ANTENNAS, NAME=NAMES, POSITION=places[0] + [6378137.0, 0, 0])

    def parts_with(self, gains):
        """Each direction's visibilities."""
        cell = TIME_CELL[self.time][:, None], CHANNEL_CELL[None]
        p, q = (gains[*cell, it[:, None]] for it in (self.first, self.second))
        return [corrupted(it, p[:, :, d], q[:, :, d]) for d, it in enumerate(self.models)]


def change(column, values):
    with ms.table("obs.ms", write=True) as it:
        it.putcol(column, values)


def saved(name="g.h5", solset="sol000"):
    """The gains as (time, frequency, antenna, direction, element), and the weights."""
    with h5py.File(name) as file:
        tables = file[solset]
        values = np.exp(1j * tables["phase000/val"][()])
        if "amplitude000" in tables:
            values *= tables["amplitude000/val"][()]
        weights = tables["phase000/weight"][()]
    values = values.reshape(*values.shape[:4], -1)
    if values.shape[-1] < 4:
        values = values[..., [0, 0, 0, -1]] * [1, 0, 0, 1]
    return values, weights


def left(data, column="RESIDUAL_DATA", name="obs.ms"):
    return distance(data - ms.read(name, column), data)


def peel(skymodel, *words):
    return skymodel("peel", "obs.ms", "sky.txt", *CELLS, *words)


def restored(skymodel, *words):
    skymodel("add", "obs.ms", "sky.txt", "--data-column=RESIDUAL_DATA", "--gains=g.h5", *words)
    return ms.read("obs.ms", "SUM_DATA")


@pytest.mark.parametrize("polarised", [False, True])
@pytest.mark.parametrize("kind", ["phase", "scalar", "diagonal", "full"])
def test_the_true_products_of_gains_are_found_and_saved(skymodel, kind, polarised):
    seen = Observed(kind, polarised, autos=True)
    summary = peel(skymodel, "--solve", kind, "--save-gains", "g.h5")
    assert left(seen.data) < 3e-5
    for got, want in zip(seen.parts_with(saved()[0]), seen.parts, strict=True):
        assert distance(got, want) < 3e-5
    assert summary["warning_codes"] == ["apparent-polarisation"] * polarised
    found = summary["peel"]
    assert (found["solve"], found["cells"], found["cells_converged"]) == (kind, 4, 4)
    assert [it["name"] for it in found["directions"]] == ["[A]", "[B]", "[C]"]
    with h5py.File("g.h5") as file:
        assert list(file["sol000/phase000/time"]) == pytest.approx(
            ms.START + np.r_[15, 55], abs=1e-4
        )
        assert list(file["sol000/phase000/freq"]) == pytest.approx([1.05e9, 1.17e9])
        for axis in ("ant", "dir"):
            # DP3 cannot read a name that has no NUL after it.
            names = file["sol000/phase000"][axis]
            assert names.dtype.itemsize > max(map(len, names))


def test_the_flux_found_is_that_of_the_data(skymodel):
    seen = Observed()
    change("DATA", 3 * seen.models[0] + seen.models[1] + 0.5 * seen.models[2])
    fluxes = seen.sky.stokes[:, 0].reshape(3, 2).sum(1)
    directions = peel(skymodel)["peel"]["directions"]
    assert [it["flux"] for it in directions] == pytest.approx(fluxes)
    assert [it["flux_found"] for it in directions] == pytest.approx(fluxes * [3, 1, 0.5], 1e-4)
    assert re.search(
        r"direction +\[A\]: \S+ Jy found, \S+ Jy in the model; subtracted",
        skymodel.run("peel", "obs.ms", "sky.txt", "--force", *CELLS).stdout,
    )


@pytest.mark.parametrize("by", ["patch", "cone"])
def test_the_rest_is_solved_for_and_stays(skymodel, by):
    seen = Observed()
    first = ["--direction", "A"]
    if by == "cone":
        # Two cones, each about one point of A.
        places = zip(np.degrees(seen.sky.ra[:2]), np.degrees(seen.sky.dec[:2]), strict=True)
        first = [f"--direction={ra},{dec},1arcsec" for ra, dec in places]
    words = [*first, "--direction", "C"]
    found = peel(skymodel, *words, "--save-gains", "g.h5")["peel"]["directions"]
    assert distance(ms.read("obs.ms", "RESIDUAL_DATA"), seen.parts[1]) < 5e-5
    assert (found[-1]["name"], found[-1]["subtracted"]) == ("[B]", False)
    assert distance(restored(skymodel, *words), seen.data) < 1e-6

    peel(skymodel, *words, "--subtract-all", "--save-gains", "g.h5", "--force")
    assert left(seen.data) < 3e-5
    assert distance(restored(skymodel, "--force"), seen.data) < 1e-6


def test_neither_order_nor_memory_nor_threads_change_the_result(skymodel):
    seen = Observed(shuffled=True, noise=0.05)
    peel(skymodel, "--threads", 1)
    want = ms.read("obs.ms", "RESIDUAL_DATA")
    assert 0.9 < np.std(want.real) / 0.05 < 1
    # This has room for one cell's sums, so it takes four passes.
    summary = peel(skymodel, "--threads", 3, "--memory", "150K", "--force")
    assert distance(seen.data - ms.read("obs.ms", "RESIDUAL_DATA"), seen.data - want) < 2e-5
    assert summary["chi_squared"] == pytest.approx(0.05**2, 0.05)
    assert "give --memory" in skymodel.refusal("peel", "obs.ms", "sky.txt", "--memory", "64K")


def test_only_good_samples_on_the_chosen_baselines_count(skymodel):
    seen = Observed()
    data, flags = seen.data.copy(), np.zeros(seen.data.shape, bool)
    flags[::3, 2] = True
    short = np.hypot(*seen.uvw.T[:2]) < 300
    data[flags], data[short], data[5, 4, 0] = 1e3, 50, np.nan
    change("DATA", data)
    change("FLAG", flags)
    peel(skymodel, "--solve-uv-range", "300m,")
    residual = ms.read("obs.ms", "RESIDUAL_DATA")
    assert np.array_equal(np.isnan(residual), np.isnan(data))
    good = abs(data) < 40
    assert distance((data - residual)[good], seen.data[good]) < 3e-5
    assert np.array_equal(ms.read("obs.ms", "FLAG"), flags)


def test_a_cell_that_cannot_be_solved_keeps_its_start_and_is_added_back(skymodel):
    seen = Observed()
    flags = np.zeros(seen.data.shape, bool)
    flags[(seen.time >= 4) & (seen.second > 1), 6:] = True
    flags[(seen.time < 4) & ((seen.first == 2) | (seen.second == 2))] = True
    change("FLAG", flags)
    start = {"dir": ["[C]", "[B]", "[A]"], "val": [4.0, 3, 2]}
    write_h5parm("start.h5", amplitude000=start)
    summary = peel(skymodel, "--gains", "start.h5", "--save-gains", "g.h5")
    assert (summary["peel"]["cells"], summary["peel"]["cells_converged"]) == (4, 3)
    assert (
        "1 of the 4 cells" in summary["warnings"][summary["warning_codes"].index("underdetermined")]
    )

    gains, weights = saved()
    want = np.ones(weights.shape)
    want[1, 1] = want[0, :, 2] = 0
    assert np.array_equal(weights, want)
    assert np.allclose(gains[1, 1, :, :, 0], [2, 3, 4])
    model = seen.data - ms.read("obs.ms", "RESIDUAL_DATA")
    assert distance(model, sum(seen.parts_with(gains))) < 2e-5
    assert distance(restored(skymodel), seen.data) < 1e-5


@pytest.mark.parametrize("kind", ["scalar", "diagonal", "full"])
def test_the_gains_of_a_direction_that_is_absent_stay_small(skymodel, kind):
    seen = Observed(kind, polarised=False, noise=0.3, autos=True)
    change("DATA", seen.data - seen.parts[2])
    words = ["--solve", kind, "--save-gains", "g.h5"]
    summary = peel(skymodel, *words)
    assert summary["peel"]["cells_converged"] == 4
    assert "[C]" in summary["warnings"][summary["warning_codes"].index("faint-direction")]
    assert abs(saved()[0][..., 2, :]).max() < 1
    # The autocorrelations were not fitted.
    assert abs(ms.read("obs.ms", "RESIDUAL_DATA")).max() < 10 * 0.3


def test_antennas_and_cells_beyond_the_uv_range_are_counted(skymodel):
    seen = Observed()
    uvw = seen.uvw.copy()
    uvw[(seen.first == 0) | (seen.second == 0) | (seen.time >= 4)] += 1e5
    change("UVW", uvw)
    summary = peel(skymodel, "--solve-uv-range", ",10km")
    assert (summary["peel"]["cells"], summary["peel"]["cells_converged"]) == (4, 2)
    assert any("in 2 cases, an antenna has no samples" in it for it in summary["warnings"])
    assert any("2 of the 4 cells" in it for it in summary["warnings"])


def test_add_says_when_it_does_not_undo_a_peel(skymodel):
    Observed()
    add = ["add", "obs.ms", "sky.txt", "--data-column=RESIDUAL_DATA", "--force"]
    peel(skymodel, "--direction=A", "--direction=B", "--save-gains=g.h5")
    assert "only a part" in skymodel.refusal(*add, "--gains=g.h5")
    assert "--gains g.h5" in skymodel.refusal(*add, "--direction=A")
    assert "not-undone" in skymodel(*add, "--gains=g.h5", "--direction=A")["warning_codes"]
    peel(skymodel, "--direction=A", "--subtract-all", "--save-gains=g.h5", "--force")
    assert "not-undone" in skymodel(*add, "--gains=g.h5", "--direction=A")["warning_codes"]
    assert "not-undone" not in skymodel(*add, "--gains=g.h5")["warning_codes"]


def test_a_saved_gain_that_is_no_longer_a_number_gets_a_warning(skymodel):
    Observed()
    peel(skymodel, "--save-gains=g.h5")
    with h5py.File("g.h5", "r+") as file:
        file["sol000/phase000/val"][0, 0, 0] = np.nan
    assert (
        "flagged-gains" in skymodel("predict", "obs.ms", "sky.txt", "--gains=g.h5")["warning_codes"]
    )


def test_a_second_peel_is_told_to_leave_out_the_first_source(skymodel):
    Observed()
    peel(skymodel, "--direction=A")
    second = ["--direction=B", "--data-column=RESIDUAL_DATA", "--output-column=TWICE", "--force"]
    assert "rest-subtracted" in peel(skymodel, *second)["warning_codes"]
    assert "rest-subtracted" not in peel(skymodel, *second, "--exclude-patch=A")["warning_codes"]


def test_gains_are_never_saved_over_a_file_of_the_set(skymodel):
    Observed()
    for name in ["obs.ms/table.dat", "obs.ms/ANTENNA/table.dat"]:
        words = ["peel", "obs.ms", "sky.txt", "--force", "--save-gains", name]
        assert "would overwrite the input" in skymodel.refusal(*words)


def test_too_many_unknowns_get_a_warning(skymodel):
    Observed()
    words = [
        "peel",
        "obs.ms",
        "sky.txt",
        "--solve-times=1",
        "--solve-channels=3",
        "--save-gains=g.h5",
    ]
    assert skymodel.run(*words, "--strict", "--allow=apparent-polarisation").returncode == 4
    assert sorted(it.name for it in Path().iterdir()) == ["obs.ms", "sky.txt"]
    assert "overfitting" in skymodel(*words)["warning_codes"]


def test_cells_may_be_given_in_seconds_and_hertz(skymodel):
    seen = Observed()
    skymodel("peel", "obs.ms", "sky.txt", "--solve-times=40s", "--solve-channels=120MHz")
    assert left(seen.data) < 3e-5


def test_saved_gains_have_the_feeds_of_the_file(skymodel):
    seen = Observed(polarised=False)
    peel(skymodel, "--x-feed", "east", "--save-gains", "g.h5")
    assert distance(sum(seen.parts_with(saved()[0])), seen.data) < 3e-5


def test_a_beam_is_not_taken_for_gains(skymodel):
    seen = Observed()
    beam = ["--beam", "gaussian:0.8deg", "--horizon", "none"]
    skymodel("predict", "obs.ms", "sky.txt", *beam)
    assert distance(ms.read("obs.ms", "MODEL_DATA"), sum(seen.models)) > 0.1
    peel(skymodel, *beam, "--data-column", "MODEL_DATA", "--save-gains", "g.h5")
    assert np.allclose(abs(saved()[0]), [1, 0, 0, 1], atol=1e-4)


def test_the_history_knows_a_peel(skymodel):
    Observed()
    words = ["--direction", "A", "--in-place", "--save-gains", "g.h5"]
    peel(skymodel, *words)
    assert any('"--gains g.h5"' in it for it in skymodel("info", "obs.ms")["history"])
    assert peel(skymodel, *words, "--skip-done")["skipped"]
    for other in ([], ["--skip-done", "--solve", "scalar"]):
        line = skymodel.refusal("peel", "obs.ms", "sky.txt", *CELLS, *words, "--force", *other)
        assert "already subtracted" in line
    assert "--gains g.h5" in skymodel.refusal("add", "obs.ms", "sky.txt", "--direction", "A")


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["--direction", "A,Z", "--subtract-all"], 1, 'the patch "Z"'),
        (["--direction", "Z"], 1, "no patch"),
        (["--solve-times", "0"], 2, "whole number"),
        (["--solve-channels", "2s"], 2, "2MHz"),
        (["--solve-uv-range", "5km,1km"], 2, "shorter and a longer"),
        (["--model-scale", "fit"], 2, "give a number"),
        (["--save-gains", "sky.txt", "--force"], 1, "would overwrite"),
        (["--save-gains", "old.h5"], 1, "--force"),
    ],
)
def test_refusals(skymodel, words, status, cause):
    Observed()
    Path("old.h5").write_text("kept")
    assert cause in skymodel.refusal("peel", "obs.ms", "sky.txt", *words, status=status)


def test_over_200_directions_are_refused(skymodel):
    Observed()
    lines = [f"s{k}, POINT, P{k}, 1.0, 0.5, 1" for k in range(201)]
    Path("sky.txt").write_text("\n".join(["format = Name, Type, Patch, Ra, Dec, I", *lines]))
    assert "the limit is 200" in skymodel.refusal("peel", "obs.ms", "sky.txt")


def test_a_uvh5_file_with_one_hand_and_no_patches(skymodel, samples):
    model = samples / "model.cc"
    skymodel("simulate", "--output=vis.h5", "--model", model, "--hours=0.1", "--correlations=rr")
    with h5py.File("vis.h5", "r+") as file:
        gains = np.exp([0.1, 1j] @ np.random.default_rng(1).normal(size=(2, 64)))
        first, second = (gains[file[f"Header/ant_{it}_array"][()]] for it in (1, 2))
        file["Data/visdata"][...] *= (first * second.conj())[:, None, None]
    summary = skymodel("peel", "vis.h5", model, "--save-gains", "g.h5")
    assert summary["rms_after"] < 3e-5 * summary["rms_before"]
    assert (summary["peel"]["solve"], summary["peel"]["cells"]) == ("scalar", 30)
    skymodel("add", "vis.residual.h5", model, "--gains", "g.h5", "-o", "back.h5")
    with h5py.File("vis.h5") as want, h5py.File("back.h5") as got:
        assert distance(got["Data/visdata"][()], want["Data/visdata"][()]) < 1e-6
    assert "all four" in skymodel.refusal("peel", "vis.h5", model, "--solve=full", "--force")


def test_the_report_plots_each_direction(skymodel):
    Observed()
    peel(skymodel, "--report", "page.html")
    page = Path("page.html").read_text()
    assert "After, on its own colour scale" in page
    assert [page.count(f">[{it}]</text>") for it in PATCHES] == [2, 2, 2]
    assert "did not subtract" not in page


def test_the_report_says_what_is_left_and_does_not_magnify_noise_in_the_gains(skymodel):
    seen = Observed()
    change("DATA", sum(seen.parts_with(np.ones_like(seen.gains))))
    peel(skymodel, "--direction=A", "--report=r.html")
    page = Path("r.html").read_text()
    assert "This run did not subtract 4 of the model's components" in page
    amplitudes, phases = (
        np.array(re.findall(r"text-anchor='end'>([-\d.]+)<", it), float)
        for it in page.split(">[A]</text>")[1:3]
    )
    assert np.ptp(amplitudes) >= 0.079
    assert np.ptp(phases[:5]) >= 7.9


def test_explain_writes_nothing(skymodel):
    Observed()
    before = ms.files(".")
    assert (
        "3 directions, in 2 x 2 cells"
        in peel(skymodel, "--explain", "--save-gains=g.h5")["plan"][0]
    )
    assert ms.files(".").keys() == before.keys()


def test_one_rank_peels_a_file_and_the_others_are_said_to_be_idle(ranks):
    seen = Observed()
    assert "idle-ranks" in peel(ranks(2))["warning_codes"]
    assert left(seen.data) < 3e-5


class TestWithDp3:
    WORDS = (
        "--direction=A",
        "--direction=B",
        "--direction=C,D",
        "--solve-times=3",
        "--solve-channels=4",
    )

    @pytest.fixture
    def run(self, skymodel, real):
        ms.unpack(real / "stations/solve/lofar_solve.ms.tar.gz", "obs.ms")
        sky = real / "stations/gains/patches.skymodel"
        return lambda verb, *words: skymodel(
            verb, "obs.ms", sky, "--accuracy=1e-7", "--force", *words
        )

    @pytest.mark.parametrize(
        ("kind", "mode"),
        [
            ("phase", "scalarphase"),
            ("scalar", "scalar"),
            ("diagonal", "diagonal"),
            ("full", "fulljones"),
        ],
    )
    def test_each_mode_recovers_the_truth(self, run, real, kind, mode):
        column = f"--data-column=DATA_{mode.upper()}"
        summary = run("peel", *self.WORDS, column, "--solve", kind, "--save-gains=g.h5")
        assert summary["rms_after"] < 1e-6 * summary["rms_before"]
        good = ~ms.read("obs.ms", "FLAG")
        for direction in self.WORDS[:3]:
            run("predict", direction, "--gains", real / f"stations/solve/true_{mode}.h5")
            want = ms.read("obs.ms", "MODEL_DATA")
            run("predict", direction, "--gains=g.h5")
            assert distance(ms.read("obs.ms", "MODEL_DATA")[good], want[good]) < 2e-6

    def test_noisy_data_reach_the_known_minimum(self, run):
        run("peel", *self.WORDS)
        weights = ms.read("obs.ms", "WEIGHT_SPECTRUM") * ~ms.read("obs.ms", "FLAG")
        residual = ms.read("obs.ms", "RESIDUAL_DATA").astype(complex)
        assert np.sum(weights * abs(residual) ** 2) == pytest.approx(2310.9375, abs=2e-3)


@pytest.mark.parametrize(("times", "channels", "ddecal"), [(2, 4, 17.480289), (6, 8, 18.745887)])
def test_3c48_leaves_no_more_than_ddecal(skymodel, real, times, channels, ddecal):
    """DP3 6.6 left these, in mode `diagonal` with 2000 iterations and a tolerance of 1e-8."""
    ms.unpack(real / "ms/lofar_3c48.ms.tar.gz", "obs.ms")
    cells = ["--solve-times", times, "--solve-channels", channels]
    skymodel("peel", "obs.ms", real / "models/bbs_3c48-SH.skymodel", *cells)
    weights = (ms.read("obs.ms", "WEIGHT_SPECTRUM") * ~ms.read("obs.ms", "FLAG"))[..., ::3]
    residual = ms.read("obs.ms", "RESIDUAL_DATA")[..., ::3].astype(complex)
    # Both reach the minimum, so they differ by the rounding of single precision.
    assert np.average(abs(residual) ** 2, None, weights.astype(float)) ** 0.5 < ddecal * (1 + 1e-7)
