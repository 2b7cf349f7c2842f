"""skymodel-mpi under Open MPI's mpirun, with every rank on this machine."""

import os
import pwd
import re
import subprocess
from pathlib import Path

from conftest import Command

SETTINGS = {
    "pml": "ob1",
    "btl": "self,vader",
    "oob_tcp_if_include": "lo",
    "mpi_yield_when_idle": "1",
    "orte_execute_quiet": "1",
    # Else mpirun rests for a second between the signals that end a run.
    "odls_base_sigkill_timeout": "0",
}


def unprivileged():
    """Options for subprocess. mpirun is not for root, so root hands the folder to nobody."""
    if os.geteuid() != 0:
        return {}
    user = pwd.getpwnam("nobody")
    for path in [Path(), *Path().rglob("*")]:
        os.chown(path, user.pw_uid, user.pw_gid, follow_symlinks=False)
    return {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}


class Ranks(Command):
    def __init__(self, program, count):
        self.program, self.count = program, count

    def start(self, *words, last=(), settings=None, **options):
        """The last rank gets the further options for mpirun in `last`."""
        words = [self.program, *map(str, words)]
        command = ["-n", str(self.count), *words]
        if last:
            command = ["-n", str(self.count - 1), *words, ":", "-n", "1", *last, *words]
        environment = os.environ | {"HOME": str(self.program.parent)}
        for name, value in (SETTINGS | (settings or {})).items():
            environment[f"OMPI_MCA_{name}"] = value
        return subprocess.Popen(
            [
                "mpirun",
                "--oversubscribe",
                "--bind-to",
                "none",
                "--timeout",
                "120",
                *command,
            ],
            env=environment,
            text=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            **unprivileged() | options,
        )

    def run(self, *words, **options):
        with self.start(*words, **options) as launcher:
            output, errors = launcher.communicate()
        # Open MPI 5 reports a failure between rules, even when quiet. Its event loop sometimes
        # complains as it closes the ranks' pipes.
        errors = re.sub(r"(?ms)^-{40,}\n.*?^-{40,}\n\0?|^\[warn\] Epoll .*?\n", "", errors)
        return subprocess.CompletedProcess(words, launcher.returncode, output, errors)


def processes_of(launcher):
    """Their ids, by rank."""
    listing = subprocess.check_output(["ps", "-o", "pid=", "--ppid", str(launcher.pid)])
    found = {}
    for child in map(int, listing.split()):
        environment = Path(f"/proc/{child}/environ").read_bytes()
        found[int(re.search(rb"\0OMPI_COMM_WORLD_RANK=(\d+)", environment)[1])] = child
    return found
