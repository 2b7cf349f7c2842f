"""Running compilers, CMake and WSClean."""

import shutil
import subprocess

import pytest


def output_of(*command, **options):
    return subprocess.check_output(list(map(str, command)), text=True, **options)


def require_wsclean():
    if not shutil.which("wsclean"):
        pytest.skip("WSClean is not installed")


def wsclean(options):
    require_wsclean()
    subprocess.run(["wsclean", "-j", "1", *options.split()], check=True, capture_output=True)
