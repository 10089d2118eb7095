"""Says in plain words what is doubtful about a solve, and how to mend it."""

import math
from collections.abc import Iterator

import numpy as np

from ..jobs.notices import Code, Notice
from ..numerics.arrays import length
from . import priors
from .lens_options import FILM_DIAGONAL_MM, LensModel
from .marks.corners import CORNER_LETTERS
from .marks.lengths import LENGTH
from .marks.lines import Z_AXIS, line_residuals
from .misfit import misfit_warning
from .parameters import LensCoordinate, PoseCoordinate
from .search import LOOSE_FOCAL, Search
from .single_photo import SinglePhoto

NO_DISTORTION = Notice(
    "The marks cannot show distortion, so none was solved: turn on Snap, or add long lines, or six or more points",
    Code.NO_DISTORTION,
)
_LEVEL_ASSUMED = Notice(
    "This assumes a level camera. If it was pitched, the board is right but heights are wrong: "
    "add vertical lines to confirm it",
    Code.LEVEL_ASSUMED,
)
_NO_SCALE = Notice(
    "Nothing gives the scale, so lengths are arbitrary: add a known length or height, or give the camera's height",
    Code.NO_SCALE,
)
_AMBIGUOUS_POSE = Notice(
    "A camera tilted the other way fits as well: add a vertical line, or mark a larger board", Code.AMBIGUOUS_POSE
)
_AMBIGUOUS_HEADING = Notice(
    "A camera that faces another way fits the two points as well: add another known point", Code.AMBIGUOUS_POSE
)
_TILT_UNCERTAIN = Notice(
    "The camera's tilt is uncertain by over 5°: mark a larger board, or add long lines", Code.TILT_UNCERTAIN
)
_WALL_TURNED = Notice(
    "The camera lies on its side or upside down, so AB is hardly the board's lower side: mark its corners again, "
    "starting with the two lower ones",
    Code.WALL_TURNED,
)
_LENGTH_UPRIGHT = Notice(
    "The known length was taken to lie on the ground, but looks upright: if it is a height, use Make It a Height",
    Code.LENGTH_UPRIGHT,
)
_LEAST_UPRIGHT = 0.5  # the cosine of the camera's roll
_UPRIGHT = math.radians(1.5)  # in the picture. More catches worse clicks, and more lengths that just run straight away
_FOCAL_MEND = "lock the focal length, add lines that run into the distance, or take the photo more from the side"
# Outliers past this many share one warning, so that they do not fill the sidebar.
_MOST_OUTLIER_WARNINGS = 8
_LIKELY_LENSES_MM = (9, 800)


def warnings(found: Search) -> Iterator[Notice]:
    photo = found.photo
    misfit = misfit_warning(found)
    if misfit is not None:
        yield misfit
    yield from _outliers(found)
    yield from _untraced_sides(photo)
    if misfit is None:  # a misfit widens every error bar, which would bury its own mend under false ones
        yield from _loose_unknowns(found)
    yield from _odd_lens(found)
    if photo.options.model == LensModel.LEVEL and not photo.marks.shows_height:
        yield _LEVEL_ASSUMED
    if not photo.marks.has_scale and photo.marks.corners is None:
        yield _NO_SCALE
    yield from _misread_references(found)


def _misread_references(found: Search) -> Iterator[Notice]:
    photo = found.photo
    cameras = photo.view.pose.cameras(found.fit.state)
    if photo.marks.is_on_wall and -cameras.rotation[0, 1, 2] < _LEAST_UPRIGHT * length(cameras.rotation[0, :2, 2]):
        yield _WALL_TURNED
    for mark in photo.marks.marks:
        if mark.kind is LENGTH and mark.along is None:
            (off_upright,) = line_residuals(cameras, mark.pixels[None], np.array([Z_AXIS]))[0]
            if abs(off_upright) * math.sqrt(2) < _UPRIGHT * math.dist(*mark.pixels):
                yield _LENGTH_UPRIGHT


def _outliers(found: Search) -> Iterator[Notice]:
    view = found.photo.view
    residuals = view.residuals(found.fit.state)[0]
    disagreements = {}
    for block, rows in view.rows():
        errors = block.errors_px(residuals[rows])
        for index, mark in enumerate(block.marks):
            if mark.id in view.outliers:
                disagreements[found.photo.marks.names[mark.id]] = block.disagreement(index, errors[index])
    names = list(disagreements)
    for name in names[:_MOST_OUTLIER_WARNINGS]:
        text = f"{name} disagrees with the other marks by {disagreements[name]} and was left out: move it or delete it"
        yield Notice(text, Code.OUTLIER)
    if rest := names[_MOST_OUTLIER_WARNINGS:]:
        yield Notice(f"{len(rest)} more marks disagree and were left out: {', '.join(rest)}", Code.OUTLIER)


def _untraced_sides(photo: SinglePhoto) -> Iterator[Notice]:
    untraced = [side for side, edge in enumerate(photo.marks.edges) if not edge.is_traced]
    if untraced:
        sides = ", ".join(CORNER_LETTERS[side] + CORNER_LETTERS[(side + 1) % 4] for side in untraced)
        yield Notice(f"Snap found no edge along {sides}, so the clicks were kept there", Code.NO_EDGE)


def _loose_unknowns(found: Search) -> Iterator[Notice]:
    options = found.photo.options
    view = found.photo.view
    if found.focal_is_loose:
        source = f"is assumed to be near {priors.ASSUMED_MM:g} mm"
        if options.exif_focal_px:
            source = "is taken from the photo's EXIF"
        text = f"The view is too face-on to tell the lens, so the focal length {source}: {_FOCAL_MEND}"
        yield Notice(text, Code.FOCAL_ASSUMED)
    elif found.focal_sigma > LOOSE_FOCAL / 2:
        yield Notice(f"The marks say little about the focal length: {_FOCAL_MEND}", Code.FOCAL_UNCERTAIN)

    if found.center_is_loose:
        mend = "give both of the board's sides" if options.model == LensModel.LEVEL else "add long vertical lines"
        text = f"The marks do not fix the principal point, so it is assumed to be near the middle: {mend}"
        yield Notice(text, Code.PRINCIPAL_POINT_ASSUMED)

    tilt_sigma = found.fit.sigma(view.pose, PoseCoordinate.PITCH, PoseCoordinate.PAN)
    if found.has_rival:
        yield _AMBIGUOUS_POSE if found.photo.place_count >= 3 else _AMBIGUOUS_HEADING
    elif tilt_sigma > math.radians(5) and not found.focal_is_loose:
        yield _TILT_UNCERTAIN


def _odd_lens(found: Search) -> Iterator[Notice]:
    if found.exif_is_wrong:
        yield Notice(
            f"The photo's EXIF gives a focal length of {found.photo.options.exif_focal_px:.0f} px, which the marks "
            "contradict, so it was not used: check the board's size, and whether the photo was cropped",
            Code.EXIF_CONTRADICTED,
        )
    millimeters = math.exp(found.log_focal) * FILM_DIAGONAL_MM / 2
    shortest, longest = _LIKELY_LENSES_MM
    if found.photo.solves(LensCoordinate.FOCAL) and not shortest < millimeters < longest:
        text = f"A {millimeters:.0f} mm lens is unlikely: check the marks and the board's size"
        yield Notice(text, Code.FOCAL_UNLIKELY)
