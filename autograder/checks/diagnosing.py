"""From a failed trial to a verdict: the known mistake or the line, and the example to show."""

import contextlib
import time
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from . import common, edits
from .comparing import difference
from .definitions import without_arithmetic_errors
from .explaining import error_in_words, first_lines, in_words, listed, place, show
from .locating import ONE, PART, SECONDS, TWO, locate
from .mistakes import Case, Mistake
from .naming import Evidence, Finding, misshapen, name
from .observing import Rules
from .specification import Trial
from .trials import Outcome, beside, try_answer
from .verdicts import LOCATED, WRONG, Verdict

ONE_OF_SEVERAL = "There is another slip too, but take this one first. "
ARITHMETIC_ERRORS = ("ZeroDivisionError", "OverflowError")
# `math.log(0)` raises a plain ValueError, which only Python's own words tell from any other.
OUTSIDE_DOMAIN = ("math domain error", "expected a positive")


@dataclass
class Diagnosis:
    answer: Any
    failed: Trial
    outcome: Outcome
    trials: list[Trial]  # all those of the check
    rules: Rules  # for small inputs
    cleared: list[str]  # the steps that the answer calls, and that pass their own checks
    deadline: float  # by the processor's clock

    def __post_init__(self) -> None:
        self.check = self.failed.check
        self.small = ([] if self.check.large else self.trials) + self.check.probes
        self.failures: Evidence = []  # on small inputs
        is_the_cause = self.outcome.problem or self.failed.passed_by(self.outcome)
        mistake = is_the_cause and self.outcome.mistake or misshapen(self.failed, self.outcome)
        self.finding = Finding([mistake] if mistake else [], mistake is common.MAKES_DENSE)
        if not mistake and self.outcome.problem != "limit":
            self.failures, self.finding = self._examine(self.answer)
        is_arithmetic = any(_is_arithmetic(outcome) for _, outcome in self.failures)
        if not self.finding.mistakes and is_arithmetic:
            careful = beside(without_arithmetic_errors, self.answer)
            if careful is not None:
                self.finding = replace(self._examine(careful)[1], seen_in=[], key="")

    def verdict(self) -> Verdict:
        mistakes = sorted(self.finding.mistakes, key=lambda m: not self.check.charges_for(m))
        found = {} if mistakes or not self.failures else self._located()
        known = {w.mistake.name: w.mistake for w in self.check.exercise.wrong_versions}
        mistakes += filter(None, [known.get(str(found.get("mistake")))])
        subject = self.check.exercise.subject
        starts_wrong = found.get("kinds") == [edits.START] and found.get("reach") == ONE
        if starts_wrong and self.check.rows and subject.wrong_start:
            mistakes.append(subject.wrong_start)
        verdict = self._on_an_example(mistakes[0] if mistakes else None)
        if found.get("lines"):
            verdict.example.pop("your line", None)
            verdict.example = {"look at": "\n".join(found["lines"])} | verdict.example
            verdict.mistake, verdict.explanation = LOCATED, _where_to_look(found)
        if mistakes:
            verdict.mistake, verdict.section = mistakes[0].name, mistakes[0].section
            more = mistakes[1:] or self.finding.is_one_of_several or found.get("mistake")
            verdict.explanation = subject.explanation(mistakes[0])
            if more:
                verdict.explanation = ONE_OF_SEVERAL + verdict.explanation
        return verdict

    def _examine(self, answer: Any) -> tuple[Evidence, Finding]:
        def attempt(case: Case) -> Outcome:
            return try_answer(self.check.scenario, answer, case, self.rules)

        evidence = []
        for trial in self.small:
            if (outcome := attempt(trial.case)).problem == "limit":  # one wait is enough
                return [], Finding()
            evidence.append((trial, outcome))
        failures = [(trial, outcome) for trial, outcome in evidence if not trial.passed_by(outcome)]
        own = [(trial, outcome) for trial, outcome in failures if trial in self.trials] or failures
        return failures, name(evidence, own, attempt) if failures else Finding()

    def _located(self) -> dict[str, Any]:
        """In grading, what comes back is from the student's process, and may be anything."""
        others = [t for c in self.check.exercise.checks if c is not self.check for t in c.sample]
        trials = dict.fromkeys([self.failures[0][0], *self.small, *others])
        known = [(trial.check.number, trial.case, trial.expected) for trial in trials]
        crash = _trace(self.failures[0][1]).get("your line", "")
        seconds = float(np.clip(self.deadline - time.process_time(), SECONDS / 2, SECONDS))
        key = self.check.exercise.key
        found = beside(locate, self.answer, key, known, self.cleared, crash, seconds)
        if not isinstance(found, dict):
            return {}
        texts = {k: found[k] for k in ("lines", "kinds") if isinstance(found.get(k), list)}
        return found | {
            k: [_printable(x) for x in texts.get(k, [])[:3]] for k in ("lines", "kinds")
        }

    def _on_an_example(self, mistake: Mistake | None) -> Verdict:
        """The example is one of which the mistake's explanation is true."""
        is_large = self.check.large is not None
        at_large = _message(self.failed, self.outcome, is_large, self.finding.key)
        if not self.failures:
            example = {} if is_large else _example(self.failed, self.outcome)
            example |= _trace(self.outcome)
            verdict = Verdict(self.check.title, WRONG, at_large, example=example)
            return self.outcome.raised.noted_in(verdict) if self.outcome.raised else verdict
        failures = self.finding.seen_in or self.failures
        if mistake and mistake.shows_in:
            shows = mistake.shows_in
            failures = [(t, o) for t, o in failures if not o.problem and shows(o.value)] or failures
        trial, outcome = failures[0]
        message = _message(trial, outcome, False, self.finding.key)
        message = f"{at_large} A small made-up input fails too. {message}" if is_large else message
        example = _example(trial, outcome) | _trace(outcome)
        verdict = Verdict(self.check.title, WRONG, message, example=example)
        raised = self.outcome.raised if is_large and self.outcome.raised else outcome.raised
        return raised.noted_in(verdict) if raised else verdict


