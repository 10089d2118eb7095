"""One bundle adjustment over several photos' own marks and the ties between them."""

import math
import statistics
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...camera.batch import CameraBatch
from ...jobs.notices import Code, Notice, some_of
from ...jobs.work import Work
from ...numerics.arrays import Array
from ..assumptions import expected_sigmas
from ..joint_errors import JointErrors
from ..misfit import POINTS_DISAGREE
from ..parameters import LensCoordinate, State
from ..problem import View
from ..refinement import Fit, refine
from ..search import LOOSE_FOCAL
from ..solve import Calibration, result_of
from ..uncertainty import shown_variance
from .bundle import Bundle, Click
from .member import Member, Part, first_parts
from .registration import Layout, Obstacle, register
from .resection import FEWEST_TIES
from .wrong_ties import wrong_clicks

_ROBUST_SCALES_PX = (20, 3)  # the first draws in cameras that were solved alone, and the last ignores wrong ties
_OFF_PLANE = 4  # standard deviations, or fewer if the ties' median error is under the next
_LOOSE_TIE_PX = 0.125
_FEWEST_SPARE_ROWS = 6  # for the fit to show how exact the marks are
_EXACT_PX = 0.01  # with fewer, only a fit this close is no chance
_LEAST_PRIOR_WEIGHT = 1e-4
_POOR_FIT_PX = 2.0
_USUAL_SIDE_PX = 2000  # that limit grows with a photo that is larger
# Of a photo's own warnings, those that other photos do not put right.
_LASTING = (
    Code.OUTLIER,
    Code.NO_EDGE,
    Code.SWAPPED_SIDES,
    Code.SWAPPED_AXES,
    Code.WALL_TURNED,
    Code.LENGTH_UPRIGHT,
    Code.EXIF_CONTRADICTED,
)
_LASTING_UNTIED = (Code.NO_SCALE, Code.LEVEL_ASSUMED, Code.AMBIGUOUS_POSE)


@dataclass(frozen=True, eq=False, kw_only=True)
class Joined:
    calibration: Calibration
    first: Member  # of those that its ties place it among; itself, if there are none before it
    to_first: Array  # from its marks' coordinates to that one's
    errors: Array  # `JointErrors`, in that one's coordinates
    tie_errors_px: dict[int, float]
    wrong_ties: frozenset[int]
    obstacle: Notice | None  # why some of its ties do not count


@dataclass(frozen=True, eq=False, kw_only=True)
class _Adjusted:
    """The outcome for all the photos, from which each one's is read."""

    layout: Layout
    bundle: Bundle
    fit: Fit
    errors: JointErrors
    wrong: Mapping[Click, float]  # the clicks that were left out, and how far off each is


def solve_together(members: Sequence[Member]) -> Work[list[Joined]]:
    layout = register(first_parts(members))
    yield 0.3
    frames = tuple(members.index(layout.firsts[member]) for member in members)
    bundle = Bundle(tuple(layout.parts[member] for member in members), frames)
    wrong: dict[Click, float] = {}
    if any(bundle.points):
        for scale in _ROBUST_SCALES_PX:
            bundle = bundle.robustly_refined(scale, tolerance=1e-3)
            yield 0.5
        wrong = wrong_clicks(bundle)
        bundle = _without_false_planes(bundle).without(frozenset(wrong))
    yield 0.7
    fit = _final_fit(bundle)
    bundle = bundle.at(fit)
    yield 0.9

    sigmas = {view: _departure_sigmas(part) for part, view in zip(bundle.parts, bundle.views)}
    noise_variance = shown_variance(fit.chi_square, fit.redundancy)
    if any(member.alone.marks.has_detected_edges for member in members):
        noise_variance = max(noise_variance, 1)  # those are chosen to fit
    errors = JointErrors(fit, sigmas, noise_variance)
    adjusted = _Adjusted(layout=layout, bundle=bundle, fit=fit, errors=errors, wrong=wrong)
    return [_joined(part, view, adjusted) for part, view in zip(bundle.parts, bundle.views)]


