"""`divide`, --model-column and --model-scale, against NumPy's sums."""

import h5py
import ms
import numpy as np
import pytest
import uvh5
from h5parm import distance
from uvh5 import model_of, noise, random_uvw, write_model

HANDS = np.array([1, 1, 0, 0])


def arrays(name):
    with h5py.File(name) as file:
        return [file["Data"][it][()] for it in ("visdata", "flags", "nsamples")]


def test_a_new_file_gets_the_ratio_and_its_weights(skymodel):
    data, weights = noise((40, 6, 4)), abs(noise((40, 6, 4)))
    flags = weights > 2
    uvh5.write(data=data, flags=flags, weights=weights)
    summary = skymodel("divide", "vis.h5", write_model())
    ratio, new_flags, new_weights = arrays("vis.ratio.h5")
    model = model_of(random_uvw(40))
    assert distance(ratio, data / model * HANDS) < 1e-5
    assert distance(new_weights, weights * abs(model) ** 2 * HANDS) < 1e-5
    assert np.array_equal(new_flags, flags | (HANDS == 0))
    counted = new_weights * ~new_flags
    assert summary["rms_after"] == pytest.approx(
        np.average(abs(ratio) ** 2, None, counted) ** 0.5, 1e-5
    )
    assert summary["warnings"] == []

    assert "already divided" in skymodel.refusal("divide", "vis.ratio.h5", "model.cc")
    skymodel("divide", "vis.ratio.h5", "model.cc", "--again")
    assert skymodel("divide", "vis.h5", "model.cc", "--skip-done")["skipped"]


def test_a_set_keeps_its_flags_and_weights_and_says_so(skymodel):
    ms.write(bands=[(uvh5.FREQUENCIES, [ms.XX, ms.YY, ms.XY, ms.YX])])
    before = ms.contents("obs.ms")
    summary = skymodel("divide", "obs.ms", write_model())
    want = ms.read("obs.ms", "DATA") / model_of(random_uvw(24)) * HANDS
    assert distance(ms.read("obs.ms", "RATIO_DATA"), want) < 1e-5
    assert before.items() <= ms.contents("obs.ms").items()
    assert summary["warning_codes"] == ["zero-model"]
    assert f"{24 * 6 * 2} unflagged samples" in summary["warnings"][0]


def test_dividing_does_not_undo_a_subtraction(skymodel):
    uvh5.write()
    for verb in ("subtract", "divide"):
        skymodel(verb, "vis.h5", write_model(), "--in-place")
    assert "already subtracted" in skymodel.refusal("subtract", "vis.h5", "model.cc")


def test_a_given_scale_is_recorded(skymodel):
    uvh5.write()
    data, model = arrays("vis.h5")[0], model_of(random_uvw(40))
    skymodel("subtract", "vis.h5", write_model(), "--model-scale=-0.25", "--verify")
    assert distance(arrays("vis.residual.h5")[0], data + 0.25 * model) < 1e-5
    assert "--model-scale -0.25" in skymodel.refusal("add", "vis.residual.h5", "model.cc")
    for wrong in ("nan", "1e99", "twice"):
        skymodel.refusal("predict", "vis.h5", "model.cc", "--model-scale", wrong, status=2)


def test_a_fitted_scale_is_that_of_least_squares_and_can_be_added_back(skymodel):
    model = model_of(random_uvw(40))
    data, weights = (1.7 * model + noise((40, 6, 2))).astype("c8"), abs(noise((40, 6, 2)))
    uvh5.write(data=data, weights=weights)
    want = np.sum(weights * data * model.conj()).real / np.sum(weights * abs(model) ** 2)
    words = ["subtract", "vis.h5", write_model(), "--model-scale=fit", "--in-place"]
    summary = skymodel(*words)
    assert (summary["scale_applied"], summary["model_scale"]) == pytest.approx((want, 1), 1e-5)
    assert distance(arrays("vis.h5")[0], data - want * model) < 1e-5
    assert skymodel(*words, "--skip-done")["skipped"]
    skymodel.refusal("add", *words[1:], status=2)
    skymodel("add", "vis.h5", "model.cc", "--model-scale", summary["scale_applied"])
    assert distance(arrays("vis.sum.h5")[0], data) < 1e-6


@pytest.fixture
def column(skymodel):
    ms.write(bands=ms.RAGGED)
    values = [it[::-1] + 3 for it in ms.cells("obs.ms", "DATA")]
    ms.add_column("obs.ms", "OTHER", values)
    return values


