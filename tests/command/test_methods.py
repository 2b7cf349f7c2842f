"""Each method and the planner, through files."""

from pathlib import Path

import numpy as np
import pytest
from uvh5 import assert_close, model_of, noise, random_uvw, read, write, write_model

CHANNELS = np.linspace(1.0e9, 1.5e9, 200)


def many_sources(count):
    return (
        np.random.default_rng(3).uniform([-0.1, -0.3, -0.3], [0.1, 0.3, 0.3], (count, 3)).tolist()
    )


@pytest.mark.parametrize("method", ["direct", "factored", "delay", "grid"])
@pytest.mark.parametrize("memory", ["1G", "200K"])
@pytest.mark.threads
def test_a_method_agrees_with_numpy_on_whole_rows_and_on_strips(skymodel, method, memory):
    sources = many_sources(100)
    data = noise((40, 200, 2))
    write(data=data, storage={"chunks": (8, 25, 1)})
    words = ["subtract", "vis.h5", write_model(sources=sources), "--method", method]
    if method == "grid" and memory == "200K":
        assert "must fit in the memory" in skymodel.refusal(*words, "--memory", memory)
        return
    summary = skymodel(*words, "--memory", memory, "--verify=4")
    assert summary["method"] == method
    assert_close(read("vis.residual.h5"), data - model_of(random_uvw(40), CHANNELS, sources))


def test_explain_prints_the_plan_and_writes_nothing(skymodel):
    write(data=noise((400, 200, 2)))
    write_model(sources=many_sources(2000))
    plan = skymodel("subtract", "vis.h5", "model.cc", "--explain")
    assert plan["method"] == "delay"
    (step,) = plan["plan"]
    assert step.startswith("channels 0 to 199: delay in float, 2000 points")
    slow = skymodel("subtract", "vis.h5", "model.cc", "--explain", "--method", "direct")
    assert slow["seconds_estimated"] > 10 * plan["seconds_estimated"] > 0
    assert step in skymodel.run("subtract", "vis.h5", "model.cc", "--explain").stdout
    assert sorted(it.name for it in Path().iterdir()) == ["model.cc", "vis.h5"]
    assert skymodel("subtract", "vis.h5", "model.cc")["method"] == "delay"
