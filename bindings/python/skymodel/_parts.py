"""The parts of a model. They are plain data, to be pickled, or edited by dataclasses.replace."""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, InitVar, dataclass, replace
from typing import Any, Literal, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skymodel import _core
from skymodel._arrays import Span, span_of
from skymodel._messages import bad_type, bad_value, counted
from skymodel._units import FLUX, Frame, SkyCoord, direction_of, numbers, of_shape

Index: TypeAlias = SupportsIndex | slice | ArrayLike
STOKES = ("flux", "q", "u", "v")


@dataclass(frozen=True, eq=False, repr=False)
class Components:
    """Components of one kind. Each number is an array with a value for each, or one for all.

    `l` and `m` are direction cosines east and north of (`ra`, `dec`), or else of the phase centre.
    `position` is a SkyCoord, in place of `ra`, `dec` and `frame`. `major` and `minor` are full
    widths, and a shape without `minor` is round. `terms` is a list of the spectrum's coefficients,
    so [-0.7] is a power law. `names` and `patches` are for selectors.

    `polarised_terms` are three such lists, which give Q, U and V spectra of their own. With the law
    "list", each term is the flux at one of `frequencies`. A shapelet has `shapelet_terms`, as rows
    of (n1, n2, value). All the components share those and the frequencies.

    It has a length, and is indexed as an array is.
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
    frame: Frame = "j2000"
    shape: Literal["point", "gaussian", "disk", "sphere", "ring", "shapelet"] = "point"
    major: ArrayLike = 0.0
    minor: ArrayLike | None = None
    position_angle: ArrayLike = 0.0
    absolute_shape: bool = False
    law: Literal["logarithmic", "polynomial", "list"] = "logarithmic"
    terms: Sequence[ArrayLike] = ()
    reference_frequency: ArrayLike = 0.0
    parameter: Literal["i", "q", "u", "v"] = "i"
    rotation_measure: ArrayLike = 0.0
    band_start: ArrayLike = 0.0
    band_end: ArrayLike = math.inf
    names: Sequence[str] = ()
    patches: Sequence[str] = ()
    projected_shape: bool = False
    shapelet_terms: ArrayLike = ()
    polarised_terms: Sequence[Sequence[ArrayLike]] | None = None
    frequencies: ArrayLike = ()
    interpolation: Literal["power_law", "linear", "nearest", "spline", "none"] = "power_law"
    position: InitVar[SkyCoord | None] = None

    def __post_init__(self, position: SkyCoord | None) -> None:
        _take_position(self, position)

    def __len__(self) -> int:
        return np.size(plain(self).flux)

    def __getitem__(self, index: "Index") -> "Components":
        whole = plain(self)
        return take(whole, rows_at(index, np.size(whole.flux)))

    def __iter__(self) -> "Iterator[Components]":
        whole = plain(self)
        return (take(whole, row) for row in range(np.size(whole.flux)))

    def __array__(self, dtype: object = None, copy: object = None) -> "NDArray[np.object_]":
        # Without this, an array of models would unpack each as a sequence, without end.
        whole = np.empty((), object)
        whole[()] = self
        return whole

    def __repr__(self) -> str:
        try:
            flux = np.asarray(plain(self).flux)
        except (TypeError, ValueError) as error:
            return f"<Components, invalid: {error}>"
        return f"<Components: {counted(flux.size, self.shape)}, {flux.sum():.6g} Jy>"


@dataclass(frozen=True, eq=False, repr=False)
class Image:
    """Points on a grid, in Jy. Pixel [y, x] is at (l, m) + x step_x + y step_y.

    An array is [y, x], or [power, y, x] for the coefficients of 1, t, t^2 and so on, where
    t = (frequency - reference_frequency) / frequency_scale. `position` is a SkyCoord, in place of
    the `ra`, `dec` and `frame` that l and m are measured from.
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
    frame: Frame = "j2000"
    reference_frequency: float = 0.0
    frequency_scale: float = 0.0
    band_start: float = 0.0
    band_end: float = math.inf
    position: InitVar[SkyCoord | None] = None

    def __post_init__(self, position: SkyCoord | None) -> None:
        _take_position(self, position)

    @classmethod
    def centred(cls, flux: "ArrayLike", pixel_size: float) -> "Image":
        """As in FITS: x runs west and y north, and the phase centre is at [ny // 2, nx // 2]."""
        height, width = _planes(flux, "flux").shape[1:]
        size = of_shape(pixel_size, "pixel_size")
        l, m = width // 2 * size, -(height // 2) * size
        return cls(flux, l=l, m=m, step_x=(-size, 0.0), step_y=(0.0, size))

    def __repr__(self) -> str:
        try:
            planes = _planes(self.flux, "flux")
        except (TypeError, ValueError) as error:
            return f"<Image, invalid: {error}>"
        _, height, width = planes.shape
        return f"<Image: {width} x {height} pixels, {planes[:1].sum(dtype=float):.6g} Jy>"


