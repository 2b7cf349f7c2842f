"""Whole models: reading them, choosing from them and writing them."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence, ValuesView
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias, TypedDict, Unpack

import numpy as np
from numpy.typing import NDArray

from skymodel import _core
from skymodel._arrays import Span
from skymodel._messages import bad_type, coded, counted
from skymodel._parts import (
    STOKES,
    Components,
    Image,
    Index,
    packed_components,
    packed_image,
    plain,
    rows_at,
    take,
)
from skymodel._selectors import Selectors, listed
from skymodel._units import SkyCoord, one_direction

PathLike: TypeAlias = str | os.PathLike[str]
Centre: TypeAlias = SkyCoord | tuple[float, float] | None


class ModelOptions(TypedDict, total=False):
    model_format: str
    cc_version: int
    drop_invalid: bool
    image_steps: bool
    image_order: int
    allow_empty: bool


class SkyModel:
    """The sum of any files, Components, Images and other models, as one sequence of components.

    It has a length, and is indexed as an array is, which gives another SkyModel. Components of one
    kind stay together, so their order need not be the file's. An image's pixels come last, as
    points. `parts` holds the Components and Images. The options are those of `read_model`.
    """

    def __init__(self, *models: Sources, **options: Unpack[ModelOptions]) -> None:
        paths, parts = paths_and_parts(models)
        if options and not paths:
            raise bad_type(f"{min(options)} is an option for files, and there are none")
        read = read_model(*paths, **options) if paths else []
        self.parts = [plain(it) if isinstance(it, Components) else it for it in read + parts]

    def _images(self) -> Packed:
        return packed([it for it in self.parts if isinstance(it, Image)])

    def _tables(self) -> list[Components]:
        points = _unpacked(*_core.points_of(self._images()))
        return [plain(it) for it in self.parts + points if isinstance(it, Components)]

    @property
    def flux(self) -> NDArray[np.float64]:
        """Each component's Stokes I, at its reference frequency."""
        return np.concatenate([np.empty(0), *(it.flux for it in self._tables())])

    @property
    def names(self) -> list[str]:
        """Each component's name, or an empty string."""
        return [name for it in self._tables() for name in it.names or [""] * len(it)]

    def by_patch(self) -> dict[str, SkyModel]:
        """As for the selector, a component in no patch is its own, under its name or under ''."""
        patches: dict[str, SkyModel] = defaultdict(SkyModel)
        for part in self.parts:
            if isinstance(part, Image):
                patches[""].parts.append(part)
                continue
            part, blank, rows = plain(part), [""] * len(part), defaultdict(list)
            for row, labels in enumerate(
                zip(part.patches or blank, part.names or blank, strict=True)
            ):
                rows[labels[0] or labels[1]].append(row)
            for patch, members in rows.items():
                patches[patch].parts.append(take(part, np.array(members)))
        return dict(patches)

    def select(
        self, *, centre: Centre = None, allow_empty: bool = False, **selectors: Unpack[Selectors]
    ) -> SkyModel:
        """The components that the command's selectors choose.

        They are name, patch, cone, region, min_flux, brightest and flux_fraction, and each of those
        after exclude_. Each takes one value or a list. A cone is the command's text, or (SkyCoord,
        radius). Cones and regions need to know the `centre` that any offsets are measured from.
        """
        chosen = _core.select(packed(self), listed(selectors), _centre(centre), allow_empty)
        return SkyModel(_unpacked(*chosen))

    def write(
        self,
        path: PathLike,
        *,
        output_format: Literal["table", "list"] | None = None,
        centre: Centre = None,
        drop_patches: bool = False,
        force: bool = False,
    ) -> None:
        """Writes a text table (.cc, .csv) or a WSClean list (.txt, .skymodel).

        With the `centre` that offsets are measured from, they are written as absolute positions.
        """
        options = dict(output_format=output_format, drop_patches=drop_patches, force=force)
        _core.write_model(Path(path), packed(self), _centre(centre), options)

    def __len__(self) -> int:
        count = sum(len(it) for it in self.parts if isinstance(it, Components))
        return count + _core.count_points(self._images())

    def __getitem__(self, index: Index) -> SkyModel:
        tables = self._tables()
        starts = np.cumsum([0, *map(len, tables)])
        rows = np.ravel(rows_at(index, starts[-1]))
        owners = np.searchsorted(starts, rows, "right") - 1
        return SkyModel(
            [take(tables[it], rows[owners == it] - starts[it]) for it in np.unique(owners)]
        )

    def __iter__(self) -> Iterator[SkyModel]:
        return (SkyModel(component) for table in self._tables() for component in table)

    __array__ = Components.__array__

    def __add__(self, other: Model) -> SkyModel:
        return SkyModel(self, other)

    def __repr__(self) -> str:
        tables = [plain(it) for it in self.parts if isinstance(it, Components)]
        flux = sum(np.sum(it.flux) for it in tables)
        words = [f"{counted(sum(map(len, tables)), 'component')}, {flux:.6g} Jy"]
        if patches := {patch for it in tables for patch in it.patches if patch}:
            words.append(counted(len(patches), "patch", "patches"))
        if images := len(self.parts) - len(tables):
            words.append(f"and {counted(images, 'image')}")
        return f"<SkyModel: {', '.join(words)}>"


