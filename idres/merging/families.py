"""Dependants are people of their own, each tied to the subscriber whose id they share."""

from idres.fields.relationship import RELATIONSHIP
from idres.merging.plan import Plan

SUBSCRIBER = "subscriber_master_id"

SUBSCRIBERS = """
    SELECT d.person, min(s.person) AS subscriber
    FROM (SELECT person, source, families[1] AS family FROM records JOIN assignments USING (record_id)
          WHERE active AND dependants IS NOT NULL) d
    LEFT JOIN (SELECT person, source, families[1] AS family FROM records JOIN assignments USING (record_id)
               WHERE active AND dependants IS NULL AND families IS NOT NULL) s USING (source, family)
    GROUP BY d.person"""


def are_listed(plan: Plan) -> bool:
    return any(file.layout.having(RELATIONSHIP) for file in plan.files)