def _take_position(part: Components | Image, position: SkyCoord | None) -> None:
    if position is None:
        return
    ra, dec, frame = direction_of(position, "position")
    if part.ra is not None or part.dec is not None:
        raise bad_value("give either position, or ra and dec; to replace those, set them to None")
    if part.frame not in ("j2000", frame):
        raise bad_value(f"frame is {part.frame!r}, but position is in {frame}; leave frame out")
    vars(part).update(ra=ra, dec=dec, frame=frame)


def _require_whole_origin(part: Components | Image) -> None:
    if (part.ra is None) != (part.dec is None):
        raise bad_value("give both ra and dec, or neither")


def _all_terms(part: Components) -> list[ArrayLike]:
    return [term for terms in (part.terms, *(part.polarised_terms or ())) for term in terms]


def _changed_terms(
    part: Components, change: Callable[[Any], Any], holder: type = list
) -> dict[str, Any]:
    """The fields that hold terms. They are changed in the order of _all_terms()."""
    terms = holder(map(change, part.terms))
    others = part.polarised_terms and holder(holder(map(change, it)) for it in part.polarised_terms)
    return {"terms": terms, "polarised_terms": others}


def plain(part: Components) -> Components:
    """Checked, and without units. Each array is flat or 0-d, and `flux` has a value for each."""
    _require_whole_origin(part)
    if not isinstance(part.terms, list | tuple):
        raise bad_type("terms must be a list, such as [spectral_indices]")
    if part.polarised_terms is not None and len(part.polarised_terms) != 3:
        raise bad_value("polarised_terms must be three lists, for Q, U and V")
    given = {name: getattr(part, name) for name in _core.COLUMNS}
    columns = {
        name: numbers(values, name)
        for name, values in given.items()
        if values is not None or name not in ("minor", "ra", "dec")
    }
    units = () if part.law == "logarithmic" else FLUX
    terms = [f"terms[{index}]" for index in range(len(_all_terms(part)))]
    for name, term in zip(terms, _all_terms(part), strict=True):
        columns[name] = numbers(term, name, units=units)
    shapes = {name: column.shape for name, column in columns.items() if column.ndim > 0}
    if len(set(shapes.values())) > 1:
        raise bad_value(f"the components' arrays must have one shape, but they have {shapes}")
    fields: dict[str, Any] = columns | {name: columns[name].reshape(-1) for name in shapes}
    count = math.prod(next(iter(shapes.values()), ()))
    if "flux" not in shapes:
        fields["flux"] = np.full(count, fields["flux"])
    for name, labels in (("names", part.names), ("patches", part.patches)):
        if isinstance(labels, str) or len(labels) not in (0, count):
            raise bad_value(f"{name} must be a list with one for each of {count} components")
        fields[name] = labels if isinstance(labels, list | tuple) else list(labels)
    fields |= _changed_terms(part, lambda _: fields.pop(terms.pop(0)))
    fields["frequencies"] = numbers(part.frequencies, "frequencies").tolist()
    fields["shapelet_terms"] = numbers(part.shapelet_terms, "shapelet_terms").tolist()
    return replace(part, **fields)


