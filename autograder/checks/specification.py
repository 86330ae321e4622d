"""What a check tries: its inputs, an oracle to compare with, and the mistakes to look for."""

import functools
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .comparing import Comparison, Difference
from .explaining import Describer
from .mistakes import Case, Mistake, WrongVersion, pairs_of
from .plain import copied, strangers_in
from .subject import Subject
from .trials import Outcome, Scenario, call, try_imitation

VISIBLE_DRAWS, PROBE_DRAWS, SEARCH_DRAWS = 4, 12, 200
Draw = Callable[[np.random.Generator], Case]
Key = tuple[str, str]  # a notebook and an exercise
EXERCISES: dict[Key, "ExerciseChecks"] = {}  # how the grader names one to the student's process
UNKNOWN = Outcome(problem="unknown")  # of a wrong version, on an input where a handout has none


class NotPlainData(TypeError):
    """A check's author has used a value that cannot be compared, or sent to a student's code."""


@dataclass(eq=False)
class ExerciseChecks:
    name: str  # the grade_id of its answer cell
    answer: str  # the function or class that the student writes
    wrong_versions: Sequence[WrongVersion]
    forbidden: tuple[str, ...]
    subject: Subject
    notebook: str = ""
    earlier: Sequence["ExerciseChecks"] = ()  # whose answers this one may call
    checks: list[Any] = field(default_factory=list)

    @property
    def key(self) -> Key:
        return self.notebook, self.name

    @functools.cached_property
    def pairs(self) -> list[WrongVersion]:
        return pairs_of(self.wrong_versions)


@dataclass(eq=False)
class Trial:
    """An input, with what the oracle and the wrong versions make of it."""

    check: "Specification"
    case: Case
    imitated: dict[WrongVersion, Outcome] = field(default_factory=dict)

    @classmethod
    def knowing(cls, check: "Specification", case: Case, expected: Any) -> "Trial":
        trial = cls(check, case)
        trial.expected = expected
        return trial

    @functools.cached_property
    def expected(self) -> Any:
        return self.check.expect(self.case)

    def imitation(self, wrong: WrongVersion) -> Outcome:
        if wrong not in self.imitated:
            self.imitated[wrong] = self.check.imitate(wrong, self.case)
        return self.imitated[wrong]

    def difference(self, value: Any) -> Difference | None:
        return self.check.comparison.difference(self.expected, value)

    def passed_by(self, outcome: Outcome) -> bool:
        return not outcome.problem and not self.difference(outcome.value)


