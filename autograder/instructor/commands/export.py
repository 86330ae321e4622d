"""Filling in a grade sheet, and packing the feedback to send back."""

import os
import re
import zipfile
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from nbgrader.api import MissingEntry

from ... import files
from ..course import Course
from ..errors import CourseError
from ..grading.records import Record
from ..intake import read_submission
from ..lms import canvas, moodle
from ..lms.receipts import Receipt
from ..lms.rosters import Roster, StudentRow
from ..marks.results import FLAGGED, StudentResult
from ..master import Master
from ..reports import feedback
from ..reports.class_report import ClassReport
from ..reports.markup import number
from . import grade

PLAIN_NUMBER = re.compile(r"\d+([.,](\d{1,2}|\d{4,}))?")  # 1,000 and 1.000 could mean either


@dataclass(frozen=True)
class Options:
    column: str | None = None
    scale: bool = True
    include_unmarked: bool = False


def export(course: Course, assignment: str, lms: str, path: Path, options: Options) -> list[str]:
    """Write the sheet and the zip to results/, and return what to tell the instructor."""
    master = course.master(assignment)
    if lms == "canvas":
        others = [other.notebook for other in course.other_masters(assignment)]
        roster = canvas.roster(path, options.column, master.notebook, others)
    else:
        roster = moodle.roster(path, options.column)
    results = _current_results(course, master)
    matches = [
        (entry, [s for s in results if _is_listed_as(s, entry, lms)]) for entry in roster.students
    ]
    people = defaultdict(set)  # whom the sheet takes each student for: it must be one person
    for entry, found in matches:
        for result in found:
            people[result.student].add(entry.lms_id)
    if not people:
        raise CourseError(f"No student in {path} has work here. Is it this assignment's sheet?")
    notes, returned, filled = [], {}, 0
    for entry, found in matches:
        if len(found) == 1 and len(people[found[0].student]) == 1:
            reason = _reason_to_leave(found[0], roster, entry, options)
            if not reason:
                notes += _fill(roster, entry, found[0].score or 0, master, options)
                filled += 1
            if not reason or found[0].status == FLAGGED:
                returned[found[0].student] = found[0]
        else:
            reason = (
                f"cannot be told apart: {[s.student for s in found]}" if found else "no submission"
            )
        if reason:
            notes.append(
                f"Left as it was: {entry.name or entry.lms_id} (row {entry.row.number}): {reason}"
            )
    notes += [f"Not in the sheet: {s.student}" for s in results if s.student not in people]
    folder = course.results(assignment)
    roster.sheet.write(folder / f"{lms}.csv")
    _pack(course, master, list(returned.values()), folder / f"{lms}-feedback.zip")
    heading = roster.sheet.text(roster.sheet.header, roster.column)
    return [
        *dict.fromkeys(notes),
        f"Filled in {filled} of {len(roster.students)} grades under {heading!r}.",
        f"Sheet:    {os.path.relpath(folder / f'{lms}.csv')}",
        f"Feedback: {os.path.relpath(folder / f'{lms}-feedback.zip')} "
        "(for those filled in, and those flagged)",
    ]


def _current_results(course: Course, master: Master) -> list[StudentResult]:
    """With the latest marks. Work that has changed since it was graded has no score."""
    assignment, others = master.assignment, course.other_masters(master.assignment)
    report, stale = ClassReport(course, master, []), []
    with grade.only_writer(course), course.gradebook() as book:
        for student in course.students(assignment):
            folder = course.folder("submitted", assignment, student)
            record = Record.load(course.record_path(assignment, student))
            if (
                record
                and record.tests == master.tests_digest
                and record.work.cells
                == read_submission(folder, master, others, course.limits).cells
            ):
                with suppress(MissingEntry):
                    report.results.append(grade.publish(course, book, master, student, record))
                    continue
            cause = "The work or the tests have changed: run `bayes-course grade`."
            stale.append(StudentResult(student, Receipt.load(folder), "not graded", cause))
        if not report.results:
            raise CourseError(
                f"Nothing is graded and up to date. Run `bayes-course grade {assignment}`."
            )
        if not stale:
            report.write()
    return report.results + stale


def _is_listed_as(result: StudentResult, entry: StudentRow, lms: str) -> bool:
    if result.receipt.lms:
        return (result.receipt.lms, result.receipt.lms_id) == (lms, entry.lms_id)
    return result.name.casefold() in [login.casefold() for login in entry.logins]


def _reason_to_leave(
    result: StudentResult, roster: Roster, entry: StudentRow, options: Options
) -> str:
    if result.score is None:
        return f"{result.status}. {result.cause}"
    if result.old_marks:
        return result.old_marks
    if result.to_mark and not options.include_unmarked:
        return f"{', '.join(result.to_mark)} still to mark (or pass --include-unmarked)"
    present = roster.sheet.text(entry.row, roster.column)
    return "the sheet says excused" if present.casefold() in ("ex", "excused") else ""


def _fill(
    roster: Roster, entry: StudentRow, score: float, master: Master, options: Options
) -> list[str]:
    notes = []
    if options.scale and roster.maximum:
        maximum = _as_number(roster.maximum)
        if not maximum:
            raise CourseError(
                f"The sheet's maximum, {roster.maximum!r}, is not a plain positive number. "
                "Write it like 100 or 12.5, or pass --no-scale."
            )
        if maximum != master.max_score:
            notes.append(
                f"Scaled from {number(master.max_score)} points to the sheet's {number(maximum)}."
            )
        score *= maximum / master.max_score
    elif options.scale:
        notes.append(
            f"The sheet names no maximum, so the scores are out of {number(master.max_score)}."
        )
    uses_commas = "," in roster.maximum or (
        roster.sheet.delimiter == ";" and "." not in roster.maximum
    )
    text = number(score).replace(".", "," if uses_commas else ".")
    present = roster.sheet.text(entry.row, roster.column)
    if present and _as_number(present) != _as_number(text):
        notes.append(f"Replaced {present} with {text}: {entry.name or entry.lms_id}")
    roster.sheet.fill(entry.row, roster.column, text)
    return notes


def _as_number(text: str) -> float | None:
    return float(text.replace(",", ".")) if PLAIN_NUMBER.fullmatch(text) else None


def _pack(course: Course, master: Master, results: list[StudentResult], path: Path) -> None:
    with (
        files.replacing(path) as scratch,
        zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        for result in results:
            name = result.receipt.return_as or f"{result.student}.html"
            archive.write(feedback.path(course, master, result.student), name)
