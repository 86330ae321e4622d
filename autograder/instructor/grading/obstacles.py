"""What keeps a test cell from meaning in the grader what it means in Jupyter.

A test runs in another process than the answers, so it cannot change the variables that they use.
We look for such tests as the master's own solution is graded, before there is any handout.
"""

import ast
from collections.abc import Iterable
from typing import Any

from ...checks.outline import ANSWER, DEMO, SETUP, TEST, Cell
from ...checks.plain import copied, is_plain, unchanged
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
        place = namespace.cells.index(test)
        self.above, self.below = namespace.cells[:place], namespace.cells[place + 1 :]
        # The globals that the answers' functions use, and those that the test uses.
        self.shared = self._with_helpers(_in_functions(self._statements(ANSWER)))
        self.used = self._with_helpers(set(self.code.uses))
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
        deleted = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Del)}
        bound = self._bound()
        rebound = bound & (self.shared | self._answers_to_keep(deleted))
        if rebound:
            return (
                f"The test assigns to or deletes `{min(rebound)}`, a global of an answer. {ADVICE}"
            )
        changed = self._changed(nodes)
        if changed:
            return f"The test changes `{min(changed)}`, of which it has only a copy. {ADVICE}"
        for name in sorted(self.shared & self.used & self.namespace.globals.keys()):
            if self._differs_for_answers(name):
                return (
                    f"The test reads `{name}`, which has another value in the answers' process. "
                    "Have an answer return what the test should see."
                )
        if self.student.not_plain:
            return str(self.student.not_plain)
        return self.namespace.failure

    def _statements(self, *roles: str) -> list[str]:
        """Return the statements of the cells above the test that have one of these roles."""
        cells = [cell for cell in self.above if cell.role in roles]
        return [text for cell in cells for text in parsed(cell.source).statements]

    def _with_helpers(self, names: set[str]) -> set[str]:
        """Return the names, with the globals of the given functions among them, and so on."""
        helpers = self._statements(SETUP, DEMO, TEST)
        while True:
            more = _in_functions([text for text in helpers if parsed(text).binds & names])
            if more <= names:
                return names
            names |= more

    def _bound(self) -> set[str]:
        """Return the global names that the test binds or deletes, itself or through a helper."""
        given = self._statements(SETUP, DEMO, TEST)
        bound = set(self.code.rebinds)
        for statement in map(parsed, self.code.statements):
            if statement.imports and statement.source in self._statements(ANSWER):
                continue  # to import again changes nothing
            if statement.imports and statement.source in given:
                bound |= statement.binds & self.namespace.answers
            else:
                bound |= statement.binds
        for helper in map(parsed, given):
            if helper.binds & self.used:
                bound |= helper.rebinds
        return bound

    def _answers_to_keep(self, deleted: set[str]) -> set[str]:
        """Return the answers' names, but for variables that the test may reuse as its own."""
        names = self.namespace.names
        read_later: set[str] = set()
        for cell in reversed(self.below):
            code = parsed(cell.source)
            if cell.role == TEST:
                read_later = ((read_later | code.refers) - code.binds) | code.reads
            elif cell.role == ANSWER:
                read_later -= names.of_answer[cell.name]
        return self.namespace.answers - (names.variables - read_later - deleted)

    def _changed(self, nodes: list[ast.AST]) -> set[str]:
        """Return the names of the copies that the test has changed in place."""
        names = {name for name, value, old in self.watched if not _is_same(old, value)}
        for node in nodes:
            if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load):
                names |= {root_name(node)} & (self.shared - self.namespace.answers)
        return names

    def _differs_for_answers(self, name: str) -> bool:
        """Whether given data is no longer the same in both processes, as a count of calls."""
        ours = self.namespace.globals[name]
        if not is_plain(ours) or not _is_same(ours, ours):
            return False
        seen = self.student.look_up(name)
        return not seen.problem and not _is_same(ours, seen.value)

    def _watch(self, name: str, value: Any) -> None:
        if _is_same(value, value):  # or it cannot be compared, as with NaN among objects
            self.watched.append((name, value, _copy(value)))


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


def _is_same(first: Any, second: Any) -> bool:
    try:
        return unchanged(_copy(first), _copy(second))
    except (TypeError, AttributeError, ValueError):  # they are not even of the same kind
        return False


def _copy(value: Any) -> Any:
    return sorted(map(repr, value)) if isinstance(value, set) else copied(value)
