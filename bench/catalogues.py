"""Reading catalogues, against astropy, pyradiosky and PyYAML; and the memory that a map takes.

Run it with a Python that has astropy, h5py, PyYAML and pyradiosky.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from astropy.io import fits
from astropy.table import Table
from beam_workloads import hexagon, write_drift
from files import ROOT

# Each is timed after its imports, and gives the sum of the fluxes.
PEERS = {
    "fits": (
        "from astropy.table import Table",
        "Table.read(path).as_array(keep_byteorder=False)['flux'].sum()",
    ),
    "skyh5": ("from pyradiosky import SkyModel", "SkyModel.from_file(path).stokes.value.sum()"),
    "yaml": (
        "import yaml",
        "sum(it[0]['flux_type']['power_law']['fd']['i']"
        " for it in yaml.load(open(path), yaml.CSafeLoader).values())",
    ),
}


def measured(*command: object) -> tuple[str, float, float]:
    """What it prints, its seconds, and its peak memory in MiB."""
    start = time.perf_counter()
    words = ["time", "--format=%M", *map(str, command)]
    done = subprocess.run(words, check=True, capture_output=True, text=True)
    return done.stdout, time.perf_counter() - start, int(done.stderr.split()[-1]) / 1024


def write_catalogue(path: Path, count: int) -> float:
    rng = np.random.default_rng(0)
    columns = {
        "name": np.char.add("J", np.arange(count).astype("U8")),
        "ra": rng.uniform(0, 360, count),
        "dec": rng.uniform(-90, 90, count),
        "flux": rng.uniform(0.1, 2, count),
        "spectral_index": rng.normal(-0.7, 0.2, count),
        "ref_freq": np.full(count, 2e8),
    }
    Table(columns).write(path, overwrite=True)
    return float(columns["flux"].sum())


def require_flux(got: float, want: float) -> None:
    if not abs(got / want - 1) < 1e-9:
        raise SystemExit(f"wrong answer: the flux is {got}, and not {want}")


def read_with_peer(ending: str, path: Path, flux: float) -> str:
    imports, expression = PEERS[ending]
    script = f"import time; {imports}; path = {str(path)!r}; start = time.perf_counter(); "
    script += f"print({expression}, time.perf_counter() - start)"
    output, whole, peak = measured(sys.executable, "-c", script)
    total, seconds = map(float, output.split())
    require_flux(total, flux)
    return f"{whole:.2f} s, of which {seconds:.2f} s after imports, {peak:.0f} MiB"


def compare_readers(program: Path, folder: Path, count: int, endings: list[str]) -> None:
    for size in (count, 10 * count):
        flux = write_catalogue(folder / "source.fits", size)
        for ending in endings:
            path = folder / f"sky.{ending}"
            measured(program, "convert", folder / "source.fits", "-o", path)
            runs = [measured(program, "info", path, "--json") for _ in range(3)]
            output, seconds, peak = min(runs, key=lambda run: run[1])
            require_flux(json.loads(output)["flux"], flux)
            peer = f"; its peer {read_with_peer(ending, path, flux)}" if size == count else ""
            print(f"{size:>8} as {ending:<5}: {seconds:.2f} s, {peak:.0f} MiB{peer}", flush=True)
            path.unlink()


def subtract_map(program: Path, folder: Path, nside: int, memory_mib: int) -> None:
    kelvin = np.random.default_rng(0).uniform(100, 300, 12 * nside**2).astype("f4")
    table = fits.BinTableHDU.from_columns([fits.Column("T", "E", "K", array=kelvin)])
    table.header.update(PIXTYPE="HEALPIX", ORDERING="RING", NSIDE=nside, COORDSYS="G", FREQ=1.25e8)
    table.writeto(folder / "map.fits")
    data = write_drift(program, folder / "drift.h5", hexagon("hilly"))
    options = ["--beam=airy:14", "--default-index=-0.5", f"--memory={memory_mib}M", "--verify"]
    output, seconds, peak = measured(
        program, "predict", data, folder / "map.fits", *options, "--json"
    )
    allowed = memory_mib + 2 * kelvin.nbytes / 2**20
    error = json.loads(output)["verify_error"]
    print(f"nside {nside}: {seconds:.1f} s, {peak:.0f} of {allowed:.0f} MiB, error {error:.1e}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/skymodel")
    parser.add_argument("--folder", type=Path, default=ROOT / "build")
    parser.add_argument("--components", type=int, default=300_000)
    parser.add_argument("--nside", type=int, default=512)
    parser.add_argument("--memory-mib", type=int, default=1024)
    parser.add_argument("--only", nargs="+", choices=[*PEERS, "map"], default=[*PEERS, "map"])
    args = parser.parse_args()

    with tempfile.TemporaryDirectory(dir=args.folder) as folder:
        if endings := [it for it in args.only if it in PEERS]:
            compare_readers(args.program, Path(folder), args.components, endings)
        if "map" in args.only:
            subtract_map(args.program, Path(folder), args.nside, args.memory_mib)


if __name__ == "__main__":
    main()
