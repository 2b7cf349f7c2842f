"""A build or a run of CI that leaves something out does not pass for a complete one."""

import subprocess
import sys

import pytest
from conftest import ROOT

pytestmark = pytest.mark.no_sanitizer

PASSES = "def test_it(): pass"
# As ctest reports a test that GoogleTest skipped.
SKIPPED = """<testsuite><testcase name="A.B" status="notrun">
<skipped message="SKIP_REGULAR_EXPRESSION_MATCHED"/><system-out>[ RUN      ] OnAGpu.B
a_test.cpp:22: Skipped
{}
[  SKIPPED ] OnAGpu.B (0 ms)</system-out></testcase></testsuite>"""


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, **options)


@pytest.mark.parametrize(
    ("module", "reason", "complaint"),
    [
        (PASSES, "no NVIDIA driver is installed", ""),
        (PASSES, "SKYMODEL_TEST_DATA is not set", "SKYMODEL_TEST_DATA"),
        ("import pytest; pytest.importorskip('absent')", "there is no GPU", "absent"),
    ],
)
def test_ci_lets_only_hardware_be_missing(tmp_path, module, reason, complaint):
    (tmp_path / "test_one.py").write_text(PASSES)
    (tmp_path / "test_two.py").write_text(module)
    (tmp_path / "library-tests.xml").write_text(SKIPPED.format(reason))
    run(sys.executable, "-m", "pytest", "--junit-xml=command-tests.xml", cwd=tmp_path, check=True)
    done = run(sys.executable, ROOT / ".ci/check_skips.py", tmp_path)
    assert done.returncode == bool(complaint), done.stderr
    assert complaint in done.stderr


def test_a_build_that_requires_cuda_fails_without_it(tmp_path):
    options = ["-DSKYMODEL_CUDA=REQUIRED", "-DCMAKE_CUDA_COMPILER=NOTFOUND"]
    done = run("cmake", "-S", ROOT, "-B", tmp_path, "-G", "Ninja", *options)
    assert done.returncode != 0
    assert "No working nvcc was found, but SKYMODEL_CUDA is REQUIRED" in done.stderr
