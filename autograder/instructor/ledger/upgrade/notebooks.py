"""Rewriting the code that was written for version 1.0, whose modules have moved.

Most of its figure functions are gone as well. Their calls become comments, and the pictures that
they drew are taken from the course's worked solutions.
"""

import ast
import hashlib
import io
import json
import re
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .... import files

# The solutions come last, so that a run which was interrupted still finds their pictures.
FOLDERS = ("source", "notebooks", "release", "work", "solutions")
GONE_BY_LESSON = {
    "multinomial": "class_sizes term_rates underflow evidence",
    "bernoulli": "coins votes by_length head_starts informative_terms crossing",
    "evaluation": "class_rates commonest_terms reliability",
    "complement": "starving invented_counts bursts reweighting plane two_opinions",
    "semi_supervised": "Run follow_em before_and_after batches rounds takeover compare label_curve",
}
# Today's modules have a few of these names too, but they take other arguments.
GONE = {
    f"autograder.plots.{lesson}.{name}"
    for lesson, names in GONE_BY_LESSON.items()
    for name in names.split()
}
MOVED = {
    "autograder.plots": "autograder.lessons.figures",
    "autograder.mistakes": "autograder.checks.mistakes",
    "autograder.mistakes.common": "autograder.checks.common",
} | {
    f"autograder.{old}.{lesson}": f"autograder.lessons.{lesson}.{new}"
    for old, new in {"checks": "exercises", "mistakes": "mistakes", "plots": "plots"}.items()
    for lesson in GONE_BY_LESSON
}
NO_LONGER = "This needs a figure function that the course no longer has."
STORED_RESULT = "This is what the code above gave when the worked solution was last run."
EARLIER_RESULT = "This is what another version of the code above gave in the worked solution."
PICTURE_SUFFIXES = {"image/png": "png", "image/jpeg": "jpg"}

Cell = dict[str, Any]


def rewrite_old_imports(root: Path) -> list[str]:
    """Rewrite the import paths of version 1.0 in a course, and return what to tell the instructor.

    This covers the notebooks in `FOLDERS` and the Python files in source/. Students' submissions
    are never changed, nor is any file that has no old import. A second run changes nothing.
    """
    lines, has_changed = [], False
    for path in _paths(root):
        name = path.relative_to(root)
        try:
            if path.suffix == ".py":
                change = _rewritten_module(path)
            else:
                change = _rewritten_notebook(path, _solution_cells(root, name.parts[1]))
        except (OSError, ValueError, SyntaxError, LookupError, TypeError, AttributeError):
            lines.append(f"Left {name.as_posix()} as it is, since it cannot be read.")
            continue
        if change:
            files.write(path, change.content)
            lines.append(change.description(name))
            has_changed = True
    if has_changed:
        lines.append("Run `bayes-course build` to renew the editions of the rewritten masters.")
    return lines


def _paths(root: Path) -> Iterator[Path]:
    for folder in FOLDERS:
        suffixes = (".ipynb", ".py") if folder == "source" else (".ipynb",)
        for path in sorted((root / folder).rglob("*")):
            is_hidden = any(part.startswith(".") for part in path.relative_to(root).parts)
            if path.suffix in suffixes and path.is_file() and not is_hidden:
                yield path


@dataclass
class Change:
    """A file's new content, and the cells whose figures can no longer be drawn."""

    content: bytes = b""
    stored: list[str] = field(default_factory=list)  # these show the worked solution's pictures
    lost: list[str] = field(default_factory=list)

    def description(self, name: Path) -> str:
        text = f"Rewrote the imports of version 1.0 in {name.as_posix()}."
        if name.parts[0] not in ("source", "work"):  # the others only repeat their master
            return text
        if self.stored:
            text += f" Stored pictures replace the old figure code in: {', '.join(self.stored)}."
        if self.lost:
            text += f" Old figure code is now a comment, with no picture: {', '.join(self.lost)}."
        return text


def _rewritten_module(path: Path) -> Change | None:
    content = path.read_bytes()
    encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
    source = content.decode(encoding)
    code = Rewriter().rewrite(source)
    if code.text == source:
        return None
    return Change(code.text.encode(encoding), lost=[path.name] if code.has_lost_calls else [])


