"""What logins tell: that adm-jsmith is jsmith's second account, and that a sign-in name is someone's mailbox."""

import re
from collections import Counter
from collections.abc import Collection, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from idres.base.arrays import flags
from idres.base.features import Feature
from idres.base.paths import config
from idres.base.sql import Ints
from idres.fields.email import EMAILS
from idres.fields.login import LOGINS, SECOND_ACCOUNTS, SIGN_INS
from idres.fields.name.roles import GIVENS, MIDDLES, SURNAMES, WORDS

_KNOWN = config("names")["login_affixes"]
_SHAPES = [
    re.compile(shape)
    for shape in (
        r"(?P<affix>[a-z]+[-_.])(?P<rest>.{3,})",
        r"(?P<rest>.{3,})(?P<affix>[-_.][a-z]+)",
        r"(?P<affix>adm(?:in)?)(?P<rest>[a-z].{2,})",
        r"(?P<rest>.{3,}?)(?P<affix>adm(?:in)?)",
    )
]
_FEWEST_ACCOUNTS = 3  # to learn an affix
_MOSTLY = 0.5  # of the logins that have it, the share whose rest is a login too


def infer(features: dict[str, Feature], source: Ints) -> None:
    if SIGN_INS in features:
        _add_mailboxes(features)
    if LOGINS not in features:
        return
    logins, words = features[LOGINS], features[LOGINS].words.to_pylist()
    owners, firsts, affixes = [], [], set()
    for number in np.unique(source[logins.owner]):
        own = logins.only(source[logins.owner] == number)
        found = first_accounts({words[code] for code in own.codes.tolist()})
        held = [
            (owner, words[code])
            for owner, code in zip(own.owner.tolist(), own.codes.tolist(), strict=True)
        ]
        holder = {login: owner for owner, login in held}
        for owner, login in held:
            if login in found:
                affix, first = found[login][0].strip("-_."), found[login][1]
                if not _is_own_name(features, affix, owner, holder[first]):
                    owners.append(owner)
                    firsts.append(first)
                    affixes.add(affix)
    if owners:
        features[SECOND_ACCOUNTS] = Feature.from_values(
            np.array(owners), pa.array(firsts), logins.size
        )
        features[LOGINS] = logins.plus(features[SECOND_ACCOUNTS])
        _drop_marked_names(features, np.array(owners), affixes)


def _is_own_name(features: dict[str, Feature], affix: str, account: int, holder: int) -> bool:
    """anna.lee is Anna Lee, and no second account of Anna Berg's anna, however many Lees there are."""

    def words(record: int, *parts: str) -> set[str]:
        own = (features[part].taken(np.array([record])) for part in parts)
        return {word for found in own for word in found.words.take(found.codes).to_pylist()}

    if affix in _KNOWN or affix not in (name := words(account, GIVENS, MIDDLES, SURNAMES)):
        return False
    return name.isdisjoint(words(holder, SURNAMES) - {affix})


def first_accounts(logins: Collection[str]) -> dict[str, tuple[str, str]]:
    """For each second account, its affix and its holder's own login."""
    split = [(login, affix, rest) for login in sorted(logins) for affix, rest in _splits(login)]
    bearing = Counter(affix for _, affix, _ in split)
    doubling = Counter(affix for _, affix, rest in split if rest in logins)
    learned = {
        affix
        for affix, count in doubling.items()
        if count >= _FEWEST_ACCOUNTS and count >= _MOSTLY * bearing[affix]
    }
    return {
        login: (affix, rest)
        for login, affix, rest in split
        if rest in logins and (affix in learned or affix.strip("-_.") in _KNOWN)
    }


def _splits(login: str) -> Iterator[tuple[str, str]]:
    return (
        (found["affix"], found["rest"]) for shape in _SHAPES if (found := shape.fullmatch(login))
    )


def _drop_marked_names(
    features: dict[str, Feature], accounts: Ints, affixes: Collection[str]
) -> None:
    """'ADM Jane Smith' and 'adm-jsmith' are labels, which must not speak against Jane Smith."""
    words = features[GIVENS].words
    is_affix = flags(pc.is_in(words, pa.array(sorted(affixes))))
    marked = ~features[GIVENS].held | ~features[SURNAMES].held
    for name in (GIVENS, MIDDLES, SURNAMES):
        marked[features[name].owner[is_affix[features[name].codes]]] = True
    marked &= np.isin(np.arange(len(marked)), accounts)
    for name in WORDS:
        features[name] = features[name].only(~marked[features[name].owner])


def _add_mailboxes(features: dict[str, Feature]) -> None:
    """A sign-in name counts as an address only where it is one of anyone's, or all that a record has to go by."""
    sign_ins = features.pop(SIGN_INS)
    emails = features.get(EMAILS, Feature.empty(sign_ins.size))
    is_mailbox = flags(pc.is_in(sign_ins.words, emails.words))[sign_ins.codes]
    nameless = ~(features[SURNAMES].held | emails.held)[sign_ins.owner]
    features[EMAILS] = emails.plus(sign_ins.only(is_mailbox | nameless))
