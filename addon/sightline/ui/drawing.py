"""Lines, shapes and text on the graphics card. Points with two coordinates are pixels from the top left."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

import blf
import bpy
import gpu as _gpu
import numpy as np
from gpu_extras.batch import batch_for_shader
from mathutils import Matrix

from ..core.numerics.arrays import Array

gpu: Any = _gpu  # its stubs say that every function returns None
Color: TypeAlias = Sequence[float]
SHADE = (0.0, 0.0, 0.0, 0.65)
WHITE = (1.0, 1.0, 1.0, 1.0)
_FONT = 0


def ui_scale() -> float:
    preferences: Any = bpy.context.preferences
    return float(preferences.system.ui_scale or 1)


def theme() -> Any:
    preferences: Any = bpy.context.preferences
    return preferences.themes[0]


def accent(alpha: float = 1.0) -> Color:
    return (*theme().view_3d.object_active[:3], alpha)


def axis_color(axis: str, alpha: float = 1.0) -> Color:
    return (*getattr(theme().user_interface, f"axis_{axis.lower()}")[:3], alpha)


@contextmanager
def in_pixels(size: tuple[int, int]) -> Iterator[None]:
    """x and y count pixels from the top left, and z is the depth as the depth buffer holds it (-1 to 1)."""
    with gpu.matrix.push_pop(), gpu.matrix.push_pop_projection():
        gpu.matrix.load_identity()
        rows = ((2 / size[0], 0, 0, -1), (0, -2 / size[1], 0, 1), (0, 0, 1, 0), (0, 0, 0, 1))
        gpu.matrix.load_projection_matrix(Matrix(rows))
        yield


def _vertices(points: Array) -> Array:
    """The graphics card takes float32, and draws garbage from anything else."""
    flat = np.zeros((points.size // points.shape[-1], 3), dtype=np.float32)
    flat[:, : points.shape[-1]] = points.reshape(len(flat), points.shape[-1])
    return flat


def _draw(shader: Any, kind: Any, content: dict[str, Any]) -> None:
    gpu.state.blend_set("ALPHA")
    batch_for_shader(shader, kind, content).draw(shader)


def lines(segments: Array, color: Color, width: float = 1.5) -> None:
    if segments.size:
        shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
        shader.bind()
        shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
        shader.uniform_float("lineWidth", width * ui_scale())
        shader.uniform_float("color", color)
        _draw(shader, "LINES", {"pos": _vertices(segments)})


def outlined(segments: Array, color: Color, width: float = 1.5) -> None:
    """Lines that show on any photo."""
    lines(segments, SHADE, width + 1.5)
    lines(segments, color, width)


def path(points: Array, closed: bool = False) -> Array:
    """The segments that join points."""
    segments = np.stack([points, np.roll(points, -1, axis=0)], axis=1)
    return np.asarray(segments if closed else segments[:-1])


def circle(steps: int = 32) -> Array:
    angles = np.linspace(0, 2 * np.pi, steps, endpoint=False)
    return np.asarray(np.column_stack([np.cos(angles), np.sin(angles)]))


def fan(center: Array, rim: Array) -> Array:
    """The triangles between a center and a closed outline."""
    return np.concatenate([np.broadcast_to(center, (len(rim), 1, len(center))), path(rim, closed=True)], axis=1)


def fill(triangles: Array, colors: Color | Array) -> None:
    """In one color, or one for each corner."""
    if triangles.size:
        corners = np.broadcast_to(colors, (*triangles.shape[:-1], 4)).reshape(-1, 4).astype(np.float32, order="C")
        _draw(gpu.shader.from_builtin("SMOOTH_COLOR"), "TRIS", {"pos": _vertices(triangles), "color": corners})


def rectangle(low: Array, high: Array) -> Array:
    return np.array([low, (high[0], low[1]), high, (low[0], high[1])])


def fill_box(low: Array, high: Array, color: Color) -> None:
    fill(rectangle(low, high)[[[0, 1, 2], [0, 2, 3]]], color)


def picture(image: Any, low: Array, high: Array, source_low: Array, source_high: Array) -> None:
    """Part of an image, given from 0 to 1 with y down."""
    shader, order = gpu.shader.from_builtin("IMAGE"), [0, 1, 2, 0, 2, 3]
    shader.bind()
    shader.uniform_sampler("image", gpu.texture.from_image(image))
    sources = rectangle(source_low, source_high)[order] * (1, -1) + (0, 1)
    _draw(
        shader, "TRIS", {"pos": rectangle(low, high)[order].astype(np.float32), "texCoord": sources.astype(np.float32)}
    )


def handle(center: Array, color: Color, radius: float = 6.0) -> None:
    """A ring, so that the spot itself stays in sight."""
    outlined(path(center + circle(20) * radius * ui_scale(), closed=True), color)


def label_size(text: str) -> Array:
    preferences: Any = bpy.context.preferences
    points = preferences.ui_styles[0].widget.points * ui_scale()
    blf.size(_FONT, points)
    return np.array([blf.dimensions(_FONT, text)[0] + points * 0.8, points * 1.65])


def label(text: str, corner: Array, color: Color = WHITE, plate: Color | None = SHADE, depth: float = 0.0) -> None:
    """`corner` is the top left."""
    size = label_size(text)
    with gpu.matrix.push_pop():
        gpu.matrix.translate((*np.rint(corner), depth))
        if plate is not None:
            fill_box(np.zeros(2), size, plate)
        gpu.matrix.scale((1, -1, 1))
        blf.position(_FONT, round(size[1] * 0.24), -round(size[1] * 0.72), 0)
        blf.color(_FONT, *color)
        blf.draw(_FONT, text)
