"""Plugs any of pyuvdata's e-field beams into a Predictor, as a Jones term."""

from typing import Any

import erfa
import numpy as np
import skymodel
from numpy.typing import NDArray
from pyuvdata import BeamInterface, ShortDipoleBeam

MJD_ZERO = 2400000.5


def north_and_east(directions: NDArray[np.float64]) -> NDArray[np.float64]:
    """About the z axis, as [direction, north or east, 3]."""
    longitude = np.arctan2(directions[:, 1], directions[:, 0])
    east = np.column_stack([-np.sin(longitude), np.cos(longitude), 0 * longitude])
    return np.stack([np.cross(directions, east), east], 1)


class PyuvdataBeam(skymodel.JonesTerm):
    """For antennas that point at the zenith of one site. `options` go to compute_response."""

    same_for_all_antennas = True

    def __init__(self, beam: Any, longitude: float, latitude: float, **options: Any) -> None:
        self.beam = BeamInterface(beam)
        self.options = options
        self.feeds = np.argsort(beam.feed_angle)  # North and then east.
        up = erfa.s2c(longitude, latitude)
        north, east = north_and_east(up[np.newaxis])[0]
        self.ground = np.array([east, north, up])
        if hasattr(beam, "freq_array"):
            self.frequency_breaks = beam.freq_array

    def evaluate(self, request: skymodel.JonesRequest) -> NDArray[np.complex128]:
        # Without UT1 and aberration, this is good to about 30 arcseconds.
        date = MJD_ZERO, request.time
        to_ground = self.ground @ erfa.c2t00b(*date, *date, 0, 0)
        local = request.directions @ to_ground.T
        field = self.beam.compute_response(
            az_array=np.arctan2(local[:, 1], local[:, 0]) % (2 * np.pi),
            za_array=np.arccos(local[:, 2].clip(0, 1)),
            freq_array=request.frequencies,
            **self.options,
        )
        # The field's two components are towards higher azimuth and higher zenith angle.
        to_zenith, azimuthal = north_and_east(local).swapaxes(0, 1)
        on_sky = north_and_east(request.directions) @ to_ground.T
        rotation = np.einsum("vdx,dsx->dvs", [azimuthal, -to_zenith], on_sky)
        rotation[local[:, 2] < 0] = 0
        # pyuvdata's visibilities are the conjugates of skymodel's, and so are its beams.
        return np.asarray(np.einsum("vpfd,dvs->fdps", field[:, self.feeds].conj(), rotation))


def main() -> None:
    """Prints what a pair of dipoles on the equator sees of a source of 1 Jy, as it passes."""
    beam = PyuvdataBeam(ShortDipoleBeam(), longitude=0, latitude=0)
    observation = skymodel.Observation([150e6], ["xx", "yy"], phase_centre=(0, 0), jones=[beam])
    predictor = skymodel.Predictor(skymodel.Components(1.0), observation)
    transit = 51544.5 + (360 - 280.4606) / 360.9856
    hours = np.array([0, 2, 4, 8])
    seen = predictor.predict(np.zeros((len(hours), 3)), times=transit + hours / 24.0657)
    for hour, (north, east) in zip(hours, abs(seen[:, 0]), strict=True):
        print(f"hour angle {hour} h: north-south {north:.3f} Jy, east-west {east:.3f} Jy")


if __name__ == "__main__":
    main()
