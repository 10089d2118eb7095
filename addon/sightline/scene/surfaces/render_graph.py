"""Asks Blender for the depsgraph that a render would get, by starting one with an engine that draws nothing.

The render is of a passing copy of the scene, so that no setting of the user's changes.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar, cast

import bpy
from bpy.types import ID, CopyTransformsConstraint, Depsgraph, Image, Object, RenderEngine, Scene, ViewLayer

from ...core.jobs.errors import SightlineError
from ..handlers import suspended
from ..objects import current_scene, evaluated_in, view_layer
from ..rendering import check_not_rendering
from .layer_flags import LayerFlags

_Result = TypeVar("_Result")

# Blender keeps a render's state by its scene's name, so one name leaves one behind. It also sorts before any other.
_NAME = "\x01Sightline"
_STANDS_FOR = "sightline_stands_for"
_HANDLERS = (
    "render_init",
    "render_pre",
    "render_post",
    "render_stats",
    "render_complete",
    "render_cancel",
    "frame_change_pre",
    "frame_change_post",
    "depsgraph_update_pre",
    "depsgraph_update_post",
)
_SWITCHED_OFF = (
    "use_compositing",
    "use_sequencer",
    "use_freestyle",
    "use_multiview",
    "use_border",
    "use_stamp",
    "use_persistent_data",
    "use_single_layer",
)


def rendered_layer() -> ViewLayer:
    """The active view layer, or else the first that renders."""
    active = view_layer()
    scene = current_scene()
    if active.use or scene.render.use_single_layer:
        return active
    return next((layer for layer in scene.view_layers if layer.use), active)


def in_render_graph(read: Callable[[Depsgraph], _Result], posed: Sequence[Object] = ()) -> _Result:
    """Calls `read` while the graph lives. The `posed` objects are evaluated even if they do not render."""
    check_not_rendering("ask what renders in this scene")
    caches = _particle_caches()
    result = _read_in_render(read, posed)
    # A render that fills a particle cache differs from all later ones, and the user's will be one of those.
    return result if _particle_caches() == caches else _read_in_render(read, posed)


def _particle_caches() -> list[str]:
    systems = (system for obj in bpy.data.objects for system in obj.particle_systems)
    return [system.point_cache.info for system in systems if system.point_cache]


def _read_in_render(read: Callable[[Depsgraph], _Result], posed: Sequence[Object]) -> _Result:
    scene = current_scene()
    layer = view_layer()
    results: list[_Result] = []
    errors: list[BaseException] = []

    def on_render(graph: Depsgraph) -> None:
        try:
            with bpy.context.temp_override(scene=scene, view_layer=layer), evaluated_in(graph):
                results.append(read(graph))
        except BaseException as error:  # Blender would print it, and go on
            errors.append(error)

    with suspended(_HANDLERS), ExitStack() as cleanup:
        # Blender reports the passing data as a change, which nobody is to hear of.
        cleanup.callback(layer.update)
        cleanup.enter_context(_engine(on_render))
        passing = cleanup.enter_context(_passing_data())
        cleanup.enter_context(_render_result_kept(passing))
        stand_in = _stand_in_scene(passing)
        if has_moved_bodies(scene):
            cleanup.enter_context(_through_background(stand_in))
            _copy_metaballs(stand_in, passing)
        _add_helpers(stand_in, posed, passing)
        _render(stand_in, passing)
    if errors:
        raise errors[0]
    if not results:
        raise SightlineError(f'Blender did not start a render of "{scene.name}": check its render settings')
    return results[0]


@contextmanager
def _engine(on_render: Callable[[Depsgraph], None]) -> Iterator[None]:
    """Registered only meanwhile, or it would be offered in the render properties."""

    class Engine(RenderEngine):
        bl_idname = "SIGHTLINE_READER"
        bl_label = "Sightline"

        def render(self, depsgraph: Depsgraph | None) -> None:  # type: ignore[override]
            assert depsgraph is not None
            on_render(depsgraph)

    bpy.utils.register_class(Engine)
    try:
        yield
    finally:
        bpy.utils.unregister_class(Engine)


@contextmanager
def _passing_data() -> Iterator[list[ID]]:
    passing: list[ID] = []
    try:
        yield passing
    finally:
        bpy.data.batch_remove(passing)


@contextmanager
def _render_result_kept(passing: list[ID]) -> Iterator[None]:
    """A render empties the first Render Result that it finds, or makes one."""
    kept = _render_results()
    if kept:
        kept[0].copy().name = _NAME
    try:
        yield
    finally:
        passing += [image for image in _render_results() if image not in kept]


def _render_results() -> list[Image]:
    return [image for image in bpy.data.images if image.type == "RENDER_RESULT"]


def _stand_in_scene(passing: list[ID]) -> Scene:
    """It shares the scene's objects and collections."""
    layer_name = rendered_layer().name
    scene = current_scene().copy()
    passing.append(scene)
    scene.name = _NAME
    render: Any = scene.render  # the stubs know only Blender's own engines
    render.engine = "SIGHTLINE_READER"
    for name in _SWITCHED_OFF:
        setattr(render, name, False)
    for layer in scene.view_layers:
        layer.use = layer.name == layer_name
    if scene.rigidbody_world is not None:
        # It must not take over the bodies that the two share, and removing it would free them.
        scene.rigidbody_world.collection = None
        scene.rigidbody_world.constraints = None
    return scene


