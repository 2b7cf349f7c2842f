"""The Python package on a caller's arrays."""

import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import skymodel as sm
from conftest import BUILD
from uvh5 import FREQUENCIES, SOURCES, C, assert_close, model_of, noise, random_uvw

FLUX, L, M = np.transpose(SOURCES)
MODEL = sm.Components(FLUX, *np.radians([L, M]))
OBSERVATION = sm.Observation(FREQUENCIES)
UVW = random_uvw(40)


def plan(model=MODEL, observation=OBSERVATION, **options):
    return sm.Predictor(model, observation, device="cpu", **options)


def test_each_operation_and_sign():
    assert_close(plan().predict(UVW.tolist()), model_of(UVW))
    data = noise((40, 6, 1))
    plan().subtract(UVW, data)
    assert_close(data, noise((40, 6, 1)) - model_of(UVW))
    plan(MODEL, sm.Observation(FREQUENCIES, sign=-1)).add(UVW, data)
    assert_close(data, noise((40, 6, 1)) - 2j * model_of(UVW).imag)
    assert_close(plan().predict(UVW, first_channel=4), model_of(UVW)[:, 4:])


def test_the_memos_records_are_changed_where_they_lie():
    sample = [("value", "c8"), ("weight", "f4")]
    records = np.ones(20_000, [("uvw", "f4", 3), ("time", "f4"), ("samples", sample, (6, 1))])
    records["uvw"] = random_uvw(20_000) * 1e9 / C
    predictor = plan()
    tracemalloc.start()
    predictor.subtract(records["uvw"], records["samples"]["value"], uvw_to_metres=C / 1e9)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000
    assert_close(records["samples"]["value"], 1 - model_of(records["uvw"].astype(float) * C / 1e9))
    assert (records["samples"]["weight"] == 1).all()


def test_any_order_of_axes_will_do():
    data = np.zeros((2, 6, 80), "c16")
    plan(MODEL, sm.Observation(FREQUENCIES, ["xx", "yy"])).predict(UVW[::-1], data.T[::-2])
    assert_close(data.T[1::2], model_of(UVW))
    assert not data.T[::2].any()


def test_polarised_gaussians_with_spectra_at_absolute_positions():
    width, east = 1e-4, 2e-3
    model = sm.Components(
        2, q=1, v=0.5, ra=1 + east, dec=0, shape="gaussian", major=width, terms=[-0.7],
        reference_frequency=1e9,
    )  # fmt: skip
    got = plan(model, sm.Observation(FREQUENCIES, ["xx", "xy"], phase_centre=(1, 0))).predict(UVW)
    radii = np.outer(np.hypot(*UVW.T[:2]), FREQUENCIES) / C
    taper = np.exp(-((np.pi * width * radii) ** 2) / (4 * np.log(2))) * (FREQUENCIES / 1e9) ** -0.7
    point = model_of(UVW, sources=[(1, np.degrees(np.sin(east)), 0)])
    assert_close(got, point * taper[..., None] * [3, 0.5j])


def with_antennas(**second):
    antennas = [sm.Antenna(name="a", mount="alt_az", diameter=25), sm.Antenna(**second)]
    return sm.Observation([1e9], ["xx", "rr"], antennas=antennas)


def test_each_row_has_its_antennas_feeds():
    observation = with_antennas(position=np.ones(3), feed_angles=np.radians([90, 180, 90, 90]))
    assert b"skymodel._" not in pickle.dumps(observation)
    predictor = plan(sm.Components(10, q=3, u=2, v=1), observation)
    pairs = np.array([[0, 0], [0, 1], [1, 0], [1, 1]], "i4")
    want = [[[13, 11]], [[2 + 1j, 11j]], [[2 - 1j, -11j]], [[7, 11]]]
    for first, second in (pairs.T, pairs.T.tolist(), pairs.T.astype("u8")):
        got = predictor.predict(UVW[:4], times=[6e4] * 4, antenna1=first, antenna2=second)
        assert_close(got, want)


def predict_row(**rows):
    return plan(MODEL, with_antennas()).predict(UVW[:1], **{"antenna1": [0]} | rows)


def test_an_image_is_laid_out_as_in_fits_and_a_model_can_be_replaced():
    pixels = np.zeros((5, 8))
    pixels[4, 1] = 2
    predictor = plan()
    predictor.set_model([sm.Image.centred(pixels, np.radians(0.01)), sm.Components(1)])
    assert_close(predictor.predict(UVW), 1 + model_of(UVW, sources=[(2, 0.03, 0.02)]))


