"""What a script relies on: codes, exit statuses, dry runs and restarts."""

import json
import os
import re
import resource
import subprocess
from pathlib import Path

import ms
import numpy as np
import pytest
from conftest import ROOT, snapshot
from uvh5 import (
    SOURCES,
    assert_close,
    centre,
    model_of,
    noise,
    random_uvw,
    read,
    timed,
    write,
    write_model,
)

SKY = model_of(random_uvw(40)) * np.ones(2)


def write_sky(name="vis.h5", scale=1, **header):
    return write(name, (scale * SKY + 0.1 * noise(SKY.shape)).astype("c8"), **header)


def failure(skymodel, *words):
    done = skymodel.run(*words, "--json")
    return done.returncode, json.loads(done.stdout)


def test_the_manual_lists_every_code_and_no_other():
    folders = ["bindings", "cli", "commands", "core", "engine", "io", "mpi", "pipeline"]
    sources = [it for folder in folders for it in (ROOT / folder).rglob("*")]
    sources = [it for it in sources if it.suffix in (".cpp", ".hpp", ".py")]
    given = {
        code
        for it in sources
        for code in re.findall(r'\bwarn\w*\(\s*"([a-z0-9-]+)",', it.read_text())
    }
    manual = (ROOT / "docs/troubleshooting.md").read_text()
    assert given == set(re.findall(r"^\| `([a-z0-9-]+)` \|", manual, re.MULTILINE))


def test_the_new_keys(skymodel):
    weights = np.full(SKY.shape, 100, "f4")
    weights[0] = 0
    summary = skymodel("subtract", write_sky(weights=weights), write_model())
    assert summary["version"] == skymodel.run("--version").stdout.split()[1]
    fingerprint = skymodel("info", "model.cc")["fingerprint"]
    assert summary["models"] == [{"name": "model.cc", "fingerprint": fingerprint}]
    assert fingerprint in read("vis.residual.h5", "Header/history").decode()
    assert summary["warning_codes"] == []
    expected = np.mean(abs(noise(SKY.shape)[1:]) ** 2) / 2
    assert summary["chi_squared"] == pytest.approx(expected, 1e-4)


@pytest.mark.parametrize(
    ("words", "status", "code"),
    [
        ("subtract absent.h5 model.cc", 1, "missing"),
        ("subtract vis.h5 absent.cc", 1, "missing"),
        ("subtract vis.h5 model.cc -o done.h5", 1, "exists"),
        ("subtract done.h5 model.cc", 1, "history"),
        ("subtract vis.h5 model.cc --wait -1", 2, "usage"),
        ("subtract vis.h5 model.cc --nonsense", 2, "usage"),
        ("subtract vis.h5 model.cc --window 9", 1, "input"),
    ],
)
def test_errors_have_codes(skymodel, words, status, code):
    skymodel("subtract", write_sky(), write_model(), "-o", "done.h5")
    found, said = failure(skymodel, *words.split())
    assert [found, said["error_code"]] == [status, code]


@pytest.mark.parametrize(
    ("scale", "options", "code"), [(1, ["--cc-version=2"], "no-effect"), (-1, [], "residual-rose")]
)
@pytest.mark.parametrize("where", [[], ["--in-place"]])
def test_strict_keeps_no_output(skymodel, scale, options, code, where):
    """One warning comes before the work, and one after it."""
    words = ["subtract", write_sky(scale=scale), write_model(), "--strict", *options, *where]
    before = snapshot()
    status, said = failure(skymodel, *words, "--allow=mirrored")
    assert [status, said["error_code"], said["warning_codes"]] == [4, "strict", [code]]
    assert snapshot() == before
    assert skymodel(*words, "--allow", f"mirrored,{code}")["warning_codes"] == [code]
    assert snapshot() != before


def test_strict_in_a_list(skymodel):
    words = ["subtract", write_sky("a.h5"), write_sky("b.h5", -1), write_model(), "--strict"]
    assert failure(skymodel, *words, "--cc-version=2")[0] == 4
    assert not list(Path().glob("*.residual.h5"))
    status, said = failure(skymodel, *words)
    assert [status, said["warning_codes"]] == [4, ["residual-rose"]]
    assert "b.h5" in said["error"]
    assert "residual rose" in said["error"]
    assert list(Path().glob("*.residual.h5")) == [Path("a.residual.h5")]


