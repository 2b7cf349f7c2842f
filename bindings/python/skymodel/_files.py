"""The commands, as functions on files and on pyuvdata's objects."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

from skymodel import _core, _uvdata
from skymodel._keywords import file_keywords
from skymodel._messages import bad_value, with_keywords
from skymodel._model import PathLike, SkyModel, Sources, existing, packed_as_files, paths_and_models
from skymodel._options import FileOptions, PeelOptions
from skymodel._summary import Summary, as_text
from skymodel._uvdata import UVData


def _call_text(verb: str, name: str, models: list[Any], options: Mapping[str, Any]) -> str:
    """For a set's HISTORY table, and for a report."""
    given = [f"{key}={value!r}" for key, value in options.items() if key != "progress"]
    shown = models if len(models) <= 100 else [*models[:100], ...]
    return f"skymodel.{verb}({', '.join([repr(name), repr(shown), *given])})"


def _apply(
    verb: str, visibilities: PathLike | UVData, model: Sources, options: FileOptions
) -> Summary:
    paths, models = paths_and_models(model)
    if not paths and not models and not options.get("model_column"):
        if not options.get("allow_empty"):
            raise bad_value("give at least one model, or allow_empty=True")
        models = [SkyModel()]
    report = options.get("report")
    if report is not None and verb not in ("subtract", "peel"):
        raise bad_value(f"only subtract writes a report, as does peel, and not {verb}")
    is_file = isinstance(visibilities, str | os.PathLike)
    name = str(visibilities) if is_file else "a UVData"
    call = _call_text(verb, name, [*map(str, paths), *models], options)
    job = verb, paths, packed_as_files(models), call, file_keywords(options)
    if isinstance(visibilities, str | os.PathLike):
        fields, write_report = _core.apply_to_file(existing(visibilities), job)
    else:
        fields, write_report = _uvdata.apply(visibilities, job)
    fields["warnings"] = [with_keywords(it) for it in fields["warnings"]]
    summary = Summary(**fields, report=Path(report) if report and write_report else None)
    if write_report is not None:
        title = f"Subtraction from {name}".encode(errors="backslashreplace").decode()
        write_report(title, as_text(summary), summary.warnings)
    return summary


def subtract(
    visibilities: PathLike | UVData, model: Sources = (), **options: Unpack[FileOptions]
) -> Summary:
    """Writes the data minus the model, which is any files and models in memory.

    The options are those of the command:
      output   output, output_column, force, in_place, again, skip_done, fill, report
      data     data_column, field, windows, time_range, skip_autos, pol_convention, x_feed, wait
      model    selectors, model_format, cc_version, drop_invalid, image_steps, image_order,
               columns, ref_freq, default_index, map_unit, map_frame,
               allow_empty, horizon (in degrees), model_scale, model_column
      beams    beam, beam_mode, beam_data, beam_interpolation, beam_flip, pointing, feed_rotation
      gains    gains, gain_interpolation, gain_directions, directions, write_flags
      smearing time_smearing, bandwidth_smearing, smearing_interval
      work     device, method, accuracy, threads, memory (in bytes), progress
      checks   explain, verify_rows, strict, allow
    """
    return _apply("subtract", visibilities, model, options)


def add(
    visibilities: PathLike | UVData, model: Sources = (), **options: Unpack[FileOptions]
) -> Summary:
    """Writes the data plus the model. The arguments are those of `subtract`."""
    return _apply("add", visibilities, model, options)


def predict(
    visibilities: PathLike | UVData, model: Sources, **options: Unpack[FileOptions]
) -> Summary:
    """Writes the model alone. The arguments are those of `subtract`."""
    return _apply("predict", visibilities, model, options)


def divide(
    visibilities: PathLike | UVData, model: Sources = (), **options: Unpack[FileOptions]
) -> Summary:
    """Writes the data over the model. The arguments are those of `subtract`."""
    return _apply("divide", visibilities, model, options)


def peel(
    visibilities: PathLike | UVData, model: Sources, **options: Unpack[PeelOptions]
) -> Summary:
    """Solves for gains in each of `directions`, and subtracts the model there with them.

    The arguments are those of `subtract`, and solve, solve_times, solve_channels, solve_uv_range,
    subtract_all and save_gains. The summary's `peel` says what was found.
    """
    return _apply("peel", visibilities, model, options)
