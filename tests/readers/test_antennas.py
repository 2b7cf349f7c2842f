"""The readers' antennas, pointings and rows, against those of pyuvdata and python-casacore."""

import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import h5py
import ms
import numpy as np
import pytest
import uvh5
from astropy.io import fits
from conftest import BUILD, real_files
from numpy.testing import assert_allclose
from uvh5 import assert_close, model_of, random_uvw, write_model

pytestmark = [pytest.mark.filterwarnings("ignore"), pytest.mark.usefixtures("skymodel")]

# In the order of skymodel::Mount.
MOUNTS = ["", "alt-az", "equatorial", "x-y", "alt-az+nasmyth-r", "alt-az+nasmyth-l", "fixed"]
RIGHT = np.pi / 2
NOMINAL = [0, RIGHT, 0, 0]
MJD = 2400000.5


@pytest.fixture(scope="module")
def pyuvdata():
    import astropy.utils.data
    import astropy.utils.iers
    import pyuvdata

    astropy.utils.data.conf.allow_internet = False
    astropy.utils.iers.conf.auto_download = False
    return pyuvdata


def listed(path):
    text = subprocess.check_output([BUILD / "tests/list-antennas", path], text=True)
    lines = {"antenna": [], "pointing": [], "row": []}
    for kind, *words in (line.split("\t") for line in text.splitlines()):
        lines[kind].append(words)
    antennas = np.array([it[1:] for it in lines["antenna"]], float).reshape(-1, 9)
    rows = np.array(lines["row"], float)
    rows = rows[np.unique(rows[:, 0], return_index=True)[1]]
    return SimpleNamespace(
        names=[it[0] for it in lines["antenna"]],
        positions=antennas[:, :3],
        mounts=[MOUNTS[int(it)] for it in antennas[:, 3]],
        diameters=antennas[:, 4],
        feed_angles=antennas[:, 5:],
        pointings={int(id): [float(ra), float(dec)] for id, ra, dec in lines["pointing"]},
        pairs=rows[:, 1:3].astype(int),
        times=rows[:, 3],
    )


def mount_of(name):
    name = name.strip().lower().replace("phased", "fixed")
    return name if name in MOUNTS else ""


def assert_as_in(got, uvdata, *, swapped):
    """Names, positions and rows. Unconjugated formats have their antennas the other way about."""
    telescope = uvdata.telescope
    assert got.names == [it.strip() for it in telescope.antenna_names]
    site = [it.to_value("m") for it in telescope.location.geocentric]
    positions = site + telescope.antenna_positions
    positions[np.linalg.norm(positions, axis=1) > 7e6] = 0  # Placeholders, in one HERA file.
    assert_allclose(got.positions, positions, rtol=0, atol=1e-3)
    pairs = np.c_[uvdata.ant_1_array, uvdata.ant_2_array]
    numbers = np.array(telescope.antenna_numbers)[got.pairs]
    assert numbers.tolist() == (pairs[:, ::-1] if swapped else pairs).tolist()


# ---- One array, written by pyuvdata in each format ----

NUMBERS = [5, 0, 2, 9]
NAMES = ["five", "zero", "two", "nine"]
ANGLES = np.array([0.1, 0.2, -0.3, 0.4])
DIAMETERS = [25.0, 13.5, 12.0, 6.0]
ARRAY_MOUNTS = ["alt-az", "equatorial", "x-y", "alt-az+nasmyth-l"]


def observation(pyuvdata, feeds="xy"):
    from astropy.coordinates import EarthLocation

    telescope = pyuvdata.Telescope.new(
        name="Test",
        instrument="Test",
        location=EarthLocation.from_geodetic(116.7, -26.7, 380),
        antenna_positions=random_uvw(4),
        antenna_names=NAMES,
        antenna_numbers=NUMBERS,
        antenna_diameters=DIAMETERS,
        mount_type=ARRAY_MOUNTS,
        feed_array=[list(feeds)] * 4,
        feed_angle=np.c_[ANGLES, ANGLES + RIGHT * (feeds == "xy")],
        update_from_known=False,
    )
    uvdata = pyuvdata.UVData.new(
        freq_array=uvh5.FREQUENCIES,
        polarization_array=np.array([-5, -6] if feeds == "xy" else [-1, -2]),
        times=2459000.25 + np.arange(2) / 64,
        antpairs=[(0, 2), (2, 9), (0, 5), (5, 5)],
        telescope=telescope,
        update_telescope_from_known=False,
        empty=True,
    )
    uvdata.phase(lon=1.0, lat=-0.5, cat_name="target")
    return uvdata


