"""Selectors choose the components that they say, and their inverses all the others."""

import csv
import re
from pathlib import Path

import numpy as np
import pytest
from fits import CELL, DEC, RA, write_image
from uvh5 import SOURCES, assert_close, centre, model_of, random_uvw, read, write, write_model

LIST = """\
format = Name, Type, Patch, Ra, Dec, I
,, Cyg A
,, Cas A
core, POINT, Cyg A, 10deg, 20deg, 4
lobe1, POINT, Cyg A, 10.1deg, 20deg, -3
lobe2, POINT, Cas A, 11deg, 20deg, 2
"[HB89] 1", POINT, Cas A, 12deg, 20deg, 0.991
faint, POINT, , 13deg, 20deg, 0.009
"""
NAMES = ["core", "lobe1", "lobe2", "[HB89] 1", "faint"]


def write_text(name, text):
    Path(name).write_text(text)
    return name


def write_points(points, name="model.cc"):
    """Each is called by its number."""
    rows = [f"1,{ra},{dec},{number}\n" for number, (ra, dec) in enumerate(points)]
    return write_text(name, "flux,ra,dec,name\n" + "".join(rows))


def chosen(skymodel, *words):
    skymodel("convert", *words, "-o", "chosen.cc", "--force", "--drop-patches")
    with open("chosen.cc") as file:
        return [row["name"] for row in csv.DictReader(file)]


def inverse(option):
    return option.replace("--", "--exclude-")


@pytest.mark.parametrize(
    ("option", "values", "names"),
    [
        ("--name", ["lobe?"], ["lobe1", "lobe2"]),
        ("--name", ["*[2t]", "core"], ["core", "lobe2", "faint"]),
        ("--name", ["[HB89] 1"], ["[HB89] 1"]),
        ("--patch", ["Cyg*", "faint"], ["core", "lobe1", "faint"]),
        ("--cone", ["10,20,6arcmin", '00:52:00,+20:00:00,1"'], ["core", "lobe1", "faint"]),
        ("--min-flux", ["2"], ["core", "lobe1", "lobe2"]),
        ("--min-flux", ["992mJy"], ["core", "lobe1", "lobe2"]),
        ("--brightest", ["2"], ["core", "lobe1"]),
        ("--flux-fraction", ["0.7"], ["core", "lobe1"]),
        ("--flux-fraction", ["70.1%"], ["core", "lobe1", "lobe2"]),
    ],
)
def test_a_selector_and_its_inverse(skymodel, option, values, names):
    model = write_text("sky.txt", LIST)
    assert chosen(skymodel, model, *(f"{option}={value}" for value in values)) == names
    others = chosen(skymodel, model, *(f"{inverse(option)}={value}" for value in values))
    assert others == [name for name in NAMES if name not in names]


@pytest.mark.parametrize(
    ("words", "names"),
    [
        ("--name lobe* --patch Cas*", ["lobe2"]),
        ("--patch C* --exclude-name core --exclude-cone 11,20,0.1", ["lobe1", "[HB89] 1"]),
        ("--brightest 1 --patch Cas*", ["lobe2"]),
        ("--patch Cas* --exclude-flux-fraction 0.5", ["[HB89] 1"]),
        ("--brightest 3 --exclude-brightest 1", ["lobe1", "lobe2"]),
        ("--min-flux 9mJy --brightest 1e3 --flux-fraction 1", NAMES),
    ],
)
def test_kinds_intersect_and_ranking_comes_last(skymodel, words, names):
    assert chosen(skymodel, *words.split(), write_text("sky.txt", LIST)) == names


@pytest.mark.parametrize(("option", "value"), [("--brightest", 3), ("--flux-fraction", 0.3)])
def test_ties_fall_the_same_way_in_any_order(skymodel, option, value):
    rows = [f"0.1,{number % 2},0,{number}\n" for number in range(10)]
    for name, part in {"a.cc": rows[:4], "b.cc": rows[4:], "c.cc": rows[::-1]}.items():
        write_text(name, "flux,deltax,deltay,name\n" + "".join(part))
    first = chosen(skymodel, "a.cc", "b.cc", option, value)
    assert len(first) == 3
    for models in (["b.cc", "a.cc"], ["c.cc"]):
        assert sorted(first + chosen(skymodel, *models, inverse(option), value)) == [*"0123456789"]


