"""Run by test_arrays.py, with the module that has emulated GPUs."""

import ctypes

import numpy as np
import pytest
import skymodel as sm
from pyuvdata import UVData

gpus = ctypes.CDLL(sm._core.__file__)
gpus.gpus_become_large()
model = sm.read_model("model.cc")
uvdata = UVData.from_file("vis.h5", file_type="uvh5")


def crash_once_some_is_subtracted(done, total):
    if done > 0.01 * total:
        gpus.gpus_crash()


with pytest.warns(match="starts again on the CPU"):
    summary = sm.subtract(
        uvdata, model, method="direct", memory=200 << 10, progress=crash_once_some_is_subtracted
    )
assert summary.device == "cpu"
assert np.abs(summary.output.data_array).max() < 1e-4 * np.abs(uvdata.data_array).max()
print("checked")
