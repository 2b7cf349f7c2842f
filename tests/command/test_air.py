from pathlib import Path

import erfa
import h5py
import ms
import numpy as np
import pytest
from astropy.io import fits
from PIL import Image
from scipy.ndimage import map_coordinates
from scipy.special import j0
from uvh5 import assert_close, read, write

LIGHT = 299792458
LATITUDE, LONGITUDE = 40, 10
PLACES = np.array([(-600, 0), (600, 0), (0, -600), (0, 600), (-250, 330), (250, -330)])
SOURCES = {"high": (30, 40), "low": (95, 20)}
SMALL = ["--grid", "24x20x3", "--cell", "200m"]
AIR = ["air", "vis.h5", "sky.txt", "-o", "air.h5"]


def write_sky(*lines):
    lines = lines or [f"{it}1, POINT, {it}, {a}deg, {d}deg, 1" for it, (a, d) in SOURCES.items()]
    Path("sky.txt").write_text("\n".join(["format = Name, Type, Patch, Ra, Dec, I", *lines]))


def observe(skymodel, *more, times=4, interval=20, name="vis.h5"):
    antennas = [f"a{index} {east} {north} 0" for index, (east, north) in enumerate(PLACES)]
    Path("array.txt").write_text("\n".join([f"site {LATITUDE} {LONGITUDE} 0", *antennas]))
    write_sky()
    track = ["--hours", times * interval / 3600, "--interval", interval, "--centre", "30,40"]
    band = ["--channels", 2, "--frequency", "20GHz"]
    skymodel("simulate", "-o", name, "--array", "array.txt", *track, *band, *more)


def clock(name="air.h5", part="val"):
    """The values are [time][antenna][direction]."""
    with h5py.File(name) as file:
        values = file["sol000/clock000"][part][()]
    return values[:, 0] if part == "val" else values


def structure(screen, cells):
    return np.mean([(screen - np.roll(screen, cells, axis)) ** 2 for axis in (0, 1)])


def test_the_table_has_the_files_antennas_and_times_and_the_models_patches(skymodel):
    observe(skymodel)
    summary = skymodel(*AIR, *SMALL)
    assert [summary[it] for it in ("antennas", "directions", "times")] == [6, 2, 4]
    assert summary["steps"] == round(60 / (100 / 289.52))
    assert summary["warnings"] == []
    assert list(clock(part="ant")) == [b"a%d" % index for index in range(6)]
    assert list(clock(part="dir")) == [b"[high]", b"[low]"]
    times = (np.unique(read("vis.h5", "Header/time_array")) - 2400000.5) * 86400
    assert clock(part="time") == pytest.approx(times, abs=1e-4, rel=0)
    first, second = np.triu_indices(6, 1)
    rms = np.sqrt(np.mean((clock()[:, first] - clock()[:, second]) ** 2))
    assert summary["delay_rms"] / rms == pytest.approx(1)


def test_a_measurement_set_gets_the_delays_of_the_same_observation(skymodel):
    observe(skymodel)
    observe(skymodel, "--output-format", "ms", name="obs.ms")
    skymodel(*AIR, *SMALL)
    skymodel("air", "obs.ms", "sky.txt", "-o", "set.h5", *SMALL)
    assert_close(1e12 * clock("set.h5"), 1e12 * clock(), 1e-3)


def test_the_seed_alone_decides_the_air(skymodel):
    observe(skymodel, times=2, interval=2)
    for name, more in {"a": ["--threads", 1], "b": ["--threads", 2], "c": ["--seed", 1]}.items():
        skymodel(*AIR[:-1], name, "--grid", "128x64x16", *more)
    assert (clock("a") == clock("b")).all()
    assert np.std(clock("a") - clock("c")) > np.std(clock("a")) / 2


