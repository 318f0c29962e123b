import csv
import sys
from collections import Counter, defaultdict
from pathlib import Path

from idres.base import sql
from idres.intake.uploads import Upload
from idres.workspace import Workspace

IDRES = str(Path(sys.executable).with_name("idres"))


def read_csv(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def upload(name, text):
    lines = "".join(f"{line.strip()}\n" for line in text.strip().splitlines())
    return Upload.of_bytes(f"{name}.csv", lines.encode())


def matched(change=None, folder=None, **files):
    """A workspace that has run on files given as text. The first is the anchor."""
    workspace = Workspace(folder)
    workspace.add([upload(name, text) for name, text in files.items()])
    if change:
        workspace.update(change)
    workspace.run()
    return workspace


def query(workspace, text, *params):
    return workspace.read(sql.rows, text, *params)


def ids(workspace):
    """'source:id', or 'source:#row' for a record with no id, to master_id."""
    return dict(
        query(
            workspace,
            """SELECT source || ':' || coalesce(external_id, '#' || source_row), master_id_of(person)
               FROM members WHERE active""",
        )
    )


def groups(workspace):
    """The people who have more than one record, as sorted, space-separated references."""
    people = defaultdict(list)
    for reference, master_id in ids(workspace).items():
        people[master_id].append(reference)
    return {" ".join(sorted(found)) for found in people.values() if len(found) > 1}


def open_questions(workspace):
    references = dict(
        query(
            workspace,
            "SELECT record_id, source || ':' || coalesce(external_id, '#' || source_row) FROM records",
        )
    )
    asked = query(workspace, "SELECT record_id, candidate_id FROM open_questions")
    return {(references[a], references[b]) for a, b in asked}


def merged(workspace):
    return workspace.read(sql.dicts, "FROM resolved_employees ORDER BY master_id")


def truth_beside(path):
    return {
        (row["file"], int(row["row"])): row["person"]
        for row in read_csv(path.with_name("truth.csv"))
    }


def pairs(labels):
    return sum(n * (n - 1) // 2 for n in Counter(labels).values())
