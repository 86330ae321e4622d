"""Finding the line of a slip, by trying small edits of a copy. This runs beside the answer."""

import itertools
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from .additions import additions
from .apart import apart
from .definitions import Copy, NoCopy, OutOfTime
from .edits import Edit, changes
from .mistakes import Case
from .naming import agrees, imitated
from .slots import Slot, slots
from .specification import EXERCISES, Key, Trial
from .trials import Outcome, try_imitation

SECONDS = 2.0
GRACE = 0.3  # for the edit that is being tried when the time is up
MOST_LINES = 2  # if more lines could each take the blame, pointing is of no use
MOST_LEADS = 6
LIKELY_GROUPS = 9  # of additions, which are tried before pairs of edits of which neither is known
Known = tuple[int, Case, Any]  # a check's number, an input, and the right result
Report = dict[str, Any]  # "lines", "kinds", "reach" and "mistake"; empty if nothing was found
ONE, TWO, PART = "one", "two", "part"  # one edit or two make it right, or one mends a part
_reports: dict[str, Report] = {}  # a class's checks fail one after another, for the same slip


def locate(
    answer: Any, key: Key, known: list[Known], cleared: list[str], crash: str, seconds: float
) -> Report:
    """The answer gets the first known input wrong. The `cleared` steps pass their own checks."""
    checks = EXERCISES[key].checks
    trials = [Trial.knowing(checks[number], case, right) for number, case, right in known]
    try:
        copy = Copy(answer)
    except NoCopy:
        return {}

    def search() -> Report:
        with np.errstate(all="ignore"):
            return _Search(copy, trials, cleared, crash, seconds).run()

    if (text := repr((key, copy.fingerprint))) not in _reports:
        _reports[text] = apart(search, seconds + GRACE) or {}
    return _reports[text]


@dataclass(frozen=True)
class _Change:
    definition: Any
    edit: Edit

    @property
    def line(self) -> int:
        return self.edit.line or self.edit.slot.node.lineno


Lead = tuple[_Change, str]  # and the name of the mistake that it leaves


