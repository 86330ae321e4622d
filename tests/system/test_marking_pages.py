"""Two markers in a real browser, from their pages to the LMS's sheet and the feedback."""

import pytest
from browsing import jupyter_lab
from courses import PART, edit_master, feedback, graded, hand_in, make_course, read_csv
from marking import answering, table
from playwright.sync_api import expect
from typer.testing import CliRunner

from autograder.instructor.cli import app

DOT = "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"
HTML = "</script><b id=bold>b</b><img src=x onerror=\"document.title='ran'\">"
STUDENTS = {"student-1": f"$x^2$ ![dot](attachment:dot.gif) {HTML}", "=student-2": "=1+1"}
SENTENCES = [
    "Only 2 of the points, see 1.",
    "2 points are missing",
    "0 is not a probability",
    "3rd point: no",
    "1.5 would be generous",
    "See section 3",
    "Needs 1 example",
    "Correct in 2 of 3",
    "Keep 0 in mind",
    "Quite so",
    " 1 space came first",
]
UNSAVED = "not yet in a CSV"


@pytest.fixture
def course(without_running_code, tmp_path, monkeypatch):
    """The second question's rubric cannot be split into points."""
    monkeypatch.chdir(make_course(tmp_path))
    edit_master(tmp_path, lambda m: m.replacing("naive_assumptions", "One point each", "Look for"))
    pasted = {"dot.gif": {"image/gif": DOT}}
    for student, text in STUDENTS.items():
        hand_in(tmp_path, student, answering(text).changed("why_smooth", attachments=pasted))
    graded(tmp_path)
    return tmp_path


def command(name, *args, code=0):
    done = CliRunner().invoke(app, [name, PART, *map(str, args)], catch_exceptions=False)
    assert done.exit_code == code, done.output
    return done.output


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def saved(page, folder):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save CSV").click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def test_two_markers_marks_reach_the_sheet_and_the_feedback(course, page):
    errors, pages = [], course / "results" / PART / "marking"
    page.on("pageerror", lambda error: errors.append(error))
    assert "m2 has 2 to mark" in command("marks", "--split", "m1, m2")
    assert not any(s in path.read_text("utf-8") for s in STUDENTS for path in pages.iterdir())

    page.goto((pages / "m1.html").as_uri())
    answer = page.locator("article", has_text=HTML)
    assert answer.locator("math").count() == 1 and not page.locator("#bold").count()
    assert answer.locator("img").evaluate("picture => picture.naturalWidth") == 1
    press(page, "1", "3", "c", "Enter")
    page.keyboard.type('=2+2, "né" <i>')
    press(page, "Escape", "k", "ArrowRight", "2", "ArrowRight")
    page.reload()
    expect(page.get_by_role("checkbox").nth(1)).to_be_checked()
    press(page, "2", "1", "3", "q", "Enter")
    expect(page.get_by_role("status")).to_contain_text("2 of 2 marked")
    first = saved(page, course)
    assert first.read_text("utf-8").count("\"'=2+2") == 2

    page.goto((pages / "m2.html").as_uri())
    assert not page.get_by_role("checkbox").count()
    press(page, "2", ".", "5", "Enter", "7", "Enter")
    expect(page.get_by_role("alert")).to_contain_text("from 0 to 3")
    output = command("marks", first, saved(page, course), code=1)
    assert "7 is over the maximum" in output and "Marks taken in: 3." in output
    page.get_by_label("Score").fill("2,5")
    assert "still to mark: 0" in command("marks", saved(page, course))
    assert not errors

    (course / "sheet.csv").write_text(
        "Student,ID,SIS Login ID,Section,multinomial (7)\nPoints Possible,,,,40\nA,1,student-1,,\n"
    )
    command("export", "--canvas", "sheet.csv")
    sheet = read_csv(course / "results" / PART / "canvas.csv", "ID")
    assert sheet["1"]["multinomial (7)"] == "38.5"
    returned = feedback(course, "student-1")
    assert "one zero wipes out" in returned and "more text brings" not in returned
    assert '>=2+2, "né" &lt;i&gt;' in returned
    assert table(course)["'=student-2"]["comment"] == '\'=2+2, "né" <i>'
    assert table(course, "naive_assumptions")["student-1"]["marker"] == "m2"


def only_page(course):
    command("marks", "--split", "m1")
    return course / "results" / PART / "marking" / "m1.html"


