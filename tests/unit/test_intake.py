"""From the files that a student hands in to their work, or to a flag."""

import pytest
from courses import NOTEBOOK, PART, checkout, hand_in, solved, untouched, zipped

from autograder.instructor.intake import read_submission
from autograder.instructor.limits import Limits

RIGHT, BLANK, WRONG = solved(), untouched(), solved("adds-classes")
OTHER_PART = "05_semi_supervised"
NAMES = ["multinomial (1).ipynb", "multinomial-1.ipynb", "multinomial-Copy1.ipynb"]
NAMES += ["my homework.ipynb", "multinomial.ipynb.json", "multinomial.ipynb.txt"]
READABLE = {
    **{name: ({name: RIGHT}, name) for name in NAMES},
    "byte-order-mark": ({NOTEBOOK: b"\xef\xbb\xbf" + bytes(RIGHT)}, "byte-order"),
    "crlf": ({NOTEBOOK: bytes(RIGHT).replace(b"\n", b"\r\n").replace(b'\\n"', b'\\r\\n"')}, ""),
    "other-kernel": ({NOTEBOOK: bytes(RIGHT).replace(b'"python3"', b'"conda-ml"')}, "kernel"),
    "zipped": (
        {"work.zip": zipped({f"a/{NOTEBOOK}": RIGHT, f"a/.ipynb_checkpoints/{NOTEBOOK}": WRONG})},
        "work.zip",
    ),
    "blank-beside": ({NOTEBOOK: BLANK, "mine.ipynb": RIGHT}, "mine.ipynb"),
    "same-twice": ({NOTEBOOK: RIGHT, "copy.ipynb": RIGHT}, "copy.ipynb"),
}
FLAGGED = {
    "truncated": ({NOTEBOOK: bytes(RIGHT)[:9000]}, "cut short"),
    "truncated-beside-blank": ({NOTEBOOK: BLANK, "b.ipynb": bytes(RIGHT)[:9000]}, "cut short"),
    "empty": ({NOTEBOOK: b""}, "is empty"),
    "no-files": ({}, "Nothing was handed in"),
    "pdf": ({"homework.pdf": b"%PDF-1.7"}, "a PDF"),
    "pdf-renamed": ({NOTEBOOK: b"%PDF-1.7"}, "is a PDF"),
    "other-part": (untouched(OTHER_PART), OTHER_PART),
    "unrelated": (RIGHT.with_cells([]), "none of this assignment"),
    "two-candidates": ({NOTEBOOK: RIGHT, "final.ipynb": WRONG}, "differing versions"),
    "too-large": ({NOTEBOOK: bytes(RIGHT) + b" " * 3_000_000}, "notebook_mb"),
    "zip-bomb": ({"a.zip": zipped({NOTEBOOK: bytes(30_000_000)})}, "student_mb"),
}


@pytest.fixture
def read(tmp_path):
    def work_in(files, student="a"):
        hand_in(tmp_path, student, files)
        masters = checkout().master(PART), [checkout().master(OTHER_PART)]
        limits = Limits(notebook_mb=2, student_mb=20)
        return read_submission(tmp_path / "submitted" / student / PART, *masters, limits)

    return work_in


@pytest.mark.parametrize("name", READABLE)
def test_a_notebook_is_the_same_work_however_it_comes(read, name):
    files, noted = READABLE[name]
    work, clean = read(files), read(RIGHT, "clean")
    assert (work.flag, work.cells) == ("", clean.cells) and len(clean.cells) >= 7
    assert noted in " ".join(work.repairs) if noted else work.repairs == []


@pytest.mark.parametrize("name", FLAGGED)
def test_what_cannot_be_graded_is_flagged_with_its_cause(read, name):
    files, cause = FLAGGED[name]
    assert cause in read(files).flag
