"""FITS cubes and UVBeam files that hold simple functions, in each way that they may be laid out."""

from pathlib import Path

import dishes
import numpy as np
import pytest
from dishes import CENTRE, TO_CIRCULAR, adjoint, brightness, predict, rotation, write_cubes
from sky import axes_at
from uvh5 import assert_close

STOKES = (1, 0.3, 0.2, 0.1)
FREQUENCIES = np.array([1.0e9, 1.2e9, 1.45e9])
OFFSET = np.array([0.4, -0.7])  # In degrees east and north.
GRID = np.linspace(-2, 2, 9)
PLANES = np.linspace(0.9e9, 1.5e9, 5)
AXES = [("L", -2.0, 0.5), ("M", -2.0, 0.5), ("FREQ", 0.9e9, 0.15e9)]
SLOPES = np.random.default_rng(0).normal(0, 0.1, (3, 2, 2, 2)) @ [1, 1j]


def pattern(x, y, frequency, power=1):
    """Linear interpolation is exact for the first power, and cubic for the third."""
    terms = np.stack(np.broadcast_arrays(x, y, frequency / 1e9), -1) ** power
    return np.eye(2) + np.tensordot(terms, SLOPES, 1)


def cubes(power=1, planes=PLANES):
    return pattern(GRID, GRID[:, None], planes[:, None, None], power)


def observe(products=dishes.LINEAR, frequencies=FREQUENCIES):
    dishes.write(frequencies, products=products)
    dishes.write_sky(*dishes.direction_at(*np.radians(OFFSET)), STOKES)


def expected(power=1, flips=(1, 1), feeds=None, rotating=True, frequencies=FREQUENCIES, scale=1):
    chi = dishes.local_angles()[0]
    x, y = (rotation(-chi) @ OFFSET * flips).T[..., None] * scale
    turn = rotation(chi)[:, None] if feeds is None else feeds @ rotation(chi)[:, None]
    jones = pattern(x, y, frequencies, power) @ turn
    jones = jones if rotating else adjoint(turn) @ jones
    return jones @ brightness(*STOKES) @ adjoint(jones)


def assert_near(got, want):
    # The tests' own angles leave out nutation and aberration.
    assert_close(got, want, 7e-4)


@pytest.mark.parametrize(
    ("options", "want"),
    [
        (["--feed-rotation"], {}),
        ([], {"rotating": False}),
        (["--feed-rotation", "--beam-flip", "m"], {"flips": (1, -1)}),
        (["--feed-rotation", "--beam-flip", "lm"], {"flips": (-1, -1)}),
    ],
)
def test_cubes_turn_with_the_dish(skymodel, options, want):
    observe()
    words = ["--beam", write_cubes(cubes(), AXES), "--beam-interpolation", "linear", *options]
    assert_near(predict(skymodel, *words)[0], expected(**want))


def test_cubes_of_circular_feeds_and_cubic_splines(skymodel):
    observe(dishes.CIRCULAR)
    write_cubes(2 * cubes(), AXES)
    words = ["--beam", write_cubes(cubes(3), AXES, "rl"), "--beam-interpolation", "cubic"]
    assert_near(predict(skymodel, *words, "--feed-rotation")[0], expected(3, feeds=TO_CIRCULAR))


UNEVEN = np.array([1.5e9, 0.9e9, 1.1e9])


@pytest.mark.parametrize(
    ("values", "axes", "cards"),
    [
        (cubes()[::-1, :, ::-1], [("px", 2.0, -0.5), AXES[1], ("FREQ", 1.5e9, -0.15e9)], {}),
        (cubes()[:, :, ::-1], [("-X", -2.0, 0.5), ("Y", -2.0, 0.5), AXES[2]], {}),
        (cubes()[:, 1:].swapaxes(1, 2), [("M", -1.5, 0.5), AXES[0], AXES[2]], {}),
        (cubes()[None], [*AXES[:2], ("FREQ", 900.0, 150.0)], {"CUNIT3": "MHz"}),
        (cubes(planes=UNEVEN), AXES, {f"GFREQ{at}": it for at, it in enumerate(UNEVEN, 1)}),
    ],
)
def test_cubes_may_be_laid_out_in_any_way(skymodel, values, axes, cards):
    observe()
    write_cubes(values, axes, "XY", "{1}-{0}.fits", **cards)
    words = ["--beam", "$(reim)-$(CORR).fits", "--beam-interpolation", "linear", "--feed-rotation"]
    assert_near(predict(skymodel, *words)[0], expected())


