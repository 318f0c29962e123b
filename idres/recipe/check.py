"""A check: a named condition that should hold for nobody."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from idres.base.errors import IdresError
from idres.recipe.conditions import Condition, is_number

_MOST_DAYS = 36_500


@dataclass(frozen=True)
class Differs:
    """Columns are written 'source.Header', here and throughout a check."""

    left: str
    right: str
    times: float = 1.0
    within: float = 0.0

    def __post_init__(self) -> None:
        if not (is_number(self.times) and is_number(self.within) and self.within >= 0):
            raise IdresError("differs takes numbers for times and within, and within is 0 or more.")


@dataclass(frozen=True)
class Later:
    """Keeps the rows whose `left` is more than `days` after the person's latest `right`."""

    left: str
    right: str
    days: int = 0

    def __post_init__(self) -> None:
        if abs(self.days) > _MOST_DAYS:
            raise IdresError(f"later.days is at most {_MOST_DAYS:,}.")


@dataclass(frozen=True)
class Check:
    name: str
    in_: dict[str, Condition] = field(default_factory=dict)
    not_in: dict[str, Condition] = field(default_factory=dict)
    manager: dict[str, Condition] = field(default_factory=dict)  # all of the manager's rows
    differs: Differs | None = None
    later: Later | None = None
    shared: str | None = None  # a column whose value someone else has too
    amount: str | None = None
    dependants: bool | None = None  # the amount takes in theirs

    def __post_init__(self) -> None:
        if not self.name.strip():
            raise IdresError("A check needs a name.")
        if not (
            self.in_ or self.not_in or self.manager or self.differs or self.later or self.shared
        ):
            raise IdresError(f"Check {self.name!r} tests nothing. Give it an `in` or a `not_in`.")
        if self.dependants and not self.amount:
            raise IdresError(f"Check {self.name!r} takes in dependants, so it needs an amount.")

    def __hash__(self) -> int:
        return hash(repr(self))  # its tables are dicts, and pages cache by the check

    def with_source_name(self, old: str, new: str, sources: Iterable[str]) -> "Check":
        known = list(sources)

        def keyed(conditions: Mapping[str, Condition]) -> dict[str, Condition]:
            return {new if s.lower() == old.lower() else s: c for s, c in conditions.items()}

        def column(reference: str) -> str:
            source, header = split(reference, known)
            return f"{new}.{header}" if source == old else reference

        differs, later = self.differs, self.later
        return replace(
            self,
            in_=keyed(self.in_),
            not_in=keyed(self.not_in),
            manager=keyed(self.manager),
            differs=differs
            and replace(differs, left=column(differs.left), right=column(differs.right)),
            later=later and replace(later, left=column(later.left), right=column(later.right)),
            shared=self.shared and column(self.shared),
            amount=self.amount and column(self.amount),
        )

    def __str__(self) -> str:
        """As a sentence."""

        def like(condition: Condition) -> str:
            return f" where {condition}" if condition.clauses else ""

        parts = [f"has a row in {source}{like(own)}" for source, own in self.in_.items()]
        parts += [f"has no row in {source}{like(own)}" for source, own in self.not_in.items()]
        parts += [f"has a manager in {source}{like(own)}" for source, own in self.manager.items()]
        if later := self.later:
            gap = f"more than {later.days:,} days " * bool(later.days)
            parts.append(f"whose {later.left} is {gap}after {later.right}")
        if differs := self.differs:
            times = f" × {differs.times:g}" * (differs.times != 1)
            gap = f" by more than {differs.within:g}" * bool(differs.within)
            parts.append(f"whose {differs.left}{times} differs from {differs.right}{gap}")
        if self.shared:
            parts.append(f"whose {self.shared} is someone else's too")
        said = f"Anyone {'who ' * parts[0].startswith('has')}{', and '.join(parts)}."
        if self.amount:
            said += f" Add up {self.amount}{', with their dependants' * bool(self.dependants)}."
        return said


def split(reference: str, sources: Iterable[str]) -> tuple[str, str]:
    """The source and the header of 'source.Header'. Either may hold a dot."""
    for source in sorted(sources, key=len, reverse=True):
        if reference.lower().startswith(f"{source.lower()}."):
            return source, reference[len(source) + 1 :]
    source, _, header = reference.partition(".")
    return source, header
