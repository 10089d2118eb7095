"""Brings photos into the first one's coordinates, one at a time.

A photo whose ties agree that it was marked on another's board, or in another's survey, keeps to that exactly. Any other
gets a free registration, from its relative pose and its baseline.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto

import numpy as np

from ...numerics import rotations
from ...numerics.arrays import Array, length, translation
from ...rays.plane import UP
from ..parameters import Registration
from .baseline import Pair
from .bundle import Bundle
from .member import Member, Part
from .relative_pose import RelativePose, relative_poses

FEWEST_TIES = 5  # a relative pose has five unknowns
_ALL_STEPS = tuple(range(Registration.coordinates))
_NEIGHBORS = 3  # that a photo is first fitted to
_FITS_PX = 3.0
_MAY_FIT = 0.06  # radians, of ties under cameras that were solved alone
_MOST_STRAIN = 16  # in χ², of two photos' own marks, for their ties to fit
_LOOSE_PX = 15.0  # the robust scale while cameras are still as they were solved alone
_SAME_SIDES = 0.12
_SAME_UP = math.cos(math.radians(4))


class Obstacle(Enum):
    """Why a photo that has ties is not placed by them."""

    FEW_TIES = auto()
    DISAGREE = auto()
    NO_BASELINE = auto()


@dataclass
class Layout:
    parts: dict[Member, Part] = field(default_factory=dict)
    firsts: dict[Member, Member] = field(default_factory=dict)  # in whose coordinates each is
    obstacles: dict[Member, Obstacle] = field(default_factory=dict)
    assumed: dict[Member, Member] = field(default_factory=dict)  # whose ground gave each its distance


def register(parts: Sequence[Part]) -> Layout:
    layout = Layout()
    waiting = {part.member: part for part in parts}
    while waiting:
        first = next(iter(waiting))
        placed = _Frame(layout, waiting).grown_from(first)
        layout.parts |= placed
        layout.firsts |= dict.fromkeys(placed, first)
    return layout


class _Frame:
    """The photos that share one's coordinates."""

    def __init__(self, layout: Layout, waiting: dict[Member, Part]) -> None:
        self._layout = layout
        self._waiting = waiting
        self._placed: dict[Member, Part] = {}
        self._showing: defaultdict[int, list[Member]] = defaultdict(list)
        for member in waiting:
            for tie in member.ties:
                self._showing[tie].append(member)
        self._shared: defaultdict[Member, Counter[Member]] = defaultdict(Counter)  # ties with each placed photo

    def grown_from(self, first: Member) -> dict[Member, Part]:
        self._add(self._waiting[first])
        while self._place_one(may_assume=False) or self._place_one(may_assume=True):
            pass
        return self._placed

    def _place_one(self, *, may_assume: bool) -> bool:
        tied = [member for member in self._waiting if self._shared[member]]
        for member in sorted(tied, key=lambda member: -self._shared[member].total()):
            part = self._waiting[member]
            neighbors = [self._placed[other] for other, _ in self._shared[member].most_common(_NEIGHBORS)]
            if (not may_assume and self._place_beside(part, neighbors)) or self._place_freely(
                part, neighbors, may_assume
            ):
                self._layout.obstacles.pop(member, None)
                return True
        return False

    def _add(self, part: Part) -> None:
        member = part.member
        del self._waiting[member]
        self._placed[member] = part
        for tie in member.ties:
            for other in self._showing[tie]:
                self._shared[other][member] += 1

    @property
    def _has_scale(self) -> bool:
        return any(member.has_scale for member in self._placed)

    def _rescale(self, factor: float) -> None:
        """The first photo with a true scale gives it to those before it."""
        boards = {}
        for member, part in self._placed.items():
            free = part.with_free_scale().scaled(factor)
            if part.view.board is not None and not part.has_free_scale:
                boards[part.view.board] = free
            self._placed[member] = free.with_board_of(boards[part.view.board]) if part.view.board in boards else free

    def _place_beside(self, part: Part, neighbors: list[Part]) -> bool:
        for neighbor in neighbors:
            member = neighbor.member
            for scale, from_other in _same_marks(part, neighbor):
                gives_scale = part.member.has_scale and not self._has_scale
                other = neighbor.with_free_scale().scaled(1 / scale) if gives_scale else neighbor
                tried = (part if part.member.has_scale else part.with_free_scale().scaled(scale)).beside(
                    other, from_other
                )
                if not part.member.has_scale:
                    tried = tried.with_board_of(other)
                elif gives_scale:
                    other = other.with_board_of(tried)
                if _ties_agree(other, tried):
                    if gives_scale:
                        self._rescale(1 / scale)
                        self._share_board(self._placed[member], tried)
                    self._add(tried.beside(self._placed[member], from_other))
                    return True
        return False

    def _share_board(self, old: Part, new: Part) -> None:
        for member, part in self._placed.items():
            if part.view.board is old.view.board:
                self._placed[member] = part.with_board_of(new)

    def _place_freely(self, part: Part, neighbors: list[Part], may_assume: bool) -> bool:
        member = part.member
        neighbor = neighbors[0]
        ties = [tie for tie in member.ties if tie in neighbor.member.ties]
        by_own_scale = member.has_scale and self._has_scale
        known = _known_places(neighbors, ties)
        told = [
            tie
            for tie in ties
            if tie in known or tie in neighbor.member.planes or (by_own_scale and tie in member.planes)
        ]
        if len(ties) < 3 or len(ties) + len(told) < FEWEST_TIES + bool(told):
            self._layout.obstacles[member] = Obstacle.FEW_TIES
            return False
        if not (told or may_assume):
            return False

        fitted = [
            _resected(part, neighbors if told else neighbors[:1], ties, pose, known, by_own_scale)
            for pose in relative_poses(neighbor.rays(ties), part.rays(ties))
        ]
        placed, errors = min(fitted, key=lambda one: np.minimum(one[1], _LOOSE_PX).mean())
        if np.median(errors) > _MAY_FIT / 4 * part.own_camera.lens.focal[0]:
            self._layout.obstacles[member] = Obstacle.DISAGREE
            return False
        pair = Pair(neighbor, placed, ties)
        planes = dict(neighbor.member.planes)
        shares_ground = False
        if not told:
            is_level = _is_level_with(placed, neighbor)
            has_heights = by_own_scale or all(one.alone.marks.camera_height for one in (member, neighbor.member))
            assumed = pair.assumed_length(may_use_heights=is_level and by_own_scale)
            assumed = assumed or pair.assumed_length(may_use_heights=is_level and has_heights)
            if assumed is None:
                self._layout.obstacles[member] = Obstacle.NO_BASELINE
                return False
            pair = Pair(neighbor, pair.with_length(assumed.length, _ALL_STEPS), ties)
            shares_ground = assumed.shares_ground
            is_borne_out = shares_ground and by_own_scale and len(assumed.on_ground) >= 3
            if is_borne_out or not shares_ground:
                planes |= dict.fromkeys(assumed.on_ground, neighbor.member.ground)
            if not is_borne_out:
                self._layout.assumed[member] = neighbor.member
        self._placed[neighbor.member] = replace(neighbor, planes={**neighbor.planes, **planes})
        self._add_scaled(pair, shares_ground=shares_ground)
        return True

    def _add_scaled(self, pair: Pair, *, shares_ground: bool) -> None:
        """Where one of the two has no scale, a tie on its marks gives that, or else their having one ground."""
        part = pair.second
        member = part.member
        neighbor = pair.first
        eye = part.camera.eye
        height = float(neighbor.member.ground.local(neighbor.to_own[:3] @ (*eye, 1))[2])
        scale = 1.0
        if not (member.has_scale and self._has_scale):
            told = pair.told_scale()
            shares_ground |= told is None and height * part.height > 0 and _is_level_with(part, neighbor)
            scale = told or (height / part.height if shares_ground else 1)
            if told is None and member.has_scale:
                self._layout.assumed[member] = neighbor.member
        if not member.has_scale:
            part = part.with_free_scale().scaled(scale)
        elif not self._has_scale:
            self._rescale(1 / scale)
            eye = eye / scale
            neighbor = self._placed[neighbor.member]

        to_own = part.to_own.copy()
        if shares_ground:
            up = neighbor.member.ground.normal @ neighbor.to_own[:3, :3]
            to_own[:3, :3] = rotations.from_vectors(np.cross(to_own[:3, :3] @ up, UP)) @ to_own[:3, :3]
            to_own[:3, :3] = rotations.from_vectors(np.cross(to_own[:3, :3] @ up, UP)) @ to_own[:3, :3]
        to_own[:3, 3] = part.own_camera.eye - to_own[:3, :3] @ eye
        if shares_ground:
            on_ground = np.linalg.inv(neighbor.to_own) @ (*neighbor.member.ground.origin, 1)
            to_own[2, 3] -= member.ground.local(to_own[:3] @ on_ground)[2]
        placed = part.registered(to_own, Registration.ON_GROUND if shares_ground else _ALL_STEPS)
        self._add(replace(placed, planes=member.planes))


