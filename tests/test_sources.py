"""What a workspace says of its files, and what lasts when one is replaced or renamed."""

from dataclasses import replace

import pytest

from idres import IdresError
from idres.fields.name.roles import FULL_NAME
from idres.recipe import Reading, Rule
from idres.reports import summary
from idres.workspace import Workspace
from tests.helpers import groups, ids, matched, query, upload

STAFF = "ID,Name,Badge\n1,Ann Hall,A\n2,Kofi Mensah,B\n3,Li Wei,C\n4,Mary Okafor,D"


def test_the_summary_lists_every_skipped_row_and_left_out_column():
    rows = "1,Ann Hall,Active,536-90-4399\n1,Ann Hall,Left,536-90-4399\n\n\nTotal: 2"
    found = matched(a=f"Staff list\nID,Name,Status,SSN\n{rows}").read(summary.summarise).to_json()
    assert [(r["row"], r["reason"], r["text"]) for r in found["skipped_rows"]] == [
        (1, "above the header", "Staff list"),
        (5, "blank", ""),
        (6, "blank", ""),
        (7, "a total or footer", "Total: 2"),
    ]
    assert [c["column"] for c in found["left_out_columns"]] == ["Status", "SSN"]
    assert any("Left out" in warning and "Status" in warning for warning in found["warnings"])


def test_a_skipped_row_is_not_skipped_in_the_next_export():
    workspace = Workspace()
    workspace.add([replace(upload("a", STAFF), reading=Reading(skip_rows=(3,)))])
    workspace.add([upload("a", STAFF)])
    assert workspace.files()[0].row_count == 3
    workspace.add([upload("a", STAFF.replace("2,Kofi Mensah", "5,Omar Diaz"))])
    (file,) = workspace.files()
    assert file.row_count == 4 and "were not applied" in file.warnings[0]
    assert workspace.recipe().source("a").reading == Reading()


def test_an_export_that_lost_half_its_rows():
    workspace = matched(a=STAFF)
    workspace.add([upload("a", STAFF.rsplit("\n", 2)[0])])
    assert "It has 2 rows, and the last export had 4" in workspace.files()[0].warnings[0]


def test_a_file_with_no_known_column_waits_for_its_roles():
    workspace, odd = Workspace(), upload("a", "Kuka,Osasto\nAino Virtanen,x\nEero Laine,y")
    with pytest.raises(IdresError, match=r"a\.csv: there is nothing to match on"):
        workspace.add([odd])
    workspace.add([replace(odd, roles_later=True)])
    with pytest.raises(IdresError, match=r"a\.csv: .*Columns page"):
        workspace.run()
    workspace.update(lambda recipe: recipe.with_column("a", "Kuka", role=FULL_NAME))
    workspace.run()
    assert len(ids(workspace)) == 2


def test_a_renamed_source_keeps_its_ids_decisions_notes_rules_and_place():
    rule = Rule("badge", ("Badge",), ("a", "b"), {"a": ("Badge",)})
    workspace = matched(
        lambda recipe: recipe.with_matching(rules=(rule,)),
        a=STAFF,
        b="Name,Badge\nAnn Hall,A\nOmar Diaz,Z",
    )
    workspace.decide(workspace.find_record("a:3"), workspace.find_record("b:#3"), same=True)
    workspace.note("a:b", {1: "Seen"})
    before = ids(workspace)
    with pytest.raises(IdresError, match="Choose another name"):
        workspace.rename("a", "B")
    workspace.rename("a", "hris")
    assert workspace.stale() is None and workspace.recipe().anchor == "hris"
    assert query(workspace, "SELECT comparison FROM notes") == [("b:hris",)]
    workspace.add([upload("hris", STAFF.replace(",D", ",E"))])
    workspace.run()
    assert ids(workspace) == {key.replace("a:", "hris:"): id_ for key, id_ in before.items()}
    assert groups(workspace) == {"b:#2 hris:1", "b:#3 hris:3"}
    assert query(workspace, "SELECT count(*) FROM resolved_employees WHERE in_hris") == [(4,)]
