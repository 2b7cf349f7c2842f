"""What the user is told."""

import json
import os
import pty
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from uvh5 import SOURCES, assert_close, model_of, noise, random_uvw, read, write, write_model

SKY = model_of(random_uvw(40)) * [1, 1]


def test_the_figures_are_weighted_sums_over_unflagged_parallel_hands(skymodel):
    data = noise((40, 6, 4), "c16") + 1.1 * model_of(random_uvw(40))
    weights, flags = abs(noise(data.shape)), noise(data.shape).real > 1
    vis = write(data=data, weights=weights, flags=flags)
    models = [write_model(f"{index}.cc", [source]) for index, source in enumerate(SOURCES)]
    summary = skymodel("subtract", vis, *models, "--verify=7", "--accuracy=1e-9")

    w, d = (weights * ~flags)[..., :2].astype(float), data[..., :2]
    assert summary["rms_before"] == pytest.approx(np.average(abs(d) ** 2, weights=w) ** 0.5)
    assert summary["rms_after"] == pytest.approx(np.average(abs(d - SKY) ** 2, weights=w) ** 0.5)
    scale = (w * d * SKY.conj()).real.sum() / (w * abs(SKY) ** 2).sum()
    assert summary["model_scale"] == pytest.approx(scale)
    assert [summary[key] for key in ("rows", "components", "terms", "flux")] == [40, 2, 480, 2.5]
    assert [summary[key] for key in ("device", "method", "warnings")] == ["cpu", "direct", []]
    assert 0 < summary["verify_error"] < 1e-9
    assert 0 < summary["seconds_compute"] < summary["seconds_total"]
    added = skymodel("add", vis, *models)["rms_after"]
    assert added == pytest.approx(np.average(abs(d + SKY) ** 2, weights=w) ** 0.5)


@pytest.mark.threads
@pytest.mark.parametrize("shape", [(3000, 2, 3), (1200, 400, 3)])
def test_the_figures_of_many_rows_leave_out_autocorrelations_on_any_threads(skymodel, shape):
    rows, channels, _ = shape
    data = noise(shape) * np.linspace(1, 9, rows, dtype="f4")[:, None, None]
    crossed = np.arange(rows) % 701 > 2
    flags = data.imag > 3
    vis = write(data=data, flags=flags, ant_2_array=crossed.astype(int))
    sources = [(0.05, 0.01 * k, 0.1) for k in range(40)]
    command = ["subtract", vis, write_model(sources=sources), "--force", "--method=direct"]
    one, three = (skymodel(*command, "--device=cpu", "--threads", n) for n in (1, 3))

    model = model_of(random_uvw(rows), np.linspace(1.0e9, 1.5e9, channels), sources)
    residual = data - model * [1, 1, 0]
    assert_close(read("vis.residual.h5"), residual)
    counted = ~flags & crossed[:, None, None] & [True, True, False]
    assert one["rms_after"] == pytest.approx(np.mean(abs(residual[counted]) ** 2) ** 0.5)
    assert one["rms_after"] == three["rms_after"]


@pytest.mark.parametrize(
    ("changes", "warning"),
    [
        ({"data": noise(SKY.shape)}, "the residual rose"),
        ({"data": SKY / 2}, "try --pol-convention sum"),
        ({"data": SKY, "pol_convention": "sum"}, "try --pol-convention avg"),
        ({"data": SKY * 2}, "a factor of two"),
        ({"data": SKY.conj()}, "the conjugate model fits much better"),
        ({"data": SKY, "vis_units": "K str"}, "K str"),
        ({"data": SKY, "flags": np.ones(SKY.shape, bool)}, "could not be judged"),
        ({"polarization_array": [-7, -8]}, "predicts zero"),
    ],
)
def test_warnings_from_the_data(skymodel, changes, warning):
    done = skymodel.run("subtract", write(**changes), write_model(), "--json")
    assert done.returncode == 0
    summary = json.loads(done.stdout)
    assert any(warning in text for text in summary["warnings"])
    given = zip(summary["warnings"], summary["warning_codes"], strict=True)
    assert done.stderr == "".join(f"skymodel: warning: {text} [{code}]\n" for text, code in given)


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("flux ra dec\n1 200 -40\n", "far from every field"),
        ("flux deltax deltay spectral_index ref_freq\n1 0 0 -1 74e6\n", "made for 74 MHz"),
        (
            "flux deltax deltay spectral_index ref_freq\n1 0 0 -1 1e9\n1 0 0 -0.1 1340\n",
            "part of it was made for 0.00134 MHz",
        ),
        ("! Center RA: 04 18 21.2,  Dec: +38 01 35.8 (2000.0)\n1 0 0\n", "the right model?"),
    ],
)
def test_warnings_from_the_model(skymodel, text, warning):
    Path("model").write_text(text)
    (given,) = skymodel("predict", write(), "model")["warnings"]
    assert warning in given


