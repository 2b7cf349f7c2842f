"""Measurement Sets: what is read, and what the column holds."""

import shutil
import subprocess
from pathlib import Path

import ms
import numpy as np
import pytest
from ms import RAGGED, cells, flat, model_cells, read, table, tables
from uvh5 import C, assert_close, model_of, noise, write_model

TWO_FIELDS = [(1.0, 0.5), (1.01, 0.49)]
LIST_FORMAT = "Format = Name, Type, Ra, Dec, I, Q, U, V, ReferenceFrequency, SpectralIndex\n"


def write_list(flux="1, 0, 0, 0", position=(1.002, 0.497), index=""):
    row = f"s, POINT, {position[0]}rad, {position[1]}rad, {flux}, 1e9, [{index}]\n"
    Path("list.txt").write_text(LIST_FORMAT + row)
    return "list.txt"


@pytest.mark.parametrize("manager", ["TiledShapeStMan", None])
@pytest.mark.parametrize(
    ("command", "column", "data", "model"),
    [
        ("subtract", "RESIDUAL_DATA", 1, -1),
        ("add", "SUM_DATA", 1, 1),
        ("predict", "MODEL_DATA", 0, 1),
    ],
)
def test_ragged_bands_that_alternate_by_row(skymodel, manager, command, column, data, model):
    name = ms.write(bands=RAGGED, manager=manager)
    before, stored = ms.contents(name), ms.files(name)
    summary = skymodel(command, name + "/", write_model(), "--verify")
    assert (summary["data_column"], summary["output_column"]) == ("DATA", column)
    want = data * flat(cells(name, "DATA")) + model * flat(model_cells(name))
    assert_close(flat(cells(name, column)), want)
    assert ms.contents(name).items() > before.items()
    changed = {path for path, _ in stored.items() - ms.files(name).items() if "HISTORY" not in path}
    assert changed == {f"{name}/table.dat", f"{name}/table.lock"}
    with table(name) as it:
        assert it.getdminfo(column)["TYPE"] == "TiledShapeStMan"
    old, new = cells(f"{name}/HISTORY", "MESSAGE")
    assert old == "Observed."
    assert new.startswith(f"{column} from DATA: skymodel: ")
    assert ms.rubbish(name) == []


@pytest.mark.threads
def test_many_small_blocks_give_the_same_column(skymodel):
    bands = [(np.linspace(1e9, 2e9, count), [ms.XX, ms.YY]) for count in (300, 500, 300)]
    order = np.random.default_rng(3).integers(0, 3, 100).repeat(3).astype("i4")
    name = ms.write(bands=bands, rows=300, DATA_DESC_ID=order)
    skymodel("subtract", name, write_model(), "--memory", "1M")
    want = flat(cells(name, "DATA")) - flat(model_cells(name))
    assert_close(flat(cells(name, "RESIDUAL_DATA")), want)


def test_more_rows_than_are_looked_through_at_once(skymodel):
    rows = np.arange(33_000)
    data = noise((len(rows), 6, 2))
    whole = {"FLAG": np.zeros(data.shape, bool), "WEIGHT": np.ones((len(rows), 2), "f4")}
    name = ms.write(rows=len(rows), DATA=data, FLAG_ROW=rows < 32_990, **whole)
    rms = skymodel("subtract", name, write_model())["rms_before"]
    assert rms == pytest.approx(np.sqrt(np.mean(abs(data[-10:]) ** 2)))
    with table(name) as it:
        assert_close(it.getcol("RESIDUAL_DATA"), data - model_of(it.getcol("UVW")))


def test_each_row_has_its_own_centre_channels_and_products(skymodel):
    name = ms.write(bands=RAGGED, fields=TWO_FIELDS)
    skymodel("predict", name, write_list("10, 3, 2, 1", index=-1), "--field", "all")
    # RR, RL, LR, LL, XX, XY, YX and YY, as WSClean gives them.
    hands = np.array([11, 3 + 2j, 3 - 2j, 9, 13, 2 + 1j, 2 - 1j, 7])
    rows = zip(read(name, "UVW"), cells(name, "FIELD_ID"), ms.setups(name), strict=True)
    want = []
    for uvw, field, (frequencies, products) in rows:
        east, dec, centre = 1.002 - TWO_FIELDS[field][0], 0.497, TWO_FIELDS[field][1]
        l = np.cos(dec) * np.sin(east)
        m = np.sin(dec) * np.cos(centre) - np.cos(dec) * np.sin(centre) * np.cos(east)
        path = uvw @ [l, m, np.sqrt(1 - l * l - m * m) - 1]
        wave = 1e9 / frequencies * np.exp(2j * np.pi * path * frequencies / C)
        want.append(np.outer(wave, hands[products - ms.RR]))
    assert_close(flat(cells(name, "MODEL_DATA")), flat(want), 1e-4)