def test_a_plane_is_scaled_with_the_wavelength_beyond_the_last(skymodel):
    observe()
    beam = write_cubes(cubes(planes=np.array([1.2e9])), [*AXES[:2], ("FREQ", 1.2e9, 1.0)])
    got, _ = predict(skymodel, "--beam", beam, "--beam-interpolation", "linear", "--feed-rotation")
    assert_near(got, expected(frequencies=np.full(3, 1.2e9), scale=FREQUENCIES / 1.2e9))


def test_the_edge_of_a_cube_serves_beyond_it_and_that_flux_is_reported(skymodel):
    observe()
    small = [("L", -0.1, 0.025), ("M", -0.1, 0.025), AXES[2]]
    beam = write_cubes(np.broadcast_to(0.5 * np.eye(2), (5, 9, 9, 2, 2)), small)
    got, summary = predict(skymodel, "--beam", beam)
    assert_near(got, brightness(*STOKES) / 4)
    assert summary["flux_beyond_beam"] == pytest.approx(1)
    assert "beam-edge" in summary["warning_codes"]
    assert "name eight FITS cubes" in skymodel.refusal("info", "beam_xx_re.fits")


def test_the_dishes_of_a_compact_array_each_turn_their_own_beam(skymodel):
    # Their angles are interpolated, which must not round off the corners between pixels.
    rng = np.random.default_rng(1)
    dishes.write(antennas=16, antenna_positions=rng.normal(0, 2000, (16, 3)))
    dishes.write_sky(*dishes.direction_at(*np.radians(rng.uniform(-1.4, 1.4, (2, 300)))), STOKES)
    beam = write_cubes(cubes() + rng.normal(0, 0.1, cubes().shape), AXES)
    words = ["--beam", beam, "--beam-interpolation", "linear", "--feed-rotation"]
    got, want = (predict(skymodel, *words, "--method", it)[0] for it in ("direct", "reference"))
    assert_close(got, want, 1e-7 * np.sqrt(300))


def test_add_needs_the_beam_that_was_subtracted(skymodel):
    observe()
    beam = ["--beam", write_cubes(cubes(), AXES)]
    skymodel("subtract", "vis.h5", "sky.txt", "-o", "less.h5", *beam)
    words = ["add", "less.h5", "sky.txt", "-o", "back.h5", "--force", *beam]
    skymodel(*words)
    assert "--beam" in skymodel.refusal(*words, "--beam-flip", "l")
    write_cubes(cubes(3), AXES)
    assert "--beam" in skymodel.refusal(*words)


def spoil(values=None, axes=AXES):
    values = cubes()[..., 0, 0].real if values is None else values
    return lambda: dishes.write_fits("beam_yx_im.fits", values, axes)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (Path("beam_yx_im.fits").unlink, "beam_yx_im.fits"),
        (spoil(np.ones((5, 9, 8))), "differ from those of beam_xx_re.fits"),
        (spoil(np.full((5, 9, 9), np.nan)), "set blank pixels to zero"),
        (spoil(np.ones((9, 9)), AXES[:2]), "then FREQ"),
        (spoil(axes=[("RA---SIN", 0, 1), *AXES[1:]]), "L and M, X and Y"),
        (spoil(axes=[("L", 0, 0), *AXES[1:]]), "CDELT1"),
        (lambda: observe(dishes.CIRCULAR), "RR needs the feed r, and this beam has only x and y"),
        (lambda: observe(frequencies=[3e9]), "do not cover the channel at 3000 MHz"),
    ],
)
def test_errors_in_cubes_are_named(skymodel, change, words):
    observe()
    beam = write_cubes(cubes(), AXES)
    change()
    assert words in skymodel.refusal("predict", "vis.h5", "sky.txt", "--beam", beam)


def dipole_fields(azimuths=120, zenith_angles=31):
    """Of dipoles that lie north and east, as (vector, feed, zenith angle, azimuth)."""
    zenith, azimuth = np.radians(3 * np.mgrid[:zenith_angles, :azimuths])
    along_azimuth = [np.cos(azimuth), -np.sin(azimuth)]
    return np.array([along_azimuth, np.cos(zenith) * [np.sin(azimuth), np.cos(azimuth)]])


def write_uvbeam(values, fourth=("FEEDIND", 1, 1), **cards):
    """The same on each plane, apart from a factor that the reader must take out."""
    values = values[:, None, :, None] * np.arange(1, 6)[:, None, None]
    power = fourth[0] == "STOKES"
    axes = [("AZIMUTH", 0.0, 3.0), ("ZENANGLE", 0.0, 3.0), AXES[2], fourth]
    cards = {"BTYPE": "power" if power else "efield", "COORDSYS": "az_za"} | cards
    parts = values if power else np.array([values.real, values.imag])
    return dishes.write_fits("a.beamfits", parts, axes, **{"FEEDLIST": "[x, y]"} | cards)


