"""Several ranks give what NumPy and one process give, and stop together."""

import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import h5py
import ms
import numpy as np
import pytest
import uvh5
from ms import RAGGED, cells, flat, model_cells
from ranks import processes_of
from test_unprojected import write_drifting, write_sky
from uvh5 import (
    OLD_PHASING,
    assert_close,
    centre,
    model_of,
    noise,
    random_uvw,
    read,
    write,
    write_model,
)

pytestmark = pytest.mark.slow

SUMS = ["chi_squared", "rms_before", "rms_after", "model_scale", "flux"]


def assert_same_summary(got, want):
    assert [got[key] for key in SUMS] == pytest.approx([want[key] for key in SUMS], rel=1e-5)
    for key in want.keys() - {*SUMS, "output", "files", "verify_error", "verify_samples"}:
        assert key.startswith("seconds") or got[key] == want[key], key


@pytest.mark.parametrize(
    ("count", "storage", "memory"),
    [
        (1, {}, "1G"),
        (2, {}, "20K"),
        (3, {"chunks": (13, 5, 1), "compression": "lzf"}, "1G"),
        (4, {"chunks": (200, 8, 4), "maxshape": (None, None, 4), "compression": "gzip"}, "20K"),
    ],
)
def test_uvh5(skymodel, ranks, count, storage, memory):
    write(data=noise((101, 37, 4)), storage=storage)
    words = ["subtract", "vis.h5", write_model(), "--verify", "--memory", memory]
    summary = ranks(count)(*words)
    want = model_of(random_uvw(101), np.linspace(1e9, 1.5e9, 37)) * [1, 1, 0, 0]
    assert_close(read("vis.h5") - read("vis.residual.h5"), want)
    assert summary["ranks"] == count
    assert 0 < summary["verify_error"] < 1e-5
    assert 32 * 37 <= summary["verify_samples"] < (32 + count) * 37

    assert_same_summary(summary, skymodel(*words, "-o", "alone.h5"))
    assert read("vis.residual.h5", "Header/history") == read("alone.h5", "Header/history")
    together, alone = uvh5.contents("vis.residual.h5"), uvh5.contents("alone.h5")
    assert together.pop(("Data/visdata", "storage")) == ((101, 37, 4), None, None, False)
    assert together.items() < alone.items()


@pytest.mark.parametrize("dtype", [">c8", "c16"])
def test_more_ranks_than_rows_of_the_old_shape_in_place(ranks, dtype):
    windows = np.array([[1.0e9, 1.1e9, 1.2e9], [2.0e9, 1.6e9, 1.25e9]])
    data = noise((2, 2, 3, 2), dtype)
    write(data=data, Nspws=2, freq_array=windows, **OLD_PHASING)
    ranks(4)("add", "vis.h5", write_model(), "--in-place")
    want = np.stack([model_of(random_uvw(2), window) for window in windows], axis=1)
    assert_close(read("vis.h5") - data, want)
    assert sorted(os.listdir()) == ["model.cc", "vis.h5"]


def test_rows_that_are_not_selected_are_copied(ranks):
    ids = np.repeat([0, 1], [31, 9])
    write(phase_center_id_array=ids, **centre(0, "a"), **centre(1, "b"))
    assert ranks(3)("subtract", "vis.h5", write_model(), "--field", "b")["rows"] == 9
    taken = read("vis.h5") - read("vis.residual.h5")
    assert (taken[:31] == 0).all()
    assert_close(taken[31:], model_of(random_uvw(40))[31:])


def test_a_source_that_sets_in_another_ranks_rows_is_counted(skymodel, ranks):
    write_drifting(random_uvw(8) / 100, [0] * 4 + [1] * 4)
    words = ["predict", "vis.h5", write_sky((1, 20, -10), (2, 75, -60))]
    summary = ranks(2)(*words)
    assert summary["components_below_horizon"] == 1
    assert_same_summary(summary, skymodel(*words, "-o", "alone.h5"))
    assert_close(read("vis.model.h5"), read("alone.h5"))


