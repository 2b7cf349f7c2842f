"""Nothing is lost: not to a slip of the user's, a kill or a full disk."""

import json
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
from uvh5 import centre, noise, read, write, write_model


def test_an_existing_output_needs_force(skymodel):
    vis, model = write(), write_model()
    Path("vis.residual.h5").write_text("precious")
    assert "--force" in skymodel.refusal("subtract", vis, model)
    assert skymodel("subtract", vis, model, "--force")["output"] == "vis.residual.h5"
    assert read("vis.residual.h5").shape == (40, 6, 2)


@pytest.mark.parametrize("output", ["vis.h5", "./vis.h5", "soft", "hard", "model.cc"])
def test_an_input_is_never_the_output(skymodel, output):
    vis, model = write(), write_model()
    os.symlink(vis, "soft")
    os.link(vis, "hard")
    assert "would overwrite the input" in skymodel.refusal(
        "subtract", vis, model, "-o", output, "--force"
    )


def test_in_place_replaces_the_file_behind_a_link_and_keeps_its_mode(skymodel):
    os.chmod(write(data=np.full((4, 2, 1), 3, "c8")), 0o640)
    os.symlink("vis.h5", "link")
    skymodel("subtract", "link", write_model(sources=[(1, 0, 0)]), "--in-place")
    assert (read("vis.h5") == 2).all()
    assert os.stat("vis.h5").st_mode & 0o777 == 0o640
    assert sorted(os.listdir()) == ["link", "model.cc", "vis.h5"]
    assert Path("link").is_symlink()


def test_a_second_subtraction_needs_again_and_add_undoes_one(skymodel):
    vis = write(data=np.full((4, 2, 1), 3, "c8"))
    model = write_model(sources=[(0.25, 0, 0), (0.75, 0, 0)])
    Path("same.cc").write_text("Flux;DeltaX;DeltaY\r\n0,75;0;0\r\n0,25;0;0\r\n")

    def in_place(command, *more):
        skymodel(command, vis, model, "--in-place", *more)
        return read(vis)[0, 0, 0]

    assert in_place("subtract") == 2
    assert "--again" in skymodel.refusal("subtract", vis, model)
    assert "--again" in skymodel.refusal("subtract", vis, "same.cc", "--force")
    assert in_place("subtract", "--again") == 1
    assert in_place("add") == 2
    assert "--again" in skymodel.refusal("subtract", vis, model)
    assert in_place("add") == 3
    assert in_place("subtract") == 2
    skymodel("subtract", vis, write_model("other.cc"))
    skymodel("predict", vis, model)
    assert skymodel("subtract", "vis.model.h5", model)["rms_after"] == 0


def test_the_record_is_kept_for_each_field(skymodel):
    vis = write(phase_center_id_array=[0, 1] * 20, **centre(0, "a"), **centre(1, "b"))
    skymodel("subtract", vis, write_model(), "--field", "a", "--in-place")
    for field in ("a", "all"):
        assert 'field 0 "a"' in skymodel.refusal("subtract", vis, "model.cc", "--field", field)
    skymodel("subtract", vis, "model.cc", "--field", "b")

    history = read(vis, "Header/history").decode()
    write(phase_center_id_array=[0, 1] * 20, history=history, **centre(0, "b"), **centre(1, "a"))
    assert 'field 1 "a"' in skymodel.refusal("subtract", vis, "model.cc", "--field", "all")


def test_a_simulated_model_is_subtracted_only_once(skymodel):
    skymodel("simulate", "-o", "vis.h5", "--model", write_model(), "--channels=1", "--hours=0.1")
    skymodel("subtract", "vis.h5", "model.cc", "--in-place")
    assert "--again" in skymodel.refusal("subtract", "vis.h5", "model.cc")


def test_add_needs_the_convention_that_subtract_had(skymodel):
    skymodel("subtract", write(), write_model(), "--in-place", "--pol-convention=sum")
    assert "give --pol-convention sum" in skymodel.refusal("add", "vis.h5", "model.cc")
    skymodel("add", "vis.h5", "model.cc", "--pol-convention=sum")
    assert abs(read("vis.sum.h5") - noise((40, 6, 2))).max() < 1e-6


def test_a_models_name_cannot_forge_a_record(skymodel):
    mark = skymodel("info", write_model())["fingerprint"]
    name = write_model(f"x\nskymodel: added model {mark} field all \n.cc")
    skymodel("subtract", write(), name, "--in-place")
    assert "--again" in skymodel.refusal("subtract", "vis.h5", "model.cc")


def start_long_run(skymodel, *options):
    """Returns once the output is being written."""
    write(data=noise((2000, 256, 1)))
    write_model("large.cc", [(1, k * 1e-5, 0) for k in range(20_000)])
    command = [skymodel.program, "subtract", "vis.h5", "large.cc", "--method=reference", *options]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    while not any(path.stat().st_size > 0 for path in Path().glob(".*.partial-*")):
        assert process.poll() is None
        time.sleep(0.01)
    return process


@pytest.mark.parametrize("options", [[], ["--in-place"]])
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.threads
def test_an_interrupt_leaves_only_the_inputs(skymodel, stop, options):
    with start_long_run(skymodel, "--json", *options) as process:
        process.send_signal(stop)
        assert json.load(process.stdout)["error_code"] == "interrupted"
        assert process.wait() == -stop
    assert sorted(os.listdir()) == ["large.cc", "vis.h5"]
    assert (read("vis.h5") == noise((2000, 256, 1))).all()


def test_what_a_kill_leaves_is_not_uvh5_and_the_next_run_clears_it(skymodel):
    with start_long_run(skymodel) as process:
        try:
            (leftover,) = Path().glob(".*.partial-*")
            assert skymodel.run("subtract", "vis.h5", write_model()).returncode == 1
            assert leftover.exists(), "a live run's file must be left alone"
        finally:
            process.kill()
    with pytest.raises((OSError, KeyError, RuntimeError)), h5py.File(leftover) as file:
        file["Data/visdata"]
    skymodel("subtract", "vis.h5", "model.cc", "--force")
    assert not list(Path().glob(".*"))


@pytest.mark.parametrize("storage", [{}, {"compression": "gzip"}])
@pytest.mark.parametrize("room", [0.001, 0.01, 0.02, 0.03, 0.05, 0.5, 0.999])
@pytest.mark.threads
def test_running_out_of_room_loses_nothing(skymodel, storage, room):
    words = ["subtract", write(data=noise((400, 64, 2)), storage=storage), write_model()]
    limit = int(os.path.getsize(skymodel(*words)["output"]) * room)

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    # Given a folder, ThreadSanitizer maps a file of its own, which the limit would cut short.
    env = os.environ | {"TMPDIR": "/nonexistent"}
    done = skymodel.run(*words, "--in-place", preexec_fn=limit_file_size, env=env)
    assert done.returncode == 1
    assert "File too large" in done.stderr.splitlines()[-1]
    assert sorted(os.listdir()) == ["model.cc", "vis.h5", "vis.residual.h5"]
    assert (read("vis.h5") == noise((400, 64, 2))).all()
