#!/usr/bin/python3
"""Speed against ducc's w-gridder, DP3, codex-africanus and WSClean, as a Markdown table.

The first run installs the peers from PyPI into --environment, and takes some minutes to compile
ducc. Debian's python3-venv, python3-dev, g++, time and wsclean must be there.
"""

import argparse
import os
import re
import subprocess
import sys
import tarfile
import tempfile
import venv
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DUCC = "ducc0==0.42.0"
WHEELS = ["DP3==6.6.0", "codex-africanus==0.4.5", "python-casacore", "h5py", "astropy"]
MEMO = ["memo-1024", "memo-8192", "memo-65536", "memo-500000"]
CONTESTS = [*MEMO, "image", "dp3", "africanus", "wsclean"]


def keep_only_the_gridder(source: Path) -> None:
    """ducc's build has no option to leave out its other modules, which take far longer."""
    others = [*source.glob("python/*_pymod.cc")]
    others.remove(source / "python/wgridder_pymod.cc")
    for module in ("healpix", "nufft", "sht"):
        others += source.glob(f"src/ducc0/{module}/*.cc")
    for path in others:
        path.write_text("")
    modules = source / "python/ducc.cc"
    modules.write_text(
        re.sub(r"add_(?!wgridder)(\w+)\(m\);", r'm.def_submodule("\1");', modules.read_text())
    )


def install(folder: Path) -> None:
    venv.create(folder, with_pip=True)
    pip = str(folder / "bin/pip")
    subprocess.run([pip, "install", *WHEELS], check=True, stdout=sys.stderr)
    # From its source, which is compiled for this very processor.
    with tempfile.TemporaryDirectory(dir=folder) as work:
        download = [pip, "download", "--no-deps", "--no-binary=ducc0", f"--dest={work}", DUCC]
        subprocess.run(download, check=True, stdout=sys.stderr)
        (packed,) = Path(work).glob("*.tar.gz")
        with tarfile.open(packed) as archive:
            archive.extractall(work)
        (source,) = Path(work).glob("*/")
        keep_only_the_gridder(source)
        subprocess.run([pip, "install", source], check=True, stdout=sys.stderr)


def restart_with_peers(
    folder: Path, install: Callable[[Path], None] = install, last_package: str = "ducc0"
) -> None:
    """Returns only in the Python of `folder`, which is installed on first use."""
    folder = folder.resolve()
    if Path(sys.prefix) == folder:
        return
    if not any(folder.glob(f"lib/*/site-packages/{last_package}*")):
        install(folder)
    python = folder / "bin/python"
    os.execv(python, [str(python), *sys.argv])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/skymodel")
    parser.add_argument("--environment", type=Path, default=ROOT / "build/peer-programs")
    parser.add_argument("--folder", type=Path, default=ROOT / "build", help="for 2 GB of data")
    parser.add_argument("--only", nargs="+", choices=CONTESTS, default=CONTESTS)
    cores = len(os.sched_getaffinity(0))
    parser.add_argument("--threads", type=int, default=cores, help="for MS to MS")
    parser.add_argument("--quick", action="store_true", help="tiny sizes, to try the script")
    args = parser.parse_args()
    restart_with_peers(args.environment)

    from peer_contests import Contests

    args.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=args.folder) as folder:
        Contests(args.program, Path(folder), args.threads, args.quick).print_table(args.only)


if __name__ == "__main__":
    main()
