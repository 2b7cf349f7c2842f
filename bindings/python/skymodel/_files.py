"""The commands, as functions on files and on pyuvdata's objects."""

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, Unpack

from skymodel import _core, _uvdata
from skymodel._model import Components, Image, ModelOptions, PathLike, existing, packed
from skymodel._predictor import ComputeOptions
from skymodel._uvdata import UVData

Part: TypeAlias = PathLike | Components | Image
Selector: TypeAlias = PathLike | float


class FileOptions(ComputeOptions, ModelOptions, total=False):
    output: PathLike
    force: bool
    again: bool
    in_place: bool
    data_column: str
    output_column: str
    field: str | int
    windows: Sequence[int]
    time_range: str
    skip_autos: bool
    selectors: Mapping[str, Selector | list[Selector] | tuple[Selector, ...] | set[Selector]]
    pol_convention: Literal["avg", "sum"]
    verify_rows: int


@dataclass(frozen=True, kw_only=True)
class Summary:
    """What the command's --json gives. `output` is a Path, or a UVData if the input was one."""

    output: Any
    data_column: str | None
    output_column: str | None
    rows: int
    components: int
    terms: float
    flux: float
    components_left_out: int
    flux_left_out: float
    components_below_horizon: int
    device: str
    method: str
    pol_convention: str
    rms_before: float | None
    rms_after: float | None
    model_scale: float | None
    verify_error: float | None
    verify_samples: int
    seconds_total: float
    seconds_compute: float
    warnings: list[str]


def _keywords(options: FileOptions) -> dict[str, Any]:
    """As _core takes them."""
    selectors = [
        (key.removeprefix("exclude_"), str(value), key.startswith("exclude_"))
        for key, values in (options.get("selectors") or {}).items()
        for value in (values if isinstance(values, list | tuple | set) else [values])
    ]
    field = options.get("field")
    return {**options, "selectors": selectors, "field": None if field is None else str(field)}


def _apply(
    verb: str, visibilities: PathLike | UVData, model: Part | Sequence[Part], options: FileOptions
) -> Summary:
    parts: Sequence[Any] = model if isinstance(model, list | tuple) else [model]
    paths = [existing(part) for part in parts if isinstance(part, str | os.PathLike)]
    rest = packed([part for part in parts if not isinstance(part, str | os.PathLike)])
    if not parts:
        raise ValueError("give at least one model")
    if not isinstance(visibilities, str | os.PathLike):
        return Summary(**_uvdata.apply(verb, visibilities, paths, rest, _keywords(options)))
    if len(paths) < len(parts):
        raise TypeError("a file takes its models as files; only a UVData takes them from memory")

    def warn(text: str) -> None:
        warnings.warn(text, stacklevel=4)

    path = existing(visibilities)
    return Summary(**_core.apply_to_file(verb, path, paths, _keywords(options), warn))


def subtract(
    visibilities: PathLike | UVData, model: Part | Sequence[Part], **options: Unpack[FileOptions]
) -> Summary:
    """Writes the data minus the model. The options are those of the command."""
    return _apply("subtract", visibilities, model, options)


def add(
    visibilities: PathLike | UVData, model: Part | Sequence[Part], **options: Unpack[FileOptions]
) -> Summary:
    """Writes the data plus the model. The options are those of the command."""
    return _apply("add", visibilities, model, options)


def predict(
    visibilities: PathLike | UVData, model: Part | Sequence[Part], **options: Unpack[FileOptions]
) -> Summary:
    """Writes the model alone. The options are those of the command."""
    return _apply("predict", visibilities, model, options)
