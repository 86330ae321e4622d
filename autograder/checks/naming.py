"""Which known mistakes an answer's results show."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from . import common
from .comparing import as_array, difference
from .mistakes import Case, Formula, Mistake, WrongVersion
from .specification import UNKNOWN, ExerciseChecks, Trial
from .trials import Outcome

Attempt = Callable[[Case], Outcome]
Remedy = Callable[[Case], Case]
Pair = tuple[Trial, Outcome]
Evidence = list[Pair]
NO_CHANCE = 3  # so many wrong results do not agree with a wrong version by chance


# A slip may hide behind a second one that only changes the scale of the result.
RESCALINGS: list[Formula] = [np.exp, np.log, np.negative, np.transpose]
RESCALINGS += [partial(np.multiply, f) for b in (2, 10) for f in (np.log(b), 1 / np.log(b))]


@dataclass
class Finding:
    mistakes: Sequence[Mistake] = ()
    explains_all: bool = False  # whether the answer is otherwise right on these inputs
    is_one_of_several: bool = False
    seen_in: Evidence = field(default_factory=list)  # if only in some of the failures
    key: str = ""  # if only in one value of a dict


def name(evidence: Evidence, own: Evidence, attempt: Attempt) -> Finding:
    """`own` are the failures on the check's own inputs. A second slip may spoil the others."""
    exercise, first = own[0][0].check.exercise, [trial for trial, _ in own]
    versions, evidence = exercise.wrong_versions, own + [e for e in evidence if e[0] not in first]
    if found := imitated(versions, evidence, attempt):
        return Finding(found, explains_all=True)
    if found := _recognised(own):
        return Finding(found)
    remedies = remedies_for(exercise, len(own))
    for remedy, mistake in remedies.items():
        if all(trial.passed_by(outcome) for trial, outcome in _friendlier(own, remedy, attempt)):
            return Finding([mistake], explains_all=True)
    if found := imitated(exercise.pairs, evidence, attempt):
        return Finding(found, explains_all=True, is_one_of_several=len(found) == 1)
    if (finding := _in_one_value(versions, evidence)).mistakes:
        return finding
    # Each of these views takes away a second slip, if there is one of its kind.
    views = [_friendlier(evidence, remedy, attempt) for remedy in remedies]
    if len(exercise.checks) == 1:  # one with several checks, as a class has, would take too long
        views += [_rescaled(evidence, rescale) for rescale in RESCALINGS]
        if (finding := _where_another_is_harmless(versions, evidence)).mistakes:
            return finding
    found = next(filter(None, (imitated(versions, view, times=NO_CHANCE) for view in views)), [])
    return Finding(found, is_one_of_several=True)


def misshapen(trial: Trial, outcome: Outcome) -> Mistake | None:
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


def agrees(wrong: WrongVersion, trial: Trial, outcome: Outcome) -> bool:
    imitation = trial.imitation(wrong)
    if imitation.problem or outcome.problem:
        return bool(imitation.problem and outcome.problem) and imitation is not UNKNOWN
    return not trial.check.comparison.difference(imitation.value, outcome.value)


def imitated(
    versions: Sequence[WrongVersion],
    evidence: Iterable[Pair],
    attempt: Attempt | None = None,
    times: int = 1,
) -> list[Mistake]:
    """The mistakes common to all the wrong versions that behave like the answer on every input."""
    for trial, outcome in evidence:
        if versions and trial.imitation(versions[0]) is UNKNOWN:
            continue
        if not (versions := [wrong for wrong in versions if agrees(wrong, trial, outcome)]):
            return []
        times -= not outcome.problem and not trial.passed_by(outcome)  # a crash proves nothing
    if times > 0:
        return []
    for twist in {m.told_apart_by for w in versions for m in w.mistakes if m.told_apart_by}:
        odd = Trial(trial.check, twist(trial.case))
        if attempt and len({wrong.mistakes for wrong in versions}) > 1:
            outcome = attempt(odd.case)
            versions = [wrong for wrong in versions if agrees(wrong, odd, outcome)] or versions
    return [m for m in versions[0].mistakes if all(m in wrong.mistakes for wrong in versions)]


