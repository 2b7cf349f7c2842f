import json
import os
import shutil
import signal
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import pytest
from programs import output_of

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = Path(os.environ.get("SKYMODEL_PROGRAM", ROOT / "build/bin/skymodel")).resolve()
BUILD = PROGRAM.parents[1]
RELEASES = sorted(it.parent for it in ROOT.glob("tests/compatibility/*/record.json"))

# A shell's background job inherits an ignored SIGINT, and would pass that on to the program.
signal.signal(signal.SIGINT, signal.default_int_handler)


class Command:
    """Runs the program as a user would."""

    program = PROGRAM

    def run(self, *words, **options):
        command = [PROGRAM, *map(str, words)]
        return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)

    def __call__(self, *words, **options):
        done = self.run(*words, "--json", **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def refusal(self, *words, status=1, **options):
        """The one line of an error that left the folder as it was."""
        before = snapshot()
        done = self.run(*words, **options)
        assert done.returncode == status, done.stderr
        assert done.stdout == ""
        (line,) = done.stderr.splitlines()
        assert line.startswith("skymodel: error: ")
        assert snapshot() == before
        return line


def snapshot():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@pytest.fixture
def skymodel(tmp_path, monkeypatch):
    """The program, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    # Python needs AddressSanitizer preloaded, but the program has its own copy.
    if "libasan" in os.environ.get("LD_PRELOAD", ""):
        monkeypatch.delenv("LD_PRELOAD")
    return Command()


@pytest.fixture
def samples():
    return ROOT / "data"


def real_files(extension):
    """Their names within the folder that `real` gives."""
    if "SKYMODEL_TEST_DATA" not in os.environ:
        return []
    folder = ROOT / os.environ["SKYMODEL_TEST_DATA"]
    return sorted(str(path.relative_to(folder)) for path in folder.glob(f"**/*.{extension}"))


@pytest.fixture
def real():
    if "SKYMODEL_TEST_DATA" not in os.environ:
        pytest.skip("SKYMODEL_TEST_DATA is not set")
    return ROOT / os.environ["SKYMODEL_TEST_DATA"]


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """What `cmake --install` delivers, after being moved."""
    folder = tmp_path_factory.mktemp("installed")
    output_of("cmake", "--install", BUILD, "--prefix", folder / "first")
    output_of("cmake", "--install", BUILD, "--prefix", folder / "first", "--component", "python")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="session")
def open_folder():
    """One that any user can reach, unlike pytest's own, with a copy of skymodel-mpi."""
    if not PROGRAM.with_name("skymodel-mpi").exists():
        pytest.skip("skymodel-mpi was not built")
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        shutil.copy(PROGRAM.with_name("skymodel-mpi"), folder)
        yield Path(folder)


@pytest.fixture
def ranks(skymodel, open_folder, monkeypatch):
    """skymodel-mpi on a number of ranks, in an empty folder."""
    from ranks import Ranks

    monkeypatch.chdir(tempfile.mkdtemp(dir=open_folder))
    return partial(Ranks, open_folder / "skymodel-mpi")
