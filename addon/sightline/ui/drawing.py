"""Lines, shapes and text on the graphics card. Points with two coordinates are pixels from the top left."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal, TypeAlias, cast

import blf
import bpy
import gpu as _gpu
import numpy as np
from bpy.types import Image, Theme
from gpu.types import GPUShader, GPUTexture
from gpu_extras.batch import batch_for_shader
from mathutils import Matrix

from ..core.numerics.arrays import Array
from .context import preferences

gpu: Any = _gpu  # its stubs say that every function returns None
Color: TypeAlias = Sequence[float]
SHADE = (0.0, 0.0, 0.0, 0.65)
WHITE = (1.0, 1.0, 1.0, 1.0)
HANDLE_RADIUS = 6.0
_FONT = 0  # Blender's default
# From Blender 5 on, the plain one leaves a picture's colors linear.
_IMAGE_SHADER = "IMAGE_SCENE_LINEAR_TO_REC709_SRGB" if bpy.app.version >= (5, 0) else "IMAGE"
_TWO_TRIANGLES = [0, 1, 2, 0, 2, 3]  # of a rectangle's corners
# A label's plate, as multiples of the font's size: more is easier to read on a photo, and hides more of it.
_PLATE_PADDING = 0.8
_PLATE_HEIGHT = 1.65
# Where its text starts, as shares of the plate's height.
_TEXT_INDENT = 0.24
_TEXT_BASELINE = 0.72


def ui_scale() -> float:
    return preferences().system.ui_scale or 1.0  # it is 0 where there is no window


def theme() -> Theme:
    return preferences().themes[0]


def accent(alpha: float = 1.0) -> Color:
    return (*theme().view_3d.object_active[:3], alpha)


def axis_color(axis: str, alpha: float = 1.0) -> Color:
    return (*getattr(theme().user_interface, f"axis_{axis.lower()}")[:3], alpha)


@contextmanager
def in_pixels(size: tuple[int, int]) -> Iterator[None]:
    """x and y count pixels from the top left, and z is the depth as the depth buffer holds it (-1 to 1)."""
    width, height = size
    projection = Matrix(
        (
            (2 / width, 0, 0, -1),
            (0, -2 / height, 0, 1),
            (0, 0, 1, 0),
            (0, 0, 0, 1),
        )
    )
    with gpu.matrix.push_pop(), gpu.matrix.push_pop_projection():
        gpu.matrix.load_identity()
        gpu.matrix.load_projection_matrix(projection)
        yield


def _vertices(points: Array) -> Array:
    """The graphics card takes float32, and draws garbage from anything else."""
    dimensions = points.shape[-1]
    listed = points.reshape(-1, dimensions)
    vertices = np.zeros((len(listed), 3), dtype=np.float32)
    vertices[:, :dimensions] = listed
    return vertices


def _draw(shader: GPUShader, primitive: Literal["LINES", "TRIS"], attributes: dict[str, Any]) -> None:
    gpu.state.blend_set("ALPHA")
    batch_for_shader(shader, primitive, attributes).draw(shader)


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
    """Points on the unit circle."""
    angles = np.linspace(0, 2 * np.pi, steps, endpoint=False)
    return np.asarray(np.column_stack([np.cos(angles), np.sin(angles)]))


def fan(center: Array, rim: Array) -> Array:
    """The triangles between a center and a closed outline."""
    centers = np.broadcast_to(center, (len(rim), 1, len(center)))
    return np.concatenate([centers, path(rim, closed=True)], axis=1)


def fill(triangles: Array, colors: Color | Array) -> None:
    """In one color, or one for each corner."""
    if triangles.size:
        corners = np.broadcast_to(colors, (*triangles.shape[:-1], 4)).reshape(-1, 4).astype(np.float32, order="C")
        _draw(gpu.shader.from_builtin("SMOOTH_COLOR"), "TRIS", {"pos": _vertices(triangles), "color": corners})


def rectangle(low: Array, high: Array) -> Array:
    return np.array([low, (high[0], low[1]), high, (low[0], high[1])])


def fill_box(low: Array, high: Array, color: Color) -> None:
    fill(rectangle(low, high)[_TWO_TRIANGLES], color)


def texture_of(image: Image) -> GPUTexture:
    return cast(GPUTexture, gpu.texture.from_image(image))


def new_texture(displayed: Array) -> GPUTexture:
    """From RGBA as it is displayed, with the top row first."""
    height, width = displayed.shape[:2]
    colors = np.ascontiguousarray(displayed[::-1], dtype=np.float32).reshape(-1)
    data = gpu.types.Buffer("FLOAT", len(colors), colors)
    return cast(GPUTexture, gpu.types.GPUTexture((width, height), format="SRGB8_A8", data=data))


def picture(texture: GPUTexture, low: Array, high: Array, source_low: Array, source_high: Array) -> None:
    """Part of an image, given from 0 to 1 with y down."""
    shader = gpu.shader.from_builtin(_IMAGE_SHADER)
    shader.bind()
    shader.uniform_sampler("image", texture)
    corners = rectangle(low, high)[_TWO_TRIANGLES].astype(np.float32)
    sources = rectangle(source_low, source_high)[_TWO_TRIANGLES].astype(np.float32)
    sources[:, 1] = 1 - sources[:, 1]  # a texture's y runs up
    _draw(shader, "TRIS", {"pos": corners, "texCoord": sources})


def handle(center: Array, color: Color, radius: float = HANDLE_RADIUS) -> None:
    """A ring, so that the spot itself stays in sight."""
    outlined(path(center + circle(20) * radius * ui_scale(), closed=True), color)


def label_size(text: str) -> Array:
    """Of its plate. This also sets the font's size."""
    points = preferences().ui_styles[0].widget.points * ui_scale()
    blf.size(_FONT, points)
    text_width = blf.dimensions(_FONT, text)[0]
    return np.array([text_width + points * _PLATE_PADDING, points * _PLATE_HEIGHT])


def label(text: str, corner: Array, color: Color = WHITE, plate: Color | None = SHADE, depth: float = 0.0) -> None:
    """`corner` is the top left."""
    size = label_size(text)
    with gpu.matrix.push_pop():
        gpu.matrix.translate((*np.rint(corner), depth))
        if plate is not None:
            fill_box(np.zeros(2), size, plate)
        gpu.matrix.scale((1, -1, 1))  # the font's y runs up
        blf.position(_FONT, round(size[1] * _TEXT_INDENT), -round(size[1] * _TEXT_BASELINE), 0)
        blf.color(_FONT, *color)
        blf.draw(_FONT, text)
