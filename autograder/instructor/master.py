"""A master notebook as plain data: which cell plays which role, and the exercises they form."""

import functools
import json
import re
from dataclasses import dataclass, field
from typing import Any

from .errors import CourseError
from .stored import digest

PROSE, DEMO, SETUP, ANSWER, WRITTEN, TEST = "prose", "demo", "setup", "answer", "written", "test"
DEFINITION = re.compile(r"^(?:(?:def|class) +(\w+)|(\w+) *=(?!=))", re.MULTILINE)

MARKER = re.compile(r"^.*(BEGIN|END) (SOLUTION|HIDDEN TESTS|MARK SCHEME).*\n?", re.MULTILINE)


@dataclass(frozen=True)
class Cell:
    id: str
    role: str
    kind: str  # "code" or "markdown"
    source: str
    released: str  # the source as students get it
    name: str = ""  # nbgrader's grade_id
    points: float | None = None

    @functools.cached_property
    def defines(self) -> set[str]:
        """The names that an answer is asked to define."""
        asked = defined_names(self.released) - defined_names(self.given)
        return asked or defined_names(self.source) - defined_names(self.given)

    @functools.cached_property
    def given(self) -> str:
        """The finished statements of an answer's stub, such as an import or a helper."""
        statements = re.split(r"(?m)^(?=[^\s)])", self.released)
        return "".join(text for text in statements if "raise NotImplementedError" not in text)

    @functools.cached_property
    def wordings(self) -> set[str]:
        """What the cell says as it is given out, in any edition, white space aside."""
        if self.role in (ANSWER, WRITTEN):
            return {squeezed(self.released)}
        return {
            squeezed(text) for text in (self.released, self.source, without_markers(self.source))
        }


@dataclass
class Exercise:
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


@dataclass
class Master:
    assignment: str
    notebook: str
    title: str
    cells: list[Cell]
    exercises: list[Exercise]

    @classmethod
    def of(cls, assignment: str, notebook: str, source: Any, release: str) -> "Master":
        released = {
            c["id"]: "".join(c["source"]) for c in json.loads(release)["cells"] if "id" in c
        }
        if any(cell.get("id") not in released for cell in source.cells):
            raise CourseError(f"The cells of {notebook}.ipynb need ids: save it in JupyterLab.")
        cells = [_cell(cell, released[cell.id]) for cell in source.cells]
        title, exercises = _outline(cells)
        return cls(assignment, notebook, title or assignment, cells, exercises)

    def having(self, *roles: str) -> list[Cell]:
        return [cell for cell in self.cells if cell.role in roles]

    @property
    def graded(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.points is not None]

    @property
    def tests_digest(self) -> str:
        cells = self.having(SETUP, TEST)
        return digest([c.source for c in cells], [(c.name, c.points) for c in self.graded])

    @property
    def max_score(self) -> float:
        return sum(exercise.points for exercise in self.exercises)


def defined_names(source: str) -> set[str]:
    """Names defined at the left margin. A pattern, since the code need not parse."""
    return {function or variable for function, variable in DEFINITION.findall(source)}


def squeezed(source: str) -> str:
    return "".join(source.split())


def without_markers(source: str) -> str:
    return MARKER.sub("", source).rstrip("\n")


def _cell(cell: Any, released: str) -> Cell:
    marks = cell.metadata.get("nbgrader", {})
    is_code = cell.cell_type == "code"
    if marks.get("task"):
        raise CourseError(f"Make the task cell {marks['grade_id']} a manually graded answer.")
    if marks.get("solution"):
        role = ANSWER if is_code else WRITTEN
    elif marks.get("grade"):
        role = TEST
    else:
        role = PROSE if not is_code else SETUP if marks.get("locked") else DEMO
    points = float(marks["points"]) if marks.get("grade") else None
    kind = "code" if is_code else "markdown"
    return Cell(cell.id, role, kind, cell.source, released, marks.get("grade_id", ""), points)


def _outline(cells: list[Cell]) -> tuple[str, list[Exercise]]:
    """An exercise is an answer, the heading before it, and the tests after it."""
    headings = {1: "", 2: "", 3: ""}
    exercises: list[Exercise] = []
    prompt = None
    for cell in cells:
        if cell.role == PROSE:
            prompt = cell
            for hashes, text in re.findall(r"^(#{1,3}) +(?:\d+\. )?(.*)", cell.source, re.M):
                headings |= {3: "", len(hashes): text.strip()}
        elif cell.role in (ANSWER, WRITTEN):
            title = re.sub(r" *\([\d.]+ points?\)", "", headings[3]) or cell.name
            exercises.append(Exercise(title, headings[2], prompt, cell))
            headings[3], prompt = "", None
        elif cell.role == TEST:
            if not exercises:
                raise CourseError(f"The test cell {cell.name} comes before any answer cell.")
            exercises[-1].tests.append(cell)
    return headings[1], exercises
