"""UVFITS files, read back by astropy and pyuvdata."""

import os
import resource
import shutil
from pathlib import Path

import numpy as np
import pytest
from astropy.io import fits
from conftest import real_files
from uvfits import samples
from uvh5 import C, assert_close, model_of, read, write_model

pytestmark = pytest.mark.filterwarnings("ignore")


def all_but_visibilities(path):
    with fits.open(path) as file:
        start, header = file.fileinfo(0)["datLoc"], file[0].header
        rows, parameters = header["GCOUNT"], header["PCOUNT"]
        width = parameters + file[0].data.data[0].size
    content = Path(path).read_bytes()
    groups = np.frombuffer(content, ">u4", rows * width, start).reshape(rows, width)
    cards = [content[at : at + 80] for at in range(0, start, 80)]
    cards = cards[: [card.rstrip() for card in cards].index(b"END")]
    kept = [card for card in cards if not card.startswith((b"HISTORY skymodel", b"HISTORY + "))]
    weights = groups[:, parameters + 2 :: 3]
    return (
        kept,
        groups[:, :parameters].tobytes(),
        weights.tobytes(),
        content[start + groups.nbytes :],
    )


def frequencies_of(file):
    header = file[0].header
    steps, offsets = [header["CDELT4"]], [0]
    if "AIPS FQ" in file:
        steps, offsets = (np.ravel(file["AIPS FQ"].data[key]) for key in ("CH WIDTH", "IF FREQ"))
    pixels = np.arange(header["NAXIS4"]) + 1 - header["CRPIX4"]
    return (header["CRVAL4"] + np.c_[offsets] + np.outer(steps, pixels)).ravel()


@pytest.mark.parametrize("name", real_files("uvfits"))
def test_real_files_lose_the_model_and_nothing_else(skymodel, real, name):
    path = real / name
    with fits.open(path) as file:
        header, groups = file[0].header, file[0].data
        uvw = np.zeros((len(groups), 3))
        for index in range(header["PCOUNT"]):
            if (axis := "UUVVWW".find(header[f"PTYPE{index + 1}"][:2])) >= 0:
                stored = groups.view(np.ndarray)[groups.dtype.names[index]].astype(float)
                uvw[:, axis // 2] += C * stored * header.get(f"PSCAL{index + 1}", 1)
        frequencies = frequencies_of(file)
        codes = header["CRVAL3"] + header["CDELT3"] * np.arange(header["NAXIS3"])
    reach = np.degrees(3 * C / frequencies.max() / abs(uvw).max()).item()
    sources = [(2.0, reach / 5, -reach / 3), (0.5, -reach, reach / 2)]

    model = write_model(sources=sources)
    skymodel("predict", path, model, "-o", "out", "--field=all", "--memory=40K", "--verify")
    want = model_of(uvw, frequencies, sources) * ~np.isin(codes, [-3, -4, -7, -8])
    assert_close(samples("out"), want)
    assert all_but_visibilities("out") == all_but_visibilities(path)


def test_a_polarised_model_gives_a_file_and_its_uvh5_twin_conjugate_residuals(skymodel, real):
    Path("sky.cc").write_text("deltax[mas] deltay[mas] i q u v\n3 -2 1 0.1 0.3 0.2\n")
    folder = real / "pairs/3c111_c"
    skymodel("subtract", folder / "vis.uvfits", "sky.cc", "-o", "a")
    skymodel("subtract", folder / "vis.uvh5", "sky.cc", "-o", "b")
    assert_close(samples("a"), read("b").conj())
    assert abs(samples("a") - samples(folder / "vis.uvfits")).min() > 0.19


def test_one_source_of_several(skymodel, real):
    import pyuvdata

    path = real / "uvfits/carma_multi_source.uvfits"
    assert '"3C273"' in skymodel.refusal(
        "subtract", path, write_model(sources=[(1, 0, 0)]), "-o", "x"
    )
    skymodel("subtract", path, "model.cc", "-o", "out.uvfits", "--field", "3C273")
    before, after = (pyuvdata.UVData.from_file(it, run_check=False) for it in (path, "out.uvfits"))
    names = [before.phase_center_catalog[it]["cat_name"] for it in before.phase_center_id_array]
    taken = (np.array(names) == "3C273")[:, None, None]
    assert (after.data_array == (before.data_array - taken).astype("c8")).all()


def test_a_window_and_a_time_range(skymodel, real):
    folder = real / "pairs/3c111_c"
    times = read(folder / "vis.uvh5", "Header/time_array")
    taken = np.outer(times > 2456785.5 + 20 / 24, np.arange(8) == 2)[..., None]
    assert 0 < taken.sum() < len(times)
    options = ["-o", "out", "--window=3", "--time-range=2014-05-08T20:00,"]
    skymodel("predict", folder / "vis.uvfits", write_model(sources=[(1, 0, 0)]), *options)
    assert (samples("out") == taken * [1, 1, 0, 0]).all()


@pytest.mark.parametrize(
    ("card", "cause"),
    [
        ("EPOCH   = -1.0", '"apparent"'),
        ("EPOCH   = 2015.5", "fk5 at epoch 2015.5"),
        ("PHSFRAME= 'gcrs'", '"gcrs'),
        ("RADECSYS= 'GAPPT'", '"gappt'),
    ],
)
def test_another_frame_refuses_positions(skymodel, real, card, cause):
    content = (real / "pairs/j0000+0248/vis.uvfits").read_bytes()
    at = content.index(b"EPOCH   =")
    Path("vis.fits").write_bytes(content[:at] + card.ljust(80).encode() + content[at + 80 :])
    Path("sky.cc").write_text("flux ra dec\n1 0.08 2.8\n")
    assert cause in skymodel.refusal("subtract", "vis.fits", "sky.cc")


def test_the_history_guards_against_a_second_subtraction(skymodel, real):
    shutil.copyfile(real / "pairs/j0000+0248/vis.uvfits", "vis.fits")
    model = write_model("\N{GREEK SMALL LETTER ALPHA}" * 90 + ".cc")
    for _ in range(15):  # Enough cards to need another header record.
        skymodel("subtract", "vis.fits", model, "--in-place")
        assert "--again" in skymodel.refusal("subtract", "vis.fits", model)
        summary = skymodel("add", "vis.fits", model, "--in-place")
    assert summary["rms_after"] == pytest.approx(0.0269765, abs=1e-6)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"GCOUNT  =                  144", b"GCOUNT  =        1000000000000", "claims more data"),
        (b"'UU      '", b"'UU---NCP'", "SIN projection"),
        (b"'WW      '", b"'OTHER   '", "must include UU, VV, WW"),
        (b"'STOKES  '", b"'OTHER   '", "no STOKES axis"),
        (b"'AIPS FQ '", b"'AIPS XX '", "AIPS FQ"),
    ],
)
def test_a_bad_header(skymodel, real, old, new, cause):
    content = (real / "pairs/j0000+0248/vis.uvfits").read_bytes()
    assert old in content
    Path("vis.fits").write_bytes(content.replace(old, new, 1))
    assert cause in skymodel.refusal("subtract", "vis.fits", write_model())


def test_a_truncated_file_and_a_full_disk(skymodel, real):
    shutil.copyfile(real / "pairs/j0000+0248/vis.uvfits", "vis.fits")

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    words = ["subtract", "vis.fits", write_model(), "--in-place"]
    assert "File too large" in skymodel.refusal(*words, preexec_fn=limit_file_size)
    os.truncate("vis.fits", 2880 * 6)
    assert "truncated" in skymodel.refusal(*words)
