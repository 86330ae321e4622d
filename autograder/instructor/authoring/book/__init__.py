"""The course as a static web site. We write Markdown, and Sphinx makes the site of it."""

import io
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace, patch_docutils

from .... import files
from ...course import Course
from ...errors import CourseError
from ...package import TEMPLATE
from ...reports.markup import formula
from . import counts, downloads, pages

HERE = Path(__file__).parent
MARKER = ".bayes-course-book"
SETTINGS = {
    "project": "The Naive Bayes course",
    "html_title": "The Naive Bayes course",
    "extensions": ["myst_parser", "sphinx.ext.githubpages", __name__],
    "myst_enable_extensions": ["amsmath", "dollarmath"],
    "myst_dmath_double_inline": True,
    "smartquotes": False,
    "suppress_warnings": ["myst.header", "misc.highlighting_failure"],
    "html_theme": "furo",
    "html_math_renderer": "mathml",
    "html_static_path": [str(HERE / "static")],
    "html_css_files": ["book.css"],
    "html_copy_source": False,
    "html_show_copyright": False,
    "html_use_index": False,
}


def build(course: Course, folder: Path, address: str, solutions: bool) -> Path:
    """Returns the front page. An earlier book in `folder` stays until the new one is whole."""
    if address and not re.fullmatch(r"https?://[^\s?#()<>\"]+", address):
        raise CourseError(f"{address!r} is no address such as https://example.org/course/.")
    if folder.exists() and any(folder.iterdir()) and not (folder / MARKER).exists():
        raise CourseError(f"{folder} holds other things than a book. Name a new folder.")
    address = address and address.removesuffix("index.html").rstrip("/") + "/"
    for part in course.assignments():
        course.is_lesson(part)  # one that cannot be read must not go missing unnoticed
    with tempfile.TemporaryDirectory() as scratch:
        source, site = Path(scratch, "source"), Path(scratch, "site")
        for part in course.lessons():
            for name, content in pages.of_part(course, part, address, solutions).items():
                files.write(source / part / name, content)
            for name, content in downloads.of_part(course, part, address, solutions).items():
                files.write(site / part / name, content)
        own = course.root / course.folders.source_directory / "glossary.md"
        shutil.copy(own if own.exists() else TEMPLATE / "source" / own.name, source)
        front = (HERE / "front.md").read_text(encoding="utf-8")
        files.write(source / "index.md", front + pages.contents(course.lessons()))
        files.write(site / "_static" / "counts.js", counts.script())
        files.write(site / MARKER, "")
        for warning in _run_sphinx(source, site):
            course.warn(warning.removeprefix(f"{source}/"))
        if folder.exists():
            shutil.rmtree(folder)
        shutil.move(site, folder)
    return folder / "index.html"


def _run_sphinx(source: Path, site: Path) -> list[str]:
    warnings = io.StringIO()
    with patch_docutils(), docutils_namespace():
        places = source, None, site, source / ".doctrees"
        Sphinx(*places, "html", dict(SETTINGS), status=None, warning=warnings).build()
    return re.sub(r"\x1b\[[\d;]*m", "", warnings.getvalue()).splitlines()


def setup(app: Sphinx) -> None:
    """Sphinx calls this. MathML needs no script, and so no network."""
    app.add_html_math_renderer("mathml", (_write_formula, None), (_write_formula, None))


def _write_formula(writer: Any, node: nodes.Element) -> None:
    is_block = isinstance(node, nodes.math_block)
    mathml = formula(node.astext().strip(), {"display_mode": is_block})
    writer.body.append(f'<div class="formula">{mathml}</div>' if is_block else mathml)
    raise nodes.SkipNode