def test_flags_and_weights_decide_the_rms(skymodel):
    data, rng = noise((24, 6, 2)), np.random.default_rng(4)
    flags, rows = rng.random(data.shape) < 0.3, np.arange(24)
    spectra, by_row = rng.random(data.shape, "f4"), rng.random((24, 2), "f4")
    name = ms.write(
        DATA=data,
        FLAG=flags,
        FLAG_ROW=rows % 5 == 1,
        ANTENNA1=(rows % 7 == 2).astype("i4"),
        WEIGHT=[None if row == 3 else by_row[row] for row in rows],
    )
    given = [spectra[row] if row % 4 < 2 else None for row in rows]
    ms.add_column(name, "WEIGHT_SPECTRUM", given, valuetype="float")
    by_row[3] = 1
    weights = np.where((rows % 4 < 2)[:, None, None], spectra, by_row[:, None]) * ~flags
    weights[(rows % 5 == 1) | (rows % 7 == 2)] = 0
    rms = np.sqrt(np.average(abs(data) ** 2, weights=weights))
    assert skymodel("subtract", name, write_model())["rms_before"] == pytest.approx(rms)
    assert_close(read(name, "RESIDUAL_DATA"), data - model_cells(name))


def test_corrected_data_are_read_unless_another_column_is_named(skymodel):
    name = ms.write(DATA=np.full((24, 6, 2), 3, "c8"))
    ms.add_column(name, "CORRECTED_DATA", np.full((24, 6, 2), 5, "c8"), keywords={"UNIT": "Jy"})
    model = write_model(sources=[(1, 0, 0)])
    skymodel("subtract", name, model)
    skymodel("subtract", name, model, "--data-column=DATA", "--output-column=raw_less_sky")
    assert (read(name, "RESIDUAL_DATA") == 4).all()
    assert (read(name, "raw_less_sky") == 2).all()
    assert skymodel("info", name, "--data-column=RESIDUAL_DATA")["units"] == "Jy"


def test_a_flagged_row_with_bad_uvw_gets_no_data_from_predict(skymodel):
    uvw = np.ones((24, 3))
    uvw[[0, 6]] = np.nan
    name = ms.write(fields=TWO_FIELDS, UVW=uvw, FLAG_ROW=np.isnan(uvw[:, 0]))
    ms.add_column(name, "OLD", np.full((24, 6, 2), 9j))
    for column, want in [("NEW", 0), ("OLD", 9j)]:
        skymodel("predict", name, write_model(), "--field=a", "--force", "--output-column", column)
        assert (read(name, column)[[0, 6]] == want).all()


def test_a_column_whose_shape_changes_too_often_is_not_tiled(skymodel):
    name = ms.write(bands=[([1e9], [ms.XX]), ([1e9], [ms.XX, ms.YY])], rows=2, manager=None)
    rows = 200_002
    with table(name, write=True) as it:
        it.addrows(rows - 2)
        it.putcol("DATA_DESC_ID", np.arange(rows, dtype="i4") % 2)
    skymodel("predict", name, write_model(sources=[(2, 0, 0)]))
    with table(name) as it:
        assert it.getdminfo("MODEL_DATA")["TYPE"] == "StandardStMan"
        assert it.getcell("MODEL_DATA", rows - 2).tolist() == [[2]]
        assert it.getcell("MODEL_DATA", rows - 1).tolist() == [[2, 2]]


def test_pyuvdatas_pol_convention_is_honoured(skymodel):
    with table(ms.write(), write=True) as it:
        it.putkeyword("pyuvdata_polconv", "sum")
    skymodel("predict", "obs.ms", write_model(sources=[(1, 0, 0)]))
    assert (read("obs.ms", "MODEL_DATA") == 0.5).all()


