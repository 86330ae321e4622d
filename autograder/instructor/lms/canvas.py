"""Canvas: the names in its download, and its gradebook CSV."""

import re
from pathlib import Path

from ..errors import CourseError
from .receipts import Receipt
from .rosters import Match, Roster, StudentRow, column_named, words
from .sheets import Sheet, tidy

FILE = re.compile(
    r"(?P<prefix>(?:(?P<late>LATE_)?anon_(?P<anonymous>[A-Za-z0-9]+)"
    r"|(?:(?P<name>.*?)_)??(?P<also_late>LATE_)?(?P<id>\d+))"
    r"_(?:\d+_|(?=(?:text|link)\.html$)))(?P<file>.+)",
    re.DOTALL,
)
ASSIGNMENT = re.compile(r".*\(\d+\)")
READING = re.compile(r"(?<![^_])(?=((\d+)_(\d+)_))")  # user and attachment
IDENTITY = {
    "student",
    "id",
    "sis user id",
    "sis login id",
    "integration id",
    "root account",
    "section",
}
GROUP = (
    "{} does not bear the name of {}, whose id it has. If it is a group's, the other members are "
    "among those left blank."
)
WHOLE_NUMBER = re.compile(r"'?0*(\d+)(?:[.,]0{1,2})?")


def owner(first: str, rest: list[str]) -> tuple[Receipt, list[str]] | None:
    if rest or not (parts := FILE.fullmatch(first)):
        return None
    lms_id = parts["id"] or f"anon_{parts['anonymous']}"
    is_late = bool(parts["late"] or parts["also_late"])
    name, return_as = parts["name"] or "", parts["prefix"] + "feedback.html"
    receipt = Receipt("canvas", lms_id, name, is_late, return_as, uploaded=upload_order(first))
    return receipt, [parts["file"]]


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
        elif parts := WHOLE_NUMBER.fullmatch(text):
            students.append(StudentRow(row, parts[1], name, [sheet.text(row, i) for i in logins]))
        elif text:
            raise sheet.problem(
                row, f"the ID {text!r} is not a whole number. Export the sheet again."
            )
        elif name:
            students.append(StudentRow(row, "", name, [sheet.text(row, i) for i in logins]))
    # Canvas takes every cell for a change, so another assignment's old grades must not go back.
    identity = [i for i, heading in enumerate(sheet.header.cells) if tidy(heading) in IDENTITY]
    return Roster(sheet, column, students, maximum, kept_columns=sorted({*identity, column}))


def match(receipt: Receipt, roster: Roster) -> Match:
    """A group's name may hold numbers, so a file's name can have several readings."""
    is_anonymous = receipt.lms_id.startswith("anon")
    rows = {} if is_anonymous else {row.lms_id: row for row in roster.students}
    readings = dict(filter(None, (_reading(file, rows) for file in receipt.files)))
    if len(readings) != 1:
        return Match([], f"Cannot tell whose {receipt.files[0]} is. Enter that grade by hand.")
    ((lms_id, prefix),) = readings.items()
    found = [row for row in roster.students if row.lms_id == (lms_id or receipt.lms_id)]
    is_group = found and receipt.name and not _is_named(receipt.name, found[0])
    note = GROUP.format(receipt.files[0], found[0].name) if is_group else ""
    return Match(found, note, prefix and f"{prefix}feedback.html")


def upload_order(file: str) -> list[int]:
    """The numbers after the user's: Canvas numbers its attachments as they come."""
    found = re.search(r"(?:^|_)(?:anon_[A-Za-z0-9]+|\d+)_((?:\d+_)+)", file)
    return [*map(int, found[1].split("_")[:-1])] if found else []


def _reading(file: str, rows: dict[str, StudentRow]) -> tuple[str, str] | None:
    """The user's id and the file's prefix; two blanks if there is but one way to read it."""
    found = list(READING.finditer(file))
    if (
        len(found) < 2
        or found[0][2] in rows
        and _is_named(file[: found[0].start()], rows[found[0][2]])
    ):
        return "", ""
    best = max(found, key=lambda reading: int(reading[3]))  # attachments far outnumber users
    if best[2] in rows and not any(other[2] in rows for other in found[1:] if other is not best):
        return ("", "") if best is found[0] else (best[2], file[: best.end(1)])
    return None if any(reading[2] in rows for reading in found) else ("", "")


def _is_named(prefix: str, row: StudentRow) -> bool:
    return all(word in "".join(words(prefix)) for word in words(row.name))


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
