"""Telling the student's own cells from the master's, with or without metadata."""

import re

from ...checks.outline import ANSWER, PROSE, SETUP, TEST, WRITTEN, WRITTEN_STUB, Cell
from ..master import Master, defined_names, defines, squeezed, wordings
from .reading import HandedCell, Notebook
from .work import OwnCell, Work

UNFINISHED = re.compile(r"^\s*raise NotImplementedError", re.MULTILINE)


def likeness(notebook: Notebook, master: Master) -> int:
    """How many of the master's answers the notebook has a cell for."""
    named = {name for cell in notebook.cells for name in (cell.name, cell.id)}
    defined = {name for cell in notebook.cells for name in defined_names(cell.source)}
    answers = master.having(ANSWER, WRITTEN)
    return sum(cell.name in named or bool(defines(cell) & defined) for cell in answers)


def rebuild(notebook: Notebook, master: Master) -> Work:
    originals = [_original(cell, master) for cell in notebook.cells]
    work = Work(notebook.file, repairs=list(notebook.repairs))
    if not any(cell.name for cell in notebook.cells):
        work.repairs.append("Found the exercises by their content: the cells had no metadata.")
    retyped: list[OwnCell] = []  # code answers in text cells
    question = None  # the written question that an added text cell would answer
    for cell, original in zip(notebook.cells, originals, strict=True):
        if original:
            question = _question_at(original, question, master)
        if not _is_given(cell, original):
            own = _own_cell(cell, original, question, master)
            work.cells.append(own)
            if own.kind == "markdown" and set(own.answers) & {
                c.name for c in master.having(ANSWER)
            }:
                retyped.append(own)
    _settle_retyped(work, retyped)
    for answer in master.having(ANSWER):
        _settle_versions(work, answer)
    _note_changes(work, notebook, originals, master)
    return work


def _original(cell: HandedCell, master: Master) -> Cell | None:
    """The master's cell that this one began as."""
    text = squeezed(cell.source)
    clues = (
        lambda known: cell.name and cell.name == known.name,
        lambda known: cell.id == known.id,
        lambda known: known.role != WRITTEN and text in wordings(known),
        lambda known: known.role == PROSE and cell.kind != "code" and _same_start(cell, known),
    )
    return next((known for clue in clues for known in master.cells if clue(known)), None)


def _same_start(cell: HandedCell, known: Cell) -> bool:
    return cell.source.strip()[:60] == known.released.strip()[:60]


def _is_given(cell: HandedCell, original: Cell | None) -> bool:
    """Whether the cell holds nothing that the student wrote."""
    text = squeezed(cell.source)
    if text in ("", squeezed(WRITTEN_STUB)):
        return True
    return original is not None and text in wordings(original)


def _question_at(original: Cell, current: Cell | None, master: Master) -> Cell | None:
    for exercise in master.exercises:
        if exercise.answer.role == WRITTEN and original in (exercise.prompt, exercise.answer):
            return exercise.answer
    return None if original.role in (PROSE, ANSWER) else current


def _own_cell(
    cell: HandedCell, original: Cell | None, question: Cell | None, master: Master
) -> OwnCell:
    role = original.role if original else ""
    if original and role == WRITTEN:
        return OwnCell("markdown", cell.source.replace(WRITTEN_STUB, "").strip(), [original.name])
    if original and role == PROSE and cell.kind == "markdown":
        added = [line for line in cell.source.splitlines() if line not in original.released]
        return OwnCell("markdown", "\n".join(added), [question.name] if question and added else [])
    defined = defined_names(cell.source)
    if answers := [known.name for known in master.having(ANSWER) if defines(known) & defined]:
        return OwnCell(cell.kind, cell.source, answers)
    if original and role == ANSWER:
        return OwnCell(cell.kind, cell.source, [original.name])
    if cell.kind == "markdown":
        return OwnCell(
            "markdown", cell.source, [question.name] if question and not original else []
        )
    return OwnCell("code", cell.source, edits=original.id if original and role != SETUP else "")


def _settle_retyped(work: Work, retyped: list[OwnCell]) -> None:
    """A text cell holding code is the answer, unless it is an old attempt put aside."""
    in_code = {name for cell in work.cells if cell.kind == "code" for name in cell.answers}
    for cell in retyped:
        if set(cell.answers) <= in_code:
            cell.answers = []
        else:
            cell.kind = "code"
            work.repairs.append(f"Ran the text cell with {', '.join(cell.answers)} as code.")


def _settle_versions(work: Work, answer: Cell) -> None:
    """The last version counts, as in Jupyter, but an unfinished one never replaces another."""
    versions = [
        cell for cell in work.cells if defines(answer) & defined_names(cell.source) and cell.answers
    ]
    finished = [cell for cell in versions if not UNFINISHED.search(cell.source)]
    if finished:
        spare = [
            cell for cell in versions if cell not in finished and cell.answers == [answer.name]
        ]
        work.cells = [cell for cell in work.cells if cell not in spare]
    if len({cell.source for cell in finished}) > 1:
        work.doubts.append(f"{answer.name} is defined in several cells; the last one counted.")


def _note_changes(
    work: Work, notebook: Notebook, originals: list[Cell | None], master: Master
) -> None:
    copies = {
        known: [
            c for c, original in zip(notebook.cells, originals, strict=True) if original is known
        ]
        for known in master.having(ANSWER, WRITTEN, TEST, SETUP)
    }

    def is_intact(known: Cell) -> bool:
        return any(c.kind == known.kind and _is_given(c, known) for c in copies[known])

    def is_moved(known: Cell) -> bool:
        return bool(work.answer(known.name)) and all(_is_given(c, known) for c in copies[known])

    notes = [cell for cell in work.others() if cell.kind == "markdown" and cell.source]
    for known in master.having(WRITTEN):
        if not copies[known] and not work.answer(known.name) and notes:
            work.doubts.append(
                f"The cell of {known.name} is gone; all added text stands in for it."
            )
            for note in notes:
                note.answers.append(known.name)
    changes = {
        "Restored deleted or changed cells": [
            k for k in master.having(TEST, SETUP) if not is_intact(k)
        ],
        "Merged duplicated cells": [known for known in copies if len(copies[known]) > 1],
        "Found answers in other cells": [k for k in master.having(ANSWER, WRITTEN) if is_moved(k)],
    }
    for change, cells in changes.items():
        if cells:
            work.repairs.append(f"{change}: {', '.join(cell.name for cell in cells)}.")
    work.cells = [cell for cell in work.cells if cell.source]
