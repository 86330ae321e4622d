"""What a grade sheet means: who each row is, and where the grade goes."""

import re
from dataclasses import dataclass

from ..errors import CourseError
from .sheets import Row, Sheet, tidy


@dataclass
class StudentRow:
    row: Row
    lms_id: str
    name: str
    logins: list[str]  # by which work from a plain folder or the exchange is known


@dataclass
class Roster:
    sheet: Sheet
    column: int
    students: list[StudentRow]
    maximum: str  # the sheet's full score, as written there


def column_named(sheet: Sheet, heading: str) -> int:
    numbered = [
        h
        for h in sheet.header.cells
        if re.fullmatch(rf"{re.escape(tidy(heading))} \(\d+\)", tidy(h))
    ]
    column = sheet.column(heading, *(numbered if len(numbered) == 1 else []))
    if column is None:
        raise CourseError(
            f"{sheet.path} has no one column {heading!r}. It has {sheet.header.cells}."
        )
    return column