@pytest.mark.parametrize("accuracy", [1e-3, 1e-6, 1e-10])
def test_the_dirty_image_and_the_psf_agree_with_ducc(accuracy):
    from ducc0.wgridder import ms2dirty

    uvw, data = random_uvw(300) / 20, noise((300, 6, 1), "c16")
    weights = np.abs(data.real).astype("f4")
    flags = data.imag > 1
    cell, shape = 4e-4, (48, 64)
    imager = sm.Imager(sm.Image.centred(np.zeros(shape), cell), OBSERVATION, accuracy=accuracy)
    for add, values in ((imager.add_dirty, data), (imager.add_psf, np.ones_like(data))):
        pixels = np.zeros(shape)
        total = add(uvw, data, pixels, weights=weights, flags=flags)
        kept = (weights * ~flags).astype(float)[..., 0]
        # ducc's first axis is x, it has exp(+2 pi i (ul + vm - w(n - 1))), and it divides by n.
        want = ms2dirty(
            uvw * [1, -1, 1], FREQUENCIES, values[..., 0], kept, *shape[::-1], cell, cell, 0, 0,
            epsilon=1e-12, do_wstacking=True,
        ).T  # fmt: skip
        m, l = (np.indices(shape).T - np.divide(shape, 2)).T * cell
        want *= np.sqrt(1 - l * l - m * m)
        assert total == pytest.approx(kept.sum())
        assert np.linalg.norm(pixels - want) < accuracy * np.linalg.norm(want)


def test_an_image_may_be_made_with_feeds_that_all_turn_together():
    def imaged(*degrees):
        antennas = [sm.Antenna(feed_angles=np.radians([it, it + 90, 0, 0])) for it in degrees]
        observation = sm.Observation(FREQUENCIES, ["xx", "xy", "yy"], antennas=antennas)
        pixels, heard = np.zeros((8, 8)), []
        frame = sm.Image.centred(pixels, 1e-5)
        imager = sm.Imager(frame, observation, progress=lambda *terms: heard.append(terms))
        data = np.broadcast_to([4, 100, 2], (40, 6, 3))
        return imager.add_dirty(UVW, data, pixels), pixels[4, 4], heard[-1]

    weight, peak, (done, total) = imaged(30, 30)
    assert (weight, peak / weight) == pytest.approx((40 * 6 * 2, 3), rel=1e-4)
    assert done == total > 0
    with pytest.raises(ValueError, match="turned together"):
        imaged(30, 0)


def run_with_gpus(script):
    here = Path(__file__).parent
    paths = {"PYTHONPATH": f"{BUILD / 'tests/python'}:{here.parent / 'support'}"}
    command = [sys.executable, here / script]
    assert subprocess.check_output(command, env=os.environ | paths, text=True) == "checked\n"


def test_arrays_on_a_gpu_stay_there():
    run_with_gpus("on_gpus.py")


@pytest.mark.slow
@pytest.mark.no_sanitizer
def test_a_uvdata_starts_again_from_its_own_samples_if_the_gpu_fails(skymodel):
    points = np.random.default_rng(0).uniform([0, -0.2, -0.2], [1, 0.2, 0.2], (4000, 3))
    np.savetxt("model.cc", points)
    shape = ["--channels", "16", "--hours", "4", "--interval", "50"]
    skymodel("simulate", "-o", "vis.h5", "--model", "model.cc", *shape)
    run_with_gpus("on_a_failing_gpu.py")


def slow_plan(**options):
    """It would take a minute."""
    model = sm.Components(np.ones(20_000), l=np.linspace(0, 0.01, 20_000))
    return plan(model, method="direct", threads=1, **options), random_uvw(500_000)


