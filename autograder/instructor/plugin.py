"""What nbgrader_config.py plugs into nbgrader. Each class is a thin door to `grade`'s own code."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.exporters import NotebookExporter
from nbgrader.api import Gradebook
from nbgrader.apps.api import NbGraderAPI
from nbgrader.converters.base import NbGraderException
from nbgrader.plugins import ExportPlugin
from nbgrader.preprocessors import NbGraderPreprocessor

from .. import files
from ..corpus import CorpusError
from .commands import grade
from .commands.publishing import publish
from .course import Course
from .errors import CourseError
from .ledger import folders, gradebook_rows, opening
from .ledger.attempts import students
from .ledger.events import Exported, HandedIn
from .ledger.opening import OpenCourse
from .ledger.outcomes import Result, Status
from .ledger.results import without_voided
from .reports import nbgrader_table


class RegisterCells(NbGraderPreprocessor):
    """The last step of `generate_assignment`, which has by now copied files to release/.

    It gives the very notebook that `build` and `handout` give.
    """

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        converter, part = self.parent.parent, resources["nbgrader"]["assignment"]  # type: ignore[attr-defined]
        with _opened(converter) as opened:
            course, master = opened.course, opened.master(part)
            folder = course.folder("release", part)
            for name in master.materials.kept_back:
                (folder / name).unlink(missing_ok=True)
            for name, content in master.materials.contents().items():
                files.write(folder / name, content)
            opened.note_edition(part, "generate_assignment", is_given_out=True)
            if not converter.no_database:
                with course.gradebook() as book:
                    gradebook_rows.register(book, without_voided(master, opened.ledger))
            release = course.releases(part)[resources["nbgrader"]["notebook"]]
        return nbformat.reads(release, as_version=4), resources


class SubmissionReader(NotebookExporter):
    """Does all the work of Autograde as soon as it is made, and leaves nbgrader none."""

    def __init__(self, parent: Any, **kwargs: Any) -> None:
        super().__init__(parent=parent, **kwargs)
        is_button = isinstance(parent.parent, NbGraderAPI)
        if is_button:  # Formgrader shows the whole log, in which our few lines would be lost
            parent.log.handlers[-1].setLevel(logging.WARNING)
        results = _take_over(parent, is_grading=True)
        failures = [
            f"{r.student} is {r.status}: {r.why_withheld}"
            for r in results
            if r.score is None or r.queries
        ]
        for result in (
            result for result in results if result.score is not None and not result.queries
        ):
            for note in result.doubts + result.repairs:
                parent.log.warning("%s: %s", result.student, note)
        for failure in failures:
            parent.log.error("%s", failure)
        if failures and is_button:  # or Formgrader would report success
            raise SystemExit(failures[0])


class FeedbackPage(NotebookExporter):
    """Does all the work of Generate Feedback as soon as it is made, and leaves nbgrader none."""

    def __init__(self, parent: Any, **kwargs: Any) -> None:
        super().__init__(parent=parent, **kwargs)
        results = _take_over(parent, is_grading=False)
        if stale := [result.student for result in results if result.status == Status.NOT_GRADED]:
            message = f"The feedback of {', '.join(stale)} has no score. Autograde them first."
            parent.log.error("%s", message)
            raise NbGraderException(message)


class GradesExport(ExportPlugin):
    """`nbgrader export`, with no number for a grade that is withheld."""

    def export(self, gradebook: Gradebook) -> None:
        wanted = [str(name) for name in self.assignment]
        try:
            with _opened(self.parent) as opened:
                known = {a.name for a in gradebook.assignments} | {*opened.ledger.parts(HandedIn)}
                gradebook.db.rollback()  # ends its reading, since the results are written to it
                parts = [part for part in opened.course.assignments() if part in known]
                parts = [part for part in parts if not wanted or part in wanted]
                for part, error in opened.broken_masters(parts).items():
                    self.log.error("%s is left out. %s", part, error)
                    parts.remove(part)
                reports = [publish(opened, part) for part in parts]
                people = [
                    (student.id, student.last_name, student.first_name, student.email)
                    for student in gradebook.students
                    if not self.student or student.id in map(str, self.student)
                ]
                rows = []
                for report in reports:
                    for line in report.moves + report.other_moves:
                        self.log.warning("%s", line)
                    rows += nbgrader_table.rows(report.found, people)
                    for student, *_ in people:
                        result = report.found.by_student.get(student)
                        _note_export(opened, report.master.assignment, result)
                path = nbgrader_table.write(Path(self.to or "grades.csv"), rows)
        except NbGraderException:
            raise SystemExit(1) from None
        self.log.info("Exported grades to %s. The last column says which are not final.", path)


def _note_export(opened: OpenCourse, part: str, result: Result | None) -> None:
    score = result.grade_without_unmarked if result else None
    if result and score is not None:
        about: dict = {"part": part, "student": result.student, "source": "nbgrader export"}
        opened.ledger.add(Exported(text=f"{score:g}", score=score, **about))


def _take_over(converter: Any, is_grading: bool) -> list[Result]:
    """Publish the parts that the converter was asked for. Returns its students' results."""
    asked, results = converter.coursedir, []
    excluded = asked.student_id_exclude.split(",")
    with _opened(converter) as opened:
        for part in opened.course.assignments():
            if not fnmatchcase(part, asked.assignment_id):
                continue
            folders.look_at_submitted(opened.course, opened.ledger, part)
            chosen = [s for s in students(opened.ledger, part) if fnmatchcase(s, asked.student_id)]
            chosen = [student for student in chosen if student not in excluded]
            if not chosen:
                continue
            if is_grading:
                opened.checked_extensions()
                grade.judge(opened, part, chosen, jobs=1)
            report = publish(opened, part)
            for line in report.moves + report.other_moves:
                converter.log.warning("%s", line)
            results += [report.found.by_student[student] for student in chosen]
    converter.assignments = {}
    return results


@contextmanager
def _opened(app: Any) -> Iterator[OpenCourse]:
    """The course of one of nbgrader's commands, with our errors reported in its way."""
    try:
        with opening.opened(Course(app.config, app.coursedir, app.log.warning)) as opened:
            yield opened
    except (CourseError, CorpusError) as error:
        app.log.error("%s", error)
        raise NbGraderException(str(error)) from error
