"""A model in memory, and any part of it, is checked and recorded as its file would be."""

import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import skymodel as sm
from fits import CELL, DEC, RA, write_image
from uvh5 import assert_close, noise, read, write, write_model

pytestmark = [pytest.mark.usefixtures("skymodel"), pytest.mark.filterwarnings("ignore")]

CATALOGUE = f"""format = Name, Type, Patch, Ra, Dec, I, MajorAxis, MinorAxis, Orientation
a, POINT, near, {RA}deg, {DEC}deg, 1,,,
b, GAUSSIAN, near, {RA}deg, {DEC + 0.01}deg, 2, 20, 10, 45
c, POINT, far, {RA}deg, {DEC + 30}deg, 4,,,
"""


def catalogue():
    Path("sky.txt").write_text(CATALOGUE)
    return sm.SkyModel("sky.txt")


def two_planes(rest=0.0, **cards):
    """Two bright pixels have means of 2 and 0.5 Jy. With a `rest`, the image is dense."""
    pixels = np.full((2, 70, 66), rest, float)
    pixels[:, 1, 2], pixels[:, 30, 40] = [1, 3], [0.875, 0.125]
    return write_image("planes.fits", pixels, **({"CRVAL3": 1.1e9, "CDELT3": 3e8} | cards))


def made_in_memory():
    pixels = np.zeros((4, 6))
    pixels[0, 1] = 3
    named = sm.Components([1, 2], m=[0, 1e-4], names=["a", "b"])
    return sm.SkyModel(named, sm.Image.centred(pixels, 1e-4), sm.Components(4, 2e-4, names=["c"]))


MODELS = {
    "list": catalogue,
    "sparse": lambda: sm.SkyModel(two_planes()),
    "dense": lambda: sm.SkyModel(two_planes(1e-3), image_steps=True),
    "slant": lambda: sm.SkyModel(two_planes(CTYPE1="RA---TAN", CTYPE2="DEC--TAN")),
    "made": made_in_memory,
}
PARTS = {
    "select": lambda sky: sky.select(brightest=1),
    "twice": lambda sky: sky.select(min_flux=0.1).select(brightest=1),
    "mask": lambda sky: sky[sky.flux == sky.flux.max()],
    "iterated": lambda sky: next(iter(sky)),
    "patch": lambda sky: next(iter(sky.by_patch().values())),
    "pickled": lambda sky: pickle.loads(pickle.dumps(sm.SkyModel([sky[-1]]))),
}


def assert_refused(*arguments, **options):
    with pytest.raises(ValueError, match="already subtracted"):
        sm.subtract("vis.h5", *arguments, in_place=True, **options)


def codes_of(model, **options):
    return sm.predict(write(), model, force=True, **options).warning_codes


@pytest.mark.parametrize("part_of", PARTS.values(), ids=PARTS)
@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_the_history_knows_what_a_part_was_chosen_from(model, part_of):
    sky = model()
    part = part_of(sky)
    sm.subtract(write(), part, in_place=True)
    assert_refused(sky)
    sm.subtract(write(), sky, in_place=True)
    assert_refused(part)
    sm.add("vis.h5", part, in_place=True)
    if len(part) < len(sky):
        assert_refused(sky, skip_done=True)
    sm.subtract("vis.h5", part, in_place=True)


def test_parts_in_memory_and_the_selectors_share_a_history():
    sky = catalogue()
    sm.subtract(write(), "sky.txt", selectors={"name": "a"}, in_place=True)
    assert_refused(sky[sky.flux == 1])
    assert "subtracted-before" in sm.subtract("vis.h5", sky.select(name="b")).warning_codes
    rest = sm.subtract("vis.h5", sky.select(name="b") + sky[sky.flux == 4], in_place=True)
    assert "subtracted-before" not in rest.warning_codes
    assert [it["name"] for it in rest.models] == ["sky.txt"]
    sm.add("vis.h5", "sky.txt", in_place=True)
    assert_close(read("vis.h5"), noise((40, 6, 2)), 1e-4)


def test_each_file_of_a_model_is_known_by_itself():
    catalogue()
    both = sm.SkyModel("sky.txt", write_model())
    sm.subtract(write(), "model.cc", in_place=True)
    assert_refused(both)
    assert_refused(both[both.flux == 0.5])
    sm.subtract("vis.h5", both.select(name="[ab]"), in_place=True)


@pytest.mark.parametrize("rest", [0, 1e-3], ids=["sparse", "dense"])
def test_planes_are_known_however_they_were_read(rest):
    steps = sm.SkyModel(two_planes(rest), image_steps=True)
    sm.subtract(write(), "planes.fits", in_place=True)
    assert_refused(steps)
    assert_refused(steps[0])
    sm.subtract(write(), steps, in_place=True)
    assert_refused("planes.fits")


