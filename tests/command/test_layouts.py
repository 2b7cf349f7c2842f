"""Every way of storing phased visibilities gives the data minus NumPy's model."""

import json

import h5py
import numpy as np
import pytest
import uvh5
from uvh5 import (
    OLD_PHASING,
    assert_close,
    centre,
    model_of,
    noise,
    random_uvw,
    read,
    write,
    write_model,
)

RESIDUAL = "vis.residual.h5"


def subtracted(skymodel, *options):
    """What was taken from vis.h5, having checked that nothing else changed."""
    skymodel("subtract", "vis.h5", write_model(), "--force", *options)
    assert uvh5.contents(RESIDUAL) == uvh5.contents("vis.h5")
    return read("vis.h5") - read(RESIDUAL)


@pytest.mark.parametrize("memory", ["1G", "20K"])
@pytest.mark.parametrize(
    "storage",
    [
        {},
        {"chunks": (13, 5, 1)},
        {"chunks": (7, 37, 4), "compression": "lzf"},
        {"chunks": (30, 4, 3), "compression": "gzip", "shuffle": True, "fletcher32": True},
        {"chunks": (200, 64, 4), "maxshape": (None, None, 4), "compression": "lzf"},
    ],
)
@pytest.mark.threads
def test_any_chunks_and_compression_in_any_memory(skymodel, storage, memory):
    write(data=noise((101, 37, 4)), storage=storage)
    want = model_of(random_uvw(101), np.linspace(1e9, 1.5e9, 37)) * [1, 1, 0, 0]
    assert_close(subtracted(skymodel, "--memory", memory, "--verify"), want)


def test_more_chunks_than_hdf5_keeps_track_of_at_once(skymodel):
    write(data=noise((5000, 6, 2)), storage={"chunks": (1, 2, 1)})
    assert_close(subtracted(skymodel), model_of(random_uvw(5000)))


@pytest.mark.parametrize(("dtype", "accuracy"), [("c16", 1e-11), (">c8", 1e-5)])
def test_sample_types_are_kept(skymodel, dtype, accuracy):
    write(data=noise((40, 6, 2), dtype))
    taken = subtracted(skymodel, "--accuracy", accuracy)
    assert_close(taken, model_of(random_uvw(40)), 3 * accuracy)
    assert read(RESIDUAL).dtype == dtype


def test_integer_counts_become_floating_point_without_rounding(skymodel):
    counts = np.zeros((40, 6, 2), [("r", "i4"), ("i", "i4")])
    counts["r"], counts["i"] = 2**30 + 1, -7
    write(data=counts, storage={"compression": "lzf"})
    skymodel("subtract", "vis.h5", write_model())
    assert_close(read(RESIDUAL), 2**30 + 1 - 7j - model_of(random_uvw(40)))


def test_the_old_shape_with_an_axis_of_windows(skymodel):
    windows = np.array([[1.0e9, 1.1e9, 1.2e9], [2.0e9, 1.6e9, 1.25e9]])
    write(data=noise((40, 2, 3, 2)), Nspws=2, freq_array=windows, **OLD_PHASING)
    want = np.stack([model_of(random_uvw(40), window) for window in windows], axis=1)
    assert_close(subtracted(skymodel, "--memory", "8K"), want)


def test_flex_pol_windows_each_have_their_product(skymodel):
    write(
        data=noise((40, 6, 1)),
        Nspws=3,
        polarization_array=[0],
        spw_array=[7, -2, 3],
        flex_spw_polarization_array=[-7, -5, -6],
        flex_spw_id_array=[-2, -2, 7, 7, 3, -2],
    )
    assert_close(subtracted(skymodel), model_of(random_uvw(40)) * np.c_[[1, 1, 0, 0, 1, 1]])


@pytest.mark.parametrize("as_json", [False, True])
def test_each_row_is_predicted_about_its_own_centre(skymodel, as_json):
    centres = {3: ("south", 0.49), 8: ("north", 0.51)}
    catalogue = {}
    for number, (name, dec) in centres.items():
        entry = {"cat_id": number, "cat_type": "sidereal", "cat_lon": 1.0, "cat_lat": dec}
        text = {f"phase_center_catalog/{name}": json.dumps(entry | {"cat_epoch": None})}
        catalogue |= text if as_json else centre(number, name, dec=dec)
    ids = np.resize([3, 8, 8], 40)
    write(phase_center_id_array=ids, **catalogue)
    with open("sky.cc", "w") as file:
        file.write(f"flux ra dec\n1 {np.degrees(1.0):.17g} {np.degrees(0.5):.17g}\n")

    def seen_from(dec):
        return model_of(random_uvw(40), sources=[(1, 0, np.degrees(np.sin(0.5 - dec)))])

    south = (ids == 3)[:, None, None]
    assert '3 "south", 8 "north"' in skymodel.refusal("subtract", "vis.h5", "sky.cc")
    assert skymodel("subtract", "vis.h5", "sky.cc", "--field", "all", "--verify")["rows"] == 40
    assert_close(read("vis.h5") - read(RESIDUAL), np.where(south, seen_from(0.49), seen_from(0.51)))

    assert skymodel("add", "vis.h5", "sky.cc", "--field", "south")["rows"] == 14
    assert (read("vis.sum.h5")[ids == 8] == read("vis.h5")[ids == 8]).all()
    skymodel("predict", "vis.h5", "sky.cc", "--field", "8")
    assert_close(read("vis.model.h5"), np.where(south, 0, seen_from(0.51)))


