"""What is known of one submission: the student's own work, and the verdicts on it."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ..checks.verdicts import Verdict
from . import stored

FORMAT = 1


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


@dataclass
class Record:
    work: Work
    verdicts: dict[str, Verdict] = field(default_factory=dict)  # by test cell
    failure: str = ""  # why grading could not finish
    fingerprint: str = ""  # of all that the verdicts depend on
    tests: str = ""  # a digest of the master's graded cells
    corpus: str = ""
    unprotected: str = ""  # why there was no sandbox
    recheck: list[str] = field(default_factory=list)  # cells marked by hand, then answered anew

    @property
    def flag(self) -> str:
        return self.work.flag or self.failure

    def save(self, path: Path) -> None:
        stored.save(path, FORMAT, asdict(self))

    @classmethod
    def load(cls, path: Path) -> "Record | None":
        def build(data: dict[str, Any]) -> Record:
            verdicts = {name: Verdict(**verdict) for name, verdict in data["verdicts"].items()}
            return cls(**{**data, "work": Work.from_dict(data["work"]), "verdicts": verdicts})

        return stored.load(path, FORMAT, build, "delete it and grade again")
