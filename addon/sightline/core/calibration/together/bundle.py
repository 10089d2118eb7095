"""The least-squares problem of some parts and the ties between them: a bundle adjustment."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...numerics.arrays import Array, length
from ..marks.kind import ResidualBlock
from ..marks.ties import OnPlaneBlock, TieBlock
from ..parameters import FreePoints, Prior, State
from ..problem import Problem, View
from ..refinement import Fit, refine
from .member import Member, Part
from .triangulation import nearest_points


class Click(NamedTuple):
    member: Member
    tie: int


@dataclass(frozen=True, eq=False)
class Bundle:
    parts: tuple[Part, ...]
    frames: tuple[int, ...]  # a tie joins only parts with the same number here, which share their coordinates
    left_out: frozenset[Click] = frozenset()
    places: Array | None = None  # of the points, where they are known better than their rays alone tell

    @cached_property
    def points(self) -> list[dict[int, int]]:
        """For each part, the free point of each tie that counts."""
        kept = [[tie for tie in part.member.ties if (part.member, tie) not in self.left_out] for part in self.parts]
        clicks = Counter((frame, tie) for frame, ties in zip(self.frames, kept) for tie in ties)
        seen_twice = [key for key, count in clicks.items() if count > 1]
        numbers = {key: number for number, key in enumerate(seen_twice)}
        return [
            {tie: numbers[frame, tie] for tie in ties if (frame, tie) in numbers}
            for frame, ties in zip(self.frames, kept)
        ]

    @cached_property
    def state(self) -> State:
        state = {block: values for part in self.parts for block, values in part.state.items()}
        if self._free_points is not None:
            state[self._free_points] = self._places[None]
        return state

    @cached_property
    def views(self) -> list[View]:
        return [self._view(part, points) for part, points in zip(self.parts, self.points)]

    def problem(self, prior_weight: float = 1.0) -> Problem:
        first_of_each_lens = {part.view.lens: part for part in reversed(self.parts)}
        with_wrong_exif = {part.view.lens for part in self.parts if part.member.contradicts_exif}
        priors: list[Prior] = []
        for lens, part in first_of_each_lens.items():
            priors += part.lens_priors(trusts_exif=lens not in with_wrong_exif)
        priors += [prior for part in self.parts for prior in part.scale_priors()]
        weighed = (replace(prior, sigma=prior.sigma / prior_weight) for prior in priors)
        return Problem.of(*self.views).with_priors(*weighed)

    def robustly_refined(self, scale_px: float, tolerance: float) -> "Bundle":
        fit = refine(self.problem(), self.state, robust=True, robust_scale=scale_px, tolerance=tolerance)
        return self.at(fit)

    def at(self, fit: Fit) -> "Bundle":
        places = None if self._free_points is None else fit.state[self._free_points][0]
        moved = replace(self, parts=tuple(part.with_state(fit.state) for part in self.parts), places=places)
        vars(moved).update(points=self.points, _free_points=self._free_points, views=self.views)  # still true
        return moved

    def without(self, left_out: frozenset[Click]) -> "Bundle":
        return replace(self, left_out=left_out, places=None)

    @cached_property
    def errors_px(self) -> dict[Click, float]:
        """Of the clicks that count. It is infinite for a point behind the camera."""
        errors: dict[Click, float] = {}
        for part, points in zip(self.parts, self.points):
            if points:
                projected = part.camera.project(self._places[list(points.values())])
                distances = np.nan_to_num(length(projected - _pixels(part, list(points))), nan=np.inf, posinf=np.inf)
                errors.update(zip((Click(part.member, tie) for tie in points), distances.tolist()))
        return errors

    def plane_errors(self) -> dict[Click, float]:
        """In standard deviations."""
        errors: dict[Click, float] = {}
        for part, view, points in zip(self.parts, self.views, self.points):
            if ties := [tie for tie in part.planes if tie in points]:
                block = view.blocks[-1]
                sizes = np.abs(block.residuals(view.estimate(self.state))[0] * block.weights)
                errors.update(zip((Click(part.member, tie) for tie in ties), sizes.tolist()))
        return errors

    def place_of(self, index: int, tie: int) -> Array:
        return np.asarray(self._places[self.points[index][tie]])

    @cached_property
    def _places(self) -> Array:
        if self.places is not None:
            return self.places
        eyes = np.repeat([part.camera.eye for part in self.parts], [len(points) for points in self.points], axis=0)
        directions = np.concatenate([part.rays(list(points)) for part, points in zip(self.parts, self.points)])
        points_of_rays = np.array([point for points in self.points for point in points.values()])
        places, _ = nearest_points(eyes, directions, points_of_rays)
        return places

    @cached_property
    def _free_points(self) -> FreePoints | None:
        if not any(self.points):
            return None
        extent = float(np.median([part.distance for part in self.parts]))
        return FreePoints(count=len(self._places), extent=extent)

    def _view(self, part: Part, points: dict[int, int]) -> View:
        if not points:
            return part.view
        blocks: list[ResidualBlock] = [TieBlock(_pixels(part, list(points)), np.array([*points.values()]), part.offset)]
        if planes := {points[tie]: plane for tie, plane in part.planes.items() if tie in points}:
            blocks.append(OnPlaneBlock(list(planes.values()), np.array(list(planes)), part.offset))
        return replace(part.view, points=self._free_points, blocks=(*part.view.blocks, *blocks))


def _pixels(part: Part, ties: Sequence[int]) -> Array:
    return np.array([part.member.ties[tie] for tie in ties])