def _recognised(failures: Evidence) -> list[Mistake]:
    """The mistake that shows in each of the wrong results by itself, if there is one."""

    def seen_in(trial: Trial, outcome: Outcome) -> Mistake | None:
        if outcome.problem:
            return None
        if _has_lost_decimals(trial.expected, outcome.value):
            return common.CUT_TO_INTEGERS
        recognise = trial.check.exercise.subject.recognise
        return recognise(trial.case, trial.expected, outcome.value) if recognise else None

    first, *others = {seen_in(trial, outcome) for trial, outcome in failures}
    return [first] if first and not others else []


def _has_lost_decimals(expected: Any, actual: Any) -> bool:
    wanted, given = as_array(expected), as_array(actual)
    if wanted is None or given is None or wanted.dtype.kind != "f":
        return False
    cut = np.trunc(wanted)
    return bool(np.any(cut) and difference(wanted, cut) and not difference(cut, given))


def remedies_for(exercise: ExerciseChecks, failures: int) -> dict[Remedy, Mistake]:
    """Ways to make an input friendlier, each with the mistake that it would hide."""
    general = [common.DENSE_ONLY]
    # Changing the numbers could move a rare failure, such as one near a boundary, by chance.
    if len(exercise.checks) == 1 and failures > 1:
        general += [common.INTEGER_INPUT, *exercise.subject.mistakes]
    remedies = {w.works_if: w.mistake for w in exercise.wrong_versions if w.works_if}
    return remedies | {mistake.works_if: mistake for mistake in general if mistake.works_if}


def _friendlier(evidence: Evidence, remedy: Remedy, attempt: Attempt) -> Iterator[Pair]:
    for trial, outcome in evidence:
        try:
            friendlier = Trial(trial.check, remedy(trial.case))
            friendlier.expected  # noqa: B018
        except Exception:  # the remedy does not fit this input, or the oracle cannot take it
            yield trial, outcome
        else:
            yield friendlier, attempt(friendlier.case)


def _rescaled(evidence: Evidence, rescale: Formula) -> Iterator[Pair]:
    for trial, outcome in evidence:
        values = as_array(outcome.value)
        if values is None or values.dtype.kind != "f":
            yield trial, Outcome(problem="error")
        else:
            with np.errstate(all="ignore"):
                rescaled = rescale(values)
            yield trial, Outcome(rescaled if np.isfinite(rescaled).any() else None)


def _in_one_value(versions: Sequence[WrongVersion], evidence: Evidence) -> Finding:
    """Where the result is a dict, each of its values is judged by itself."""
    expected = evidence[0][0].expected
    closely = evidence[0][0].check.exercise.subject.comparison  # without the check's own tolerance

    def shows(wrong: WrongVersion, key: str) -> Evidence:
        seen = []
        for trial, outcome in evidence:
            if not isinstance(trial.expected, dict) or key not in trial.expected:
                continue
            imitation = trial.imitation(wrong).value
            if not all(isinstance(v, dict) and key in v for v in (imitation, outcome.value)):
                return []
            value = outcome.value[key]
            is_masked = isinstance(imitation[key], np.ndarray) and np.ma.is_masked(imitation[key])
            if is_masked or closely.difference(imitation[key], value):
                return []
            if trial.check.comparison.difference(trial.expected[key], value):
                seen.append((trial, outcome))
        return seen

    keys = list(expected) if isinstance(expected, dict) else []
    shown = {
        (wrong, key): seen for wrong in versions for key in keys if (seen := shows(wrong, key))
    }
    values = Counter(wrong for wrong, _ in shown)
    for key in keys:
        fitting = [wrong for wrong in values if (wrong, key) in shown]
        best = [
            wrong for wrong in fitting if values[wrong] == max(map(values.__getitem__, fitting))
        ]
        if len({wrong.mistake for wrong in best}) == 1:
            return Finding([best[0].mistake], seen_in=shown[best[0], key], key=key)
    return Finding()


def _where_another_is_harmless(versions: Sequence[WrongVersion], evidence: Evidence) -> Finding:
    """One slip may show by itself on the inputs where a second makes no difference."""
    for second in versions:
        spared = [(t, o) for t, o in evidence if t.passed_by(t.imitation(second))]
        if found := imitated(versions, spared, times=NO_CHANCE):
            failures = [(t, o) for t, o in spared if not t.passed_by(o)]
            return Finding(found, is_one_of_several=True, seen_in=failures)
    return Finding()
