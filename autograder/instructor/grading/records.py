"""What is known of one submission: the student's own work, and the verdicts on it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...checks.outline import TEST, Cell
from ...checks.verdicts import RIGHT, Verdict
from .. import stored
from ..intake.work import Work

FORMAT = 2


@dataclass
class Record:
    work: Work
    verdicts: dict[str, Verdict] = field(default_factory=dict)  # by test cell
    failure: str = ""  # why grading could not finish
    fingerprint: str = ""  # of all that the verdicts depend on
    tests: str = ""  # a digest of the master's graded cells
    corpus: str = ""
    unprotected: str = ""  # why there was no sandbox
    recheck: list[str] = field(default_factory=list)  # in format 1: marked, then answered anew
    doubts: list[str] = field(default_factory=list)  # what in its grading a person should see

    @property
    def flag(self) -> str:
        return self.work.flag or self.failure

    def credit(self, cell: Cell) -> float | None:
        """A graded cell's automatic score, or None if a person must give it."""
        if self.flag:
            return None
        if cell.role == TEST:
            return cell.points if self.verdicts[cell.name].status == RIGHT else 0
        return None if self.work.answer(cell.name) else 0

    def save(self, path: Path) -> None:
        stored.save(path, FORMAT, vars(self))

    @classmethod
    def load(cls, path: Path) -> "Record | None":
        def build(data: dict[str, Any]) -> Record:
            verdicts = {name: Verdict(**verdict) for name, verdict in data["verdicts"].items()}
            return cls(**{**data, "work": Work.from_dict(data["work"]), "verdicts": verdicts})

        return stored.load(path, FORMAT, build, "delete it and grade again")
