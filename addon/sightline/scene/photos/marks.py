"""The marks and lens options in a match's record, to and from the solver's."""

from dataclasses import replace

import numpy as np

from ...core.calibration.lens_options import LensModel, LensOptions
from ...core.calibration.marks import MARK_KINDS
from ...core.calibration.marks.corners import CORNER
from ...core.calibration.marks.kind import Mark, MarkKind
from ...core.calibration.marks.origin import ORIGIN
from ...core.calibration.missing import what_is_missing
from ...core.calibration.photo_marks import PhotoMarks
from ...core.camera.model import Camera
from ...core.jobs import inputs
from ...core.jobs.errors import SightlineError
from ...core.jobs.notices import Code, Notice, some_of
from ...core.numerics.arrays import Array, as_pixel
from ..settings.changes import silently
from ..settings.photo_marks import PhotoMark
from ..together.groups import placed_together
from .match import Match


def marks_of_kind(match: Match, kind: MarkKind) -> list[PhotoMark]:
    return [stored for stored in match.record.marks if stored.kind == kind.identifier]


def index_of(match: Match, mark_id: int) -> int:
    ids = match.mark_ids
    if mark_id not in ids:
        raise SightlineError("The photo has no such mark: click one in the list")
    return ids.index(mark_id)


def pixels_of(stored: PhotoMark) -> Array:
    if MARK_KINDS[stored.kind].ends == 1:
        return stored.exact_start[None]
    return np.array([stored.exact_start, stored.exact_end])


def is_complete(stored: PhotoMark) -> bool:
    """False while it waits for its pixel, its place or its length. The solver leaves it out until then."""
    kind = MARK_KINDS.get(stored.kind)
    needs_length = kind is not None and kind.typed == "length" and stored.length <= 0
    return not (stored.needs_pixel or stored.needs_place or needs_length)


def read_marks(match: Match) -> PhotoMarks:
    """Not yet checked as a whole."""
    record = match.record
    origin = record.exact_origin
    listed = zip(record.marks, match.mark_ids, match.mark_names)
    marks = tuple(_read_mark(stored, mark_id, name, origin) for stored, mark_id, name in listed if is_complete(stored))
    height = float(record.exact_camera_height) or None
    if any(mark.kind is CORNER for mark in marks):
        marks = tuple(replace(mark, is_on_wall=mark.kind is CORNER and record.board_on == "WALL") for mark in marks)
        sides = (float(record.exact_width) or None, float(record.exact_length) or None)
        return PhotoMarks(marks, sides, camera_height=height)
    facing = record.exact_pose[:3, :3].T if record.is_solved else None
    is_on_map = bool(origin.any())
    return PhotoMarks(marks, facing=facing, is_on_map=is_on_map, camera_height=height, origin_row=_origin_row(match))


def _origin_row(match: Match) -> float | None:
    if not match.record.is_solved:
        return None
    _, row = Camera(match.record.exact_pose, match.solved_lens.pinhole, match.size).project(np.zeros(3)).tolist()
    return row / match.size[1] if np.isfinite(row) else None


def _read_mark(stored: PhotoMark, mark_id: int, name: str, origin: Array) -> Mark:
    kind = MARK_KINDS[stored.kind]
    pixels = inputs.numbers(pixels_of(stored), (kind.ends, 2), name, "pixels")
    mark = Mark(kind=kind, id=mark_id, name=name, pixels=pixels)
    if kind.typed == "place":
        place = inputs.point(stored.exact_place, f"The place of {stored.name or name.lower()}")
        return replace(mark, place=place - origin, is_on_ground=stored.is_on_ground)
    if kind.typed == "length":
        along = None if stored.along == "ANY" else "XY".index(stored.along)
        return replace(mark, length=inputs.positive(stored.exact_length, name), along=along)
    if stored.found_sigma:
        return replace(mark, is_found=True, sigma=stored.found_sigma)
    return mark


def untyped_warnings(match: Match) -> tuple[Notice, ...]:
    listed = [(stored, name) for stored, name in zip(match.record.marks, match.mark_names) if not stored.needs_pixel]
    warnings = [
        Notice(f"The {name.lower()} does not count until it is typed: use Set Length or Height", Code.LENGTH_NOT_TYPED)
        for stored, name in listed
        if not (stored.needs_place or is_complete(stored))
    ]
    if unplaced := [name for stored, name in listed if stored.needs_place]:
        text = f"Known points without a location do not count ({some_of(unplaced)}): use Pick Vertex, or type it"
        warnings.append(Notice(text, Code.NO_LOCATION))
    return tuple(warnings)


