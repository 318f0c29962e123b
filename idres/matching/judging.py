"""From the weights of pairs to their probabilities, and the guards that hold a pair back."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from idres.base.arrays import Flags, distinct
from idres.base.sql import Floats, Ints
from idres.fields.kit.levels import Levels, Says, Signal
from idres.matching import linking
from idres.matching.model import Model, kin_weight
from idres.matching.population import Population
from idres.matching.prior import Prior, bits_of
from idres.matching.signals import BY_NAME
from idres.recipe import Matching, Method

RELATIVES = 0.1  # how many relatives under the same roof a person has in the files
_IDENTIFIERS = ("email", "phone", "dob", "gov_id", "id", "street", "hire_date")
_MANY_DUPLICATES = 0.2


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


def summed(
    signals: Sequence[Signal], model: Model, found: Levels, weights: dict[str, Floats]
) -> dict[str, NDArray[Any]]:
    """What `judge` reads of each pair."""
    nothing = np.zeros(len(found[signals[0].name]), bool)

    def any_of(flags: Iterable[Flags]) -> Flags:
        return reduce(np.logical_or, flags, nothing)

    # A place is shared by many, so it tells only beside a surname that is spelled the same.
    same_surname = found.get("surname", nothing) == len(BY_NAME["surname"].levels) - 1
    same_place = any_of(s.says(found, Says.AGREES) for s in signals if s.part == "place")
    identifiers = (
        s.says(found, Says.AGREES, Says.PERSONAL) for s in signals if s.name in _IDENTIFIERS
    )
    return {
        "weight": reduce(np.add, weights.values()),
        "kin": reduce(np.add, (kin_weight(s, found, weights[s.name]) for s in signals)),
        "against": reduce(np.add, (weight.clip(max=0) for weight in weights.values())),
        "contradicted": any_of(model.contradicts(signal, found) for signal in signals),
        "personal": any_of(signal.says(found, Says.PERSONAL) for signal in signals),
        "identified": any_of(identifiers) | (same_surname & same_place),
    }


def judge(people: Population, scores: pa.Table, settings: Matching, open_sources: int) -> Judged:
    names = (
        "a",
        "b",
        "weight",
        "kin",
        "against",
        "contradicted",
        "personal",
        "identified",
    )
    a, b, weight, kin, against, contradicted, personal, identified = (
        scores[n].to_numpy() for n in names
    )
    prior = Prior(people, open_sources)
    shared = people.masks[a] & people.masks[b]
    possible = personal | ((shared & ~open_sources) == 0)
    twice = (shared & ~bits_of(prior.duplicate_rates() >= _MANY_DUPLICATES)) != 0
    harmony = np.where(twice | contradicted, 0, np.exp2(against))
    if settings.method == Method.SCORECARD:
        # On a scorecard only a second candidate above the line makes a tie.
        before = odds = weight.round(6) * possible
        above = np.where(before >= settings.link, 1e6, 0.0)
        rivalry = linking.contest(a, b, above, above > 0)
        tied = linking.after_competition(rivalry, above, harmony) + 1e-5
        after = np.where(above > 0, np.minimum(before, tied), before)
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
    held |= (twice | people.replace_one_another(a, b)) & ~identified
    blocked = (before >= settings.link) & (after < settings.link) & ~held
    unknown = blocked[rivalry.mine] & likely[rivalry.rival] & (rivalry.between < 0)
    left, right = (side[unknown] for side in rivalry.candidates)
    return Judged(a, b, odds, before, after, held, joinable(people, left, right, open_sources))


def joinable(people: Population, left: Ints, right: Ints, open_sources: int) -> tuple[Ints, Ints]:
    """The distinct pairs of groups, among these records' groups, that may still be joined."""
    left, right = people.group[left], people.group[right]
    codes = np.minimum(left, right) * people.size + np.maximum(left, right)
    a, b = np.divmod(distinct(codes[left != right]), people.size)
    # Only personal evidence could put a person twice in a source that shows no duplicates.
    allowed = ~people.barred(a, b) & ((people.masks[a] & people.masks[b] & ~open_sources) == 0)
    return a[allowed], b[allowed]