@pytest.mark.parametrize(("command", "new"), [("subtract", [2, 3]), ("predict", [1, 0])])
def test_other_rows_keep_what_the_column_held(skymodel, command, new):
    name = ms.write(fields=TWO_FIELDS, DATA=np.full((24, 6, 2), 3, "c8"))
    field = read(name, "FIELD_ID")
    words = [command, name, write_model(sources=[(1, 0, 0)]), "--field=a", "--output-column"]
    skymodel(*words, "NEW")
    assert (np.take(new, field) == read(name, "NEW").T).all()

    ms.add_column(name, "OLD", [None if row == 7 else np.full((6, 2), 9j) for row in range(24)])
    skymodel(*words, "OLD", "--force")
    want = np.take([new[0], 9j], field)
    want[7] = new[1]
    assert (want == read(name, "OLD").T).all()


@pytest.mark.parametrize(
    ("option", "chosen"),
    [
        ("--window=0", np.arange(24) % 3 == 2),
        ("--skip-autos", np.arange(24) % 5 != 0),
        (
            "--time-range=2023-02-25T00:00:15,2023-02-25T00:01:00",
            np.isin(np.arange(24), range(2, 7)),
        ),
    ],
)
def test_rows_are_selected_by_window_baseline_and_time(skymodel, option, chosen):
    name = ms.write(bands=RAGGED, ANTENNA1=(np.arange(24) % 5 == 0).astype("i4"))
    data = cells(name, "DATA")
    ms.add_column(name, "RESIDUAL_DATA", [5 * it for it in data])
    assert skymodel("subtract", name, write_model(), option, "--force")["rows"] == chosen.sum()
    rows = zip(chosen, data, model_cells(name), strict=True)
    want = [it - model if taken else 5 * it for taken, it, model in rows]
    assert_close(flat(cells(name, "RESIDUAL_DATA")), flat(want))
    assert cells(f"{name}/HISTORY", "MESSAGE")[-1].count("\n") == 0


def test_smearing_takes_the_sets_channel_widths(skymodel):
    # A delay of 1.5 microseconds, over channels of -1 MHz.
    name = ms.write(UVW=np.tile([1.5e-6 * C / np.radians(1), 0, 0], (24, 1)))
    skymodel("predict", name, write_model(sources=[(1, 1, 0)]), "--bandwidth-smearing")
    want = -0.212207 * np.array(model_cells(name, sources=[(1, 1, 0)]))
    assert_close(read(name, "MODEL_DATA"), want)


