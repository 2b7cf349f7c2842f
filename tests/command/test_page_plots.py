"""The numbers in a report's plots, against NumPy."""

import re
from pathlib import Path

import numpy as np
import pytest
from plots import Plot
from scipy.signal.windows import blackmanharris
from test_unprojected import SITE, write_sky
from uvh5 import FREQUENCIES, C, model_of, noise, random_uvw, read, write, write_model

NAMES = ["BR", "FD", "HN", "KP"]
FIRST, SECOND = np.tile(np.triu_indices(4, 1), 10)
MINUTES = np.repeat(np.arange(10), 6)
HEADER = {
    "antenna_numbers": np.arange(4),
    "antenna_names": np.array(NAMES, "S"),
    "ant_1_array": FIRST,
    "ant_2_array": SECOND,
    "time_array": 2460311.5 + MINUTES / 1440,
    "integration_time": np.full(60, 60.0),
}
WORDS = ["subtract", "vis.h5", "model.cc", "--force", "--report"]


class Noisy:
    """A model and noise that is worse on HN, with uneven weights and some flags."""

    def __init__(self, skymodel, **header):
        self.model = model_of(random_uvw(60))
        worse = 1 + 2 * ((FIRST == 2) | (SECOND == 2))
        self.left = noise((60, 6, 4)) * 0.2 * worse[:, None, None]
        self.data = self.left + self.model * [1, 1, 0, 0]
        weights = np.random.default_rng(5).uniform(10, 40, self.data.shape).astype("f4")
        flags = weights > 37
        self.weights = weights * ~flags * [1, 1, 0, 0]
        write(data=self.data, weights=weights, flags=flags, **HEADER | header), write_model()
        self.summary = skymodel(*WORDS, "r.html")
        self.page = Path("r.html").read_text()

    def chi_squared(self, rows):
        weights = self.weights[rows]
        return (weights * abs(self.left[rows]) ** 2).sum() / (2 * np.count_nonzero(weights))


@pytest.mark.threads
def test_the_curves_are_the_rms_of_the_summary_in_the_files_unit(skymodel):
    it = Noisy(skymodel, vis_units="uncalib")
    plot = Plot("The rms by channel")
    assert "rms (uncalib)" in plot.svg
    assert "(Jy)" not in it.page
    for label, values in {"data": it.data, "model": it.model, "residual": it.left}.items():
        megahertz, rms = plot.series(label, True)
        powers = (it.weights * abs(values) ** 2).sum((0, 2)) / it.weights.sum((0, 2))
        assert megahertz == pytest.approx(FREQUENCIES / 1e6, abs=0.2)
        assert rms == pytest.approx(powers**0.5, rel=0.002)
    total = np.average(rms**2, weights=it.weights.sum((0, 2))) ** 0.5
    assert total == pytest.approx(it.summary["rms_after"], rel=0.002)


def test_a_residual_shows_at_its_length_and_at_its_place_in_the_uv_plane(skymodel):
    uvw = np.array([[1000.0, 300, 0], [-100, 500, 0], [2000, 0, 0]])
    data = (1 + np.array([0.5, 0.02, 9])[:, None, None] * [1, -1]).astype("c8")
    write(data=data, uvw_array=uvw, freq_array=[C], flags=abs(data) > 5)
    write_model(sources=[(1, 0, 0)])
    skymodel(*WORDS, "r.html")
    lengths, rms = Plot("The rms by baseline length").series("residual", True)
    assert lengths == pytest.approx(np.hypot(*uvw[1::-1, :2].T), rel=0.002)
    assert rms == pytest.approx([0.02, 0.5], rel=0.003)

    plot = Plot("The residual in the uv plane")
    cells, (left, right, top, bottom) = plot.cells(), plot.frame()
    down, across = np.nonzero(np.isfinite(cells))
    u = plot.x(left + (across + 0.5) / len(cells) * (right - left))
    v = plot.y(top + (down + 0.5) / len(cells) * (bottom - top))
    assert u == pytest.approx([-0.1, 1, -1, 0.1], abs=0.02)
    assert v == pytest.approx([0.5, 0.3, -0.3, -0.5], abs=0.02)
    assert cells[down, across] == pytest.approx([0.02, 0.5, 0.5, 0.02], rel=0.01)


