"""Walking an observer over the ground. Only an operator offers it."""

from dataclasses import dataclass
from typing import Any

from bpy.types import Object

from ..core.jobs import inputs
from ..core.jobs.requests import Checked, flag, optional
from ..core.numerics.arrays import Array
from ..scene import settings
from ..scene.ground import read_ground
from ..scene.sight.walking import Walker
from .observing import ObserverRequest


@dataclass(frozen=True, kw_only=True)
class WalkRequest(ObserverRequest):
    body_radius: Checked[float] = Checked(inputs.positive, "The body radius")
    step_height: Checked[float] = Checked(inputs.not_negative, "The step height")
    use_surfaces: Checked[bool] = flag()
    offset: Checked[Array | None] = optional(inputs.pixel, "The offset")  # how far to try to go, in X and Y

    @classmethod
    def _stored_fields(cls, observer: Object) -> dict[str, Any]:
        own = {
            "body_radius": settings.observer(observer).body_radius,
            "step_height": settings.observer(observer).step_height,
            "use_surfaces": settings.scene().ground.use_surfaces,
        }
        return super()._stored_fields(observer) | own


def run_walk(request: WalkRequest) -> Walker:
    """The walker that it returns can go on, or go back."""
    walker = Walker(
        request.viewpoint,
        ground=read_ground(),
        use_surfaces=request.use_surfaces,
        body_radius=request.body_radius,
        step_height=request.step_height,
    )
    if request.offset is not None:
        walker.move(request.offset)
    return walker
