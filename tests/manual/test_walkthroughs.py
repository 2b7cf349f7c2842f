"""The tutorial and the recipes, as a reader follows them.

A block of `sh` is run, and must print the lines of any `text output` after it. A block with a
file's name after its language is saved. Each page simulates its own data, so the truth is known.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import ms
import numpy as np
import pytest
from conftest import PROGRAM
from pages import WALKTHROUGHS, samples_in
from programs import require_wsclean
from uvh5 import read

# These differ from one machine to the next.
VARYING = ("method ", "time ", "verified ")
NUMBER = re.compile(r"(?<![\w.])-?\d+\.?\d*(?:e[-+]\d+)?")

# Runs the tasks of a job array one after another.
SBATCH = r"""#!/bin/bash -e
for task in $(seq $(sed -n 's/^#SBATCH --array=\(.*\)-/\1 /p' "${!#}")); do
  SLURM_ARRAY_TASK_ID=$task bash "${!#}"
done
"""

# Where each page's result is, and the rms of what its simulation should leave there: the noise of
# two parts, and the flux of any point that is kept.
RESULTS = {
    # The line has a sigma of 1.5 MHz, in a band of 64 MHz.
    "continuum": ("obs.ms", "RESIDUAL_DATA", [0.05, 0.05, 0.05 * (np.pi**0.5 * 1.5 / 64) ** 0.5]),
    "one-source": ("obs.ms", "RESIDUAL_DATA", [0.05, 0.05, 0.03]),
    "a-team": ("obs.ms", "RESIDUAL_DATA", [0.05, 0.05, 0.1]),
    "peeling": ("obs.ms", "NOISE", [0.05, 0.05]),
    "air": ("obs.ms", "PEELED", [0.02, 0.02, 0.001]),
    "foregrounds": ("vis.residual.h5", "Data/visdata", [1e-4, 1e-4]),
    "vlbi": ("vis.residual.h5", "Data/visdata", [0.02, 0.02]),
    "self-calibration": ("obs.ms", "RESIDUAL_DATA", [0.05, 0.05]),
    "slurm": ("sb2.ms", "RESIDUAL_DATA", [0.05, 0.05]),
}


def agree(shown, printed):
    """The words must be the same. CLEAN's figures may move a little."""
    if shown.startswith(VARYING):
        return shown.split()[0] == printed.split()[0]
    if NUMBER.sub("0", shown) != NUMBER.sub("0", printed):
        return False
    numbers = [[float(it) for it in NUMBER.findall(line)] for line in (shown, printed)]
    return np.allclose(*numbers, rtol=0.03, atol=0)


def follow(page, environment):
    samples = samples_in(page)
    for (kind, text), (next_kind, next_text) in zip(samples, [*samples[1:], ("", "")], strict=True):
        if match := re.fullmatch(r"\w+ (\w+\.\w+)", kind):
            Path(match[1]).write_text(text)
        if kind != "sh":
            continue
        if re.search("^wsclean ", text, re.MULTILINE):
            require_wsclean()
        shown = next_text if next_kind == "text output" else ""
        done = subprocess.run(
            ["bash", "-euo", "pipefail", "-c", text],
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert (done.returncode != 0) == ("skymodel: error" in shown), text + done.stdout
        assert ("skymodel: warning" in done.stdout) == ("skymodel: warning" in shown), done.stdout
        printed = filter(None, done.stdout.splitlines())
        for line in shown.splitlines():
            assert any(agree(line, it) for it in printed), f"{line}\nis not in\n{done.stdout}"


@pytest.fixture
def environment(skymodel, tmp_path_factory):
    tools = tmp_path_factory.mktemp("tools")
    (tools / "sbatch").write_text(SBATCH)
    (tools / "sbatch").chmod(0o755)
    folders = [PROGRAM.parent, Path(sys.executable).parent, tools, os.environ["PATH"]]
    # WSClean refuses to share its cores with OpenBLAS.
    return os.environ | {"PATH": os.pathsep.join(map(str, folders)), "OPENBLAS_NUM_THREADS": "1"}


@pytest.mark.slow
@pytest.mark.no_sanitizer(reason="unoptimised images are slow, and Python lacks its preload")
@pytest.mark.parametrize("page", WALKTHROUGHS, ids=lambda page: page.stem)
def test_it_does_what_it_says(page, environment):
    follow(page, environment)
    if page.stem in RESULTS:
        file, column, parts = RESULTS[page.stem]
        residual = (ms.read if file.endswith(".ms") else read)(file, column)
        assert np.sqrt(np.mean(abs(residual) ** 2)) == pytest.approx(np.linalg.norm(parts), 0.01)


@pytest.mark.parametrize(
    "sample",
    [
        "```sh\nfalse\n```",
        "```sh\necho rms 1.1\n```\n```text output\nrms 1.0\n```",
        "```sh\necho peak 1.0\n```\n```text output\nrms 1.0\n```",
        "```sh\necho skymodel: warning: not shown\n```",
    ],
)
def test_a_page_that_is_wrong_fails(sample, environment):
    Path("page.md").write_text(sample)
    with pytest.raises(AssertionError):
        follow(Path("page.md"), environment)
