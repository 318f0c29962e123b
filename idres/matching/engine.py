"""The passes in order."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from idres import sql
from idres.matching import exact
from idres.matching.model import SIGNAL_TYPE, Model, explanation
from idres.matching.population import Population, columns_read_by, compared
from idres.matching.prepare import prepare
from idres.matching.scored import ScoredPass
from idres.matching.training import train
from idres.normalise import likeness
from idres.normalise.nicknames import formal_names
from idres.progress import Progress
from idres.recipe import Matching, Method
from idres.sql import Ints

_NO_PAIRS = (np.zeros(0, np.int64), np.zeros(0, np.int64))


@dataclass(frozen=True)
class SourceFacts:
    one_row_per_person: bool | None = None
    is_log: bool = False


@dataclass(frozen=True)
class Job:
    """`records` has the features, and `n` (from 0), `source` (an index), `who` and `fresh`."""

    records: pa.Table
    sources: Sequence[SourceFacts]
    settings: Matching
    together: tuple[Ints, Ints] = _NO_PAIRS  # earlier links and decisions
    apart: tuple[Ints, Ints] = _NO_PAIRS
    model: Model | None = None  # an earlier run's, if it still fits


@dataclass
class Outcome:
    """Tables of pairs of record numbers, `a` and `b`, with a `confidence`."""

    links: pa.Table | None = (
        None  # and `pass` and `signals`, from the most certain pass to the least
    )
    questions: pa.Table | None = None  # and `signals`
    nearest: pa.Table | None = None
    model: Model = field(default_factory=Model)
    compared: int = 0


def match(con: sql.Connection, job: Job, progress: Progress) -> Outcome:
    progress.stage("exact")
    likeness.install(con)
    con.execute(
        f"""CREATE TABLE new_links (a BIGINT, b BIGINT, pass VARCHAR, confidence DOUBLE,
                                    signals {SIGNAL_TYPE})"""
    )
    prepared = prepare(con, job.records, formal_names(job.settings.nicknames))
    people = _population(con, job, prepared.present)
    _join_repeated_rows(people, job)
    for rule in exact.passes(job.settings, prepared.present):
        progress.check()
        _add_exact(con, rule, exact.run(people, rule))
    outcome = Outcome(model=job.model or Model())
    if "scored" in job.settings.passes and prepared.signals and people.counted.sum() > 1:
        single = len(np.unique(people.source)) == 1
        if job.model is None and job.settings.method == Method.SPLINK:
            progress.stage("training")
            outcome.model = train(people, prepared.signals, within_sources=single)
        progress.stage("blocking")
        loose = _bits(s.one_row_per_person is False or s.is_log or single for s in job.sources)
        scored = ScoredPass(people, prepared.signals, outcome.model, job.settings, loose)
        a, b = scored.candidates()
        progress.stage("scoring")
        if len(a):
            judged = scored.run(a, b, progress)
            outcome.questions, outcome.nearest = scored.questions(judged), scored.nearest(judged)
            outcome.compared = len(a)
        for links in scored.links:
            _add_scored(con, links)
    outcome.links = sql.arrow(con, "FROM new_links")
    return outcome


def explain(con: sql.Connection, job: Job, a: int, b: int) -> list[dict[str, Any]]:
    """The signals between any two records, weighed as the scored pass would weigh them."""
    likeness.install(con)
    prepared = prepare(con, job.records, formal_names(job.settings.nicknames))
    people = _population(con, job, prepared.present)
    people.build_profiles("two", np.array([a, b]), columns_read_by(prepared.signals, shares=True))
    pair = compared(f"(SELECT {a} AS a, {b} AS b)", "two", prepared.signals, shares=True)
    told = explanation(prepared.signals, job.model or Model(), job.settings)
    return sql.scalar(con, f"SELECT {told} FROM {pair}") or []


def _population(con: sql.Connection, job: Job, present: set[str]) -> Population:
    records = job.records
    people = Population(
        con,
        source=records["source"].to_numpy().astype(np.int64),
        fresh=records["fresh"].to_numpy(),
        group=np.arange(records.num_rows, dtype=np.int64),
        apart=job.apart,
        strict=_bits(source.one_row_per_person is True for source in job.sources),
        counted=~records["is_company"].to_numpy(),
        present=present,
    )
    people.join(*job.together)
    return people


def _join_repeated_rows(people: Population, job: Job) -> None:
    """In a log with no ids, rows that write a person alike are one record in all but name."""
    logs = [str(i) for i, s in enumerate(job.sources) if s.is_log and not s.one_row_per_person]
    if not logs:
        return
    a, b = sql.arrays(
        people.con,
        f"""SELECT min(n) OVER (PARTITION BY source, who) AS first, n FROM given_records
            WHERE source IN ({", ".join(logs)}) AND who IS NOT NULL AND NOT is_company
              AND n IN (SELECT n FROM people WHERE coalesce(surnames, emails, phones) IS NOT NULL)
            QUALIFY first < n ORDER BY n""",
    )
    decided = np.isin(people.group[b], people.group[np.concatenate(people.apart)])
    new = (people.group[a] != people.group[b]) & ~decided
    people.counted[b[~decided]] = False
    people.join(a[new], b[new])
    rule = exact.Pass("repeated_row", "Repeated row", "the file repeats this person", "", ())
    _add_exact(
        people.con,
        rule,
        pa.table({"a": a[new], "b": b[new], "key": pa.nulls(int(new.sum()), pa.string())}),
    )


def _add_exact(con: sql.Connection, rule: exact.Pass, hits: pa.Table) -> None:
    with sql.registered(con, hits=hits):
        con.execute(
            """INSERT INTO new_links SELECT a, b, ?, 1,
               [{'label': ?, 'verdict': 'agrees', 'words': ?, 'weight': NULL, 'a': key, 'b': key}] FROM hits""",
            [rule.name, rule.label, rule.words],
        )


def _add_scored(con: sql.Connection, links: pa.Table) -> None:
    with sql.registered(con, scored_links=links):
        con.execute(
            "INSERT INTO new_links SELECT a, b, 'scored', confidence, signals FROM scored_links"
        )


def _bits(flags: Iterable[bool]) -> int:
    return sum(flag << source for source, flag in enumerate(flags))
