"""What planning and predicting `memo` costs from Python, over what it costs from C++."""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import skymodel

ROOT = Path(__file__).resolve().parent.parent


def compare(program: Path, components: int, turns: int, folder: Path) -> str:
    """The two take turns, so that a slow spell falls on both."""
    command = [str(program), str(components), str(folder)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:

        def from_cpp() -> float:
            assert child.stdin
            assert child.stdout
            os.write(child.stdin.fileno(), b"\n")
            return float(child.stdout.readline())

        from_cpp()
        flux, l, m = np.fromfile(folder / "sources").reshape(-1, 3).T
        observation = skymodel.Observation(frequencies := np.fromfile(folder / "frequencies"))
        uvw = np.fromfile(folder / "uvw").reshape(-1, 3)
        # Not from NumPy's allocator, whose huge pages would favour this side.
        samples = np.frombuffer(bytearray(8 * len(uvw) * len(frequencies)), np.complex64)
        data = samples.reshape(len(uvw), -1, 1)

        def from_python() -> float:
            start = time.perf_counter()
            model = skymodel.Components(flux, l, m)
            plan = skymodel.Predictor(
                model, observation, device="cpu", threads=1, expected_rows=len(uvw)
            )
            plan.predict(uvw, data)
            return time.perf_counter() - start

        times = np.array([(from_cpp(), from_python()) for _ in range(turns)])
    if not np.array_equal(samples, np.fromfile(folder / "data", np.complex64)):
        raise SystemExit("wrong answer: Python's differs from that of C++")
    cpp, python = np.median(times, axis=0)
    ratio = statistics.median(times[:, 1] / times[:, 0])
    return f"| {components} | {cpp:.3g} | {python:.3g} | {ratio:.3f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/bench-call")
    parser.add_argument("--turns", type=int, default=31)
    args = parser.parse_args()
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    print("| Components | C++, s | Python, s | Ratio |\n|-|-|-|-|")
    for components in (1, 64, 1024, 8192):
        with tempfile.TemporaryDirectory() as folder:
            print(compare(args.program, components, args.turns, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
