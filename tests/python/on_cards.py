"""Run by test_arrays.py, with the module that has emulated cards."""

import ctypes

import numpy as np
import pytest
import skymodel as sm
from uvh5 import FREQUENCIES, SOURCES, assert_close, model_of, noise, random_uvw

cards = ctypes.CDLL(sm._core.__file__)
cards.card_allocate.restype = ctypes.c_void_p
ctypes.pythonapi.PyCapsule_GetPointer.restype = ctypes.c_void_p
CUDA = 2


class OnCard:
    """What CuPy's and PyTorch's arrays are to other libraries: a DLPack tensor."""

    def __init__(self, values, card):
        self.host, self.card = np.array(values), card
        self.size = ctypes.c_size_t(self.host.nbytes)
        self.address = ctypes.c_void_p(cards.card_allocate(card, self.size))

    def __dlpack_device__(self):
        return CUDA, self.card

    def __dlpack__(self, stream):
        # The values arrive in that stream, as if a kernel were still making them.
        assert (
            cards.card_copy(self.address, self.host.ctypes, self.size, ctypes.c_void_p(stream)) == 0
        )
        capsule = self.host.__dlpack__()
        tensor = ctypes.pythonapi.PyCapsule_GetPointer(ctypes.py_object(capsule), b"dltensor")
        ctypes.c_void_p.from_address(tensor).value = self.address.value
        (ctypes.c_int32 * 2).from_address(tensor + 8)[:] = self.__dlpack_device__()
        return capsule

    def get(self):
        assert cards.card_copy_now(self.host.ctypes, self.address, self.size) == 0
        return self.host


flux, l, m = np.transpose(SOURCES)
model = sm.Components(flux, *np.radians([l, m]))
predictor = sm.Predictor(model, sm.Observation(FREQUENCIES), device="cuda:1")
uvw, values = random_uvw(40), noise((40, 6, 1))

data = OnCard(values, 1)
moved = cards.card_bytes_moved()
predictor.subtract(OnCard(uvw, 1), data)
assert cards.card_bytes_moved() - moved == uvw.nbytes + values.nbytes
assert_close(data.get(), values - model_of(uvw))

with pytest.raises(ValueError, match="on the same device"):
    predictor.subtract(uvw, data)
with pytest.raises(ValueError, match="card"):
    predictor.subtract(OnCard(uvw, 0), OnCard(values, 0))
with pytest.raises(ValueError, match=r"cpu|CPU"):
    sm.Predictor(model, sm.Observation(FREQUENCIES), device="cpu").add(OnCard(uvw, 1), data)
print("checked")
