"""The Python package on files and on pyuvdata's objects."""

import os
import re
from pathlib import Path

import astropy.units as u
import ms
import numpy as np
import pytest
import skymodel as sm
from conftest import ROOT
from fits import CELL, write_image
from skymodel._messages import with_keywords
from skymodel._options import PeelOptions
from uvh5 import (
    FREQUENCIES,
    SOURCES,
    assert_close,
    model_of,
    noise,
    random_uvw,
    read,
    timed,
    write,
    write_model,
)

pytestmark = pytest.mark.usefixtures("skymodel")


def test_a_file_gets_the_commands_result_and_warnings(skymodel):
    with pytest.warns(UserWarning, match="residual"):
        summary = sm.subtract(write(), write_model(), verify_rows=4)
    assert summary.output == Path("vis.residual.h5")
    assert_close(read("vis.h5") - read(summary.output), model_of(random_uvw(40)))
    printed = skymodel("subtract", "vis.h5", "model.cc", "--force")
    for key in ("rows", "flux", "rms_before", "rms_after", "warnings", "pol_convention"):
        assert getattr(summary, key) == printed[key]


def test_options_and_selectors_are_passed_on():
    sm.predict(write(), [write_model()], output="a.h5", selectors={"exclude_brightest": 1})
    assert_close(read("a.h5"), model_of(random_uvw(40), sources=SOURCES[1:]))
    sm.add("a.h5", "model.cc", in_place=True, selectors={"brightest": 1}, pol_convention="sum")
    assert_close(read("a.h5"), model_of(random_uvw(40), sources=[(1, 0.01, -0.02), SOURCES[1]]))


def test_an_empty_model_is_zero_on_request():
    empty = write_model("empty.cc", [])
    with pytest.raises(ValueError, match="no components"):
        sm.read_model(empty)
    assert len(sm.SkyModel(empty, allow_empty=True)) == 0
    with pytest.warns(UserWarning, match="the brightest has 2 Jy"):
        assert len(sm.SkyModel(write_model()).select(min_flux=3, allow_empty=True)) == 0
    assert not read(sm.predict(write(), empty, allow_empty=True).output).any()


def test_a_cone_on_offsets_names_the_argument_that_it_needs():
    with pytest.raises(ValueError, match=r"give SkyModel.select\(\) centre=\(ra, dec\)"):
        sm.SkyModel(write_model()).select(cone="10,20,1")


def test_failures_raise_and_leave_no_output():
    def cancel(done, total):
        raise KeyboardInterrupt

    with pytest.raises(FileNotFoundError):
        sm.subtract(write(), "missing.cc")
    with pytest.raises(KeyboardInterrupt):
        sm.subtract("vis.h5", write_model(), progress=cancel)
    Path("bad.cc").write_text("1 2 three\n")
    with pytest.raises(ValueError, match="three"):
        sm.subtract("vis.h5", "bad.cc")
    assert sorted(os.listdir()) == ["bad.cc", "model.cc", "vis.h5"]


def test_models_from_files_are_plain_data():
    pixels = np.zeros((3, 4))
    pixels[2, 0] = 3
    model = sm.read_model(write_model(), write_image("m.fits", pixels))
    assert sorted(np.concatenate([np.ravel(part.flux) for part in model])) == [0.5, 2, 3]
    got = sm.Predictor(model, sm.Observation(FREQUENCIES, phase_centre=(1, 0.5)))
    want = model_of(random_uvw(40), sources=[*SOURCES, (3, 2 * CELL, CELL)])
    assert_close(got.predict(random_uvw(40)), want)


@pytest.mark.filterwarnings("ignore")
def test_a_model_in_memory_goes_into_a_column():
    pixels = np.random.default_rng(3).uniform(0, 0.01, (12, 10)).astype("f4")
    y, x = np.indices(pixels.shape).reshape(2, -1)
    points = np.transpose([pixels.ravel(), (5 - x) * 0.002, (y - 6) * 0.002])
    model = [sm.Image.centred(pixels, 0.002 * u.deg), sm.Components(3), write_model()]
    want = 3 + model_of(random_uvw(24), sources=[*points, *SOURCES])

    summary = sm.predict(ms.write(), model)
    assert (summary.output_column, summary.components) == ("MODEL_DATA", 123)
    assert_close(ms.read("obs.ms", "MODEL_DATA"), want, 1e-4)
    with ms.table("obs.ms/HISTORY") as history:
        assert "skymodel.predict('obs.ms'" in str(history[-1])
    sm.subtract("obs.ms", model, in_place=True)
    assert_close(ms.read("obs.ms", "DATA"), noise((24, 12)).reshape(24, 6, 2) - want, 1e-4)
    with pytest.raises(ValueError, match="again=True") as raised:
        sm.subtract("obs.ms", model, in_place=True)
    assert raised.value.code == "history"
    sm.add("obs.ms", model, in_place=True)
    assert_close(ms.read("obs.ms", "DATA"), noise((24, 12)).reshape(24, 6, 2), 1e-4)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("filled", [0, 0.05, 1], ids=["table", "sparse", "dense"])
