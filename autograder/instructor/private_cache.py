"""The part of the machine's cache that only this user can open, and that no sandbox shows.

What lies there may hold hidden inputs, and is unpickled, so nobody else may read or write it.
"""

import os
from pathlib import Path

from ..corpus import cache

PREFIX = "private-"
MOST_BYTES = 300_000_000  # of all courses together


def folder() -> Path:
    if os.name != "posix":
        raise PermissionError("a folder's owner cannot be checked on this system")
    path = cache.folder() / f"{PREFIX}{os.getuid()}"
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    if (state := path.lstat()).st_uid != os.getuid() or state.st_mode & 0o077:
        raise PermissionError(f"{path} is not private")
    return path


def of_all_users() -> list[Path]:
    return list(cache.folder().glob(f"{PREFIX}*"))


def make_room() -> None:
    """The files that have been unused for longest go first."""
    total = 0
    for path in sorted(folder().iterdir(), key=os.path.getmtime, reverse=True):
        if (total := total + path.stat().st_size) > MOST_BYTES:
            path.unlink()