@pytest.mark.parametrize(
    ("cone", "inside", "outside"),
    [
        ("00:02:00,0,2", [("-00:02:00", 0), ("23:58:00", 0)], [("23:53:59", 0), (180.5, 0)]),
        ("-00:02:00,-00:30:00,1'", [(359.5, -0.5)], [(359.5, 0.5), (0.5, -0.5)]),
        ("0,89,3deg", [(180, 88.01), (77, 90), (0, 86.01)], [(180, 87.99), (0, 85.99)]),
        ("30,-90,1", [(200, -89.01)], [(30, -88.99)]),
        ("0,0,120", [(119, 0), (0, 90)], [(121, 0), (180, 0)]),
        (
            "23:00:00,+60:00:00,10uas",
            [("23:00:00.00000133", 60), (345, "59:59:59.99999001")],
            [("23:00:00.00000134", 60), (345, "60:00:00.00001001")],
        ),
    ],
)
def test_cones_across_0h_over_the_pole_and_of_any_size(skymodel, cone, inside, outside):
    names = chosen(skymodel, write_points(inside + outside), "--cone", cone)
    assert names == [str(number) for number in range(len(inside))]


GRID = [(202.5 - 0.015 * x, 47.2 - 0.01 * y) for y in range(-3, 4) for x in range(-5, 6)]
# The answers of the astropy package regions 0.12, through an image in each region's own system.
# North is up and east is left.
PICTURES = """
...........  ...........  ..###......  ......##...  ...........
....##.....  ......####.  ...##......  ..#####....  ......###..
...####....  ....#####..  ...###.....  ..####.....  .....####..
...####....  ...#####...  ....##.....  ..####.....  ...####....
...####....  ..#####....  ....###....  ..#####....  ..####.....
...........  .####......  .....##....  ....#####..  .###.......
...........  ...........  .....###...  ...........  ..#........
"""
CIRCLE, ELLIPSE, BOX, POLYGON, GALACTIC = (
    {str(number) for number, mark in enumerate("".join(PICTURES.split()[k::5])) if mark == "#"}
    for k in range(5)
)
A_CIRCLE = "circle(13:30:02.0,+47:12:10,1.3')"
AN_ELLIPSE = 'ellipse(202.5,47.2,190",55",30)'
A_BOX = "box(202.51,47.203,0.09,0.025,115)"
SAVED = f"""\
# Region file format: DS9 version 4.1
global color=green dashlist=8 3 width=1 font="helvetica 10 normal roman" include=1 source=1
fk5
# composite(202.5,47.2,12) || composite=1
{A_BOX} || # color=#2EE6D6 text={{knot; include=0}} tag={{it's}}
-{A_CIRCLE} || # font="times; 10" background
{AN_ELLIPSE}
# text(202.5,47.2) text={{circle(202.5,47.2,1)}}
# circle(202.5, 47.2, 3600.0000") color=#2EE6D6
point(202.5,47.2) # point=circle
box point 202.5 47.2
text 202.5 47.2 {{a label; or two}}
line(202.5,47.2,202.6,47.3) # line=0 0
"""


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (f"fk5;{A_CIRCLE}", CIRCLE),
        (f"icrs\n{AN_ELLIPSE}\n", ELLIPSE),
        (f"fk5; {A_BOX};", BOX),
        (
            "fk5;polygon(202.56,47.225,202.45,47.233,202.505,47.204,202.44,47.175,202.55,47.182)",
            POLYGON,
        ),
        ('galactic;box(+104:47:50,+68:32:50,320",80",10)', GALACTIC),
        ("\ufeffJ2000\r\n+Circle 13h30m02s 47d12m10s 0.0216667d\r\n", CIRCLE),
        (SAVED, (BOX | ELLIPSE) - CIRCLE),
        (f"fk5;{A_CIRCLE} # include=0;{A_BOX}", BOX - CIRCLE),
        (f"global include=0\nfk5\n+{A_BOX}\n{A_CIRCLE}", BOX - CIRCLE),
        (
            f"global include = no\nfk5\n{A_BOX} # include=yes\n+{A_CIRCLE} # include=off",
            BOX - CIRCLE,
        ),
        (f"fk5\n{A_BOX} # do not include 0\n\u2212{A_CIRCLE}", BOX - CIRCLE),
        (f"global coordsys fk5\n{A_BOX}", BOX),
        (
            f'fk5;{A_CIRCLE};box(202.44,47.2,0",1);-circle(202.5,47.2,0);ellipse(202.44,47.2,1,0)',
            CIRCLE,
        ),
        (
            "fk5;polygon(202.56,47.225 202.45,47.233, 202.505 47.204,202.44,47.175 202.55 47.182)",
            POLYGON,
        ),
        ("fk5;circle(13:30:02.0 +47:12:10, 78\u2033)", CIRCLE),
        (f"fk5;-{A_BOX}", set(map(str, range(len(GRID)))) - BOX),
    ],
)
def test_regions(skymodel, text, names):
    model, region = write_points(GRID), write_text("sky.reg", text)
    assert set(chosen(skymodel, model, "--region", region)) == names
    assert len(names | set(chosen(skymodel, model, "--exclude-region", region))) == len(GRID)


