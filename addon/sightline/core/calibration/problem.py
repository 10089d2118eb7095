"""A least-squares problem over any number of views, and its Jacobian by central differences.

No residual depends on two blocks of one type. So a single probe can step the same coordinate of every pose, or of
every lens or point, and a whole Jacobian takes one batch of a few dozen states however many photos there are
(Curtis, Powell and Reid's column grouping).
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..numerics import rotations
from ..numerics.arrays import Array
from .marks.kind import Estimate, ResidualBlock
from .parameters import (
    BoardShift,
    BoardSize,
    FreePoints,
    Heading,
    Intrinsics,
    KeyPose,
    ParameterBlock,
    Pose,
    Prior,
    Registration,
    State,
)

# The truncation error grows with its square and rounding with its inverse; here both are near 1e-10.
_PROBE = 1e-5
_NOTHING = np.empty((1, 0, 3))


@dataclass(frozen=True, eq=False, kw_only=True)
class View:
    """One photo: the parameter blocks that it uses, and the residual blocks of its marks."""

    pose: Pose
    board: BoardSize | None = None
    shift: BoardShift | None = None
    heading: Heading | None = None
    points: FreePoints | None = None
    registration: Registration | None = None  # of those points
    key: KeyPose | None = None  # of the frame that this one was tracked from
    blocks: tuple[ResidualBlock, ...]
    outliers: frozenset[int] = frozenset()  # the ids of the marks that are left out

    @property
    def lens(self) -> Intrinsics:
        return self.pose.lens

    @property
    def camera_parameters(self) -> list[ParameterBlock]:
        """All but the points, in the order that they are stepped in."""
        blocks = (self.lens, self.pose, self.board, self.shift, self.heading, self.registration, self.key)
        return [block for block in blocks if block is not None]

    def estimate(self, state: State) -> Estimate:
        board_sides = _NOTHING if self.board is None else np.exp(state[self.board])
        points = _NOTHING if self.points is None else state[self.points]
        estimate = Estimate(self.pose.cameras(state), board_sides, points)
        if self.shift is not None:
            estimate = estimate._replace(board_shift=state[self.shift])
        if self.heading is not None:
            estimate = estimate._replace(line_axes=rotations.from_vectors(state[self.heading] * (0, 0, 1)))
        if self.registration is not None:
            estimate = estimate._replace(registration=state[self.registration])
        if self.key is not None:
            estimate = estimate._replace(key_cameras=self.key.cameras(state))
        return estimate

    def residuals(self, state: State) -> Array:
        """Before their weights."""
        return self.residuals_of(self.estimate(state))

    def residuals_of(self, estimate: Estimate) -> Array:
        return np.concatenate([block.residuals(estimate) for block in self.blocks], axis=1)

    def rows(self) -> Iterator[tuple[ResidualBlock, slice]]:
        first = 0
        for block in self.blocks:
            yield block, slice(first, first + len(block.weights))
            first += len(block.weights)

    @cached_property
    def weights(self) -> Array:
        """An outlier's are zero."""
        weights = np.concatenate([block.weights for block in self.blocks])
        if self.outliers:
            for block, rows in self.rows():
                if block.may_be_outlier:
                    weights[rows] *= np.repeat(self.is_inlier(block), block.rows_per_mark)
        return weights

    def is_inlier(self, block: ResidualBlock) -> Array:
        return np.array([mark.id not in self.outliers for mark in block.marks], dtype=bool)


