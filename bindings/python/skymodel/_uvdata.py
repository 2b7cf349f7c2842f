"""pyuvdata's objects, without importing it."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol, TypeAlias, runtime_checkable

import numpy as np

from skymodel import _core
from skymodel._arrays import span_of
from skymodel._messages import bad_type, bad_value
from skymodel._pieces import PackedPiece

# The verb, the model's files and its other parts, the call as text, and the options.
Job: TypeAlias = tuple[str, list[Path], list[PackedPiece], str, dict[str, Any]]
# The fields of a Summary, and what writes any report, given a title, a summary and warnings.
Outcome: TypeAlias = tuple[dict[str, Any], Callable[[str, str, list[str]], None] | None]


@runtime_checkable
class UVData(Protocol):
    data_array: Any
    flag_array: Any
    nsample_array: Any
    history: str

    def copy(self, *, metadata_only: bool) -> Any: ...
    def initialize_uvh5_file(self, filename: str) -> None: ...


def _check(uvdata: Any, options: dict[str, Any]) -> None:
    if not isinstance(uvdata, UVData):
        raise bad_type(f"visibilities are a path or a UVData, not {type(uvdata).__name__}")
    writes_a_file = options.get("report") or options.get("save_gains")
    for name in (
        "output",
        "force",
        "data_column",
        "output_column",
        "skip_done",
        "fill",
        "model_column",
    ):
        if options.get(name) and not (name == "force" and writes_a_file):
            raise bad_value(f"{name} is for files; the result for a UVData is the summary's output")


def _samples(uvdata: Any, name: str) -> Any:
    array, shape = getattr(uvdata, name), (uvdata.Nblts, uvdata.Nfreqs, uvdata.Npols)
    if array is None:
        raise bad_value(f"the UVData has no {name}; read it with its data")
    if array.shape != shape:
        raise bad_value(f"{name} is {array.shape}, but Nblts, Nfreqs and Npols are {shape}")
    return array


def apply(uvdata: UVData, job: Job) -> Outcome:
    """A failure changes nothing."""
    options = job[-1]
    _check(uvdata, options)
    in_place, explain = options.get("in_place"), options.get("explain")
    samples = _samples(uvdata, "data_array")
    data = np.array(samples, np.result_type(samples, np.complex64), order="C")
    flags = np.array(_samples(uvdata, "flag_array"), bool, order="C")
    weights = np.array(_samples(uvdata, "nsample_array"), np.float32, order="C")

    def restore() -> None:
        np.copyto(data, samples)
        flags[...], weights[...] = uvdata.flag_array, uvdata.nsample_array

    result = uvdata if in_place else uvdata.copy(metadata_only=True)
    with tempfile.TemporaryDirectory() as folder:
        header = Path(folder, "header.uvh5")
        uvdata.initialize_uvh5_file(str(header))
        parts = header, span_of(data), span_of(flags), span_of(weights), restore
        (fields, write_report), history = _core.apply_to_uvdata(parts, job)
    if explain:
        return fields | {"output": None}, None

    result.data_array = data
    if job[0] == "divide":
        result.flag_array, result.nsample_array = flags, weights
    elif not in_place:
        result.flag_array = uvdata.flag_array.copy()
        result.nsample_array = uvdata.nsample_array.copy()
    result.history = "\n".join([uvdata.history.removesuffix("\n"), *history, ""])
    return fields | {"output": result}, write_report