def _is_arithmetic(outcome: Outcome) -> bool:
    """Whether the trial ended in an error where NumPy would have given an infinity or NaN."""
    if outcome.raised is None:
        return False
    if outcome.raised.error_type in ARITHMETIC_ERRORS:
        return True
    return any(words in outcome.raised.message for words in OUTSIDE_DOMAIN)


def _printable(text: Any) -> str:
    return str(text)[:200].encode(errors="replace").decode()


def _where_to_look(found: dict[str, Any]) -> str:
    lines, kinds = found["lines"], found["kinds"]
    if found.get("reach") == TWO:
        change = "Two small changes " + ("among the lines" if lines[1:] else "to the line")
    else:
        change = "One small change to " + ("either line" if lines[1:] else "the line")
    effect = "make your answer right on our small inputs"
    effect = "mend some of this, though not all" if found.get("reach") == PART else effect
    return f"{change} below would {effect}. Look at {' or at '.join(kinds)}."


def _message(trial: Trial, outcome: Outcome, is_large: bool, key: str) -> str:
    if outcome.problem or outcome.mistake and trial.passed_by(outcome):
        return error_in_words(outcome.message) if outcome.problem == "error" else outcome.message
    expected, check = trial.expected, trial.check
    if key and isinstance(expected, dict) and key in expected and isinstance(outcome.value, dict):
        expected = {key: expected[key]} | expected  # first, so that its difference is found
    found = check.comparison.difference(expected, outcome.value)
    assert found
    if found.kind in ("members", "index") and not check.reveal:
        return f"{place(found)} is not right."
    if found.kind != "value":
        return in_words(found)
    if is_large:
        where = check.exercise.subject.large_input
        return f"On {where}, you differ from the reference in {found.count:,} of the results."
    if not check.reveal:
        is_close = check.tolerance and not difference(
            found.expected, found.actual, 5 * check.tolerance
        )
        ending = "close, but not close enough. Did you round?" if is_close else "not right."
        return f"{place(found)} is `{show(found.actual)}`, which is {ending}{_rest(trial, outcome)}"
    is_no_number = isinstance(found.expected, float) and not isinstance(found.actual, int | float)
    if check.describe and not is_no_number:
        with contextlib.suppress(TypeError, ValueError, OverflowError):  # too odd a value for it
            return check.describe(trial.case, found)
    return in_words(found)


def _rest(trial: Trial, outcome: Outcome) -> str:
    if not isinstance(expected := trial.expected, dict):
        return ""
    differ, given = trial.check.comparison.difference, outcome.value
    right = [key for key in expected if key in given and not differ(expected[key], given[key])]
    return f" You have {listed(right)} right." if right else ""


def _example(trial: Trial, outcome: Outcome) -> dict[str, str]:
    shown: dict[str, Any] = dict(trial.case)
    found = None if outcome.problem else trial.difference(outcome.value)
    if found and trial.check.rows and found.kind == "value":
        shown[trial.check.rows] = shown[trial.check.rows][found.at[0] : found.at[0] + 1]
    elif found and trial.check.reveal and not trial.check.rows:
        shown |= {"expected": trial.expected, "yours": outcome.value}
    return {label: show(value) for label, value in shown.items()}


def _trace(outcome: Outcome) -> dict[str, str]:
    line = outcome.calls[-1].line if outcome.calls else ""
    printed = first_lines("".join(call.printed for call in outcome.calls).strip())
    return {label: text for label, text in [("your line", line), ("you printed", printed)] if text}
