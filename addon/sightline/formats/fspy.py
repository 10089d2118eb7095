"""fSpy's projects, and its JSON export of a camera.

A project is a header, its state as JSON, and then its image's file. The export is the state's `cameraParameters` alone.
"""

import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..core.camera.lenses import Perspective
from ..core.camera.model import FLIP, Camera
from ..core.jobs import inputs, limits
from ..core.jobs.errors import SightlineError
from ..core.numerics.arrays import Array, as_pixel
from .files import parse_json, read_bytes
from .fspy_sensors import PRESET_SENSORS_MM
from .photo import check_size
from .units import Unit

_HEADER = struct.Struct("<4sIII")  # "fspy", the version, and the bytes of the state and of the image


class Receding(NamedTuple):
    """The axis of a vanishing point."""

    axis: str
    sign: int  # of the direction along it that leads to that point


class ReferenceDistance(NamedTuple):
    axis: str
    length: float
    anchor: Array
    offsets: Array  # of its two handles, from the anchor along the axis


@dataclass(frozen=True, eq=False)
class Controls:
    """Control points, from 0 to 1 across the picture with y down."""

    lines: dict[str, list[Array]]  # by axis
    receding: tuple[Receding, ...] = ()  # the first and the second vanishing point
    origin: Array | None = None
    principal_point: Array | None = None  # where the user placed it
    horizon: Array | None = None  # with one vanishing point: a line parallel to the horizon
    reference: ReferenceDistance | None = None
    focal_mm: float | None = None  # typed in, with one vanishing point


@dataclass(frozen=True, eq=False)
class Project:
    camera: Camera | None  # in the project's own unit
    unit: Unit | None
    sensor_mm: float | None  # along the picture's longer side
    image: bytes
    controls: Controls


def read_fspy(path: Path) -> Project:
    if path.suffix.lower() == ".json":
        state = parse_json(read_bytes(path, limits.CALIBRATION_BYTES), path.name)
        if "cameraParameters" not in state:
            state = {"cameraParameters": state}
        image = b""
    else:
        state, image = _unpacked(read_bytes(path), path.name)
    try:
        return _project(state, image, path.name)
    except (KeyError, IndexError, TypeError, AttributeError) as error:
        detail = f"it has no {error}" if isinstance(error, KeyError) else "a value in it is of the wrong kind"
        raise SightlineError(f'"{path.name}" is not a whole fSpy camera ({detail}): save it again in fSpy') from None


def _unpacked(data: bytes, name: str) -> tuple[dict[str, Any], bytes]:
    if not data.startswith(b"fspy"):
        raise SightlineError(f'"{name}" is not an fSpy project: choose a .fspy file, or the .json that fSpy exports')
    cut_short = SightlineError(f'"{name}" is cut short: copy or save it again')
    if len(data) < _HEADER.size:
        raise cut_short
    _, version, state_bytes, image_bytes = _HEADER.unpack_from(data)
    if version != 1:
        raise SightlineError(f'"{name}" has fSpy format version {version}, and only version 1 can be read')
    image_start = _HEADER.size + state_bytes
    image_end = image_start + image_bytes
    if len(data) < image_end:
        raise cut_short
    limits.check(state_bytes, limits.CALIBRATION_BYTES, f'bytes of settings in "{name}"', "save it again in fSpy")
    return parse_json(data[_HEADER.size : image_start], name), data[image_start:image_end]


def _project(state: dict[str, Any], image: bytes, name: str) -> Project:
    settings = state.get("calibrationSettingsBase") or {}
    parameters = state.get("cameraParameters")
    return Project(
        camera=_camera(parameters, name) if parameters else None,
        unit=_unit(settings),
        sensor_mm=_sensor_mm(settings.get("cameraData") or {}),
        image=image,
        controls=_controls(state, settings) if state.get("controlPointsStateBase") else Controls(lines={}),
    )


def _camera(parameters: dict[str, Any], name: str) -> Camera:
    """fSpy counts in halves of the picture's longer side, from its center and with y up."""
    width = inputs.positive(parameters["imageWidth"], "fSpy's imageWidth")
    height = inputs.positive(parameters["imageHeight"], "fSpy's imageHeight")
    check_size((width, height), name)
    half_side = max(width, height) / 2
    focal = inputs.positive(parameters["relativeFocalLength"], "fSpy's focal length") * half_side
    center = np.array([width, height]) / 2 + _point(parameters["principalPoint"]) * (half_side, -half_side)
    matrix = inputs.numbers(parameters["cameraTransform"]["rows"], (4, 4), "fSpy's camera transform", "4 × 4 numbers")
    matrix[3] = (0, 0, 0, 1)
    if min(width, height) < 1 or not _is_rotation(matrix[:3, :3]):
        raise SightlineError(f'The camera in "{name}" is damaged: open the project in fSpy and save it again')
    return Camera(matrix @ FLIP, Perspective((focal, focal), as_pixel(center)), (round(width), round(height)))


