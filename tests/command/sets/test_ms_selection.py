"""In a Measurement Set a window is whole rows, and a field need not have every window."""

import ms
import numpy as np
import pytest
from ms import cells, flat, model_cells
from uvh5 import assert_close, write_model

ROWS = np.arange(24)
# The first band has no rows, and only field a has the second. Their windows are 2, 1 and 0.
BANDS = [([1e3], [ms.XY]), *ms.RAGGED[:2]]
BAND = np.where((ROWS % 2 == 0) & (ROWS // 6 % 2 == 0), 1, 2).astype("i4")


@pytest.fixture
def words(skymodel):
    autos = (ROWS % 5 != 0).astype("i4")
    name = ms.write(bands=BANDS, fields=[(1.0, 0.5)] * 2, DATA_DESC_ID=BAND, ANTENNA2=autos)
    return [name, write_model()]


@pytest.mark.parametrize(
    ("options", "taken"),
    [
        ("--field=all", ROWS >= 0),
        ("--field=b", ROWS // 6 % 2 == 1),
        ("--field=all --window=1", BAND == 1),
        (
            "--field=all --window=0 --skip-autos --time-range=2023-02-25T00:01,",
            (BAND == 2) & (ROWS % 5 != 0) & (ROWS >= 6),
        ),
    ],
)
def test_only_the_selected_rows_count(skymodel, words, options, taken):
    summary = skymodel("predict", *words, *options.split(), "--verify=1", "--fill=0")
    want = [it * chosen for it, chosen in zip(model_cells("obs.ms"), taken, strict=True)]
    assert_close(flat(cells("obs.ms", "MODEL_DATA")), flat(want))
    assert [summary["rows"], summary["terms"]] == [taken.sum(), 2 * (BAND + 1)[taken].sum()]
    assert 0 < summary["verify_error"] < 1e-5
    assert summary["warnings"] == []


def test_a_field_without_the_window(skymodel, words):
    line = skymodel.refusal("predict", *words, "--field=b", "--window=1")
    assert 'field 1 "b" has 12 rows, in the windows 0' in line


def test_the_record_follows_each_row_of_a_column(skymodel, words):
    words = [*words, "--field=all"]
    skymodel("subtract", *words, "--window=0")
    skymodel("subtract", *words, "--window=1", "--force")
    in_place = [*words, "--data-column=RESIDUAL_DATA", "--in-place"]
    for window in ("--window=0", "--window=1"):
        assert "--again" in skymodel.refusal("subtract", *in_place, window)

    skymodel("add", *in_place, "--window=0")
    skymodel("subtract", *in_place, "--window=0")
    skymodel("predict", *words, "--window=1", "--output-column=RESIDUAL_DATA", "--force")
    assert "--again" in skymodel.refusal("subtract", *in_place, "--window=0")
    assert skymodel("subtract", *in_place, "--window=1")["rms_after"] == 0
