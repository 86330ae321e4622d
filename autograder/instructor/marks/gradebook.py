"""Keeping nbgrader's gradebook in step with the master and the verdicts, and its marks safe."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from nbgrader.api import (
    Assignment,
    BaseCell,
    Comment,
    Grade,
    Gradebook,
    Student,
    SubmittedAssignment,
    SubmittedNotebook,
)
from sqlalchemy.orm import selectinload

from ...checks.outline import ANSWER, WRITTEN
from ..course import Course
from ..errors import CourseError
from ..grading.records import Record
from ..lms.names import safe
from ..lms.receipts import Receipt
from ..master import Master
from . import lateness, penalties
from .copies import Mark, MarkCopy, versions
from .penalties import Charge

BATCH = 50  # submissions read, or written, at once
TYPED = ("manual_score", "extra_credit", "manual_comment")
RESTORED = (
    "gradebook.db had lost submissions of {}. Their marks, comments and dates have come back from "
    "the course's copy, as they were at the last grade or export. Any typed after that are gone."
)


@dataclass
class Account:
    """What the course keeps on one student, beside the record and the gradebook."""

    student: str
    receipt: Receipt
    copy: MarkCopy
    charge: Charge = Charge()  # known once the record is entered


def register(book: Gradebook, master: Master) -> None:
    """Unlike nbgrader's SaveCells, this may add and remove cells after grading has begun."""
    book.update_or_create_assignment(master.assignment)
    notebook = book.update_or_create_notebook(master.notebook, master.assignment)
    if others := [n.name for n in notebook.assignment.notebooks if n is not notebook]:
        if notebook.assignment.submissions:
            book.remove_notebook(master.notebook, master.assignment)
            raise CourseError(
                f"The master was graded as {others[0]}.ipynb. Give it that name again."
            )
        for name in others:
            book.remove_notebook(name, master.assignment)
    graded = {cell.name: cell for cell in master.graded}
    answers = {cell.name for cell in master.having(ANSWER, WRITTEN)}
    known = {cell.name: (cell.max_score, cell.cell_type) for cell in notebook.grade_cells}
    _remove(book, [cell for cell in notebook.grade_cells if cell.name not in graded], "grades")
    _remove(
        book, [cell for cell in notebook.solution_cells if cell.name not in answers], "comments"
    )
    where = master.notebook, master.assignment
    for name, cell in graded.items():
        if known.get(name) != (cell.points, cell.kind):
            book.update_or_create_grade_cell(
                name, *where, max_score=cell.points, cell_type=cell.kind
            )
    for name in answers - {cell.name for cell in notebook.solution_cells}:
        book.add_solution_cell(name, *where)
    book.db.commit()
    for cells, kind in ((notebook.grade_cells, Grade), (notebook.solution_cells, Comment)):
        for cell in cells:
            have = {row for (row,) in book.db.query(kind.notebook_id).filter_by(cell_id=cell.id)}
            for submission in notebook.submissions:
                if submission.id not in have:
                    book.db.add(kind(cell_id=cell.id, notebook_id=submission.id))
    book.db.commit()


def _remove(book: Gradebook, cells: list[Any], rows: str) -> None:
    for cell in cells:
        for row in getattr(cell, rows):
            if any(getattr(row, name, None) not in (None, "") for name in TYPED):
                book.db.rollback()
                raise CourseError(
                    f"The master no longer has the cell {cell.name}, but {row.student.id} has a "
                    "mark or comment there. Put it back (it may be worth 0), or clear the marks."
                )
            book.db.delete(row)
        book.db.delete(cell)


def submissions(book: Gradebook, master: Master, students: list[str]) -> Iterator[tuple[str, Any]]:
    """Each student's, or None, with its grades and comments: a few queries for a whole batch."""
    notebooks = selectinload(SubmittedAssignment.notebooks).options(
        selectinload(SubmittedNotebook.grades), selectinload(SubmittedNotebook.comments)
    )
    query = book.db.query(SubmittedAssignment).join(Assignment).filter_by(name=master.assignment)
    query = query.options(notebooks, selectinload(SubmittedAssignment.assignment))
    for batch in _batches(students):
        _cells = book.db.query(BaseCell).all()  # while these are held, no grade asks for its own
        found = query.filter(SubmittedAssignment.student_id.in_(batch))
        by_student = {submission.student_id: submission for submission in found}
        yield from ((student, by_student.get(student)) for student in batch)


def _batches(students: list[str]) -> list[list[str]]:
    return [students[start : start + BATCH] for start in range(0, len(students), BATCH)]


def open_account(course: Course, master: Master, student: str, submission: Any) -> Account:
    receipt = Receipt.load(course.folder("submitted", master.assignment, student))
    return Account(student, receipt, MarkCopy.current(course, master, student, submission))