@pytest.mark.parametrize(
    ("verb", "output", "how"),
    [("subtract", "RESIDUAL", np.subtract), ("add", "SUM", np.add), ("divide", "RATIO", np.divide)],
)
def test_a_column_is_the_model(skymodel, column, verb, output, how):
    skymodel(verb, "obs.ms", "--model-column=OTHER", "--model-scale=2", "--window=0,2")
    for row, (data, got) in enumerate(
        zip(ms.cells("obs.ms", "DATA"), ms.cells("obs.ms", f"{output}_DATA"), strict=True)
    ):
        assert np.allclose(got, data if row % 3 == 1 else how(data, 2 * column[row]), atol=1e-6)


def test_the_history_knows_a_column_by_its_name_and_contents(skymodel, column):
    words = ["subtract", "obs.ms", "--model-column=OTHER", "--in-place"]
    skymodel(*words)
    assert "already subtracted" in skymodel.refusal(*words)
    assert skymodel(*words, "--skip-done")["skipped"]
    with ms.table("obs.ms", write=True) as it:
        it.putcell("OTHER", 0, column[0] * 2)
    assert "subtracted-before" in skymodel(*words, "--skip-done")["warning_codes"]


def test_adding_a_column_that_has_changed_gets_a_warning(skymodel, column):
    skymodel("subtract", "obs.ms", "--model-column=OTHER", "--in-place")
    with ms.table("obs.ms", write=True) as it:
        it.putcell("OTHER", 0, column[0] * 2)
    assert skymodel("add", "obs.ms", "--model-column=OTHER")["warning_codes"] == ["not-undone"]


def test_the_default_output_never_replaces_the_model(skymodel, column):
    ms.add_column("obs.ms", "RESIDUAL_DATA", column)
    words = ["subtract", "obs.ms", "--model-column=RESIDUAL_DATA", "--force"]
    assert "would overwrite" in skymodel.refusal(*words, status=2)


def test_the_rounding_of_other_correlations_is_no_model(skymodel):
    ms.write(bands=[(uvh5.FREQUENCIES, [ms.XX, ms.YY, ms.XY, ms.YX])])
    data = ms.read("obs.ms", "DATA")
    ms.add_column("obs.ms", "OTHER", list(np.ones_like(data) * np.float32([2, 2, 1e-7, 1e-4])))
    skymodel("divide", "obs.ms", "--model-column=OTHER")
    assert np.allclose(ms.read("obs.ms", "RATIO_DATA"), data * [0.5, 0.5, 0, 1e4])


def test_a_scale_is_fitted_to_a_column(skymodel, column):
    ms.add_column("obs.ms", "CORRECTED_DATA", [0.5 * it for it in column])
    summary = skymodel(
        "subtract", "obs.ms", "--model-column=OTHER", "--model-scale=fit", "--report=a.html"
    )
    assert (summary["scale_applied"], summary["rms_after"]) == (0.5, 0)


def test_nan_in_a_column_is_refused_unless_it_is_flagged(skymodel, column):
    with ms.table("obs.ms", write=True) as it:
        it.putcell("OTHER", 4, column[4] * np.nan)
    assert "row 4" in skymodel.refusal("subtract", "obs.ms", "--model-column=OTHER")
    with ms.table("obs.ms", write=True) as it:
        it.putcell("FLAG_ROW", 4, True)
    skymodel("subtract", "obs.ms", "--model-column=OTHER")
    assert np.array_equal(ms.cells("obs.ms", "RESIDUAL_DATA")[4], ms.cells("obs.ms", "DATA")[4])


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["obs.ms", "--model-column=MODEL"], 1, "are DATA, OTHER"),
        (["obs.ms", "--model-column=DATA"], 1, "holds the data"),
        (["obs.ms", "model.cc", "--model-column=OTHER"], 2, "not both"),
        (["obs.ms", "--model-column=OTHER", "--beam=airy"], 2, "leave out a beam"),
        (["obs.ms", "--model-column=OTHER", "--output-column=OTHER"], 2, "would overwrite"),
        (["vis.h5", "--model-column=OTHER"], 2, "only for Measurement Sets"),
        (["obs.ms"], 2, "MODEL"),
    ],
)
def test_refusals(skymodel, column, words, status, cause):
    uvh5.write()
    write_model()
    assert cause in skymodel.refusal("subtract", *words, status=status)
