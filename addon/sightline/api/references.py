"""Edits that tie a match to the world: its lengths, its axes and the places of its points. Each solves it again."""

from dataclasses import dataclass
from enum import StrEnum, auto

from ..core.calibration.marks import MARK_KINDS
from ..core.calibration.marks.lines import AXES
from ..core.jobs import inputs
from ..core.jobs.errors import SightlineError
from ..core.jobs.requests import Checked, one_of, optional
from ..core.numerics.arrays import Array
from ..scene.photos import axes, known_points, mark_edits, marks, solving
from ..scene.photos.editing import begin_edit
from ..scene.photos.match import Match, checked_match, checked_solved
from ..scene.photos.placement import Placement
from ..scene.settings.changes import silently


@dataclass(frozen=True, kw_only=True)
class PlacePointRequest:
    camera: Checked[Match] = Checked(checked_match, "The camera")
    mark_id: int
    location: Checked[Array] = Checked(inputs.point, "The location")


def run_place_point(request: PlacePointRequest) -> None:
    """Pair a known point with a place in the scene. A match that was moved by hand goes back, to meet that place."""
    match = request.camera
    begin_edit(match)
    known_points.put_place(match, request.mark_id, request.location)
    if match.record.is_solved and match.is_moved():
        Placement.of(match).at_home().put_camera(match.record.exact_pose)
    solving.solve_if_possible(match)


def _checked_ends(value: object, label: str) -> Array:
    return inputs.numbers(value, (2, 2), label, "two pixels")


@dataclass(frozen=True, kw_only=True)
class LengthRequest:
    camera: Checked[Match] = Checked(checked_match, "The camera")
    mark_id: int
    length: Checked[float] = Checked(inputs.positive, "The length")
    pixels: Checked[Array | None] = optional(_checked_ends, "The pixels")  # None leaves its ends


def run_set_length(request: LengthRequest) -> None:
    match = request.camera
    stored = match.record.marks[marks.index_of(match, request.mark_id)]
    if MARK_KINDS[stored.kind].typed != "length":
        raise SightlineError("The chosen mark has no length: choose a known length or height under Marks")
    begin_edit(match)
    if request.pixels is not None:
        mark_edits.add_marks(match, MARK_KINDS[stored.kind], request.pixels)
        stored = match.record.marks[-1]
    with silently():
        stored.exact_length = request.length
    solving.solve_if_possible(match)


@dataclass(frozen=True, kw_only=True)
class TurnAxesRequest:
    camera: Checked[Match] = Checked(checked_solved, "The camera")
    about: Checked[str] = Checked(lambda value, label: inputs.choice(value, AXES, label), "The axis", default="z")
    quarters: int = 1


def run_turn_axes(request: TurnAxesRequest) -> None:
    axes.turn_axes(request.camera, AXES.index(request.about), request.quarters)


class Mend(StrEnum):
    """What a warning may ask for, beyond a mark or a setting."""

    SWAP_SIDES = auto()
    SWAP_X_AND_Y = auto()
    DELETE_OUTLIERS = auto()
    MAKE_HEIGHT = auto()


@dataclass(frozen=True, kw_only=True)
class MendRequest:
    camera: Checked[Match] = Checked(checked_match, "The camera")
    mend: Checked[Mend] = Checked(one_of(Mend), "The mend")


def run_mend(request: MendRequest) -> None:
    mends = {
        Mend.SWAP_SIDES: mark_edits.swap_sides,
        Mend.SWAP_X_AND_Y: known_points.swap_x_and_y,
        Mend.DELETE_OUTLIERS: mark_edits.remove_outliers,
        Mend.MAKE_HEIGHT: mark_edits.make_height,
    }
    begin_edit(request.camera)
    mends[request.mend](request.camera)
    solving.solve_if_possible(request.camera)
