"""Bad input gets one message that names the cause, and changes nothing."""

import os
from pathlib import Path

import h5py
import numpy as np
import pytest
from uvh5 import OLD_PHASING, centre, noise, random_uvw, write, write_model


def with_bad_row(value):
    uvw = random_uvw(40)
    uvw[31, 2] = value
    return {"uvw_array": uvw}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"Nblts": 41}, "Data/visdata has the shape (40, 6, 2)"),
        ({"Nblts": 10**15}, "Header/Nblts is 1000000000000000"),
        ({"Nfreqs": -6}, "Header/Nfreqs is -6"),
        ({"Npols": "two"}, "Header/Npols"),
        ({"uvw_array": None}, "Header/uvw_array is missing"),
        ({"uvw_array": np.zeros((40, 2))}, "Header/uvw_array has the shape (40, 2)"),
        (with_bad_row(np.nan), "Header/uvw_array: row 31"),
        (with_bad_row(1e300), "Header/uvw_array: row 31"),
        ({"freq_array": [1e9] * 5}, "Header/freq_array has the shape (5)"),
        ({"freq_array": [1e9] * 5 + [np.nan]}, "Header/freq_array: a channel's frequency is nan"),
        ({"polarization_array": [-5, 9]}, "Header/polarization_array: the polarisation code 9"),
        ({"pol_convention": "both"}, 'Header/pol_convention: "both"'),
        ({"phase_center_id_array": np.full(40, 4)}, "has the id 4"),
        ({"flags": np.zeros((40, 6, 1), bool)}, "Data/flags has the shape (40, 6, 1)"),
        ({"data": np.zeros((40, 6, 2))}, "Data/visdata must be a compound"),
        (centre(0, "x", dec=3.0), "the declination is 171.887"),
        (centre(0, "x", type="near_field"), "is near-field"),
    ],
)
def test_a_bad_visibility_file(skymodel, changes, cause):
    line = skymodel.refusal("subtract", write(**changes), write_model(), "--memory", "4K")
    assert "vis.h5" in line
    assert cause in line


@pytest.mark.parametrize(("kept", "cause"), [(0, "not a UVH5"), (0.5, "truncated file")])
def test_a_truncated_file(skymodel, kept, cause):
    os.truncate(write(), int(os.path.getsize("vis.h5") * kept))
    assert cause in skymodel.refusal("subtract", "vis.h5", write_model())


def test_a_damaged_chunk(skymodel):
    with h5py.File(write(storage={"compression": "gzip"})) as file:
        offset = file["Data/visdata"].id.get_chunk_info(0).byte_offset
    with open("vis.h5", "r+b") as file:
        file.seek(offset + 20)
        file.write(bytes(100))
    assert "vis.h5: cannot read Data/visdata" in skymodel.refusal("add", "vis.h5", write_model())


def test_a_small_file_that_claims_terabytes(skymodel):
    rows = 10**11
    with h5py.File(write(Nblts=rows), "a") as file:
        for path in ("Data/visdata", "Data/flags", "Data/nsamples", "Header/uvw_array"):
            old = file.pop(path)
            file.create_dataset(path, (rows, *old.shape[1:]), old.dtype, chunks=True)
    assert "claims the shape" in skymodel.refusal("subtract", "vis.h5", write_model())


def test_visibilities_that_are_not_really_there(skymodel):
    with h5py.File(write(), "a") as file:
        del file["Data/visdata"]
        layout = h5py.VirtualLayout((40, 6, 2), "c8")
        layout[:] = h5py.VirtualSource("absent.h5", "data", (40, 6, 2))
        file.create_virtual_dataset("Data/visdata", layout)
    assert "virtual dataset" in skymodel.refusal("subtract", "vis.h5", write_model())
    with h5py.File("vis.h5", "a") as file:
        del file["Data/visdata"]
        file.create_dataset("Data/visdata", (40, 6, 2), "c8")
    assert "never written" in skymodel("subtract", "vis.h5", "model.cc")["warnings"][0]


def test_a_missing_filter_is_named_with_its_package(skymodel, real):
    path = real / "uvh5/j0000+0248_bitshuffle.uvh5"
    no_plugins = os.environ | {"HDF5_PLUGIN_PATH": os.getcwd()}
    line = skymodel.refusal("subtract", path, write_model(), "-o", "out", env=no_plugins)
    assert "32008 (bitshuffle)" in line
    assert "Debian package bitshuffle" in line


@pytest.mark.parametrize(
    ("header", "table", "cause"),
    [
        ({}, "1 0 0\nnan 0 0", "line 2"),
        ({}, "1 0 0\n\n1 50 50", "line 3: the component is off the sky"),
        (centre(0, "x", type="ephem"), "flux ra dec\n1 57 28", "a moving phase centre"),
        (centre(0, "x", frame="gcrs"), "flux ra dec\n1 57 28", 'frame "gcrs"'),
        (centre(0, "x", frame="fk5", epoch=1975.0), "flux ra dec\n1 57 28", "fk5 at epoch 1975"),
        (centre(0, "x", pm_dec=3.0), "flux ra dec\n1 57 28", "a moving phase centre"),
        (centre(0, "x", dist=100.0), "flux ra dec\n1 57 28", "a moving phase centre"),
        (OLD_PHASING | {"phase_center_frame": "gcrs"}, "flux ra dec\n1 57 28", 'frame "gcrs"'),
        ({}, "flux deltax deltay spectral_index ref_freq\n1 0 0 9 1e3", "reference frequency"),
    ],
)
def test_a_model_that_cannot_be_predicted(skymodel, header, table, cause):
    Path("bad.cc").write_text(table)
    line = skymodel.refusal("subtract", write(**header), write_model(), "bad.cc")
    assert "bad.cc" in line
    assert cause in line


def test_files_that_are_missing_or_swapped(skymodel):
    vis, model = write(), write_model()
    assert "absent.h5: No such file" in skymodel.refusal("subtract", "absent.h5", model)
    assert "absent.cc" in skymodel.refusal("subtract", vis, "absent.cc")
    assert "visibilities come first" in skymodel.refusal("subtract", model, vis)
    assert "no/out.h5" in skymodel.refusal("subtract", vis, model, "-o", "no/out.h5")
    assert '0 "target"' in skymodel.refusal("subtract", vis, model, "--field", "other")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "give a command"),
        ("remove vis.h5 model.cc", "remove"),
        ("subtract vis.h5", "MODEL is required"),
        ("subtract vis.h5 model.cc --fast", "--fast"),
        ("subtract vis.h5 model.cc --accuracy 1e-12", "from 0.01 to 1e-11"),
        ("subtract vis.h5 model.cc --memory lots", "such as 64M"),
        ("subtract vis.h5 model.cc --threads 0", "--threads"),
        ("subtract vis.h5 model.cc --verify=-1", "--verify"),
        ("subtract vis.h5 model.cc --method guess", "auto, reference, direct"),
        ("subtract vis.h5 model.cc --device tpu", "tpu"),
        ("subtract vis.h5 model.cc --in-place -o x", "not both"),
        ("predict vis.h5 model.cc --in-place", "would discard the data"),
        ("simulate", "--output is required"),
        ("simulate -o x --centre 10,100", "not a direction"),
        ("simulate -o x --correlations xx,xx", "different products"),
        ("simulate -o x --noise -1", "--noise is -1"),
    ],
)
def test_bad_usage(skymodel, words, cause):
    write(data=noise((2, 1, 1))), write_model()
    assert cause in skymodel.refusal(*words.split(), status=2)
