"""A master notebook, set against its release: what is given to students, and what is asked."""

import functools
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..checks.outline import (
    ANSWER,
    OWN_PROBLEM,
    PROBLEM,
    PROSE,
    SETUP,
    TEST,
    WRITTEN,
    Cell,
    ExerciseCells,
    outline,
)
from ..lessons.tables import with_table_shown
from .errors import CourseError
from .materials import Materials
from .stored import digest

DEFINITION = re.compile(r"^(?:(?:def|class) +(\w+)|(\w+) *=(?!=))", re.MULTILINE)
MARKER = re.compile(r"^.*(BEGIN|END) (SOLUTION|HIDDEN TESTS|MARK SCHEME).*\n?", re.MULTILINE)


@dataclass(frozen=True)
class Edition:
    """What one version of a part's student notebook held.

    `dataclasses.asdict` gives data for JSON, and `Edition(**data)` reads that back.
    """

    prose: list[str]  # its lines of text, sorted
    code: list[str]  # the source of each code cell: demonstrations, stubs, set-up and tests
    names: list[str] | None  # grade_ids of its answer, test and set-up cells; None if not known
    has_own_problems: bool  # it has id cells
    locked: dict[str, str] = field(default_factory=dict)  # its set-up and tests, by grade_id

    @classmethod
    def of(cls, release: str | bytes) -> "Edition":
        """Read the JSON of a release. Raises ValueError if it is not a notebook."""
        try:
            raw_cells = json.loads(release)["cells"]
            if not isinstance(raw_cells, list):
                raise TypeError("its cells are not a list")
            cells = [Cell.of(raw) for raw in raw_cells]
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise ValueError(f"This is not a notebook: {error!r}") from error
        return cls(
            prose=sorted(prose_lines(cells)),
            code=[cell.source for cell in cells if cell.kind == "code"],
            names=[cell.name for cell in cells if cell.role in (ANSWER, WRITTEN, TEST, SETUP)],
            has_own_problems=any(OWN_PROBLEM in cell.tags for cell in cells),
            locked={cell.name: cell.source for cell in cells if cell.role in (TEST, SETUP)},
        )

    def lacks(self, name: str) -> bool:
        """Whether it is known to have had no cell with this grade_id."""
        return self.names is not None and name not in self.names


@dataclass
class Master:
    assignment: str
    notebook: str
    title: str
    cells: list[Cell]
    exercises: list[ExerciseCells]
    materials: Materials
    prose: set[str]  # every line of text that this part has ever been released with
    former_code: set[str] = field(default_factory=set)  # every code cell of its editions
    has_own_problems: bool = False  # its release has id cells
    editions: list[Edition] = field(default_factory=list)
    went_out_with_one_table: bool = False  # some students got an edition without own problems

    @classmethod
    def of(cls, path: Path, source: Any, release: str, ignored: Sequence[str] = ()) -> "Master":
        released = {cell.id: cell for cell in map(Cell.of, json.loads(release)["cells"])}
        cells: list[Cell] = []
        for raw in source["cells"]:
            if not (cell := Cell.of(raw)).id or cell.id not in released:
                raise CourseError(f"The cells of {path.name} need ids: save it in JupyterLab.")
            if raw["metadata"].get("nbgrader", {}).get("task"):
                raise CourseError(f"Make the task cell {cell.name} a manually graded answer.")
            if cell.role == TEST and not any(c.role in (ANSWER, WRITTEN) for c in cells):
                raise CourseError(f"The test cell {cell.name} comes before any answer cell.")
            text = with_table_shown(released[cell.id].source)
            cells.append(replace(cell, released=text))
        (title, exercises), name = outline(cells), path.parent.name
        materials = Materials.beside(path, cells, ignored)
        prose = prose_lines(released.values())
        master = cls(name, path.stem, title or name, cells, exercises, materials, prose)
        master.has_own_problems = any(OWN_PROBLEM in cell.tags for cell in released.values())
        return master

    def knowing(self, editions: Sequence[Edition], given_out: Sequence[Edition]) -> "Master":
        """Return this master, able to tell what earlier editions gave from what a student wrote.

        `editions` are all that the course has ever built, and `given_out` those that are known to
        have been handed out or graded.
        """
        known = list(self.editions)
        for edition in (*editions, *given_out):
            if edition not in known:
                known.append(edition)
        with_one_table = any(not edition.has_own_problems for edition in given_out)
        return replace(
            self,
            prose=self.prose.union(*(edition.prose for edition in known)),
            former_code=self.former_code.union(*(edition.code for edition in known)),
            editions=known,
            went_out_with_one_table=self.went_out_with_one_table or with_one_table,
        )

    def having(self, *roles: str) -> list[Cell]:
        return [cell for cell in self.cells if cell.role in roles]

    @property
    def graded(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.points is not None]

    @functools.cached_property
    def tests_digest(self) -> str:
        read = [c.source for c in self.cells if c.role in (SETUP, TEST) or PROBLEM in c.tags]
        return digest(read + self.materials.digests, [(c.name, c.points) for c in self.graded])

    @property
    def max_score(self) -> float:
        return sum(exercise.points for exercise in self.exercises)


@functools.cache
def defines(answer: Cell) -> set[str]:
    """The names that an answer is asked to define."""
    asked = defined_names(answer.released) - defined_names(given(answer))
    return asked or defined_names(answer.source) - defined_names(given(answer))


def given(answer: Cell) -> str:
    """The finished statements of an answer's stub, such as an import or a helper."""
    statements = re.split(r"(?m)^(?=[^\s)])", answer.released)
    return "".join(text for text in statements if "raise NotImplementedError" not in text)


@functools.cache
def wordings(cell: Cell) -> set[str]:
    """What the cell says as it is given out, in any edition, white space aside."""
    others = [] if cell.role in (ANSWER, WRITTEN) else [cell.source, without_markers(cell.source)]
    return {squeezed(text) for text in (cell.released, *others)}


def prose_lines(cells: Iterable[Cell]) -> set[str]:
    texts = (cell.source for cell in cells if cell.role == PROSE)
    return {line.strip() for text in texts for line in text.splitlines()} | {""}


def defined_names(source: str) -> set[str]:
    """Names defined at the left margin. A pattern, since the code need not parse."""
    return {function or variable for function, variable in DEFINITION.findall(source)}


def squeezed(source: str) -> str:
    return "".join(source.split())


def without_markers(source: str) -> str:
    return MARKER.sub("", source).rstrip("\n")
