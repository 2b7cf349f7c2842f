"""The page that `subtract --report` writes."""

import base64
import io
import os
import re
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from dirty import brightest_spot, colours_of, lightness_of
from uvh5 import assert_close, centre, model_of, noise, random_uvw, read, write, write_model


class Page(HTMLParser):
    def __init__(self, name):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(Path(name).read_text())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    def all(self, name):
        return [attributes for tag, attributes in self.tags if tag == name]


def test_it_is_self_contained_and_marks_the_sources_where_they_are(skymodel):
    sources = [(2, 0.01, 0), (1, -0.01, 0.01)]
    left = 0.01 * noise((400, 6, 1))
    write(data=left + model_of(random_uvw(400), sources=sources))
    summary = skymodel("subtract", "vis.h5", write_model(sources=sources), "--report", "r.html")
    assert summary["report"] == "r.html"
    assert_close(read("vis.residual.h5"), left)

    page = Page("r.html")
    assert "skymodel subtract vis.h5 model.cc --report r.html" in page.text
    for words in ("same colour scale", "data", "model", "residual", "channel"):
        assert words in page.text
    links = [it[key] for _, it in page.tags for key in ("href", "src") if key in it]
    assert all(it.startswith("data:image/png;base64,") for it in links)
    east, north_west = (np.array([it["cx"], it["cy"]], float) for it in page.all("circle")[:2])
    right, down = north_west - east
    assert right > 20
    assert down == pytest.approx(-right / 2, abs=0.2)

    before, after, marked, stretched = (
        io.BytesIO(base64.b64decode(it.split(",")[1])) for it in links[:4]
    )
    assert brightest_spot(lightness_of(before)) == pytest.approx(east, abs=4)
    assert np.ptp(lightness_of(after)[100:-100, 100:-200]) < 5
    # The marks cover no image.
    assert not colours_of(marked).any()
    figures = Path("r.html").read_text().split("<figure>")[1:5]
    assert [it.split("class='key'")[0].count("<circle") for it in figures] == [0, 0, 2, 0]
    assert re.findall(r">(\S+) Jy</text>", figures[2]) == ["2", "0.2", "0.02"]
    redness = colours_of(stretched) @ [1, 0, -1]
    assert redness.min() < -80
    assert redness.max() > 80


def test_the_circles_give_the_flux_that_was_subtracted_in_the_middle_of_the_band(skymodel):
    Path("sky.cc").write_text(
        "name flux deltax deltay spectral_index ref_freq\n"
        "steep 100 0.01 0 -2 125e6\nflat 3 0 0 0 1e9\nnothing 0 0 0.01 0 1e9\n"
    )
    skymodel("subtract", write(), "sky.cc", "--model-scale=0.5", "--report=r.html")
    titles = re.findall(r"<title>(\w+): (\S+) Jy", Path("r.html").read_text())
    assert titles == [("flat", "1.5"), ("steep", "0.5")]
    skymodel("subtract", "vis.h5", "sky.cc", "--model-scale=0", "--report=r.html", "--force")
    assert not Page("r.html").all("circle")


def test_a_model_that_reaches_the_horizon_still_gets_images(skymodel):
    write(uvw_array=30 * random_uvw(40))
    skymodel(
        "subtract", "vis.h5", write_model(sources=[(9, 57.29, 0), (1, 0, 0)]), "--report", "r.html"
    )
    page = Page("r.html")
    assert "After, on its own colour scale" in page.text
    assert "they leave out 1 of the circles" in page.text


def test_names_stay_text(skymodel):
    name = "<script>&amp;'\"</title>"
    Path("m.csv").write_text("name,flux,deltax[arcsec],deltay[arcsec]\n<script>&amp;,5,1,1\n")
    antennas = {"antenna_numbers": [0, 1], "antenna_names": np.array([b"<b>", b"<script>"])}
    write(
        "<b>.h5",
        vis_units="<b>",
        **antennas,
        phase_center_id_array=[0] * 39 + [1],
        **centre(0, name),
        **centre(1, "b"),
    )
    words = ["subtract", "<b>.h5", "m.csv", "--field=all", "--report", "r.html"]
    summary = skymodel(*words)
    page = Page("r.html")
    assert page.all("script") == page.all("b") == []
    for text in ("<b>.h5", "<script>&amp;: 5 Jy", "</title>", *summary["warnings"]):
        assert text in page.text


def test_data_that_have_no_image_still_get_a_page(skymodel):
    write(flags=np.ones((40, 6, 2), bool))
    skymodel("subtract", "vis.h5", write_model(), "--report", "r.html")
    assert "There are no images" in Page("r.html").text


def test_a_page_that_cannot_be_written_is_refused_before_the_work(skymodel):
    words = ["subtract", write(), write_model(), "--report"]
    Path("r.html").write_text("mine")
    assert "--force" in skymodel.refusal(*words, "r.html")
    assert "missing" in skymodel.refusal(*words, "missing/r.html")
    assert ".html" in skymodel.refusal(*words, "model.cc", "--force", status=2)
    assert sorted(os.listdir()) == ["model.cc", "r.html", "vis.h5"]
