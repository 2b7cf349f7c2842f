"""Grids across ranks: whole while they fit, and in slabs when they do not."""

import re

import ms
import numpy as np
import pytest
from dirty import dirty_of, read_pixels
from fits import write_image
from uvh5 import assert_close, model_of, noise, random_uvw, read, write, write_model

pytestmark = pytest.mark.slow

PRIME = 509
IMAGE = ["image", "vis.h5", "-o", "d.fits", "--size", PRIME, "--scale", "5arcsec", "--force"]


def assert_dirty_image(data):
    at = np.random.default_rng(3).integers(0, PRIME, (2, 300))
    at[0, :4] = at[1, 2:6] = [0, PRIME - 1, 0, PRIME - 1]
    want = dirty_of(random_uvw(len(data)), data[..., 0], PRIME, 5 / 3600, at=at)
    assert_close(read_pixels("d.fits", PRIME)[*at], want, 3e-6)


def mebibytes_needed(program):
    line = program.refusal(*IMAGE, "--memory", "1M", status=2)
    return int(re.search(r"needs --memory (\d+)M", line)[1])


def test_ranks_image_their_own_rows_while_the_grid_fits(ranks):
    write(data=noise((41, 6, 1)))
    assert "slabs" not in ranks(3).run(*IMAGE).stdout
    assert_dirty_image(noise((41, 6, 1)))


@pytest.mark.parametrize("count", [2, 3, 4])
def test_an_image_too_big_for_one_rank_is_made_in_slabs(skymodel, ranks, count):
    write(data=noise((41, 6, 1)))
    whole, share = mebibytes_needed(skymodel), mebibytes_needed(ranks(count))
    assert share <= whole / count + 2
    assert "needs --memory" in skymodel.refusal(*IMAGE, f"--memory={share}M", status=2)
    assert "in slabs" in ranks(count).run(*IMAGE, f"--memory={share}M").stdout
    assert_dirty_image(noise((41, 6, 1)))


def write_sky():
    """Returns its sources."""
    # A trace in every pixel keeps it an image.
    pixels = np.full((PRIME, PRIME), 1e-14)
    bright = [(2.0, 250, 260), (0.5, 3, 500), (-0.25, 508, 0)]
    for flux, y, x in bright:
        pixels[y, x] = flux
    write_image("m.fits", pixels, CRPIX1=255, CRPIX2=255, CDELT1=-0.001, CDELT2=0.001)
    return [(flux, (254 - x) * 0.001, (y - 254) * 0.001) for flux, y, x in bright]


@pytest.mark.parametrize(("count", "form"), [(2, "h5"), (3, "ms"), (4, "h5")])
def test_a_model_image_too_big_for_one_rank_is_predicted_in_slabs(ranks, count, form):
    sources = write_sky()
    vis = write(data=noise((200, 6, 2))) if form == "h5" else ms.write(rows=200)
    words = ["predict", vis, "m.fits", "--memory=2M", "--method=grid"]
    assert f"in slabs on {count} ranks" in " ".join(ranks(count)(*words, "--explain")["plan"])
    ranks(count)(*words)
    got = read("vis.model.h5") if form == "h5" else ms.read(vis, "MODEL_DATA")
    assert_close(got, model_of(random_uvw(200), sources=sources), 5e-5)


def test_slabs_and_components_share_the_tightest_accuracy(ranks):
    sources, uvw = write_sky(), random_uvw(20)
    write(uvw_array=uvw, data=noise((20, 6, 2)).astype("c16"))
    words = ["predict", "vis.h5", "m.fits", write_model(), "--memory=4M", "--accuracy=1e-11"]
    assert "in slabs" in " ".join(ranks(3)(*words, "--method=grid", "--explain")["plan"])
    ranks(3)(*words, "--method=grid")
    assert_close(read("vis.model.h5"), model_of(uvw, sources=sources) + model_of(uvw), 1e-8)


def test_a_row_too_long_for_the_slabs_is_summed_and_a_rank_may_have_none(ranks):
    sources, uvw = write_sky(), random_uvw(3)
    uvw[1] *= 6
    write(uvw_array=uvw, data=noise((3, 6, 2)))
    (warning,) = ranks(4)("predict", "vis.h5", "m.fits", "--memory=2M", "--method=grid")["warnings"]
    assert "does not fit even in slabs" in warning
    assert_close(read("vis.model.h5"), model_of(uvw, sources=sources), 5e-5)


def test_ranks_share_their_weights_and_the_beam(skymodel, ranks):
    write(data=noise((400, 6, 1)))
    words = ["image", "vis.h5", "--size=32", "--scale=5arcsec", "--robust=-0.5", "-o"]
    together, alone = ranks(3)(*words, "together.fits"), skymodel(*words, "alone.fits")
    assert_close(read_pixels("together.fits", 32), read_pixels("alone.fits", 32), 1e-6)
    assert together["beam_major_degrees"] == pytest.approx(alone["beam_major_degrees"])
