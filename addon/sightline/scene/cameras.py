"""Blender's cameras to and from the core's camera model."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Camera as CameraData
from bpy.types import Object

from ..core.camera.lenses import Equirectangular, Fisheye, Lens, Orthographic, Perspective
from ..core.camera.model import FLIP, Camera, without_scale
from ..core.jobs.errors import SightlineError
from ..core.numerics.arrays import Array, Pixel, as_pixel, length
from . import settings
from .objects import check_evaluated, checked_object, current_scene, depsgraph, if_in_scene, world_matrix

# A fisheye is a table, read by linear interpolation. This many rows keep that within a hundredth of a pixel.
_FISHEYE_STEPS = 2048
_SMALLEST_DEFAULT_SENSOR_MM = 24


def checked_camera(value: Any, label: str = "The camera") -> Object:
    if value is None:
        raise SightlineError("There is no camera: add one to the scene, or choose one")
    obj = checked_object(value, label)
    if obj.type != "CAMERA":
        raise SightlineError(f'"{obj.name}" is not a camera but {obj.type.lower()}: choose a camera object')
    return obj


def scene_camera() -> Object:
    return checked_camera(if_in_scene(current_scene().camera))


def render_size() -> tuple[int, int]:
    render = current_scene().render
    share = render.resolution_percentage
    return max(render.resolution_x * share // 100, 1), max(render.resolution_y * share // 100, 1)


def camera_data(obj: Object) -> CameraData:
    assert isinstance(obj.data, CameraData)
    return obj.data


def read_camera(value: Any, size: tuple[int, int] | None = None) -> Camera:
    """A camera's picture: its photo if it has one, or else of `size`, of its own resolution, or the render's."""
    obj = checked_camera(value)
    check_evaluated(obj)
    size = size or _own_resolution(obj)
    pose = without_scale(world_matrix(obj)) @ FLIP
    if abs(np.linalg.det(pose)) < 1e-6:
        raise SightlineError(f'The camera "{obj.name}" has a scale of zero: set its scale to 1')
    data = _current_data(obj)
    if settings.role(obj) == "PHOTO":
        width, height = settings.photo(obj).size
        size = (width, height)
        lens = read_photo_lens(obj)
    elif size is not None:
        lens = _lens(obj.name, data, size)
    else:
        size = render_size()
        lens = _render_lens(obj)
    return Camera(pose, lens, size, near=data.clip_start, far=data.clip_end)


def rendering_camera(obj: Object) -> Camera:
    """The picture that a render through it gives, whatever its own resolution or its photo's."""
    camera = read_camera(obj)
    is_photo = settings.role(obj) == "PHOTO"
    if is_photo and settings.photo(obj).lens_map is not None and current_scene().render.use_compositing:
        return camera.resized(render_size())  # the composite distorts it
    return replace(camera, lens=_render_lens(obj), size=render_size())


def _render_lens(obj: Object) -> Lens:
    render = current_scene().render
    return _lens(
        obj.name, _current_data(obj), render_size(), pixel_height=render.pixel_aspect_y / render.pixel_aspect_x
    )


def _own_resolution(obj: Object) -> tuple[int, int] | None:
    stored = settings.observer(obj)
    width, height = stored.resolution
    return (width, height) if stored.use_resolution else None


def at_full_size(obj: Object, camera: Camera) -> Camera:
    """The picture that was read of it, or a region of that, without the render's percentage."""
    render = current_scene().render
    if render.resolution_percentage == 100 or _own_resolution(obj) or settings.role(obj) == "PHOTO":
        return camera
    width, height = np.multiply(camera.size, (render.resolution_x, render.resolution_y)) / render_size()
    return camera.resized((max(round(width), 1), max(round(height), 1)))


def own_picture(obj: Object) -> Camera:
    """As it would be with its full resolution as its own."""
    return read_camera(obj, at_full_size(obj, read_camera(obj)).size)


def stated_focal_mm(obj: Object) -> float | None:
    """None with Blender's default sensor, for which it says nothing of a real lens."""
    data = camera_data(obj)
    sensor = data.sensor_height if data.sensor_fit == "VERTICAL" else data.sensor_width
    is_stated = data.type == "PERSP" and sensor < _SMALLEST_DEFAULT_SENSOR_MM
    return round(_current_data(obj).lens, 3) if is_stated else None


class RenderRegion(NamedTuple):
    camera: Camera  # of the part that renders
    corner: tuple[int, int]  # where that starts in the saved picture
    saved_size: tuple[int, int]


def render_region(obj: Object, camera: Camera, *, is_render: bool = False) -> RenderRegion:
    """The whole picture, unless it is the scene's render, and only a region of that renders."""
    render = current_scene().render
    whole = RenderRegion(camera, (0, 0), camera.size)
    if not render.use_border or camera.size != render_size() or (_own_resolution(obj) and not is_render):
        return whole
    shares = [[render.border_min_x, render.border_min_y], [render.border_max_x, render.border_max_y]]
    # Blender rounds down in float32, and counts from the bottom.
    (left, bottom), (right, top) = np.multiply(shares, camera.size, dtype=np.float32).astype(int).tolist()
    if right <= left or top <= bottom:
        raise SightlineError("The Render Region is empty, so nothing renders: widen it, or turn it off")
    corner = (left, camera.size[1] - top)
    part = camera.cropped(corner, (right - left, top - bottom))
    if render.use_crop_to_border:
        return RenderRegion(part, (0, 0), part.size)
    return RenderRegion(part, corner, camera.size)


