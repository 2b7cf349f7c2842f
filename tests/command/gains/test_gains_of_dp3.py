"""Model visibilities that DP3 predicted with the same H5parms."""

import ms
import numpy as np
import pytest
from h5parm import distance

pytestmark = pytest.mark.slow

WRAPPED = ["--gain-interpolation", "linear-wrapped"]
LINEAR = ["--gain-interpolation", "linear"]
COLUMNS = {
    "PHASE_SCALAR": ["phase_scalar.h5"],
    "PHASE_DIAGONAL": ["phase_diagonal.h5"],
    "AMPLITUDE_SCALAR": ["amplitude_scalar.h5"],
    "AMPLITUDE_DIAGONAL": ["amplitude_diagonal.h5:sol000"],
    "TEC": ["tec.h5"],
    "CLOCK": ["clock.h5"],
    "ROTATION": ["rotation.h5"],
    "ROTATION_MEASURE": ["rotationmeasure.h5"],
    "FULLJONES": ["fulljones.h5"],
    "CHAIN": ["chain.h5:sol000/rotation000,phase000,amplitude000,tec000"],
    "AMPLITUDE_LINEAR": ["amplitude_diagonal.h5", *LINEAR],
    "PHASE_LINEAR": ["phase_diagonal.h5", *WRAPPED],
    "TEC_LINEAR": ["tec.h5", *LINEAR],
    "FULLJONES_LINEAR": ["fulljones.h5", *WRAPPED],
    "NAMES_NOT_POSITIONS": ["wrong_positions.h5"],
}


@pytest.fixture
def command(skymodel, real):
    folder = real / "stations/gains"
    ms.unpack(folder / "lofar_gains.ms.tar.gz")
    start = ["predict", "real.ms", folder / "patches.skymodel", "--force", "--gains"]
    return lambda gains, *more: [*start, f"{folder}/{gains}", *more]


def error_against(column, where=...):
    return distance(ms.read("real.ms", "MODEL_DATA")[where], ms.read("real.ms", column)[where])


def test_every_kind_of_table(skymodel, command):
    for column, words in COLUMNS.items():
        for accuracy in (1e-5, 1e-9):
            summary = skymodel(*command(*words), "--accuracy", accuracy, "--verify=4")
            assert error_against(column) < 1e-6 + accuracy, column
            assert summary["method"] != "reference"


def test_gains_act_after_the_beam(skymodel, command, real):
    beam = ["--beam", "lofar", "--beam-data", real / "stations/coefficients"]
    skymodel(*command("fulljones.h5"), *beam, "--verify=4")
    assert error_against("FULLJONES_BEAM") < 1e-4


def test_a_patch_with_no_direction_must_be_left_out(skymodel, command):
    assert 'no direction names the patch "C"' in skymodel.refusal(*command("two_directions.h5"))
    skymodel(*command("two_directions.h5"), "--direction", "A", "--direction", "B")
    assert error_against("TWO_OF_THREE") < 1.1e-5


def test_tables_with_no_plain_order_must_be_named(skymodel, command):
    assert "amplitude000, phase000, rotation000, tec000" in skymodel.refusal(*command("chain.h5"))


def test_flagged_solutions(skymodel, command):
    mask = ms.read("real.ms", "FLAGGED_MASK")
    summary = skymodel(*command("flagged.h5"))
    assert error_against("FLAGGED", ~mask) < 1.1e-5
    assert f" {mask.sum()} unflagged samples" in summary["warnings"][-1]
    assert np.isfinite(ms.read("real.ms", "MODEL_DATA")).all()
    assert not ms.read("real.ms", "FLAG").any()

    assert "flagged-gains" not in skymodel(*command("flagged.h5"), "--write-flags")["warning_codes"]
    assert (ms.read("real.ms", "FLAG") == mask).all()

    # DP3 blends in values whose weight is 0, and flags only around NaN.
    skymodel(*command("flagged.h5", *WRAPPED), "--write-flags")
    flags = ms.read("real.ms", "FLAG")
    assert flags[ms.read("real.ms", "FLAGGED_LINEAR_MASK")].all()
    assert error_against("FLAGGED_LINEAR", ~flags) < 1.1e-5


def test_info(skymodel, real):
    (solset,) = skymodel("info", real / "stations/gains/amplitude_diagonal.h5")["solution_sets"]
    (table,) = solset["tables"]
    assert (table["type"], table["times"], table["frequencies"]) == ("amplitude", 3, 3)
    assert table["directions"] == ["[B]", "[C,D]", "[A]"]
    assert table["polarisations"] == ["XX", "YY"]
    (first,) = [it for it in solset["sources"] if it["name"] == "[A]"]
    assert (first["ra"], first["dec"]) == pytest.approx((24.6149, 33.4419), abs=1e-3)
