"""A multi-MS or a reference table is written through to the tables that have its rows."""

import json
import os
import re
import resource
import shutil
import signal
import subprocess
from collections import Counter
from functools import partial
from pathlib import Path

import ms
import numpy as np
import pytest
from ms import cells, flat, table, tables
from sweep import Sweep
from uvh5 import assert_close, noise, write_model

FIELDS = [(1.0, 0.5), (1.2, 0.4)]


def multi_ms(name="obs.ms", rows=(9, 14, 7)):
    names = [f"{index}.ms" for index in range(len(rows))]
    for part, count in zip(names, rows, strict=True):
        ms.write(part, ms.RAGGED, FIELDS, count)
    return ms.join(name, names)


def select(name, parent, rows):
    with table(parent) as whole, whole.selectrows(rows) as some:
        some.rename(name)
    return name


def point(flux):
    return write_model(f"{flux}.cc", sources=[(flux, 0, 0)])


@pytest.mark.parametrize(
    ("command", "column", "data", "model"),
    [("subtract", "RESIDUAL_DATA", 1, -1), ("predict", "MODEL_DATA", 0, 1)],
)
@pytest.mark.parametrize("memory", ["1G", "9K"])
@pytest.mark.threads
def test_every_part_gets_the_column(skymodel, command, column, data, model, memory):
    parts = multi_ms()
    skymodel(command, "obs.ms", write_model(), "--field=all", "--memory", memory)
    for part in parts:
        want = data * flat(cells(part, "DATA")) + model * flat(ms.model_cells(part))
        assert_close(flat(cells(part, column)), want)
        assert len(cells(part / "HISTORY", "MESSAGE")) == 2
        assert ms.rubbish(part) == []
    assert len(cells("obs.ms", column)) == 30


def test_parts_with_no_selected_row_or_none_at_all_get_it_too(skymodel):
    ms.write("a.ms", fields=FIELDS, rows=6)
    ms.write("b.ms", fields=FIELDS, rows=4, FIELD_ID=np.ones(4, "i4"))
    with table("a.ms") as whole, whole.selectrows([]) as none:
        none.copy("empty.ms", deep=True).close()
    with tables.table(["empty.ms", "a.ms"], ack=False) as unreadable:
        unreadable.rename("unreadable.ms")
    assert "empty.ms has no rows" in skymodel.refusal("info", "unreadable.ms")
    first, second, _ = ms.join("obs.ms", ["a.ms", "b.ms", "empty.ms"])
    skymodel("subtract", "obs.ms", point(4), "--field=b")
    assert (ms.read(first, "RESIDUAL_DATA") == ms.read(first, "DATA")).all()
    assert (ms.read(second, "RESIDUAL_DATA") == ms.read(second, "DATA") - 4).all()
    assert len(cells("obs.ms", "RESIDUAL_DATA")) == 10


def test_more_files_than_the_soft_limit(skymodel):
    multi_ms()
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    few = partial(resource.setrlimit, resource.RLIMIT_NOFILE, (16, hard))
    assert skymodel("predict", "obs.ms", point(1), "--field=all", preexec_fn=few)["rows"] == 30


def test_a_subtraction_from_any_part_counts_for_the_whole(skymodel):
    parts = multi_ms()
    words = [point(2), "--field=all", "--in-place"]
    skymodel("subtract", parts[1], *words)
    assert "--again" in skymodel.refusal("subtract", "obs.ms", *words)
    assert "--again" in skymodel.refusal("subtract", "obs.ms", *words, "--skip-done")
    for part in parts[::2]:
        skymodel("subtract", part, *words)
    assert skymodel("subtract", "obs.ms", *words, "--skip-done")["skipped"]
    skymodel("add", "obs.ms", *words)
    skymodel("subtract", "obs.ms", *words)


def test_a_new_column_in_one_part_gets_a_warning_and_then_a_remedy(skymodel):
    parts = multi_ms()
    words = [point(2), "--field=all"]
    assert skymodel("predict", parts[0], *words)["warning_codes"] == ["part-of-multi-ms"]
    assert "1.ms has not" in skymodel.refusal("info", "obs.ms")
    for part in parts[1:]:
        skymodel("predict", part, *words)
    assert skymodel("predict", parts[0], *words, "--force")["warnings"] == []
    assert skymodel("info", "obs.ms")["rows"] == 30


