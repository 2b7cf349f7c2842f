"""Run by test_arrays.py, with the module that has emulated GPUs."""

import ctypes

import numpy as np
import pytest
import skymodel as sm
from uvh5 import FREQUENCIES, SOURCES, assert_close, model_of, noise, random_uvw

gpus = ctypes.CDLL(sm._core.__file__)
gpus.gpu_allocate.restype = ctypes.c_void_p
ctypes.pythonapi.PyCapsule_GetPointer.restype = ctypes.c_void_p
CUDA = 2


class OnGpu:
    """What CuPy's and PyTorch's arrays are to other libraries: a DLPack tensor."""

    def __init__(self, values, gpu):
        self.host, self.gpu = np.array(values), gpu
        self.size = ctypes.c_size_t(self.host.nbytes)
        self.address = ctypes.c_void_p(gpus.gpu_allocate(gpu, self.size))

    def __dlpack_device__(self):
        return CUDA, self.gpu

    def __dlpack__(self, stream):
        # The values arrive in that stream, as if a kernel were still making them.
        assert (
            gpus.gpu_copy(self.address, self.host.ctypes, self.size, ctypes.c_void_p(stream)) == 0
        )
        capsule = self.host.__dlpack__()
        tensor = ctypes.pythonapi.PyCapsule_GetPointer(ctypes.py_object(capsule), b"dltensor")
        ctypes.c_void_p.from_address(tensor).value = self.address.value
        (ctypes.c_int32 * 2).from_address(tensor + 8)[:] = self.__dlpack_device__()
        return capsule

    def get(self):
        assert gpus.gpu_copy_now(self.host.ctypes, self.address, self.size) == 0
        return self.host


flux, l, m = np.transpose(SOURCES)
model = sm.Components(flux, *np.radians([l, m]))
predictor = sm.Predictor(model, sm.Observation(FREQUENCIES), device="cuda:1")
uvw, values = random_uvw(40), noise((40, 6, 1))

data = OnGpu(values, 1)
moved = gpus.gpu_bytes_moved()
predictor.subtract(OnGpu(uvw, 1), data)
assert gpus.gpu_bytes_moved() - moved == uvw.nbytes + values.nbytes
assert_close(data.get(), values - model_of(uvw))

# X of the second antenna points east, so with X of the first it sees U + iV.
antennas = [sm.Antenna(), sm.Antenna(feed_angles=np.radians([90, 180, 0, 0]))]
observation = sm.Observation(FREQUENCIES, ["xx"], antennas=antennas)
turned = sm.Predictor(sm.Components(10, q=3, u=2, v=1), observation, device="cuda:1")
second = np.arange(40, dtype="i4") % 2
turned.predict(OnGpu(uvw, 1), data, antenna1=OnGpu(0 * second, 1), antenna2=OnGpu(second, 1))
assert_close(data.get(), np.where(second, 2 + 1j, 13)[:, None, None])

with pytest.raises(ValueError, match="on the same device"):
    predictor.subtract(uvw, data)
with pytest.raises(ValueError, match="GPU"):
    predictor.subtract(OnGpu(uvw, 0), OnGpu(values, 0))
with pytest.raises(ValueError, match=r"cpu|CPU"):
    sm.Predictor(model, sm.Observation(FREQUENCIES), device="cpu").add(OnGpu(uvw, 1), data)
print("checked")