@pytest.mark.parametrize(
    ("shape", "inside", "outside"),
    [
        ("polygon(359,-1,1,-1,1,1,359,1)", [(0, 0), (-0.9, 0.9)], [(180, 0), (1.1, 0)]),
        # A side passes the pole at atan(tan 10° cos 45°) = 7.107°.
        ("polygon(0,80,90,80,180,80,270,80)", [(45, 82.9), (0, 90)], [(45, 82.88)]),
        ("box(0,0,4,2)", [(358.1, 0), (0, 0.9)], [(357.9, 0), (0, 1.1)]),
    ],
)
def test_regions_across_0h_and_round_the_pole(skymodel, shape, inside, outside):
    region = write_text("sky.reg", f"fk5;{shape}")
    names = chosen(skymodel, write_points(inside + outside), "--region", region)
    assert names == ["0", "1"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "image\ncircle(100,100,20)",
            "line 2: the shape is in image coordinates, which are pixels",
        ),
        ("circle(10,20,1)", "no coordinate system"),
        ("ecliptic;circle(10,20,1)", "ecliptic"),
        ("fk4;circle(10,20,1)", "B1950"),
        ("fk5;circle(10,20,1);fk4;circle(10,20,1)", "mixed"),
        ("fk5;circle(10,20,5p)", '"5p" is in pixels'),
        ("fk5;circle(10,20,3", "unmatched bracket"),
        ("fk5;circle(10,20,-1)", "not a size"),
        ("wcs0;fk5;circle(0,0,1)", "wcs0 marks a template"),
        ("fk5\nglobal coordsys image\ncircle(10,20,1)", "pixels"),
        ("fk5;circle(10,20,1) # include=maybe", 'include is "maybe"'),
        ("fk5;circle(10,\u00a020,1)", "no-break space"),
        ("", "the file is empty"),
        ("fk5;circle(10,91,1)", "not a position"),
        ("fk5;polygon(1,1,2,2,3)", "has 5 numbers"),
        ("fk5;polygon(23 59 36,60 00 00,0 0 24,60 00 00,0 0 0,60 06 00)", "blanks and commas"),
        ("fk5;polygon(0,0,120,0,240,0)", "split it"),
        ("fk5;annulus(10,20,1,2)", "annulus"),
        ("fk5;ellipse(10,20,1,2,3,4,5)", "annulus"),
        ("fk5;circel(10,20,1)", '"circel"'),
        ("fk5;point(10,20)", "enclose nothing"),
        ("#CRTFv0 CASA Region Text Format version 0\ncircle [[1deg, 2deg], 1deg]", "CRTF"),
    ],
)
def test_regions_that_are_refused(skymodel, text, words):
    options = ["-o", "out.txt", "--region", write_text("sky.reg", text)]
    line = skymodel.refusal("convert", write_text("sky.txt", LIST), *options)
    assert words in line
    assert "sky.reg" in line


