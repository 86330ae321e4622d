"""Grading a class. Workers make the verdicts; this process alone writes."""

import json
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.metadata import version
from pathlib import Path

import filelock
import psutil
from nbgrader.api import Gradebook
from rich.console import Console
from rich.progress import track

from .. import files
from ..corpus import load_corpus, sources
from . import feedback, gradebook, marking_view, workers
from .course import Course
from .errors import CourseError
from .grader import Grader
from .isolation.sandbox import Sandbox
from .lms import downloads
from .master import Master
from .package import all_files
from .records import Record
from .results import Results
from .standings import Standing, standing
from .stored import digest


def grade(
    course: Course,
    assignment: str,
    download: Path | None = None,
    jobs: int | None = None,
    force: bool = False,
) -> Results:
    master = course.master(assignment)
    with only_writer(course), course.gradebook() as book:
        if download:
            downloads.take_in(course, master, download)
        if not (students := course.students(assignment)):
            place = os.path.relpath(course.folder("submitted", assignment, "STUDENT"))
            raise CourseError(
                f"There is nothing to grade. Name a download, or put notebooks in {place}."
            )
        grader = grader_for(course, assignment)
        gradebook.register(book, master)

        def previous(student: str) -> Record | None:
            return None if force else Record.load(course.record_path(assignment, student))

        queue = ((s, course.folder("submitted", assignment, s), previous(s)) for s in students)
        results, console = Results(course, master, []), Console(stderr=True)
        with closing(workers.grade_all(grader, queue, jobs or _cores())) as graded:
            for student, record in track(
                graded, "Grading", len(students), console=console, disable=not console.is_terminal
            ):
                known = previous(student)
                results.regraded += bool(record.verdicts) and not (
                    known and known.fingerprint == record.fingerprint
                )
                gradebook.enter(course, book, master, student, record)
                view = course.folder("autograded", assignment, student) / f"{master.notebook}.ipynb"
                files.write(view, json.dumps(marking_view.notebook(master, record)))
                results.standings.append(publish(course, book, master, student, record))
        results.standings.sort(key=lambda standing: standing.student)
        results.write()
    return results


def publish(
    course: Course, book: Gradebook, master: Master, student: str, record: Record
) -> Standing:
    """Carry the marks now in the gradebook through to the student's feedback."""
    gradebook.apply_late_penalty(course, book, master, student)
    now = standing(course, book, master, student, record)
    feedback.write(course, master, record, now)
    return now


def grader_for(course: Course, assignment: str) -> Grader:
    corpus = sources.choose(fall_back=False)
    load_corpus()  # a student's process can only read the cache
    code = [path.read_bytes() for path in all_files()]
    versions = digest(corpus.fingerprint(), code, *map(version, ("numpy", "scipy", "scikit-learn")))
    sandbox = Sandbox.best(course.root, corpus, course.limits)
    others = course.other_masters(assignment)
    return Grader(course.master(assignment), others, sandbox, course.seed(), versions)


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
