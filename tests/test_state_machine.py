"""Runs, new files, merges, detaches, rejections and undos in any order keep the promises."""

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from idres import IdresError
from tests.helpers import matched, query, upload

NAMES = ["Maria Lopes", "Maria Lopes", "Kofi Mensah", "Ann Hall", "Ann Hall", "Bo Chen"]
ROWS = {
    "hris": ["ID,Name,Email", *(f"{n},{name},p{n}@x.example" for n, name in enumerate(NAMES, 1))],
    "pay": [
        "ID,Name,Email",
        *(f"P{9 - n},{name},p{n}@x.example" for n, name in enumerate(NAMES, 1)),
    ],
    "course": ["Name", "Maria Lopes", "Kofi Mensah", "Ann Hall", "Bo Chen"],
}
picks = st.integers(0, 99)


class Workspace(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.workspace = matched(**{name: "\n".join(rows[:-1]) for name, rows in ROWS.items()})
        self.founders = {}
        self.before = []  # the state before each decision made since the last run

    def teardown(self):
        self.workspace.__exit__()

    def ask(self, text):
        return query(self.workspace, text)

    def state(self):
        return self.ask("SELECT record_id, person FROM assignments ORDER BY 1"), self.ask(
            "SELECT question_id FROM open_questions ORDER BY 1"
        )

    def one_of(self, text, pick):
        found = self.ask(f"{text} ORDER BY 1")
        return found[pick % len(found)][0] if found else None

    def decide(self, decision, *args, **kwargs):
        before = self.state()
        try:
            decision(*args, **kwargs)
        except IdresError:
            assert self.state() == before
        else:
            self.before.append(before)

    def run(self):
        active = dict(self.ask("SELECT record_id, person FROM assignments"))
        self.workspace.run()
        self.before.clear()
        assert active.keys() <= dict(self.state()[0]).keys()

    @rule(link=st.sampled_from([0.85, 0.9]))
    def run_again(self, link):
        self.workspace.update(lambda recipe: recipe.with_matching(link=link))
        before, unchanged = self.state(), self.workspace.stale() is None
        self.run()
        assert not unchanged or self.state() == before

    @rule(source=st.sampled_from(sorted(ROWS)), kept=st.sets(st.integers(1, 6), min_size=3))
    def replace_a_file(self, source, kept):
        rows = ROWS[source]
        self.workspace.add(
            [upload(source, "\n".join([rows[0], *(rows[n] for n in kept if n < len(rows))]))]
        )
        self.run()

    @rule(a=picks, b=picks)
    def merge(self, a, b):
        first, second = (
            self.one_of("SELECT DISTINCT person FROM assignments", pick) for pick in (a, b)
        )
        self.decide(self.workspace.merge, first, second)

    @rule(pick=picks)
    def detach(self, pick):
        self.decide(self.workspace.detach, self.one_of("SELECT record_id FROM records", pick))

    @rule(pick=picks, same=st.booleans())
    def answer(self, pick, same):
        if question := self.one_of("SELECT question_id FROM open_questions", pick):
            self.decide(self.workspace.answer, [question], same=same)

    @precondition(lambda self: self.before)
    @rule()
    def undo_the_latest(self):
        self.workspace.undo()
        assert self.state() == self.before.pop()

    @rule(pick=picks)
    def undo_any(self, pick):
        if decision := self.one_of("SELECT decision_id FROM standing_decisions", pick):
            self.workspace.undo(decision)
            self.before.clear()

    @invariant()
    def every_record_has_exactly_one_living_person(self):
        assert self.ask("SELECT record_id FROM records ORDER BY 1") == self.ask(
            "SELECT record_id FROM assignments JOIN master_keys USING (person) WHERE merged_into IS NULL ORDER BY 1"
        )

    @invariant()
    def no_decision_is_violated(self):
        person = dict(self.state()[0])
        assert all(
            (person[a] == person[b]) == same
            for same, a, b in self.ask("SELECT same, a, b FROM decided_pairs")
        )

    @invariant()
    def no_id_is_reused_or_lost(self):
        person, founders = (
            dict(self.state()[0]),
            dict(self.ask("SELECT person, founder FROM master_keys")),
        )
        current = dict(
            self.ask("SELECT master_id[2:]::INT, current_master_id[2:]::INT FROM person_current")
        )
        assert self.founders.keys() <= founders.keys() == current.keys()
        # An id only ever passes between records that are one person at that moment.
        assert all(current[number] == person[founder] for number, founder in self.founders.items())
        self.founders = founders


TestWorkspace = Workspace.TestCase
TestWorkspace.settings = settings(max_examples=10, stateful_step_count=14)
