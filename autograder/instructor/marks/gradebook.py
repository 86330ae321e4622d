"""Keeping nbgrader's gradebook in step with the master and the verdicts, and its marks safe."""

from typing import Any

from nbformat.v4 import new_notebook
from nbgrader.api import Comment, Grade, Gradebook
from nbgrader.preprocessors import AssignLatePenalties

from ...checks.outline import ANSWER, WRITTEN
from ..course import Course
from ..errors import CourseError
from ..grading.records import Record
from ..master import Master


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
            if any(
                getattr(row, name, None) is not None for name in ("manual_score", "manual_comment")
            ):
                book.db.rollback()
                raise CourseError(
                    f"The master no longer has the cell {cell.name}, but {row.student.id} has a "
                    "mark or comment there. Put it back (it may be worth 0), or clear the marks."
                )
            book.db.delete(row)
        book.db.delete(cell)


def enter(course: Course, book: Gradebook, master: Master, student: str, record: Record) -> None:
    """Write the automatic scores, then the record: a run killed in between does both again."""
    path = course.record_path(master.assignment, student)
    previous = Record.load(path)
    book.update_or_create_student(student)
    handed_in = course.folder("submitted", master.assignment, student)
    try:
        timestamp = course.folders.get_existing_timestamp(str(handed_in))
    except (ValueError, OverflowError):
        timestamp, record.failure = None, "Its timestamp.txt does not hold a time."
    with book.db.no_autoflush:
        submission = book.update_or_create_submission(
            master.assignment, student, timestamp=timestamp
        )
    (notebook,) = submission.notebooks
    grades = {grade.name: grade for grade in notebook.grades}
    record.recheck = []
    for exercise in master.exercises:
        name = exercise.answer.name
        is_new = previous is not None and previous.work.answer(name) != record.work.answer(name)
        for cell in exercise.graded:
            grade = grades[cell.name]
            pending = previous and cell.name in previous.recheck and grade.needs_manual_grade
            if grade.manual_score is not None and (is_new or pending):
                record.recheck.append(cell.name)
            grade.auto_score = record.credit(cell)
            unmarked = grade.auto_score is None and grade.manual_score is None
            grade.needs_manual_grade = unmarked or cell.name in record.recheck
    if record.flag or (previous and previous.flag):  # otherwise the flag is the marker's own
        notebook.flagged = bool(record.flag)
    book.db.commit()
    record.save(path)


def apply_late_penalty(course: Course, book: Gradebook, master: Master, student: str) -> None:
    submission = book.find_submission(master.assignment, student)
    if submission.total_seconds_late or submission.notebooks[0].late_submission_penalty:
        book.db.commit()  # nbgrader opens a connection of its own
        about = {"notebook": master.notebook, "assignment": master.assignment, "student": student}
        resources: Any = {"nbgrader": about | {"db_url": course.folders.db_url}}
        AssignLatePenalties(config=course.config).preprocess(new_notebook(), resources)
