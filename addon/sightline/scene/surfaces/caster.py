"""The ray caster: a tree of the instances' boxes, and one of Blender's BVH trees for each distinct mesh."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from mathutils.bvhtree import BVHTree

from ...core.numerics.arrays import Array, length, runs
from ...core.rays.box_tree import BoxTree, reciprocal
from ...core.rays.geometry import Geometry, Shape

_RAYS_AT_ONCE = 8_000
_STOP_SHORT = 1e-4  # of a sight line, so that it does not meet the surface that its end lies on
# Rays aimed exactly at a shared vertex can leak through. In shares of a shape's size.
_NUDGE = np.array([1.7e-6, 1.1e-6, 2.3e-6])

_trees: WeakKeyDictionary[Shape, Any] = WeakKeyDictionary()


def tree_of(shape: Shape) -> Any:
    """A tree lives exactly as long as its shape, and a changed mesh is another shape."""
    if shape not in _trees:
        build: Any = BVHTree.FromPolygons
        _trees[shape] = build(shape.vertices.tolist(), shape.triangles.tolist(), all_triangles=True)
    return _trees[shape]


class Crossings(NamedTuple):
    rays: Array
    instances: Array
    distances: Array
    triangles: Array


class _Passes(NamedTuple):
    """Rays inside instances' own boxes, in the instances' coordinates."""

    rays: Array
    instances: Array
    enter: Array
    leave: Array
    starts: Array
    directions: Array  # not of unit length, so that distances stay the world's


class Caster:
    """Directions are of unit length, and `among` is a mask over the instances."""

    def __init__(self, geometry: Geometry) -> None:
        self.geometry = geometry

    @cached_property
    def _boxes(self) -> BoxTree:
        return BoxTree(self.geometry.middles, self.geometry.reaches)

    def crossings(self, origins: Array, directions: Array, limits: Array, among: Array) -> Crossings:
        """Where each ray first meets each instance on its way."""
        found = [(np.empty(0, dtype=int),) * 2 + (np.empty(0), np.empty(0, dtype=int))]
        for passes in self._passes(origins, directions, limits, among, None):
            distances, triangles = self._cast(passes, np.arange(len(passes.rays)))
            hit = triangles >= 0
            found.append((passes.rays[hit], passes.instances[hit], distances[hit], triangles[hit]))
        return Crossings(*(np.concatenate(column) for column in zip(*found)))

    def nearest(
        self, origins: Array, directions: Array, limits: Array, among: Array, ignore: Array | None = None
    ) -> tuple[Array, Array]:
        """Each ray's first instance and its distance; -1 and infinity for a miss."""
        instances, best = np.full(len(origins), -1), np.full(len(origins), np.inf)
        for passes in self._passes(origins, directions, limits, among, ignore):
            waiting = np.lexsort((passes.enter, passes.rays))
            # Each round tries every ray's nearest untried box, until a hit lies before all that are left.
            while len(waiting):
                is_next = np.diff(passes.rays[waiting], prepend=-1) > 0
                tried = waiting[is_next]
                distances = self._cast(passes, tried)[0]
                is_nearer = distances < best[passes.rays[tried]]
                rays = passes.rays[tried[is_nearer]]
                best[rays], instances[rays] = distances[is_nearer], passes.instances[tried[is_nearer]]
                waiting = waiting[~is_next & (passes.enter[waiting] < best[passes.rays[waiting]])]
        return instances, best

    def blockers(self, starts: Array, ends: Array, among: Array, ignore: Array | None = None) -> Array:
        lengths = length(ends - starts)
        directions = (ends - starts) / np.maximum(lengths, 1e-300)[:, None]
        return self.nearest(starts, directions, lengths * (1 - _STOP_SHORT), among, ignore)[0]

    def _passes(
        self, origins: Array, directions: Array, limits: Array, among: Array, ignore: Array | None
    ) -> Iterator[_Passes]:
        for first in range(0, len(origins) if among.any() else 0, _RAYS_AT_ONCE):
            part = slice(first, first + _RAYS_AT_ONCE)
            rays, instances, _ = self._boxes.search(origins[part], directions[part], limits[part])
            rays = rays + first
            kept = among[instances] & (limits[rays] > 0) & (True if ignore is None else ignore[rays] != instances)
            rays, instances = rays[kept], instances[kept]
            inverses = self.geometry.inverses[instances, :3, :3]
            starts = np.einsum("nij,nj->ni", inverses, origins[rays] - self.geometry.middles[instances])
            local = np.einsum("nij,nj->ni", inverses, directions[rays])
            halves = self.geometry.halves[instances]
            starts += halves * _NUDGE
            halves = halves + 1e-5 * length(halves)[:, None]
            low, high = ((side * halves - starts) * reciprocal(local) for side in (-1, 1))
            enter = np.maximum(np.minimum(low, high).max(axis=1), 0)
            leave = np.minimum(np.maximum(low, high).min(axis=1), limits[rays])
            yield _Passes(*(column[enter <= leave] for column in (rays, instances, enter, leave, starts, local)))

    def _cast(self, passes: _Passes, which: Array) -> tuple[Array, Array]:
        """Distances and triangles. Rays start at the box, where float32 is fine enough however far the eye is."""
        shapes = self.geometry.shape_of[passes.instances[which]]
        order = np.argsort(shapes, kind="stable")
        which, shapes = which[order], shapes[order]
        enter, directions = passes.enter[which], passes.directions[which]
        stretch = length(directions)
        starts = (passes.starts[which] + directions * enter[:, None]).tolist()
        aims, reaches = ((directions / stretch[:, None]).tolist(), ((passes.leave[which] - enter) * stretch).tolist())
        hits = []
        for run in runs(shapes):
            cast = tree_of(self.geometry.shapes[shapes[run.start]]).ray_cast
            hits += [
                hit[2:] if hit[0] is not None else (-1, np.inf)
                for hit in map(cast, starts[run], aims[run], reaches[run])
            ]
        found = np.array(hits).reshape(-1, 2)
        distances, triangles = np.empty(len(which)), np.empty(len(which), dtype=int)
        distances[order], triangles[order] = enter + found[:, 1] / stretch, found[:, 0]
        return distances, triangles
