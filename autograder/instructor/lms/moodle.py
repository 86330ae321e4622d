"""Moodle: the names in its download, and its grading worksheet."""

import re
from pathlib import Path

from ..errors import CourseError
from .receipts import Receipt
from .rosters import Roster, StudentRow, column_named
from .sheets import Sheet, tidy

FILE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)", re.DOTALL)


def owner(first: str, rest: list[str]) -> tuple[Receipt, list[str]] | None:
    if not (match := FILE.fullmatch(first)):
        return None
    return_as = f"{match['name']}_{match['id']}_assignsubmission_file_feedback.html"
    receipt = Receipt("moodle", match["id"], match["name"], return_as=return_as)
    return receipt, [*filter(None, [match["file"]]), *rest] or [first]


def roster(path: Path, heading: str | None) -> Roster:
    """Moodle translates its headings, but keeps their order: the identifier comes first."""
    grade = heading or "Grade"
    expected = (
        f"a heading {grade!r}. For Canvas's sheet, pass --canvas. "
        "If Moodle is in another language, name the grade's column with --column"
    )
    sheet = Sheet.read(path, lambda cells: tidy(grade) in cells and len(cells) > 2, expected)
    column = column_named(sheet, grade)
    if sheet.column("Scale") is not None:
        raise CourseError(f"{path} is graded on a scale. Set the assignment's grade type to Point.")
    is_english = sheet.column("Identifier") is not None
    first = next(i for i, cell in enumerate(sheet.header.cells) if cell.strip())
    ids = sheet.column("Identifier") if is_english else first
    names = sheet.column("Full name") if is_english else first + 1
    maxima = sheet.column("Maximum Grade") if is_english else column + 1
    logins = [sheet.column(name) for name in ("Username", "ID number", "Email address")]
    students = []
    for row in sheet.body:
        text = sheet.text(row, ids)
        if not (match := re.fullmatch(r"\D+?(\d+)", text)):
            raise sheet.problem(row, f"{text!r} is not an identifier such as 'Participant 12'.")
        known_as = [sheet.text(row, i) for i in logins]
        students.append(StudentRow(row, match[1], sheet.text(row, names), known_as))
    maximum, *others = {sheet.text(row, maxima) for row in sheet.body} - {""} or {""}
    if others:
        raise CourseError(f"{path} gives several maximum grades: {[maximum, *others]}.")
    return Roster(sheet, column, students, maximum)
