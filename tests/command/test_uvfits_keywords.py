"""What a UVFITS file's keywords and tables say of its frequencies, uvw and times."""

from pathlib import Path

import numpy as np
import pytest
from uvfits import ROWS, UVW, antennas, samples, sources, table, write
from uvh5 import assert_close, model_of, write_model

CHANNELS = np.arange(3)
AXIS = 1e9 + 1e7 * CHANNELS
# For FREQSEL 5 and 2, each with two IFs.
IF_OFFSETS, IF_STEPS = np.array([[0, 1e8], [3e8, 5e8]]), np.array([[1e7, 1e7], [2e6, -4e6]])
SOURCE_OFFSETS = np.array([[0, 0], [3e6, -7e6], [3e6, -7e6]])


def set_ups():
    return table("AIPS FQ", {"FRQSEL": [5, 2], "IF FREQ": IF_OFFSETS, "CH WIDTH": IF_STEPS})


def model_at(frequencies):
    """`frequencies` has each row's own."""
    rows = zip(UVW, np.broadcast_to(frequencies, (ROWS, np.shape(frequencies)[-1])), strict=True)
    return np.concatenate([model_of(uvw[None], it) for uvw, it in rows])


def write_tunings():
    """Returns the model of a file whose rows differ in FREQSEL, source and subarray."""
    set_up, source, subarray = np.arange(ROWS) // 2 % 2, np.arange(ROWS) % 3, np.arange(ROWS) // 7
    write(
        set_ups(),
        sources(SOURCE_OFFSETS),
        antennas(EXTVER=2, FREQ=1.05e9),
        antennas(EXTVER=1, FREQ=1e9),
        shape=(2, 3, 1),
        parameters={
            "FREQSEL": np.take([5, 2], set_up),
            "SOURCE": 1 + source,
            "BASELINE": 258 + 0.01 * subarray,
        },
    )
    starts = 1e9 + IF_OFFSETS[set_up] + SOURCE_OFFSETS[source] + 5e7 * subarray[:, None]
    return model_at((starts[..., None] + IF_STEPS[set_up][..., None] * CHANNELS).reshape(ROWS, 6))


@pytest.mark.parametrize("memory", ["1G", "4K"])
def test_each_row_has_the_frequencies_of_its_set_up_source_and_subarray(skymodel, memory):
    want = write_tunings()
    words = ["vis.fits", write_model(), "-o", "out", "--field=all", "--memory", memory]
    assert skymodel("subtract", *words, "--verify")["rows"] == ROWS
    assert_close(samples("vis.fits") - samples("out"), want)


def test_a_window_is_one_if_of_every_set_up(skymodel):
    want = write_tunings() * np.outer(np.arange(ROWS) % 3 == 1, np.arange(6) >= 3)[..., None]
    skymodel("predict", "vis.fits", write_model(), "-o", "out", "--field=b", "--window=2")
    assert_close(samples("out"), want)
    assert skymodel("info", "vis.fits")["rows"] == ROWS


def test_info_spans_every_set_up(skymodel):
    write(set_ups(), shape=(2, 3, 1), parameters={"FREQSEL": [5, 2]})
    summary = skymodel("info", "vis.fits")
    parts = [summary, *summary["spectral_windows"]]
    spans = [(it["channels"], it["frequency_min"], it["frequency_max"]) for it in parts]
    assert spans == [(6, 1e9, 1.5e9), (3, 1e9, 1.304e9), (3, 1.1e9, 1.5e9)]
    text = skymodel.run("info", "vis.fits").stdout
    for span in ("1000 to 1020", "1300 to 1304", "1100 to 1120", "1492 to 1500"):
        assert f"3 channels, {span} MHz" in text


def test_a_subarray_at_the_axis_is_not_moved_by_a_stale_first_one(skymodel):
    write(antennas(FREQ=9e8), antennas(EXTVER=2, FREQ=1e9), parameters={"SUBARRAY": [1, 2]})
    summary = skymodel("predict", "vis.fits", write_model(), "-o", "out")
    assert summary["warning_codes"] == ["two-frequencies"]
    assert_close(samples("out"), model_at(AXIS))


def test_doppler_offsets_stop_only_their_own_source(skymodel):
    offsets = table("AIPS FO", {"SOURCE ID": [1, 2], "DOPPOFF": [0, 4e3]})
    words = ["predict", write(sources([0, 0]), offsets, parameters={"SOURCE": [1, 2]})]
    assert "4000 Hz" in skymodel.refusal(*words, write_model(), "--field=b")
    assert not skymodel(*words, write_model(), "--field=a")["warnings"]


def test_ranks_share_rows_of_several_set_ups(ranks):
    want = write_tunings()
    ranks(2)("predict", "vis.fits", write_model(), "-o", "out", "--field=all", "--memory=4K")
    assert_close(samples("out"), want)


