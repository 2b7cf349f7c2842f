"""Predicts a model under one of EveryBeam's station beams, and saves it for NumPy.

    python everybeam_term.py obs.ms sources.txt model.npy [ELEMENT]

`--beam lofar` and `--beam oskar` are far faster. This way serves EveryBeam's other elements.
"""

import dataclasses
import sys

import erfa
import everybeam
import numpy as np
import skymodel
from casacore import tables  # Its wheel also has the leap seconds, which EveryBeam needs.
from numpy.typing import NDArray


def on_the_ground(directions: NDArray[np.float64], mjd: float) -> NDArray[np.float64]:
    """From J2000 to apparent unit vectors in the ITRF, taking UT1 as UTC."""
    ra, dec, _ = erfa.atci13(*erfa.c2s(directions), 0, 0, 0, 0, erfa.DJM0, mjd)
    return np.array(erfa.s2c(ra - erfa.era00(erfa.DJM0, mjd), dec))


class EveryBeam(skymodel.JonesTerm):
    """The beams of the stations of a set that has one field."""

    def __init__(self, path: str, element: str = "default") -> None:
        self.telescope = everybeam.load_telescope(
            path, use_differential_beam=False, element_response_model=element
        )
        with tables.table(f"{path}/FIELD", ack=False) as field:
            tile = (
                "LOFAR_TILE_BEAM_DIR" if "LOFAR_TILE_BEAM_DIR" in field.colnames() else "DELAY_DIR"
            )
            angles = [field.getcell(column, 0).ravel() for column in ("DELAY_DIR", tile)]
        self.pointings = erfa.s2c(*np.transpose(angles))

    def evaluate(self, request: skymodel.JonesRequest) -> NDArray[np.complex128]:
        seconds = np.array([request.time * 86400])
        stations = request.antennas.astype(np.uint64)
        pointings = on_the_ground(self.pointings, request.time)
        matrices = [
            self.telescope.station_response(seconds, stations, request.frequencies, it, *pointings)
            for it in on_the_ground(request.directions, request.time)
        ]
        # Each is [time, station, frequency, 2, 2], with columns for north and east.
        return np.stack([it[0] for it in matrices], axis=2)


path, sources, output, *element = sys.argv[1:]
reader = skymodel.Reader(path)
(plain,) = reader.observations
# With plain feeds, since the beam holds their angles.
antennas = [skymodel.Antenna()] * len(reader.antennas)
observation = dataclasses.replace(plain, antennas=antennas, jones=[EveryBeam(path, *element)])
predictor = skymodel.Predictor(skymodel.read_model(sources), observation)
np.save(output, np.concatenate([predictor.predict(it.uvw, **it.keywords) for it in reader]))
