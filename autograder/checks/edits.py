"""Small edits of Python code, each given as the text that replaces one node of its tree."""

import ast
import itertools
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from .slots import MODULES, Slot, is_attribute_of_self, is_idle

# What the student is told to look at.
OPERATOR, NUMBER, AXIS, NAME = "an operator", "a number", "an axis or a shape", "a name"
CALL, ORDER, PLACE = "a function that it calls", "the order of things", "where it stands"
EXTRA, MISSING, START = "something that it should not do", "something missing", "a starting value"

OPERATORS: dict[type, str] = {
    ast.Add: "- *",
    ast.Sub: "+ /",
    ast.Mult: "/ + @ **",
    ast.Div: "* - //",
    ast.FloorDiv: "/",
    ast.Pow: "*",
    ast.MatMult: "*",
    ast.BitAnd: "|",
    ast.BitOr: "&",
}
COMPARISONS = [
    (ast.Eq, ast.NotEq, ast.Gt, ast.GtE, ast.Lt, ast.LtE),
    (ast.In, ast.NotIn),
    (ast.Is, ast.IsNot),
]
Families = Sequence[Sequence[str]]  # groups of functions that are taken for one another
FAMILIES = [
    family.split()
    for family in (
        "log log2 log10 log1p exp",
        "sum mean max min prod",
        "sum len count_nonzero getnnz",
        "nanmean mean",
        "argmax argmin max",
        "argsort sort",
        "sorted list set",
        "maximum minimum",
        "floor ceil round",
        "zeros ones",
        "any all",
        "dot multiply",
        "sqrt abs square",
        "int float",
        "vstack hstack",
        "union1d intersect1d concatenate",
        "append extend",
        "logsumexp sum",
    )
]


