"""What the viewport draws of a marker set, as arrays."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Depsgraph, Object

from ...core.markers.points import SHAPES
from ...core.markers.style import Shape, Sizing
from ...core.numerics.arrays import Array, homogeneous
from ...core.numerics.srgb import to_displayed
from ...scene import settings
from ...scene.markers.sets import points
from ...scene.markers.sets.nodes import modifier_of
from ...scene.markers.sets.texts import read_texts
from ...scene.markers.sets.views import model_tops, read_view
from ...scene.meshes import read_vertices


@dataclass(frozen=True, eq=False)
class SetLook:
    """Each array has one entry for each point."""

    object: Object
    anchors: Array
    sizing: Sizing
    sizes: Array
    model_heights: Array  # in the world; zero where the scene's camera does not see the point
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
        columns = (points.SIZE, points.SHAPE, points.COLOR, points.PRIORITY, points.LABEL)
        sizes, shapes, colors, priorities, keys = (points.read_column(mesh, column) for column in columns)

    stored = settings.marker(obj)
    sizing = Sizing[stored.sizing]
    depth, x, y = view.rows @ local.T
    depth = np.where(depth > 0, depth, np.nan)
    pixel_length = view.pixel_length(depth)
    is_seen = (view.half_size * (pixel_length * view.focal)[:, None] >= np.abs([x, y]).T).all(axis=1)
    heights = sizes * model_tops(modifier)[shapes] * view.pixels_per_size(depth, sizing) * pixel_length
    return SetLook(
        object=obj,
        anchors=local @ view.to_world.T,
        sizing=sizing,
        sizes=sizes,
        model_heights=np.where(is_seen, np.nan_to_num(heights), 0),
        is_flat=shapes == SHAPES.index(Shape.OVERLAY),
        colors=homogeneous(to_displayed(colors[:, :3])),
        priorities=priorities,
        label_keys=np.zeros_like(keys) if stored.render_label else keys,
    )