@pytest.mark.parametrize(
    "word",
    [
        "--cone=10,20",
        "--cone=centre,0",
        "--cone=10,91,1",
        "--cone=10,20,-1",
        "--cone=10,20,1pc",
        "--exclude-cone=10,20,1,galactic",
        "--min-flux=-1",
        "--min-flux=1MJy",
        "--brightest=0",
        "--brightest=1.5",
        "--flux-fraction=90",
        "--flux-fraction=nan",
    ],
)
def test_a_bad_value_is_found_before_any_file_is_read(skymodel, word):
    option, value = word.split("=")
    assert f'{option}: "{value}"' in skymodel.refusal("subtract", "no.h5", "no.cc", word, status=2)


def test_a_selector_that_matches_nothing(skymodel):
    words = ["convert", write_text("sky.txt", LIST), "-o", "out.txt", "--name", "Core"]
    assert 'leaves no component: --name "Core"' in skymodel.refusal(*words)
    assert skymodel(*words, "--name", "core")["warning_codes"] == ["no-match"]


@pytest.mark.parametrize(
    ("words", "offer"),
    [
        (["--name", "LOBE2"], 'the names are "lobe2", "core", "lobe1", "[HB89] 1", "faint")'),
        (["--patch", "Vir*"], 'the patches are "Cyg A", "Cas A", "faint")'),
        (["--cone", "12,20.25,0.1"], "0.25deg from its centre, at 00h48m00.000s +20d00m00.00s"),
        (["--cone", "centre,1mas", "--centre", "11,20.01"], "36arcsec from its centre"),
        (["--region", "sky.reg"], "2deg from the middle of a shape, at 00h44m"),
        (["--min-flux", 5], "the brightest has 4 Jy"),
    ],
)
def test_it_says_what_there_is(skymodel, words, offer):
    write_text("sky.reg", "fk5;circle(100,0,1);box(11,22,1,1)")
    assert offer in skymodel.refusal("info", write_text("sky.txt", LIST), *words)


def test_of_many_names_the_likely_one_is_listed(skymodel):
    model = write_text("a.cc", "name flux ra dec\n" + "".join(f"S{k} 1 0 0\n" for k in range(99)))
    line = skymodel.refusal("info", model, "--name", "s77")
    assert '"S77", "S0", ' in line
    assert '"S10" and more' in line
    assert "has no patches" in skymodel.refusal("info", write_model(), "--patch", "a")


@pytest.mark.parametrize("text", ["-circle(10,20,0.01) # include=1", "# -composite(0,0,0) ||"])
def test_a_region_that_ds9_may_read_otherwise_gets_a_warning(skymodel, text):
    region = write_text("sky.reg", f"fk5\n{text}\ncircle(11,20,0.01)")
    facts = skymodel("info", write_text("sky.txt", LIST), "--region", region)
    assert [facts["flux"], facts["warning_codes"]] == [2, ["odd-region"]]


def test_a_cone_about_the_phase_centre(skymodel):
    absolute = write_points([(RA, DEC + 0.1), (RA, DEC - 0.3)], "absolute.cc")
    words = [write_model(), absolute, "--cone", "centre,0.2"]
    assert skymodel("predict", write(), *words)["flux"] == 3
    assert skymodel("info", words[0], "--exclude-cone", "Center, 2arcmin")["flux"] == 0.5
    assert "--centre" in skymodel.refusal("info", *words[1:])


@pytest.mark.parametrize(("ra", "dec"), [(1.2345678912345, -0.0012345678912), (-1e-13, 1.5)])
def test_the_centre_that_info_prints_is_good_to_microarcseconds(skymodel, ra, dec):
    vis = write(**centre(0, "a", ra, dec))
    shown = re.search(r"(\d\dh\S+) (\S+) J2000", skymodel.run("info", vis).stdout)
    model = write_model(sources=[(3, 0, 0), (1, 0, 5 / 3.6e9)])
    assert skymodel("predict", vis, model, "--cone", f"{shown[1]},{shown[2]},2uas")["flux"] == 3


