"""`peel`, `divide` and their options, from Python."""

from pathlib import Path

import ms
import numpy as np
import pytest
import skymodel as sm
from h5parm import distance
from pyuvdata import UVData
from uvh5 import model_of, random_uvw, write_model

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture
def uvdata(skymodel):
    words = ["--hours=0.1", "--channels=8", "--correlations=xx,yy,xy,yx"]
    skymodel("simulate", "--output=vis.h5", "--model", write_model(), *words)
    return UVData.from_file("vis.h5", file_type="uvh5")


def test_a_uvdata_is_peeled(uvdata):
    gains = np.exp(1j * np.random.default_rng(1).normal(size=64))
    products = gains[uvdata.ant_1_array] * gains[uvdata.ant_2_array].conj()
    uvdata.data_array *= 2 * products[:, None, None]
    options = {"solve_times": 3, "solve_channels": "64MHz", "solve_uv_range": (10, "20km")}
    model = sm.read_model("model.cc")
    summary = sm.peel(uvdata, model, solve="phase", model_scale=2, save_gains="g.h5", **options)
    assert abs(summary.output.data_array).max() < 1e-3
    assert (summary.peel["cells"], summary.peel["cells_converged"]) == (2, 2)
    assert summary.peel["directions"][0]["flux_found"] == pytest.approx(5)
    assert Path("g.h5").exists()
    with pytest.raises(ValueError, match="only for peel"):
        sm.subtract(uvdata, model, solve="phase")


def test_a_uvdata_is_divided_and_reweighted(uvdata):
    summary = sm.divide(uvdata, "model.cc")
    ratio = summary.output
    assert np.allclose(ratio.data_array, [1, 1, 0, 0], atol=1e-4)
    assert np.allclose(ratio.nsample_array, abs(uvdata.data_array) ** 2, 1e-4)
    assert (ratio.flag_array == [False, False, True, True]).all()
    assert not uvdata.flag_array.any()


def test_a_column_needs_no_model(skymodel):
    model = np.repeat(model_of(random_uvw(24)), 2, 2)
    ms.add_column(ms.write(DATA=3 * model), "MODEL_DATA", model)
    summary = sm.divide("obs.ms", model_column="MODEL_DATA", model_scale="fit")
    assert summary.scale_applied == pytest.approx(3)
    assert distance(ms.read("obs.ms", "RATIO_DATA"), np.ones(model.shape)) < 1e-6
