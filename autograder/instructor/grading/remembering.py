"""The trials of a packaged lesson, kept between runs so that they need not be drawn again."""

import contextlib
import importlib
import pickle
from collections.abc import Iterable
from typing import Any

from ... import files
from ...checks.specification import Specification, Trial
from .. import private_cache


class Memory:
    """`key` is a digest of all that the trials depend on. Some `modules` are lessons."""

    def __init__(self, key: str, modules: Iterable[str]) -> None:
        self.key = key
        self.checks: dict[Any, Specification] = {}
        for name in modules:
            with contextlib.suppress(ImportError, AttributeError):
                exercises = importlib.import_module(name).part.exercises.values()
                self.checks |= {_name(check): check for e in exercises for check in e.checks}
        self.recalled = self._recall()

    def keep(self) -> None:
        """Those whose right answers have been worked out, if they are more than were recalled."""
        drawn = [
            (check, key, trials)
            for check in self.checks.values()
            for key, trials in check._trials.items()
            if all("expected" in vars(trial) for trial in trials)
            if all(name in key for name in check.data_in_use())
        ]
        if len(drawn) <= self.recalled:
            return
        with contextlib.suppress(OSError, pickle.PicklingError, AttributeError):  # a lambda, say
            path = private_cache.folder() / self.key
            with files.replacing(path) as scratch, scratch.open("wb") as file:
                _Writer(file, pickle.HIGHEST_PROTOCOL).dump(drawn)
            private_cache.make_room()

    def _recall(self) -> int:
        try:
            with (path := private_cache.folder() / self.key).open("rb") as file:
                drawn = _Reader(file, self.checks).load()
            path.touch()
        except Exception:  # absent or damaged: they are drawn as ever
            return 0
        for check, key, trials in drawn:
            check._trials.setdefault(key, trials)
        return len(drawn)


def _name(check: Specification) -> tuple[str, str, int]:
    return *check.exercise.key, check.number


class _Writer(pickle.Pickler):
    def persistent_id(self, value: Any) -> Any:
        return _name(value) if isinstance(value, Specification) else None

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Trial):
            return Trial.knowing, (value.check, value.case, value.expected)
        return NotImplemented


class _Reader(pickle.Unpickler):
    def __init__(self, file: Any, checks: dict[Any, Specification]) -> None:
        super().__init__(file)
        self.checks = checks

    def persistent_load(self, name: Any) -> Specification:
        return self.checks[name]