def dipole_jones():
    ground = axes_at(dishes.SIDEREAL_TIMES, np.full(4, dishes.LATITUDE))
    return (ground[:, [1, 0]] @ axes_at(*np.array(CENTRE))[[1, 0]].T)[:, None]


MIXING = np.array([[1, 0.2j], [0.1 - 0.3j, 0.8]])


@pytest.mark.parametrize(
    ("products", "feeds", "azimuths"),
    [
        (dishes.LINEAR, "[x, y]", 120),
        (dishes.LINEAR, "[y, x]", 121),
        (dishes.CIRCULAR, "[r, l]", 120),
    ],
)
def test_an_e_field_gives_each_feeds_signal(skymodel, products, feeds, azimuths):
    dishes.write(products=products)
    dishes.write_sky(*CENTRE, STOKES)
    fields = np.einsum("fd,vdza->vfza", MIXING, dipole_fields(azimuths))
    beam = write_uvbeam(fields[:, :: -1 if feeds == "[y, x]" else 1], FEEDLIST=feeds)
    # pyuvdata's sign is the opposite of a Measurement Set's.
    jones = MIXING.conj() @ dipole_jones() / abs(fields).max()
    assert_near(predict(skymodel, "--beam", beam)[0], jones @ brightness(*STOKES) @ adjoint(jones))


def test_a_power_beam_scales_each_feed(skymodel):
    dishes.write()
    dishes.write_sky(*CENTRE, STOKES)
    beam = write_uvbeam((dipole_fields() ** 2).sum(0)[None], ("STOKES", -5, -1))
    voltages = np.linalg.norm(dipole_jones(), axis=-1)
    want = voltages[..., None] * brightness(*STOKES) * voltages[..., None, :]
    assert_near(predict(skymodel, "--beam", beam)[0], want)
    described = skymodel("info", beam)
    assert (described["format"], described["feeds"]) == ("UVBeam power", ["X", "Y"])
    assert described["azimuth"] == pytest.approx({"count": 120, "first": 0, "last": 357})


def test_a_power_beam_scales_feeds_that_are_turned(skymodel):
    feeds = {"feed_array": np.array([["x", "y"]] * 2, "S"), "Nfeeds": 2}
    dishes.write(feed_angle=np.radians([[30, 120]] * 2), **feeds)
    dishes.write_sky(*CENTRE, STOKES)
    beam = write_uvbeam((dipole_fields() ** 2).sum(0)[None], ("STOKES", -5, -1))
    jones = np.linalg.norm(dipole_jones(), axis=-1)[..., None] * dishes.rotation(np.radians(30))
    got, summary = predict(skymodel, "--beam", beam, "--feed-rotation")
    assert_near(got, jones @ brightness(*STOKES) @ adjoint(jones))
    assert sorted(summary["warning_codes"]) == ["apparent-polarisation", "no-effect"]


def test_a_uvbeam_is_zero_beyond_its_last_zenith_angle(skymodel):
    dishes.write()
    dishes.write_sky(*CENTRE)
    got, summary = predict(skymodel, "--beam", write_uvbeam(dipole_fields(zenith_angles=5)))
    assert not got.any()
    assert summary["flux_beyond_beam"] == 1


def test_a_uvbeam_whose_x_is_not_the_datas_gets_a_warning(skymodel):
    dishes.write()
    dishes.write_sky(*CENTRE)
    beam = write_uvbeam(dipole_fields()[:, ::-1], FEEDANG="[1.5707963267948966, 0.0]")
    assert predict(skymodel, "--beam", beam)[1]["warning_codes"] == ["beam-feeds"]
    assert predict(skymodel, "--beam", beam, "--x-feed", "east")[1]["warning_codes"] == []


@pytest.mark.parametrize(
    ("values", "cards", "words"),
    [
        (dipole_fields()[:, :1], {"FEEDLIST": "[x]"}, "needs the feed y"),
        (dipole_fields(), {"FEEDLIST": "[x]"}, "FEEDLIST names 1"),
        (dipole_fields(60), {}, "once round the circle"),
        (0 * dipole_fields(), {}, "is all zero"),
        (dipole_fields(), {"CRVAL3": 1.1e9}, "do not cover the channel at 1000 MHz"),
        (dipole_fields(), {"CTYPE1": "Pix_Ind"}, "HEALPix"),
        (dipole_fields(), {"BTYPE": None}, "not a UVBeam"),
        (dipole_fields(), {"MNTSTA": "alt-az"}, "fixed to the ground"),
    ],
)
def test_errors_in_a_uvbeam_are_named(skymodel, values, cards, words):
    observe()
    beam = write_uvbeam(values, **cards)
    assert words in skymodel.refusal("predict", "vis.h5", "sky.txt", "--beam", beam)
