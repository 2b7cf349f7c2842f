"""A Measurement Set loses nothing: not to a slip, another program, a kill or a full disk."""

import fcntl
import json
import os
import re
import resource
import shutil
import signal
import subprocess
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import ms
import numpy as np
import pytest
import uvh5
from ms import cells, table, tables
from sweep import Sweep
from uvh5 import noise, write_model

pytestmark = pytest.mark.slow


def refusal(skymodel, *words, status=1):
    before = ms.files("obs.ms")
    line = skymodel.refusal(*words, status=status)
    assert ms.files("obs.ms") == before
    return line


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("-o out.ms", 2, "--output-column"),
        ("--output-column OLD", 1, "--force"),
        ("--output-column DATA --force", 1, "--in-place"),
        ("--output-column OLD --in-place", 2, "names another"),
        ("--output-column UVW --force", 1, "not for visibilities"),
        ("--output-column WEIGHT_SPECTRUM", 1, "not for visibilities"),
        ("--output-column a/b", 2, "cannot name a column"),
        ("--data-column data", 1, "can be DATA or OLD"),
        ("--data-column FLAG", 1, "does not hold"),
    ],
)
def test_slips(skymodel, options, status, message):
    ms.add_column(ms.write(), "OLD", noise((24, 6, 2)))
    words = ["subtract", "obs.ms", write_model(), *options.split()]
    assert message in refusal(skymodel, *words, status=status)


@pytest.mark.parametrize("option", ["--data-column=DATA", "--output-column=SUM_DATA"])
def test_other_formats_have_no_columns(skymodel, option):
    words = ["add", uvh5.write(), write_model(), option]
    assert "only for Measurement Sets" in skymodel.refusal(*words, status=2)


@pytest.mark.parametrize(
    ("place", "column", "row", "value", "message"),
    [
        ("", "DATA_DESC_ID", 5, 3, "row 5 has the DATA_DESC_ID 3"),
        ("", "FIELD_ID", 5, -1, "row 5 has the FIELD_ID -1"),
        ("", "UVW", 7, np.array([np.nan, 0, 0]), "UVW: row 7 "),
        ("", "DATA_DESC_ID", 4, 0, "row 4 has the shape [2, 3]"),
        ("DATA_DESCRIPTION", "POLARIZATION_ID", 1, 9, "POLARIZATION_ID 9"),
        ("POLARIZATION", "CORR_TYPE", 0, np.array([13, 9, 9, 9], "i4"), "CORR_TYPE is 13"),
        ("SPECTRAL_WINDOW", "CHAN_FREQ", 0, np.array([1e9, 0]), "data description 2: a channel"),
        ("FIELD", "PHASE_DIR", 0, np.array([[0, 2.0]]), "field 0: "),
    ],
)
def test_damage_is_named(skymodel, place, column, row, value, message):
    with table(Path(ms.write(bands=ms.RAGGED), place), write=True) as it:
        it.putcell(column, row, value)
    assert message in refusal(skymodel, "subtract", "obs.ms", write_model())


def test_what_is_not_a_plain_set_of_visibilities(skymodel):
    ms.write()
    assert "no DATA_DESCRIPTION table" in skymodel.refusal("info", "obs.ms/FIELD")
    single_dish = ms.write("dish.ms", DATA=None)
    ms.add_column(single_dish, "FLOAT_DATA", [], valuetype="float")
    assert "FLOAT_DATA" in skymodel.refusal("info", single_dish)


def error_of(skymodel, *words):
    before = ms.files("obs.ms")
    failure = json.loads(skymodel.run(*words, "--json").stdout)
    assert ms.files("obs.ms") == before
    return failure["error_code"], failure["error"]


@pytest.mark.parametrize("size", [0, 60, None])
@pytest.mark.parametrize(
    "file",
    ["table.dat", "table.f0", "table.f0i", "table.f1", "table.f1_TSM1", "FIELD/table.dat",
     "SPECTRAL_WINDOW/table.f0", "SPECTRAL_WINDOW/table.f0i"],
)  # fmt: skip
def test_a_file_that_is_cut_short_or_gone_is_named(skymodel, file, size):
    path = Path(ms.write(), file)
    path.unlink() if size is None else os.truncate(path, size)
    code, error = error_of(skymodel, "subtract", "obs.ms", write_model())
    assert code == "damaged"
    assert "truncated or damaged" in error
    assert re.sub(r"(i|_TSM1)$", "", file) in error


