"""Workloads of the shapes in workloads.cpp, as files that other programs can read."""

import math
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import h5py
import numpy as np
from astropy.io import fits
from casacore import tables
from files import run
from ms import add_tiled

LIGHT_SPEED = 299792458.0
ARCSECOND = math.radians(1 / 3600)
RA = 1.0
REFERENCE_FREQUENCY = 1.34e9
MEMO_FIELD = math.radians(0.5)
# A Measurement Set's codes.
XX, XY, YX, YY = range(9, 13)


@dataclass
class Track:
    array: str
    degrees_north: float
    hours: float
    times: int
    rows: int
    frequencies: np.ndarray


MEMO = Track("y27", 45, 6, 29, 10_000, np.linspace(1e9, 2e9, 512))
HI = Track("dishes64", -35, 8, 10, 20_160, 1.26e9 + 209e3 * np.arange(768))


@dataclass
class Observation:
    dec: float
    frequencies: np.ndarray
    positions: np.ndarray
    interval: float
    # Each with a value for every row, by its name in a Measurement Set.
    columns: dict[str, np.ndarray]

    @property
    def uvw(self) -> np.ndarray:
        return self.columns["UVW"]

    def first(self, rows: int) -> Self:
        return replace(self, columns={name: it[:rows] for name, it in self.columns.items()})


def observe(track: Track, program: Path, folder: Path) -> Observation:
    path = folder / "track.h5"
    interval = track.hours * 3600 / track.times
    where = f"--array {track.array} --centre {math.degrees(RA)},{track.degrees_north}"
    when = f"--hours {track.hours} --interval {interval} --channels 1"
    run([program, "simulate", "-o", path, "--force", *where.split(), *when.split()])
    with h5py.File(path) as file:
        header = file["Header"]
        step = np.unique(header["time_array"], return_inverse=True)[1]
        columns = {
            "UVW": header["uvw_array"][()],
            "ANTENNA1": header["ant_1_array"][()].astype("i4"),
            "ANTENNA2": header["ant_2_array"][()].astype("i4"),
            "TIME": 60311 * 86400 + interval * step,
        }
        # Only differences matter here, but readers want a place on the Earth.
        positions = header["antenna_positions"][()] + [6378137, 0, 0]
    dec = math.radians(track.degrees_north)
    return Observation(dec, track.frequencies, positions, interval, columns).first(track.rows)


def write_ms(path: Path, observation: Observation, products: list[int]) -> Path:
    rows, channels = len(observation.uvw), len(observation.frequencies)
    with tables.default_ms(str(path)) as table:
        table.removecols("FLAG")
        table.addrows(rows)
        for column, values in observation.columns.items():
            table.putcol(column, values)
        table.putcol("TIME_CENTROID", observation.columns["TIME"])
        for column in ("INTERVAL", "EXPOSURE"):
            table.putcol(column, np.full(rows, observation.interval))
        for column in ("WEIGHT", "SIGMA"):
            table.putcol(column, np.ones((rows, len(products)), "f4"))
        for column, kind, dtype in (("DATA", "complex", "c8"), ("FLAG", "boolean", "?")):
            add_tiled(table, column, kind, (len(products), channels, 64))
            table.putcol(column, np.zeros((rows, channels, len(products)), dtype))

    antennas = len(observation.positions)
    widths = np.gradient(observation.frequencies)[None]
    centre = np.array([[[RA, observation.dec]]])
    subtables: dict[str, dict[str, object]] = {
        "ANTENNA": {
            "NAME": [f"A{index}" for index in range(antennas)],
            "POSITION": observation.positions,
        },
        "DATA_DESCRIPTION": {"SPECTRAL_WINDOW_ID": [0]},
        "FIELD": dict.fromkeys(["PHASE_DIR", "DELAY_DIR", "REFERENCE_DIR"], centre),
        "OBSERVATION": {"TELESCOPE_NAME": ["simulated"]},
        "POLARIZATION": {"CORR_TYPE": np.array([products], "i4"), "NUM_CORR": [len(products)]},
        "SPECTRAL_WINDOW": {
            "CHAN_FREQ": observation.frequencies[None],
            "NUM_CHAN": [channels],
            "REF_FREQUENCY": [observation.frequencies.mean()],
            "MEAS_FREQ_REF": [5],
            **dict.fromkeys(["CHAN_WIDTH", "EFFECTIVE_BW", "RESOLUTION"], widths),
        },
    }
    for name, columns in subtables.items():
        with tables.table(str(path / name), readonly=False, ack=False) as table:
            table.addrows(antennas if name == "ANTENNA" else 1)
            for column, value in columns.items():
                table.putcol(column, value)
    return path


