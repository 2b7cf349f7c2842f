"""The jobs of beams.py, as files. Run this to write them into a folder and keep them."""

import argparse
import math
import tarfile
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
import peer_workloads
from agreement import read
from casacore import tables
from files import ROOT, run
from peer_workloads import HI, RA, Observation, Sky, Track

FOUR_PRODUCTS = "xx,xy,yx,yy"
# Latitude and longitude in degrees, and altitude.
HERA_SITE = (-30.7215, 21.4283, 1052.0)
# The rms of each antenna's distance from its place in the lattice: east, north and up.
SCATTER = {"exact": (0, 0, 0), "flat": (0.5, 0.5, 0), "hilly": (0.5, 0.5, 0.3)}
DRIFT_FREQUENCIES = np.linspace(110e6, 140e6, 4)
REFERENCE_FREQUENCY = 150e6


def simulate(program: Path, path: Path, band: np.ndarray, **options: object) -> Path:
    width = len(band) * (band[1] - band[0])
    options |= {"channels": len(band), "frequency": band.mean(), "bandwidth": width}
    words = [f"--{key.replace('_', '-')}={it}" for key, it in options.items()]
    run([program, "simulate", "-o", path, "--force", *words])
    return path


def write_hi(program: Path, path: Path, products: str, track: Track = HI) -> Path:
    """With its true times and places, from which a beam's angle follows."""
    simulate(
        program,
        path,
        track.frequencies,
        output_format="ms",
        array=track.array,
        centre=f"{math.degrees(RA)},{track.degrees_north}",
        hours=track.hours,
        interval=track.hours * 3600 / track.times,
        correlations=products,
    )
    with tables.table(str(path / "ANTENNA"), readonly=False, ack=False) as antennas:
        antennas.putcol("MOUNT", ["ALT-AZ"] * len(antennas))
    return path


def write_hi_model(path: Path, sky: Sky) -> Path:
    centre = Observation(math.radians(HI.degrees_north), HI.frequencies, np.empty(0), 0, {})
    return peer_workloads.write_list(path, sky, centre)


@dataclass
class Points:
    """In radians, with power laws from REFERENCE_FREQUENCY."""

    ra: np.ndarray
    dec: np.ndarray
    flux: np.ndarray
    index: np.ndarray

    @classmethod
    def at(cls, ra: np.ndarray, dec: np.ndarray, rng: np.random.Generator) -> "Points":
        flux = 0.01 * (1 - rng.random(len(ra))) ** -0.6
        return cls(ra, dec, flux, rng.normal(-0.7, 0.3, len(ra)))

    def write(self, path: Path) -> Path:
        header = "Format = Name, Type, Ra, Dec, I, SpectralIndex, ReferenceFrequency"
        rows = enumerate(zip(self.ra, self.dec, self.flux, self.index, strict=True))
        lines = [
            f"s{number}, POINT, {ra:.12f}rad, {dec:.12f}rad, {flux:.8g}, [{index:.6f}]"
            for number, (ra, dec, flux, index) in rows
        ]
        path.write_text("\n".join([f"{header}='{REFERENCE_FREQUENCY}'", *lines, ""]))
        return path


def unpack_lofar(data: Path, folder: Path) -> Path:
    """Sixty real HBA stations, for 10 times and 64 channels."""
    with tarfile.open(data / "stations/bench/bench.ms.tar.gz") as archive:
        archive.extractall(folder)
    return folder / "bench.ms"


def lofar_sky(vis: Path, count: int) -> Points:
    """In a square of five degrees about the pointing."""
    rng = np.random.default_rng(count)
    ra, dec = read(vis / "FIELD", "PHASE_DIR")[0, 0]
    l, m = np.radians(rng.uniform(-2.5, 2.5, (2, count)))
    n = np.sqrt(1 - l**2 - m**2)
    meridian = n * math.cos(dec) - m * math.sin(dec)
    declinations = np.arcsin(m * math.cos(dec) + n * math.sin(dec))
    return Points.at(ra + np.arctan2(l, meridian), declinations, rng)


def whole_sky(count: int) -> Points:
    rng = np.random.default_rng(count)
    return Points.at(rng.uniform(0, 2 * np.pi, count), np.arcsin(rng.uniform(-1, 1, count)), rng)


def hexagon(name: str, rings: int = 10) -> np.ndarray:
    """East, north and up of dishes 14.6 m apart. Ten rings have 331."""
    steps = np.arange(-rings, rings + 1)
    along, across = (it.ravel() for it in np.meshgrid(steps, steps))
    lattice = 14.6 * np.column_stack([along + across / 2, across * math.sqrt(3) / 2, 0 * along])
    lattice = lattice[abs(along + across) <= rings]
    return np.asarray(lattice + np.random.default_rng(0).normal(size=lattice.shape) * SCATTER[name])


def write_drift(program: Path, path: Path, layout: np.ndarray) -> Path:
    """One time of unprojected rows, whose X feeds point east."""
    array = path.with_suffix(".array")
    antennas = [f"A{number} {e} {n} {up}" for number, (e, n, up) in enumerate(layout)]
    array.write_text("\n".join([f"site {' '.join(map(str, HERA_SITE))}", *antennas, ""]))
    options = {"hours": 0.01, "interval": 36, "pol_convention": "sum"}
    simulate(program, path, DRIFT_FREQUENCIES, array=array, correlations="xx,yy,xy,yx", **options)
    with h5py.File(path, "r+") as file:
        header = file["Header"]
        first, second = header["ant_1_array"][()], header["ant_2_array"][()]
        header["uvw_array"][...] = layout[second] - layout[first]
        header["x_orientation"] = np.bytes_("east")
        header["dut1"] = 0.008  # On that day.
        centre = header["phase_center_catalog/0"]
        zenith = {"type": "unprojected", "frame": "altaz", "lon": 0.0, "lat": np.pi / 2}
        for key, value in zenith.items():
            del centre[f"cat_{key}"]
            centre[f"cat_{key}"] = np.bytes_(value) if isinstance(value, str) else value
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of real files that the tests use")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/skymodel")
    args = parser.parse_args()
    folder = args.folder
    folder.mkdir(parents=True, exist_ok=True)
    write_hi(args.program, folder / "hi2.ms", "xx,yy")
    write_hi(args.program, folder / "hi4.ms", FOUR_PRODUCTS)
    write_hi_model(folder / "hi.txt", peer_workloads.hi_sky(20_000))
    lofar_sky(unpack_lofar(args.data, folder), 10_000).write(folder / "lofar.txt")
    for name in SCATTER:
        write_drift(args.program, folder / f"{name}.h5", hexagon(name))
    whole_sky(50_000).write(folder / "drift.txt")


if __name__ == "__main__":
    main()
