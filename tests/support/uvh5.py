"""UVH5 files written by h5py, and their visibilities worked out by NumPy."""

from pathlib import Path

import h5py
import numpy as np

C = 299792458.0
FREQUENCIES = np.linspace(1.0e9, 1.5e9, 6)
# Flux, and offsets in degrees.
SOURCES = [(2.0, 0.01, -0.02), (0.5, -0.3, 0.1)]
OLD_PHASING = {"phase_type": "phased", "phase_center_ra": 1.0, "phase_center_dec": 0.5}


def write_model(name="model.cc", sources=SOURCES):
    Path(name).write_text("".join(" ".join(map(repr, row)) + "\n" for row in sources))
    return name


def random_uvw(rows):
    return np.random.default_rng(1).uniform(-2e3, 2e3, (rows, 3))


def model_of(uvw, frequencies=FREQUENCIES, sources=SOURCES):
    """Stokes I, as (row, channel, 1)."""
    flux, l, m = np.transpose(sources)
    l, m = np.radians([l, m])
    path = uvw @ [l, m, -(l * l + m * m) / (1 + np.sqrt(1 - l * l - m * m))]
    return (np.exp(2j * np.pi * path[:, None, :] * frequencies[:, None] / C) @ flux)[..., None]


def noise(shape, dtype="c8"):
    return (np.random.default_rng(2).normal(size=(*shape, 2)) @ [1, 1j]).astype(dtype)


def centre(number, name, ra=1.0, dec=0.5, **more):
    values = {"name": name, "type": "sidereal", "frame": "icrs", "lon": ra, "lat": dec} | more
    return {f"phase_center_catalog/{number}/cat_{key}": value for key, value in values.items()}


def timed():
    """Header entries for three windows, ten times on 2 January 2024, and ten autocorrelations."""
    return {
        "Nspws": 3,
        "flex_spw_id_array": [7, 7, -2, 3, 3, 7],
        "channel_width": 1e6,
        "time_array": 2460311.5 + np.arange(40) % 10 / 1440,
        "integration_time": np.full(40, 60.0),
        "ant_2_array": np.arange(40) % 4,
    }


def write(name="vis.h5", data=None, *, flags=None, weights=None, storage=None, **header):
    """`header` adds to or replaces the Header's datasets, and None removes one."""
    data = noise((40, 6, 2)) if data is None else data
    rows, channels, products = data.shape[0], *data.shape[-2:]
    defaults = {
        "Nblts": rows,
        "Nfreqs": channels,
        "Npols": products,
        "Nspws": 1,
        "history": "Observed.",
        "vis_units": "Jy",
        "uvw_array": random_uvw(rows),
        "ant_1_array": np.zeros(rows, int),
        "ant_2_array": np.ones(rows, int),
        "freq_array": np.linspace(1.0e9, 1.5e9, channels),
        "polarization_array": [-5, -6, -7, -8][:products],
    }
    if "phase_type" not in header:
        defaults["phase_center_id_array"] = np.zeros(rows, int)
        if not any(key.startswith("phase_center_catalog") for key in header):
            defaults |= centre(0, "target")
    with h5py.File(name, "w") as file:
        for key, value in (defaults | header).items():
            if value is not None:
                file[f"Header/{key}"] = np.bytes_(value) if isinstance(value, str) else value
        file.create_dataset("Data/visdata", data=data, **(storage or {}))
        flags = np.zeros(data.shape, bool) if flags is None else flags
        weights = np.ones(data.shape, "f4") if weights is None else weights
        file.create_dataset("Data/flags", data=flags, compression="lzf")
        file.create_dataset("Data/nsamples", data=weights, compression="lzf")
    return name


def read(name, dataset="Data/visdata"):
    with h5py.File(name) as file:
        return file[dataset][()]


def contents(name):
    """Everything in a file but the values of the visibilities and the history."""
    found = {}

    def note(path, item):
        found[path] = {key: repr(value) for key, value in item.attrs.items()}
        if isinstance(item, h5py.Dataset) and path != "Header/history":
            found[path, "storage"] = (item.shape, item.chunks, item.compression, item.shuffle)
            if path != "Data/visdata":
                value = item[()]
                plain = item.shape is not None and item.dtype.kind != "O"
                found[path, "value"] = (item.dtype, value.tobytes() if plain else repr(value))

    with h5py.File(name) as file:
        note("/", file)
        file.visititems(note)
    return found


def assert_close(got, want, accuracy=1e-5):
    assert got.shape == np.broadcast_shapes(got.shape, np.shape(want))
    assert np.abs(got - want).max() < accuracy