class Unknowns:
    """Numbers the free coordinates of the cameras' blocks, and probes them. Free points are numbered apart."""

    def __init__(self, views: Sequence[View]) -> None:
        blocks = list(dict.fromkeys(block for view in views for block in view.camera_parameters))
        shared_points = {view.points for view in views} - {None}
        assert len(shared_points) <= 1, "all views take their free points from one block"
        self.points = next(iter(shared_points), None)
        self.point_count = 0 if self.points is None else self.points.count

        self.numbers: dict[ParameterBlock, list[int]] = {}
        self.count = 0
        for block in blocks:
            self.numbers[block] = list(range(self.count, self.count + len(block.free)))
            self.count += len(block.free)

        probed = dict.fromkeys((type(block), coordinate) for block in blocks for coordinate in block.free)
        self._probes = {key: number for number, key in enumerate(probed)}
        self._probe_count = len(probed) + (0 if self.points is None else FreePoints.coordinates)
        # The state itself, then each probe forward, then each backward.
        forward = np.eye(self._probe_count) * _PROBE
        amounts = np.concatenate([np.zeros((1, self._probe_count)), forward, -forward])
        self._probe_steps = {block: _spread(block, amounts[:, self._probes_of([block])]) for block in blocks}
        if self.points is not None:
            self._probe_steps[self.points] = amounts[:, None, len(probed) :]

    def of(self, blocks: Iterable[ParameterBlock]) -> list[int]:
        return [number for block in blocks for number in self.numbers[block]]

    def probed(self, state: State) -> State:
        return _stepped(state, self._probe_steps)

    def derivatives(self, probed_values: Array, view: View) -> tuple[Array, Array]:
        """Of a view's function at the probed states: by the view's own unknowns, and by each row's free point."""
        forward = probed_values[1 : self._probe_count + 1]
        backward = probed_values[self._probe_count + 1 :]
        by_probe = (forward - backward).T / (2 * _PROBE)
        return by_probe[:, self._probes_of(view.camera_parameters)], by_probe[:, len(self._probes) :]

    def stepped(self, state: State, step: Array, point_steps: Array) -> State:
        steps = {block: _spread(block, step[None, numbers]) for block, numbers in self.numbers.items()}
        if self.points is not None:
            steps[self.points] = point_steps
        return _stepped(state, steps)

    def _probes_of(self, blocks: Iterable[ParameterBlock]) -> list[int]:
        return [self._probes[type(block), coordinate] for block in blocks for coordinate in block.free]


def _stepped(state: State, steps: dict[ParameterBlock, Array]) -> State:
    stepped: State = {}
    for block, step in steps.items():
        stepped[block] = block.stepped(state, stepped, step)
    return stepped


def _spread(block: ParameterBlock, free_steps: Array) -> Array:
    """Steps of a block's free coordinates, as steps of them all."""
    steps = np.zeros((len(free_steps), block.coordinates))
    steps[:, block.free] = free_steps
    return steps


class Linearization(NamedTuple):
    """One view's weighted residuals, its marks' and then its priors', and their Jacobians."""

    residuals: Array
    jacobian: Array  # by `unknowns`
    unknowns: list[int]
    point_jacobian: Array  # by each row's own free point


@dataclass(frozen=True, eq=False)
class Problem:
    views: tuple[View, ...]
    unknowns: Unknowns
    priors: tuple[Prior, ...] = ()

    @classmethod
    def of(cls, *views: View) -> "Problem":
        return cls(views, Unknowns(views))

    def with_priors(self, *priors: Prior) -> "Problem":
        return replace(self, priors=priors)

    def with_views(self, *views: View) -> "Problem":
        """The views must use the same parameter blocks as before."""
        return replace(self, views=views)

    def residuals(self, state: State) -> Array:
        return np.concatenate([self._residuals_of(view, state) for view in self.views], axis=1)

    def linearized(self, state: State) -> list[Linearization]:
        probed = self.unknowns.probed(state)
        linearizations = []
        for view in self.views:
            residuals = self._residuals_of(view, probed)
            jacobian, point_jacobian = self.unknowns.derivatives(residuals, view)
            unknowns = self.unknowns.of(view.camera_parameters)
            linearizations.append(Linearization(residuals[0], jacobian, unknowns, point_jacobian))
        return linearizations

    @cached_property
    def points_of_rows(self) -> list[Array]:
        """For each view, the free point that each row of its marks depends on, or -1."""
        return [np.concatenate([block.free_points for block in view.blocks]) for view in self.views]

    def _residuals_of(self, view: View, state: State) -> Array:
        of_priors = [prior.residuals(state) for prior in self._priors_by_view[view]]
        return np.concatenate([view.residuals(state) * view.weights, *of_priors], axis=1)

    @cached_property
    def _priors_by_view(self) -> dict[View, list[Prior]]:
        """A prior on a shared block counts once, with the first view that uses it."""
        by_view: dict[View, list[Prior]] = {view: [] for view in self.views}
        used = {view: set(view.camera_parameters) for view in self.views}
        for prior in self.priors:
            by_view[next(view for view, blocks in used.items() if blocks.issuperset(prior.blocks))].append(prior)
        return by_view
