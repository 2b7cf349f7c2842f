"""A C program that was compiled and linked with one release runs with every later one."""

import re
import subprocess
from pathlib import Path

import pytest
from conftest import RELEASES, ROOT
from programs import output_of
from uvh5 import write_model

pytestmark = [pytest.mark.xdist_group("installed"), pytest.mark.no_sanitizer]
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda it: it.name)


def declarations(folder):
    return re.sub(
        r"/\*.*?\*/", "", (folder / "include/skymodel/skymodel.h").read_text(), flags=re.S
    )


def prototypes(folder):
    return re.findall(r"^(?:int|void|const char\*) skymodel_[^;]*;", declarations(folder), re.M)


def layout(folder):
    """The value of each constant, the size of each struct, and where each field lies."""
    header = declarations(folder)
    items = {name: f"{name}, 0" for name in re.findall(r"(SKYMODEL_\w+) =", header)}
    for struct, body in re.findall(r"typedef struct (\w+) \{(.*?)\}", header, re.S):
        items[struct] = f"0, sizeof({struct})"
        for field in re.findall(r"(\w+)(?:\[\d+\])?[,;]", body):
            items[f"{struct}.{field}"] = (
                f"offsetof({struct}, {field}), sizeof(({struct}*)0)->{field}"
            )
    Path("layout.c").write_text(
        "#include <skymodel/skymodel.h>\n#include <stdio.h>\n"
        'static void show(long a, long b) { printf("%ld %ld\\n", a, b); }\n'
        f"int main(void) {{ {''.join(f'show({it});' for it in items.values())} }}\n"
    )
    output_of("cc", "-I", folder / "include", "layout.c", "-o", "layout")
    rows = [tuple(map(int, line.split())) for line in output_of("./layout").splitlines()]
    return dict(zip(items, rows, strict=True))


@each_release
def test_nothing_has_moved_and_structs_grow_only_past_their_old_end(skymodel, release):
    old, new = layout(release), layout(ROOT)
    assert old["skymodel_block.rows"] == (8, 8)
    growing = {name.removesuffix(".size") for name in old if name.endswith(".size")}
    assert [it for it in old if it not in growing and new.get(it) != old[it]] == []
    for name in new.keys() - old.keys():
        struct = name.partition(".")[0]
        # A field in the old padding would be read from whatever an old program left there.
        assert struct not in old or new[name][0] >= old[struct][1], name


@each_release
def test_functions_keep_their_types(skymodel, release):
    Path("again.c").write_text("\n".join(["#include <skymodel/skymodel.h>", *prototypes(release)]))
    output_of("cc", "-I", ROOT / "include", "-fsyntax-only", "again.c")


def stand_in(release, name, functions):
    """A library with a release's soname and symbols, to link with."""
    Path("empty.c").write_text("".join(f"void {it}(void) {{}}\n" for it in functions))
    Path("empty.map").write_text("SKYMODEL_0 { global: *; };")
    soname = f"lib{name}.so.{'0.1' if release.name == '0.1.0' else '0'}"
    options = f"-Wl,-soname,{soname},--version-script=empty.map"
    output_of("cc", "-shared", "-fPIC", "empty.c", options, "-o", f"lib{name}.so")
    return f"./lib{name}.so"


@pytest.mark.parametrize("release", [*RELEASES, ROOT], ids=[*(it.name for it in RELEASES), "today"])
def test_a_program_runs_without_being_linked_again(skymodel, prefix, release):
    functions = {re.search(r"skymodel_\w+", it)[0] for it in prototypes(release)}
    on_files = {it for it in functions if re.search("_files|_beams_", it)}
    libraries = [
        stand_in(release, "skymodel", functions - on_files),
        stand_in(release, "skymodel-io", on_files),
    ]
    source = ROOT / "tests/installed/every_struct.c"
    output_of("cc", "-I", release / "include", source, *libraries, f"-Wl,-rpath,{prefix / 'lib'}")
    write_model()
    write_model("empty.cc", [])
    # A component of 2 Jy, a pixel of 0.5 and a file of 2.5, on a baseline of no length.
    assert output_of("./a.out") == "5.000 Jy, 5.000 Jy/beam\n"


def test_a_cxx_program_of_another_version_cannot_call_the_library(skymodel, prefix):
    listing = output_of("nm", "-Dj", "--defined-only", prefix / "lib/libskymodel.so")
    symbol = re.search(r"^_ZN8skymodel9Predictor\w+", listing, re.M)[0]
    Path("old.c").write_text(f"void {symbol}(void); int main(void) {{ {symbol}(); }}")
    library = stand_in(RELEASES[0], "skymodel", [symbol])
    output_of("cc", "old.c", library, f"-Wl,-rpath,{prefix / 'lib'}")
    done = subprocess.run("./a.out", capture_output=True, text=True)
    assert f"undefined symbol: {symbol}" in done.stderr
