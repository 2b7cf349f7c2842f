"""Source lists, from the file to the visibilities."""

from pathlib import Path

import numpy as np
from uvh5 import assert_close, noise, read, write


def test_a_polarised_fraction_is_turned_and_an_invalid_row_is_counted(skymodel):
    Path("sky.txt").write_text(
        "format = Name, Ra, Dec, I, SpectralIndex, ReferenceFrequency='5e8', PolarizedFraction, "
        "PolarizationAngle, RotationMeasure\n"
        "turned, 1, 0.5, 2, [-1], , 0.1, 0, 10\n"
        "diverged, 1, 0.5, 7, [nan,nan]\n"
    )
    write(data=noise((40, 1, 4)), freq_array=np.array([1e9]), polarization_array=[1, 2, 3, 4])
    assert "line 3" in skymodel.refusal("predict", "vis.h5", "sky.txt")
    report = skymodel("predict", "vis.h5", "sky.txt", "--drop-invalid")
    assert (report["components_left_out"], report["flux_left_out"]) == (1, 7)
    assert_close(read("vis.model.h5"), [1, -0.022478, 0.097441, 0], 2e-6)
