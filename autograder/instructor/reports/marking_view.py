"""The notebook in autograded/ that Formgrader shows: made afresh, without student HTML."""

import html
import json
from pathlib import Path
from typing import Any

from ...checks.outline import TEST, WRITTEN, Cell
from .. import cache, stored
from ..course import Course
from ..grading.records import Record
from ..ledger.outcomes import Result
from ..master import Master, without_markers
from . import markup

KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}

# Formgrader's own script stops short if MathJax cannot be fetched. Our formulas do not need it.
PREAMBLE = (
    "<script>window.MathJax ||= {Hub: {Startup: {signal: {Interest: f => f('End')}}}}</script>"
    # Formgrader says nothing when it cannot save, as after the ledger has renewed a row's id.
    "<script>window.jQuery?.(document).ajaxError(() => alert('That was NOT saved. The answer or "
    "its mark may have changed since this page was loaded. Reload the page.'))</script>"
    "<style>.rendered_html :is(td, th) {padding-right: 1em} blockquote {font-size: 1em}"
    ".rendered_html pre {white-space: pre-wrap} mtd[columnalign=right] {text-align: -webkit-right}"
    "mtd[columnalign=left] {text-align: left}</style>"
)


def path(course: Course, master: Master, student: str) -> Path:
    return course.folder("autograded", master.assignment, student) / f"{master.notebook}.ipynb"


def write(course: Course, master: Master, results: list[Result]) -> None:
    """A notebook is left alone if it is, byte for byte, what its record gave before."""
    part = cache.key(master)
    for result in results:
        if result.judged is None:
            continue
        place, answers = path(course, master, result.student), result.judged.answers
        key = cache.key("view", part, result.judged.record, answers)
        if cache.get(key) != stored.file_digest(place):
            stored.renew(place, json.dumps(notebook(master, result.record, answers)))
            cache.put(key, stored.file_digest(place))


def notebook(master: Master, record: Record, answers: dict[str, str]) -> dict[str, Any]:
    """`answers` are the digests by which the ledger will know what a marker saw."""
    work = record.work
    notes = [f"Not graded: {record.flag}"] if record.flag else []
    listed = "".join(
        f"<li>{html.escape(note)}</li>"
        for note in notes + record.doubts + work.doubts + work.repairs
    )
    cells = [_html(f"{PREAMBLE}<h1>{html.escape(master.title)}</h1><ul>{listed}</ul>")]
    for exercise in master.exercises:
        answer, source = exercise.answer, work.answer(exercise.answer.name)
        task = f"### {exercise.title}\n\n{exercise.task_of(record.verdicts)}"
        cells.append(_html(markup.text(task, exercise.prompt)))
        if answer.role == WRITTEN:
            shown = "".join(markup.text(c.source, c) for c in work.answer_cells(answer.name))
            cells.append(_marked(_html(shown or "<em>No answer.</em>"), answer))
            model = markup.text(without_markers(answer.source), answer)
            cells.append(_html(f"<blockquote><p><b>Model answer</b></p>{model}</blockquote>"))
        else:
            cells.append(_marked(_code(source or answer.released), answer))
        for test in exercise.tests:
            cells.append(_marked(_code(test.released), test))
            if verdict := record.verdicts.get(test.name):
                data = {"text/html": verdict.html(), "text/plain": verdict.text()}
                cells[-1]["outputs"] = [
                    {"output_type": "display_data", "data": data, "metadata": {}}
                ]
    if work.others():
        cells.append(_html("<h3>Other cells that the student wrote</h3>"))
    for cell in work.others():
        cells.append(
            _code(cell.source) if cell.kind == "code" else _html(markup.text(cell.source, cell))
        )
    return {
        "cells": [cell | {"id": f"cell-{number}"} for number, cell in enumerate(cells)],
        "metadata": {
            "kernelspec": KERNEL,
            "language_info": {"name": "python"},
            "bayes_course": {"answers": answers},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }


def _html(inert: str) -> dict[str, Any]:
    """One line of HTML, with nothing in it that Formgrader's Markdown would read anew."""
    line = str(inert).translate({ord(special): f"&#{ord(special)};" for special in "\n\r$\\`"})
    return {"cell_type": "markdown", "metadata": {}, "source": f"<div>{line}</div>"}


def _code(source: str) -> dict[str, Any]:
    unrun: dict[str, Any] = {"metadata": {}, "outputs": [], "execution_count": None}
    return {"cell_type": "code", "source": source, **unrun}


def _marked(cell: dict[str, Any], known: Cell) -> dict[str, Any]:
    is_answer = known.role != TEST
    marks = {"grade_id": known.name, "solution": is_answer, "locked": not is_answer, "task": False}
    points = {} if known.points is None else {"points": known.points}
    return cell | {
        "metadata": {"nbgrader": {**marks, **points, "grade": bool(points), "schema_version": 3}}
    }
