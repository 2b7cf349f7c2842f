import warnings
from collections.abc import Callable
from typing import Any, TypedDict, TypeVar, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skymodel import _core
from skymodel._arrays import Array, apply, gpu_of, numbers, span_of
from skymodel._model import Model, packed
from skymodel._observation import Observation, checked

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
            raise ValueError(f"typical_uvw has the shape {uvw.shape}; it must be [row, 3]")
        result["typical_uvw"] = span_of(uvw)
    return result


class Predictor:
    """A plan for one model and observation, to be applied to any number of blocks.

    `uvw` is [row, 3] and `data` is [row, channel, correlation], with any strides, on the host or
    on a GPU. Threads may share a predictor.
    """

    def __init__(
        self, model: Model, observation: Observation, **options: Unpack[PlanOptions]
    ) -> None:
        self._progress = options.get("progress")
        observation = checked(observation)
        self._axes = np.size(observation.frequencies), len(observation.correlations)
        self._plan = _core.Predictor(packed(model), observation, plan_options(options))
        self._warn()

    def _warn(self) -> None:
        for warning in self._plan.warnings():
            warnings.warn(warning, stacklevel=3)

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
        self._warn()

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
                raise ValueError("uvw is on a GPU; give an array there for the data")
            channels, correlations = self._axes
            channels = max(channels - options.get("first_channel", 0), 0)
            data = np.zeros((len(uvw), channels, correlations), complex)
        apply(self._plan.predict, uvw, data, **options)
        return data

    def subtract(
        self, uvw: Array | ArrayLike, data: Array, **options: Unpack[BlockOptions]
    ) -> None:
        """data -= model"""
        apply(self._plan.subtract, uvw, data, **options)

    def add(self, uvw: Array | ArrayLike, data: Array, **options: Unpack[BlockOptions]) -> None:
        """data += model"""
        apply(self._plan.add, uvw, data, **options)
