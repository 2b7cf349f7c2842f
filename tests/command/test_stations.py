"""The beams of LOFAR and OSKAR stations, against what DP3 and BBS predicted."""

import os
import shutil
from pathlib import Path

import h5py
import ms
import numpy as np
import pytest
import uvh5

# What other astrometry than DP3's allows, near the pointing and far from it.
ALLOWED = {"near": 1e-4, "far": 1e-3}
MODES = {"FULL": "full", "ARRAY": "array-factor", "ELEMENT": "element"}


@pytest.fixture
def beam(real, monkeypatch):
    monkeypatch.setenv("EVERYBEAM_DATADIR", str(real / "stations/coefficients"))
    return real / "stations/beam"


@pytest.fixture
def hba(skymodel, beam):
    return ms.unpack(beam / "lofar_hba.ms.tar.gz")


def distance(got, want):
    return np.linalg.norm(got.astype(complex) - want) / np.linalg.norm(want.astype(complex))


def predicted(skymodel, vis, model, *options):
    """DP3 has no horizon but the beam's own."""
    skymodel("predict", vis, model, "--horizon", "none", "--force", "--verify=4", *options)
    return ms.read(vis, "MODEL_DATA")


@pytest.mark.parametrize(
    ("name", "column"),
    [("hba", f"{sky}_{mode}") for sky in ("NEAR", "FAR") for mode in MODES]
    + [("lba", "NEAR_FULL"), ("lba", "FAR_FULL"), ("pointings", "NEAR_FULL")],
)
def test_lofar(skymodel, beam, name, column):
    vis = ms.unpack(beam / f"lofar_{name}.ms.tar.gz")
    sky, mode = column.split("_")
    options = ["--beam", "lofar", "--beam-mode", MODES[mode]]
    got = predicted(skymodel, vis, beam / f"{sky.lower()}.skymodel", *options)
    assert distance(got, ms.read(vis, column)) < ALLOWED[sky.lower()]


@pytest.mark.parametrize(
    ("column", "name", "mode"),
    [
        ("ARRAY", "oskar", "array-factor"),
        ("ELEMENT_DIPOLE", "oskar", "element"),
        ("FULL_DIPOLE", "oskar:dipole", "full"),
        ("FULL_DIPOLE_COS", "oskar:dipole-cos", "full"),
    ],
)
def test_oskar(skymodel, beam, column, name, mode):
    vis = ms.unpack(beam / "oskar.ms.tar.gz")
    got = predicted(skymodel, vis, beam / "south.skymodel", "--beam", name, "--beam-mode", mode)
    # With no array factor, most of the flux is 40 degrees and more from the pointing.
    assert distance(got, ms.read(vis, column)) < ALLOWED["far" if mode == "element" else "near"]


@pytest.mark.parametrize(
    ("name", "mode"),
    [("hba", "FULL"), ("hba", "ELEMENT"), ("hba", "OFFSET"), ("pointings", "FULL")],
)
def test_the_model_is_corrected_as_the_data_were(skymodel, beam, name, mode):
    vis = ms.unpack(beam / f"lofar_{name}.ms.tar.gz")
    options = ["--beam", "lofar", "--data-column", f"NEAR_CORRECTED_{mode}"]
    summary = skymodel("subtract", vis, beam / "near.skymodel", *options)
    assert summary["rms_after"] < ALLOWED["near"] * summary["rms_before"]
    assert "data corrected for the" in summary["beam"]


def test_a_residual_of_corrected_data_is_still_corrected(skymodel, beam, hba):
    """So that sources can be subtracted one after another."""
    job = [hba, beam / "near.skymodel", "--beam", "lofar"]
    columns = ["--data-column", "NEAR_CORRECTED_OFFSET", "--output-column", "LEFT"]
    skymodel("subtract", *job, *columns)
    skymodel("add", *job, "--data-column", "LEFT", "--output-column", "BACK")
    assert distance(ms.read(hba, "BACK"), ms.read(hba, "NEAR_CORRECTED_OFFSET")) < 1e-6
    # Written over data that were not corrected, it must not keep the keywords.
    skymodel("subtract", *job, "--data-column", "NEAR_FULL", "--output-column", "LEFT", "--force")
    skymodel("add", *job, "--data-column", "LEFT", "--output-column", "BACK", "--force")
    assert distance(ms.read(hba, "BACK"), ms.read(hba, "NEAR_FULL")) < 1e-6


def test_an_unaltered_observation(skymodel, real, beam):
    vis = ms.unpack(real / "ms/lofar_3c48.ms.tar.gz")
    options = ["--beam", "lofar", "--data-column", "DATA"]
    with h5py.File(beam / "lofar_3c48_near_full.h5") as file:
        got = predicted(skymodel, vis, beam / "near.skymodel", *options)
        assert distance(got, file["vis"][:]) < ALLOWED["near"]
    got = predicted(skymodel, vis, real / "golden/bbs_lofar/sky_patches.skymodel", *options)
    bbs = ms.unpack(real / "golden/bbs_lofar/tPredict.tab.tar.gz", "bbs")
    # Without a beam, BBS differs by 1.3e-3.
    assert distance(got, ms.read(bbs, "PREDICT_beam")) < 2e-3


