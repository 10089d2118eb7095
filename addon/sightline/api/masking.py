"""Masks and depth, and what can be seen through."""

import reprlib
from dataclasses import dataclass
from typing import Any

from bpy.types import Material, Object

from ..core.jobs.errors import SightlineError
from ..core.jobs.requests import Checked, optional
from ..core.jobs.work import finish
from ..scene import lifetime
from ..scene.cameras import checked_camera
from ..scene.objects import Objects, check_editable, is_alive
from ..scene.settings.opacity import force_opacity
from ..scene.sight.masks import Masks, masks_of
from .visibility import VisibilityRequest, run_visibility


@lifetime.registered
def masks(
    camera: Object,
    *,
    targets: Objects | None = None,
    obstacles: Objects | None = None,
    see_through: bool = False,
    group: bool = False,
    ignore: Objects | None = None,
) -> Masks:
    """The target and the depth at each pixel of a camera's picture."""
    request = VisibilityRequest(
        observer=checked_camera(camera),
        targets=targets,
        obstacles=obstacles,
        see_through=see_through,
        group=group,
        ignore=ignore,
        exact=True,
        keep_images=True,
    )
    return masks_of(finish(run_visibility(request)), with_clear_targets=targets is not None)


def _checked_owner(value: Any, label: str) -> Object | Material:
    if not (isinstance(value, Object | Material) and is_alive(value)):
        raise SightlineError(f"{label} must be an object or a material, not {reprlib.repr(value)}")
    check_editable(value)
    return value


def _checked_switch(value: Any, label: str) -> bool:
    if value not in (True, False):
        raise SightlineError(f"{label} must be True, False or None, not {reprlib.repr(value)}")
    return bool(value)


@dataclass(frozen=True, kw_only=True)
class SeeThroughRequest:
    owner: Checked[Object | Material] = Checked(_checked_owner, "What is set")
    see_through: Checked[bool | None] = optional(_checked_switch, "see_through")


def run_see_through(request: SeeThroughRequest) -> None:
    force_opacity(request.owner, request.see_through)


@lifetime.registered
def set_see_through(owner: Object | Material, see_through: bool | None) -> None:
    """Say that an object or a material is clear, or opaque, whatever its nodes do. None goes by them again."""
    run_see_through(SeeThroughRequest(owner=owner, see_through=see_through))
