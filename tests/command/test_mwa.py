"""The MWA's analytic tile, against mwa_hyperbeam."""

from pathlib import Path

import erfa
import h5py
import ms
import numpy as np
import pytest
from astropy.coordinates import EarthLocation
from casacore import tables
from pyuvdata import Telescope, UVData

AnalyticBeam = pytest.importorskip("mwa_hyperbeam").AnalyticBeam

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore")]

LONGITUDE, LATITUDE, HEIGHT = np.radians(116.67081), np.radians(-26.70332), 377.8
DATES = 2456528.2 + np.array([0, 0.04])
FREQUENCIES = np.linspace(140e6, 230e6, 4)
# They point east of north.
DELAYS = [6, 7, 8, 9, 4, 5, 6, 7, 2, 3, 4, 5, 0, 1, 2, 3]
# RA and Dec in degrees, I, Q and U. The last two are in sidelobes.
SOURCES = [(350, -14, 3, 1, -0.5), (2, -20, 2, -0.6, 0.9), (330, -48, 20, 5, 8), (20, 20, 60, 0, 9)]


def listed(delays):
    return ",".join(map(str, delays))


def observed(ra, dec, date):
    """The azimuth and the zenith angle, taking UT1 as UTC."""
    site = LONGITUDE, LATITUDE, HEIGHT, 0, 0
    return np.array(erfa.atco13(ra, dec, 0, 0, 0, 0, date, 0, 0, *site, 0, 0, 0, 0)[:2])


def jones(ra, dec, date, delays):
    """[channel][east-west dipole, north-south dipole][north, east]"""
    azimuth, zenith_angle = observed(ra, dec, date)
    towards_north = observed(ra, dec + 1e-6, date) - observed(ra, dec - 1e-6, date)
    angle = np.arctan2(np.sin(zenith_angle) * towards_north[0], towards_north[1])
    from_sky = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])

    def response(beam, order):
        steps, alive = (order % 32).tolist(), (order != 32).astype(float).tolist()
        towards = azimuth, zenith_angle
        values = [beam.calc_jones(*towards, it, steps, alive, LATITUDE, True) for it in FREQUENCIES]
        return np.reshape(values, (-1, 2, 2))

    # By default hyperbeam 0.10 takes the southern row first. The MWA lists the northern one first,
    # as hyperbeam does too when it imitates the RTS, but that has other axes of polarisation.
    matrices = response(AnalyticBeam(), np.reshape(delays, (4, 4))[::-1].ravel())
    as_the_rts = response(AnalyticBeam(rts_behaviour=True, dipole_height=0.278), np.array(delays))
    powers = [np.linalg.norm(it, axis=(1, 2)) for it in (matrices, as_the_rts)]
    if 32 not in delays:
        np.testing.assert_allclose(*powers, atol=1e-6)
    return matrices @ from_sky


def observation():
    """Three tiles, whose X dipoles lie east and west."""
    telescope = Telescope.new(
        "MWA",
        EarthLocation.from_geodetic(*np.degrees([LONGITUDE, LATITUDE]), HEIGHT),
        antenna_positions=np.array([[0.0, 0, 0], [9, 5, 1], [-3, 4, 11]]),
        antenna_names=["Tile011", "Tile012", "Tile013"],
        antenna_numbers=[0, 1, 2],
        instrument="MWA",
        feeds=["x", "y"],
        x_orientation="east",
        mount_type="phased",
        update_from_known=False,
    )
    data = UVData.new(
        freq_array=FREQUENCIES,
        polarization_array=[-5, -6, -7, -8],
        times=DATES,
        antpairs=[(0, 1), (0, 2), (1, 2)],
        telescope=telescope,
        do_blt_outer=True,
        empty=True,
    )
    data.phase(ra=np.radians(355), dec=np.radians(-15), cat_name="field")
    data.extra_keywords["DELAYS"] = listed(DELAYS)
    return data


def write_set(delays=(DELAYS,)):
    """As Birli writes it: with the usual conventions of a set, and no word of where X points."""
    data = observation()
    columns = {
        "ANTENNA1": data.ant_1_array.astype("i4"),
        "ANTENNA2": data.ant_2_array.astype("i4"),
        "TIME": (data.time_array - 2400000.5) * 86400,
        "UVW": -data.uvw_array,
    }
    bands = [(FREQUENCIES, [ms.XX, ms.XY, ms.YX, ms.YY])]
    name = ms.write(bands=bands, fields=[np.radians([355, -15])], rows=data.Nblts, **columns)
    positions = data.telescope.antenna_positions + data.telescope._location.xyz()
    with ms.table(f"{name}/ANTENNA", write=True) as it:
        ms.fill(it, 3, NAME=list(data.telescope.antenna_names), POSITION=positions)
    layout = tables.maketabdesc(tables.makearrcoldesc("DELAYS", 0, ndim=1))
    with tables.table(f"{name}/MWA_TILE_POINTING", layout, ack=False) as pointing:
        ms.fill(pointing, len(delays), DELAYS=[np.array(it, "i4") for it in delays])
        with ms.table(name, write=True) as it:
            it.putkeyword("MWA_TILE_POINTING", pointing)
    return name


