"""The whole model: each signal's levels, with their SQL, starting rates and words."""

from dataclasses import replace

from idres.matching.levels import Level, Rarity, Says, Signal

EXACT, NEAR = Rarity.EXACT, Rarity.NEAR
AGREES, PERSONAL, DOUBT, CONTRADICTS = Says.AGREES, Says.PERSONAL, Says.DOUBT, Says.CONTRADICTS
HOUSEHOLD = (-1.0, 0.0)  # relatives share it as readily as two records of one person do


def both(test: str, feature: str) -> str:
    return f"{test}({feature}_l, {feature}_r)"


def crossed(test: str, one: str, other: str) -> str:
    return f"({test}({one}_l, {other}_r) OR {test}({other}_l, {one}_r))"


def unless(condition: str, *levels: Level) -> tuple[Level, ...]:
    """Levels of which only the last can hold where `condition` does."""
    *upper, last = levels
    return (*(replace(level, sql=f"({level.sql}) AND NOT {condition}") for level in upper), last)


def plain(label: str, feature: str, m: float, u: float) -> tuple[Level, ...]:
    return (
        Level("same", both("shares", feature), m, u, f"{label} matches", AGREES, EXACT, credit=1),
        Level("differs", "ELSE", 1 - m, 1 - u, f"{label} differs"),
    )


def evidence(name: str, label: str) -> Signal:
    """A column that the analyst marked as evidence."""
    return Signal(name, label, name, plain("{label}", name, 0.9, 0.01), kin=(-99, 4))


_SWAPPED = (
    "((shares(givens_l, surnames_r) AND (surnames_l IS NULL OR givens_r IS NULL"
    " OR shares(surnames_l, givens_r) OR any_typo(surnames_l, givens_r)))"
    " OR (shares(surnames_l, givens_r) AND (givens_l IS NULL OR surnames_r IS NULL"
    " OR any_typo(givens_l, surnames_r))))"
)
# A person with a swapped row has each name in both lists, and one word must not count twice.
_ONE_WORD = "one_word(givens_l, surnames_l, givens_r, surnames_r)"
_BOTH_REAL_NAMES = "usual_name_l AND usual_name_r"

