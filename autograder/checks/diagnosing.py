"""From a failed trial to a verdict: which known mistake, if any, and the example to show."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from . import common
from .comparing import as_array, difference
from .explaining import error_in_words, in_words, place, show
from .mistakes import Case, Mistake, WrongVersion
from .specification import Trial
from .trials import Outcome
from .verdicts import WRONG, Verdict

Attempt = Callable[[Case], Outcome]
Evidence = list[tuple[Trial, Outcome]]
TALL = 3000


def is_untidy(trial: Trial, outcome: Outcome, attempt: Attempt) -> bool:
    """Note on the outcome if a right value came from changing an input or making it dense."""
    if not trial.check.tidy:
        return False
    if any(call.changed for call in outcome.calls):
        outcome.mistake, outcome.message = common.CHANGES_INPUT, "The result is right, but:"
    elif _densified(trial.case, outcome):
        tall = _stacked(trial.case)  # on a tiny input, a harmless chunk is the whole matrix too
        if _densified(tall, attempt(tall)):
            outcome.mistake = common.MAKES_DENSE
            outcome.message = "The result is right on this tiny input, but:"
    return outcome.mistake is not None


def diagnose(failed: Trial, outcome: Outcome, trials: list[Trial], attempt: Attempt) -> Verdict:
    check = failed.check
    mistake = outcome.mistake or _misshapen(failed, outcome)
    if not mistake and outcome.problem != "limit":
        small = ([] if check.corpus else trials) + check.probes
        evidence = _gather(small, attempt)
        wrong = [(trial, result) for trial, result in evidence if not trial.passed_by(result)]
        if wrong:
            # A second mistake may spoil the probes, so this check's own inputs decide if they can.
            own = [(trial, result) for trial, result in wrong if trial in trials] or wrong
            mistake = (
                _imitated(evidence) or _rearranged(own) or _works_on_friendlier_input(own, attempt)
            )
        if wrong and check.corpus:
            verdict, at_large = _verdict(*wrong[0], mistake), _message(failed, outcome, True)
            verdict.message = f"{at_large} A small made-up input fails too. {verdict.message}"
            return verdict
    return _verdict(failed, outcome, mistake, on_corpus=check.corpus is not None)


def _gather(trials: list[Trial], attempt: Attempt) -> Evidence:
    evidence = []
    for trial in trials:
        outcome = attempt(trial.case)
        if outcome.problem == "limit":  # one wait is enough
            return []
        evidence.append((trial, outcome))
    return evidence


def _imitated(evidence: Evidence) -> Mistake | None:
    """The one mistake whose wrong version behaves like the answer on every input."""

    def alike(wrong: WrongVersion) -> bool:
        same_wrong_value = False
        for trial, outcome in evidence:
            imitation = trial.imitation(wrong)
            if bool(imitation.problem) != bool(outcome.problem):
                return False
            if not outcome.problem:
                if difference(imitation.value, outcome.value, trial.check.tolerance):
                    return False
                same_wrong_value |= not trial.passed_by(outcome)
        return same_wrong_value  # crashing on the same inputs proves nothing

    found = {
        wrong.mistake for wrong in evidence[0][0].check.exercise.wrong_versions if alike(wrong)
    }
    return found.pop() if len(found) == 1 else None


def _works_on_friendlier_input(failures: Evidence, attempt: Attempt) -> Mistake | None:
    versions = failures[0][0].check.exercise.wrong_versions
    remedies = {wrong.works_if: wrong.mistake for wrong in versions if wrong.works_if}
    if _matrices(failures[0][0].case):
        remedies[common.with_dense_matrices] = common.DENSE_ONLY
    for remedy, mistake in remedies.items():
        friendlier = (Trial(trial.check, remedy(trial.case)) for trial, _ in failures)
        if all(trial.passed_by(attempt(trial.case)) for trial in friendlier):
            return mistake
    return None


def _rearranged(failures: Evidence) -> Mistake | None:
    """Right values, but every time in another order of the classes, or without their decimals."""

    def seen_in(trial: Trial, outcome: Outcome) -> Mistake | None:
        wanted, given = as_array(trial.expected), as_array(outcome.value)
        if outcome.problem or wanted is None or given is None or wanted.dtype.kind not in "fi":
            return None
        if not difference(np.trunc(wanted), given) and np.any(np.trunc(wanted)):
            return common.CUT_TO_INTEGERS
        n_classes = len(set(trial.case.get("y", ())))
        if wanted.shape == given.shape and wanted.shape[:1] == (n_classes,) and n_classes < 6:
            orders = itertools.permutations(range(n_classes))
            if any(not difference(wanted, given[list(order)]) for order in orders):
                return common.UNSORTED_CLASSES
        return None

    found = {seen_in(trial, outcome) for trial, outcome in failures}
    return found.pop() if len(found) == 1 else None


def _misshapen(trial: Trial, outcome: Outcome) -> Mistake | None:
    if outcome.problem:
        is_matrix = "matrix." in outcome.message and "'keepdims'" in outcome.message
        return common.MATRIX_FOR_ARRAY if is_matrix else None
    if outcome.value is None:
        return common.RETURNS_NOTHING
    found, given = trial.difference(outcome.value), as_array(outcome.value)
    if found and found.kind == "shape" and not found.at and given is not None:
        if given.ndim > len(found.expected) and not trial.difference(given.squeeze()):
            return common.RETURNS_COLUMN
        if not trial.difference(given.T):
            return common.TRANSPOSED
    return None


def _verdict(
    trial: Trial, outcome: Outcome, mistake: Mistake | None, on_corpus: bool = False
) -> Verdict:
    verdict = Verdict(trial.check.title, WRONG, _message(trial, outcome, on_corpus))
    if mistake:
        verdict.mistake, verdict.section = mistake.name, mistake.section
        verdict.explanation = mistake.explanation
    verdict.example = {} if on_corpus else _example(trial, outcome)
    if outcome.calls and outcome.calls[-1].line:
        verdict.example["your line"] = outcome.calls[-1].line
    if printed := "".join(call.printed for call in outcome.calls).strip():
        verdict.example["you printed"] = printed
    return verdict


def _message(trial: Trial, outcome: Outcome, on_corpus: bool) -> str:
    found = None if outcome.message else trial.difference(outcome.value)
    if found is None:
        return error_in_words(outcome.message) if outcome.problem == "error" else outcome.message
    if found.kind != "value":
        return in_words(found)
    if on_corpus:
        return f"On the corpus, you differ from the reference in {found.count:,} of the results."
    if not trial.check.reveal:
        is_close = not difference(found.expected, found.actual, 5 * trial.check.tolerance)
        ending = "close, but not close enough. Did you round?" if is_close else "not right."
        return f"{place(found)} is `{show(found.actual)}`, which is {ending}"
    is_no_number = isinstance(found.expected, float) and not isinstance(found.actual, int | float)
    if trial.check.describe and not is_no_number:
        return trial.check.describe(trial.case, found)
    return in_words(found)


def _example(trial: Trial, outcome: Outcome) -> dict[str, str]:
    shown: dict[str, Any] = dict(trial.case)
    found = None if outcome.problem else trial.difference(outcome.value)
    if found and trial.check.rows and found.kind == "value":
        shown[trial.check.rows] = shown[trial.check.rows][found.at[0] : found.at[0] + 1]
    elif found and trial.check.reveal and not trial.check.rows:
        shown |= {"expected": trial.expected, "yours": outcome.value}
    return {label: show(value) for label, value in shown.items()}


def _matrices(case: Case) -> list[Any]:
    return [value for value in case.values() if sparse.issparse(value)]


def _densified(case: Case, outcome: Outcome) -> bool:
    whole = {shape for X in _matrices(case) if X.shape[0] > 1 for shape in (X.shape, X.shape[::-1])}
    return any(shape in whole for call in outcome.calls for shape in call.densified)


def _stacked(case: Case) -> Case:
    """The same input with its documents repeated until there are thousands."""
    heights = {X.shape[0] for X in _matrices(case)}

    def stack(value: Any) -> Any:
        if getattr(value, "ndim", 0) and value.shape[0] in heights:
            return value[np.arange(TALL + value.shape[0]) % value.shape[0]]
        return value

    return {name: stack(value) for name, value in case.items()}
