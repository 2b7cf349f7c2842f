"""Predicts radio-interferometer visibilities from a sky model, and subtracts them from data.

Angles are in radians, fluxes in Jy, frequencies in Hz and baselines in metres, unless they are
astropy's quantities. Errors and warnings have a `code`, which the manual lists.
"""

import os as _os

from skymodel import _core
from skymodel._files import add, divide, peel, predict, subtract
from skymodel._imager import Imager
from skymodel._jones import Facet, Gains, JonesRequest, JonesTerm
from skymodel._model import Model, SkyModel, read_model
from skymodel._observation import Antenna, Observation
from skymodel._parts import Components, Image
from skymodel._predictor import Predictor
from skymodel._reader import FileBlock, Reader
from skymodel._summary import Summary

__all__ = [
    "Antenna",
    "Components",
    "Facet",
    "FileBlock",
    "Gains",
    "Image",
    "Imager",
    "JonesRequest",
    "JonesTerm",
    "Model",
    "Observation",
    "Predictor",
    "Reader",
    "SkyModel",
    "Summary",
    "add",
    "divide",
    "peel",
    "predict",
    "read_model",
    "subtract",
]
__version__: str = _core.VERSION

# Pickles record a class's module, and must outlast any move of it between the private ones.
for _public in (Antenna, Components, FileBlock, Image, Observation, Reader, SkyModel, Summary):
    _public.__module__ = __name__
for _of_jones in (Facet, Gains, JonesRequest, JonesTerm):
    _of_jones.__module__ = __name__

# help() would spell out ArrayLike for each field, twice. The classes keep their annotations.
for _record in (Antenna, Components, Facet, FileBlock, Gains, Image, Observation, Summary):
    vars(_record)["__init__"].__annotations__.clear()

# A child would wait for ever for OpenMP's threads, which a fork does not copy.
_os.register_at_fork(before=_core.end_idle_threads)
