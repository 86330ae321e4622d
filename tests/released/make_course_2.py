"""How course-2.tar.xz was made. It runs only in a checkout of 63293d6, with that one installed.

    python make_course_2.py course-2.tar.xz

The students are synthetic, and so is the corpus. Never make the archive with a later version.

Beside the course, the archive has sheets/ (what was given to `export`), markers/ (a marker's file)
and expected/ (the tables as version 1.1 writes them, worked out on a copy). The course itself has
not seen its last mark, which was typed in the gradebook after the last command.

Part 1, from Canvas:

    ticked-101      marked by a marker's file, with ticks and comments; one comment then shortened
    late-102        LATE, which costs the flat rate
    doubted-103     marked, then resubmitted: one mark is in doubt
    remarked-104    marked, resubmitted, and marked again
    rescued-105     flagged, and every cell marked by hand
    flagged-106     flagged, and unmarked
    overridden-107  a failed test overridden, with a comment
    extra-108       extra credit
    exempt-109      EX in the exported sheet
    timed-110       LATE, with `handed in` one day late, which spends a grace day
    covered-111     LATE, covered by an extension for all parts
    last-112        one mark before the export, and the other after the last command

Part 2, from Moodle, with times and emails from the worksheet. The gradebook has an earlier due
date, which c.Deadlines overrides:

    Punctual-201    on time
    Tardy-202       four days late: two grace days, and two at the daily rate
    Days-203        four days late; three days in extensions.csv override one in the gradebook
    Date-204        four days late, but before the new due date in extensions.csv
    Excused-205     excused in extensions.csv

Part 3, from Blackboard, exported with the feedback columns:

    Prompt_Board-prompt     on time, with marks and a comment
    Slow_Board-slow         an attempt on time, and the one that counts three days late

Part 4, from plain folders with a timestamp.txt. They bear the logins of two Canvas students:

    ticked          on time
    timed           two days late, with one grace day left
"""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

from autograder.instructor.commands import samples
from autograder.instructor.course import Course

