"""The signs of Q, U and V in UVFITS files and Measurement Sets, by who wrote them."""

from pathlib import Path

import ms
import numpy as np
import pytest
from astropy.io import fits
from uvh5 import assert_close, write_model

RIGHT = np.pi / 2
# XX, YY, XY and YX, or RR, LL, RL and LR, for the model of write_sky().
NORTH, EAST = [13, 7, 2 + 1j, 2 - 1j], [7, 13, 2 - 1j, 2 + 1j]
CIRCULAR = [11, 9, 3 + 2j, 3 - 2j]
OLD = {"HISTORY": "Read/written with pyuvdata version: 2.4.2."}
FLIPPED, UNFLIPPED = {"pyuvdata_flip_conj": True}, {"pyuvdata_flip_conj": False}


def write_sky(flux="10 3 2 1"):
    Path("sky.cc").write_text(f"i q u v deltax deltay\n{flux} 0 0\n")
    return "sky.cc"


def write_uvfits(cards, antenna_cards, angle=90, first_product=-5, products=4):
    """One row, at noon on 1 January 2000."""
    groups = fits.GroupData(
        np.ones((1, 1, 1, 1, products, 3)),
        parnames=["UU", "VV", "WW", "BASELINE", "DATE"],
        pardata=[[1e-6], [0.0], [0.0], [258.0], [2451545.0]],
        bitpix=-64,
    )
    primary = fits.GroupsHDU(groups)
    axes = {"COMPLEX": 1, "STOKES": first_product, "FREQ": 1e9, "RA": 10, "DEC": 20}
    for axis, (name, value) in enumerate(axes.items(), 2):
        primary.header.update({f"CTYPE{axis}": name, f"CRVAL{axis}": value})
    primary.header.update({"CDELT3": -1} | cards)
    column = fits.Column("POLAA", "E", array=np.broadcast_to(angle, 2))
    antennas = fits.BinTableHDU.from_columns([column], name="AIPS AN")
    antennas.header.update(antenna_cards)
    fits.HDUList([primary, antennas]).writeto("vis.fits")
    return fits


@pytest.mark.parametrize(
    ("layout", "want"),
    [
        (({}, {}), EAST),
        (({}, {}, 0), NORTH),
        ((OLD | {"XORIENT": "north"}, {}), NORTH),
        ((OLD | {"XORIENT": "EAST"}, {}, 0), EAST),
        ((OLD | {"XORIENT": "north"}, {"HASFEED": True}), EAST),
        (({"XORIENT": "north"}, {"HASFEED": False}), NORTH),
        ((OLD | {"TELESCOP": "MWA"}, {}), EAST),
        ((OLD, {}, 90, -1), CIRCULAR),
        (({}, {}, 90, -1, 2), CIRCULAR[:2]),
        ((OLD, {}), "set XORIENT"),
        ((OLD | {"XORIENT": "up"}, {}), 'XORIENT is "up"'),
        (({}, {}, 90, -1), "circular feeds at 90 degrees"),
        (({}, {}, 45), "turned by 45 degrees"),
        (({}, {}, [0, 90]), "differs between antennas"),
    ],
)
def test_uvfits(skymodel, layout, want):
    fits = write_uvfits(*layout)
    words = ["predict", "vis.fits", write_sky(), "-o", "out"]
    if isinstance(want, str):
        assert want in skymodel.refusal(*words)
        write_sky("10 0 0 0")
        want = [10, 10, 0, 0]
    skymodel(*words)
    assert_close(fits.getdata("out").data.reshape(-1, 3) @ [1, 1j, 0], want)


@pytest.mark.parametrize(("system", "time"), [("IAT", "11:59:28"), ("UTC", "12:00:00")])
def test_uvfits_atomic_times_become_utc(skymodel, system, time):
    write_uvfits({}, {"TIMSYS": system, "IATUTC": 32.0})
    instant = f"--time-range=2000-01-01T{time},2000-01-01T{time}"
    assert skymodel("predict", "vis.fits", write_model(), instant)["rows"] == 1


def write_set(keywords, angles, application="", products=(ms.XX, ms.YY, ms.XY, ms.YX)):
    name = ms.write(bands=[([1e9], products)], rows=2)
    with ms.table(name, write=True) as it:
        it.putkeywords(keywords)
    with ms.table(f"{name}/FEED", write=True) as it:
        ms.fill(it, 2, RECEPTOR_ANGLE=np.array([[0, 0], angles], float))
    with ms.table(f"{name}/HISTORY", write=True) as it:
        it.putcell("APPLICATION", 0, application)
    return name


@pytest.mark.parametrize(
    ("layout", "want", "doubts"),
    [
        (({}, [0, RIGHT]), NORTH, []),
        (({}, [RIGHT, 0]), NORTH, ["RECEPTOR_ANGLE"]),
        ((FLIPPED, [0, RIGHT], "pyuvdata"), NORTH, []),
        ((FLIPPED, [RIGHT, 0]), EAST, ["negate Q", "negate V"]),
        ((FLIPPED, [1, 1 + RIGHT]), NORTH, ["RECEPTOR_ANGLE"]),
        ((FLIPPED | {"pyuvdata_xorient": "east"}, [0, 0]), EAST, ["negate Q", "negate V"]),
        ((UNFLIPPED, [0, RIGHT]), np.conj(NORTH), ["negate V"]),
        ((UNFLIPPED, [RIGHT, 0]), np.conj(EAST), ["negate Q"]),
        (({}, [0, 0], "pyuvdata"), np.conj(NORTH), ["negate V"]),
        ((UNFLIPPED, [0, 0], "", [ms.RR, ms.LL, ms.RL, ms.LR]), np.conj(CIRCULAR), ["negate U"]),
    ],
)
def test_measurement_sets(skymodel, layout, want, doubts):
    warnings = skymodel("predict", write_set(*layout), write_sky())["warnings"]
    assert_close(ms.read("obs.ms", "MODEL_DATA"), want)
    about_the_set = [it for it in warnings if it.startswith("obs.ms")]
    assert all(doubt in it for doubt, it in zip(doubts, about_the_set, strict=True))


def test_a_model_without_the_doubtful_parameter_gets_no_warning(skymodel):
    summary = skymodel("predict", write_set(UNFLIPPED, [0, RIGHT]), write_sky("10 3 2 0"))
    assert not any("pyuvdata" in it for it in summary["warnings"])
