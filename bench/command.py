#!/usr/bin/python3
"""`memo` through the command: auto against direct, and two threads against one.

Needs h5py, astropy and python-casacore.
"""

import argparse
import json
import tempfile
from pathlib import Path

import h5py
import numpy as np
from files import ROOT, run
from peer_workloads import MEMO, Sky, memo_sky, write_table

ACCURACY = 1e-5
ENTRANTS = [("direct", 1), ("auto", 1), ("auto", 2)]


def simulate(program: Path, path: Path) -> None:
    band = MEMO.frequencies
    options = {
        "array": MEMO.array,
        "centre": f"60,{MEMO.degrees_north}",
        "hours": MEMO.hours,
        "interval": MEMO.hours * 3600 / MEMO.times,
        "channels": len(band),
        "frequency": band.mean(),
        "bandwidth": len(band) * (band[1] - band[0]),
        "correlations": "i",
    }
    run([program, "simulate", "-o", path, *(f"--{key}={it}" for key, it in options.items())])


def check(path: Path, sky: Sky) -> None:
    """The file was empty, so its residual is minus the model."""
    with h5py.File(path) as file:
        residual = file["Data/visdata"][::97, :, 0]
        uvw, frequencies = file["Header/uvw_array"][::97], file["Header/freq_array"][()]
    exact = sky.exact_sum(uvw.repeat(len(frequencies), 0), np.tile(frequencies, len(uvw)))
    error = np.sqrt(np.mean(abs(residual.ravel() + exact) ** 2)) / np.linalg.norm(sky.flux)
    if not error < ACCURACY:
        raise SystemExit(f"wrong answer: the error is {error}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/skymodel")
    parser.add_argument("--folder", type=Path, default=ROOT / "build")
    parser.add_argument("--components", type=int, default=64)
    parser.add_argument("--rounds", type=int, default=7)
    args = parser.parse_args()

    sky = memo_sky(args.components, 4096)
    # Each entrant's least compute time, and least time in all.
    best = np.full((len(ENTRANTS), 2), np.inf)
    with tempfile.TemporaryDirectory(dir=args.folder) as folder:
        vis, out = Path(folder, "vis.h5"), Path(folder, "out.h5")
        simulate(args.program, vis)
        command = [args.program, "subtract", vis, write_table(Path(folder, "model.cc"), sky)]
        command += ["-o", out, "--device=cpu", f"--accuracy={ACCURACY}", "--json"]
        for _ in range(args.rounds):
            for least, (method, threads) in zip(best, ENTRANTS, strict=True):
                done = run([*command, f"--method={method}", f"--threads={threads}"])
                check(out, sky)
                out.unlink()
                least[:] = np.minimum(
                    least, [json.loads(done.output)["seconds_compute"], done.seconds]
                )

    print(f"memo, {args.components} components")
    for name, (direct, one, two) in zip(("compute", "in all"), best.T, strict=True):
        print(
            f"  {name}: direct {direct:.4f} s, auto {one:.4f} s: {direct / one:.2f}x; "
            f"two threads {two:.4f} s: {one / two:.2f}x"
        )


if __name__ == "__main__":
    main()