os.environ["BAYES_COURSE_CORPUS"] = "practice"
CANVAS, MOODLE, BLACKBOARD, PLAIN = PARTS = [
    "01_multinomial",
    "02_bernoulli",
    "03_evaluation",
    "04_complement",
]
SETTINGS = """
c.Deadlines.time_zone = "America/New_York"
c.Deadlines.due = {
    "01_multinomial": "2024-01-19 23:59",
    "02_bernoulli": "2024-01-26",
    "03_evaluation": "2024-02-02 17:00",
    "04_complement": "2024-02-09 23:59",
}
c.Deadlines.percent_per_day = 10
c.Deadlines.at_most_percent = 50
c.Deadlines.grace_days = 2
c.Deadlines.flat_percent = 15
c.Term.weights = {"01_multinomial": 2, "02_bernoulli": 1, "03_evaluation": 1, "04_complement": 1}
c.Term.drop_lowest = 1
"""
EXTENSIONS = """\
student,assignment,extension,handed in,note
timed-110,01_multinomial,,2024-01-20 08:15,the time as Canvas shows it
111,all,2,,two more days on every part
Days-203,02_bernoulli,3,,three more days
date@example.org,02_bernoulli,2024-01-31 12:00,,a new due date
Excused-205,02_bernoulli,excused,,
"""
CANVAS_SHEET = """\
Student,ID,SIS Login ID,Section,Multinomial (8)
Points Possible,,,,100
Ticked,101,ticked,A,
Late,102,late,A,
Doubted,103,doubted,A,
Remarked,104,remarked,A,
Rescued,105,rescued,A,
Flagged,106,flagged,A,
Overridden,107,overridden,A,
Extra,108,extra,A,
Exempt,109,exempt,A,EX
Timed,110,timed,A,
Covered,111,covered,A,
Last,112,last,A,
Absent,113,absent,A,
"""
MOODLE_SHEET = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (submission)
Participant 201,Punctual,punctual@example.org,Submitted,,100,"Friday, 26 January 2024, 9:00 PM"
Participant 202,Tardy,tardy@example.org,Submitted,,100,"Tuesday, 30 January 2024, 9:00 AM"
Participant 203,Days,days@example.org,Submitted,,100,"Tuesday, 30 January 2024, 9:00 AM"
Participant 204,Date,date@example.org,Submitted,,100,"Tuesday, 30 January 2024, 9:00 AM"
Participant 205,Excused,excused@example.org,Submitted,,100,"Friday, 26 January 2024, 9:00 PM"
"""
BLACKBOARD_SHEET = """\
Last Name,First Name,Username,Student ID,Evaluation [Total Pts: 100 Score] |12345,\
Grading Notes,Notes Format,Feedback to Learner,Feedback Format
Board,Prompt,prompt,301,Needs Grading,,,,
Board,Slow,slow,302,Needs Grading,,,,
"""
SHEETS = {
    CANVAS: ("canvas.csv", CANVAS_SHEET),
    MOODLE: ("moodle.csv", MOODLE_SHEET),
    BLACKBOARD: ("blackboard.csv", BLACKBOARD_SHEET),
}
SHORT_COMMENT = "Say why zeros remain."
TICKED = {
    "why_smooth": ("2", "A C", f"{SHORT_COMMENT} This sentence was taken back."),
    "naive_assumptions": ("3", "A B C", "Good examples."),
}
LEFT_OUT = ("./solutions", "./handouts", "./.course/cache")  # large, and made again by commands
target, root = Path(sys.argv[1]).absolute(), Path(tempfile.mkdtemp(), "course")


def command(*words, folder=None):
    program = Path(sys.executable).with_name("bayes-course")
    subprocess.run([program, *words], check=True, cwd=folder)


def solved(*slips, part=CANVAS, written=False):
    return json.dumps(samples.solved(course, part, slips, written))


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def grade(part, files):
    with tempfile.TemporaryDirectory() as download:
        for name, text in files.items():
            write(Path(download, name), text)
        command("grade", part, download)


def export(part, folder=None):
    command("export", part, "--sheet", f"sheets/{SHEETS[part][0]}", folder=folder)


def mark(student, cell, score, comment=None, extra=None, part=CANVAS):
    """Save a score as Formgrader does."""
    with course.gradebook() as book:
        found = book.find_grade(cell, part[3:], part, student)
        found.manual_score, found.extra_credit, found.needs_manual_grade = score, extra, False
        book.db.commit()
    if comment:
        comment_on(student, cell, comment, part)


def comment_on(student, cell, comment, part=CANVAS):
    with course.gradebook() as book:
        book.find_comment(cell, part[3:], part, student).manual_comment = comment
        book.db.commit()


def write_markers_file(page, path):
    """Write what Save CSV would, for a page that holds one student's answers."""
    html = page.read_text(encoding="utf-8")
    questions = re.findall(r'data-question="(\w+)" data-out-of="([\d.]+)" data-rubric="(\w+)', html)
    answers = re.findall(r'data-answer="(\w+)" data-version="(\w+)"', html)
    write(path, "\ufeffquestion,answer,score,out_of,met,comment,marker,rubric,version\n")
    with path.open("a", encoding="utf-8", newline="") as file:
        rows = csv.writer(file, quoting=csv.QUOTE_ALL)
        for (question, out_of, rubric), (answer, version) in zip(questions, answers, strict=True):
            score, met, comment = TICKED[question]
            rows.writerow([question, answer, score, out_of, met, comment, "ann", rubric, version])


def attempt(user, time, notebook):
    """The two files of an attempt in Blackboard's download."""
    stem = f"Evaluation_{user}_attempt_{time}"
    cover = f"Name: {user.title()} Board ({user})\nAssignment: Evaluation\n"
    return {f"{stem}.txt": cover, f"{stem}_evaluation.ipynb": notebook}


command("init", root)
os.chdir(root)
for folder in [*root.glob("*/0*")]:
    if folder.name not in PARTS:
        shutil.rmtree(folder)
with open("nbgrader_config.py", "a", encoding="utf-8") as config:
    config.write(SETTINGS)
for name, text in SHEETS.values():
    write(Path("sheets", name), text)
course = Course.at(root)
command("handout", CANVAS)

