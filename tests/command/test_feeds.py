"""UVH5's feed angles, against Jones matrices."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from test_dense_images import SOURCES, dense
from uvh5 import assert_close, model_of, noise, random_uvw, read, write, write_model

LINEAR, CIRCULAR = [-5, -7, -8, -6], [-1, -3, -4, -2]
NUMBERS = np.array([11, 4, 7])
FIRST, SECOND = np.array([0, 0, 1, 2, 2]), np.array([1, 2, 2, 0, 2])
RIGHT = np.pi / 2


def write_with_feeds(names, angles, **changes):
    uvw = random_uvw(5) * (FIRST != SECOND)[:, None]
    header = {
        "polarization_array": LINEAR if "x" in names else CIRCULAR,
        "feed_array": np.tile(np.array(list(names), "S1"), (3, 1)),
        "feed_angle": np.broadcast_to(angles, (3, 2)),
        "antenna_numbers": NUMBERS,
        "ant_1_array": NUMBERS[FIRST],
        "ant_2_array": NUMBERS[SECOND],
    } | changes
    write(data=noise((5, 6, len(header["polarization_array"]))), uvw_array=uvw, **header)
    Path("sky.cc").write_text("deltax deltay i q u v\n0.01 0.02 10 3 2 1\n")
    return model_of(uvw, sources=[(1, 0.01, 0.02)])


def seen(names, angles, i, q, u, v):
    """As (row, 1, correlation), with the fields along north and east."""
    jones = np.zeros((3, 2, 2), complex)
    for name, angle in zip(names, np.broadcast_to(angles, (3, 2)).T, strict=True):
        along, across = np.c_[np.cos(angle), np.sin(angle)], np.c_[-np.sin(angle), np.cos(angle)]
        hand = {"r": 1j, "l": -1j}.get(name, 0)
        jones[:, int(name in "yl")] = (along + hand * across) / np.hypot(1, abs(hand))
    sky = np.array([[i + q, u + 1j * v], [u - 1j * v, i - q]])
    return (jones[FIRST] @ sky @ jones[SECOND].conj().swapaxes(1, 2)).conj().reshape(5, 1, 4)


@pytest.mark.parametrize(
    ("names", "angles"),
    [
        ("xy", [0, RIGHT]),
        ("xy", [RIGHT, 0]),
        ("xy", [np.pi, 3 * RIGHT]),
        ("xy", [np.pi / 4, -np.pi / 4]),
        ("yx", [0.3 + RIGHT, 0.3]),
        ("xy", [0.3, 0.35 + RIGHT]),
        ("xy", [[0, RIGHT], [0.4, 0.4 + RIGHT], [2.5, 2.5 - RIGHT]]),
        ("rl", [0, 0]),
        ("lr", [0.3, 0.5]),
        ("rl", [[0, 0], [0.4, 0.4], [-2.5, -2.4]]),
    ],
)
def test_each_row_is_turned_by_its_antennas_angles(skymodel, names, angles):
    phases = write_with_feeds(names, angles)
    skymodel("predict", "vis.h5", "sky.cc", "--verify")
    assert_close(read("vis.model.h5"), phases * seen(names, angles, 10, 3, 2, 1))
    assert (read("vis.model.h5")[4, :, ::3].imag == 0).all()

    model = write_model(sources=[(2, 0.01, 0.02)])
    skymodel("predict", "vis.h5", model, "--force", "--pol-convention=sum", "--memory=2K")
    assert_close(read("vis.model.h5"), phases * seen(names, angles, 1, 0, 0, 0))


UNLIKE = [[0, RIGHT], [0.4, 0.4 + RIGHT], [2.5, 2.5 - RIGHT]]


@pytest.mark.parametrize("method", ["reference", "direct", "factored", "delay", "grid"])
def test_every_method_turns_the_feeds(skymodel, method):
    phases = write_with_feeds("xy", UNLIKE)
    assert skymodel("predict", "vis.h5", "sky.cc", "--method", method)["method"] == method
    assert_close(read("vis.model.h5"), phases * seen("xy", UNLIKE, 10, 3, 2, 1), 2e-4)


@pytest.mark.parametrize("memory", ["1G", "6M"])
def test_rows_with_one_uvw_get_their_own_feeds_from_an_image(skymodel, memory):
    write_with_feeds("xy", UNLIKE)
    uvw = np.tile(random_uvw(1), (5, 1))
    with h5py.File("vis.h5", "r+") as file:
        file["Header/uvw_array"][...] = uvw
    images = dense("i.fits"), dense("u.fits", 0.5, CRVAL4=3)
    skymodel("predict", "vis.h5", *images, "--verify=1", "--memory", memory)
    want = model_of(uvw, sources=SOURCES) * seen("xy", UNLIKE, 1, 0, 0.5, 0)
    assert_close(read("vis.model.h5"), want, 5e-5)


def test_verify_measures_the_correlations_that_are_written(skymodel):
    """XX is I + U here, so the errors of the Stokes planes would add up to another figure."""
    write_with_feeds("xy", [np.pi / 4, -np.pi / 4], polarization_array=[-5])
    Path("sky.cc").write_text("deltax deltay i u\n0.01 0.02 3 0\n-0.03 0.01 10 9\n")
    options = ["--method=grid", "--accuracy=1e-2", "--verify=5"]
    summary = skymodel("predict", "vis.h5", "sky.cc", *options)
    # The last row is an autocorrelation, which is not verified.
    got = read("vis.model.h5")[:4]
    want = model_of(random_uvw(5)[:4], sources=[(3, 0.01, 0.02), (19, -0.03, 0.01)])
    error = np.linalg.norm(got - want) / np.linalg.norm(want)
    assert error > 1e-6
    assert summary["verify_samples"] == 4 * 6
    assert summary["verify_error"] == pytest.approx(error, rel=1e-3)


def test_one_correlation_of_turned_feeds(skymodel):
    angles = [np.pi / 4, -np.pi / 4]
    phases = write_with_feeds("xy", angles, polarization_array=[-6])
    skymodel("predict", "vis.h5", "sky.cc")
    assert_close(read("vis.model.h5"), phases * (10 - 2))


@pytest.mark.parametrize(
    ("names", "angles", "changes", "cause"),
    [
        ("xy", [-RIGHT, -RIGHT], {}, "far from a right angle"),
        ("xy", [0, -RIGHT], {}, "south or west"),
        ("rl", [RIGHT, RIGHT], {}, "circular feeds at 90 degrees"),
        ("xy", [np.nan, 0], {}, "no angle for a feed x"),
        ("xy", [0, RIGHT], {"polarization_array": CIRCULAR}, "no angle for a feed r"),
        ("xy", [1, 1 + RIGHT], {"polarization_array": [1, 2, 3, 4]}, "Stokes parameters"),
        ("rl", [[0], [1], [2]], {"antenna_numbers": None}, "Header/antenna_numbers"),
    ],
)
def test_angles_without_a_clear_meaning_take_only_stokes_i(skymodel, names, angles, changes, cause):
    phases = write_with_feeds(names, angles, **changes)
    assert cause in skymodel.refusal("predict", "vis.h5", "sky.cc")
    skymodel("predict", "vis.h5", write_model(sources=[(1, 0.01, 0.02)]))
    assert_close(read("vis.model.h5")[..., :2], phases * [1, 0])