def _is_level_with(part: Part, other: Part) -> bool:
    """Whether both have level ground in their own coordinates, and those agree on up."""
    are_level = all(one.member.ground.normal[2] > 1 - 1e-9 for one in (part, other))
    return are_level and bool(part.to_own[2, :3] @ other.to_own[2, :3] > _SAME_UP)


def _same_marks(part: Part, other: Part) -> Iterator[tuple[float, Array]]:
    """Ways in which two photos may have been marked on the same things.

    Each is the scale that takes the part's marks to the other's size, and the matrix from the other's to the part's.
    """
    alone = part.member.alone
    others = other.member.alone
    if not (alone.photo.place_count and others.photo.place_count):
        return
    if part.member.has_scale and other.member.has_scale:
        yield 1.0, translation(other.member.home - part.member.home)
        if (
            alone.board is not None
            and others.board is not None
            and all(alone.marks.board_size + others.marks.board_size)
        ):
            yield from ((1.0, matrix) for matrix in _relettered(others.board, alone.board))
    elif part.view.board is not None and other.view.board is not None:
        ratios = other.state[other.view.board][0] - part.state[part.view.board][0]
        if np.ptp(ratios) < _SAME_SIDES and not (part.member.has_scale and any(other.member.home)):
            yield math.exp(ratios.mean()), np.eye(4)