def test_chi_squared_by_antenna_and_by_baseline(skymodel):
    it = Noisy(skymodel)
    assert it.chi_squared(slice(None)) == pytest.approx(it.summary["chi_squared"], rel=1e-4)
    antennas = [it.chi_squared(np.isin(FIRST, k) | np.isin(SECOND, k)) for k in range(4)]
    assert Plot("Chi-squared by antenna").series("")[1] == pytest.approx(antennas, abs=0.005)
    assert f"The worst antennas are HN ({antennas[2]:.4g})" in it.page

    want = np.full((4, 4), np.nan)
    for row in range(6):
        pair = FIRST[row], SECOND[row]
        want[pair] = want[pair[::-1]] = it.chi_squared(np.s_[row::6])
    got = Plot("Chi-squared by baseline").cells()[::-1]
    assert got == pytest.approx(want, rel=0.01, nan_ok=True)
    first, second = np.unravel_index(np.nanargmax(want), want.shape)
    assert f"The worst baselines are {NAMES[first]}–{NAMES[second]} (" in it.page  # noqa: RUF001


def test_a_small_array_gets_points_and_closure_phases_that_gains_do_not_move(skymodel):
    # Only the last three channels are within 5% of the middle one.
    frequencies = np.array([1e9, 1.39e9, 1.4e9, 1.41e9])
    sources = [(2, 0.001, -0.002), (1.5, -0.004, 0.001)]
    uvw = random_uvw(60)
    model = model_of(uvw, frequencies, sources)
    gains = np.exp(1j * np.random.default_rng(4).uniform(-3, 3, (10, 4)))
    data = 0.8 * model * (gains[MINUTES, FIRST] / gains[MINUTES, SECOND])[:, None, None]
    # Some rows have their antennas the other way round.
    turned = np.arange(60) % 7 == 0
    header = HEADER | {
        "ant_1_array": np.where(turned, SECOND, FIRST),
        "ant_2_array": np.where(turned, FIRST, SECOND),
        "uvw_array": np.where(turned[:, None], -uvw, uvw),
    }
    write(data=np.where(turned[:, None, None], data.conj(), data), freq_array=frequencies, **header)
    write_model(sources=sources)
    skymodel(*WORDS, "r.html")

    for label, values in {"data": data, "model": model}.items():
        means = values[:, 1:, 0].mean(1)
        lengths, amplitudes = Plot("Amplitude").series(label)
        order = np.lexsort((FIRST, SECOND, MINUTES))
        assert lengths == pytest.approx(np.hypot(*uvw[order, :2].T) * 1.4e6 / C, abs=0.005)
        assert amplitudes == pytest.approx(abs(means[order]), abs=0.002)
        phases = Plot("Phase").series(label)[1]
        assert phases == pytest.approx(np.angle(means[order], deg=True), abs=0.2)

    seen, fitted = (it[order, 1:, 0].mean(1) for it in (data, model))
    misfits = [Plot(f"{it}, less the model").series("")[1] for it in ("Amplitude", "Phase")]
    assert misfits[0] == pytest.approx(abs(seen) - abs(fitted), abs=0.002)
    assert misfits[1] == pytest.approx(np.angle(seen / fitted, deg=True), abs=0.2)

    _, br_hn, br_kp, _, _, hn_kp = model[:, 1:, 0].mean(1).reshape(10, 6).T
    for label in ("data", "model"):
        minutes, phases = Plot("BR–HN–KP").series(label)  # noqa: RUF001
        assert minutes == pytest.approx(np.arange(10), abs=0.01)
        assert phases == pytest.approx(np.angle(br_hn * hn_kp / br_kp, deg=True), abs=0.2)
    misfit = re.search(
        r"triangles \(4\), the data differ .*? by (\S+)°", Path("r.html").read_text()
    )
    assert float(misfit[1]) < 0.01


