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

    @abstractmethod
    def _hand_to(self, tool: Callable[..., Any], args: tuple) -> Observation:
        """Call a function of ours there, with the answer and `args`."""


def beside(tool: Callable[..., Any], answer: Any, *args: Any) -> Any:
    """`tool(answer, *args)`, in the process where the answer lives. None if that goes wrong."""
    if isinstance(answer, Remote):
        return answer._hand_to(tool, args).value
    return observe(lambda: tool(answer, *args), (), {}, Rules(traced=False)).value


class NotRecorded(Exception):
    """A handout holds results for its own inputs, and this is another."""


class Flaw(Exception):
    """Raised by a scenario that has seen a mistake which no returned value shows.

    If it passes on the answer's value, a wrong value is reported first.
    """

    def __init__(self, mistake: Mistake, message: str, value: Any = None) -> None:
        self.mistake, self.message, self.value = mistake, message, value

    def outcome(self, calls: list[Observation]) -> "Outcome":
        problem = "flaw" if self.value is None else ""
        return Outcome(self.value, problem, self.message, self.mistake, calls)


@dataclass
class Outcome:
    value: Any = None
    problem: str = ""  # one of Observation's, or "flaw"
    message: str = ""
    mistake: Mistake | None = None
    calls: list[Observation] = field(default_factory=list)

    @property
    def raised(self) -> Observation | None:
        """The call that ended the trial with an exception, if one did."""
        return self.calls[-1] if self.problem == "error" and self.calls else None


def call(answer: Any, *args: Any) -> Any:
    """The usual scenario."""
    return answer(*args)


def try_answer(scenario: Scenario, answer: Any, case: Case, rules: Rules) -> Outcome:
    calls: list[Observation] = []
    try:
        return Outcome(scenario(Watched(answer, rules, calls), *case.values()), calls=calls)
    except Flaw as flaw:
        return flaw.outcome(calls)
    except _Failed:
        last = calls[-1]
        mistake = {"borrowed": common.BORROWED, "dense": common.MAKES_DENSE}.get(last.problem)
        return Outcome(None, last.problem, last.message, mistake, calls)


def try_imitation(scenario: Scenario, imitation: Any, case: Case) -> Outcome:
    """Run a wrong version or an edited copy, which needs no watching but may well crash."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return Outcome(scenario(imitation, *copied(case).values()))
    except Flaw as flaw:
        return flaw.outcome([])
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
