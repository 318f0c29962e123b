"""The name inside an email address: rnwosu@, robert.nwosu@, robertnwosu82@."""

import re
from collections.abc import Container

import pyarrow as pa

from idres import sql

COLUMNS = ("mail_givens", "mail_formals", "mail_initials", "mail_surnames")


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


def read(con: sql.Connection, emails: str, formal: dict[str, set[str]]) -> None:
    """Make `address_names`, for records whose address says something that their name does not."""
    con.execute(
        f"""CREATE TEMP TABLE mailboxes AS
        SELECT n, regexp_replace(mailbox, '[0-9]+', '', 'g') AS mailbox, givens, formals, initials, surnames
        FROM (SELECT *, split_part(unnest({emails}), '@', 1) AS mailbox FROM people)
        WHERE givens IS NULL OR surnames IS NULL OR NOT contains(mailbox, surnames[1])"""
    )

    def distinct(query: str) -> list[str]:
        return list(sql.arrow(con, f"SELECT DISTINCT {query}").column(0).to_pylist())

    mailboxes = distinct("mailbox FROM mailboxes")
    givens = {*formal, *distinct("unnest(givens) FROM people")} if mailboxes else set()
    surnames = set(distinct("unnest(surnames) FROM people")) if mailboxes else set()
    found = [guess(mailbox, givens, surnames) for mailbox in mailboxes]
    guesses = {
        "mailbox": pa.array(mailboxes, pa.string()),
        "mail_givens": sql.text_lists([[given] if len(given) > 1 else [] for given, _ in found]),
        "mail_formals": sql.text_lists([sorted(formal.get(given, ())) for given, _ in found]),
        "mail_initials": sql.text_lists([list(given[:1]) for given, _ in found]),
        "mail_surnames": sql.text_lists([[surname] if surname else [] for _, surname in found]),
    }
    lacks = {"mail_formals": "givens"}
    kept = ", ".join(
        f"min({name}) FILTER ({lacks.get(name, name.removeprefix('mail_'))} IS NULL) AS {name}"
        for name in COLUMNS
    )
    with sql.registered(con, guesses=guesses):
        # An address with her first name and another surname shows what she was called before.
        con.execute(
            f"""CREATE TABLE address_names AS
            SELECT n, {kept}, min(mail_surnames) FILTER (
                NOT shares(mail_surnames, surnames) AND (shares(mail_givens, givens)
                OR shares(mail_formals, givens) OR shares(mail_givens, formals))) AS other_surnames
            FROM mailboxes JOIN guesses USING (mailbox) WHERE mail_initials IS NOT NULL GROUP BY n"""
        )
