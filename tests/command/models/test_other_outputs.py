"""What convert writes in other programs' formats."""

from pathlib import Path

import h5py
import numpy as np
import pytest
import yaml
from astropy.io import fits
from catalogues import (
    HERE,
    hyperdrive_of,
    hyperdrive_spectrum,
    planes_of,
    predicted,
    rows_of,
    saved,
    sky_of,
    tigger_text_of,
)
from uvh5 import assert_close


def test_what_convert_writes_is_read_by_others(skymodel):
    sky = sky_of()
    model = saved("model", yaml.safe_dump(hyperdrive_of(sky)))
    rows = np.array(rows_of(sky))
    rows[rows[:, 7] == 0, 9] = 0  # A point has no angle.
    for name in ("out.yaml", "out.fits", "out.reg"):
        assert skymodel("convert", model, "-o", name)["warnings"] == []

    def leaves(it):
        if not isinstance(it, dict | list):
            return [it]
        items = sorted(it.items()) if isinstance(it, dict) else enumerate(it)
        return [leaf for key, value in items for leaf in (key, *leaves(value))]

    assert leaves(yaml.safe_load(Path("out.yaml").read_text())) == pytest.approx(
        leaves(hyperdrive_of(sky))
    )
    table = fits.getdata("out.fits")
    names = ["ra", "dec", "flux", "q", "u", "v", "spectral_index", "major", "minor", "posangle"]
    assert_close(np.transpose([table[it] for it in names]) * [*[1] * 7, 3600, 3600, 1], rows, 1e-9)
    assert skymodel("info", "out.fits")["flux"] == pytest.approx(rows[:, 2].sum())
    ellipse = Path("out.reg").read_text().splitlines()[2].removeprefix("ellipse(").split(")")[0]
    want = [*rows[0, :2], *rows[0, 7:9] / 2, rows[0, 9] + 90]
    assert_close(np.array(ellipse.replace('"', "").split(","), float), want)

    assert "cannot hold a Gaussian" in skymodel.refusal("convert", model, "-o", "out.skyh5")
    skymodel(
        "convert", model, "-o", "out.skyh5", "--exclude-name=source 0", "--exclude-name=source 4"
    )
    with h5py.File("out.skyh5") as file:
        assert_close(file["Data/stokes"][:, 0].T, sky.stokes[1:4], 1e-12)
        assert_close(file["Header/skycoord/ra"][()], sky.ra[1:4], 1e-12)
        assert file["Header/skycoord/ra"].attrs["unit"] == "rad"
    sky.stokes[[0, 4]] = 0
    assert_close(predicted(skymodel, "out.skyh5"), planes_of(sky), 1e-4)


def test_a_difmap_model_is_written_about_the_centre(skymodel):
    sky = sky_of(polarised=False)
    model, where = saved("model", tigger_text_of(sky)), ["--centre", HERE.replace(" ", ",")]
    assert "--centre" in skymodel.refusal("convert", model, "-o", "out.mod")
    skymodel("convert", model, "-o", "out.mod", *where)
    assert_close(predicted(skymodel, "out.mod"), planes_of(sky), 1e-4)
    assert (
        Path("out.mod")
        .read_text()
        .startswith("! Center RA: 03 49 10.98708314,  Dec: +28 38 52.40312355 (2000.0)")
    )
    saved("model", tigger_text_of(sky_of()))
    assert "cannot hold Q, U or V" in skymodel.refusal("convert", model, "-o", "new.mod", *where)


def test_shapelets_and_lists_go_only_to_hyperdrive(skymodel):
    shape = "{shapelet: {maj: 20, min: 10, pa: 5, coeffs: [{n1: 1, n2: 2, value: 1e-5}]}}"
    text = hyperdrive_spectrum("{list: [{freq: 2e9, i: 1}, {freq: 1e9, i: 2, v: 1}]}")
    assert "a listed spectrum" in skymodel.refusal("convert", saved("model", text), "-o", "out.txt")
    saved("model", text.replace("point", shape))
    assert "a shapelet" in skymodel.refusal("convert", "model", "-o", "out.cc")
    skymodel("convert", "model", "-o", "out.yaml")
    facts = [skymodel("info", it) for it in ("model", "out.yaml")]
    assert facts[0] == facts[1]
    assert facts[0]["shapelets"] == 1


def test_an_overlay_gives_a_thin_gaussian_some_width(skymodel):
    name = saved("model", "ra dec flux major minor posangle\n10 20 1 0.1 0 0\n")
    skymodel("convert", name, "-o", "out.reg")
    assert ',180.000000000",1.800000000",90' in Path("out.reg").read_text()
