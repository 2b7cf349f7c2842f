"""What info says of each format."""

from pathlib import Path

import numpy as np
import pytest
from fits import write_image
from uvh5 import write, write_model


def picked(facts, *keys):
    return [facts[key] for key in keys]


def test_windows_times_and_autocorrelations(skymodel):
    vis = write(
        Nspws=2,
        flex_spw=True,
        spw_array=[7, -2],
        flex_spw_id_array=[7, 7, 7, 7, -2, -2],
        time_array=2460311.5 + np.arange(40)[::-1] / 48,
        ant_2_array=np.arange(40) % 10,
    )
    facts = skymodel("info", vis)
    keys = ["id", "channels", "frequency_min", "frequency_max", "correlations"]
    assert [picked(window, *keys) for window in facts["spectral_windows"]] == [
        [-2, 2, 1.4e9, 1.5e9, ["XX", "YY"]],
        [7, 4, 1.0e9, 1.3e9, ["XX", "YY"]],
    ]
    times = picked(facts, "time_start", "time_end")
    assert times == ["2024-01-02T00:00:00.000", "2024-01-02T19:30:00.000"]
    assert picked(facts, "autocorrelations", "columns", "data_column") == [4, [], None]
    assert (
        "window       -2  2 channels, 1400 to 1500 MHz  XX YY" in skymodel.run("info", vis).stdout
    )
    assert skymodel("add", vis, write_model(), "--time-range", ",".join(times))["rows"] == 40


def test_a_file_without_window_ids_or_times_is_still_described(skymodel):
    facts = skymodel("info", write(Nspws=2, flex_spw_id_array=None, time_array=None))
    assert picked(facts, "channels", "spectral_windows", "time_start") == [6, [], None]


def test_each_way_of_phasing_is_named(skymodel, real):
    fields = skymodel("info", real / "uvh5/hera_mixed_phase_types.uvh5")["fields"]
    assert sorted((field["phasing"], field["ra"] is None) for field in fields) == [
        ("drift_scan", True),
        ("sidereal", False),
        ("sidereal", False),
        ("unprojected", True),
    ]


def test_a_measurement_set_has_a_record_for_each_column(skymodel, real):
    from ms import unpack  # Skips this test alone where casacore is missing.

    ms = unpack(real / "ms/alma_2field_2spw.ms.tar.gz")
    before = skymodel("info", ms)
    assert [window["channels"] for window in before["spectral_windows"]] == [64, 1]
    assert picked(before, "rows", "channels", "history") == [1058, 65, []]
    assert before["time_start"].startswith("2014-")

    skymodel("subtract", ms, write_model(), "--field", "all")
    assert skymodel("info", ms) == before | {"columns": [*before["columns"], "RESIDUAL_DATA"]}
    after = skymodel("info", ms, "--data-column", "RESIDUAL_DATA")
    assert after["data_column"] == "RESIDUAL_DATA"
    (record,) = after["history"]
    assert "subtracted model " + skymodel("info", "model.cc")["fingerprint"] in record


def test_shapes(skymodel):
    types = [0, 1, 1, 2, 2, 2, 3, 3, 3, 3, 4]
    Path("a.mod").write_text("".join(f"1 0 0 1 1 0 {kind}\n" for kind in types))
    facts = skymodel("info", "a.mod")
    assert picked(facts, "points", "gaussians", "disks", "spheres", "rings") == [1, 2, 3, 4, 1]
    assert picked(facts, "positions", "patches") == ["offsets", []]


def test_a_list(skymodel):
    Path("a.txt").write_text("""\
format = Name, Type, Patch, Ra, Dec, I, Q, RotationMeasure, ReferenceFrequency='1e9', SpectralIndex
a, POINT, west, 1, 0.5, 2, 0.1, 30
b, POINT, east, 1, 0.5, -0.5, 0.1
c, GAUSSIAN, east, 1, 0.5, 1, , , , [-1]
d, POINT, lost, 1, 0.5, 4, , , , [nan]
""")
    facts = skymodel("info", "a.txt", "--drop-invalid")
    assert picked(facts, "components", "flux", "patches") == [3, 2.5, ["east", "west"]]
    assert picked(facts, "components_left_out", "flux_left_out") == [1, 4]
    keys = ["negative", "with_spectra", "polarised", "with_rotation_measure"]
    assert picked(facts, *keys) == [1, 1, 2, 1]


def test_each_patch_has_its_flux_and_its_weighted_position(skymodel):
    Path("a.txt").write_text("""\
format = Name, Patch, Ra, Dec, I
, west, 0, 0
a, west, 30deg, -45deg, 0
b, east, 359.999deg, 0, 3
c, east, 0.001deg, 0, -1
d, east, 90deg, 0, 0.5
e, , 0, 0, 7
""")
    words = ["info", "a.txt", "--exclude-name", "d"]
    facts = skymodel(*words)
    assert picked(facts, "flux", "flux_left_out") == [9, 0.5]
    east, west = facts["patch_details"]
    assert picked(east, "name", "components", "flux", "frame") == ["east", 2, 2, "J2000"]
    assert picked(east, "ra", "dec") == pytest.approx([359.9995, 0], abs=1e-9)
    assert picked(west, "flux", "ra", "dec") == pytest.approx([0, 30, -45])
    line = '"east"  23h59m59.880s +00d00m00.00s J2000  2 Jy  2 components'
    assert line in skymodel.run(*words).stdout
    assert skymodel("info", "a.txt", "--name", "e")["patch_details"] == []
    assert skymodel("info", write(), "--name", "e")["warning_codes"] == ["no-effect"]


@pytest.mark.parametrize(
    ("words", "order"), [([], 1), (["--image-order", 0], 0), (["--image-steps"], None)]
)
def test_an_image(skymodel, words, order):
    facts = skymodel("info", write_image("a.fits", [[[3, 0]], [[1, 0]]]), *words)
    assert picked(facts, "format", "image_order") == ["image", order]
    assert picked(facts, "frequency_min", "frequency_max", "flux") == pytest.approx(
        [1.2e9, 1.4e9, 2]
    )


def test_several_files_must_be_one_model(skymodel):
    names = [write_image(f"{k}.fits", [[k]], CRVAL3=k * 1e9) for k in (1, 2)]
    assert picked(skymodel("info", *names), "image_order", "flux") == [1, 1.5]
    for other in (write(), write_model()):
        assert "one model" in skymodel.refusal("info", *names, other, status=2)
