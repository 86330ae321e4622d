"""Cutting a cell into statements. The grader and the student's process must number them alike."""

import ast
import copy
from collections.abc import Callable, Iterator


def as_python(cell: str, transform: Callable[[str], str]) -> str:
    """Return the cell without IPython's syntax. Plain Python keeps its text and line numbers."""
    try:
        ast.parse(cell)
    except SyntaxError:
        return transform(cell)
    return cell


def is_one_line(cell: str) -> bool:
    """Whether IPython may take the cell for a magic without its `%`, such as `pip list`."""
    return len(cell.strip().splitlines()) == 1


def with_single_imports(body: list[ast.stmt]) -> list[ast.stmt]:
    """Return the statements with `import a, b` as two, so that a missing `a` does not cost `b`."""
    statements: list[ast.stmt] = []
    for node in body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for name in node.names:
                single = copy.copy(node)
                single.names = [name]
                statements.append(single)
        else:
            statements.append(node)
    return statements


def guard_inner_imports(tree: ast.AST) -> None:
    """Make each `import a, b` inside a block try `a` and `b` singly first. It fails as before."""
    for node in ast.walk(tree):
        for field in ("body", "orelse", "finalbody"):
            block = getattr(node, field, None)
            if isinstance(block, list):
                block[:] = [new for old in block for new in (*_single_tries(old), old)]


def _single_tries(statement: ast.stmt) -> Iterator[ast.stmt]:
    singles = with_single_imports([statement])
    if len(singles) > 1 and getattr(statement, "module", "") != "__future__":
        for single in singles:
            yield ast.parse(f"try: {ast.unparse(single)}\nexcept ImportError: pass").body[0]
