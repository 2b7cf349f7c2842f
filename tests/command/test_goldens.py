"""Model visibilities that WSClean, IDG and BBS predicted from the same files."""

import re

import ms
import numpy as np
import pytest
import uvh5

pytestmark = pytest.mark.slow

# The images of each set, if they are not its own.
WSCLEAN = {
    "lofar": None,
    "vlba": None,
    "vlba_scaled": None,
    "ovro": None,
    "ovro_logpol": None,
    "lofar_wide": "idg_lofar",
    "iquv_linear": None,
    "iquv_circular": None,
}


def images_of(real, name):
    return sorted((real / "golden" / (WSCLEAN[name] or f"wsclean_{name}")).glob("*-model.fits"))


def cross_correlations(name, column):
    """WSClean leaves autocorrelations zero."""
    return ms.read(name, column)[ms.read(name, "ANTENNA1") != ms.read(name, "ANTENNA2")]


def distance(got, want):
    return np.linalg.norm(got.astype(complex) - want) / np.linalg.norm(want.astype(complex))


def within_figure(value, figure):
    """Whether it rounds to at most a figure that is given to so many digits."""
    digits = len(figure.split("e")[0]) - 2
    return float(f"{value:.{digits}e}") <= float(figure)


@pytest.mark.parametrize("name", WSCLEAN)
def test_wsclean_images(skymodel, real, name):
    vis = ms.unpack(real / f"golden/wsclean_{name}/{name}.ms.tar.gz")
    want = cross_correlations(vis, "MODEL_DATA")
    for accuracy, allowed in [(1e-5, 2e-5), (1e-8, 1e-6)]:
        options = ["--image-steps", "--skip-autos", "--accuracy", accuracy, "--force"]
        skymodel("predict", vis, *images_of(real, name), "--output-column", "OURS", *options)
        assert distance(cross_correlations(vis, "OURS"), want) < allowed


def test_wsclean_image_on_the_uvh5_twin(skymodel, real):
    folder = real / "golden/wsclean_vlba"
    summary = skymodel(
        "subtract", folder / "vlba_model.uvh5", folder / "vlba-model.fits", "-o", "r"
    )
    assert summary["rms_after"] < 2e-5 * summary["rms_before"]
    assert not summary["warnings"]


def frequency_of(image):
    return float(re.search(rb"CRVAL3  = *(\S+)", image.read_bytes()[:28800])[1])


@pytest.mark.parametrize(
    ("name", "figure"),
    [
        ("lofar", "6.2e-4"),
        ("vlba_scaled", "9.4e-4"),
        ("ovro", "4.9e-7"),
        ("ovro_logpol", "1.5e-5"),
        ("lofar_wide", "5.9e-5"),
    ],
)
def test_wsclean_lists(skymodel, real, name, figure):
    """WSClean holds each spectrum at its image's frequency, across that image's channels.

    So every sample becomes a row at that frequency, with its baseline scaled to match.
    """
    vis = ms.unpack(real / f"golden/wsclean_{name}/{name}.ms.tar.gz")
    images = images_of(real, name)
    model = next(it for it in images[0].parent.iterdir() if it.suffix in (".txt", ".skymodel"))
    crossed = ms.read(vis, "ANTENNA1") != ms.read(vis, "ANTENNA2")
    frequencies = np.array([it for it, _ in ms.setups(vis)])[crossed]
    uvw = ms.read(vis, "UVW")[crossed]
    ra, dec = ms.read(f"{vis}/FIELD", "PHASE_DIR")[0, 0]

    want = cross_correlations(vis, "MODEL_DATA")[..., 0]
    got = np.empty(want.shape, complex)
    edges = np.arange(len(images) + 1) * want.shape[1] // len(images)
    for image, first, last in zip(images, edges, edges[1:], strict=False):
        held = frequency_of(image)
        rows = (uvw[:, None] * frequencies[:, first:last, None] / held).reshape(-1, 3)
        header = {"uvw_array": rows, "freq_array": [held]} | uvh5.centre(0, "field", ra, dec)
        uvh5.write("held.h5", np.zeros((len(rows), 1, 1), complex), **header)
        skymodel("predict", "held.h5", model, "--accuracy", 1e-9, "--force")
        got[:, first:last] = uvh5.read("held.model.h5").reshape(len(uvw), -1)
    assert within_figure(distance(got, want), figure)


@pytest.mark.parametrize(("model", "figure"), [("original", "1.35e-3"), ("patches", "1.32e-3")])
def test_bbs_lists(skymodel, real, model, figure):
    vis = ms.unpack(real / "ms/lofar_3c48.ms.tar.gz")
    skymodel("predict", vis, real / f"golden/bbs_lofar/sky_{model}.skymodel", "--force")
    bbs = ms.unpack(real / "golden/bbs_lofar/tPredict.tab.tar.gz", "bbs")
    assert within_figure(
        distance(ms.read(vis, "MODEL_DATA"), ms.read(bbs, "PREDICT_nobeam")), figure
    )


def test_idg_image(skymodel, real):
    folder = real / "golden/idg_lofar"
    vis = ms.unpack(folder / "tDDECal.ms.tar.gz")
    skymodel("predict", vis, folder / "foursources-model.fits", "--output-column", "OURS")
    want = ms.read(vis, "foursources_DATA")
    # IDG left the other rows partly empty.
    whole = (want[..., 0] != 0).all(axis=1)
    assert whole.sum() == 60
    assert within_figure(distance(ms.read(vis, "OURS")[whole], want[whole]), "2.7e-5")
