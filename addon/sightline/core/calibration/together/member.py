"""One photo among several: what is given of it, and its blocks in the joint problem."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ...camera.model import Camera
from ...jobs.notices import Code
from ...numerics.arrays import Array, length, unit
from ...rays.plane import Plane
from .. import priors
from ..lens_options import LensOptions
from ..marks.corners import EdgeBlock
from ..marks.heights import CameraHeightBlock
from ..marks.kind import ResidualBlock
from ..parameters import BoardSide, Intrinsics, Pose, PoseCoordinate, Prior, Registration, State
from ..problem import View
from ..single_photo import SinglePhoto, lens_block
from ..solve import Calibration
from ..uncertainty import board_sigma_px

_SAME_SPOT_PX = 3  # a tie this near a corner or a known point is taken to be on it
_BY_CHANCE = 0.005
# Of the logarithm of a photo's scale, where the others may give it: for a camera's height, and for nothing at all.
_HEIGHT_SIGMA = 0.1
_ARBITRARY_SIGMA = 1.0
_ORIGIN = np.zeros(3)


@dataclass(frozen=True, eq=False, kw_only=True)
class Member:
    name: str
    alone: Calibration  # from its own marks
    options: LensOptions  # the same for all that share a lens
    shares_lens: bool = False
    home: Array = field(default_factory=lambda: np.zeros(3))  # of its marks' origin, on the site
    ties: Mapping[int, Array] = field(default_factory=dict)  # pixels, by the tie's number
    ties_on_ground: frozenset[int] = frozenset()

    @property
    def has_scale(self) -> bool:
        return self.alone.marks.marks_give_scale

    @property
    def contradicts_exif(self) -> bool:
        return any(warning.code is Code.EXIF_CONTRADICTED for warning in self.alone.warnings)

    @property
    def ground(self) -> Plane:
        return self.alone.ground.plane

    @cached_property
    def planes(self) -> dict[int, Plane]:
        """For the ties whose distance its own marks tell: a plane that each lies in."""
        planes = dict.fromkeys(self.ties_on_ground, self.ground)
        alone = self.alone
        corners = np.empty((0, 2)) if alone.marks.corners is None else alone.marks.corners
        known = alone.photo.inliers.evidence
        spots = np.concatenate([corners, known.pixels])
        if not (len(spots) and self.ties):
            return planes
        distances = length(np.array(list(self.ties.values()))[:, None] - spots)
        reach = _reach_px(distances, self.options.size)
        for number, nearest, distance in zip(self.ties, distances.argmin(axis=1), distances.min(axis=1)):
            if distance > reach:
                continue
            if nearest < len(corners) and alone.board_plane is not None:
                planes[number] = alone.board_plane
            else:
                place = known.points[nearest - len(corners)]
                planes[number] = Plane.through(place, unit(alone.camera.eye - place))
        return planes


def _reach_px(distances: Array, size: tuple[int, int]) -> float:
    """How near a tie must be to a spot. Among many ties, some fall near one by chance, as Poisson's law says."""
    nearest = np.sort(distances.min(axis=1))
    nearest = nearest[nearest < _SAME_SPOT_PX]
    expected = distances.size * np.pi * nearest**2 / math.prod(size)
    counts = np.arange(1, len(nearest) + 1)
    log_chances = counts * np.log(expected + 1e-12) - np.log(counts).cumsum()
    return float(nearest[log_chances < math.log(_BY_CHANCE)].max(initial=-1))


