"""What `skymodel image` takes of the data, how it weights them, and what it says of the result."""

from pathlib import Path

import h5py
import ms
import numpy as np
import pytest
from astropy.io import fits
from astropy.wcs import WCS
from dirty import colours_of, dirty_of, lightness_of, read_pixels, wsclean_image
from PIL import Image
from scipy import ndimage, optimize
from test_feeds import seen, write_with_feeds
from uvh5 import (
    FREQUENCIES,
    C,
    assert_close,
    model_of,
    noise,
    random_uvw,
    timed,
    write,
    write_model,
)

pytestmark = pytest.mark.filterwarnings("ignore")

SMALL = ["-o", "d.fits", "--size", 31, "--scale", "5arcsec", "--force"]
CELL = 5 / 3600
UVW, DATA = random_uvw(40), noise((40, 6, 1))


@pytest.mark.parametrize(
    ("words", "channels"),
    [
        (["1,2"], [1, 4, 5]),
        (["1~2"], [1, 4, 5]),
        (["0"], [0, 2, 3]),
        (["2,"], [5]),
        (["0-1", "--window=7"], [0, 1]),
        (["1.1GHz, 1300 MHz"], [1, 2, 3]),
        ([",1.15ghz"], [0, 1]),
    ],
)
def test_channels_are_counted_in_each_window_or_named_by_frequency(skymodel, words, channels):
    write(data=DATA, **timed() | {"ant_2_array": np.ones(40, int)})
    skymodel("image", "vis.h5", *SMALL, "--channel-range", *words)
    want = dirty_of(UVW, DATA[:, channels, 0], 31, CELL, frequencies=FREQUENCIES[channels])
    assert_close(read_pixels("d.fits", 31), want, 3e-6)
    header, (low, high) = fits.getheader("d.fits"), FREQUENCIES[channels][[0, -1]]
    assert [header["CRVAL3"], header["CDELT3"]] == pytest.approx(
        [(low + high) / 2, high - low + 1e6]
    )


def test_a_channel_range_may_leave_out_a_whole_window_of_a_set(skymodel):
    name = ms.write(bands=[(FREQUENCIES, [ms.XX]), (FREQUENCIES[:2] / 2, [ms.RR])])
    assert skymodel("image", name, *SMALL, "--channel-range=3,4")["rows"] == 12
    data = np.array(ms.cells(name, "DATA")[::2])[:, 3:5, 0]
    want = dirty_of(random_uvw(24)[::2], data, 31, CELL, frequencies=FREQUENCIES[3:5])
    assert_close(read_pixels("d.fits", 31), want, 3e-6)


def test_x_feed_east_negates_q(skymodel):
    data = np.concatenate([3 * DATA, DATA], axis=-1)
    skymodel("image", write(data=data), *SMALL, "--stokes=Q", "--x-feed=east")
    assert_close(read_pixels("d.fits", 31), dirty_of(UVW, -DATA[..., 0], 31, CELL), 3e-6)


def test_a_refusal_of_q_blames_turned_feeds(skymodel):
    write_with_feeds("xy", [np.pi / 4, 3 * np.pi / 4], polarization_array=[-5, -6])
    assert "at these angles" in skymodel.refusal("image", "vis.h5", *SMALL, "--stokes=Q")


def test_the_summary_is_in_the_files_unit(skymodel):
    done = skymodel.run("image", write(data=DATA, vis_units="uncalib"), *SMALL)
    assert done.stdout.count(" uncalib/beam") == 2
    assert "[data-units]" in done.stderr


def test_a_uv_range_is_in_metres_or_wavelengths(skymodel):
    skymodel("image", write(data=DATA), *SMALL, "--uv-range=800m,7klambda")
    metres = np.hypot(*UVW.T[:2])[:, None]
    inside = (metres >= 800) & (metres * FREQUENCIES / C <= 7e3)
    assert_close(
        read_pixels("d.fits", 31), dirty_of(UVW, DATA[..., 0], 31, CELL, 1.0 * inside), 3e-6
    )


@pytest.mark.parametrize("centre", [(57.4, 28.6), (100.0, 70.0), (200.0, -10.0)])
def test_each_pixel_about_another_centre_is_the_sum_towards_it(skymodel, centre):
    skymodel(
        "image", write(data=DATA), *SMALL[:4], "--scale=3arcsec", "--centre={},{}".format(*centre)
    )
    wcs = WCS(fits.getheader("d.fits")).celestial
    assert wcs.pixel_to_world_values(15, 15) == pytest.approx(centre)
    ra, dec = np.radians(wcs.pixel_to_world_values(*np.indices((31, 31))[::-1]))
    outward, along = np.cos(dec) * np.cos(ra - 1), np.sin(dec)
    l = np.cos(dec) * np.sin(ra - 1)
    m, n = along * np.cos(0.5) - outward * np.sin(0.5), along * np.sin(0.5) + outward * np.cos(0.5)
    path = np.stack([l, m, n - 1], -1) @ UVW.T
    fringes = np.exp(-2j * np.pi * path[..., None] * FREQUENCIES / C)
    assert_close(read_pixels("d.fits", 31), (fringes * DATA[..., 0]).real.mean((2, 3)), 3e-6)


