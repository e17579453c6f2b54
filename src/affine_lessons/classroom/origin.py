"""What Canvas and Moodle say of a file by the name that they give it in a bulk download."""

from __future__ import annotations

import re
from dataclasses import dataclass

CANVAS, MOODLE = "Canvas", "Moodle"
LATE_IN_CANVAS, LATE_FOLDER = "late, says Canvas", "in a folder of late work"

_UPLOAD = r"_(?:(?P<upload>\d{1,18})_|text|link)"
_NAMES = [
    (CANVAS, re.compile(rf"(?P<late>LATE_)?(?P<name>anon_(?P<id>[A-Za-z0-9]{{5}})){_UPLOAD}")),
    (CANVAS, re.compile(rf"(?P<name>.*?)_(?P<late>(?i:late)_)?(?P<id>\d+){_UPLOAD}")),
    (MOODLE, re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_")),
]


@dataclass(frozen=True)
class Origin:
    """Whose a file is. Only Canvas's `number` for a named student is the same in every set."""

    name: str = ""
    number: str = ""
    note: str = ""
    lms: str = ""
    prefix: str = ""  # What the LMS put before the file's own name.
    upload: int = 0  # Canvas numbers its files in the order in which they came.

    @property
    def is_anonymous(self) -> bool:
        return self.name == f"anon_{self.number}"

    @property
    def canvas_user(self) -> str:
        return self.number if self.lms == CANVAS and not self.is_anonymous else ""


def origin_of(name: str) -> Origin:
    """The student chose the end of the name, so the form that fits earliest is the true one."""
    fits = [(lms, found) for lms, form in _NAMES if (found := form.match(name))]
    if not fits:
        return Origin()
    lms, found = min(fits, key=lambda fit: fit[1].end("id"))
    said = found.groupdict()
    note = LATE_IN_CANVAS if said.get("late") else ""
    return Origin(said["name"], said["id"], note, lms, found[0], int(said.get("upload") or 0))
