"""Beams, gains and other responses of the antennas."""

from __future__ import annotations

import abc
import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skymodel import _core
from skymodel._arrays import Span, span_of
from skymodel._messages import bad_type, bad_value
from skymodel._units import Frame, SkyCoord, numbers, one_direction


@dataclasses.dataclass(frozen=True, eq=False)
class Facet:
    """A part of the sky that has one Jones matrix for each antenna.

    `direction` is (RA, Dec) in the observation's frame, or a SkyCoord. The facet takes the
    components of its `patches`. The rest go to the nearest of the facets that name none.
    """

    direction: tuple[float, float] | SkyCoord
    patches: Sequence[str] = ()


@dataclasses.dataclass(frozen=True, eq=False)
class JonesRequest:
    """The values that a JonesTerm is asked for.

    `time` is a Modified Julian Date in UTC, and `antennas` are indices into the observation's.
    `directions` is [direction, 3], of unit vectors in the frame of the phase centre. `tolerance`
    is the rms error that the values may have, as a share of the term's peak.
    """

    time: float
    antennas: NDArray[np.int32]
    directions: NDArray[np.float64]
    frequencies: NDArray[np.float64]
    tolerance: float = 0.0


class JonesTerm(abc.ABC):
    """A beam, a gain or any other response of the antennas, for an Observation's `jones`.

    A component of brightness B adds J_p B J_q^H, times its usual phase, to the row whose antennas
    are p and q. Derive a class that has `evaluate`, and set those of the attributes that are true
    of it, since they make a plan faster:
      scalar                 each matrix is a number times the identity
      same_for_all_antennas  the observation then needs no antennas
      constant_in_time       blocks then need no times
      circular               the matrices act on R and L, and not on north and east
      frequency_breaks       where it has a step or a corner, in Hz
      facets                 it is asked for their directions alone, all of them and in order
    """

    scalar: bool = False
    same_for_all_antennas: bool = False
    constant_in_time: bool = False
    circular: bool = False
    frequency_breaks: ArrayLike = ()
    facets: Sequence[Facet] = ()

    @abc.abstractmethod
    def evaluate(self, request: JonesRequest) -> ArrayLike:
        """Returns [antenna, frequency, direction, 2, 2], or the first three for a scalar.

        The first three are broadcast as in NumPy. Several threads may call this at once. An
        exception reaches the caller of the Predictor.
        """


@dataclasses.dataclass(frozen=True, eq=False)
class Gains:
    """Gains in cells of time and frequency, for an Observation's `jones`.

    `values` is [time, frequency, antenna, facet] for numbers. A last axis of 2 makes them diagonal,
    and two of 2 make them matrices. One time, frequency, antenna or facet holds for all. Otherwise
    `times`, as Modified Julian Dates in UTC, and `frequencies` are the centres of the cells, and a
    sample gets the nearest. With `circular` they act on R and L.
    """

    values: ArrayLike
    _: dataclasses.KW_ONLY
    times: ArrayLike = ()
    frequencies: ArrayLike = ()
    facets: Sequence[Facet] = ()
    circular: bool = False


class Checked:
    """A user's term, as _core takes it."""

    def __init__(self, term: JonesTerm, frame: Frame) -> None:
        self._term = term
        self.scalar = bool(term.scalar)
        self.same_for_all_antennas = bool(term.same_for_all_antennas)
        self.constant_in_time = bool(term.constant_in_time)
        self.circular = bool(term.circular)
        breaks = numbers(term.frequency_breaks, "frequency_breaks", units=("Hz",))
        self.frequency_breaks = breaks.astype(float).ravel().tolist()
        self.facets = [_checked_facet(it, frame) for it in term.facets]

    def values(
        self, time: float, antennas: bytes, directions: bytes, frequencies: bytes, tolerance: float
    ) -> Span:
        """As a dense [antenna, frequency, element, direction]."""
        request = JonesRequest(
            time,
            np.frombuffer(antennas, np.int32),
            np.frombuffer(directions).reshape(-1, 3),
            np.frombuffer(frequencies),
            tolerance,
        )
        axes = len(request.antennas), len(request.frequencies), len(request.directions)
        shape = axes if self.scalar else (*axes, 2, 2)
        name = f"the result of {type(self._term).__name__}.evaluate"
        values = numbers(self._term.evaluate(request), name, "biufc")
        sizes = zip(values.shape[::-1], shape[::-1], strict=False)
        fits = values.ndim <= len(shape) and all(got in (1, want) for got, want in sizes)
        if not fits or not (self.scalar or values.shape[-2:] == (2, 2)):
            wanted = "antenna, frequency, direction" + ("" if self.scalar else ", 2, 2")
            raise bad_value(f"{name} has the shape {values.shape}; it must be [{wanted}], {shape}")
        if not np.isfinite(values).all():
            raise bad_value(f"{name} is not finite")
        table = np.broadcast_to(values, shape).reshape(*axes, 1 if self.scalar else 4)
        return span_of(np.require(table.swapaxes(2, 3), complex, ["C", "A"]))


def _checked_facet(facet: Facet, frame: Frame) -> tuple[float, float, Frame, Sequence[str]]:
    if not isinstance(facet, Facet):
        raise bad_type(f"facets must be a list of Facet, not of {type(facet).__name__}")
    patches = [facet.patches] if isinstance(facet.patches, str) else list(facet.patches)
    return *one_direction(facet.direction, "centre", frame), patches


def _checked_gains(gains: Gains, frame: Frame) -> _core.Beam:
    values = numbers(gains.values, "values", "biufc")
    if values.ndim < 4 or values.shape[4:] not in ((), (2,), (2, 2)):
        raise bad_value(
            f"the gains have the shape {values.shape}; it must be [time, frequency, antenna, "
            "facet], and then nothing, 2, or 2, 2"
        )
    shape = *values.shape[:4], 2 ** (values.ndim - 4)
    return _core.gains(
        span_of(np.require(values.reshape(shape), complex, ["C", "A"])),
        numbers(gains.times, "times").astype(float).ravel().tolist(),
        numbers(gains.frequencies, "frequencies").astype(float).ravel().tolist(),
        [_checked_facet(it, frame) for it in gains.facets],
        bool(gains.circular),
    )


def checked_terms(terms: Any, frame: Frame) -> list[Any]:
    """As _core takes them. It borrows them, so the caller has to keep the list."""
    kinds = JonesTerm, Checked, _core.Beam
    listed = list(terms) if np.iterable(terms) else [terms]
    listed = [_checked_gains(it, frame) if isinstance(it, Gains) else it for it in listed]
    for term in listed:
        if not isinstance(term, kinds):
            raise bad_type(f"jones must be a list of JonesTerm, not of {type(term).__name__}")
    return [Checked(it, frame) if isinstance(it, JonesTerm) else it for it in listed]
