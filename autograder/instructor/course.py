"""A course folder, as nbgrader_config.py describes it."""

import contextlib
import copy
import functools
import hashlib
import json
import secrets
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import nbformat
from jupyter_core.paths import jupyter_config_path
from nbconvert.exporters import NotebookExporter, ResourcesDict
from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from nbgrader.dbutil import ALEMBIC_DIR
from nbgrader.preprocessors import ClearSolutions, ComputeChecksums
from sqlalchemy import NullPool, create_engine, inspect, make_url, text
from sqlalchemy.exc import DatabaseError
from traitlets.config import Config, PyFileConfigLoader

from .. import files
from ..corpus import sources
from . import cache, stored
from .errors import CourseError
from .finishing import add_given_cells, finish
from .grading.grader import Grader
from .isolation.sandbox import Sandbox
from .limits import Limits
from .master import Edition, Master

CONFIG = "nbgrader_config.py"


def _to_stderr(warning: str) -> None:
    print(f"Warning: {warning}", file=sys.stderr, flush=True)


def _stamp_if_new(url: str) -> None:
    """Note the schema's version, which nbgrader would start a second Python to find out."""
    with create_engine(url, poolclass=NullPool).begin() as connection:
        if not inspect(connection).get_table_names():
            from alembic.migration import MigrationContext
            from alembic.script import ScriptDirectory

            MigrationContext.configure(connection).stamp(ScriptDirectory(ALEMBIC_DIR), "head")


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
        # Taken now, since merely looking at a section of the config creates it.
        self.settings = ascii({name: section for name, section in config.items() if section})
        self.warnings: list[str] = []
        self.folders = folders or CourseDirectory(config=config)
        self.root = Path(self.folders.root)
        self.limits = Limits.configured(config.Limits)

    @classmethod
    def at(cls, root: Path) -> "Course":
        if not (root / CONFIG).is_file():
            raise CourseError(
                f"{root.absolute()} is not a course: it has no {CONFIG}. "
                "Change to a course folder, or make one with `bayes-course init DIR`."
            )
        config = Config()
        for folder in [*reversed(jupyter_config_path()), str(root)]:
            if Path(folder, CONFIG).is_file():
                config.merge(PyFileConfigLoader(CONFIG, path=folder).load_config())
        return cls(config)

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

    def kept(self, kind: str, assignment: str) -> Path:
        """What the course remembers of a part: `handed-out`, `prose`, `marks` or `cache`."""
        return self.root / ".course" / kind / assignment

    @property
    def exchange(self) -> Path:
        return Path(self.config.Exchange.get("root", "/usr/local/share/nbgrader/exchange"))

    def record_path(self, assignment: str, student: str) -> Path:
        return self.results(assignment) / "records" / f"{student}.json"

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
        path, source = self.master_path(assignment), self.read_source(assignment)
        master = Master.of(path, source, self.release(assignment), self.folders.ignore)
        remembered = stored.load(
            self._prose_path(assignment), 2, lambda d: set(d["lines"]), "delete it"
        )
        built = self._editions_in(self.folder("release", assignment))
        built.append(Edition(sorted(remembered or ()), [], None, False))
        return master.knowing(built, self._editions_in(self.kept("handed-out", assignment)))

    def remember_prose(self, assignment: str) -> None:
        """So that intake knows the text that students were given, however the master changes."""
        lines = sorted(self.master(assignment).prose)
        stored.save(self._prose_path(assignment), 2, {"lines": lines})

    def _prose_path(self, assignment: str) -> Path:
        return self.kept("prose", assignment) / "lines.json"

    def _editions_in(self, folder: Path) -> list[Edition]:
        editions = []
        for path in sorted(folder.glob("*.ipynb")):
            with contextlib.suppress(ValueError):  # `build` makes it anew
                editions.append(Edition.of(path.read_bytes()))
        return editions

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

    def grader(self, assignment: str, for_students: bool = True, expecting: int = 0) -> Grader:
        """`expecting` is the number of students, if it is known."""
        grader = Grader(self.master(assignment), self.sandbox(for_students), self.seed())
        if expecting:
            grader.expect(expecting)
        grader.others = self.other_masters(assignment)  # read while their processes get ready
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

    def gradebook(self) -> Gradebook:
        url, path = self.folders.db_url, self.root / "gradebook.db"
        if url == f"sqlite:///{path}" and (used := make_url(url).database) != str(path):
            raise CourseError(
                f"nbgrader reads this course's path as a URL, and would keep its marks in {used}. "
                f"Move that file, if it exists, to {path}. Then rename the folder without ? and %, "
                f"or take the `db_url` lines from the {CONFIG} that `bayes-course update` provides."
            )
        try:
            _stamp_if_new(url)
            book = Gradebook(url, self.folders.course_id)
            is_sqlite = url.startswith("sqlite")
            state = book.db.execute(text("PRAGMA quick_check")).scalar() if is_sqlite else "ok"
        except DatabaseError as error:
            if "locked" in str(error.orig):
                raise CourseError("Another program has locked the gradebook. Try again.") from error
            state = str(error.orig)
        if state != "ok":
            raise CourseError(
                f"gradebook.db is damaged ({state}). Restore it from a backup. Or move it away and "
                "grade again: the marks then come back from the copy in .course/marks."
            )
        return book

    def seed(self) -> int:
        """The seed of the hidden tests: made once, then the same for everyone."""
        path = self.root / ".course-secret"
        if not path.exists():
            if any(self.root.glob("results/*/records")) or any(self.root.glob(".course/marks/*/")):
                self.warn(
                    ".course-secret was missing, so a new one was made. The hidden inputs are now "
                    "others, and all work is graded again. To undo that, restore the old file."
                )
            with files.replacing(path) as scratch:
                scratch.touch(mode=0o600)
                scratch.write_text(secrets.token_hex(32) + "\n")
        return int.from_bytes(hashlib.sha256(path.read_bytes().strip()).digest()[:16])
