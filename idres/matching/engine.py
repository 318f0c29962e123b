"""The passes in order."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from idres.base import sql
from idres.base.graph import components
from idres.base.parallel import in_background
from idres.base.progress import Progress
from idres.base.sql import Ints
from idres.fields.kit.levels import compare
from idres.fields.name.nicknames import formal_names
from idres.matching import exact, explaining
from idres.matching.blocking import candidate_pairs
from idres.matching.keys import mixed
from idres.matching.model import Model, weights
from idres.matching.population import Population
from idres.matching.prepare import prepare
from idres.matching.prior import bits_of, sources_with_duplicates
from idres.matching.scored import ScoredPass
from idres.matching.training import train
from idres.recipe import Matching, Method

_NO_PAIRS = (np.zeros(0, np.int64), np.zeros(0, np.int64))
_REPEATED = exact.Pass("repeated_row", "Repeated row", "the file repeats this person", ())


@dataclass(frozen=True)
class SourceFacts:
    one_row_per_person: bool | None = None
    is_log: bool = False
    departed_from: int | None = None  # these are the records that have left that source


@dataclass(frozen=True)
class Job:
    """A record's number is its place in `records`, which has the features, `who`, `fresh` and `source`."""

    records: pa.Table
    sources: Sequence[SourceFacts]  # `source` is a place in this
    settings: Matching
    together: tuple[Ints, Ints] = _NO_PAIRS  # earlier links and decisions
    apart: tuple[Ints, Ints] = _NO_PAIRS
    model: Model | None = None  # an earlier run's, if it still fits
    explain_links: bool = True  # questions are always explained


@dataclass
class Outcome:
    """Tables of pairs of record numbers, `a` and `b`, with a `confidence`."""

    links: list[tuple[str, pa.Table]] = field(default_factory=list)  # by pass, with `signals`
    questions: pa.Table | None = None  # with `signals`
    nearest: pa.Table | None = None
    model: Model = field(default_factory=Model)
    compared: int = 0


def match(con: sql.Connection, job: Job, progress: Progress) -> Outcome:
    progress.stage("exact")
    people, links = after_exact_passes(job)
    outcome = Outcome(links, model=job.model or Model())
    if "scored" not in job.settings.passes or not people.known.signals or people.counted.sum() < 2:
        return outcome
    progress.stage("blocking")
    open_sources = open_to_duplicates(people, job)
    pairs = in_background(candidate_pairs, people, open_sources)
    if job.model is None and job.settings.method == Method.SPLINK:
        outcome.model = train(con, people)
    a, b = pairs.result()
    progress.stage("scoring")
    if len(a):
        scored = ScoredPass(
            con, people, outcome.model, job.settings, open_sources, job.explain_links
        )
        judged = scored.run(a, b, progress)
        outcome.questions, outcome.nearest = scored.questions(judged), scored.nearest(judged)
        outcome.links += [("scored", found.result()) for found in scored.links]
        outcome.compared = len(a)
    return outcome


def after_exact_passes(job: Job) -> tuple[Population, list[tuple[str, pa.Table]]]:
    people = _population(job)
    found = [(_REPEATED, _join_repeated_rows(people, job))]
    found += [(rule, exact.run(people, rule)) for rule in exact.passes(job.settings, people)]
    return people, [
        (rule.name, _as_links(rule, hits, job)) for rule, hits in found if hits.num_rows
    ]


def open_to_duplicates(people: Population, job: Job) -> int:
    """A bit for each source that may hold a person twice. A file by itself is there to be deduplicated."""
    single = people.source.min() == people.source.max()
    said = bits_of([s.one_row_per_person is False or s.is_log or single for s in job.sources])
    return said | sources_with_duplicates(people)


def explain(job: Job, a: int, b: int) -> list[dict[str, Any]]:
    """The signals between any two records, weighed as the scored pass would weigh them."""
    people = _population(job)
    signals = people.known.signals
    if not signals:
        return []
    pair = people.pairs(np.array([a]), np.array([b]), alone=True)
    found = compare(signals, pair)
    weighed = weights(signals, job.model or Model(), job.settings, found, pair)
    return list(explaining.explain(signals, pair, found, weighed)[0].as_py())


def _population(job: Job) -> Population:
    records = job.records
    departed = {
        s.departed_from: n for n, s in enumerate(job.sources) if s.departed_from is not None
    }
    people = Population(
        prepare(records, formal_names(job.settings.nicknames), departed),
        source=records["source"].to_numpy().astype(np.int64),
        fresh=records["fresh"].to_numpy(),
        group=np.arange(records.num_rows, dtype=np.int64),
        apart=job.apart,
        strict=bits_of([source.one_row_per_person is True for source in job.sources]),
        counted=~records["is_company"].to_numpy(),
        departed=departed,
    )
    people.join(*job.together)
    return people


def _join_repeated_rows(people: Population, job: Job) -> pa.Table:
    """In a log with no ids, rows that write a person alike are one record in all but name."""
    logs = [number for number, s in enumerate(job.sources) if s.is_log and not s.one_row_per_person]
    named = np.zeros(people.size, bool)
    for feature in filter(people.has, ("surnames", "emails", "phones")):
        named[people.known.features[feature].owner] = True
    rows = np.flatnonzero(np.isin(people.source, logs) & named)
    system = np.arange(len(job.sources))
    system[list(people.departed.values())] = list(people.departed)
    who = job.records["who"].take(rows).combine_chunks().dictionary_encode().indices.fill_null(0)
    key = system[people.source[rows]] << 32 | who.to_numpy()
    for feature in filter(people.has, ("gov_tails", "departments")):
        key = mixed(key) << 23 ^ people.known.features[feature].first[rows]
    _, first, kind = np.unique(key, return_index=True, return_inverse=True)
    a, b = rows[first[kind]], rows
    # Where that would join two records that the analyst has parted, the rows stay as they are.
    person = components(people.size, people.group[a], people.group[b])[people.group]
    left, right = (person[side] for side in people.apart)
    allowed = ~np.isin(person[b], left[left == right])
    a, b = a[allowed], b[allowed]
    repeats = np.ones(len(b), bool)
    repeats[np.unique(a << 8 | people.source[b], return_index=True)[1]] = False
    people.counted[b[repeats]] = False
    new = people.group[a] != people.group[b]
    people.join(a[new], b[new])
    return pa.table({"a": a[new], "b": b[new], "key": pa.nulls(int(new.sum()), pa.string())})


def _as_links(rule: exact.Pass, hits: pa.Table, job: Job) -> pa.Table:
    links = {"a": hits["a"], "b": hits["b"], "confidence": np.ones(hits.num_rows)}
    if job.explain_links:
        links["signals"] = explaining.exact(rule.label, rule.words, hits["key"].combine_chunks())
    return pa.table(links)