def _is_rotation(matrix: Array) -> bool:
    return bool(np.allclose(matrix @ matrix.T, np.eye(3), atol=1e-3) and np.linalg.det(matrix) > 0)


def _unit(settings: dict[str, Any]) -> Unit | None:
    """A project names a unit even where it has no reference distance to apply it to."""
    if not settings.get("referenceDistanceAxis"):
        return None
    return Unit.named(settings.get("referenceDistanceUnit", ""))


def _sensor_mm(camera_data: dict[str, Any]) -> float | None:
    preset = camera_data.get("presetData") or {}
    if camera_data.get("presetId") and not preset:  # the custom size is then not the one in use
        return PRESET_SENSORS_MM.get(camera_data["presetId"])
    width = preset.get("sensorWidth", camera_data.get("customSensorWidth"))
    height = preset.get("sensorHeight", camera_data.get("customSensorHeight"))
    if not width or not height:
        return None
    return max(inputs.positive(side, "fSpy's sensor size") for side in (width, height))


def _point(point: dict[str, Any]) -> Array:
    return inputs.pixel((point["x"], point["y"]), "An fSpy control point")


def _segments(vanishing_point: dict[str, Any]) -> Array:
    segments = vanishing_point["lineSegments"]
    if len(segments) < 2:
        raise SightlineError("An fSpy vanishing point has no lines, or only one: save the project again in fSpy")
    return np.array([[_point(segment[0]), _point(segment[1])] for segment in segments])


def _axis(name: str) -> str:
    """Of a name such as "xNegative" or "zAxis"."""
    return inputs.choice(name[0], "xyz", "An fSpy axis")


def _receding(name: str) -> Receding:
    return Receding(_axis(name), sign=-1 if name.endswith("Negative") else 1)


def _controls(state: dict[str, Any], settings: dict[str, Any]) -> Controls:
    base = state["controlPointsStateBase"]
    first = _receding(settings["firstVanishingPointAxis"])
    second = _receding(settings["secondVanishingPointAxis"])
    if first.axis == second.axis:
        raise SightlineError("Both vanishing points are on one axis: choose two different axes in fSpy")
    first_segments = _segments(base["firstVanishingPoint"])
    lines = {first.axis: list(first_segments)}
    horizon = None
    focal_mm = None
    if state["globalSettings"]["calibrationMode"] == "OneVanishingPoint":
        mode = state["calibrationSettings1VP"]
        horizon = _horizon(state["controlPointsState1VP"]["horizon"])
        focal_mm = inputs.positive(mode["absoluteFocalLength"], "fSpy's focal length")
    else:
        mode = state["calibrationSettings2VP"]
        points = state["controlPointsState2VP"]
        if mode.get("quadModeEnabled"):  # the four ends are a rectangle, whose other two sides these are
            lines[second.axis] = list(first_segments.transpose(1, 0, 2))
        else:
            lines[second.axis] = list(_segments(points["secondVanishingPoint"]))
        if mode.get("principalPointMode") == "FromThirdVanishingPoint":
            [third_axis] = set("xyz") - {first.axis, second.axis}
            lines[third_axis] = list(_segments(points["thirdVanishingPoint"]))
    return Controls(
        lines=lines,
        receding=(first, second),
        origin=_point(base["origin"]),
        principal_point=_point(base["principalPoint"]) if mode.get("principalPointMode") == "Manual" else None,
        horizon=horizon,
        reference=_reference_distance(base, settings),
        focal_mm=focal_mm,
    )


def _horizon(ends: Any) -> Array:
    """Files hold its two ends as a list, or as an object."""
    if isinstance(ends, dict):
        ends = ends.values()
    return np.array([_point(end) for end in ends])


def _reference_distance(base: dict[str, Any], settings: dict[str, Any]) -> ReferenceDistance | None:
    if not settings.get("referenceDistanceAxis"):
        return None
    return ReferenceDistance(
        axis=_axis(settings["referenceDistanceAxis"]),
        length=inputs.positive(settings["referenceDistance"], "fSpy's reference distance"),
        anchor=_point(base["referenceDistanceAnchor"]),
        offsets=inputs.pixel(base["referenceDistanceHandleOffsets"], "fSpy's reference handles"),
    )
