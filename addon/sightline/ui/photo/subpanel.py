"""What the Photo section's panels share."""

from bpy.types import Context, UILayout

from ...scene.photos.choosing import active_match
from ...scene.photos.match import Match
from ..sidebar import SidebarPanel
from .on_photo import why_read_only


def editable(layout: UILayout, match: Match) -> UILayout:
    """A column that is gray where an edit could not be solved."""
    column = layout.column()
    column.enabled = why_read_only(match) is None
    return column


class PhotoSubpanel(SidebarPanel):
    bl_parent_id = "SIGHTLINE_PT_photo"
    bl_options = {"DEFAULT_CLOSED"}
    needs_solve = False

    @classmethod
    def poll(cls, context: Context) -> bool:
        match = active_match()
        return match is not None and (match.record.is_solved or not cls.needs_solve)