def test_a_cone_must_be_in_the_frame_of_the_model(skymodel):
    model = write_text("sky.txt", LIST.replace(", I\n", ", I, RefType='B1950'\n"))
    words = ["convert", model, "-o", "out.txt", "--cone"]
    assert "RA,DEC,RADIUS,B1950" in skymodel.refusal(*words, "10,20,0.5")
    assert skymodel(*words, "10,20,0.5,B1950")["components"] == 2


def test_offsets_are_chosen_about_the_phase_centre_and_the_rest_is_counted(skymodel):
    models = [write_model(f"{index}.cc", [source]) for index, source in enumerate(SOURCES)]
    words = [write(), *models, "--exclude-cone", f"{RA},{DEC},0.1"]
    summary = skymodel("predict", *words)
    assert_close(read("vis.model.h5"), model_of(random_uvw(40), sources=SOURCES[1:]))
    keys = ["components", "flux", "components_left_out", "flux_left_out"]
    assert [summary[key] for key in keys] == [1, 0.5, 1, 2]
    assert "left out     1 component, 2 Jy" in skymodel.run("subtract", *words).stdout


def test_offsets_need_one_centre(skymodel):
    fields = centre(0, "a") | centre(1, "b", ra=2.0)
    vis = write(phase_center_id_array=np.arange(40) % 2, **fields)
    words = [write_model(), "--cone", f"{RA},{DEC},0.1"]
    assert "single field" in skymodel.refusal("predict", vis, *words, "--field", "all")
    assert skymodel("predict", vis, *words, "--field", "a")["flux"] == 2
    assert "--centre" in skymodel.refusal("convert", *words, "-o", "out.cc")
    assert skymodel("convert", *words, "-o", "out.cc", "--centre", f"{RA},{DEC}")["flux"] == 2


@pytest.mark.parametrize("selector", ["--brightest=1", "--min-flux=2.5"])
def test_the_steps_and_stokes_planes_of_a_pixel_stay_together(skymodel, selector):
    pixels = np.zeros((2, 2, 4, 4))  # Stokes, frequency, y, x
    pixels[:, :, 1, 1] = [[5, 1], [0.5, 0.25]]
    pixels[0, :, 2, 2] = [2, 2]
    image = write_image("sky.fits", pixels, CRVAL3=1.3e9)
    summary = skymodel("predict", write(), image, "--image-steps", selector)
    assert [summary["flux"], summary["flux_left_out"]] == [3, 2]
    hands = np.array([[5.5, 4.5]] * 4 + [[1.25, 0.75]] * 2)
    assert_close(
        read("vis.model.h5"), model_of(random_uvw(40), sources=[(1, CELL, 0)]) * hands, 1e-4
    )


@pytest.mark.parametrize("words", [["subtract", "vis.h5"], ["simulate", "--model"], ["convert"]])
def test_a_region_file_is_an_input_too(skymodel, words):
    write()
    region = write_text("region.txt", "fk5;circle(0,0,180)")
    line = skymodel.refusal(*words, write_model(), "--region", region, "-o", region, "--force")
    assert "overwrite the input" in line


@pytest.mark.parametrize(
    ("frequency", "words", "warned"),
    [
        (2e8, ["--brightest", 1], True),
        (1.4e8, ["--min-flux", 1], False),
        (2e8, ["--name", "a"], False),
    ],
)
def test_fluxes_at_distant_frequencies_are_compared_with_a_warning(
    skymodel, frequency, words, warned
):
    text = f"name flux ra dec spectral_index ref_freq\na 2 0 0 -1 1e8\nb 1 0 0 -1 {frequency}\n"
    report = skymodel("convert", write_text("in.cc", text), "-o", "out.cc", *words)
    assert ("own reference frequency" in str(report["warnings"])) == warned