def _relettered(board: Array, onto: Array) -> Iterator[Array]:
    """The turns about Z that lay one board on another, as when a second photo's corner A is another corner."""
    for turn in rotations.from_vectors(np.arange(4)[:, None] * UP * np.pi / 2):
        matrix = translation(onto.mean(axis=0) - turn @ board.mean(axis=0))
        matrix[:3, :3] = turn
        gaps = length((board @ turn.T + matrix[:3, 3])[:, None] - onto).min(axis=1)
        if gaps.max() < 1e-6 * np.ptp(onto) and not np.allclose(matrix, np.eye(4)):
            yield matrix


def _ties_agree(first: Part, second: Part) -> bool:
    """With the two as they are registered, once their cameras have given way as far as their own marks allow."""
    shared = first.member.ties.keys() & second.member.ties.keys()
    in_planes = shared & {*first.member.planes, *second.member.planes}
    # One tie may only happen to be clicked near a corner, and should not outvote the rest.
    is_lone = len(in_planes) == 1 and len(shared) > FEWEST_TIES
    is_lone &= in_planes.isdisjoint(first.member.ties_on_ground | second.member.ties_on_ground)
    bundle = Bundle(
        tuple(replace(part, planes={} if is_lone else part.member.planes) for part in (first, second)), (0, 0)
    )

    def misfit(bundle: Bundle) -> float:
        """Of the better half, since some ties may be wrong."""
        kinds = [sorted(errors.values()) for errors in (bundle.errors_px, bundle.plane_errors())]
        return max(errors[(len(errors) - 1) * 3 // 5] for errors in kinds if errors)

    if misfit(bundle) < _FITS_PX / 2:
        return True
    if misfit(bundle) > _MAY_FIT * second.own_camera.lens.focal[0]:
        return False
    refined = bundle.robustly_refined(_LOOSE_PX, 1e-2).robustly_refined(_FITS_PX, 1e-2)
    before, after = (sum(_own_cost(part) for part in one.parts) for one in (bundle, refined))
    noise = max(1, *(part.member.alone.rms_px for part in bundle.parts))
    return misfit(refined) < _FITS_PX * noise and after - before < _MOST_STRAIN * noise**2


def _own_cost(part: Part) -> float:
    return float(((part.view.residuals(part.state) * part.view.weights) ** 2).sum())


def _known_places(neighbors: Sequence[Part], ties: Sequence[int]) -> dict[int, Array]:
    """Of the ties that the first neighbor shares with another."""
    bundle = Bundle(tuple(neighbors), (0,) * len(neighbors))
    return {tie: bundle.place_of(0, tie) for tie in ties if tie in bundle.points[0]}


def _resected(
    part: Part,
    neighbors: Sequence[Part],
    ties: Sequence[int],
    pose: RelativePose,
    known: dict[int, Array],
    by_own_scale: bool,
) -> tuple[Part, Array]:
    """The part, fitted to its neighbors as they stand, and its ties' errors."""
    first = neighbors[0]
    to_own = np.eye(4)
    to_own[:3, :3] = pose.rotation.T
    to_own[:3, 3] = part.own_camera.eye - pose.rotation.T @ (first.camera.eye + pose.direction * first.distance / 2)
    pair = Pair(first, part.registered(to_own, _ALL_STEPS), ties)
    told = pair.told_lengths(known, by_second=by_own_scale)
    start = pair.with_length(float(np.median(told)), _ALL_STEPS) if len(told) else pair.second

    held = [replace(one.registered(one.to_own, ()).held(), planes=one.member.planes) for one in neighbors]
    moving = replace(start.held(), planes=part.member.planes if by_own_scale else {})
    bundle = Bundle((*held, moving), (0,) * (len(held) + 1)).robustly_refined(_LOOSE_PX, 1e-2)
    errors = [error for click, error in bundle.errors_px.items() if click.member is part.member]
    return part.registered(bundle.parts[-1].to_own, _ALL_STEPS), np.array(errors)
