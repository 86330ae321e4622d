"""Who a folder in submitted/ belongs to, kept beside the files that came from a download."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

from .. import stored

NAME, FORMAT = ".receipt.json", 2


@dataclass
class Receipt:
    lms: str = ""  # "canvas", "moodle", or "" for a plain folder
    lms_id: str = ""
    name: str = ""
    is_late: bool = False
    return_as: str = ""  # the name by which the LMS knows a feedback file for this student
    digest: str = ""
    refusal: str = ""  # why the files were not taken in
    notes: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)  # as the download named them
    uploaded: list[int] = field(default_factory=list)  # greater for a later upload, if known

    @property
    def person(self) -> tuple[str, str, str]:
        """The name counts too: `a_2026_1_x.ipynb` and `b_2026_1_x.ipynb` only look like Canvas."""
        return self.lms, self.lms_id, self.name

    def save(self, folder: Path) -> None:
        stored.save(folder / NAME, FORMAT, asdict(self))

    @classmethod
    def load(cls, folder: Path) -> "Receipt":
        """An empty receipt for work that came another way."""
        if (folder / "submission_secret.txt").exists():  # the exchange: students write these files
            return cls()
        remedy = "move its folder away and take the download in again"
        found = stored.load(folder / NAME, FORMAT, lambda d: cls(d.pop("lms"), **d), remedy)
        return found or cls()