@pytest.mark.parametrize("feeds", ["xy", "rl"])
@pytest.mark.parametrize("form", ["uvh5", "uvfits", "ms", "conjugated ms"])
def test_one_array_in_each_format(pyuvdata, form, feeds):
    uvdata = observation(pyuvdata, feeds)
    options = {"flip_conj": form != "ms"} if form.endswith("ms") else {}
    getattr(uvdata, "write_" + form.split()[-1])("vis", **options)
    got = listed("vis")

    # A Measurement Set has a row for every number up to the highest.
    order = [got.names.index(it) for it in NAMES]
    assert order == (NUMBERS if form.endswith("ms") else [0, 1, 2, 3])
    site = [it.to_value("m") for it in uvdata.telescope.location.geocentric]
    assert_allclose(got.positions[order], site + random_uvw(4), rtol=0, atol=1e-3)
    assert [got.mounts[it] for it in order] == ARRAY_MOUNTS
    assert got.diameters[order].tolist() == DIAMETERS
    turned = [1, 1, 0, 0] if feeds == "xy" else [0, 0, 1, 1]
    assert_allclose(got.feed_angles[order], NOMINAL + np.outer(ANGLES, turned), atol=1e-6)

    name_of = dict(zip(NUMBERS, NAMES, strict=True))
    columns = [uvdata.ant_1_array, uvdata.ant_2_array][:: -1 if form in ("uvh5", "ms") else 1]
    assert np.take(got.names, got.pairs.T).tolist() == [[name_of[n] for n in it] for it in columns]
    assert_allclose(got.times, uvdata.time_array - MJD, rtol=0, atol=1e-8)


def test_the_pointing_is_not_the_phase_centre(pyuvdata):
    uvdata = observation(pyuvdata)
    uvdata.write_ms("obs.ms")
    with ms.table("obs.ms/FIELD", write=True) as it:
        it.putcell("DELAY_DIR", 0, np.array([[1.25, -0.25]]))
    assert listed("obs.ms").pointings == {0: [1.25, -0.25]}

    uvdata.write_uvfits("vis.uvfits")
    assert listed("vis.uvfits").pointings == {}
    with fits.open("vis.uvfits") as file:
        sources = file["AIPS SU"]
        for name, angle in {"RAOBS": 1.25, "DECOBS": -0.25}.items():
            sources.columns.add_col(fits.Column(name, "D", array=np.degrees([angle])))
        file.writeto("pointed.uvfits")
    assert_allclose(list(listed("pointed.uvfits").pointings.values()), [[1.25, -0.25]])


def test_each_subarray_numbers_its_own_antennas(pyuvdata):
    observation(pyuvdata).write_uvfits("one.uvfits")
    with fits.open("one.uvfits") as file:
        second = file["AIPS AN"].copy()
        second.header["EXTVER"] = 2
        second.data["ANNAME"] = [it.upper() for it in NAMES]
        file.append(second)
        file[0].data.par("SUBARRAY")[4:] = 2
        file.writeto("two.uvfits")
    one, two = listed("one.uvfits"), listed("two.uvfits")
    assert two.names == NAMES + [it.upper() for it in NAMES]
    assert two.pairs.tolist() == [*one.pairs[:4].tolist(), *(one.pairs[4:] + 4).tolist()]


# ---- Real files ----


@pytest.mark.parametrize("name", real_files("uvh5"))
def test_a_real_uvh5_file(pyuvdata, real, name):
    if "transposed" in name or "bitshuffle" in name:
        return  # Refused, as test_real_uvh5.py shows.
    got = listed(real / name)
    uvdata = pyuvdata.UVData.from_file(real / name, read_data=False, run_check=False)
    assert_as_in(got, uvdata, swapped=True)
    assert_allclose(got.times, uvdata.time_array - MJD, rtol=0, atol=1e-9)
    # pyuvdata fills in what a known telescope's file leaves out.
    with h5py.File(real / name) as file:
        stated = set(file["Header"])
    telescope = uvdata.telescope
    assert_allclose(
        got.diameters, telescope.antenna_diameters if "antenna_diameters" in stated else 0
    )
    mounts = telescope.mount_type if "mount_type" in stated else [""] * len(got.names)
    assert got.mounts == [mount_of(it) for it in mounts]


