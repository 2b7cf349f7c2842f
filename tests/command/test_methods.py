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


@pytest.mark.parametrize("count", [100, 600])
def test_dropped_channels_go_by_delay(skymodel, count):
    kept = CHANNELS[np.random.default_rng(1).random(len(CHANNELS)) < 0.8]
    sources = many_sources(count)
    write(data=noise((400, len(kept), 2)), freq_array=kept)
    words = ["predict", "vis.h5", write_model(sources=sources), "-o", "model.h5"]
    (step,) = skymodel(*words, "--explain")["plan"]
    assert "interpolated to the uneven channels" in step
    assert skymodel(*words)["method"] == "delay"
    assert_close(read("model.h5"), model_of(random_uvw(400), kept, sources) * np.ones(2))


def test_the_plan_knows_the_rows_intervals(skymodel):
    """A source 3 degrees out smears too much for the others' nodes, but only in long intervals."""
    write(data=noise((2000, 200, 2)))
    write_model(sources=[*many_sources(100), [0.1, 3, 3]])
    words = ["predict", "vis.h5", "model.cc", "--time-smearing", "--smearing-interval"]
    (step,) = skymodel(*words, "0.1", "--explain")["plan"]
    assert "101 points" in step
    assert "100 points" in skymodel(*words, "300", "--explain")["plan"][0]
    assert skymodel(*words, "300", "--verify")["verify_error"] < 1e-5