@dataclass(frozen=True)
class Edit:
    slot: Slot
    kind: str
    text: str
    line: int = 0  # by default, that of the node
    then: "Edit | None" = None  # the other half of a move

    @property
    def discards(self) -> bool:
        before, after = (
            set(re.findall(r"[\w.]+", t)) for t in (bracketed(self.slot.node), self.text)
        )
        lost = before - after
        return any(f"{word}.".startswith(f"{name}.") for word in lost for name in self.slot.names)

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Raises SyntaxError if the text makes no sense."""
        halves = [self, *filter(None, [self.then])]
        nodes = [half._parsed() for half in halves]
        try:
            for half, node in zip(halves, nodes, strict=True):
                half.slot.put(node)
            yield
        finally:
            for half in halves:
                half.slot.put(half.slot.node)

    def _parsed(self) -> ast.AST:
        old, body = self.slot.node, ast.parse(self.text).body
        new: Any = body[0] if len(body) == 1 else ast.If(ast.Constant(True), body, [])
        new = new if isinstance(old, ast.stmt) else new.value
        for node in ast.walk(new):
            ast.copy_location(node, old)
        return new


def changes(slot: Slot, further_families: Families = ()) -> Iterator[Edit]:
    """Edits that swap or drop something."""
    families = [*FAMILIES, *further_families]
    if isinstance(slot.node, ast.stmt):
        yield from _of_statement(slot)
    elif slot.field == "func":
        yield from (Edit(slot, CALL, text) for text in _relatives(slot.node, families))
    elif slot.is_value or isinstance(slot.node, ast.Name):
        is_axis = getattr(slot.parent, "arg", "") in ("axis", "keepdims")
        for kind, text in _of_value(slot, families):
            if text.strip("()") not in (*slot.barred, *MODULES):
                yield Edit(slot, AXIS if is_axis else kind, text)


def _of_value(slot: Slot, families: Families) -> Iterator[tuple[str, str]]:
    node, is_start = slot.node, isinstance(slot.parent, ast.Assign | ast.Tuple)
    if isinstance(node, ast.Name) or is_attribute_of_self(node):
        if slot.is_value:
            yield from ((NAME, name) for name in slot.names if name != ast.unparse(node))
            yield from ((CALL, name) for name in _relatives(node, families))
            yield from ((NAME, number) for number in "012" if _takes_a_number(slot))
        return
    if is_start and ast.unparse(node) in ("0", "0.0", "-1"):
        yield START, "-1e999"
    match node:
        case ast.Constant(bool(value)):
            yield NUMBER, str(not value)
        case ast.Constant(int(value) | float(value)):
            yield from ((NUMBER, str(n)) for n in sorted({0, 1, value - 1, value + 1} - {value}))
            yield from ((NUMBER, name) for name in slot.names)
        case ast.BinOp(left, op, right):
            a, b = bracketed(left), bracketed(right)
            yield from ((OPERATOR, f"{a} {sign} {b}") for sign in _swaps(op))
            yield from ((EXTRA, a), (EXTRA, b))
            if not isinstance(op, ast.Add | ast.Mult):
                yield ORDER, ast.unparse(ast.BinOp(right, op, left))
            yield from ((ORDER, text) for text in _regrouped(node))
        case ast.Compare(left, [op], [right]):
            others = next(group for group in COMPARISONS if type(op) in group)
            for other in (other for other in others if other is not type(op)):
                yield OPERATOR, ast.unparse(ast.Compare(left, [other()], [right]))
            yield EXTRA, bracketed(left)
        case ast.BoolOp(op, values):
            yield (
                OPERATOR,
                (" or " if isinstance(op, ast.And) else " and ").join(map(bracketed, values)),
            )
            yield from ((EXTRA, bracketed(value)) for value in values)
        case ast.IfExp(_, body, orelse):
            yield from ((EXTRA, bracketed(body)), (EXTRA, bracketed(orelse)))
        case ast.UnaryOp(_, inner) | ast.Attribute(inner) | ast.Subscript(inner):
            yield EXTRA, bracketed(inner)
        case ast.Tuple([first, second]) if slot.field == "slice":
            swapped = f"{ast.unparse(second)}, {ast.unparse(first)}"
            yield AXIS, swapped if ":" not in swapped else f"_np.s_[{swapped}]"
        case ast.Tuple(items):
            yield from ((ORDER, ast.unparse(ast.Tuple(order))) for order in _exchanged(items))
        case ast.Call(func, args, keywords):
            yield from ((EXTRA, bracketed(inner)) for inner in args)
            if isinstance(func, ast.Attribute):
                yield EXTRA, bracketed(func.value)
            for order in _exchanged(args):
                yield ORDER, ast.unparse(ast.Call(func, order, keywords))
            for dropped in keywords:
                kept = [keyword for keyword in keywords if keyword is not dropped]
                yield EXTRA, ast.unparse(ast.Call(func, args, kept))
        case ast.ListComp(_, [loop]) | ast.GeneratorExp(_, [loop]) if loop.ifs:
            yield EXTRA, bracketed(node).replace(f" if {ast.unparse(loop.ifs[0])}", "")


def _of_statement(slot: Slot) -> Iterator[Edit]:
    node, block = slot.node, getattr(slot.parent, slot.field)
    match node:
        case ast.AugAssign(target, op, value):
            name, change = ast.unparse(target), bracketed(value)
            yield from (Edit(slot, OPERATOR, f"{name} {s}= {change}") for s in [*_swaps(op), ""])
            yield Edit(slot, OPERATOR, f"{name} = {ast.unparse(ast.BinOp(target, op, value))}")
        case ast.Assign([target], value):
            yield Edit(slot, OPERATOR, f"{ast.unparse(target)} += {bracketed(value)}")
            if isinstance(target, ast.Tuple):
                for order in _exchanged(target.elts):
                    yield Edit(slot, ORDER, f"{ast.unparse(ast.Tuple(order))} = {bracketed(value)}")
        case ast.Expr(value):
            for name in slot.names:
                yield Edit(slot, MISSING, f"{name} = {bracketed(value)}")
        case ast.If(_, body):
            yield Edit(slot, EXTRA, ast.unparse(ast.Module(body, [])))
    if not isinstance(node, ast.FunctionDef | ast.Return | ast.Import | ast.ImportFrom):
        yield Edit(slot, EXTRA, "pass")
    if isinstance(node, ast.For | ast.While | ast.If) and slot.index is not None:
        text, last = ast.unparse(node), node.body[-1]
        kept, node.body = node.body, node.body[:-1] or [ast.Pass()]
        without_last, node.body = ast.unparse(node), kept
        yield Edit(slot, PLACE, f"{without_last}\n{ast.unparse(last)}", last.lineno)
        head, rest = text.split("\n", 1)
        for index, other in enumerate(block):
            if isinstance(other, ast.Assign | ast.AugAssign | ast.Expr) and not is_idle(other, ""):
                inside = f"    {ast.unparse(other)}"
                lines = [head, inside, rest] if index < slot.index else [head, rest, inside]
                removal = Edit(Slot(other, slot.parent, slot.field, index), PLACE, "pass")
                yield Edit(slot, PLACE, "\n".join(lines), other.lineno, removal)


def _regrouped(node: ast.BinOp) -> Iterator[str]:
    """With its parentheses around the other pair."""
    if isinstance(left := node.left, ast.BinOp):
        yield ast.unparse(ast.BinOp(left.left, left.op, ast.BinOp(left.right, node.op, node.right)))
    if isinstance(right := node.right, ast.BinOp):
        first = ast.BinOp(node.left, node.op, right.left)
        yield ast.unparse(ast.BinOp(first, right.op, right.right))
    if isinstance(call := node.left, ast.Call) and len(call.args) == 1:
        inside = ast.BinOp(call.args[0], node.op, node.right)
        yield ast.unparse(ast.Call(call.func, [inside], call.keywords))


def _relatives(function: ast.expr, families: Families) -> list[str]:
    name = ast.unparse(function).rpartition(".")[-1]
    owner = f"{bracketed(function.value)}." if isinstance(function, ast.Attribute) else ""
    others = [other for family in families if name in family for other in family if other != name]
    return [owner + other for other in dict.fromkeys(others)]


def _exchanged(items: list[Any]) -> Iterator[list[Any]]:
    for i, j in itertools.combinations(range(len(items)), 2):
        yield [items[{i: j, j: i}.get(k, k)] for k in range(len(items))]


def _swaps(op: ast.operator) -> list[str]:
    return OPERATORS.get(type(op), "").split()


def bracketed(node: ast.AST) -> str:
    return f"({ast.unparse(node)})"


def _takes_a_number(slot: Slot) -> bool:
    is_argument = isinstance(slot.parent, ast.keyword | ast.BinOp | ast.Compare | ast.UnaryOp)
    return is_argument or slot.field in ("args", "slice", "elts", "lower", "upper")
