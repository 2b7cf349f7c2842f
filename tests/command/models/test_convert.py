"""What convert writes, as Python reads it."""

import csv
import re
from pathlib import Path

import numpy as np
import pytest
from astropy.io import fits
from fits import write_image
from uvh5 import C, assert_close, centre, model_of, random_uvw, read, write, write_model

TABLE = """\
name flux ra dec major[arcsec] minor[arcsec] posangle spectral_index ref_freq
a 1.5 23:59:59.999 -00:30:00 0 0 0 0 1e9
b -0.25 01:37:41.299 +33:09:35.132 20 10 30 -0.7 1.4e9
"""


def convert(skymodel, text, output, *words, name="in.cc"):
    Path(name).write_text(text)
    skymodel("convert", name, "-o", output, *words)
    return read_list(output) if output.endswith(".txt") else read_table(output)


def read_table(name):
    with open(name) as file:
        return list(csv.DictReader(file))


def read_list(name):
    first, *lines = Path(name).read_text().splitlines()
    columns = [part.split("=")[0] for part in first.removeprefix("Format = ").split(", ")]
    cell = re.compile(r""",(?:"([^"]*)"|'([^']*)'|(\[[^]]*]|[^,]*))""")
    rows = [["".join(found) for found in cell.findall("," + line)] for line in lines]
    return [dict(zip(columns, row, strict=bool(row[0]))) for row in rows]


def degrees(text):
    whole, minutes, seconds = map(np.longdouble, re.split("[:.]", text.lstrip("+-"), maxsplit=2))
    sign = -1 if text.startswith("-") else 1
    return sign * (whole + minutes / 60 + seconds / 3600) * (15 if ":" in text else 1)


def test_a_plain_list_has_the_columns_and_spellings_that_wsclean_reads(skymodel):
    point, gaussian = convert(skymodel, TABLE, "out.txt")
    assert " ".join(point) == (
        "Name Type Ra Dec I SpectralIndex LogarithmicSI ReferenceFrequency MajorAxis MinorAxis "
        "Orientation"
    )
    assert ",".join(point.values()) == "a,POINT,23:59:59.999,-00.30.00.0,1.5,[],false,1400000000,,,"
    assert list(gaussian.values()) == [
        *("b", "GAUSSIAN", "01:37:41.299", "+33.09.35.132", "-0.25"),
        *("[-0.7]", "true", "1400000000", "20", "10", "30.0"),
    ]


def test_a_table_is_in_its_default_units(skymodel):
    text = """format = Name, Type, Ra, Dec, I, Q, U, V, SpectralIndex, ReferenceFrequency, \
MajorAxis, MinorAxis, Orientation
g, GAUSSIAN, 01:00:00, -00.30.00.0, 2, 0.3, -0.2, 0.1, [-0.7, 0], 150e6, 36, 18, 120
p, POINT, 30deg, 40deg, 1, , , , [], , , ,"""
    gaussian, point = convert(skymodel, text, "out.cc", name="in.txt")
    assert [gaussian.pop("name"), point.pop("name"), point.pop("ref_freq")] == ["g", "p", ""]
    assert " ".join(gaussian) == "flux ra dec q u v major minor posangle spectral_index ref_freq"
    want = [2, 15, -0.5, 0.3, -0.2, 0.1, 0.01, 0.005, 120, -0.7, 150e6]
    assert list(map(float, gaussian.values())) == pytest.approx(want, rel=1e-15)
    assert list(map(float, point.values())) == [1, 30, 40, *[0] * 7]


