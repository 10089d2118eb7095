"""Sightline's public functions, in one module for each job.

They act on the current scene. A pixel is (x, y) from the picture's top-left corner, and points are in site
coordinates: the world's plus `site_origin()`. Bad input raises `SightlineError` and changes nothing.

A job is a frozen request, which holds its checks and defaults, and one `run_…` function that takes it. The function
named here, the operator and the command each fill in that request. Only the names in `__all__` are public.
"""

from ..core.calibration.boards import Board
from ..core.calibration.field import PerspectiveField
from ..core.calibration.measure import Measurement
from ..core.calibration.rectify import TopView
from ..core.coverage.result import Coverage
from ..core.jobs.errors import SightlineError
from ..core.jobs.notices import Code, Notice
from ..core.visibility.cone import Cone
from ..core.visibility.view_area import ViewArea
from ..formats.datasets.frames import ExportedDataset, Label
from ..scene.datasets.recording import LabeledImage
from ..scene.footage.tracking import Track
from ..scene.maps import Georeference
from ..scene.markers.adding import Marker
from ..scene.markers.sets.baking import Decluttered
from ..scene.markers.sets.making import MarkerSet
from ..scene.markers.terrain import Dropped
from ..scene.photos.solution import Solution
from ..scene.picking import Hit
from ..scene.sight.guards import Unwatched, Watch
from ..scene.sight.masks import Masks
from ..scene.sight.suggesting import Proposal
from ..scene.sight.timeline import Timeline
from ..scene.sight.visibility import Report, Sighting
from ..scene.together.locating import Located
from .compositing import add_sun, check_composite, project_photo, set_up_composite
from .coverage_exports import export_coverage, export_schedule
from .coverage_maps import add_heat_map, coverage
from .datasets import Dataset, export_dataset, merge_datasets
from .finding import find_boards, match_photo
from .guarding import check_guards
from .maps import georeference
from .marker_sets import (
    add_marker_set,
    declutter_labels,
    gather_markers,
    import_marker_set,
    marker_set,
    take_out_markers,
)
from .markers import add_marker, drop_markers, export_markers, import_markers
from .marking import import_known_points
from .masking import masks, set_see_through
from .matching import export_camera, import_fspy, solve_camera, use_photo
from .measuring import measure, rectify
from .picking import pick, project
from .planning import add_camera, add_zone
from .sites import set_site_origin, site_origin
from .suggesting import suggest_cameras
from .together import export_ties, locate, solve_together
from .tracking import correct_track, track_board
from .view_areas import view_area
from .visibility import export_visibility, visible, visible_frames

__all__ = [
    "Board",
    "Code",
    "Cone",
    "Coverage",
    "Dataset",
    "Decluttered",
    "Dropped",
    "ExportedDataset",
    "Georeference",
    "Hit",
    "Label",
    "LabeledImage",
    "Located",
    "Marker",
    "MarkerSet",
    "Masks",
    "Measurement",
    "Notice",
    "PerspectiveField",
    "Proposal",
    "Report",
    "Sighting",
    "SightlineError",
    "Solution",
    "Timeline",
    "TopView",
    "Track",
    "Unwatched",
    "ViewArea",
    "Watch",
    "add_camera",
    "add_heat_map",
    "add_marker",
    "add_marker_set",
    "add_sun",
    "add_zone",
    "check_composite",
    "check_guards",
    "correct_track",
    "coverage",
    "declutter_labels",
    "drop_markers",
    "export_camera",
    "export_coverage",
    "export_dataset",
    "export_markers",
    "export_schedule",
    "export_ties",
    "export_visibility",
    "find_boards",
    "gather_markers",
    "georeference",
    "import_fspy",
    "import_known_points",
    "import_marker_set",
    "import_markers",
    "locate",
    "marker_set",
    "masks",
    "match_photo",
    "measure",
    "merge_datasets",
    "pick",
    "project",
    "project_photo",
    "rectify",
    "set_see_through",
    "set_site_origin",
    "set_up_composite",
    "site_origin",
    "solve_camera",
    "solve_together",
    "suggest_cameras",
    "take_out_markers",
    "track_board",
    "use_photo",
    "view_area",
    "visible",
    "visible_frames",
]
