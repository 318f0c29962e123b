"""The matching settings: thresholds with their effect, passes, rules, method and nicknames."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import cycle

import pandas as pd
import streamlit as st

from idres.base.errors import IdresError
from idres.recipe import PASSES, Matching, Method, Recipe, Rule, Unmatched
from idres.reports import insight
from idres.reports.summary import PASS_LABELS
from idres.ui import charts, session
from idres.ui.markup import plain
from idres.workspace import Change, Workspace

_SCORECARD = {
    "surname": "Surname",
    "first_name": "First name or alias",
    "phone": "Mobile",
    "client": "Client and dates",
    "place": "Postcode or city",
}
_METHODS = {
    Method.SPLINK: "Learned from your files (recommended)",
    Method.SCORECARD: "A scorecard with weights that you set",
}
_UNMATCHED = {
    Unmatched.NEW: "Make it a new person",
    Unmatched.HOLD: "Hold it as a conflict: I want only the anchor's people",
}


def thresholds(workspace: Workspace, settings: Matching) -> None:
    def change(ends: tuple[float, float]) -> Change:
        return lambda recipe: recipe.with_matching(ask=round(ends[0], 2), link=round(ends[1], 2))

    st.subheader("Thresholds")
    st.slider(
        f"Link from a score of **{settings.link:.2f}**. Ask me from **{settings.ask:.2f}**. "
        "Below that, it is a new person.",
        0.01,
        1.0,
        step=0.01,
        **session.saving(
            workspace, "thresholds", (max(settings.ask, 0.01), max(settings.link, 0.01)), change
        ),
    )
    counts = session.cached(workspace, insight.score_counts) if workspace.has_result() else []
    if not counts:
        return
    st.altair_chart(charts.scores(counts, settings.ask, settings.link), width="stretch")
    bands = {
        "New person": (0, settings.ask),
        "To review": (settings.ask, settings.link),
        "Linked": (settings.link, 2),
    }
    for column, (label, (low, high)) in zip(st.columns(3), bands.items(), strict=True):
        column.metric(label, f"{sum(n for score, n in counts if low <= score < high):,}")
    st.caption(
        "Estimated from the last run's scores; exact matches are not scored. "
        "A tie between two candidates is asked whatever it scores."
    )
    with st.expander("Pairs just above and below each line"):
        for name, line in (("Link", settings.link), ("Ask", settings.ask)):
            st.markdown(f"**{name}, at {line:.2f}**")
            found = pd.DataFrame(session.cached(workspace, insight.examples, line))
            st.dataframe(
                found.round(3).rename(columns=lambda c: c.replace("_", " ").capitalize()),
                hide_index=True,
                row_height=28,
            )


def learned_weights(workspace: Workspace, settings: Matching) -> None:
    if settings.method != Method.SPLINK or not workspace.has_result():
        return
    if levels := session.cached(workspace, insight.learned_weights):
        st.subheader("What Splink learned from these files")
        st.caption(
            "Each step of weight doubles the odds that two records are one person. "
            "A rare name then counts for more than is shown here, and a common one for less."
        )
        st.altair_chart(charts.learned_weights(levels), width="stretch")


def passes(workspace: Workspace, recipe: Recipe) -> None:
    def switch(name: str) -> Callable[[bool], Change]:
        return lambda on: (
            lambda r: r.with_matching(
                passes=tuple(p for p in PASSES if (on if p == name else p in r.matching.passes))
            )
        )

    st.subheader("Passes, in order")
    for name in PASSES:
        if name == "scored":
            for rule in recipe.matching.rules:
                _show_rule(workspace, rule)
        label = "Score whatever is left" if name == "scored" else PASS_LABELS[name]
        st.checkbox(
            label,
            **session.saving(
                workspace, f"pass-{name}", name in recipe.matching.passes, switch(name)
            ),
        )
    if st.button("Add a rule", icon=":material/add:"):
        _new_rule(workspace)


def _show_rule(workspace: Workspace, rule: Rule) -> None:
    def without(recipe: Recipe) -> Recipe:
        return recipe.with_matching(rules=tuple(r for r in recipe.matching.rules if r != rule))

    with st.container(horizontal=True, vertical_alignment="center"):
        sides = [
            f"{' and '.join(rule.columns_in.get(s, rule.columns))} in {s}" for s in rule.sources
        ]
        st.text(
            f"{rule.name}: {' = '.join(sides) or ' and '.join(rule.columns) + ' equal'}",
            width="stretch",
        )
        st.button(
            "Remove",
            key=f"rule-{rule.name}",
            type="tertiary",
            on_click=session.attempt,
            args=(lambda: workspace.update(without),),
        )


@st.dialog("Add a rule", width="medium")
@session.showing_errors()
def _new_rule(workspace: Workspace) -> None:
    st.caption(
        "Link rows whose columns are all equal. Choose columns that only one person can have, such "
        "as a badge number, in the same order in each file that has them."
    )
    with st.form("rule", border=False):
        name = st.text_input("Name of the rule", placeholder="Badge number")
        files, chosen = workspace.files(), {}
        for file, column in zip(files, cycle(st.columns(2)), strict=False):
            if picked := column.multiselect(
                plain(file.source), [c.name for c in file.layout.columns]
            ):
                chosen[file.source] = tuple(picked)

        def add(recipe: Recipe) -> Recipe:
            first = next(iter(chosen.values()), ())
            others = {source: columns for source, columns in chosen.items() if columns != first}
            rule = Rule(
                name.strip() or " and ".join(first) or "New rule", first, tuple(chosen), others
            )
            return recipe.with_matching(rules=(*recipe.matching.rules, rule))

        if st.form_submit_button("Add", type="primary"):
            session.act(lambda: workspace.update(add))


def more(workspace: Workspace, recipe: Recipe) -> None:
    settings = recipe.matching
    with st.expander("How pairs are scored"):
        st.radio(
            "Method",
            list(Method),
            format_func=_METHODS.__getitem__,
            label_visibility="collapsed",
            **session.saving(
                workspace, "method", settings.method, lambda m: lambda r: r.with_matching(method=m)
            ),
        )
        if settings.method == Method.SCORECARD:
            _scorecard(workspace, settings)
    with st.expander("A row that matches nobody"):
        st.radio(
            "Unmatched rows",
            list(Unmatched),
            format_func=_UNMATCHED.__getitem__,
            label_visibility="collapsed",
            **session.saving(
                workspace,
                "unmatched",
                recipe.unmatched,
                lambda u: lambda r: replace(r, unmatched=u),
            ),
        )
    with st.expander("Your own nicknames"), st.form("nicknames", border=False):
        stored = "\n".join(
            f"{formal}: {', '.join(shorts)}" for formal, shorts in settings.nicknames.items()
        )
        typed = st.text_area(
            "One name to a line. Common English ones are built in.",
            stored,
            placeholder="Oluwaseun: Seun, Shay",
        )
        if st.form_submit_button("Save nicknames"):
            session.act(
                lambda: workspace.update(lambda r: r.with_matching(nicknames=_nicknames(typed))),
                "Nicknames saved.",
            )


def _scorecard(workspace: Workspace, settings: Matching) -> None:
    with st.form("scorecard", border=False):
        weights = {
            part: round(st.number_input(label, 0.0, 1.0, settings.scorecard[part], 0.05), 4)
            for part, label in _SCORECARD.items()
        }
        if st.form_submit_button("Save weights", help="They must add up to 1."):
            session.act(
                lambda: workspace.update(lambda r: r.with_matching(scorecard=weights)),
                "Weights saved.",
            )


def _nicknames(typed: str) -> dict[str, tuple[str, ...]]:
    table: dict[str, tuple[str, ...]] = {}
    for line in filter(str.strip, typed.splitlines()):
        formal, *shorts = [
            name.strip() for name in re.split(r"[:=,;\t]", line) if name.strip()
        ] or [""]
        if not shorts:
            raise IdresError(
                f"{line!r} has no nickname. Write a line such as: Oluwaseun: Seun, Shay"
            )
        table[formal] = (*table.get(formal, ()), *shorts)
    return table