def test_other_threads_run_and_ctrl_c_interrupts():
    predictor, uvw = slow_plan()
    data = np.zeros((len(uvw), 6, 1), "c8")

    def interrupt_once_begun():
        while not data[0].any():
            time.sleep(0.01)
        signal.raise_signal(signal.SIGINT)

    threading.Thread(target=interrupt_once_begun, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        predictor.predict(uvw, data)
    assert not data[-1].any()


def test_an_exception_from_the_progress_callback_cancels():
    predictor, uvw = slow_plan(progress=lambda done, total: {}[total])
    with pytest.raises(KeyError, match=str(20_000 * 500_000 * 6)):
        predictor.predict(uvw)


def test_fewer_channels_than_the_plan_need_a_first_channel(recwarn):
    data, pixels = np.zeros((40, 4, 1), complex), np.zeros((8, 8))
    imager = sm.Imager(sm.Image.centred(pixels, 1e-5), OBSERVATION)
    plan().predict(UVW, data, first_channel=0)
    imager.add_psf(UVW, data, pixels, first_channel=0)
    assert not recwarn
    plan().add(UVW, data)
    imager.add_dirty(UVW, data, pixels)
    assert [(it.message.code, it.filename) for it in recwarn] == [("first-channel", __file__)] * 2
    assert_close(data, 2 * model_of(UVW)[:, :4])


@pytest.mark.no_sanitizer(reason="a sanitizer's own locks may be held across the fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_uses_its_parents_plan():
    model = sm.Components(np.full(2000, 1e-3))
    predictor, uvw = plan(model, method="direct", threads=2), random_uvw(2000)
    predictor.predict(uvw)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: assert_close(predictor.predict(uvw), 2, 1e-4), daemon=True
    )
    child.start()
    child.join(120)
    assert child.exitcode == 0


def predict_chunk(uvw, model, observation):
    return sm.Predictor(model, observation).predict(uvw)


def test_a_model_reaches_dasks_workers():
    import dask

    model = [MODEL, sm.Image.centred(np.ones((1, 1)), 1e-4)]
    chunks = [dask.delayed(predict_chunk)(it, model, OBSERVATION) for it in np.split(UVW, 2)]
    got = dask.compute(*chunks, scheduler="processes", num_workers=1)
    assert_close(np.concatenate(got), 1 + model_of(UVW))
    assert b"skymodel._" not in pickle.dumps((model, OBSERVATION))


def read_only():
    return np.broadcast_to(0j, (40, 6, 1))


@pytest.mark.parametrize(
    ("mistake", "kind", "text"),
    [
        (lambda: plan(acuracy=1e-3), TypeError, "no option 'acuracy'"),
        (lambda: plan(accuracy=1), ValueError, "from 0.01 to 1e-11"),
        (lambda: plan(threads="2"), TypeError, "threads"),
        (lambda: plan("model.cc"), TypeError, "a model is Components"),
        (lambda: plan(sm.Components([1, 2], [0, 0, 0])), ValueError, "one shape"),
        (lambda: plan(sm.Components(1j)), TypeError, "real numbers"),
        (lambda: plan(sm.Components(np.nan)), ValueError, "the flux is nan"),
        (lambda: plan(MODEL, sm.Observation([1e9], ["xz"])), ValueError, "xz"),
        (lambda: plan().add(UVW, read_only()), ValueError, "read-only"),
        (lambda: plan().add(UVW, np.zeros((40, 6, 1))), TypeError, "data is float64"),
        (lambda: plan().add(UVW, noise((40, 6, 1), ">c8")), TypeError, "data is >c8"),
        (lambda: plan().add(UVW, noise((40, 6))), ValueError, "row, channel, correlation"),
        (lambda: plan().add(UVW, noise((41, 6, 1))), ValueError, "41 rows"),
        (lambda: plan().add(UVW, [[[0j]]]), TypeError, "in place"),
        (lambda: predict_row(), ValueError, "needs antenna1 and antenna2"),
        (lambda: predict_row(antenna2=[2]), ValueError, "row 0 has antenna 2"),
        (lambda: predict_row(antenna2=[2**32]), ValueError, "fit in int32"),
        (lambda: predict_row(antenna2=[0.5]), ValueError, "whole numbers"),
        (lambda: predict_row(antenna2=[0, 1]), ValueError, "antenna2 has 2 rows"),
        (lambda: predict_row(antenna2=[0], times=[1, 2]), ValueError, "times has 2 rows"),
        (lambda: plan(MODEL, with_antennas(mount="tripod")), ValueError, "tripod"),
        (lambda: plan(MODEL, with_antennas(feed_angles=[0, 1])), ValueError, "feed_angles"),
        (lambda: plan(MODEL, with_antennas(feed_angles=[np.nan] * 4)), ValueError, "not finite"),
        (lambda: plan(MODEL, sm.Observation([1e9], antennas=["a"])), TypeError, "list of Antenna"),
        (lambda: sm.Predictor(MODEL, OBSERVATION, device="cuda:99"), RuntimeError, "(?i)cuda"),
    ],
)
def test_mistakes_raise_ordinary_exceptions(mistake, kind, text):
    with pytest.raises(kind, match=text) as raised:
        mistake()
    assert raised.value.code in ("usage", "input", "device")
