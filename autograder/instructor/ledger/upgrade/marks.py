"""One student's marks, from the gradebook and from version 1.1's copy of it, as events.

The copy has, for each cell, the version of the answer that was `shown` and the `marks` with the
versions that they were for. The gradebook may hold what was typed after the last command.
"""

from typing import Any

from ...grading.records import Record
from ...master import Master
from ...stored import digest
from ..events import Commented, HandedIn, Scored
from ..gradebook_rows import TYPED, Submission
from ..marks import answer_digests, short_digest
from ..store import Ledger

SOURCE = "before the upgrade"
Version = dict[str, Any]  # answer, pictures, points and earned


class OldMarks:
    def __init__(
        self,
        master: Master,
        student: str,
        copy: dict[str, Any] | None,
        rows: Submission | None,
        points: dict[str, float],
    ) -> None:
        self.master, self.points = master, points
        self.copy = copy or {"submission": None, "shown": {}, "marks": {}, "replaced": []}
        self.grades, self.comments = (rows.grades, rows.comments) if rows else ({}, {})
        self.is_its_gradebook = (
            rows is not None and rows.assignment["id"] == self.copy["submission"]
        )
        self.about: dict = {"part": master.assignment, "student": student, "source": SOURCE}

    @property
    def has_any(self) -> bool:
        values = [
            row.get(n) for row in (*self.grades.values(), *self.comments.values()) for n in TYPED
        ]
        values += [m[n] for m in self.copy["marks"].values() for n in ("score", "extra", "comment")]
        return any(value not in (None, "") for value in values)

    def add_events(
        self,
        ledger: Ledger,
        shown: dict[str, str],
        last: HandedIn,
        present: Record,
        recheck: list[str],
    ) -> None:
        """`shown` has the digests of what Formgrader showed, and `present` is the folder's work."""
        self.shown, self.last, self.present = shown, last, present
        for name in sorted({*self.copy["marks"], *self.grades, *self.comments}):
            for event in self._scores(name, recheck) + self._comments(name):
                ledger.add(event)

    def _scores(self, name: str, recheck: list[str]) -> list[Scored | Commented]:
        values = [(score, extra) for cell, score, extra, _ in self._replaced(name)]
        found = [Scored(cell=name, answer="", score=s, extra=e, **self.about) for s, e in values]
        mark, grade = self.copy["marks"].get(name), self.grades.get(name)
        copied = (mark["score"], mark["extra"]) if mark else (None, None)
        if mark:
            event = Scored(
                cell=name, answer=self._digest(name, mark["scored"]), score=copied[0], **self.about
            )
            event.extra, event.marker, event.met = (
                copied[1],
                mark.get("marker", ""),
                mark.get("met", []),
            )
            event.points, event.earned = mark["scored"]["points"], mark["scored"]["earned"]
            found.append(event)
        if grade:
            typed = grade["manual_score"], grade["extra_credit"]
            is_resolved = mark and mark["is_queried"] and not grade["needs_manual_grade"]
            if self.is_its_gradebook and (typed != copied or is_resolved):
                found.append(self._typed(name, grade, self._shown(name)))
            elif not self.is_its_gradebook and typed not in (copied, (None, None)):
                # Without a copy, only Formgrader's flag tells a mark for an earlier answer.
                is_known = self.copy["submission"] is None and not grade["needs_manual_grade"]
                is_known |= (
                    self.copy["submission"] is None and bool(recheck) and name not in recheck
                )
                found.append(self._typed(name, grade, self._shown(name) if is_known else ""))
        for earlier, later in zip(found, found[1:], strict=False):
            later.withdraws = earlier.answer
        return list(found) if any(event.value != (None, None) for event in found) else []

    def _typed(self, name: str, grade: dict[str, Any], answer: str) -> Scored:
        event = Scored(cell=name, answer=answer, score=grade["manual_score"], **self.about)
        event.extra, event.earned = grade["extra_credit"], grade["auto_score"]
        event.points = self.copy["shown"].get(name, {}).get("points", self.points.get(name))
        return event

    def _comments(self, name: str) -> list[Scored | Commented]:
        mark, row = self.copy["marks"].get(name), self.comments.get(name)
        answer = self._digest(name, mark["commented"]) if mark else ""
        texts = [(answer, text or "") for *_, text in self._replaced(name)]
        if mark:
            texts.append((answer, mark["comment"] or ""))
        if row and (self.is_its_gradebook or row["manual_comment"]):
            texts.append((self._shown(name), row["manual_comment"] or ""))
        found: list[Scored | Commented] = []
        before = ""
        for version, text in texts:
            if text != before:
                replaced = found[-1].answer if found else None
                found.append(
                    Commented(
                        cell=name, answer=version, text=text, withdraws=replaced, **self.about
                    )
                )
            before = text
        return found

    def _replaced(self, name: str) -> list[list[Any]]:
        """The cell, score, extra credit and comment of each mark that was typed over."""
        return [entry for entry in self.copy["replaced"] if entry[0] == name]

    def _shown(self, name: str) -> str:
        version = self.copy["shown"].get(name)
        return self._digest(name, version) if version else self.shown.get(name, "")

    def _digest(self, name: str, version: Version) -> str:
        """Today's digest for an answer that the copy knows."""
        shown, flag = self.copy["shown"].get(name), self.present.flag
        if flag and version["answer"] == digest((flag, self.last.receipt.digest)):
            return answer_digests(self.master, self.present, self.last).get(name, "")
        is_shown = shown and version["answer"] == shown["answer"]
        if is_shown and version["pictures"] in (None, shown["pictures"]) and name in self.shown:
            return self.shown[name]
        return short_digest(version["answer"], version["pictures"])
