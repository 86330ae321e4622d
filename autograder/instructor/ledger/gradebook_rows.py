"""The rows of nbgrader's gradebook, read and written a whole class at a time."""

import json
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from nbgrader.api import (
    Assignment,
    BaseCell,
    Comment,
    Grade,
    Gradebook,
    Notebook,
    Student,
    SubmittedAssignment,
    SubmittedNotebook,
    new_uuid,
)
from sqlalchemy import Column, MetaData, String, Table, Text, inspect

from ...checks.outline import ANSWER, WRITTEN
from ..errors import CourseError
from ..lms.names import safe
from ..master import Master
from ..stored import as_json

# Our one table in the gradebook. It travels with every copy, and says what we last put there.
NOTES = Table(
    "bayes_course",
    MetaData(),
    Column("part", String(128), primary_key=True),
    Column("kind", String(16), primary_key=True),
    Column("data", Text),
)
TYPED = ("manual_score", "extra_credit", "manual_comment")
Row = dict[str, Any]  # by column


@dataclass
class Submission:
    """One student's rows for one part."""

    assignment: Row
    notebook: Row
    grades: dict[str, Row] = field(default_factory=dict)  # by cell
    comments: dict[str, Row] = field(default_factory=dict)


def read_note(book: Gradebook, part: str, kind: str) -> Any:
    """None if there is none."""
    if not inspect(book.db.connection()).has_table(NOTES.name):
        return None
    row = book.db.execute(NOTES.select().filter_by(part=part, kind=kind)).first()
    return json.loads(row.data) if row else None


def write_note(book: Gradebook, part: str, kind: str, data: Any) -> None:
    book.db.execute(NOTES.delete().filter_by(part=part, kind=kind))
    book.db.execute(NOTES.insert().values(part=part, kind=kind, data=as_json(data)))


def lock(book: Gradebook) -> None:
    """Make Formgrader wait with what it saves, until the next commit."""
    NOTES.create(book.db.connection(), checkfirst=True)
    book.db.execute(NOTES.delete().filter_by(kind=""))  # any write takes the lock


def submissions(book: Gradebook, part: str) -> dict[str, Submission]:
    def rows(kind: Any, *columns: Any) -> list[Row]:
        query = book.db.query(SubmittedAssignment.student_id, kind.id, *columns)
        query = query.select_from(SubmittedAssignment).join(Assignment).filter_by(name=part)
        query = query.join(SubmittedNotebook)
        if kind in (Grade, Comment):
            query = query.join(kind).join(BaseCell, BaseCell.id == kind.cell_id)
        names = ["student", "id", *(column.key for column in columns)]
        return [dict(zip(names, row, strict=True)) for row in query]

    times = rows(SubmittedAssignment, SubmittedAssignment.timestamp, SubmittedAssignment.extension)
    found = {row["student"]: Submission(row, {}) for row in times}
    notebook = SubmittedNotebook
    for row in rows(notebook, notebook.flagged, notebook.late_submission_penalty):
        found[row["student"]].notebook = row
    scores = Grade.auto_score, Grade.manual_score, Grade.extra_credit, Grade.needs_manual_grade
    for row in rows(Grade, BaseCell.name, *scores):
        found[row["student"]].grades[row["name"]] = row
    for row in rows(Comment, BaseCell.name, Comment.manual_comment):
        found[row["student"]].comments[row["name"]] = row
    return found


def dates(book: Gradebook) -> dict[str, dict[str, float | None]]:
    """For each part, in seconds: each student's extension and, under "", the due date."""
    found: dict[str, dict[str, float | None]] = {}
    for part, due in book.db.query(Assignment.name, Assignment.duedate):
        found[part] = {"": seconds(due)}
    columns = Assignment.name, SubmittedAssignment.student_id, SubmittedAssignment.extension
    for part, student, extension in book.db.query(*columns).join(SubmittedAssignment):
        found[part][student] = seconds(extension)
    return found


def seconds(value: datetime | timedelta | None) -> float | None:
    """Of a span, or from 1970 to a time."""
    if isinstance(value, datetime):
        value = value - datetime(1970, 1, 1)
    return None if value is None else value.total_seconds()


def class_list(book: Gradebook) -> list[list[str]]:
    """The id, name and email of each student whom a person has put on nbgrader's list."""
    with_work = {student for (student,) in book.db.query(SubmittedAssignment.student_id)}
    columns = Student.id, Student.first_name, Student.last_name, Student.email
    return [
        [student, " ".join(filter(None, [first, last])), email or ""]
        for student, first, last, email in book.db.query(*columns).order_by(Student.id)
        if email or student not in with_work
    ]


def name_students(book: Gradebook, names: dict[str, str]) -> None:
    """Formgrader lists students by their names, and writes those into its pages as they are."""
    is_named = Student.first_name.is_not(None) | Student.last_name.is_not(None)
    named = {student for (student,) in book.db.query(Student.id).filter(is_named)}
    for student in sorted(names.keys() - named):
        *first, last = [safe(word, 80).lstrip("-@") for word in names[student].split() or [student]]
        book.db.merge(Student(id=student, first_name=" ".join(first), last_name=last))
    book.db.flush()