@pytest.mark.parametrize("files", [["b.h5"], ["a.h5", "b.h5"]])
def test_strict_on_several_ranks(ranks, files):
    write_sky("a.h5"), write_sky("b.h5", -1)
    assert ranks(2).run("subtract", *files, write_model(), "--strict").returncode == 4
    assert not Path("b.residual.h5").exists()


def test_quiet_leaves_only_warnings(skymodel):
    done = skymodel.run("subtract", write_sky("a.h5"), write_sky("b.h5"), write_model(), "--quiet")
    assert [done.returncode, done.stdout, done.stderr] == [0, "", ""]
    done = skymodel.run("subtract", write_sky(scale=-1), "model.cc", "--quiet")
    assert done.stdout == ""
    assert "residual rose" in done.stderr


def test_a_run_with_no_standard_output_says_that_it_finished(skymodel):
    words = [skymodel.program, "subtract", write_sky(), write_model(), "--in-place"]
    done = subprocess.run(words, stderr=subprocess.PIPE, text=True, preexec_fn=lambda: os.close(1))
    assert "the run finished" in done.stderr
    assert_close(read("vis.h5"), 0.1 * noise(SKY.shape))


@pytest.mark.no_sanitizer(reason="It limits the address space")
@pytest.mark.parametrize("starter", ["skymodel", "OpenMP"])
def test_a_thread_that_cannot_start_says_why(skymodel, starter):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (8 << 30, 8 << 30))
        if starter == "skymodel":
            resource.setrlimit(resource.RLIMIT_STACK, (16 << 30, resource.RLIM_INFINITY))

    # A small model would start no team.
    model = write_model(sources=[(1, 1e-5 * index, 0) for index in range(20_000)])
    words = ["subtract", write_sky(), model, "--method=direct", "--json"]
    words.append("--threads=1" if starter == "skymodel" else "--threads=2")
    before = snapshot()
    settings = os.environ | {"OMP_STACKSIZE": "16G", "OPENBLAS_NUM_THREADS": "1"}
    done = skymodel.run(*words, preexec_fn=limit, env=settings)
    said = json.loads(done.stdout)
    assert [done.returncode, said["error_code"]] == [1, "system"]
    assert "cannot start a thread" in said["error"]
    assert "ulimit" in said["error"]
    assert snapshot() == before


@pytest.mark.parametrize("operation", ["subtract", "add", "predict"])
@pytest.mark.parametrize("kind", ["file", "set"])
def test_skip_done_passes_over_this_very_result(skymodel, operation, kind):
    vis = write_sky(**timed()) if kind == "file" else ms.write()
    words = [operation, vis, write_model(), "--skip-done"]
    first = skymodel(*words)
    before = ms.files(".")
    again = skymodel(*words, "--strict")
    assert [first["skipped"], again["skipped"], again["rows"]] == [False, True, 0]
    assert [again["output"], again["output_column"]] == [first["output"], first["output_column"]]
    assert "has this result already" in skymodel.run(*words).stdout
    assert {**ms.files("."), "obs.ms/table.lock": 0} == {**before, "obs.ms/table.lock": 0}

    other = write_model("other.cc", SOURCES[:1])
    for changed in (
        ["--brightest=1"],
        ["--time-smearing"],
        ["--skip-autos"],
        ["--accuracy=1e-8"],
        [other],
    ):
        assert failure(skymodel, *words, *changed)[1]["error_code"] == "exists"


def test_skip_done_looks_at_the_input_too(skymodel):
    words = ["predict", "vis.h5", write_model(), "--skip-done", "--force"]
    write_sky()
    skymodel(*words)
    skymodel("subtract", "vis.h5", write_model("other.cc", SOURCES[:1]), "--in-place")
    assert not skymodel("subtract", "vis.h5", "model.cc", "--skip-done")["skipped"]
    skymodel("add", "vis.h5", "other.cc", "--in-place")
    assert not skymodel("subtract", "vis.h5", "model.cc", "--skip-done", "--force")["skipped"]
    assert_close(read("vis.residual.h5"), 0.1 * noise(SKY.shape))


