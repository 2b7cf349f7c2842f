"""Other programs' files, against what those programs, or their libraries, make of them."""

import gzip
import re
import shutil
import tarfile

import h5py
import numpy as np
import pytest
import yaml
from astropy.io import fits
from astropy.table import Table
from casacore import tables
from uvh5 import C, centre, noise, read, write

pytestmark = pytest.mark.filterwarnings("ignore")


def distance(got, want):
    return np.linalg.norm(got - want) / np.linalg.norm(want)


def hyperdrive_fluxes(path):
    text = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    for components in yaml.load(text, yaml.CSafeLoader).values():
        for (spectrum,) in (it["flux_type"].values() for it in components):
            yield (spectrum["fd"] if "fd" in spectrum else spectrum[(len(spectrum) - 1) // 2])["i"]


def lobes_fluxes(path):
    columns = {"pl": "NORM_COMP_PL", "cpl": "NORM_COMP_CPL", "nan": "INT_FLX150"}
    return [row[columns[row["MOD_TYPE"]]] for row in fits.getdata(path)]


def ao_fluxes(path):
    parts = path.read_text().split("component")[1:]
    return [float(re.search(r"fluxdensity Jy (\S+)", it)[1]) for it in parts]


def skyh5_fluxes(path):
    with h5py.File(path) as file:
        middle = (file["Header/Nfreqs"][()] - 1) // 2
        flux = file["Data/stokes"][0, middle]
        if "nside" not in file["Header"]:
            return flux
        return flux * janskys_per_kelvin(file["Header/freq_array"][middle])


def janskys_per_kelvin(frequency):
    return 2e26 * 1.380649e-23 * (frequency / C) ** 2 * 4 * np.pi / 768


def gleam_fluxes(path):
    table = Table.read(path)
    return np.where(table["Fintfit200"].mask, table["Fintwide"], table["Fintfit200"])


def column(index, **how):
    return lambda path: np.loadtxt(path, usecols=index, ndmin=1, **how)


def named(name):
    return lambda path: Table.read(path)[name]


def twin(name, fluxes_in):
    return lambda path: fluxes_in(path.parent / name)


FILES = {
    "models/hyperdrive_*": hyperdrive_fluxes,
    "skies/hyperdrive/*.yaml*": hyperdrive_fluxes,
    "skies/hyperdrive/[jl]*.fits": lobes_fluxes,
    "skies/hyperdrive/gleam.fits": named("S_200"),
    "skies/ao/*": ao_fluxes,
    "models/oskar_100.csv": lambda path: np.genfromtxt(path, delimiter=",")[:, 2],
    "models/oskar_example.osm": column(2),
    "models/tigger_3C147.txt": column(7),
    "models/tigger_deep4.txt": column(3),
    "skies/tigger/3C147-*": twin("../../models/tigger_3C147.txt", column(7)),
    "skies/tigger/*.lsm.html": lambda path: Table.read(str(path).replace("lsm.html", "csv"))["i"],
    "models/pyradiosky_*.txt": column(3, skiprows=1),
    "**/*.skyh5": skyh5_fluxes,
    "skies/finders/aegean_*": named("int_flux"),
    "skies/finders/pybdsf_*.gaul --default-index=-0.8": column(8),
    "skies/finders/pybdsf_*.fits --default-index=-0.8": named("Total_flux"),
    "skies/finders/gleam_* --default-index=-0.8": gleam_fluxes,
    "skies/healpix/gsm_*": lambda path: Table.read(path)["TEMPERATURE"] * janskys_per_kelvin(5e7),
    "skies/healpix/wmap_* --map-frame=galactic --map-unit=Jy/pixel": lambda path: [
        it for it in fits.getdata(path)["I_STOKES"].ravel() if it > -1e30 and it != 0
    ],
}


@pytest.mark.parametrize("line", FILES)
def test_counts_and_fluxes(skymodel, real, line):
    pattern, *words = line.split()
    paths = list(real.glob(pattern))
    assert paths
    for path in paths:
        fluxes = np.array(list(FILES[line](path)), float)
        facts = skymodel("info", path, *words)
        assert facts["components"] == len(fluxes), path
        assert facts["flux"] == pytest.approx(fluxes.sum(), rel=1e-6), path


@pytest.mark.parametrize(
    ("name", "export"),
    [
        ("skies/finders/pybdsf_a2255.gaul", "skies/finders/pybdsf_a2255.skymodel"),
        ("skies/finders/pybdsf_deep4.gaul", "models/tigger_deep4.txt"),
        ("skies/tigger/3C147-HI6.refmodel.lsm.html.gz", "models/tigger_3C147.txt"),
    ],
)
def test_a_model_is_what_its_program_exports(skymodel, real, name, export):
    def rows_of(path):
        words = ["--default-index=0", "--drop-patches", "--force"]
        skymodel("convert", real / path, "-o", "out.fits", *words)
        table = fits.getdata("out.fits", memmap=False)
        stretch = (table["major"] - table["minor"]) * np.exp(2j * np.radians(table["posangle"]))
        rows = np.transpose([table["dec"], table["ra"], table["major"], stretch])
        return rows[np.argsort(table["dec"], kind="stable")]

    assert abs(rows_of(name) - rows_of(export)).max() < 1e-6


@pytest.fixture
def casa(skymodel, real):
    for path in real.glob("skies/casa/*.tar.gz"):
        with tarfile.open(path) as archive:
            archive.extractall()

    def predicted(*words):
        skymodel(
            "predict", "predicted.ms", *words, "--accuracy=1e-8", "--force", "--output-column=OURS"
        )
        return column_of("OURS")

    return predicted


def column_of(name):
    with tables.table("predicted.ms", ack=False) as table:
        return table.getcol(name)


def test_casas_component_lists(casa):
    assert distance(casa("components.cl"), column_of("MODEL_DATA")) < 1e-6
    for name in ("point", "index", "gauss", "disk", "plp", "table", "fullpol"):
        assert (
            distance(casa("components.cl", "--name", name), column_of(f"CL_{name.upper()}")) < 1e-6
        )


def test_casas_taylor_images(skymodel, casa):
    folders = casa(*(f"m.model.tt{term}/" for term in range(3)))
    assert distance(folders, column_of("TAYLOR")) < 5e-3
    assert distance(folders, casa(*(f"m.model.tt{term}.fits" for term in range(3)))) < 1e-6
    assert skymodel("info", "m.model.tt0")["components"] == 5


def test_the_global_sky_model_against_pyuvsim(skymodel, real):
    folder = real / "skies/pyradiosky"
    shutil.copy(folder / "gsm_gaussian.uvh5", "vis.h5")
    beam = f"gaussian:{np.degrees(0.8 * np.sqrt(np.log(2)))}deg"
    words = ["--beam", beam, "--pol-convention", "sum", "-o", "out.h5"]
    summary = skymodel("predict", "vis.h5", folder / "gsm_galactic.skyh5", *words)
    assert "Galactic" in summary["conversions"][0]
    assert distance(read("out.h5")[..., 0], read("vis.h5")[..., 0]) < 2e-4


@pytest.mark.parametrize("accuracy", [1e-5, 1e-8])
def test_fornax_a_in_shapelets(skymodel, real, accuracy):
    folder, frequency = real / "skies/hyperdrive", 184.955e6
    rows = np.loadtxt(folder / "fornax_a_vis.csv", delimiter=",", skiprows=1)
    header = centre(0, "Fornax A", *np.radians([50.67, -37.2]))
    uvw = rows[:, :3] * C / frequency
    write(data=noise((len(rows), 1, 1), "c16"), uvw_array=uvw, freq_array=[frequency], **header)
    skymodel(
        "predict", "vis.h5", folder / "fornax_a.yaml.gz", "--accuracy", accuracy, "-o", "out.h5"
    )
    assert distance(read("out.h5").ravel(), rows[:, 3:5] @ [1, 1j]) < accuracy
