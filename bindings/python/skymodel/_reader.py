from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from skymodel import _core
from skymodel._keywords import file_keywords
from skymodel._messages import bad_type, coded, counted
from skymodel._model import PathLike, existing
from skymodel._observation import Antenna, Observation
from skymodel._options import ReaderOptions
from skymodel._predictor import BlockOptions


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class FileBlock:
    """Rows of one field, in arrays of their own.

    `data`, `flags` and `weights` are [row, channel, correlation], and the channels are those of
    `observation` from `first_channel` on. `uvw` is in metres, `times` are Modified Julian Dates and
    `intervals` are seconds. `antenna1` and `antenna2` are indices into the reader's antennas.
    `field` is an id, and `rows` are numbers, in the file.
    """

    observation: Observation
    uvw: NDArray[np.float64]
    data: NDArray[np.complexfloating[Any, Any]]
    flags: NDArray[np.bool_]
    weights: NDArray[np.float32]
    times: NDArray[np.float64]
    intervals: NDArray[np.float64]
    antenna1: NDArray[np.int32]
    antenna2: NDArray[np.int32]
    first_channel: int
    field: int
    rows: NDArray[np.int64]

    @property
    def keywords(self) -> BlockOptions:
        """For a Predictor, as in `predictor.subtract(block.uvw, block.data, **block.keywords)`."""
        return BlockOptions(
            flags=self.flags,
            times=self.times,
            intervals=self.intervals,
            antenna1=self.antenna1,
            antenna2=self.antenna2,
            first_channel=self.first_channel,
        )

    def __repr__(self) -> str:
        sizes = map(counted, self.data.shape, ("row", "channel", "correlation"))
        return f"<FileBlock: {' x '.join(sizes)}, of field {self.field}>"


def _antennas(listed: list[dict[str, Any]]) -> list[Antenna]:
    return [Antenna(**fields) for fields in listed]


def _observation(fields: dict[str, Any], jones: list[Any]) -> Observation:
    widths = fields["channel_widths"]
    converted = {
        "frequencies": np.array(fields["frequencies"]),
        "channel_widths": np.array(widths) if widths else None,
        "antennas": _antennas(fields["antennas"]),
        "jones": jones or (),
    }
    return Observation(**(fields | converted))


class Reader:
    """The visibilities of a UVH5 or UVFITS file or a Measurement Set, to be looped over in blocks.

    Each loop reads the file afresh, and holds it open only meanwhile. `observations` has one for
    each selected field and set of channels. `typical_uvw` is for a Predictor's option.

    Options: data_column, field, windows, time_range, skip_autos, pol_convention, x_feed, memory,
    wait, strict and allow. With beam, its options or feed_rotation, the observations get `jones`.
    """

    def __init__(self, path: PathLike, **options: Unpack[ReaderOptions]) -> None:
        if unknown := options.keys() - ReaderOptions.__optional_keys__:
            raise bad_type(f"there is no option {min(unknown)!r}")
        self._path, self._options = existing(path).absolute(), file_keywords(options)
        file = _core.Reader(self._path, dict(self._options), True)
        self._layout = file.observations()
        self.observations = [
            _observation(*it) for it in zip(self._layout, file.jones(), strict=True)
        ]
        self.antennas = _antennas(file.antennas())
        self.typical_uvw: NDArray[np.float64] = np.array(file.typical_uvw()).reshape(-1, 3)

    def __iter__(self) -> Iterator[FileBlock]:
        file = _core.Reader(self._path, dict(self._options), False)
        if file.observations() != self._layout:
            text = f"{self._path}: its fields or channels have changed; make a new Reader"
            raise coded(ValueError(text), "input")
        while (fields := file.next()) is not None:
            fields["observation"] = self.observations[fields["observation"]]
            fields["flags"] = fields["flags"] != 0
            yield FileBlock(**fields)

    def __repr__(self) -> str:
        return f"<Reader: {self._path}, {counted(len(self.observations), 'observation')}>"
