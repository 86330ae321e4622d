"""A handout's by-hand check, which knows its problems but not how to work them out."""

from dataclasses import dataclass, field, replace

from ..checks import Check
from ..checks.recorded import ByInput, RecordedCheck, key_of
from .by_hand import ByHand, Problem


def key_of_problem(prompt: str) -> bytes:
    return key_of(vars(Problem(prompt)))


@dataclass(eq=False)
class RecordedByHand(RecordedCheck, ByHand):
    problems: dict[bytes, Check] = field(default_factory=dict)
    variants: dict[tuple[bytes, str], list[str]] = field(default_factory=dict)
    _shown: str = ""

    def variant(self, prompt: str, course: str, number: int) -> str:
        if (key := (key_of_problem(prompt), course)) not in self.variants:
            raise ValueError("This problem is not as it was handed out. Copy it from the handout.")
        return self.variants[key][number]

    def posed(self, prompt: str) -> Check:
        unknown = replace(self, exercise=replace(self.exercise, checks=[]), results=ByInput())
        return self.problems.get(key_of_problem(prompt), unknown)
