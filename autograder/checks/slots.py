"""The places in a function or class where an edit can go, and the names that fit there."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

TICK = "_tick()"  # a statement that we put into loops, and that no edit touches
MODULES = ("self", "np", "numpy", "math", "sparse", "scipy", "special", "pd", "pandas")
GROWING = ("append", "extend", "insert")


@dataclass(frozen=True)
class Slot:
    """A node, and where it hangs in its tree."""

    node: Any
    parent: Any
    field: str
    index: int | None
    names: tuple[str, ...] = ()  # the variables that could stand here
    barred: frozenset[str] = frozenset()

    def put(self, node: ast.AST) -> None:
        if self.index is None:
            setattr(self.parent, self.field, node)
        else:
            getattr(self.parent, self.field)[self.index] = node

    @property
    def is_value(self) -> bool:
        is_read = isinstance(getattr(self.node, "ctx", ast.Load()), ast.Load)
        is_module = self.field == "value" and ast.unparse(self.node) in MODULES
        is_part = isinstance(self.node, ast.Slice | ast.Starred) or self.field == "func"
        return isinstance(self.node, ast.expr) and is_read and not is_module and not is_part


def slots(definition: ast.AST) -> list[Slot]:
    """The statements and expressions of a function or class, less prints and docstrings."""
    own = sorted({ast.unparse(n) for n in ast.walk(definition) if is_attribute_of_self(n)})
    # A list must never get into itself: NumPy would fill all memory to make an array of it.
    lists = frozenset(_growing_lists(definition))

    def below(parent: ast.AST, names: tuple[str, ...]) -> Iterator[Slot]:
        if isinstance(parent, ast.FunctionDef | ast.Lambda):
            names = tuple(dict.fromkeys([*_variables(parent), *names, *own]))
        for field, value in ast.iter_fields(parent):
            children = enumerate(value) if isinstance(value, list) else [(None, value)]
            for index, node in children:
                if isinstance(node, ast.AST) and not is_idle(node, field):
                    if isinstance(node, ast.expr | ast.stmt):
                        barred = frozenset() if _only_reads(parent) else lists
                        is_default = isinstance(parent, ast.arguments)
                        allowed = tuple(n for n in names if n not in barred and not is_default)
                        yield Slot(node, parent, field, index, allowed, barred)
                    yield from below(node, names)

    return list(below(definition, ()))


def is_attribute_of_self(node: ast.AST) -> bool:
    return isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "self"


def is_idle(node: ast.AST, field: str) -> bool:
    if isinstance(node, ast.Expr):
        called = getattr(getattr(node.value, "func", None), "id", "")
        return isinstance(node.value, ast.Constant) or called in ("print", TICK[:-2])
    is_note = field in ("annotation", "returns", "decorator_list")
    return is_note or isinstance(node, ast.Assert | ast.Raise | ast.JoinedStr)


def _variables(function: ast.AST) -> list[str]:
    found = [node.arg for node in ast.walk(function) if isinstance(node, ast.arg)]
    names = (node for node in ast.walk(function) if isinstance(node, ast.Name))
    found += [node.id for node in names if isinstance(node.ctx, ast.Store)]
    return [name for name in found if name not in ("self", "_")]


def _growing_lists(definition: ast.AST) -> Iterator[str]:
    for node in ast.walk(definition):
        if isinstance(node, ast.Attribute) and node.attr in GROWING:
            yield ast.unparse(node.value)
        elif isinstance(node, ast.Assign) and ast.unparse(node.value).startswith(("[", "list(")):
            yield from map(ast.unparse, node.targets)


def _only_reads(parent: ast.AST) -> bool:
    if isinstance(parent, ast.Call):
        return getattr(parent.func, "attr", "") not in GROWING
    return isinstance(parent, ast.Attribute | ast.Subscript | ast.Return | ast.Compare | ast.For)