@pytest.mark.parametrize("change", ["rows", "channels", "newer"])
def test_skip_done_knows_another_input(skymodel, change):
    others = {
        "rows": {"uvw_array": 2 * random_uvw(40)},
        "channels": {"freq_array": np.full(6, 1e9)},
    }
    write_sky("other.h5", 3, **others.get(change, {}))
    skymodel("subtract", write_sky(), write_model(), "-o", "out.h5")
    if change == "newer":
        os.utime("other.h5", (0, os.stat("out.h5").st_mtime + 5))
    words = ["model.cc", "-o", "out.h5", "--skip-done", "--force"]
    assert skymodel("subtract", "vis.h5", *words)["skipped"]
    assert not skymodel("subtract", "other.h5", *words)["skipped"]


def test_skip_done_knows_the_column_that_was_read(skymodel):
    words = ["subtract", ms.write(), write_model(), "--skip-done", "--force"]
    skymodel(*words)
    ms.add_column("obs.ms", "CORRECTED_DATA", noise((24, 6, 2)))
    assert [skymodel(*words)["skipped"], skymodel(*words)["skipped"]] == [False, True]
    assert not skymodel(*words, "--data-column=DATA")["skipped"]


def test_skip_done_with_predictions_field_by_field(skymodel):
    ms.write(fields=[(1.0, 0.5), (1.1, 0.5)])
    one, two = (write_model(f"{index}.cc", [it]) for index, it in enumerate(SOURCES))

    def skipped(*words):
        return skymodel("predict", "obs.ms", *words, "--skip-done", "--force")["skipped"]

    runs = [(one, "--field=a"), (one, "--field=b"), (one, two, "--field=a"), (two, "--field=a")]
    runs.append((two, "--field=a", "--fill=1"))
    assert [[skipped(*it), skipped(*it)] for it in runs] == [[False, True]] * 5
    assert skipped(one, "--field=b")


def test_skip_done_leaves_no_output_missing_or_stale(skymodel):
    words = ["subtract", write_sky(), write_model(), "--skip-done"]
    skymodel(*words, "--in-place")
    assert failure(skymodel, *words, "-o", "new.h5")[1]["error_code"] == "history"
    write("vis.residual.h5")
    assert failure(skymodel, *words, "--force")[1]["error_code"] == "history"


def test_skip_done_in_place(skymodel):
    write_sky()
    parts = [write_model(f"{index}.cc", [it]) for index, it in enumerate(SOURCES)]

    def skipped(operation, *models):
        return skymodel(operation, "vis.h5", *models, "--in-place", "--skip-done")["skipped"]

    assert [skipped("subtract", it) for it in 2 * parts] == [False, False, True, True]
    assert [skipped("add", write_model()), skipped("add", "model.cc")] == [False, True]
    assert not skipped("subtract", parts[0])
    assert_close(
        read("vis.h5"), 0.1 * noise(SKY.shape) + model_of(random_uvw(40), sources=SOURCES[1:])
    )


def test_skip_done_restarts_a_list(skymodel):
    write_sky("a.h5"), write_sky("b.h5")
    skymodel("subtract", "a.h5", write_model())
    assert "--skip-done" in skymodel.refusal("subtract", "a.h5", "b.h5", "model.cc")
    summary = skymodel("subtract", *sorted(Path().glob("*.h5")), "model.cc", "--skip-done")
    assert [it["skipped"] for it in summary["files"]] == [True, True, False]
    assert [summary["skipped"], summary["rows"], summary["device"]] == [False, 40, "cpu"]
    assert_close(read("b.residual.h5"), 0.1 * noise(SKY.shape))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("vis.h5 model.cc -o taken.h5", "--force"),
        ("vis.h5 model.cc -o nowhere/out.h5", "nowhere"),
        ("damaged.h5 model.cc --report page.html", "row 7"),
        ("obs.ms model.cc --output-column TAKEN", "--force"),
        ("obs.ms model.cc --output-column FLAG --force", "not for visibilities"),
        ("obs.ms vis.h5 model.cc --time-smearing", "--smearing-interval"),
    ],
)
def test_explain_warns_of_what_stops_the_real_run(skymodel, words, cause):
    uvw = random_uvw(40)
    uvw[7] = np.nan
    write_sky(), write_sky("taken.h5"), write_sky("damaged.h5", uvw_array=uvw), write_model()
    ms.add_column(ms.write(), "TAKEN", noise((24, 6, 2)))
    before = snapshot()
    summary = skymodel("subtract", *words.split(), "--explain")
    assert summary["warning_codes"] == ["would-fail"]
    assert cause in summary["warnings"][0]
    assert snapshot() == before
    status, said = failure(skymodel, "subtract", *words.split())
    assert status == 1
    assert cause in said["error"]


