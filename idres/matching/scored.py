"""The scored pass: weigh candidate pairs, link the sure ones, and repeat with the fuller profiles."""

from concurrent.futures import Future
from dataclasses import replace

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from idres.base import sql
from idres.base.arrays import distinct
from idres.base.parallel import each, in_background
from idres.base.progress import Progress
from idres.base.sql import Floats, Ints
from idres.fields.kit.levels import Signal
from idres.matching import linking
from idres.matching.explaining import explain
from idres.matching.judging import Judged, joinable, judge, summed
from idres.matching.model import Model, weights
from idres.matching.population import Population
from idres.recipe import Matching, Method

_HOPELESS = -4.0  # Splink's weight, in bits, below which a pair is dropped
_MAX_ROUNDS = 12
_NEAREST = 3


class ScoredPass:
    def __init__(
        self,
        con: sql.Connection,
        people: Population,
        model: Model,
        settings: Matching,
        open_sources: int,
        explain_links: bool,
    ) -> None:
        """`open_sources` has a bit for each source that may hold a person twice."""
        self._con = con
        self._people, self._settings, self._open = people, settings, open_sources
        self._model, self._signals = model, people.known.signals
        self._explain_links = explain_links
        self._scores = pa.table({})
        self.links: list[Future[pa.Table]] = []

    def run(self, a: Ints, b: Ints, progress: Progress) -> Judged:
        settings = self._settings
        kept: list[pa.Table] = []
        for round_number in range(_MAX_ROUNDS + 1):
            sift = round_number == 0 and settings.method == Method.SPLINK
            kept.append(self._score(a, b, sift, progress))
            scores = pa.concat_tables(kept)
            self._scores = scores.take(
                np.argsort(self._codes(scores["a"].to_numpy(), scores["b"].to_numpy()))
            )
            judged = judge(self._people, self._scores, settings, self._open)
            sure = (judged.after >= settings.link) & ~judged.held & self._new(judged)
            fits = (judged.before >= settings.link) & ~judged.held
            chosen = linking.choose(judged.a, judged.b, judged.odds, fits, sure)
            if not (len(chosen) or len(judged.unscored[0])) or round_number == _MAX_ROUNDS:
                break
            a, b, stale = self._link(judged, chosen)
            kept = [self._scores.filter(~stale)]
        return judged

    def questions(self, judged: Judged) -> pa.Table:
        """The pairs to ask about. `a` is the one in doubt: the side with more candidates."""
        asked = np.flatnonzero((judged.before >= self._settings.ask) & self._new(judged))
        a, b = judged.a[asked], judged.b[asked]
        degree = np.bincount(np.concatenate([a, b]), minlength=1)
        flip = degree[b] >= degree[a]
        a, b = np.where(flip, b, a), np.where(flip, a, b)
        # A pair that a guard held back is in doubt, whatever its weight.
        middle = (self._settings.ask + self._settings.link) / 2
        shown = np.where(judged.after >= self._settings.link, middle, judged.after)[asked]
        return pa.table(
            {
                "a": a,
                "b": b,
                "confidence": shown,
                "signals": self._explained(self._people, a, b, self._scores.take(asked)),
            }
        )

    def nearest(self, judged: Judged) -> pa.Table:
        """Each profile's best few candidates among those too weak to ask about."""
        weak = (judged.before < self._settings.ask) & (judged.odds > 0)
        own, pair = linking.by_strength(judged.a, judged.b, judged.odds, np.flatnonzero(weak))
        best = distinct(pair[np.arange(len(own)) - np.searchsorted(own, own) < _NEAREST])
        return pa.table(
            {"a": judged.a[best], "b": judged.b[best], "confidence": judged.before[best]}
        )

    def _new(self, judged: Judged) -> NDArray[np.bool_]:
        """Any other pair was settled, or asked, by an earlier run."""
        fresh = self._people.fresh_groups()
        new: NDArray[np.bool_] = fresh[judged.a] | fresh[judged.b]
        return new

    def _codes(self, a: Ints, b: Ints) -> Ints:
        return a * self._people.size + b

    def _score(self, a: Ints, b: Ints, sift: bool, progress: Progress) -> pa.Table:
        """Each pair's levels, and what they sum to. With `sift`, hopeless pairs are left out."""
        signals, pairs = self._signals, self._people.pairs(a, b)

        def levels(signal: Signal) -> NDArray[np.int8]:
            progress.check()
            return signal.compare(pairs)

        found = dict(zip((s.name for s in signals), each(levels, signals), strict=True))
        if sift:
            # Slow to import; a run starts on it early.
            from idres.matching.splink_model import match_weights

            rows = np.flatnonzero(
                match_weights(self._con, self._model, signals, found) >= _HOPELESS
            )
            a, b, pairs = a[rows], b[rows], pairs.at(rows)
            found = {name: level[rows] for name, level in found.items()}
        weighed = weights(signals, self._model, self._settings, found, pairs)
        return pa.table({"a": a, "b": b} | found | summed(signals, self._model, found, weighed))

    def _link(self, judged: Judged, chosen: Ints) -> tuple[Ints, Ints, NDArray[np.bool_]]:
        """Join the chosen pairs. Returns the pairs to score next, and which scores no longer hold."""
        people, a, b = self._people, judged.a[chosen], judged.b[chosen]
        if len(chosen):
            # In the background, on the groups as they stand before this round's links.
            told = (replace(people), a, b, self._scores.take(chosen), judged.after[chosen])
            self.links.append(in_background(self._as_links, *told))
        people.join(a, b)
        joined = np.zeros(people.size, bool)
        joined[a] = joined[b] = True
        stale = joined[judged.a] | joined[judged.b]
        left = np.concatenate([judged.a[stale], judged.unscored[0]])
        right = np.concatenate([judged.b[stale], judged.unscored[1]])
        return *joinable(people, left, right, self._open), stale

    def _as_links(
        self, people: Population, a: Ints, b: Ints, scores: pa.Table, confidence: Floats
    ) -> pa.Table:
        left, right = people.closest_records(a, b)
        links = {"a": left, "b": right, "confidence": confidence}
        if self._explain_links:
            links["signals"] = self._explained(people, a, b, scores)
        return pa.table(links)

    def _explained(self, people: Population, a: Ints, b: Ints, scores: pa.Table) -> pa.Array:
        signals, pairs = self._signals, people.pairs(a, b)
        found = {signal.name: scores[signal.name].to_numpy() for signal in signals}
        weighed = weights(signals, self._model, self._settings, found, pairs)
        return explain(signals, pairs, found, weighed)
