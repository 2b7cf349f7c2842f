"""The parts of a model with what is known of where they came from, and how they cross to _core."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from skymodel import _core
from skymodel._arrays import Span
from skymodel._parts import STOKES, Components, Image, packed_components, packed_image, plain

Part: TypeAlias = Components | Image


class Piece(NamedTuple):
    """A file's components, some of them, or one part that was made in memory."""

    parts: Sequence[Part]
    facts: Hashable = None  # What the file said of them, which only _core reads.
    whole: int | None = None  # The fingerprint of the model that they were chosen from.
    chosen_by_place: bool = False


class Packed(NamedTuple):
    """A model as _core takes it."""

    tables: list[tuple[Components, Span]]
    images: list[tuple[Image, tuple[int, ...], list[list[Span]]]]


PackedPiece: TypeAlias = tuple[Packed, Hashable, int | None, bool]


def packed_parts(parts: Sequence[Part]) -> Packed:
    return Packed(
        [packed_components(it) for it in parts if isinstance(it, Components)],
        [packed_image(it) for it in parts if isinstance(it, Image)],
    )


def unpacked_parts(tables: list[Any], images: list[Any]) -> list[Part]:
    model: list[Part] = []
    for kind, table, term_counts in tables:
        columns = np.frombuffer(table).reshape(-1, len(_core.COLUMNS) + sum(term_counts)).T
        named: dict[str, Any] = dict(zip(_core.COLUMNS, columns, strict=False))
        terms, *others = map(list, np.split(columns[len(named) :], np.cumsum(term_counts)[:-1]))
        model.append(Components(terms=terms, polarised_terms=others or None, **(named | kind)))
    for fields, shape, parameters in images:
        for name, planes in zip(STOKES, parameters, strict=True):
            if planes:
                fields[name] = np.stack([np.ndarray(shape, np.float32, each) for each in planes])
        fields.setdefault("flux", np.zeros(shape, np.float32))
        model.append(Image(**fields))
    return model


def packed_piece(piece: Piece) -> PackedPiece:
    return packed_parts(piece.parts), piece.facts, piece.whole, piece.chosen_by_place


def unpacked_pieces(pieces: Iterable[Any]) -> list[Piece]:
    """Without the empty ones."""
    found = [Piece(unpacked_parts(*parts), *known) for parts, *known in pieces]
    return [it for it in found if it.parts]


def _file_of(piece: Piece, place: int) -> Hashable:
    """The same for pieces that the history is to know as one model."""
    if piece.whole is not None:
        return piece.whole, piece.facts
    if piece.facts is not None:
        return place
    (it,) = piece.parts
    if isinstance(it, Components):
        return "components"
    return np.shape(it.flux)[-2:], it.l, it.m, *it.step_x, *it.step_y, it.ra, it.dec, it.frame


def _files(pieces: Sequence[Piece]) -> dict[Hashable, Piece]:
    members: dict[Hashable, list[Piece]] = {}
    for place, piece in enumerate(pieces):
        members.setdefault(_file_of(piece, place), []).append(piece)
    return {
        file: each[0]._replace(
            parts=[part for it in each for part in it.parts],
            chosen_by_place=all(it.chosen_by_place for it in each),
        )
        for file, each in members.items()
    }


def packed_files(pieces: Sequence[Piece]) -> list[PackedPiece]:
    """With the pieces of each file joined. There is always at least one."""
    return [packed_piece(it) for it in _files(pieces).values() or [Piece([])]]


def _whole_of(file: Piece) -> int | None:
    try:
        return _core.fingerprint([packed_piece(file)]) if file.whole is None else file.whole
    except ValueError:
        return None  # No history can hold an invalid model, and its valid parts may be wanted.


def with_wholes(pieces: Sequence[Piece]) -> list[Piece]:
    """The same pieces, ready to be chosen from."""
    wholes = {file: _whole_of(joined) for file, joined in _files(pieces).items()}
    return [it._replace(whole=wholes[_file_of(it, place)]) for place, it in enumerate(pieces)]


def tables_in(pieces: Sequence[Piece]) -> list[tuple[int, Components]]:
    """Each with the place of its piece. The images' pixels come last, as points."""
    tables: list[tuple[int, Part]] = []
    pixels: list[tuple[int, Part]] = []
    for place, piece in enumerate(pieces):
        tables += [(place, it) for it in piece.parts]
        if images := [it for it in piece.parts if isinstance(it, Image)]:
            points = _core.points_of([packed_piece(piece._replace(parts=images))])
            pixels += [(place, it) for it in unpacked_parts(*points)]
    return [(place, plain(it)) for place, it in tables + pixels if isinstance(it, Components)]
