"""What a cell's code defines and uses. Nothing is run."""

import ast
import functools
import symtable
import sys
import warnings
from dataclasses import dataclass

from IPython.core.inputtransformer2 import TransformerManager

DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
# `ast.unparse` needs four frames a level, and must manage whatever Python itself can compile.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 4500))


@dataclass(frozen=True)
class Code:
    source: str  # plain Python
    statements: tuple[str, ...] = ()
    binds: frozenset[str] = frozenset()
    reads: frozenset[str] = frozenset()  # as it runs, before it has bound them itself
    refers: frozenset[str] = frozenset()  # in its functions, whenever they are called
    only_defines: bool = False
    syntax_error: str = ""
    line: str = ""

    @property
    def uses(self) -> frozenset[str]:
        return self.reads | self.refers


@functools.lru_cache(maxsize=512)
def parsed(cell: str) -> Code:
    try:
        with warnings.catch_warnings(action="ignore"):
            source = _as_python(cell)
            symtable.symtable(source, "cell", "exec")  # for its errors, with their true lines
            return _analysed(source, ast.parse(source).body)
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


def _analysed(source: str, body: list[ast.stmt]) -> Code:
    statements = tuple(map(ast.unparse, body))
    binds, reads, refers = frozenset[str](), frozenset[str](), frozenset[str]()
    for node, text in zip(body, statements, strict=True):
        table = symtable.symtable(text, "cell", "exec")
        symbols, inner = table.get_symbols(), _inside_magics(node)
        read = {
            s.get_name() for s in symbols if s.is_referenced() or isinstance(node, ast.AugAssign)
        }
        reads |= read.union(*(code.reads for code in inner)) - binds
        refers = refers.union(*map(_globals, table.get_children()), *(c.refers for c in inner))
        bound = {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}
        binds = binds.union(bound, *(code.binds for code in inner))
    only_defines = all(isinstance(node, DEFINITIONS) for node in body) and "import *" not in source
    return Code(source, statements, binds, reads, refers, only_defines)


def _inside_magics(statement: ast.stmt) -> list[Code]:
    """The code that a magic such as `%%time` is given, which Python sees as a string."""
    return [
        parsed(argument.value)
        for call in ast.walk(statement)
        if isinstance(call, ast.Call)
        and getattr(call.func, "attr", "") in ("run_line_magic", "run_cell_magic")
        for argument in call.args[1:]
        if isinstance(argument, ast.Constant) and isinstance(argument.value, str)
    ]


def _globals(table: symtable.SymbolTable) -> set[str]:
    used = {s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()}
    return used.union(*map(_globals, table.get_children()))
