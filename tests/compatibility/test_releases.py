"""What earlier releases took, printed and wrote still means the same."""

import json
import re
import shutil

import ms
import pytest
from astropy.io import fits
from conftest import RELEASES
from record import options_in
from uvh5 import assert_close, read

RECORDS = {it: json.loads((it / "record.json").read_text()) for it in RELEASES}
# These keep their types, but their values depend on the machine, or are sentences for people.
FREE = re.compile(r"seconds_.*|devices?|method|plan|verify_.*|warnings|error")


def cases(section):
    """Runs a test on each entry of that section of each record, among the release's files."""
    entries = [
        pytest.param(release, key, value, id=f"{release.name} {key}")
        for release, record in RECORDS.items()
        for key, value in record[section].items()
    ]
    return pytest.mark.parametrize(("release", "key", "value"), entries, indirect=["release"])


@pytest.fixture
def release(skymodel, request):
    shutil.unpack_archive(request.param / "files.tar.xz")


def assert_kept(new, old, where="", free=False):
    """An object may gain keys."""
    assert type(new) is type(old), where
    if isinstance(old, dict):
        for key, value in old.items():
            assert key in new, where
            assert_kept(new[key], value, f"{where}/{key}", free or bool(FREE.fullmatch(key)))
    elif isinstance(old, list):
        assert free or len(new) == len(old), where
        for index, pair in enumerate(zip(new, old, strict=False)):
            assert_kept(*pair, f"{where}/{index}", free)
    elif not free:
        assert new == (pytest.approx(old, 1e-4, 1e-5) if isinstance(old, float) else old), where


def samples(name):
    if name.endswith(".h5"):
        return read(name)
    return ms.read(name, "DATA") if name.endswith(".ms") else fits.getdata(name).data


def history(skymodel, name):
    """Without the brackets, which are for people."""
    return [line.split(" (")[0] for line in skymodel("info", name)["history"]]


def test_there_is_a_release_to_keep_to():
    assert "0.1.0" in [it.name for it in RECORDS]


@cases("options")
def test_the_options_are_still_there(skymodel, release, key, value):
    assert set(value) <= set(options_in(skymodel.run(*key.split(), "--help").stdout))


@cases("runs")
def test_the_json_has_the_same_keys_and_values(skymodel, release, key, value):
    done = skymodel.run(*key.split(), "--json")
    assert done.returncode == int("error" in value), done.stderr
    assert_kept(json.loads(done.stdout), value)


@cases("subtractions")
def test_an_old_subtraction_is_recognised_and_add_undoes_it(skymodel, release, key, value):
    original, words = samples(key.split("-")[1]), [key, *value.split(), "--in-place"]
    assert abs(samples(key) - original).max() > 0.1
    assert "--again" in skymodel.refusal("subtract", *words)
    skymodel("add", *words)
    assert_close(samples(key), original, 1e-4)
    skymodel("subtract", *words)


@cases("subtractions")
def test_the_same_subtraction_leaves_the_same_samples_and_history(skymodel, release, key, value):
    name = key.split("-")[1]
    skymodel("subtract", name, *value.split(), "--in-place")
    assert_close(samples(name), samples(key), 1e-4)
    assert history(skymodel, name) == history(skymodel, key) != []
