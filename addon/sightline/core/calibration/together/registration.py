"""Brings photos into the first one's coordinates, one at a time.

A photo whose ties agree that it was marked on another's board, or in another's survey, keeps to that exactly. Any other
gets a free registration, from its relative pose and its baseline.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto

import numpy as np

from ...numerics import rotations
from ...numerics.arrays import Array, length, unit
from ...rays.plane import UP, Plane
from ..ground import MarkedGround
from ..parameters import Registration
from .baseline import FEWEST_ON_GROUND, Pair
from .member import Member, Part
from .resection import ALL_STEPS, FEWEST_TIES, known_places, resected
from .same_marks import have_other_boards, same_marks, ties_agree

_NEIGHBORS = 3  # that a photo is first fitted to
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
    # Photos with no scale of their own, whose ground nothing puts at its true distance from the camera.
    guessed_grounds: set[Member] = field(default_factory=set)

    def ground_of(self, member: Member) -> MarkedGround:
        own = member.alone.ground
        return own._replace(is_guess=own.is_guess or member in self.guessed_grounds)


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
            if self._place(part, neighbors, may_assume):
                self._layout.obstacles.pop(member, None)
                return True
        return False

    def _place(self, part: Part, neighbors: list[Part], may_assume: bool) -> bool:
        if may_assume:
            return self._place_freely(part, neighbors, may_assume)
        # Two boards that lie near each other could pass for sharing their coordinates.
        if all(have_other_boards(part, neighbor) for neighbor in neighbors):
            return self._place_freely(part, neighbors, may_assume) or self._place_beside(part, neighbors)
        return self._place_beside(part, neighbors) or self._place_freely(part, neighbors, may_assume)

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

    @property
    def _anchor(self) -> Array:
        """What stays in place as the scale changes: the first photo's one known point, or else its origin."""
        return next(iter(self._placed.values())).view.pose.pivot

    def _rescale(self, factor: float) -> None:
        """The first photo with a true scale gives it to those before it."""
        boards = {}
        for member, part in self._placed.items():
            free = part.with_free_scale().scaled(factor, about=self._anchor)
            if part.view.board is not None and not part.has_free_scale:
                boards[part.view.board] = free
            self._placed[member] = free.with_board_of(boards[part.view.board]) if part.view.board in boards else free

    def _place_beside(self, part: Part, neighbors: list[Part]) -> bool:
        alike = [neighbor for neighbor in neighbors if not have_other_boards(part, neighbor)]
        for neighbor in alike or neighbors:
            member = neighbor.member
            for scale, from_other in same_marks(part, neighbor):
                gives_scale = part.member.has_scale and not self._has_scale
                other = neighbor.with_free_scale().scaled(1 / scale) if gives_scale else neighbor
                scaled = part if part.member.has_scale else part.with_free_scale().scaled(scale)
                tried = scaled.beside(other, from_other)
                if not part.member.has_scale:
                    tried = tried.with_board_of(other)
                elif gives_scale:
                    other = other.with_board_of(tried)
                if ties_agree(other, tried):
                    if gives_scale:
                        self._rescale(1 / scale)
                        self._share_board(self._placed[member], tried)
                    if not part.member.has_scale and member in self._layout.guessed_grounds:
                        self._layout.guessed_grounds.add(part.member)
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
        known = known_places(neighbors, ties)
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

        placed = resected(part, neighbors if told else neighbors[:1], ties, known, by_own_scale=by_own_scale)
        if placed is None:
            self._layout.obstacles[member] = Obstacle.DISAGREE
            return False
        pair = Pair(neighbor, placed, ties)
        if not told:
            return self._add_by_assumption(pair, by_own_scale=by_own_scale)
        self._use_planes(neighbor, neighbor.member.planes)
        self._add_scaled(pair, shares_ground=False)
        return True

    def _add_by_assumption(self, pair: Pair, *, by_own_scale: bool) -> bool:
        """Where no tie tells how far apart the two stand."""
        neighbor = pair.first
        member = pair.second.member
        is_level = _is_level_with(pair.second, neighbor)
        has_heights = all(one.alone.marks.camera_height for one in (member, neighbor.member))
        assumed = pair.assumed_length(may_use_heights=is_level and by_own_scale)
        assumed = assumed or pair.assumed_length(may_use_heights=is_level and has_heights)
        if assumed is None:
            self._layout.obstacles[member] = Obstacle.NO_BASELINE
            return False
        planes = dict(neighbor.member.planes)
        is_borne_out = assumed.shares_ground and by_own_scale and len(assumed.on_ground) >= FEWEST_ON_GROUND
        if is_borne_out or not assumed.shares_ground:
            planes |= dict.fromkeys(assumed.on_ground, neighbor.member.ground)
        if not is_borne_out:
            self._layout.assumed[member] = neighbor.member
        self._use_planes(neighbor, planes)
        apart = replace(pair, second=pair.with_length(assumed.length, ALL_STEPS))
        self._add_scaled(apart, shares_ground=assumed.shares_ground)
        return True

    def _use_planes(self, part: Part, planes: Mapping[int, Plane]) -> None:
        self._placed[part.member] = replace(part, planes={**part.planes, **planes})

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
            if told is None:
                self._note_untold_scale(member, neighbor.member, shares_ground=shares_ground)
        if not member.has_scale:
            part = part.with_free_scale().scaled(scale)
        elif not self._has_scale:
            self._rescale(1 / scale)
            eye = self._anchor + (eye - self._anchor) / scale
            neighbor = self._placed[neighbor.member]

        to_own = part.to_own.copy()
        if shares_ground:
            placed = part.registered(_on_one_ground(to_own, part, neighbor, eye), Registration.ON_GROUND)
        else:
            to_own[:3, 3] = part.own_camera.eye - to_own[:3, :3] @ eye
            placed = part.registered(to_own, ALL_STEPS)
        self._add(replace(placed, planes=member.planes))

    def _note_untold_scale(self, member: Member, neighbor: Member, *, shares_ground: bool) -> None:
        """The side without a scale has the other's ground, and is no surer of it. Failing that, any height fits."""
        giver = member if member.has_scale else neighbor
        takers = list(self._placed) if member.has_scale else [member]
        if not shares_ground or self._layout.ground_of(giver).is_guess:
            self._layout.guessed_grounds.update(takers)


def _is_level_with(part: Part, other: Part) -> bool:
    """Whether both have level ground in their own coordinates, and those agree on up."""
    are_level = all(one.member.ground.normal[2] > 1 - 1e-9 for one in (part, other))
    return are_level and bool(part.to_own[2, :3] @ other.to_own[2, :3] > _SAME_UP)


def _on_one_ground(to_own: Array, part: Part, neighbor: Part, eye: Array) -> Array:
    """With the least turn that levels it, and then the shift along Z that lays its ground on the neighbor's."""
    to_own = to_own.copy()
    ground = neighbor.member.ground
    up = to_own[:3, :3] @ (ground.normal @ neighbor.to_own[:3, :3])
    axis = np.cross(up, UP)
    to_own[:3, :3] = rotations.from_vectors(unit(axis) * math.atan2(length(axis), up[2])) @ to_own[:3, :3]
    to_own[:3, 3] = part.own_camera.eye - to_own[:3, :3] @ eye
    on_ground = np.linalg.inv(neighbor.to_own) @ (*ground.origin, 1)
    to_own[2, 3] -= part.member.ground.local(to_own[:3] @ on_ground)[2]
    return to_own
