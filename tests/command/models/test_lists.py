"""Source lists, from the file to the visibilities."""

from pathlib import Path

import numpy as np
import pytest
from uvh5 import assert_close, noise, read, write


def test_a_polarised_fraction_is_turned_and_an_invalid_row_is_counted(skymodel):
    Path("sky.txt").write_text(
        "format = Name, Ra, Dec, I, SpectralIndex, ReferenceFrequency='5e8', PolarizedFraction, "
        "PolarizationAngle, RotationMeasure\n"
        "turned, 1, 0.5, 2, [-1], , 0.1, 0, 10\n"
        "diverged, 1, 0.5, 7, [nan,nan]\n"
    )
    write(data=noise((40, 1, 4)), freq_array=np.array([1e9]), polarization_array=[1, 2, 3, 4])
    assert "line 3" in skymodel.refusal("predict", "vis.h5", "sky.txt")
    report = skymodel("predict", "vis.h5", "sky.txt", "--drop-invalid")
    assert (report["components_left_out"], report["flux_left_out"]) == (1, 7)
    assert_close(read("vis.model.h5"), [1, -0.022478, 0.097441, 0], 2e-6)


@pytest.mark.threads
def test_a_long_list_reads_alike_on_several_threads(skymodel):
    rows = [f"s{k}, POINT, 1rad, {0.5 + k * 1e-7}rad, {1 + k % 7}" + " " * 200 for k in range(5000)]
    rows[4900] = "late, POINT, 1rad, 0.5rad, nan"
    rows[2000] += ",5"
    rows[4000] += ",5"
    rows[3000] = "early, POINT, 1rad, 0.5rad, nan"
    Path("long.txt").write_text("\n".join(["format = Name, Type, Ra, Dec, I", *rows]))
    write()
    assert "line 3002:" in skymodel.refusal("predict", "vis.h5", "long.txt", "--threads", 3)
    Path("cut.txt").write_text(Path("long.txt").read_text().rstrip()[:-3])
    words = ["predict", "vis.h5", "cut.txt", "--drop-invalid", "--threads", 3]
    assert "line 5001: the file seems to be cut off" in skymodel.refusal(*words)
    results = []
    for threads in (1, 3):
        options = ["--drop-invalid", "--force", "--threads", threads]
        summary = skymodel("predict", "vis.h5", "long.txt", *options)
        assert (summary["components"], summary["components_left_out"]) == (4998, 2)
        assert "line 2002 and 1 more: cells after" in summary["warnings"][0]
        results.append(read("vis.model.h5").tobytes())
    assert results[0] == results[1]


def as_table(skymodel, text):
    Path("sky.txt").write_text(text)
    summary = skymodel("convert", "sky.txt", "-o", "out.skymodel", "--force")
    return Path("out.skymodel").read_text(), summary["warning_codes"]


def saved_with_tabs(text, padded):
    rows = [line.split(",") for line in text.splitlines()]
    width = max(map(len, rows)) * padded
    return "".join("\t".join(row + [""] * (width - len(row))) + "\n" for row in rows)


@pytest.mark.parametrize("padded", [True, False])
def test_a_spreadsheets_tabs_keep_their_empty_cells(skymodel, padded):
    text = (
        "format = Name,Type,Patch,Ra,Dec,I,SpectralIndex='[0.1,0]',LogarithmicSI,"
        "ReferenceFrequency='1e8',MajorAxis,MinorAxis,Orientation\n"
        ",,P,01:00:00,10.00.00\n"
        "a,POINT,P,01:00:00,10.00.00,2,[-0.7,-0.2,0.1],true,,,,\n"
        "b,GAUSSIAN,,01:00:10,10.00.00,3,[],true,,25,15,40\n"
    )
    assert as_table(skymodel, saved_with_tabs(text, padded)) == as_table(skymodel, text)


def test_a_real_list_saved_with_tabs(skymodel, real):
    text = (real / "models/bbs_lsmtool_apparent.skymodel").read_text()
    assert as_table(skymodel, saved_with_tabs(text, True)) == as_table(skymodel, text)


@pytest.mark.parametrize(
    "row",
    [
        "a\t\tPOINT\tP\t01:00:00\t10.00.00\t2",
        "a\tPOINT\tP\t\t01:00:00\t10.00.00\t2\t\t",
        "a\tPOINT\tP\t01:00:00\t10.00.00\t\t\t2",
        "\t\ta\tPOINT\tP\t01:00:00\t10.00.00\t2",
        "\t\ta POINT P 01:00:00 10.00.00 2",
    ],
)
def test_tabs_may_only_align_a_row(skymodel, row):
    names = "format = Name\tType\tPatch\tRa\tDec\tI\tQ\tU\n"
    want, _ = as_table(skymodel, names + "a POINT P 01:00:00 10.00.00 2\n")
    assert as_table(skymodel, f"{names}{row}\n")[0] == want
