"""What keeps a test cell from meaning in the grader what it means in Jupyter.

A test runs in another process than the answers, so it cannot change the variables that they use.
We look for such tests as the master's own solution is graded, before there is any handout.
"""

import ast
from collections.abc import Iterable
from typing import Any

from ...checks.outline import ANSWER, DEMO, SETUP, Cell
from ...checks.plain import copied, unchanged
from ..isolation.code import parsed, root_name
from ..isolation.remote import RemoteNotebook
from .namespace import Namespace

ADVICE = (
    "Answers run in another process, and would not see that. "
    "Give the test a variable of its own, and pass that as an argument."
)


class Obstacles:
    """Watches one test cell. Make it just before the cell runs, and call `find` afterwards."""

    def __init__(self, test: Cell, namespace: Namespace, student: RemoteNotebook) -> None:
        self.code, self.namespace = parsed(test.source), namespace
        self.above = namespace.cells[: namespace.cells.index(test)]
        self.shared = self._used_by_answers()
        self.watched: list[tuple[str, Any, Any]] = []  # a name, its value, and a copy of that
        for name in sorted(self.shared & namespace.globals.keys()):
            self._watch(name, namespace.globals[name])
        namespace.on_look_up = self._watch
        self.student = student
        student.not_plain = None

    def find(self) -> str:
        """Return the first obstacle in words for the instructor, or "" if there is none."""
        self.namespace.on_look_up = None
        if self.code.syntax_error:
            return f"{self.code.syntax_error} ({self.code.line})"
        if "get_ipython" in self.code.uses:
            return "The test uses a magic or `!`. These do not work in the grader."
        nodes = list(ast.walk(ast.parse(self.code.source)))
        if any(map(_asks_for_namespace, nodes)):
            return (
                "The test uses `globals()`, `dir()` or `__main__`, which in the grader do not "
                "hold the student's names. Use the names themselves."
            )
        rebound, changed = self._rebound(nodes), self._changed(nodes)
        if rebound:
            return (
                f"The test assigns to or deletes `{min(rebound)}`, a global of an answer. {ADVICE}"
            )
        if changed:
            return f"The test changes `{min(changed)}`, of which it has only a copy. {ADVICE}"
        if self.student.not_plain:
            return str(self.student.not_plain)
        return self.namespace.failure

    def _used_by_answers(self) -> set[str]:
        """Return the global names in the answers' functions, and in given ones that they call."""
        codes = [parsed(cell.source) for cell in self.above if cell.role == ANSWER]
        names = {name for code in codes for name in _in_functions(code.statements)}
        given = [parsed(cell.source) for cell in self.above if cell.role in (SETUP, DEMO)]
        helpers = [text for code in given for text in code.statements]
        while True:
            more = _in_functions([text for text in helpers if parsed(text).binds & names])
            if more <= names:
                return names
            names |= more

    def _rebound(self, nodes: list[ast.AST]) -> set[str]:
        """Return the answers' names that the test deletes, and the shared ones that it binds."""
        earlier = {text for cell in self.above for text in parsed(cell.source).statements}
        bound = set(self.code.rebinds)
        for text in self.code.statements:
            if not (parsed(text).imports and text in earlier):  # to import again changes nothing
                bound |= parsed(text).binds
        for cell in self.above:
            for statement in map(parsed, parsed(cell.source).statements):
                if cell.role != ANSWER and statement.binds & self.code.uses:  # a helper of the test
                    bound |= statement.rebinds
        deleted = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Del)}
        return (bound & self.shared) | (deleted & self.code.binds & self.namespace.answers)

    def _changed(self, nodes: list[ast.AST]) -> set[str]:
        """Return the names of the copies that the test has changed in place."""
        names = {name for name, value, old in self.watched if not unchanged(old, _copy(value))}
        for node in nodes:
            if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load):
                names |= {root_name(node)} & (self.shared - self.namespace.answers)
        return names

    def _watch(self, name: str, value: Any) -> None:
        old = _copy(value)
        if unchanged(old, _copy(value)):  # or it cannot be compared, as with NaN among objects
            self.watched.append((name, value, old))


def _in_functions(statements: Iterable[str]) -> set[str]:
    """Return the global names that the functions and classes of these statements use."""
    names: set[str] = set()
    for text in statements:
        nodes = ast.walk(ast.parse(text))
        if any(isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) for n in nodes):
            names |= parsed(text).refers
    return names


def _asks_for_namespace(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Name("globals" | "dir"), []) | ast.alias("__main__"):
            return True
        case ast.Constant(str(text)):
            return text.startswith("__main__.")  # as `mock.patch` is given
    return False


def _copy(value: Any) -> Any:
    return sorted(map(repr, value)) if isinstance(value, set) else copied(value)