def test_a_truncated_column_is_not_padded_with_zeros_but_can_be_replaced(skymodel):
    name = ms.write(fields=[(1.0, 0.5)] * 2, rows=48)
    ms.add_column(name, "MODEL_DATA", noise((48, 6, 2)))
    tiles = Path(name, "table.f2_TSM1")
    os.truncate(tiles, tiles.stat().st_size // 2)
    words = ["predict", name, write_model(sources=[(3, 0, 0)]), "--force"]
    code, error = error_of(skymodel, *words, "--field=a")
    assert code == "damaged"
    assert "MODEL_DATA cannot be read from " in error
    assert "obs.ms/table.f2" in error
    skymodel(*words, "--field=all")
    assert (ms.read(name, "MODEL_DATA") == 3).all()


def run_unprivileged(skymodel, *words):
    # Without this capability, root too is bound by permissions.
    bound = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    return subprocess.run([*bound, skymodel.program, *words], capture_output=True, text=True)


def test_a_read_only_set_is_described_and_left_alone(skymodel):
    name, model = ms.write(), write_model()
    os.remove(f"{name}/table.lock")
    before = ms.files(name)
    assert skymodel("info", name)["rows"] == 24
    for path in [Path(name), *Path(name).rglob("*")]:
        path.chmod(0o555)
    info = run_unprivileged(skymodel, "info", name)
    subtract = run_unprivileged(skymodel, "subtract", name, model)
    assert (info.returncode, subtract.returncode) == (0, 1)
    assert "cannot write to it" in subtract.stderr
    assert ms.files(name) == before


def test_a_column_whose_files_are_read_only_is_kept(skymodel):
    (tiles,) = Path(ms.write()).glob("table.f*_TSM*")
    tiles.chmod(0o444)
    done = run_unprivileged(skymodel, "subtract", "obs.ms", write_model(), "--in-place")
    assert done.returncode == 1
    assert "read-only" in done.stderr


def test_other_programs_locks_are_honoured(skymodel):
    name, model = ms.write(), write_model()
    with table(name) as reader:
        reader.unlock()
        assert f"process {os.getpid()}" in skymodel.refusal("subtract", name, model)
        skymodel("info", name)
    with table(name, write=True) as writer:
        writer.lock()
        assert "is writing" in skymodel.refusal("info", name)
    with table(f"{name}/HISTORY"):
        assert "HISTORY: another program" in skymodel.refusal("subtract", name, model)


@pytest.mark.parametrize("held", ["obs.ms", "obs.ms/HISTORY"])
def test_a_run_may_wait_for_the_lock(skymodel, held):
    name, model = ms.write(), write_model(sources=[(2, 0, 0)])
    before = ms.read(name, "DATA")
    with table(held):
        assert "--wait" in skymodel.run("subtract", name, model, "--wait", 0.1).stderr
        process = subprocess.Popen([skymodel.program, "subtract", name, model, "--wait", "200"])
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.5)
    assert process.wait() == 0
    assert (ms.read(name, "RESIDUAL_DATA") == before - 2).all()


def test_runs_that_wait_for_each_other_all_take_effect(skymodel):
    name = ms.write(DATA=np.full((24, 6, 2), 10, "c8"))
    models = [write_model(f"{flux}.cc", sources=[(flux, 0, 0)]) for flux in (1, 2, 4)]
    command = [skymodel.program, "subtract", name, "--in-place", "--wait=200"]
    processes = [subprocess.Popen([*command, model]) for model in models]
    assert [it.wait() for it in processes] == [0, 0, 0]
    assert (ms.read(name, "DATA") == 3).all()


