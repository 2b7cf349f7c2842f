"""A Measurement Set that the calling program has open."""

import ms
import pytest
import skymodel as sm
from uvh5 import write_model


def test_a_table_that_python_casacore_has_open_here(skymodel):
    name, model = ms.write(), write_model(sources=[(2, 0, 0)])
    with ms.table(name):
        # A refusal must not drop python-casacore's locks, which would let the next run through.
        for wait in (0, 0.2):
            with pytest.raises(OSError, match="this very process has it open"):
                sm.predict(name, model, wait=wait)
        assert "another program" in skymodel.refusal("predict", name, model)
    sm.predict(name, model)
    assert (ms.read(name, "MODEL_DATA") == 2).all()


def test_a_set_that_another_call_is_writing(skymodel):
    name, model, tried = ms.write(), write_model(), []

    def again(done, total):
        with pytest.raises(OSError, match="this very process"):
            sm.add(name, model)
        tried.append(done)

    sm.predict(name, model, progress=again)
    assert tried
