"""Built-in beams and feed rotation, against closed forms."""

import dishes
import numpy as np
import pytest
from astropy.io import fits
from dirty import brightest_spot, lightness_of
from dishes import CENTRE, TO_CIRCULAR, adjoint, brightness, predict, rotation
from sky import axes_at
from uvh5 import C, assert_close

STOKES = (10, 3, 2, 1)
FREQUENCIES = np.array([1.0e9, 1.2e9, 1.45e9])
# Nutation and aberration, which the tests' own angles leave out.
ANGLE_ERROR = 4e-4


def airy(x):
    """2 J1(x) / x, from the integral across a disk."""
    angles = (np.arange(200) + 0.5) * np.pi / 200
    return 2 * np.mean(np.cos(np.multiply.outer(x, np.cos(angles))) * np.sin(angles) ** 2, -1)


def blocked_airy(diameter, blockage):
    def voltage(angle, frequency):
        x, share = np.pi * diameter * np.sin(angle) * frequency / C, blockage / diameter
        return (airy(x) - share**2 * airy(share * x)) / (1 - share**2)

    return voltage


def wsrt(angle, frequency):
    return np.cos(np.minimum(65e-9 * frequency * np.sin(angle), np.pi / 2)) ** 3


@pytest.mark.parametrize(
    ("beam", "voltage"),
    [
        ("gaussian:1deg", lambda t, f: 0.25 ** (np.degrees(t) ** 2) + 0 * f),
        ("Gaussian:60arcmin@1.2GHz", lambda t, f: 0.25 ** ((np.degrees(t) * f / 1.2e9) ** 2)),
        ("airy", blocked_airy(13.5, 0)),
        ("airy:25,2.36", blocked_airy(25, 2.36)),
        ("alma", blocked_airy(10.7, 0.75)),
        ("wsrt", wsrt),
    ],
)
def test_a_round_beam_is_centred_on_the_pointing(skymodel, beam, voltage):
    rng = np.random.default_rng(0)
    east, north = np.radians(rng.uniform(-1.5, 1.5, (2, 40)))
    ra, dec = dishes.direction_at(east, north)
    uvw = rng.normal(0, 30, (4, 3))
    dishes.write(FREQUENCIES, uvw_array=uvw, antenna_diameters=[13.5, 13.5])
    dishes.write_sky(ra, dec)
    pointing = np.array(dishes.direction_at(0.01, -0.004))
    got, _ = predict(skymodel, "--beam", beam, "--pointing", "{},{}".format(*np.degrees(pointing)))

    off_axis = np.arccos(axes_at(ra, dec)[:, 2] @ axes_at(*pointing)[2])
    path = uvw @ [east, north, np.sqrt(1 - east**2 - north**2) - 1]
    phasors = np.exp(-2j * np.pi * path[:, None] * FREQUENCIES[:, None] / C)
    want = (phasors * voltage(off_axis, FREQUENCIES[:, None]) ** 2).sum(-1)
    assert_close(got, want[..., None, None] * np.eye(2), 1e-6)


def test_antennas_have_their_own_beams_and_diameters(skymodel):
    dishes.write(FREQUENCIES, antennas=4, antenna_diameters=[12.0, 7, 12, 12])
    dishes.write_sky(*dishes.direction_at(0.01, 0.0))
    got, summary = predict(skymodel, "--beam", "alma", "--beam", "a3=airy:25")
    big, small, other = (
        blocked_airy(*it)(np.arcsin(0.01), FREQUENCIES)
        for it in [(10.7, 0.75), (6.25, 0.75), (25, 0)]
    )
    assert summary["beam"] == "alma (7, 12 m) for 3 antennas; airy:25 for 1 antenna"
    assert_close(got[:3, :, 0, 0], big * np.array([small, big, other]), 1e-6)


def test_a_fit_is_zero_beyond_its_end_and_the_flux_there_is_reported(skymodel):
    dishes.write([1.465e9], telescope_name="VLA")
    # The polynomial is far from zero at 2 degrees.
    dishes.write_sky(*dishes.direction_at(np.radians([0, 2]), np.zeros(2)), (3, 0, 0, 0))
    got, summary = predict(skymodel, "--beam", "auto")
    assert (summary["beam"], summary["flux_beyond_beam"]) == ("vla", 3)
    assert_close(got, 3 * np.eye(2), 1e-6)


