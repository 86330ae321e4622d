"""Grading a class. Workers make the verdicts; this process alone writes."""

import difflib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock
import psutil
from nbgrader.api import Gradebook
from rich.console import Console
from rich.progress import Progress

from ... import files
from .. import cache
from ..course import Course
from ..errors import CourseError
from ..grading import workers
from ..grading.records import Record
from ..lms import downloads, extensions
from ..lms.receipts import Receipt
from ..marks import gradebook, lateness
from ..marks.gradebook import Account
from ..marks.penalties import Charge
from ..marks.results import STALE, StudentResult, student_result
from ..master import Master
from ..reports import feedback, marking_view
from ..reports.class_report import ClassReport
from ..shell import shortest
from .unchanged import Unchanged


def grade(
    course: Course,
    assignment: str,
    download: Path | None = None,
    jobs: int | None = None,
    force: bool = False,
    only: str | None = None,
) -> ClassReport:
    """`only` names one student, who is graded afresh. The report still has the whole class."""
    master = course.master(assignment)
    if only is not None:
        _check_student(course, assignment, only, download)
    with only_writer(course), course.gradebook() as book:
        read_policy(course)  # a fault in it stops the run before anything has changed
        if download:
            downloads.import_download(course, master, download)
            read_policy(course)
        if not (students := course.students(assignment)):
            place = shortest(course.folder("submitted", assignment, "STUDENT"))
            raise CourseError(
                f"There is nothing to grade. Name a download, or put notebooks in {place}."
            )
        unchanged, report = Unchanged(course, master), ClassReport(course, master, [], only=only)
        wanted, afresh = [only] if only else students, force or bool(only)
        changed = [student for student in wanted if not unchanged.is_graded(student) or afresh]
        rest = sorted({*students} - {*changed})
        with _grading(course, assignment, changed, jobs, afresh) as graded:
            accounts = gradebook.prepare(course, book, master, students)
            if only:
                records = _present_records(course, master, rest, unchanged)
                report.results += _stored_results(course, book, master, rest, records)
            else:
                records = _records(course, master, rest)
                report.results += publish(course, book, master, accounts, records)
            for student, record, has_run in graded:
                report.regraded += has_run
                view = marking_view.notebook(master, record)
                files.write(marking_view.path(course, master, student), json.dumps(view))
                publish(course, book, master, {student: accounts.pop(student)}, {student: record})
                unchanged.note_graded(student, record)
        # Read back now that the workers have gone, so that a larger class is no larger peak.
        records = _records(course, master, changed)
        report.results += _stored_results(course, book, master, changed, records)
        report.results.sort(key=lambda result: result.student)
        warn_of_moved_penalties(course, book, assignment)
        report.write()
    return report


@contextmanager
def _grading(
    course: Course, part: str, students: list[str], jobs: int | None, afresh: bool
) -> Iterator[Iterable[tuple[str, Record, bool]]]:
    """Each one's new record as it comes, and whether their code had to be run for it."""
    if not students:
        yield ()
        return
    grader = course.grader(part, expecting=len(students))
    console, fingerprints = Console(stderr=True), {}

    def job(student: str) -> tuple[str, Path, Record | None]:
        previous = None if afresh else Record.load(course.record_path(part, student))
        fingerprints[student] = previous and previous.fingerprint
        return student, course.folder("submitted", part, student), previous

    with (
        workers.grading(grader, map(job, students), jobs or _cores()) as graded,
        Progress(console=console, disable=not console.is_terminal) as progress,
    ):
        yield (
            (student, record, record.fingerprint != fingerprints[student] and bool(record.verdicts))
            for student, record in progress.track(graded, len(students), description="Grading")
        )


def _check_student(course: Course, assignment: str, student: str, download: Path | None) -> None:
    if download:
        raise CourseError("--student regrades what is in submitted/. Take the download in first.")
    if student not in (known := course.students(assignment)):
        like = [s for s in known if student.casefold() in s.casefold()][:3]
        like = like or difflib.get_close_matches(student, known)
        hint = f"Did you mean {' or '.join(like)}?" if like else "grades.csv lists the ids."
        raise CourseError(f"No student {student!r} has handed in {assignment}. {hint}")


