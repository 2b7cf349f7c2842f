"""Files whose windows, fields, times or baselines share work, against sums by NumPy.

Each test reads from --explain that the job goes the way that it is meant to test.
"""

import erfa
import ms
import numpy as np
import pytest
import uvfits
from sky import Sky, axes_at, correlated
from test_dense_images import SOURCES, dense
from test_unprojected import DUT1, SITE, toward
from uvh5 import C, assert_close, centre, model_of, noise, read, write, write_model

SHARED = "share a sum"
MOSAIC = "one plan serves"
AHEAD = "predicted ahead"
ON_DISK = "in TMPDIR"
LINEAR = [ms.XX, ms.YY, ms.XY, ms.YX]
PRODUCTS = [LINEAR, [ms.YX, ms.XX, ms.XY, ms.YY], [ms.RR, ms.RL, ms.LR, ms.LL]]
# The sums reach 20 Jy, and the root-sum-square of the fluxes is about 5.
TOLERANCE = 5e-5


@pytest.fixture(autouse=True)
def scratch(monkeypatch):
    """Unlike /tmp, this one is never in memory."""
    monkeypatch.setenv("TMPDIR", "/var/tmp")


def ways_of(program, *words):
    plan = "\n".join(program(*words, "--explain")["plan"])
    return {it for it in (SHARED, MOSAIC, AHEAD, ON_DISK) if it in plan}


def assert_cells(want, column="MODEL_DATA"):
    assert_close(ms.flat(ms.cells("obs.ms", column)), ms.flat(want), TOLERANCE)


def write_set(bands, window, uvw, time, fields=((1.0, 0.5),), **main):
    """Rows with bad uvw are flagged."""
    shapes = [(len(frequencies), len(products)) for frequencies, products in bands]
    flags = [np.full(shapes[it], bad) for it, bad in zip(window, np.isnan(uvw[:, 0]), strict=True)]
    main = {"FIELD_ID": np.zeros(len(uvw), "i4")} | main
    main |= {"DATA_DESC_ID": window.astype("i4"), "UVW": uvw, "TIME": time, "FLAG": flags}
    return ms.write(bands=bands, fields=fields, rows=len(uvw), **main)


def cells_of(bands, window, taken, planes_of):
    """Each row's model, from the Stokes planes of each window's rows. Zero for those not taken."""
    cells = [np.zeros((len(bands[it][0]), len(bands[it][1]))) for it in window]
    for number, (frequencies, products) in enumerate(bands):
        rows = np.flatnonzero(taken & (window == number))
        for row, cell in zip(rows, correlated(planes_of(rows, frequencies), products), strict=True):
            cells[row] = cell
    return cells


def random_bands(rng, count):
    """In any order, with gaps and overlaps, and some descending."""
    return [
        (
            rng.uniform(1e9, 1.4e9) + rng.choice([1e6, -2e6]) * np.arange(rng.integers(4, 14)),
            PRODUCTS[rng.integers(len(PRODUCTS))],
        )
        for _ in range(count)
    ]


