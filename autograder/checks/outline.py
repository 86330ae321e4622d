"""A notebook as plain data: which cell plays which role, and the exercises that they form."""

import re
from dataclasses import dataclass, field
from typing import Any

PROSE, DEMO, SETUP, ANSWER, WRITTEN, TEST = "prose", "demo", "setup", "answer", "written", "test"
WRITTEN_STUB = "YOUR ANSWER HERE"
STATED_POINTS = r" *\([\d.]+ points?\)"


@dataclass(frozen=True)
class Cell:
    id: str
    role: str
    kind: str  # "code" or "markdown"
    source: str
    released: str  # the source as students get it
    name: str = ""  # nbgrader's grade_id
    points: float | None = None
    tags: tuple[str, ...] = ()

    @classmethod
    def of(cls, cell: dict[str, Any]) -> "Cell":
        marks, is_code = cell["metadata"].get("nbgrader", {}), cell["cell_type"] == "code"
        if marks.get("solution"):
            role = ANSWER if is_code else WRITTEN
        elif marks.get("grade"):
            role = TEST
        else:
            role = PROSE if not is_code else SETUP if marks.get("locked") else DEMO
        points = float(marks["points"]) if marks.get("grade") else None
        kind, source = "code" if is_code else "markdown", "".join(cell["source"])
        name, tags = marks.get("grade_id", ""), tuple(cell["metadata"].get("tags", ()))
        return cls(cell.get("id", ""), role, kind, source, source, name, points, tags)

    @property
    def headings(self) -> list[tuple[int, str]]:
        """The level and the text of each."""
        prose = re.sub(r"(?s)```.*?```", "", self.source) if self.role == PROSE else ""
        found = re.findall(r"(?m)^(#{1,3}) +(?:\d+\. )?(.*)", prose)
        return [(len(hashes), text.strip()) for hashes, text in found]


@dataclass
class ExerciseCells:
    title: str
    section: str
    prompt: Cell | None
    answer: Cell
    tests: list[Cell] = field(default_factory=list)

    @property
    def task(self) -> str:
        """The prompt from its last heading on, without the heading."""
        return re.split(r"(?m)^#{1,3} .*", self.prompt.released)[-1].strip() if self.prompt else ""

    @property
    def graded(self) -> list[Cell]:
        return [cell for cell in (self.answer, *self.tests) if cell.points is not None]

    @property
    def points(self) -> float:
        return sum(cell.points or 0 for cell in self.graded)


def outline(cells: list[Cell]) -> tuple[str, list[ExerciseCells]]:
    """The title, and the exercises: each an answer, the heading before it and the tests after."""
    headings = {1: "", 2: "", 3: ""}
    exercises: list[ExerciseCells] = []
    prompt = None
    for cell in cells:
        if cell.role == PROSE:
            prompt = cell
            for level, text in cell.headings:
                headings |= {3: "", level: text}
        elif cell.role in (ANSWER, WRITTEN):
            title = re.sub(STATED_POINTS, "", headings[3]) or cell.name
            exercises.append(ExerciseCells(title, headings[2], prompt, cell))
            headings[3], prompt = "", None
        elif cell.role == TEST and exercises:
            exercises[-1].tests.append(cell)
    return headings[1], exercises