def read_photo_lens(obj: Object) -> Lens:
    """The lens that a photo's camera has now, with the distortion that its photo was found to have."""
    record = settings.photo(obj)
    width, height = record.size
    lens = _lens(obj.name, _current_data(obj), (width, height))
    if isinstance(lens, Perspective):
        return _magnified(lens, (width, height), record.overscan).with_distortion_of(record.whole_solved_lens)
    return lens


def _magnified(lens: Perspective, size: tuple[int, int], factor: float) -> Perspective:
    """About the picture's middle."""
    if factor == 1:
        return lens
    middle = np.divide(size, 2)
    return Perspective(as_pixel(np.multiply(lens.focal, factor)), as_pixel(middle + (lens.center - middle) * factor))


def _current_data(obj: Object) -> CameraData:
    data = camera_data(obj)
    return data.evaluated_get(depsgraph()) if data.animation_data else data


def _lens(name: str, data: CameraData, size: tuple[int, int], pixel_height: float = 1.0) -> Lens:
    """`pixel_height` counts in pixel widths."""
    width, height = size
    fits_width = data.sensor_fit == "HORIZONTAL" or (data.sensor_fit == "AUTO" and width >= height * pixel_height)
    fitted_side = width if fits_width else height * pixel_height
    # How many pixels the sensor's fitted side spans, across and down.
    span = np.array([fitted_side, fitted_side / pixel_height])
    sensor = data.sensor_height if data.sensor_fit == "VERTICAL" else data.sensor_width
    center = as_pixel(np.divide(size, 2) + span * (-data.shift_x, data.shift_y))
    if data.type == "PERSP":
        return Perspective(as_pixel(span * data.lens / sensor), center)
    if data.type == "ORTHO":
        return Orthographic(as_pixel(span / max(data.ortho_scale, 1e-9)), center)
    kind = data.panorama_type if data.type == "PANO" else data.type
    if kind != "EQUIRECTANGULAR" and not kind.startswith("FISHEYE"):
        raise SightlineError(
            f'The camera "{name}" is of the kind {kind}, which is not supported: '
            "use a perspective, orthographic, equirectangular or fisheye camera"
        )
    if data.shift_x or data.shift_y:
        raise SightlineError(f'The camera "{name}" is a shifted panorama, which is not supported: set its shift to 0')
    if kind == "EQUIRECTANGULAR":
        return _equirectangular(name, data, size)
    return _fisheye(data, size, center, pixels_per_mm=span / sensor)


def _equirectangular(name: str, data: CameraData, size: tuple[int, int]) -> Equirectangular:
    ranges = np.array([data.longitude_max - data.longitude_min, data.latitude_max - data.latitude_min])
    if not ranges.all():
        raise SightlineError(f'The panorama of "{name}" spans no angle: widen its latitude and longitude')
    focal = size / ranges
    return Equirectangular(as_pixel(focal), as_pixel(focal * (-data.longitude_min, data.latitude_max)))


def _fisheye(data: CameraData, size: tuple[int, int], center: Pixel, pixels_per_mm: Array) -> Fisheye:
    half = min(data.fisheye_fov / 2, math.pi)
    angles = np.linspace(0, half, _FISHEYE_STEPS)
    if data.panorama_type == "FISHEYE_EQUIDISTANT":
        return Fisheye(center, center, angles / (data.fisheye_fov / 2), angles)
    if data.panorama_type == "FISHEYE_EQUISOLID":
        return Fisheye(as_pixel(pixels_per_mm), center, 2 * data.fisheye_lens * np.sin(angles / 2), angles)
    radii = np.linspace(0, length(size / pixels_per_mm) / 2, _FISHEYE_STEPS)
    angles = -np.polyval([getattr(data, f"fisheye_polynomial_k{power}") for power in range(4, -1, -1)], radii)
    rising = np.logical_and.accumulate((np.diff(angles, prepend=-np.inf) > 0) & (angles <= half))
    if np.count_nonzero(rising) < 2:
        raise SightlineError("The fisheye's polynomial does not widen from the center: make k1 negative")
    return Fisheye(as_pixel(pixels_per_mm), center, radii[rising], angles[rising])


def write_lens(obj: Object, lens: Perspective, size: tuple[int, int]) -> None:
    """Give a photo's camera a lens, without its distortion. Its sensor keeps its size."""
    lens = _magnified(lens, size, 1 / settings.photo(obj).overscan)
    data = camera_data(obj)
    width, height = size
    center_x, center_y = lens.center
    span = max(size)
    ratio = lens.focal[0] / span
    data.type = "PERSP"
    data.sensor_fit = "AUTO"
    data.sensor_width = max(data.sensor_width, 1 / ratio)  # Blender allows no lens under 1 mm
    data.lens = ratio * data.sensor_width
    data.shift_x = (width / 2 - center_x) / span
    data.shift_y = (center_y - height / 2) / span
