"""A small sky, and how other programs would write it."""

from pathlib import Path

import numpy as np
from sky import ARCSECOND, REFERENCE_FREQUENCY, Sky
from uvh5 import FREQUENCIES, noise, random_uvw, read, write

CENTRE = (1.0, 0.5)
HERE = "57.29577951308232 28.64788975654116"


def predicted(skymodel, *words, **header):
    """As (row, channel, Stokes parameter)."""
    write(data=noise((40, 6, 4)), polarization_array=[1, 2, 3, 4], **header)
    skymodel("predict", "vis.h5", *words, "-o", "out.h5", "--force")
    return read("out.h5")


def planes_of(sky):
    return sky.planes(random_uvw(40), FREQUENCIES, np.tile(CENTRE, (40, 1)))


def sky_of(polarised=True, shapes=(False,)):
    return Sky.about(CENTRE, 0.03, np.random.default_rng(3), polarised, shapes, count=5)


def rows_of(sky):
    """Degrees, and the axes in arcseconds."""
    shapes = sky.ellipse.T / [ARCSECOND, ARCSECOND, np.radians(1)]
    return np.c_[np.degrees(sky.ra), np.degrees(sky.dec), sky.stokes, sky.index, shapes].tolist()


def saved(name, text):
    Path(name).write_text(text)
    return name


def hyperdrive_of(sky):
    return {
        f"source {k}": [
            {
                "ra": ra,
                "dec": dec,
                "comp_type": {"gaussian": {"maj": a, "min": b, "pa": pa}} if a else "point",
                "flux_type": {
                    "power_law": {
                        "si": index,
                        "fd": {"freq": REFERENCE_FREQUENCY, "i": i, "q": q, "u": u, "v": v},
                    }
                },
            }
        ]
        for k, (ra, dec, i, q, u, v, index, a, b, pa) in enumerate(rows_of(sky))
    }


def tigger_text_of(sky):
    rows = [" ".join(map(str, ["s", *row, 1.2e9])) for row in rows_of(sky)]
    return "\n".join(["#format: name ra_d dec_d i q u v spi emaj_s emin_s pa_d freq0", *rows, ""])


def hyperdrive_spectrum(text):
    ra, dec = HERE.split()
    return f"a:\n- {{ra: {ra}, dec: {dec}, comp_type: point, flux_type: {text}}}\n"