def test_one_locked_or_truncated_part_leaves_all_as_they_were(skymodel):
    parts = multi_ms()
    before = ms.files("obs.ms")
    words = ["subtract", "obs.ms", point(2), "--field=all"]
    with table(parts[2]):
        assert "2.ms: another program" in skymodel.refusal(*words)
    assert ms.files("obs.ms") == before
    os.truncate(parts[2] / "table.f1_TSM1", 10)
    before = ms.files("obs.ms")
    assert re.search("truncated or damaged.*2.ms/table.f1", skymodel.refusal(*words))
    assert ms.files("obs.ms") == before


def test_parts_whose_windows_differ_are_refused(skymodel):
    ms.write("low.ms", [([1.0e9, 1.1e9], [ms.XX])])
    ms.write("high.ms", [([1.2e9, 1.3e9], [ms.XX])])
    with tables.table(["low.ms", "high.ms"], ack=False) as both:
        both.rename("both.ms")
    assert "high.ms has another CHAN_FREQ" in skymodel.refusal("predict", "both.ms", point(1))
    shutil.rmtree("high.ms")
    assert json.loads(skymodel.run("info", "both.ms", "--json").stdout)["error_code"] == "missing"


@pytest.mark.parametrize("rows", [[4, 5, 6, 13], [22, 3, 3, 10, 9]])
@pytest.mark.parametrize("multi", [False, True])
def test_a_reference_table_changes_only_its_own_rows(skymodel, rows, multi):
    parts = multi_ms() if multi else [ms.write("obs.ms", ms.RAGGED, FIELDS, 30)]
    select("some.ms", "obs.ms", rows)
    skymodel("subtract", "some.ms", write_model(), "--field=all")
    data = cells("obs.ms", "DATA")
    model = [it for part in parts for it in ms.model_cells(part)]
    want = [data[row] - model[row] * (row in rows) for row in range(30)]
    assert_close(flat(cells("obs.ms", "RESIDUAL_DATA")), flat(want))
    assert_close(flat(cells("some.ms", "RESIDUAL_DATA")), flat([want[row] for row in rows]))


def test_reference_tables_fill_one_column_between_them(skymodel):
    ms.write(bands=[([1e9, 2e9], [ms.RR, ms.RL]), ([3e9], [ms.YX, ms.YY, ms.XX])], rows=6)
    select("one.ms", "obs.ms", [0])
    select("two.ms", "obs.ms", [2, 3])
    explained = skymodel("predict", "one.ms", point(5), "--explain")
    assert explained["warning_codes"] == ["unfilled-rows"]
    skymodel("predict", "one.ms", point(5), "--fill=1.5")
    assert "--force" in skymodel.refusal("predict", "two.ms", point(7))
    skymodel("predict", "two.ms", point(7), "--force")
    want = [[5, 0], [0, 1.5, 1.5], [7, 0], [0, 7, 7], [1.5, 0], [0, 1.5, 1.5]]
    assert [list(it[-1]) for it in cells("obs.ms", "MODEL_DATA")] == want
    assert [list(it[-1]) for it in cells("two.ms", "MODEL_DATA")] == want[2:4]


def test_what_a_reference_table_did_is_not_taken_for_the_whole(skymodel):
    select("some.ms", ms.write(), [1, 2])
    skymodel("subtract", "some.ms", point(2), "--in-place")
    assert "--again" in skymodel.refusal(
        "subtract", "obs.ms", point(2), "--in-place", "--skip-done"
    )
    skymodel("subtract", "obs.ms", point(3), "--in-place")
    skymodel("add", "some.ms", point(3), "--in-place")
    assert "--again" in skymodel.refusal("subtract", "obs.ms", point(3), "--in-place")


@pytest.mark.parametrize("names", [["a", "b"], ["", ""]])
def test_reference_tables_of_different_fields_keep_their_own_records(skymodel, names):
    data = ms.read(ms.write(fields=FIELDS, rows=12), "DATA")
    with table("obs.ms/FIELD", write=True) as it:
        it.putcol("NAME", names)
    for field in (0, 1):
        view = select(f"{field}.ms", "obs.ms", 6 * field + np.arange(6))
        skymodel("subtract", view, point(2), "--in-place")
    assert (ms.read("obs.ms", "DATA") == data - 2).all()
    for name in ("1.ms", "obs.ms"):
        refusal = skymodel.refusal("subtract", name, point(2), "--in-place", "--field=1")
        assert "from some rows of field 1" in refusal


def test_a_reference_table_that_renames_columns_is_refused(skymodel):
    ms.add_column(ms.write(), "OTHER", noise((24, 6, 2)))
    with table("obs.ms") as whole:
        kept = ",".join(it for it in whole.colnames() if it not in ("DATA", "OTHER"))
    tables.taql(f"select {kept}, OTHER as DATA from obs.ms giving renamed.ms").close()
    assert "OTHER as DATA" in skymodel.refusal("subtract", "renamed.ms", point(1), "--in-place")


