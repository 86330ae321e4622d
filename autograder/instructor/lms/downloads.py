"""Copying a download into submitted/. Earlier versions are kept, and nothing leaves the folder."""

import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from ... import files
from ..course import Course
from ..errors import CourseError
from ..intake import entries, other_part_in
from ..intake.entries import Entry
from ..intake.reading import NBGRADER_FILES
from ..limits import MB
from ..master import Master
from ..shell import shortest
from ..stored import digest
from . import canvas, names
from .receipts import Receipt

LEFT_OUT = "left-out.txt"


@dataclass
class Delivery:
    receipt: Receipt
    files: list[tuple[str, Entry]] = field(default_factory=list)  # with their names to be


def import_download(course: Course, master: Master, download: Path) -> None:
    submitted = (course.root / course.folders.submitted_directory).resolve()
    if download.resolve() == submitted:
        return
    if submitted.is_relative_to(download.resolve()) or download.resolve().is_relative_to(submitted):
        raise CourseError(
            f"{download} overlaps submitted/. Keep a download in a folder of its own."
        )
    left: list[str] = []
    with _opened(download, course) as found:
        deliveries = _by_student(found, course, master, left)
        if not deliveries:
            raise CourseError(f"{download} holds no files of students.")
        owners = {
            student: Receipt.load(course.folder("submitted", master.assignment, student))
            for student in course.students(master.assignment)
        }
        for delivery in deliveries:
            student = _student_for(delivery.receipt, owners)
            owners[student] = delivery.receipt
            if reason := _store(delivery, course, master, student):
                left.append(f"the files of {student} ({reason})")
    files.write(course.results(master.assignment) / LEFT_OUT, "\n".join(left))


def left_out(course: Course, assignment: str) -> list[str]:
    path = course.results(assignment) / LEFT_OUT
    return path.read_text(encoding="utf-8").splitlines() if path.exists() else []


@contextmanager
def _opened(download: Path, course: Course) -> Iterator[list[Entry]]:
    limits = course.limits
    with ExitStack() as stack:
        try:
            found = (
                entries.of_folder(download)
                if download.is_dir()
                else stack.enter_context(entries.of_zip(download))
            )
        except entries.READ_ERRORS as error:
            raise CourseError(
                f"{download} is neither a folder nor a whole zip ({error})."
            ) from error
        if len(entries.without_litter(found)) > limits.download_files:
            raise CourseError(
                f"{download} has over {limits.download_files:g} files (download_files)."
            )
        yield found


def _by_student(
    found: list[Entry], course: Course, master: Master, left: list[str]
) -> list[Delivery]:
    usable, written = [], entries.without_litter(found)
    for entry in written:
        if entry.is_link or ".." in entry.parts or entry.name.startswith("/") or not entry.parts:
            left.append(f"{entry.name} (a link, or a path that leads out of the download)")
        else:
            usable.append(entry)
    if litter := sorted({entry.name for entry in found} - {entry.name for entry in written}):
        left.append(f"{len(litter)} hidden or system files, such as {litter[0]}")
    depth, assignments = _wrapping(usable, master), course.assignments()
    deliveries: dict[tuple[str, str, str], Delivery] = {}
    for entry in usable:
        receipt, parts = names.owner(entry.parts[depth:])
        from_nbgrader = not receipt.lms and len(parts) > 1 and parts[0] in assignments
        if from_nbgrader and parts[0] != master.assignment:
            left.append(f"{entry.name} (it is in another assignment's folder)")
            continue
        name = names.safe("-".join(parts[from_nbgrader:]), 150).lstrip(".")
        if name.lower() in NBGRADER_FILES and not (from_nbgrader and name == "timestamp.txt"):
            name = f"own-{name}"
        delivery = deliveries.setdefault(receipt.person, Delivery(receipt))
        delivery.receipt.is_late |= receipt.is_late
        # Moodle's names do not tell which upload is the later, but its zips keep the files' dates.
        uploaded = list(entry.saved) if receipt.lms == "moodle" else receipt.uploaded
        delivery.receipt.uploaded = max(delivery.receipt.uploaded, uploaded)
        delivery.receipt.files.append("/".join(entry.parts[depth:]))
        delivery.files.append((name, replace(entry, name="/".join(entry.parts[depth:]))))
    for delivery in deliveries.values():
        delivery.receipt.refusal = entries.excess([e for _, e in delivery.files], course.limits)
    size = sum(e.size for d in deliveries.values() if not d.receipt.refusal for _, e in d.files)
    if size > course.limits.download_mb * MB:
        raise CourseError(
            f"The download unpacks to over {course.limits.download_mb:g} MB (download_mb)."
        )
    return list(deliveries.values())