def test_two_models_of_one_sky_are_suspected_before_the_convention(skymodel):
    nearly = write_model("other.cc", [(flux * 1.01, *place) for flux, *place in SOURCES])
    (text,) = skymodel("subtract", write(data=SKY), write_model(), nearly)["warnings"][-1:]
    assert "give only one; otherwise try --pol-convention sum" in text


def test_a_perfect_fit_has_no_warning_and_the_flag_overrides_the_file(skymodel):
    vis = write(data=SKY, pol_convention="sum", vis_units="UNCALIB")
    done = skymodel.run("subtract", vis, write_model(), "--pol-convention", "avg")
    assert done.stderr == ""
    for part in ("2 components, 2.5 Jy", "pol convention avg", "direct on cpu", "vis.residual.h5"):
        assert part in done.stdout
    assert float(re.search(r"before, (\S+) after", done.stdout)[1]) < 1e-5


@pytest.mark.parametrize("terminal", [False, True])
def test_progress_is_a_bar_on_a_terminal_and_plain_lines_in_a_log(skymodel, terminal):
    vis = write(data=noise((2000, 256, 1)))
    model = write_model(sources=[(1, k * 1e-5, 0) for k in range(20_000)])
    reader, writer = pty.openpty() if terminal else os.pipe()
    command = [skymodel.program, "subtract", vis, model, "--method", "reference"]
    with subprocess.Popen(command, stderr=writer) as process:
        os.close(writer)
        text = os.read(reader, 200).decode()
        process.terminate()
    os.close(reader)
    start = r"\r\[[#-]+\] " if terminal else "skymodel: "
    assert re.match(start + r"\d+%  \S+ terms/s  .+ left", text)
    assert terminal or "\033" not in text


def test_verify_needs_a_baseline_to_check(skymodel):
    uvw = random_uvw(40)
    uvw[:39] = 0
    assert (
        skymodel("predict", write(uvw_array=uvw), write_model(), "--verify=1")["verify_error"] > 0
    )
    summary = skymodel("add", write(uvw_array=0 * uvw), "model.cc", "--verify")
    assert summary["verify_error"] is None
    assert "nothing was verified" in summary["warnings"][0]


def test_lines_above_a_table_that_may_or_may_not_be_its_header(skymodel):
    Path("a.cc").write_text("# l m I\n0.01 0.02 3\n")
    assert "line 1" in skymodel.refusal("info", "a.cc")
    Path("a.cc").write_text("# RAJ2000 DEJ2000 Sint\n10 20 3\n")
    assert "line 1" in skymodel("info", "a.cc")["warnings"][0]
    Path("a.cc").write_text("Epoch 2020 05 12\n\nflux deltax deltay\n3 0 0\n")
    assert skymodel("info", "a.cc")["flux"] == 3


def test_info(skymodel):
    facts = skymodel("info", write())
    assert [facts[key] for key in ("rows", "channels", "correlations")] == [40, 6, ["XX", "YY"]]
    assert facts["fields"][0]["dec"] == pytest.approx(np.degrees(0.5))
    assert (
        '"target"  03h49m10.9870831s +28d38m52.403124s J2000'
        in skymodel.run("info", "vis.h5").stdout
    )
    facts = skymodel("info", write_model())
    assert [facts[key] for key in ("format", "components", "flux")] == ["table", 2, 2.5]


def test_devices(skymodel):
    cpu = skymodel("devices")["devices"][0]
    assert cpu["name"] == "cpu"
    assert {"reference", "direct"} <= set(cpu["methods"])


def test_an_error_is_json_too(skymodel):
    assert "absent" in json.loads(skymodel.run("info", "absent", "--json").stdout)["error"]


@pytest.mark.parametrize(
    "command", ["subtract", "add", "predict", "simulate", "info", "convert", "devices"]
)
def test_the_example_in_each_help_runs(skymodel, command):
    write(), write("vis.residual.h5" if command == "add" else "spare.h5"), write_model()
    write_model("core.mod"), write_model("jet.mod")
    if command == "simulate":
        os.remove("vis.h5")
    example = skymodel.run(command, "--help").stdout.split("Example:")[1].split()
    assert example[:2] == ["skymodel", command]
    skymodel(*example[1:])
