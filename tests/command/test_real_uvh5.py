"""Every real UVH5 file gets NumPy's model, or is refused for its reason."""

import os
from pathlib import Path

import h5py
import numpy as np
import pytest
import uvh5
from astropy.utils import iers
from conftest import real_files
from uvh5 import C, assert_close, model_of, read, write_model

REFUSALS = {
    "hera_v0_transposed_int32": "Data/visdata has the shape",
    "j0000+0248_bitshuffle": "32008 (bitshuffle)",
}


def fields_of(header):
    """The id, the type and the rows of each."""
    if "phase_center_catalog" not in header:
        kind = b"sidereal" if bytes(header["phase_type"][()]) == b"phased" else b"unprojected"
        return [(0, kind, np.ones(header["Nblts"][()], bool))]
    ids, catalogue = header["phase_center_id_array"][()], header["phase_center_catalog"]
    return [(it, catalogue[f"{it}/cat_type"][()], ids == it) for it in np.unique(ids)]


def drifting_model(header, rows, kind, ra, dec):
    """Of 1 Jy, as (row, channel, 1), with astropy's directions."""
    iers.conf.auto_download = False
    from astropy.coordinates import EarthLocation, HADec, SkyCoord
    from astropy.time import Time

    site = EarthLocation(*(header[key][()] for key in ("longitude", "latitude", "altitude")))
    times, which = np.unique(header["time_array"][rows], return_inverse=True)
    frame = HADec(obstime=Time(times, format="jd"), location=site)
    seen = SkyCoord(ra, dec, unit="deg").transform_to(frame)
    east, dec, centre = -seen.ha.rad[which], seen.dec.rad[which], site.lat.rad
    if kind == b"driftscan":
        east -= header["phase_center_app_ra"][rows] - header["lst_array"][rows]
        centre = header["phase_center_app_dec"][rows]
    l, out = np.cos(dec) * np.sin(east), np.cos(dec) * np.cos(east)
    m = np.sin(dec) * np.cos(centre) - out * np.sin(centre)
    n = np.sin(dec) * np.sin(centre) + out * np.cos(centre) - (kind == b"driftscan")
    path = (header["uvw_array"][()][rows] * np.c_[l, m, n]).sum(1)
    return np.exp(2j * np.pi * np.outer(path, header["freq_array"][()]) / C)[..., None]


def response_to_intensity(header):
    """Of each correlation, as (row, 1, correlation) if the antennas' feed angles differ."""
    codes = header["polarization_array"][()]
    angles = header["feed_angle"][()] if "feed_angle" in header else np.zeros((1, 2))
    if (angles == angles[0]).all():
        return ~np.isin(codes, [-3, -4, -7, -8])
    numbers = list(header["antenna_numbers"])
    p, q = (angles[[numbers.index(it) for it in header[f"ant_{n}_array"]]] for n in (1, 2))
    linear = np.cos(p[:, [0, 1, 0, 1]] - q[:, [0, 1, 1, 0]])
    circular = np.c_[np.exp([1j, -1j] * (p - q)), np.zeros_like(p)]
    return np.c_[circular, linear][:, None, -1 - codes]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", real_files("uvh5"))
def test_a_real_file(skymodel, real, name):
    path = real / name
    if path.stem in REFUSALS:
        no_plugins = os.environ | {"HDF5_PLUGIN_PATH": os.getcwd()}
        line = skymodel.refusal("predict", path, write_model(), "-o", "out", env=no_plugins)
        assert REFUSALS[path.stem] in line
        return

    with h5py.File(path) as file:
        header = file["Header"]
        uvw, frequencies = header["uvw_array"][()].astype(float), header["freq_array"][()].ravel()
        longest = np.linalg.norm(uvw, axis=1).max() * frequencies.max() / C
        for number, kind, rows in fields_of(header):
            want = np.zeros((len(uvw), len(frequencies), 1), complex)
            if kind in (b"unprojected", b"driftscan"):
                ra, dec = np.degrees(header["lst_array"][0]) + 20, -10
                Path("model.cc").write_text(f"flux ra dec\n1 {ra} {dec}\n")
                want[rows] = drifting_model(header, rows, kind, ra, dec)
                accuracy = 2 * np.pi * longest * np.radians(0.7 / 3600)
            else:
                size = float(np.degrees(min(0.01, 3 / longest)))
                sources = [(2.0, size / 5, -size / 3), (0.5, -size, size / 2)]
                write_model(sources=sources)
                want[rows], accuracy = model_of(uvw[rows], frequencies, sources), 1e-5
            options = ["-o", "out", "--force", "--field", number, "--pol-convention=avg"]
            skymodel("predict", path, "model.cc", *options, "--verify=4")
            want = want * response_to_intensity(header)
            assert_close(read("out").reshape(want.shape), want, accuracy)
    assert uvh5.contents("out") == uvh5.contents(path)
