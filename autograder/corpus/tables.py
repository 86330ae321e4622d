"""A reader's own texts, from a CSV file with a column of texts and a column of labels."""

import csv
import io
import unicodedata
from pathlib import Path

from .data import CorpusError
from .folders import Texts

LARGEST = 200_000_000


def read_table(path: Path, text: str, label: str) -> Texts:
    """`text` and `label` are the headings of the two columns."""
    if path.stat().st_size > LARGEST:
        raise CorpusError(f"{path} is over {LARGEST // 10**6} MB. Take a sample of it.")
    advice = f"{path} is not a CSV file in UTF-8. In a spreadsheet, save it as CSV UTF-8."
    try:
        content = unicodedata.normalize("NFC", path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise CorpusError(advice) from error
    if "\0" in content:
        raise CorpusError(advice)
    wanted = [_tidy(text), _tidy(label)]
    start, header, rows = _from_the_header_on(path, content, wanted)
    found = Texts()
    for number, row in enumerate(rows, start + 1):
        cells = [cell.strip() for cell in row] + [""] * len(header)
        if any(cells[len(header) :]):
            raise CorpusError(
                f"{path}, row {number} has more cells than the header. Quote its text."
            )
        document, name = (cells[header.index(heading)] for heading in wanted)
        if document and name and [_tidy(document), _tidy(name)] != wanted:
            found.texts.append(document)
            found.labels.append(" ".join(name.split()))
        elif any(cells):
            found.notes.append(f"Left out row {number}: it is not a text with a label.")
    return found


def _from_the_header_on(
    path: Path, content: str, wanted: list[str]
) -> tuple[int, list[str], list[list[str]]]:
    """The header's row number, the header, and the rows below it."""
    csv.field_size_limit(LARGEST)
    for delimiter in ",;\t":
        lines = csv.reader(content.split("\n", 20)[:20], delimiter=delimiter, skipinitialspace=True)
        for start, cells in enumerate(lines, 1):
            header = [*map(_tidy, cells)]
            if any(header.count(heading) > 1 for heading in wanted):
                raise CorpusError(f"{path} has two columns of the same name: {cells}.")
            if set(wanted) <= set(header):
                return start, header, _rows(path, content, delimiter)[start:]
    raise CorpusError(
        f"{path} has no columns headed {wanted[0]!r} and {wanted[1]!r}. Its first line is "
        f"{content.partition(chr(10))[0][:100]!r}. Add such a header, or name your columns with "
        "`text=` and `label=`."
    )


def _rows(path: Path, content: str, delimiter: str) -> list[list[str]]:
    rows: list[list[str]] = []
    try:
        rows += csv.reader(
            io.StringIO(content), delimiter=delimiter, skipinitialspace=True, strict=True
        )
    except csv.Error as error:
        raise CorpusError(f"{path}, row {len(rows) + 1} has a stray quotation mark.") from error
    return rows


def _tidy(heading: str) -> str:
    return " ".join(heading.split()).casefold()
