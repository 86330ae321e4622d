"""ILIAS: the folders in its download. It imports feedback but no marks, so they go in a table."""

import re
from collections.abc import Iterator
from pathlib import Path

from ...tables import as_text
from ..interface import Folder, Platform, Upload, may_be_notebook
from ..receipts import TEAM, Receipt
from ..rosters import Match, Roster, StudentRow, Wanted
from ..sheets import Row, Sheet

FILE = re.compile(
    r"(?:Team[ _](?P<team>\d+)/)?"
    r"(?P<member>(?P<last>[^/]+?)_(?P<first>[^/]+?)_(?P<login>[^/]+)_(?P<id>\d+))/"
    r"(?P<late>(?i:Late Submission|Versp\w+tete Abgabe) - )?(?P<file>.+)"
)
REPEATED = re.compile(r" \((\d+)\)(?=\.[^.]*$)")
HEADINGS = ["Last name", "First name", "Login", "User id", "Team", "Mark"]
REPLACED = "{} was uploaded again, and the last upload counts."
PREFIX = "If {!r} is ILIAS's word for late, the work was not counted as late. Download in English."


class Ilias(Platform):
    title = "ILIAS"
    has_sheet = False
    feedback_use = "for Multi-Feedback"

    def uploads(self, folder: Folder) -> Iterator[Upload]:
        found = [(e, parts) for e in folder.files if (parts := FILE.fullmatch(e.name))]
        if not _is_ours([parts for _, parts in found], folder):
            return
        names = {(parts["member"], parts["file"]) for _, parts in found}
        for entry, parts in found:
            receipt = Receipt(self.name, parts["id"], f"{parts['first']} {parts['last']}")
            if team := parts["team"]:
                receipt = Receipt(self.name, TEAM + team, f"Team {team}")
            receipt.uploaded, file = list(entry.saved), parts["file"]
            if {(parts["member"], name) for name in (_original(file), _next(file))} <= names:
                receipt.notes.append(REPLACED.format(_original(file)))
                yield Upload(receipt, entry, [])
                continue
            if may_be_notebook(file):
                receipt.is_late = bool(parts["late"])
                if " - " in file and not parts["late"]:
                    receipt.notes.append(PREFIX.format(file.partition(" - ")[0]))
            yield Upload(receipt, entry, file.split("/"))

    def roster(self, path: Path, wanted: Wanted) -> Roster:
        members = {m["id"]: m for receipt in wanted.receipts for m in _members(receipt)}
        header, students = Row(1, [*HEADINGS]), []
        for number, member in enumerate(sorted(members.values(), key=lambda m: m["member"]), 2):
            cells = [member[key] or "" for key in ("last", "first", "login", "id", "team")]
            row = Row(number, [as_text(cell) for cell in cells])
            name = f"{member['first']} {member['last']}"
            students.append(StudentRow(row, member["id"], name, [member["login"]]))
        sheet = Sheet(path, ",", [header, *(student.row for student in students)], header, "\ufeff")
        return Roster(sheet, HEADINGS.index("Mark"), students, "")

    def match(self, receipt: Receipt, roster: Roster) -> Match:
        folders = {member["id"]: member["member"] for member in _members(receipt)}
        pages = [f"multi_feedback/{folder}/feedback.html" for folder in folders.values()]
        rows = [row for row in roster.students if row.lms_id in folders]
        return Match(rows, return_as=pages, is_team=receipt.is_team)


def _is_ours(found: list[re.Match[str]], folder: Folder) -> bool:
    """Any folder may be called `naive_bayes_part_1`, so such a name alone proves nothing."""
    if folder.name in ("Submissions", "Abgaben") or any(parts["team"] for parts in found):
        return True
    members, ids = ({parts[key] for parts in found} for key in ("member", "id"))
    others = {entry.parts[0] for entry in folder.files if entry.parts[1:]} - members
    return len(ids) == len(members) > len(others) + 1


def _members(receipt: Receipt) -> list[re.Match[str]]:
    """Of a team, those who uploaded something."""
    return [*filter(None, map(FILE.fullmatch, receipt.files))]


def _original(file: str) -> str:
    return REPEATED.sub("", file)


def _next(file: str) -> str:
    """What ILIAS calls one more upload of the same name: `a.ipynb`, `a (2).ipynb`, and so on."""
    count = int(found[1]) if (found := REPEATED.search(file)) else 1
    stem, dot, suffix = _original(file).rpartition(".")
    return f"{stem} ({count + 1}){dot}{suffix}"


PLATFORM = Ilias()