def test_the_a_team_is_faint_in_real_data(skymodel, real, beam):
    vis = ms.unpack(real / "ms/lofar_3c48.ms.tar.gz")
    job = ["subtract", vis, real / "models/bbs_A-Team_lowres.skymodel", "--force"]
    plain = skymodel(*job)
    assert plain["rms_after"] > 100 * plain["rms_before"]
    summary = skymodel(*job, "--beam", "lofar", "--verify=4")
    assert summary["rms_after"] == pytest.approx(summary["rms_before"], rel=0.02)


def test_sources_that_have_set_are_left_out(skymodel, beam, hba):
    """The array factor alone would let them through."""
    job = [hba, beam / "far.skymodel", "--beam", "lofar", "--beam-mode", "array-factor"]
    assert np.abs(predicted(skymodel, *job, "--patch", "Below")).max() > 1e-3
    skymodel("predict", *job, "--patch", "Below", "--force")
    assert not ms.read(hba, "MODEL_DATA").any()


def test_a_pointing_steers_the_stations_and_their_tiles(skymodel, beam, hba):
    job = [hba, beam / "far.skymodel", "--patch", "CasA", "--beam", "lofar"]
    options = ["--beam-mode", "array-factor", "--pointing", "23:23:24,+58:48:54"]
    got = predicted(skymodel, *job, *options)
    frequencies, _ = ms.setups(hba)[0]
    want = np.outer(900 * (frequencies / 150e6) ** -0.77, [1, 0, 0, 1])
    np.testing.assert_allclose(np.abs(got), np.broadcast_to(want, got.shape), rtol=3e-5)


def test_coefficients_are_found_where_pip_puts_them(skymodel, beam, hba, monkeypatch):
    job = [hba, beam / "near.skymodel", "--beam", "lofar"]
    shutil.copytree(os.environ["EVERYBEAM_DATADIR"], "venv/share/everybeam")
    Path("venv/bin").mkdir()
    monkeypatch.setenv("EVERYBEAM_DATADIR", "venv")
    message = skymodel.refusal("predict", *job)
    assert "EVERYBEAM_DATADIR is venv" in message
    assert "HamakerHBACoeff.h5" in message
    assert "pip install everybeam" in message
    skymodel("predict", *job, "--beam-mode", "array-factor")
    named = predicted(skymodel, *job, "--beam-data", "venv/share/everybeam")

    monkeypatch.delenv("EVERYBEAM_DATADIR")
    monkeypatch.setenv("PATH", str(Path("venv/bin").absolute()))
    np.testing.assert_array_equal(predicted(skymodel, *job), named)
    Path("venv/share/everybeam/HamakerHBACoeff.h5").unlink()
    Path("venv/share/everybeam/HamakerHBACoeff.h5").write_text("Not HDF5")
    message = skymodel.refusal("predict", *job, "--beam-data", "venv/share/everybeam", "--force")
    assert "HamakerHBACoeff.h5" in message


def test_what_is_missing_is_named_with_its_remedy(skymodel, beam, hba):
    model = beam / "near.skymodel"
    for vis, name, words in [
        (hba, "oskar", ["PHASED_ARRAY", "OSKAR 2.8"]),
        (hba, "mwa", ["MWA_TILE_POINTING", "mwa:DELAYS", "metafits"]),
        (uvh5.write(), "lofar", ["only a Measurement Set"]),
    ]:
        message = skymodel.refusal("predict", vis, model, "--beam", name)
        assert all(it in message for it in words), message

    job = ["predict", hba, model, "--beam", "lofar"]
    with ms.table(f"{hba}/SPECTRAL_WINDOW", write=True) as it:
        it.putcol("CHAN_FREQ", it.getcol("CHAN_FREQ") * 2)
    assert "covers 100 to 250 MHz" in skymodel.refusal(*job)
    with ms.table(hba, write=True) as it:
        it.putcolkeyword("DATA", "LOFAR_APPLIED_BEAM_MODE", "Full")
    assert "LOFAR_APPLIED_BEAM_DIR" in skymodel.refusal(*job)
    with ms.table(hba, write=True) as it:
        it.removecolkeyword("DATA", "LOFAR_APPLIED_BEAM_MODE")
        it.removekeyword("LOFAR_ANTENNA_FIELD")
    shutil.rmtree(f"{hba}/LOFAR_ANTENNA_FIELD")
    assert "makebeamtables" in skymodel.refusal(*job)


def test_a_station_with_no_working_tile_is_zero_and_warned_of(skymodel, beam, hba):
    with ms.table(f"{hba}/LOFAR_ANTENNA_FIELD", write=True) as it:
        it.putcell("ELEMENT_FLAG", 0, np.ones_like(it.getcell("ELEMENT_FLAG", 0)))
    summary = skymodel("predict", hba, beam / "near.skymodel", "--beam", "lofar")
    assert "dead-station" in summary["warning_codes"]
    dead = ms.read(hba, "ANTENNA1") == 0
    got = ms.read(hba, "MODEL_DATA")
    assert not got[dead].any()
    assert distance(got[~dead], ms.read(hba, "NEAR_FULL")[~dead]) < ALLOWED["near"]
