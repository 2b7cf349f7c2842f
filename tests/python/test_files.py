"""The Python package on files and on pyuvdata's objects."""

import os
from pathlib import Path

import numpy as np
import pytest
import skymodel as sm
from fits import CELL, write_image
from uvh5 import FREQUENCIES, SOURCES, assert_close, model_of, random_uvw, read, write, write_model

pytestmark = pytest.mark.usefixtures("skymodel")


def test_a_file_gets_the_commands_result_and_warnings(skymodel):
    with pytest.warns(UserWarning, match="residual"):
        summary = sm.subtract(write(), write_model(), verify_rows=4)
    assert summary.output == Path("vis.residual.h5")
    assert_close(read("vis.h5") - read(summary.output), model_of(random_uvw(40)))
    printed = skymodel("subtract", "vis.h5", "model.cc", "--force")
    for key in ("rows", "flux", "rms_before", "rms_after", "warnings", "pol_convention"):
        assert getattr(summary, key) == printed[key]


def test_options_and_selectors_are_passed_on():
    sm.predict(write(), [write_model()], output="a.h5", selectors={"exclude_brightest": 1})
    assert_close(read("a.h5"), model_of(random_uvw(40), sources=SOURCES[1:]))
    sm.add("a.h5", "model.cc", in_place=True, selectors={"brightest": 1}, pol_convention="sum")
    assert_close(read("a.h5"), model_of(random_uvw(40), sources=[(1, 0.01, -0.02), SOURCES[1]]))


def test_failures_raise_and_leave_no_output():
    def cancel(done, total):
        raise KeyboardInterrupt

    with pytest.raises(FileNotFoundError):
        sm.subtract(write(), "missing.cc")
    with pytest.raises(KeyboardInterrupt):
        sm.subtract("vis.h5", write_model(), progress=cancel)
    Path("bad.cc").write_text("1 2 three\n")
    with pytest.raises(ValueError, match="three"):
        sm.subtract("vis.h5", "bad.cc")
    assert sorted(os.listdir()) == ["bad.cc", "model.cc", "vis.h5"]


def test_models_from_files_are_plain_data():
    pixels = np.zeros((3, 4))
    pixels[2, 0] = 3
    model = sm.read_model(write_model(), write_image("m.fits", pixels))
    assert sorted(np.concatenate([np.ravel(part.flux) for part in model])) == [0.5, 2, 3]
    got = sm.Predictor(model, sm.Observation(FREQUENCIES, phase_centre=(1, 0.5)))
    want = model_of(random_uvw(40), sources=[*SOURCES, (3, 2 * CELL, CELL)])
    assert_close(got.predict(random_uvw(40)), want)


@pytest.mark.filterwarnings("ignore")
def test_a_uvdata_drops_to_its_noise(real):
    from astropy.utils import iers
    from pyuvdata import UVData

    iers.conf.auto_download = False
    data = UVData.from_file(real / "pairs/3c111_c/vis.uvh5", run_check=False)
    before = data.data_array.copy()
    model = real / "pairs/3c111_c/clean.mod"
    summary = sm.subtract(data, model)
    assert (data.data_array == before).all()
    assert summary.rms_after == pytest.approx(0.028923, rel=1e-4)
    on_disk = sm.subtract(real / "pairs/3c111_c/vis.uvh5", model, output="out.h5").output
    assert_close(summary.output.data_array, read(on_disk).reshape(before.shape))

    with pytest.raises(ValueError, match="already"):
        sm.subtract(summary.output, model)
    Path("named.txt").write_text(
        "name flux deltax[arcsec] deltay[arcsec]\na 1 0 0\nb 2 0 0\nc 4 0 0"
    )
    named = sm.read_model("named.txt")
    assert sm.predict(data, named, selectors={"exclude_name": ("b", "c")}).flux == 1
    assert sm.add(summary.output, sm.read_model(model), in_place=True).output is summary.output
    assert_close(summary.output.data_array, before)
