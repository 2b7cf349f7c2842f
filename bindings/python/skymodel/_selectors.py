"""Selectors, as the text that the command would be given."""

from collections.abc import Collection, KeysView, Mapping
from os import PathLike
from typing import Any, TypeAlias, TypedDict

import numpy as np

from skymodel._messages import bad_type, warn
from skymodel._units import SkyCoord, has_unit, is_sky_coord, of_shape, one_direction

_Value: TypeAlias = str | PathLike[str] | float | tuple[SkyCoord, Any]
Selector: TypeAlias = _Value | Collection[_Value] | None


class Selectors(TypedDict, total=False):
    name: Selector
    patch: Selector
    cone: Selector
    region: Selector
    min_flux: Selector
    brightest: Selector
    flux_fraction: Selector
    exclude_name: Selector
    exclude_patch: Selector
    exclude_cone: Selector
    exclude_region: Selector
    exclude_min_flux: Selector
    exclude_brightest: Selector
    exclude_flux_fraction: Selector


def _is_cone(value: Any) -> bool:
    return isinstance(value, list | tuple) and len(value) == 2 and is_sky_coord(value[0])


def _text(by: str, value: Any) -> str:
    if _is_cone(value):
        centre, radius = value
        if not has_unit(radius):
            raise bad_type("a cone's radius needs a unit, as in (centre, 10 * u.arcmin)")
        ra, dec, frame = one_direction(centre, "a cone's centre")
        return (
            f"{np.degrees(ra):.17f},{np.degrees(dec):.17f},{of_shape(radius, 'radius')}rad,{frame}"
        )
    return str(of_shape(value, by) if has_unit(value) else value)


def listed(selectors: Mapping[str, Any]) -> list[tuple[str, str, bool]]:
    """As _core takes them: the kind, the value, and whether it excludes."""
    result = []
    for key, given in selectors.items():
        if given is None:
            continue
        by = key.removeprefix("exclude_")
        several = isinstance(given, list | tuple | set | KeysView) or np.ndim(given) > 0
        values = list(given) if several and not _is_cone(given) else [given]
        if not values and by == key:
            warn("no-effect", f"the selector {key} is an empty list, so it leaves nothing out")
        result += [(by, _text(by, value), by != key) for value in values]
    return result