@pytest.mark.parametrize("name", real_files("uvfits"))
def test_a_real_uvfits_file(pyuvdata, real, name):
    got = listed(real / name)
    if name.startswith("beams/mounts"):
        # pyuvdata refuses a site so far underground. The same observation is there as UVH5.
        other = pyuvdata.UVData.from_file((real / name).with_suffix(".uvh5"), run_check=False)
        assert_as_in(got, other, swapped=False)
        assert got.mounts == [mount_of(it) for it in other.telescope.mount_type]
        return
    with fits.open(real / name) as file:
        file.writeto("mended.uvfits", output_verify="silentfix+ignore")
        table = file["AIPS AN"].data
    uvdata = pyuvdata.UVData.from_file("mended.uvfits", read_data=False, run_check=False)
    assert_as_in(got, uvdata, swapped=False)
    assert_allclose(got.times, uvdata.time_array - MJD, rtol=0, atol=1e-7)
    # pyuvdata gave PAPER's files a filler for their mounts, and now supplies what it knows.
    mounts = [""] * len(got.names) if "paper" in name else uvdata.telescope.mount_type
    assert got.mounts == [mount_of(it) for it in mounts]
    assert_allclose(got.diameters, table["DIAMETER"] if "DIAMETER" in table.names else 0)


@pytest.mark.parametrize("name", real_files("ms.tar.gz"))
def test_a_real_measurement_set(real, name):
    got = listed(ms.unpack(real / name, "obs.ms"))
    with ms.table("obs.ms/ANTENNA") as it:
        names = zip(it.getcol("NAME"), it.getcol("STATION"), strict=True)
        assert got.names == [name.strip() or station.strip() for name, station in names]
        assert got.positions.tolist() == it.getcol("POSITION").tolist()
        assert got.mounts == [mount_of(mount) for mount in it.getcol("MOUNT")]
        assert got.diameters.tolist() == it.getcol("DISH_DIAMETER").tolist()
    with ms.table("obs.ms") as it:
        pairs = np.c_[it.getcol("ANTENNA1"), it.getcol("ANTENNA2")]
        # pyuvdata wrote the OVRO-LWA sets without conjugating them.
        assert got.pairs.tolist() == (pairs[:, ::-1] if "ovro" in name else pairs).tolist()
        assert_allclose(got.times, it.getcol("TIME") / 86400, rtol=0, atol=1e-9)
        fields = set(it.getcol("FIELD_ID"))
    centres = ms.cells("obs.ms/FIELD", "DELAY_DIR")
    assert got.pointings == {it: centres[it].ravel().tolist() for it in fields}
    with ms.table("obs.ms/FEED") as it:
        for row in np.unique(it.getcol("ANTENNA_ID"), return_index=True)[1]:
            feed = it[int(row)]
            first = "XYRL".index(feed["POLARIZATION_TYPE"][0])
            angle = got.feed_angles[feed["ANTENNA_ID"], first]
            assert angle == pytest.approx(feed["RECEPTOR_ANGLE"][0])


# ---- Missing and damaged tables ----

GOOD = {
    "antenna_numbers": [1, 0],
    "antenna_names": np.array([b"one", b"zero"]),
    "antenna_positions": np.ones((2, 3)),
    "antenna_diameters": [12.0, 7.0],
    "mount_type": np.array([b"alt-az", b"x-y"]),
    **{"longitude": 0.0, "latitude": 0.0, "altitude": 0.0},
}


@pytest.mark.parametrize(
    ("damage", "lost"),
    [
        ({}, None),
        ({"antenna_names": np.array([b"a", b"b", b"c"])}, "names"),
        ({"antenna_positions": np.ones((3, 2))}, "positions"),
        ({"antenna_positions": np.full((2, 3), np.nan)}, "positions"),
        ({"latitude": None}, "positions"),
        ({"antenna_diameters": "large"}, "diameters"),
        ({"antenna_diameters": [-1, np.inf]}, "diameters"),
        ({"mount_type": [1, 2]}, "mounts"),
    ],
)
def test_damage_to_a_uvh5_dataset_loses_only_that(skymodel, damage, lost):
    got = listed(uvh5.write(**GOOD | damage))
    assert got.names == (["", ""] if lost == "names" else ["one", "zero"])
    assert_allclose(got.positions, 0 if lost == "positions" else [[6378138, 1, 1]] * 2)
    assert got.diameters.tolist() == ([0, 0] if lost == "diameters" else [12, 7])
    assert got.mounts == (["", ""] if lost == "mounts" else ["alt-az", "x-y"])
    assert (got.pairs == [0, 1]).all()
    assert skymodel("predict", "vis.h5", write_model())["warnings"] == []
    assert_close(uvh5.read("vis.model.h5"), model_of(random_uvw(40)))


