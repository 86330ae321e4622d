"""Finding the notebooks in a student's folder, whatever they are called."""

import codecs
import io
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..limits import MB, Limits
from . import entries
from .entries import Entry

NBGRADER_FILES = ("timestamp.txt", "submission_secret.txt")


class Unreadable(Exception):
    pass


@dataclass
class HandedCell:
    kind: str
    source: str
    id: str
    name: str  # nbgrader's grade_id


@dataclass
class Notebook:
    file: str
    cells: list[HandedCell]
    repairs: list[str]


def read_folder(folder: Path, limits: Limits) -> tuple[list[Notebook], list[str], list[str]]:
    """The notebooks, what is wrong with files that should have been one, and the other files."""
    notebooks: list[Notebook] = []
    problems: list[str] = []
    ignored: list[str] = []

    def consider(entry: Entry, name: str) -> None:
        try:
            notebooks.append(_notebook(entry, name, limits))
        except Unreadable as cause:
            if ".ipynb" in name.lower():
                problems.append(f"{name} {cause}.")
            else:
                ignored.append(f"{name} (a PDF)" if name.lower().endswith(".pdf") else name)

    found = [
        e for e in entries.of_folder(folder) if not e.is_litter and e.name not in NBGRADER_FILES
    ]
    if cause := entries.excess(found, limits):
        raise Unreadable(cause)
    unpacked = list(found)
    for entry in found:
        if not entry.name.lower().endswith(".zip") or entry.is_link:
            consider(entry, entry.name)
            continue
        try:
            with entries.of_zip(io.BytesIO(entry.read())) as inside:
                unpacked += inside
                if cause := entries.excess(unpacked, limits):
                    raise Unreadable(f"{entry.name}: {cause}")
                for member in (member for member in inside if not member.is_litter):
                    consider(member, f"{entry.name}/{member.name}")
        except entries.READ_ERRORS as error:
            problems.append(f"{entry.name} is not a readable zip ({error}).")
    return notebooks, problems, ignored


def _notebook(entry: Entry, name: str, limits: Limits) -> Notebook:
    if entry.is_link:
        raise Unreadable("is a link, not a file")
    if entry.size > limits.notebook_mb * MB:
        raise Unreadable(f"is larger than {limits.notebook_mb:g} MB (notebook_mb)")
    try:
        content = entry.read()
    except entries.READ_ERRORS as error:
        raise Unreadable(f"cannot be read ({error})") from error
    document = _parsed(content)
    cells = document.get("cells") if isinstance(document, dict) else None
    if not isinstance(cells, list):
        raise Unreadable("has no list of cells, so it is not a notebook of format 4")
    if len(cells) > limits.cells:
        raise Unreadable(f"has more than {limits.cells:g} cells (cells)")
    cells = [cell for cell in cells if isinstance(cell, dict)]
    oddities = {
        "Skipped a byte-order mark.": content.startswith(codecs.BOM_UTF8),
        "Ignored the name of its kernel.": _at(document, "metadata", "kernelspec", "name")
        not in (None, "python3"),
        "Replaced old nbgrader metadata.": any(
            _at(cell, "metadata", "nbgrader")
            and _at(cell, "metadata", "nbgrader", "schema_version") != 3
            for cell in cells
        ),
    }
    return Notebook(name, [*map(_cell, cells)], [note for note, seen in oddities.items() if seen])


def _parsed(content: bytes) -> Any:
    if not content.strip():
        raise Unreadable("is empty")
    if content.startswith(b"%PDF"):
        raise Unreadable("is a PDF, not a notebook")
    try:
        return json.loads(content)
    except UnicodeDecodeError as error:
        raise Unreadable("is not UTF-8 text, as a notebook must be") from error
    except (ValueError, RecursionError) as error:
        what = "is cut short or damaged" if b'"cells"' in content[:200] else "is not a notebook"
        raise Unreadable(f"{what} (as JSON: {error})") from error


def _cell(cell: dict[str, Any]) -> HandedCell:
    lines = cell.get("source") or ""
    source = "".join(map(str, lines)) if isinstance(lines, list) else str(lines)
    source = source.replace("\r\n", "\n").encode(errors="replace").decode()
    kind = "code" if cell.get("cell_type") == "code" else "markdown"
    name = _at(cell, "metadata", "nbgrader", "grade_id") or ""
    return HandedCell(kind, source, str(cell.get("id", "")), str(name))


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
