"""FITS model images, through their visibilities."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from astropy.io import fits
from astropy.wcs import WCS
from fits import CELL, DEC, RA, header, write_image
from programs import wsclean
from uvh5 import FREQUENCIES, assert_close, centre, model_of, noise, random_uvw, read, write

# One pixel, two cells west and one north of the centre.
PIXEL = np.zeros((4, 6))
PIXEL[2, 4] = 1
UVW = random_uvw(40)
FRINGE = model_of(UVW, sources=[(1, -2 * CELL, CELL)])
I, Q, U, V, RR, LL, XX, YY, XY = 1, 2, 3, 4, -1, -2, -5, -6, -7


@pytest.fixture
def predict(skymodel):
    """The visibilities of I, Q, U and V, and all the warnings."""

    def run(*words, **more):
        write(data=noise((40, 6, 4)), **{"polarization_array": [I, Q, U, V]} | more)
        report = skymodel("predict", "vis.h5", *words, "--force", "--accuracy", "1e-7")
        return read("vis.model.h5"), " ".join(report["warnings"])

    return run


def planes(fluxes, frequencies, prefix="m", **cards):
    return [
        write_image(f"{prefix}-{index}.fits", flux * PIXEL, CRVAL3=frequency, **cards)
        for index, (flux, frequency) in enumerate(zip(fluxes, frequencies, strict=True))
    ]


def stokes(i=0, q=0, u=0, v=0):
    return FRINGE * np.transpose(np.broadcast_arrays(i, q, u, v))


def test_east_is_left_and_a_pixel_is_its_flux(predict):
    got, warnings = predict(write_image("m.fits", 3 * PIXEL))
    assert_close(got, stokes(3))
    assert not warnings


@pytest.mark.parametrize(
    "cards",
    [
        {"CRPIX1": 42.29, "CRPIX2": -16.03},
        {"CRVAL1": RA + 3 - 360, "CRVAL2": DEC - 2, "CROTA2": 30.0, "CDELT2": 2 * CELL},
        {"PC1_1": 0.8, "PC1_2": 0.6, "PC2_1": -0.5, "PC2_2": 0.9, "CDELT2": 2 * CELL},
        {"PC01_02": 0.6, "PC002001": -0.5},
        {"CD1_1": 0.02, "CD1_2": 0.01, "CD2_2": -0.03},
        {"CRPIX1": 900, "CRPIX2": -700, "PV2_1": 0.3, "PV2_2": -0.6, "LONPOLE": 180.0},
        {"LONPOLE": 150.0, "CRPIX1": 900, "PV2_1": 0.3, "CROTA2": 10.0},
        {"PV1_3": -40.0, "LONPOLE": 180.0},
        {"PC3_3": 1.0, "CROTA2": 30.0},
        {"PC04_04": 1.0, "CD1_1": 0.02, "CD2_2": 0.03},
        {"PC1_3": 7.0, "PC2_01": 0.4},
        *(
            {"CTYPE1": f"RA---{code}", "CTYPE2": f"DEC--{code}", "CRPIX1": 900, "CRPIX2": -700}
            for code in ["NCP", "TAN", "ARC", "ZEA", "STG"]
        ),
    ],
    ids=lambda cards: "-".join(map(str, next(iter(cards.items())))),
)
@pytest.mark.filterwarnings("ignore")
def test_pixels_lie_where_astropy_puts_them(predict, cards):
    got, _ = predict(write_image("m.fits", PIXEL, **cards))
    assert_close(got[..., :1], fringe_by_astropy(cards))


def fringe_by_astropy(cards, centre_dec=0.5):
    ra, dec = np.radians(WCS(header(**cards)).wcs_pix2world(4, 2, 0, 0, 0)[:2])
    l = np.cos(dec) * np.sin(ra - 1)
    m = np.sin(dec) * np.cos(centre_dec) - np.cos(dec) * np.sin(centre_dec) * np.cos(ra - 1)
    return model_of(UVW, sources=[(1, *np.degrees([l, m]))])


@pytest.mark.parametrize(("dec", "pole"), [(90.0, None), (90.0, 180.0), (-90.0, None)])
@pytest.mark.filterwarnings("ignore")
def test_an_image_at_a_pole(predict, dec, pole):
    cards = {"CRVAL2": dec, "LONPOLE": pole}
    name = write_image("m.fits", PIXEL, **cards)
    got, warnings = predict(name, **centre(0, "pole", dec=np.radians(dec)))
    assert_close(got[..., :1], fringe_by_astropy(cards, np.radians(dec)))
    assert ("add LONPOLE = 180" in warnings) == (dec > 0 and pole is None)


def append_component(name, x, y):
    row = {"FLUX": 1, "DELTAX": x, "DELTAY": y}
    columns = [fits.Column(key, "D", array=[it]) for key, it in row.items()]
    with fits.open(name, "append") as file:
        file.append(fits.BinTableHDU.from_columns(columns, name="AIPS CC"))


@pytest.mark.parametrize(
    "cards", [{"ORIGIN": "AIPSlinux 31DEC22"}, {"ORIGIN": "Obit"}, {"HISTORY": "AIPS CLEAN"}, {}]
)
def test_radio_imagers_do_not_turn_an_image_at_the_north_pole(predict, cards):
    name = write_image("m.fits", PIXEL, CRVAL2=90.0)
    for key, value in cards.items():
        fits.setval(name, key, value=value)
    if not cards:
        append_component(name, -2 * CELL, CELL)
    got, warnings = predict(name, **centre(0, "pole", dec=np.pi / 2))
    assert_close(got[..., :1], FRINGE)
    assert "LONPOLE" not in warnings


@pytest.mark.slow
def test_wscleans_model_of_the_north_pole_fits_its_data(skymodel):
    Path("sky.cc").write_text("2 0.01 0.004\n")
    where = ["--centre=0,90", "--hours=1", "--interval=1200", "--channels=2", "--model=sky.cc"]
    skymodel("simulate", "-o", "s.ms", "--output-format=ms", *where)
    wsclean("-size 128 128 -scale 1.8asec -niter 60 -no-update-model-required s.ms")
    summary = skymodel("subtract", "s.ms", "wsclean-model.fits")
    assert summary["model_scale"] == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize(
    "cards",
    [
        {"PC1_1": -1.0},
        {"PC1_2": 0.6, "PC2_1": -0.5, "CDELT2": 2 * CELL, "CROTA2": 20.0},
        {"CD1_1": 0.02, "CD1_2": 0.01, "CD2_2": -0.03},
        {"LONPOLE": 150.0, "CROTA2": 20.0},
        {"PC3_3": 1.0, "CROTA2": 20.0},
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_a_cc_row_lies_where_astropy_puts_its_pixel(predict, cards):
    name = write_image("m.fits", PIXEL, **cards)
    append_component(name, 2 * header(**cards)["CDELT1"], header(**cards)["CDELT2"])
    assert_close(predict("m.fits")[0][..., :1], fringe_by_astropy(cards))


def test_a_missing_reference_pixel_is_zero_only_for_several_planes(predict):
    cube = np.array([4, 2])[:, None, None] * PIXEL
    name = write_image("m.fits", cube, CRVAL3=5e8, CDELT3=5e8, CRPIX3=None, CRVAL4=Q, CRPIX4=None)
    got, warnings = predict(name)
    assert_close(got, stokes(q=np.linspace(4, 2, 6)))
    assert "no CRPIX3" in warnings
    assert "no CRPIX4" in warnings


@pytest.mark.parametrize(
    ("value", "fluxes", "want"),
    [(I, [5], [5]), (0, [5], [5]), (I, [5, 3], [0, 5, 3]), (I, [5, 3, 2, 1], [5, 3, 2, 1])],
)
def test_stokes_planes_without_a_reference_pixel(predict, value, fluxes, want):
    cube = np.array(fluxes)[:, None, None, None] * PIXEL
    got, warnings = predict(write_image("m.fits", cube, CRVAL4=value, CRPIX4=None))
    assert_close(got, stokes(*want))
    assert "no CRPIX4" in warnings


def projection(code):
    return {"CTYPE1": f"RA---{code}", "CTYPE2": f"DEC--{code}"}


@pytest.mark.parametrize(
    ("cards", "fingerprint"),
    [
        (projection("SIN"), "1a8bc04ef49d5259"),
        (projection("NCP"), "1a981a41b06e7831"),
        (projection("TAN"), "b18ba509ec60262f"),
        (projection("ARC"), "ec91e9857ee42eed"),
        (projection("ZEA"), "d856291d261e34e7"),
        (projection("STG"), "22826ba20ce9ffb6"),
        ({"PV2_1": 0.3, "PV2_2": -0.6}, "f3ee4f409b102da2"),
        ({"CROTA2": 30.0}, "51c1a9d125a42704"),
        ({"PC1_2": 0.6, "PC2_1": -0.5}, "3038645115f37d78"),
        ({"CD1_1": 0.02, "CD1_2": 0.01, "CD2_2": -0.03}, "b71db68e8f469a49"),
    ],
)
def test_add_undoes_what_the_first_release_subtracted(skymodel, cards, fingerprint):
    """Release 0.1.0 wrote these fingerprints. With many pixels, they show changes in rounding."""
    name = write_image("m.fits", np.full((64, 64), 2.0**-12), CRPIX1=33, CRPIX2=33, **cards)
    write(history=f"skymodel: subtracted model {fingerprint} field all pol avg")
    words = ["vis.h5", name, "--in-place"]
    assert "--again" in skymodel.refusal("subtract", *words)
    skymodel("add", *words)
    skymodel("subtract", *words)


def test_planes_are_matched_by_their_headers(predict):
    names = planes([2, 1], [1e8, 2e8])
    for words in (names, names[::-1], [*names[::-1], "--image-steps"]):
        got, warnings = predict(*words, freq_array=[2e8] * 6, uvw_array=0 * UVW)
        assert_close(got, [1, 0, 0, 0])
        assert not warnings


def test_each_parameter_follows_the_polynomial_through_its_planes(predict):
    at = np.array([1.02e9, 1.13e9, 1.3e9, 1.48e9])
    i, q = [2, 1, 1.5, 1.2], [0.5, -0.25]
    names = (
        planes(i, at)
        + planes(q, [1e9, 1.5e9], "q", CRVAL4=Q)
        + planes([3], at[:1], CRVAL4=V, prefix="v")
    )
    got, _ = predict(*names[::-1])
    cubic = np.polynomial.Polynomial.fit(at, i, 3)(FREQUENCIES)
    assert_close(got, stokes(cubic, np.linspace(*q, 6), 0, 3))


@pytest.mark.parametrize("stokes_first", [False, True])
def test_a_cube_is_read_along_its_axes(predict, stokes_first):
    # The last parameter passes through zero in the middle of the band.
    ends = np.array([[4, 2], [1, 1], [0, 0], [-1, 1]])
    frequency = {"CTYPE": "FREQ", "CRVAL": 500, "CRPIX": 3, "CDELT": -500, "CUNIT": "MHz"}
    products = {"CTYPE": "STOKES", "CRVAL": V, "CRPIX": 4, "CDELT": 1}
    axes = [products, frequency] if stokes_first else [frequency, products]
    cards = {f"{key}{n}": value for n, axis in enumerate(axes, 3) for key, value in axis.items()}
    cube = (ends.T if stokes_first else ends)[..., None, None] * PIXEL
    got, _ = predict(write_image("m.fits", cube, **cards))
    assert_close(got, stokes(*np.linspace(ends[:, 1], ends[:, 0], 6).T))


def test_many_planes_are_fitted(predict, skymodel):
    at = np.linspace(1e9, 1.5e9, 11)
    fluxes = 1 + np.arange(11) % 3 / 4
    name = write_image("m.fits", fluxes[:, None, None] * PIXEL, CRVAL3=1e9, CDELT3=5e7)
    for order, words in [(4, []), (0, ["--image-order", 0]), (7, ["--image-order", 7])]:
        got, warnings = predict(name, *words)
        assert_close(got, stokes(np.polynomial.Polynomial.fit(at, fluxes, order)(FREQUENCIES)))
        assert ("order 4 to 11 planes" in warnings) == (not words)
    assert "from 0 to 10" in skymodel.refusal("info", name, "--image-order", 11)


def test_a_fit_is_judged_pixel_by_pixel(skymodel):
    # Every plane has the same total flux.
    line = np.arange(11) == 5
    cube = np.stack([line, ~line], axis=1)[:, None, :]
    fit = np.polynomial.Polynomial.fit(np.arange(11), 1.0 * line, 4)
    (warning,) = skymodel("info", write_image("m.fits", cube))["warnings"]
    assert f"by up to {200 * (1 - fit(5)):.3g}%" in warning


@pytest.mark.parametrize(
    ("frequencies", "width", "warning"),
    [
        ([1e9, 1.5e9], 1e7, "with gaps, so it is interpolated"),
        ([1e9, 1.5e9], None, ""),
        ([7e8], 1e6, "extrapolated for the data at 1500 MHz"),
    ],
)
def test_channels_far_from_every_plane_get_a_warning(predict, frequencies, width, warning):
    _, warnings = predict(*planes([1] * len(frequencies), frequencies, CDELT3=width))
    assert warning in warnings if warning else not warnings


def test_an_empty_step_counts_in_the_mean_flux(skymodel):
    assert skymodel("info", *planes([3, 0], [1e9, 1.1e9]), "--image-steps")["flux"] == 1.5


def test_what_is_not_used_is_named(skymodel):
    name = write_image("m.fits", PIXEL)
    assert "no effect" in skymodel("info", name, "--image-order", 3)["warnings"][0]
    fits.append(name, PIXEL, fits.Header({"EXTNAME": "Q"}))
    assert 'not HDU 2 "Q"' in skymodel("info", name)["warnings"][0]


def test_steps_change_between_the_bands_and_go_on_beyond_them(predict):
    # The first edge is at 1.175 GHz, although 1.2 GHz is nearer to the first centre.
    names = [
        write_image(f"{flux}.fits", flux * PIXEL, CRVAL3=frequency, CDELT3=width)
        for flux, frequency, width in [(1, 1.15e9, 5e7), (2, 1.275e9, 2e8), (3, 1.4e9, 5e7)]
    ]
    got, warnings = predict(*names, "--image-steps")
    assert_close(got, stokes([1, 1, 2, 2, 3, 3]))
    assert "cover 1125 to 1425 MHz" in warnings


@pytest.mark.parametrize(("name", "width"), [("mean.fits", 6e8), ("m-MFS-model.fits", 2e8)])
def test_an_mfs_image_is_not_counted_again(predict, name, width):
    mean = write_image(name, 7 * PIXEL, CDELT3=width)
    got, warnings = predict(mean, *planes([1, 1, 1], [1.05e9, 1.25e9, 1.45e9], CDELT3=2e8))
    assert_close(got, stokes(1))
    assert f'{name}": it is left out' in warnings


@pytest.mark.parametrize(("flux", "cards"), [(np.nan, {}), (0, {"WSCIMGWG": 0.0})])
def test_a_plane_without_data_does_not_bend_the_polynomial(predict, flux, cards):
    void = write_image("void.fits", flux * PIXEL, **cards)
    got, warnings = predict(void, *planes([1, 2], [1e9, 1.5e9]))
    assert_close(got, stokes(np.linspace(1, 2, 6)))
    assert "1250 MHz is left out" in warnings


@pytest.mark.parametrize(
    ("hands", "want"),
    [({RR: 3, LL: 1}, [2, 0, 0, 1]), ({YY: 3, XX: 1}, [2, -1, 0, 0]), ({YY: 3}, [3])],
)
def test_parallel_hands_become_stokes_parameters(predict, hands, want):
    names = [write_image(f"h{code}", flux * PIXEL, CRVAL4=code) for code, flux in hands.items()]
    got, warnings = predict(*names)
    assert_close(got, stokes(*want))
    assert ("from YY alone" in warnings) == (len(hands) == 1)


def test_images_at_one_frequency_add_up(predict):
    one = write_image("a.fits", PIXEL)
    got, warnings = predict(one, write_image("b.fits", 2 * PIXEL[:, 1:], CRPIX1=2))
    assert_close(got, stokes(3))
    assert warnings.count("counts twice") == 1
    assert not predict(one, write_image("b.fits", PIXEL, CRPIX1=6))[1]
    for east, twice in [(-2, True), (2, False)]:
        ra = RA + east * CELL / np.cos(0.5)
        Path("a.txt").write_text(f"format = Ra, Dec, I\n{ra}deg, {DEC + CELL}deg, 1\n")
        assert ("counts twice" in predict(one, "a.txt")[1]) == twice
    got, warnings = predict(one, write_image("b.fits", 2 * PIXEL))
    assert_close(got, stokes(3))
    assert "counts twice" in warnings


def test_pixels_are_read_however_they_are_stored(predict):
    blanked = np.where(np.eye(4, 6), np.nan, PIXEL)
    scaled = np.nan_to_num(2000 * blanked - 6, nan=99)
    Path("m.gz").write_bytes(gzip.compress(Path(write_image("f", blanked, ">f8")).read_bytes()))
    write_image("i", scaled, ">i2", BSCALE=0.5, BZERO=3.0, BLANK=99, BUNIT="mJy pixel-1")
    for name in ("m.gz", "i"):
        got, warnings = predict(name)
        assert_close(got, stokes(1))
        assert "4 of its pixels are blank" in warnings


def test_a_tile_compressed_image_is_read(predict):
    with fits.open(write_image("m.fits", PIXEL, ">i4")) as plain:
        fits.CompImageHDU(plain[0].data, plain[0].header).writeto("m.fz")
    assert_close(predict("m.fz")[0], stokes(1))


def test_a_b1950_image_is_not_converted_for_b1950_data(predict):
    name = write_image("m.fits", PIXEL, EQUINOX=1950.0)
    assert_close(predict(name, **centre(0, "old", frame="fk4", epoch=1950.0))[0], stokes(1))


def test_only_restored_images_get_their_warning(skymodel):
    y, x = np.mgrid[-16:16, -16:16]
    blob, spike = np.exp(-(x * x + y * y) / 4), (x == 5) * (y == 3)
    grain = noise(x.shape).real
    for pixels, cards, restored in [
        (blob, {}, True),
        (spike + 0.01, {}, True),
        ((x + 15.0) * (x < -8), {}, True),
        (blob + 0.01 * grain, {"BMAJ": None}, True),
        (blob + spike + 1e-8 * grain, {}, False),
        (blob, {"BUNIT": None}, True),
        (spike, {"BUNIT": None}, False),
        (blob, {"BMAJ": 0.0}, False),
        (blob + 0.01 * grain, {"BUNIT": "Jy/pixel"}, False),
    ]:
        name = write_image("m.fits", pixels, **{"BUNIT": "JY/BEAM", "BMAJ": 0.03} | cards)
        assert ("restored" in str(skymodel("info", name)["warnings"])) == restored, cards


def test_invalid_pixels_are_refused_or_dropped(skymodel):
    name = write_image("m.fits", [[1, 2, 4, np.inf]], CRPIX2=1, CDELT1=-40.0)
    assert "pixel (1, 1): the component is off the sky" in skymodel.refusal("info", name)
    report = skymodel("info", name, "--drop-invalid")
    assert (report["components"], report["flux"]) == (2, 6)
    assert "2 of its components, with 1 Jy" in report["warnings"][0]


@pytest.mark.parametrize(
    ("images", "cause"),
    [
        ([{"CTYPE1": "RA---CAR", "CTYPE2": "DEC--CAR"}], '"RA---CAR"'),
        ([{"CTYPE1": "ELON-SIN", "CTYPE2": "ELAT-SIN"}], '"ELON-SIN"'),
        ([{"CTYPE1": "RA---TAN", "CTYPE2": "DEC--TAN", "PV2_1": 1.0}], "PV2_1 is 1"),
        ([projection("TAN") | {"PV1_7": 0.5}], "PV1_7 is 0.5"),
        ([{"PV1_2": 80.0}], "PV1_2 is 80"),
        ([{"A_ORDER": 2, "A_2_0": 1e-3}], "A_2_0 is 0.001"),
        ([{"CPDIS1": "Lookup"}], "CPDIS1"),
        ([{"PC1_3": 2.0, "CRPIX3": 5}], "PC1_3 is 2"),
        ([{"PC2_3": 2.0, "NAXIS2": 2, "NAXIS3": 2}], "PC2_3 is 2"),
        ([{"PC3_1": 0.5}], "axis 3 changes along axis 1"),
        ([{"CTYPE4": None, "STOKES": "RL"}], 'STOKES is "RL"'),
        ([{"CROTA1": 5.0}], "CROTA1 is 5"),
        ([{"CDELT1": None}], "no CDELT1"),
        ([{"CDELT2": 0.0}], "no area"),
        ([{"BUNIT": "K km/s"}], 'BUNIT is "K km/s"'),
        ([{"BUNIT": "0.001 Jy/pixel"}], "no number in a unit"),
        ([{"BUNIT": "10**-1 Jy pix-1"}], "no number in a unit"),
        ([{"CRVAL4": XY}], "cross-hand"),
        ([{"CRVAL3": -1.0}], "at -1 Hz"),
        ([{"NAXIS2": 2, "NAXIS3": 2, "CTYPE3": "VRAD"}], '"VRAD" and has 2 planes'),
        ([{"NAXIS2": 2, "NAXIS3": 2, "CDELT3": None}], "no step"),
        ([{"NAXIS1": 10**6, "NAXIS2": 10**6}], "claims more data"),
        ([{"NAXIS1": 2**32 + 1, "NAXIS2": 2**32, "NAXIS3": 2**32}], "m0.fits"),
        ([{}, {"CRVAL4": XX}], "count the intensity twice"),
        ([{"CRVAL4": XX}, {"CRVAL4": YY, "CRVAL3": 1e9}], "not at the same frequencies"),
        ([{}, {}, {"CRVAL3": 1e9}], "are both I at 1250 MHz"),
        ([{}, {"CTYPE3": None}], "has no frequency"),
        ([{}, {"CRVAL3": 1.3e9, "CDELT3": 2e8}], "as an MFS image's would"),
        ([{}, {"CRVAL3": 1e9, "CDELT2": 2 * CELL}], "different grids"),
    ],
)
def test_what_cannot_be_placed_is_refused_by_name(skymodel, images, cause):
    names = [write_image(f"m{n}.fits", [PIXEL], **cards) for n, cards in enumerate(images)]
    assert cause in skymodel.refusal("predict", write(), *names)


@pytest.mark.parametrize("pattern", ["m.model.tt{}.fits", "image.i.cont.taylor.{}.fits"])
@pytest.mark.parametrize("dense", [False, True])
def test_taylor_terms_are_a_polynomial_about_their_frequency(predict, pattern, dense):
    # Of I and Q.
    terms = np.array([[3, 0.5], [-2.1, 0], [1.7, 0.4]])
    pixels = np.pad(PIXEL, (0, 60)) + 1e-20 * dense
    names = [
        write_image(pattern.format(n), it[:, None, None, None] * pixels, CDELT3=6e8)
        for n, it in enumerate(terms)
    ]
    got, _ = predict(*names[::-1])
    assert_close(got, stokes(*np.polynomial.polynomial.polyval(FREQUENCIES / 1.25e9 - 1, terms)))


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        ({1: {}}, "no term 0"),
        ({0: {}, 2: {}}, "no term 1"),
        ({0: {}, 1: {"CRVAL3": 1e9}}, "another frequency"),
        ({0: {"CTYPE3": None}, 1: {"CTYPE3": None}}, "no reference frequency"),
    ],
)
def test_taylor_terms_must_be_one_whole_series(skymodel, terms, cause):
    names = [write_image(f"m.tt{n}.fits", PIXEL, **cards) for n, cards in terms.items()]
    assert cause in skymodel.refusal("predict", write(), *names)


def test_a_taylor_term_is_not_its_pixels_as_a_flux_in_the_history(skymodel):
    pixels = [PIXEL, -0.5 * PIXEL]
    terms = [write_image(f"m.tt{n}.fits", it) for n, it in enumerate(pixels)]
    skymodel("subtract", write(), *terms, "--in-place")
    assert "--again" in skymodel.refusal("subtract", "vis.h5", *terms)
    fluxes = [write_image(f"{n}.fits", it) for n, it in enumerate(pixels)]
    assert "not-undone" in skymodel("add", "vis.h5", *fluxes)["warning_codes"]


@pytest.mark.parametrize("reference_pixel", [True, False])
def test_eht_imaging_keeps_its_axes_on_cards(predict, reference_pixel):
    cards = {"OBSRA": RA, "OBSDEC": DEC} | {f"CRVAL{n}": None for n in (1, 2)}
    cards |= {f"{key}{n}": None for key in ("CTYPE", "CRVAL", "CRPIX", "CDELT") for n in (3, 4)}
    pixels = PIXEL
    if not reference_pixel:
        pixels, cards = PIXEL[:3, :5], cards | {"CRPIX1": None, "CRPIX2": None}
    low = write_image("low.fits", 4 * pixels, FREQ=1e9, STOKES="I", **cards)
    fits.append(low, -pixels, fits.Header(header(FREQ=1e9, STOKES="U", **cards)))
    got, warnings = predict(low, write_image("high.fits", pixels, FREQ=1.5e9, STOKES="I", **cards))
    assert_close(got, stokes(np.linspace(4, 1, 6), 0, -1))
    assert "first image" not in warnings


def test_the_card_stokes_counts_only_without_the_axis(predict):
    assert_close(predict(write_image("m.fits", PIXEL, STOKES="V", CTYPE4=None))[0], stokes(v=1))
    assert_close(predict(write_image("m.fits", PIXEL, STOKES="IQUV"))[0], stokes(1))


def test_names_that_give_a_model_away_are_heeded(skymodel):
    assert "primary beam" in skymodel("info", write_image("m-pb.fits", PIXEL))["warnings"][0]


def test_only_the_phase_centre_itself_is_recognised_in_a_header(predict):
    # At 1e10 wavelengths, rounding CRVAL to 15 digits turns the phase by 1e-5 and more.
    uvw = UVW * 1e6
    for shift in (0, 1e-9):
        cards = {"CRVAL1": round(RA - 360, 12), "CRVAL2": round(DEC + shift, 12)}
        got, _ = predict(write_image("m.fits", [[1]], CRPIX1=1, CRPIX2=1, **cards), uvw_array=uvw)
        want = model_of(uvw, sources=[(1, 0, shift)])
        assert_close(got[..., :1], want, 1e-3 if shift else 1e-6)


def test_a_vlbi_image_agrees_with_wsclean_although_its_centre_is_converted(skymodel, real):
    folder = real / "golden/wsclean_vlba"
    source = folder / "vlba_model.uvh5"
    rows = slice(None, None, 60)
    keys = {key: read(source, f"Header/{key}") for key in ("freq_array", "polarization_array")}
    want = read(source)[rows]
    (number,) = set(read(source, "Header/phase_center_id_array"))
    ra, dec = (
        read(source, f"Header/phase_center_catalog/{number}/cat_{k}") for k in ("lon", "lat")
    )
    uvw = read(source, "Header/uvw_array")[rows]
    write(data=want, uvw_array=uvw, **keys, **centre(0, "M87", ra, dec))
    report = skymodel("subtract", "vis.h5", folder / "vlba-model.fits", "--accuracy", "1e-7")
    assert report["rms_after"] < 1e-6 * report["rms_before"]
    assert not report["warnings"]


@pytest.mark.parametrize("card", ["IQUV", "HALF", "pseudoI", 0])
def test_a_card_stokes_that_names_no_parameter_is_i(predict, card):
    got, warnings = predict(write_image("m.fits", PIXEL, STOKES=card, CTYPE4=None))
    assert_close(got, stokes(1))
    assert f'STOKES is "{card}"' in warnings
