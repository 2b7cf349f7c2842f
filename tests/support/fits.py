"""FITS images written card by card, so that any header can be made."""

from pathlib import Path

import numpy as np

# The phase centre of uvh5.write().
RA, DEC = np.degrees([1.0, 0.5])
CELL = 0.01
CARDS = {
    "BUNIT": "JY/PIXEL",
    "EQUINOX": 2000.0,
    **{"CTYPE1": "RA---SIN", "CRVAL1": RA, "CRPIX1": 3, "CDELT1": -CELL},
    **{"CTYPE2": "DEC--SIN", "CRVAL2": DEC, "CRPIX2": 2, "CDELT2": CELL},
    **{"CTYPE3": "FREQ", "CRVAL3": 1.25e9, "CRPIX3": 1, "CDELT3": 1e8},
    **{"CTYPE4": "STOKES", "CRVAL4": 1, "CRPIX4": 1, "CDELT4": 1},
}


def header(**cards):
    """`cards` add to or replace the usual ones, and None removes one."""
    return {key: value for key, value in (CARDS | cards).items() if value is not None}


def card(key, value):
    if isinstance(value, str):
        return f"{key:8}= '{value:8}'".ljust(80)
    return f"{key:8}= {'T' if value is True else str(value).upper():>20}".ljust(80)


def write_image(name, pixels, dtype=">f4", **cards):
    pixels = np.asarray(pixels, dtype)
    bits = 8 * pixels.itemsize * (-1 if pixels.dtype.kind == "f" else 1)
    shape = {f"NAXIS{axis}": length for axis, length in enumerate(pixels.shape[::-1], 1)}
    cards = {"SIMPLE": True, "BITPIX": bits, "NAXIS": pixels.ndim} | shape | header(**cards)
    text = ("".join(card(*item) for item in cards.items()) + "END").encode()
    data = pixels.tobytes()
    Path(name).write_bytes(text + b" " * (-len(text) % 2880) + data + bytes(-len(data) % 2880))
    return name
