"""The keywords that choose data and their beams, and how any of a file's reach _core."""

import os
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal, TypedDict

import numpy as np

from skymodel._messages import warn
from skymodel._selectors import listed
from skymodel._units import SkyCoord, of_shape, one_direction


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


class BeamOptions(TypedDict, total=False):
    beam: str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
    beam_mode: Literal["full", "array-factor", "element"]
    beam_data: str | os.PathLike[str]
    beam_interpolation: Literal["linear", "cubic"]
    beam_flip: Literal["l", "m", "lm"]
    pointing: str | tuple[float, float] | SkyCoord
    feed_rotation: bool


class GainOptions(TypedDict, total=False):
    gains: str | os.PathLike[str]
    gain_interpolation: Literal["nearest", "linear", "linear-wrapped"]
    gain_directions: Literal["names", "nearest"]
    directions: str | Sequence[str]
    write_flags: bool


class ApparentOptions(DataOptions, BeamOptions, total=False):
    horizon: float | Literal["none"]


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
        elif name == "gains":
            result[name] = os.fspath(value) if isinstance(value, os.PathLike) else value
        elif name in ("windows", "directions"):
            result[name] = _as_list(value)
        elif name == "beam":
            result[name] = [str(it) for it in _as_list(value)]
        elif name == "pointing" and not isinstance(value, str):
            ra, dec, _ = one_direction(value, name)
            result[name] = f"{np.degrees(ra) % 360:.15f},{np.degrees(dec):.15f}"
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
