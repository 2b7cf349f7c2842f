"""What else a Measurement Set says is applied, refused by name, or warned of."""

import shlex

import ms
import numpy as np
import pytest
import uvh5
from ms import cells, table, tables
from uvh5 import assert_close, write_model

FIELDS = [(1.0, 0.5), (1.2, 0.4)]


def point(flux=3):
    return write_model(sources=[(flux, 0, 0)])


def set_measure(name, column, **fields):
    with table(name, write=True) as it:
        it.putcolkeyword(column, "MEASINFO", it.getcolkeyword(column, "MEASINFO") | fields)


def add_subtable(name, **columns):
    description = tables.maketabdesc([tables.makescacoldesc(it, 0.0) for it in columns or ["X"]])
    with tables.table(f"obs.ms/{name}", description, ack=False) as subtable:
        ms.fill(subtable, 2, **columns)
        with table("obs.ms", write=True) as it:
            it.putkeyword(name, subtable)


@pytest.mark.parametrize("place", ["", "SOURCE"])
def test_a_virtual_model_of_a_selected_field_gets_a_warning(skymodel, place):
    ms.write(fields=FIELDS)
    add_subtable("SOURCE")
    with table(f"obs.ms/{place}", write=True) as it:
        it.putkeyword("definedmodel_field_1", "model_1")
    words = ["predict", "obs.ms", point(), "--fill=1", "--explain"]
    summary = skymodel(*words, "--field=all")
    assert summary["warning_codes"] == ["virtual-model"]
    assert "field 1" in summary["warnings"][0]
    assert "delmod" in summary["warnings"][0]
    assert "virtual-model" not in skymodel(*words, "--field=a")["warning_codes"]
    assert (
        "virtual-model" not in skymodel(*words, "--field=b", "--output-column=X")["warning_codes"]
    )


@pytest.mark.parametrize(
    ("options", "warned"),
    [
        ("--field b", True),
        ("--field all --window 1", True),
        ("--field all --time-range 2023-02-25T00:00:00,2023-02-25T00:01:00", True),
        ("--field b --skip-autos", True),
        ("--field all --skip-autos", False),
        ("--field all", False),
        ("--field b --fill 0", False),
        ("--field b --output-column OTHER", False),
    ],
)
def test_rows_that_a_new_model_column_leaves_at_zero(skymodel, options, warned):
    ms.write(bands=ms.RAGGED, fields=FIELDS, ANTENNA2=np.arange(24, dtype="i4") % 5)
    summary = skymodel("predict", "obs.ms", point(), *options.split())
    assert summary["warning_codes"] == ["unfilled-rows"] * warned
    assert ("--fill" in "".join(summary["warnings"])) == warned


def test_the_fill_goes_to_the_parallel_hands_and_replaces_nothing(skymodel):
    name = ms.write(bands=[*ms.RAGGED, ([1e9], [2, 1])], fields=FIELDS)
    skymodel("predict", name, point(), "--field=b", "--fill=0.25")
    rows = zip(cells(name, "MODEL_DATA"), cells(name, "FIELD_ID"), ms.setups(name), strict=True)
    for cell, field, (_, products) in rows:
        assert (cell == np.isin(products, [1, ms.RR, ms.LL, ms.XX, ms.YY]) * [0.25, 3][field]).all()
    before = ms.flat(cells(name, "MODEL_DATA"))
    skymodel("predict", name, point(), "--field=b", "--fill=9", "--force")
    assert (ms.flat(cells(name, "MODEL_DATA")) == before).all()


def test_other_formats_take_no_fill(skymodel):
    summary = skymodel("predict", uvh5.write(), point(), "--fill=1")
    assert summary["warning_codes"] == ["no-effect"]
    assert "--fill is 1e+99" in skymodel.refusal(
        "predict", ms.write(), point(), "--fill=1e99", status=2
    )


def test_the_history_row_has_the_command_line(skymodel):
    words = ["add", ms.write(), write_model("it's a model.cc"), "--output-column", "MORE"]
    skymodel(*words)
    with table("obs.ms/HISTORY") as history:
        (line,) = history.getcell("CLI_COMMAND", 1)
    assert shlex.split(line) == [str(skymodel.program), *words, "--json"]


@pytest.mark.parametrize(
    ("field", "uvw", "refused"),
    [
        ("J2000", "B1950", True),
        ("ICRS", "GALACTIC", True),
        ("J2000", "APP", True),
        ("B1950", "GALACTIC", True),
        ("B1950", "J2000", False),
        ("J2000", "ICRS", False),
        ("B1950", "B1950", False),
        ("B1950", "ITRF", False),
        ("GALACTIC", "GALACTIC", False),
    ],
)
def test_uvw_must_be_in_the_fields_frame(skymodel, field, uvw, refused):
    name = ms.write()
    set_measure(name, "UVW", Ref=uvw)
    set_measure(f"{name}/FIELD", "PHASE_DIR", Ref=field)
    if refused:
        cause = f'UVW is in the frame "{uvw}"'
        assert cause in skymodel.refusal("predict", name, write_model())
        assert cause in skymodel.refusal("image", name, "-o", "dirty.fits")
    else:
        codes = skymodel("predict", name, write_model())["warning_codes"]
        assert ("uvw-frame" in codes) == ((field, uvw) == ("B1950", "J2000"))
        assert_close(ms.read(name, "MODEL_DATA"), np.array(ms.model_cells(name)))


