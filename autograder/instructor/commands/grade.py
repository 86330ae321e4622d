"""Grading a class. Workers make the verdicts; this process alone writes."""

import json
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import filelock
import psutil
from nbgrader.api import Gradebook
from rich.console import Console
from rich.progress import track

from ... import files
from ..course import Course
from ..errors import CourseError
from ..grading import workers
from ..grading.records import Record
from ..lms import downloads
from ..marks import gradebook
from ..marks.results import StudentResult, student_result
from ..master import Master
from ..reports import feedback, marking_view
from ..reports.class_report import ClassReport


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
            place = os.path.relpath(course.folder("submitted", assignment, "STUDENT"))
            raise CourseError(
                f"There is nothing to grade. Name a download, or put notebooks in {place}."
            )
        grader = course.grader(assignment)
        gradebook.register(book, master)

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
                gradebook.enter(course, book, master, student, record)
                view = course.folder("autograded", assignment, student) / f"{master.notebook}.ipynb"
                files.write(view, json.dumps(marking_view.notebook(master, record)))
                report.results.append(publish(course, book, master, student, record))
        report.results.sort(key=lambda result: result.student)
        report.write()
    return report


def publish(
    course: Course, book: Gradebook, master: Master, student: str, record: Record
) -> StudentResult:
    """Carry the marks now in the gradebook through to the student's feedback."""
    gradebook.apply_late_penalty(course, book, master, student)
    now = student_result(course, book, master, student, record)
    feedback.write(course, master, record, now)
    return now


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
