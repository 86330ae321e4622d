"""Which cells a student's process runs: set-up, their own, and any demonstration that they use."""

import ast
import builtins
import functools
import symtable
import warnings
from dataclasses import dataclass, field

from IPython.core.inputtransformer2 import TransformerManager

from ...checks.outline import ANSWER, DEMO, SETUP
from ..intake.work import Work
from ..master import Master, given


@dataclass(frozen=True)
class Code:
    source: str  # plain Python
    statements: int = 0
    binds: frozenset[str] = frozenset()
    uses: frozenset[str] = frozenset()
    syntax_error: str = ""
    line: str = ""


@dataclass
class Step:
    code: Code
    answers: list[str] = field(default_factory=list)
    is_setup: bool = False


def program(master: Master, work: Work) -> list[Step]:
    setup = [parsed(cell.source) for cell in master.having(SETUP)]
    written = [cell for cell in work.cells if cell.kind == "code"]
    own = [Step(parsed(cell.source), cell.answers) for cell in written if not cell.edits]
    stubs = [
        Step(parsed(given(c))) if work.answer(c.name) else Step(parsed(c.released), [c.name])
        for c in master.having(ANSWER)
    ]
    optional = []
    for cell in master.cells:
        edited = [parsed(copy.source) for copy in written if copy.edits == cell.id]
        optional += edited or ([parsed(cell.source)] if cell.role == DEMO else [])
    demos = needed(optional, by=setup + [step.code for step in stubs + own])
    return [*(Step(code, is_setup=True) for code in setup), *stubs, *map(Step, demos), *own]


def needed(optional: list[Code], by: list[Code]) -> list[Code]:
    """Those optional cells, in order, which define a name that would otherwise be missing."""
    known = set(dir(builtins)).union(*(code.binds for code in by))
    missing = set().union(*(code.uses for code in by)) - known
    chosen: list[Code] = []
    for code in reversed(optional):
        if code.binds & missing:
            chosen.insert(0, code)
            missing |= code.uses - known
    return chosen


@functools.lru_cache(maxsize=256)
def parsed(cell: str) -> Code:
    """Translate IPython's syntax, and find the global names. Nothing is run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            source = _as_python(cell)
            statements = len(ast.parse(source).body)
            table = symtable.symtable(source, "cell", "exec")
        binds = [s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()]
        return Code(source, statements, frozenset(binds), frozenset(_globals_used(table)))
    except SyntaxError as error:
        line = f"line {error.lineno}: {(error.text or '').strip()[:200]}"
        return Code(cell, syntax_error=f"{type(error).__name__}: {error.msg}", line=line)
    except (ValueError, RuntimeError, MemoryError) as error:
        return Code(cell, syntax_error=f"SyntaxError: it cannot be parsed ({error})")


def _as_python(cell: str) -> str:
    try:
        ast.parse(cell)
    except SyntaxError:
        return TransformerManager().transform_cell(cell)
    return cell


def _globals_used(table: symtable.SymbolTable) -> set[str]:
    used = {s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()}
    return used.union(*map(_globals_used, table.get_children()))