def add_submissions(book: Gradebook, master: Master, students: list[str]) -> None:
    """As `Gradebook.add_submission` does, but with no commit."""
    notebook = book.find_notebook(master.notebook, master.assignment)
    new: dict[Any, list[Row]] = {k: [] for k in (SubmittedAssignment, SubmittedNotebook)}
    new |= {Grade: [], Comment: []}
    for student in students:
        whole, own = new_uuid(), new_uuid()
        new[SubmittedAssignment].append(
            {"id": whole, "assignment_id": notebook.assignment_id, "student_id": student}
        )
        new[SubmittedNotebook].append(
            {"id": own, "assignment_id": whole, "notebook_id": notebook.id}
        )
        new[Grade] += [{"notebook_id": own, "cell_id": cell.id} for cell in notebook.grade_cells]
        new[Comment] += [{"notebook_id": own, "cell_id": c.id} for c in notebook.solution_cells]
    for kind, rows in new.items():
        book.db.bulk_insert_mappings(kind, rows)


def delete_submission(book: Gradebook, student: str, rows: Submission) -> None:
    """And the student too, if we alone had put them on the list."""
    for kind in (Grade, Comment):
        book.db.query(kind).filter_by(notebook_id=rows.notebook["id"]).delete(False)
    book.db.query(SubmittedNotebook).filter_by(id=rows.notebook["id"]).delete(False)
    book.db.query(SubmittedAssignment).filter_by(id=rows.assignment["id"]).delete(False)
    if not book.db.query(SubmittedAssignment.id).filter_by(student_id=student).first():
        book.db.query(Student).filter_by(id=student, email=None).delete(False)


class Changes:
    """Collects the values that differ from the gradebook's, and writes them together."""

    def __init__(self) -> None:
        self._rows: dict[Any, list[Row]] = {}
        self._outdated: list[tuple[Any, str]] = []

    def set(self, kind: Any, row: Row, **values: Any) -> None:
        if any(row[name] != value for name, value in values.items()):
            self._rows.setdefault(kind, []).append({"id": row["id"], **values})

    def renew_id(self, kind: Any, row: Row) -> None:
        """Formgrader saves by a row's id, so a page that was loaded before can no longer save."""
        self._outdated.append((kind, row["id"]))

    def write(self, book: Gradebook) -> None:
        for kind, rows in self._rows.items():
            book.db.bulk_update_mappings(kind, rows)
        for kind, old in self._outdated:
            book.db.query(kind).filter_by(id=old).update({"id": new_uuid()}, False)


def register(book: Gradebook, master: Master) -> None:
    """Give the gradebook the master's cells and points.

    Unlike nbgrader's SaveCells, this may add and remove cells after grading has begun.
    """
    book.update_or_create_assignment(master.assignment)
    notebook = book.update_or_create_notebook(master.notebook, master.assignment)
    others = [other.name for other in notebook.assignment.notebooks if other is not notebook]
    if others and notebook.assignment.submissions:
        book.remove_notebook(master.notebook, master.assignment)
        raise CourseError(f"The master was graded as {others[0]}.ipynb. Give it that name again.")
    for name in others:
        book.remove_notebook(name, master.assignment)
    graded = {cell.name: cell for cell in master.graded}
    answers = {cell.name for cell in master.having(ANSWER, WRITTEN)}
    known = {cell.name: (cell.max_score, cell.cell_type) for cell in notebook.grade_cells}
    _remove(book, [cell for cell in notebook.grade_cells if cell.name not in graded], "grades")
    _remove(book, [c for c in notebook.solution_cells if c.name not in answers], "comments")
    where = master.notebook, master.assignment
    for name, cell in graded.items():
        if known.get(name) != (cell.points, cell.kind):
            book.update_or_create_grade_cell(
                name, *where, max_score=cell.points, cell_type=cell.kind
            )
    for name in answers - {cell.name for cell in notebook.solution_cells}:
        book.add_solution_cell(name, *where)
    book.db.commit()
    _add_rows_for_new_cells(book, notebook)


def _add_rows_for_new_cells(book: Gradebook, notebook: Notebook) -> None:
    query = book.db.query(SubmittedNotebook.id).filter_by(notebook_id=notebook.id)
    submitted = {row for (row,) in query}
    for cells, kind in ((notebook.grade_cells, Grade), (notebook.solution_cells, Comment)):
        have = {tuple(row) for row in book.db.query(kind.cell_id, kind.notebook_id)}
        lacking = {(cell.id, row) for cell in cells for row in submitted} - have
        book.db.add_all(kind(cell_id=cell, notebook_id=row) for cell, row in lacking)
    book.db.commit()


def _remove(book: Gradebook, cells: list[BaseCell], rows: str) -> None:
    for cell in cells:
        for row in getattr(cell, rows):
            if any(getattr(row, name, None) not in (None, "") for name in TYPED):
                book.db.rollback()
                raise CourseError(
                    f"The master no longer has the cell {cell.name}, but {row.student.id} has a "
                    "mark or comment there. Put it back (you may void it), or clear the marks."
                )
            book.db.delete(row)
        book.db.delete(cell)
