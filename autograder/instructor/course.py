"""A course folder, as nbgrader_config.py describes it."""

import contextlib
import copy
import functools
import hashlib
import secrets
from pathlib import Path
from typing import Any

import nbformat
from jupyter_core.paths import jupyter_config_path
from nbconvert.exporters import NotebookExporter
from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import ComputeChecksums
from traitlets.config import Config, PyFileConfigLoader

from .. import files
from ..corpus import sources
from .errors import CourseError
from .finishing import finish
from .grading.grader import Grader
from .isolation.sandbox import Sandbox
from .limits import Limits
from .master import Master

CONFIG = "nbgrader_config.py"


class Finish(ComputeChecksums):
    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        finish(nb)
        return super().preprocess(nb, resources)


class Course:
    def __init__(self, config: Config, folders: CourseDirectory | None = None) -> None:
        self.config = config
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

    def folder(self, step: str, assignment: str, student: str = ".") -> Path:
        """`step` is source, release, submitted, autograded or feedback."""
        name = getattr(self.folders, f"{step}_directory")
        return Path(self.folders.format_path(name, student, assignment))

    def results(self, assignment: str) -> Path:
        return self.root / "results" / assignment

    def handed_out(self, assignment: str) -> Path:
        """The folder with a copy of each release that went into a handout."""
        return self.root / ".course" / "handed-out" / assignment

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
            return nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
        except (ValueError, nbformat.ValidationError) as error:
            raise CourseError(f"{path} is not a readable notebook: {error}") from error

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
            return exporter.from_notebook_node(source)[0]
        except (RuntimeError, ValueError, nbformat.ValidationError) as error:
            raise CourseError(f"{self.master_path(assignment)}: {error}") from error

    @functools.cache  # noqa: B019 (a course lives as long as its command)
    def master(self, assignment: str) -> Master:
        path, source = self.master_path(assignment), self.read_source(assignment)
        return Master.of(path, source, self.release(assignment), self.folders.ignore)

    def other_masters(self, assignment: str) -> list[Master]:
        """A part that is still being written must not stop the grading of this one."""
        masters = []
        for other in self.assignments():
            with contextlib.suppress(CourseError):
                masters += [self.master(other)] if other != assignment else []
        return masters

    def grader(self, assignment: str, may_practise: bool = False) -> Grader:
        master, corpus = self.master(assignment), sources.choose(fall_back=may_practise)
        sandbox = Sandbox.best(self.root, corpus, self.limits)
        return Grader(master, sandbox, self.seed(), self.other_masters(assignment))

    def gradebook(self) -> Gradebook:
        return Gradebook(self.folders.db_url, self.folders.course_id)

    def seed(self) -> int:
        """The seed of the hidden tests: made once, then the same for everyone."""
        path = self.root / ".course-secret"
        if not path.exists():
            with files.replacing(path) as scratch:
                scratch.touch(mode=0o600)
                scratch.write_text(secrets.token_hex(32) + "\n")
        return int.from_bytes(hashlib.sha256(path.read_bytes().strip()).digest()[:16])
