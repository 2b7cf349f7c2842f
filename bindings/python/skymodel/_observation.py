import dataclasses
from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from skymodel._arrays import numbers


@dataclasses.dataclass(frozen=True, eq=False, kw_only=True)
class Antenna:
    """One of an observation's antennas. Only its feeds affect a prediction.

    `position` is in the ITRF. It and `diameter` are in metres, and zero if unknown. `feed_angles`
    are those of the X, Y, R and L feeds, from north through east.
    """

    name: str = ""
    position: ArrayLike = (0.0, 0.0, 0.0)
    mount: Literal[
        "unknown", "alt_az", "equatorial", "x_y", "nasmyth_right", "nasmyth_left", "fixed"
    ] = "unknown"
    diameter: float = 0.0
    feed_angles: ArrayLike = (0.0, np.pi / 2, 0.0, 0.0)


@dataclasses.dataclass(frozen=True, eq=False)
class Observation:
    """The channels and correlations of some data, and their phase centre.

    `correlations` are any of i, q, u, v, rr, ll, rl, lr, xx, yy, xy and yx. `phase_centre` is
    (RA, Dec), which absolute positions and time smearing need. `sign` is that in
    exp(+-2 pi i (ul + vm + w(n - 1))). If there are `antennas`, each block must have `antenna1`
    and `antenna2`, which are indices into them.
    """

    frequencies: ArrayLike
    correlations: Sequence[str] = ("i",)
    _: dataclasses.KW_ONLY
    phase_centre: tuple[float, float] | None = None
    frame: Literal["j2000", "b1950"] = "j2000"
    channel_widths: ArrayLike | None = None
    pol_convention: Literal["avg", "sum"] = "avg"
    tracking: Literal["sidereal", "drift_scan", "unprojected"] = "sidereal"
    sign: Literal[1, -1] = 1
    antennas: Sequence[Antenna] = ()


def _checked_antenna(antenna: Antenna) -> Antenna:
    if not isinstance(antenna, Antenna):
        raise TypeError(f"antennas must be a list of Antenna, not of {type(antenna).__name__}")
    fields = {}
    for name, shape in (("position", (3,)), ("diameter", ()), ("feed_angles", (4,))):
        values = numbers(getattr(antenna, name), name)
        if values.shape != shape:
            raise ValueError(f"{name} has the shape {values.shape}; it must be {shape}")
        fields[name] = values.tolist()
    return dataclasses.replace(antenna, **fields)


def checked(observation: Observation) -> Observation:
    """With lists for its arrays."""
    frequencies = np.atleast_1d(numbers(observation.frequencies, "frequencies"))
    if frequencies.ndim != 1:
        raise ValueError(f"frequencies has the shape {frequencies.shape}; it must be [channel]")
    if isinstance(observation.correlations, str):
        raise TypeError("correlations must be a list of names, such as ['xx', 'yy']")
    widths = np.empty(0)
    if observation.channel_widths is not None:
        widths = numbers(observation.channel_widths, "channel_widths")
    if widths.ndim == 0:
        widths = np.full(len(frequencies), widths)
    for angle in observation.phase_centre if observation.phase_centre is not None else ():
        numbers(angle, "phase_centre")
    return dataclasses.replace(
        observation,
        frequencies=frequencies.tolist(),
        channel_widths=widths.tolist(),
        antennas=[_checked_antenna(it) for it in observation.antennas],
    )
