"""Sky models. They are plain data, so they can be pickled, and edited by dataclasses.replace."""

import math
import os
import warnings
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skymodel import _core
from skymodel._arrays import Span, numbers, span_of

PathLike: TypeAlias = str | os.PathLike[str]
_STOKES = ("flux", "q", "u", "v")


@dataclass(frozen=True, eq=False)
class Components:
    """Components of one kind. Each number is an array with a value for each, or one for all.

    `l` and `m` are direction cosines east and north of (`ra`, `dec`), or else of the phase centre.
    `major` and `minor` are full widths, and a shape without `minor` is round. `terms` is a list of
    the spectrum's coefficients, so [-0.7] is a power law. `names` and `patches` are for selectors.
    """

    flux: ArrayLike
    l: ArrayLike = 0.0
    m: ArrayLike = 0.0
    _: KW_ONLY
    q: ArrayLike = 0.0
    u: ArrayLike = 0.0
    v: ArrayLike = 0.0
    ra: ArrayLike | None = None
    dec: ArrayLike | None = None
    frame: Literal["j2000", "b1950"] = "j2000"
    shape: Literal["point", "gaussian", "disk", "sphere", "ring"] = "point"
    major: ArrayLike = 0.0
    minor: ArrayLike | None = None
    position_angle: ArrayLike = 0.0
    absolute_shape: bool = False
    law: Literal["logarithmic", "polynomial"] = "logarithmic"
    terms: Sequence[ArrayLike] = ()
    reference_frequency: ArrayLike = 0.0
    parameter: Literal["i", "q", "u", "v"] = "i"
    rotation_measure: ArrayLike = 0.0
    band_start: ArrayLike = 0.0
    band_end: ArrayLike = math.inf
    names: Sequence[str] = ()
    patches: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Image:
    """Points on a grid, in Jy. Pixel [y, x] is at (l, m) + x step_x + y step_y.

    An array is [y, x], or [power, y, x] for the coefficients of 1, t, t^2 and so on, where
    t = (frequency - reference_frequency) / frequency_scale.
    """

    flux: ArrayLike
    _: KW_ONLY
    l: float
    m: float
    step_x: tuple[float, float]
    step_y: tuple[float, float]
    q: ArrayLike | None = None
    u: ArrayLike | None = None
    v: ArrayLike | None = None
    ra: float | None = None
    dec: float | None = None
    frame: Literal["j2000", "b1950"] = "j2000"
    reference_frequency: float = 0.0
    frequency_scale: float = 0.0
    band_start: float = 0.0
    band_end: float = math.inf

    @classmethod
    def centred(cls, flux: ArrayLike, pixel_size: float) -> "Image":
        """As in FITS: x runs west and y north, and the phase centre is at [ny // 2, nx // 2]."""
        height, width = _planes(flux, "flux").shape[1:]
        size = float(numbers(pixel_size, "pixel_size"))
        l, m = width // 2 * size, -(height // 2) * size
        return cls(flux, l=l, m=m, step_x=(-size, 0.0), step_y=(0.0, size))


Model: TypeAlias = Components | Image | Sequence[Components | Image]
"""The parts of a list add up."""


class ModelOptions(TypedDict, total=False):
    model_format: str
    cc_version: int
    drop_invalid: bool
    image_steps: bool
    image_order: int


class Packed(NamedTuple):
    """A model as _core takes it."""

    tables: list[tuple[Components, Span]]
    images: list[tuple[Image, tuple[int, ...], list[list[Span]]]]


def _table(part: Components) -> Span:
    if not isinstance(part.terms, list | tuple):
        raise TypeError("terms must be a list, such as [spectral_indices]")
    given = {name: getattr(part, name) for name in _core.COLUMNS}
    given |= {f"terms[{index}]": term for index, term in enumerate(part.terms)}
    if part.minor is None:
        given["minor"] = part.major
    if part.ra is None:
        given["ra"] = given["dec"] = 0.0
    columns = {name: numbers(values, name) for name, values in given.items()}
    if part.shape == "point" and (columns["major"].any() or columns["minor"].any()):
        raise ValueError("a point has no width; give a shape, such as 'gaussian'")
    shapes = {name: column.shape for name, column in columns.items() if column.ndim > 0}
    if len(set(shapes.values())) > 1:
        raise ValueError(f"the components' arrays must have one shape, but they have {shapes}")
    table = np.empty((*next(iter(shapes.values()), ()), len(columns)))
    for index, column in enumerate(columns.values()):
        table[..., index] = column
    table = table.reshape(-1, len(columns))
    for name, labels in (("names", part.names), ("patches", part.patches)):
        if isinstance(labels, str) or len(labels) not in (0, len(table)):
            raise ValueError(f"{name} must be a list with one for each of {len(table)} components")
    return span_of(table)


def _planes(pixels: ArrayLike, name: str) -> NDArray[Any]:
    array = numbers(pixels, name)
    if array.ndim not in (2, 3):
        raise ValueError(f"{name} has the shape {array.shape}; it must be [y, x] or [power, y, x]")
    return array if array.ndim == 3 else array[np.newaxis]


def _packed_image(image: Image) -> tuple[Image, tuple[int, ...], list[list[Span]]]:
    shape = _planes(image.flux, "flux").shape[1:]
    parameters = []
    for name in _STOKES:
        pixels = getattr(image, name)
        planes = np.empty((0, *shape)) if pixels is None else _planes(pixels, name)
        if planes.shape[1:] != shape:
            raise ValueError(f"the image's flux has {shape} pixels, but {name} {planes.shape[1:]}")
        parameters.append([span_of(np.asarray(plane, np.float32).ravel()) for plane in planes])
    for name in ("l", "m", "ra", "dec", "reference_frequency", "frequency_scale"):
        if (value := getattr(image, name)) is not None:
            numbers(value, name)
    return image, shape, parameters


def packed(model: Model) -> Packed:
    result = Packed([], [])
    for part in model if isinstance(model, list | tuple) else [model]:
        if not isinstance(part, Components | Image):
            raise TypeError(f"a model is Components, an Image or a list of them, not {part!r:.80}")
        if (part.ra is None) != (part.dec is None):
            raise ValueError("give both ra and dec, or neither")
        if isinstance(part, Components):
            result.tables.append((part, _table(part)))
        else:
            result.images.append(_packed_image(part))
    return result


def existing(path: PathLike) -> Path:
    """So that a missing file raises FileNotFoundError."""
    os.stat(Path(path))
    return Path(path)


def read_model(
    path: PathLike, *more: PathLike, **options: Unpack[ModelOptions]
) -> list[Components | Image]:
    """Reads any format that the command does. Give the planes of one model image together."""
    paths = [existing(each) for each in (path, *more)]
    tables, images, texts = _core.read_model(paths, dict(options))
    for text in texts:
        warnings.warn(text, stacklevel=2)
    model: list[Components | Image] = []
    for kind, table, term_count in tables:
        columns = np.frombuffer(table).reshape(-1, len(_core.COLUMNS) + term_count).T
        named: dict[str, Any] = dict(zip(_core.COLUMNS, columns, strict=False))
        model.append(Components(terms=list(columns[len(named) :]), **(named | kind)))
    for fields, shape, parameters in images:
        for name, planes in zip(_STOKES, parameters, strict=True):
            if planes:
                fields[name] = np.stack([np.ndarray(shape, np.float32, each) for each in planes])
        fields.setdefault("flux", np.zeros(shape, np.float32))
        model.append(Image(**fields))
    return model
