"""Windows, times and autocorrelations that are not selected have a zero model."""

from pathlib import Path

import numpy as np
import pytest
from uvh5 import (
    FREQUENCIES,
    SOURCES,
    C,
    assert_close,
    centre,
    model_of,
    noise,
    random_uvw,
    read,
    timed,
    write,
    write_model,
)

WINDOWS = np.array([7, 7, -2, 3, 3, 7])
MINUTES = np.arange(40) % 10
AUTOS = np.arange(40) % 4 == 0


@pytest.mark.parametrize(
    ("options", "rows", "channels"),
    [
        (["--window=7"], True, WINDOWS == 7),
        (["--window=3,-2"], True, WINDOWS != 7),
        (["--skip-autos"], ~AUTOS, True),
        (["--time-range", "2024-01-02T00:02,2024-01-02 00:04:00Z"], abs(MINUTES - 3) <= 1, True),
        (["--time-range", ",2024-01-02"], MINUTES == 0, True),
        (
            ["--time-range", " 2024-1-2t00:06:00.002 , ", "--window=3", "--skip-autos"],
            (MINUTES > 6) & ~AUTOS,
            WINDOWS == 3,
        ),
    ],
)
def test_only_the_selection_gets_the_model(skymodel, options, rows, channels):
    taken = np.outer(np.broadcast_to(rows, 40), np.broadcast_to(channels, 6))[..., None]
    words = [write(**timed()), write_model(), "--verify", *options]
    data, sky = noise((40, 6, 2)), model_of(random_uvw(40)) * taken

    summary = skymodel("subtract", *words)
    assert_close(read("vis.residual.h5"), data - sky)
    assert (read("vis.residual.h5") == data)[~taken[..., 0]].all()
    assert [summary["rows"], summary["terms"]] == [taken.any(1).sum(), 2 * taken.sum()]
    counted = (data - sky)[taken[..., 0] & ~AUTOS[:, None]]
    assert summary["rms_after"] == pytest.approx(np.mean(abs(counted) ** 2) ** 0.5)
    assert 0 < summary["verify_error"] < 1e-5
    assert skymodel("predict", *words, "--memory=4K")["verify_error"] > 0
    assert_close(read("vis.model.h5"), sky)


@pytest.mark.parametrize(
    ("changes", "options", "cause"),
    [
        ({}, "--window=1", "no window 1; its windows are -2, 3, 7"),
        ({}, "--time-range=2024-01-03,", "from 2024-01-02T00:00:00.000 to 2024-01-02T00:09:00.000"),
        ({"ant_2_array": np.zeros(40, int)}, "--skip-autos", "of which 40 are autocorrelations"),
        ({"flex_spw_id_array": None}, "--window=7", "Header/flex_spw_id_array"),
        ({"time_array": None}, "--time-range=2024-01-01,", "Header/time_array"),
        ({"time_array": np.zeros(39)}, "--time-range=2024-01-01,", "Header/time_array"),
        ({"integration_time": "long"}, "--time-smearing", "Header/integration_time: row 0"),
        ({"integration_time": 60.0 * (MINUTES != 7)}, "--time-smearing", "row 7 is 0 s"),
        ({"channel_width": None}, "--bandwidth-smearing", "Header/channel_width"),
        ({"channel_width": [1e6] * 5 + [0]}, "--bandwidth-smearing", "channel at 1500 MHz"),
        (centre(0, "x", type="ephem"), "--time-smearing", "a moving phase centre"),
    ],
)
def test_what_is_missing_stops_only_the_job_that_needs_it(skymodel, changes, options, cause):
    words = ["predict", write(**timed() | changes), write_model()]
    assert cause in skymodel.refusal(*words, options)
    skymodel(*words)


@pytest.mark.parametrize(
    "text",
    [
        "2024-01-02",
        "2024-01-02,2024-01-01",
        "2024-02-30,",
        "24-01-02,",
        "02/01/2024,",
        "2024-01-02T24:01,",
        "2024-01-02T03,",
        "2024-01-02T03:04:05+01:00,",
        "60311.5,",
    ],
)
def test_a_bad_time_range(skymodel, text):
    words = ["predict", write(**timed()), write_model(), "--time-range", text]
    assert "--time-range" in skymodel.refusal(*words, status=2)


