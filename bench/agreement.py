#!/usr/bin/env python3
"""How closely DP3's Predict agrees on smearing, absolute orientation and rotation measure.

Needs `pip install DP3 python-casacore`, and a Measurement Set with one field, one window and four
linear products, which is copied and not changed.
"""

import argparse
import math
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import casacore
import numpy as np
from casacore import tables

ROOT = Path(__file__).resolve().parents[1]
SHAPE = "MajorAxis, MinorAxis, Orientation, OrientationIsAbsolute"
TIME = ("--time-smearing", "predict.correcttimesmearing=true")
BANDWIDTH = ("--bandwidth-smearing", "predict.correctfreqsmearing=true")


@dataclass
class Case:
    name: str
    kind: str = "POINT"
    columns: str = "Q"
    values: str = "0"
    smearing: tuple[tuple[str, str], ...] = ()
    # The same sky without the effect under test, to show its size.
    plain_values: str | None = None
    sources: int = 5


# DP3 takes a model for unpolarised unless it has a Q, U or V apart from its rotation measure.
FRACTION = "V, PolarizedFraction, PolarizationAngle, RotationMeasure"
Q_AND_U = "V, Q, U, ReferenceWavelength, RotationMeasure"
CASES = [
    Case("Points"),
    Case("Gaussians", "GAUSSIAN", SHAPE, "400, 100, 30, false"),
    Case(
        "Absolute orientation", "GAUSSIAN", SHAPE, "400, 100, 30, true", (), "400, 100, 30, false"
    ),
    Case(
        "Rotation measure, from a fraction",
        "POINT",
        FRACTION,
        "0.1, 0.4, 0.3, 7",
        (),
        "0.1, 0.4, 0.3, 0",
    ),
    Case(
        "Rotation measure, from Q and U",
        "POINT",
        Q_AND_U,
        "0.1, 0.2, -0.3, 2.1, 7",
        (),
        "0.1, 0.2, -0.3, 2.1, 0",
    ),
    Case("Rotation measure, with no V", "POINT", FRACTION, "0, 0.4, 0.3, 7", (), "0, 0.4, 0.3, 0"),
    Case("Bandwidth smearing", smearing=(BANDWIDTH,)),
    Case("Time smearing, within 5 degrees", smearing=(TIME,), sources=3),
    Case("Both, polarised, within 5 degrees", values="0.3", smearing=(TIME, BANDWIDTH), sources=3),
    Case("Time smearing", smearing=(TIME,)),
    Case("Time smearing, polarised", values="0.3", smearing=(TIME,)),
]


def read(table: Path, column: str) -> np.ndarray:
    with tables.table(str(table), ack=False) as opened:
        return np.array(opened.getcol(column))


def prepare_for_dp3(folder: Path) -> None:
    """Its wheel has no tables for astrometry, and it refuses to run beside OpenBLAS's threads."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    if (measures := Path(casacore.__file__).with_name("data")).exists():
        (folder / "casarc").write_text(f"measures.directory: {measures}\n")
        os.environ["CASARCFILES"] = str(folder / "casarc")


def dp3_command(vis: Path, model: Path, *settings: str) -> list[str]:
    """Predicts into a column named DP3, after prepare_for_dp3."""
    dp3 = str(Path(sys.executable).with_name("DP3.py"))
    files = [f"msin={vis}", "msout=.", "msout.datacolumn=DP3", f"predict.sourcedb={model}"]
    return [dp3, *files, "steps=[predict]", *settings]


def write_list(path: Path, vis: Path, case: Case, values: str) -> None:
    """Up to five sources, out to 20 degrees from the phase centre."""
    ra, dec = read(vis / "FIELD", "PHASE_DIR")[0, 0]
    lines = [f"format = Name, Type, Ra, Dec, I, {case.columns}"]
    for index, degrees in enumerate([0.5, 2, 5, 10, 20][: case.sources]):
        east, north = (math.radians(degrees) * part(2.4 * index) for part in (math.sin, math.cos))
        place = f"{(ra + east) % math.tau:.17f}rad, {dec + north:.17f}rad"
        lines.append(f"s{index}, {case.kind}, {place}, 1, {values}")
    path.write_text("\n".join(lines) + "\n")


def compare(case: Case, program: Path, vis: Path) -> tuple[float, float]:
    """The size of the effect, and our distance from DP3, both relative."""
    model = vis.with_name("sky.txt")

    def ours(values: str, *options: str) -> np.ndarray:
        write_list(model, vis, case, values)
        command = [str(program), "predict", str(vis), str(model), "--force", "--skip-autos"]
        subprocess.run([*command, "--accuracy=1e-9", *options], check=True, capture_output=True)
        return read(vis, "MODEL_DATA")

    plain = ours(case.plain_values or case.values)
    got = ours(case.values, *(option for option, _ in case.smearing))
    dp3 = dp3_command(vis, model, *(setting for _, setting in case.smearing))
    subprocess.run(dp3, check=True, stdout=subprocess.DEVNULL)
    size = np.linalg.norm(got)
    return float(np.linalg.norm(got - plain) / size), float(
        np.linalg.norm(got - read(vis, "DP3")) / size
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ms", type=Path)
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/skymodel")
    arguments = parser.parse_args()
    print("| Case | Size of the effect | Distance from DP3 |\n|-|-|-|")
    with tempfile.TemporaryDirectory() as folder:
        prepare_for_dp3(Path(folder))
        vis = shutil.copytree(arguments.ms, Path(folder, "vis.ms"))
        for case in CASES:
            effect, distance = compare(case, arguments.program, vis)
            print(
                f"| {case.name} | {f'{effect:.2g}' if effect else ''} | {distance:.1e} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