@pytest.mark.parametrize(
    ("tables", "cards", "frequencies"),
    [
        ([sources([2e6])], {}, AXIS + 2e6),
        ([sources([2e6, -5e6])], {"OBJECT": "b"}, AXIS - 5e6),
        ([sources([0, 0])], {}, AXIS),
        ([], {"CRVAL4": 1000.0, "CDELT4": 10.0, "CUNIT4": "MHz"}, AXIS),
        ([], {"PC4_4": 2.0}, 1e9 + 2e7 * CHANNELS),
        (
            [table("AIPS FQ", {"IF FREQ": [40], "CH WIDTH": [1e7]}, {"IF FREQ": "MHZ"})],
            {},
            AXIS + 4e7,
        ),
        ([table("AIPS FO", {"DOPPOFF": [0, 0]})], {}, AXIS),
        ([table("AIPS FO", {"DOPPOFF": [np.nan, -0.002]})], {}, AXIS),
        ([], {"CUNIT4": "Hertz"}, AXIS),
        ([], {"CUNIT4": "s**-1"}, AXIS),
    ],
)
def test_frequencies(skymodel, tables, cards, frequencies):
    assert not skymodel("predict", write(*tables, **cards), write_model(), "-o", "out")["warnings"]
    assert_close(samples("out"), model_at(frequencies))


def test_a_centre_in_radians(skymodel):
    write(CRVAL6=np.radians(10), CRVAL7=np.radians(20), CUNIT6="rad", CUNIT7="rad")
    Path("sky.cc").write_text("flux ra dec\n3 10 20\n")
    skymodel("predict", "vis.fits", "sky.cc", "-o", "out")
    assert_close(samples("out"), 3)


def test_turned_u_and_v_are_turned_back(skymodel):
    """They lie along the axes of an image that has the same CROTA."""
    cosine, sine = np.cos(np.radians(25)), np.sin(np.radians(25))
    write(uvw=UVW @ [[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]], CROTA7=25.0)
    skymodel("predict", "vis.fits", write_model(), "-o", "out")
    assert_close(samples("out"), model_at(AXIS))


@pytest.mark.parametrize(
    ("tables", "options", "cause"),
    [
        ([table("AIPS FO", {"DOPPOFF": [0, 2e4]})], {}, "AIPS FO"),
        ([sources([2e6, 0])], {"OBJECT": "z"}, 'OBJECT is "z"'),
        ([sources([np.inf])], {}, "FREQOFF"),
        ([set_ups()], {"shape": (2, 3, 1), "parameters": {"FREQSEL": [2, 3]}}, "FREQSEL 3"),
        ([], {"weights": False, "parameters": {"SCALE": 2}}, "SCALE"),
        ([], {"CUNIT4": "m"}, 'CUNIT4 is "m"'),
        ([], {"CTYPE4": "FREQ-LOG"}, '"FREQ-LOG"'),
    ],
)
def test_what_cannot_be_applied_is_refused_by_name(skymodel, tables, options, cause):
    assert cause in skymodel.refusal("subtract", write(*tables, **options), write_model())


@pytest.mark.parametrize(
    ("tables", "cards", "code", "name"),
    [
        ([antennas(FREQ=1.1e9)], {}, "two-frequencies", "1100 MHz"),
        ([table("AIPS FO", {"DOPPOFF": [-30]})], {}, "frequency-offset", "AIPS FO"),
        ([table("AIPS SN", {"REAL1": [2]})], {}, "unapplied-tables", "AIPS SN"),
        ([], {"BUNIT": "mJy"}, "data-units", "mJy"),
    ],
)
def test_what_is_doubtful_gets_a_warning(skymodel, tables, cards, code, name):
    summary = skymodel("predict", write(*tables, **cards), write_model(), "-o", "out")
    assert summary["warning_codes"] == [code]
    assert name in summary["warnings"][0]
    assert_close(samples("out"), model_at(AXIS))


def at(time):
    return f"--time-range=2000-01-01T{time},2000-01-01T{time}"


@pytest.mark.parametrize(
    ("cards", "time"),
    [
        ({"TIMSYS": "IAT", "IATUTC": 32.0}, "11:59:28"),
        ({"TIMSYS": "IAT", "DATUTC": 29.0}, "11:59:31"),
        ({"TIMESYS": "TAI", "IATUTC": 0.0, "DATUTC": 29.0}, "11:59:31"),
        ({"TIMSYS": "GPS", "IATUTC": 32.0, "DATUTC": 13.0}, "11:59:47"),
        ({"TIMSYS": "UTC", "IATUTC": 32.0}, "12:00:00"),
    ],
)
def test_each_subarrays_times_become_utc(skymodel, cards, time):
    first = antennas(TIMSYS="IAT", IATUTC=10.0)
    write(first, antennas(EXTVER=2, **cards), parameters={"SUBARRAY": [1, 2, 2]})
    assert skymodel("predict", "vis.fits", write_model(), at(time))["rows"] == 8


def test_times_that_cannot_become_utc_stop_only_a_job_that_needs_them(skymodel):
    words = ["predict", write(antennas(TIMSYS="IAT")), write_model()]
    assert "DATUTC" in skymodel.refusal(*words, at("12:00:00"))
    skymodel(*words)
