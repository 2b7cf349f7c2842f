"""A simulated Measurement Set, as casacore and WSClean see it."""

import os
import subprocess
from pathlib import Path

import ms
import numpy as np
import pytest
import uvh5
from astropy.coordinates import EarthLocation, SkyCoord
from astropy.io import fits
from astropy.time import Time
from astropy.utils import iers
from astropy.wcs import WCS
from ms import cells, table, tables
from programs import wsclean
from uvh5 import assert_close, write_model

SMALL = ["--channels", 3, "--interval", 1800, "--centre", "50,20"]


def simulate(skymodel, *options, name="sim.ms"):
    return skymodel("simulate", "-o", name, "--output-format", "ms", *SMALL, *options)


def polarised():
    Path("polarised.cc").write_text("flux q u v deltax deltay\n2 0.5 0.25 0.125 0 0\n")
    return "polarised.cc"


@pytest.mark.parametrize("memory", ["1G", "20K"])
@pytest.mark.threads
def test_the_data_are_the_model_and_the_tables_are_the_standards(skymodel, memory):
    assert simulate(skymodel, "--model", write_model(), "--memory", memory)["warnings"] == []
    assert sorted(os.listdir()) == ["model.cc", "sim.ms"]
    assert_close(ms.read("sim.ms", "DATA"), np.array(ms.model_cells("sim.ms")))
    assert not ms.read("sim.ms", "FLAG").any()
    assert not any(cells("sim.ms", "FLAG_ROW") + cells("sim.ms", "FIELD_ID"))
    assert (ms.read("sim.ms", "WEIGHT") == 1).all()
    with tables.default_ms("required.ms") as required:
        subtables = [Path(it).name for it in required.getsubtables()]
    for name in ["", *subtables]:
        with table(f"required.ms/{name}") as want, table(f"sim.ms/{name}") as got:
            for column in want.colnames():
                assert got.coldatatype(column) == want.coldatatype(column), column
                assert got.isscalarcol(column) == want.isscalarcol(column), column
                units = [it.getcolkeywords(column).get("QuantumUnits") for it in (got, want)]
                assert units[0] == units[1], column


@pytest.mark.parametrize(
    ("names", "types", "products", "values", "feeds"),
    [
        (
            "xx,yy,xy,yx",
            [9, 12, 10, 11],
            "00 11 01 10",
            [2.5, 1.5, 0.25 + 0.125j, 0.25 - 0.125j],
            "XY",
        ),
        ("lr,rr", [7, 5], "10 00", [0.5 - 0.25j, 2.125], "RL"),
        ("i,v", [1, 4], "00 00", [2, 0.125], "XY"),
    ],
)
def test_correlations_and_feeds(skymodel, names, types, products, values, feeds):
    simulate(skymodel, "--model", polarised(), "--correlations", names)
    assert list(cells("sim.ms/POLARIZATION", "CORR_TYPE")[0]) == types
    pairs = cells("sim.ms/POLARIZATION", "CORR_PRODUCT")[0]
    assert " ".join(f"{a}{b}" for a, b in pairs) == products
    assert np.allclose(ms.read("sim.ms", "DATA"), values)
    with table("sim.ms/FEED") as it:
        assert list(it.getcol("ANTENNA_ID")) == list(range(27))
        assert it.getcell("POLARIZATION_TYPE", 26) == list(feeds)
        assert (it.getcol("RECEPTOR_ANGLE") == [0, np.pi / 2 * (feeds == "XY")]).all()


