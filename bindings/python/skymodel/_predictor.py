from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypedDict, TypeVar, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skymodel import _core
from skymodel._arrays import Array, apply, gpu_of, span_of
from skymodel._messages import bad_value, counted
from skymodel._model import Model, packed
from skymodel._observation import Observation, checked
from skymodel._units import numbers

ArrayT = TypeVar("ArrayT", bound=Array)


class ComputeOptions(TypedDict, total=False):
    device: str
    method: str
    accuracy: float
    threads: int
    memory: int
    time_smearing: bool
    bandwidth_smearing: bool
    progress: Callable[[float, float], object] | None


class PlanOptions(ComputeOptions, total=False):
    expected_rows: int
    typical_uvw: ArrayLike | None


class BlockOptions(TypedDict, total=False):
    flags: Array | ArrayLike | None
    intervals: Array | ArrayLike | None
    times: Array | ArrayLike | None
    antenna1: Array | ArrayLike | None
    antenna2: Array | ArrayLike | None
    uvw_to_metres: float
    first_channel: int


def plan_options(options: PlanOptions) -> dict[str, Any]:
    """As _core takes them. It borrows the progress callback, which the caller has to keep."""
    result: dict[str, Any] = dict(options)
    if (given := options.get("typical_uvw")) is not None:
        uvw = np.require(numbers(given, "typical_uvw"), float, "A")
        if uvw.ndim != 2 or uvw.shape[1] != 3:
            raise bad_value(f"typical_uvw has the shape {uvw.shape}; it must be [row, 3]")
        result["typical_uvw"] = span_of(uvw)
    return result


class Predictor:
    """A plan for one model and observation, to be applied to any number of blocks.

    `uvw` is [row, 3] and `data` is [row, channel, correlation], with any strides, on the host or
    on a GPU. Threads may share a predictor.

    Options: device, method, accuracy, threads, memory, progress, time_smearing,
    bandwidth_smearing, expected_rows and typical_uvw.
    Options of a block: flags, intervals, times, antenna1, antenna2, uvw_to_metres and
    first_channel.
    """

    def __init__(
        self, model: Model, observation: Observation, **options: Unpack[PlanOptions]
    ) -> None:
        self._progress = options.get("progress")
        observation = checked(observation)
        self._jones = observation.jones  # The plan borrows them.
        self._channels = np.size(observation.frequencies)
        self._correlations = len(observation.correlations)
        self._plan = _core.Predictor(packed(model), observation, plan_options(options))
        self._plan.warn()

    def __repr__(self) -> str:
        return f"<Predictor: {counted(self._channels, 'channel')}, {self.method} on {self.device}>"

    @property
    def device(self) -> str:
        """Where the plan runs: "cpu", or "cuda:" and the GPUs."""
        return self._plan.device()

    @property
    def method(self) -> str:
        """The one that takes the most terms."""
        return self._plan.method()

    def set_model(self, model: Model) -> None:
        """Plans for another model. If that fails, the old one stays."""
        self._plan.set_model(packed(model))
        self._plan.warn()

    def explain(self) -> list[str]:
        """The steps of the plan: which method takes what. Their wording may change."""
        return self._plan.explain()

    @overload
    def predict(
        self, uvw: ArrayLike, data: None = None, **options: Unpack[BlockOptions]
    ) -> NDArray[np.complex128]: ...
    @overload
    def predict(
        self, uvw: Array | ArrayLike, data: ArrayT, **options: Unpack[BlockOptions]
    ) -> ArrayT: ...
    def predict(self, uvw: Any, data: Any = None, **options: Unpack[BlockOptions]) -> Any:
        """Sets `data`, or a new array, to the model, and returns it."""
        if data is None:
            if gpu_of(uvw) is not None:
                raise bad_value("uvw is on a GPU; give an array there for the data")
            channels = max(self._channels - (options.get("first_channel") or 0), 0)
            data = np.zeros((len(uvw), channels, self._correlations), complex)
        apply(self._plan.predict, self._channels, uvw, data, **options)
        return data

    def subtract(
        self, uvw: Array | ArrayLike, data: Array, **options: Unpack[BlockOptions]
    ) -> None:
        """data -= model"""
        apply(self._plan.subtract, self._channels, uvw, data, **options)

    def add(self, uvw: Array | ArrayLike, data: Array, **options: Unpack[BlockOptions]) -> None:
        """data += model"""
        apply(self._plan.add, self._channels, uvw, data, **options)