@dataclass(frozen=True, eq=False, kw_only=True)
class Part:
    """A member's view, without its ties. Its marks' coordinates are `offset` · its registration · the shared ones."""

    member: Member
    view: View
    state: State
    offset: Array = field(default_factory=lambda: np.eye(4))
    planes: Mapping[int, Plane] = field(default_factory=dict)  # those of its ties' that the problem uses
    has_free_scale: bool = False

    @cached_property
    def own_camera(self) -> Camera:
        return self.view.pose.camera(self.state)

    @cached_property
    def to_own(self) -> Array:
        if self.view.registration is None:
            return self.offset
        return np.asarray(self.offset @ np.vstack([self.state[self.view.registration][0], (0, 0, 0, 1)]))

    @cached_property
    def camera(self) -> Camera:
        """In the shared coordinates."""
        return self.own_camera.in_frame(self.to_own)

    @cached_property
    def directions(self) -> dict[int, Array]:
        """Of its ties' rays, in its marks' coordinates."""
        ties = self.member.ties
        return dict(zip(ties, self.own_camera.rays(np.array(list(ties.values())).reshape(-1, 2))[1]))

    def rays(self, numbers: Sequence[int]) -> Array:
        """Their directions, in the shared coordinates."""
        in_own = np.array([self.directions[number] for number in numbers]).reshape(-1, 3)
        return np.asarray(in_own @ self.to_own[:3, :3])

    @property
    def distance(self) -> float:
        """To its marks."""
        return float(length(self.state[self.view.pose][0, :, 3]))

    @property
    def height(self) -> float:
        return float(self.member.ground.local(self.own_camera.eye)[2])

    @property
    def photo(self) -> SinglePhoto:
        return replace(self.member.alone.photo, options=self.member.options, view=self.view)

    def with_state(self, state: State) -> "Part":
        return replace(self, state={block: state[block] for block in self.view.camera_parameters})

    def registered(self, to_own: Array, free: tuple[int, ...]) -> "Part":
        registration = Registration(free=free, pivot=self.own_camera.eye, extent=self.distance)
        view = replace(self.view, registration=registration)
        return replace(self, view=view, state=self.state | {registration: to_own[None, :3]}, offset=np.eye(4))

    def beside(self, other: "Part", from_other: Array) -> "Part":
        """With its marks' coordinates fixed to another's."""
        registration = other.view.registration
        state = self.state if registration is None else self.state | {registration: other.state[registration]}
        view = replace(self.view, registration=registration)
        return replace(self, view=view, state=state, offset=from_other @ other.offset)

    def with_board_of(self, other: "Part") -> "Part":
        board = other.view.board
        assert board is not None
        return replace(self, view=replace(self.view, board=board), state=self.state | {board: other.state[board]})

    def scaled(self, factor: float, about: Array = _ORIGIN) -> "Part":
        """For marks that give no scale. They grow about their pivot, and the shared coordinates about `about`."""
        view = self.view
        state = dict(self.state)
        state[view.pose] = state[view.pose] * (1, 1, 1, factor)
        if view.board is not None:
            state[view.board] = state[view.board] + math.log(factor)

        offset = self.offset.copy()
        offset[:3, 3] = factor * offset[:3, 3] + (1 - factor) * view.pose.pivot
        shared_shift = (1 - factor) * about
        if view.registration is None:
            offset[:3, 3] -= offset[:3, :3] @ shared_shift
        else:
            registration = state[view.registration] * (1, 1, 1, factor)
            registration[..., 3] -= registration[..., :3] @ shared_shift
            state[view.registration] = registration
        return replace(self, state=state, offset=offset)

    def with_free_scale(self) -> "Part":
        if self.member.has_scale or self.has_free_scale:
            return self
        view = self.view
        pose = replace(view.pose, free=tuple(sorted({*view.pose.free, PoseCoordinate.ZOOM})))
        board = view.board and replace(view.board, free=tuple(BoardSide))
        blocks = tuple(block for block in view.blocks if not isinstance(block, CameraHeightBlock))
        return replace(self._with_blocks(replace(view, pose=pose, board=board, blocks=blocks)), has_free_scale=True)

    def held(self) -> "Part":
        """As it stands, with no marks and nothing free but its registration."""
        lens = replace(self.view.lens, free=())
        pose = replace(self.view.pose, free=(), lens=lens)
        view = View(pose=pose, registration=self.view.registration, blocks=())
        state = self.state | {lens: self.state[self.view.lens], pose: self.state[self.view.pose]}
        return replace(self, view=view, state=state, has_free_scale=False)

    def _with_blocks(self, view: View) -> "Part":
        values = (self.state[block] for block in self.view.camera_parameters)
        return replace(self, view=view, state=dict(zip(view.camera_parameters, values)))

    def lens_priors(self, *, trusts_exif: bool) -> list[Prior]:
        photo = self.photo
        if not trusts_exif:
            photo = replace(photo, options=replace(photo.options, exif_focal_px=None))
        return [
            *priors.lens_priors(photo),
            *priors.focal_priors(photo, priors.focal_sigma(photo.options)),
            *priors.shifted_center_priors(photo, priors.SHIFTED_CENTER_SIGMA),
        ]

    def scale_priors(self) -> list[Prior]:
        if not self.has_free_scale:
            return []
        pose = self.view.pose
        height = self.member.alone.marks.camera_height
        ground = self.member.ground

        def log_height(state: State) -> Array:
            return np.asarray(np.log(np.abs(ground.local(pose.cameras(state).eyes[:, 0])[:, 2]) + 1e-12))

        def log_depth(state: State) -> Array:
            return np.asarray(np.log(state[pose][:, 2, 3]))

        if height is None:
            return [Prior(blocks=(pose,), quantity=log_depth, mean=log_depth(self.state)[0], sigma=_ARBITRARY_SIGMA)]
        return [Prior(blocks=(pose,), quantity=log_height, mean=math.log(height), sigma=_HEIGHT_SIGMA)]