def read_policy(course: Course) -> None:
    """Afresh, as is needed after work or a sheet has been taken in."""
    lateness.calendar.cache_clear()
    if course.config.Deadlines:
        lateness.calendar(course)
    elif (course.root / extensions.NAME).exists() and not course.config.Term:
        course.warn(f"{extensions.NAME} gives nobody more time until c.Deadlines is set.")


def warn_of_moved_penalties(course: Course, book: Gradebook, assignment: str) -> None:
    """Grace days that this part has taken or given back change what other parts cost."""
    if not course.config.Deadlines.get("grace_days"):
        return
    people = lateness.calendar(course).people
    for part in sorted(people.parts_taken_in - {assignment}):
        for found in book.assignment_submissions(part):
            if found.total_seconds_late and (part, found.student_id) in people.of:
                late = lateness.assess(course, book, part, found.student_id)
                now = late.points(found.max_score, found.score)
                if round(now - found.late_submission_penalty, 6):
                    course.warn(
                        f"The late penalty of {found.student_id} in {part} has changed. "
                        "Export that part again."
                    )


def current_report(course: Course, book: Gradebook, master: Master) -> ClassReport:
    """With the latest marks. Work that has changed since it was graded has no score."""
    _, results = current_results(course, book, master)
    report = ClassReport(course, master, results)
    if graded := [result for result in results if result.status != STALE]:
        feedback.write(course, master, graded)
        report.write()
    return report


def current_results(
    course: Course, book: Gradebook, master: Master
) -> tuple[dict[str, Account], list[StudentResult]]:
    """As in `current_report`, but no page is written."""
    students = course.students(master.assignment)
    accounts = gradebook.prepare(course, book, master, students)
    records = _present_records(course, master, students, Unchanged(course, master))
    gradebook.enter(course, book, master, accounts, records)
    return accounts, [
        student_result(master, accounts[s], records[s])
        if s in records
        else not_graded(course, master, s)
        for s in students
    ]


def publish(
    course: Course,
    book: Gradebook,
    master: Master,
    accounts: dict[str, Account],
    records: dict[str, Record],
) -> list[StudentResult]:
    """Enter the records, and carry the marks now in the gradebook through to the feedback."""
    gradebook.enter(course, book, master, accounts, records)
    results = [student_result(master, accounts[s], record) for s, record in records.items()]
    feedback.write(course, master, results)
    return results


def up_to_date_record(course: Course, master: Master, student: str) -> Record | None:
    record = Record.load(course.record_path(master.assignment, student))
    return record if record and record.tests == master.tests_digest else None


def _records(course: Course, master: Master, students: list[str]) -> dict[str, Record]:
    return {s: record for s in students if (record := up_to_date_record(course, master, s))}


def _present_records(
    course: Course, master: Master, students: list[str], unchanged: Unchanged
) -> dict[str, Record]:
    records = _records(course, master, students)
    return {s: record for s, record in records.items() if unchanged.has_present_work(s, record)}


def _stored_results(
    course: Course, book: Gradebook, master: Master, students: list[str], records: dict[str, Record]
) -> list[StudentResult]:
    """Nothing is written."""
    results = []
    for student, submission in gradebook.submissions(book, master, students):
        if submission and student in records:
            account = gradebook.open_account(course, master, student, submission)
            account.charge = Charge.of(course, book, submission)
            results.append(student_result(master, account, records[student]))
        else:
            results.append(not_graded(course, master, student))
    return results


def not_graded(course: Course, master: Master, student: str) -> StudentResult:
    receipt = Receipt.load(course.folder("submitted", master.assignment, student))
    cause = "The work or the tests have changed: run `bayes-course grade`."
    return StudentResult(student, receipt, STALE, cause)


def refresh_report(course: Course, book: Gradebook, master: Master) -> None:
    """The report and grades.csv, from what is stored. Nothing is graded."""
    students = course.students(master.assignment)
    results = _stored_results(course, book, master, students, _records(course, master, students))
    ClassReport(course, master, results).write()


@contextmanager
def only_writer(course: Course) -> Iterator[None]:
    try:
        lock = filelock.FileLock(course.root / ".grading.lock", blocking=False)
        with lock, cache.opened(course.kept("cache", "")):
            yield
    except filelock.Timeout as error:
        raise CourseError(
            "Another bayes-course run is writing to this course. Wait for it."
        ) from error


def _cores() -> int:
    usable = getattr(psutil.Process(), "cpu_affinity", None)  # macOS has no such thing
    return len(usable()) if usable else os.cpu_count() or 1