def rows_at(index: Index, count: int) -> int | NDArray[np.intp]:
    """The rows that an index, a slice, a mask or a list of indices means."""
    if isinstance(index, int | np.integer):
        if not -count <= index < count:
            raise IndexError(f"the index is {index}, but there are {count} components")
        return operator.index(index) % count
    if isinstance(index, str):
        raise bad_type(f"{index!r} is not an index; choose by name with SkyModel.select()")
    rows: NDArray[np.intp] = np.arange(count)[index]  # type: ignore[index]
    return rows.reshape(-1)


def take(whole: Components, rows: int | NDArray[np.intp]) -> Components:
    """Of what plain() returns."""

    def of(column: Any) -> Any:
        return column[rows] if np.ndim(column) > 0 else column

    fields = {name: of(getattr(whole, name)) for name in _core.COLUMNS}
    for name, labels in (("names", whole.names), ("patches", whole.patches)):
        fields[name] = [labels[row] for row in np.ravel(rows)] if labels else ()
    return replace(whole, **_changed_terms(whole, of), **fields)


def packed_components(part: Components) -> tuple[Components, Span]:
    """With a table that has a row for each."""
    part = plain(part)
    columns = {name: getattr(part, name) for name in _core.COLUMNS}
    if part.minor is None:
        columns["minor"] = part.major
    if part.ra is None:
        columns["ra"] = columns["dec"] = 0.0
    if part.shape == "point" and (columns["major"].any() or columns["minor"].any()):
        raise bad_value("a point has no width; give a shape, such as 'gaussian'")
    table = np.empty((len(columns) + len(_all_terms(part)), np.size(part.flux)))
    for row, column in zip(table, [*columns.values(), *_all_terms(part)], strict=True):
        row[:] = column
    return part, span_of(table.T)


def _planes(pixels: ArrayLike, name: str) -> NDArray[Any]:
    array = numbers(pixels, name)
    if array.ndim not in (2, 3):
        raise bad_value(f"{name} has the shape {array.shape}; it must be [y, x] or [power, y, x]")
    return array if array.ndim == 3 else array[np.newaxis]


def _plain_geometry(image: Image) -> Image:
    _require_whole_origin(image)
    fields = {name: of_shape(getattr(image, name), name, (2,)) for name in ("step_x", "step_y")}
    for name in "l m ra dec reference_frequency frequency_scale band_start band_end".split():  # noqa: SIM905
        if (value := getattr(image, name)) is not None:
            fields[name] = of_shape(value, name)
    return replace(image, **fields)


def packed_image(image: Image) -> tuple[Image, tuple[int, ...], list[list[Span]]]:
    """With its shape, and dense planes for each Stokes parameter."""
    shape = _planes(image.flux, "flux").shape[1:]
    parameters = []
    for name in STOKES:
        pixels = getattr(image, name)
        planes = np.empty((0, *shape)) if pixels is None else _planes(pixels, name)
        if planes.shape[1:] != shape:
            raise bad_value(f"the image's flux has {shape} pixels, but {name} {planes.shape[1:]}")
        parameters.append([span_of(np.asarray(plane, np.float32).ravel()) for plane in planes])
    return _plain_geometry(image), shape, parameters


def _with_arrays(
    part: Components | Image, change: Callable[[NDArray[Any]], NDArray[Any]]
) -> Components | Image:
    fields: dict[str, Any]
    if isinstance(part, Image):
        part, names = _plain_geometry(part), list(STOKES)
        fields = {"step_x": tuple(part.step_x), "step_y": tuple(part.step_y)}
    else:
        part, names = plain(part), _core.COLUMNS
        fields = {"names": list(part.names), "patches": list(part.patches)}
        fields |= _changed_terms(part, lambda it: change(np.asarray(it)), tuple)
    for name in names:
        if (values := getattr(part, name)) is not None:
            fields[name] = change(numbers(values, name))
    return replace(part, **fields)


def copied(part: Components | Image) -> Components | Image:
    """Without units. Pixels are used in single precision, and so are kept in it."""
    return _with_arrays(part, lambda it: np.array(it, "f4" if isinstance(part, Image) else None))


def read_only(part: Components | Image) -> Components | Image:
    return _with_arrays(part, lambda it: np.broadcast_to(it, it.shape))
