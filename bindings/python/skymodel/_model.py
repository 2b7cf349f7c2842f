"""Whole models: reading them, choosing from them and writing them."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, ValuesView
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypedDict, Unpack

import numpy as np
from numpy.typing import NDArray

from skymodel import _core
from skymodel._keywords import ApparentOptions, file_keywords
from skymodel._messages import bad_type, coded, counted
from skymodel._parts import Components, Image, Index, copied, plain, read_only, rows_at, take
from skymodel._pieces import (
    Packed,
    PackedPiece,
    Piece,
    packed_files,
    packed_parts,
    packed_piece,
    tables_in,
    unpacked_parts,
    unpacked_pieces,
    with_wholes,
)
from skymodel._selectors import Selectors, listed
from skymodel._units import SkyCoord, one_direction

PathLike: TypeAlias = str | os.PathLike[str]
OutputFormat: TypeAlias = Literal["table", "list", "hyperdrive", "skyh5", "fits", "difmap", "ds9"]
Centre: TypeAlias = SkyCoord | tuple[float, float] | None


class ModelOptions(TypedDict, total=False):
    model_format: str
    cc_version: int
    drop_invalid: bool
    image_steps: bool
    image_order: int
    allow_empty: bool
    columns: str
    ref_freq: float
    default_index: float
    map_unit: str
    map_frame: str


class SkyModel:
    """The sum of any files, Components, Images and other models, as one sequence of components.

    It has a length, and is indexed as an array is, which gives another SkyModel. Components of one
    kind stay together, so their order need not be the file's. An image's pixels come last, as
    points. The options are those of `read_model`.

    It never changes, so that it and its parts stay known to the checks and the history.
    """

    def __init__(self, *models: Sources, **options: Unpack[ModelOptions]) -> None:
        paths, given = paths_and_models(models)
        if options and not paths:
            raise bad_type(f"{min(options)} is an option for files, and there are none")
        self._pieces = unpacked_pieces(_core.read_pieces(paths, dict(options))) if paths else []
        for model in given:
            if isinstance(model, SkyModel):
                self._pieces += model._pieces
            elif isinstance(model, Image) or len(model) > 0:
                self._pieces.append(Piece([copied(model)]))

    @classmethod
    def _of(cls, pieces: Iterable[Piece]) -> SkyModel:
        model = cls()
        model._pieces = list(pieces)
        return model

    @cached_property
    def _parents(self) -> list[Piece]:
        return with_wholes(self._pieces)

    def _piece_of(self, place: int, part: Components | Image) -> Piece:
        return self._parents[place]._replace(parts=[part])

    def __getstate__(self) -> dict[str, list[tuple[Any, ...]]]:
        # Pickles are to name no private class.
        return {"pieces": [tuple(it) for it in self._pieces]}

    def __setstate__(self, state: dict[str, list[tuple[Any, ...]]]) -> None:
        self._pieces = [Piece(*it) for it in state["pieces"]]

    @property
    def parts(self) -> tuple[Components | Image, ...]:
        """Its Components and Images, as plain data with read-only arrays."""
        return tuple(read_only(it) for it in _parts_in([self]))

    @property
    def flux(self) -> NDArray[np.float64]:
        """Each component's Stokes I, at its reference frequency."""
        flux = np.concatenate([np.empty(0), *(it.flux for _, it in tables_in(self._pieces))])
        flux.flags.writeable = False
        return flux

    @property
    def names(self) -> list[str]:
        """Each component's name, or an empty string."""
        return [name for _, it in tables_in(self._pieces) for name in it.names or [""] * len(it)]

    def by_patch(self) -> dict[str, SkyModel]:
        """As for the selector, a component in no patch is its own, under its name or under ''."""
        patches: dict[str, list[Piece]] = defaultdict(list)
        for place, piece in enumerate(self._pieces):
            for part in piece.parts:
                for patch, members in _patches_in(part):
                    found = self._piece_of(place, members)
                    patches[patch].append(found._replace(chosen_by_place=True) if patch else found)
        return {patch: SkyModel._of(pieces) for patch, pieces in patches.items()}

    def select(
        self, *, centre: Centre = None, allow_empty: bool = False, **selectors: Unpack[Selectors]
    ) -> SkyModel:
        """The components that the command's selectors choose.

        They are name, patch, cone, region, min_flux, brightest and flux_fraction, and each of those
        after exclude_. Each takes one value or a list. A cone is the command's text, or (SkyCoord,
        radius). Cones and regions need to know the `centre` that any offsets are measured from.
        """
        files = packed_files(self._parents)
        chosen = _core.select(files, listed(selectors), _centre(centre), allow_empty)
        return SkyModel._of(unpacked_pieces(chosen))

    def write(
        self,
        path: PathLike,
        *,
        output_format: OutputFormat | None = None,
        centre: Centre = None,
        drop_patches: bool = False,
        force: bool = False,
        apparent_for: PathLike | None = None,
        **beam: Unpack[ApparentOptions],
    ) -> None:
        """Writes the format that the extension shows, as `skymodel convert` does.

        With the `centre` that offsets are measured from, they are written as absolute positions.
        With a `beam`, the fluxes are those that it shows in the visibilities `apparent_for`. The
        keywords for beams and for choosing data are those of `subtract`.
        """
        if unknown := beam.keys() - ApparentOptions.__optional_keys__:
            raise bad_type(f"there is no option {min(unknown)!r}")
        options = file_keywords(beam) | dict(
            output_format=output_format,
            drop_patches=drop_patches,
            force=force,
            apparent_for=apparent_for,
        )
        _core.write_model(Path(path), packed_files(self._pieces), _centre(centre), options)

    def __len__(self) -> int:
        parts = _parts_in([self])
        count = sum(len(it) for it in parts if isinstance(it, Components))
        return count + _core.count_points(packed([it for it in parts if isinstance(it, Image)]))

    def __getitem__(self, index: Index) -> SkyModel:
        tables = tables_in(self._pieces)
        starts = np.cumsum([0, *(len(it) for _, it in tables)])
        rows = np.ravel(rows_at(index, starts[-1]))
        owners = np.searchsorted(starts, rows, "right") - 1
        return SkyModel._of(
            self._piece_of(tables[it][0], take(tables[it][1], rows[owners == it] - starts[it]))
            for it in np.unique(owners)
        )

    def __iter__(self) -> Iterator[SkyModel]:
        for place, table in tables_in(self._pieces):
            for component in table:
                yield SkyModel._of([self._piece_of(place, component)])

    __array__ = Components.__array__

    def __add__(self, other: Model) -> SkyModel:
        return SkyModel(self, other)

    def __repr__(self) -> str:
        parts = _parts_in([self])
        tables = [plain(it) for it in parts if isinstance(it, Components)]
        flux = sum(np.sum(it.flux) for it in tables)
        words = [f"{counted(sum(map(len, tables)), 'component')}, {flux:.6g} Jy"]
        if patches := {patch for it in tables for patch in it.patches if patch}:
            words.append(counted(len(patches), "patch", "patches"))
        if images := len(parts) - len(tables):
            words.append(f"and {counted(images, 'image')}")
        return f"<SkyModel: {', '.join(words)}>"