def has_moved_bodies(scene: Scene) -> bool:
    """Whether a render takes rigid bodies from their cache."""
    world = scene.rigidbody_world
    return (
        world is not None
        and world.point_cache is not None
        and scene.frame_current_final > world.point_cache.frame_start
    )


@contextmanager
def _through_background(stand_in: Scene) -> Iterator[None]:
    """A copy cannot read the rigid bodies' cache, so it is emptied, and shows the scene itself as its background."""
    scene = current_scene()
    for members in (stand_in.collection.objects, stand_in.collection.children):
        for member in members[:]:
            members.unlink(member)  # type: ignore[arg-type]
    stand_in.background_set = scene

    # Of a background, Blender takes the first view layer that renders.
    wanted = rendered_layer()
    misleading = [layer for layer in scene.view_layers if layer.use != (layer == wanted)]
    for layer in misleading:
        layer.use = not layer.use
    try:
        yield
    finally:
        for layer in misleading:
            layer.use = not layer.use


def _copy_metaballs(stand_in: Scene, passing: list[ID]) -> None:
    """Blender builds none for a background. Under their own names, the copies would melt into the originals."""
    for obj in LayerFlags(rendered_layer()).switched_on:
        if obj.type == "META":
            copy = obj.copy()
            passing.append(copy)
            copy.name = _NAME[0] + obj.name
            copy[_STANDS_FOR] = obj
            stand_in.collection.objects.link(copy)


def users_object(obj: Object) -> Object:
    """Itself, unless it is a passing copy."""
    return cast(Object, obj.get(_STANDS_FOR, obj)) if obj.type == "META" else obj


def _add_helpers(scene: Scene, posed: Sequence[Object], passing: list[ID]) -> None:
    def add(data: ID | None) -> Object:
        obj = bpy.data.objects.new(_NAME, data)
        passing.append(obj)
        scene.collection.objects.link(obj)
        return obj

    if scene.camera is None:
        lens = bpy.data.cameras.new(_NAME)
        passing.append(lens)
        scene.camera = add(lens)
    for obj in posed:
        # Blender evaluates whatever a rendered object depends on.
        follower = add(obj.data if obj.type == "CAMERA" else None)
        cast(CopyTransformsConstraint, follower.constraints.new("COPY_TRANSFORMS")).target = obj


def _render(scene: Scene, passing: list[ID]) -> None:
    """The operator ends by setting the context's frame again, which would drop edits that are not yet keyed."""
    empty = bpy.data.scenes.new(f"{_NAME} Context")
    passing.append(empty)
    empty.frame_current = scene.frame_current  # the operator renders the context's frame
    with bpy.context.temp_override(scene=empty, view_layer=empty.view_layers[0]):
        bpy.ops.render.render(scene=scene.name)