@dataclass(eq=False)
class Specification:
    exercise: ExerciseChecks
    title: str
    oracle: Callable[..., Any]  # a right answer: a library's, or a slow loop
    examples: Sequence[Case] = ()  # tried first, so make them the easiest to work by hand
    draw: Draw | None = None  # makes a random small input
    scenario: Scenario = call
    describe: Describer | None = None  # words a wrong value better than "entry [0, 2] is ..."
    rows: str = ""  # the input with a row per result, of which only the failing row is shown
    tolerance: float | None = None  # how far off a number may be; by default, that follows its size
    catches: Sequence[Mistake] | None = None  # must show on its inputs; by default, all do
    probe: Draw | None = None  # small inputs that tell mistakes apart; by default, `draw`
    large: Callable[[], Case] | None = None  # one input of full size; `draw` then samples from it
    tidy: bool = True  # whether changing an input, or making it dense, fails this check
    reveal: bool = True  # False if showing the expected value would give the answer away
    # These two apply where a slip is charged once. docs/grading.md describes that rule.
    close: Draw | None = None  # one more input, on which even a small error shows
    charges: Sequence[Mistake] | None = None  # what its title is about; by default, `catches`
    _trials: dict[tuple, list[Trial]] = field(default_factory=dict, init=False, repr=False)

    @property
    def number(self) -> int:
        """Its place among the checks of its exercise. Two of those may share a title."""
        return self.exercise.checks.index(self)

    @functools.cached_property
    def comparison(self) -> Comparison:
        return self.exercise.subject.comparison.within(self.tolerance)

    def expect(self, case: Case) -> Any:
        """Return the right result. Raises `NotPlainData` if no answer could be judged by it."""
        arguments = copied(case)
        if self.scenario is call:  # another may keep some of its inputs to itself
            self._insist_on_plain_data(arguments, "an input")
        expected = copied(self.scenario(self.oracle, *arguments.values()))
        self._insist_on_plain_data(expected, "the oracle's result")
        return expected

    def imitate(self, wrong: WrongVersion, case: Case) -> Outcome:
        outcome = try_imitation(self.scenario, wrong.answer, case)
        outcome.value = copied(outcome.value)
        return Outcome(problem="error") if list(strangers_in(outcome.value)) else outcome

    def _insist_on_plain_data(self, value: Any, role: str) -> None:
        for stranger in strangers_in(value):
            raise NotPlainData(
                f"The check “{self.title}” cannot be used: {role} is or holds an object of type "
                f"`{type(stranger).__name__}`. Only plain data can be sent and compared: numbers, "
                "text, dates, containers, arrays and DataFrames. Use one of those, or give the "
                "check a `scenario` that turns the object into one."
            )

    @property
    def visible_trials(self) -> list[Trial]:
        if large := self.large:
            return self._kept((), lambda: [Trial(self, large())])
        examples = [Trial(self, case) for case in self.examples]
        return self._kept((), lambda: self._drawn(examples, 0, VISIBLE_DRAWS))

    def fresh_trials(self, seed: int, count: int) -> list[Trial]:
        return self._kept((seed, count), lambda: self._drawn([], seed + 1, count))

    def close_trials(self, seed: int) -> list[Trial]:
        if (close := self.close) is None:
            return []
        return self._kept((seed,), lambda: [Trial(self, close(self._rng(seed, 1)))])

    @functools.cached_property
    def sample(self) -> list[Trial]:
        """A few small inputs, without the search that makes each mistake show."""
        if self.large or self.draw is None:
            return []
        return [Trial(self, self.draw(self._rng(0))), *self.close_trials(0)]

    def charges_for(self, mistake: Mistake) -> bool:
        if (own := self.catches if self.charges is None else self.charges) is None:
            return not self.large
        return mistake in own

    def data_in_use(self) -> tuple[str, ...]:
        """Return the name of the data that its inputs come from, if they depend on that."""
        name = self.exercise.subject.data_in_use
        return (name(),) if self.large and name else ()

    def _rng(self, seed: int, *stream: int) -> np.random.Generator:
        """Of all that an author may edit, only the exercise's name goes into the seed."""
        return np.random.default_rng([seed, zlib.crc32(self.exercise.name.encode()), *stream])

    def _kept(self, key: tuple, make: Callable[[], list[Trial]]) -> list[Trial]:
        key += self.data_in_use()
        if key not in self._trials:
            self._trials[key] = make()
        return self._trials[key]

    @functools.cached_property
    def probes(self) -> list[Trial]:
        draw, rng = self.probe or self.draw, np.random.default_rng(0)
        return [Trial(self, draw(rng)) for _ in range(PROBE_DRAWS)] if draw else []

    def _drawn(self, trials: list[Trial], seed: int, count: int) -> list[Trial]:
        """Add `count` random inputs, and then as many as it takes for each mistake to show."""
        if self.draw is None:
            return trials or self.visible_trials
        rng = self._rng(seed)
        trials = trials + [Trial(self, self.draw(rng)) for _ in range(count)]
        unseen = [
            wrong
            for wrong in ([] if self.large else self.exercise.wrong_versions)
            if self.catches is None or wrong.mistake in self.catches
            if all(trial.passed_by(trial.imitation(wrong)) for trial in trials)
        ]
        for _ in range(SEARCH_DRAWS):
            if not unseen:
                break
            trial = Trial(self, self.draw(rng))
            left = [wrong for wrong in unseen if trial.passed_by(trial.imitation(wrong))]
            if left != unseen:
                trials.append(trial)
            unseen = left
        return trials