def shown(page):
    """The answer on the screen, its score and its ticks."""
    ticks = [box.is_checked() for box in page.get_by_role("checkbox").all()]
    answer = page.locator("article:visible").get_attribute("data-answer")
    return answer, page.locator(".score:visible").input_value(), ticks


@pytest.mark.parametrize("has_boxes", [True, False])
def test_a_sentence_typed_outside_the_box_is_a_comment_and_nothing_else(course, page, has_boxes):
    page.goto(only_page(course).as_uri())
    if has_boxes:
        page.get_by_role("checkbox").first.click()
    else:
        press(page, "ArrowRight", "ArrowRight", "1", "Enter", "ArrowLeft")
    comment = page.locator("textarea:visible")
    comment.fill("A kept comment")
    press(page, "Escape", "k", "Enter")
    before = shown(page)
    assert before[1] == "1"
    for sentence in SENTENCES:
        comment.fill("")
        if has_boxes:  # the mouse leaves the focus on a control, which a space would press
            page.get_by_role("checkbox").first.dblclick()
        else:
            page.get_by_role("button", name="Next", exact=True).click()
            page.get_by_role("button", name="Previous").click()
        page.keyboard.type(sentence[:2])
        assert shown(page) == before, sentence
        page.keyboard.type(sentence[2:] + "\n")
        assert (shown(page), comment.input_value()) == (before, sentence.lstrip() + "\n")


def test_shortcuts_wait_for_enter_an_arrow_or_a_click(course, page):
    page.goto(only_page(course).as_uri())
    first = shown(page)
    press(page, "1", "2", "Backspace", "3")
    expect(page.locator("#typed")).to_contain_text("ticks or unticks 1, 3, and moves on")
    press(page, "Escape", "Enter")
    assert shown(page) == first
    press(page, "1", "3", "Enter", "s", "1", ".", "5", "ArrowLeft")
    assert shown(page) == (first[0], "2", [True, False, True])
    press(page, "ArrowRight")
    assert shown(page)[1] == "1.5"
    press(page, "0", "n", "Enter", "2")
    page.get_by_role("button", name="Previous").click()
    assert shown(page)[1] == "0"
    expect(page.get_by_role("status")).to_contain_text("3 of 4 marked")


def test_the_warning_stays_until_the_marker_has_the_latest_file(course, page):
    page.goto(only_page(course).as_uri())
    status, have_it = page.get_by_role("status"), page.get_by_role("button", name="I have the file")
    press(page, "1", "Enter")
    saved(page, course)
    expect(status).to_contain_text(UNSAVED)
    expect(page.get_by_text("Inside Jupyter")).to_be_hidden()
    press(page, "2", "Enter")
    expect(have_it).to_be_hidden()
    saved(page, course)
    have_it.click()
    expect(status).to_have_text("2 of 4 marked")


def test_inside_jupyter_the_marks_get_out_as_text(course, page):
    path = only_page(course).relative_to(course).as_posix()
    with jupyter_lab(course) as url:
        page.goto(f"{url}/lab/tree/{path}?token=test")
        frame = page.frame_locator(".jp-HTMLViewer iframe")
        expect(frame.get_by_text("This page needs JavaScript")).to_be_visible()
        page.get_by_role("button", name="Trust HTML").click()
        expect(frame.get_by_text("Inside Jupyter")).to_be_visible()
        frame.get_by_role("checkbox").first.click()
        page.keyboard.type("Très bien")
        frame.get_by_role("button", name="Save CSV").click()
        expect(frame.get_by_text("Nothing is saved yet")).to_be_visible()
        expect(frame.get_by_role("status")).to_contain_text(UNSAVED)
        frame.get_by_label("Copy all of this text").click()
        press(page, "ControlOrMeta+c")

        page.goto(f"{url}/files/{path}?token=test")  # Open in New Browser Tab, which is no better
        expect(page.get_by_text("Inside Jupyter")).to_be_visible()
    page.goto("about:blank")
    page.set_content("<textarea></textarea>")
    page.locator("textarea").press("ControlOrMeta+v")
    (course / "pasted.csv").write_text(page.locator("textarea").input_value(), encoding="utf-8")
    assert "Marks taken in: 1." in command("marks", "pasted.csv")
    assert ("1", "Très bien") in [(row["score"], row["comment"]) for row in table(course).values()]
