"""Reads a report's plots back into numbers, by their axes and colour bars."""

import base64
import io
import re
from pathlib import Path

import numpy as np
from PIL import Image


def scale_through(ticks, logarithmic):
    """From places to values."""
    places, values = np.array(ticks, float).T
    line = np.polynomial.Polynomial.fit(places, np.log(values) if logarithmic else values, 1)
    return lambda at: np.exp(line(at)) if logarithmic else line(at)


class Plot:
    def __init__(self, title, page="r.html"):
        plots = [it.split("</svg>")[0] for it in Path(page).read_text().split("<svg xmlns")[1:]]
        (self.svg,) = [it for it in plots if f">{title}</text>" in it]

    def x(self, places):
        ticks = re.findall(r"x='([\d.]+)' y='\S+' text-anchor='middle'>([-\d.e+]+)<", self.svg)
        return scale_through(ticks, False)(places) if ticks else places

    def y(self, places, logarithmic=False):
        ticks = re.findall(r"y='([\d.]+)' text-anchor='end'>([-\d.e+]+)<", self.svg)
        return scale_through(ticks, logarithmic)(np.add(places, 4))

    def series(self, label, logarithmic=False):
        """x and y, of its line or else of its points."""
        paths = re.search(rf"<title>{label}</title><path d='(.*?)'.*?d='(.*?)'", self.svg)
        x, y = np.array(re.findall(r"([\d.]+) ([\d.]+)", paths[1] or paths[2]), float).T
        return self.x(x), self.y(y, logarithmic)

    def frame(self):
        """Left, right, top and bottom."""
        box = re.search(r"<image x='(.*?)' y='(.*?)' width='(.*?)' height='(.*?)'", self.svg)
        x, y, width, height = map(float, box.groups())
        return np.array([x, x + width, y, y + height])

    def cells(self):
        """[down, right], with NaN for white."""
        picture, bar = (
            np.asarray(Image.open(io.BytesIO(base64.b64decode(it))), float)
            for it in re.findall(r"base64,(.*?)'", self.svg)
        )
        ticks = re.findall(r"y='([\d.]+)' class='level'>(.*?)<", self.svg)
        places = np.interp(picture, bar[[-1, 0], 0], self.frame()[[3, 2]])
        return np.where(picture == 0, np.nan, scale_through(ticks, True)(places + 4))