def test_the_messages_about_existing_columns_give_a_remedy_that_works(skymodel):
    ms.add_column(ms.write(), "OLD", noise((24, 6, 2)))
    words = ["predict", "obs.ms", write_model(), "--output-column"]
    assert "--in-place" in refusal(skymodel, *words, "DATA", "--force")
    skymodel(*words, "DATA", "--in-place")
    assert "the others are kept" in refusal(skymodel, *words, "OLD")


def test_a_copy_made_of_hard_links_is_not_touched(skymodel):
    shutil.copytree(ms.write(), "copy.ms", copy_function=os.link)
    before, data = ms.files("copy.ms"), ms.read("copy.ms", "DATA")
    with paused_run(skymodel) as process:
        assert "is writing" in skymodel.run("info", "obs.ms").stderr
    assert process.returncode == 0
    assert ms.files("copy.ms") == before
    assert (ms.read("obs.ms", "DATA") == data - 2).all()
    assert len(cells("obs.ms/HISTORY", "MESSAGE")) == 2
    assert ms.rubbish("obs.ms") == []


def test_a_damaged_history_stops_only_a_writer(skymodel):
    os.truncate(f"{ms.write()}/HISTORY/table.dat", 100)
    (warning,) = skymodel("info", "obs.ms")["warnings"]
    assert "its HISTORY table is damaged" in warning
    assert "move it out of the set" in refusal(skymodel, "subtract", "obs.ms", write_model())
    shutil.rmtree("obs.ms/HISTORY")
    skymodel("subtract", "obs.ms", "model.cc")


def test_columns_that_shared_the_old_ones_tiles_survive(skymodel):
    name, values = ms.write(), noise((24, 6, 2))
    columns = [tables.makearrcoldesc(it, 0j, shape=[6, 2], valuetype="complex") for it in "AB"]
    description = tables.maketabdesc(columns)
    tables.tabledefinehypercolumn(description, "both", 3, ["A", "B"])
    tiles = {"DEFAULTTILESHAPE": np.array([2, 6, 8], "i4")}
    with table(name, write=True) as it:
        it.addcols(description, {"TYPE": "TiledColumnStMan", "NAME": "both", "SPEC": tiles})
        ms.fill(it, 24, A=values, B=2 * values)
    skymodel("add", name, write_model(sources=[(1, 0, 0)]), "--data-column=A", "--in-place")
    with table(name) as it:
        it.copy("copy.ms", deep=True, valuecopy=True).close()
    assert (ms.read("copy.ms", "A") == values + 1).all()
    assert (ms.read("copy.ms", "B") == 2 * values).all()


def test_storage_behind_a_link_is_not_deleted_through_it(skymodel):
    name = ms.write()
    (tiles,) = Path(name).glob("table.f*_TSM*")
    tiles.rename("elsewhere")
    tiles.symlink_to("../elsewhere")
    before = Path("elsewhere").read_bytes()
    skymodel("subtract", name, write_model(), "--in-place")
    assert Path("elsewhere").read_bytes() == before
    assert ms.rubbish(name) == []


@contextmanager
def paused_run(skymodel):
    """Subtracts 2 in place. It is held up, with its column begun, by a warning into a full pipe."""
    model = write_model(sources=[(1, 0, 0)])
    command = [skymodel.program, "subtract", "obs.ms", model, model, "--in-place"]
    drain, pipe = os.pipe()
    os.write(pipe, bytes(fcntl.fcntl(pipe, fcntl.F_GETPIPE_SZ)))
    with subprocess.Popen(command, stderr=pipe) as process, open(drain, "rb") as warnings:
        os.close(pipe)
        while not any(not it.is_symlink() for it in Path("obs.ms").glob(".*/draft/*_TSM*")):
            assert process.poll() is None
            time.sleep(0.01)
        yield process
        warnings.read()


def test_an_interrupt_leaves_the_set_as_it_was(skymodel):
    before = ms.files(ms.write())
    with paused_run(skymodel) as process:
        assert "has it open" in skymodel.refusal("predict", "obs.ms", "model.cc")
        with pytest.raises(RuntimeError, match="lock"):
            tables.table("obs.ms", lockoptions="permanent", ack=False)
        process.send_signal(signal.SIGINT)
    assert process.returncode == -signal.SIGINT
    assert ms.files("obs.ms") == before


