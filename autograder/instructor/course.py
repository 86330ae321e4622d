"""A course folder, as nbgrader_config.py describes it."""

import contextlib
import copy
import functools
import hashlib
import json
import secrets
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.exporters import NotebookExporter, ResourcesDict
from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import ClearSolutions, ComputeChecksums
from sqlalchemy import make_url
from traitlets import TraitError
from traitlets.config import Config

from .. import files
from ..corpus import sources
from . import cache
from .database import open_gradebook
from .errors import CourseError
from .finishing import add_given_cells, finish
from .grading.grader import Grader
from .isolation.sandbox import Sandbox
from .master import Master
from .package import packaged_parts
from .settings import CONFIG, Settings, load_config


def _to_stderr(warning: str) -> None:
    print(f"Warning: {warning}", file=sys.stderr, flush=True)


class Finish(ComputeChecksums):
    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        add_given_cells(nb, resources["nbgrader"]["assignment"], self.config)
        finish(nb, self.config)
        return super().preprocess(nb, resources)


class Course:
    def __init__(
        self,
        config: Config,
        folders: CourseDirectory | None = None,
        say: Callable[[str], None] = _to_stderr,
    ) -> None:
        self.config, self._say = config, say
        self.warnings: list[str] = []
        try:
            self.folders = folders or CourseDirectory(config=config)
        except TraitError as error:
            raise CourseError(f"c.CourseDirectory in {CONFIG}: {error}") from error
        self.root = Path(self.folders.root)
        parts = self.assignments()
        # A date for one of the package's parts must not stop `update` from adding that part.
        self.settings = Settings.read(config, self.root, [*parts, *packaged_parts()])
        self.limits = self.settings.limits
        for part in self.settings.deadlines.due:
            if part not in parts:
                self.warn(f"c.Deadlines.due has a date for {part}, which is not in source/.")

    @classmethod
    def at(cls, root: Path) -> "Course":
        if not (root / CONFIG).is_file():
            raise CourseError(
                f"{root.absolute()} is not a course: it has no {CONFIG}. "
                "Change to a course folder, or make one with `bayes-course init DIR`."
            )
        return cls(load_config(root))

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)
            self._say(warning)

    @functools.cache  # noqa: B019 (a course lives as long as its command)
    def folder(self, step: str, assignment: str, student: str = ".") -> Path:
        """`step` is source, release, submitted, autograded or feedback."""
        name = getattr(self.folders, f"{step}_directory")
        return Path(self.folders.format_path(name, student, assignment))

    def results(self, assignment: str) -> Path:
        return self.root / "results" / assignment

    @property
    def exchange(self) -> Path:
        return Path(self.config.Exchange.get("root", "/usr/local/share/nbgrader/exchange"))

    @property
    def has_gradebook(self) -> bool:
        """False if opening it would make a new file."""
        path = self.root / "gradebook.db"
        return path.exists() or self.folders.db_url != f"sqlite:///{path}"

    def assignments(self) -> list[str]:
        found = (self.root / self.folders.source_directory).glob("[!.]*/*.ipynb")
        return sorted({path.parent.name for path in found})

    def students(self, assignment: str) -> list[str]:
        names = (f.name for f in (self.root / self.folders.submitted_directory).glob("[!.]*"))
        return sorted(n for n in names if self.folder("submitted", assignment, n).is_dir())

    def master_path(self, assignment: str) -> Path:
        if assignment not in self.assignments():
            known = ", ".join(self.assignments())
            raise CourseError(f"There is no assignment {assignment!r}. This course has: {known}.")
        first, *others = sorted(self.folder("source", assignment).glob("*.ipynb"))
        if others:
            names = ", ".join(path.name for path in (first, *others))
            raise CourseError(f"An assignment is one notebook, but {assignment} holds {names}.")
        return first

    def read_source(self, assignment: str) -> Any:
        path = self.master_path(assignment)
        try:
            source = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
        except (ValueError, nbformat.ValidationError) as error:
            raise CourseError(f"{path} is not a readable notebook: {error}") from error
        add_given_cells(source, assignment, self.config)
        return source

    @functools.cache  # noqa: B019
    def release(self, assignment: str) -> str:
        """The student's notebook, as `nbgrader generate_assignment` would write it."""
        config = copy.deepcopy(self.config)
        config.merge(Config({"Exporter": {"default_preprocessors": []}}))
        exporter = NotebookExporter(config=config, optimistic_validation=True)
        for preprocessor in self.config.GenerateAssignment.preprocessors:
            is_ours = str(preprocessor).endswith("RegisterCells")  # building needs no gradebook
            exporter.register_preprocessor(Finish if is_ours else preprocessor)
        source = self.read_source(assignment)
        try:
            return exporter.from_notebook_node(source, {"nbgrader": {"assignment": assignment}})[0]
        except (RuntimeError, ValueError, nbformat.ValidationError) as error:
            raise CourseError(f"{self.master_path(assignment)}: {error}") from error

    @functools.cache  # noqa: B019
    def master(self, assignment: str) -> Master:
        """As it is now. `OpenCourse.master` also knows the part's earlier editions."""
        path, source = self.master_path(assignment), self.read_source(assignment)
        return Master.of(path, source, self.release(assignment), self.folders.ignore)

    @functools.cache  # noqa: B019
    def other_masters(self, assignment: str) -> list[Master]:
        """Just enough to recognise them. One that is being written must not stop this one."""
        masters = []
        for other in (other for other in self.assignments() if other != assignment):
            with contextlib.suppress(CourseError, RuntimeError):
                source, clearing = self.read_source(other), ClearSolutions(config=self.config)
                draft, _ = clearing.preprocess(nbformat.from_dict(source), ResourcesDict())
                masters.append(Master.of(self.master_path(other), source, json.dumps(draft)))
        return masters

    def grader(self, master: Master, for_students: bool = True, expecting: int = 0) -> Grader:
        """`expecting` is the number of students, if it is known."""
        grader = Grader(master, self.sandbox(for_students), self.seed())
        if expecting:
            grader.expect(expecting)
        grader.others = self.other_masters(master.assignment)  # while their processes get ready
        return grader

    @functools.cache  # noqa: B019
    def grader_digest(self) -> str:
        """Of what a grader is given, beside the masters and the settings."""
        sandbox = self.sandbox(True)
        return cache.key(sandbox.corpus.fingerprint(), sandbox.unavailable, self.seed())

    @functools.cache  # noqa: B019
    def sandbox(self, for_students: bool) -> Sandbox:
        """The master's own solution needs none, and may fall back on the practice corpus."""
        corpus = sources.choose(fall_back=not for_students)
        sandbox = Sandbox.best(self.root, corpus, self.limits, (self.exchange,))
        if sandbox.unavailable and for_students:
            lack = f"There is no sandbox: {sandbox.unavailable.rstrip('.')}. {sandbox.remedy}"
            if self.limits.require_sandbox:
                raise CourseError(f"{lack} Nothing was graded, as c.Limits.require_sandbox asks.")
            self._say(
                f"{lack} Students' code is about to run with access to your files and the network. "
                f"To refuse that, set c.Limits.require_sandbox = True in {CONFIG}."
            )
        return sandbox

    @contextlib.contextmanager
    def gradebook(self) -> Iterator[Gradebook]:
        """Open nbgrader's gradebook for a `with` block. Its failures become CourseErrors."""
        deadlines, path = self.settings.deadlines, self.root / "gradebook.db"
        url = self.folders.db_url
        if url == f"sqlite:///{path}" and make_url(url).database != str(path):
            raise CourseError(
                "nbgrader reads this course's path as a URL, and would keep its marks in "
                f"{make_url(url).database}. Move that file, if it exists, to {path}. Then rename "
                "the folder without ? and %."
            )
        with open_gradebook(url, self.folders.course_id) as book:
            lacks_dates = deadlines.percent_per_day and not deadlines.due
            if lacks_dates and not any(part.duedate for part in book.assignments):
                self.warn("c.Deadlines.percent_per_day has no effect until c.Deadlines.due is set.")
            yield book

    def seed(self) -> int:
        """The seed of the hidden tests: made once, then the same for everyone."""
        path = self.root / ".course-secret"
        if not path.exists():
            if any(self.root.glob("results/*/grades.csv")):
                self.warn(
                    ".course-secret was missing, so a new one was made. The hidden inputs are now "
                    "others, and all work is graded again. To undo that, restore the old file."
                )
            with files.replacing(path) as scratch:
                scratch.touch(mode=0o600)
                scratch.write_text(secrets.token_hex(32) + "\n")
        return int.from_bytes(hashlib.sha256(path.read_bytes().strip()).digest()[:16])
