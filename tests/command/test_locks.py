"""Runs that write the same UVH5 or UVFITS file at the same time."""

import fcntl
import json
import os
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import h5py
import pytest
import uvfits
import uvh5
from uvh5 import assert_close, write_model

FORMATS = pytest.mark.parametrize(
    ("write", "read"), [(uvh5.write, uvh5.read), (uvfits.write, uvfits.samples)]
)


def start(skymodel, *words, stderr=subprocess.DEVNULL):
    command = [skymodel.program, *words, "--json"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=stderr)


def ending_of(process):
    return json.loads(process.communicate()[0])


@contextmanager
def held_subtraction(skymodel, vis, *options):
    """Of 4 Jy at the centre. It has opened `vis`, and cannot go on until the block ends, since its
    warnings of polarised models are more than their pipe holds."""
    models = [f"held{n}.cc" for n in range(64)]
    for n, name in enumerate(models):
        Path(name).write_text(f"flux v deltax deltay\n0.0625 {n + 1}e-9 0 0\n")
    reading, writing = os.pipe()
    fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, 4096)
    process = start(skymodel, "subtract", vis, *models, *options, stderr=writing)
    os.close(writing)
    with process, open(reading, "rb", buffering=0) as warnings:
        warnings.read(1)
        yield process
        warnings.read()
        process.ending = ending_of(process)


def error_code(skymodel, *words):
    return json.loads(skymodel.run(*words, "--json").stdout).get("error_code")


@FORMATS
def test_a_second_run_in_place_is_refused_or_waits(skymodel, write, read):
    vis, model = write(), write_model(sources=[(0.5, 0, 0)])
    before = read(vis)
    os.symlink(vis, "link")
    with held_subtraction(skymodel, vis, "--in-place") as first:
        assert "--wait" in skymodel.refusal("subtract", "link", model, "--in-place")
        assert error_code(skymodel, "add", vis, model, "--in-place", "--wait=0.1") == "locked"
        waiting = [
            start(skymodel, "subtract", vis, model, "--in-place", "--again", "--wait=200")
            for _ in range(2)
        ]
    assert not any("error" in it for it in [first.ending, *map(ending_of, waiting)])
    assert_close(read(vis), before - 5)
    assert not list(Path().glob(".*"))


@FORMATS
def test_an_output_has_one_writer_whatever_the_command(skymodel, write, read):
    vis, model = write(), write_model()
    with held_subtraction(skymodel, vis, "-o", "out.fits"):
        for words in (["predict", vis, model], ["image", vis], ["simulate"]):
            assert error_code(skymodel, *words, "-o", "out.fits", "--force") == "locked"
        explained = skymodel("predict", vis, model, "-o", "out.fits", "--explain")
        assert "another run" in str(explained["warnings"])
        skymodel("predict", vis, model, "-o", "other")
    assert_close(read("out.fits"), read(vis) - 4)


@FORMATS
def test_a_reader_keeps_to_the_file_that_it_opened(skymodel, write, read):
    vis = write()
    before = read(vis)
    with held_subtraction(skymodel, vis, "-o", "out"):
        # Enough history to move a UVFITS file's rows.
        models = [write_model(f"{n}{'m' * 200}.cc", [(n + 1, 0, 0)]) for n in range(12)]
        skymodel("subtract", vis, *models, "--in-place")
    assert_close(read("out"), before - 4)


@FORMATS
def test_what_another_program_wrote_meanwhile_is_not_replaced(skymodel, write, read):
    vis = write()
    with held_subtraction(skymodel, vis, "--in-place") as run:
        Path("newer").write_text("precious")
        os.replace("newer", vis)
    assert run.ending["error_code"] == "locked"
    assert Path(vis).read_text() == "precious"


def test_a_file_that_hdf5_has_open_to_write_is_locked(skymodel):
    vis, model = uvh5.write(), write_model()
    with h5py.File(vis, "r+") as file:
        assert error_code(skymodel, "subtract", vis, model) == "locked"
        waiting = start(skymodel, "subtract", vis, write_model(sources=[(1, 0, 0)]), "--wait=200")
        while not any(Path().glob(".*")):
            assert waiting.poll() is None
            time.sleep(0.01)
        file["Data/visdata"][...] = 3 + 0 * file["Data/visdata"][...]
    assert (uvh5.read(ending_of(waiting)["output"]) == 2).all()
