"""Reading the owner of a file from its path in a download."""

import re
import unicodedata

from . import canvas, moodle
from .receipts import Receipt


def owner(parts: list[str]) -> tuple[Receipt, list[str]]:
    """Whose the file is, and its path among that student's files."""
    first, *rest = parts
    if found := moodle.owner(first, rest) or canvas.owner(first, rest):
        return found
    if rest:
        return Receipt(name=first), rest
    return Receipt(name=re.sub(r"(?i)\.ipynb.*|\.[^.]*$", "", first)), parts


def student_id(receipt: Receipt) -> str:
    """Safe as a folder, in a URL and in Formgrader's pages, in any script."""
    return (
        "-".join(filter(None, [safe(receipt.name, 80).strip("._-"), receipt.lms_id])) or "student"
    )


def safe(name: str, most_bytes: int) -> str:
    def is_safe(character: str) -> bool:
        return unicodedata.category(character)[0] in "LMN" or character in "._-@"

    kept = "".join(character if is_safe(character) else "_" for character in name)
    return kept.encode()[-most_bytes:].decode(errors="ignore")