def test_the_points_do_not_smear_a_distant_source(skymodel):
    frequencies, sources = np.linspace(1.39e9, 1.41e9, 9), [(4, 0.5, 0.3)]
    write(data=model_of(random_uvw(60), frequencies, sources), freq_array=frequencies, **HEADER)
    write_model(sources=sources)
    skymodel(*WORDS, "r.html")
    assert Plot("Amplitude").series("data")[1] == pytest.approx(np.full(60, 4), rel=0.04)


def test_closure_phases_of_180_degrees_stay_beside_the_models(skymodel):
    write(data=0.01 * noise((60, 6, 1)) - 1, **HEADER), write_model(sources=[(-1, 0, 0)])
    skymodel(*WORDS, "r.html")
    plot = Plot("BR–HN–KP")  # noqa: RUF001
    data, model = (plot.series(it)[1] for it in ("data", "model"))
    assert data.min() < 0 < data.max()
    assert model == pytest.approx(180 * np.sign(data), abs=0.5)


def test_a_model_of_zero_has_no_phases(skymodel):
    write(data=noise((60, 6, 2)), **HEADER), write_model(sources=[(0, 0, 0)])
    skymodel(*WORDS, "r.html")
    page = Path("r.html").read_text()
    assert "“Phase, less the model” is left out" in page
    assert "Closure phases" not in page


@pytest.mark.filterwarnings("ignore")
def test_a_closure_phase_of_the_vlba_has_the_sign_of_its_uvfits_file(skymodel, real):
    from astropy.io import fits

    vis, model = real / "pairs/3c111_c/vis.uvfits", real / "pairs/3c111_c/gauss.mod"
    skymodel("subtract", vis, model, "-o", "left.uvfits", "--report=r.html")
    with fits.open(vis) as file:
        groups, table = file[0].data, file["AIPS AN"].data
        numbers = dict(zip(table["ANNAME"], table["NOSTA"], strict=True))
        times, baselines = groups.par("DATE"), groups.par("BASELINE")
        hands = np.array(groups.data)[..., :2, :].reshape(len(times), -1, 2, 3)
    weights = hands[..., 2].min(-1).clip(0)
    sums = (weights * (hands[..., :2] @ [1, 1j]).mean(-1)).sum(1)
    values = dict(zip(zip(times, baselines, strict=True), sums, strict=True))
    a, b, c = (numbers[it] for it in ("FD", "HN", "MK"))
    sides = [256 * a + b, 256 * b + c, 256 * a + c]
    triples = [[values.get((time, it), 0) for it in sides] for time in np.unique(times)]
    want = [np.angle(ab * bc / ac, deg=True) for ab, bc, ac in triples if ab * bc * ac != 0]
    assert max(want) > 20
    assert Plot("FD–HN–MK").series("data")[1] == pytest.approx(want, abs=0.05)  # noqa: RUF001


def write_drift_scan(frequencies, **more):
    """With a ripple at 400 ns that grows with time, which the model lacks."""
    ripple = 0.01 * (1 + MINUTES[:, None]) * np.exp(2j * np.pi * 400e-9 * frequencies)
    flags = np.zeros((60, len(frequencies), 1), bool)
    flags[MINUTES == 3, 5] = True
    header = HEADER | SITE | {"phase_type": "drift", "uvw_array": random_uvw(60) / 100}
    data = (ripple + 0.002 * noise(ripple.shape))[..., None]
    write(data=data, flags=flags, freq_array=frequencies, **header | more)
    return data[..., 0], flags[..., 0]