def _rewritten_notebook(path: Path, solution_cells: dict[str, Cell]) -> Change | None:
    notebook = json.loads(path.read_bytes())
    old_cells, cells = notebook["cells"], []
    rewriter, change = Rewriter(), Change()
    for index, cell in enumerate(old_cells):
        source = "".join(cell["source"])
        if cell["cell_type"] != "code" or (code := rewriter.rewrite(source)).text == source:
            cells.append(cell)
            continue
        code_cell = cell | {"source": code.text.splitlines(keepends=True)}
        if not code.has_lost_calls:
            cells.append(code_cell)
            continue
        figure = None
        if cell.get("id") in solution_cells and not _is_inside_exercise(old_cells[index + 1 :]):
            figure = _figure_cell(cell, code, solution_cells[cell["id"]])
        if not figure:
            cells.append(code_cell)
            change.lost.append(cell.get("id", f"cell {index + 1}"))
            continue
        if not code.is_all_lost:
            cells.append(code_cell | {"outputs": [], "execution_count": None})
        cells.append(figure)
        change.stored.append(cell["id"])
    if cells == old_cells:
        return None
    stamp = notebook["metadata"].get("bayes_course", {})
    if stamp.get("as_given") == _as_given(old_cells):  # or our change would pass for a learner's
        stamp["as_given"] = _as_given(cells)
    text = json.dumps(notebook | {"cells": cells}, indent=1, ensure_ascii=False) + "\n"
    change.content = text.encode(errors="backslashreplace")
    return change


def _as_given(cells: list[Cell]) -> str:
    """Return the digest with which version 1.1 stamped a self-study notebook."""
    sources = ["".join(cell["source"]) for cell in cells]
    return hashlib.sha256(ascii([*filter(str.strip, sources)]).encode()).hexdigest()[:16]


def _is_inside_exercise(later_cells: list[Cell]) -> bool:
    """Tell whether an answer comes before any text. New text here would pass for its question."""
    for cell in later_cells:
        if cell["metadata"].get("nbgrader", {}).get("solution"):
            return True
        if cell["cell_type"] == "markdown":
            return False
    return False


def _solution_cells(root: Path, part: str) -> dict[str, Cell]:
    """Return the worked solution's cells by id, without answers, tests and locked cells."""
    with_role = set()
    for cell in _cells_in(root / "source" / part):
        if any(map(cell["metadata"].get("nbgrader", {}).get, ("solution", "grade", "locked"))):
            with_role.add(cell["id"])
    return {c["id"]: c for c in _cells_in(root / "solutions" / part) if c["id"] not in with_role}


def _cells_in(folder: Path) -> list[Cell]:
    cells = []
    for path in folder.glob("*.ipynb"):
        try:
            cells += [cell for cell in json.loads(path.read_bytes())["cells"] if "id" in cell]
        except (OSError, ValueError, KeyError, TypeError):
            continue  # it is reported when its own turn comes
    return cells


def _figure_cell(cell: Cell, code: "Rewritten", solved: Cell) -> Cell | None:
    """Return a Markdown cell with what `solved` drew and printed, or None if that is nothing.

    It takes the place of `cell` if no code is left there. Otherwise it is to follow that cell.
    """
    blocks: list[str] = []
    attachments: dict[str, dict[str, str]] = {}
    for output in solved.get("outputs", []):
        if output.get("name") == "stdout" and not code.still_prints:
            blocks.append(_fenced("".join(output["text"]), "text"))
        for kind, data in output.get("data", {}).items():
            if kind in PICTURE_SUFFIXES:
                name = f"figure-{len(attachments) + 1}.{PICTURE_SUFFIXES[kind]}"
                attachments[name] = {kind: "".join(data).strip()}
                blocks.append(f"![The stored figure](attachment:{name})")
    if not blocks:
        return None
    source = "".join(cell["source"])
    is_same_code = source.split() == "".join(solved["source"]).split()
    note = STORED_RESULT if is_same_code else EARLIER_RESULT
    if code.is_all_lost:
        blocks[:0] = [_fenced(f"# {NO_LONGER}\n{source}", "python"), f"*{note}*"]
        identity = {"id": cell["id"], "metadata": cell["metadata"]}
    else:
        blocks.insert(0, f"*{note}*")
        identity = {"id": f"{cell['id'][:57]}-figure", "metadata": {}}
    text = "\n\n".join(blocks).splitlines(keepends=True)
    return {"attachments": attachments, "cell_type": "markdown", **identity, "source": text}


def _fenced(text: str, language: str) -> str:
    fence = "```"
    while fence in text:
        fence += "`"
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


@dataclass(frozen=True)
class Rewritten:
    """The new code of one cell or file."""

    text: str
    has_lost_calls: bool
    is_all_lost: bool  # nothing is left to run
    still_prints: bool


