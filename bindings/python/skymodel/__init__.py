"""Predicts radio-interferometer visibilities from a sky model, and subtracts them from data.

Angles are in radians, fluxes in Jy, frequencies in Hz and baselines in metres.
"""

import os as _os

from skymodel import _core
from skymodel._files import Summary, add, predict, subtract
from skymodel._imager import Imager
from skymodel._model import Components, Image, Model, read_model
from skymodel._observation import Antenna, Observation
from skymodel._predictor import Predictor

__all__ = [
    "Antenna",
    "Components",
    "Image",
    "Imager",
    "Model",
    "Observation",
    "Predictor",
    "Summary",
    "add",
    "predict",
    "read_model",
    "subtract",
]
__version__: str = _core.VERSION

# Pickles record a class's module, and must outlast any move of it between the private ones.
for _public in (Antenna, Components, Image, Observation, Summary):
    _public.__module__ = __name__

# A child would wait for ever for OpenMP's threads, which a fork does not copy.
_os.register_at_fork(before=_core.end_idle_threads)
