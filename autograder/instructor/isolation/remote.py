"""A student's notebook as the grader sees it: names, bound to stand-ins that forward calls."""

import builtins
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from ...checks.check import OUR_PACKAGE
from ...checks.observing import Observation, Rules
from ...checks.outline import ANSWER, DEMO, SETUP
from ...checks.trials import Remote
from ..master import Master, defines
from .code import parsed
from .process import Process
from .program import Step, preparation
from .starting import Starter


class CannotFinish(Exception):
    """Grading must stop, so that any score would not be a real one."""


class RemoteNotebook:
    """Runs no further than the test that is being judged, and only when that test asks for it."""

    def __init__(
        self,
        starter: Starter,
        master: Master,
        steps: list[Step],
        used: float = 0,
        restores: bool = False,
    ) -> None:
        self.starter, self.master, self.steps = starter, master, steps
        self.preparation = preparation(master, steps)
        self.process: Process | None = None
        self.stand_ins: dict[int, StandIn] = {}
        self.due: list[tuple[int, int]] = []  # the statements before the present test
        self.done = 0  # how many of them this process has been through
        self.fatal: set[tuple[int, int]] = set()  # statements not to run a second time
        self.failures: dict[str, Observation] = {}  # the first in each answer's cells
        self.missing: dict[str, tuple[str, Observation]] = {}  # why a name was never bound
        self.limits_hit: list[Observation] = []
        self.changed_arguments, self.restores = False, restores
        self._used = used

    @property
    def used(self) -> float:
        """The seconds of the student's own work, in this process and those before it."""
        return self._used + (self.process.used if self.process else 0)

    def tests(self) -> Iterator[str]:
        for number, step in enumerate(self.steps):
            for statement in range(len(step.code.statements) or 1):
                if statement in step.tests:
                    yield step.tests[statement]
                self.due.append((number, statement))

    def look_up(self, name: str) -> Observation:
        while True:
            if self.process is None or self.process.closed.is_set():
                self._used, self.stand_ins, self.done = self.used, {}, 0
                materials = self.master.materials.contents()
                self.process = Process(self.starter, self.preparation, materials)
            if self.done == len(self.due):
                break
            self.done += 1
            self._run(self.process, *self.due[self.done - 1])
        answers = self.master.having(ANSWER) if self.restores else []
        restore = [name for cell in answers for name in defines(cell)]
        return self.ask(self.process, "look_up", Rules(traced=False), name, restore)

    def ask(self, process: Process, action: str, rules: Rules, *args: Any) -> Observation:
        limits = self.starter.sandbox.limits
        if self.used > limits.total_seconds:
            raise CannotFinish(
                f"The code ran for over {limits.total_seconds:g} s in all (total_seconds)."
            )
        seconds = limits.corpus_seconds if rules.on_corpus else limits.seconds
        rules = replace(rules, seconds=seconds, output_mb=limits.output_mb, own_time=True)
        seen = self._send(process, action, rules, args)
        if seen.problem == "limit":
            self.limits_hit.append(seen)
        return seen

    def hand_to(self, process: Process, tool: Callable[..., Any], args: tuple) -> Observation:
        """This is our work and not the student's, so its time and its troubles do not count."""
        rules, before = Rules(traced=False, own_time=True), process.used
        seen = self._send(process, "hand_to", rules, (tool.__module__, tool.__name__, args))
        self._used -= process.used - before
        return seen

    def _send(self, process: Process, action: str, rules: Rules, args: tuple) -> Observation:
        def stand_in(number: int) -> StandIn:
            return self.stand_ins.setdefault(number, StandIn(self, process, number))

        return process.ask(action, rules, args, _number_of, stand_in)

    def close(self) -> None:
        if self.process:
            self.process.close()

    def _run(self, process: Process, number: int, statement: int) -> None:
        """One statement at a time, so that an `input()` does not take the next `def` with it."""
        step, text = self.steps[number], ""
        if step.code.syntax_error:
            seen = Observation(None, "error", step.code.syntax_error, line=step.code.line)
        elif not step.code.statements or (number, statement) in self.fatal:
            return
        else:
            rules = Rules(on_corpus=step.role in (SETUP, DEMO), traced=False)
            seen = self.ask(process, "run", rules, f"<cell {number}>", step.code.source, statement)
            text = step.code.statements[statement]
        if seen.problem and step.must_work:
            raise CannotFinish(f"The lesson's set-up cell failed. {seen.message}")
        if seen.problem:
            self.failures = dict.fromkeys(step.answers, seen) | self.failures
            names = ["*"] if text.endswith("import *") else parsed(text).binds
            self.missing |= dict.fromkeys(names, (text.partition("\n")[0][:100], seen))
        if process.closed.is_set():
            self.fatal.add((number, statement))


class StandIn(Remote):
    """Checks observe it. A plain `assert` may call it, index it and read its attributes."""

    def __init__(self, notebook: RemoteNotebook, process: Process, number: int) -> None:
        self._notebook, self._process, self._number = notebook, process, number

    def _observe(self, method: str, args: tuple, kwargs: dict, rules: Rules) -> Observation:
        return self._notebook.ask(self._process, "call", rules, self, method, args, kwargs)

    def _hand_to(self, tool: Callable[..., Any], args: tuple) -> Observation:
        return self._notebook.hand_to(self._process, tool, (self, *args))

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        large = any(sparse.issparse(x) and x.shape[0] > 1000 for x in (*args, *kwargs.values()))
        seen = self._observe("", args, kwargs, Rules(OUR_PACKAGE, on_corpus=large))
        given: dict[Any, Any] = dict(enumerate(args)) | kwargs
        for key, altered in seen.changed.items():
            self._notebook.changed_arguments = True
            _overwrite(given[key], altered)
        return _value(seen)

    def _operate(self, operation: str, *args: Any) -> Any:
        return _value(
            self._notebook.ask(self._process, "operate", Rules(OUR_PACKAGE), operation, args)
        )

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name != "__name__":
            raise AttributeError(name)
        return self._operate("getattr", self, name)

    def __getitem__(self, key: Any) -> Any:
        return self._operate("getitem", self, key)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._operate("list", self))

    def __len__(self) -> int:
        return self._operate("len", self)

    def __bool__(self) -> bool:
        return self._operate("bool", self)

    def __instancecheck__(self, instance: Any) -> bool:
        return self._operate("isinstance", instance, self)


def _number_of(value: Any) -> int:
    if not isinstance(value, StandIn):
        raise TypeError(f"A test can give an answer only plain data, not {type(value).__name__}.")
    return value._number


def _value(seen: Observation) -> Any:
    """Raise as the answer did, so that a test can expect a ValueError."""
    if not seen.problem:
        return seen.value
    kind = getattr(builtins, seen.error_type, None)
    is_simple = (
        isinstance(kind, type) and issubclass(kind, Exception) and "Unicode" not in kind.__name__
    )
    error = (kind if kind and is_simple else RuntimeError)(seen.message)
    error.observation = seen  # type: ignore[union-attr]
    raise error


def _overwrite(original: Any, altered: Any) -> None:
    """Repeat here what the answer did to its argument there, as one kernel would show it."""
    if sparse.issparse(original):
        vars(original).update(vars(altered))
    elif isinstance(original, np.ndarray | list):
        original[:] = altered
    elif isinstance(original, dict):
        original.clear()
        original.update(altered)
