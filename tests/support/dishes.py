"""Small observations and beam files, for which a beam's effect can be worked out by NumPy."""

from pathlib import Path

import numpy as np
import uvh5
from fits import CARDS, write_image
from sky import axes_at

LATITUDE, LONGITUDE = np.radians([-30.0, 21.0])
# Within hours of the epoch J2000, so that north of date is the catalogue's to 1e-4.
DAYS = np.array([-0.13, -0.04, 0.02, 0.11])
SIDEREAL_TIMES = 2 * np.pi * (0.7790572732640 + 1.00273781191135448 * DAYS) + LONGITUDE
CENTRE = (5.27, -1.0)  # It is on the meridian at the epoch.
LINEAR, CIRCULAR = [-5, -7, -8, -6], [-1, -3, -4, -2]
TO_CIRCULAR = np.array([[1, 1j], [1, -1j]]) / np.sqrt(2)


def write(frequencies=(1.0e9, 1.2e9, 1.45e9), antennas=2, products=LINEAR, **header):
    """Each time has the baselines from the first antenna to the others. All are at the site."""
    rows = len(DAYS) * (antennas - 1)
    defaults = {
        "latitude": np.degrees(LATITUDE),
        "longitude": np.degrees(LONGITUDE),
        "altitude": 0.0,
        "antenna_numbers": np.arange(antennas),
        "antenna_names": np.array([f"a{it}" for it in range(antennas)], "S"),
        "antenna_positions": np.zeros((antennas, 3)),
        "mount_type": np.array(["alt-az"] * antennas, "S"),
        "ant_2_array": np.resize(np.arange(1, antennas), rows),
        "time_array": 2451545.0 + np.repeat(DAYS, antennas - 1),
        "uvw_array": np.zeros((rows, 3)),
        "freq_array": np.array(frequencies),
        "polarization_array": products,
        "pol_convention": "avg",
        **uvh5.centre(0, "target", *CENTRE),
    }
    data = np.zeros((rows, len(frequencies), len(products)), "c16")
    return uvh5.write(data=data, **defaults | header)


def direction_at(east, north, centre=CENTRE):
    """Right ascension and declination, from direction cosines."""
    cosines = np.stack([east, north, np.sqrt(1 - np.square(east) - np.square(north))], -1)
    x, y, z = np.transpose(cosines @ axes_at(*np.array(centre)))
    return np.arctan2(y, x) % (2 * np.pi), np.arctan2(z, np.hypot(x, y))


def write_sky(ra, dec, stokes=(1, 0, 0, 0)):
    table = np.c_[np.degrees(ra), np.degrees(dec), np.broadcast_to(stokes, (np.size(ra), 4))]
    np.savetxt("sky.txt", table, header="ra dec i q u v", comments="")
    return "sky.txt"


def predict(skymodel, *options, sky="sky.txt", accuracy=1e-7):
    """Matrices in a Measurement Set's sign, as (row, channel, 2, 2), and the summary."""
    words = ["-o", "out.h5", "--force", "--accuracy", accuracy, *options]
    summary = skymodel("predict", "vis.h5", sky, *words)
    model = uvh5.read("out.h5").conj()
    return model.reshape(*model.shape[:2], 2, 2), summary


def brightness(i, q, u, v):
    return np.array([[i + q, u + 1j * v], [u - 1j * v, i - q]])


def adjoint(matrices):
    return np.conj(np.swapaxes(matrices, -1, -2))


def rotation(angle):
    cosine, sine = np.cos(angle), np.sin(angle)
    return np.moveaxis(np.array([[cosine, sine], [-sine, cosine]]), (0, 1), (-2, -1))


def local_angles(ra=CENTRE[0], dec=CENTRE[1]):
    """The parallactic angle, the elevation and the azimuth at each time."""
    hour = SIDEREAL_TIMES - ra
    sine, cosine = np.sin(LATITUDE), np.cos(LATITUDE)
    return (
        np.arctan2(cosine * np.sin(hour), sine * np.cos(dec) - cosine * np.sin(dec) * np.cos(hour)),
        np.arcsin(sine * np.sin(dec) + cosine * np.cos(dec) * np.cos(hour)),
        np.arctan2(-np.sin(hour), cosine * np.tan(dec) - sine * np.cos(hour)),
    )


def write_fits(name, values, axes, **cards):
    """Each of `axes` is its type, its first value and its step."""
    own = dict.fromkeys(CARDS)
    for number, (kind, first, step) in enumerate(axes, 1):
        own |= {f"CTYPE{number}": kind, f"CRPIX{number}": 1}
        own |= {f"CRVAL{number}": first, f"CDELT{number}": step}
    return write_image(name, values, ">f8", **own | cards)


def write_cubes(matrices, axes, feeds="xy", name="beam_{}_{}.fits", **cards):
    """`matrices` is (plane, y, x, 2, 2)."""
    for row, column in np.ndindex(2, 2):
        for part, take in [("re", np.real), ("im", np.imag)]:
            path = Path(name.format(feeds[row] + feeds[column], part))
            write_fits(path, take(matrices[..., row, column]), axes, **cards)
    return "beam_$(corr)_$(reim).fits"
