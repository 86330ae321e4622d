"""A grade sheet as a source of events: who is who, when work came in, extensions and excuses.

Last week's sheet must not undo this week's. A sheet is known to be old if it was saved before one
that has been read, or if it shows a student's earlier submission.
"""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from .. import stored, times
from ..lms.interface import Platform
from ..lms.receipts import Receipt
from ..lms.rosters import Match, Roster, StudentRow
from .attempts import attempts, time_on_sheet
from .events import HandedIn, Listed, SheetRead, TimeRead
from .store import Ledger

SAME_MOMENT = timedelta(minutes=2)
SAME_SITTING = 12 * 3600  # seconds between saving a sheet and the download that goes with it


def match_work(
    receipts: dict[str, Receipt], platform: Platform, roster: Roster
) -> dict[str, Match]:
    """For each student's submission, the rows that it belongs to."""
    return {name: _match(name, receipt, platform, roster) for name, receipt in receipts.items()}


def learn_from(
    ledger: Ledger, part: str, platform: Platform, roster: Roster, matches: dict[str, Match]
) -> bool:
    """Add what is news in the sheet. Returns whether some of it was passed over as old."""
    path = roster.sheet.path
    saved = path.stat().st_mtime if platform.has_sheet else datetime.now(UTC).timestamp()
    digest = stored.file_digest(path) if platform.has_sheet else ""
    this = SheetRead(
        part=part, source=path.name, lms=platform.name, digest=digest, saved=saved, rows=[]
    )
    sheets = [sheet for sheet in ledger.find(SheetRead, part) if sheet.lms == platform.name]
    last_sheet = {row: sheet for sheet in sheets for row in sheet.rows}
    listed = {row.row: row for row in ledger.find(Listed, part) if row.lms == platform.name}
    was_read = any(sheet.digest == digest for sheet in sheets)
    shows_earlier_work = any(
        _is_earlier(row.handed_in, ledger.find(TimeRead, part, student))
        for student, match in matches.items()
        for row in match.rows
    )
    has_old_rows = False
    for row in _listed(roster, matches, this):
        before, sheet = listed.get(row.row), last_sheet.get(row.row)
        is_another_sheet = sheet is not None and sheet.digest != digest
        if before and sheet and is_another_sheet and (shows_earlier_work or saved < sheet.saved):
            row.is_excused, row.until = before.is_excused, before.until
            row.is_unsure, has_old_rows = before.is_unsure, True
        elif before and is_another_sheet and was_read:
            row.is_unsure = (row.is_excused, row.until) != (before.is_excused, before.until)
            row.is_excused, row.until = before.is_excused, before.until
        else:
            this.rows.append(row.row)
        if before is None or _facts(row) != _facts(before):
            ledger.add(row)
    if this.rows:
        ledger.add(this)
    for student, match in matches.items():
        if match.rows and match.rows[0].handed_in:
            _note_time(ledger, attempts(ledger, part, student), match.rows[0].handed_in, this)
    return has_old_rows


def row_id(row: StudentRow) -> str:
    return row.lms_id or next(filter(None, row.logins))


def _match(student: str, receipt: Receipt, platform: Platform, roster: Roster) -> Match:
    if receipt.lms:
        return platform.match(receipt, roster) if receipt.lms == platform.name else Match([])
    name = (receipt.name or student).casefold()
    rows = [row for row in roster.students if name in map(str.casefold, row.logins)]
    if len({row.lms_id for row in rows}) > 1:
        return Match(
            [], f"{student} fits several rows, which cannot be told apart.", is_unsure=True
        )
    return Match(rows)


def _listed(roster: Roster, matches: dict[str, Match], sheet: SheetRead) -> list[Listed]:
    """One for each person, who may have a row in each of their sections."""
    work: dict[str, list[str]] = {}
    for student, match in matches.items():
        for name in dict.fromkeys(map(row_id, match.rows)):
            work.setdefault(name, []).append(student)
    has_unmatched_work = any(match.is_unsure for match in matches.values())
    found = {
        row_id(row): Listed(
            part=sheet.part,
            source=sheet.source,
            lms=sheet.lms,
            row=row_id(row),
            name=row.name,
            logins=[login for login in row.logins if login],
            number=row.number,
            work=work.get(row_id(row), []),
            is_excused=roster.is_excused(row),
            until=row.until,
            may_have_work=has_unmatched_work and row_id(row) not in work,
        )
        for row in roster.students
    }
    return list(found.values())


def _facts(row: Listed) -> Listed:
    return replace(row, id=0, time="", source="")


def _note_time(ledger: Ledger, made: list[HandedIn], text: str, sheet: SheetRead) -> None:
    """Tie the time to the attempt that it is for."""
    *earlier, last = made
    known = ledger.find(TimeRead, last.part, last.student)
    if any(text == event.text or _moment(text) == (_moment(event.text) or 0) for event in known):
        return
    attempt: int | None = last.attempt
    dated = [one for one in made if _is_dated(one, text)]
    untimed = [one for one in earlier if not time_on_sheet(ledger, one)]
    if dated:
        attempt = dated[-1].attempt
    elif _is_earlier(text, known) or (earlier and sheet.saved < last.saved - SAME_SITTING):
        if len(untimed) != 1:
            return
        attempt = untimed[0].attempt
    elif _moment(text) and _moment(time_on_sheet(ledger, last)):
        attempt = None
    about: dict = {"part": last.part, "student": last.student, "source": sheet.source}
    ledger.add(TimeRead(text=text, attempt=attempt, **about))


def _is_dated(attempt: HandedIn, text: str) -> bool:
    """Whether the attempt's files bear this time in their zip."""
    moment = _moment(text)
    try:
        packed = datetime.strptime(str(attempt.receipt.packed), "[%Y, %m, %d, %H, %M, %S]")
    except ValueError:
        return False
    return moment is not None and abs(moment - packed) <= SAME_MOMENT


def _is_earlier(text: str, known: list[TimeRead]) -> bool:
    moment, others = _moment(text), (_moment(event.text) for event in known)
    return any(moment and other and moment < other for other in others)


def _moment(text: str) -> datetime | None:
    """By the clock on the wall, which is enough to put times in order."""
    try:
        return times.read(text, UTC)
    except ValueError:
        return None
