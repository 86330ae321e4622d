"""From whatever is in a student's folder to their own cells, set against the master."""

import re
from collections.abc import Sequence
from pathlib import Path

from ..limits import MB, Limits
from ..master import Master
from .matching import likeness, rebuild
from .reading import Notebook, Unreadable, read_folder
from .work import Work


def read_submission(folder: Path, master: Master, others: Sequence[Master], limits: Limits) -> Work:
    """Only reads. `others` are the course's other parts, so that a mix-up can be named."""
    try:
        notebooks, problems, ignored = read_folder(folder, limits)
    except Unreadable as refusal:
        return Work(flag=str(refusal))
    candidates = _for_this_part(notebooks, master, others, problems)
    works = [rebuild(notebook, master) for notebook in candidates]
    attempts = [work for work in works if any(cell.answers for cell in work.cells)]
    if not attempts and (problems or not works):
        handed_in = f"No notebook was handed in, only {_some(ignored)}." if ignored else ""
        return Work(flag=" ".join(problems) or handed_in or "Nothing was handed in.")
    work, *rest = sorted(attempts or works, key=lambda w: w.file != f"{master.notebook}.ipynb")
    if attempts and any(other.cells != work.cells for other in rest):
        names = _some([attempt.file for attempt in attempts])
        return Work(flag=f"There are differing versions of the notebook: {names}.")
    if sum(len(cell.source) for cell in work.cells) > limits.code_mb * MB:
        return Work(
            flag=f"The cells written in {work.file} exceed {limits.code_mb:g} MB (code_mb)."
        )
    work.doubts += problems
    if work.file != f"{master.notebook}.ipynb":
        work.repairs.insert(0, f"Recognised {work.file} by its content.")
    if ignored := ignored + [other.file for other in works if other is not work]:
        work.repairs.append(f"Did not use {_some(ignored)}.")
    return work


def other_part_in(folder: Path, master: Master, others: Sequence[Master], limits: Limits) -> str:
    """What is amiss, if the folder holds another part's notebook and none of this part."""
    try:
        notebooks = read_folder(folder, limits)[0]
    except Unreadable:
        return ""
    known = [n for n in notebooks if any(likeness(n, part) for part in (master, *others))]
    problems: list[str] = []
    return "" if _for_this_part(known, master, others, problems) else " ".join(problems)


def _for_this_part(
    notebooks: list[Notebook], master: Master, others: Sequence[Master], problems: list[str]
) -> list[Notebook]:
    candidates = []
    for notebook in notebooks:
        best = max([master, *others], key=lambda part: likeness(notebook, part))
        if not likeness(notebook, best):
            problems.append(f"{notebook.file} holds none of this assignment's exercises.")
        elif best is not master:
            problems.append(f"{notebook.file} is the notebook of {best.assignment}.")
        else:
            candidates.append(notebook)
    return candidates


def _some(names: list[str]) -> str:
    shown = ", ".join(re.sub(r"\s", " ", name) for name in names[:5])
    return f"{shown} and {len(names) - 5} more" if len(names) > 5 else shown
