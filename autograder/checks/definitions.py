"""The student's own code behind an answer, and copies of it. This runs beside that code."""

import ast
import copy
import inspect
import linecache
import math
import re
import time
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from .slots import TICK

# An edited copy of such code could overwrite a file, or reach the real namespace.
REACHES_OUT = re.compile(
    r"open|os|shutil|subprocess|pathlib|Path|pickle|joblib|save\w*|dump|tofile|write\w*|unlink"
    r"|get_ipython|eval|exec|globals|input|sleep|modules|__import__"
    r"|to_(csv|excel|feather|hdf|html|json|latex|markdown|orc|parquet|pickle|sql|stata|xml)"
)


def functions_behind(answer: Any) -> list[FunctionType]:
    """The answer's own functions or methods, and then those that they call."""
    found = _own_functions(answer)
    for function in found:
        for value in globals_of(function).values():
            found += [other for other in _own_functions(value) if other not in found]
    return found


def globals_of(function: FunctionType) -> dict[str, Any]:
    namespace = function.__globals__
    return {name: namespace[name] for name in names_in(function.__code__) if name in namespace}


class NoCopy(Exception):
    """The answer's source is not to be had, or is not safe to edit."""


class Copy:
    """The definitions behind an answer, as trees to edit and run in a namespace of their own."""

    def __init__(self, answer: Any) -> None:
        functions, self.name = functions_behind(answer), getattr(answer, "__name__", "")
        if any(REACHES_OUT.fullmatch(name) for f in functions for name in names_in(f.__code__)):
            raise NoCopy
        places = dict.fromkeys(filter(None, map(_place, reversed(functions))))
        self.files = {_statements(file)[number]: file for file, number in places}
        if self.name not in (definition.name for definition in self.files):
            raise NoCopy
        data = {
            name: value
            for function in functions
            for name, value in globals_of(function).items()
            if not callable(value) and not isinstance(value, ModuleType)
        }
        self.given = functions[0].__globals__ | copy.deepcopy(data)
        self.given |= {"_np": np, "_tick": self._tick, "_carefully": _carefully}
        self.given["print"] = lambda *args, **kwargs: None
        self.deadline = math.inf
        self.fingerprint = [linecache.getlines(file) for file in self.files.values()], data
        for node in (node for definition in self.files for node in ast.walk(definition)):
            if isinstance(node, ast.For | ast.While):
                node.body.insert(0, ast.copy_location(ast.parse(TICK).body[0], node))
        self._code = {definition: self._compiled(definition) for definition in self.files}

    def answer(self, *edited: Any) -> Any:
        """The answer as the trees now stand, of which only those named have changed."""
        namespace = dict(self.given)
        for definition, code in self._code.items():
            exec(self._compiled(definition) if definition in edited else code, namespace)
        return namespace[self.name]

    def quote(self, definition: Any, line: int) -> str:
        text = linecache.getline(self.files[definition], line).strip()
        return f"{definition.name}, line {line}: {text}"

    def _compiled(self, definition: Any) -> CodeType:
        return compile(ast.Module([definition], []), self.files[definition], "exec")

    def _tick(self) -> None:
        if time.process_time() > self.deadline:
            raise OutOfTime


class OutOfTime(BaseException):
    """An edit has made a loop endless. `except Exception` in that loop cannot catch this."""


def without_arithmetic_errors(answer: Any) -> Any:
    """A copy that goes on past 0 / 0 and log 0, as NumPy does. None if there can be no copy."""
    try:
        own = Copy(answer)
    except NoCopy:
        return None
    for definition in own.files:
        ast.fix_missing_locations(_Careful().visit(definition))
    return own.answer(*own.files)


class _Careful(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.op, ast.Div):
            return node
        divide = ast.parse("lambda a, b: a / b", mode="eval").body
        return self._call("divide", divide, [node.left, node.right])

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        name = ast.unparse(node.func).split(".")[-1]
        is_risky = name in ("log", "log2", "log10", "log1p", "exp", "sqrt")
        is_plain = len(node.args) == 1 and not node.keywords
        return self._call(name, node.func, node.args) if is_risky and is_plain else node

    def _call(self, name: str, function: ast.expr, args: list[ast.expr]) -> ast.AST:
        return ast.Call(
            ast.Name("_carefully", ast.Load()), [ast.Constant(name), function, *args], []
        )


def _carefully(name: str, function: Callable[..., Any], *args: Any) -> Any:
    try:
        return function(*args)
    except (ArithmeticError, ValueError):
        return getattr(np, name)(*map(float, args))


def _own_functions(value: Any) -> list[FunctionType]:
    members = [m for c in value.__mro__ for m in vars(c).values()] if inspect.isclass(value) else []
    functions = (inspect.unwrap(m) for m in (value, *members) if callable(m))
    return [f for f in functions if inspect.isfunction(f) and _is_own(f)]


def _is_own(function: FunctionType) -> bool:
    return function.__globals__.get("__name__") == "__main__"


def names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        yield from names_in(constant) if isinstance(constant, CodeType) else ()


def _place(function: FunctionType) -> tuple[str, int] | None:
    """The cell, and the number of the `def` or `class` in it, that the function comes from."""
    file, line = function.__code__.co_filename, function.__code__.co_firstlineno
    for number, node in enumerate(_statements(file)):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            first = min(part.lineno for part in (node, *node.decorator_list))
            if first <= line <= (node.end_lineno or 0):
                return file, number
    return None


def _statements(file: str) -> list[Any]:
    try:
        return ast.parse("".join(linecache.getlines(file))).body
    except SyntaxError:
        return []
