"""H5parm files written by h5py, and what their gains do, worked out by NumPy."""

import h5py
import numpy as np


def write(name="gains.h5", sources=None, solset="sol000", **tables):
    """A name without its digits is the type. A table has `val`, axes in order, and any `weight`."""
    with h5py.File(name, "a") as file:
        if solset in file:
            del file[solset]
        group = file.create_group(solset)
        columns = [("name", "S128"), ("dir", "f8", 2)]
        group["source"] = np.array(list((sources or {}).items()), columns)
        for title, contents in tables.items():
            table = group.create_group(title)
            table.attrs["TITLE"] = np.bytes_(title.rstrip("0123456789"))
            for key, values in ({"weight": np.ones(np.shape(contents["val"]))} | contents).items():
                values = np.asarray(values)
                table[key] = values.astype("S") if values.dtype.kind == "U" else values
            axes = [key for key in contents if key not in ("val", "weight")]
            table["val"].attrs["AXES"] = np.bytes_(",".join(axes))
    return name


def table(low=-3, high=3, seed=0, **axes):
    """Of random values."""
    shape = [len(it) for it in axes.values()]
    return axes | {"val": np.random.default_rng(seed).uniform(low, high, shape)}


def corrupted(model, first, second):
    """The last axis of each is XX, XY, YX, YY."""
    p, m, q = (it.reshape(*it.shape[:-1], 2, 2) for it in (first, model, second))
    return (p @ m @ q.conj().swapaxes(-1, -2)).reshape(model.shape)


def distance(got, want):
    return np.linalg.norm(got.astype(complex) - want) / np.linalg.norm(want.astype(complex))
