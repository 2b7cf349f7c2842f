"""Unprojected and drift-scan rows, against astropy, pyuvdata and pyuvsim."""

from pathlib import Path

import numpy as np
import pytest
from astropy.utils import iers
from uvh5 import C, assert_close, centre, noise, read, write, write_model

pytestmark = pytest.mark.filterwarnings("ignore")

ARCSECOND = np.radians(1 / 3600)
SITE = {"latitude": -30.7215, "longitude": 21.4283, "altitude": 1051.7}
TIMES = np.array([2458098.30, 2458098.55])
# From astropy, with the IERS tables: UT1 - UTC, the apparent sidereal times, and the azimuth and
# elevation of RA 20, Dec -10 at the first time. At the second it has set.
DUT1 = 0.235418
LSTS = np.array([0.5084091785, 2.0835061151])
AZIMUTH, ELEVATION = 5.8714703275, 1.1798154953


def write_drifting(uvw, instants, **changes):
    """One channel, at a wavelength of a metre."""
    header = SITE | {"time_array": TIMES[instants], "lst_array": LSTS[instants]}
    header |= {"phase_type": "drift", "uvw_array": uvw, "freq_array": [C]}
    write(data=noise((len(uvw), 1, 1), "c16"), **header | changes)


def write_sky(*rows, columns="flux ra dec"):
    Path("sky.cc").write_text("\n".join([columns, *(" ".join(map(str, row)) for row in rows)]))
    return "sky.cc"


def toward(azimuth, elevation):
    """East, north and up."""
    level = np.cos(elevation)
    return np.array([level * np.sin(azimuth), level * np.cos(azimuth), np.sin(elevation)])


def directions(skymodel):
    """Of the source in sky.cc, from the phases on rows of 0.1 m east, north and up."""
    summary = skymodel("predict", "vis.h5", "sky.cc", "--force", "--accuracy=1e-11", "--verify")
    return np.angle(read("vis.model.h5")).reshape(-1, 3) / (0.2 * np.pi), summary


@pytest.mark.parametrize(
    ("changes", "arcseconds", "warning"),
    [
        ({}, 0.5, None),
        ({"dut1": 0.0}, 0.5, None),
        ({"dut1": DUT1, "lst_array": None}, 0.5, None),
        ({"lst_array": None}, 4, "no Header/lst_array"),
        ({"lst_array": np.zeros(3)}, 4, "from what its times and longitude give"),
    ],
)
def test_where_a_source_is_seen(skymodel, changes, arcseconds, warning):
    write_drifting(0.1 * np.eye(3), [0, 0, 0], **changes)
    write_sky((1, 20, -10))
    found, summary = directions(skymodel)
    assert np.linalg.norm(found - toward(AZIMUTH, ELEVATION)) < arcseconds * ARCSECOND
    assert [warning in it for it in summary["warnings"]] == ([True] if warning else [])


def test_a_source_that_sets_is_left_out_and_counted(skymodel):
    write_drifting(np.zeros((6, 3)), [1, 0, 0, 1, 0, 1])
    summary = skymodel("predict", "vis.h5", write_sky((1, 20, -10), (10, 0, -89), (100, 0, 89)))
    assert read("vis.model.h5").ravel().tolist() == [10, 11, 11, 10, 11, 10]
    assert summary["components_below_horizon"] == 2
    (warning,) = skymodel("add", "vis.h5", write_sky((100, 0, 89)))["warnings"]
    assert "below the horizon at every time" in warning


@pytest.mark.parametrize("angle", [0, 0.3])
def test_a_drift_scan_is_phased_to_its_azimuth_and_elevation(skymodel, angle):
    w = toward(2.0, 1.1)
    u = np.cross(toward(0, np.radians(SITE["latitude"])), w)
    u /= np.linalg.norm(u)
    v = np.cross(w, u)
    axes = np.array(
        [u * np.cos(angle) - v * np.sin(angle), u * np.sin(angle) + v * np.cos(angle), w]
    )
    header = centre(0, "scan", 2.0, 1.1, type="driftscan", frame="altaz") | {"phase_type": None}
    write_drifting(0.1 * axes.T, [0, 0, 0], phase_center_frame_pa=[angle] * 3, **header)
    write_sky((1, 20, -10))
    found, _ = directions(skymodel)
    assert np.linalg.norm(found + w - toward(AZIMUTH, ELEVATION)) < 0.5 * ARCSECOND


