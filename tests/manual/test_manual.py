"""Every sample in the README and the reference is run here, or is part of something that is run."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import h5parm
import ms
import numpy as np
import pytest
from conftest import PROGRAM, ROOT
from dishes import write_cubes
from fits import DEC, RA, write_image
from pages import PAGES, WALKTHROUGHS, samples_in
from uvh5 import assert_close, model_of, random_uvw, write, write_model

SAMPLES = [it for page in PAGES if page not in WALKTHROUGHS for it in samples_in(page)]
COMMANDS = [
    line.split(" # ")[0].strip()
    for kind, text in SAMPLES
    for line in text.replace("\\\n", "").splitlines()
    if kind == "sh" and line and not line.startswith("#")
]


def samples_of(*kinds):
    return [text for kind, text in SAMPLES if kind in kinds]


def squeezed(text):
    return " ".join(text.split())


def write_sources():
    lines = ["format = Name, Type, Patch, Ra, Dec, I", f"a, POINT, CasA, {RA}deg, {DEC}deg, 1"]
    for name in ("sources.txt", "obs-sources.txt", "ateam.skymodel"):
        Path(name).write_text("\n".join(lines))


def write_inputs():
    """The files that the commands name."""
    write()
    write_model()
    # On the equator at a longitude of -97 degrees, where the source is up.
    positions = np.array([[-777299.0, -6330595, 0], [-777299, -6330595, 100]])
    for name in ("obs.ms", "sb0.ms", "sb1.ms"):
        with ms.table(ms.write(name) + "/ANTENNA", write=True) as antennas:
            ms.fill(antennas, 2, POSITION=positions)
    for index in (0, 1):
        write_image(f"obs-000{index}-model.fits", np.ones((3, 3)), CRVAL3=1.1e9 + 3e8 * index)
        write_image(f"obs.model.tt{index}.fits", np.ones((3, 3)))
    write_cubes(np.ones((2, 2, 2, 2, 2)), [("L", -1, 2), ("M", -1, 2), ("FREQ", 1e9, 5e8)])
    write_sources()
    solutions = h5parm.table(dir=["[CasA]", "[CygA]"])
    places = {"[CasA]": (1, 0.5), "[CygA]": (1, 0.501)}
    h5parm.write(sources=places, amplitude000=solutions, phase000=solutions)
    Path("target.reg").write_text(*samples_of("text region"))
    shutil.copytree(ROOT / "data", "data")


def test_every_sample_has_a_kind_that_is_checked():
    # Plain text is a formula, a diagram or output.
    known = {"sh", "c", "cpp", "cmake", "python", "text model", "text region", "text"}
    assert {kind for kind, _ in SAMPLES} == known
    for kind, _ in [it for page in WALKTHROUGHS for it in samples_in(page)]:
        assert re.fullmatch(r"sh|text output|python \w+\.py", kind)


@pytest.mark.parametrize("line", [it for it in COMMANDS if it.startswith("skymodel ")])
def test_commands_run(skymodel, line):
    write_inputs()
    if "simulate" in line:
        Path("vis.h5").unlink()
    command = shlex.quote(str(PROGRAM)) + line.removeprefix("skymodel")
    done = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("line", [it for it in COMMANDS if " skymodel-mpi " in it])
def test_commands_for_ranks_run(ranks, line):
    write_inputs()
    words = line.split(" skymodel-mpi ")[1].replace("/scratch/", "").split()
    assert ranks(2)(*words)["rows"] == 40


def test_other_commands_are_those_of_the_scripts():
    scripts = [".ci/run", "scripts/bench", "scripts/check-packages"]
    lines = [line for it in scripts for line in (ROOT / it).read_text().splitlines()]
    starts = tuple(f"{squeezed(line)} " for line in lines)
    for command in COMMANDS:
        if not re.match(r"skymodel |.* skymodel-mpi ", command):
            assert any(it.startswith(f"{command} ") for it in starts), command


def test_code_is_taken_from_programs_that_are_tested():
    sources = [*ROOT.glob("examples/*.*"), ROOT / "tests/cuda/engine_test.cpp"]
    code = squeezed("".join(it.read_text() for it in sources))
    for sample in samples_of("c", "cpp", "cmake"):
        for passage in sample.split("\n\n"):
            assert squeezed(passage) in code


@pytest.mark.filterwarnings("ignore")
def test_python_runs(skymodel):
    skymodel("simulate", "-o", "vis.h5", "--model", write_model(), "--interval", 7200)
    want = np.repeat(model_of(random_uvw(24), sources=[(1.5, *np.degrees([4e-5, -1e-4]))]), 2, 2)
    ms.write(DATA=want)
    write_sources()
    names = {}
    for sample in samples_of("python"):
        exec(sample, names)
    assert names["summary"].rms_after < 1e-5
    assert_close(ms.read("obs.ms", "MODEL_DATA"), want, 1e-4)


@pytest.mark.parametrize("text", samples_of("text model"))
def test_models_are_read(skymodel, text):
    Path("model").write_text(text)
    assert skymodel("info", "model")["components"] > 0


def test_links_lead_somewhere():
    for page in [*PAGES, ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md"]:
        for target, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text()):
            path = page.parent / (target or page.name)
            assert path.exists(), (page, target)
            if anchor:
                titles = re.findall(r"^#+ (.*)", path.read_text().lower(), re.MULTILINE)
                anchors = [re.sub(r"[^\w-]", "", it.replace(" ", "-")) for it in titles]
                assert anchor in anchors, (page, target, anchor)


def test_the_index_lists_every_page():
    index = ROOT / "docs/README.md"
    listed = {index.parent / it for it in re.findall(r"\]\(([^)#]+)", index.read_text())}
    assert set(PAGES) - listed == {ROOT / "README.md", index}