def write_sources(sources=SOURCES):
    lines = [f"s{ra}, POINT, {ra}deg, {dec}deg, {i}, {q}, {u}" for ra, dec, i, q, u in sources]
    Path("sources.txt").write_text("\n".join(["format = Name, Type, Ra, Dec, I, Q, U", *lines]))
    return "sources.txt"


def predicted(skymodel, name, sources, *options):
    """[row][channel][2][2]"""
    job = ["predict", name, write_sources(sources), "--force", *options]
    if name.endswith(".ms"):
        skymodel(*job)
        return ms.read(name, "MODEL_DATA").reshape(-1, len(FREQUENCIES), 2, 2)
    output = "model" + Path(name).suffix
    skymodel(*job, "-o", output)
    return UVData.from_file(output, run_check=False).data_array[..., [[0, 2], [3, 1]]]


def expected(skymodel, name, delays_of_tiles=(DELAYS,) * 3):
    """Each source's fringe is taken from a prediction with no beam."""
    data = observation()
    total = 0
    for ra, dec, i, q, u in SOURCES:
        fringes = predicted(skymodel, name, [(ra, dec, 1, 0, 0)], "--accuracy", 1e-8)[..., :1, :1]
        tiles = {
            date: [jones(*np.radians([ra, dec]), date, it) for it in delays_of_tiles]
            for date in DATES
        }
        brightness = np.array([[i + q, u], [u, i - q]])
        total += fringes * [
            tiles[date][p] @ brightness @ tiles[date][q].conj().swapaxes(1, 2)
            for date, p, q in zip(data.time_array, data.ant_1_array, data.ant_2_array, strict=True)
        ]
    return total


def assert_agree(got, want):
    assert np.linalg.norm(got - want) < 2e-5 * np.linalg.norm(want)


def test_a_set_has_its_delays_in_a_table(skymodel):
    name = write_set()
    want = expected(skymodel, name)
    for options in ([], ["--x-feed", "east"]):
        assert_agree(
            predicted(skymodel, name, SOURCES, "--beam", "mwa", "--verify", *options), want
        )
    reordered = predicted(skymodel, name, SOURCES, "--beam", "mwa", "--x-feed", "north")
    assert_agree(reordered, want[..., ::-1, ::-1])


@pytest.mark.parametrize("name", ["vis.uvh5", "vis.uvfits"])
def test_pyuvdata_keeps_the_delays_in_a_keyword(skymodel, name):
    data = observation()
    (data.write_uvh5 if name.endswith("h5") else data.write_uvfits)(name)
    assert_agree(predicted(skymodel, name, SOURCES, "--beam", "mwa"), expected(skymodel, name))


def test_delays_can_be_given_for_each_tile(skymodel):
    name = write_set([[32] * 16])
    dead = [32, *DELAYS[1:6], 32, *DELAYS[7:]]
    options = ["--beam", f"mwa:{listed(DELAYS)}", "--beam", f"Tile012=mwa:{listed(dead)}"]
    want = expected(skymodel, name, [DELAYS, dead, DELAYS])
    assert_agree(predicted(skymodel, name, SOURCES, *options), want)


def test_delays_that_cannot_be_used_are_refused(skymodel):
    job = ["predict", write_set([DELAYS, [0] * 16]), write_sources(), "--beam"]
    assert "2 different DELAYS" in skymodel.refusal(*job, "mwa")
    for delays in ([], [0] * 15, [0] * 17, [32] * 16, [33, *DELAYS[1:]], [0.5, *DELAYS[1:]]):
        assert "must be 16 whole numbers" in skymodel.refusal(*job, f"mwa:{listed(delays)}")

    observation().write_uvh5("vis.uvh5")
    with h5py.File("vis.uvh5", "r+") as file:
        del file["Header/extra_keywords"]
    job[1] = "vis.uvh5"
    assert "give --beam mwa:DELAYS" in skymodel.refusal(*job, "mwa")
    skymodel(*job, f"mwa:{DELAYS}")