def test_the_antennas_field_and_times_give_the_uvw(skymodel):
    Path("three.txt").write_text("site -30 21 1000\nhome 0 0 0\neast 900 0 0\nhill -200 700 30\n")
    simulate(skymodel, "--array", "three.txt")
    assert cells("sim.ms/ANTENNA", "NAME") == ["home", "east", "hill"]
    home = EarthLocation.from_geodetic(21, -30, 1000).value.tolist()
    assert_close(cells("sim.ms/ANTENNA", "POSITION")[0] - home, 0, 1e-3)
    assert np.allclose(cells("sim.ms/FIELD", "PHASE_DIR"), np.radians([50, 20]))

    times = Time(ms.read("sim.ms", "TIME") / 86400, format="mjd")
    positions = ms.read("sim.ms/ANTENNA", "POSITION")

    def in_space(column):
        places = EarthLocation.from_geocentric(*positions[ms.read("sim.ms", column)].T, unit="m")
        with iers.conf.set_temp("auto_download", False):
            return places.get_gcrs_posvel(times)[0].xyz.value.T

    w = SkyCoord(50, 20, unit="deg").cartesian.xyz.value
    u = np.cross([0, 0, 1], w) / np.cos(np.radians(20))
    want = (in_space("ANTENNA2") - in_space("ANTENNA1")) @ np.c_[u, np.cross(w, u), w]
    # This leaves out aberration, which is up to 1e-4 of a baseline of 1300 m.
    assert_close(ms.read("sim.ms", "UVW"), want, 0.15)


@pytest.mark.slow
def test_wsclean_finds_the_source_where_it_was_put(skymodel):
    Path("sky.txt").write_text("flux ra dec\n3 50.02 19.99\n")
    simulate(skymodel, "--model", "sky.txt")
    wsclean("-size 256 256 -scale 1asec -weight natural -no-reorder -quiet -name it sim.ms")
    image, header = fits.getdata("it-dirty.fits", header=True)
    y, x = np.unravel_index(image.argmax(), image.shape[2:])
    place = WCS(header, fix=False).celestial.pixel_to_world_values(x, y)
    assert_close(np.array(place), [50.02, 19.99], 1 / 3600)
    assert image.max() == pytest.approx(3, rel=0.03)


@pytest.mark.parametrize("convention", ["avg", "sum"])
def test_its_own_model_leaves_the_noise_that_uvh5_gets(skymodel, convention):
    options = ["--noise", 0.1, "--seed", 4, "--correlations", "xx,xy"]
    simulate(skymodel, "--model", polarised(), "--pol-convention", convention, *options)
    skymodel("simulate", "-o", "noise.h5", *SMALL, *options)
    assert skymodel("subtract", "sim.ms", polarised())["warning_codes"] == ["apparent-polarisation"]
    assert_close(ms.read("sim.ms", "RESIDUAL_DATA"), uvh5.read("noise.h5"))


def test_only_force_replaces_and_only_a_set_or_a_file(skymodel):
    words = ["simulate", "--output-format", "ms", *SMALL, "-o"]
    summary = skymodel("simulate", "-o", "sim.MS", *SMALL)
    assert summary["warning_codes"] == ["misleading-name"]
    assert "--output-format ms" in summary["warnings"][0]
    for name in ("sim.MS", "sim.MS/"):
        assert "--force" in skymodel.refusal(*words, name)
        skymodel(*words, name, "--force")
    with table("sim.MS"):
        assert "has it open" in skymodel.refusal(*words, "sim.MS", "--force")
    Path("papers").mkdir()
    assert "no Measurement Set" in skymodel.refusal(*words, "papers", "--force")
    assert sorted(os.listdir()) == ["papers", "sim.MS"]


def test_a_run_that_fails_or_is_killed_leaves_no_set(skymodel):
    words = ["simulate", "-o", "sim.ms", "--output-format", "ms", "--channels=1", "--hours=0.1"]
    assert skymodel.run(*words, "--centre", "0,-80", "--strict").returncode == 4
    assert os.listdir() == []
    kill = ["strace", "-o", os.devnull, "-e", "trace=fsync", "-e", "inject=fsync:signal=KILL"]
    subprocess.run([*kill, skymodel.program, *words])
    assert [it[:9] for it in os.listdir()] == [".skymodel"]
    skymodel(*words)
    assert os.listdir() == ["sim.ms"]
