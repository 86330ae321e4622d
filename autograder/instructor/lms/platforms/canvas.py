"""Canvas: the names in its download, and its gradebook CSV."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..interface import Folder, Platform, Upload
from ..receipts import Receipt
from ..rosters import Match, Roster, StudentRow, Wanted, grade_column, words
from ..sheets import Sheet, bare, tidy

FILE = re.compile(
    r"(?P<prefix>(?:(?P<late>LATE_)?anon_(?P<anonymous>[A-Za-z0-9]+)"
    r"|(?:(?P<name>.*?)_)??(?P<also_late>LATE_)?(?P<id>\d+))"
    r"_(?:\d+_|(?=(?:text|link)\.html$)))(?P<file>.+)",
    re.DOTALL,
)
ASSIGNMENT = re.compile(r"(.*?) ?\(\d+\)")
READING = re.compile(r"(?<![^_])(?=((\d+)_(\d+)_))")  # user and attachment
IDENTITY = (
    "Student",
    "ID",
    "SIS User ID",
    "SIS Login ID",
    "Integration ID",
    "Root Account",
    "Section",
)
GROUP = (
    "{} does not bear the name of {}, whose id it has. If it is a group's, add a column Group to "
    "the sheet, with the group's name for each member, and export again."
)
WHOLE_NUMBER = re.compile(r"'?0*(\d+)(?:[.,]0{1,2})?")


class Canvas(Platform):
    title = "Canvas"
    has_loose_names = numbers_uploads = True
    delimiters = ",;"
    over_maximum = "Canvas takes such a grade."
    feedback_use = "for Re-Upload Submissions"

    def uploads(self, folder: Folder) -> Iterator[Upload]:
        for entry in folder.files:
            if not entry.parts[1:] and (parts := FILE.fullmatch(entry.name)):
                lms_id = parts["id"] or f"anon_{parts['anonymous']}"
                receipt = Receipt(self.name, lms_id, parts["name"] or "")
                receipt.is_late = bool(parts["late"] or parts["also_late"])
                receipt.return_as = parts["prefix"] + "feedback.html"
                receipt.uploaded = _upload_order(entry.name)
                yield Upload(receipt, entry, [parts["file"]])

    def account(self, receipt: Receipt) -> str:
        """`a_2026_1_x.ipynb` only looks like ours, and `team_1_501_9001_x` is not user 1's."""
        found = READING.finditer((receipt.files or [receipt.return_as])[0])
        attachment, user = max(((int(r[3]), int(r[2])) for r in found), default=(0, 0))
        return str(user) if attachment > user else ""

    def is_header(self, cells: list[str]) -> bool:
        has_names = "student" in cells or {"lastname", "firstname"} <= {*cells}
        return has_names and {"id", "section"} <= {*cells}

    def roster(self, path: Path, wanted: Wanted) -> Roster:
        sheet = Sheet.read(path, self.is_header, "Canvas's headings Student, ID and Section")
        _join_names(sheet)
        ids, names = sheet.column("ID"), sheet.column("Student")
        found = enumerate(map(ASSIGNMENT.fullmatch, sheet.headings))
        titles = {i: parts[1] for i, parts in found if parts} or {
            i: heading for i, heading in enumerate(sheet.headings) if wanted.is_named_in(heading)
        }
        column = grade_column(sheet, titles, wanted, [r for r in sheet.body if sheet.text(r, ids)])
        logins = [sheet.column(name) for name in ("SIS Login ID", "SIS User ID", "ID")]
        students, maximum, notes = [], "", []
        for row in sheet.body:
            name, text = sheet.text(row, names), sheet.text(row, ids)
            known_as = [sheet.text(row, i) for i in logins]
            if tidy(name) == "points possible":
                maximum = sheet.text(row, column)
            elif ids is not None and (number := WHOLE_NUMBER.fullmatch(text)):
                sheet.fill(row, ids, number[1])
                students.append(StudentRow(row, number[1], name, known_as, number=known_as[1]))
            elif text:
                raise sheet.problem(
                    row, f"the ID {text!r} is not a whole number. Export the sheet again."
                )
            elif any(known_as):
                students.append(StudentRow(row, "", name, known_as, number=known_as[1]))
            elif name:
                notes.append(f"Dropped row {row.number}, which has no id: {name}")
                row.cells = []
        # Canvas takes every cell for a change, so another assignment's old grades must not go back.
        identity = {i: h for h in IDENTITY if (i := sheet.column(h)) is not None}
        for i, heading in identity.items():
            sheet.fill(sheet.header, i, heading)
        return Roster(sheet, column, students, maximum, [*identity, column], notes)

    def match(self, receipt: Receipt, roster: Roster) -> Match:
        """A group's name may hold numbers, so a file's name can have several readings."""
        rows = {} if receipt.is_anonymous else {row.lms_id: row for row in roster.students}
        readings = dict(filter(None, (_reading(file, rows) for file in receipt.files)))
        if len(readings) != 1:
            note = f"Cannot tell whose {receipt.files[0]} is. Enter that grade by hand."
            return Match([], note, is_unsure=True)
        ((lms_id, prefix),) = readings.items()
        found = [row for row in roster.students if row.lms_id == (lms_id or receipt.lms_id)]
        pages = [f"{prefix}feedback.html"] if prefix else []
        if not (found and receipt.name) or _is_named(receipt.name, found[0]):
            return Match(found, return_as=pages)
        groups = roster.sheet.column("Group")
        group = roster.sheet.text(found[0].row, groups)
        if group and bare(receipt.files[0]).startswith(bare(group)):
            return Match(roster.members(group, [groups]), return_as=pages, is_team=True)
        is_renamed = "".join(words(receipt.name)).endswith(tuple(words(found[0].name)[-1:]))
        note = GROUP.format(receipt.files[0], found[0].name)
        return Match(found, note, pages, is_unsure=not is_renamed)


def _join_names(sheet: Sheet) -> None:
    """Not every Canvas imports the split names that it can export."""
    last, first = sheet.column("LastName"), sheet.column("FirstName")
    if last is not None and sheet.column("Student") is None:
        for row in sheet.body:
            names = [
                cell for i, cell in enumerate(row.cells) if i in (last, first) and cell.strip()
            ]
            sheet.fill(row, last, ", ".join(names))
        sheet.fill(sheet.header, last, "Student")


def _upload_order(file: str) -> list[int]:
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


PLATFORM = Canvas()
