"""Who is linked, who is asked about, and who is left alone, on small tables."""

from dataclasses import replace

import pytest

from idres.fields.evidence import EVIDENCE
from idres.recipe import Method, Rule
from idres.reports.summary import cautions
from tests.helpers import groups, matched, open_questions, query


def passes(workspace):
    return {name for (name,) in query(workspace, "SELECT pass FROM links")}


def test_one_contractor_in_four_spellings():
    workspace = matched(
        ats="""Candidate ID,Name,Email,Mobile,Client
            1,Robert J. Nwosu,bob77@post.example,(312) 555-0142,Delta Foods
            2,Imani Osei,imani@post.example,312-555-0999,Kestrel Bank""",
        time="""Worker ID,Worker,Phone,Week Ending,Hours
            T-7,Bob Nwosu,+1 312 555 0142 x12,2026-06-07,40
            T-7,Bob Nwosu,+1 312 555 0142 x12,2026-06-14,38""",
        pay="""Employee Number,Payroll Name,Personal Email
            0090,"NWOSU,ROBERT",BOB77@POST.EXAMPLE
            0091,NWOSU UMBRELLA LTD,bob77@post.example""",
        inbox="Address\nrnwosu@deltafoods.example",
    )
    assert groups(workspace) == {"ats:1 inbox:#2 pay:0090 time:T-7"}
    assert passes(workspace) == {"email", "phone", "scored"}


@pytest.mark.parametrize(
    ("header", "left", "right", "expected"),
    [
        ("ID,Name", "E-00417,Ruth Adler", "417,Ruth Feldman", "id"),
        ("Name,Email", "Ruth Adler,r@x.example", "Ruth Feldman,R@X.EXAMPLE", "email"),
        (
            "Name,SSN,DOB",
            "Ruth Adler,536-90-4399,1966-01-17",
            "R Adler,XXX-XX-4399,01/17/1966",
            "gov_id",
        ),
        ("Name,Mobile", "Peggy Adler,0171 5454890", "Margaret Adler,+49 171 5454890", "phone"),
        ("Name,DOB", "Ruth Adler,1966-01-17", "Ruth Adlre,1966-01-17", "scored"),
        ("Name,DOB", "Ruth Anne Adler,1966-01-17", "Anne Adler,1966-01-17", "scored"),
        ("Name,DOB", "Ruth Adler-Feld,1966-01-17", "Ruth Feld,1966-01-17", "scored"),
        ("First Name,Last Name,DOB", "Ruth,Adler,1966-01-17", "Adler,Ruth,1966-01-17", "scored"),
        (
            "Name,Birth Year,Birth Month,Birth Day",
            "Søren Müller,1966,Jan,17",
            "Soren Mueller,1966,1,17",
            "scored",
        ),
    ],
)
def test_each_pass_links_and_says_so(header, left, right, expected):
    workspace = matched(a=f"{header}\n{left}", b=f"{header}\n{right}")
    assert len(groups(workspace)) == 1
    assert passes(workspace) == {expected}


@pytest.mark.parametrize(
    ("header", "left", "right"),
    [
        (
            "Name,Email,Mobile,Zip",
            "Dana Voss,voss@x.example,7025550182,89101",
            "Tom Voss,voss@x.example,7025550182,89101",
        ),
        ("Name,Mobile", "Daniel Voss,7025550182", "Daniela Voss,7025550182"),
        ("Name,Mobile,DOB", "Leo Voss,7025550182,1961-04-17", "Leo Voss,7025550182,1990-09-22"),
        ("Name,Mobile", "Leo Voss Sr,7025550182", "Leo Voss Jr,7025550182"),
        (
            "Name,DOB,SSN,Zip",
            "Mia Voss,1990-09-22,536-90-4399,89101",
            "Zoe Voss,1990-09-22,536-90-4400,89101",
        ),
        (
            "Name,Email,Phone,SSN,DOB",
            "Ann Hall,hr@x.example,000-000-0000,000-00-0000,1900-01-01",
            "Omar Hall,hr@x.example,000-000-0000,000-00-0000,1900-01-01",
        ),
        ("ID,Name", "1,Ann Hall", "1,Omar Reyes"),
        ("Name,Hire Date", "李伟,2020-01-13", "李薇,2020-01-13"),
    ],
    ids=[
        "spouses",
        "siblings",
        "generations",
        "suffixes",
        "twins",
        "filler",
        "unrelated ids",
        "scripts",
    ],
)
def test_different_people_are_not_linked(header, left, right):
    assert groups(matched(a=f"{header}\n{left}", b=f"{header}\n{right}")) == set()