@dataclass
class Sky:
    flux: np.ndarray
    l: np.ndarray
    m: np.ndarray
    # A round Gaussian's FWHM, and [order][component] terms of an ordinary polynomial.
    width: np.ndarray = field(default_factory=lambda: np.zeros(1))
    terms: np.ndarray = field(default_factory=lambda: np.zeros((0, 1)))
    # The same sky as [north][west] pixels, if it lies on the memo's grid.
    image: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))

    def exact_sum(self, uvw: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
        """One visibility for each pair of a uvw and a frequency, term by term in double."""
        radius2 = self.l**2 + self.m**2
        direction = np.stack([self.l, self.m, -radius2 / (1 + np.sqrt(1 - radius2))])
        taper = np.pi**2 / (4 * np.log(2)) * self.width**2
        sums = []
        for metres, frequency in zip(uvw, frequencies, strict=True):
            waves = metres * frequency / LIGHT_SPEED
            powers = (frequency / REFERENCE_FREQUENCY - 1) ** np.arange(1, len(self.terms) + 1)
            flux = (self.flux + powers @ self.terms) * np.exp(-taper * (waves[:2] @ waves[:2]))
            sums.append(flux @ np.exp(2j * np.pi * (waves @ direction)))
        return np.array(sums)


def draw_fluxes(rng: np.random.Generator, count: int) -> np.ndarray:
    """Euclidean source counts, from 1 mJy to 1 Jy."""
    return np.asarray(1e-3 * (1 - rng.random(count) * (1 - 1e3**-1.5)) ** (-1 / 1.5))


def memo_sky(count: int, side: int) -> Sky:
    rng = np.random.default_rng(count)
    image = np.zeros((side, side), "f4")
    image.flat[rng.choice(side**2, count, replace=False, shuffle=False)] = draw_fluxes(rng, count)
    if count == side**2:
        image *= rng.choice(np.array([1, -1], "f4"), image.shape)  # Like cleaned noise.
    north, west = image.nonzero()
    cell = MEMO_FIELD / side
    flux = image[north, west].astype(float)
    return Sky(flux, (side // 2 - west) * cell, (north - side // 2) * cell, image=image)


def hi_sky(count: int) -> Sky:
    rng = np.random.default_rng(count)
    sources = np.radians(rng.uniform(-0.75, 0.75, (count // 20 + 1, 2)))
    l, m = rng.normal(rng.choice(sources, count), 10 * ARCSECOND).T
    flux = draw_fluxes(rng, count) * rng.choice([1, -1], count, p=[0.85, 0.15])
    width = rng.choice([0] * 16 + [10, 20, 40, 80], count) * ARCSECOND
    return Sky(flux, l, m, width, flux * rng.normal([-0.7, 0, 0], [1, 3, 10], (count, 3)).T)


def write_table(path: Path, sky: Sky) -> Path:
    columns = np.column_stack([sky.flux, np.degrees(sky.l), np.degrees(sky.m)])
    np.savetxt(path, columns, header="flux deltax deltay", comments="")
    return path


def write_image(path: Path, sky: Sky, observation: Observation) -> Path:
    side = len(sky.image)
    cell = math.degrees(MEMO_FIELD / side)
    band = observation.frequencies
    axes = [
        ("RA---SIN", math.degrees(RA), side // 2 + 1, -cell),
        ("DEC--SIN", math.degrees(observation.dec), side // 2 + 1, cell),
        ("FREQ", band.mean(), 1, np.ptp(band)),
        ("STOKES", 1, 1, 1),
    ]
    header = fits.Header({"BUNIT": "JY/PIXEL", "EQUINOX": 2000.0})
    for number, axis in enumerate(axes, 1):
        for key, value in zip(["CTYPE", "CRVAL", "CRPIX", "CDELT"], axis, strict=True):
            header[f"{key}{number}"] = value
    fits.writeto(path, sky.image[None, None], header, overwrite=True)
    return path


def sexagesimal(value: float, separator: str) -> str:
    minutes, seconds = divmod(abs(value) * 3600, 60)
    parts = [f"{minutes // 60:02.0f}", f"{minutes % 60:02.0f}", f"{seconds:013.10f}"]
    return ("-" if value < 0 else "") + separator.join(parts)


def write_list(path: Path, sky: Sky, observation: Observation) -> Path:
    """As WSClean writes one, but with more digits."""
    n = np.sqrt(1 - sky.l**2 - sky.m**2)
    cos, sin = math.cos(observation.dec), math.sin(observation.dec)
    meridian = n * cos - sky.m * sin
    hours = np.degrees(RA + np.arctan2(sky.l, meridian)) / 15
    degrees = np.degrees(np.arctan2(sky.m * cos + n * sin, np.hypot(sky.l, meridian)))
    lines = [
        "Format = Name, Type, Ra, Dec, I, SpectralIndex, LogarithmicSI, "
        f"ReferenceFrequency='{REFERENCE_FREQUENCY}', MajorAxis, MinorAxis, Orientation"
    ]
    for index, width in enumerate(sky.width / ARCSECOND):
        kind, shape = ("GAUSSIAN", f"{width},{width},0") if width else ("POINT", ",,")
        place = f"{sexagesimal(hours[index], ':')},{sexagesimal(degrees[index], '.')}"
        spectrum = f"{sky.flux[index]},[{','.join(map(str, sky.terms[:, index]))}],false,"
        lines.append(f"c{index},{kind},{place},{spectrum},{shape}")
    path.write_text("\n".join(lines) + "\n")
    return path
