"""Grading a class. Workers make the verdicts; this process alone writes."""

import json
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import filelock
import psutil
from nbgrader.api import Gradebook, MissingEntry
from rich.console import Console
from rich.progress import track

from ... import files
from ..course import Course
from ..errors import CourseError
from ..grading import workers
from ..grading.records import Record
from ..lms import downloads
from ..lms.receipts import Receipt
from ..marks import gradebook
from ..marks.results import STALE, StudentResult, student_result
from ..master import Master
from ..reports import feedback, marking_view
from ..reports.class_report import ClassReport
from ..shell import shortest


def grade(
    course: Course,
    assignment: str,
    download: Path | None = None,
    jobs: int | None = None,
    force: bool = False,
) -> ClassReport:
    master = course.master(assignment)
    with only_writer(course), course.gradebook() as book:
        if download:
            downloads.import_download(course, master, download)
        if not (students := course.students(assignment)):
            place = shortest(course.folder("submitted", assignment, "STUDENT"))
            raise CourseError(
                f"There is nothing to grade. Name a download, or put notebooks in {place}."
            )
        grader = course.grader(assignment)
        gradebook.prepare(course, book, master, students)

        def previous(student: str) -> Record | None:
            return None if force else Record.load(course.record_path(assignment, student))

        queue = ((s, course.folder("submitted", assignment, s), previous(s)) for s in students)
        report, console = ClassReport(course, master, []), Console(stderr=True)
        with closing(workers.grade_all(grader, queue, jobs or _cores())) as graded:
            for student, record in track(
                graded, "Grading", len(students), console=console, disable=not console.is_terminal
            ):
                known = previous(student)
                report.regraded += bool(record.verdicts) and not (
                    known and known.fingerprint == record.fingerprint
                )
                view = marking_view.notebook(master, record)
                files.write(marking_view.path(course, master, student), json.dumps(view))
                report.results.append(publish(course, book, master, student, record))
        report.results.sort(key=lambda result: result.student)
        report.write()
    return report


def publish(
    course: Course, book: Gradebook, master: Master, student: str, record: Record
) -> StudentResult:
    """Enter the record, and carry the marks now in the gradebook through to the feedback."""
    gradebook.enter(course, book, master, student, record)
    now = student_result(course, book, master, student, record)
    feedback.write(course, master, now)
    return now


def up_to_date_record(course: Course, master: Master, student: str) -> Record | None:
    record = Record.load(course.record_path(master.assignment, student))
    return record if record and record.tests == master.tests_digest else None


def not_graded(course: Course, master: Master, student: str) -> StudentResult:
    receipt = Receipt.load(course.folder("submitted", master.assignment, student))
    cause = "The work or the tests have changed: run `bayes-course grade`."
    return StudentResult(student, receipt, STALE, cause)


def refresh_report(course: Course, book: Gradebook, master: Master) -> None:
    """The report and grades.csv, from what is stored. Nothing is graded."""
    results = []
    for student in course.students(master.assignment):
        result = not_graded(course, master, student)
        if record := up_to_date_record(course, master, student):
            with suppress(MissingEntry):
                result = student_result(course, book, master, student, record)
        results.append(result)
    ClassReport(course, master, results).write()


@contextmanager
def only_writer(course: Course) -> Iterator[None]:
    try:
        with filelock.FileLock(course.root / ".grading.lock", blocking=False):
            yield
    except filelock.Timeout as error:
        raise CourseError(
            "Another bayes-course run is writing to this course. Wait for it."
        ) from error


def _cores() -> int:
    usable = getattr(psutil.Process(), "cpu_affinity", None)  # macOS has no such thing
    return len(usable()) if usable else os.cpu_count() or 1