def first_parts(members: Sequence[Member]) -> list[Part]:
    """Each as it was solved alone, but for a shared lens, which starts from the median of theirs."""
    sharing = [member for member in members if member.shares_lens]
    lenses = {member: _lens_of([member]) for member in members if not member.shares_lens}
    if sharing:
        lenses |= dict.fromkeys(sharing, _lens_of(sharing))
    return [_part(member, *lenses[member]) for member in members]


def _lens_of(members: Sequence[Member]) -> tuple[Intrinsics, Array]:
    options = members[0].options
    lens = lens_block(options, has_found_lines=any(member.alone.marks.has_found_lines for member in members))
    solved = np.median([member.alone.fit.state[member.alone.photo.view.lens] for member in members], axis=0)
    center = np.zeros(2) if options.held_center is None else lens.to_picture(np.array(options.held_center))
    focal = np.array([(options.held_focal or 1) / lens.half_diagonal])
    values = lens.values(focal, center[None], (0, 0) if options.known is None else options.known.distortion)
    values[:, lens.free] = solved[:, lens.free]
    return lens, values


def _part(member: Member, lens: Intrinsics, lens_values: Array) -> Part:
    alone = member.alone.photo.view
    state = member.alone.fit.state
    pose = replace(alone.pose, lens=lens)
    # A step of nothing keeps the marks where they are in the picture, under the new lens.
    placement = alone.pose.stepped(state, {alone.lens: lens_values}, np.zeros((1, Pose.coordinates)))
    blocks = tuple(_as_true_as_boards_are(block, member) for block in alone.blocks)
    part = Part(member=member, view=replace(alone, pose=pose, blocks=blocks), state={})
    return part.with_state(state | {lens: lens_values, pose: placement})


def _as_true_as_boards_are(block: ResidualBlock, member: Member) -> ResidualBlock:
    """A traced side has hundreds of exact pixels, which would outweigh every tie, but no board is that straight."""
    corners = member.alone.marks.corners
    if not isinstance(block, EdgeBlock) or not block.edge.is_traced or corners is None:
        return block
    sigma = math.hypot(block.edge.sigma, board_sigma_px(corners) * math.sqrt(len(block.edge.pixels)))
    return EdgeBlock(replace(block.edge, sigma=sigma), block.ends)
