"""Shapelets, listed spectra and a spectrum for each Stokes parameter, as Components."""

import numpy as np
import pytest
import skymodel
from skymodel import Components, SkyModel

YAML = """a:
- ra: 10
  dec: -27
  comp_type: {shapelet: {maj: 20, min: 10, pa: 5, coeffs: [{n1: 1, n2: 2, value: 0.5}]}}
  flux_type: {list: [{freq: 1e9, i: 2, v: 1}, {freq: 2e9, i: 1}]}
"""


def test_a_files_parts_come_back_whole(tmp_path):
    (tmp_path / "in.yaml").write_text(YAML)
    (part,) = skymodel.read_model(tmp_path / "in.yaml")
    assert (part.shape, part.shapelet_terms, part.frequencies) == (
        "shapelet",
        [[1, 2, 0.5]],
        [1e9, 2e9],
    )
    assert np.ravel([part.terms, *part.polarised_terms]).tolist() == [2, 1, 0, 0, 0, 0, 1, 0]
    SkyModel(part[:1]).write(tmp_path / "out.yaml")
    text = (tmp_path / "out.yaml").read_text()
    assert "{n1: 1, n2: 2, value: 0.5}" in text
    assert "{freq: 1000000000.0, i: 2.0, q: 0.0, u: 0.0, v: 1.0}" in text


@pytest.mark.parametrize(
    ("fields", "want"),
    [
        (
            {"law": "list", "frequencies": [1e9, 3e9], "terms": [8, 2], "interpolation": "linear"},
            [5, 0],
        ),
        (
            {"q": 4, "reference_frequency": 1e9, "terms": [-1], "polarised_terms": [[2], [], []]},
            [4, 16],
        ),
    ],
)
def test_spectra(fields, want):
    observation = skymodel.Observation(frequencies=[2e9], correlations=["i", "q"])
    got = skymodel.Predictor(Components(8, **fields), observation).predict(np.zeros((1, 3)))
    assert got.ravel() == pytest.approx(want, rel=1e-5)


def test_options_for_catalogues(tmp_path):
    (tmp_path / "in.csv").write_text("ra,dec,S\n10,20,1500\n")
    options = {"columns": "flux=S[mJy]", "default_index": -1}
    with pytest.raises(ValueError, match="ref_freq"):
        skymodel.read_model(tmp_path / "in.csv", **options)
    (part,) = skymodel.read_model(tmp_path / "in.csv", ref_freq=1e9, **options)
    assert (part.flux[0], part.terms[0][0], part.reference_frequency[0]) == (1.5, -1, 1e9)
