"""--verify catches a fast method that has gone wrong."""

import json
import os
import subprocess

import pytest
from uvh5 import noise, write, write_model

WORDS = ["subtract", "vis.h5", "model.cc", "--device=cpu", "--method=delay"]


@pytest.fixture
def broken_fftw(skymodel):
    """An environment in which FFTW transforms nothing."""
    write(data=noise((40, 64, 2)))
    write_model()
    source = "void fftw_execute_dft(void) {}\nvoid fftwf_execute_dft(void) {}\n"
    command = ["cc", "-shared", "-x", "c", "-", "-o", "broken.so"]
    subprocess.run(command, input=source, text=True, check=True)
    return os.environ | {"LD_PRELOAD": os.path.abspath("broken.so")}


@pytest.mark.parametrize("options", [[], ["--in-place"]])
def test_a_wrong_answer_is_status_3_and_no_output(skymodel, broken_fftw, options):
    words = [*WORDS, "--verify", *options]
    assert "verification failed" in skymodel.refusal(*words, status=3, env=broken_fftw)
    done = skymodel.run(*words, "--json", env=broken_fftw)
    assert done.returncode == 3
    assert "verification failed" in json.loads(done.stdout)["error"]
    assert skymodel(*words)["verify_error"] < 1e-5
