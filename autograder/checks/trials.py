"""One trial of an answer: a short scenario that may call it several times."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from . import common
from .mistakes import Case, Mistake
from .observing import Observation, Rules, observe
from .plain import copied, is_plain

Scenario = Callable[..., Any]  # (answer, *arguments) -> the plain value to compare


class Remote(ABC):
    """An answer that lives in another process, as it does in grading."""

    @abstractmethod
    def _observe(self, method: str, args: tuple, kwargs: dict, rules: Rules) -> Observation:
        """Call the answer there, or its method if one is named."""


class Flaw(Exception):
    """Raised by a scenario that has seen a mistake which no returned value shows."""

    def __init__(self, mistake: Mistake, message: str) -> None:
        self.mistake, self.message = mistake, message


@dataclass
class Outcome:
    value: Any = None
    problem: str = ""  # one of Observation's, or "flaw"
    message: str = ""
    mistake: Mistake | None = None
    calls: list[Observation] = field(default_factory=list)


def call(answer: Any, *args: Any) -> Any:
    """The usual scenario."""
    return answer(*args)


def try_answer(scenario: Scenario, answer: Any, case: Case, rules: Rules) -> Outcome:
    calls: list[Observation] = []
    try:
        return Outcome(scenario(Watched(answer, rules, calls), *case.values()), calls=calls)
    except Flaw as flaw:
        return Outcome(None, "flaw", flaw.message, flaw.mistake, calls)
    except _Failed:
        last = calls[-1]
        mistake = {"borrowed": common.BORROWED, "dense": common.MAKES_DENSE}.get(last.problem)
        return Outcome(None, last.problem, last.message, mistake, calls)


def try_imitation(scenario: Scenario, imitation: Any, case: Case) -> Outcome:
    """Run one of our own wrong versions, which needs no watching but may well crash."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return Outcome(scenario(imitation, *copied(case).values()))
    except Exception as error:
        return Outcome(None, "error", str(error))


class _Failed(Exception):
    """The last call went wrong, so the scenario cannot go on."""


class Watched:
    """A student's function, class or object, with every call observed."""

    def __init__(self, target: Any, rules: Rules, calls: list[Observation]) -> None:
        self._target, self._rules, self._calls = target, rules, calls

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._invoke("", args, kwargs)

    def __getattr__(self, method: str) -> Callable[..., Any]:
        if method.startswith("_"):
            raise AttributeError(method)
        return lambda *args, **kwargs: self._invoke(method, args, kwargs)

    def _invoke(self, method: str, args: tuple, kwargs: dict) -> Any:
        if isinstance(self._target, Remote):
            seen = self._target._observe(method, args, kwargs, self._rules)
        else:
            seen = observe_method(self._target, method, args, kwargs, self._rules)
        self._calls.append(seen)
        if seen.problem:
            raise _Failed
        if seen.value is self._target:
            return self
        return seen.value if is_plain(seen.value) else Watched(seen.value, self._rules, self._calls)


def observe_method(
    target: Any, method: str, args: tuple, kwargs: dict, rules: Rules
) -> Observation:
    if method and not hasattr(target, method):
        message = f"`{type(target).__name__}` has no method `{method}`."
        return Observation(problem="error", message=message, error_type="AttributeError")
    return observe(getattr(target, method) if method else target, args, kwargs, rules)
