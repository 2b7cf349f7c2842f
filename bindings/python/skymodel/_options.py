"""The keywords of the functions on files."""

from collections.abc import Mapping
from typing import Literal

from skymodel._keywords import BeamOptions, DataOptions, GainOptions
from skymodel._model import ModelOptions, PathLike
from skymodel._predictor import ComputeOptions
from skymodel._selectors import Selector


class ReaderOptions(DataOptions, BeamOptions, total=False):
    memory: int


class FileOptions(DataOptions, BeamOptions, GainOptions, ComputeOptions, ModelOptions, total=False):
    output: PathLike
    output_column: str
    force: bool
    again: bool
    in_place: bool
    skip_done: bool
    fill: float
    selectors: Mapping[str, Selector]
    smearing_interval: float | Literal["spacing"]
    horizon: float | Literal["none"]
    verify_rows: int
    explain: bool
    report: PathLike
    model_column: str
    model_scale: float | Literal["fit"]


class PeelOptions(FileOptions, total=False):
    subtract_all: bool
    solve: Literal["phase", "scalar", "diagonal", "full"]
    solve_times: int | str
    solve_channels: int | str
    solve_uv_range: str | tuple[float | str, float | str]
    save_gains: PathLike
