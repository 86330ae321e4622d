"""Blackboard Learn: the names in its download, and the Grade Center's offline sheet."""

import csv
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...errors import CourseError
from ...intake.entries import READ_ERRORS, Entry
from ..interface import Folder, Platform, Upload
from ..receipts import Receipt
from ..rosters import Match, Roster, StudentRow, Wanted, grade_column
from ..sheets import Sheet, tidy

FILE = re.compile(r"(?P<stem>[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>[^/]+))")
AUTHOR = re.compile(r"[^:\n]*: *(?P<name>.*) \((?P<user>[^()\n]+)\)\s*$", re.MULTILINE)
COLUMN = re.compile(r"(?P<title>.*?) ?(?:\[(?P<about>[^\[]*)\] ?)?\| ?\d+")
NOT_POINTS = re.compile(r"(percentage|letter|text|complete/incomplete)$")
REFORMATTED = re.compile(r"\d+[.,]0+|\d([.,]\d+)?E\+\d+")
NO_GRADE_YET = ("needs grading", "needs marking", "in progress")
FEEDBACK = ("Grading Notes", "Notes Format", "Feedback to Learner", "Feedback Format")
LONGEST_COVER = 1_000_000
NO_FEEDBACK = (
    "The sheet has no column for feedback. To send a summary with each grade, download this "
    "assignment's column alone, with its comments."
)
NO_USER = (
    "No row has the username {0!r}. If that is a group, add a column Group to the sheet, with "
    "{0!r} for each member."
)


class Blackboard(Platform):
    title = "Blackboard"
    quoting = csv.QUOTE_ALL
    feedback_use = "to attach by hand"

    def uploads(self, folder: Folder) -> Iterator[Upload]:
        found = [(e, parts) for e in folder.files if (parts := FILE.fullmatch(e.name))]
        authors = _authors(sorted(found, key=lambda pair: pair[1]["time"]))
        for entry, parts in found:
            user, name = authors[parts["stem"]]
            receipt = Receipt(self.name, user, name, return_as=f"{user}.html")
            receipt.uploaded = [*map(int, parts["time"].split("-"))]
            receipt.handed_in = "{}-{}-{} {}:{}:{}".format(*parts["time"].split("-"))
            # The .txt is not kept: it quotes the grade, and so changes when the work does not.
            yield Upload(receipt, entry, [parts["file"]] if parts["file"] else [])

    def is_header(self, cells: list[str]) -> bool:
        return len(cells) > 1 and any(map(COLUMN.fullmatch, cells))

    def roster(self, path: Path, wanted: Wanted) -> Roster:
        expected = "a heading of Blackboard's, such as 'Homework [Total Pts: 100 Score] |12345'"
        sheet = Sheet.read(path, self.is_header, expected)
        headings = {
            i: parts for i, h in enumerate(sheet.headings) if (parts := COLUMN.fullmatch(h))
        }
        last, first, users = map(sheet.column, ("Last Name", "First Name", "Username"))
        if users is None:
            if min(headings) < 3 or (last, first) != (None, None):
                raise CourseError(f"{path} has no column Username. Download the sheet again.")
            last, first, users = range(3)  # translated, but in this order
        waiting = set()  # the cells of work that has been handed in
        for row in sheet.body:
            for i in headings:
                if tidy(sheet.text(row, i)).startswith(NO_GRADE_YET[:2]):
                    waiting.add((row.number, i))
                if tidy(sheet.text(row, i)) in NO_GRADE_YET:
                    sheet.fill(row, i, "")
        titles = {
            i: h["title"] for i, h in headings.items() if "up to" not in tidy(h["about"] or "")
        }
        column = grade_column(sheet, titles, wanted, sheet.body)
        if column not in titles:
            raise CourseError(f"Blackboard takes no grades under {sheet.headings[column]!r}.")
        about = headings[column]["about"] or ""
        if shown := NOT_POINTS.search(tidy(about)):
            raise CourseError(
                f"{titles[column]!r} is shown as {shown[1]}. Set its primary display to Score, and "
                "download the sheet again."
            )
        students = []
        for row in sheet.body:
            if REFORMATTED.fullmatch(user := sheet.text(row, users)):
                cause = f"a spreadsheet has changed the username to {user!r}."
                raise sheet.problem(row, f"{cause} Download the sheet again.")
            if user:
                name = f"{sheet.text(row, first)} {sheet.text(row, last)}".strip()
                logins = [sheet.text(row, sheet.column("Student ID")), user]
                students.append(StudentRow(row, user.casefold(), name, logins, number=logins[0]))
                students[-1].shows_work = (row.number, column) in waiting
        maximum = re.search(r"\d[\d.,]*(?: \d+)*", about)
        kept = [i for i in (last, first, users, column) if i is not None]
        roster = Roster(sheet, column, students, maximum[0] if maximum else "", kept)
        after = slice(column + 1, column + 1 + len(FEEDBACK))
        if [*map(tidy, sheet.headings[after])] == [*map(tidy, FEEDBACK)]:
            kept += range(after.start, after.stop)
            roster.summary_column, roster.with_summary = after.stop - 2, {after.stop - 1: "HTML"}
        else:
            roster.notes.append(NO_FEEDBACK)
        return roster

    def match(self, receipt: Receipt, roster: Roster) -> Match:
        rows = [row for row in roster.students if row.lms_id == receipt.lms_id.casefold()]
        if rows:
            return Match(rows)
        rows = roster.members(receipt.lms_id, [roster.sheet.column("Group")])
        note = "" if rows else NO_USER.format(receipt.lms_id)
        return Match(rows, note, is_team=True, is_unsure=not rows)


def _authors(found: list[tuple[Entry, re.Match[str]]]) -> dict[str, tuple[str, str]]:
    """The username and name for each `TITLE_USERNAME`, both of which may hold underscores."""
    authors = {}
    for entry, parts in found:
        if not parts["file"] and entry.size < LONGEST_COVER:
            with suppress(*READ_ERRORS):
                said = AUTHOR.match(entry.read().decode(errors="replace"))
                if said and parts["stem"].endswith(f"_{said['user']}"):
                    authors[parts["stem"]] = said["user"], said["name"]
    stems = {parts["stem"] for _, parts in found}
    titles = [stem.removesuffix(user) for stem, (user, _) in authors.items()]
    title = "".join(os.path.commonprefix([*stems, *titles]).rpartition("_")[:2])
    return {stem: authors.get(stem, (stem.removeprefix(title), "")) for stem in stems}


PLATFORM = Blackboard()
