"""Beams and feed rotation, against the results of pyuvsim, codex-africanus, CASA and katbeam."""

import csv
import shutil

import dishes
import ms
import numpy as np
import pytest
import uvh5
from astropy.io import fits


@pytest.fixture
def beams(real):
    return real / "beams"


def distance(got, want):
    return np.linalg.norm(got - want) / np.linalg.norm(want)


def predicted(skymodel, source, sky, *options):
    skymodel("predict", source, sky, "-o", "out.h5", "--force", "--accuracy", 1e-6, *options)
    return uvh5.read("out.h5")


def table_in(path):
    return list(csv.DictReader(path.read_text().splitlines()))


# pyuvsim has polar motion, which alone makes 1e-4.
POLAR_MOTION = 1.7e-4


@pytest.mark.parametrize(
    ("name", "sky", "options"),
    [
        ("uvbeam_i", "i", ["--beam", "HERA"]),
        ("uvbeam_cubic", "iquv", ["--beam", "HERA"]),
        ("uvbeam_linear", "iquv", ["--beam", "HERA", "--beam-interpolation", "linear"]),
        ("dipole", "iquv", ["--beam", "dipole"]),
        ("mixed", "iquv", ["--beam=HERA", "--beam=*1,*4=dipole", "--beam-interpolation=linear"]),
    ],
)
def test_drift_scans_are_pyuvsims(skymodel, beams, name, sky, options):
    source = beams / f"drift/{name}.uvh5"
    options = [it.replace("HERA", str(beams / "drift/hera_efield.beamfits")) for it in options]
    got = predicted(skymodel, source, beams / f"drift/sky_{sky}.txt", *options)
    assert distance(got, uvh5.read(source)) < POLAR_MOTION


def test_round_beams_are_pyuvsims(skymodel, beams):
    # Only XX and YY, since pyuvdata's round beams have XY = XX.
    source, sky = beams / "drift/airy.uvh5", beams / "drift/sky_i.txt"
    got = predicted(skymodel, source, sky, "--beam", "airy:14")
    assert distance(got[..., :2], uvh5.read(source)[..., :2]) < POLAR_MOTION
    assert not got[..., 2:].any()

    source = beams / "drift/gaussian.uvh5"
    channels = []
    for channel, frequency in enumerate(uvh5.read(source, "Header/freq_array")):
        sigma = 2 * np.arcsin(2.2150894 * uvh5.C / frequency / (np.pi * 14)) / 2.355
        fwhm = np.degrees(2 * np.sqrt(np.log(2)) * sigma)
        channels.append(predicted(skymodel, source, sky, f"--beam=gaussian:{fwhm}deg")[:, channel])
    assert distance(np.stack(channels, 1)[..., :2], uvh5.read(source)[..., :2]) < POLAR_MOTION


def test_pyuvdatas_power_beam_is_that_of_its_e_field(skymodel, beams):
    # This source passes through the main lobe, where the two interpolations nearly agree.
    dishes.write([100e6, 130e6], x_orientation="east")
    dishes.write_sky(dishes.SIDEREAL_TIMES[2] + 0.08, dishes.LATITUDE + 0.03)
    efield, power = (
        dishes.predict(skymodel, "--beam", beams / f"drift/hera_{it}.beamfits")[0][2]
        for it in ("efield", "power")
    )
    assert distance(np.diagonal(power, 0, 1, 2), np.diagonal(efield, 0, 1, 2)) < 2e-3


@pytest.mark.parametrize(
    ("column", "options"),
    [
        ("MODEL_DATA", ["--beam", "CUBES"]),
        ("MINUS_X", ["--beam", "CUBES", "--beam-flip", "l"]),
        ("ROTATION_ONLY", []),
    ],
)
def test_meerkat_is_africanuss(skymodel, beams, column, options):
    cubes = str(beams / "dish/meerkat_$(corr)_$(reim).fits")
    options = [it.replace("CUBES", cubes) for it in options] + ["--feed-rotation"]
    name = ms.unpack(beams / "dish/meerkat.ms.tar.gz")
    words = [beams / "dish/sky.txt", "--output-column", "OURS", "--accuracy", 1e-6]
    skymodel("predict", name, *words, *options)
    assert distance(ms.read(name, "OURS"), ms.read(name, column)) < 5e-5
    if column == "MODEL_DATA":
        source = beams / "dish/meerkat.uvh5"
        got = predicted(skymodel, source, beams / "dish/sky.txt", *options)
        assert distance(got, uvh5.read(source)) < 5e-5


