"""Dirty images by NumPy, and a reader for those in FITS."""

from pathlib import Path

import numpy as np
from uvh5 import FREQUENCIES, C


def dirty_of(uvw, data, size, cell, weights=1, frequencies=FREQUENCIES, at=None):
    """Of Stokes I as (row, channel), on pixels of `cell` degrees: all, or those `at` (y, x)."""
    y, x = np.indices((size, size)) if at is None else at
    l, m = np.radians([(size // 2 - x) * cell, (y - size // 2) * cell])
    path = np.stack([l, m, np.sqrt(1 - l * l - m * m) - 1], axis=-1) @ uvw.T
    weights = np.broadcast_to(weights, data.shape)
    fringes = np.exp(-2j * np.pi * path[..., None] * frequencies / C)
    return (fringes * weights * data).real.sum((-2, -1)) / weights.sum()


def read_pixels(name, size):
    data = Path(name).read_bytes()
    return np.frombuffer(data, ">f4", size * size, 2880).reshape(size, size)


def lightness_of(png):
    """[down, right], of a picture's square of sky."""
    from PIL import Image

    grey = np.asarray(Image.open(png).convert("L"), float)
    across = np.flatnonzero((grey < 250).mean(0) > 0.6)
    down = np.flatnonzero((grey < 250).mean(1) > 0.6)
    sky = np.zeros_like(grey)
    inside = np.s_[down[0] : down[-1], across[0] : across[0] + down[-1] - down[0]]
    sky[inside] = grey[inside]
    return sky


def brightest_spot(lightness):
    """Right and down."""
    return np.argwhere(lightness >= lightness.max() - 1).mean(0)[::-1]
