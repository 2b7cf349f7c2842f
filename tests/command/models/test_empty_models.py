"""A model with no components: an error alone, a warning beside another, and zero on request."""

from pathlib import Path

import numpy as np
import pytest
from astropy.io import fits
from fits import header, write_image
from uvh5 import assert_close, model_of, random_uvw, read, write, write_model

TEXTS = {
    "list.txt": "format = Name, Type, Patch, Ra, Dec, I\n, , field, 0, 0\n",
    "table.csv": "flux,ra,dec\n",
    "fit.mod": "! Established model.\n",
    "comment": "# Nothing was found.\n",
}


def write_empty(name):
    if name in TEXTS:
        Path(name).write_text(TEXTS[name])
    elif name == "cc.fits":
        columns = [fits.Column(it, "E", array=[]) for it in ("FLUX", "DELTAX", "DELTAY")]
        image = fits.PrimaryHDU(np.ones((1, 1, 4, 4), "f4"), fits.Header(header()))
        fits.HDUList([image, fits.BinTableHDU.from_columns(columns, name="AIPS CC")]).writeto(name)
    else:
        write_image(name, np.full((2, 4, 4), np.nan if name == "blank.fits" else 0))
    return name


@pytest.mark.parametrize("name", [*TEXTS, "cc.fits", "zero.fits", "blank.fits"])
def test_every_format(skymodel, name):
    vis, empty = write(), write_empty(name)
    assert "--allow-empty" in skymodel.refusal("predict", vis, empty)

    beside = skymodel("predict", vis, empty, write_model())
    assert name in beside["warnings"][beside["warning_codes"].index("empty-model")]
    assert_close(read("vis.model.h5"), model_of(random_uvw(40)))

    alone = skymodel("predict", vis, empty, "--allow-empty", "--force", "--brightest", 1)
    assert "empty-model" not in alone["warning_codes"]
    assert not read("vis.model.h5").any()
    assert skymodel("info", empty, "--allow-empty")["components"] == 0


def test_nothing_can_be_subtracted_again_and_again(skymodel):
    before = read(write())
    words = ["vis.h5", write_empty("list.txt"), write_empty("zero.fits"), "--allow-empty"]
    for verb in ("subtract", "subtract", "add"):
        assert skymodel(verb, *words, "--in-place", "--strict", "--verify")["components"] == 0
    assert (read("vis.h5") == before).all()


def test_an_empty_selection_does_not_count_as_subtracting_the_model(skymodel):
    before = read(write())
    words = ["subtract", "vis.h5", write_model(), "--in-place"]
    Path("none.reg").write_text("# Region file format: DS9 version 4.1\nfk5\n")
    for selector in (["--min-flux", 3], ["--region", "none.reg"]):
        assert "--allow-empty" in skymodel.refusal(*words, *selector)
        summary = skymodel(*words, *selector, "--allow-empty")
        assert [summary["flux_left_out"], summary["warning_codes"]] == [2.5, ["no-match"]]
    skymodel(*words)
    assert_close(before - read("vis.h5"), model_of(random_uvw(40)))


def test_a_file_of_no_bytes_is_an_error_beside_others_too(skymodel):
    Path("lost").touch()
    words = ["predict", write(), write_model(), "lost"]
    assert "the file is empty, as a failed write" in skymodel.refusal(*words)
    assert skymodel(*words, "--allow-empty")["flux"] == 2.5


@pytest.mark.parametrize("output", ["out.cc", "out.txt"])
def test_an_empty_model_can_be_written_and_read_back(skymodel, output):
    skymodel("convert", write_model(), "--name", "x", "--allow-empty", "-o", output)
    assert skymodel("info", output, "--allow-empty", "--strict")["flux"] == 0
    skymodel("simulate", "-o", "vis.h5", "--model", output, "--allow-empty", "--hours", 0.1)
    assert not read("vis.h5").any()
