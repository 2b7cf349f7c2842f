"""Measurement Sets, written and read by python-casacore."""

import re
import shutil
import tarfile
from pathlib import Path

import numpy as np
from casacore import tables
from uvh5 import FREQUENCIES, model_of, noise, random_uvw

RR, RL, LR, LL, XX, XY, YX, YY = range(5, 13)
# Frequencies and products, for each data description.
PLAIN = [(FREQUENCIES, [XX, YY])]
RAGGED = [
    ([1.0e9, 1.1e9], [XX, YY, XY, YX]),
    ([2.0e9, 1.6e9, 1.25e9], [LL, RR]),
    ([1.2e9, 1.3e9], [YX, XX, XY, YY]),
]
# 2023-02-25 00:00 UTC.
START = 60000 * 86400.0


def unpack(archive, name="real.ms"):
    """The one table in a tar file, under `name`."""
    with tarfile.open(archive) as tar:
        tar.extractall("unpacked")
    (folder,) = [it for it in Path("unpacked").iterdir() if it.is_dir()]
    folder.rename(name)
    return name


def table(name, *, write=False):
    return tables.table(str(name), readonly=not write, ack=False)


def cells(name, column):
    """Each row's value, or None where it has none."""
    with table(name) as it:
        if it.isscalarcol(column):
            return list(it.getcol(column))
        return [None if cell is False else cell[0] for cell in it.getvarcol(column).values()]


def read(name, column):
    """A column whose cells have one shape, as (row, channel, product)."""
    return np.array(cells(name, column))


def fill(target, rows, **columns):
    target.addrows(rows - target.nrows())
    for column, values in columns.items():
        if isinstance(values, np.ndarray):
            target.putcol(column, values)
            continue
        for row, value in enumerate(values):
            if value is not None:
                target.putcell(column, row, value)


def add_column(name, column, values, manager="TiledShapeStMan", spec=None, **description):
    """With no `manager`, the column shares the files of others, as python-casacore's default."""
    description = {"ndim": 2, "valuetype": "complex"} | description
    spec = spec or {"DEFAULTTILESHAPE": np.array([2, 2, 16], "i4")}
    with table(name, write=True) as it:
        storage = {"TYPE": manager, "NAME": column + "_files", "SPEC": spec} if manager else {}
        it.addcols(tables.makearrcoldesc(column, None, **description), storage)
        fill(it, it.nrows(), **{column: values})


def write(
    name="obs.ms", bands=PLAIN, fields=((1.0, 0.5),), rows=24, manager="TiledShapeStMan", **main
):
    """Bands alternate by row, and fields every six. `main` replaces the main table's columns."""
    band = main.setdefault("DATA_DESC_ID", np.arange(rows, dtype="i4") % len(bands))
    shapes = [(len(bands[it][0]), len(bands[it][1])) for it in band]
    values = noise((rows, max(a * b for a, b in shapes)))
    data = main.pop(
        "DATA", [it[: a * b].reshape(a, b) for it, (a, b) in zip(values, shapes, strict=True)]
    )
    defaults = {
        "FIELD_ID": np.arange(rows, dtype="i4") // 6 % len(fields),
        "ANTENNA2": np.ones(rows, "i4"),
        "TIME": START + 10.0 * np.arange(rows),
        "INTERVAL": np.full(rows, 10.0),
        "UVW": random_uvw(rows),
        "FLAG": [np.zeros(shape, bool) for shape in shapes],
        "WEIGHT": [np.ones(shape[1], "f4") for shape in shapes],
    }
    with tables.default_ms(name) as it:
        fill(it, rows, **defaults | main)
    if data is not None:
        add_column(name, "DATA", data, manager)

    count = len(bands)
    frequencies = [np.array(it) for it, _ in bands]
    subtables = {
        # Not in the order of the windows or of the products.
        "DATA_DESCRIPTION": {
            "SPECTRAL_WINDOW_ID": [count - 1 - it for it in range(count)],
            "POLARIZATION_ID": [(it + 1) % count for it in range(count)],
        },
        "SPECTRAL_WINDOW": {
            "CHAN_FREQ": frequencies[::-1],
            "CHAN_WIDTH": [np.full(len(it), -1e6) for it in frequencies[::-1]],
        },
        "POLARIZATION": {"CORR_TYPE": [np.array(bands[it - 1][1], "i4") for it in range(count)]},
        "FIELD": {
            "NAME": list("abcdef"[: len(fields)]),
            "PHASE_DIR": [np.array([it]) for it in fields],
        },
        "HISTORY": {"MESSAGE": ["Observed."], "APP_PARAMS": [["a", "b"]]},
    }
    for subtable, columns in subtables.items():
        with table(f"{name}/{subtable}", write=True) as it:
            fill(it, len(next(iter(columns.values()))), **columns)
    return name


