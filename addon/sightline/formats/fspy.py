"""fSpy's projects, and its JSON export of a camera."""

import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..core.camera.lenses import Perspective
from ..core.camera.model import FLIP, Camera
from ..core.jobs import inputs
from ..core.jobs.errors import SightlineError
from ..core.numerics.arrays import Array, as_pixel
from .files import parse_json, read_bytes
from .photo import check_size

_HEADER = struct.Struct("<4sIII")
_METERS = {
    "Millimeters": 0.001,
    "Centimeters": 0.01,
    "Meters": 1.0,
    "Kilometers": 1000.0,
    "Inches": 0.0254,
    "Feet": 0.3048,
    "Yards": 0.9144,
    "Miles": 1609.344,
}


@dataclass(frozen=True, eq=False)
class Controls:
    """Control points, from 0 to 1 across the picture with y down."""

    lines: dict[str, list[Array]]  # by axis
    receding: tuple[tuple[str, int], ...] = ()  # two axes, and the sign of each toward its vanishing point
    origin: Array | None = None
    principal_point: Array | None = None  # where the user placed it
    horizon: Array | None = None  # with one vanishing point: a line parallel to the horizon
    reference: tuple[str, float, Array, Array] | None = None  # axis, length, anchor, and two handles' offsets
    focal_mm: float | None = None  # typed in, with one vanishing point


@dataclass(frozen=True, eq=False)
class Project:
    camera: Camera | None  # in the project's own unit
    meters_per_unit: float | None
    sensor_mm: float | None  # along the picture's longer side
    image: bytes
    controls: Controls


def read_fspy(path: Path) -> Project:
    data = read_bytes(path)
    if path.suffix.lower() == ".json":
        state, image = parse_json(data, path.name), b""
        state = state if "cameraParameters" in state else {"cameraParameters": state}
    else:
        state, image = _unpacked(data, path.name)
    try:
        return _project(state, image, path.name)
    except (KeyError, IndexError, TypeError, AttributeError) as error:
        detail = f"it has no {error}" if isinstance(error, KeyError) else "a value in it is of the wrong kind"
        raise SightlineError(f'"{path.name}" is not a whole fSpy camera ({detail}): save it again in fSpy') from None


def _unpacked(data: bytes, name: str) -> tuple[dict[str, Any], bytes]:
    if not data.startswith(b"fspy"):
        raise SightlineError(f'"{name}" is not an fSpy project: choose a .fspy file, or the .json that fSpy exports')
    _, version, state_bytes, image_bytes = _HEADER.unpack_from(data.ljust(_HEADER.size, b"\xff"))
    image_start = _HEADER.size + state_bytes
    if version != 1 and len(data) >= _HEADER.size:
        raise SightlineError(f'"{name}" has fSpy format version {version}, and only version 1 can be read')
    if len(data) < image_start + image_bytes:
        raise SightlineError(f'"{name}" is cut short: copy or save it again')
    return parse_json(data[_HEADER.size : image_start], name), data[image_start : image_start + image_bytes]


def _project(state: dict[str, Any], image: bytes, name: str) -> Project:
    settings = state.get("calibrationSettingsBase") or {}
    camera = _camera(state["cameraParameters"], name) if state.get("cameraParameters") else None
    meters = _METERS.get(settings.get("referenceDistanceUnit", "")) if settings.get("referenceDistanceAxis") else None
    controls = _controls(state, settings) if state.get("controlPointsStateBase") else Controls({})
    return Project(camera, meters, _sensor_mm(settings.get("cameraData") or {}), image, controls)


def _camera(parameters: dict[str, Any], name: str) -> Camera:
    size = [inputs.positive(parameters[key], f"fSpy's {key}") for key in ("imageWidth", "imageHeight")]
    check_size(tuple(size), name)
    half = max(size) / 2
    focal = inputs.positive(parameters["relativeFocalLength"], "fSpy's focal length") * half
    center = np.divide(size, 2) + _point(parameters["principalPoint"]) * (half, -half)
    matrix = inputs.numbers(parameters["cameraTransform"]["rows"], (4, 4), "fSpy's camera transform", "4 × 4 numbers")
    turn, matrix[3] = matrix[:3, :3], (0, 0, 0, 1)
    if min(size) < 1 or not np.allclose(turn @ turn.T, np.eye(3), atol=1e-3) or np.linalg.det(turn) < 0:
        raise SightlineError(f'The camera in "{name}" is damaged: open the project in fSpy and save it again')
    return Camera(matrix @ FLIP, Perspective((focal, focal), as_pixel(center)), (round(size[0]), round(size[1])))


def _sensor_mm(camera_data: dict[str, Any]) -> float | None:
    preset = camera_data.get("presetData") or {}
    if camera_data.get("presetId") and not preset:
        return None
    sides = [preset.get(f"sensor{side}", camera_data.get(f"customSensor{side}")) for side in ("Width", "Height")]
    return max(inputs.positive(side, "fSpy's sensor size") for side in sides) if all(sides) else None


def _point(point: dict[str, Any]) -> Array:
    return inputs.pixel((point["x"], point["y"]), "An fSpy control point")


def _segments(vanishing_point: dict[str, Any]) -> Array:
    return np.array([[_point(segment[0]), _point(segment[1])] for segment in vanishing_point["lineSegments"]])


def _axis(name: str) -> str:
    return inputs.choice(name[0], "xyz", "An fSpy axis")


def _controls(state: dict[str, Any], settings: dict[str, Any]) -> Controls:
    base = state["controlPointsStateBase"]
    first, second = _axis(settings["firstVanishingPointAxis"]), _axis(settings["secondVanishingPointAxis"])
    if first == second:
        raise SightlineError("Both vanishing points are on one axis: choose two different axes in fSpy")
    segments = _segments(base["firstVanishingPoint"])
    lines = {first: list(segments)}
    horizon = focal_mm = None
    if state["globalSettings"]["calibrationMode"] == "OneVanishingPoint":
        mode = state["calibrationSettings1VP"]
        ends = state["controlPointsState1VP"]["horizon"]
        horizon = np.array([_point(end) for end in (ends.values() if isinstance(ends, dict) else ends)])
        focal_mm = inputs.positive(mode["absoluteFocalLength"], "fSpy's focal length")
    else:
        mode, points = state["calibrationSettings2VP"], state["controlPointsState2VP"]
        is_quad = mode.get("quadModeEnabled")
        lines[second] = list(segments.transpose(1, 0, 2) if is_quad else _segments(points["secondVanishingPoint"]))
        if mode.get("principalPointMode") == "FromThirdVanishingPoint":
            lines[({*"xyz"} - {first, second}).pop()] = list(_segments(points["thirdVanishingPoint"]))
    reference = None
    if settings.get("referenceDistanceAxis"):
        reference = (
            _axis(settings["referenceDistanceAxis"]),
            inputs.positive(settings["referenceDistance"], "fSpy's reference distance"),
            _point(base["referenceDistanceAnchor"]),
            inputs.pixel(base["referenceDistanceHandleOffsets"], "fSpy's reference handles"),
        )
    principal_point = _point(base["principalPoint"]) if mode.get("principalPointMode") == "Manual" else None
    receding = tuple(
        (_axis(name), -1 if name.endswith("Negative") else 1)
        for name in (settings["firstVanishingPointAxis"], settings["secondVanishingPointAxis"])
    )
    return Controls(lines, receding, _point(base["origin"]), principal_point, horizon, reference, focal_mm)
