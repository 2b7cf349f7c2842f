import dataclasses
from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from skymodel._arrays import numbers


@dataclasses.dataclass(frozen=True, eq=False)
class Observation:
    """The channels and products of some data, and their phase centre.

    `correlations` are any of i, q, u, v, rr, ll, rl, lr, xx, yy, xy and yx. `phase_centre` is
    (RA, Dec), which absolute positions and time smearing need. `sign` is that in
    exp(+-2 pi i (ul + vm + w(n - 1))).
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
        observation, frequencies=frequencies.tolist(), channel_widths=widths.tolist()
    )
