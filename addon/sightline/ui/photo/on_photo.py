"""The base of the operators that act on the scene camera's photo."""

from bpy.types import Context

from ...core.jobs.errors import SightlineError
from ...scene.photos.choosing import active_match
from ...scene.photos.match import Match
from ..operating import Operation


def current_match() -> Match:
    """For code whose poll has seen that there is one."""
    match = active_match()
    assert match is not None
    return match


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
            return "The scene's camera has no photo: use Solve Camera from Photo"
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