@pytest.mark.parametrize(("numbers", "pair"), [(None, [0, 0]), ("ab", [0, 0]), ([0, 7], [2, 0])])
def test_an_antenna_that_is_not_listed_is_one_past_the_last(skymodel, numbers, pair):
    assert (listed(uvh5.write(**GOOD | {"antenna_numbers": numbers})).pairs == pair).all()
    assert skymodel("predict", "vis.h5", write_model())["warnings"] == []
    assert_close(uvh5.read("vis.model.h5"), model_of(random_uvw(40)))


def remove_position_column(folder):
    with ms.table(folder, write=True) as it:
        it.removecols("POSITION")


@pytest.mark.parametrize(
    "damage",
    [
        shutil.rmtree,
        remove_position_column,
        lambda folder: (folder / "table.dat").write_bytes(b""),
        lambda folder: (folder / "table.dat").write_bytes(
            (folder / "table.dat").read_bytes()[:600]
        ),
        lambda folder: (folder / "table.f0").unlink(),
        lambda folder: (folder / "table.f0").write_bytes(b"\xff" * 5000),
    ],
)
def test_a_set_works_with_a_damaged_antenna_table(skymodel, damage):
    name = ms.write(ANTENNA1=np.arange(24, dtype="i4") % 5 - 1, ANTENNA2=np.full(24, 7, "i4"))
    with ms.table(f"{name}/ANTENNA", write=True) as it:
        ms.fill(it, 2, NAME=["a", "b"], POSITION=np.array([[6378137.0, 0, 0]] * 2))
    whole = listed(name)
    assert whole.positions.any()
    assert whole.pairs[:5].tolist() == [[2, 2], [0, 2], [1, 2], [2, 2], [2, 2]]

    shutil.copytree(f"{name}/ANTENNA", "kept")
    damage(Path(name, "ANTENNA"))
    assert not listed(name).positions.any()
    done = skymodel.run("predict", name, write_model())
    assert done.returncode == 0
    assert "warning" not in done.stderr
    shutil.rmtree(f"{name}/ANTENNA", ignore_errors=True)
    shutil.move("kept", f"{name}/ANTENNA")
    assert_close(ms.read(name, "MODEL_DATA"), np.array(ms.model_cells(name)))


@pytest.mark.parametrize("part", ["table.f0", "table.dat"])
@pytest.mark.parametrize("padded", [False, True])
def test_a_job_never_opens_a_sets_antenna_table(skymodel, real, part, padded):
    """casacore crashes on some of these."""
    name = ms.unpack(real / "ms/lofar_3c48.ms.tar.gz", "obs.ms")
    whole = skymodel("info", name)
    path = Path(name, "ANTENNA", part)
    half = path.read_bytes()[: path.stat().st_size // 2]
    path.write_bytes(half + bytes(len(half) * padded))
    assert skymodel("info", name) == whole


def test_uvfits_works_with_a_damaged_subarray_parameter(skymodel, pyuvdata):
    observation(pyuvdata).write_uvfits("whole.uvfits")
    with fits.open("whole.uvfits") as file:
        keyword = f"PSCAL{file[0].data.parnames.index('SUBARRAY') + 1}".ljust(8).encode()
    stored = bytearray(Path("whole.uvfits").read_bytes())
    start = stored.index(keyword)
    stored[start : start + 80] = (keyword + b"= 'junk'").ljust(80)
    Path("vis.uvfits").write_bytes(stored)
    assert listed("vis.uvfits").pairs.tolist() == listed("whole.uvfits").pairs.tolist()


@pytest.mark.parametrize("lost", ["AIPS AN", "NOSTA", "STABXYZ", "ARRAYX"])
def test_uvfits_works_with_a_damaged_antenna_table(skymodel, pyuvdata, lost):
    uvdata = observation(pyuvdata)
    uvdata.write_uvfits("whole.uvfits")
    with fits.open("whole.uvfits") as file:
        if lost == "AIPS AN":
            del file[lost]
        elif lost == "ARRAYX":
            file["AIPS AN"].header[lost] = "far"
        else:
            file["AIPS AN"].columns.change_name(lost, "OTHER")
        file.writeto("vis.uvfits")
    got = listed("vis.uvfits")
    assert got.names == ([] if lost in ("AIPS AN", "NOSTA") else NAMES)
    assert not got.positions.any()
    skymodel("predict", "vis.uvfits", write_model(), "-o", "out")
    values = fits.getdata("out").data.reshape(8, 6, 2, 3) @ [1, 1j, 0]
    assert_close(values, model_of(-uvdata.uvw_array), 1e-4)
