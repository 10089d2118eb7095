"""Puts rendered things into a photo, and the photo onto things."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ..core.jobs import inputs
from ..core.jobs.notices import Notice
from ..core.jobs.requests import Checked, flag
from ..core.numerics.arrays import Array, Vector
from ..scene import lifetime
from ..scene.cameras import checked_camera
from ..scene.objects import Objects, checked_objects, current_scene, view_layer
from ..scene.photos import choosing, composite, lighting, projection
from ..scene.photos.editing import bring_up_to_date
from ..scene.photos.match import Match, checked_solved
from ..scene.photos.refreshing import refresh_backdrop


@dataclass(frozen=True, kw_only=True)
class CompositeRequest:
    camera: Checked[Match] = Checked(checked_solved, "The camera")
    board_only: Checked[bool] = flag()
    match_light: Checked[bool] = flag()
    distort: Checked[bool] = flag()


def run_composite(request: CompositeRequest) -> Object:
    camera = request.camera.object
    bring_up_to_date(request.camera)
    refresh_backdrop(request.camera)
    catcher = composite.set_up_composite(
        request.camera, board_only=request.board_only, match_light=request.match_light, distort=request.distort
    )
    if current_scene().camera != camera:
        choosing.use_photo(camera)
    return catcher


@lifetime.registered
def set_up_composite(
    camera: Object, *, board_only: bool = False, match_light: bool = False, distort: bool = False
) -> Object:
    """Make renders show the photo behind the scene, with shadows on its ground. Returns the shadow catcher.

    `match_light` takes the world's color and strength from the photo. `distort` lays the render on the photo as it
    was taken, and not on a straightened copy.
    """
    request = CompositeRequest(camera=camera, board_only=board_only, match_light=match_light, distort=distort)
    return run_composite(request)


@dataclass(frozen=True, kw_only=True)
class CompositeCheckRequest:
    camera: Checked[Match] = Checked(checked_solved, "The camera")


def run_check_composite(request: CompositeCheckRequest) -> tuple[Notice, ...]:
    return (*composite.composite_warnings(request.camera), *composite.enclosure_warnings(request.camera))


@lifetime.registered
def check_composite(camera: Object) -> tuple[Notice, ...]:
    """Warnings of what would spoil a photo's composite, such as lamps that fight its sun."""
    return run_check_composite(CompositeCheckRequest(camera=camera))


def run_turn_off_lamps(request: CompositeCheckRequest) -> list[Object]:
    return lighting.turn_off_rivals(request.camera)


@dataclass(frozen=True, kw_only=True)
class SunRequest:
    camera: Checked[Object] = Checked(checked_camera, "The camera")
    foot: Checked[Array] = Checked(inputs.pixel, "The foot")
    top: Checked[Array] = Checked(inputs.pixel, "The top")
    shadow_tip: Checked[Array] = Checked(inputs.pixel, "The shadow's tip")

    def __post_init__(self) -> None:
        if Match.of(self.camera):
            checked_solved(self.camera)


def run_add_sun(request: SunRequest) -> Object:
    sun = lighting.add_sun(request.camera, np.array([request.foot, request.top, request.shadow_tip]))
    view_layer().update()  # so that its matrix_world can be read at once
    return sun


@lifetime.registered
def add_sun(camera: Object, foot: Vector, top: Vector, shadow_tip: Vector) -> Object:
    """A sun that throws an upright's top onto the tip of its shadow. A photo's own sun is aimed anew."""
    return run_add_sun(SunRequest(camera=camera, foot=foot, top=top, shadow_tip=shadow_tip))


@dataclass(frozen=True, kw_only=True)
class ProjectionRequest:
    camera: Checked[Match] = Checked(checked_solved, "The camera")
    meshes: Checked[list[Object]] = Checked(checked_objects, "The meshes", default=())


def run_projection(request: ProjectionRequest) -> list[Object]:
    bring_up_to_date(request.camera)
    refresh_backdrop(request.camera)
    return projection.project_photo(request.camera, request.meshes)


@lifetime.registered
def project_photo(camera: Object, meshes: Objects | None = None) -> list[Object]:
    """Texture meshes with a camera's photo; by default a new mesh of its board."""
    return run_projection(ProjectionRequest(camera=camera, meshes=meshes or ()))