def test_a_program_that_slipped_past_the_lock_keeps_the_old_files(skymodel):
    name = ms.write()
    before = ms.read(name, "DATA")
    with paused_run(skymodel) as process:
        early = tables.table(name, lockoptions="usernoread", ack=False)
    assert process.returncode == 0
    with early:
        assert (early.getcol("DATA") == before).all()
    assert (ms.read(name, "DATA") == before - 2).all()
    assert ms.rubbish(name) != []
    skymodel("predict", name, "model.cc")
    assert ms.rubbish(name) == []


def test_running_out_of_room_in_mid_column_loses_nothing(skymodel):
    before = ms.files(ms.write(bands=[(np.linspace(1e9, 2e9, 8192), [ms.XX])]))

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000))

    done = skymodel.run("add", "obs.ms", write_model(), "--in-place", preexec_fn=limit_file_size)
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith("skymodel: error: obs.ms: ")
    assert "is the disk full" in done.stderr
    assert ms.files("obs.ms") == before


CASES = {
    "new": ["--output-column=NEW"],
    "force": ["--output-column=OLD", "--force", "--field=a"],
    "in place": ["--in-place"],
    "in place, sharing files": ["--in-place", "--data-column=SHARED"],
}


def sweep_of(skymodel, case):
    name = ms.write("original.ms", ms.RAGGED, [(1.0, 0.5)] * 2, rows=12)
    ms.add_column(name, "OLD", [2 * it for it in cells(name, "DATA")])
    ms.add_column(name, "SHARED", cells(name, "DATA"), manager=None)
    # A writer that only adds rows leaves their number in table.lock alone.
    with open(f"{name}/table.dat", "r+b") as file:
        file.seek(21)
        assert file.read(4) == (12).to_bytes(4)
        file.seek(21)
        file.write((7).to_bytes(4))
    field = [] if "--field=a" in CASES[case] else ["--field=all"]
    return Sweep([skymodel.program, "subtract", "obs.ms", write_model(), *field, *CASES[case]])


@pytest.mark.parametrize("case", CASES)
@pytest.mark.no_sanitizer(reason="it adds to the system calls that strace counts")
def test_a_kill_at_any_step_damages_nothing_and_the_next_run_clears_up(skymodel, case):
    def sample(steps):
        """Around each change to the main table itself, and a few of the others."""
        real = re.compile(r'obs\.ms/table\.[^"/]*(", |"\)|>, )')
        changes = [it for it in steps if it[0] not in ("openat", "sendfile") and real.search(it[2])]
        return changes[::-1][:: 1 if case == "in place" else 6] + steps[70::150]

    sweep, outcomes = sweep_of(skymodel, case), Counter()
    for step, done in sweep.faults(lambda count: f"signal=KILL:when={count}", sample=sample):
        assert done.returncode == -signal.SIGKILL, step
        found = ms.contents("obs.ms")
        assert found in (sweep.before, sweep.after), step
        finished = found == sweep.after
        outcomes[finished] += 1
        history = cells("obs.ms/HISTORY", "MESSAGE")
        assert history[0] == "Observed.", step
        assert len(history) <= 1 + finished, step

        # It may be refused, as already done, but it still clears up.
        subprocess.run(sweep.command, capture_output=True)
        assert ms.contents("obs.ms") == sweep.after, step
        assert ms.rubbish("obs.ms") == [], step
    assert outcomes[True] > 0 < outcomes[False]


@pytest.mark.parametrize("case", ["new", "in place, sharing files"])
@pytest.mark.no_sanitizer(reason="it adds to the system calls that strace counts")
def test_a_full_disk_loses_nothing(skymodel, case):
    sweep = sweep_of(skymodel, case)
    calls = "write,mkdir,symlink,sendfile,copy_file_range"
    for step, done in sweep.faults(
        lambda count: f"error=ENOSPC:when={count}+", calls, lambda it: it[3::14]
    ):
        assert done.returncode == 1, (step, done.stderr)
        assert ms.contents("obs.ms") == sweep.before, step
        assert ms.rubbish("obs.ms") == [], step
