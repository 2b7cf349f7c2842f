"""The history stops the same flux being taken twice from the same data, and nothing else."""

import shutil
from pathlib import Path

import pytest
from fits import write_image
from uvh5 import FREQUENCIES, read, timed, write, write_model

EARLY, LATE = "--time-range=,2024-01-02T00:04:30", "--time-range=2024-01-02T00:04:30,"
BRIGHT, FAINT = "--brightest=1", "--exclude-brightest=1"
SOURCES = [(2.0, 0.01, -0.02), (0.5, -0.3, 0.1), (0.25, 0.1, 0.1)]


def apply(skymodel, step, vis="vis.h5"):
    """A step is a subtraction of all.cc, unless it names another command or other models."""
    words = step.split()
    command = words.pop(0) if words[:1] == ["add"] else "subtract"
    models = [] if ".cc" in step else ["all.cc"]
    return skymodel.run(command, vis, *models, *words, "--in-place")


@pytest.fixture(autouse=True)
def _files(skymodel):
    write(**timed())
    write_model("all.cc", SOURCES)
    for name, source in zip("abc", SOURCES, strict=True):
        write_model(f"{name}.cc", [source])
    write_model("ac.cc", SOURCES[::2])


@pytest.mark.parametrize(
    ("steps", "refusal"),
    [
        (["--window=7", "--window=3,-2", "--window=3"], "in a selected window"),
        (["--window=7", ""], "--again"),
        ([EARLY, LATE, "--time-range=2024-01-02T00:04,2024-01-02T00:04"], "in the time range"),
        ([f"{EARLY} --window=7", f"{LATE} --window=7", "--window=3", LATE], "--again"),
        (["", "add --window=7", "--window=7", "--window=3"], "--again"),
        (["", f"add {LATE}", LATE, EARLY], "--again"),
        (["", "add --skip-autos", "--skip-autos", "add --skip-autos", ""], "--again"),
        ([BRIGHT, ""], "a part of the model"),
        (["", BRIGHT], "the whole of the model"),
        ([BRIGHT, FAINT, "add", "", ""], "--again"),
        ([BRIGHT, FAINT, "--brightest=2"], "the whole of the model"),
        (["", f"add {BRIGHT}", BRIGHT, FAINT], "--again"),
        ([BRIGHT, "a.cc"], "--again"),
        (["a.cc", "b.cc", "c.cc", "ac.cc"], "--again"),
        (["a.cc b.cc c.cc", "all.cc"], "--again"),
        (["all.cc", "a.cc b.cc c.cc"], "these files together"),
        (["--time-smearing", "add"], "give --time-smearing alone"),
        (["", "add --bandwidth-smearing"], "give no smearing"),
        (["--bandwidth-smearing", "add --bandwidth-smearing", "", ""], "--again"),
    ],
)
def test_only_the_last_step_is_refused(skymodel, steps, refusal):
    for step in steps[:-1]:
        done = apply(skymodel, step)
        assert done.returncode == 0, done.stderr
        assert "history" not in done.stderr
    done = apply(skymodel, steps[-1])
    assert done.returncode == 1
    assert refusal in done.stderr


def test_two_parts_that_may_overlap_get_a_warning(skymodel):
    summary = skymodel("subtract", "vis.h5", "all.cc", BRIGHT, "--in-place")
    assert [summary["components_left_out"], summary["flux_left_out"]] == [2, 0.75]
    done = apply(skymodel, "--brightest=2")
    assert done.returncode == 0
    assert "another part of the model" in done.stderr


def test_a_window_is_known_after_it_is_renumbered_and_averaged(skymodel):
    apply(skymodel, "--window=3")
    history = read("vis.h5", "Header/history").decode()
    assert history.endswith("\nskymodel: with window 3 1300000000 1400000000 Hz\n")
    windows = {"flex_spw_id_array": [3, 3, 3, 0, 1, 1], "freq_array": FREQUENCIES + 5e7}
    write(**timed() | windows, history=history)
    assert "--again" in apply(skymodel, "--window=0").stderr
    assert apply(skymodel, "--window=3,1").returncode == 0


def test_the_record_survives_fits_cards(skymodel, real):
    shutil.copyfile(real / "pairs/j0000+0248/vis.uvfits", "vis.fits")
    times = "--time-range=2016-01-01T00:00:00.001,2016-01-05T00:00:00.001"
    options = f"{times} --skip-autos --time-smearing --bandwidth-smearing"
    for step in (f"--window=1,2 {BRIGHT}", f"--window=1,2 {FAINT}", "--window=8"):
        done = apply(skymodel, f"{step} {options}", "vis.fits")
        assert done.returncode == 0
        assert "history" not in done.stderr
    assert f"HISTORY skymodel: with times {times[13:]}".encode() in Path("vis.fits").read_bytes()
    assert "--again" in apply(skymodel, "--window=2", "vis.fits").stderr
    assert "smearing" in apply(skymodel, "add --window=8", "vis.fits").stderr
    assert apply(skymodel, "--window=3", "vis.fits").returncode == 0


def test_images_are_known_whatever_is_made_of_their_planes(skymodel):
    images = [
        write_image(f"{index}.fits", [[0, index], [index**2, 0]], CRVAL3=1e9 + 1e8 * index)
        for index in range(1, 8)
    ]
    other = write_image("q.fits", [[0, 1], [1, 0]], CRVAL3=1.1e9, CRVAL4=2)
    words = ["vis.h5", "--in-place"]
    skymodel("subtract", *words, *images, "--image-steps")
    for again in (images, [*images, "--image-order=1"], *([it] for it in images[::3])):
        assert "--again" in skymodel.refusal("subtract", *words, *again)
    assert "give --image-steps to undo" in skymodel.refusal("add", *words, *images)
    assert "does not undo" in skymodel.run("add", "vis.h5", images[0], "--image-steps").stderr
    skymodel("subtract", *words, other)
    skymodel("add", *words, *images, "--image-steps")
    skymodel("subtract", *words, *images, "--image-order=2")
    assert "give --image-order 2 to" in skymodel.refusal("add", *words, *images, "--image-order=3")
