"""The base of the operators that act on the scene camera's photo."""

from bpy.types import Context

from ...core.jobs.errors import SightlineError
from ...scene.photos.choosing import active_match
from ...scene.photos.marks import still_missing
from ...scene.photos.match import Match
from ...scene.settings.photo_marks import PhotoMark
from ..operating import Operation


def current_match() -> Match:
    """For code whose poll has seen that there is one."""
    match = active_match()
    assert match is not None
    return match


def chosen_mark(match: Match) -> PhotoMark | None:
    record = match.record
    return record.marks[record.active_mark] if 0 <= record.active_mark < len(record.marks) else None


def chosen_id(match: Match) -> int:
    if chosen_mark(match) is None:
        raise SightlineError("No mark is chosen: click one in the list")
    return match.mark_ids[match.record.active_mark]


def needs_chosen_point(match: Match) -> str | None:
    mark = chosen_mark(match)
    return None if mark is not None and mark.kind == "POINT" else "Choose a known point under Marks"


def why_read_only(match: Match) -> str | None:
    try:
        match.check_editable()
    except SightlineError as error:
        return str(error)
    return None


class OnPhoto(Operation):
    """Subclasses give `unmet_by` if they need more of the match."""

    needs_solve = False
    changes_match = True

    @classmethod
    def unmet(cls, context: Context) -> str | None:
        match = active_match()
        if match is None:
            return "The scene's camera has no photo: use Match Photo"
        if cls.changes_match and (reason := why_read_only(match)):
            return reason
        if cls.needs_solve and not match.record.is_solved:
            return "Mark the photo until it is solved"
        return cls.unmet_by(context, match)

    @classmethod
    def unmet_by(cls, context: Context, match: Match) -> str | None:
        return None

    @property
    def match(self) -> Match:
        return current_match()

    def warn_of_solve(self) -> None:
        match = self.match
        if not match.record.problem:
            self.warn(match.warnings)
        elif missing := still_missing(match):
            self.report({"INFO"}, missing)
        else:
            self.warn([match.record.problem])
