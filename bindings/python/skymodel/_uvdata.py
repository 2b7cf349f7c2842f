"""pyuvdata's objects, without importing it."""

import tempfile
import warnings
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np

from skymodel import _core
from skymodel._arrays import span_of
from skymodel._model import Packed


@runtime_checkable
class UVData(Protocol):
    data_array: Any
    flag_array: Any
    nsample_array: Any
    history: str

    def copy(self, *, metadata_only: bool) -> Any: ...
    def initialize_uvh5_file(self, filename: str) -> None: ...


def _check(verb: str, uvdata: Any, options: dict[str, Any]) -> None:
    if not isinstance(uvdata, UVData):
        raise TypeError(f"visibilities are a path or a UVData, not {type(uvdata).__name__}")
    for name in ("output", "force", "data_column", "output_column"):
        if options.get(name):
            raise ValueError(
                f"{name} is for files; the result for a UVData is the summary's output"
            )
    if verb == "predict" and options.get("in_place"):
        raise ValueError("in_place is refused for predict, which would discard the data")


def _samples(uvdata: Any, name: str) -> Any:
    array, shape = getattr(uvdata, name), (uvdata.Nblts, uvdata.Nfreqs, uvdata.Npols)
    if array is None:
        raise ValueError(f"the UVData has no {name}; read it with its data")
    if array.shape != shape:
        raise ValueError(f"{name} is {array.shape}, but Nblts, Nfreqs and Npols are {shape}")
    return array


def apply(
    verb: str, uvdata: UVData, paths: list[Path], model: Packed, options: dict[str, Any]
) -> dict[str, Any]:
    """Returns the fields of a Summary. A failure changes nothing."""
    _check(verb, uvdata, options)
    in_place = options.get("in_place")
    samples = _samples(uvdata, "data_array")
    data = np.array(samples, np.result_type(samples, np.complex64), order="C")
    flags = np.require(_samples(uvdata, "flag_array"), bool, ["C", "A"])
    weights = np.require(_samples(uvdata, "nsample_array"), np.float32, ["C", "A"])

    def warn(text: str) -> None:
        warnings.warn(text, stacklevel=5)

    result = uvdata if in_place else uvdata.copy(metadata_only=True)
    with tempfile.TemporaryDirectory() as folder:
        header = Path(folder, "header.uvh5")
        uvdata.initialize_uvh5_file(str(header))
        parts = header, span_of(data), span_of(flags), span_of(weights)
        fields, history = _core.apply_to_uvdata(verb, parts, paths, model, options, warn)

    result.data_array = data
    if not in_place:
        result.flag_array = uvdata.flag_array.copy()
        result.nsample_array = uvdata.nsample_array.copy()
    result.history = "\n".join([uvdata.history.removesuffix("\n"), *history, ""])
    return fields | {"output": result}
