"""The JSON files that a course keeps. One that cannot be read is an error, never a blank."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from .. import files
from .errors import CourseError

T = TypeVar("T")


def save(path: Path, version: int, data: dict[str, Any]) -> None:
    files.write(path, json.dumps({"format": version, **data}, indent=1))


def load(path: Path, version: int, build: Callable[[dict[str, Any]], T], remedy: str) -> T | None:
    """None if there is no such file. `build` gives its defaults to fields that were added later."""
    if not path.exists():
        return None
    try:
        data = dict(json.loads(path.read_bytes()))
        if data.pop("format") > version:
            raise CourseError(f"{path} was written by a newer bayes-course. Upgrade this one.")
        return build(data)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise CourseError(
            f"{path} is damaged ({error!r}). Restore it from a backup, or {remedy}."
        ) from error


def digest(*things: Any) -> str:
    return hashlib.sha256(ascii(things).encode()).hexdigest()