def _without_false_planes(bundle: Bundle) -> Bundle:
    """A tie that only happens to be clicked near a corner does not lie in the board's plane."""
    errors = bundle.plane_errors()
    exactness = float(np.clip(statistics.median(bundle.errors_px.values()) / _LOOSE_TIE_PX, 0.1, 1))
    # Some must stay, since they give the distances between the cameras.
    allowed = max(_OFF_PLANE * exactness, 2 * statistics.median([*errors.values(), 0]))
    is_off = {click for click, error in errors.items() if error > allowed}
    parts = (
        replace(part, planes={tie: plane for tie, plane in part.planes.items() if (part.member, tie) not in is_off})
        for part in bundle.parts
    )
    return replace(bundle, parts=tuple(parts))


def _final_fit(bundle: Bundle) -> Fit:
    """Priors are weighed against clicks of 1 px. Marks that prove more exact than that are biased by them less."""
    problem = bundle.problem()
    fit = refine(problem, bundle.state, tolerance=1e-4)
    if fit.redundancy >= _FEWEST_SPARE_ROWS:
        weight = 1.0
        while (shown := max(_shown_sigma_px(fit), _LEAST_PRIOR_WEIGHT)) < weight / 2:
            weight = shown
            fit = refine(bundle.problem(weight), fit.state, tolerance=1e-6)
    elif fit.redundancy >= 2 and _shown_sigma_px(fit) < 0.5:
        unbiased = refine(bundle.problem(_LEAST_PRIOR_WEIGHT), fit.state, tolerance=1e-6)
        fit = unbiased if _shown_sigma_px(unbiased) < _EXACT_PX else fit
    return Fit.at(problem, fit.state)


def _shown_sigma_px(fit: Fit) -> float:
    return math.sqrt(fit.chi_square / fit.redundancy)


def _departure_sigmas(part: Part) -> Array:
    member = part.member
    lens = part.state[part.view.lens][0]
    return expected_sigmas(member.options, lens, has_found_lines=member.alone.marks.has_found_lines)


def _in_shared_coordinates(part: Part) -> Callable[[State], CameraBatch]:
    def cameras(state: State) -> CameraBatch:
        own = part.view.pose.cameras(state)
        registration = np.eye(3, 4)[None] if part.view.registration is None else state[part.view.registration]
        to_own = part.offset[:3, :3] @ registration
        eye = part.camera.eye
        eye_in_own = to_own @ np.append(eye, 1) + part.offset[:3, 3]
        in_view = own.to_view(eye_in_own[:, None])
        return replace(own, rotation=own.rotation @ to_own[..., :3], pivot=eye, pivot_in_view=in_view)

    return cameras


def _joined(part: Part, view: View, adjusted: _Adjusted) -> Joined:
    member = part.member
    layout = adjusted.layout
    inlier_ties = _of_member(adjusted.bundle.errors_px, member)
    wrong_ties = _of_member(adjusted.wrong, member)

    own_errors = adjusted.errors.of(view)
    calibration = result_of(part.photo, adjusted.fit, own_errors @ own_errors.T, layout.ground_of(member), ())
    calibration = replace(calibration, rms_px=_rms_with_ties(calibration, inlier_ties))

    obstacle = _obstacle(member, layout)
    warnings = (
        *filter(None, [obstacle]),
        *_untied_warnings(member, layout),
        *_lasting_warnings(member, layout, is_tied=bool(inlier_ties)),
        *_wrong_tie_warnings(wrong_ties),
        *_fit_warnings(part, calibration, adjusted.fit, layout),
    )
    return Joined(
        calibration=replace(calibration, warnings=warnings),
        first=layout.firsts[member],
        to_first=np.linalg.inv(part.to_own),
        errors=adjusted.errors.of(view, _in_shared_coordinates(part)),
        tie_errors_px=inlier_ties | wrong_ties,
        wrong_ties=frozenset(wrong_ties),
        obstacle=obstacle,
    )


def _of_member(errors_px: Mapping[Click, float], member: Member) -> dict[int, float]:
    """By the tie's number."""
    return {click.tie: error for click, error in errors_px.items() if click.member is member}


def _rms_with_ties(calibration: Calibration, tie_errors_px: Mapping[int, float]) -> float:
    marks = max(len(calibration.errors_px) - len(calibration.outliers), 1)
    squares = calibration.rms_px**2 * marks + sum(error**2 for error in tie_errors_px.values())
    return math.sqrt(squares / (marks + len(tie_errors_px)))


