"""`skymodel image`, against NumPy, astropy's coordinates and WSClean."""

from pathlib import Path

import ms
import numpy as np
import pytest
from dirty import brightest_spot, dirty_of, lightness_of, read_pixels, wsclean_image
from uvh5 import FREQUENCIES, assert_close, centre, model_of, noise, random_uvw, write

SMALL = ["-o", "d.fits", "--size", 31, "--scale", "5arcsec"]
CELL = 5 / 3600


def test_weights_flags_and_hands_make_stokes_i(skymodel):
    data = noise((40, 6, 4))
    weights, flags = np.abs(data.imag), data.real > 1
    data[5, 2, 0] = np.nan
    autos = np.arange(40) % 7 == 0
    write(data=data, weights=weights, flags=flags, ant_2_array=np.where(autos, 0, 1))
    summary = skymodel("image", "vis.h5", *SMALL, "--memory", "4M")
    least = (weights * ~flags * np.isfinite(data) * ~autos[:, None, None])[..., :2].min(-1)
    want = dirty_of(random_uvw(40), np.nan_to_num(data[..., :2]).mean(-1), 31, CELL, least)
    assert_close(read_pixels("d.fits", 31), want, 3e-6)
    assert summary["peak"] == pytest.approx(want.flat[np.abs(want).argmax()], abs=1e-5)
    assert summary["rms"] == pytest.approx(np.sqrt(np.mean(want**2)), rel=1e-4)


def test_the_sum_convention_doubles_the_image(skymodel):
    write(data=np.full((40, 6, 2), 0.5, "c8"), pol_convention="sum")
    assert skymodel("image", "vis.h5", *SMALL)["peak"] == pytest.approx(1, abs=1e-5)


def test_a_path_may_be_longer_than_cfitsio_allows(skymodel):
    write(data=np.full((40, 6, 2), 0.5, "c8"))
    path = Path(*["d" * 200] * 6, "d.fits")
    path.parent.mkdir(parents=True)
    skymodel("image", "vis.h5", *(path if it == "d.fits" else it for it in SMALL))
    assert read_pixels(path, 31).max() == pytest.approx(0.5, abs=1e-5)


def test_windows_of_a_measurement_set_add_up(skymodel):
    bands = [(FREQUENCIES, [ms.XX]), (FREQUENCIES[:2] / 2, [ms.RR])]
    skymodel("image", ms.write(bands=bands), *SMALL)
    cells, want = ms.cells("obs.ms", "DATA"), 0
    for band, (frequencies, _) in enumerate(bands):
        data = np.array(cells[band::2])[..., 0]
        image = dirty_of(random_uvw(24)[band::2], data, 31, CELL, frequencies=frequencies)
        want += image * len(frequencies) / 8
    assert_close(read_pixels("d.fits", 31), want, 3e-6)


@pytest.mark.filterwarnings("ignore")
def test_astropy_finds_a_source_at_its_place_in_the_default_image(skymodel):
    from astropy.io import fits
    from astropy.wcs import WCS

    Path("m.txt").write_text("flux ra[deg] dec[deg]\n2.5 0.05 -60.02\n")
    simulation = ["--array", "dishes64", "--hours", 1, "--interval", 1800, "--channels", 2]
    skymodel("simulate", "-o", "vis.h5", "--model", "m.txt", "--centre", "359.98,-60", *simulation)
    summary = skymodel("image", "vis.h5", "-o", "d.fits")
    with fits.open("d.fits") as file:
        file.verify("exception")
        header, pixels = file[0].header, file[0].data[0, 0]
    y, x = np.unravel_index(pixels.argmax(), pixels.shape)
    want = WCS(header).celestial.world_to_pixel_values(0.05, -60.02)
    assert (x, y) == pytest.approx(np.array(want), abs=0.6)
    assert 2.4 < pixels.max() <= 2.5001
    assert (header["BUNIT"], header["CDELT2"]) == (
        "JY/BEAM",
        pytest.approx(summary["scale_degrees"]),
    )


@pytest.mark.filterwarnings("ignore")
def test_wsclean_makes_the_same_image(skymodel, real):
    from astropy.io import fits

    name = ms.unpack(real / "ms/vlba_m87.ms.tar.gz")
    skymodel("image", name, "-o", "d.fits", "--size", 128, "--scale", "0.2mas")
    got, ours = fits.getdata("d.fits", header=True)
    want, theirs = wsclean_image(name, "0.2masec")
    assert np.abs(got - want).max() < 1e-5 * want.max()
    for key in ("CRPIX1", "CRPIX2", "CDELT1", "CDELT2", "CRVAL3", "CDELT3"):
        assert ours[key] == pytest.approx(theirs[key], rel=1e-10)
    # WSClean moves this set's centre from ICRS to FK5, by 0.02 arcseconds.
    assert (ours["RADESYS"], ours["CRVAL2"]) == ("ICRS", pytest.approx(theirs["CRVAL2"], abs=1e-5))
    assert ours["CRVAL1"] == pytest.approx(theirs["CRVAL1"] % 360, abs=1e-5)


