"""Conflicts other than match questions: values that disagree, duplicates, and held rows."""

from idres import sql
from idres.merging import values
from idres.merging.plan import Input, Output, Plan
from idres.normalise.columns import comparable

# A row that only repeats another in a log is no duplicate to fix.
DUPLICATES = """
    SELECT record_id, person, source, first_record FROM (
        SELECT record_id, person, source, min(record_id) OVER (PARTITION BY person, source) AS first_record
        FROM members WHERE active AND person IN (
            SELECT person FROM members WHERE active GROUP BY person, source HAVING count(*) > 1)
        AND source NOT IN (SELECT source FROM files JOIN records USING (file_id, source)
                           WHERE active AND (layout ->> 'is_log')::BOOLEAN))
    WHERE record_id <> first_record"""


def held(plan: Plan) -> str:
    """The first record of each person whom the anchor lacks, if such rows are set to be held."""
    return f"""SELECT min(record_id) AS record_id, person FROM members
               WHERE active AND {plan.hold_unmatched} AND person NOT IN ({values.KEPT})
               GROUP BY person HAVING NOT bool_or(source = {sql.literal(plan.files[0].source)})"""


def rivals(output: Output) -> list[Input]:
    """The inputs whose values can disagree, in the order of the files."""
    found = [one for one in output.inputs if one in output.ranked and one.is_cell]
    return found if len(found) > 1 else []


def disagreement(output: Output) -> str:
    """True where the sources differ in more than case or format."""
    inputs = rivals(output)
    cells = ", ".join(one.value.cell for one in inputs)
    keys = ", ".join(comparable(one.value) for one in inputs)
    return f"CASE WHEN least({cells}) <> greatest({cells}) THEN len(list_distinct([{keys}])) > 1 ELSE false END"


def value_conflicts(plan: Plan, only: str | None = None) -> str:
    """Open value conflicts: person, column_key, name, sources, their values, and the one chosen."""
    outputs = [o for o in plan.shown if rivals(o) and only in (None, o.key)]
    entries = [
        f"""CASE WHEN {disagreement(output)} THEN {{
            'column_key': {sql.literal(output.key)}, 'name': {sql.literal(output.name)},
            'sources': {sql.literals(one.file.source for one in rivals(output))},
            'values': [{", ".join(one.shown() for one in rivals(output))}],
            'chosen': {values.by_policy(output)}}} END"""
        for output in outputs
    ]
    shape = 'STRUCT(column_key VARCHAR, name VARCHAR, sources VARCHAR[], "values" VARCHAR[], chosen VARCHAR)[]'
    inputs = [one for output in outputs for one in output.ranked]
    people = "SELECT person FROM assignments GROUP BY person HAVING count(*) > 1"
    return f"""FROM (SELECT person, unnest(list_filter([{", ".join(entries)}]::{shape},
                                                       lambda c: c IS NOT NULL), max_depth := 2)
                     FROM {values.side_by_side(plan, inputs, people)})
               ANTI JOIN {values.PICKS} USING (person, column_key)"""


def every_conflict(plan: Plan) -> str:
    """All conflicts, with the status of each match question and who decided it."""
    said = "list_filter(list_transform(sources, lambda s, i: s || ' has ' || \"values\"[i]), lambda s: s IS NOT NULL)"
    return f"""
    SELECT 'match' AS kind, q.record_id, master_id_of(a.person) AS master_id,
           master_id_of(b.person) AS candidate_master_id, round(confidence, 4) AS match_confidence,
           q.reason, status, actor AS decided_by, decided_at
    FROM questions q JOIN assignments a USING (record_id)
    JOIN assignments b ON b.record_id = candidate_id LEFT JOIN standing_decisions USING (question_id)
    UNION ALL
    SELECT 'duplicate', d.record_id, master_id_of(person), master_id_of(person), NULL,
           d.source || ' also has this person as ' || coalesce(external_id, 'row ' || source_row), 'open', NULL, NULL
    FROM ({DUPLICATES}) d JOIN records r ON r.record_id = first_record
    UNION ALL
    SELECT 'unmatched', record_id, master_id_of(person), NULL, NULL,
           {sql.literal(f"matches nobody in {plan.files[0].source}")}, 'open', NULL, NULL FROM ({held(plan)})
    UNION ALL
    SELECT 'value', record_id, master_id_of(person), NULL, NULL,
           name || ': ' || array_to_string({said}, '; ') || '; the policy chose ' || chosen, 'open', NULL, NULL
    FROM ({value_conflicts(plan)})
    JOIN (SELECT person, min(record_id) AS record_id FROM members WHERE active GROUP BY person) USING (person)"""
