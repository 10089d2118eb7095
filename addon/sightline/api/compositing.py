"""Puts rendered things into a photo, and the photo onto things."""

from dataclasses import dataclass

from bpy.types import Object

from ..core.jobs.requests import Checked, flag
from ..scene import lifetime
from ..scene.objects import Objects, checked_objects, current_scene
from ..scene.photos import choosing, composite, projection
from ..scene.photos.editing import bring_up_to_date
from ..scene.photos.match import Match, checked_solved


@dataclass(frozen=True, kw_only=True)
class CompositeRequest:
    camera: Checked[Match] = Checked(checked_solved, "The camera")
    board_only: Checked[bool] = flag()


def run_composite(request: CompositeRequest) -> Object:
    camera = request.camera.object
    bring_up_to_date(request.camera)
    catcher = composite.set_up_composite(request.camera, board_only=request.board_only)
    if current_scene().camera != camera:
        choosing.use_photo(camera)
    return catcher


@lifetime.registered
def set_up_composite(camera: Object, *, board_only: bool = False) -> Object:
    """Make renders show the photo behind the scene, with shadows on its ground. Returns the shadow catcher."""
    return run_composite(CompositeRequest(camera=camera, board_only=board_only))


@dataclass(frozen=True, kw_only=True)
class ProjectionRequest:
    camera: Checked[Match] = Checked(checked_solved, "The camera")
    meshes: Checked[list[Object]] = Checked(checked_objects, "The meshes", default=())


def run_projection(request: ProjectionRequest) -> list[Object]:
    bring_up_to_date(request.camera)
    return projection.project_photo(request.camera, request.meshes)


@lifetime.registered
def project_photo(camera: Object, meshes: Objects | None = None) -> list[Object]:
    """Texture meshes with a camera's photo; by default a new mesh of its board."""
    return run_projection(ProjectionRequest(camera=camera, meshes=meshes or ()))
