"""Faults that strace injects while a Measurement Set is written."""

import os
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import ms

CHANGES = (
    "openat,write,pwrite64,sendfile,copy_file_range,ftruncate,fsync,mkdir,symlink,rename,unlink,"
    "unlinkat,rmdir,chmod,fchmod,chown"
)


class Sweep:
    """Runs one command again and again, with a fault at one of its system calls.

    It changes obs.ms, which is a fresh copy of original.ms each time.
    """

    def __init__(self, command):
        self.command = command
        self.before = ms.contents("original.ms")
        assert self.run("-y", "-e", f"trace={CHANGES}").returncode == 0
        self.after = ms.contents("obs.ms")
        assert self.after != self.before

        self.steps, counts = [], Counter()
        for line in Path("trace").read_text().splitlines():
            call = line.split("(")[0]
            counts[call] += 1
            if "obs.ms" in line and (call != "openat" or "O_CREAT" in line):
                self.steps.append((call, counts[call], line))

    def run(self, *options):
        shutil.rmtree("obs.ms", ignore_errors=True)
        shutil.copytree("original.ms", "obs.ms", symlinks=True)
        # LeakSanitizer cannot work under a tracer, and OpenMP looks for plugins at no fixed step.
        quiet = {"ASAN_OPTIONS": "detect_leaks=0", "OMP_TARGET_OFFLOAD": "DISABLED"}
        command = ["strace", "-o", "trace", *options, *self.command]
        return subprocess.run(command, capture_output=True, text=True, env=os.environ | quiet)

    def faults(self, fault, calls=CHANGES, sample=None):
        """With SKYMODEL_EVERY_FAULT, at every step; else at the `sample` of them."""
        steps = [step for step in self.steps if step[0] in calls.split(",")]
        for call, count, line in steps if "SKYMODEL_EVERY_FAULT" in os.environ else sample(steps):
            yield line, self.run("-e", f"trace={call}", "-e", f"inject={call}:{fault(count)}")