@pytest.mark.parametrize("rest", [0, 1e-3], ids=["sparse", "dense"])
def test_steps_are_judged_by_their_mean(rest):
    steps = sm.SkyModel(two_planes(rest), image_steps=True)
    assert sm.predict(write(), steps).flux == pytest.approx(2.5 + (70 * 66 - 2) * rest)
    # Summed over the planes, the fainter pixel would pass too.
    for model, selectors in ((steps, {"min_flux": 0.75}), (steps.select(min_flux=0.75), {})):
        summary = sm.predict("vis.h5", model, selectors=selectors, force=True)
        assert (summary.components, summary.flux) == (2, 2)


def offsets_from_elsewhere():
    Path("far.mod").write_text(
        "! Center RA: 09 10 11.1,  Dec: +20 30 40.0 (2000.0)\n1 0 0\n2 3 4\n"
    )
    return ["far.mod"]


def image_and_its_list():
    Path("list.cc").write_text(f"flux ra dec\n2 {RA} {DEC}\n1 {RA} {DEC + 50 * CELL}\n")
    return [two_planes(), "list.cc"]


@pytest.mark.parametrize(
    ("code", "files"),
    [
        ("other-centre", offsets_from_elsewhere),
        ("beyond-planes", lambda: [two_planes(CDELT3=1e7)]),
        ("single-hand", lambda: [two_planes(CRVAL4=-5)]),
        ("counted-twice", image_and_its_list),
        ("counted-twice", lambda: [write_model()] * 2),
    ],
)
def test_a_files_warnings_are_given_from_memory_too(code, files):
    names = files()
    want = codes_of(names)
    assert code in want
    each = [sm.SkyModel(it) for it in names]
    for model in (each, sm.SkyModel(names), [each[0], *names[1:]], [it[:] for it in each]):
        assert codes_of(model) == want
    assert codes_of(pickle.loads(pickle.dumps(each))) == want


def test_only_what_is_given_twice_counts_twice():
    sky = made_in_memory()
    assert "counted-twice" in codes_of([sky, sky])
    assert "counted-twice" in codes_of([sky[0], sky[0]])
    assert "counted-twice" in codes_of(sky[0] + sky)
    image = sm.SkyModel(write_image("pair.fits", [[1, 2, 0], [0, 0, 0]]))
    assert codes_of([image[0], image[1]]) == []


def test_writing_checks_the_centre_that_the_file_states():
    sky = sm.SkyModel(offsets_from_elsewhere())
    with pytest.warns(UserWarning, match="it was made for"):
        sky[0].write("absolute.txt", centre=(1, 0.5))


def test_a_source_that_was_asked_for_may_lie_anywhere():
    sky = catalogue()
    for chosen in (sky.select(patch="f*"), sky.by_patch()["far"], sky.select(name="c")[0]):
        assert codes_of(chosen) == []
    for chosen in (sky.select(brightest=1), sky.select(exclude_patch="near"), sky[sky.flux > 3]):
        assert codes_of(chosen) == ["far-from-fields"]


def test_a_model_never_changes_and_an_edited_copy_is_another():
    flux = np.array([1.0, 2])
    made = sm.SkyModel(sm.Components(flux, m=[0, 1e-4]), sm.Image.centred(flux[None], 1e-4))
    flux *= 10
    assert made.flux.tolist() == [1, 2, 1, 2]
    sky = sm.SkyModel(write_model())
    for array in (sky.flux, sky.parts[0].flux, sky[:1].parts[0].l, made.parts[1].flux):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
    sm.subtract(write(), sky, in_place=True)
    sm.subtract("vis.h5", [replace(it, flux=it.flux / 8) for it in sky.parts], in_place=True)


def test_the_valid_part_of_an_invalid_model_can_be_chosen():
    for bad in ({"flux": [3, np.nan]}, {"flux": 3, "shape": "disk", "major": [1e-5, -1]}):
        assert sm.predict(write(), sm.SkyModel(sm.Components(**bad))[0], force=True).flux == 3


def test_an_empty_model_is_taken_as_an_empty_file_is():
    sky = catalogue()
    for nothing in (sky[sky.flux > 100], sm.Components([]), sm.Image.centred([[0]], 1e-5)):
        with pytest.raises(ValueError, match="allow_empty=True") as raised:
            sm.predict(write(), nothing, output="zero.h5")
        assert raised.value.code == "empty-model"
        assert not Path("zero.h5").exists()
        assert codes_of(nothing, allow_empty=True) == []
        assert not read("vis.model.h5").any()
        assert codes_of([nothing, sky]) == codes_of([nothing, "sky.txt"]) == ["empty-model"]
    Path("empty.cc").write_text("flux deltax deltay\n")
    assert codes_of(["empty.cc", sky]) == ["empty-model"]


@pytest.mark.parametrize(
    "option", [{"image_steps": True}, {"image_order": 0}, {"model_format": "table"}]
)
def test_options_for_reading_have_no_effect_on_what_is_read_already(option):
    assert codes_of(sm.SkyModel(two_planes()), **option) == ["no-effect"]
