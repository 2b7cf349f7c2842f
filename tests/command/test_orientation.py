"""The signs of Q, U and V in each format, by who wrote the file and by --x-feed."""

from pathlib import Path

import ms
import numpy as np
import pytest
import uvfits
import uvh5
from uvh5 import assert_close

RIGHT = np.pi / 2
# XX, YY, XY and YX, or RR, LL, RL and LR, for the model of write_sky().
NORTH, EAST = [13, 7, 2 + 1j, 2 - 1j], [7, 13, 2 - 1j, 2 + 1j]
CIRCULAR = [11, 9, 3 + 2j, 3 - 2j]
OLD = {"HISTORY": "Read/written with pyuvdata version: 2.4.2."}
FLIPPED, UNFLIPPED = {"pyuvdata_flip_conj": True}, {"pyuvdata_flip_conj": False}


def write_sky(flux="10 3 2 1"):
    Path("sky.cc").write_text(f"i q u v deltax deltay\n{flux} 0 0\n")
    return "sky.cc"


def write_uvfits(cards, antenna_cards, angles=(90, 0), first_product=-5, products=4):
    table = uvfits.antennas(*angles, **antenna_cards)
    return uvfits.write(table, shape=(1, 1, products), first_product=first_product, **cards)


def doubts_about(summary, name):
    both = zip(summary["warning_codes"], summary["warnings"], strict=True)
    return [code for code, text in both if text.startswith(name)]


@pytest.mark.parametrize(
    ("layout", "want", "doubts"),
    [
        (({}, {}), EAST, []),
        (({}, {}, (90, 90)), EAST, []),
        (({}, {}, (0, 0)), NORTH, []),
        (({}, {}, (360, 90.00001)), NORTH, []),
        ((OLD | {"XORIENT": "north"}, {}), NORTH, []),
        ((OLD | {"XORIENT": "EAST"}, {}, (0, 0)), EAST, []),
        ((OLD | {"XORIENT": "north"}, {"HASFEED": True}), EAST, []),
        (({"XORIENT": "north"}, {"HASFEED": False}), NORTH, []),
        ((OLD | {"TELESCOP": "MWA"}, {}), EAST, ["x-feed"]),
        (({"TELESCOP": "MWA"}, {}, (0, 90)), NORTH, ["x-feed"]),
        # Y points west, south, or north-east.
        (({}, {}, (0, -90)), [13, 7, -2 - 1j, -2 + 1j], ["feed-angles"]),
        (({}, {}, (90, 180)), [7, 13, -2 + 1j, -2 - 1j], ["feed-angles"]),
        (({}, {}, (0, 45)), [13, 12, (15 + 1j) / 2**0.5, (15 - 1j) / 2**0.5], ["feed-angles"]),
        # As a Measurement Set with these angles.
        (({}, {}, (-90, -90)), NORTH, ["feed-angles"]),
        (({}, {}, (45, 135)), NORTH, ["feed-angles"]),
        (({}, {}, (90, 90), -1), CIRCULAR, ["feed-angles"]),
        (({}, {}, (0, 30), -1), CIRCULAR, ["feed-angles"]),
        (({}, {}, (0, 90), -1), CIRCULAR, []),
        (({}, {}, (0, np.nan), -1), CIRCULAR, []),
        (({}, {}, (90, np.nan)), EAST, []),
        ((OLD, {}, (90, 0), -1), CIRCULAR, []),
        (({}, {}, (90, 0), -1, 2), CIRCULAR[:2], []),
        ((OLD, {}), "did not record which way", []),
        ((OLD | {"XORIENT": "up"}, {}), 'XORIENT is "up"', []),
        (({}, {}, ([0, 90], 0)), "differs between antennas", ["feed-angles"]),
    ],
)
def test_uvfits(skymodel, layout, want, doubts):
    words = ["predict", write_uvfits(*layout), write_sky(), "-o", "out"]
    if isinstance(want, str):
        refusal = skymodel.refusal(*words)
        assert want in refusal
        assert "--x-feed" in refusal
        write_sky("10 0 0 0")
        want = [10, 10, 0, 0]
    assert doubts_about(skymodel(*words), "vis.fits") == doubts
    assert_close(uvfits.samples("out"), want)


