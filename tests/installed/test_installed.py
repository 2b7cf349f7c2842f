"""What `cmake --install` delivers, used from outside the tree after being moved."""

import os
import re
import shutil
import subprocess
import sys

import ms
import numpy as np
import pytest
from conftest import BUILD, RELEASES, ROOT
from programs import output_of
from uvh5 import assert_close, model_of, random_uvw, read, write, write_model

pytestmark = [pytest.mark.xdist_group("installed"), pytest.mark.no_sanitizer, pytest.mark.slow]

# scripts/test may have made one inside the tree.
CONDA = os.environ.get("CONDA_PREFIX", "")


def with_ninja(prefix):
    return ["-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}"]


@pytest.fixture(scope="module", params=[None, *RELEASES], ids=lambda it: it.name if it else "today")
def examples(prefix, request, tmp_path_factory):
    """Those that were installed, and those of each earlier release."""
    source = (request.param or prefix / "share/doc/skymodel") / "examples"
    folder = shutil.copytree(source, tmp_path_factory.mktemp("user") / "examples")
    options = [*with_ninja(prefix), "-DCMAKE_C_FLAGS=-std=c99 -Wpedantic -Werror"]
    output_of("cmake", "-B", "build", *options, cwd=folder)
    output_of("cmake", "--build", "build", cwd=folder)
    return folder


def test_the_c_example_empties_the_records_and_keeps_their_weights(examples):
    words = output_of(examples / "build/records").split()
    assert float(words[2]) < 2e-5
    assert words[-1] == "1600"


def test_the_major_cycles_recover_the_sky(examples):
    lines = output_of(examples / "build/major_cycle").splitlines()
    assert [it for it in lines if not it.endswith("0.00 Jy")] == [
        "x 90, y 20: 1.00 Jy",
        "x 64, y 64: 3.00 Jy",
        "x 33, y 101: 0.25 Jy",
    ]


def test_the_fit_finds_the_source(prefix, examples):
    environment = os.environ | {"PYTHONPATH": str(prefix)}
    printed = output_of(sys.executable, "fit_source.py", cwd=examples, env=environment)
    assert printed == "1.50 Jy, 12.0 arcseconds east and -7.0 north\n"
    assert {"py.typed", "_core.pyi", "stimela.yml"} < set(os.listdir(prefix / "skymodel"))


def test_the_file_library_subtracts_and_its_errors_are_caught(skymodel, examples):
    output_of(examples / "build/files", write(), write_model())
    assert_close(read("vis.h5") - read("vis.residual.h5"), model_of(random_uvw(40)))
    done = subprocess.run([examples / "build/files", "vis.h5", "no.cc"], capture_output=True)
    assert (done.returncode, done.stderr[:7]) == (1, b'"no.cc"')


def test_cxx17_fills_a_model_column_from_its_own_image(skymodel, prefix):
    output_of(
        "cmake", "-S", prefix / "share/doc/skymodel/examples", "-B", "build", *with_ninja(prefix)
    )
    output_of("cmake", "--build", "build", "--target", "model_column")
    assert "++20" not in output_of("ninja", "-C", "build", "-t", "commands", "model_column")
    source = (1.5, -0.004, 0.007)
    want = np.repeat(model_of(random_uvw(24), sources=[source]), 2, 2)
    output_of("build/model_column", ms.write(DATA=want), np.radians(0.001), "found.cc")
    assert_close(ms.read("obs.ms", "MODEL_DATA"), want, 1e-4)
    assert skymodel("subtract", "obs.ms", "found.cc")["rms_after"] < 1e-4


def test_a_program_may_include_casacore_too(skymodel, prefix):
    output_of("cmake", "-S", ROOT / "tests/installed/casacore", "-B", "build", *with_ninja(prefix))
    output_of("cmake", "--build", "build")
    assert output_of("build/with_casacore") == "3.000\n"


def built_with_pkg_config(prefix, compiler, source, package):
    environment = os.environ | {"PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")}
    flags = output_of("pkg-config", "--cflags", "--libs", package, env=environment).split()
    if CONDA:
        flags.append(f"-Wl,-rpath-link,{CONDA}/lib")
    output_of(compiler, source, *flags, f"-Wl,-rpath,{prefix / 'lib'}", "-o", "program")
    return "./program"


def test_fortran_links_by_pkg_config(skymodel, prefix, examples):
    program = built_with_pkg_config(prefix, "gfortran", examples / "arrays.f90", "skymodel")
    assert [float(it) for it in output_of(program).split()] == [0, 3, -3, 0]


def test_c_reads_a_model_file_through_both_libraries(skymodel, prefix):
    source = ROOT / "tests/installed/model_file.c"
    program = built_with_pkg_config(prefix, "cc", source, "skymodel-io")
    assert output_of(program, write_model()) == "2.5 Jy\n"
    assert output_of(program, "no.cc").startswith('status 4: "no.cc"')
    assert "no components" in output_of(program, write_model("empty.cc", []))
    assert output_of(program, "--allow-empty", "empty.cc") == "0 Jy\n"


def test_the_libraries_have_sonames_and_only_public_symbols(prefix):
    public = (
        r"skymodel_[a-z_]+|SKYMODEL_[\w.]+|typeinfo (name )?for skymodel::Error"
        r"|skymodel::(?:io::)?(Predictor|Imager|Reader)::(~?\2|operator=|[a-z_]+)(\[abi:cxx11\])?\(.*"
        r"|skymodel::io::(read_models?|write_model|(subtract|add|predict|divide|peel)(_model)?)\(.*"
        r"|skymodel::jones_term_of\(.*"
        r"|skymodel::c::set_last_error.*"
    )
    exported = set()
    for name in ("libskymodel.so", "libskymodel-io.so"):
        assert f"soname: [{name}.0]" in output_of("readelf", "-d", prefix / "lib" / name)
        listing = output_of("nm", "-DCj", "--defined-only", prefix / "lib" / name)
        exported |= {line.split("@")[0] for line in listing.splitlines()}
    assert [it for it in exported if not re.fullmatch(public, it)] == []
    header = (prefix / "include/skymodel/skymodel.h").read_text()
    declared = set(re.findall(r"(skymodel_\w+)\(", header))
    assert declared == {it for it in exported if it.startswith("skymodel_")}
    assert not re.search("hdf5|casa|mpi", output_of("readelf", "-d", prefix / "lib/libskymodel.so"))


def test_nothing_installed_points_into_the_tree(prefix):
    for path in [*prefix.glob("bin/*"), *prefix.rglob("*.so")]:
        assert str(ROOT) not in output_of("readelf", "-d", path).replace(CONDA, "")
    for path in [*prefix.rglob("*.cmake"), *prefix.rglob("*.pc")]:
        assert str(ROOT) not in path.read_text()
    assert "mpi" not in output_of("readelf", "-d", prefix / "bin/skymodel")


def test_no_library_is_sought_in_the_current_folder(prefix):
    patterns = ["bin/*", "lib/*.so", "skymodel/*.so", "python/skymodel/*.so"]
    paths = [path for top in (BUILD, prefix) for it in patterns for path in top.glob(it)]
    assert BUILD / "bin/skymodel" in paths
    for path in paths:
        for folders in re.findall(r"\(R(?:UN)?PATH\).*\[(.*)\]", output_of("readelf", "-d", path)):
            assert all(it.startswith(("/", "$ORIGIN")) for it in folders.split(":")), path