def test_the_screens_structure_function_is_the_integral_of_its_spectrum(skymodel):
    observe(skymodel, times=1)
    cell, side = 50, 192
    grid = ["--grid", f"{side}x{side}x16", "--cell", f"{cell}m"]
    skymodel(*AIR, *grid, "--path-rms", "2.5mm", "--save-screen", "screen.fits")
    (screen,) = fits.getdata("screen.fits").astype(float) * LIGHT
    assert np.sqrt(structure(screen, 1000 // cell)) == pytest.approx(2.5e-3, rel=1e-3)

    # Circles of the same areas as the grid's squares of the least and the most wavenumbers.
    k = np.geomspace(1 / side, 1, 10000) * 2 * np.sqrt(np.pi)
    lags = np.array([1, 2, 3, 5, 10, 20, 40])
    want = np.array([np.trapezoid(k ** (-8 / 3) * (1 - j0(k * it)), k) for it in lags])
    got = np.array([structure(screen, it) for it in lags])
    assert got / got[5] == pytest.approx(want / want[5], rel=0.05)
    assert np.log(got[2] / got[0]) / np.log(3) == pytest.approx(5 / 3, abs=0.1)


def test_the_sound_alone_is_faint_and_changes_in_seconds(skymodel):
    observe(skymodel, times=2, interval=5)
    skymodel(*AIR, "--grid", "32x32x4", "--path-rms", 0, "--wind", 0, "--save-screen", "s.fits")
    first, later = fits.getdata("s.fits").astype(float) * LIGHT
    refractivity = 77.6e-6 * 1013.25 / 292 + 0.373 * 10 / 292**2
    assert first.std() == pytest.approx(1e-4 * refractivity * 100 * np.sqrt(4), rel=0.1)
    assert abs(np.corrcoef(first.ravel(), later.ravel())[0, 1]) < 0.3


@pytest.mark.parametrize(
    ("wind", "upwind", "downwind", "times"),
    [([], 0, 1, 6), (["--wind", "20,90"], 1, 0, 3), (["--wind", "108km/h,180deg"], 2, 3, 2)],
)
def test_an_antenna_downwind_sees_the_same_delays_later(skymodel, wind, upwind, downwind, times):
    observe(skymodel, times=14)
    write_sky("pole, POINT, pole, 0deg, 89.9deg, 1")
    skymodel(*AIR, *SMALL, *wind)
    early, late = clock()[:-times, upwind], clock()[times:, downwind]
    # Only the sound has changed, and its rms through these three cells is 6e-14 s.
    assert np.std(late - early) < 6e-14 * np.sqrt(2)
    assert np.std(clock()[:, downwind] - clock()[:, upwind]) > 6e-13


def test_a_delay_is_the_screen_along_the_line_of_sight(skymodel):
    observe(skymodel, times=2, interval=300)
    grid = ["--grid", "16x12x1", "--cell", "500m", "--wind", 0]
    skymodel(*AIR, *grid, "--save-screen", "screen.fits")
    screens, header = fits.getdata("screen.fits", header=True)
    assert [header[it] for it in ("BUNIT", "CDELT1", "CDELT2", "CRPIX1")] == ["s", 500, 500, 1]
    assert header["MJD-OBS"] * 86400 == pytest.approx(clock(part="time")[0], abs=1e-4, rel=0)
    heights = (np.arange(100) + 0.5) * 5
    site = [*np.radians([LONGITUDE, LATITUDE]), 0]
    want = np.zeros((2, 6, 2))
    for time, antenna, source in np.ndindex(want.shape):
        date = 2400000.5, clock(part="time")[time] / 86400
        place = np.radians(list(SOURCES.values())[source])
        azimuth, zenith = erfa.atco13(*place, 0, 0, 0, 0, *date, 0, *site, *[0] * 6)[:2]
        east, north = PLACES[antenna, :, None] + np.outer(
            [np.sin(azimuth), np.cos(azimuth)], heights * np.tan(zenith)
        )
        pixels = [(north - header["CRVAL2"]) / 500, (east - header["CRVAL1"]) / 500]
        along = map_coordinates(screens[time].astype(float), pixels, order=1, mode="grid-wrap")
        want[time, antenna, source] = along.mean() / np.cos(zenith)
    assert abs(clock() - want).max() < 0.01 * want.std()


def test_the_screen_moves_with_the_wind_and_the_picture_is_its_first_plane(skymodel):
    observe(skymodel, times=2)
    for name in ("screen.fits", "screen.png"):
        skymodel(*AIR, "--grid", "32x32x2", "--save-screen", name, "--force")
    first, later = fits.getdata("screen.fits").astype(float)
    assert np.std(later - np.roll(first, 2, axis=1)) < 0.02 * np.std(first)
    grey = np.array(Image.open("screen.png").convert("L"))[32:536:16, 92:596:16]
    assert abs(np.corrcoef(grey[::-1].ravel(), first.ravel())[0, 1]) > 0.98


@pytest.mark.parametrize("patches", [("high", "low"), ("rest", ""), ("", "low"), ("", "")])
def test_predict_applies_the_delays_to_any_model(skymodel, patches):
    observe(skymodel)
    places = zip(SOURCES.items(), patches, strict=True)
    write_sky(*[f"{name}1, POINT, {it}, {ra}deg, {dec}deg, 1" for (name, (ra, dec)), it in places])
    skymodel(*AIR, *SMALL)
    skymodel("predict", "vis.h5", "sky.txt", "--gains", "air.h5", "-o", "got.h5")
    # UVH5 has a baseline's antennas the other way round.
    first, second = (read("vis.h5", f"Header/ant_{it}_array") for it in (2, 1))
    times = np.unique(read("vis.h5", "Header/time_array"), return_inverse=True)[1]
    want = 0
    order = sorted(set(patches), key=lambda it: it or "~")
    for name, patch in zip(SOURCES, patches, strict=True):
        skymodel("predict", "vis.h5", "sky.txt", "--name", f"{name}1", "-o", name)
        delays = clock()[..., order.index(patch)]
        turns = np.outer(
            delays[times, first] - delays[times, second], read("vis.h5", "Header/freq_array")
        )
        want = want + read(name) * np.exp(2j * np.pi * turns)[..., None]
    assert_close(read("got.h5"), want, 1e-4)
    assert abs(want - read("high") - read("low")).max() > 0.3


def test_a_patch_with_no_stokes_i_keeps_its_place(skymodel):
    observe(skymodel)
    skymodel(*AIR[:-1], "want.h5", *SMALL)
    Path("sky.txt").write_text(Path("sky.txt").read_text().removesuffix("1") + "0")
    skymodel(*AIR, *SMALL)
    assert_close(1e12 * clock(), 1e12 * clock("want.h5"), 1e-9)


@pytest.mark.parametrize(("count", "grid"), [(2, "9x8x3"), (3, "5x7x2"), (5, "6x4x2")])
def test_any_number_of_ranks_gives_the_same_air(skymodel, ranks, count, grid):
    observe(skymodel)
    words = ["air", "vis.h5", "sky.txt", "--grid", grid, "--cell", "500m", "--wind", "50,200"]
    alone = skymodel(*words, "-o", "one.h5", "--save-screen", "one.fits")
    summary = ranks(count)(*words, "-o", "air.h5", "--save-screen", "screen.fits")
    assert summary["ranks"] == count
    assert summary["steps"] == alone["steps"]
    assert abs(clock() - clock("one.h5")).max() < 1e-12 * clock().std()
    assert_close(1e12 * fits.getdata("screen.fits"), 1e12 * fits.getdata("one.fits"), 1e-6)


def test_ranks_hold_a_grid_that_one_process_cannot(skymodel, ranks):
    observe(skymodel, times=1)
    words = [*AIR, "--grid", "64x64x8", "--memory", "1M"]
    assert "64 x 64 x 8 cells needs --memory 2M" in skymodel.refusal(*words, status=2)
    assert ranks(2)(*words)["times"] == 1


def test_an_array_wider_than_the_grid_is_a_warning(skymodel):
    write_sky()
    skymodel("simulate", "-o", "vis.h5", "--centre", "60,30", "--hours", 0.01, "--channels", 1)
    assert skymodel.run(*AIR, *SMALL, "--strict").returncode == 4
    assert not Path("air.h5").exists()
    assert skymodel(*AIR, *SMALL)["warning_codes"] == ["air-repeats"]


def test_an_array_over_half_the_grid_and_a_model_of_one_direction_get_warnings(skymodel):
    observe(skymodel)
    assert skymodel(*AIR, *SMALL)["warning_codes"] == []
    write_sky("a, POINT, , 30deg, 40deg, 1", "b, POINT, , 50deg, 40deg, 1")
    summary = skymodel(*AIR, "--force", "--grid", "11x11x2", "--cell", "200m")
    assert sorted(summary["warning_codes"]) == ["air-repeats", "one-direction"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--grid", "8192x8192x8192"], "needs --memory"),
        (["--grid", "9000x32x2"], "a side of --grid is 9000 cells"),
        (["--grid", "128x128"], "three numbers of cells"),
        (["--grid", "128x0x4"], '"0" is not a whole number'),
        (["--grid", "128x10x4"], "the grid is 1000 m wide"),
        (["--cell", "1km"], "--cell is 1000 m"),
        (["--path-rms", "2"], "a length with its unit"),
        (["--path-rms", "1m"], "--path-rms is 1000 mm"),
        (["--wind", "-3"], "--wind is -3 m/s"),
        (["--wind", "10,west"], '"west" is not an angle'),
        (["--save-screen", "screen.jpg"], "must end in .fits or .png"),
    ],
)
def test_wrong_options_are_refused(skymodel, words, cause):
    observe(skymodel, times=1)
    assert cause in skymodel.refusal(*AIR, *words, status=2)


def test_no_file_is_overwritten_by_accident(skymodel):
    observe(skymodel, times=1)
    start = [*AIR[:-2], *SMALL]
    Path("old.png").write_text("old")
    assert "--force" in skymodel.refusal(*start, "-o", "new.h5", "--save-screen", "old.png")
    for name in ("vis.h5", "sky.txt"):
        assert "overwrite the input" in skymodel.refusal(*start, "--force", "-o", name)
    line = skymodel.refusal(*start, "-o", "a.fits", "--save-screen", "./a.fits", status=2)
    assert "names the output" in line


def test_a_line_of_sight_near_the_horizon_is_refused(skymodel):
    observe(skymodel)
    write_sky("a, POINT, high, 30deg, 40deg, 1", "b, POINT, south, 30deg, -47deg, 1")
    line = skymodel.refusal(*AIR)
    assert '"[south]" at an elevation of 3.' in line
    assert skymodel(*AIR, *SMALL, "--exclude-patch", "south")["directions"] == 1


def test_a_file_must_say_where_its_antennas_are_and_span_at_most_a_day(skymodel):
    observe(skymodel, "--output-format", "ms", name="obs.ms")
    words = ["air", "obs.ms", "sky.txt", "-o", "air.h5"]
    with ms.table("obs.ms/ANTENNA", write=True) as antennas:
        antennas.putcell("POSITION", 2, np.zeros(3))
    assert '"a2" has no position on the Earth' in skymodel.refusal(*words)
    with ms.table("obs.ms", write=True) as rows:
        rows.putcell("TIME", 0, rows.getcell("TIME", 0) - 2 * 86400)
    assert "at most 24" in skymodel.refusal(*words)
    write()
    assert "whose position the file lacks" in skymodel.refusal(*AIR)