def test_each_window_and_field_has_its_own_frequencies_and_centre(skymodel):
    frequencies = [1.0e9, 1.1e9, 2.0e9, 1.6e9, 1.25e9]
    fields = centre(0, "a", 0.0, 0.0) | centre(1, "b", 0.0, np.arcsin(-0.001))
    uvw = np.tile([0, 250 * C / 1e9, 0], (2, 1))
    write(
        data=noise((2, 5, 1)),
        uvw_array=uvw,
        freq_array=frequencies,
        Nspws=2,
        flex_spw_id_array=[0, 0, 1, 1, 1],
        phase_center_id_array=[0, 1],
        **fields,
    )
    Path("sky.cc").write_text("flux ra dec spectral_index ref_freq\n1 0 0 -1 1e9\n")
    skymodel("predict", "vis.h5", "sky.cc", "--field=all")
    fluxes = np.array([1, 0.909091, 0.5, 0.625, 0.8])
    assert_close(read("vis.model.h5")[..., 0], [fluxes, fluxes * 1j ** (np.r_[frequencies] / 1e9)])


def test_uvw_that_do_not_close_and_a_bright_source_far_away(skymodel):
    uvw = np.array([[10.0, 0, 1], [0, 20, 2], [-7, 3, 5]])
    write(data=noise((3, 6, 1)), uvw_array=uvw, ant_1_array=[0, 1, 0], ant_2_array=[1, 2, 2])
    sources = [(5000.0, float(np.degrees(np.sin(np.radians(85)))), 0.0), (1.0, 0.0, 0.0)]
    summary = skymodel("predict", "vis.h5", write_model(sources=sources), "--accuracy=1e-9")
    assert [summary[key] for key in ("components", "components_left_out", "flux")] == [2, 0, 5001]
    assert_close(read("vis.model.h5"), model_of(uvw, sources=sources), 1e-3)


def test_smearing_takes_each_channels_width_and_each_rows_interval(skymodel):
    widths, intervals = np.linspace(1e6, -3e7, 6), np.linspace(30, 300, 40)
    write(**timed() | {"channel_width": widths, "integration_time": intervals})
    words = ["predict", "vis.h5", write_model(), "--force", "--verify", "--memory=4K"]
    steps, weights = np.polynomial.legendre.leggauss(12)
    uvw = random_uvw(40)

    skymodel(*words, "--bandwidth-smearing", "--window=7,3")
    mean = sum(
        w / 2 * model_of(uvw, FREQUENCIES + s / 2 * widths)
        for s, w in zip(steps, weights, strict=True)
    )
    assert_close(read("vis.model.h5"), mean * (WINDOWS != -2)[:, None])

    def turned(seconds):
        pole, angle = np.array([0, np.cos(0.5), np.sin(0.5)]), 2 * np.pi * seconds / 86164.0905
        return uvw + angle[:, None] * np.cross(pole, uvw)

    # Some of the intervals are longer than the minute between rows.
    assert skymodel(*words, "--time-smearing")["warning_codes"] == ["smearing-interval"]
    mean = sum(
        w / 2 * model_of(turned(s / 2 * intervals)) for s, w in zip(steps, weights, strict=True)
    )
    assert_close(read("vis.model.h5"), mean)
    assert abs(mean - model_of(uvw)).max() > SOURCES[1][0] / 2

    write(**timed() | {"integration_time": 0.04})
    (warning,) = skymodel(*words, "--time-smearing")["warnings"]
    assert "at most 0.04 s, though the times are at least 60 s apart" in warning


def test_predict_copies_no_data_into_rows_that_get_no_model(skymodel):
    """Only a selected row with bad uvw stays as it is."""
    uvw = np.ones((3, 3))
    uvw[:2] = np.nan
    write(
        data=np.full((3, 1, 2), 3, "c8"),
        flags=np.ones((3, 1, 2), bool),
        uvw_array=uvw,
        phase_center_id_array=[0, 1, 0],
        feed_array=np.array([["x", "y"]] * 2, "S1"),
        feed_angle=[[0, np.pi / 2], [1, 1 + np.pi / 2]],
        antenna_numbers=[0, 1],
        ant_2_array=[1, 1, 99],
        **centre(0, "a") | centre(1, "b"),
    )
    skymodel("predict", "vis.h5", write_model(), "--field=a")
    assert (read("vis.model.h5").T == [3, 0, 0]).all()


def test_a_field_in_another_frame_is_named(skymodel):
    fields = centre(0, "a") | centre(1, "old", frame="fk4")
    write(phase_center_id_array=np.arange(40) % 2, **fields)
    Path("sky.cc").write_text("flux ra dec\n1 57 28\n")
    line = skymodel.refusal("predict", "vis.h5", "sky.cc", "--field=all")
    assert all(it in line for it in ("B1950", '"old"', "--field"))


def test_times_in_another_system_stop_only_a_job_that_needs_them(skymodel):
    words = ["predict", write(timesys="TAI", **timed()), write_model()]
    assert 'Header/timesys is "TAI"' in skymodel.refusal(*words, "--time-range=2024-01-02,")
    skymodel(*words)
