"""Telling when points were lost for a cause that may be ours, so that a person must decide.

The student's own machine may have had a package, a file, the network, a newer Python or more time.
"""

import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ...checks.observing import Observation
from ...checks.outline import Cell
from ...checks.verdicts import NOT_ATTEMPTED, RIGHT, Verdict
from ..isolation.code import Code, parsed

LACKING = {
    "ModuleNotFoundError": "a package",
    "ImportError": "a package",
    "PackageNotFoundError": "a package",
    "FileNotFoundError": "a file",
    "PermissionError": "a file",
    "OSError": "a file or the network",
    "URLError": "the network",
    "ConnectionError": "the network",
    "ConnectionRefusedError": "the network",
    "gaierror": "the network",
}
# A line like these may be right in the version of Python that stands beside it.
NEWER_SYNTAX = {
    r"""(?i)\b(f|fr|rf)["'].*\{|f-string""": (3, 12),
    r"\btype +\w+.*=|\b(def|class) +\w+\[": (3, 12),
    r"""(?i)\b(t|tr|rt)["'].*\{|\bexcept +[\w.]+ *,""": (3, 14),
}
OUR_PYTHON = sys.version_info[:2]


@dataclass(frozen=True)
class Failure:
    """A statement or a cell that ended in an exception."""

    code: Code
    error_type: str
    message: str


def has_lost_points(test: Cell, verdict: Verdict, answer: str) -> bool:
    """Whether a test cell's points were lost in any other way than by giving no `answer`."""
    is_blank = verdict.status == NOT_ATTEMPTED and not answer
    return bool(test.points) and verdict.status != RIGHT and not is_blank


def limit_under_load(limits_hit: Iterable[Observation]) -> str:
    """Return the cause in words if the machine's load may be why a limit was hit, or else ""."""
    if any(seen.is_under_load for seen in limits_hit):
        return "The code hit a time limit while the machine was too busy to run it."
    return ""


def cause_in(failure: Failure, python: str) -> str:
    """Return why one failure may be ours, or else "". `python` is the notebook's version."""
    kind = failure.error_type
    error = failure.message.partition("\n")[0][:200].replace("`", "").removeprefix(f"{kind}: ")
    if kind in LACKING:
        return f"Grading may lack {LACKING[kind]} that the student had ({kind}: {error})."
    theirs = tuple(map(int, re.findall(r"\d+", python)[:2]))
    is_newer = False
    if kind == "SyntaxError":
        text = f"{error}\n{failure.code.line}"
        is_newer = theirs > OUR_PYTHON and "invalid syntax" in error
        is_newer |= any(re.search(p, text) and v > OUR_PYTHON for p, v in NEWER_SYNTAX.items())
    elif kind == "AttributeError" and (not theirs or theirs > OUR_PYTHON):
        module = re.match(r"module '(\w+)", error)
        is_newer = bool(module and module[1] in sys.stdlib_module_names)
    if is_newer:
        ours = ".".join(map(str, OUR_PYTHON))
        return f"The code may need a newer Python than {ours} ({kind}: {error})."
    return ""


def cause_behind(test: Cell, code: Sequence[str], failures: Iterable[Failure], python: str) -> str:
    """Return the first such cause among the failures that a test depends on, or else "".

    `code` is what ran before the test. A failure matters if it left a name unset or unchanged
    that the test uses, itself or through that code.
    """
    statements = [parsed(text) for source in code for text in parsed(source).statements]
    variables = set().union(*(s.binds for s in statements if not s.only_defines))
    needed = set(parsed(test.source).uses)
    while more := set().union(*(s.uses for s in statements if s.binds & needed)) - needed:
        needed |= more
    for failure in failures:
        source = failure.code.source
        touched = failure.code.binds | failure.code.reads & variables
        if failure.code.syntax_error:
            touched = frozenset(re.findall(r"\w+", source))
        is_unknown = "import *" in source or "run_line_magic('run'" in source
        if (touched & needed or is_unknown) and (cause := cause_in(failure, python)):
            return cause
    return ""
