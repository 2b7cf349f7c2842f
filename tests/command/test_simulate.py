from pathlib import Path

import numpy as np
import pytest
from uvh5 import assert_close, model_of, read, write_model

SMALL = ["--channels", 4, "--interval", 1800]


def test_a_noiseless_simulation_is_the_model(skymodel):
    band = ["--frequency", "150MHz", "--bandwidth", "4e6", "--correlations", "RR,rl"]
    skymodel("simulate", "-o", "vis.h5", "--model", write_model(), *SMALL, *band)
    frequencies = np.array([148.5e6, 149.5e6, 150.5e6, 151.5e6])
    assert (read("vis.h5", "Header/freq_array") == frequencies).all()
    assert list(read("vis.h5", "Header/polarization_array")) == [-1, -3]
    assert_close(read("vis.h5"), model_of(read("vis.h5", "Header/uvw_array"), frequencies) * [1, 0])


def test_noise_has_its_deviation_and_follows_the_seed_alone(skymodel):
    for name, more in {"a": [], "b": ["--memory", "9K"], "c": ["--seed", 1]}.items():
        skymodel("simulate", "-o", name, "--noise", 0.5, *SMALL, *more)
    data = read("a").ravel()
    assert np.cov(data.real, data.imag) == pytest.approx(np.eye(2) / 4, abs=0.01)
    assert (read("a") == read("b")).all()
    assert not (read("a") == read("c")).any()


def test_an_east_west_baseline_traces_its_ellipse(skymodel):
    Path("pair.txt").write_text("site 50 10 0\nwest 0 0 0\neast 1000 0 0\n")
    where = ["--array", "pair.txt", "--centre", "06:00:00,+60:00:00", "--hours", 12]
    skymodel("simulate", "-o", "vis.h5", *where, *SMALL)
    angle = np.radians((np.arange(24) - 11.5) * 7.5 * 1.0027379)
    dec = np.radians(60)
    want = 1000 * np.c_[np.cos(angle), np.sin(angle) * np.sin(dec), -np.sin(angle) * np.cos(dec)]
    # Precession turns the catalogue's north by a quarter of a degree.
    assert_close(read("vis.h5", "Header/uvw_array"), want, 5)


def test_the_demo_drops_to_its_noise(skymodel, samples):
    model, array = samples / "model.cc", samples / "array.txt"
    skymodel("simulate", "-o", "vis.h5", "--array", array, "--model", model, "--noise", 0.05)
    summary = skymodel("subtract", "vis.h5", model)
    assert summary["rms_before"] > 2
    assert summary["rms_after"] == pytest.approx(0.05 * 2**0.5, rel=0.01)
    assert summary["warnings"] == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a 0 0 0\nb 1 0 0", "no line"),
        ("site 50 10 0\na 0 0 0", "two antennas"),
        ("site 50 10 0\na 0 0 0\nb 1 x 0", "line 3"),
        ("site 50 10 0\na 0 0 0\na 1 0 0", "given twice"),
        ("site 150 10 0", "not on the Earth"),
        ("name north east up\nsite 50 10 0", "name, east, north and up"),
        ("name,east[km],north[km],up[km]\nsite,50,10,0", "in metres"),
        ("", "the file is empty"),
    ],
)
def test_a_bad_layout(skymodel, text, cause):
    Path("layout").write_text(text)
    assert cause in skymodel.refusal("simulate", "-o", "vis.h5", "--array", "layout")


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("\ufeffsite\t50 10\t0\r\n\r\na\t\t0\t0\t0\r\nb\t-300.5\t40\t0\t", []),
        (
            "sep=;\nMy array;;;\nName;East (m);North (m);Up (m)\n"
            "site;50;10;0\n;;;\na;0;0;0\nb;\u2212300,5;40;0",
            [],
        ),
        ('"# 2 km, or so"\n"site","50","10","0"\n"a","0","0","0"\n"b","-3.005D+02","40","0"', []),
        ("# In km\nsite 50 10 0\na 0 0 0\nb -300.5 40 0", ["ignored-unit"]),
    ],
)
def test_a_layout_however_it_was_saved(skymodel, text, codes):
    Path("layout").write_text(text)
    summary = skymodel("simulate", "-o", "vis.h5", "--array", "layout", "--hours", 0.1)
    assert summary["warning_codes"] == codes
    lengths = np.linalg.norm(read("vis.h5", "Header/uvw_array"), axis=1)
    assert lengths == pytest.approx(np.hypot(300.5, 40), rel=1e-3)


def test_a_source_that_sets_gets_a_warning(skymodel):
    (warning,) = skymodel("simulate", "-o", "vis.h5", "--centre", "0,-80", *SMALL)["warnings"]
    assert "below the horizon" in warning


def test_a_layouts_row_of_totals_gets_a_warning(skymodel):
    Path("layout").write_text("site 30 10 0\na 10 0 0\nb 0 20 0\nTotal 10 20 0\n")
    summary = skymodel("simulate", "-o", "vis.h5", "--array", "layout", "--hours", 0.1)
    assert summary["warning_codes"] == ["odd-row"]
