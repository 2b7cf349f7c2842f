"""Dirty images by NumPy and WSClean, and readers for FITS and PNG."""

from pathlib import Path

import numpy as np
from programs import wsclean
from uvh5 import FREQUENCIES, C


def dirty_of(uvw, data, size, cell, weights=1, frequencies=FREQUENCIES, at=None):
    """Of Stokes I as (row, channel), on pixels of `cell` degrees: all, or those `at` (y, x)."""
    y, x = np.indices((size, size)) if at is None else at
    l, m = np.radians([(size // 2 - x) * cell, (y - size // 2) * cell])
    path = np.stack([l, m, np.sqrt(1 - l * l - m * m) - 1], axis=-1) @ uvw.T
    weights = np.broadcast_to(weights, data.shape)
    fringes = np.exp(-2j * np.pi * path[..., None] * frequencies / C)
    return (fringes * weights * data).real.sum((-2, -1)) / weights.sum()


def wsclean_image(name, scale, more="-weight natural", kind="dirty"):
    """128 pixels square, with its header."""
    from astropy.io import fits

    options = f"-size 128 128 -scale {scale} -use-wgridder -wgridder-accuracy 1e-6 {more}"
    wsclean(f"{options} -no-small-inversion -reorder -quiet {name}")
    return fits.getdata(f"wsclean-{kind}.fits", header=True)


def read_pixels(name, size):
    data = Path(name).read_bytes()
    header = (data.index(b"END".ljust(80)) // 2880 + 1) * 2880
    return np.frombuffer(data, ">f4", size * size, header).reshape(size, size)


def colours_of(png):
    """[down, right, channel], of a picture's square of sky. The rest and the beam are 0."""
    from PIL import Image

    colours = np.asarray(Image.open(png).convert("RGB"), float)
    black = colours.max(-1) == 0
    left, right = np.flatnonzero(black.mean(0) > 0.6)[:2]
    top, bottom = np.flatnonzero(black.mean(1) > 0.6)
    sky = np.zeros_like(colours)
    sky[top:bottom, left:right] = colours[top:bottom, left:right]
    sky[np.ptp(sky, axis=-1) == 0] = 0
    return sky


def lightness_of(png):
    return colours_of(png) @ [0.299, 0.587, 0.114]


def brightest_spot(lightness):
    """Right and down."""
    return np.argwhere(lightness >= lightness.max() - 1).mean(0)[::-1]
