"""A handout's checks. They hold what the oracle and the wrong versions gave, not their code."""

import ast
import builtins
import functools
import hashlib
import lzma
import pickle
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import numpy as np
from scipy import sparse

from .check import Check
from .comparing import Difference, as_array
from .explaining import in_words
from .mistakes import Case, WrongVersion
from .plain import copied
from .specification import EXERCISES, UNKNOWN, Trial
from .trials import NotRecorded, Outcome
from .verdicts import NOT_ATTEMPTED, Verdict

SUFFIX = ".recorded"
ONLY_IN_GRADING = (
    "Not checked: this handout has no results for this input, as when the problem or the data "
    "is not the one that it was made for. Grading does not depend on that."
)


def load(module: str) -> dict[str, Any]:
    """The names of a lesson's module, from the recording beside that file."""
    names = pickle.loads(lzma.decompress(Path(module).with_suffix(SUFFIX).read_bytes()))
    part = names["part"]
    EXERCISES.update({exercise.key: exercise for exercise in part.exercises.values()})
    return names | {"hint": part.hint, "passed": part.passed, "progress": part.progress}


def key_of(value: Any) -> bytes:
    """The same for the same values, whatever their container, type or last digits."""
    array = as_array(value)
    if isinstance(value, dict):
        parts = [key_of(item) for pair in value.items() for item in pair]
    elif array is not None and array.dtype.kind in "biuf":
        with np.errstate(all="ignore"):
            parts = [repr(array.shape).encode(), (array.astype("<f4") + 0).tobytes()]
    elif array is not None and array.dtype.kind == "U" and not isinstance(value, tuple):
        parts = [repr(array.tolist()).encode()]
    elif sparse.issparse(value):  # too large to be made dense
        X = value.tocsr().sorted_indices()
        parts = [key_of(part) for part in (X.shape, X.indptr, X.indices, X.data)]
    elif isinstance(value, list | tuple):
        parts = [key_of(item) for item in value]
    else:
        parts = [repr(sorted(value) if isinstance(value, set | frozenset) else value).encode()]
    return hashlib.sha256(b"".join(parts)).digest()[:12]


@dataclass(eq=False)
class Lookup:
    """Stands in for a function that would give an answer away."""

    real: Callable[..., Any] | None = None  # there only while the handout is being made
    defaults: dict[int, Any] = field(default_factory=dict)  # by position
    results: dict[bytes, Any] = field(default_factory=dict)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        key = key_of(self.defaults | dict(enumerate(args)) | kwargs)
        if key not in self.results:
            if self.real is None:
                raise NotRecorded
            self.results[key] = self.real(*copied(args), **copied(kwargs))
        return copied(self.results[key])

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"real": None}


@dataclass(eq=False)
class Excerpt:
    """A harmless function of a lesson, such as the wording of a message, without its module."""

    source: str
    names: dict[str, Any] = field(default_factory=dict)  # all that it refers to
    defaults: tuple = ()
    keyword_defaults: dict[str, Any] = field(default_factory=dict)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        names = self.names | {"__builtins__": builtins}
        function = FunctionType(_code_of(self.source), names, None, self.defaults)
        function.__kwdefaults__ = self.keyword_defaults
        return function(*args, **kwargs)


@functools.cache
def _code_of(source: str) -> CodeType:
    name = getattr(ast.parse(source).body[0], "name", "<lambda>")
    constants = compile(source, "<lesson>", "exec").co_consts
    return [c for c in constants if isinstance(c, CodeType) and c.co_name == name][-1]


def in_plain_words_if_need_be(describe: Callable[..., str], case: Case, found: Difference) -> str:
    try:
        return describe(case, found)
    except NotRecorded:
        return in_words(found)


@dataclass
class Results:
    expected: Any
    imitated: dict[WrongVersion, Outcome] = field(default_factory=dict)


@dataclass(eq=False)
class RecordedCheck(Check):
    results: dict[bytes, Results] = field(default_factory=dict)  # by the key of the input

    def take_inputs(
        self, drawn: dict[tuple, list[Trial]], probes: list[Trial], sample: list[Trial]
    ) -> None:
        """Another version of NumPy might draw others, so the inputs are part of the recording."""

        def own(trials: list[Trial]) -> list[Trial]:
            return [Trial(self, trial.case) for trial in trials]

        self._trials = {key: own(trials) for key, trials in drawn.items()}
        self.probes, self.sample = own(probes), own(sample)

    def expect(self, case: Case) -> Any:
        if (key := key_of(case)) not in self.results:
            raise NotRecorded
        return self.results[key].expected

    def imitate(self, wrong: WrongVersion, case: Case) -> Outcome:
        return self.results.get(key_of(case), Results(None)).imitated.get(wrong, UNKNOWN)

    def judge(self, *args: Any, **kwargs: Any) -> Verdict:
        try:
            return super().judge(*args, **kwargs)
        except NotRecorded:
            return Verdict(self.title, NOT_ATTEMPTED, ONLY_IN_GRADING)
