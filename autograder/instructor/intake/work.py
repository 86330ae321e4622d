"""What a student wrote, apart from all that they were given."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class OwnCell:
    """A cell that the student wrote or changed."""

    kind: str  # "code" or "markdown"
    source: str
    answers: list[str] = field(default_factory=list)  # the grade_ids that it answers
    edits: str = ""  # the id of the demonstration or test cell that it is a changed copy of


@dataclass
class Work:
    file: str = ""
    cells: list[OwnCell] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # repairs that the instructor should look at
    flag: str = ""  # why it cannot be graded

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Work":
        return cls(**{**data, "cells": [OwnCell(**cell) for cell in data["cells"]]})

    def answer(self, name: str) -> str:
        return "\n\n".join(cell.source for cell in self.cells if name in cell.answers)

    def others(self) -> list[OwnCell]:
        return [cell for cell in self.cells if not cell.answers]
