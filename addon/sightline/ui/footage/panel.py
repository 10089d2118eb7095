"""The rows that the Photo panel has for footage."""

from bpy.types import UILayout

from ...core.calibration.marks.corners import CORNER
from ...scene.photos.marks import marks_of_kind
from ...scene.photos.match import Match


def draw_tracking(layout: UILayout, match: Match) -> None:
    if not marks_of_kind(match, CORNER):
        return
    column = layout.column(align=True)
    row = column.row(align=True)
    row.operator("sightline.track_again", text="Track Again" if match.record.is_solved else "Track", icon="TRACKING")
    row.operator("sightline.next_flagged_frame", text="", icon="NEXT_KEYFRAME")
    row.prop(match.record.footage, "show_errors", text="", icon="SEQ_HISTOGRAM")
    row = column.row(align=True)
    row.operator("sightline.add_mark", text="Correct Corners", icon="MESH_PLANE").kind = CORNER.identifier
    row.operator("sightline.remove_correction", text="", icon="X")
