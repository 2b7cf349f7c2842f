"""Models in memory: their length, indexing, selectors and units, and writing them."""

import pickle
import pydoc
from dataclasses import replace
from pathlib import Path

import astropy.units as u
import numpy as np
import pytest
import skymodel as sm
from astropy.coordinates import FK5, EarthLocation, SkyCoord
from astropy.table import Table
from astropy.time import Time
from uvh5 import FREQUENCIES, assert_close, model_of, random_uvw

pytestmark = pytest.mark.usefixtures("skymodel")

UVW = random_uvw(20)
CATALOGUE = """format = Name, Type, Patch, Ra, Dec, I, MajorAxis, MinorAxis, Orientation
a, POINT, west, 29.9deg, 50deg, 1,,,
b, GAUSSIAN, east, 30.2deg, 50deg, 2, 20, 10, 45
c, POINT, east, 30.3deg, 50deg, 4,,,
d, POINT, , 30deg, 50.5deg, 8,,,
"""


@pytest.fixture
def sky(skymodel):
    Path("sky.txt").write_text(CATALOGUE)
    return sm.SkyModel("sky.txt")


def predicted(model, observation=None, uvw=UVW, **block):
    observation = observation or sm.Observation(FREQUENCIES, phase_centre=np.radians([30, 50]))
    return sm.Predictor(model, observation, device="cpu", accuracy=1e-9).predict(uvw, **block)


def test_components_are_indexed_as_arrays_are():
    part = sm.Components(2, [[1e-3, 2e-3, 3e-3]], terms=[[[0, 1, 2]]], names=list("abc"))
    assert len(part) == 3
    assert (part[-1].l, part[-1].terms, part[-1].names, len(part[-1])) == (3e-3, [2], ["c"], 1)
    assert part[::-2].names == part[[2, 0]].names == ["c", "a"]
    assert part[[False, True, False]].l == [2e-3]
    assert [it.flux for it in part] == [2, 2, 2]
    assert len(sm.Components(1)[:0]) == 0
    assert np.array([part, part[0]], object)[0] is part
    for index in (3, -4, [True], [5]):
        with pytest.raises(IndexError):
            part[index]


def test_a_model_is_one_sequence_whatever_its_kinds(sky):
    assert (len(sky), len(sky.parts), len(sm.read_model("sky.txt"))) == (4, 2, 2)
    assert dict(zip(sky.names, sky.flux, strict=True)) == {"a": 1, "b": 2, "c": 4, "d": 8}
    assert [it.names for it in sky] == [sky[at].names for at in range(-4, 0)]
    assert sorted(sky[sky.flux < 3].names) == ["a", "b"]
    assert_close(predicted(sky[:1] + sky[1:]), predicted(sm.read_model("sky.txt")), 1e-7)
    assert len(sky[[]]) == 0
    assert pickle.loads(pickle.dumps(sky)).names == sky.names
    assert b"skymodel._" not in pickle.dumps(sky)


def test_an_images_pixels_are_components_too():
    pixels = np.zeros((6, 4))
    pixels[5, 1], pixels[3, 2] = 3, 0.5
    model = sm.SkyModel(sm.Image.centred(pixels, 0.01 * u.deg), sm.Components(7))
    assert (len(model), model.flux.tolist()) == (3, [7, 0.5, 3])
    want = model_of(UVW, sources=[(3, 0.01, 0.02)])
    assert_close(predicted(model[2]), want)
    assert_close(predicted(model.select(min_flux=1, exclude_brightest=1)), want)


def test_patches_are_those_that_the_selector_takes(sky):
    patches = sky.by_patch()
    assert {key: it.flux.sum() for key, it in patches.items()} == {"west": 1, "east": 6, "d": 8}
    assert len(sm.SkyModel(patches.values())) == 4
    assert np.array(list(patches.values()), object).shape == (3,)
    for name, patch in patches.items():
        assert_close(predicted(patch), predicted(sky.select(patch=name)), 1e-7)


