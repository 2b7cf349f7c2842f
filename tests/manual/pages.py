"""The pages of the manual, and the samples in them."""

import re
from pathlib import Path

from conftest import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
# A reader follows these from top to bottom, in one folder.
WALKTHROUGHS = [it for it in PAGES if it.stem == "tutorial" or it.parent.name == "recipes"]


def samples_in(page: Path):
    """Each as the words after its opening fence, and its text."""
    return re.findall(r"^```(.*)\n((?s:.*?))^```$", page.read_text(), re.MULTILINE)
