"""Components below the horizon, against elevations from astropy's sidereal time."""

from pathlib import Path

import ms
import numpy as np
import pytest
from astropy.coordinates import FK5, EarthLocation, SkyCoord
from astropy.io import fits
from astropy.time import Time
from uvh5 import FREQUENCIES, C, assert_close, random_uvw, read, write

# Longitude and latitude in degrees. The last is far away, as in VLBI.
SITES = np.array([(7.0, 53.0), (7.2, 52.9), (-107.6, 34.1)])
CENTRE = (40.0, 80.0)
# Flux, RA and Dec. The first never sets, and the last never rises.
SOURCES = np.array([(1.0, 42.0, 79.0), (2.0, 100.0, 12.0), (4.0, 250.0, -5.0), (8.0, 10.0, -75.0)])
ROWS = 36
DAYS = 60000 + np.arange(ROWS) // 3 / 12
FIRST, SECOND = np.tile([0, 0, 1], 12).astype("i4"), np.tile([1, 2, 2], 12).astype("i4")
UVW = random_uvw(ROWS) / 100


def write_sources(sources=SOURCES):
    np.savetxt("sky.cc", sources, header="flux ra dec", comments="")
    return "sky.cc"


def write_set(name="obs.ms"):
    main = {"TIME": DAYS * 86400, "ANTENNA1": FIRST, "ANTENNA2": SECOND, "UVW": UVW}
    ms.write(name, fields=[np.radians(CENTRE)], rows=ROWS, **main)
    places = EarthLocation.from_geodetic(*SITES.T)
    with ms.table(f"{name}/ANTENNA", write=True) as it:
        ms.fill(it, 3, POSITION=np.transpose([axis.value for axis in places.geocentric]))
    return name


def elevations(ra, dec, frame="fk5"):
    """In degrees, as (row, site, source)."""
    place = SkyCoord(ra, dec, unit="deg", frame=frame)
    place = place.transform_to(FK5(equinox=Time(DAYS[0], format="mjd")))
    time = Time(DAYS, format="mjd")
    time.delta_ut1_utc = 0
    greenwich = time.sidereal_time("mean", "tio").rad[:, None, None]
    longitude, latitude = np.radians(SITES.T)[..., None]
    hour_angle, dec = greenwich + longitude - place.ra.rad, place.dec.rad
    sine = np.sin(latitude) * np.sin(dec) + np.cos(latitude) * np.cos(dec) * np.cos(hour_angle)
    return np.degrees(np.arcsin(sine))


def visible(horizon, sources=SOURCES):
    """As (row, source)."""
    heights = elevations(*sources.T[1:])
    assert abs(heights - horizon).min() > 0.02
    up = heights > horizon
    return up[np.arange(ROWS), FIRST] & up[np.arange(ROWS), SECOND]


def model(seen, sources=SOURCES):
    flux, (ra, dec), (ra0, dec0) = sources[:, 0], np.radians(sources.T[1:]), np.radians(CENTRE)
    l = np.cos(dec) * np.sin(ra - ra0)
    m = np.sin(dec) * np.cos(dec0) - np.cos(dec) * np.sin(dec0) * np.cos(ra - ra0)
    n = np.sin(dec) * np.sin(dec0) + np.cos(dec) * np.cos(dec0) * np.cos(ra - ra0)
    phase = 2 * np.pi * (UVW @ [l, m, n - 1])[:, None, :] * FREQUENCIES[:, None] / C
    return (np.exp(1j * phase) * (flux * seen)[:, None, :]).sum(-1, keepdims=True)


@pytest.mark.parametrize("horizon", [0, 15, -4])
def test_a_row_gets_what_both_its_antennas_see(skymodel, horizon):
    seen = visible(horizon)
    assert len(np.unique(seen, axis=0)) > 2
    words = [write_set(), write_sources(), "--horizon", horizon, "--verify", "--accuracy=1e-9"]
    summary = skymodel("predict", *words)
    assert_close(ms.read("obs.ms", "MODEL_DATA"), model(seen), 2e-6)
    assert [summary["components_below_horizon"], summary["warnings"]] == [3, []]
    assert summary["verify_samples"] > 100


def test_without_the_option_nothing_is_left_out_and_a_warning_names_it(skymodel):
    summary = skymodel("predict", write_set(), write_sources(SOURCES[:2]))
    assert_close(ms.read("obs.ms", "MODEL_DATA"), model(np.ones((ROWS, 2)), SOURCES[:2]), 1e-4)
    assert summary["warning_codes"] == ["horizon"]
    assert "--horizon 0" in summary["warnings"][0]
    lowest = float(summary["warnings"][0].split("down to ")[1].split()[0])
    assert lowest == pytest.approx(elevations(*SOURCES[:2].T[1:]).min(), abs=1)

    assert skymodel("predict", "obs.ms", "sky.cc", "--force", "--horizon=none")["warnings"] == []
    circumpolar = write_sources([SOURCES[0], (1, 200, 60)])
    assert skymodel("predict", "obs.ms", circumpolar, "--force")["warnings"] == []


