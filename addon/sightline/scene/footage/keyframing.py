"""Writes a shot's poses: as ordinary keyframes, into the record, and as timeline markers where they are missing."""

from collections.abc import Mapping
from typing import Any, cast

import numpy as np
from bpy.types import FCurve, Object, Scene
from mathutils import Euler

from ...core.camera.model import FLIP
from ...core.numerics.arrays import Array
from ...core.numerics.runs import run_text, runs_of
from .. import settings
from ..keyframes import curves_of
from ..objects import as_matrix
from . import frames

_PATHS = ("location", "rotation_euler")


def store_frames(scene: Scene, camera: Object, poses: Mapping[int, Array], errors_px: Mapping[int, float]) -> None:
    """A lost frame gets no keyframe, and the one before it is held, so that no motion is made up."""
    record = settings.photo(camera)
    tracked = np.array(sorted(poses))
    channels = _channels([poses[frame] for frame in tracked.tolist()])
    _keyframe(camera, tracked, channels)

    was_lost = frames.lost_frames(record)
    every = range(1, record.footage.count + 1)
    held = channels[np.maximum(np.searchsorted(tracked, every, side="right") - 1, 0)]
    stored: Any = record.footage.frames
    for _ in range(len(every) - len(stored)):
        stored.add()
    stored.foreach_set("location", held[:, :3].ravel())
    stored.foreach_set("rotation", held[:, 3:].ravel())
    stored.foreach_set("error", [errors_px.get(frame, -1) for frame in every])
    _mark_lost(scene, was_lost, frames.lost_frames(record))


def _channels(poses: list[Array]) -> Array:
    """Each one's location and angles. The angles run on past a half turn, so that none jumps."""
    angles = Euler()
    rows: list[tuple[float, ...]] = []
    for pose in poses:
        matrix = as_matrix(pose @ FLIP)
        angles = matrix.to_euler("XYZ", angles) if rows else matrix.to_euler("XYZ")
        rows.append((*pose[:3, 3], *angles[:]))
    return np.array(rows, dtype=np.float32)


def _keyframe(camera: Object, tracked: Array, channels: Array) -> None:
    animation = camera.animation_data
    if animation is not None and animation.action is not None and animation.action.users > 1:
        animation.action = cast(Any, animation.action.copy())  # a duplicate's keyframes stay as they are
    camera.rotation_mode = "XYZ"
    for path in _PATHS:
        camera.keyframe_insert(path, frame=int(tracked[0]), group="Object Transforms")
    assert camera.animation_data is not None
    for curve in curves_of(camera.animation_data):
        if curve.data_path in _PATHS:
            _fill(curve, tracked, channels[:, 3 * _PATHS.index(curve.data_path) + curve.array_index])


def _fill(curve: FCurve, tracked: Array, values: Array) -> None:
    points = curve.keyframe_points
    points.clear()
    points.add(len(tracked))
    points.foreach_set("co", np.column_stack([tracked, values]).astype(np.float32).ravel())
    for index in np.flatnonzero(np.diff(tracked) > 1).tolist():
        points[index].interpolation = "CONSTANT"
    curve.update()


def _mark_lost(scene: Scene, before: list[int], now: list[int]) -> None:
    """Markers that the user has renamed or moved are theirs, and stay."""
    markers = scene.timeline_markers
    old = {(run[0], _marker_name(run)) for run in runs_of(before)}
    for marker in [marker for marker in markers if (marker.frame, marker.name) in old and marker.camera is None]:
        markers.remove(marker)
    for run in runs_of(now):
        markers.new(_marker_name(run), frame=run[0]).select = False


def _marker_name(run: list[int]) -> str:
    return f"Lost {run_text(run)}"