@pytest.mark.parametrize(
    ("beam", "first", "step"),
    [
        ("evla", 1008e6, 1e6),
        ("evla", 3950e6, 1e6),
        ("atca", 1400e6, 1e6),
        ("atca", 4500e6, 20e6),
        ("vla", 1400e6, 1e6),
        ("gmrt", 300e6, 2e6),
        ("wsrt", 1300e6, 2e6),
        ("meerkat", 1200e6, 1e6),
    ],
)
def test_fits_keep_the_accuracy_at_their_breaks_and_ends(skymodel, beam, first, step):
    """Some channels lie on breaks, and some sources cross a fit's end beside the last channel."""
    dishes.write(first + step * np.arange(100))
    angles = np.radians(np.linspace(30, 80, 500) / 60) * 1e9 / first
    dishes.write_sky(*dishes.direction_at(angles, 0 * angles))
    got, _ = predict(skymodel, "--beam", beam, accuracy=1e-5)
    want, _ = predict(skymodel, "--beam", beam, "--method", "reference")
    assert abs(got - want).max() < 1e-5 * abs(want).max()


def test_an_array_factor_leaves_the_feeds_to_turn(skymodel):
    dishes.write([150e6])
    dishes.write_sky(*CENTRE, STOKES)
    beam = ["--beam", "mwa:" + ",".join("0" * 16), "--beam-mode", "array-factor"]
    got, _ = predict(skymodel, *beam, "--feed-rotation")
    turned = rotation(dishes.local_angles()[0])[:, None]
    intensity = np.trace(got, axis1=-2, axis2=-1)[..., None, None] / 2
    want = turned @ brightness(*STOKES) @ adjoint(turned) / STOKES[0]
    assert_close(got / intensity, want, ANGLE_ERROR)


@pytest.mark.parametrize("products", [dishes.LINEAR, dishes.CIRCULAR])
@pytest.mark.parametrize("beam", [[], ["--beam", "airy:25"]])
def test_every_mount_turns_its_feeds(skymodel, products, beam):
    chi, elevation, azimuth = dishes.local_angles()
    hour = dishes.SIDEREAL_TIMES - CENTRE[0]
    mounts = {
        "alt-az": chi,
        "equatorial": 0 * chi,
        "x-y": np.arctan2(-np.cos(hour), -np.sin(hour) * np.sin(CENTRE[1])),
        "alt-az+nasmyth-r": chi + elevation,
        "alt-az+nasmyth-l": chi - elevation,
        "alt-az+bwg-r": chi + elevation - azimuth,
        "alt-az+bwg-l": chi - elevation + azimuth,
    }
    linear = products == dishes.LINEAR
    receptors = np.linspace(0.2, 1.1, len(mounts))
    dishes.write(
        antennas=len(mounts),
        products=products,
        mount_type=np.array(list(mounts), "S"),
        feed_array=np.array([["x", "y"] if linear else ["r", "l"]] * len(mounts), "S"),
        feed_angle=np.c_[receptors, receptors + linear * np.pi / 2],
    )
    dishes.write_sky(*CENTRE, STOKES)
    got, _ = predict(skymodel, "--feed-rotation", *beam)
    jones = rotation(np.transpose(list(mounts.values())) + receptors)
    jones = jones if linear else TO_CIRCULAR @ jones
    want = jones[:, :1] @ brightness(*STOKES) @ adjoint(jones[:, 1:])
    assert_close(got, want.reshape(-1, 1, 2, 2), 13 * 2 * ANGLE_ERROR)


@pytest.mark.parametrize("x_feed", ["north", "east"])
def test_dipoles_see_the_sky_projected_on_the_ground(skymodel, x_feed):
    dishes.write(x_orientation=x_feed)
    dishes.write_sky(*CENTRE, STOKES)
    got, _ = predict(skymodel, "--beam", "dipole")
    ground = axes_at(dishes.SIDEREAL_TIMES, np.full(4, dishes.LATITUDE))
    feeds = ground[:, [1, 0] if x_feed == "north" else [0, 1]]
    jones = feeds @ axes_at(*np.array(CENTRE))[[1, 0]].T
    assert_close(got, (jones @ brightness(*STOKES) @ adjoint(jones))[:, None], 26 * ANGLE_ERROR)


