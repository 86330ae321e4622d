"""What a course may tell the engine about its subject. The engine itself knows none."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from .comparing import Comparison
from .mistakes import Case, Mistake


@dataclass(frozen=True)
class Subject:
    """Knowledge that holds for all exercises of a part. The defaults suit any subject."""

    # How results are compared. A check's `tolerance` goes before the one in here.
    comparison: Comparison = Comparison()
    # Mistakes with a `works_if`, which any of the exercises may show.
    mistakes: tuple[Mistake, ...] = ()
    # Names the mistake that one wrong result shows, given the input and the right result.
    recognise: Callable[[Case, Any, Any], Mistake | None] | None = None
    # The mistake, in a check with `rows`, of an answer that another starting value would mend.
    wrong_start: Mistake | None = None
    # A further sentence for some of the engine's own mistakes, by their names.
    remarks: dict[str, str] = field(default_factory=dict)
    # Groups of functions that students mix up, for the search for a line to try.
    similar_functions: tuple[tuple[str, ...], ...] = ()
    # What verdicts call the input of a check with `large`.
    large_input: str = "the large input"
    # Says which data is now behind such inputs, if that can change while Python runs.
    data_in_use: Callable[[], str] | None = None

    def explanation(self, mistake: Mistake) -> str:
        """Return what a student is told about a mistake."""
        return f"{mistake.explanation} {self.remarks.get(mistake.name, '')}".strip()