@pytest.mark.slow
@pytest.mark.parametrize("archive", ["lofar_3c48_bda", "evla_2spw_ragged"])
def test_a_real_set_gives_the_same_column_in_parts_or_through_a_reference(skymodel, real, archive):
    name = ms.unpack(real / f"ms/{archive}.ms.tar.gz")
    with table(name) as whole:
        rows = np.arange(whole.nrows())
        for index, some in enumerate(np.array_split(rows, 2)):
            whole.selectrows(some).copy(f"{index}.ms", deep=True).close()
    ms.join("multi.ms", ["0.ms", "1.ms"])
    select("reversed.ms", name, rows[::-1].copy())
    for given, column in [(name, "PLAIN"), ("multi.ms", "NEW"), ("reversed.ms", "NEW")]:
        skymodel("add", given, write_model(), "--field=all", "--output-column", column)
    for given in (name, "multi.ms"):
        assert_close(flat(cells(given, "NEW")), flat(cells(name, "PLAIN")))


@pytest.mark.no_sanitizer(reason="it adds to the system calls that strace counts")
def test_a_reference_table_opens_after_a_kill_before_its_parent_has_the_column(skymodel):
    select("some.ms", ms.write(), [3, 4])
    words = ["predict", "some.ms", point(2)]
    parent = Path("obs.ms").resolve()
    # The parent's folder is first synced when its new files are in, and its table.dat is not.
    stop = ["strace", "-o", os.devnull, "-P", parent, "-e", f"inject=fsync:{kill(1)}"]
    subprocess.run([*stop, skymodel.program, *words], capture_output=True)
    assert b"MODEL_DATA" in Path("some.ms/table.dat").read_bytes()
    assert "MODEL_DATA" not in ms.contents("some.ms")
    skymodel(*words)
    assert (ms.read("some.ms", "MODEL_DATA") == 2).all()


def sweep_of(skymodel, *options):
    multi_ms("original.ms", (3, 4, 3))
    return Sweep([skymodel.program, "subtract", "obs.ms", write_model(), "--field=all", *options])


def each_part(name="obs.ms"):
    return [ms.contents(it) for it in sorted(Path(name, "SUBMSS").iterdir())]


def switches(steps):
    """The renames that give a part its new table.dat."""
    return [
        it for it in steps if re.match(r'rename.*draft/table\.dat", .*\d\.ms/table\.dat"', it[2])
    ]


def kill(count):
    return f"signal=KILL:when={count}"