@pytest.mark.parametrize(
    ("header", "want"),
    [
        ({}, [13, 7, 2 - 1j, 2 + 1j]),
        ({"pol_convention": "sum"}, [6.5, 3.5, 1 - 0.5j, 1 + 0.5j]),
        ({"x_orientation": "EAST"}, [7, 13, 2 + 1j, 2 - 1j]),
        (
            {"feed_array": np.array([[b"x", b"y"]]), "feed_angle": [[np.pi / 2, 0]]},
            [7, 13, 2 + 1j, 2 - 1j],
        ),
        ({"polarization_array": [-1, -3, -4, -2]}, [11, 3 - 2j, 3 + 2j, 9]),
        ({"polarization_array": [1, 2, 3, 4], "pol_convention": "sum"}, [10, 3, 2, 1]),
    ],
)
def test_stokes_parameters_follow_the_files_conventions(skymodel, header, want):
    write(data=noise((2, 1, 4)), **header)
    with open("sky.cc", "w") as file:
        file.write("deltax deltay i q u v\n0 0 10 3 2 1\n")
    assert "polarised" in skymodel("predict", "vis.h5", "sky.cc")["warnings"][0]
    assert_close(read("vis.model.h5"), want)


def test_flags_weights_and_autocorrelations(skymodel):
    data = np.full((5, 2, 1), 3, "c8")
    flags, weights = np.zeros(data.shape, bool), np.ones(data.shape, "f4")
    uvw = random_uvw(5)
    data[0, 0], flags[0] = np.nan, True
    data[1], weights[1] = 50, -1
    data[2], uvw[2] = 10, 1e-9
    uvw[3], flags[3] = np.nan, True
    data[4, 1] = np.inf
    write(data=data, flags=flags, weights=weights, uvw_array=uvw, ant_2_array=[1, 1, 0, 1, 1])

    summary = skymodel("subtract", "vis.h5", write_model(sources=[(1, 0, 0)]))
    assert [summary[key] for key in ("rms_before", "rms_after", "model_scale")] == [3, 2, 3]
    want = [[np.nan, 2], [49, 49], [9, 9], [3, 3], [2, np.inf]]
    np.testing.assert_array_equal(read(RESIDUAL)[..., 0], want)
    assert uvh5.contents(RESIDUAL) == uvh5.contents("vis.h5")

    skymodel("predict", "vis.h5", write_model())
    assert (read("vis.model.h5")[2:4, 0, 0] == [2.5, 3]).all()


def test_whatever_else_the_file_holds_is_kept(skymodel):
    write(history=None)
    with h5py.File("vis.h5", "a") as file:
        file["Header/history"] = "Variable length, with \N{DEGREE SIGN}."
        file["Notes/deep/log"] = ["one", "two"]
        file["Data/extra"] = np.arange(5)
        file["Notes/type"] = np.dtype("i2")
        file.create_dataset("Notes/words", data=["a", "bc"], compression="lzf")
        file.create_dataset("Notes/sparse", (50, 9), "f4", chunks=(4, 4), fillvalue=2)[30, 5] = 1
        file["Header/empty"] = h5py.Empty("f4")
        file["Header/alias"] = h5py.SoftLink("/Data/visdata")
        for path in ("/", "Data", "Header/history", "Data/visdata", "Data/flags"):
            file[path].attrs.update({"who": "me", "list": [1.5, 2], "none": h5py.Empty("i4")})
    subtracted(skymodel)
    assert (read(RESIDUAL, "Header/alias") == read(RESIDUAL)).all()
    first, second = read(RESIDUAL, "Header/history").decode().splitlines()
    assert first == "Variable length, with \N{DEGREE SIGN}."
    assert second.startswith("skymodel: subtracted model ")


def test_data_in_another_file_are_copied_and_never_written(skymodel):
    write("store.h5")
    write()
    with h5py.File("vis.h5", "a") as file:
        del file["Data"]
        file["Data"] = h5py.ExternalLink("store.h5", "Data")
    before = read("store.h5")
    skymodel("subtract", "vis.h5", write_model())
    assert "links to" in skymodel.refusal("add", "vis.h5", "model.cc", "-o", "store.h5", "--force")
    assert (read("store.h5") == before).all()
    assert_close(before - read(RESIDUAL), model_of(random_uvw(40)))


def test_a_vast_sparse_dataset_is_copied_by_its_written_chunks(skymodel):
    with h5py.File(write(), "a") as file:
        file.create_dataset("sparse", (10**6, 10**6), "f4", chunks=(10, 10))[-1, -1] = 7
    skymodel("subtract", "vis.h5", write_model())
    with h5py.File(RESIDUAL) as file:
        assert file["sparse"][-1, -1] == 7


@pytest.mark.threads
def test_results_do_not_depend_on_threads_or_memory(skymodel):
    write(data=noise((300, 40, 2)))
    results = []
    for options in (["--threads", 1], ["--threads", 3], ["--memory", "50K"]):
        summary = skymodel("subtract", "vis.h5", write_model(), "--force", "--device=cpu", *options)
        results.append((read(RESIDUAL).tobytes(), summary["rms_after"]))
    assert results[0] == results[1]
    assert results[0][0] == results[2][0]
