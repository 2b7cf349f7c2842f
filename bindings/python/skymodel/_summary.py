from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from skymodel._messages import counted


@dataclass(frozen=True, kw_only=True, repr=False)
class Summary:
    """What the command's JSON gives. `output` is a Path, or a UVData if the input was one."""

    output: Any
    data_column: str | None
    output_column: str | None
    rows: int
    components: int
    terms: float
    flux: float
    components_left_out: int
    flux_left_out: float
    components_below_horizon: int
    device: str
    method: str
    pol_convention: str
    rms_before: float | None
    rms_after: float | None
    model_scale: float | None
    verify_error: float | None
    verify_samples: int
    seconds_total: float
    seconds_compute: float
    warnings: list[str]
    warning_codes: Sequence[str] = ()
    models: Sequence[dict[str, str]] = ()
    chi_squared: float | None = None
    scale_applied: float | None = None
    peel: dict[str, Any] | None = None
    skipped: bool = False
    conversions: Sequence[str] = ()
    plan: Sequence[str] = ()
    seconds_estimated: float = 0.0
    report: Path | None = None
    beam: str | None = None
    flux_beyond_beam: float = 0.0

    def __repr__(self) -> str:
        words = [f"{counted(self.components, 'component')} on {counted(self.rows, 'row')}"]
        if self.skipped:
            words.append("skipped")
        elif self.plan:
            words.append(f"planned as {self.method} on {self.device}")
        elif self.rms_before is not None and self.rms_after is not None:
            words.append(f"rms {self.rms_before:.5g} before and {self.rms_after:.5g} after")
        if isinstance(self.output, Path):
            words.append(f"output {self.output} {self.output_column or ''}".rstrip())
        if self.warning_codes:
            words.append(f"warnings {' '.join(self.warning_codes)}")
        return f"<Summary: {', '.join(words)}>"


def as_text(summary: Summary) -> str:
    """A line for each figure, for a report."""
    figures = vars(summary) | (summary.peel or {})
    for it in figures.get("directions", []):
        figures[f"found in {it['name']} "] = it["flux_found"]
    return "".join(
        f"{name:<26}{value:.6g}\n" if isinstance(value, float) else f"{name:<26}{value}\n"
        for name, value in figures.items()
        if value and isinstance(value, int | float | str | Path)
    )