def test_uvfits(skymodel, ranks, real):
    shutil.copyfile(real / "uvfits/vlba_mojave_m87.uvfits", "vis.uvfits")
    words = ["subtract", "vis.uvfits", write_model(), "--method=direct", "--memory=1M"]
    assert_same_summary(ranks(3)(*words), skymodel(*words, "-o", "alone.uvfits"))
    assert Path("vis.residual.uvfits").read_bytes() == Path("alone.uvfits").read_bytes()


@pytest.mark.parametrize(
    ("count", "rows", "memory"), [(2, 500, "30K"), (3, 50, "1G"), (4, 3, "1G")]
)
def test_a_measurement_set(ranks, count, rows, memory):
    name = ms.write(bands=RAGGED, rows=rows)
    before = ms.contents(name)
    assert ranks(count)("subtract", name, write_model(), "--memory", memory)["rows"] == rows
    want = flat(cells(name, "DATA")) - flat(model_cells(name))
    assert_close(flat(cells(name, "RESIDUAL_DATA")), want)
    assert ms.contents(name).items() > before.items()
    assert len(cells(f"{name}/HISTORY", "MESSAGE")) == 2
    assert ms.rubbish(name) == []


def test_a_multi_ms(ranks):
    parts = ms.join("obs.ms", [ms.write(f"{rows}.ms", RAGGED, rows=rows) for rows in (70, 31)])
    ranks(2)("predict", "obs.ms", write_model(), "--memory", "30K")
    for part in parts:
        assert_close(flat(cells(part, "MODEL_DATA")), flat(model_cells(part)))


def test_a_column_keeps_its_rows_of_other_fields(ranks):
    name = ms.write(fields=[(1.0, 0.5), (1.01, 0.49)])
    ms.add_column(name, "MODEL_DATA", np.full((24, 6, 2), 7, "c8"))
    ranks(3)("predict", name, write_model(), "--field=b", "--force")
    chosen = (ms.read(name, "FIELD_ID") == 1)[:, None, None]
    assert_close(ms.read(name, "MODEL_DATA"), np.where(chosen, model_cells(name), 7))


@pytest.mark.parametrize("count", [2, 4])
def test_a_list_of_files_is_shared_out_whole(skymodel, ranks, count):
    inputs = [
        write("a.h5", storage={"compression": "lzf"}),
        ms.write(),
        write("b.h5", noise((9, 6, 2))),
    ]
    words = ["subtract", *inputs, write_model(), "--force"]
    summary = ranks(count)(*words)
    assert [it["output"] for it in summary["files"]] == ["a.residual.h5", "obs.ms", "b.residual.h5"]
    assert uvh5.contents("a.residual.h5") == uvh5.contents("a.h5")
    assert_close(read("b.h5") - read("b.residual.h5"), model_of(random_uvw(9)))
    taken = ms.read("obs.ms", "DATA") - ms.read("obs.ms", "RESIDUAL_DATA")
    assert_close(taken, model_of(random_uvw(24)))
    if count > len(inputs):
        assert "1 of the 4 ranks have none" in summary["warnings"].pop(0)
        assert summary["warning_codes"].pop(0) == "idle-ranks"
    assert_same_summary(summary, skymodel(*words))


def test_help_and_other_commands_are_answered_once(skymodel, ranks):
    assert ranks(2).run("subtract", "--help").stdout.count("--in-place") == (
        skymodel.run("subtract", "--help").stdout.count("--in-place")
    )
    assert ranks(2)("info", write())["rows"] == 40


def test_a_refusal_is_one_line_with_the_usual_status(ranks):
    write()
    assert "--nonsense" in ranks(3).refusal("subtract", "vis.h5", "m.cc", "--nonsense", status=2)
    write(phase_center_id_array=[0, 1] * 20, **centre(0, "a"), **centre(1, "b"))
    assert "--field" in ranks(3).refusal("subtract", "vis.h5", write_model())


