"""Known mistakes. A lesson has a runnable wrong version of each, to compare answers with."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

Case = dict[str, Any]  # the arguments of one trial, by name and in order
Formula = Callable[..., Any]
Answer = TypeVar("Answer", bound=Callable[..., Any])


@dataclass(frozen=True)
class Mistake:
    name: str
    section: str  # the heading of the lesson section to teach again; "" for the exercise's own
    explanation: str
    # Some mistakes fail in too many ways to imitate. They show by passing on friendlier input.
    works_if: Callable[[Case], Case] | None = None


@dataclass(frozen=True)
class WrongVersion:
    mistake: Mistake
    answer: Formula
    works_if: Callable[[Case], Case] | None = None  # by default, the mistake's


class Catalogue(dict[str, list[WrongVersion]]):
    """The wrong versions of one part, by exercise."""

    def add(
        self, exercise: str, mistake: Mistake, works_if: Callable[[Case], Case] | None = None
    ) -> Callable[[Answer], Answer]:
        def register(answer: Answer) -> Answer:
            version = WrongVersion(mistake, answer, works_if or mistake.works_if)
            self.setdefault(exercise, []).append(version)
            return answer

        return register

    def add_all(self, exercise: str, versions: Iterable[tuple[Mistake, Formula]]) -> None:
        for mistake, answer in versions:
            self.add(exercise, mistake)(answer)

    def add_each(self, exercise: str, *versions: tuple[Mistake, Formula]) -> None:
        self.add_all(exercise, versions)
