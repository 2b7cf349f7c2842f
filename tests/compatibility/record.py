"""record.py CHECKOUT: keeps what a release must go on meaning. README.md says how to use it."""

import contextlib
import json
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import ms
import numpy as np
from astropy.io import fits
from fits import DEC, RA, write_image
from uvh5 import FREQUENCIES, C, noise, random_uvw, timed, write

HERE = Path(__file__).resolve().parent
COMMANDS = ["", "subtract", "add", "predict", "image", "simulate", "info", "convert", "devices"]

# Between them, these have most of what goes into a fingerprint.
TABLE = """name flux q u v deltax[arcsec] deltay[arcsec] major[arcsec] minor[arcsec] posangle \
spectral_index ref_freq
core 1.5 0.1 -0.2 0.05 3 -2 0 0 0 -0.1 1.4e9
lobe 0.75 0 0 0 48 27 40 22 60 -0.9 1.4e9
"""
LIST = f"""format = Name, Type, Patch, Ra, Dec, I, Q, SpectralIndex, LogarithmicSI, \
ReferenceFrequency='1.2e9', MajorAxis, MinorAxis, Orientation, OrientationIsAbsolute, \
RotationMeasure
a, POINT, west, {RA - 0.02}deg, {DEC}deg, 2, 0.25, [-0.7], true, , , , , , 12
b, GAUSSIAN, east, {RA + 0.05}deg, {DEC + 0.03}deg, 1, 0, [0.1, -0.2], false, , 30, 10, 40, true, 0
c, POINT, east, {RA}deg, {DEC - 0.1}deg, 0.5, 0, [], true, , , , , , 0
"""
DIFMAP = "0.5 1200 170\n0.25 3000 -20 900 0.8 7 1\n0.125 500 45 2000 1 0 2\n"

# Each input, and the options that take a part of it.
INPUTS = {
    "vis.h5": "--window=3 --time-range=,2024-01-02T00:04:30",
    "vis.uvfits": "--window=1 --time-range=,2024-01-02T00:04:30",
    "obs.ms": "--window=0 --time-range=,2023-02-25T00:02:00",
}
MODELS = {
    "whole": "table.cc clean.mod",
    "part": "list.txt --brightest=2 {part} --skip-autos --time-smearing --bandwidth-smearing",
    "images": "plane0.fits plane1.fits --image-steps --pol-convention=sum",
}
RUNS = [
    *(f"subtract {it} table.cc list.txt --verify" for it in INPUTS),
    *(f"info {prefix}{it}" for it in INPUTS for prefix in ("", "part-")),
    "subtract vis.h5 obs.ms table.cc",
    "subtract vis.h5 obs.ms table.cc --explain",
    "subtract vis.h5 missing.cc",
    "subtract simulated.h5 table.cc",
    "add vis.h5 list.txt --patch=east",
    "predict obs.ms plane0.fits plane1.fits",
    "image simulated.h5 -o dirty.fits --size=32 --scale=4arcsec",
    "simulate -o new.h5 --model=table.cc --hours=0.1 --channels=2 --noise=0.5 --seed=3",
    "info simulated.h5",
    *(f"info {it}" for it in ("table.cc", "list.txt", "clean.mod", "plane0.fits plane1.fits")),
    "convert table.cc -o out.txt --centre=10,20",
    "devices",
]


def write_uvfits(name, rows=40):
    values = noise((rows, 1, 1, 1, len(FREQUENCIES), 2))
    samples = np.stack([values.real, values.imag, np.ones(values.shape)], axis=-1)
    row = np.arange(rows)
    parameters = dict(zip(["UU", "VV", "WW"], random_uvw(rows).T / C, strict=True))
    parameters |= {"BASELINE": 257 + row % 4, "DATE": row % 10 / 1440, "INTTIM": 60 + 0 * row}
    groups = fits.GroupsHDU(
        fits.GroupData(samples, -32, parnames=list(parameters), pardata=list(parameters.values()))
    )
    groups.header.update(EPOCH=2000.0, OBJECT="target", BUNIT="JY", PZERO5=2460311.5)
    axes = [("COMPLEX", 1, 1), ("STOKES", -1, -1), ("FREQ", FREQUENCIES[0], 1e8), ("IF", 1, 1)]
    for axis, (kind, value, step) in enumerate([*axes, ("RA", RA, 1), ("DEC", DEC, 1)], 2):
        for key, it in {"CTYPE": kind, "CRVAL": value, "CDELT": step, "CRPIX": 1}.items():
            groups.header[f"{key}{axis}"] = it
    groups.writeto(name)


def copy(source, target):
    (shutil.copytree if Path(source).is_dir() else shutil.copy)(source, target)


def write_files(run):
    """Returns the words of the subtraction that each copy of an input has had."""
    write("vis.h5", noise((40, 6, 4)), **timed())
    write_uvfits("vis.uvfits")
    ms.write("obs.ms")
    for name, text in {"given.cc": TABLE, "given.txt": LIST, "clean.mod": DIFMAP}.items():
        Path(name).write_text(text)
    for plane in (0, 1):
        write_image(f"plane{plane}.fits", [[0, 1 + plane], [0.5, 0]], CRVAL3=1.1e9 + 3e8 * plane)
    run("convert given.cc -o table.cc")
    run("convert given.txt -o list.txt")
    run("simulate -o simulated.h5 --model=table.cc --hours=0.1 --channels=2 --noise=0.01")

    subtractions = {}
    for name, part in INPUTS.items():
        for kind, words in MODELS.items():
            copy(name, result := f"{kind}-{name}")
            subtractions[result] = words.format(part=part)
            run(f"subtract {result} {subtractions[result]} --in-place")
    return subtractions


def options_in(help_text):
    """Flags, and FLAG=VALUE where the help lists the values."""
    found = []
    for flags, values in re.findall(r"^ +((?:-\w, *)?--\S+) ?(\S*)", help_text, re.MULTILINE):
        found += re.split(", *", flags)
        choices = values.split("[")[0].split("|") if "|" in values else []
        found += [f"{flags}={it}" for it in choices if it.islower()]
    return found


def anonymous(member):
    member.uid, member.gid, member.uname, member.gname, member.mtime = 0, 0, "", "", 0
    return member


def record(checkout):
    def run(line, check=True):
        command = [checkout / "build/bin/skymodel", *line.split()]
        return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=check).stdout

    folder = HERE / run("--version").split()[-1]
    shutil.copytree(checkout / "examples", folder / "examples")
    shutil.copytree(
        checkout / "include", folder / "include", ignore=shutil.ignore_patterns("*.hpp")
    )
    found = {"options": {it: options_in(run(f"{it} --help")) for it in COMMANDS}, "runs": {}}
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        found["subtractions"] = write_files(run)
        with tarfile.open(folder / "files.tar.xz", "w:xz") as archive:
            for path in sorted(Path().iterdir()):
                archive.add(path, filter=anonymous)
    for line in RUNS:
        with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
            shutil.unpack_archive(folder / "files.tar.xz")
            found["runs"][line] = json.loads(run(f"{line} --json", check="missing" not in line))
    (folder / "record.json").write_text(json.dumps(found, indent=1) + "\n")


if __name__ == "__main__":
    record(Path(sys.argv[1]).resolve())
