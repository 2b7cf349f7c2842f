"""UVFITS files written by astropy, and their samples."""

import numpy as np
from astropy.io import fits
from uvh5 import C, noise, random_uvw

ROWS = 12
UVW = random_uvw(ROWS)
NOON = 2451545.0  # On 1 January 2000.


def table(name, columns, units=None, **cards):
    """Each column has a value, or a list of them, for each row."""
    made = []
    for column, values in columns.items():
        values = np.asarray(values)
        form = "16A" if values.dtype.kind == "U" else f"{values[0].size}D"
        made.append(fits.Column(column, form, (units or {}).get(column), array=values))
    hdu = fits.BinTableHDU.from_columns(made, name=name)
    hdu.header.update(cards)
    return hdu


def antennas(first=0, second=0, **cards):
    """Two, with their POLAA and POLAB."""
    angles = {"POLAA": np.broadcast_to(first, 2), "POLAB": np.broadcast_to(second, 2)}
    return table("AIPS AN", {"NOSTA": [1, 2]} | angles, **cards)


def sources(offsets, names=("a", "b", "c")):
    """All at the file's centre, with a FREQOFF for each IF."""
    count = len(offsets)
    place = {"RAEPO": [10] * count, "DECEPO": [20] * count, "EPOCH": [2000] * count}
    identity = {"ID. NO.": 1 + np.arange(count), "SOURCE": names[:count]}
    return table("AIPS SU", identity | place | {"FREQOFF": offsets})


def write(
    *tables, shape=(1, 3, 1), first_product=-5, uvw=UVW, parameters=None, weights=True, **cards
):
    """`shape` is (IF, channel, product). `parameters` are repeated along the rows."""
    data = noise((ROWS, 1, 1, *shape))
    given = {"BASELINE": 258, "DATE": NOON} | (parameters or {})
    groups = fits.GroupData(
        np.stack([data.real, data.imag, np.ones(data.shape)][: 2 + weights], -1),
        parnames=["UU", "VV", "WW", *given],
        pardata=[*uvw.T / C, *(np.resize(it, ROWS).astype(float) for it in given.values())],
        bitpix=-64,
    )
    primary = fits.GroupsHDU(groups)
    axes = {"COMPLEX": 1, "STOKES": first_product, "FREQ": 1e9, "IF": 1, "RA": 10, "DEC": 20}
    for axis, (name, value) in enumerate(axes.items(), 2):
        primary.header.update({f"CTYPE{axis}": name, f"CRVAL{axis}": value})
    primary.header.update({"CDELT3": -1, "CDELT4": 1e7} | cards)
    fits.HDUList([primary, *tables]).writeto("vis.fits", overwrite=True)
    return "vis.fits"


def samples(path):
    """As (row, channel, product)."""
    with fits.open(path) as file:
        data = file[0].data.data
        return (data[..., 0] + 1j * data[..., 1]).reshape(len(data), -1, data.shape[-2])