def _wrapping(found: list[Entry], master: Master, depth: int = 0) -> int:
    """How many folders enclose the whole class, as when a folder was zipped."""
    paths = [entry.parts[depth:] for entry in found]
    if len({path[0] for path in paths}) != 1 or any(len(path) == 1 for path in paths):
        return depth
    inside = {path[1] for path in paths}
    is_one_student = names.owner(paths[0])[0].lms or inside & {
        f"{master.notebook}.ipynb",
        master.assignment,
    }
    is_class = sum(".ipynb" in path[-1] for path in paths) > 1 or any(
        names.owner(path[1:])[0].lms for path in paths
    )
    return _wrapping(found, master, depth + 1) if is_class and not is_one_student else depth


def _student_for(receipt: Receipt, owners: dict[str, Receipt]) -> str:
    for student, known in owners.items():
        is_same_folder = not known.digest and not receipt.lms and student == receipt.name
        if known.person == receipt.person or is_same_folder:
            return student
    student = names.student_id(receipt)
    if student.casefold() in {other.casefold() for other in owners}:  # as Windows and macOS compare
        return f"{student}-{digest(receipt.person)[:6]}"
    return student


def _store(delivery: Delivery, course: Course, master: Master, student: str) -> str:
    """Returns why the files were left out, if they were."""
    folder = course.folder("submitted", master.assignment, student)
    history = folder.parent / ".earlier" / folder.name
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".incoming-", dir=folder.parent) as scratch:
        incoming = Path(scratch, "files")
        receipt = _unpack(delivery, incoming)
        if receipt.digest == (present := Receipt.load(folder)).digest:
            return ""
        if folder.exists():
            earlier = sorted(history.glob("*"))
            reason = other_part_in(
                incoming, master, course.other_masters(master.assignment), course.limits
            )
            # A receipt of format 1 has the attachment's number only in the name for its feedback.
            latest = present.uploaded or canvas.upload_order(present.return_as)
            is_older = receipt.uploaded and receipt.uploaded < latest
            if is_older or receipt.digest in [Receipt.load(version).digest for version in earlier]:
                reason = "a later version was taken in before."
            if reason:
                place = shortest(folder, course.root)
                return f"{reason} To use them, move {place} away and take the download in again"
            history.mkdir(parents=True, exist_ok=True)
            number = 1 + max((int(path.name) for path in earlier if path.name.isdigit()), default=0)
            kept = folder.rename(history / str(number))
            receipt.notes.append(
                f"Resubmitted; the last version is in {kept.relative_to(folder.parent)}."
            )
        receipt.save(incoming)
        incoming.rename(folder)
    return ""


def _unpack(delivery: Delivery, folder: Path) -> Receipt:
    receipt, contents = delivery.receipt, []
    taken: set[str] = set()
    folder.mkdir()
    for name, entry in [] if receipt.refusal else delivery.files:
        try:
            content = entry.read()
        except entries.READ_ERRORS as error:
            receipt.refusal = f"{entry.name} cannot be read from the download ({error})."
            continue
        while not name or name.casefold() in taken:
            name = f"{len(taken)}-{name}"
        taken.add(name.casefold())
        (folder / name).write_bytes(content)
        contents.append((entry.name, hashlib.sha256(content).hexdigest()))
    receipt.notes += filter(None, [receipt.refusal])
    receipt.digest = digest(sorted(contents), receipt.refusal)
    return receipt
