"""A dataset's images: Blender's render, and the index and depth."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Image, Object, Scene

from ...core.jobs import limits
from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array
from ...formats.files import replacing
from ..handlers import suspended
from ..objects import current_scene
from ..rendering import check_not_rendering
from ..surfaces import cache

_MOST_INDEXED = 2**16 - 1
_SPELLINGS = {".jpg": (".jpg", ".jpeg"), ".tif": (".tif", ".tiff")}


def rendered_name() -> str:
    """The file that an animation render writes for the current frame."""
    _check_single_pictures()
    scene = current_scene()
    return Path(scene.render.frame_path(frame=scene.frame_current)).name


def still_name() -> str | None:
    """The file that `write_still` writes, which has no frame number, where the output path seems meant for that."""
    _check_single_pictures()
    scene = current_scene()
    render = scene.render
    path = Path(bpy.path.abspath(render.filepath))
    if "#" in path.name or render.filepath.endswith(("/", "\\")):
        return None
    if _has_format(path.name):
        return path.name
    still = Path(f"{path}{render.file_extension}")
    return still.name if still.is_file() and not Path(render.frame_path(frame=scene.frame_current)).is_file() else None


def _has_format(name: str) -> bool:
    suffix = current_scene().render.file_extension
    return Path(name).suffix.lower() in _SPELLINGS.get(suffix, (suffix,))


def _check_single_pictures() -> None:
    render = current_scene().render
    if render.is_movie_format:
        raise SightlineError(
            "The render is saved as a movie, which has no file for each frame: choose PNG under Output"
        )
    if render.use_multiview:
        raise SightlineError("A stereo render has several pictures for each frame: turn off Stereoscopy")


def check_can_render(camera: Object, name: str) -> None:
    _check_single_pictures()
    check_not_rendering("render a dataset")
    scene = current_scene()
    suffix = scene.render.file_extension
    if not _has_format(name) and name != rendered_name():
        raise SightlineError(f'The render is saved as {suffix}, which "{name}" is not: rename it, or change the format')
    if camera != scene.camera and any(marker.camera for marker in scene.timeline_markers):
        raise SightlineError(
            f'The timeline\'s markers choose the camera, so "{camera.name}" cannot render: unbind them'
        )
    if scene.render.use_sequencer and _has_picture_strips(scene):
        raise SightlineError("The render would show the Video Sequencer's strips: turn it off under Post Processing")


def _has_picture_strips(scene: Scene) -> bool:
    editor: Any = scene.sequence_editor
    if editor is None:
        return False
    strips = editor.strips if hasattr(editor, "strips") else editor.sequences  # renamed in Blender 4.4
    return any(strip.type != "SOUND" and not strip.mute for strip in strips)


def render(camera: Object) -> Image:
    """Frame handlers are held back: one that varies the scene would do so again, after it was labeled."""
    scene = current_scene()
    earlier = scene.camera
    try:
        scene.camera = camera
        with suspended(("frame_change_pre", "frame_change_post")):
            outcome: Any = bpy.ops.render.render()
    except RuntimeError as error:
        raise SightlineError(f"Blender could not render: {str(error).strip()}") from None
    finally:
        scene.camera = earlier
        cache.forget_shapes()  # which has not heard of the frame being set again
    if "FINISHED" not in outcome:
        raise SightlineError("The render was canceled")
    return next(image for image in bpy.data.images if image.type == "RENDER_RESULT")


def save(image: Image, path: Path, scene: Scene) -> None:
    """With the scene's output settings."""
    try:
        with replacing(path) as draft:
            image.save_render(str(draft), scene=scene, quality=scene.render.image_settings.quality)
    except RuntimeError as error:
        raise SightlineError(f'Cannot write "{path}": {str(error).strip()}') from None


def save_index(path: Path, index: Array) -> None:
    limits.check(index.max(), _MOST_INDEXED, "labels in an index image", "raise the smallest size")
    with _as_data(index / _MOST_INDEXED, "PNG", "16") as (image, scene):
        save(image, path, scene)


def save_depth(path: Path, depth: Array) -> None:
    with _as_data(depth, "OPEN_EXR", "32") as (image, scene):
        save(image, path, scene)


@contextmanager
def _as_data(values: Array, file_format: str, bits: str) -> Iterator[tuple[Image, Scene]]:
    """An image of one channel that no color management touches, and a scene with the settings to save it."""
    height, width = values.shape
    image: Any = bpy.data.images.new("Sightline Data", width, height, float_buffer=True, is_data=True)
    scene: Any = bpy.data.scenes.new("Sightline Data")
    try:
        pixels = np.ones((height, width, 4), dtype=np.float32)
        pixels[..., :3] = values[::-1, :, None]
        image.pixels.foreach_set(pixels.reshape(-1))
        scene.render.dither_intensity = 0
        settings = scene.render.image_settings
        settings.file_format = file_format
        settings.color_mode = "BW"
        settings.color_depth = bits
        yield image, scene
    finally:
        bpy.data.batch_remove([image, scene])