def still_missing(match: Match) -> str | None:
    """What to add, while too few marks are all that keeps a photo from being solved."""
    try:
        return what_is_missing(read_marks(match))
    except SightlineError:
        return None


def read_lens_options(match: Match) -> LensOptions:
    record = match.record
    options = LensOptions(
        size=match.size,
        model=LensModel[record.lens],
        solve_distortion=record.use_distortion,
        exif_focal_px=record.exif_focal or None,
    )
    if record.use_known_lens and record.known_lens[0]:
        return replace(options, known=record.whole_known_lens)
    if record.use_focal:
        options = replace(options, focal_px=inputs.positive(record.exact_focal, "The focal length"))
    if record.use_principal_point:
        center = inputs.pixel(record.exact_principal_point, "The principal point")
        options = replace(options, principal_point=as_pixel(center))
    return options


@silently()
def write_marks(match: Match, marks: PhotoMarks) -> None:
    """Into a record that has none, with the ids that they have."""
    record = match.record
    for mark in marks.marks:
        append_mark(match, mark)
    record.exact_width, record.exact_length = (side or 0 for side in marks.board_size)
    record.board_on = "WALL" if marks.is_on_wall else "FLOOR"
    record.exact_camera_height = marks.camera_height or 0


@silently()
def write_lens_options(match: Match, options: LensOptions) -> None:
    record = match.record
    record.lens = options.model.name  # type: ignore[assignment]
    record.use_distortion = options.solve_distortion
    record.use_focal = options.focal_px is not None
    record.use_principal_point = options.principal_point is not None
    record.use_known_lens = options.known is not None
    if options.focal_px is not None:
        record.exact_focal = options.focal_px
    if options.principal_point is not None:
        record.exact_principal_point = options.principal_point
    if options.known is not None:
        record.whole_known_lens = options.known


def give_ids(match: Match) -> None:
    """To the marks that have none."""
    record = match.record
    ids = match.mark_ids
    for stored, mark_id in zip(record.marks, ids):
        stored.id = mark_id
    record.last_mark_id = max([record.last_mark_id, *ids])


def append_mark(match: Match, mark: Mark) -> PhotoMark:
    record = match.record
    stored = record.marks.add()
    stored.id = mark.id
    record.last_mark_id = max(record.last_mark_id, mark.id)
    stored.kind = mark.kind.identifier
    stored.name = mark.name
    stored.exact_start = mark.pixels[0]
    if mark.kind.ends == 2:
        stored.exact_end = mark.pixels[1]
    if mark.kind.typed == "place":
        stored.exact_place = mark.place + record.exact_origin
    elif mark.kind.typed == "length":
        stored.exact_length = mark.length
    if mark.along is not None:
        stored.along = ("X", "Y")[mark.along]
    if mark.is_found:
        stored.found_sigma = mark.sigma
    return stored


def typed_value(stored: PhotoMark) -> str | None:
    """The property that the user types for it."""
    return MARK_KINDS[stored.kind].typed if stored.kind in MARK_KINDS else None


def has_marked_scale(match: Match) -> bool:
    """As `PhotoMarks.marks_give_scale`, but quick enough for a panel."""
    record = match.record
    given = [stored for stored in record.marks if typed_value(stored) and is_complete(stored)]
    places = {stored.place[:] for stored in given if typed_value(stored) == "place"}
    if match.board_corner is not None or marks_of_kind(match, ORIGIN):
        places.add(record.origin[:])
    has_side = match.board_corner is not None and bool(record.width or record.length)
    return has_side or len(places) > 1 or any(typed_value(stored) == "length" for stored in given)


def has_true_scale(match: Match) -> bool:
    """From its own marks, or from those of a photo that ties have placed it with."""
    return any(map(has_marked_scale, placed_together(match)))


def lacks_floor(match: Match) -> bool:
    return match.wall is not None and not marks_of_kind(match, ORIGIN)


def takes_camera_height(match: Match) -> bool:
    return lacks_floor(match) or not has_true_scale(match)
