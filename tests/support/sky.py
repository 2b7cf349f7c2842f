"""Seeded skies with a few bright sources among very many faint ones, and their sums by NumPy."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from uvh5 import C

ARCSECOND = np.radians(1 / 3600)
EARTH_RATE = 7.2921150e-5
REFERENCE_FREQUENCY = 1.2e9
# Of I, Q, U and V, for a Measurement Set's RR, RL, LR, LL, XX, XY, YX and YY.
WEIGHTS = {
    **{5: (1, 0, 0, 1), 6: (0, 1, 1j, 0), 7: (0, 1, -1j, 0), 8: (1, 0, 0, -1)},
    **{9: (1, 1, 0, 0), 10: (0, 0, 1, 1j), 11: (0, 0, 1, -1j), 12: (1, -1, 0, 0)},
}


def axes_at(ra, dec):
    """East, north and outward, as (..., axis, xyz)."""
    east = np.stack([-np.sin(ra), np.cos(ra), 0 * ra], -1)
    out = np.stack([np.cos(dec) * np.cos(ra), np.cos(dec) * np.sin(ra), np.sin(dec)], -1)
    return np.stack([east, np.cross(out, east), out], -2)


@dataclass
class Sky:
    """Angles are in radians. A source with no major axis is a point."""

    ra: np.ndarray
    dec: np.ndarray
    stokes: np.ndarray  # (source, 4)
    index: np.ndarray
    ellipse: np.ndarray  # Major axis, minor axis and angle, as (3, source).
    absolute: np.ndarray

    @classmethod
    def about(cls, centre, radius, rng, polarised=True, shapes=(), count=16):
        """With `shapes`, every fourth is a Gaussian. They say in turn whether it is absolute."""
        offsets = np.c_[rng.normal(0, radius / 2, (count, 2)), np.ones(count)]
        x, y, z = (offsets @ axes_at(*np.array(centre))).T
        stokes = rng.normal([1, 0, 0, 0], 0.3, (count, 4)) * [1, *[polarised] * 3]
        major = (np.arange(count) % 4 == 0) * rng.uniform(10, 30, count) * ARCSECOND * bool(shapes)
        ellipse = np.array([major, major * rng.uniform(0.2, 0.6, count), rng.uniform(0, 3, count)])
        absolute = np.resize(np.repeat(shapes or [False], 4), count)
        ra, dec = np.arctan2(y, x) % (2 * np.pi), np.arctan2(z, np.hypot(x, y))
        return cls(ra, dec, stokes, rng.normal(-0.7, 0.3, count), ellipse, absolute)

    def write(self, faint=2000):
        """The faint sources make the model large enough to plan for, and add nothing to the sum."""
        lines = [
            "format = Name, Type, Ra, Dec, I, Q, U, V, SpectralIndex, "
            f"ReferenceFrequency='{REFERENCE_FREQUENCY}', "
            "MajorAxis, MinorAxis, Orientation, OrientationIsAbsolute"
        ]
        for k, (major, minor, angle) in enumerate(self.ellipse.T):
            numbers = ", ".join(map(str, [self.ra[k], self.dec[k], *self.stokes[k]]))
            line = f"s{k}, {'GAUSSIAN' if major else 'POINT'}, {numbers}, [{self.index[k]}]"
            if major:
                line += f", , {major / ARCSECOND}, {minor / ARCSECOND}, {np.degrees(angle)}"
                line += ", true" if self.absolute[k] else ", false"
            lines.append(line)
        places = np.arange(faint) % len(self.ra)
        lines += [
            f"f{k}, POINT, {self.ra[it]}, {self.dec[it]}, 1e-18" for k, it in enumerate(places)
        ]
        Path("sky.skymodel").write_text("\n".join(lines) + "\n")
        return "sky.skymodel"

    def spectra(self, frequencies):
        """As (channel, source)."""
        return (np.asarray(frequencies)[:, None] / REFERENCE_FREQUENCY) ** self.index

    def terms(self, uvw, frequencies, centres, interval=0, width=0):
        """For 1 Jy each, as (row, channel, source). `centres` has a direction for each row."""
        frames = axes_at(*np.transpose(centres))
        own = axes_at(self.ra, self.dec)
        east, north, out = np.einsum("rax,sbx->bras", frames, own)
        offsets = out - np.c_[[0, 0, 1]]
        along = lambda vectors, rows=uvw: np.einsum("ra,ras->rs", rows, vectors)[:, None]  # noqa: E731
        per_metre = np.asarray(frequencies)[:, None] / C

        u = np.where(self.absolute, along(east), uvw[:, :1, None])
        v = np.where(self.absolute, along(north), uvw[:, 1:2, None])
        major, minor, angle = self.ellipse
        sine, cosine = np.sin(angle), np.cos(angle)
        x = np.pi * np.hypot(major * (u * sine + v * cosine), minor * (u * cosine - v * sine))
        envelope = np.exp(-((x * per_metre) ** 2) / (4 * np.log(2)))

        turning = np.cross(uvw, -frames[:, :, 2]) * np.reshape(interval, (-1, 1)) * EARTH_RATE
        smearing = np.sinc(along(offsets, turning) * per_metre) * np.sinc(
            along(offsets) * width / C
        )
        phasors = np.exp(2j * np.pi * along(offsets) * per_metre)
        return phasors * envelope * smearing * self.spectra(frequencies)

    def planes(self, *arguments, **options):
        """As (row, channel, Stokes parameter)."""
        return self.terms(*arguments, **options) @ self.stokes


def correlated(planes, products):
    return planes @ np.transpose([WEIGHTS[it] for it in products])
