#!/usr/bin/python3
"""Speed with beams, against codex-africanus, DP3, fftvis and no beam, as a Markdown table.

It needs the real files that the tests use, in --data. The first run installs the peers from PyPI
into --environment. Debian's python3-venv and time must be there.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from peers import ROOT, WHEELS, restart_with_peers

CONTESTS = ["round", "cube", "dp3", "lofar", "hilly", "flat", "exact", "memory"]


def install(folder: Path) -> None:
    venv.create(folder, with_pip=True)
    command = [str(folder / "bin/pip"), "install", *WHEELS, "fftvis==1.1.2"]
    subprocess.run(command, check=True, stdout=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/skymodel")
    parser.add_argument("--environment", type=Path, default=ROOT / "build/beam-peers")
    parser.add_argument("--folder", type=Path, default=ROOT / "build", help="for 3 GB of data")
    data = os.environ.get("SKYMODEL_TEST_DATA")
    parser.add_argument("--data", type=Path, default=data, required=data is None)
    parser.add_argument("--only", nargs="+", choices=CONTESTS, default=CONTESTS)
    parser.add_argument("--rounds", type=int, default=2, help="of which each takes its best")
    parser.add_argument("--quick", action="store_true", help="tiny sizes, to try the script")
    args = parser.parse_args()
    os.environ |= dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
    restart_with_peers(args.environment, install, "fftvis")

    from beam_contests import BeamContests

    args.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=args.folder) as folder:
        contests = BeamContests(args.program, args.data, Path(folder), args.rounds, args.quick)
        contests.print_table(args.only)


if __name__ == "__main__":
    main()