def test_undefined_data_are_an_error_only_where_they_are_needed(skymodel):
    data = [np.full((6, 2), 3j) if row // 6 % 2 == 0 and row != 2 else None for row in range(24)]
    name = ms.write(fields=TWO_FIELDS, DATA=data, FLAG_ROW=np.arange(24) == 2)
    model = write_model(sources=[(1, 0, 0)])
    assert "DATA: row 6 has no value" in skymodel.refusal("subtract", name, model, "--field=b")
    assert skymodel("subtract", name, model, "--field=a")["rms_before"] == 3
    assert skymodel("predict", name, model, "--field=all")["rms_before"] == 3
    assert (read(name, "MODEL_DATA") == 1).all()


def test_the_record_lives_with_the_column(skymodel):
    name = ms.write(DATA=np.full((24, 6, 2), 3, "c8"))
    model = write_model(sources=[(1, 0, 0)])
    skymodel("subtract", name, model)
    skymodel("subtract", name, model, "--force")
    residual = [name, model, "--data-column=RESIDUAL_DATA", "--in-place"]
    assert "--again" in skymodel.refusal("subtract", *residual)
    skymodel("subtract", *residual, "--again")
    assert (read(name, "RESIDUAL_DATA") == 1).all()
    skymodel("add", *residual)
    assert "--again" in skymodel.refusal("subtract", *residual)
    skymodel("add", *residual)
    skymodel("subtract", *residual)
    assert (read(name, "RESIDUAL_DATA") == 2).all()
    assert skymodel("info", name)["history"] == []
    assert len(cells(f"{name}/HISTORY", "MESSAGE")) == 7


@pytest.mark.parametrize("command", ["subtract", "add", "predict"])
def test_kept_rows_keep_their_subtractions_on_record(skymodel, command):
    name, model = ms.write(fields=TWO_FIELDS), write_model()
    skymodel("subtract", name, model, "--field=all")
    skymodel(command, name, model, "--field=a", "--output-column=RESIDUAL_DATA", "--force")
    again = ["subtract", name, model, "--data-column=RESIDUAL_DATA", "--in-place", "--field=b"]
    assert "--again" in skymodel.refusal(*again)


def test_redoing_a_field_does_not_count_as_a_second_subtraction(skymodel):
    name, model = ms.write(fields=TWO_FIELDS), write_model()
    for field in "aba":
        skymodel("subtract", name, model, "--field", field, "--force")
    residual = [name, model, "--data-column=RESIDUAL_DATA", "--in-place"]
    skymodel("add", *residual, "--field=a")
    skymodel("subtract", *residual, "--field=a")
    assert "--again" in skymodel.refusal("subtract", *residual, "--field=b")


def test_a_kept_subtraction_keeps_its_window_and_its_whole_model(skymodel):
    name, model = ms.write(bands=RAGGED), write_model()
    skymodel("subtract", name, model, "--window=0", "--brightest=1")
    skymodel("subtract", name, write_model("other.cc", [(1, 0, 0)]), "--window=1", "--force")
    again = ["subtract", name, model, "--data-column=RESIDUAL_DATA", "--in-place"]
    assert "a part of the model" in skymodel.refusal(*again, "--window=0")
    skymodel(*again, "--window=2")


def test_a_record_that_came_with_a_conversion_counts(skymodel):
    skymodel("subtract", ms.write("first.ms"), write_model())
    (line,) = skymodel("info", "first.ms", "--data-column=RESIDUAL_DATA")["history"]
    with table(ms.write() + "/HISTORY", write=True) as it:
        it.putcell("MESSAGE", 0, line)
    assert "--again" in skymodel.refusal("subtract", "obs.ms", "model.cc")


def test_each_field_has_its_own_frame_and_may_move(skymodel):
    name = ms.write(fields=[(1.0, 0.5)] * 6, rows=36)
    with table(f"{name}/FIELD", write=True) as it:
        for column in ("PhaseDir_Ref", "EPHEMERIS_ID"):
            it.addcols(tables.makescacoldesc(column, 0))
        listed = {"TabRefCodes": np.array([7, 1, 2, 40], "u4"), "VarRefCol": "PhaseDir_Ref"}
        listed["TabRefTypes"] = ["ICRS", "B1950", "GALACTIC", "SUN"]
        it.putcolkeyword("PHASE_DIR", "MEASINFO", {"type": "direction"} | listed)
        ms.fill(it, 6, PhaseDir_Ref=[7, 1, 2, 40, 7, 7], EPHEMERIS_ID=[-1] * 4 + [0, -1])
        it.putcell("NUM_POLY", 5, 1)
        it.putcell("PHASE_DIR", 5, np.array([[1.0, 0.5], [1e-7, 0]]))
    fields = skymodel("info", name)["fields"]
    assert [it["frame"] for it in fields] == ["ICRS", "B1950", "GALACTIC", "SUN", "ICRS", "ICRS"]
    assert fields[0]["dec"] == pytest.approx(np.degrees(0.5))
    for field in "def":
        assert "moving" in skymodel.refusal("predict", name, write_list(), "--field", field)
    assert "GALACTIC" in skymodel.refusal("predict", name, "list.txt", "--field=c")
    skymodel("predict", name, write_model(), "--field=all")
    assert_close(read(name, "MODEL_DATA"), np.array(model_cells(name)))


@pytest.mark.parametrize(
    "archive",
    [
        "alma_2field_2spw",
        "evla_2spw_ragged",
        "lofar_3c48",
        "lofar_3c48_bda",
        "ovro_lwa",
        "vlba_m87",
    ],
)
def test_real_sets(skymodel, real, archive):
    name = ms.unpack(real / f"ms/{archive}.ms.tar.gz")
    sources = [(2.0, 1e-6, -2e-6), (0.5, -0.003, 0.001)]
    summary = skymodel("subtract", name, write_model(sources=sources), "--field=all", "--in-place")
    original = ms.unpack(real / f"ms/{archive}.ms.tar.gz", "original.ms")
    column = summary["data_column"]
    want = flat(cells(original, column)) - flat(model_cells(original, sources=sources))
    np.testing.assert_allclose(flat(cells(name, column)), want, rtol=2e-7, atol=1e-5)
    for other in ("UVW", "FLAG", "WEIGHT", "TIME"):
        assert (flat(cells(name, other)) == flat(cells(original, other))).all()
    assert cells(f"{name}/HISTORY", "MESSAGE")[:-1] == cells(f"{original}/HISTORY", "MESSAGE")
    assert set(ms.rubbish(name)) <= set(ms.rubbish(original))


def test_the_prediction_is_that_of_bbs(skymodel, real):
    name = ms.unpack(real / "ms/lofar_3c48.ms.tar.gz")
    skymodel("predict", name, real / "golden/bbs_lofar/sky_original.skymodel")
    bbs = read(ms.unpack(real / "golden/bbs_lofar/tPredict.tab.tar.gz", "bbs"), "PREDICT_nobeam")
    # A sum in float64 is 1.35e-3 away too.
    assert np.linalg.norm(read(name, "MODEL_DATA") - bbs) / np.linalg.norm(bbs) < 1.4e-3


def test_dysco_is_read_and_never_rewritten(skymodel):
    baselines = np.tile(np.triu_indices(4, 1), 4).astype("i4")
    times = ms.START + np.arange(24) // 6
    name = ms.write(DATA=None, ANTENNA1=baselines[0], ANTENNA2=baselines[1], TIME=times)
    spec = {"dataBitCount": 10, "weightBitCount": 12, "distribution": "TruncatedGaussian"}
    spec |= {"normalization": "AF", "studentTNu": 0.0, "distributionTruncation": 2.5}
    ms.add_column(name, "DATA", noise((24, 6, 2)), "DyscoStMan", spec, shape=[6, 2], options=5)
    before = read(name, "DATA")
    assert 0 < abs(before - noise((24, 6, 2))).max() < 0.1
    assert "lossy" in skymodel.refusal("subtract", name, write_model(), "--in-place")
    skymodel("subtract", name, "model.cc")
    assert_close(read(name, "RESIDUAL_DATA"), before - model_cells(name))
    assert (read(name, "DATA") == before).all()


def test_a_changed_set_can_be_moved_and_deep_copied(skymodel, real):
    name = ms.unpack(real / "ms/evla_2spw_ragged.ms.tar.gz")
    skymodel("subtract", name, write_model(), "--in-place")
    shutil.move(name, "moved.ms")
    with table("moved.ms") as it:
        it.copy("copy.ms", deep=True, valuecopy=True).close()
    assert (flat(cells("copy.ms", "DATA")) == flat(cells("moved.ms", "DATA"))).all()
    assert skymodel("info", "copy.ms")["history"] == skymodel("info", "moved.ms")["history"] != []


@pytest.mark.no_sanitizer(reason="its allocator sets the peak")
def test_memory_does_not_grow_much_with_the_threads(skymodel):
    name = ms.write(bands=[(np.linspace(1e9, 2e9, 4096), [ms.XX, ms.YY])], rows=32)
    Path("m.txt").write_text(
        "format = Name, Type, Ra, Dec, I, Q, SpectralIndex, ReferenceFrequency='1e9'\n"
        "a, POINT, 57.3deg, 28.6deg, 1, 0.1, [-0.7]\n"
    )
    command = [skymodel.program, "predict", name, "m.txt", "--force", "--memory=64M"]
    command += ["--method=delay", "--accuracy=1e-9"]
    one, many = (
        int(
            subprocess.check_output(
                ["time", "--format=%M", *command, it], stderr=subprocess.STDOUT
            ).split()[-1]
        )
        for it in ("--threads=1", "--threads=16")
    )
    assert many - one < 32 << 10


@pytest.mark.no_sanitizer(reason="its allocator sets the peak")
def test_memory_does_not_grow_with_the_rows(skymodel):
    peaks = []
    for rows in (200, 2000):
        shape = (rows, 1024, 2)
        name = f"{rows}.ms"
        bands = [(np.linspace(1e9, 2e9, 1024), [ms.XX, ms.YY])]
        ms.write(name, bands, rows=rows, DATA=None, FLAG=np.zeros(shape, bool))
        tile = {"DEFAULTTILESHAPE": np.array([2, 64, 64], "i4")}
        ms.add_column(name, "DATA", np.ones(shape, "c8"), spec=tile)
        command = [skymodel.program, "subtract", name, write_model(), "--memory=8M"]
        # It has no HOME either, as in a batch job.
        quarantine = {"ASAN_OPTIONS": "quarantine_size_mb=1"}
        done = subprocess.run(
            [shutil.which("time"), "--format=%M", *command],
            capture_output=True,
            check=True,
            env=quarantine,
        )
        peaks.append(int(done.stderr.split()[-1]))
    # The larger column has 32 MiB.
    assert peaks[1] - peaks[0] < 4096