def prepare(
    course: Course, book: Gradebook, master: Master, students: list[str]
) -> dict[str, Account]:
    """Copy the marks before anything else can touch them, and then follow the master."""
    accounts = copy_marks(course, book, master, students)
    register(book, master)
    course.remember_prose(master.assignment)
    return accounts


def copy_marks(
    course: Course, book: Gradebook, master: Master, students: list[str]
) -> dict[str, Account]:
    accounts = {}
    for student, submission in submissions(book, master, students):
        accounts[student] = open_account(course, master, student, submission)
        if (copy := accounts[student].copy).submission:
            copy.save(course, master, student)
    _enrol(book, accounts)
    return accounts


def enter(
    course: Course,
    book: Gradebook,
    master: Master,
    accounts: dict[str, Account],
    records: dict[str, Record],
) -> None:
    """Write the scores, the copies of the marks, then the records. A killed run does all again."""
    for batch in _batches(list(records)):  # so that Formgrader never waits long for the gradebook
        for student, submission in submissions(book, master, batch):
            submission = submission or _added(book, master, student)
            _enter(course, book, master, accounts[student], submission, records[student])
        book.db.commit()
        for student in batch:
            account, record = accounts[student], replace(records[student], recheck=[])
            account.copy.save(course, master, student)
            record.save(course.record_path(master.assignment, student))
            account.charge = penalties.assign(course, book, master, student, account.charge)


def _added(book: Gradebook, master: Master, student: str) -> Any:
    with book.db.no_autoflush:  # or nbgrader's half-made rows cause warnings
        book.add_submission(master.assignment, student)
    return dict(submissions(book, master, [student]))[student]


def _enter(
    course: Course,
    book: Gradebook,
    master: Master,
    account: Account,
    submission: Any,
    record: Record,
) -> None:
    copy, (notebook,) = account.copy, submission.notebooks
    copy.take_from(submission)  # Formgrader may be in use while a class is graded
    handed_in = course.folder("submitted", master.assignment, account.student)
    try:
        timestamp = course.folders.get_existing_timestamp(str(handed_in))
    except (ValueError, OverflowError, AttributeError):  # nbgrader's own report of it crashes
        timestamp, record.failure = None, "Its timestamp.txt does not hold a time."
    timestamp = lateness.arrival(course, master.assignment, account.student) or timestamp
    _update(submission, timestamp=timestamp)
    if copy.submission not in ("", submission.id):
        _restore(copy, submission)
        course.warn(RESTORED.format(master.assignment))
    lateness.enter_dates(course, book, submission)
    if record.flag or copy.is_flagged:  # otherwise the flag is the marker's own
        notebook.flagged = bool(record.flag)
    copy.submission, copy.is_flagged = submission.id, bool(record.flag)
    copy.shown = versions(master, record.work, account.receipt)
    grades = {grade.cell.name: grade for grade in notebook.grades}
    for cell in master.graded:
        grade, mark, shown = grades[cell.name], copy.mark(cell.name), copy.shown[cell.name]
        shown.earned = record.credit(cell)
        mark.is_queried = bool(mark.doubt(shown))
        is_unmarked = shown.earned is None and grade.manual_score is None
        _update(grade, auto_score=shown.earned, needs_manual_grade=mark.is_queried or is_unmarked)
    account.charge = Charge.of(course, book, submission)


def _update(row: Any, **values: Any) -> None:
    """Setting even the same value gives SQLAlchemy a row to examine."""
    for name, value in values.items():
        if getattr(row, name) != value:
            setattr(row, name, value)


def _restore(copy: MarkCopy, submission: Any) -> None:
    """Only into empty boxes. What this other gradebook holds was typed for an unknown version."""
    (notebook,) = submission.notebooks
    for grade in notebook.grades:
        if (
            mark := copy.marks.get(grade.name)
        ) and grade.manual_score is grade.extra_credit is None:
            grade.manual_score, grade.extra_credit = mark.score, mark.extra
    for comment in notebook.comments:
        comment.manual_comment = (
            comment.manual_comment or copy.marks.get(comment.name, Mark()).comment
        )
    if copy.due and not submission.assignment.duedate:
        submission.assignment.duedate = datetime.fromisoformat(copy.due)
    if copy.extension_seconds and not submission.extension:
        submission.extension = timedelta(seconds=copy.extension_seconds)
    copy.submission, copy.shown = submission.id, {}
    for mark in copy.marks.values():
        mark.is_queried = False
    copy.take_from(submission)


def _enrol(book: Gradebook, accounts: dict[str, Account]) -> None:
    """Formgrader lists students by their names, and writes those into its pages as they are."""
    is_named = Student.first_name.is_not(None) | Student.last_name.is_not(None)
    named = {student for (student,) in book.db.query(Student.id).filter(is_named)}
    for student in sorted(accounts.keys() - named):
        words = accounts[student].receipt.name.split() or [student]
        *first, last = [safe(word, 80).lstrip("-@") for word in words]
        book.db.merge(Student(id=student, first_name=" ".join(first), last_name=last))
    book.db.commit()
