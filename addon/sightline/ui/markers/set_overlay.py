"""What the viewport draws of a marker set: dots, flat pins and labels."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Depsgraph, Mesh, Object, SpaceView3D

from ...core.camera.model import Camera
from ...core.camera.overlay_depth import DepthLaw
from ...core.markers.points import SHAPES
from ...core.markers.style import HEAD_HEIGHT, Shape, Sizing
from ...core.numerics.arrays import Array, homogeneous
from ...core.numerics.srgb import to_displayed
from ...scene import settings
from ...scene.markers.sets import points
from ...scene.markers.sets.freshness import are_faded
from ...scene.markers.sets.nodes import modifier_of
from ...scene.markers.sets.texts import read_texts
from ...scene.markers.sets.views import model_tops, read_view
from ...scene.meshes import read_vertices
from .. import drawing
from . import sprites

# Of one set, on one redraw. More show more of a crowd, and slow the viewport.
_MOST_DOTS = 10_000
_MOST_FLAT_PINS = 2_000
_MOST_LABELS = 200
_OCTAGON = np.pad(drawing.circle(8), ((0, 0), (0, 1)))  # with a z of 0
_DOT = _OCTAGON[[(0, corner, corner + 1) for corner in range(1, 7)], :]  # as triangles
_DOT_SHARE = 0.27  # its radius, of its model's height
_SMALLEST_DOT_PIXELS = 3.5


@dataclass(frozen=True, eq=False)
class SetLook:
    """Each array has one entry for each point."""

    object: Object
    anchors: Array
    sizing: Sizing
    sizes: Array
    model_heights: Array  # in the world; zero where the scene's camera does not see the point
    heads: Array  # the middle of what its model shows
    is_flat: Array
    colors: Array  # as they are displayed
    priorities: Array
    label_keys: Array  # zero where the viewport is to draw none

    def labels(self, indices: Array) -> Array:
        return read_texts(points.mesh_of(self.object), self.label_keys[indices])


def look_of_set(obj: Object, graph: Depsgraph) -> SetLook | None:
    """As last evaluated, which holds for Edit Mode and the user's modifiers too."""
    modifier = modifier_of(obj)
    view = read_view(obj, graph)
    if modifier is None or view is None or not modifier.show_viewport:
        return None
    with points.drawn_mesh(obj, graph) as mesh:
        if not mesh.vertices:
            return None
        local = homogeneous(read_vertices(mesh).astype(float))
        columns = (points.SIZE, points.SHAPE, points.COLOR, points.PRIORITY)
        sizes, shapes, colors, priorities = (points.read_column(mesh, column) for column in columns)
        label_keys = _label_keys(obj, mesh)

    stored = settings.marker(obj)
    sizing = Sizing[stored.sizing]
    depth, x, y = view.rows @ local.T
    depth = np.where(depth > 0, depth, np.nan)
    pixel_length = view.pixel_length(depth)
    is_seen = (view.half_size * (pixel_length * view.focal)[:, None] >= np.abs([x, y]).T).all(axis=1)
    heights = sizes * model_tops(modifier)[shapes] * view.pixels_per_size(depth, sizing) * pixel_length
    model_heights = np.where(is_seen, np.nan_to_num(heights), 0)
    anchors = local @ view.to_world.T
    has_head = np.isin(shapes, (SHAPES.index(Shape.PIN), SHAPES.index(Shape.FLAG)))
    return SetLook(
        object=obj,
        anchors=anchors,
        sizing=sizing,
        sizes=sizes,
        model_heights=model_heights,
        heads=anchors + np.outer(HEAD_HEIGHT * model_heights * has_head, view.up),
        is_flat=shapes == SHAPES.index(Shape.OVERLAY),
        colors=homogeneous(to_displayed(colors[:, :3])),
        priorities=priorities,
        label_keys=label_keys,
    )


def _label_keys(obj: Object, drawn: Mesh) -> Array:
    """Of the labels that do not render. One that has faded is drawn only in Edit Mode, to tell the points apart."""
    keys = points.read_column(drawn, points.LABEL)
    if not settings.marker(obj).render_label:
        return keys
    if not points.mesh_of(obj).is_editmode:
        return np.zeros_like(keys)
    return np.where(are_faded(obj, points.read_column(drawn, points.LABEL_NUMBER)), keys, 0)


def draw_set(look: SetLook, camera: Camera, space: SpaceView3D) -> list[sprites.Label]:
    plane = sprites.plane_of(look.object.parent)
    if plane is None:
        return []
    law = DepthLaw.of(camera, plane)
    w, pixels, is_inside = sprites.projected(look.anchors, camera, law)
    inside = np.flatnonzero(is_inside)

    def places(indices: Array) -> Array:
        return np.column_stack([pixels[indices], law.ndc(w[indices])])

    def heights(indices: Array) -> Array:
        density = camera.density(look.anchors[indices])
        flat = look.sizes[indices] * sprites.pixels_per_size(np.array(look.sizing.value), w[indices], density)
        return np.where(look.is_flat[indices], flat, look.model_heights[indices] * density)

    # Solid shading cannot give each model its color, and a model that the scene's camera does not see is not drawn.
    lacks_color = space.shading.type in ("WIREFRAME", "SOLID") and (look.colors != look.colors[0]).any()
    is_dotted = ~look.is_flat & (lacks_color | (look.model_heights == 0))
    _draw_dots(look, _thinned(inside[is_dotted[inside]], _MOST_DOTS), camera, law)
    flat = _thinned(inside[look.is_flat[inside]], _MOST_FLAT_PINS)
    sprites.draw_pins(places(flat), heights(flat), look.colors[flat])

    labeled = inside[look.label_keys[inside] != 0]
    first = labeled[np.argsort(-look.priorities[labeled], kind="stable")[:_MOST_LABELS]]
    tops = places(first) - heights(first)[:, None] * (0, 1, 0)
    return [
        sprites.Label(sprites.shortened(text), pixel=top[:2], depth=top[2], priority=priority)
        for text, top, priority in zip(look.labels(first), tops, look.priorities[first])
        if text
    ]


def _draw_dots(look: SetLook, indices: Array, camera: Camera, law: DepthLaw) -> None:
    """Each is brought forward, out of its model and the slope that it stands on."""
    heads = look.heads[indices]
    density = camera.density(heads)
    radii = np.maximum(_DOT_SHARE * look.model_heights[indices] * density, _SMALLEST_DOT_PIXELS * drawing.ui_scale())
    w = np.maximum(camera.depth(heads) - 3 * radii / density, camera.near) / law.reference
    centers = np.column_stack([camera.project(heads), law.ndc(w)])
    drawing.fill(centers[:, None, None] + radii[:, None, None, None] * _DOT, look.colors[indices][:, None, None])


def _thinned(indices: Array, most: int) -> Array:
    return indices[:: len(indices) // most + 1]