def test_a_gaussian_turns_with_the_sky(skymodel):
    """It equals a row of points along its major axis."""
    write_drifting(np.random.default_rng(1).uniform(-300, 300, (20, 3)), [0] * 20)
    sigma, angle, dec = 0.02, np.radians(30), np.radians(70 - 90)
    steps, weights = np.polynomial.hermite_e.hermegauss(9)
    east, north = np.radians(sigma) * steps * [[np.sin(angle)], [np.cos(angle)]]
    outward = np.cos(dec) - north * np.sin(dec)
    ras = 20 + np.degrees(np.arctan2(east, outward))
    decs = np.degrees(np.arctan2(np.sin(dec) + north * np.cos(dec), np.hypot(east, outward)))
    skymodel(
        "predict",
        "vis.h5",
        write_sky(*zip(weights / weights.sum(), ras, decs, strict=True)),
        "-o",
        "row",
    )
    gaussian = (1, 20, -20, sigma * np.sqrt(8 * np.log(2)), 0, 30)
    sky = write_sky(gaussian, columns="flux ra dec major minor posangle")
    skymodel("predict", "vis.h5", sky, "--verify")
    assert abs(read("row")).min() < 0.8
    assert_close(read("vis.model.h5"), read("row"), 4e-4)


def test_predict_gives_zero_for_a_flagged_row_with_a_bad_time(skymodel):
    flags = np.array([False, True]).reshape(2, 1, 1)
    write_drifting(np.zeros((2, 3)), [0, 0], time_array=[TIMES[0], 0], flags=flags)
    skymodel("predict", "vis.h5", write_sky((1, 20, -10)))
    assert_close(read("vis.model.h5").ravel(), [1, 0])


def test_time_smearing_follows_the_drifting_sky(skymodel):
    uvw = np.random.default_rng(1).uniform(-300, 300, (8, 3))
    steps, weights = np.polynomial.legendre.leggauss(8)
    times = TIMES[0] + np.repeat(steps, 8) * 5 / 86400
    write_drifting(np.tile(uvw, (8, 1)), [0] * 64, time_array=times, dut1=DUT1)
    skymodel("predict", "vis.h5", write_sky((1, 20, -10)), "-o", "samples")
    write_drifting(uvw, [0] * 8, integration_time=10.0, dut1=DUT1)
    skymodel("predict", "vis.h5", "sky.cc", "--time-smearing", "--verify")
    mean = weights / 2 @ read("samples").reshape(8, 8)
    assert abs(mean).min() < 0.97
    assert_close(read("vis.model.h5").ravel(), mean, 1e-4)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"latitude": None}, "Header/latitude is missing"),
        ({"latitude": 120.0}, "Header/latitude is 120"),
        ({"telescope_frame": "mcmf"}, '"mcmf"'),
        ({"time_array": None}, "Header/time_array: row 0 is missing"),
        ({"time_array": [TIMES[0], 58098.0, TIMES[0]]}, "row 1 is 58098"),
    ],
)
def test_a_file_that_cannot_be_placed(skymodel, changes, cause):
    write_drifting(np.eye(3), [0, 0, 0], **changes)
    assert cause in skymodel.refusal("predict", "vis.h5", write_sky((1, 20, -10)))


def test_models_that_cannot_drift(skymodel, real):
    write_drifting(np.eye(3), [0, 0, 0])
    assert "offsets from the phase centre" in skymodel.refusal("predict", "vis.h5", write_model())
    old = real / "models/cc_aips_cyga_74MHz_b1950.fits.gz"
    assert "from B1950" in skymodel("predict", "vis.h5", old)["conversions"][0]


def test_the_phase_that_pyuvsim_gives(skymodel, real):
    folder = real / "pairs/pyuvsim_unprojected"
    sky = write_sky((1, 0, -30))
    skymodel("predict", folder / "single_source.uvh5", sky, "-o", "out", "--pol-convention=sum")
    first, second = (read("out", f"Header/ant_{k}_array") for k in (1, 2))
    ours, theirs = read("out")[:, 0, 0], read(folder / "single_source.uvh5")[:, 0, 0]
    row = (first == 1) & (second == 3)
    reach = 2 * np.pi * np.linalg.norm(read("out", "Header/uvw_array")[row])
    reach *= read("out", "Header/freq_array").item() / C
    assert abs(np.angle(ours[row] / theirs[row])) < 0.5 * ARCSECOND * reach
    assert_close(*(it[(first == 1) & (second == 1)] for it in (ours, theirs)))


@pytest.mark.parametrize("azimuth", [None, 0.0, 2.0])
def test_pyuvdata_phases_a_predicted_source_to_one(skymodel, real, azimuth):
    import pyuvdata

    iers.conf.auto_download = False
    data = pyuvdata.UVData.from_file(real / "uvh5/hera_v0_4d_drift_c128.uvh5")
    data.set_uvws_from_antenna_positions(update_vis=False)
    if azimuth is not None:
        data.phase(lon=azimuth, lat=1.2, cat_type="driftscan", phase_frame="altaz", cat_name="scan")
    data.reorder_blts("baseline")
    data.write_uvh5("vis.h5")
    skymodel("predict", "vis.h5", write_sky((1, 215, -5)), "--memory=8K", "--verify")
    data = pyuvdata.UVData.from_file("vis.model.h5", file_type="uvh5")
    data.phase(ra=np.radians(215), dec=np.radians(-5), cat_name="source")
    reach = 2 * np.pi * np.linalg.norm(data.uvw_array, axis=1).max() * data.freq_array.max() / C
    assert_close(data.data_array[..., :2], 1, 0.5 * ARCSECOND * reach)
