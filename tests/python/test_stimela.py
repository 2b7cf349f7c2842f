"""The cabs, run by Stimela."""

import os
import re
import subprocess
import sys
from pathlib import Path

import ms
import numpy as np
import pytest
import yaml
from conftest import PROGRAM, ROOT
from uvh5 import SOURCES, assert_close, model_of, random_uvw, write_model

pytestmark = pytest.mark.no_sanitizer(reason="one Python starts both Stimela and the command")


def stimela(*words):
    path = f"{PROGRAM.parent}:{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "HOME": os.getcwd()}
    command = [Path(sys.executable).with_name("stimela"), "run", *words]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)


def visibilities(sources):
    return np.repeat(model_of(random_uvw(24), sources=sources), 2, 2)


def test_the_example_subtracts_once_and_then_fails(skymodel):
    ms.write(DATA=visibilities(SOURCES))
    words = [
        ROOT / "examples/stimela.yml",
        "ms=obs.ms",
        f"model={write_model('a.cc', SOURCES[:1])}",
    ]
    done = stimela(*words)
    assert done.returncode == 0, done.stdout
    assert_close(ms.read("obs.ms", "LINE_DATA"), visibilities(SOURCES[1:]), 1e-4)
    assert Path("report.html").exists()
    assert stimela(*words).returncode != 0


def test_every_cab_runs_with_lists_and_numbers(skymodel):
    ms.write(DATA=visibilities(SOURCES))
    models = [write_model(f"{index}.cc", [it]) for index, it in enumerate(SOURCES)]
    skymodel(
        "simulate", "-o", "array.ms", "--output-format", "ms", "--model", *models, "--hours", 0.1
    )
    common = {"ms": "obs.ms", "model": models, "field": 0, "window": [0], "accuracy": 1e-7}
    steps = {
        "predict": {"exclude-cone": ["centre,0.1deg", "centre,1arcsec"]},
        "add": {"model-scale": 2},
        "peel": {"ms": "array.ms", "solve": "scalar", "save-gains": "gains.h5", "force": False},
    }
    recipe = {
        "_include": "(skymodel)stimela.yml",
        "opts": {"backend": {"select": "native"}},
        "all": {
            "steps": {k: {"cab": f"skymodel.{k}", "params": common | v} for k, v in steps.items()}
        },
    }
    Path("recipe.yml").write_text(yaml.safe_dump(recipe, sort_keys=False))
    done = stimela("recipe.yml")
    assert done.returncode == 0, done.stdout
    assert_close(ms.read("obs.ms", "MODEL_DATA"), visibilities(SOURCES[1:]))
    assert_close(ms.read("obs.ms", "SUM_DATA"), 3 * visibilities(SOURCES))
    assert np.abs(ms.read("array.ms", "RESIDUAL_DATA")).max() < 1e-4
    assert Path("gains.h5").exists()


def test_every_parameter_is_an_option_of_its_command(skymodel):
    library = yaml.safe_load((ROOT / "bindings/python/skymodel/stimela.yml").read_text())
    for cab in library["cabs"].values():
        names = {*library["lib"]["params"]["skymodel"], *cab["inputs"], *cab.get("outputs", ())}
        options = re.findall(
            r"^ +(?:-\w, *)?--([\w-]+)",
            skymodel.run(cab["command"].split()[1], "--help").stdout,
            re.M,
        )
        assert names - set(options) == {"_use", "ms", "model"}