class _Search:
    def __init__(
        self, copy: Copy, trials: list[Trial], cleared: list[str], crash: str, seconds: float
    ) -> None:
        self.copy, self.trials, first = copy, trials, trials[0]
        self.own = [trial for trial in trials if trial.check is first.check]
        self.cleared, self.crash = cleared, crash
        # A by-hand check has wrong versions for its own problem, which this process does not know.
        self.versions = first.check.exercise.wrong_versions if first.check.reveal else []
        start = time.process_time()
        self.end, self.patience = start + seconds, seconds
        self.before = self._outcome([], first)
        self.patience = 0.02 + 5 * (time.process_time() - start)
        self.results: list[tuple[_Change, Outcome]] = []  # of single edits, on the first input
        self.partial: Report = {}  # what can be said if no cure is found

    def run(self) -> Report:
        if self.trials[0].passed_by(self.before):  # the copy is not true to the answer
            return {}
        unnamed: list[Lead] = []
        for number, group in enumerate(self._groups()):
            if cures := self._cures(group):
                return self._report(cures, ONE)
            named, others = self._leads()
            if number == 0:  # an addition ends many a crash without mending anything
                leads, unnamed = named, others
            else:
                leads = named[:1] + unnamed * (number == LIKELY_GROUPS)
            for lead, mistake in leads[:MOST_LEADS]:
                with lead.edit.applied():
                    cures = self._cures(self._changes(self._places()), after=lead)
                if 0 < len(cures) <= MOST_LINES:
                    is_apart = all(self._quote(cure) != self._quote(lead) for cure in cures)
                    return self._report(cures, TWO, lead) | {"mistake": mistake * is_apart}
        return self.partial

    def _groups(self) -> Iterator[Iterable[_Change]]:
        """The likeliest edits first. The first group that holds a cure ends the search."""
        places = self._places()
        yield self._changes(places)
        for group in additions(list(places)):
            yield (_Change(places[edit.slot], edit) for edit in group)

    def _places(self) -> dict[Slot, Any]:
        """Those on the line of a crash come first."""
        editable = [d for d in reversed(self.copy.files) if d.name not in self.cleared]
        places = [(slot, definition) for definition in editable for slot in slots(definition)]
        return dict(sorted(places, key=lambda p: f" line {p[0].node.lineno}:" not in self.crash))

    def _changes(self, places: dict[Slot, Any]) -> Iterator[_Change]:
        similar = self.trials[0].check.exercise.subject.similar_functions
        return (_Change(places[slot], edit) for slot in places for edit in changes(slot, similar))

    def _cures(self, group: Iterable[_Change], after: _Change | None = None) -> list[_Change]:
        """The changes that make the answer right on every input: one for each line."""
        cures: dict[str, _Change] = {}
        for change in itertools.takewhile(lambda _: time.process_time() < self.end, group):
            if self._quote(change) not in cures and self._is_cure(change, after):
                cures[self._quote(change)] = change
        return list(cures.values())

    def _is_cure(self, change: _Change, after: _Change | None) -> bool:
        applied = [change, *filter(None, [after])]
        try:
            with change.edit.applied():
                first = self._outcome(applied, self.trials[0])
                if after is None and not first.problem:
                    self.results.append((change, first))
                return self.trials[0].passed_by(first) and all(
                    trial.passed_by(self._outcome(applied, trial)) for trial in self.trials[1:]
                )
        except SyntaxError:
            return False

    def _leads(self) -> tuple[list[Lead], list[Lead]]:
        """Edits that may have mended one slip of two: those that leave a known one, and others."""
        first, known = self.trials[0], []
        others: list[Lead] = []
        results, self.results = self.results, []
        for change, outcome in results:
            if time.process_time() > self.end:
                break
            if found := self._left_after(change, outcome):
                known.append((change, found))
            elif first.passed_by(outcome):
                others.insert(0, (change, ""))
            elif self.before.problem:
                others.append((change, ""))
        # An edit that discards a value may have discarded the slip, wherever that was made.
        sure = {self._quote(change): change for change, _ in known if not change.edit.discards}
        if sure and "lines" not in self.partial:
            self.partial |= self._report(list(sure.values()), PART)
        return known, others

    def _left_after(self, change: _Change, outcome: Outcome) -> str:
        """The known mistake, if any, that is all that is wrong once this change is made."""
        if not (alike := [w for w in self.versions if agrees(w, self.trials[0], outcome)]):
            return ""
        with change.edit.applied():
            found = imitated(alike, ((t, self._outcome([change], t)) for t in self.own))
        if found and "mistake" not in self.partial and self._showed_before(alike):
            self.partial["mistake"] = found[0].name
        return found[0].name if found else ""

    def _showed_before(self, versions: list[Any]) -> bool:
        """Whether the answer as it stands gives such a wrong result, so no edit brought it in."""
        outcomes = ((trial, self._outcome([], trial)) for trial in self.own)
        wrong = ((t, o) for t, o in outcomes if not o.problem and not t.passed_by(o))
        return any(agrees(version, *pair) for pair in wrong for version in versions)

    def _outcome(self, applied: list[_Change], trial: Trial) -> Outcome:
        is_first = trial is self.trials[0]
        self.copy.deadline = time.process_time() + (self.patience if is_first else SECONDS / 4)
        try:
            answer = self.copy.answer(*(change.definition for change in applied))
            return try_imitation(trial.check.scenario, answer, trial.case)
        except (Exception, OutOfTime):
            return Outcome(problem="error")

    def _quote(self, change: _Change) -> str:
        return self.copy.quote(change.definition, change.line)

    def _report(self, cures: list[_Change], reach: str, lead: _Change | None = None) -> Report:
        if len(cures) > MOST_LINES:
            return {}
        found = [*filter(None, [lead]), *cures]
        return {
            "lines": list(dict.fromkeys(map(self._quote, found))),
            "kinds": list(dict.fromkeys(change.edit.kind for change in found)),
            "reach": reach,
        }