Model: TypeAlias = Components | Image | SkyModel | Sequence[Components | Image | SkyModel]
"""The parts of a list add up."""

Sources: TypeAlias = PathLike | Model | Sequence[PathLike | Model]


def _centre(centre: Centre) -> tuple[float, float, str] | None:
    return None if centre is None else one_direction(centre, "centre")


def _patches_in(part: Components | Image) -> Iterator[tuple[str, Components | Image]]:
    if isinstance(part, Image):
        yield "", part
        return
    part, blank, rows = plain(part), [""] * len(part), defaultdict(list)
    for row, labels in enumerate(zip(part.patches or blank, part.names or blank, strict=True)):
        rows[labels[0] or labels[1]].append(row)
    for patch, members in rows.items():
        yield patch, take(part, np.array(members))


def _flattened(model: Any) -> Iterator[Any]:
    if isinstance(model, list | tuple | ValuesView):
        for each in model:
            yield from _flattened(each)
    else:
        yield model


def _models_in(given: Any) -> list[Components | Image | SkyModel]:
    models = list(_flattened(given))
    for model in models:
        if not isinstance(model, Components | Image | SkyModel):
            raise bad_type(
                f"a model is Components, an Image, a SkyModel or a list of them, not {model!r:.80}"
            )
    return models


def _parts_in(given: Any) -> list[Components | Image]:
    parts: list[Components | Image] = []
    for model in _models_in(given):
        pieces = model._pieces if isinstance(model, SkyModel) else [Piece([model])]
        parts += [part for piece in pieces for part in piece.parts]
    return parts


def paths_and_models(
    model: Sources | Sequence[Sources],
) -> tuple[list[Path], list[Components | Image | SkyModel]]:
    given = list(_flattened(model))
    paths = [existing(it) for it in given if isinstance(it, str | os.PathLike)]
    return paths, _models_in([it for it in given if not isinstance(it, str | os.PathLike)])


def packed(model: Model) -> Packed:
    return packed_parts(_parts_in(model))


def packed_as_files(models: Sequence[Components | Image | SkyModel]) -> list[PackedPiece]:
    """Each SkyModel stands by itself, as a file does, and the plain parts are joined."""
    parts = [it for it in models if not isinstance(it, SkyModel)]
    files = [packed_piece(Piece(parts))] if parts else []
    for model in models:
        if isinstance(model, SkyModel):
            files += packed_files(model._pieces)
    return files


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

    The list has an item for each kind of component, as plain data. `SkyModel(path)` gives one
    object instead, which also keeps what the file says of them.

    Options: model_format, cc_version, drop_invalid, image_steps, image_order, allow_empty,
    columns, ref_freq (in Hz), default_index, map_unit and map_frame.
    """
    paths = [existing(it) for it in (path, *more)]
    return unpacked_parts(*_core.read_model(paths, dict(options)))
