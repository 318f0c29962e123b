"""SQL macros that say how alike two lists of normalised values are."""

from idres.sql import Connection


def _any_pair(condition: str) -> str:
    """Most lists hold one value, and those need no loop."""
    loop = (
        f"len(list_filter(a, lambda x: len(list_filter(b, lambda y: {condition}(x, y))) > 0)) > 0"
    )
    return f"CASE WHEN len(a) = 1 AND len(b) = 1 THEN {condition}(a[1], b[1]) ELSE {loop} END"


# A feature with no value is NULL, never an empty list. Each computes its argument once.
_LISTS = (
    "shares(a, b) AS CASE WHEN a IS NULL OR b IS NULL THEN false "
    "WHEN len(a) = 1 THEN list_contains(b, a[1]) ELSE list_has_any(a, b) END",
    "filled(a) AS list_filter([a], lambda b: len(b) > 0)[1]",
    "listed(x) AS list_transform([x], lambda v: CASE WHEN v IS NOT NULL THEN [v] END)[1]",
    "first_of_each(a) AS list_transform([a], lambda b: "
    "list_filter(b, lambda x, i: list_position(b, x) = i))[1]",
)
_PAIRS = {
    # Jaro is far quicker than an edit distance, and no typo of these lengths falls below it.
    "typo": """CASE WHEN length(x) = 3 AND length(y) = 3
                    THEN x IN (y[2] || y[1] || y[3], y[1] || y[3] || y[2])
                    WHEN least(length(x), length(y)) < 3 OR jaro_similarity(x, y) < 0.72 THEN false
                    ELSE damerau_levenshtein(x, y) <= 1 + (least(length(x), length(y)) > 7)::INT END""",
    "resembles": "length(x) > 3 AND length(y) > 3 AND jaro_winkler_similarity(x, y) >= 0.85",
    "shortens": "least(length(x), length(y)) > 2 AND (starts_with(x, y) OR starts_with(y, x))",
    "other_gender": "x <> y AND rtrim(x, 'aeo') = rtrim(y, 'aeo') AND (x LIKE '%a' OR y LIKE '%a')",
    "digit_off": """CASE WHEN length(x) <> length(y) THEN false WHEN hamming(x, y) > 2 THEN false
                         ELSE damerau_levenshtein(x, y) = 1 END""",
    "ends_alike": "ends_with(x, y) OR ends_with(y, x)",
    "same_word": "x = y AND length(x) > 1",
    "same_letter": "x[1] = y[1] AND (length(x) = 1 OR length(y) = 1)",
    "month_swapped": "x = y[1:5] || y[9:10] || '-' || y[6:7]",
    "within_a_month": "abs(x::DATE - y::DATE) <= 31",
    "within_a_year": "abs(x::DATE - y::DATE) <= 400",
    "one_generation": "abs(x::DATE - y::DATE) < 15 * 365",
    "same_domain": "split_part(x, '@', 2) = split_part(y, '@', 2)",
    # jsmith@ and jsmith2@, or jsmith@ and asmith@, are a letter apart and belong to two people.
    "mistyped_address": """CASE WHEN jaro_similarity(x, y) < 0.85 THEN false
        WHEN regexp_replace(x, '[0-9]+', '', 'g') = regexp_replace(y, '[0-9]+', '', 'g') THEN false
        WHEN x[2:] = y[2:] OR length(split_part(x, '@', 1)) < 2 THEN false
        ELSE damerau_levenshtein(x, y) <= 2 END""",
    # A stint is 'client|first day|last day'.
    "overlaps": """x[:-23] = y[:-23] AND x[-21:-12] <= y[-10:] AND y[-21:-12] <= x[-10:]""",
}


# Two people, one with a swapped row, whose names have a single word in common and no other near it.
_ONE_WORD = """one_word(gl, sl, gr, sr) AS CASE WHEN len(sl) + len(sr) = 2 THEN false
    WHEN NOT (shares(gl, gr) AND (shares(gl, sl) OR shares(gr, sr))) THEN false
    ELSE len(list_intersect(gl || sl, gr || sr)) = 1 AND NOT any_typo(
        list_filter(gl || sl, lambda w: NOT list_contains(gr || sr, w)),
        list_filter(gr || sr, lambda w: NOT list_contains(gl || sl, w))) END"""


def install(con: Connection) -> None:
    """Define the list helpers, and `any_<name>(a, b)` for each test. NULL lists give false."""
    macros = [f"CREATE OR REPLACE MACRO {helper}" for helper in _LISTS]
    for name, condition in _PAIRS.items():
        macros += [
            f"CREATE OR REPLACE MACRO is_{name}(x, y) AS {condition}",
            f"CREATE OR REPLACE MACRO any_{name}(a, b) AS "
            f"coalesce({_any_pair(f'is_{name}')}, false)",
        ]
    con.execute(";".join([*macros, f"CREATE OR REPLACE MACRO {_ONE_WORD}"]))


STRANGER_FEATURES = (
    *("givens", "formals", "middles", "surnames", "surname_parts"),
    *("dobs", "gov_tails", "emails", "hire_dates"),
)


def strangers(left: str, right: str) -> str:
    """True where two records with one id are plainly different people.

    A new surname and email is a marriage, and any one other difference may be a correction.
    """

    def same(feature: str) -> str:
        return f"shares({left}.{feature}, {right}.{feature})"

    def differs(feature: str, near: str = "") -> str:
        a, b = f"{left}.{feature}", f"{right}.{feature}"
        close = f"AND NOT any_{near}({a}, {b})" if near else ""
        return f"({a} IS NOT NULL AND {b} IS NOT NULL AND NOT {same(feature)} {close})"

    family = [f"list_concat({side}.surnames, {side}.surname_parts)" for side in (left, right)]
    renamed = f"({differs('surnames', 'typo')} AND NOT shares({family[0]}, {family[1]}))"
    clues = (renamed, differs("dobs", "digit_off"), differs("gov_tails"), differs("hire_dates"))
    vouched = f"{same('surnames')} AND ({same('dobs')} OR {same('emails')} OR {same('gov_tails')})"
    return (
        f"(({_other_first_name(left, right)} AND NOT ({vouched})) "
        f"OR {' + '.join(f'{clue}::INT' for clue in clues)} >= 2)"
    )


def _other_first_name(left: str, right: str) -> str:
    def called(side: str) -> str:
        return f"list_concat({side}.givens, {side}.formals)"

    def named(side: str) -> str:
        return f"list_concat({side}.givens, {side}.formals, {side}.middles, {side}.surnames)"

    return (
        f"({left}.givens IS NOT NULL AND {right}.givens IS NOT NULL "
        f"AND NOT shares({called(left)}, {named(right)}) "
        f"AND NOT shares({named(left)}, {called(right)}) "
        f"AND NOT any_resembles({left}.givens, {right}.givens) "
        f"AND NOT any_typo({left}.givens, {right}.givens) "
        f"AND NOT any_shortens({left}.givens, {right}.givens))"
    )
