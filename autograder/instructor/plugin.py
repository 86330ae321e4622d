"""What nbgrader_config.py plugs into nbgrader. Each class is a thin door to `grade`'s own code."""

import functools
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.exporters import Exporter, NotebookExporter
from nbgrader.converters.base import NbGraderException
from nbgrader.preprocessors import NbGraderPreprocessor

from .. import files
from ..corpus import CorpusError
from .course import Course, Finish
from .errors import CourseError
from .grading.grader import Grader
from .grading.records import Record
from .intake.work import Work
from .isolation.sandbox import WARNING
from .marks import gradebook
from .marks.results import student_result
from .reports import feedback, marking_view


class RegisterCells(Finish):
    """The last step of `generate_assignment`, which has by now copied files to release/."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        converter = self.parent.parent  # type: ignore[attr-defined]
        course = Course(self.config, converter.coursedir)
        master = course.master(resources["nbgrader"]["assignment"])
        folder = course.folder("release", master.assignment)
        for name in master.materials.kept_back:
            (folder / name).unlink(missing_ok=True)
        for name, content in master.materials.contents().items():
            files.write(folder / name, content)
        if not converter.no_database:
            with course.gradebook() as book:
                gradebook.register(book, master)
        return super().preprocess(nb, resources)


class SubmissionReader(NotebookExporter):
    """Has Autograde visit every student's folder, and leaves the reading to intake."""

    def __init__(self, parent: Any, **kwargs: Any) -> None:
        super().__init__(parent=parent, **kwargs)
        self.graders: dict[str, Grader] = {}
        wanted = parent.coursedir
        with _reported(self):
            self.course = course = Course(self.config, wanted)
            for assignment in filter(
                lambda a: fnmatchcase(a, wanted.assignment_id), course.assignments()
            ):
                self.graders[assignment] = grader = course.grader(assignment)
                with course.gradebook() as book:
                    gradebook.register(book, grader.master)
                if grader.sandbox.unavailable:
                    parent.log.warning(WARNING.format(grader.sandbox.unavailable))
                for student in course.students(assignment):
                    if fnmatchcase(student, wanted.student_id):
                        folder = course.folder("submitted", assignment, student)
                        parent.assignments[str(folder)] = [
                            str(folder / f"{grader.master.notebook}.ipynb")
                        ]

    def from_filename(self, filename: str, resources: Any = None, **kwargs: Any) -> Any:
        about = resources["nbgrader"]
        if Path(filename).parent == self.course.folder(
            "submitted", about["assignment"], about["student"]
        ):
            return self.from_notebook_node(nbformat.v4.new_notebook(), resources)
        return super().from_filename(filename, resources)


class RebuildAgainstMaster(NbGraderPreprocessor):
    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        course, grader, student = _context(self, resources)
        work = grader.read(course.folder("submitted", grader.master.assignment, student))
        for note in work.doubts + work.repairs:
            self.log.warning("%s: %s", student, note)
        return nbformat.from_dict(marking_view.notebook(grader.master, Record(work))), resources


class GradeInIsolation(NbGraderPreprocessor):
    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        course, grader, student = _context(self, resources)
        previous = Record.load(course.record_path(grader.master.assignment, student))
        record = grader.grade(Work.from_dict(nb.metadata.bayes_course), previous)
        with course.gradebook() as book:
            gradebook.enter(course, book, grader.master, student, record)
        if record.flag:
            self.log.error("%s is flagged, not graded: %s", student, record.flag)
        return nbformat.from_dict(marking_view.notebook(grader.master, record)), resources


class FeedbackPage(Exporter):
    def _file_extension_default(self) -> str:
        return ".html"

    @functools.cached_property
    def course(self) -> Course:
        return Course(self.config, self.parent.coursedir)  # type: ignore[union-attr]

    def from_filename(self, filename: str, resources: Any = None, **kwargs: Any) -> Any:
        assignment, student = resources["nbgrader"]["assignment"], resources["nbgrader"]["student"]
        master = self.course.master(assignment)
        record = Record.load(self.course.record_path(assignment, student))
        if record is None or record.tests != master.tests_digest:
            raise CourseError(
                f"Autograde {student} again first: the master or results/ has changed."
            )
        with self.course.gradebook() as book:
            page = feedback.page(
                master, record, student_result(self.course, book, master, student, record)
            )
        return page, resources | {"output_extension": ".html"}


def _context(preprocessor: Any, resources: Any) -> tuple[Course, Grader, str]:
    reader, about = preprocessor.parent, resources["nbgrader"]
    return reader.course, reader.graders[about["assignment"]], about["student"]


@contextmanager
def _reported(reader: Any) -> Iterator[None]:
    try:
        yield
    except (CourseError, CorpusError) as error:
        reader.parent.log.error(str(error))
        raise NbGraderException(str(error)) from error
