"""Reading a file's visibilities in blocks."""

import ms
import numpy as np
import pytest
import skymodel as sm
from uvh5 import (
    FREQUENCIES,
    assert_close,
    noise,
    random_uvw,
    timed,
    write,
)

pytestmark = pytest.mark.usefixtures("skymodel")

POLARISED = sm.Components(5, 2e-4, -1e-4, q=2, u=-1, v=0.5)


def assembled(reader, name, shape):
    """One of the blocks' arrays, for a file with one set of channels."""
    whole = np.full(shape, np.nan, complex)
    for block in reader:
        channels = slice(block.first_channel, block.first_channel + block.data.shape[1])
        whole[block.rows, channels] = getattr(block, name)
    return whole


def test_every_sample_comes_once_with_its_flag_and_weight():
    data = noise((600, 64, 2))
    flags, weights = data.real > 1, np.abs(data.imag)
    name = write(data=data, flags=flags, weights=weights, storage={"chunks": (300, 8, 2)})
    reader = sm.Reader(name, memory=1 << 20)
    blocks = list(reader)
    assert len(blocks) > 1
    assert sum(it.data.size for it in blocks) == data.size
    for name, want in {"data": data, "flags": flags, "weights": weights}.items():
        np.testing.assert_array_equal(assembled(reader, name, data.shape), want)
    for block in blocks:
        np.testing.assert_array_equal(block.uvw, random_uvw(600)[block.rows])
    (observation,) = reader.observations
    assert (observation.correlations, observation.phase_centre) == (["xx", "yy"], (1, 0.5))
    np.testing.assert_array_equal(observation.frequencies, np.linspace(1e9, 1.5e9, 64))


def test_the_options_that_choose_data():
    header = timed()
    options = {"windows": 7, "time_range": ",2024-01-02T00:04:30", "skip_autos": True}
    (block,) = sm.Reader(write(**header), **options)
    rows = np.flatnonzero((np.arange(40) % 10 < 5) & (np.arange(40) % 4 != 0))
    np.testing.assert_array_equal(block.rows, rows)
    np.testing.assert_array_equal(block.data, noise((40, 6, 2))[rows][:, [0, 1, 5]])
    np.testing.assert_array_equal(block.observation.frequencies, FREQUENCIES[[0, 1, 5]])
    np.testing.assert_allclose(block.times, header["time_array"][rows] - 2400000.5, rtol=1e-14)
    assert (block.intervals == 60).all()
    assert repr(block) == "<FileBlock: 14 rows x 3 channels x 2 correlations, of field 0>"
    with pytest.raises(TypeError, match="no option 'force'"):
        sm.Reader("vis.h5", force=True)
    with pytest.raises(ValueError, match="wait is nan"):
        sm.Reader("vis.h5", wait=np.nan)
    with pytest.warns(UserWarning, match="windows is an empty list"):
        assert next(iter(sm.Reader("vis.h5", windows=[]))).data.shape == (40, 6, 2)


def test_a_set_has_an_observation_for_each_field_and_window():
    fields = [(1.0, 0.5), (2.0, -0.25), (3.0, 0.0)]
    name = ms.write(bands=ms.RAGGED, fields=fields, rows=36)
    with pytest.raises(ValueError, match="field=NAME"):
        sm.Reader(name)
    reader = sm.Reader(name, field=[0, "b"])
    assert len(reader.observations) == 6
    cells, setups, seen = ms.cells(name, "DATA"), ms.setups(name), []
    for block in reader:
        assert block.observation.phase_centre == fields[block.field]
        for row, data in zip(block.rows, block.data, strict=True):
            np.testing.assert_array_equal(data, cells[row])
            np.testing.assert_array_equal(block.observation.frequencies, setups[row][0])
        seen += block.rows.tolist()
    assert sorted(seen) == [row for row in range(36) if row // 6 % 3 < 2]


def test_a_loop_that_is_left_frees_the_set():
    reader = sm.Reader(ms.write())
    for _ in reader:
        with pytest.raises(OSError, match="this very process"):
            sm.predict("obs.ms", sm.Components(3))
        break
    sm.predict("obs.ms", sm.Components(3))
    assert_close(next(iter(sm.Reader("obs.ms", data_column="MODEL_DATA"))).data, 3)


def test_a_file_that_changes_is_not_read_as_it_was():
    reader = sm.Reader(write())
    write(freq_array=2 * FREQUENCIES)
    with pytest.raises(ValueError, match="have changed"):
        list(reader)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "make",
    [
        lambda real: write(data=noise((40, 6, 4)), x_orientation="east"),
        lambda real: write(data=noise((40, 6, 4)), polarization_array=[-1, -2, -3, -4]),
        lambda real: ms.write(bands=ms.RAGGED),
        lambda real: real / "pairs/3c111_c/vis.uvfits",
    ],
    ids=["east", "circular", "ms", "uvfits"],
)
def test_a_predictor_takes_blocks_as_the_command_takes_the_file(real, make):
    name = make(real)
    where = {} if str(name).endswith(".ms") else {"output": "out"}
    summary = sm.subtract(name, POLARISED, **where)
    written = sm.Reader(summary.output, data_column=summary.output_column)
    for block, want in zip(sm.Reader(name), written, strict=True):
        predictor = sm.Predictor(POLARISED, block.observation)
        predictor.subtract(block.uvw, block.data, **block.keywords)
        assert_close(block.data, want.data, 1e-4)


def test_real_blocks_drop_to_their_noise(real):
    folder = real / "pairs/3c111_c"
    for name in ("vis.uvh5", "vis.uvfits"):
        residuals = []
        for block in sm.Reader(folder / name):
            predictor = sm.Predictor(sm.SkyModel(folder / "clean.mod"), block.observation)
            predictor.subtract(block.uvw, block.data, **block.keywords)
            parallel = np.isin(block.observation.correlations, ["rr", "ll"])
            residuals.append(block.data[parallel & ~block.flags])
        assert np.sqrt(np.mean(np.abs(np.concatenate(residuals)) ** 2)) < 0.2
