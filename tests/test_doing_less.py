"""A large run compares fewer pairs, and a rerun redoes less, and both find the same people."""

from dataclasses import replace

import pytest

from idres.intake.uploads import Upload
from idres.matching import blocking, engine
from idres.pipeline import tracing
from idres.store import runs
from idres.workspace import Workspace
from tests.helpers import groups, open_questions, query, read_csv, write_csv


@pytest.fixture
def among_many(monkeypatch):
    monkeypatch.setattr(blocking, "_FEW", 0)


def run_on(paths, **thresholds):
    workspace = Workspace()
    workspace.add([Upload.of_path(path) for path in paths])
    move(workspace, **thresholds)
    return workspace


def move(workspace, **thresholds):
    workspace.update(lambda r: replace(r, matching=replace(r.matching, **thresholds)))
    workspace.run()


def compared(workspace):
    return workspace.read(runs.last_good).notes["pairs_compared"]


def test_two_waves_find_what_every_key_at_once_does(sample, monkeypatch):
    at_once = run_on(sample)
    monkeypatch.setattr(blocking, "_FEW", 0)
    in_waves = run_on(sample)
    assert len(groups(at_once) ^ groups(in_waves)) <= 4
    assert compared(in_waves) < 0.9 * compared(at_once)


@pytest.mark.usefixtures("among_many")
@pytest.mark.parametrize("slip", [1, -2], ids=["early in the surname", "late in it"])
def test_a_newcomer_whom_only_a_loose_key_reaches(sample, tmp_path, slip):
    """In a rerun such a record has no pair in the first wave, so no link sets the second off."""
    hris, payroll = read_csv(sample[0]), read_csv(sample[1])
    born = {(row["Date of Birth"], row["Last Name"].upper()) for row in hris}
    row = next(
        row
        for row in payroll
        for month, day, year in [row["Birth Date"].split("/")]
        if (f"{year}-{month}-{day}", surname := row["Payroll Name"].split(",")[0]) in born
        and len(surname) > 8
        and row["Postal Code"]
    )
    others = [other for other in payroll if other is not row]
    workspace = run_on([sample[0], write_csv(tmp_path / "payroll.csv", others)])
    mistyped = f"{surname[:slip]}Q{surname[slip + 1 :]}"
    row |= {"Payroll Name": row["Payroll Name"].replace(surname, mistyped), "Birth Date": ""}
    workspace.add([Upload.of_path(write_csv(tmp_path / "payroll.csv", [*others, row]))])
    workspace.run()
    assert any(f"payroll:{row['Employee Number']}" in group.split() for group in groups(workspace))


def test_a_moved_threshold_gives_a_first_runs_result_without_its_work(sample, monkeypatch):
    strict = {"link": 0.999, "ask": 0.3}
    wanted, workspace = run_on(sample, **strict), run_on(sample)
    usual = groups(workspace), open_questions(workspace)
    assert usual[0] != groups(wanted)
    monkeypatch.delattr(tracing, "build_records")
    monkeypatch.delattr(engine, "train")

    move(workspace, **strict)
    assert groups(workspace) == groups(wanted)
    assert open_questions(workspace) == open_questions(wanted)
    scores = "SELECT a, b, confidence FROM links ORDER BY ALL"
    assert query(workspace, scores) == query(wanted, scores)

    move(workspace, link=0.85, ask=0.55)
    assert (groups(workspace), open_questions(workspace)) == usual


def test_a_threshold_moved_beside_a_new_file_still_reads_that_file(sample, tmp_path):
    half = write_csv(tmp_path / "payroll.csv", read_csv(sample[1])[:150])
    workspace = run_on([sample[0], half])
    workspace.add([Upload.of_path(sample[1])])
    move(workspace, link=0.95)
    assert groups(workspace) == groups(run_on(sample[:2], link=0.95))
