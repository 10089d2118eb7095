"""What the core asks of a ray caster. The scene layer has the one that there is, since its trees are Blender's."""

from typing import NamedTuple, Protocol

from ..numerics.arrays import Array
from .geometry import Geometry

NO_INSTANCE = -1
# The share of a sight line that is left off its end, so that it does not meet the surface that the end lies on.
STOP_SHORT = 1e-4


class Crossings(NamedTuple):
    """One entry for each pair of a ray and an instance that meet."""

    rays: Array
    instances: Array
    distances: Array
    triangles: Array


class Owners(NamedTuple):
    """A line of sight passes the instances that have the same owner as it."""

    of_lines: Array
    of_instances: Array


class RayCaster(Protocol):
    """Directions are of unit length, `limits` are distances, and `among` is a mask over the instances."""

    geometry: Geometry

    def crossings(self, origins: Array, directions: Array, limits: Array, among: Array) -> Crossings:
        """Where each ray first meets each instance on its way."""
        ...

    def crossings_from_within(self, origins: Array, directions: Array, among: Array) -> Crossings:
        """The same, of only the instances in whose boxes a ray starts."""
        ...

    def nearest(self, origins: Array, directions: Array, limits: Array, among: Array) -> tuple[Array, Array]:
        """Each ray's first instance and its distance; NO_INSTANCE and infinity for a miss."""
        ...

    def blockers(self, starts: Array, ends: Array, among: Array, owners: Owners | None = None) -> Array:
        """The first instance on each line of sight, or NO_INSTANCE."""
        ...
