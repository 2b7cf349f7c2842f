from __future__ import annotations

from collections.abc import Callable
from typing import TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skymodel import _core
from skymodel._arrays import Block, borrow, borrow_uvw, start_of
from skymodel._messages import bad_type, counted
from skymodel._model import packed
from skymodel._observation import Observation, checked
from skymodel._parts import Image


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
    channels: int,
    uvw: ArrayLike,
    data: ArrayLike,
    weights: ArrayLike | None = None,
    flags: ArrayLike | None = None,
    uvw_to_metres: float = 1.0,
    first_channel: int | None = None,
) -> Block:
    samples = borrow(data, "data")
    return Block(
        uvw=borrow_uvw(uvw, uvw_to_metres),
        data=samples,
        flags=None if flags is None else borrow(flags, "flags"),
        uvw_to_metres=uvw_to_metres,
        first_channel=start_of(samples, first_channel, channels),
        weights=None if weights is None else borrow(weights, "weights"),
    )


class Imager:
    """The adjoint of predicting a Stokes I image, on the pixels of `geometry`.

    Each call adds to `pixels`, which is [y, x] in float64, and returns the sum of its weights.
    Divide the pixels by the total of those for Jy/beam.

    Options: device, accuracy, threads, memory and progress.
    Options of a block: weights, flags, uvw_to_metres and first_channel.
    """

    def __init__(
        self, geometry: Image, observation: Observation, **options: Unpack[ImagerOptions]
    ) -> None:
        if not isinstance(geometry, Image):
            raise bad_type("the geometry must be an Image, such as Image.centred(pixels, size)")
        self._progress = options.get("progress")  # _core only borrows it.
        observation = checked(observation)
        self._channels = np.size(observation.frequencies)
        frame = packed(geometry)
        self._shape = frame.images[0][1]
        self._plan = _core.Imager(frame, observation, dict(options))

    def __repr__(self) -> str:
        height, width = self._shape
        return f"<Imager: {width} x {height} pixels, {counted(self._channels, 'channel')}>"

    def add_dirty(
        self,
        uvw: ArrayLike,
        data: ArrayLike,
        pixels: NDArray[np.float64],
        **options: Unpack[SampleOptions],
    ) -> float:
        """Adds the dirty image of a block."""
        block = _block(self._channels, uvw, data, **options)
        return self._plan.add_dirty(block, borrow(pixels, "pixels", writable=True))

    def add_psf(
        self,
        uvw: ArrayLike,
        data: ArrayLike,
        pixels: NDArray[np.float64],
        **options: Unpack[SampleOptions],
    ) -> float:
        """The same, as if the data were those of 1 Jy at the phase centre."""
        block = _block(self._channels, uvw, data, **options)
        return self._plan.add_psf(block, borrow(pixels, "pixels", writable=True))
