"""Says in plain words what is doubtful about a solve, and how to mend it."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..camera.model import Camera
from ..jobs.errors import SightlineError
from ..numerics.arrays import length
from .marks import CORNERS
from .model import FOCAL, PAN, PITCH, Model
from .refine import Fit
from .search import ASSUMED_MM, EXIF_SIGMA, FILM_DIAGONAL_MM, LOOSE_FOCAL, Search, expected_focal, search

NO_DISTORTION = "The marks cannot show distortion, so none was solved: turn on Snap, or add six or more points"
_NAMED = 5


def warnings(found: Search, camera: Camera) -> Iterator[str]:
    model = found.fit.problem.model
    misfit = list(_misfit(found.fit))
    yield from misfit
    yield from _dropped(found.fit)
    yield from _untraced(model)
    if not misfit:  # a misfit widens every error bar, which would bury its own mend under false ones
        yield from _loose(found)
    yield from _odd_lens(found, camera)
    if model.optics.lens == "level" and not model.marks.has_heights:
        yield (
            "This assumes a level camera. If it was pitched, the board is right but heights are wrong: "
            "add vertical lines to confirm it"
        )
    if not model.marks.has_scale and not len(model.board):
        yield "Nothing gives the scale, so lengths are arbitrary: mark an origin and a known length"


def _click_misfit(fit: Fit) -> float:
    """χ² for the error of a click, which grows with a large photo. A traced side counts as two clicks."""
    model = fit.problem.model
    squares = model.misses(fit.state)[0] ** 2 * (fit.problem.weights > 0)
    for rows in model.edge_rows:
        squares[rows] *= 2 / len(rows)
    return float(squares.sum()) / max(max(model.optics.size) / 2500, 1) ** 2


def _misfit(fit: Fit) -> Iterator[str]:
    model = fit.problem.model
    spare = max(fit.redundancy - sum(len(rows) - 2 for rows in model.edge_rows), 1)
    misfit = _click_misfit(fit)
    fits_badly = misfit > spare + 3.3 * math.sqrt(2 * spare) + 5  # once in a thousand by chance
    if _fits_better_swapped(fit):
        width, height = model.marks.size
        yield (
            f"The board's sides look swapped: AB = {height:g} and BC = {width:g} suit the photo better. "
            "Swap width and length"
        )
    elif fits_badly:
        causes = ["a mark may be misplaced"]
        causes += ["the board's size may be wrong"] if all(model.marks.size) else []
        if model.optics.fixed_focal is not None:
            causes.append("the lens that was given may not be this photo's")
        if model.optics.lens == "centered":
            causes.append("the photo may be cropped (add vertical lines and use the free lens)")
        elif model.optics.lens == "level":
            causes.append("the camera may not be level (use the centered lens)")
        causes += [] if model.optics.distortion else ["the lens may distort (turn on Distortion)"]
        yield f"The marks do not fit one camera, so do not trust it: {', or '.join(causes)}"


def _fits_better_swapped(fit: Fit) -> bool:
    """Seen from its end, a board fits either way round, and only the lens that it takes can tell."""
    model = fit.problem.model
    width, height = model.marks.size
    if width is None or height is None or math.isclose(width, height, rel_tol=0.02):
        return False
    oddness = _oddness(fit)
    if oddness < 6:
        return False
    try:
        swapped = search(Model(replace(model.marks, size=(height, width)), model.optics)).fit
    except SightlineError:
        return False
    return len(swapped.problem.dropped) <= len(fit.problem.dropped) and _oddness(swapped) < min(
        oddness - 5, oddness / 3
    )


def _oddness(fit: Fit) -> float:
    model = fit.problem.model
    if FOCAL not in model.free:
        return _click_misfit(fit)
    sigma = 0.6 if model.optics.exif_focal_px is None else 2 * EXIF_SIGMA
    return _click_misfit(fit) + float((fit.state.values[0, FOCAL] - expected_focal(model)) / sigma) ** 2


def _dropped(fit: Fit) -> Iterator[str]:
    model, dropped = fit.problem.model, fit.problem.dropped
    misses = model.misses(fit.state)[0]
    named = []
    for index in np.flatnonzero(np.isin(model.line_rows, dropped)):
        reach = length(np.subtract(*model.marks.lines[index]))
        angle = math.asin(min(abs(misses[model.line_rows[index]]) * math.sqrt(2) / reach, 1))
        named.append(f"{model.marks.line_name(index)} disagrees with the other marks by {math.degrees(angle):.1f}°")
    for index in np.flatnonzero(np.isin(model.point_rows[:, 0], dropped)):
        named.append(
            f"Point {index + 1} disagrees with the other marks by {length(misses[model.point_rows[index]]):.1f} px"
        )
    yield from (f"{mark} and was left out: move it or delete it" for mark in named[:_NAMED])
    if len(named) > _NAMED:
        yield f"{len(named) - _NAMED} more marks disagree and were left out: see each mark's error"


def _untraced(model: Model) -> Iterator[str]:
    sides = [CORNERS[at] + CORNERS[at - 3] for at, edge in enumerate(model.marks.edges) if not edge.is_traced]
    if sides:
        yield f"Snap found no edge along {', '.join(sides)}, so the clicks were kept there"


def _loose(found: Search) -> Iterator[str]:
    optics = found.fit.problem.model.optics
    mend = "lock the focal length, add lines that run into the distance, or take the photo more from the side"
    if found.focal_is_loose:
        source = (
            "is taken from the photo's EXIF" if optics.exif_focal_px else f"is assumed to be near {ASSUMED_MM:g} mm"
        )
        yield f"The view is too face-on to tell the lens, so the focal length {source}: {mend}"
    elif found.fit.sigma(FOCAL) > LOOSE_FOCAL / 2:
        yield f"The marks say little about the focal length: {mend}"
    if found.center_is_loose:
        yield (
            "The marks do not fix the principal point, so it is assumed to be near the middle: "
            + ("give both of the board's sides" if optics.lens == "level" else "add long vertical lines")
        )
    if found.rivals:
        yield "A camera tilted the other way fits as well: add a vertical line, or mark a larger board"
    elif found.fit.sigma(PITCH, PAN) > math.radians(5) and not found.focal_is_loose:
        yield "The camera's tilt is uncertain by over 5°: mark a larger board, or add long lines"


def _odd_lens(found: Search, camera: Camera) -> Iterator[str]:
    model = found.fit.problem.model
    if found.exif_is_wrong:
        yield (
            f"The photo's EXIF gives a focal length of {model.optics.exif_focal_px:.0f} px, which the marks "
            "contradict, so it was not used: check the board's size, and whether the photo was cropped"
        )
    millimeters = camera.lens.focal[0] / model.radius * FILM_DIAGONAL_MM / 2
    if FOCAL in model.free and not 9 < millimeters < 800:
        yield f"A {millimeters:.0f} mm lens is unlikely: check the marks and the board's size"