class Rewriter:
    """Rewrites the cells of one notebook in order, and follows what their names stand for."""

    def __init__(self) -> None:
        self._imported = {"autograder": "autograder"}  # the old path behind each name
        self._lost: set[str] = set()  # variables that only commented code defines

    def rewrite(self, source: str) -> Rewritten:
        if "autograder" not in source and len(self._imported) == 1:
            return Rewritten(source, False, False, False)
        text = SourceText(source)
        lost: list[ast.stmt] = []
        for statement in text.tree.body:
            for node in ast.walk(statement):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    self._note_import(node)
            found = self._lost_statements(statement)
            for node in found:
                comments = text.lines_of(node)
                if not lost or lost[-1].end_lineno != node.lineno - 1:  # say it once for a run
                    comments.insert(0, NO_LONGER)
                text.replace_statement(node, [], comments)
                lost.append(node)
            if statement in found:
                self._lost |= _assigned(statement)
            else:
                self._lost -= _assigned(statement)
                _rewrite_paths(statement, text, skipping=found)
            if isinstance(statement, ast.Assign | ast.FunctionDef):
                for name in _assigned(statement) - {"autograder"}:
                    self._imported.pop(name, None)
        kept = [statement for statement in text.tree.body if statement not in lost]
        prints = any(_dotted(node) == "print" for statement in kept for node in ast.walk(statement))
        return Rewritten(text.edited(), bool(lost), not kept and text.is_all_python, prints)

    def _note_import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            if isinstance(node, ast.Import):
                name = alias.asname or alias.name
                paths = {name: alias.name}
            elif alias.name == "*":
                beginning = f"{node.module}."
                paths = {p.removeprefix(beginning): p for p in GONE if p.startswith(beginning)}
            else:
                paths = {alias.asname or alias.name: f"{node.module}.{alias.name}"}
            for name, path in paths.items():
                if path.partition(".")[0] == "autograder":
                    self._imported[name] = path
                else:
                    self._imported.pop(name, None)

    def _lost_statements(self, statement: ast.stmt) -> list[ast.stmt]:
        """Return what cannot run: plain calls inside a block if that is all, or else the whole."""
        own_names = _own_names(statement)
        uses = {node for node in ast.walk(statement) if self._is_lost(_dotted(node), own_names)}
        if not uses:
            return []
        calls: list[ast.stmt] = []
        for node in ast.walk(statement):
            if isinstance(node, ast.Expr) and uses.intersection(ast.walk(node)):
                calls.append(node)
                uses.difference_update(ast.walk(node))
        return [statement] if uses else calls

    def _is_lost(self, dotted: str, own_names: set[str]) -> bool:
        name, dot, rest = dotted.partition(".")
        if name in own_names:
            return False
        return name in self._lost or self._imported.get(name, "") + dot + rest in GONE


def _dotted(node: ast.AST) -> str:
    """Return the name that an expression reads, such as `plot.rounds`, or "" if it is no name."""
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
        return node.id
    if isinstance(node, ast.Attribute) and _dotted(node.value):
        return f"{_dotted(node.value)}.{node.attr}"
    return ""


def _assigned(node: ast.AST) -> set[str]:
    """Return the names that code assigns to, apart from local ones."""
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return {node.name}
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return {node.id}
    if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store):
        return {_dotted(node.value)} - {""}
    if isinstance(node, ast.comprehension):
        return set()
    return {name for child in ast.iter_child_nodes(node) for name in _assigned(child)}


def _own_names(statement: ast.stmt) -> set[str]:
    """Return the names that a statement binds before it reads them, such as its parameters."""
    names = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, ast.comprehension | ast.For):
            names |= _assigned(node.target)
        elif isinstance(node, ast.FunctionDef):
            variables = (found for found in ast.walk(node) if isinstance(found, ast.Name))
            names |= {name.id for name in variables if isinstance(name.ctx, ast.Store)}
    return names


def _rewrite_paths(node: ast.AST, text: "SourceText", skipping: list[ast.stmt]) -> None:
    """Replace the old paths in imports, in dotted names and in calls of `import_module`."""
    if node in skipping:
        return
    if isinstance(node, ast.Import):
        if any(alias.name in MOVED for alias in node.names):
            aliases = [ast.alias(MOVED.get(a.name, a.name), a.asname) for a in node.names]
            text.replace(node, ast.unparse(ast.Import(aliases)))
    elif isinstance(node, ast.ImportFrom):
        _rewrite_from_import(node, text)
    elif isinstance(node, ast.Attribute) and _dotted(node) in MOVED:
        text.replace(node, MOVED[_dotted(node)])
    elif isinstance(node, ast.Call) and _dotted(node.func).endswith("import_module"):
        for argument in node.args:
            if isinstance(argument, ast.Constant) and argument.value in MOVED:
                text.replace(argument, f'"{MOVED[str(argument.value)]}"')
    else:
        for child in ast.iter_child_nodes(node):
            _rewrite_paths(child, text, skipping)