def join(name, parts):
    """A multi-MS as CASA lays it out: the parts move into SUBMSS, and share most subtables."""
    # python-casacore only joins tables where they lie, so these names are as long as the last ones.
    outside = [Path(part).rename(f"__SUBMSS_{part}") for part in parts]
    with tables.table(list(map(str, outside)), ack=False) as whole:
        whole.rename(name)
    listing = Path(name, "table.dat")
    listing.write_bytes(listing.read_bytes().replace(b"./__SUBMSS_", b"././SUBMSS/"))
    Path(name, "SUBMSS").mkdir()
    inside = [old.rename(Path(name, "SUBMSS", it)) for old, it in zip(outside, parts, strict=True)]
    for part in inside[1:]:
        for subtable in [it for it in part.iterdir() if it.is_dir() and it.name != "HISTORY"]:
            shutil.rmtree(subtable)
            subtable.symlink_to(Path("..", parts[0], subtable.name))
    return inside


def setups(name):
    """Each row's frequencies and products."""
    frequencies = cells(f"{name}/SPECTRAL_WINDOW", "CHAN_FREQ")
    products = cells(f"{name}/POLARIZATION", "CORR_TYPE")
    window = cells(f"{name}/DATA_DESCRIPTION", "SPECTRAL_WINDOW_ID")
    kind = cells(f"{name}/DATA_DESCRIPTION", "POLARIZATION_ID")
    return [(frequencies[window[it]], products[kind[it]]) for it in cells(name, "DATA_DESC_ID")]


def model_cells(name, **sources):
    """An unpolarised model of offsets, summed by NumPy."""
    return [
        model_of(uvw[None], frequencies, **sources)[0] * np.isin(products, [RR, LL, XX, YY])
        for uvw, (frequencies, products) in zip(read(name, "UVW"), setups(name), strict=True)
    ]


def flat(values):
    return np.concatenate([it.ravel() for it in values])


def contents(name):
    """Every column's values and keywords."""
    with table(name) as it:
        # Taking the lock again makes casacore compare table.lock with table.dat.
        it.unlock()
        it.lock(write=False)
        return {
            column: (
                repr(it.getcolkeywords(column)),
                [np.asarray(value).tobytes() for value in it.getvarcol(column).values()],
            )
            for column in it.colnames()
        }


def files(name):
    return {str(it): it.is_file() and it.read_bytes() for it in Path(name).rglob("*")}


def rubbish(name):
    """Unfinished folders, and storage files that belong to no column, here and in HISTORY."""
    found = []
    for folder in (Path(name), Path(name, "HISTORY")):
        with table(folder) as it:
            used = {manager["SEQNR"] for manager in it.getdminfo().values()}
        for path in folder.iterdir():
            owner = re.match(r"table\.f(\d+)", path.name)
            if path.name.startswith(".skymodel") or (owner and int(owner[1]) not in used):
                found.append(str(path.relative_to(name)))
    return found
