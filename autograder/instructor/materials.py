"""The files beside a master: data, and the instructor's own code. Some go to students."""

import contextlib
import hashlib
import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from ..checks.outline import TEST, Cell

TEXT_TWINS = ("*.py", "*.*md")  # what jupytext saves a notebook as


@dataclass(frozen=True)
class Materials:
    folder: Path
    shipped: list[str]  # relative paths
    kept_back: dict[str, str]  # with the reason, in words
    secret: list[str]  # those kept back that a solution or a hidden test uses
    for_tests: list[str]  # those among them that a hidden test uses
    digests: list[str]  # of those that the master may read

    @classmethod
    def beside(
        cls, folder: Path, notebooks: list[str], cells: list[Cell], ignored: Sequence[str]
    ) -> "Materials":
        folder, twins = folder.absolute(), [f"{name}.*" for name in notebooks]
        found = [path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file()]
        paths = [p for p in found if p.suffix not in (".ipynb", ".pyc") and not _matches(p, [".*"])]
        public = _used(paths, "\n".join(cell.released for cell in cells), folder)
        read = _used(paths, "\n".join(cell.source for cell in cells), folder)
        texts = (cell.source if cell.role == TEST else cell.released for cell in cells)
        for_tests = [
            path.as_posix() for path in sorted(_used(paths, "\n".join(texts), folder) - public)
        ]
        kept_back, secret = {}, []
        for path in (path for path in paths if path not in public):
            if path in read:
                secret.append(path.as_posix())
                kept_back[path.as_posix()] = "only a solution or a hidden test uses it"
            elif _matches(path, [*twins, *TEXT_TWINS, *ignored]):
                kept_back[path.as_posix()] = "it may hold solutions, and no cell names it"
        names = [path.as_posix() for path in paths]
        digests = [
            hashlib.sha256(name.encode() + (folder / name).read_bytes()).hexdigest()
            for name in names
            if name in secret or name not in kept_back
        ]
        shipped = [name for name in names if name not in kept_back]
        return cls(folder, shipped, kept_back, secret, for_tests, digests)

    def contents(self, secret_too: bool = False) -> dict[str, bytes]:
        secret = self.secret if secret_too else []
        return {name: (self.folder / name).read_bytes() for name in self.shipped + secret}

    def contents_for_tests(self) -> dict[str, bytes]:
        """Return the files that tests need where they run beside a student's code."""
        return {name: (self.folder / name).read_bytes() for name in self.shipped + self.for_tests}

    def modules(self) -> list[str]:
        """Return the text of each Python file that the master uses."""
        names = [name for name in self.shipped + self.secret if name.endswith(".py")]
        return [(self.folder / name).read_text("utf-8-sig", "replace") for name in names]

    @contextlib.contextmanager
    def within_reach(self) -> Iterator[None]:
        """Let the master's cells open and import them, as in a kernel started beside it."""
        for name in ("BAYES_COURSE_ARCHIVE", "BAYES_COURSE_CACHE"):
            if os.environ.get(name):
                os.environ[name] = str(Path(os.environ[name]).expanduser().absolute())
        sys.path.append(str(self.folder))
        try:
            with contextlib.chdir(self.folder):
                yield
        finally:
            sys.path.remove(str(self.folder))
            for name, module in list(sys.modules.items()):  # the next part has a `lesson` too
                file = getattr(module, "__dict__", {}).get("__file__")  # getattr may import more
                if str(file).startswith(f"{self.folder}{os.sep}"):
                    del sys.modules[name]


def _matches(path: Path, patterns: Sequence[str]) -> bool:
    return any(fnmatch(part, pattern) for part in path.parts for pattern in patterns)


def _used(paths: list[Path], text: str, folder: Path) -> set[Path]:
    """Those that the text names or imports, and those that such code does in its turn."""
    used = set()
    for path in paths:
        module = re.escape(path.parts[0].removesuffix(".py"))
        imported = rf"(?m)^ *(from|import) +([\w.]+( as \w+)?, *)*{module}\b"
        named = rf"(?<![\w.-]){re.escape(path.name)}(?![\w-])"
        if re.search(named, text) or path.suffix == ".py" and re.search(imported, text):
            used.add(path)
    code = [(folder / p).read_text("utf-8-sig", "replace") for p in used if p.suffix == ".py"]
    rest = [path for path in paths if path not in used]
    return used | _used(rest, "\n".join(code), folder) if code else used