@pytest.mark.parametrize(
    ("names", "angles"),
    [
        ("xy", [0, np.pi / 2]),
        ("xy", [np.pi / 2, 0]),
        ("xy", [0.3, 0.3 + np.pi / 2]),
        ("rl", [0, 0]),
        ("rl", [0.3, 0.5]),
    ],
)
def test_each_stokes_parameter_comes_back_from_any_feeds(skymodel, names, angles):
    phases = write_with_feeds(names, angles)
    with h5py.File("vis.h5", "r+") as file:
        file["Data/visdata"][...] = phases * seen(names, angles, 10, 3, -2, 1)
    for index, (letter, flux) in enumerate(zip("IQUV", [10, 3, -2, 1], strict=True)):
        skymodel("image", "vis.h5", *SMALL, "--stokes", letter)
        want = dirty_of(random_uvw(5)[:4], flux * phases[:4, :, 0], 31, CELL)
        assert_close(read_pixels("d.fits", 31), want, 3e-5)
        assert fits.getheader("d.fits")["CRVAL4"] == 1 + index


@pytest.mark.parametrize(
    ("ours", "theirs", "kind"),
    [
        ("--robust=0.5", "-weight briggs 0.5", "dirty"),
        ("--weight=uniform", "-weight uniform", "dirty"),
        ("--weight=briggs --psf", "-weight briggs 0 -make-psf", "psf"),
        ("--stokes=Q", "-weight natural -pol Q", "dirty"),
        ("--stokes=U", "-weight natural -pol U", "dirty"),
        ("--stokes=V", "-weight natural -pol V", "dirty"),
        ("--channel-range=2,5", "-weight natural -channel-range 2 6", "dirty"),
    ],
)
def test_wsclean_makes_the_same_images(skymodel, real, ours, theirs, kind):
    name = ms.unpack(real / "ms/lofar_3c48.ms.tar.gz")
    skymodel("image", name, "-o", "d.fits", "--size", 128, "--scale", "6arcsec", *ours.split())
    want, header = wsclean_image(
        name, "6asec", f"{theirs} -padding 1 -weighting-rank-filter 0", kind
    )
    assert np.abs(read_pixels("d.fits", 128) - want).max() < 1e-5 * np.abs(want).max()
    if kind == "dirty":  # WSClean gives a PSF no date.
        assert fits.getheader("d.fits")["DATE-OBS"][:19] == header["DATE-OBS"][:19]


def gaussian_fitted_to(psf):
    """The widths in pixels and the position angle, for the main lobe above 0.35."""
    middle = len(psf) // 2
    islands, _ = ndimage.label(psf > 0.35)
    y, x = np.nonzero(islands == islands[middle, middle])
    offsets = np.array([y - middle, middle - x])

    def misfit(terms):
        form = np.array([terms[:2], terms[1:]])
        return 16 ** -((form @ offsets) * offsets).sum(0) - psf[y, x]

    terms = optimize.least_squares(misfit, [1e-3, 0, 1e-3]).x
    curvatures, axes = np.linalg.eigh([terms[:2], terms[1:]])
    north, east = axes[:, 0]
    return *curvatures**-0.5, np.degrees(np.arctan(east / north))


@pytest.mark.parametrize(
    "words",
    ["real.ms --scale=0.04mas", "real.ms --scale=0.04mas --robust=-1", "vis.h5 --scale=0.8arcsec"],
)
def test_the_beam_is_the_gaussian_that_fits_the_psf(skymodel, real, words):
    ms.unpack(real / "ms/vlba_m87.ms.tar.gz")
    sheared = random_uvw(400) @ [[1, 0.6, 0], [0, 0.3, 0], [0, 0, 0.1]]
    write(data=noise((400, 6, 1)), uvw_array=sheared)
    summary = skymodel("image", *words.split(), "-o", "d.fits", "--size=200", "--psf")
    psf, header = fits.getdata("d.fits", header=True)
    assert summary["peak"] == pytest.approx(1, abs=1e-5)
    major, minor, angle = gaussian_fitted_to(psf[0, 0])
    beam = [header[it] for it in ("BMAJ", "BMIN", "BPA")]
    assert np.divide(beam[:2], header["CDELT2"]) == pytest.approx([major, minor], rel=0.01)
    assert beam[2] == pytest.approx(angle, abs=1)
    assert [summary[f"beam_{it}_degrees"] for it in ("major", "minor", "angle")] == pytest.approx(
        beam
    )


