"""check_skips.py BUILD: fails if scripts/test skipped anything that this machine could have run."""

import re
import sys
from pathlib import Path
from xml.etree import ElementTree

# CI installs all the software, so only hardware may be missing.
HARDWARE = re.compile(r"\b(GPUs?|NVIDIA|cudaGetDeviceCount|AVX|instruction set)", re.IGNORECASE)


def skips(case):
    """The reasons. pytest gives them in the report, and GoogleTest in its output."""
    printed = re.findall(r": Skipped\n(.*)", case.findtext("system-out", ""))
    return printed or [it.text or it.get("message") for it in case.iter("skipped")]


def faults(report):
    cases = list(ElementTree.parse(report).iter("testcase"))
    if not cases:
        yield f"{report} has no tests"
    for case in cases:
        for reason in skips(case):
            if not HARDWARE.search(reason):
                yield f"{case.get('name')} was skipped: {reason}"


reports = [Path(sys.argv[1], f"{it}-tests.xml") for it in ("library", "command")]
sys.exit("\n".join(fault for report in reports for fault in faults(report)) or None)