def test_a_list_keeps_everything_that_a_list_can_say(skymodel):
    text = """format = Name, Patch, Type, Ra, Dec, I, Q, U, V, SpectralIndex, LogarithmicSI, \
ReferenceFrequency='1e9', RotationMeasure, MajorAxis, MinorAxis, Orientation, OrientationIsAbsolute
curved, A, POINT, 1.001rad, 0.5rad, 2, 0.1, 0.2, 0.3, [-0.7, -0.2, 0.05], true
turned, A, POINT, 1rad, 0.501rad, -2, 0.3, 0.4, 0.1, [-1, 0.5], false, , 10
oval, , GAUSSIAN, 1.1rad, 0.6rad, 1, , , , , , , , 20, 10, 1e-7, true"""
    patch, curved, turned, oval = convert(skymodel, text, "out.txt", name="in.txt")
    assert patch == {"Name": "", "Type": "", "Patch": "A"}
    assert [row["Patch"] for row in (curved, turned, oval)] == ["A", "A", ""]
    spectra = [[row["SpectralIndex"], row["LogarithmicSI"]] for row in (curved, turned)]
    assert spectra == [["[-0.7,-0.2,0.05]", "true"], ["[-1,0.5]", "false"]]
    assert [curved[key] for key in "QUV"] == ["0.1", "0.2", "0.3"]
    assert [turned[key] for key in "QUV"] == ["", "", "0.1"]
    angle = float(turned["PolarizationAngle"]) + float(turned["RotationMeasure"]) * (C / 1e9) ** 2
    assert -2 * float(turned["PolarizedFraction"]) * np.exp(2j * angle) == pytest.approx(0.3 + 0.4j)
    assert [float(oval["Orientation"]), oval["OrientationIsAbsolute"]] == [1e-7, "true"]

    vis = write(data=np.zeros((40, 6, 4), "c16"))
    for model in ("in", "out"):
        skymodel("predict", vis, f"{model}.txt", "-o", f"{model}.h5", "--accuracy", 1e-11)
    assert_close(read("out.h5"), read("in.h5"), 1e-9)


def test_natural_logarithms_become_those_of_base_ten(skymodel, real):
    model = real / "models/cc_obit_3c123_L.fits.gz"
    skymodel("convert", model, "-o", "out.txt")
    index, curvature = fits.getdata(model, "AIPS CC")["PARMS"][0, 4:6]
    terms = read_list("out.txt")[0]["SpectralIndex"].strip("[]").split(",")
    assert curvature != 0
    assert list(map(float, terms[:2])) == pytest.approx([index, curvature * np.log(10)])


@pytest.mark.parametrize("output", ["out.cc", "out.txt"])
@pytest.mark.parametrize(("ra", "dec"), [(187.7059307584, 12.3911232935), (0, 0), (300, -89.9)])
def test_a_vlbi_model_survives_to_the_last_bits(skymodel, output, ra, dec):
    sources = [(1, 0, 0), (0.5, -1.234567e-7, 7.654321e-8), (0.25, 0.3, -0.2)]
    skymodel("convert", write_model(sources=sources), "-o", output, "--centre", f"{ra},{dec}")
    if output == "out.cc":
        written = [np.longdouble([row["ra"], row["dec"]]) for row in read_table(output)]
    else:
        written = [[degrees(row["Ra"]), degrees(row["Dec"])] for row in read_list(output)]
    (a, d), (a0, d0) = np.radians(written).T, np.radians([ra, dec])
    l = np.cos(d) * np.sin(a - a0)
    m = np.sin(d) * np.cos(d0) - np.cos(d) * np.sin(d0) * np.cos(a - a0)
    assert_close(np.transpose([l, m]), np.radians(sources)[:, 1:], 2e-15)

    # Baselines of 10,000 km, where 1e-15 rad is a phase of 3e-7.
    uvw = 5e3 * random_uvw(40)
    field = centre(0, "target", a0, d0)
    vis = write(data=np.zeros((40, 6, 1), "c16"), uvw_array=uvw, **field)
    skymodel("predict", vis, output, "--accuracy", 1e-9)
    assert_close(read("vis.model.h5"), model_of(uvw, sources=sources), 5e-7)


def test_the_centre_is_checked_against_the_one_that_a_model_states(skymodel):
    Path("a.mod").write_text("! Center RA: 04 00 00.0,  Dec: +38 00 00.0 (1950.0)\n1 0 0\n")
    words = ["convert", "a.mod", "-o", "out.txt", "--force", "--centre"]
    assert "RA,DEC,B1950" in skymodel.refusal(*words, "60,38")
    assert "2 degrees from --centre" in skymodel(*words, "60,40,B1950")["warnings"][0]
    assert not skymodel(*words, "60,38,b1950")["warnings"]
    assert read_list("out.txt")[0]["RefType"] == "B1950"


def test_offsets_stay_offsets_in_a_table(skymodel):
    (row,) = convert(skymodel, "0.1 1.234567e-7 -0.3\n", "out.cc")
    assert row == {"flux": "0.1", "deltax": "1.234567e-07", "deltay": "-0.3"}


