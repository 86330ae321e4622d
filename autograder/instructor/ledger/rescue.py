"""Going on after the ledger is lost, with what our notes in the gradebook can still tell."""

from dataclasses import replace

from nbgrader.api import Gradebook

from . import gradebook_rows as rows
from .events import Commented, DateSet, HandedIn, Removed, Scored, Voided
from .gradebook import DATES, MARKS, STAMP, Put
from .marks import standing
from .results import voided
from .store import Ledger

SOURCE = "the gradebook, after a loss"


def rescue(book: Gradebook, ledger: Ledger) -> None:
    """Add each part's attempts, marks, dates and voided exercises as they were last written.

    The ledger may be new, or an older copy.
    """
    rows.lock(book)
    for part in rows.dates(book):
        note = rows.read_note(book, part, MARKS)
        if note is None:
            rows.write_note(book, part, DATES, None)  # so they are all read as nbgrader's own
            continue
        about: dict = {"part": part, "source": SOURCE}
        for name in sorted(voided(ledger, part) ^ set(note["void"])):
            ledger.add(Voided(exercise=name, is_void=name in note["void"], **about))
        for removal in note["removed"]:
            ledger.add(replace(Removed(**removal), source=SOURCE))
        for student, seconds in note["dates"].items():
            ledger.add(DateSet(student=student, seconds=seconds, **about))
        for student, own in note["students"].items():
            for attempt in own["attempts"]:
                ledger.add(replace(HandedIn(**attempt), source=SOURCE, is_older=False))
            for cell, fields in own["cells"].items():
                _add_marks(ledger, Put(*fields), about | {"student": student, "cell": cell})
        rows.write_note(book, part, MARKS, note | {"up_to": ledger.stamp[0]})
    ledger.commit()
    rows.write_note(book, "", STAMP, ledger.stamp)
    book.db.commit()


def _add_marks(ledger: Ledger, put: Put, about: dict) -> None:
    """An empty box withdraws whatever an older ledger has."""
    where, cell = (about["part"], about["student"]), about["cell"]
    mark = standing([e for e in ledger.find(Scored, *where) if e.cell == cell], put.answer)
    if mark or (put.score, put.extra) != (None, None):
        event = Scored(answer=put.answer, score=put.score, extra=put.extra, **about)
        event.points, event.earned, event.is_unsure = put.points, put.earned, put.is_queried
        event.withdraws = mark.answer if mark else None
        ledger.add(event)
    said = standing([e for e in ledger.find(Commented, *where) if e.cell == cell], put.answer)
    if said or put.comment:
        answer, replaced = put.commented_answer or put.answer, said.answer if said else None
        ledger.add(Commented(answer=answer, text=put.comment, withdraws=replaced, **about))