@pytest.mark.parametrize("typed", ["c.ms", "c.ms/", "c.MS"])
def test_a_mistyped_set_is_missing(skymodel, typed):
    words = ["subtract", ms.write("a.ms"), ms.write("b.ms"), typed, write_model()]
    _, said = failure(skymodel, *words)
    assert said["error_code"] == "missing"
    assert said["error"] == f"{typed}: No such file or directory"


@pytest.mark.parametrize(
    ("name", "codes"),
    [("x.UVFITS", ["misleading-name"]), ("x.ms", ["misleading-name"]), ("x.uvh5", []), ("x", [])],
)
def test_a_name_that_suggests_another_format(skymodel, name, codes):
    assert skymodel("add", write_sky(), write_model(), "-o", name)["warning_codes"] == codes


@pytest.mark.parametrize(
    ("scale", "unmodelled", "codes"),
    [
        (1.78, 0, ["factor-of-two"]),
        (1.78, 3, []),
        (2, 3, ["factor-of-two"]),
        (12, 3, ["scale"]),
        (0.1, 0, ["residual-rose", "scale"]),
        (0, 3, ["residual-rose"]),
    ],
)
def test_warnings_of_the_scale(skymodel, scale, unmodelled, codes):
    rest = noise(SKY.shape)
    rest -= SKY * np.vdot(SKY, rest).real / np.vdot(SKY, SKY).real
    summary = skymodel("subtract", write(data=scale * SKY + unmodelled * rest), write_model())
    assert summary["model_scale"] == pytest.approx(scale, abs=1e-4)
    assert summary["warning_codes"] == codes


def test_noise_does_not_pass_for_a_scale(skymodel):
    summary = skymodel("subtract", write(data=1e3 * noise(SKY.shape) + SKY), write_model())
    assert abs(summary["model_scale"]) > 3
    assert "scale" not in summary["warning_codes"]


def test_predict_fills_data_only_in_place(skymodel):
    ms.write(DATA=[None] * 24, fields=[(1.0, 0.5), (1.1, 0.5)])
    ms.add_column("obs.ms", "CORRECTED_DATA", noise((24, 6, 2)))
    words = ["predict", "obs.ms", write_model(), "--output-column=DATA", "--field=all"]
    assert "--in-place" in skymodel.refusal(*words, "--data-column=DATA", "--force")
    unsaid = ["predict", "obs.ms", "model.cc", "--field=all", "--in-place"]
    assert "say with --output-column" in skymodel.refusal(*unsaid, status=2)
    dry = skymodel(*unsaid, "--output-column=CORRECTED_DATA", "--explain")
    assert dry["warning_codes"] == ["data-replaced"]
    assert skymodel(*words, "--in-place")["warning_codes"] == ["data-replaced"]
    assert_close(ms.read("obs.ms", "DATA"), np.array(ms.model_cells("obs.ms")))
    assert (ms.read("obs.ms", "CORRECTED_DATA") == noise((24, 6, 2))).all()

    skymodel(*words[:-1], "--in-place", "--field=b", "--brightest=1")
    in_b = ms.read("obs.ms", "FIELD_ID")[:, None, None] == 1
    want = np.where(in_b, ms.model_cells("obs.ms", sources=SOURCES[:1]), ms.model_cells("obs.ms"))
    assert_close(ms.read("obs.ms", "DATA"), want)


NAMES = ["a", "0-1", "x,y", "d", "1934-638"]


def write_fields():
    catalogue = {k: v for id, name in enumerate(NAMES) for k, v in centre(id, name).items()}
    return write_sky(phase_center_id_array=np.arange(40) % 5, **catalogue, **timed())