@pytest.mark.parametrize("order", [1, -1])
def test_a_drift_scan_gets_waterfalls_and_a_delay_spectrum(skymodel, order):
    frequencies = (150e6 + 0.3e6 * np.arange(33))[::order]
    left, flags = write_drift_scan(frequencies)
    skymodel("add", "vis.h5", write_sky((3, 0, -89)), "--in-place")
    data = read("vis.h5")[..., 0]
    skymodel("subtract", "vis.h5", "sky.cc", "--report=r.html")

    taper = blackmanharris(33) * ~flags
    for title, label, values in [("before", "data", data), ("after", "residual", left)]:
        plot = Plot(f"Waterfall {title}")
        rms = np.mean(abs(np.where(flags, np.nan, values)).reshape(10, 6, 33) ** 2, 1) ** 0.5
        assert plot.cells() == pytest.approx(rms[:, ::order], rel=0.015, nan_ok=True)
        assert plot.x(plot.frame()[:2]) == pytest.approx([149.85, 159.75], abs=0.01)
        assert plot.y(plot.frame()[2:]) == pytest.approx([-0.5, 9.5], abs=0.01)

        delays, got = Plot("Delay spectrum").series(label, True)
        assert delays == pytest.approx(np.fft.fftshift(np.fft.fftfreq(33, 0.3e-3)), abs=1)
        spectra = np.fft.fftshift(np.fft.fft((taper * values)[:, ::order]), -1)
        want = np.sqrt((abs(spectra) ** 2).sum(0) / (taper.sum(1) ** 2).sum())
        assert got == pytest.approx(want, rel=0.005)
    assert delays[got.argmax()] == pytest.approx(400, abs=10)
    plot, horizon = Plot("Delay spectrum"), np.linalg.norm(random_uvw(60), axis=1).max() * 1e7 / C
    dashed = np.array(re.findall(r"d='M(\S+) [^']*' stroke='black' stroke-dash", plot.svg), float)
    assert plot.x(dashed) == pytest.approx([-horizon, horizon], abs=1)


def test_plots_of_nothing_are_left_out(skymodel):
    header = HEADER | SITE | {"phase_type": "drift"}
    write(data=noise((60, 9, 1)), flags=np.ones((60, 9, 1), bool), **header)
    skymodel("subtract", "vis.h5", write_sky((3, 0, -89)), "--report=r.html")
    page = Path("r.html").read_text()
    assert "<svg" not in page
    assert "“The rms by channel” is left out" in page


def test_a_delay_spectrum_is_whole_when_the_file_is_read_in_strips_of_channels(skymodel):
    rows = np.arange(2000) % 60
    header = {key: it[rows] if len(it) == 60 else it for key, it in HEADER.items()}
    frequencies = 150e6 + 0.1e6 * np.arange(256)
    data = np.tile(np.exp(2j * np.pi * 1250e-9 * frequencies), (2000, 1))[..., None]
    header |= SITE | {"phase_type": "drift", "freq_array": frequencies}
    write(data=data, storage={"chunks": (2000, 8, 1), "compression": "lzf"}, **header)
    skymodel("subtract", "vis.h5", write_sky((3, 0, -89)), "--report=r.html", "--memory=4M")
    delays, got = Plot("Delay spectrum").series("data", True)
    assert delays[got.argmax()] == pytest.approx(1250, abs=10)
    assert got.max() == pytest.approx(1, rel=0.02)
    assert got[abs(delays - 1250) > 200].max() < 1e-4


def test_a_drift_scan_of_one_channel_has_no_delay_spectrum(skymodel):
    header = HEADER | SITE | {"phase_type": "drift"}
    write(data=noise((60, 1, 1)), **header)
    skymodel("subtract", "vis.h5", write_sky((3, 0, -89)), "--report=r.html")
    assert Plot("Waterfall after").cells().shape == (10, 1)
    assert "There is no delay spectrum" in Path("r.html").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("drifts", [False, True])
def test_ranks_write_the_page_of_one_process(skymodel, ranks, drifts):
    if drifts:
        write_drift_scan(150e6 + 0.3e6 * np.arange(33))
        Path(write_sky((3, 0, -89))).rename("model.cc")
    else:
        Noisy(skymodel)
    ranks(3)(*WORDS, "together.html")
    skymodel(*WORDS, "alone.html")
    together, alone = (
        Path(it).read_text().split("<h2>Dirty images")[1] for it in ("together.html", "alone.html")
    )
    assert together == alone
    assert ("Delay spectrum" if drifts else "Closure phases") in alone