@pytest.mark.parametrize(
    ("options", "header", "status", "words"),
    [
        (["--beam", "auto"], {"telescope_name": "HERA"}, 1, 'no beam for the telescope "HERA"'),
        (["--beam", "merkat"], {}, 2, "dipole, meerkat"),
        (["--beam", "beam__.fits"], {}, 2, "single quotes"),
        (["--beam", "airy"], {}, 1, "airy:25"),
        (["--beam", "gaussian:wide"], {}, 2, "gaussian:1.2deg"),
        (["--beam", "meerkat:s"], {}, 1, "do not cover the channel at 1000 MHz"),
        (["--beam", "meerkat"], {"products": dishes.CIRCULAR}, 1, "RR needs the feed r"),
        (["--beam", "gmrt"], {"frequencies": [2e9]}, 1, "for 100 to 1550 MHz"),
        (["--beam", "b7=vla"], {}, 2, 'no antenna is called "b7"'),
        (["--beam", "a1=vla"], {}, 2, '"a0" has no beam'),
        (["--beam", "vla", "--pointing", "up"], {}, 2, "not a direction"),
        (["--feed-rotation"], {"latitude": None}, 1, "places on the Earth"),
    ],
)
def test_errors_say_what_is_missing(skymodel, options, header, status, words):
    dishes.write(**header)
    sky = dishes.write_sky(*CENTRE)
    assert words in skymodel.refusal("predict", "vis.h5", sky, *options, status=status)


@pytest.mark.parametrize(
    ("options", "header", "code"),
    [
        (["--beam", "meerkat"], {"frequencies": [1e9]}, "assumed-band"),
        (["--feed-rotation"], {"mount_type": None}, "assumed-mount"),
        (["--beam", "vla", "--beam-flip", "l"], {}, "no-effect"),
        (["--beam", "dipole", "--pointing", "10,10"], {}, "no-effect"),
        (["--beam", "dipole", "--feed-rotation"], {}, "no-effect"),
        (["--beam", "vla", "--beam-data", "."], {}, "no-effect"),
        (["--beam", "vla", "--pointing", "20.13,-57.3"], {}, "pointing"),
        (["--beam", "vla"], {"mount_type": np.array(["fixed"] * 2, "S")}, "pointing"),
    ],
)
def test_what_is_assumed_or_ignored_gets_a_warning(skymodel, options, header, code):
    dishes.write(**header)
    dishes.write_sky(*CENTRE)
    assert predict(skymodel, *options)[1]["warning_codes"] == [code]


def test_an_image_of_the_data_takes_no_pointing(skymodel):
    words = ["image", dishes.write(), "-o", "dirty.png", "--pointing", "10,10"]
    assert "without --show-beam" in skymodel.refusal(*words, status=2)


def test_show_beam_draws_the_power_about_the_pointing(skymodel):
    dishes.write(FREQUENCIES)
    pointing = "{},{}".format(*np.degrees(dishes.direction_at(0.01, 0.005)))
    words = ["vis.h5", "--show-beam", "gaussian:0.3deg@1.2GHz", "--pointing", pointing]
    summary = skymodel("image", *words, "-o", "beam.fits", "--size", 64)
    assert summary["frequency"] == 1.2e9
    offsets = (np.arange(64) - 32) * np.radians(summary["scale_degrees"])
    squares = (-offsets - 0.01) ** 2 + (offsets[:, None] - 0.005) ** 2
    assert_close(fits.getdata("beam.fits")[0, 0], 16 ** -(squares / np.radians(0.3) ** 2), 2e-4)

    skymodel("image", *words, "-o", "beam.png")
    sky = lightness_of("beam.png")
    right, down = brightest_spot(sky) - np.argwhere(sky).mean(0)[::-1]
    # East is to the left, and north is up.
    pixel = np.radians(summary["scale_degrees"]) / 8
    assert (right, down) == pytest.approx((-0.01 / pixel, -0.005 / pixel), abs=3)