@pytest.mark.parametrize(
    ("wanted", "ids"),
    [
        ("0,3", [0, 3]),
        ("d, 1934-638,d", [3, 4]),
        ("2-4", [2, 3, 4]),
        ("0~1,4", [0, 1, 4]),
        ("0-1", [1]),
        ("x,y", [2]),
    ],
)
def test_lists_of_fields(skymodel, wanted, ids):
    skymodel("predict", write_fields(), write_model(), "--field", wanted)
    assert_close(read("vis.model.h5"), SKY * np.isin(np.arange(40) % 5, ids)[:, None, None])


def test_each_field_of_a_list_is_recorded(skymodel):
    words = ["subtract", write_fields(), write_model(), "--in-place", "--field"]
    skymodel(*words, "a,3")
    assert skymodel(*words, "3,0", "--skip-done")["skipped"]
    assert '3 "d"' in skymodel.refusal(*words, "2-3")
    skymodel(*words, "1,2,4")
    assert_close(read("vis.h5"), 0.1 * noise(SKY.shape))
    for wrong in ["0,z", "3-1", "0003-066", ","]:
        assert "no field with rows is called" in skymodel.refusal(*words, wrong)
    assert "an image is of one" in skymodel.refusal(
        "image", "vis.h5", "-o", "a.fits", "--field=0,3"
    )


def test_ranges_of_windows(skymodel):
    ids = np.array([-2, -1, 0, 1, 2, 3])
    write_sky(Nspws=6, flex_spw_id_array=ids)
    skymodel("predict", "vis.h5", write_model(), "--window=-2--1,2~3")
    assert_close(read("vis.model.h5"), SKY * np.isin(ids, [-2, -1, 2, 3])[:, None])
    words = ["subtract", "vis.h5", "model.cc"]
    assert "no window 4" in skymodel.refusal(*words, "--window=1-4")
    assert "at most 65536" in skymodel.refusal(*words, "--window=0-2000000000", status=2)


def write_timed(intervals, name="vis.h5"):
    """Two baselines, every 20 and 40 s, with a gap between scans and in no order."""
    steps = np.arange(40) // 2 + 30 * (np.arange(40) > 5)
    order = np.random.default_rng(3).permutation(40) if name == "shuffled.h5" else np.arange(40)
    return write(
        name,
        uvw_array=random_uvw(40)[order],
        antenna_numbers=[0, 1, 2],
        ant_2_array=(1 + np.arange(40) % 2)[order],
        time_array=(2460311.5 + steps * np.tile([20, 40], 20) / 86400)[order],
        integration_time=None if intervals is None else np.broadcast_to(intervals, 40)[order],
    )


@pytest.mark.parametrize("name", ["vis.h5", "shuffled.h5"])
@pytest.mark.parametrize(("option", "true"), [("spacing", np.tile([20.0, 40], 20)), ("25", 25.0)])
def test_the_smearing_interval_replaces_the_files(skymodel, name, option, true):
    words = ["predict", write_timed(true, name), write_model(), "--time-smearing", "--force"]
    skymodel(*words, "-o", "want.h5")
    for wrong in (900.0, None):
        write_timed(wrong, name)
        assert skymodel(*words, "--smearing-interval", option, "-o", "got.h5")["warnings"] == []
        assert_close(read("got.h5"), read("want.h5"))


def test_integration_times_that_do_not_fit_name_the_option(skymodel):
    words = ["subtract", "vis.h5", write_model(), "--time-smearing", "--force"]
    write_timed(900.0)
    summary = skymodel(*words, "--explain")
    assert summary["warning_codes"] == ["smearing-interval"]
    assert "900 s where a baseline's rows are 20 s apart" in summary["warnings"][0]
    write_timed(None)
    assert "--smearing-interval" in skymodel.refusal(*words)
    assert "above 0" in skymodel.refusal(*words, "--smearing-interval=-3", status=2)

    skymodel(*words, "--smearing-interval=2e1")
    undo = ["add", "vis.residual.h5", "model.cc", "--time-smearing", "--smearing-interval"]
    assert "--smearing-interval 20 to undo" in skymodel.refusal(*undo, "spacing")
    write(time_array=np.full(40, 2460311.5), integration_time=np.full(40, 9e3))
    assert "unlikely" in skymodel(*words, "--explain")["warnings"][0]
    assert "no spacing" in skymodel.refusal(*words, "--smearing-interval=spacing")
