"""The keywords of the functions on files."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal, TypedDict

import numpy as np

from skymodel._messages import warn
from skymodel._model import ModelOptions, PathLike
from skymodel._predictor import ComputeOptions
from skymodel._selectors import Selector, listed
from skymodel._units import of_shape


class DataOptions(TypedDict, total=False):
    data_column: str
    field: str | int | Collection[str | int]
    windows: int | Collection[int]
    time_range: str
    skip_autos: bool
    pol_convention: Literal["avg", "sum"]
    x_feed: Literal["north", "east"]
    wait: float
    strict: bool
    allow: str | Collection[str]


class ReaderOptions(DataOptions, total=False):
    memory: int


class FileOptions(DataOptions, ComputeOptions, ModelOptions, total=False):
    output: PathLike
    output_column: str
    force: bool
    again: bool
    in_place: bool
    skip_done: bool
    fill: float
    selectors: Mapping[str, Selector]
    smearing_interval: float | Literal["spacing"]
    horizon: float | Literal["none"]
    verify_rows: int
    explain: bool
    report: PathLike
    model_column: str
    model_scale: float | Literal["fit"]


class PeelOptions(FileOptions, total=False):
    subtract_all: bool
    solve: Literal["phase", "scalar", "diagonal", "full"]
    solve_times: int | str
    solve_channels: int | str
    solve_uv_range: str | tuple[float | str, float | str]
    save_gains: PathLike


def _as_list(given: Any) -> Sequence[Any]:
    return list(given) if np.iterable(given) and not isinstance(given, str) else [given]


def file_keywords(options: Mapping[str, Any]) -> dict[str, Any]:
    """As _core takes them."""
    result = dict(options)
    for name, value in options.items():
        if value is None:
            continue
        if name in ("field", "windows") and not _as_list(value):
            warn("no-effect", f"{name} is an empty list, so it leaves nothing out")
        if name == "selectors":
            result[name] = listed(value)
        elif name == "field":
            result[name] = ",".join(map(str, _as_list(value)))
        elif name == "windows":
            result[name] = _as_list(value)
        elif name == "allow":
            result[name] = value.split(",") if isinstance(value, str) else _as_list(value)
        elif name in ("solve_times", "solve_channels", "solve_uv_range"):
            result[name] = ",".join(map(str, _as_list(value)))
        elif name in ("smearing_interval", "model_scale"):
            result[name] = value if isinstance(value, str) else str(of_shape(value, name))
        elif name == "horizon" and isinstance(value, str) and value == "none":
            result[name] = -90.0
        elif name in ("horizon", "wait", "fill"):
            result[name] = of_shape(value, name)
    return result