def _lasting_warnings(member: Member, layout: Layout, *, is_tied: bool) -> list[Notice]:
    lasting = set(_LASTING if is_tied else _LASTING + _LASTING_UNTIED)
    placed_with_it = [other for other in layout.parts if layout.firsts[other] is layout.firsts[member]]
    if not any(other.alone.marks.has_scale for other in placed_with_it):
        lasting.add(Code.NO_SCALE)
    # Ties say nothing of where on the site the photos stand, so they cannot settle what known points dispute.
    return [warning for warning in member.alone.warnings if warning.code in lasting or warning == POINTS_DISAGREE]


def _untied_warnings(member: Member, layout: Layout) -> Iterator[Notice]:
    """For a photo that has only its lens in common with the others.

    Photos of a board that calibrate a lens need no ties, and nor do those that known points put on one site.
    """
    if member.ties or not member.shares_lens or len(layout.parts) < 2:
        return
    firsts = set(layout.firsts.values())
    if all(first.alone.is_surveyed for first in firsts):
        return
    has_places = member.alone.is_surveyed or member.alone.marks.corners is not None
    if not has_places or any(other.ties for other in layout.parts):
        text = f'"{member.name}" has no ties, so it shares the others\' lens but is not placed among them: use Add Tie'
        yield Notice(text, Code.NOT_JOINED, [member.name])


def tie_name(number: int) -> str:
    return f"Tie {number}"


def _wrong_tie_warnings(errors_px: Mapping[int, float]) -> Iterator[Notice]:
    if len(errors_px) == 1:
        ((tie, error),) = errors_px.items()
        by = f" by {error:.1f} px" if math.isfinite(error) else ""
        text = f"{tie_name(tie)} disagrees with the other marks{by} and was left out: move it or delete it"
        yield Notice(text, Code.WRONG_TIE)
    elif errors_px:
        names = ", ".join(map(tie_name, sorted(errors_px)))
        yield Notice(f"These disagree with the other marks and were left out: {names}", Code.WRONG_TIE)


def _obstacle(member: Member, layout: Layout) -> Notice | None:
    if member not in layout.obstacles:
        return None
    first = layout.firsts[member]
    tied = [
        one for one in layout.parts if layout.firsts[one] is not first and not one.ties.keys().isdisjoint(member.ties)
    ]
    others = some_of([f'"{one.name}"' for one in tied])
    texts = {
        Obstacle.FEW_TIES: f'"{member.name}" has too few ties with {others} to be placed by them: '
        f"give it {FEWEST_TIES} or more with one photo, such as a board's corners and spots above the ground",
        Obstacle.DISAGREE: f'The ties of "{member.name}" fit no camera beside {others}: '
        "check that each is the same spot in every photo",
        Obstacle.NO_BASELINE: f'Nothing says how far "{member.name}" stands from {others}: '
        "tie a corner of a board, or turn On Ground on for a tie that is",
    }
    return Notice(texts[layout.obstacles[member]], Code.NOT_JOINED, [member.name])


def _fit_warnings(part: Part, calibration: Calibration, fit: Fit, layout: Layout) -> Iterator[Notice]:
    member = part.member
    if member in layout.assumed:
        text = (
            f'How far "{member.name}" stands from "{layout.assumed[member].name}" rests on a guess at what lies on '
            "their ground: tie a corner of each board, or turn On Ground on for a tie that is"
        )
        yield Notice(text, Code.BASELINE_ASSUMED)
    if calibration.rms_px > _POOR_FIT_PX * member.options.times_larger_than(_USUAL_SIDE_PX):
        of_lens = "turn on Distortion" if member.options.known is None else "its imported lens"
        mend = f"check its ties and its board's size, or {of_lens}"
        if member.shares_lens:
            mend = f"if it has another lens or zoom, turn off Same Lens; or else {mend}"
        yield Notice(f"Beside the other photos, its marks are {calibration.rms_px:.1f} px off: {mend}", Code.POOR_FIT)
    if fit.sigma(part.view.lens, LensCoordinate.FOCAL) > LOOSE_FOCAL / 2:
        text = "The photos say little about the focal length: lock it, or add ties above the ground"
        yield Notice(text, Code.FOCAL_UNCERTAIN)
