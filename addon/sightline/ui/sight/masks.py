"""Colors each seen target's pixels in the camera view."""

import zlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from bpy.types import Region
from gpu.types import GPUTexture

from ...core.camera.model import Camera
from ...core.numerics.arrays import Array
from ...scene.sight.visibility import Observation
from .. import drawing
from ..viewport import view_camera

_ALPHA = 0.6
_LONGEST_SIDE = 2048  # of the picture that is kept to be drawn


@dataclass(frozen=True, eq=False)
class MaskPicture:
    index: Array
    names: list[str]
    camera: Camera

    @classmethod
    def of(cls, observation: Observation) -> "MaskPicture | None":
        """None for a picture that the 3D View cannot show."""
        view = observation.outlook.view
        images = observation.verdicts.images
        if images is None or not isinstance(view, Camera) or not view.is_linear:
            return None
        index = images.index(observation.outlook.is_clear)
        stride = -(-max(index.shape) // _LONGEST_SIDE)
        return cls(index[::stride, ::stride].copy(), [each.name for each in observation.report.sightings], view)

    @cached_property
    def _texture(self) -> GPUTexture:
        """A target's color follows from its name, so that it keeps it from frame to frame."""
        hues = np.array([zlib.crc32(name.encode()) for name in self.names]).reshape(-1, 1) / 2**32
        colors = np.full((len(hues) + 1, 4), _ALPHA, dtype=np.float32)
        colors[0] = 0
        colors[1:, :3] = 0.55 + 0.45 * np.cos(2 * np.pi * (hues + np.array([0, 1, 2]) / 3))
        return drawing.new_texture(colors[self.index])

    def draw(self, region: Region) -> None:
        """In a view through its camera."""
        origins, directions = self.camera.lens.rays(np.array([(0, 0), self.camera.size], dtype=float))
        low, high = view_camera(region).lens.project(origins + directions)
        drawing.picture(self._texture, low, high, np.zeros(2), np.ones(2))
