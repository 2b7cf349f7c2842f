"""Gains from Python, against products by NumPy."""

import h5parm
import numpy as np
import pytest
import skymodel as sm
from uvh5 import FREQUENCIES, assert_close, model_of, random_uvw, read, write, write_model

ROWS = {"antenna1": [0, 0, 1], "antenna2": [1, 2, 2], "times": [60000.1, 60000.6, 60000.9]}


def predict(gains):
    observed = sm.Observation(
        FREQUENCIES,
        ["xx", "xy", "yx", "yy"],
        phase_centre=(1, 0.5),
        antennas=[sm.Antenna()] * 3,
        jones=[gains],
    )
    model = sm.Components(2.0, l=np.radians(0.01), m=0.0)
    return sm.Predictor(model, observed).predict(random_uvw(3), **ROWS)


@pytest.mark.parametrize("elements", [(), (2,), (2, 2)])
def test_arrays(elements):
    values = np.random.default_rng(0).normal(size=(2, 1, 3, 2, *elements, 2)) @ [1, 1j]
    facets = [sm.Facet((0.99, 0.5)), sm.Facet((1.01, 0.5))]
    got = predict(sm.Gains(values, times=[60000, 60001], facets=facets))
    east = values[[0, 1, 1], :, :, 1].reshape(3, 1, 3, -1)
    if east.shape[-1] < 4:
        east = east[..., [0, 0, 0, -1]] * [1, 0, 0, 1]
    ends = (east[range(3), :, ROWS[it]] for it in ("antenna1", "antenna2"))
    model = model_of(random_uvw(3), sources=[(2, 0.01, 0)]) * [1, 0, 0, 1]
    assert h5parm.distance(got, h5parm.corrupted(model, *ends)) < 1e-5


def test_arrays_that_do_not_fit():
    for shape, text in [((2, 2), "the shape"), ((2, 1, 1, 1), "2 times"), ((1, 1, 2, 1), "2 ante")]:
        with pytest.raises(ValueError, match=text):
            predict(sm.Gains(np.ones(shape)))


def test_an_h5parm(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    amplitude = h5parm.table(freq=FREQUENCIES)
    path = tmp_path / h5parm.write(amplitude000=amplitude)
    sm.predict(write(), write_model(), gains=path, gain_interpolation="linear", write_flags=True)
    want = model_of(random_uvw(40)) * amplitude["val"][:, None] ** 2
    assert_close(read("vis.model.h5"), want, 2e-4)