@pytest.mark.parametrize(
    ("selectors", "names"),
    [
        ({"name": ["a", "[cd]"], "exclude_patch": "west"}, "cd"),
        ({"name": np.array(["a", "b"]), "brightest": None}, "ab"),
        ({"min_flux": 3000 * u.mJy}, "cd"),
        ({"flux_fraction": 80 * u.percent}, "cd"),
        ({"cone": "30.25,50,0.1"}, "bc"),
        ({"cone": (SkyCoord(30.25, 50, unit="deg").galactic, 6 * u.arcmin)}, "bc"),
        ({"exclude_cone": [(SkyCoord(30, 50.5, unit="deg"), 1 * u.mas), "29.9,50,0.01"]}, "bc"),
    ],
)
def test_selectors(sky, selectors, names):
    assert "".join(sorted(sky.select(**selectors).names)) == names
    assert len(sky) == 4


def test_selections_that_go_wrong_say_so(sky):
    with pytest.raises(ValueError, match='name="z"') as raised:
        sky.select(name="z")
    assert raised.value.code == "empty-model"
    with pytest.warns(UserWarning, match='name="z"'):
        assert len(sky.select(name="z", allow_empty=True)) == 0
    with pytest.warns(UserWarning, match="empty list"):
        assert len(sky.select(name=[])) == 4
    with pytest.raises(ValueError, match="colour"):
        sky.select(colour="red")
    with pytest.raises(TypeError, match="needs a unit"):
        sky.select(cone=(SkyCoord(0, 0, unit="deg"), 1))
    offsets = sm.SkyModel(sm.Components([1, 2], m=np.radians([0, 1])))
    with pytest.raises(ValueError, match=r"SkyModel.select\(\) centre=\(ra, dec\)"):
        offsets.select(cone="10,21,0.1")
    assert offsets.select(cone="10,21,0.1", centre=SkyCoord(10, 20, unit="deg")).flux == [2]


def test_a_model_is_written_as_convert_writes_it(skymodel, sky):
    sky.write("mine.txt")
    skymodel("convert", "sky.txt", "-o", "commands.txt")
    lines = [sorted(Path(it).read_text().splitlines()) for it in ("mine.txt", "commands.txt")]
    assert lines[0] == lines[1]
    with pytest.raises(FileExistsError, match="force=True"):
        sky[0].write("mine.txt")
    with pytest.raises(ValueError, match="drop_patches=True"):
        sky.write("mine.cc")
    with pytest.raises(ValueError, match="output_format"):
        sky.write("mine.model")

    offsets = sm.SkyModel(sm.Components(5, m=np.sin(0.25)))
    offsets.write("mine.txt", centre=(1, 0.5), force=True)
    (part,) = sm.read_model("mine.txt")
    np.testing.assert_allclose([part.flux, part.ra, part.dec], [[5], [1], [0.75]], rtol=1e-14)


def test_quantities_mean_what_plain_numbers_do():
    table = Table({"flux": [1500.0, 250] * u.mJy, "ra": [2, 2.001] * u.hourangle})
    given = sm.Components(
        table["flux"], [1 * u.arcmin, 0.01 * u.deg], ra=table["ra"], dec=50 * u.deg,
        q=100 * u.mJy, shape="gaussian", major=6 * u.arcsec, position_angle=90 * u.deg,
        minor=2000 * u.mas, law="polynomial", terms=[-20 * u.mJy],
        reference_frequency=1.2 * u.GHz, rotation_measure=3e-4 * u.rad / u.cm**2,
    )  # fmt: skip
    plain = sm.Components(
        [1.5, 0.25], np.radians([1 / 60, 0.01]), ra=np.radians([30, 30.015]), dec=np.radians(50),
        q=0.1, shape="gaussian", major=np.radians(6 / 3600), position_angle=np.pi / 2,
        minor=np.radians(2 / 3600), law="polynomial", terms=[-0.02], reference_frequency=1.2e9,
        rotation_measure=3,
    )  # fmt: skip
    observation = sm.Observation(FREQUENCIES, ["xx"], phase_centre=np.radians([30, 50]))
    place = EarthLocation(21 * u.deg, -30 * u.deg)
    with_units = sm.Observation(
        FREQUENCIES / 1e6 * u.MHz, ["xx"], phase_centre=(2 * u.hourangle, 50 * u.deg),
        antennas=[sm.Antenna(position=place, feed_angles=[0, 90, 0, 0] * u.deg)],
    )  # fmt: skip
    rows = {"antenna1": [0] * 20, "antenna2": [0] * 20, "times": Time([6e4] * 20, format="mjd")}
    data = np.zeros((20, 6, 1), complex) * u.Jy
    predicted(given, with_units, UVW / 1e3 * u.km, data=data, **rows)
    assert_close(data.value, predicted(plain, observation), 1e-7)