@pytest.mark.parametrize(
    ("stale", "words"),
    [
        ("vis.h5", ["vis.h5", "model.cc"]),
        ("obs.ms", ["obs.ms", "model.cc"]),
        ("b.h5", ["vis.h5", "b.h5", "model.cc"]),
        ("r.reg", ["vis.h5", "model.cc", "--region", "r.reg"]),
    ],
)
def test_a_rank_that_sees_another_file_stops_all(ranks, stale, words):
    Path("r.reg").write_text("fk5;circle(57.3,28.6,1)")
    Path("own").mkdir()
    for name in (write(), write("b.h5"), ms.write(), write_model(), "r.reg"):
        if name == stale:
            subprocess.run(["cp", "-r", name, "own"], check=True)
            os.utime(f"own/{name}", (0, 0))
        else:
            Path("own", name).symlink_to(f"../{name}")
    line = ranks(3).refusal("subtract", *words, last=["--wdir", "own"])
    assert f"{stale}: rank 2 finds another file there" in line


def test_a_fault_in_one_ranks_rows_stops_all(ranks):
    write(data=noise((400, 6, 2)), storage={"chunks": (50, 6, 2), "fletcher32": True})
    with h5py.File("vis.h5", "r+") as file:
        file["Data/visdata"].id.write_direct_chunk((350, 0, 0), b"rubbish!")
    done = ranks(2).run("subtract", "vis.h5", write_model(), "--json")
    assert done.returncode == 1
    reason = json.loads(done.stdout)["error"]
    assert "visdata" in reason
    assert "(rank 1, on " in reason
    assert done.stderr == f"skymodel: error: {reason}\n"
    assert sorted(os.listdir()) == ["model.cc", "vis.h5"]


def start_long_run(ranks, vis):
    write_model("large.cc", [(1, k * 1e-5, 0) for k in range(20_000)])
    # As mpirun is by default: it names a killed rank, and gives the others time to tidy up.
    settings = {"odls_base_sigkill_timeout": "1", "orte_execute_quiet": "0"}
    words = ["subtract", vis, "large.cc", "--method=reference", "--in-place"]
    return ranks.start(*words, settings=settings)


def kill_midway(launcher, rank, unfinished):
    with launcher:
        while not any(Path().glob(unfinished)):
            assert launcher.poll() is None
            time.sleep(0.01)
        time.sleep(0.2)
        processes = processes_of(launcher)
        os.kill(processes[rank], signal.SIGKILL)
        output, errors = launcher.communicate()
    assert (launcher.returncode, output) == (128 + signal.SIGKILL, "")
    assert f"process rank {rank} with" in errors
    assert errors.count("skymodel: interrupted") == (rank != 0)
    assert not any(Path(f"/proc/{it}/exe").exists() for it in processes.values())


def test_a_killed_rank_leaves_only_the_inputs(ranks):
    kill_midway(start_long_run(ranks(3), write(data=noise((2000, 256, 1)))), 2, ".*.partial-*")
    assert sorted(os.listdir()) == ["large.cc", "vis.h5"]
    assert (read("vis.h5") == noise((2000, 256, 1))).all()


def test_progress_is_shown_and_the_others_tidy_up_after_a_killed_root(ranks):
    launcher = start_long_run(ranks(2), write(data=noise((2000, 256, 1))))
    assert "%" in launcher.stderr.readline()
    kill_midway(launcher, 0, ".*.partial-*")
    assert sorted(os.listdir()) == ["large.cc", "vis.h5"]


def test_a_killed_rank_leaves_a_measurement_set_as_it_was(ranks):
    name = ms.write(bands=[(np.linspace(1e9, 2e9, 512), [ms.XX])], rows=500)
    before = ms.files(name)
    kill_midway(start_long_run(ranks(4), name), 1, "obs.ms/.skymodel*")
    assert ms.files(name) == before
