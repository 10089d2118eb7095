"""Where a match stands in the world, so that a new solve moves its camera and leaves its ground."""

from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object

from ...core.camera.model import FLIP
from ...core.numerics.arrays import Array, length
from ..objects import as_array, as_matrix, world_matrix
from .match import Match
from .rounding import ROUNDING


@dataclass(frozen=True, eq=False)
class Placement:
    """Read before the record changes. It stays true for any number of solves, as in a drag."""

    camera: Object
    frame: Array | None  # from the marks' coordinates to the world; None for its home, which a solve may change
    scale: Array  # the camera's own, in the world, as a matrix
    world_to_local: Array  # undoes the camera's parent and constraints

    @classmethod
    def of(cls, match: Match) -> "Placement":
        obj = match.object
        in_world = world_matrix(obj)
        if abs(np.linalg.det(in_world)) < 1e-30:  # scaled to nothing, so it no longer says where it stands
            return cls(obj, None, np.eye(4), np.eye(4))
        frame = match.frame(in_world) if match.record.is_solved and match.is_moved(in_world) else None
        scales = length(in_world[:3, :3].T)
        scales[np.abs(scales - 1) < ROUNDING] = 1
        world_to_local = np.eye(4)
        if obj.parent is not None or obj.constraints:
            world_to_local = as_array(obj.matrix_basis) @ np.linalg.inv(in_world)
        return cls(obj, frame, np.diag([*scales, 1]), world_to_local)

    @classmethod
    def unmoved(cls, match: Match) -> "Placement":
        """For a camera whose own transform is in the marks' coordinates, whatever carries it."""
        return cls(match.object, np.eye(4), np.diag([*match.object.scale[:], 1]), np.eye(4))

    def at_home(self) -> "Placement":
        return replace(self, frame=None)

    def put_camera(self, pose: Array) -> None:
        """`pose` is in the marks' coordinates."""
        frame = Match(self.camera).home if self.frame is None else self.frame
        self.camera.matrix_basis = as_matrix(self.world_to_local @ (frame @ pose) @ FLIP @ self.scale)
