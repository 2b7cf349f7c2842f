"""Several visibility files in one run."""

import os
from pathlib import Path

import ms
import numpy as np
import pytest
from uvh5 import assert_close, centre, model_of, noise, random_uvw, read, write, write_model


def test_each_gets_its_output_and_the_rms_is_that_of_all(skymodel):
    inputs = [write("a.h5"), ms.write(), write("b.h5", 5 * noise((9, 6, 2)))]
    summary = skymodel("subtract", *inputs, write_model(), write_model("more.cc"))
    before = [read("a.h5"), ms.read("obs.ms", "DATA"), read("b.h5")]
    after = [read("a.residual.h5"), ms.read("obs.ms", "RESIDUAL_DATA"), read("b.residual.h5")]
    for name, old, new, file in zip(inputs, before, after, summary["files"], strict=True):
        assert_close(old - new, 2 * model_of(random_uvw(len(old))))
        assert (file["input"], file["rows"]) == (name, len(old))
        assert file["rms_after"] == pytest.approx(np.sqrt(np.mean(abs(new) ** 2)), 1e-5)
    assert summary["rows"] == 73
    assert summary["rms_before"] == pytest.approx(np.sqrt(np.mean(abs(ms.flat(before)) ** 2)), 1e-5)


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("b.h5 model.cc -o out.h5", 2, "there are 2 visibility files"),
        ("link.h5 model.cc", 1, "a.h5 and link.h5 are one file"),
        ("done.h5 model.cc", 1, "done.residual.h5: this file exists"),
        ("done.h5 done.residual.h5 model.cc --force", 1, "are one file"),
        ("fields.h5 model.cc", 1, "fields.h5: "),
        ("missing.h5 b.h5 model.cc", 1, "missing.h5: "),
        ("b.h5", 1, "does not read as a model"),
    ],
)
def test_a_fault_in_a_later_file_is_found_before_any_is_written(skymodel, words, status, message):
    for name in ("a.h5", "b.h5", "done.h5", "done.residual.h5"):
        write(name)
    write("fields.h5", phase_center_id_array=[0, 1] * 20, **centre(0, "a"), **centre(1, "b"))
    os.symlink("a.h5", "link.h5")
    write_model()
    assert message in skymodel.refusal("subtract", "a.h5", *words.split(), status=status)


def test_a_warning_names_its_file_unless_all_have_it(skymodel):
    inputs = [write("a.h5", vis_units="K str"), write("b.h5")]
    Path("sky.cc").write_text("flux q deltax deltay\n1 0.1 0 0\n")
    warnings = skymodel("predict", *inputs, "sky.cc")["warnings"]
    assert sorted(it.partition(":")[0] for it in warnings) == ["a.h5", "sky.cc"]