def test_names_stay_text(skymodel):
    names = ["flux ra dec", "a,b", 'say "x"', "it's", "#1", "x # y", "=1+1", "[a", "format = b"]
    names += ["é", "", "twin", "twin"]
    with open("in.cc", "w") as file:
        file.write("flux,ra,dec,name\n")
        csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows([1, 2, 3, name] for name in names)

    skymodel("convert", "in.cc", "-o", "out.cc")
    assert [row["name"] for row in read_table("out.cc")] == [*names[:6], " =1+1", *names[7:]]
    assert "comma" in skymodel("convert", "out.cc", "-o", "out.txt")["warnings"][0]
    names[10] = "component_11"
    assert [row["Name"] for row in read_list("out.txt")] == names
    skymodel("convert", "out.txt", "-o", "back.cc")
    assert [row["name"].strip() for row in read_table("back.cc")] == names


def listed(columns, cells):
    return (
        f"format = Name, Ra, Dec, I, ReferenceFrequency, {columns}\ns1, 1, 0.5, 1, 1e9, {cells}\n"
    )


@pytest.mark.parametrize(
    ("text", "output", "words"),
    [
        (listed("SpectralIndex", "[-1, 0.1]"), "out.cc", '"s1": a text table cannot hold a curved'),
        (listed("SpectralIndex, LogarithmicSI", "[1], false"), "out.cc", "polynomial"),
        (listed("Q, RotationMeasure", "0.1, 5"), "out.cc", "rotation measure"),
        (
            listed("Type, OrientationIsAbsolute", "GAUSSIAN, true"),
            "out.cc",
            "OrientationIsAbsolute",
        ),
        (listed("RefType", "B1950"), "out.cc", "B1950"),
        (listed("Patch", "A"), "out.cc", "--drop-patches"),
        (listed("Q, RotationMeasure", "0.1, 5").replace("1, 1e9", "0, 1e9"), "out.txt", "I is 0"),
        (listed("Q, RotationMeasure", "2, 5"), "out.txt", "exceed I"),
        ('flux ra dec name\n1 2 3 "it\'s ""x"""\n', "out.txt", "both kinds of quote"),
        ("flux deltax deltay\n1 0 0\n", "out.txt", "--centre"),
        ("! Flux (Jy) Radius (mas)\n1 0 0 1 1 0 2\n", "out.cc", "a disk"),
        ("! Flux (Jy) Radius (mas)\n1 0 0 1 1 0 4\n", "out.cc", "a ring"),
    ],
)
def test_what_the_target_cannot_hold_is_refused_by_name(skymodel, text, output, words):
    Path("in").write_text(text)
    assert words in skymodel.refusal("convert", "in", "-o", output)


def test_images(skymodel):
    pixels = np.zeros((2, 2, 4, 4))  # Stokes, frequency, y, x
    pixels[0, :, 1, 2] = [3, 1]
    words = ["convert", write_image("sky.fits", pixels), "-o", "out.txt"]
    assert "--image-steps" in skymodel.refusal(*words, "--image-steps")
    skymodel(*words)
    (row,) = read_list("out.txt")
    x = np.array([1.25e9, 1.35e9]) / float(row["ReferenceFrequency"])
    assert row["LogarithmicSI"] == "false"
    assert float(row["I"]) + float(row["SpectralIndex"][1:-1]) * (x - 1) == pytest.approx([3, 1])
    pixels[1, :, 1, 2] = [1, 2]
    write_image("sky.fits", pixels)
    assert "a spectrum of Q, U or V" in skymodel.refusal(*words, "--force")


def test_the_output_replaces_nothing_unasked(skymodel):
    Path("in.cc").write_text(TABLE)
    Path("link.cc").symlink_to("in.cc")
    Path("out.cc").write_text("precious")
    words = ["convert", "in.cc", "-o"]
    assert "--force" in skymodel.refusal(*words, "out.cc")
    assert "overwrite the input" in skymodel.refusal(*words, "link.cc", "--force")
    assert "--output-format" in skymodel.refusal(*words, "out.png", status=2)
    assert "--centre" in skymodel.refusal("convert", write_model(), *words[1:], "out.cc", "--force")

    summary = skymodel(*words, "out.cc", "--force", "--output-format", "list", "--brightest", 1)
    keys = ["output", "format", "components", "flux", "components_left_out", "flux_left_out"]
    assert [summary[key] for key in keys] == ["out.cc", "list", 1, 1.5, 1, -0.25]
    assert [row["Name"] for row in read_list("out.cc")] == ["a"]
