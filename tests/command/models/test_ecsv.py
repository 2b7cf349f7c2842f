"""Tables that astropy writes as ECSV mean to skymodel what they mean to astropy."""

import csv
from pathlib import Path

import numpy as np
import pytest
from astropy import units as u
from astropy.coordinates import SkyCoord
from astropy.table import MaskedColumn, QTable, Table

POSITIONS = {"ra": [15, 300] * u.deg, "dec": [-0.5, 60] * u.deg}


def write(columns=POSITIONS, meta=None, kind=Table, **options):
    table = kind({"flux": [250, 4000] * u.uJy} | columns, meta=meta)
    table.write("sky.ecsv", overwrite=True, **options)
    return "sky.ecsv"


def converted(skymodel, model):
    """The codes of its warnings, and its columns in Jy, degrees and Hz."""
    codes = skymodel("convert", model, "-o", "plain.csv")["warning_codes"]
    with open("plain.csv") as file:
        columns = {name: cells for name, *cells in zip(*csv.reader(file), strict=True)}
    return codes, columns


@pytest.mark.parametrize(("kind", "delimiter"), [(Table, " "), (QTable, ",")])
def test_every_column_is_in_its_own_unit(skymodel, kind, delimiter):
    columns = {
        "name": ["knot, east", "a;b"],
        "ra": [1, 20] * u.hourangle,
        "dec": [-0.5, 1] * u.rad,
        "q": [3, 4] * u.Unit("1e-5 Jy"),
        "major": [3, 2] * u.arcmin,
        "minor": [700, 900] * u.mas,
        "posangle": [0.25, 1] * u.rad,
        "spectral_index": [-0.7, 0.1],
        "ref_freq": [1.4, 5] * u.GHz,
    }
    codes, got = converted(skymodel, write(columns, kind=kind, delimiter=delimiter))
    assert [codes, got["name"]] == [[], columns["name"]]
    assert np.array(got["flux"], float) == pytest.approx([250e-6, 4e-3])
    units = {"q": "Jy", "ref_freq": "Hz"}
    for name in ("ra", "dec", "q", "major", "minor", "posangle", "ref_freq"):
        want = columns[name].to_value(units.get(name, "deg"))
        assert np.array(got[name], float) == pytest.approx(want), name


def test_other_columns_and_masked_cells(skymodel):
    others = {"shape": [[1, 2], [3, 4]], "seen": [True, False], "a": [1, 2] * u.km, "b": [1, 2]}
    masked = {"v": MaskedColumn([5, 6], mask=[False, True], unit="uJy")}
    meta = {"frame": "LSRK", "history": [f"step {k}, of many" for k in range(1500)]}
    codes, got = converted(skymodel, write(others | POSITIONS | masked, meta))
    assert codes == ["ignored-column"]
    assert np.array(got["v"], float) == pytest.approx([5e-6, 0])
    line = skymodel.refusal("info", write(POSITIONS | masked, serialize_method="data_mask"))
    assert '"v" has a mask' in line


@pytest.mark.parametrize(
    ("frame", "meta", "want"),
    [
        ({"frame": "icrs"}, None, "J2000"),
        ({"frame": "fk5"}, None, "J2000"),
        ({"frame": "fk4"}, None, "B1950"),
        (None, {"RADESYS": "FK4"}, "B1950"),
        (None, {"frame": "fk5", "equinox": "J2000"}, "J2000"),
        (None, {"EQUINOX": 1950.0}, "B1950"),
    ],
)
def test_the_frame_is_that_of_a_sky_coord_or_of_the_meta(skymodel, frame, meta, want):
    model = write({"where": SkyCoord(**POSITIONS, **frame)} if frame else POSITIONS, meta)
    facts = skymodel("info", model, "--cone", f"300,60,1mas,{want}", "--strict")
    assert facts["flux"] == pytest.approx(4e-3)


@pytest.mark.parametrize(
    ("columns", "meta", "cause"),
    [
        ({"at": SkyCoord(**POSITIONS, frame="fk5", equinox="J1975")}, None, "equinox 1975"),
        ({"at": SkyCoord(**POSITIONS, frame="fk4noeterms")}, None, '"fk4noeterms"'),
        ({"at": SkyCoord(**POSITIONS).galactic}, None, '"at.l", "at.b" are unknown'),
        ({"a": SkyCoord(**POSITIONS), "b": SkyCoord(**POSITIONS)}, None, "several SkyCoord"),
        (POSITIONS, {"RADESYS": "GAPPT"}, '"GAPPT"'),
        (POSITIONS | {"q": [1, 2] * u.K}, None, 'q cannot be in "K"'),
        (POSITIONS | {"q": [1, 2] * u.MJy}, None, 'q cannot be in "MJy"'),
        (POSITIONS | {"q[Jy]": [1, 2] * u.mJy}, None, "its name gives another unit"),
        (POSITIONS | {"name": ["a", "#b"], "q": [1, 2]}, None, "has 3 cell(s)"),
    ],
)
def test_what_cannot_be_applied_is_refused_by_name(skymodel, columns, meta, cause):
    assert cause in skymodel.refusal("info", write(columns, meta))


def test_a_flux_per_beam_gets_a_warning(skymodel):
    facts = skymodel("info", write(POSITIONS | {"flux": [1, 2] * u.mJy / u.beam}))
    assert [facts["flux"], facts["warning_codes"]] == [0.003, ["assumed-unit"]]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("uJy,", "uJy, [", "its ECSV header is damaged"),
        ("name: flux", "name: s", '"flux" is not in the ECSV header'),
        ("# schema", "# delimiter: '|'\n# schema", 'delimiter is "|"'),
        ("# schema", "# a: " + "[" * 9999 + "\n# schema", "damaged"),
        ("# schema", f"# - {'a' * 60000}\n" * 20 + "# schema", "over 1 MiB"),
    ],
    ids=range(5),
)
def test_a_damaged_header(skymodel, old, new, cause):
    path = Path(write())
    path.write_text(path.read_text().replace(old, new))
    assert cause in skymodel.refusal("info", path)


def test_as_windows_saves_it(skymodel):
    path = Path(write())
    path.write_text(path.read_text().rstrip(), encoding="utf-8-sig", newline="\r\n")
    assert skymodel("info", path, "--strict")["flux"] == pytest.approx(4250e-6)
