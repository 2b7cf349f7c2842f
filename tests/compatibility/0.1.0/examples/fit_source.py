"""Fits a source's flux and position to visibilities, by least squares."""

import numpy as np
import skymodel
from numpy.typing import NDArray
from scipy.optimize import least_squares

ARCSECOND = np.radians(1 / 3600)

# Stands in for a telescope: 1.5 Jy, 12 arcseconds east and 7 south, in noise of 0.1 Jy.
random = np.random.default_rng(0)
uvw = random.normal(0, 500, (1000, 3))
frequencies = np.linspace(1.0e9, 1.2e9, 16)
l, m = 12 * ARCSECOND, -7 * ARCSECOND
path = uvw @ [l, m, np.sqrt(1 - l * l - m * m) - 1]
data = 1.5 * np.exp(2j * np.pi * np.outer(path, frequencies) / 299792458)[..., np.newaxis]
data += random.normal(0, 0.1, (*data.shape, 2)) @ [1, 1j]

# The solver takes small differences, which need more than the default accuracy.
predictor = skymodel.Predictor([], skymodel.Observation(frequencies), accuracy=1e-11)


def residuals(guess: NDArray[np.float64]) -> NDArray[np.float64]:
    flux, east, north = guess
    predictor.set_model(skymodel.Components(flux, l=east * ARCSECOND, m=north * ARCSECOND))
    difference: NDArray[np.complex128] = data - predictor.predict(uvw)
    return difference.view(float).ravel()


flux, east, north = least_squares(residuals, [1, 0, 0]).x
print(f"{flux:.2f} Jy, {east:.1f} arcseconds east and {north:.1f} north")