def test_wsclean_agrees_on_a_wide_field(skymodel, real):
    name = ms.unpack(real / "ms/lofar_3c48.ms.tar.gz")
    skymodel("image", name, "-o", "d.fits", "--size", 128, "--scale", "6arcsec")
    want, _ = wsclean_image(name, "6asec")
    assert np.abs(read_pixels("d.fits", 128) - want).max() < 1e-5 * np.abs(want).max()


def test_a_png_has_east_to_the_left_and_north_up(skymodel):
    spots = []
    for source in [(1, 0, 0), (1, 0.02, 0.01)]:
        write(data=model_of(random_uvw(400), sources=[source]))
        skymodel("image", "vis.h5", "-o", "d.png", "--force", "--size", 64, "--scale", "4arcsec")
        spots.append(brightest_spot(lightness_of("d.png")))
    right, down = spots[1] - spots[0]
    assert right < -50
    assert down == pytest.approx(right / 2, abs=3)


def test_flagged_rows_do_not_shape_the_image(skymodel):
    uvw, data = random_uvw(40), noise((40, 6, 1))
    write(uvw_array=uvw[2:], data=data[2:])
    want = skymodel("image", "vis.h5", "-o", "want.fits")
    uvw[0] *= 3000
    uvw[1, 2] = 1e7
    write(
        uvw_array=uvw,
        data=data,
        flags=np.broadcast_to(np.arange(40)[:, None, None] < 2, data.shape),
    )
    got = skymodel("image", "vis.h5", "-o", "got.fits")
    assert got["scale_degrees"] == want["scale_degrees"]
    assert_close(read_pixels("got.fits", got["size"]), read_pixels("want.fits", want["size"]), 1e-6)


def test_only_the_channels_too_fine_for_the_pixels_are_left_out(skymodel):
    uvw, data = 4 * random_uvw(40), noise((40, 6, 1))
    write(uvw_array=uvw, data=data)
    fringes = np.abs(uvw[:, :2]).max(1)[:, None] * FREQUENCIES / 299792458 * np.radians(CELL)
    resolved = fringes <= 0.5
    assert (resolved[:, 0] != resolved[:, -1]).any()
    (warning,) = skymodel("image", "vis.h5", *SMALL)["warnings"]
    assert f"{100 * (1 - resolved.mean()):.3g}% of the weight" in warning
    assert_close(
        read_pixels("d.fits", 31), dirty_of(uvw, data[..., 0], 31, CELL, 1.0 * resolved), 3e-6
    )


def test_rows_too_long_for_the_pixels_are_left_out_with_a_warning(skymodel):
    uvw = random_uvw(40)
    uvw[:10] *= 1000
    write(uvw_array=uvw, data=noise((40, 6, 1)))
    (warning,) = skymodel("image", "vis.h5", *SMALL)["warnings"]
    assert "25% of the weight" in warning
    want = dirty_of(uvw[10:], noise((40, 6, 1))[10:, :, 0], 31, CELL)
    assert_close(read_pixels("d.fits", 31), want, 3e-6)


@pytest.mark.parametrize(
    ("header", "words", "status", "text"),
    [
        ({}, ["-o", "d.jpg"], 2, ".fits"),
        ({}, ["-o", "d.fits", "--scale", "2"], 2, "unit"),
        ({}, ["-o", "d.fits", "--size", "0"], 2, "--size"),
        ({}, ["-o", "d.fits", "--size", "9000", "--memory", "8M"], 2, "needs --memory"),
        ({}, ["-o", "d.fits", "--scale", "1deg", "--size", "16"], 1, "too coarse"),
        ({"flags": np.ones((40, 6, 2), bool)}, SMALL, 1, "nothing to image"),
        ({"polarization_array": [-7, -8]}, SMALL, 1, "parallel hand"),
        ({}, [*SMALL, "--stokes=U"], 1, "Stokes U cannot be made from the correlations XX, YY"),
        ({"data": noise((40, 6, 1))}, [*SMALL, "--stokes=Q"], 1, "Stokes Q cannot"),
        ({}, [*SMALL, "--channel-range=6,9"], 1, "from 0 to 5 in a window, and lie from 1000 to"),
        ({}, [*SMALL, "--channel-range=3,2"], 2, "a first and a last channel"),
        ({}, [*SMALL, "--channel-range=1.5"], 2, "a first and a last channel"),
        ({}, [*SMALL, "--channel-range=1,1GHz"], 2, "a first and a last channel"),
        ({}, [*SMALL, "--uv-range=5km,"], 1, "outside --uv-range"),
        ({}, [*SMALL, "--uv-range=5km"], 2, "--uv-range is"),
        ({}, [*SMALL, "--centre=10,10,B1950"], 2, "the data are in J2000"),
        ({}, [*SMALL, "--weight=uniform", "--robust=1"], 2, "--robust is for Briggs"),
        ({}, [*SMALL, "--robust=400"], 2, "from -5 to 5"),
        ({}, [*SMALL, "--psf", "--show-beam=airy:10"], 2, "not for --show-beam"),
        (
            {"phase_center_id_array": [0, 1] * 20, **centre(0, "a"), **centre(1, "b")},
            SMALL,
            1,
            "--field",
        ),
    ],
)
def test_refusals(skymodel, header, words, status, text):
    assert text in skymodel.refusal("image", write(**header), *words, status=status)
