"""Running compilers and CMake."""

import subprocess


def output_of(*command, **options):
    return subprocess.check_output(list(map(str, command)), text=True, **options)
