"""The ray caster: a tree of the instances' boxes, over the distinct meshes.

The broad phase finds the boxes that a ray passes through. The narrow phase takes the ray into each of those
instances' own coordinates, and casts it at the shape.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...core.numerics.arrays import Array, length, runs
from ...core.rays.box_tree import BOX_SLACK, BoxTree, reciprocal
from ...core.rays.casting import NO_INSTANCE, STOP_SHORT, Crossings, Owners
from ...core.rays.geometry import Geometry
from .shape_casting import NO_TRIANGLE, first_hits

_RAYS_AT_ONCE = 8_000  # more saves calls; fewer keeps the pairs of rays and boxes in the processor's cache
_AT_THE_START = 1e-12
# Rays aimed exactly at a shared vertex can leak through, so all are moved by these shares of a shape's size.
# Less would be lost in float32, and more would show in the hits.
_NUDGE = np.array([1.7e-6, 1.1e-6, 2.3e-6])


class _Candidates(NamedTuple):
    """One entry for each pair of a ray and an instance whose own box it passes through."""

    rays: Array
    instances: Array
    enter: Array
    leave: Array
    origins: Array  # in the instance's coordinates
    directions: Array  # likewise, and not of unit length, so that distances stay the world's


class Caster:
    """The core's `RayCaster`, which describes the arguments."""

    def __init__(self, geometry: Geometry) -> None:
        self.geometry = geometry

    @cached_property
    def _boxes(self) -> BoxTree:
        return BoxTree(self.geometry.middles, self.geometry.reaches)

    def crossings(self, origins: Array, directions: Array, limits: Array, among: Array) -> Crossings:
        """Where each ray first meets each instance on its way."""
        return self._crossings(self._broad_phase(origins, directions, limits, among))

    def crossings_from_within(self, origins: Array, directions: Array, among: Array) -> Crossings:
        """The same, of only the instances in whose boxes a ray starts."""
        at_origins = self._broad_phase(origins, directions, np.full(len(origins), _AT_THE_START), among)
        return self._crossings(
            each._replace(leave=_slab_test(each.origins, each.directions, self.geometry.halves[each.instances])[1])
            for each in at_origins
        )

    def _crossings(self, all_candidates: Iterator[_Candidates]) -> Crossings:
        no_indices = np.empty(0, dtype=int)
        parts = [Crossings(rays=no_indices, instances=no_indices, distances=np.empty(0), triangles=no_indices)]
        for candidates in all_candidates:
            distances, triangles = self._narrow_phase(candidates, np.arange(len(candidates.rays)))
            hit = triangles != NO_TRIANGLE
            parts.append(Crossings(candidates.rays[hit], candidates.instances[hit], distances[hit], triangles[hit]))
        return Crossings(*(np.concatenate(field) for field in zip(*parts)))

    def nearest(
        self, origins: Array, directions: Array, limits: Array, among: Array, owners: Owners | None = None
    ) -> tuple[Array, Array]:
        """Each ray's first instance and its distance; NO_INSTANCE and infinity for a miss."""
        instances = np.full(len(origins), NO_INSTANCE)
        best = np.full(len(origins), np.inf)
        for candidates in self._broad_phase(origins, directions, limits, among, owners):
            waiting = np.lexsort((candidates.enter, candidates.rays))
            # Each round tries every ray's nearest untried box, until a hit lies before all that are left.
            while len(waiting):
                is_next = np.diff(candidates.rays[waiting], prepend=-1) > 0
                tried = waiting[is_next]
                distances, _ = self._narrow_phase(candidates, tried)
                is_nearer = distances < best[candidates.rays[tried]]
                rays = candidates.rays[tried[is_nearer]]
                best[rays] = distances[is_nearer]
                instances[rays] = candidates.instances[tried[is_nearer]]
                may_be_nearer = candidates.enter[waiting] < best[candidates.rays[waiting]]
                waiting = waiting[~is_next & may_be_nearer]
        return instances, best

    def blockers(self, starts: Array, ends: Array, among: Array, owners: Owners | None = None) -> Array:
        lengths = length(ends - starts)
        directions = (ends - starts) / np.maximum(lengths, 1e-300)[:, None]
        instances, _ = self.nearest(starts, directions, lengths * (1 - STOP_SHORT), among, owners)
        return instances

    def _broad_phase(
        self, origins: Array, directions: Array, limits: Array, among: Array, owners: Owners | None = None
    ) -> Iterator[_Candidates]:
        if not among.any():
            return
        geometry = self.geometry
        for first in range(0, len(origins), _RAYS_AT_ONCE):
            part = slice(first, first + _RAYS_AT_ONCE)
            rays, instances = self._boxes.search(origins[part], directions[part], limits[part])
            rays = rays + first
            counts = among[instances] & (limits[rays] > 0)
            if owners is not None:
                counts &= owners.of_lines[rays] != owners.of_instances[instances]
            rays = rays[counts]
            instances = instances[counts]

            inverses = geometry.inverses[instances]
            halves = geometry.halves[instances]
            local_origins = np.einsum("nij,nj->ni", inverses, origins[rays] - geometry.middles[instances])
            local_origins += halves * _NUDGE
            local_directions = np.einsum("nij,nj->ni", inverses, directions[rays])
            enter, leave = _slab_test(local_origins, local_directions, halves)
            leave = np.minimum(leave, limits[rays])
            pairs = _Candidates(rays, instances, enter, leave, origins=local_origins, directions=local_directions)
            passes_through = enter <= leave
            yield _Candidates(*(field[passes_through] for field in pairs))

    def _narrow_phase(self, candidates: _Candidates, which: Array) -> tuple[Array, Array]:
        """Distances and triangles. Rays start at the box, where float32 is fine enough however far the eye is."""
        shapes = self.geometry.shape_of[candidates.instances[which]]
        by_shape = np.argsort(shapes, kind="stable")
        which = which[by_shape]
        shapes = shapes[by_shape]
        enter = candidates.enter[which]
        directions = candidates.directions[which]
        stretch = length(directions)  # the instance's units for each of the world's

        starts = candidates.origins[which] + directions * enter[:, None]
        aims = directions / stretch[:, None]
        reaches = (candidates.leave[which] - enter) * stretch
        hit_triangles = np.empty(len(which), dtype=int)
        local_distances = np.empty(len(which))
        for run in runs(shapes):
            shape = self.geometry.shapes[shapes[run.start]]
            hit_triangles[run], local_distances[run] = first_hits(shape, starts[run], aims[run], reaches[run])

        distances = np.empty(len(which))
        distances[by_shape] = enter + local_distances / stretch
        triangles = np.empty(len(which), dtype=int)
        triangles[by_shape] = hit_triangles
        return distances, triangles


def _slab_test(origins: Array, directions: Array, halves: Array) -> tuple[Array, Array]:
    """The distances at which each ray enters and leaves its box about zero. One that misses leaves first."""
    halves = halves + BOX_SLACK * length(halves)[:, None]
    rates = reciprocal(directions)
    to_low = (-halves - origins) * rates
    to_high = (halves - origins) * rates
    enter = np.maximum(np.minimum(to_low, to_high).max(axis=1), 0)
    leave = np.maximum(to_low, to_high).min(axis=1)
    return enter, leave