def test_each_subarray_has_its_own_feeds(skymodel):
    def write(*angles):
        tables = uvfits.antennas(0, 90), uvfits.antennas(*angles, EXTVER=2)
        return uvfits.write(*tables, shape=(1, 1, 4), parameters={"SUBARRAY": [1, 2]})

    assert "between subarrays" in skymodel.refusal("predict", write(30, 120), write_sky())
    skymodel("predict", write(90, 0), "sky.cc", "-o", "out")
    assert_close(uvfits.samples("out")[:, 0], np.tile([NORTH, EAST], (6, 1)))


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


def write_at_mwa(form, angles):
    """Returns the file, and a function that reads its model in the convention of UVFITS."""
    if form == "uvfits":
        name = write_uvfits({"TELESCOP": "MWA"}, {}, np.degrees(angles or [0, 0]))
        return name, lambda: uvfits.samples("vis.model.fits")
    if form == "uvh5":
        feeds = {"feed_array": [[b"x", b"y"]], "feed_angle": [angles]} if angles else {}
        name = uvh5.write(data=uvh5.noise((2, 1, 4)), telescope_name="MWA", **feeds)
        return name, lambda: uvh5.read("vis.model.h5").conj()
    name = write_set({}, angles or [0, 0])
    with ms.table(f"{name}/OBSERVATION", write=True) as it:
        ms.fill(it, 1, TELESCOPE_NAME=["MWA"])
    return name, lambda: ms.read(name, "MODEL_DATA")


@pytest.mark.parametrize("form", ["uvfits", "uvh5", "ms"])
def test_an_mwa_file_without_angles_gets_a_warning(skymodel, form):
    name, read = write_at_mwa(form, None)
    summary = skymodel("predict", name, write_sky())
    assert doubts_about(summary, name) == ["x-feed"]
    assert "--x-feed east" in summary["warnings"][-1]
    assert_close(read(), NORTH)
    assert not doubts_about(skymodel("predict", name, write_sky("10 0 2 0"), "--force"), name)


@pytest.mark.parametrize("angles", [None, [RIGHT, 0], [0, 0.7]])
@pytest.mark.parametrize("form", ["uvfits", "uvh5", "ms"])
def test_x_feed_replaces_what_the_file_says(skymodel, form, angles):
    name, read = write_at_mwa(form, angles)
    for direction, want in {"north": NORTH, "east": EAST}.items():
        summary = skymodel("predict", name, write_sky(), "--force", "--x-feed", direction)
        assert not doubts_about(summary, name)
        assert_close(read(), want)


def test_x_feed_reaches_every_rank(ranks):
    name = write_uvfits({}, {}, (0, 90))
    ranks(2)("predict", name, write_sky(), "--x-feed=east", "--memory=2K", "-o", "out")
    assert_close(uvfits.samples("out"), EAST)


def test_x_feed_has_no_effect_on_circular_feeds(skymodel):
    name = write_uvfits({}, {}, (0, 0), -1)
    summary = skymodel("predict", name, write_sky(), "--x-feed=east", "-o", "out")
    assert doubts_about(summary, name) == ["no-effect"]
    assert_close(uvfits.samples("out"), CIRCULAR)


@pytest.mark.parametrize("offset", [0, -0.02])
def test_a_beam_offset_gets_a_warning(skymodel, offset):
    name = write_set({}, [0, RIGHT])
    with ms.table(f"{name}/FEED", write=True) as it:
        it.putcell("BEAM_OFFSET", 1, np.array([[offset, 0], [offset, 0]], float))
    summary = skymodel("predict", name, write_sky("10 0 0 0"))
    assert summary["warning_codes"] == ["beam-offset"] * bool(offset)
    assert all("1.15 degrees" in it and "FixMS" in it for it in summary["warnings"])
