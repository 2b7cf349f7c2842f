"""Users' numbers and astropy's objects, as plain arrays. Nothing here imports astropy."""

from collections.abc import Sequence
from typing import Any, Literal, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from skymodel._messages import bad_type, bad_value

Frame: TypeAlias = Literal["j2000", "b1950"]

FLUX = ("Jy", "Jy/pix")
# An angle in the plane of l and m is a direction cosine, as in a FITS header or a text table.
_NAMES_BY_UNITS = {
    FLUX: "flux q u v data fill min_flux",
    ("rad", ""): "l m step_x step_y pixel_size",
    ("rad",): "ra dec major minor position_angle phase_centre centre pointing feed_angles radius",
    ("deg",): "horizon",
    ("Hz",): "frequencies channel_widths reference_frequency frequency_scale band_start band_end",
    ("m",): "uvw typical_uvw position diameter",
    ("s",): "intervals smearing_interval wait",
    ("d",): "times",
    ("rad/m2",): "rotation_measure",
}
_UNITS = {name: units for units, names in _NAMES_BY_UNITS.items() for name in names.split()}


class SkyCoord(Protocol):
    def transform_to(self, frame: Any, /) -> Any: ...


def has_unit(values: Any) -> bool:
    """A list is judged by its ends, since NumPy refuses a quantity among plain numbers."""
    if isinstance(values, list | tuple):
        return bool(values) and (has_unit(values[0]) or has_unit(values[-1]))
    return getattr(values, "unit", None) is not None


def _in_units(values: Any, name: str, units: Sequence[str]) -> Any:
    # A table's column holds its quantity.
    quantity = getattr(values, "quantity", values)
    for unit in units if hasattr(quantity, "to_value") else ():
        if quantity.unit.is_equivalent(unit):
            return quantity.to_value(unit)
    raise bad_type(
        f"{name} has the unit '{values.unit}', which cannot be converted to "
        f"{units[0] or 'a plain number'}"
    )


def numbers(values: Any, name: str, kinds: str = "biuf", units: Sequence[str] = ()) -> NDArray[Any]:
    """Converts quantities, and refuses what NumPy would strip of its mask or imaginary part."""
    if isinstance(values, list | tuple) and has_unit(values):
        values = [numbers(each, name, kinds, units) for each in values]
    if name == "times" and hasattr(values, "mjd"):
        values = values.utc.mjd
    if np.ma.is_masked(values):
        raise bad_value(f"{name} has masked values; fill them or leave them out")
    if has_unit(values):
        values = _in_units(values, name, units or _UNITS.get(name, ("",)))
    array = np.asarray(values)
    if array.dtype.kind not in kinds:
        wanted = "numbers" if "c" in kinds else "real numbers"
        raise bad_type(f"{name} must be {wanted}, not {array.dtype}")
    return array


def of_shape(values: Any, name: str, shape: tuple[int, ...] = ()) -> Any:
    """A float, or a list of them."""
    array = numbers(values, name)
    if array.shape != shape:
        wanted = shape or "one number"
        raise bad_value(f"{name} has the shape {array.shape}; it must be {wanted}")
    return array.astype(float).tolist()


def is_sky_coord(value: object) -> bool:
    return hasattr(value, "transform_to")


def direction_of(coordinates: Any, name: str) -> tuple[Any, Any, Frame]:
    """RA, Dec and their frame. The library's own frames are kept, and others become ICRS."""
    if not is_sky_coord(coordinates):
        raise bad_type(f"{name} must be a SkyCoord, not {type(coordinates).__name__}")
    frame = getattr(coordinates, "frame", coordinates)
    is_b1950 = frame.name == "fk4" and abs(frame.equinox.byear - 1950) < 1e-6
    is_j2000 = frame.name == "fk5" and abs(frame.equinox.jyear - 2000) < 1e-6
    if not (is_b1950 or is_j2000 or frame.name == "icrs"):
        frame = coordinates.transform_to("icrs")
    return frame.spherical.lon.rad, frame.spherical.lat.rad, "b1950" if is_b1950 else "j2000"


def one_direction(given: Any, name: str, frame: Frame = "j2000") -> tuple[float, float, Frame]:
    """Of a SkyCoord, or of (RA, Dec) in `frame`."""
    if is_sky_coord(given):
        *given, frame = direction_of(given, name)
        given = np.ravel(given)
    ra, dec = of_shape(given, name, (2,))
    return ra, dec, frame