@pytest.mark.parametrize("uvw", ["J2000", "B1950"])
def test_fields_in_two_frames_share_the_label_of_uvw(skymodel, uvw):
    name = ms.write(fields=FIELDS)
    set_measure(name, "UVW", Ref=uvw)
    with table(f"{name}/FIELD", write=True) as it:
        it.addcols(tables.makescacoldesc("FRAME", ""))
        it.putcol("FRAME", ["J2000", "B1950"])
        it.putcolkeyword("PHASE_DIR", "MEASINFO", {"type": "direction", "VarRefCol": "FRAME"})
    assert "uvw-frame" in skymodel("predict", name, write_model(), "--field=all")["warning_codes"]
    assert_close(ms.read(name, "MODEL_DATA"), np.array(ms.model_cells(name)))


def add_scalars(name, column, value):
    with table(name, write=True) as it:
        it.addcols(tables.makescacoldesc(column, 0.0))
        it.putcell(column, it.nrows() - 1, value)


def add_second_uvw(value):
    ms.add_column("obs.ms", "UVW2", np.full((24, 3), value), None, ndim=1, valuetype="double")


def shift_back(value):
    with table("obs.ms/FIELD", write=True) as it:
        it.putkeywords({"WSCLEAN_DL": 0.0, "WSCLEAN_DM": value})


@pytest.mark.parametrize(
    "change",
    [
        lambda it: add_scalars("obs.ms", "FREQ_OFFSET", it),
        lambda it: add_scalars("obs.ms/SPECTRAL_WINDOW", "FREQ_OFFSET", it),
        lambda it: add_subtable("FREQ_OFFSET", OFFSET=[0.0, it]),
    ],
)
@pytest.mark.parametrize(
    ("hertz", "codes"), [(0.002, []), (-30.0, ["frequency-offset"]), (-500.0, None)]
)
def test_a_frequency_offset_is_refused_only_if_it_matters(skymodel, change, hertz, codes):
    ms.write()
    change(hertz)
    if codes is None:
        assert "up to 500 Hz" in skymodel.refusal("predict", "obs.ms", point())
        assert skymodel("info", "obs.ms")["rows"] == 24
    else:
        assert skymodel("predict", "obs.ms", point())["warning_codes"] == codes


@pytest.mark.parametrize(
    ("cause", "change"), [("UVW2", add_second_uvw), ("WSCLEAN_DM", shift_back)]
)
@pytest.mark.parametrize("value", [0.0, 2e-7])
def test_what_is_refused_unless_it_is_zero(skymodel, cause, change, value):
    ms.write()
    change(value)
    if value == 0:
        skymodel("predict", "obs.ms", point())
    else:
        assert cause in skymodel.refusal("predict", "obs.ms", point())
        assert skymodel("info", "obs.ms")["rows"] == 24


@pytest.mark.parametrize(
    ("place", "column", "measure", "cause"),
    [
        ("", "TIME", {"Ref": "LAST"}, 'TIME is in "LAST"'),
        ("", "TIME", {"RefOffMsr": {"type": "epoch"}}, "TIME is relative to an offset"),
        ("", "UVW", {"VarRefCol": "ARRAY_ID"}, "UVW has a frame for each row"),
        ("FIELD", "PHASE_DIR", {"RefOffCol": "DELAY_DIR"}, "PHASE_DIR is relative"),
        ("SPECTRAL_WINDOW", "CHAN_FREQ", {"RefOffCol": "REF_FREQUENCY"}, "CHAN_FREQ is relative"),
    ],
)
def test_measures_that_are_refused(skymodel, place, column, measure, cause):
    set_measure(f"{ms.write()}/{place}", column, **measure)
    assert cause in skymodel.refusal("predict", "obs.ms", point())


@pytest.mark.parametrize(
    ("keyword", "value"), [("QuantumUnits", ["h", "deg"]), ("VariableUnits", "CODE")]
)
def test_a_column_must_have_one_unit(skymodel, keyword, value):
    with table(f"{ms.write()}/FIELD", write=True) as it:
        it.putcolkeyword("PHASE_DIR", keyword, value)
    assert keyword in skymodel.refusal("predict", "obs.ms", point())


# In 2023, TAI was 37 s ahead of UTC, and TT 69.184 s. The rows are 10 s apart.
@pytest.mark.parametrize(("scale", "row"), [("UTC", 6), ("TAI", 10), ("IAT", 10), ("TDT", 13)])
def test_times_are_brought_to_utc(skymodel, scale, row):
    set_measure(ms.write(), "TIME", Ref=scale)
    span = "2023-02-25T00:00:59,2023-02-25T00:01:04"
    skymodel("predict", "obs.ms", point(), "--time-range", span)
    assert list(np.flatnonzero(ms.read("obs.ms", "MODEL_DATA")[:, 0, 0])) == [row]
