"""Errors and warnings. Each has one of the manual's codes, and names Python's arguments."""

import inspect
import re
import warnings
from typing import TypeVar

_Raised = TypeVar("_Raised", bound=BaseException)

_KEYWORDS = {
    "direction": "directions",
    "o": "output",
    "for": "apparent_for",
    "window": "windows",
    "verify": "verify_rows",
}
_SWITCHES = {
    "again", "allow_empty", "bandwidth_smearing", "drop_invalid", "drop_patches", "explain",
    "feed_rotation", "force", "image_steps", "in_place", "skip_autos", "skip_done", "strict",
    "subtract_all", "time_smearing", "write_flags",
}  # fmt: skip
_PHRASES = {
    r"`skymodel convert` or `info` --centre": "SkyModel.select() --centre",
    r"--centre RA,DEC,(\w+)": r"centre as a SkyCoord in \1",
    r"--centre RA,DEC": "centre=(ra, dec)",
    r"--x-feed north or east": 'x_feed="north" or "east"',
    r"--for VIS": "apparent_for",
    r"`spacing`": '"spacing"',
}
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_WORD_END = r"(?=[,;:.)]?(?:\s|$))"
_NUMBER = r"-?\d+(?:\.\d+)?"
_CHOICE = "avg|sum|reference|north|east|none|spacing|all"
_VALUE = rf"{_QUOTED}|{_NUMBER}[KMG]?|[A-Z_]{{2,}}|{_CHOICE}"
# Quoted text is the user's own, and is matched only to be passed over.
_FLAG = re.compile(
    rf"{_QUOTED}|(?<![^\s(])"
    rf"(?:--allow (?P<codes>[a-z][a-z0-9,-]*[a-z0-9])$"
    rf"|(?P<flag>--[a-z-]+|-o)(?: (?P<value>{_VALUE}))?{_WORD_END})"
)


def _as_keyword(match: re.Match[str]) -> str:
    if match["codes"]:
        return f"allow={match['codes'].split(',')}"
    if not match["flag"]:
        return match[0]
    name = match["flag"].lstrip("-").replace("-", "_")
    name, value = _KEYWORDS.get(name, name), match["value"]
    if name in _SWITCHES:
        return f"{name}=True{match[0].removeprefix(match['flag'])}"
    if value is None:
        return name
    if size := re.fullmatch(r"(\d+)([KMG])", value):
        value = f"{size[1]} * 2**{10 * ' KMG'.index(size[2])}"
    return f'{name}="{value}"' if re.fullmatch(_CHOICE, value) else f"{name}={value}"


def with_keywords(text: str) -> str:
    """The library's sentences name the command's flags: `--force` becomes `force=True`."""
    for phrase, replacement in _PHRASES.items():
        text = re.sub(phrase, replacement, text)
    return _FLAG.sub(_as_keyword, text)


def coded(raised: _Raised, code: str) -> _Raised:
    vars(raised)["code"] = code
    return raised


def bad_value(text: str) -> ValueError:
    return coded(ValueError(text), "usage")


def bad_type(text: str) -> TypeError:
    return coded(TypeError(text), "usage")


def library_error(kind: type[Exception], code: str, text: str) -> Exception:
    kind = {"missing": FileNotFoundError, "exists": FileExistsError}.get(code, kind)
    return coded(kind(with_keywords(text)), code)


def warn(code: str, text: str) -> None:
    """Blames the line that called the package."""
    level, frame = 1, inspect.currentframe()
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(coded(UserWarning(with_keywords(text)), code), stacklevel=level)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"1 {noun}" if count == 1 else f"{count} {plural or noun + 's'}"
