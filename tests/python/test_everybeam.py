"""The example that supplies EveryBeam as a JonesTerm."""

import subprocess
import sys

import ms
import numpy as np
import pytest
from conftest import ROOT


@pytest.mark.slow
@pytest.mark.no_sanitizer
@pytest.mark.parametrize(
    ("name", "sky", "element", "column"),
    [
        ("lofar_pointings", "near", [], "NEAR_FULL"),
        ("oskar", "south", ["oskar_dipole"], "FULL_DIPOLE"),
    ],
)
def test_it_predicts_what_dp3_did(skymodel, real, monkeypatch, name, sky, element, column):
    pytest.importorskip("everybeam")
    monkeypatch.setenv("EVERYBEAM_DATADIR", str(real / "stations/coefficients"))
    vis = ms.unpack(real / f"stations/beam/{name}.ms.tar.gz")
    words = [vis, real / f"stations/beam/{sky}.skymodel", "model.npy", *element]
    subprocess.run([sys.executable, ROOT / "examples/everybeam_term.py", *words], check=True)
    want = ms.read(vis, column)
    assert np.linalg.norm(np.load("model.npy") - want) < 1e-4 * np.linalg.norm(want)