def test_a_nameless_row_cannot_chain_a_household_together():
    workspace = matched(
        a="Name,Email\nDana Voss,home@x.example\nThomas Voss,home@x.example",
        b="Name,Email\nTom Voss,home@x.example",
        c="Email\nhome@x.example",
    )
    assert groups(workspace) == {"a:#3 b:#2"}
    assert {asked for asked, _ in open_questions(workspace)} == {"c:#2"}


def test_one_name_does_not_count_as_both_first_name_and_surname():
    rows = [
        f"{a},{b},{b}@x.example\n{b},{a},{b}@x.example"
        for a, b in (("Freddie", "Bailey"), ("Freddie", "Gregory"))
    ]
    workspace = matched(a="\n".join(["First Name,Last Name,Email", *rows]))
    assert (groups(workspace), open_questions(workspace)) == ({"a:#2 a:#3", "a:#4 a:#5"}, set())


def test_a_switchboard_number_is_no_evidence():
    staff = "Name,Phone\nAnn Hall,2125550100\nBo Chen,2125550100\nCy Young,2125550100"
    assert groups(matched(a=staff, b="Phone\n212-555-0100")) == set()


def test_a_tie_is_asked_with_both_candidates():
    workspace = matched(
        hris="ID,Name\n1,Maria Lopes\n2,Maria Lopes\n3,Kofi Mensah",
        course="Name\nMaria Lopes\nKofi Mensah",
    )
    assert groups(workspace) == {"course:#3 hris:3"}
    assert open_questions(workspace) == {("course:#2", "hris:1"), ("course:#2", "hris:2")}
    assert [round(c, 1) for (c,) in query(workspace, "SELECT confidence FROM questions")] == [
        0.5,
        0.5,
    ]


def test_the_manager_breaks_a_tie():
    workspace = matched(
        a="ID,Name,Manager\n1,Maria Lopes,Erin Turner\n2,Maria Lopes,Kofi Mensah",
        b='Name,Manager\nMaria Lopes,"Mensah, Kofi"',
    )
    assert groups(workspace) == {"a:2 b:#2"}


def test_ids_alone_link_only_if_they_are_sparse():
    sparse = matched(
        a="ID,Name\n417,Ann Hall\n902,Bo Chen", b="Staff Ref,Badge\nE-0902,Red\nE-0417,Blue"
    )
    assert groups(sparse) == {"a:417 b:E-0417", "a:902 b:E-0902"}
    dense = matched(a="ID,Name\n1,Ann Hall\n2,Bo Chen", b="ID,Badge\n1,Red\n2,Blue")
    assert groups(dense) == set()
    assert "add a rule" in " ".join(dense.read(cautions))


def test_an_id_given_to_two_people_is_two_records():
    workspace = matched(a="ID,Name,DOB\nTEMP,John Lee,1980-01-15\nTEMP,John Stone,1999-03-20")
    assert groups(workspace) == set()
    assert "more than one person" in " ".join(workspace.read(cautions))


def test_duplicates_are_reported_unless_the_source_is_declared_to_have_none():
    ats = "ID,Name,Email\n1,Ann Hall,ann@x.example\n2,Annie Hall,ann@x.example\n3,Bo Chen,bo@x.example"
    workspace = matched(ats=ats)
    assert groups(workspace) == {"ats:1 ats:2"}
    assert query(workspace, "SELECT kind, reason FROM resolution_conflicts ORDER BY 1") == [
        ("duplicate", "ats also has this person as 1"),
        ("value", "Name: ats has Ann Hall; ats (2) has Annie Hall; the policy chose Ann Hall"),
    ]
    workspace.update(lambda r: r.with_source(replace(r.source("ats"), one_row_per_person=True)))
    workspace.run()
    assert groups(workspace) == set()