def _rewrite_from_import(node: ast.ImportFrom, text: "SourceText") -> None:
    old_module = node.module or ""
    paths = [f"{old_module}.{alias.name}" for alias in node.names]
    if node.level or MOVED.keys().isdisjoint([old_module, *paths]):
        return
    by_module: dict[str, list[str]] = {}
    for alias, path in zip(node.names, paths, strict=True):
        if path in GONE:
            continue
        module, name = MOVED.get(old_module, old_module), alias.name
        if path in MOVED:
            module, _, name = MOVED[path].rpartition(".")
        bound = alias.asname or alias.name
        by_module.setdefault(module, []).append(name if name == bound else f"{name} as {bound}")
    imports = [f"from {module} import {', '.join(names)}" for module, names in by_module.items()]
    if GONE.intersection(paths):
        comments = [NO_LONGER, *text.lines_of(node)]
    else:
        comments = re.findall(r"# ?(.*)", "\n".join(text.lines_of(node)))
    text.replace_statement(node, imports, comments)


class SourceText:
    """Code with its syntax tree, in which nodes can be replaced and all else stays as it is."""

    def __init__(self, source: str) -> None:
        self._lines = source.encode().splitlines(keepends=True)  # `ast` counts columns in bytes
        self._newline = "\r\n" if "\r\n" in source else "\n"
        self._edits: list[tuple[int, int, str]] = []
        self.tree, self.is_all_python = _parse_leniently(self._lines)

    def lines_of(self, node: ast.stmt) -> list[str]:
        start, end = self._span(node)
        first, *others = b"".join(self._lines)[start:end].decode().splitlines()
        return [first, *(line.removeprefix(self._indent(node)) for line in others)]

    def replace(self, node: ast.stmt | ast.expr, new: str) -> None:
        self._edits.append((*self._span(node), new))

    def replace_statement(self, node: ast.stmt, statements: list[str], comments: list[str]) -> None:
        """Put other statements, or none, in the place of this one, with comments above them."""
        indent = self._indent(node)
        next_line = self._newline + indent
        comments = [f"# {comment}".rstrip() for comment in comments]
        if self._has_own_lines(node):
            if not statements and indent:  # a block must not be left empty
                statements = ["pass"]
            self.replace(node, next_line.join(comments + statements))
        else:
            start = self._offset(node.lineno, len(indent))
            self._edits.append((start, start, "".join(line + next_line for line in comments)))
            self.replace(node, "; ".join(statements) or "pass")

    def edited(self) -> str:
        content = b"".join(self._lines)
        for start, end, new in sorted(self._edits, reverse=True):
            content = content[:start] + new.encode() + content[end:]
        return content.decode()

    def _has_own_lines(self, node: ast.stmt) -> bool:
        before = self._lines[node.lineno - 1][: node.col_offset]
        after = self._lines[(node.end_lineno or node.lineno) - 1][node.end_col_offset :]
        return not before.strip() and after.strip(b"; \t\r\n")[:1] in (b"", b"#")

    def _indent(self, node: ast.stmt) -> str:
        return _indent_of(self._lines[node.lineno - 1]).decode()

    def _span(self, node: ast.stmt | ast.expr) -> tuple[int, int]:
        first_line = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
        end = self._offset(node.end_lineno or node.lineno, node.end_col_offset or 0)
        return self._offset(first_line, node.col_offset), end

    def _offset(self, line: int, column: int) -> int:
        return sum(map(len, self._lines[: line - 1])) + column


def _indent_of(line: bytes) -> bytes:
    return line[: len(line) - len(line.lstrip(b" \t"))]


def _parse_leniently(original: list[bytes]) -> tuple[ast.Module, bool]:
    """Parse code without the lines that are not Python, such as IPython's magics and slips.

    Also returns whether every line was Python.
    """
    lines = list(original)
    while True:
        try:
            return ast.parse(b"".join(lines).decode()), lines == original
        except SyntaxError as error:
            filled = [index for index, line in enumerate(lines) if line != b"\n"]
            earlier = [index for index in filled if index < (error.lineno or 0)]
            index = earlier[-1] if earlier else filled[0]
            stand_in = _indent_of(lines[index]) + b"pass\n"
            lines[index] = b"\n" if lines[index] == stand_in else stand_in
