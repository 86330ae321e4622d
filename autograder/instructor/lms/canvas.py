"""Canvas: the names in its download, and its gradebook CSV."""

import re
from pathlib import Path

from ..errors import CourseError
from .receipts import Receipt
from .rosters import Roster, StudentRow, column_named
from .sheets import Sheet, tidy

FILE = re.compile(
    r"(?P<prefix>(?:(?P<late>LATE_)?anon_(?P<anonymous>[A-Za-z0-9]+)"
    r"|(?:(?P<name>.*?)_)??(?P<also_late>LATE_)?(?P<id>\d+))"
    r"_(?:\d+_|(?=(?:text|link)\.html$)))(?P<file>.+)",
    re.DOTALL,
)
ASSIGNMENT = re.compile(r".*\(\d+\)")
WHOLE_NUMBER = re.compile(r"'?0*(\d+)(?:[.,]0{1,2})?")


def owner(first: str, rest: list[str]) -> tuple[Receipt, list[str]] | None:
    if rest or not (match := FILE.fullmatch(first)):
        return None
    lms_id = match["id"] or f"anon_{match['anonymous']}"
    is_late = bool(match["late"] or match["also_late"])
    name, return_as = match["name"] or "", match["prefix"] + "feedback.html"
    return Receipt("canvas", lms_id, name, is_late, return_as), [match["file"]]


def roster(path: Path, heading: str | None, notebook: str, other_notebooks: list[str]) -> Roster:
    expected = "Canvas's headings Student, ID and Section. For Moodle's sheet, pass --moodle"
    sheet = Sheet.read(path, lambda cells: {"student", "id", "section"} <= set(cells), expected)
    column = (
        column_named(sheet, heading) if heading else _grade_column(sheet, notebook, other_notebooks)
    )
    ids, names = sheet.column("ID"), sheet.column("Student")
    logins = [sheet.column(name) for name in ("SIS Login ID", "SIS User ID", "ID")]
    students, maximum = [], ""
    for row in sheet.body:
        name, text = sheet.text(row, names), sheet.text(row, ids)
        if tidy(name) == "points possible":
            maximum = sheet.text(row, column)
        elif match := WHOLE_NUMBER.fullmatch(text):
            students.append(StudentRow(row, match[1], name, [sheet.text(row, i) for i in logins]))
        elif text:
            raise sheet.problem(
                row, f"the ID {text!r} is not a whole number. Export the sheet again."
            )
        elif name:
            students.append(StudentRow(row, "", name, [sheet.text(row, i) for i in logins]))
    return Roster(sheet, column, students, maximum)


def _grade_column(sheet: Sheet, notebook: str, other_notebooks: list[str]) -> int:
    """The one that names this part, or else the only one there is, if it is still empty."""

    def mentions(heading: str, name: str) -> bool:
        return re.sub(r"[\W_]", "", name).casefold() in re.sub(r"[\W_]", "", heading).casefold()

    columns = [h for h in sheet.header.cells if ASSIGNMENT.fullmatch(h.strip())]
    fitting = [heading for heading in columns or sheet.header.cells if mentions(heading, notebook)]
    if not fitting and len(columns) == 1:
        students = [row for row in sheet.body if sheet.text(row, sheet.column("ID"))]
        has_grades = any(sheet.text(row, column_named(sheet, columns[0])) for row in students)
        if not has_grades and not any(mentions(columns[0], name) for name in other_notebooks):
            fitting = columns
    if len(fitting) != 1:
        raise CourseError(
            f"Which column of {sheet.path} is this assignment's? Name it with --column. "
            f"The sheet has: {columns or 'none yet; create one in Canvas first'}."
        )
    return column_named(sheet, fitting[0])