def test_b1950_positions_are_precessed(skymodel):
    write_set()
    with ms.table("obs.ms/FIELD", write=True) as it:
        it.putcolkeyword("PHASE_DIR", "MEASINFO", {"type": "direction", "Ref": "B1950"})
    offsets = np.array([(3.0, *CENTRE)])
    height = elevations(*offsets.T[1:], "fk4")[0, :2].min()
    assert abs(height - elevations(*offsets.T[1:])[0, :2].min()) > 0.1
    Path("centre.cc").write_text("3 0 0\n")
    for horizon in (height - 0.04, height + 0.04):
        skymodel("predict", "obs.ms", "centre.cc", "--force", "--horizon", horizon)
        assert ms.read("obs.ms", "MODEL_DATA")[0, 0, 0] == (3 if horizon < height else 0)


def test_uvh5_uses_the_site(skymodel):
    site = {"longitude": SITES[0, 0], "latitude": SITES[0, 1], "altitude": 0.0}
    ra, dec = np.radians(CENTRE)
    phasing = {"phase_type": "phased", "phase_center_ra": ra, "phase_center_dec": dec}
    data = np.zeros((ROWS, 6, 2), "c8")
    write(data=data, uvw_array=UVW, time_array=DAYS + 2400000.5, **site, **phasing)
    skymodel("predict", "vis.h5", write_sources(), "--horizon=10", "--memory=4K")
    assert_close(read("vis.model.h5"), model(elevations(*SOURCES.T[1:])[:, 0] > 10), 1e-4)


@pytest.mark.parametrize(("horizon", "sets"), [(0, False), (40, True)])
def test_an_image_beside_a_list(skymodel, horizon, sets):
    pixels = np.full((8, 8), 1 / 64, "f4")
    header = {"BUNIT": "JY/PIXEL", "EQUINOX": 2000.0, "CTYPE1": "RA---SIN", "CTYPE2": "DEC--SIN"}
    header |= {"CRVAL1": CENTRE[0], "CRVAL2": CENTRE[1], "CRPIX1": 4.5, "CRPIX2": 4.5}
    fits.writeto("flat.fits", pixels, fits.Header(header | {"CDELT1": -1e-5, "CDELT2": 1e-5}))
    sources = np.vstack([SOURCES, (1, *CENTRE)])
    seen = visible(horizon, sources)
    assert seen[:, -1].all() != sets
    words = [write_set(), write_sources(), "flat.fits", "--verify", "--horizon", horizon]
    skymodel("predict", *words)
    assert_close(ms.read("obs.ms", "MODEL_DATA"), model(seen, sources), 1e-4)


def test_adding_back_needs_the_same_horizon(skymodel):
    words = [write_set(), write_sources(), "--in-place"]
    before = ms.read("obs.ms", "DATA")
    skymodel("subtract", *words, "--horizon=5.0")
    assert "give just --horizon 5 to undo" in skymodel.refusal("add", *words)
    skymodel("add", *words, "--horizon=5")
    assert_close(ms.read("obs.ms", "DATA"), before)


def test_a_bright_source_that_was_chosen_is_not_the_wrong_model(skymodel):
    words = ["predict", write_set(), write_sources(SOURCES[3:]), "--horizon=0", "--force"]
    assert skymodel(*words)["warning_codes"] == ["far-from-fields", "horizon"]
    assert skymodel(*words, "--cone=10,-75,1deg")["warnings"] == []


def test_what_a_horizon_needs(skymodel):
    words = ["predict", ms.write("nowhere.ms"), write_sources()]
    assert "needs the antennas' places" in skymodel.refusal(*words, "--horizon=0")
    assert "from -90 to 90" in skymodel.refusal(*words, "--horizon=91", status=2)
    with ms.table(write_set(), write=True) as it:
        it.putcell("TIME", 4, 0.0)
    refusal = skymodel.refusal("predict", "obs.ms", "sky.cc", "--horizon=0")
    assert "row 4" in refusal
    assert "--horizon needs a time" in refusal


def test_ranks_agree(ranks):
    summary = ranks(2)("predict", write_set(), write_sources(), "--horizon=0", "--memory=8K")
    assert summary["components_below_horizon"] == 3
    assert_close(ms.read("obs.ms", "MODEL_DATA"), model(visible(0)), 1e-4)


def test_drifting_rows_take_the_option(skymodel):
    site = {"longitude": SITES[0, 0], "latitude": SITES[0, 1], "altitude": 0.0}
    data, uvw = np.zeros((ROWS, 6, 2), "c8"), np.zeros((ROWS, 3))
    write(data=data, uvw_array=uvw, time_array=DAYS + 2400000.5, phase_type="drift", **site)
    heights = elevations(*SOURCES.T[1:])[:, 0]
    for option, horizon in [("20", 20), ("-10", -10), ("none", -90)]:
        skymodel("predict", "vis.h5", write_sources(), "--force", f"--horizon={option}")
        assert_close(read("vis.model.h5")[:, 0, 0], (heights > horizon) @ SOURCES[:, 0])
