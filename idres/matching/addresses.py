"""What an email address tells: a name (rnwosu@), an employer, a client."""

import re
from collections.abc import Container

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from idres.base import sql
from idres.base.features import Feature
from idres.base.paths import config
from idres.base.sql import Ints
from idres.fields.client import CLIENTS
from idres.fields.email import EMAILS, OTHER_DOMAINS, WORK_DOMAINS
from idres.fields.name.roles import FORMALS, GIVENS, INITIALS, SURNAME_PARTS, SURNAMES

_FEWEST_COLLEAGUES = 10
# For a part of the name, the feature that stands in for it where a person has none.
FROM_ADDRESS = {name: f"mail_{name}" for name in (GIVENS, FORMALS, INITIALS, SURNAMES)}


def infer(features: dict[str, Feature], source: Ints, formal: dict[str, set[str]]) -> None:
    emails = features[EMAILS]
    parts = pc.split_pattern(emails.words, "@", max_splits=1)
    domains = emails.mapped(pc.list_element(parts, 1))
    _add_employers(features, domains, source)
    if CLIENTS in features:
        clients = features[CLIENTS]
        stems = pc.replace_substring_regex(domains.words, r"\..*|-", "")
        named = domains.mapped(pc.if_else(pc.is_in(stems, clients.words), stems, None))
        features[CLIENTS] = clients.plus(named.only(clients.first[named.owner] < 0))
    _add_names(features, pc.list_element(parts, 0), formal)


def guess(mailbox: str, givens: Container[str], surnames: Container[str]) -> tuple[str, str]:
    """The first name or initial, and the surname. Only names that the files hold are believed."""
    pieces = re.findall(r"[a-z]+", mailbox)
    text = "".join(pieces)
    cuts = [len(pieces[0])] if len(pieces) > 1 else range(len(text) - 2, 0, -1)
    splits = [(text[:cut], text[cut:]) for cut in cuts]
    if len(pieces) > 1:
        splits += [(pieces[0], pieces[-1]), (pieces[-1], "".join(pieces[:-1]))]
    for given, surname in splits:
        if given in givens and surname in surnames:
            return given, surname
    if text in givens:
        return text, ""
    if len(pieces) == 1 and len(text) > 3 and text[1:] in surnames:
        return text[0], text[1:]
    if len(pieces) > 1 and len(splits[0][1]) > 1:
        given, surname = splits[0]
        if given in givens or surname in surnames:
            return given, surname
    return "", ""


def _add_employers(features: dict[str, Feature], domains: Feature, source: Ints) -> None:
    """A domain that most of one source's addresses have is an employer's, unless it is public."""
    work = np.zeros(len(domains.words), bool)
    for number in np.flatnonzero(np.bincount(source)):
        counts = np.bincount(domains.codes[source[domains.owner] == number], minlength=len(work))
        work |= (counts >= _FEWEST_COLLEAGUES) & (counts > counts.sum() / 2)
    for code in np.flatnonzero(work):
        work[code] = (
            domains.words[code].as_py().split(".")[0] not in config("values")["mail_providers"]
        )
    features[WORK_DOMAINS] = domains.only(work[domains.codes])
    features[OTHER_DOMAINS] = domains.only(~work[domains.codes])


def _add_names(
    features: dict[str, Feature], mailboxes: pa.Array, formal: dict[str, set[str]]
) -> None:
    """Add `mail_givens` and its like, for records whose address says what their name does not."""
    emails, givens, surnames = features[EMAILS], features[GIVENS], features[SURNAMES]
    given, surname = givens.first[emails.owner], surnames.first[emails.owner]
    # An address that has the record's own surname in it tells nothing new.
    ending = pc.utf8_rtrim(mailboxes, "0123456789").take(emails.codes)
    own = surnames.words.take(pa.array(surname, mask=surname < 0))
    tails = (pc.utf8_slice_codeunits(text, -3) for text in (ending, own))
    usual = pc.equal(*tails).fill_null(False).to_numpy(zero_copy_only=False) & (given >= 0)
    telling = Feature.from_values(emails.owner[~usual], ending.filter(~usual), emails.size)
    if not len(telling.codes):
        return
    known = [
        set(f.words.take(np.flatnonzero(np.bincount(f.codes))).to_pylist())
        for f in (givens, surnames)
    ]
    known[0] |= formal.keys()
    found = [guess(mailbox, *known) for mailbox in telling.words.to_pylist()]

    def each(values: list[list[str]]) -> Feature:
        lists = sql.text_lists(values).take(telling.codes)
        owner = telling.owner[pc.list_parent_indices(lists).to_numpy()]
        return Feature.from_values(owner, pc.list_flatten(lists), emails.size)

    guessed = {
        FROM_ADDRESS[GIVENS]: each([[first] * (len(first) > 1) for first, _ in found]),
        FROM_ADDRESS[FORMALS]: each([sorted(formal.get(first, ())) for first, _ in found]),
        FROM_ADDRESS[INITIALS]: each([list(first[:1]) for first, _ in found]),
        FROM_ADDRESS[SURNAMES]: each([[last] * bool(last) for _, last in found]),
    }
    names = {name: f for name, f in features.items() if f.words is givens.words} | guessed
    features |= zip(names, Feature.together(list(names.values())), strict=True)
    given, mail_given = features[GIVENS].first, features[FROM_ADDRESS[GIVENS]].first
    # An address with her first name and another surname shows what she was called before.
    former = features[FROM_ADDRESS[SURNAMES]]
    hers = mail_given == given
    for formals, other in (
        (features[FORMALS], mail_given),
        (features[FROM_ADDRESS[FORMALS]], given),
    ):
        hers[formals.owner[formals.codes == other[formals.owner]]] = True
    hers &= (given >= 0) & (former.first != features[SURNAMES].first)
    hers &= features[SURNAMES].first >= 0
    features[SURNAME_PARTS] = features[SURNAME_PARTS].plus(former.only(hers[former.owner]))
    for own, name in FROM_ADDRESS.items():
        lacks = features[GIVENS if own == FORMALS else own].first < 0
        features[name] = features[name].only(lacks[features[name].owner])
