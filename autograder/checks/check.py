"""A check: call it with an answer, and it gives its verdict to the session."""

from dataclasses import dataclass
from typing import Any

from .diagnosing import diagnose, is_untidy
from .explaining import remark_on_type
from .inputs import Fresh
from .mistakes import Case
from .observing import CORPUS_SECONDS, Rules
from .session import Session, session_of_caller
from .specification import Specification
from .trials import Outcome, try_answer
from .verdicts import NOT_ATTEMPTED, RIGHT, Verdict

# Where reference answers live, so that no answer may call there. The last is an instructor's file.
OUR_PACKAGE = ("autograder.checks", "autograder.lessons", "lesson.")


@dataclass(eq=False)
class Check(Specification):
    """docs/extending.md shows one, and `Specification` lists the options."""

    def __post_init__(self) -> None:
        self.exercise.checks.append(self)

    def __call__(
        self, answer: Any, inputs: Fresh | None = None, session: Session | None = None
    ) -> None:
        session = session or session_of_caller()
        earlier = session.earlier_verdict(self, answer, inputs)
        if session.judging and (earlier is None or earlier.status == RIGHT):
            verdict = self.as_posed(session).judge(answer, inputs, session.seed)
            if earlier and verdict.status == RIGHT:
                verdict.message = f"{earlier.message} {verdict.message}"
            session.hear(self, verdict, replaces_last=earlier is not None)

    def as_posed(self, session: Session) -> "Check":
        """The check to judge by, for one whose problem stands in the notebook."""
        return self

    def judge(
        self, answer: Any, inputs: Fresh | None = None, seed: int = 0, rules: Rules | None = None
    ) -> Verdict:
        """The verdict on the visible inputs, or on fresh ones drawn from `seed`."""
        small = rules or Rules(OUR_PACKAGE + self.exercise.forbidden)
        large = Rules(small.forbidden, on_corpus=True, seconds=CORPUS_SECONDS)

        def attempt(case: Case) -> Outcome:
            return try_answer(self.scenario, answer, case, small)

        trials = self.fresh_trials(seed, inputs.count) if inputs else self.visible_trials
        remark = ""
        for trial in trials:
            outcome = try_answer(self.scenario, answer, trial.case, large if self.corpus else small)
            if outcome.problem == "unwritten":
                return Verdict(self.title, NOT_ATTEMPTED, f"Not attempted: {outcome.message}")
            if not trial.passed_by(outcome) or is_untidy(trial, outcome, attempt):
                return diagnose(trial, outcome, trials, attempt)
            remark = "" if inputs else remark_on_type(trial.expected, outcome.value)
        return Verdict(self.title, RIGHT, self._praise(len(trials), inputs) + remark)

    def _praise(self, count: int, inputs: Fresh | None) -> str:
        if self.corpus:
            return "Right on a fresh sample of it." if inputs else "Right on the full corpus."
        if self.draw is None and count == 1:
            return "Right."
        return f"Right on {count} {'fresh inputs' if inputs else 'examples'}."
