"""Markdown, formulas and code as inert HTML that needs no network and no script."""

import functools
import html
import re
from typing import Any
from xml.etree.ElementTree import tostring

import jinja2
import nh3
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

TAGS = (
    "p br hr em strong code pre blockquote ul ol li h1 h2 h3 h4 h5 h6 table thead tbody tr th td "
    "div span math mrow mi mn mo mtext mspace mfrac msqrt mroot msub msup msubsup munder mover "
    "munderover mtable mtr mtd mstyle"
)
ATTRIBUTES = {"math": {"display"}, "mspace": {"width"}, "mo": {"stretchy"}, "mi": {"mathvariant"}}
MACRO = re.compile(r"\\(def|newcommand|newenvironment|DeclareMathOperator)")  # may expand for ever


def _formula(latex: str, options: dict[str, Any]) -> str:
    try:
        if not MACRO.search(latex):
            tree = convert_to_element(
                latex, display="block" if options["display_mode"] else "inline"
            )
            # The converter writes its symbols as entities, but leaves a `<` in \text{} bare.
            return tostring(tree, "unicode", short_empty_elements=False).replace("&amp;#x", "&#x")
    except Exception:  # the converter has no one error for bad LaTeX
        pass
    return f"<code>{html.escape(latex)}</code>"


_markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["link", "autolink"])
_markdown.use(dollarmath_plugin, renderer=_formula, double_inline=True)
_markdown.add_render_rule("image", lambda *_: "<em>[an image: see the file handed in]</em>")
_lexer, _formatter = PythonLexer(), HtmlFormatter(cssclass="code")


@functools.lru_cache(maxsize=256)
def text(markdown: str) -> Markup:
    return Markup(nh3.clean(_markdown.render(markdown), set(TAGS.split()), attributes=ATTRIBUTES))


@functools.lru_cache(maxsize=256)
def code(source: str) -> Markup:
    return Markup(highlight(source, _lexer, _formatter))


def number(value: float | None) -> str:
    return "" if value is None else f"{round(value, 2):g}"


_pages = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__), autoescape=True, undefined=jinja2.StrictUndefined
)
_pages.filters.update(text=text, code=code, number=number)
_pages.globals["code_style"] = Markup(_formatter.get_style_defs(".code"))


def page(template: str, **values: Any) -> str:
    return _pages.get_template(template).render(values)