class Windows:
    """A set with 25 baselines at 32 times, in six windows. A few rows are missing or bad."""

    def __init__(self, seed):
        rng = np.random.default_rng([1, seed])
        self.bands = random_bands(rng, 6)
        time, window, baseline = np.indices((32, 6, 25)).reshape(3, -1)
        keys = [(baseline, window, time), (window, baseline, time), (time, window, time // 8)]
        order = np.lexsort(keys[seed % 3])
        order = order[rng.random(len(order)) > 0.03]
        self.time, self.window, baseline = time[order], window[order], baseline[order]
        self.autos = baseline == 0
        self.uvw = rng.uniform(-2e3, 2e3, (32, 25, 3))[self.time, baseline] * ~self.autos[:, None]
        self.uvw[rng.integers(len(order), size=5)] = np.nan
        # Rows with one uvw need not have one interval.
        self.intervals = np.where((self.window == 2) & (self.time % 4 == 0), 60.0, 30.0)
        write_set(
            self.bands,
            self.window,
            self.uvw,
            ms.START + 60.0 * self.time,
            ANTENNA2=baseline.astype("i4"),
            INTERVAL=self.intervals,
        )
        self.sky = Sky.about((1.0, 0.5), 0.01, rng, seed % 2 == 0, (True, False))

    def cells(self, taken=True, smeared=False):
        def planes_of(rows, frequencies):
            smearing = {"interval": self.intervals[rows], "width": 1e6} if smeared else {}
            centres = np.tile([1.0, 0.5], (len(rows), 1))
            return self.sky.planes(self.uvw[rows], frequencies, centres, **smearing)

        return cells_of(self.bands, self.window, taken & ~np.isnan(self.uvw[:, 0]), planes_of)


@pytest.mark.parametrize("seed", range(7))
def test_windows_with_the_same_uvw_are_summed_together(skymodel, seed):
    file = Windows(seed)
    # The set's window numbers are the reverse of its bands.
    options, taken = [
        ([], True),
        (["--memory=2M"], True),
        (["--memory=6M", "--skip-autos"], ~file.autos),
        (["--window=0-2,4"], np.isin(5 - file.window, [0, 1, 2, 4])),
        (["--time-range=2023-02-25T00:09:30,2023-02-25T00:24:30"], abs(file.time - 17) <= 7),
        (["--accuracy=1e-8"], True),
        (["--time-smearing", "--bandwidth-smearing"], True),
    ][seed]
    words = ["predict", "obs.ms", file.sky.write(), "--output-column=MODEL_DATA", *options]
    assert ways_of(skymodel, *words) == {SHARED}
    skymodel(*words, "--verify=2")
    assert_cells(file.cells(taken, "--time-smearing" in options))


def test_a_model_too_small_for_a_grid_shares_sums_too(skymodel):
    file = Windows(0)
    words = ["subtract", "obs.ms", file.sky.write(faint=400)]
    assert ways_of(skymodel, *words) == {SHARED}
    skymodel(*words)
    data = ms.cells("obs.ms", "DATA")
    assert_cells([a - b for a, b in zip(data, file.cells(), strict=True)], "RESIDUAL_DATA")


def test_a_long_set_is_predicted_ahead_beyond_its_first_page_of_rows(skymodel):
    ms.write(bands=[([1e9], [ms.XX])], rows=34000)
    words = ["predict", "obs.ms", dense(), "--output-column=MODEL_DATA", "--memory=16M"]
    skymodel(*words)
    want = model_of(ms.read("obs.ms", "UVW"), np.array([1e9]), SOURCES)
    assert_close(ms.read("obs.ms", "MODEL_DATA"), want, TOLERANCE)


def test_windows_whose_uvw_differ_keep_their_own_plans(skymodel):
    ms.write(bands=random_bands(np.random.default_rng(2), 4), rows=200)
    sky = Sky.about((1.0, 0.5), 0.01, np.random.default_rng(3))
    assert ways_of(skymodel, "predict", "obs.ms", sky.write()) == set()


def test_a_block_of_one_window_may_be_more_than_the_cache_holds(skymodel):
    rng = np.random.default_rng(4)
    bands = [(1e9 + 1e8 * it + 1e6 * np.arange(90 if it else 2), [ms.XX]) for it in range(4)]
    window = np.tile(np.arange(4), 2000)
    uvw = np.repeat(rng.uniform(-2e3, 2e3, (2000, 3)), 4, axis=0)
    # The first window runs on alone, and its blocks are long because its rows are narrow.
    window, uvw = np.r_[window, np.zeros(700, int)], np.r_[uvw, rng.uniform(-2e3, 2e3, (700, 3))]
    write_set(bands, window, uvw, ms.START + np.zeros(len(uvw)))
    sky = Sky.about((1.0, 0.5), 0.01, rng, polarised=False, count=4)
    words = ["predict", "obs.ms", sky.write(), "--output-column=MODEL_DATA", "--memory=7M"]
    assert ways_of(skymodel, *words) == {SHARED}
    skymodel(*words)
    centres = np.tile([1.0, 0.5], (len(uvw), 1))
    assert_cells(cells_of(bands, window, True, lambda it, f: sky.planes(uvw[it], f, centres[it])))


def feeds_for(rows, rng):
    """A UVH5 header for five antennas whose feeds all differ, and what gives its correlations."""
    angles = rng.uniform(0, np.pi, (5, 1)) + np.array([0, np.pi / 2])
    first, second = rng.integers(0, 2, rows), rng.integers(2, 5, rows)
    header = {
        "polarization_array": [-5, -7, -8, -6],
        "feed_array": np.tile(np.array(["x", "y"], "S1"), (5, 1)),
        "feed_angle": angles,
        "antenna_numbers": np.arange(5),
        "ant_1_array": first,
        "ant_2_array": second,
    }
    jones = np.stack([np.cos(angles), np.sin(angles)], -1)

    def correlate(planes):
        i, q, u, v = np.moveaxis(planes, -1, 0)
        brightness = np.array([[i + q, u - 1j * v], [u + 1j * v, i - q]])
        products = np.einsum("rpa,abrc,rqb->rcpq", jones[first], brightness, jones[second])
        return products.reshape(*planes.shape)

    return header, correlate


def write_uvh5(uvw, frequencies, dtype="c8", strips=False, **header):
    """Rows with bad uvw are flagged. With `strips`, little memory makes it be read in them."""
    data = noise((len(uvw), len(frequencies), 4), dtype)
    flags = np.broadcast_to(np.isnan(uvw[:, :1, None]), data.shape)
    storage = {"chunks": (len(uvw), 8, 4), "compression": "lzf"} if strips else None
    write(data=data, flags=flags, storage=storage, uvw_array=uvw, freq_array=frequencies, **header)
    return data


def assert_residual(data, model, tolerance=TOLERANCE):
    """A row with bad uvw has a model of NaN, and stays as it was."""
    assert_close(read("vis.residual.h5"), data - np.nan_to_num(model), tolerance)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.threads
def test_redundant_baselines_keep_their_own_feeds(skymodel, seed):
    rng = np.random.default_rng([5, seed])
    # Each of 900 baselines comes five times, within 200 rows.
    uvw = rng.uniform(-2e3, 2e3, (900, 3))[np.arange(4500) // 200 * 40 % 900 + np.arange(4500) % 20]
    uvw[rng.integers(4500, size=3)] = np.nan
    frequencies = np.linspace(1e9, 1.2e9, 32)
    header, correlate = feeds_for(len(uvw), rng)
    data = write_uvh5(uvw, frequencies, "c16" if seed == 2 else "c8", seed == 1, **header)
    sky = Sky.about((1.0, 0.5), 0.01, rng, shapes=(False,))
    options = [[], ["--memory=4M"], ["--accuracy=1e-10"]][seed]
    words = ["subtract", "vis.h5", sky.write(), *options]
    assert ways_of(skymodel, *words) == {SHARED}
    skymodel(*words, "--verify=2")
    model = correlate(sky.planes(uvw, frequencies, np.tile([1.0, 0.5], (len(uvw), 1))))
    assert_residual(data, model, 1e-9 if seed == 2 else TOLERANCE)


class Mosaic:
    """A UVH5 file that returns to each of twelve fields."""

    def __init__(self, seed, middle, spread, dtype="c8", strips=False):
        self.rng = rng = np.random.default_rng([6, seed])
        fields = Sky.about(middle, spread, rng, count=12)
        self.field = np.arange(1800) // (1 if seed % 2 else 50) % 12
        self.centres = np.c_[fields.ra, fields.dec][self.field]
        self.uvw = rng.uniform(-1e3, 1e3, (1800, 3))
        self.uvw[rng.integers(1800, size=3)] = np.nan
        self.frequencies = np.sort(rng.uniform(1e9, 1.1e9, 24))
        header, self.correlate = feeds_for(1800, rng)
        for number, place in enumerate(zip(fields.ra, fields.dec, strict=True)):
            header |= centre(number, f"field{number}", *place)
        header |= {"phase_center_id_array": self.field, "channel_width": 2e6}
        self.data = write_uvh5(self.uvw, self.frequencies, dtype, strips, **header)

    def model(self, sky, **smearing):
        return self.correlate(sky.planes(self.uvw, self.frequencies, self.centres, **smearing))


@pytest.mark.parametrize(
    ("seed", "middle", "spread"),
    [(0, (1.0, 0.5), 0.01), (1, (0.001, -0.9), 0.02), (2, (3.0, 1.568), 0.02), (3, (4.0, 0.1), 3)],
    ids=["plain", "across 0h", "about the pole", "far apart"],
)
def test_one_plan_serves_every_field(skymodel, seed, middle, spread):
    file = Mosaic(seed, middle, spread, "c16", strips=seed == 1)
    sky = Sky.about(middle, 0.02, file.rng, shapes=(True,))
    words = ["subtract", "vis.h5", sky.write(), "--field=all", "--force", "--verify=8"]
    words += ["--memory=2M"] * (seed == 1)
    assert ways_of(skymodel, *words) == {MOSAIC}
    skymodel(*words)
    assert_residual(file.data, file.model(sky))
    skymodel(*words, "--accuracy=1e-10")
    assert_residual(file.data, file.model(sky), 2e-9)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.threads
def test_offsets_and_shapes_in_a_fields_plane_stay_with_the_field(skymodel, seed):
    file = Mosaic(seed, (2.0, 1.3), 0.1)
    sky = Sky.about((2.0, 1.3), 0.02, file.rng, shapes=(True, False))
    chosen = np.isin(file.field, [1, 2, 3, 4, 5, 6, 9] if seed else range(12))[:, None, None]
    words = ["subtract", "vis.h5", sky.write(), write_model(), "--field", ["all", "1-6,9"][seed]]
    assert "its own for 4 offsets or shapes" in skymodel(*words, "--explain")["plan"][-1]
    skymodel(*words, "--verify=8")
    offsets = file.correlate(model_of(file.uvw, file.frequencies) * [1, 0, 0, 0])
    assert_residual(file.data, chosen * (file.model(sky) + offsets))


def test_smearing_is_about_each_fields_own_centre(skymodel):
    file = Mosaic(0, (1.0, 0.5), 0.05)
    sky = Sky.about((1.0, 0.5), 0.02, file.rng)
    words = ["subtract", "vis.h5", sky.write(), "--field=all", "--bandwidth-smearing"]
    assert ways_of(skymodel, *words) == set()
    skymodel(*words)
    assert_residual(file.data, file.model(sky, width=2e6))


def test_plans_that_are_not_all_kept_take_rows_ahead(skymodel):
    file = Mosaic(1, (1.0, 0.5), 0.05)
    sky = Sky.about((1.0, 0.5), 0.02, file.rng)
    words = ["subtract", "vis.h5", sky.write(), "--field=all", "--bandwidth-smearing"]
    assert AHEAD in ways_of(skymodel, *words, "--memory=1M")
    skymodel(*words, "--memory=1M")
    assert_residual(file.data, file.model(sky, width=2e6))


def image_sky():
    """The bright pixels of dense(), whose centre is (1, 0.5)."""
    flux, l, m = np.transpose(SOURCES)
    l, m = np.radians([l, m])
    x, y, z = (np.c_[l, m, np.sqrt(1 - l * l - m * m)] @ axes_at(*np.array([1.0, 0.5]))).T
    stokes = np.outer(flux, [1, 0, 0, 0])
    return Sky(np.arctan2(y, x), np.arcsin(z), stokes, 0 * x, np.zeros((3, 3)), x > 1)


def write_mosaic_with_windows(rng):
    """Returns what gives each row's model of a sky."""
    bands = random_bands(rng, 4)
    fields = rng.normal([1.0, 0.5], 0.003, (5, 2))
    time, window, baseline = np.indices((20, 4, 30)).reshape(3, -1)
    uvw = rng.uniform(-1e3, 1e3, (10, 30, 3))[time // 2, baseline]  # The same in two fields.
    field = (time % 5).astype("i4")
    write_set(bands, window, uvw, ms.START + 60.0 * time, fields, FIELD_ID=field)
    return lambda sky: cells_of(
        bands, window, True, lambda rows, it: sky.planes(uvw[rows], it, fields[field[rows]])
    )


@pytest.mark.parametrize("image", [False, True])
def test_a_mosaic_with_windows_has_one_plan(skymodel, image):
    rng = np.random.default_rng(7)
    cells = write_mosaic_with_windows(rng)
    sky = image_sky() if image else Sky.about((1.0, 0.5), 0.01, rng, shapes=(True, False))
    words = ["predict", "obs.ms", dense() if image else sky.write(), "--field=all"]
    assert ways_of(skymodel, *words) == {MOSAIC, SHARED}
    skymodel(*words, "--output-column=MODEL_DATA", "--verify=1")
    assert_cells(cells(sky))


def test_an_image_is_predicted_ahead_through_a_file_of_any_length(skymodel, monkeypatch):
    """The memory holds the keys of a few thousand rows."""
    monkeypatch.setattr(uvfits, "ROWS", 9000)
    uvw = np.random.default_rng(8).uniform(-500, 500, (9000, 3))
    name = uvfits.write(uvw=uvw, CRPIX3=1, CRPIX4=1)
    skymodel("predict", name, dense(CRVAL1=10.0, CRVAL2=20.0), "--memory=3M", "-o", "out.fits")
    want = model_of(uvw, 1e9 + 1e7 * np.arange(3), SOURCES)
    assert_close(uvfits.samples("out.fits"), want, TOLERANCE)


def observed(sky, julian_dates):
    """Unit vectors east, north and up, as (time, source, 3)."""
    longitude, latitude = np.radians([SITE["longitude"], SITE["latitude"]])
    place = (DUT1, longitude, latitude, SITE["altitude"], 0, 0, 0, 0, 0, 0)
    times = julian_dates[:, None]
    azimuth, zenith = erfa.atco13(sky.ra, sky.dec, 0, 0, 0, 0, times, 0, *place)[:2]
    level = np.sin(zenith)
    return np.stack([level * np.sin(azimuth), level * np.cos(azimuth), np.cos(zenith)], -1)


class DriftScan:
    """A UVH5 file of unprojected rows, with 100 times for one baseline after another."""

    def __init__(self, seed, strips=False, polarised=True):
        rng = np.random.default_rng([9, seed])
        baseline, time = np.indices((36, 100)).reshape(2, -1)
        uvw = rng.uniform(-10, 10, (36, 3))[baseline]
        uvw[rng.integers(len(uvw), size=3)] = np.nan
        dates = 2458098.3 + np.arange(100) / 256
        frequencies = np.linspace(1e8, 1.2e8, 32)
        header, correlate = feeds_for(len(uvw), rng)
        header |= SITE | {"phase_type": "drift", "dut1": DUT1, "time_array": dates[time]}
        self.data = write_uvh5(uvw, frequencies, strips=strips, **header)
        self.sky = Sky.about((1.0, -0.5), 3, rng, polarised)
        directions = observed(self.sky, dates)[time]
        paths = np.einsum("ra,rsa->rs", uvw, directions)[:, None]
        terms = np.exp(2j * np.pi * paths * frequencies[:, None] / C) * self.sky.spectra(
            frequencies
        )
        up = directions[:, None, :, 2] > 0
        self.model = correlate((terms * up) @ self.sky.stokes)
        self.ever_set = np.count_nonzero(~up.all(axis=(0, 1)))


@pytest.mark.parametrize(
    ("seed", "memory", "ways"),
    [(0, "8M", {AHEAD}), (1, "4M", {AHEAD, ON_DISK}), (2, "1M", {AHEAD, ON_DISK})],
    ids=["in memory", "on disk", "in several stretches and strips"],
)
@pytest.mark.threads
def test_unprojected_rows_in_baseline_order(skymodel, seed, memory, ways):
    file = DriftScan(seed, strips=seed == 2, polarised=seed > 0)
    words = ["subtract", "vis.h5", file.sky.write(faint=160), "--memory", memory]
    assert ways_of(skymodel, *words) == ways
    summary = skymodel(*words, "--verify=4")
    assert_residual(file.data, file.model)
    assert summary["components_below_horizon"] == 11 * file.ever_set > 0


def test_a_drift_scan_in_baseline_order_follows_its_rows_own_centre(skymodel):
    """One baseline is longer than a block, so most times are first met ahead of the blocks."""
    rng = np.random.default_rng(14)
    baseline, time = np.indices((4, 400)).reshape(2, -1)
    east_north_up = rng.uniform(-10, 10, (4, 3))[baseline]
    latitude, dates = np.radians(SITE["latitude"]), 2458098.3 + np.arange(400) / 1024
    hour_angle, dec = erfa.ae2hd(2.0, 1.1, latitude)
    w = toward(2.0, 1.1)
    u = np.cross(toward(0, latitude), w)
    u /= np.linalg.norm(u)
    turned = (u + 1j * np.cross(w, u)) * np.exp(0.3j)
    header = SITE | centre(0, "scan", 2.0, 1.3, type="driftscan", frame="altaz")
    header |= {
        "dut1": DUT1,
        "time_array": dates[time],
        "lst_array": time / 100,
        "phase_center_app_ra": time / 100 - hour_angle,
        "phase_center_app_dec": np.full(1600, dec),
        "phase_center_frame_pa": np.full(1600, 0.3),
    }
    frequencies = np.linspace(1e8, 1.2e8, 32)
    data = write_uvh5(east_north_up @ np.c_[turned.real, turned.imag, w], frequencies, **header)
    sky = Sky.about((1.0, -0.5), 1, rng, polarised=False)
    words = ["subtract", "vis.h5", sky.write(faint=160), "--memory=2M", "--horizon=none"]
    assert AHEAD in ways_of(skymodel, *words)
    skymodel(*words)
    paths = np.einsum("ra,rsa->rs", east_north_up, observed(sky, dates)[time] - w)[:, None]
    terms = np.exp(2j * np.pi * paths * frequencies[:, None] / C) * sky.spectra(frequencies)
    assert_residual(data, correlated(terms @ sky.stokes, LINEAR))


@pytest.mark.parametrize("folder", ["missing", "/dev/shm"])
def test_without_a_disk_for_scratch_the_memory_serves(skymodel, monkeypatch, folder):
    monkeypatch.setenv("TMPDIR", folder)
    file = DriftScan(1, polarised=False)
    words = ["subtract", "vis.h5", file.sky.write(faint=160), "--memory=4M"]
    assert ways_of(skymodel, *words) == {AHEAD}
    skymodel(*words)
    assert_residual(file.data, file.model)


def test_rows_in_time_order_need_no_cache(skymodel):
    header = SITE | {"phase_type": "drift", "time_array": 2458098.3 + np.arange(900) // 30 / 256}
    write(data=noise((900, 32, 1)), dut1=DUT1, **header)
    sky = Sky.about((1.0, -0.5), 3, np.random.default_rng(1))
    assert ways_of(skymodel, "subtract", "vis.h5", sky.write(), "--memory=1M") == set()


@pytest.mark.parametrize(("memory", "ways"), [("5M", set()), ("2M", {ON_DISK})])
def test_rows_cut_at_the_horizon_in_baseline_order(skymodel, memory, ways):
    """Three antennas are far apart, so rows with one uvw see different skies."""
    rng = np.random.default_rng(13)
    bands = [(1e8 + 1e7 * it + 1e5 * np.arange(8), LINEAR) for it in range(3)]
    baseline, time, window = np.indices((24, 50, 3)).reshape(3, -1)
    first, second = (np.take(it, baseline % 3).astype("i4") for it in ([0, 0, 1], [1, 2, 2]))
    uvw = rng.uniform(-10, 10, (8, 50, 3))[baseline // 3, time]
    days = 60000 + np.arange(50) / 50
    write_set(bands, window, uvw, 86400 * days[time], ANTENNA1=first, ANTENNA2=second)
    longitudes, latitudes = np.radians([[7, 30, -20], [53, 40, 20]])
    with ms.table("obs.ms/ANTENNA", write=True) as it:
        ms.fill(it, 3, POSITION=erfa.gd2gc(1, longitudes, latitudes, 0))

    sky = Sky.about((1.0, 0.5), 2, rng, polarised=False, count=4)
    to_earth = erfa.c2t06a(2400000.5, days, 2400000.5, days, 0, 0)
    verticals, sources = (axes_at(*it)[:, 2] for it in [(longitudes, latitudes), (sky.ra, sky.dec)])
    heights = np.einsum("ax,txy,sy->tas", verticals, to_earth, sources)
    assert abs(heights).min() > 3e-4
    up = (heights[time, first] > 0) & (heights[time, second] > 0)

    words = ["predict", "obs.ms", sky.write(faint=400), "--horizon=0", "--memory", memory]
    assert ways_of(skymodel, *words) - {SHARED} == {AHEAD} | ways
    skymodel(*words, "--output-column=MODEL_DATA", "--verify=4")

    def planes_of(rows, frequencies):
        terms = sky.terms(uvw[rows], frequencies, np.tile([1.0, 0.5], (len(rows), 1)))
        return (terms * up[rows, None]) @ sky.stokes

    assert_cells(cells_of(bands, window, True, planes_of))


def test_threads_change_no_bit(skymodel):
    rng = np.random.default_rng(11)
    write_mosaic_with_windows(rng)
    sky = Sky.about((1.0, 0.5), 0.01, rng, shapes=(True, False))
    for threads in (1, 3):
        words = ["predict", "obs.ms", sky.write(), "--field=all", "--threads", threads]
        skymodel(*words, "--output-column", f"MODEL_{threads}")
    one, three = (ms.flat(ms.cells("obs.ms", it)) for it in ("MODEL_1", "MODEL_3"))
    assert one.tobytes() == three.tobytes()


@pytest.mark.slow
def test_ranks_share_sums_and_a_mosaics_plan(ranks):
    rng = np.random.default_rng(12)
    cells = write_mosaic_with_windows(rng)
    sky = Sky.about((1.0, 0.5), 0.01, rng, shapes=(True, False))
    words = ["predict", "obs.ms", sky.write(), "--field=all", "--output-column=MODEL_DATA"]
    assert ways_of(ranks(3), *words) == {MOSAIC, SHARED}
    ranks(3)(*words)
    assert_cells(cells(sky))


@pytest.mark.slow
def test_ranks_predict_ahead_through_their_own_rows(ranks):
    file = DriftScan(3)
    words = ["subtract", "vis.h5", file.sky.write(faint=160), "--memory=2M"]
    assert ways_of(ranks(3), *words) == {AHEAD, ON_DISK}
    ranks(3)(*words)
    assert_residual(file.data, file.model)