@pytest.mark.slow
@pytest.mark.parametrize("option", ["--output-column=NEW", "--in-place"])
@pytest.mark.no_sanitizer(reason="it adds to the system calls that strace counts")
def test_after_a_kill_the_next_run_completes_or_rolls_back_the_whole(skymodel, option):
    def sample(steps):
        """Long before the journal, at its rename, at each part's, and after them."""
        first, *_, last = (steps.index(it) for it in switches(steps))
        return [steps[first // 2], steps[first - 2], *switches(steps), steps[last + 1]]

    sweep, outcomes = sweep_of(skymodel, option), Counter()
    old, new = each_part("original.ms"), each_part()
    for step, done in sweep.faults(kill, sample=sample):
        assert done.returncode == -signal.SIGKILL, step
        found = each_part()
        assert all(it in pair for it, *pair in zip(found, old, new, strict=True)), step
        changed = sum(it in new for it in found)
        if 0 < changed < 3:
            assert "completes that" in skymodel.refusal("info", "obs.ms"), step

        # This is refused, but only after it has put the set in order.
        skymodel.refusal("subtract", "obs.ms", "model.cc", "--output-column=UVW", "--field=all")
        whole = ms.contents("obs.ms")
        assert whole in ((sweep.after,) if changed else (sweep.before, sweep.after)), step
        assert list(Path("obs.ms").rglob(".skymodel*")) == [], step
        assert [ms.rubbish(it) for it in Path("obs.ms/SUBMSS").iterdir()] == [[]] * 3, step
        outcomes[changed, whole == sweep.after] += 1
    assert set(outcomes) == {(0, False), (0, True), (1, True), (2, True), (3, True)}


@pytest.mark.slow
@pytest.mark.no_sanitizer(reason="it adds to the system calls that strace counts")
def test_what_happens_between_two_parts_changing(skymodel):
    sweep = sweep_of(skymodel, "--in-place")
    _, count, _ = switches(sweep.steps)[1]

    def stop_with(signal_name):
        sweep.run("-e", "trace=rename", "-e", f"inject=rename:signal={signal_name}:when={count}")

    # A signal that can be caught waits for all.
    stop_with("TERM")
    assert ms.contents("obs.ms") == sweep.after

    # A run on one part completes that part, and leaves the others to be completed.
    stop_with("KILL")
    for part in ("0.ms", "2.ms"):
        assert "--again" in skymodel.refusal(
            "subtract", f"obs.ms/SUBMSS/{part}", *sweep.command[3:]
        )
    subprocess.run(sweep.command, capture_output=True)
    assert ms.contents("obs.ms") == sweep.after

    # Another program's work is not undone.
    stop_with("KILL")
    ms.add_column("obs.ms/SUBMSS/2.ms", "THEIRS", cells("obs.ms/SUBMSS/2.ms", "DATA"))
    before = each_part()
    assert "cannot be completed" in skymodel.refusal(*sweep.command[1:])
    assert each_part() == before


def copy_without_dates():
    os.rename("obs.ms", "killed.ms")
    shutil.copytree("killed.ms", "obs.ms", symlinks=True, copy_function=shutil.copy)


def change_last_part(column):
    with table("obs.ms/SUBMSS/2.ms", write=True) as it:
        it.putcell(column, 0, np.ones_like(it.getcell(column, 0)))


def killed_after_one_part(skymodel, option):
    sweep = sweep_of(skymodel, option)
    _, count, _ = switches(sweep.steps)[1]
    sweep.run("-e", "trace=rename", "-e", f"inject=rename:{kill(count)}")
    return sweep


@pytest.mark.slow
@pytest.mark.parametrize(
    ("option", "copied", "flagged"),
    [("--in-place", True, False), ("--in-place", False, True), ("--output-column=NEW", True, True)],
)
@pytest.mark.no_sanitizer(reason="it adds to the system calls that strace counts")
def test_a_killed_run_is_completed_in_a_copy_or_after_flagging(skymodel, option, copied, flagged):
    sweep = killed_after_one_part(skymodel, option)
    if flagged:
        change_last_part("FLAG")
    if copied:
        copy_without_dates()
    assert "cannot be completed" not in skymodel.refusal(*sweep.command[1:])
    assert list(Path("obs.ms").rglob(".skymodel*")) == []
    model = [it for part in sorted(Path("obs.ms/SUBMSS").iterdir()) for it in ms.model_cells(part)]
    result = cells("obs.ms", "DATA" if option == "--in-place" else "NEW")
    assert_close(flat(result), flat(cells("original.ms", "DATA")) - flat(model))
    assert cells("obs.ms/SUBMSS/2.ms", "FLAG")[0].all() == flagged


@pytest.mark.slow
@pytest.mark.parametrize("copied", [False, True])
@pytest.mark.no_sanitizer(reason="it adds to the system calls that strace counts")
def test_new_values_in_the_replaced_column_are_kept_and_the_remedy_works(skymodel, copied):
    sweep = killed_after_one_part(skymodel, "--in-place")
    change_last_part("DATA")
    if copied:
        copy_without_dates()
    refusal = skymodel.refusal(*sweep.command[1:])
    parts, journal = re.search("result are (.*); .* folder (.*), and", refusal).groups()
    assert [Path(it).name for it in parts.split(", ")] == ["1.ms", "2.ms"]
    shutil.rmtree(journal)
    for part in parts.split(", "):
        want = cells(part, "DATA")
        skymodel("subtract", part, *sweep.command[3:])
        assert_close(flat(cells(part, "DATA")), flat(want) - flat(ms.model_cells(part)))
    assert_close(cells(part, "DATA")[0], 1 - ms.model_cells(part)[0])
    assert skymodel("info", "obs.ms")["rows"] == 10


@pytest.mark.slow
@pytest.mark.no_sanitizer(reason="it adds to the system calls that strace counts")
def test_a_full_disk_changes_no_part(skymodel):
    sweep = sweep_of(skymodel, "--output-column=NEW")
    for step, done in sweep.faults(
        lambda count: f"error=ENOSPC:when={count}+",
        "mkdir,symlink",
        lambda it: it[::-1][:9:4] + it[5::20],
    ):
        assert done.returncode == 1, (step, done.stderr)
        assert ms.contents("obs.ms") == sweep.before, step
        assert list(Path("obs.ms").rglob(".skymodel*")) == [], step
