"""The scored pass: weigh candidate pairs, link the sure ones, and repeat with the fuller profiles."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from idres import sql
from idres.matching import linking
from idres.matching.blocking import candidate_pairs
from idres.matching.levels import Says, Signal
from idres.matching.model import Model, explanation, kin_weight, scorecard
from idres.matching.population import Population, columns_read_by, side_by_side
from idres.matching.prior import RARE_DUPLICATES, Prior
from idres.matching.signals import BY_NAME
from idres.progress import Progress
from idres.recipe import Matching, Method
from idres.sql import Floats, Ints

RELATIVES = 0.1  # how many relatives under the same roof a person has in the files
_HOPELESS = -4.0  # Splink's weight, in bits, below which a pair is dropped
_CHUNK = 500_000
_MAX_ROUNDS = 12
_NEAREST = 3
_IDENTIFIERS = ("email", "phone", "dob", "gov_id", "id", "street", "hire_date")
_MANY_DUPLICATES = 0.2

Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Judged:
    """Every live pair of groups in one round, sorted, with a < b."""

    a: Ints
    b: Ints
    odds: Floats
    before: Floats  # the probability before competition
    after: Floats
    held: Flags  # by a guard: it may be asked, but never linked
    unscored: tuple[Ints, Ints]  # rival candidates who have yet to be compared with each other


class ScoredPass:
    def __init__(
        self,
        people: Population,
        signals: Sequence[Signal],
        model: Model,
        settings: Matching,
        loose: int,
    ) -> None:
        """`loose` has a bit for each source that is known to hold people more than once."""
        self._people, self._con = people, people.con
        self._signals, self._model, self._settings = signals, model, settings
        self._columns = list(dict.fromkeys([*columns_read_by(signals, shares=True), "sources"]))
        rates = Prior(people, loose).duplicate_rates()
        self._open = loose | _bits(rates >= RARE_DUPLICATES) | _with_lookalikes(people)
        self.links: list[pa.Table] = []

    def candidates(self) -> tuple[Ints, Ints]:
        people = self._people
        people.build_profiles("profiles", np.unique(people.group[people.counted]), self._columns)
        own = tuple(
            signal.feature for signal in self._signals if signal.name.startswith("evidence")
        )
        a, b = candidate_pairs(people, ~self._open, own)
        allowed = ~people.barred(a, b)
        return a[allowed], b[allowed]

    def run(self, a: Ints, b: Ints, progress: Progress) -> Judged:
        from idres.matching.splink_model import Scorer  # slow to import, and often not needed

        scorer = Scorer(self._con, self._model, self._signals)
        splink = self._settings.method == Method.SPLINK
        for round_number in range(_MAX_ROUNDS + 1):
            for start in range(0, max(len(a), round_number == 0), _CHUNK):
                progress.check()
                pairs = {"a": a[start : start + _CHUNK], "b": b[start : start + _CHUNK]}
                with sql.registered(self._con, chunk=pairs):
                    lowest = _HOPELESS if round_number == 0 and splink else None
                    scorer.compare("chunk", lowest, self._keep(first=not round_number + start))
            judged = self._judge()
            sure = (judged.after >= self._settings.link) & ~judged.held
            fits = (judged.before >= self._settings.link) & ~judged.held
            chosen = linking.choose(judged.a, judged.b, judged.odds, fits, sure)
            if not (len(chosen) or len(judged.unscored[0])) or round_number == _MAX_ROUNDS:
                break
            if len(chosen):
                self.links.append(
                    self.explained(judged.a[chosen], judged.b[chosen], judged.after[chosen])
                )
            a, b = self._merge(judged, chosen)
        return judged

    def explained(self, a: Ints, b: Ints, confidence: Floats) -> pa.Table:
        """The signals of scored pairs, with `a`'s values first."""
        told = explanation(self._signals, self._model, self._settings)
        levels = ", ".join(signal.column for signal in self._signals)
        pairs = f"""(SELECT t.*, {levels} FROM told t
                     JOIN scores s ON s.a = least(t.a, t.b) AND s.b = greatest(t.a, t.b))"""
        with sql.registered(self._con, told={"a": a, "b": b, "confidence": confidence}):
            return sql.arrow(
                self._con,
                f"""SELECT a, b, confidence, {told} AS signals
                    FROM {side_by_side(pairs, "profiles", self._columns)} ORDER BY a, b""",
            )

    def questions(self, judged: Judged) -> pa.Table:
        """The pairs to ask about. `a` is the one in doubt: the side with more candidates."""
        asked = judged.before >= self._settings.ask
        a, b = judged.a[asked], judged.b[asked]
        degree = np.bincount(np.concatenate([a, b]), minlength=1)
        flip = degree[b] >= degree[a]
        return self.explained(
            np.where(flip, b, a), np.where(flip, a, b), self._shown(judged)[asked]
        )

    def nearest(self, judged: Judged) -> pa.Table:
        """Each profile's best few candidates among those too weak to ask about."""
        weak = (judged.before < self._settings.ask) & (judged.odds > 0)
        own = np.concatenate([judged.a[weak], judged.b[weak]])
        pair = np.tile(np.flatnonzero(weak), 2)
        order = np.lexsort((pair, -judged.odds[pair], own))
        own, pair = own[order], pair[order]
        best = np.unique(pair[np.arange(len(own)) - np.searchsorted(own, own) < _NEAREST])
        return pa.table(
            {"a": judged.a[best], "b": judged.b[best], "confidence": judged.before[best]}
        )

    def _shown(self, judged: Judged) -> Floats:
        """A pair that a guard held back is in doubt, whatever its weight."""
        middle = (self._settings.ask + self._settings.link) / 2
        return np.where(judged.after >= self._settings.link, middle, judged.after)

    def _keep(self, first: bool) -> str:
        """The statement that files Splink's output under `scores`."""
        signals = self._signals
        shares = ", ".join(f"{s.feature}_share" for s in signals if s.uses_rarity) or "id"
        levels = ", ".join(f"{s.column}::TINYINT AS {s.column}" for s in signals)
        weights = ", ".join(f"{self._model.weight(s)} AS weight_{s.name}" for s in signals)
        identified = [s.when(Says.AGREES, Says.PERSONAL) for s in signals if s.name in _IDENTIFIERS]
        # A place is shared by many, so it tells only beside a surname that is spelled the same.
        same_surname = f"gamma_surname = {len(BY_NAME['surname'].levels) - 1}"
        identified += [
            f"({same_surname} AND {s.when(Says.AGREES)})" for s in signals if s.part == "place"
        ]
        pairs = f"(SELECT id_l AS a, id_r AS b, {levels} FROM {{scored}})"
        return f"""{"CREATE OR REPLACE TABLE scores AS" if first else "INSERT INTO scores"}
            SELECT a, b, {levels}, {" + ".join(f"weight_{s.name}" for s in signals)} AS weight,
                   {" + ".join(kin_weight(s, signals) for s in signals)} AS kin,
                   {" + ".join(f"least(weight_{s.name}, 0)" for s in signals)} AS against,
                   {scorecard(signals, self._settings)} AS points,
                   {" OR ".join(map(self._model.contradicts, signals))} AS contradicted,
                   {" OR ".join(s.when(Says.PERSONAL) for s in signals)} AS personal,
                   {" OR ".join(identified) or "false"} AS identified
            FROM (SELECT *, {weights} FROM {side_by_side(pairs, "profiles", shares.split(", "))})"""

    def _judge(self) -> Judged:
        a, b, weight, kin, against, points, contradicted, personal, identified = sql.arrays(
            self._con,
            """SELECT a, b, weight::DOUBLE, kin::DOUBLE, against::DOUBLE, points,
                      contradicted, personal, identified FROM scores ORDER BY a, b""",
        )
        people, settings = self._people, self._settings
        prior = Prior(people, self._open)
        masks = people.masks()
        shared = masks[a] & masks[b]
        possible = personal | ((shared & ~self._open) == 0)
        twice = (shared & ~_bits(prior.duplicate_rates() >= _MANY_DUPLICATES)) != 0
        harmony = np.where(twice | contradicted, 0, np.exp2(against))
        if settings.method == Method.SCORECARD:
            # On a scorecard only a second candidate above the line makes a tie.
            before = points * possible
            odds = np.where(before >= settings.link, 1e6, 0.0)
            rivalry = linking.contest(a, b, odds, odds > 0)
            tied = linking.after_competition(rivalry, odds, harmony) + 1e-5
            after = np.where(odds > 0, np.minimum(before, tied), before)
            odds = before
        else:
            # Two people differ either as strangers do or as relatives do.
            weight = -np.logaddexp2(-weight, -kin - math.log2(prior.people / RELATIVES))
            weight = np.where(possible, weight, -np.inf)
            odds = prior.odds(a, b, weight) * np.exp2(weight) if len(a) else weight
            before = odds / (1 + odds)
            rivalry = linking.contest(a, b, odds, before >= settings.ask)
            after = linking.after_competition(rivalry, odds, harmony)
        likely = (before >= settings.ask) & ~contradicted
        has_better = np.zeros(people.size, bool)
        has_better[a[likely]] = has_better[b[likely]] = True
        held = contradicted & (~personal | has_better[a] | has_better[b])
        # Two rows of one source need more than a name to be one person.
        held |= twice & ~identified
        blocked = (before >= settings.link) & (after < settings.link) & ~held
        open_ = blocked[rivalry.mine] & likely[rivalry.rival] & (rivalry.between < 0)
        unscored = self._allowed(rivalry.candidates[0][open_], rivalry.candidates[1][open_])
        return Judged(a, b, odds, before, after, held, unscored)

    def _allowed(self, left: Ints, right: Ints) -> tuple[Ints, Ints]:
        """The distinct pairs of groups, among these records' groups, that may still be joined."""
        people = self._people
        left, right = people.group[left], people.group[right]
        codes = np.minimum(left, right) * people.size + np.maximum(left, right)
        a, b = np.divmod(np.unique(codes[left != right]), people.size)
        masks = people.masks()
        # Only personal evidence could put a person twice in a source that shows no duplicates.
        allowed = ~people.barred(a, b) & ((masks[a] & masks[b] & ~self._open) == 0)
        return a[allowed], b[allowed]

    def _merge(self, judged: Judged, chosen: Ints) -> tuple[Ints, Ints]:
        """Join the chosen pairs. Returns the pairs that must be scored again."""
        people = self._people
        joined = np.union1d(judged.a[chosen], judged.b[chosen])
        people.join(judged.a[chosen], judged.b[chosen])
        stale = np.isin(judged.a, joined) | np.isin(judged.b, joined)
        a, b = self._allowed(
            np.concatenate([judged.a[stale], judged.unscored[0]]),
            np.concatenate([judged.b[stale], judged.unscored[1]]),
        )
        people.build_profiles("merged", np.unique(people.group[joined]), self._columns)
        with sql.registered(self._con, joined={"id": joined}):
            self._con.execute(
                """DELETE FROM scores WHERE a IN (FROM joined) OR b IN (FROM joined);
                   DELETE FROM profiles WHERE id IN (FROM joined);
                   INSERT INTO profiles FROM merged"""
            )
        return a, b


def _bits(flags: Flags) -> int:
    return sum(1 << int(source) for source in np.flatnonzero(flags))


def _with_lookalikes(people: Population) -> int:
    """Sources that repeat a name with the same particulars, which no exact pass could show."""
    particulars = [
        name for name in ("dobs", "postcodes", "streets", "hire_dates") if name in people.present
    ]
    if not particulars:
        return 0
    key = ", ".join(
        [
            "givens[1]",
            "surnames[1]",
            "suffixes" if "suffixes" in people.present else "0",
            *particulars,
        ]
    )
    found = sql.rows(
        people.con,
        f"""SELECT source FROM records WHERE givens IS NOT NULL AND coalesce({", ".join(particulars)}) IS NOT NULL
            GROUP BY source HAVING count(*) - count(DISTINCT hash({key})) >= greatest(3, {RARE_DUPLICATES / 2} * count(*))""",
    )
    return sum(1 << source for (source,) in found)