# Part 1. The first student comes alone, so that the marker's page holds only their answers.
written, code_only = solved(written=True), solved()
grade(CANVAS, {"ticked_101_9001_multinomial.ipynb": written})
command("marks", CANVAS, "--split", "ann")
markers_file = Path("markers", f"marks-{CANVAS}-ann.csv")
write_markers_file(Path("results", CANVAS, "marking", "ann.html"), markers_file)
command("marks", CANVAS, markers_file)
comment_on("ticked-101", "why_smooth", SHORT_COMMENT)
download = {
    "late_LATE_102_9002_multinomial.ipynb": code_only,
    "doubted_103_9003_multinomial.ipynb": written,
    "remarked_104_9004_multinomial.ipynb": written,
    "rescued_105_9005_multinomial.ipynb": written[:5000],
    "flagged_106_9006_multinomial.ipynb": written[:6000],
    "overridden_107_9007_multinomial.ipynb": solved(samples.SLIPS["no-prior"]),
    "extra_108_9008_multinomial.ipynb": written,
    "exempt_109_9009_multinomial.ipynb": code_only,
    "timed_LATE_110_9010_multinomial.ipynb": code_only,
    "covered_LATE_111_9011_multinomial.ipynb": code_only,
    "last_112_9012_multinomial.ipynb": written,
}
grade(CANVAS, download)
for student in ("doubted-103", "remarked-104"):
    mark(student, "why_smooth", 2.5)
    mark(student, "naive_assumptions", 3, "The city is a good example.")
for cell in course.master(CANVAS).graded:
    mark("rescued-105", cell.name, cell.points / 2)
mark("overridden-107", "test_log_scores", 1.5)
comment_on("overridden-107", "log_scores", "Only the prior is missing.")
mark("extra-108", "why_smooth", 3, "A point for going further.", extra=1)
mark("extra-108", "naive_assumptions", 2)
mark("last-112", "why_smooth", 2)
changed = written.replace("Los Angeles", "New York")
download = {
    "doubted_103_9103_multinomial.ipynb": changed,
    "remarked_104_9104_multinomial.ipynb": changed,
}
grade(CANVAS, download)
mark("remarked-104", "naive_assumptions", 1.5, "The new example is weaker.")

# Part 2
names = ["Punctual_201", "Tardy_202", "Days_203", "Date_204", "Excused_205"]
notebook = solved(part=MOODLE)
grade(MOODLE, {f"{name}_assignsubmission_file/bernoulli.ipynb": notebook for name in names})
export(MOODLE)  # which makes the emails known to extensions.csv
with course.gradebook() as book:
    book.find_assignment(MOODLE).duedate = datetime(2024, 1, 24, 12)
    book.find_submission(MOODLE, "Days-203").extension = timedelta(days=1)
    book.db.commit()
write(Path("extensions.csv"), EXTENSIONS)

# Part 3
download = attempt("prompt", "2024-02-02-16-00-00", solved(part=BLACKBOARD, written=True))
download |= attempt("slow", "2024-02-01-10-00-00", solved(("axis=0", "axis=1"), part=BLACKBOARD))
download |= attempt("slow", "2024-02-05-10-00-00", solved(part=BLACKBOARD))
grade(BLACKBOARD, download)
mark("Prompt_Board-prompt", "lost_class", 2, "Give a number too.", part=BLACKBOARD)
mark("Prompt_Board-prompt", "review_the_report", 3, part=BLACKBOARD)

# Part 4
export(CANVAS)  # which makes the logins known
download = {}
for login, time in {"ticked": "2024-02-09 12:00:00", "timed": "2024-02-11 12:00:00"}.items():
    download[f"{login}/{PLAIN}/complement.ipynb"] = solved(part=PLAIN)
    download[f"{login}/{PLAIN}/timestamp.txt"] = f"{time} UTC"
grade(PLAIN, download)

for part in SHEETS:
    export(part)
command("term")
mark("last-112", "naive_assumptions", 2.5, "Typed after the last command.")

copy = shutil.copytree(root, root.with_name("copy"))
for part in PARTS:
    command("grade", part, folder=copy)
    command("marks", part, folder=copy)
    tables = ["grades.csv", "marks.csv"]
    if part in SHEETS:
        export(part, copy)
        tables.append(SHEETS[part][0])
    Path("expected", part).mkdir(parents=True)
    for name in tables:
        shutil.copy(copy / "results" / part / name, Path("expected", part))
command("term", folder=copy)
shutil.copy(copy / "results" / "term.csv", "expected")


def stored(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    names_the_program = member.name.endswith("/report.html")  # by its path on this machine
    return None if member.name in LEFT_OUT or names_the_program else member


with tarfile.open(target, "w:xz") as archive:
    archive.add(".", filter=stored)
