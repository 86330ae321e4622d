"""The table that `grade` ends with."""

from rich.console import Console
from rich.table import Table

from ..shell import shortest
from .class_report import ClassReport
from .markup import number

LONGEST_TABLE = 40


def summarise(report: ClassReport) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    everyone = report.results
    unsettled = [s for s in everyone if s.cause or s.doubts]
    shown = everyone if len(everyone) <= LONGEST_TABLE else unsettled
    table = Table("student", "score", "status", "diagnosis", box=None, pad_edge=False)
    table.columns[0].overflow, table.columns[1].justify = "fold", "right"
    for result in shown:
        score = f"{number(result.score)}/{number(report.master.max_score)}"
        mistakes = ", ".join(sorted(result.mistakes)) or result.unnamed
        diagnosis = result.cause or " ".join(filter(None, [mistakes, *result.doubts]))
        row = result.student, "" if result.score is None else score, result.status, diagnosis
        table.add_row(*map(_printable, row))
    if shown:
        console.print(table)
    console.print(
        f"\n{len(everyone)} handed in: {report.regraded} graded in this run, "
        f"{len(everyone) - len(report.scored)} flagged, "
        f"{sum(bool(s.to_mark) for s in everyone)} with answers to mark in Formgrader, "
        f"{sum(bool(s.repairs or s.doubts) for s in everyone)} with notes in the report."
    )
    for line in [f"Left out: {line}" for line in report.left_out()] + report.warnings():
        console.print(_printable(line), style="yellow")
    for label, name in (("Grades", "grades.csv"), ("Report", "report.html")):
        console.print(f"{label}: {shortest(report.folder / name)}", soft_wrap=True)


def _printable(text: str) -> str:
    """A file name must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
