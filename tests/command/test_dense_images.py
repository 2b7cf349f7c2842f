"""Images with so many lit pixels that they are kept and transformed as images."""

import ms
import numpy as np
import pytest
from fits import write_image
from uvh5 import FREQUENCIES, assert_close, model_of, noise, random_uvw, read, timed, write

SIDE = 370
CELL = 0.001
GRID = {"CRPIX1": 186, "CRPIX2": 181, "CDELT1": -CELL, "CDELT2": CELL}
# Flux, row and column.
BRIGHT = [(2.0, 180, 185), (0.5, 3, 360), (-0.25, 369, 0)]
SOURCES = [(flux, (185 - x) * CELL, (y - 180) * CELL) for flux, y, x in BRIGHT]


def sky():
    """As a multi-scale CLEAN leaves it, with a trace in every pixel."""
    pixels = np.full((SIDE, SIDE), 1e-14)
    for flux, y, x in BRIGHT:
        pixels[y, x] = flux
    return pixels


def dense(name="m.fits", scale=1, **cards):
    return write_image(name, scale * sky(), **GRID | cards)


def test_every_pixel_counts(skymodel):
    pixels = noise((SIDE, SIDE)).real / SIDE
    write(data=noise((3, 2, 1)))
    words = ["predict", "vis.h5", write_image("m.fits", pixels, **GRID), "--force", "--verify=2"]
    y, x = np.indices(pixels.shape).reshape(2, -1)
    sources = np.transpose([pixels.ravel(), (185 - x) * CELL, (y - 180) * CELL])
    want = model_of(random_uvw(3), FREQUENCIES[[0, -1]], sources)
    for method in ("auto", "grid", "direct"):
        summary = skymodel(*words, "--method", method)
        assert_close(read("vis.model.h5"), want)
        assert summary["components"] == SIDE**2
        assert summary["verify_samples"] == 4


@pytest.mark.parametrize("memory", ["1G", "6M"])
@pytest.mark.threads
def test_planes_and_stokes_parameters_follow_their_polynomials(skymodel, memory):
    data = noise((300, 6, 4))
    write(data=data, storage={"chunks": (8, 2, 1)})
    names = [dense("a.fits", CRVAL3=1e9), dense("b.fits", 2, CRVAL3=1.5e9)]
    names.append(dense("q.fits", 0.5, CRVAL4=2))
    words = ["subtract", "vis.h5", *names, "--memory", memory]
    assert ("sweeps" in skymodel(*words, "--explain")["plan"][0]) == (memory == "6M")
    assert skymodel(*words)["method"] == "grid"
    i = np.linspace(1, 2, 6)
    products = np.transpose([i + 0.5, i - 0.5, 0 * i, 0 * i])
    model = model_of(random_uvw(300), sources=SOURCES) * products
    assert_close(read("vis.residual.h5"), data - model, 5e-5)


def test_steps_and_a_chosen_window_meet(skymodel):
    write(**timed())
    names = [dense("a.fits", CRVAL3=1.1e9), dense("b.fits", 3, CRVAL3=1.4e9)]
    skymodel("subtract", "vis.h5", *names, "--image-steps", "--window", "7")
    model = model_of(random_uvw(40), sources=SOURCES) * np.c_[[1, 1, 0, 0, 0, 3]]
    assert_close(read("vis.residual.h5"), noise((40, 6, 2)) - model, 5e-5)


@pytest.mark.parametrize("more", [[], ["--memory", "8M"], ["--method", "delay"]])
def test_the_windows_of_a_measurement_set_share_one_grid(skymodel, more):
    bands = [([1.0e9, 1.1e9, 1.2e9], [ms.XX, ms.YY, ms.XY]), ([1.5e9, 1.4e9], [ms.LL, ms.RR])]
    ms.write(bands=bands, rows=60)
    words = ["predict", "obs.ms", dense(), "--output-column", "MODEL_DATA", *more]
    if not more:
        assert skymodel(*words, "--explain")["plan"][0].startswith("window 1 and 1 more, image")
    skymodel(*words)
    want = ms.model_cells("obs.ms", sources=SOURCES)
    assert_close(ms.flat(ms.cells("obs.ms", "MODEL_DATA")), ms.flat(want), 2e-5)


def test_smearing_is_that_of_the_points(skymodel):
    write(**timed())
    words = ["predict", "vis.h5", "--force", "--time-smearing", "--bandwidth-smearing"]
    skymodel(*words, write_image("few.fits", sky().round(3), **GRID), "--method", "reference")
    want = read("vis.model.h5")
    assert np.abs(want - model_of(random_uvw(40), sources=SOURCES)).max() > 0.01
    assert skymodel(*words, dense())["method"] == "grid"
    assert_close(read("vis.model.h5"), want, 2e-5)


def test_it_is_described_and_chosen_from_as_its_points_are(skymodel):
    facts = skymodel("info", dense())
    assert (facts["components"], facts["negative"]) == (SIDE**2, 1)
    assert facts["flux"] == pytest.approx(2.25)

    sparse = skymodel("info", write_image("few.fits", sky().round(3), **GRID))
    for words in (["--min-flux", "0.1"], ["--brightest", "3"]):
        skymodel("predict", write(), "m.fits", "--force", *words)
        assert sparse["fingerprint"] in read("vis.model.h5", "Header/history").decode()
        assert_close(read("vis.model.h5"), model_of(random_uvw(40), sources=SOURCES))


def test_its_fingerprint_is_the_sum_of_its_parts(skymodel):
    def fingerprint(pixels):
        return int(skymodel("info", write_image("m.fits", pixels, **GRID))["fingerprint"], 16)

    north = np.arange(SIDE)[:, None] > 180
    assert fingerprint(sky()) == (fingerprint(sky() * north) + fingerprint(sky() * ~north)) % 2**64


def test_an_invalid_pixel_is_named_or_dropped(skymodel):
    pixels = sky()
    pixels[4, 6] = np.inf
    name = write_image("m.fits", pixels, **GRID)
    assert "pixel (7, 5)" in skymodel.refusal("info", name)
    assert skymodel("info", name, "--drop-invalid")["components"] == SIDE**2 - 1
