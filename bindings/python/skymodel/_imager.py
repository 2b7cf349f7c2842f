from collections.abc import Callable
from typing import TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skymodel import _core
from skymodel._arrays import Block, borrow
from skymodel._model import Image, packed
from skymodel._observation import Observation, checked


class ImagerOptions(TypedDict, total=False):
    device: str
    accuracy: float
    threads: int
    memory: int
    progress: Callable[[float, float], object] | None


class SampleOptions(TypedDict, total=False):
    weights: ArrayLike | None
    flags: ArrayLike | None
    uvw_to_metres: float
    first_channel: int


def _block(
    uvw: ArrayLike,
    data: ArrayLike,
    weights: ArrayLike | None = None,
    flags: ArrayLike | None = None,
    uvw_to_metres: float = 1.0,
    first_channel: int = 0,
) -> Block:
    return Block(
        uvw=borrow(uvw, "uvw"),
        data=borrow(data, "data"),
        flags=None if flags is None else borrow(flags, "flags"),
        uvw_to_metres=uvw_to_metres,
        first_channel=first_channel,
        weights=None if weights is None else borrow(weights, "weights"),
    )


class Imager:
    """The adjoint of predicting a Stokes I image, on the pixels of `geometry`.

    Each call adds to `pixels`, which is [y, x] in float64, and returns the sum of its weights.
    Divide the pixels by the total of those for Jy/beam.
    """

    def __init__(
        self, geometry: Image, observation: Observation, **options: Unpack[ImagerOptions]
    ) -> None:
        if not isinstance(geometry, Image):
            raise TypeError("the geometry must be an Image, such as Image.centred(pixels, size)")
        self._progress = options.get("progress")  # _core only borrows it.
        self._plan = _core.Imager(packed(geometry), checked(observation), dict(options))

    def add_dirty(
        self,
        uvw: ArrayLike,
        data: ArrayLike,
        pixels: NDArray[np.float64],
        **options: Unpack[SampleOptions],
    ) -> float:
        block = _block(uvw, data, **options)
        return self._plan.add_dirty(block, borrow(pixels, "pixels", writable=True))

    def add_psf(
        self,
        uvw: ArrayLike,
        data: ArrayLike,
        pixels: NDArray[np.float64],
        **options: Unpack[SampleOptions],
    ) -> float:
        """The same, as if the data were those of 1 Jy at the phase centre."""
        block = _block(uvw, data, **options)
        return self._plan.add_psf(block, borrow(pixels, "pixels", writable=True))