Model: TypeAlias = Components | Image | SkyModel | Sequence[Components | Image | SkyModel]
"""The parts of a list add up."""

Sources: TypeAlias = PathLike | Model | Sequence[PathLike | Model]


class Packed(NamedTuple):
    """A model as _core takes it."""

    tables: list[tuple[Components, Span]]
    images: list[tuple[Image, tuple[int, ...], list[list[Span]]]]


def _centre(centre: Centre) -> tuple[float, float, str] | None:
    return None if centre is None else one_direction(centre, "centre")


def _flattened(model: Any) -> Iterator[Any]:
    if isinstance(model, SkyModel):
        yield from model.parts
    elif isinstance(model, list | tuple | ValuesView):
        for each in model:
            yield from _flattened(each)
    else:
        yield model


def _parts_in(model: Any) -> list[Components | Image]:
    parts = list(_flattened(model))
    for part in parts:
        if not isinstance(part, Components | Image):
            raise bad_type(
                f"a model is Components, an Image, a SkyModel or a list of them, not {part!r:.80}"
            )
    return parts


def paths_and_parts(
    model: Sources | Sequence[Sources],
) -> tuple[list[Path], list[Components | Image]]:
    given = list(_flattened(model))
    paths = [existing(it) for it in given if isinstance(it, str | os.PathLike)]
    return paths, _parts_in([it for it in given if not isinstance(it, str | os.PathLike)])


def packed(model: Model) -> Packed:
    parts = _parts_in(model)
    return Packed(
        [packed_components(it) for it in parts if isinstance(it, Components)],
        [packed_image(it) for it in parts if isinstance(it, Image)],
    )


def _unpacked(tables: list[Any], images: list[Any]) -> list[Components | Image]:
    model: list[Components | Image] = []
    for kind, table, term_count in tables:
        columns = np.frombuffer(table).reshape(-1, len(_core.COLUMNS) + term_count).T
        named: dict[str, Any] = dict(zip(_core.COLUMNS, columns, strict=False))
        model.append(Components(terms=list(columns[len(named) :]), **(named | kind)))
    for fields, shape, parameters in images:
        for name, planes in zip(STOKES, parameters, strict=True):
            if planes:
                fields[name] = np.stack([np.ndarray(shape, np.float32, each) for each in planes])
        fields.setdefault("flux", np.zeros(shape, np.float32))
        model.append(Image(**fields))
    return model


def existing(path: PathLike) -> Path:
    """So that a missing file raises Python's own FileNotFoundError, which has its name."""
    try:
        os.stat(Path(path))
    except OSError as error:
        coded(error, "missing" if isinstance(error, FileNotFoundError) else "system")
        raise
    return Path(path)


def read_model(
    path: PathLike, *more: PathLike, **options: Unpack[ModelOptions]
) -> list[Components | Image]:
    """Reads any format that the command does. Give the planes of one model image together.

    The list has an item for each kind of component. `SkyModel(path)` gives one object instead.
    Options: model_format, cc_version, drop_invalid, image_steps, image_order and allow_empty.
    """
    return _unpacked(*_core.read_model([existing(it) for it in (path, *more)], dict(options)))