# fmt: off
SIGNALS = (
    Signal("surname", "Surname", "surnames", unless(_ONE_WORD,
        Level("same", both("shares", "surnames"), 0.92, 0.001, "surname matches", AGREES, EXACT, 1),
        Level("swapped", _SWAPPED, 0.005, 0.00001, "surname matches the other's first name", AGREES, NEAR, 1),
        Level("part", f"{crossed('shares', 'surnames', 'surname_parts')} OR {crossed('shares', 'surnames', 'middles')}",
              0.02, 0.0005, "one surname is part of the other name", AGREES, NEAR, 0.8),
        Level("typo", both("any_typo", "surnames"), 0.03, 0.0005, "surname differs by a typo", AGREES, NEAR, 0.8),
        Level("similar", f"{both('shares', 'surname_parts')} OR {both('any_resembles', 'surnames')}",
              0.008, 0.002, "surnames are similar", credit=0.4),
        Level("differs", "ELSE", 0.017, 0.996, "surname differs"),
    ), kin=(-3, 0), also_reads=("surname_parts", "givens", "middles"), part="surname"),
    Signal("given", "First name", "givens", (
        Level("same", both("shares", "givens"), 0.82, 0.004, "first name matches", AGREES, EXACT, 1),
        Level("nickname", crossed("shares", "givens", "formals"),
              0.10, 0.003, "{short} is a nickname of {formal}", AGREES, NEAR, 1, kin=5),
        Level("swapped", _SWAPPED, 0.005, 0.00001, "first name matches the other's surname", AGREES, NEAR, 1),
        Level("middle", f"{crossed('shares', 'givens', 'middles')} OR {crossed('shares', 'formals', 'middles')}",
              0.015, 0.001, "one goes by the other's middle name", AGREES, Rarity.RARER, 0.8, kin=2),
        Level("lookalike", f"{both('any_other_gender', 'givens')} "
              f"OR ({_BOTH_REAL_NAMES} AND {both('any_typo', 'givens')})",
              0.005, 0.002, "first names look alike but are different names", DOUBT, credit=0.3, kin=-1),
        Level("typo", both("any_typo", "givens"), 0.03, 0.0005, "first name differs by a typo", AGREES, NEAR, 0.8),
        Level("related", f"{both('any_shortens', 'givens')} OR {both('shares', 'formals')}",
              0.01, 0.003, "first names can be forms of one name", AGREES, credit=0.6),
        Level("similar", f"{both('any_resembles', 'givens')} OR {crossed('any_typo', 'givens', 'formals')}",
              0.006, 0.004, "first names are similar", DOUBT, credit=0.3),
        Level("differs", "ELSE", 0.009, 0.982, "first name differs", CONTRADICTS),
    ), kin=(-99, 7), also_reads=("formals", "middles", "surnames", "usual_name"), part="first_name"),
    Signal("initial", "First initial", "initials", (
        Level("same", both("shares", "initials"), 0.97, 0.08, "first initial matches", AGREES, credit=0.5),
        Level("differs", "ELSE", 0.03, 0.92, "first initial differs", CONTRADICTS),
    ), kin=(-99, 3), also_reads=("givens",), part="first_name",
        silent_when="(givens_l IS NOT NULL AND givens_r IS NOT NULL)"),
    Signal("middle", "Middle name", "middles", (
        Level("same", both("any_same_word", "middles"), 0.3, 0.005, "middle name matches", AGREES, kin=3),
        Level("initial", f"{both('any_same_letter', 'middles')} OR {both('any_typo', 'middles')}",
              0.67, 0.06, "middle initial matches", AGREES),
        Level("differs", "ELSE", 0.03, 0.92, "middle name differs"),
    ), kin=(-99, 2), limit=5, also_reads=("givens", "formals", "surnames", "surname_parts"),
        silent_when=" OR ".join(crossed("shares", "middles", other)
                                for other in ("givens", "formals", "surnames", "surname_parts"))),
    Signal("suffix", "Suffix", "suffixes", (
        Level("one_sided", "suffixes_l IS NULL OR suffixes_r IS NULL",
              0.4, 0.95, "only one has a suffix such as Jr", DOUBT, kin=-5),
        Level("same", both("shares", "suffixes"), 0.59, 0.03, "suffix matches", AGREES),
        Level("differs", "ELSE", 0.001, 0.02, "one is {left} and the other {right}", CONTRADICTS, kin=-9),
    ), kin=(-99, 3), missing="(suffixes_l IS NULL AND suffixes_r IS NULL)"),
    Signal("id", "Id", "series_ids", (
        Level("same", both("shares", "series_ids"), 0.98, 0.00001, "id matches", PERSONAL),
        Level("differs", "ELSE", 0.02, 0.99999, "id differs"),
    ), kin=(-99, 4), also_reads=("sources", "series"),
        silent_when="NOT shares(series_l, series_r) OR (sources_l & sources_r) <> 0"),
    Signal("email", "Email", "emails", (
        Level("same", both("shares", "emails"), 0.6, 0.00001, "email matches", AGREES),
        Level("typo", both("any_mistyped_address", "emails"), 0.01, 0.00002, "email differs by a typo", AGREES),
        Level("colleague", both("shares", "work_domains"), 0.02, 0.1, "work emails at one employer differ"),
        Level("differs", "ELSE", 0.37, 0.9, "email differs"),
    ), kin=(-1, 2), also_reads=("work_domains", "other_domains"),
        # One person's work and personal addresses are bound to differ.
        silent_when="(work_domains_l IS NULL AND other_domains_r IS NULL)"
                    " OR (work_domains_r IS NULL AND other_domains_l IS NULL)"),
    Signal("phone", "Phone", "phones", (
        Level("same", both("shares", "phones"), 0.8, 0.00001, "phone matches", AGREES, credit=1),
        Level("typo", f"{both('any_digit_off', 'phones')} OR {both('any_ends_alike', 'phones')}",
              0.02, 0.00005, "phone differs by one digit or a prefix", AGREES, credit=0.8),
        Level("differs", "ELSE", 0.18, 0.9999, "phone differs"),
    ), kin=HOUSEHOLD, part="phone"),
    Signal("dob", "Birth date", "dobs", (
        Level("same", both("shares", "dobs"), 0.96, 0.0001, "birth date matches", PERSONAL, EXACT),
        Level("swapped", both("any_month_swapped", "dobs"),
              0.01, 0.00004, "birth date has day and month swapped", PERSONAL, NEAR),
        Level("typo", both("any_digit_off", "dobs"), 0.02, 0.0015, "birth date differs by one digit", AGREES, NEAR),
        Level("near", both("any_within_a_year", "dobs"),
              0.004, 0.05, "birth dates are about a year apart or less", DOUBT),
        Level("differs", both("any_one_generation", "dobs"), 0.004, 0.5, "birth date differs", DOUBT),
        Level("generation", "ELSE", 0.002, 0.45, "birth dates are a generation apart", CONTRADICTS),
    ), kin=(-99, 5)),
    Signal("gov_id", "Government id", "gov_tails", (
        Level("same", both("shares", "gov_ids"), 0.5, 0.0000001, "government id matches", PERSONAL),
        Level("tail", both("shares", "gov_tails"), 0.49, 0.0001, "government id's last four digits match", PERSONAL),
        Level("differs", "ELSE", 0.01, 0.9999, "government id differs", DOUBT),
    ), kin=(-99, 12), also_reads=("gov_ids",)),
    Signal("gender", "Gender", "genders", (
        Level("same", both("shares", "genders"), 0.99, 0.5, "gender matches"),
        Level("differs", "ELSE", 0.01, 0.5, "gender differs", DOUBT),
    ), limit=5),
    Signal("hire_date", "Hire date", "hire_dates", (
        Level("same", both("shares", "hire_dates"), 0.88, 0.002, "hire date matches", AGREES, EXACT),
        Level("near", f"{both('any_within_a_month', 'hire_dates')} OR {both('any_month_swapped', 'hire_dates')}",
              0.05, 0.02, "hire dates are within a month, or have day and month swapped"),
        Level("differs", "ELSE", 0.07, 0.978, "hire date differs"),
    ), kin=(-99, 4)),
    Signal("tenure", "Tenure", "starts", (
        Level("fits", "abs(starts_l[1]::DATE - starts_r[1]::DATE) <= 45",
              0.6, 0.02, "tenure fits the hire date", AGREES),
        Level("near", both("any_within_a_year", "starts"), 0.35, 0.12, "tenure is within a year of the hire date"),
        Level("differs", "ELSE", 0.05, 0.86, "tenure does not fit the hire date"),
    ), kin=(-99, 3), also_reads=("hire_dates",), silent_when="(hire_dates_l IS NOT NULL AND hire_dates_r IS NOT NULL)"),
    Signal("client", "Client", "clients", (
        Level("same", both("shares", "clients"), 0.85, 0.05, "client matches", AGREES, EXACT, 0.5),
        Level("differs", "ELSE", 0.15, 0.95, "client differs"),
    ), kin=(-99, 2), part="client"),
    Signal("assignment", "Assignment", "stints", (
        Level("overlaps", both("any_overlaps", "stints"), 0.92, 0.4, "assignment dates overlap", AGREES, credit=1),
        Level("apart", "ELSE", 0.08, 0.6, "assignment dates do not overlap"),
    ), also_reads=("clients",), silent_when=f"NOT {both('shares', 'clients')}", part="client"),
    Signal("street", "Street", "streets", (
        Level("same", both("shares", "streets"), 0.75, 0.0002, "street matches", AGREES, EXACT),
        Level("typo", both("any_typo", "streets"), 0.08, 0.0005, "street differs by a typo", AGREES),
        Level("differs", "ELSE", 0.17, 0.999, "street differs"),
    ), kin=HOUSEHOLD),
    # A postcode implies its city, and a city its region, so only the finest that agrees counts.
    Signal("postcode", "Postcode", "postcodes", (
        Level("same", both("shares", "postcodes"), 0.85, 0.005, "postcode matches", AGREES, EXACT, 1),
        Level("typo", both("any_digit_off", "postcodes"), 0.03, 0.02, "postcode differs by one digit"),
        Level("differs", "ELSE", 0.12, 0.975, "postcode differs"),
    ), kin=HOUSEHOLD, part="place"),
    Signal("city", "City", "cities", (
        Level("same", both("shares", "cities"), 0.75, 0.03, "city matches", AGREES, EXACT, 1),
        Level("typo", both("any_resembles", "cities"), 0.03, 0.003, "cities are spelled alike", credit=0.8),
        Level("differs", "ELSE", 0.22, 0.967, "city differs"),
    ), kin=HOUSEHOLD, also_reads=("postcodes",), silent_when=both("shares", "postcodes"), part="place"),
    Signal("region", "State or region", "regions", plain("state or region", "regions", 0.94, 0.1),
           kin=HOUSEHOLD, also_reads=("postcodes", "cities"),
           silent_when=f"{both('shares', 'postcodes')} OR {both('shares', 'cities')}"),
    # These four go together at work, so each is held to a few bits.
    Signal("department", "Department", "departments", plain("department", "departments", 0.85, 0.1), limit=5),
    Signal("title", "Job title", "titles", plain("job title", "titles", 0.75, 0.08), limit=3),
    Signal("location", "Work location", "locations", plain("work location", "locations", 0.85, 0.2),
           kin=HOUSEHOLD, limit=3),
    Signal("manager", "Manager", "managers", plain("manager", "managers", 0.75, 0.02), limit=3),
)
# fmt: on

BY_NAME = {signal.name: signal for signal in SIGNALS}
