"""Every real model is read as a plain reading in Python has it, or is refused for its reason."""

import csv
import re

import numpy as np
import pytest
from astropy.io import fits
from uvh5 import write

REFUSED = {
    "difmap_empty": "no components",
    "difmap_multi_model": "multi-model",
}
INVALID = {"bbs_lsmtool_nans.skymodel", "difmap_diverged_fit.mod"}


def list_fluxes(path):
    lines = [line.strip() for line in path.read_text().splitlines()]
    names = next(line for line in lines if re.search(r"(?i)^format *=|= *format$", line))
    columns = re.findall(r"(\w+)(?:='[^']*')?", re.sub(r"(?i)format", "", names))
    rows = csv.reader(line for line in lines if line and line != names and line[0] != "#")
    return [float(row[columns.index("I")]) for row in rows if row[0]]


def difmap_fluxes(path):
    rows = [line.split("!")[0].replace("v", "").split() for line in path.read_text().splitlines()]
    milliarcseconds_in_a_radian = 206264806
    return [float(row[0]) for row in rows if row and float(row[1]) < milliarcseconds_in_a_radian]


def fits_fluxes(path):
    with fits.open(path) as hdus:
        if tables := [hdu for hdu in hdus if hdu.name == "AIPS CC"]:
            table = max(tables, key=lambda hdu: hdu.ver)
            return np.array(table.data["FLUX"], "f8")
        pixels = np.array(hdus[0].data, "f8")
        return pixels[pixels != 0] * (hdus[0].header["CRVAL4"] == 1)


READERS = {
    fits_fluxes: (".fits", ".fits.gz"),
    difmap_fluxes: (".mod",),
    list_fluxes: (".skymodel", ".txt"),
}


def models_in(real):
    others = (".tar.gz", ".cmd", ".uvh5", ".uvfits")
    paths = [*real.glob("models/*"), *real.glob("golden/*/*"), *real.glob("pairs/*/*")]
    catalogues = ("hyperdrive_", "oskar_", "pyradiosky_", "single_source", "tigger_")
    paths = [path for path in paths if not path.name.startswith(catalogues)]
    return [path for path in sorted(paths) if not path.name.endswith(others)]


def cause_of(path):
    return next((cause for start, cause in REFUSED.items() if path.name.startswith(start)), None)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("reader", READERS)
def test_counts_and_fluxes_are_those_of_a_plain_reading(skymodel, real, reader):
    paths = [p for p in models_in(real) if p.name.endswith(READERS[reader]) and not cause_of(p)]
    assert len(paths) >= 5
    for path in paths:
        fluxes = np.array(reader(path))
        fluxes = fluxes[np.isfinite(fluxes)]
        words = []
        if path.name in INVALID:
            assert "--drop-invalid" in skymodel.refusal("info", path)
            words = ["--drop-invalid"]
        report = skymodel("info", path, *words)
        assert report["components"] == len(fluxes), path
        assert report["flux"] == pytest.approx(fluxes.sum(), rel=1e-9), path
        assert "restored" not in str(report["warnings"]), path


def test_the_rest_are_refused_as_what_they_are(skymodel, real):
    for path in models_in(real):
        if cause := cause_of(path):
            assert cause in skymodel.refusal("predict", write(), path), path
            assert cause in skymodel.refusal("info", path), path
        else:
            assert path.name.endswith(sum(READERS.values(), ())), path