def test_the_history_knows_a_model_in_a_file_and_in_memory_as_one(filled):
    pixels = np.random.default_rng(3).uniform(0, 1, (70, 66))
    name = write_image("m.fits", pixels * (pixels < filled) / 100) if filled else write_model()
    first = sm.predict(write(), name, output="a.h5")
    second = sm.predict("vis.h5", sm.SkyModel(name), output="b.h5")
    assert first.models[0]["fingerprint"] == second.models[0]["fingerprint"]
    assert_close(read("a.h5"), read("b.h5"), 1e-4)
    sm.subtract("vis.h5", sm.read_model(name), in_place=True)
    with pytest.raises(ValueError, match="already subtracted"):
        sm.subtract("vis.h5", name)


@pytest.mark.filterwarnings("error")
def test_empty_parts_in_memory_are_zero_on_request():
    nothing = [sm.Image.centred(np.zeros((4, 4)), 1e-5), sm.Components([])]
    assert not read(sm.predict(write(), nothing, allow_empty=True).output).any()
    summary = sm.predict("vis.h5", [nothing, write_model()], force=True, allow_empty=True)
    assert [it["name"] for it in summary.models] == ["model.cc"]
    sm.SkyModel(nothing).write("empty.cc")
    assert len(sm.SkyModel("empty.cc", allow_empty=True)) == 0


@pytest.mark.filterwarnings("ignore")
def test_fill_and_x_feed():
    name = ms.write(fields=[(1, 0.5), (2, 0.5)])
    sm.predict(name, sm.Components(5, q=2), field=0, fill=250 * u.mJy, x_feed="east")
    chosen = (np.arange(24) // 6 % 2 == 0)[:, None, None]
    assert_close(ms.read(name, "MODEL_DATA"), np.where(chosen, [3, 7], 0.25))
    assert sm.Reader(name, field=0, x_feed="east").observations[0].correlations == ["yy", "xx"]


def test_a_bad_model_in_memory_writes_nothing():
    with pytest.raises(ValueError, match=r"component 2: .*drop_invalid=True"):
        sm.predict(write(), sm.Components([1, np.nan]))
    assert os.listdir() == ["vis.h5"]
    with pytest.warns(UserWarning, match="left out"):
        assert sm.predict("vis.h5", sm.Components([1, np.nan]), drop_invalid=True).flux == 1


def test_explain_writes_nothing_and_a_report_has_pictures(skymodel):
    summary = sm.subtract(write(), write_model(), explain=True)
    assert summary.plan == skymodel("subtract", "vis.h5", "model.cc", "--explain")["plan"]
    assert summary.seconds_estimated > 0
    with pytest.raises(ValueError, match=r"must end in \.html"):
        sm.subtract("vis.h5", "model.cc", report="page.txt")
    with pytest.raises(ValueError, match="only subtract"):
        sm.add("vis.h5", "model.cc", report="page.html")
    assert sorted(os.listdir()) == ["model.cc", "vis.h5"]

    with pytest.warns(UserWarning, match="residual"):
        summary = sm.subtract("vis.h5", sm.SkyModel("model.cc"), report="page.html")
    page = summary.report.read_text()
    assert f"{summary.rms_after:.6g}" in page
    assert "SkyModel: 2 components" in page
    assert page.count("data:image/png") >= 2
    assert len(repr(summary)) < 130


def test_progress_reaches_its_total_although_rows_are_passed_over():
    uvw, flags, heard = random_uvw(40), np.zeros((40, 6, 2), bool), []
    uvw[-1], flags[-1] = np.nan, True
    name = write(uvw_array=uvw, flags=flags)
    sm.predict(name, write_model(), progress=lambda *terms: heard.append(terms))
    assert heard[-1] == (40 * 6 * 2, 40 * 6 * 2)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("keywords", "flags"),
    [
        ({"horizon": 80}, "--horizon 80"),
        ({"horizon": 4800 * u.arcmin}, "--horizon 80"),
        ({"smearing_interval": 0.5 * u.min}, "--smearing-interval 30"),
    ],
)
def test_keywords_that_change_the_result_are_the_commands(skymodel, keywords, flags):
    skymodel("simulate", "-o", "vis.h5", "--interval", 3600, "--channels", 2)
    smeared = {"time_smearing": True, "force": True}
    usual = read(sm.predict("vis.h5", write_model(), horizon="none", **smeared).output)
    skymodel("predict", "vis.h5", "model.cc", "-o", "want.h5", "--time-smearing", *flags.split())
    got = read(sm.predict("vis.h5", "model.cc", **smeared, **keywords).output)
    assert_close(got, read("want.h5"))
    assert np.abs(got - usual).max() > 0.1


@pytest.mark.filterwarnings("ignore")
def test_a_result_that_is_done_is_skipped(skymodel):
    options = {"windows": np.array([3, 7]), "skip_done": True}
    first = sm.subtract(write(**timed()), sm.SkyModel(write_model()), **options)
    printed = skymodel("subtract", "vis.h5", "model.cc", "--window", "3,7", "-o", "other.h5")
    assert (first.skipped, first.chi_squared) == (False, printed["chi_squared"])
    assert sm.subtract("vis.h5", "model.cc", **options).skipped
    with pytest.raises(FileExistsError):
        sm.subtract("vis.h5", sm.Components(1), **options)