@pytest.mark.parametrize(
    ("mistake", "text"),
    [
        (lambda: predicted(sm.Components(1 * u.Jy / u.beam)), "flux has the unit 'Jy / beam'"),
        (lambda: predicted(sm.Components(1, terms=[1 * u.Jy])), "to a plain number"),
        (lambda: predicted([], sm.Observation([21] * u.cm)), "converted to Hz"),
        (lambda: predicted([], uvw=UVW * u.m, uvw_to_metres=2), "needs no uvw_to_metres"),
        (lambda: predicted([], data=np.zeros((20, 6, 1), complex) * u.mJy), "must be Jy"),
        (lambda: sm.Components(1, position=(1, 2)), "must be a SkyCoord"),
    ],
)
def test_the_wrong_unit_is_refused(mistake, text):
    with pytest.raises((TypeError, ValueError), match=text):
        mistake()


def test_sky_coords_keep_the_librarys_frames_and_others_become_icrs():
    for frame, ours in (("icrs", "j2000"), ("fk5", "j2000"), ("fk4", "b1950")):
        centre = SkyCoord(1, 0.5, unit="rad", frame=frame)
        part = sm.Components(2, position=SkyCoord([1], [0.501], unit="rad", frame=frame))
        assert (part.ra, part.dec, part.frame) == (1, 0.501, ours)
        got = predicted(replace(part, flux=3), sm.Observation(FREQUENCIES, phase_centre=centre))
        assert_close(got, model_of(UVW, sources=[(3, 0, np.degrees(np.sin(0.001)))]))
    centre = SkyCoord(1, 0.5, unit="rad")
    for other in (centre.galactic, centre.transform_to(FK5(equinox="J1975"))):
        image = sm.Image([[1]], l=0, m=0, step_x=(1e-4, 0), step_y=(0, 1e-4), position=other)
        assert (image.ra, image.dec) == pytest.approx((1, 0.5), abs=1e-12)


@pytest.mark.parametrize("also", [{"ra": 1, "dec": 0.5}, {"dec": 0}, {"frame": "b1950"}])
def test_a_position_is_given_in_one_way(also):
    where = SkyCoord(2, 0.25, unit="rad")
    with pytest.raises(ValueError, match="position"):
        sm.Components(1, position=where, **also)
    with pytest.raises(ValueError, match="position"):
        sm.Image([[1]], l=0, m=0, step_x=(1e-4, 0), step_y=(0, 1e-4), position=where, **also)


def test_pyuvdatas_polarisations():
    model = sm.Components(10, q=3, u=2, v=1)
    names = ["nn", "ee", "ne", "en", "pI", "pQ", "pU", "pV"]
    assert_close(
        predicted(model, sm.Observation([1e9], names)), [13, 7, 2 + 1j, 2 - 1j, 10, 3, 2, 1]
    )
    east = sm.Antenna(feed_angles=[np.pi / 2, 0, 0, 0])
    with pytest.raises(ValueError, match="both say where"):
        predicted(model, sm.Observation([1e9], ["ee"], antennas=[east]))


def test_reprs_and_help_are_short(sky):
    many = sm.Components(np.ones(900), names=["name"] * 900)
    observation = sm.Observation(np.linspace(1e9, 2e9, 900), antennas=[sm.Antenna()] * 60)
    assert repr(many) == "<Components: 900 points, 900 Jy>"
    assert repr(sky) == "<SkyModel: 4 components, 15 Jy, 2 patches>"
    assert repr(sm.Image.centred(np.ones((2, 3)), 1e-4)) == "<Image: 3 x 2 pixels, 6 Jy>"
    assert repr(observation) == "<Observation: 900 channels from 1000 to 2000 MHz, i, 60 antennas>"
    assert "one shape" in repr(sm.Components([1, 2], [0, 0, 0]))
    for name in set(sm.__all__) - {"Model"}:
        text = pydoc.render_doc(getattr(sm, name), renderer=pydoc.plaintext)
        assert len(text) < 5000, name
        assert "numpy._typing" not in text, name