@pytest.mark.parametrize(
    "name", ["linear.ms", "circular.ms", "linear.uvh5", "circular.uvh5", "circular.uvfits"]
)
def test_mounts_are_casas(skymodel, beams, name):
    dishes.write_sky(*np.radians([95, 68]), (10, 3, 2, 1))
    if name.endswith(".ms"):
        ms.unpack(beams / f"mounts/{name}.tar.gz", name)
        skymodel("predict", name, "sky.txt", "--feed-rotation", "--output-column", "OURS")
        got, want = ms.read(name, "OURS"), ms.read(name, "MODEL_DATA")
    else:
        shutil.copy(beams / "mounts" / name, name)
        skymodel("predict", name, "sky.txt", "--feed-rotation", "-o", "out" + name)
        read = uvh5.read if name.endswith("5") else lambda it: fits.getdata(it).data[..., :2]
        got, want = read("out" + name), read(name)
    # CASA has north of date, and a geocentric vertical.
    assert distance(got, want) == pytest.approx(5.6e-3, abs=2e-4)


@pytest.mark.parametrize("band", ["UHF", "L", "S"])
def test_meerkats_fits_are_katbeams(skymodel, beams, band):
    rows = [it for it in table_in(beams / "analytic/katbeam_values.csv") if it["band"] == band]
    frequencies = sorted({float(it["freq_mhz"]) for it in rows})
    dishes.write(1e6 * np.array(frequencies), mount_type=np.array(["equatorial"] * 2, "S"))
    for place in {(it["x_deg"], it["y_deg"]) for it in rows}:
        dishes.write_sky(*dishes.direction_at(*np.radians(np.array(place, float))))
        got, summary = dishes.predict(skymodel, "--beam", "meerkat")
        want = [[it["hh"], it["vv"]] for it in rows if (it["x_deg"], it["y_deg"]) == place]
        assert summary["beam"] == f"meerkat ({band} band)"
        # The aberration changes the offsets by up to 1e-4.
        uvh5.assert_close(np.diagonal(got, 0, 2, 3), np.array(want, float) ** 2, 2e-4)


def cut_through(skymodel, beam, frequency, step):
    """The power at 20 offsets, which are `step` arcminutes apart."""
    dishes.write([frequency])
    words = ["-o", "beam.fits", "--force", "--size", 40, "--scale", f"{step}arcmin"]
    skymodel("image", "vis.h5", "--show-beam", beam, *words)
    return fits.getdata("beam.fits")[0, 0, 20, 20:]


@pytest.mark.parametrize(
    ("telescope", "beam", "agreement"),
    [("EVLA", "evla", 2.5e-4), ("ATCA", "atca", 2e-4), ("ALMA", "alma", 0.012)],
)
def test_round_fits_are_casas(skymodel, beams, telescope, beam, agreement):
    rows = [
        it for it in table_in(beams / "analytic/casa_power.csv") if it["telescope"] == telescope
    ]
    for first in range(0, len(rows), 20):
        want = np.array([it["power"] for it in rows[first : first + 20]], float)
        second = rows[first + 1]
        got = cut_through(skymodel, beam, float(second["freq_hz"]), second["offset_arcmin"])
        uvh5.assert_close(got[want > 0.01], want[want > 0.01], agreement)


@pytest.mark.parametrize(
    ("telescope", "beam"), [("", "evla"), ("VLA", "vla"), ("uGMRT", "gmrt"), ("ATCA", "atca")]
)
def test_every_polynomial_is_the_published_one(skymodel, beams, telescope, beam):
    name = "other_polynomials" if telescope else "evla_coefficients"
    rows = table_in(beams / f"analytic/{name}.csv")
    rows = [it for it in rows if it.get("telescope", "") == telescope]
    gigahertz = np.array([np.array(it["freq_mhz"].split("-"), float).mean() / 1e3 for it in rows])
    coefficients = np.array([[it[f"c{power}"] for power in (1, 2, 3, 4)] for it in rows], float)
    dishes.write(1e9 * gigahertz)
    # Each offset is well down the beam for the frequencies within an octave.
    for lowest in np.unique(2 ** np.floor(np.log2(gigahertz))):
        offset = 11 / lowest
        dishes.write_sky(*dishes.direction_at(np.sin(np.radians(offset / 60)), 0.0))
        got = dishes.predict(skymodel, "--beam", beam)[0][0, :, 0, 0]
        want = 1 + (coefficients * (offset * gigahertz[:, None]) ** [2, 4, 6, 8]).sum(1)
        near = (gigahertz >= lowest) & (gigahertz < 2 * lowest)
        uvh5.assert_close(got[near], want[near] ** (-1 if beam == "atca" else 1), 1e-6)


def test_info_describes_real_beam_files(skymodel, beams):
    efield = skymodel("info", beams / "drift/hera_efield.beamfits")
    assert (efield["kind"], efield["format"], efield["telescope"]) == (
        "beam",
        "UVBeam e-field",
        "HERA",
    )
    assert (efield["feeds"], efield["x_feed"], efield["planes"]) == (["X", "Y"], "east", 4)
    assert efield["zenith_angle"] == pytest.approx({"count": 33, "first": 0, "last": 96})
    cubes = skymodel("info", beams / "dish/meerkat_$(corr)_$(reim).fits")
    assert (cubes["frequency_min"], cubes["frequency_max"]) == (950e6, 1625e6)
    assert cubes["l"] == pytest.approx({"count": 49, "first": -2, "last": 2 - 4 / 49})