def test_warnings_and_errors_have_codes():
    refusal = r"strict=True .* allow=\['residual-rose'\]"
    with (
        pytest.warns(UserWarning, match="residual"),
        pytest.raises(ValueError, match=refusal) as raised,
    ):
        sm.subtract(write(), write_model(), strict=True)
    assert raised.value.code == "strict"
    with pytest.warns(UserWarning, match="residual") as heard:
        summary = sm.subtract("vis.h5", "model.cc", strict=True, allow="residual-rose")
    assert [(it.message.code, it.filename) for it in heard] == [("residual-rose", __file__)]
    assert summary.warning_codes == ["residual-rose"]
    for code, model in (("exists", "model.cc"), ("missing", "no.cc")):
        with pytest.raises(OSError, match=r"exists|No such") as raised:
            sm.subtract("vis.h5", model)
        assert raised.value.code == code


@pytest.mark.parametrize(
    ("text", "in_python"),
    [
        ("give --in-place or -o, not both", "give in_place=True or output, not both"),
        ("try --pol-convention sum", 'try pol_convention="sum"'),
        ("give --memory 96M", "give memory=96 * 2**20"),
        ("with --image-order 2; --window needs", "with image_order=2; windows needs"),
        ('--name "a --force" matches', 'name="a --force" matches'),
        ("a--force.h5: -o.h5 --force.h5 (--again)", "a--force.h5: -o.h5 --force.h5 (again=True)"),
    ],
)
def test_messages_name_keywords_and_keep_the_users_text(text, in_python):
    assert with_keywords(text) == in_python


def test_every_flag_in_the_librarys_messages_becomes_a_keyword():
    keywords = {*PeelOptions.__optional_keys__}
    keywords |= {"apparent_for", "centre", "drop_patches", "output_format"}
    sources = [it for folder in ("io", "pipeline") for it in (ROOT / folder).rglob("*.cpp")]
    flags = {
        it
        for path in sources
        for it in re.findall(
            r"(?<!skymodel devices )--[a-z][a-z-]*[a-z]\b(?!-)",
            " ".join(re.findall(r'"(?:[^"\\\n]|\\.)*"', path.read_text())),
        )
    }
    assert "--force" in flags
    names = {with_keywords(it).removesuffix("=True") for it in flags}
    assert names - keywords == set()


@pytest.mark.filterwarnings("ignore")
def test_a_uvdata_drops_to_its_noise(real):
    from astropy.utils import iers
    from pyuvdata import UVData

    iers.conf.auto_download = False
    data = UVData.from_file(real / "pairs/3c111_c/vis.uvh5", run_check=False)
    before = data.data_array.copy()
    model = real / "pairs/3c111_c/clean.mod"
    summary = sm.subtract(data, model)
    assert (data.data_array == before).all()
    assert summary.rms_after == pytest.approx(0.028923, rel=1e-4)
    on_disk = sm.subtract(real / "pairs/3c111_c/vis.uvh5", model, output="out.h5").output
    assert_close(summary.output.data_array, read(on_disk).reshape(before.shape))

    with pytest.raises(ValueError, match="already"):
        sm.subtract(summary.output, model)
    planned = sm.subtract(data, model, explain=True, in_place=True)
    assert (planned.output, bool(planned.plan)) == (None, True)
    assert (data.data_array == before).all()
    Path("named.txt").write_text(
        "name flux deltax[arcsec] deltay[arcsec]\na 1 0 0\nb 2 0 0\nc 4 0 0"
    )
    named = sm.read_model("named.txt")
    assert sm.predict(data, named, selectors={"exclude_name": ("b", "c")}).flux == 1
    assert sm.add(summary.output, sm.read_model(model), in_place=True).output is summary.output
    assert_close(summary.output.data_array, before)


@pytest.mark.filterwarnings("ignore")
def test_a_uvdata_takes_x_feed(real):
    from pyuvdata import UVData

    data = UVData.from_file(real / "beams/mounts/linear.uvh5", run_check=False)
    for x_feed, xx in [("north", 7), ("east", 3)]:
        model = sm.predict(data, sm.Components(5, q=2), x_feed=x_feed).output
        assert_close(model.data_array[..., list(model.polarization_array).index(-5)], xx)


@pytest.mark.filterwarnings("ignore")
def test_a_uvdata_only_warns_of_an_empty_model_in_memory(real):
    from pyuvdata import UVData

    data = UVData.from_file(real / "beams/mounts/linear.uvh5", run_check=False)
    with pytest.warns(UserWarning, match="no components"):
        assert not sm.predict(data, sm.Components([])).output.data_array.any()
    with pytest.raises(ValueError, match="empty-model"):
        sm.predict(data, sm.Components([]), strict=True)
    with pytest.raises(ValueError, match="skip_done is for files"):
        sm.subtract(data, sm.Components(1), skip_done=True)
