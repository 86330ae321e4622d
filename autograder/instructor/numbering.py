"""Numbering a lesson's exercises in their order, so that one can be added, moved or deleted."""

import re
from collections import Counter
from string import ascii_uppercase

from nbformat import NotebookNode

HEADING = re.compile(r"(?m)^(### +)(Exercise|Question)(?: +(\d+|[A-Z]))?(?= *(?:[:(]|$))")
LABEL = r"(?:\d+|[A-Z])\b"
# "Exercise 3", "Exercises 3 to 7" and "Questions A and B", unless they are another part's.
MENTION = re.compile(
    rf"(?<!Part \d's )(?<!Part \d, )"
    rf"\b(Exercise|Question)s? +{LABEL}(?:(?:, | and | or | to ){LABEL})*+"
    r"(?! (?:of|in) Part)"
)


def number_exercises(notebook: NotebookNode) -> list[str]:
    """Number the headings "### Exercise: ..." from 1, and letter "### Question: ..." from A.

    A number that the author has written is replaced, there and wherever the text mentions it.
    Returns the mentions that fit no heading, or several, and so were left as they are.
    """
    texts = [cell for cell in notebook.cells if cell.cell_type == "markdown"]
    headings = [found for cell in texts for found in HEADING.finditer(cell.source)]
    in_digits = {found[2] for found in headings if (found[3] or "").isdigit()} | {"Exercise"}
    counts: Counter[str] = Counter()
    labels, meant = [], dict[tuple[str, str], list[str]]()
    for found in headings:
        word = found[2]
        counts[word] += 1
        has_letter = word not in in_digits and counts[word] <= len(ascii_uppercase)
        labels.append(ascii_uppercase[counts[word] - 1] if has_letter else str(counts[word]))
        meant.setdefault((word, found[3]), []).append(labels[-1])
    unclear = []

    def renewed(mention: re.Match) -> str:
        def new_label(old: re.Match) -> str:
            fitting = meant.get((mention[1], old[0]), [])
            if len(fitting) == 1:
                return fitting[0]
            unclear.append(f"{mention[1]} {old[0]}")
            return old[0]

        return re.sub(rf"\b{LABEL}", new_label, mention[0]) if counts[mention[1]] else mention[0]

    remaining = iter(labels)
    for cell in texts:
        lines = []
        for line in cell.source.split("\n"):
            start = ""
            if heading := HEADING.match(line):
                start, line = f"{heading[1]}{heading[2]} {next(remaining)}", line[heading.end() :]
            lines.append(start + MENTION.sub(renewed, line))
        cell.source = "\n".join(lines)
    return list(dict.fromkeys(unclear))