def test_a_log_without_ids_repeats_people_without_duplicating_them():
    rows = "".join(
        f"\n{name},2026-01-{day:02},{day}"
        for name in ("Ann Hall", "Bo Chen")
        for day in range(13, 17)
    )
    workspace = matched(hris="Name\nAnn Hall\nBo Chen", log=f"User,Date,Hours{rows}")
    assert sorted(len(group.split()) for group in groups(workspace)) == [5, 5]
    assert query(workspace, "FROM resolution_conflicts") == []


def test_rules_and_switches_are_data():
    files = {
        "a": "Name,Badge,Email\nAnn Hall,B7,a@x.example\nBo Chen,B8,b@x.example",
        "b": "Email,Card\nq@y.example,b7\nb@x.example,B9",
    }
    rule = Rule("badge", ("Badge",), columns_in={"b": ("Card",)})
    workspace = matched(lambda r: r.with_matching(rules=(rule,), passes=()), **files)
    assert (groups(workspace), passes(workspace)) == ({"a:#2 b:#2"}, {"badge"})


def test_a_column_marked_as_evidence_breaks_a_tie():
    def mark(recipe):
        return recipe.with_column("a", "Desk", role=EVIDENCE).with_column(
            "b", "Desk", role=EVIDENCE
        )

    workspace = matched(
        mark,
        a="ID,Name,Desk\n1,Maria Lopes,North 4\n2,Maria Lopes,South 9",
        b="Name,Desk\nMaria Lopes,south 9",
    )
    assert groups(workspace) == {"a:2 b:#2"}


def test_the_analysts_own_nicknames():
    workspace = matched(
        a="Name,Mobile\nOluwaseun Ade,7025550182", b="Name,Mobile\nShay Ade,7025550182"
    )
    assert groups(workspace) == set()
    workspace.update(lambda r: r.with_matching(nicknames={"Oluwaseun": ("Shay",)}))
    workspace.run()
    assert len(groups(workspace)) == 1


def test_the_scorecard_adds_up_its_weights():
    workspace = matched(
        lambda r: r.with_matching(method=Method.SCORECARD, passes=("scored",)),
        a="ID,Name,Mobile,Zip\n1,Robert Nwosu,3125550142,60601\n2,Ann Hall,3125550999,60602",
        b="Name,Mobile,Zip\nBob Nwosu,3125550142,60601\nAnn Hall,,60602",
    )
    [(confidence, signals)] = query(workspace, "SELECT confidence, signals FROM links")
    assert (
        confidence
        == pytest.approx(0.85)
        == pytest.approx(sum(signal["weight"] for signal in signals))
    )
    assert query(workspace, "SELECT confidence FROM open_questions") == [(0.6,)]


def test_links_and_any_two_records_are_explained_in_words():
    workspace = matched(
        a="Name,Mobile\nRobert Nwosu,3125550142\nAnn Hall,2125550999",
        b="Name,Mobile\nBob Nwosu,3125550143",
    )
    [(stored, a, b)] = query(workspace, "SELECT signals, a, b FROM links")
    assert [(s["words"], s["a"], s["b"]) for s in stored] == [
        ("surname matches", "nwosu", "nwosu"),
        ("Bob is a nickname of Robert", "robert", "bob"),
        ("phone differs by one digit or a prefix", "3125550142", "3125550143"),
    ]
    assert workspace.explain(a, b).weighed.signals == stored
    unlinked = workspace.explain(1 - a, b).weighed.signals
    assert [s["verdict"] for s in unlinked] == ["differs"] * 3 and all(
        s["weight"] < 0 for s in unlinked
    )