def test_the_beam_of_an_array_with_a_dense_core_is_not_the_spike_on_its_psf(skymodel):
    uvw = random_uvw(400) * [1, 1, 0]
    uvw[:300] /= 20
    write(data=noise((400, 6, 1)), uvw_array=uvw)
    summary = skymodel("image", "vis.h5", "-o", "d.fits", "--size=200", "--scale=3arcsec", "--psf")
    psf, header = fits.getdata("d.fits", header=True)
    widths = [summary[f"beam_{it}_degrees"] / header["CDELT2"] for it in ("major", "minor")]
    assert widths == pytest.approx(gaussian_fitted_to(psf[0, 0])[:2], rel=0.03)


def test_the_beam_leaves_out_a_sidelobe_that_touches_it_as_difmaps_does(skymodel, real):
    folder = real / "pairs/j0000+0248"
    skymodel("image", folder / "vis.uvh5", "-o", "d.fits", "--size=16")
    ours, difmaps = fits.getheader("d.fits"), fits.getheader(folder / "map.fits")
    for key in ("BMAJ", "BMIN"):  # Difmap fits only the peak, which gives a smaller beam.
        assert 1 < ours[key] / difmaps[key] < 1.2
    assert ours["BPA"] == pytest.approx(difmaps["BPA"], abs=5)


def test_baselines_on_a_line_have_no_beam_and_rows_without_times_no_date(skymodel):
    summary = skymodel("image", write(uvw_array=UVW[:, :1] * [1, 0.5, 0]), *SMALL)
    assert summary["beam_major_degrees"] is None
    assert not {"BMAJ", "DATE-OBS"} & set(fits.getheader("d.fits"))


def test_the_date_is_that_of_the_first_row_that_is_imaged(skymodel):
    skymodel("image", write(**timed()), *SMALL, "--time-range=2024-01-02T00:02:30,")
    header = fits.getheader("d.fits")
    assert header["DATE-OBS"] == "2024-01-02T00:03:00.000"
    assert header["MJD-OBS"] == pytest.approx(60311 + 3 / 1440, abs=1e-8)


PICTURE = ["-o", "d.png", "--size=100", "--scale=5arcsec", "--force"]


def test_a_picture_shows_ten_millijanskys_beside_a_jansky(skymodel):
    # A filled and tapered aperture has hardly any sidelobes.
    u, v = np.mgrid[-40:41, 0:41].reshape(2, -1) * 100.0
    uvw = np.c_[u, v, 0 * u]
    weights = (np.exp(-(u * u + v * v) / 1400**2) * np.where(v == 0, 0.5, 1))[:, None, None]
    data = model_of(uvw, FREQUENCIES[:1], [(1, 0, 0), (0.01, -25 * CELL, 0)])
    skymodel("image", write(data=data, uvw_array=uvw, weights=weights.astype("f4")), *PICTURE)
    sky = lightness_of("d.png")
    down, right = np.argwhere(sky == sky.max()).mean(0).astype(int)
    empty, faint = sky[down, right - 125], sky[down, right + 125]
    assert (faint - empty) / (sky.max() - empty) > 0.3


def test_a_residual_is_red_where_it_is_positive_and_blue_where_negative(skymodel):
    sources = [(1, 20 * CELL, 0), (-0.3, -20 * CELL, 0)]
    write(data=model_of(random_uvw(2000), sources=[*sources, (5, 0, 0)]))
    skymodel("subtract", "vis.h5", write_model(sources=[(5, 0, 0)]))
    skymodel("image", "vis.residual.h5", *PICTURE)
    colours = colours_of("d.png")
    down, right = np.argwhere(colours.any(-1)).mean(0).astype(int)
    redness = colours[down - 2] @ [1, 0, -1]
    assert redness[right - 98] > 50
    assert redness[right + 102] < -50
    assert np.median(colours[colours.any(-1)]) > 200


def test_a_picture_names_its_file_and_column(skymodel):
    name = ms.write()
    ms.add_column(name, "OTHER", ms.cells(name, "DATA"))
    Path("é" * 100 + ".ms").symlink_to(name)
    pictures = []
    for words in ([name], [name, "--data-column=OTHER"], ["é" * 100 + ".ms"]):
        skymodel("image", *words, *PICTURE)
        pictures.append(np.asarray(Image.open("d.png")))
    for other in pictures[1:]:
        assert (other[:32] != pictures[0][:32]).any()
        assert (other[32:] == pictures[0][32:]).all()
    assert not pictures[2][:, :3].any()
