"""fSpy projects made from a known view."""

import io
import json
import struct

import numpy as np
from PIL import Image


def point(pixel, size):
    return dict(zip("xy", np.divide(pixel, size).tolist()))


def segments(pairs, size):
    return {"lineSegments": [[point(end, size) for end in pair] for pair in pairs]}


def project_state(view, with_camera=True):
    """The board's sides as two vanishing points, and AB as a reference distance in centimeters."""
    a, b, c, d = view.corners
    size, half = view.size, max(view.size) / 2
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = view.rotation.T * (1, -1, -1), view.eye * 100
    camera = {
        "principalPoint": dict(zip("xy", ((view.matrix[:2, 2] - np.divide(size, 2)) * (1, -1) / half).tolist())),
        "cameraTransform": {"rows": matrix.tolist()},
        "relativeFocalLength": view.focal / half,
        "imageWidth": size[0],
        "imageHeight": size[1],
    }
    return {
        "globalSettings": {"calibrationMode": "TwoVanishingPoints"},
        "calibrationSettingsBase": {
            "referenceDistanceAxis": "xPositive",
            "referenceDistance": view.board[0] * 100,
            "referenceDistanceUnit": "Centimeters",
            "cameraData": {"presetId": None, "customSensorWidth": 23.5, "customSensorHeight": 15.6},
            "firstVanishingPointAxis": "xPositive",
            "secondVanishingPointAxis": "yPositive",
        },
        "calibrationSettings1VP": {
            "principalPointMode": "Default",
            "absoluteFocalLength": view.focal / 2 / half * 23.5,
        },
        "calibrationSettings2VP": {"principalPointMode": "Default", "quadModeEnabled": True},
        "controlPointsStateBase": {
            "principalPoint": point(view.matrix[:2, 2], size),
            "origin": point(a, size),
            "referenceDistanceAnchor": point(d, size),
            "referenceDistanceHandleOffsets": [0, float(np.linalg.norm((c - d) / size))],
            "firstVanishingPoint": segments([(a, b), (d, c)], size),
        },
        "controlPointsState1VP": {"horizon": [{"x": 0.2, "y": 0.5}, {"x": 0.8, "y": 0.5}]},
        "controlPointsState2VP": {"secondVanishingPoint": segments([(a, d), (b, c)], size)},
        "cameraParameters": camera if with_camera else None,
    }


def project_bytes(state, size):
    image, text = io.BytesIO(), json.dumps(state).encode()
    Image.new("RGB", size, (10, 80, 40)).save(image, "PNG")
    return struct.pack("<4sIII", b"fspy", 1, len(text), image.tell()) + text + image.getvalue()


def stored_pixels(path, points):
    """Where a project's own camera puts points, by the format's formulas."""
    data = path.read_bytes()
    camera = json.loads(data[16 : 16 + struct.unpack_from("<I", data, 8)[0]])["cameraParameters"]
    size = np.array([camera["imageWidth"], camera["imageHeight"]])
    local = np.column_stack([points, np.ones(len(points))]) @ np.linalg.inv(camera["cameraTransform"]["rows"]).T
    plane = camera["relativeFocalLength"] * local[:, :2] / -local[:, 2:3] + list(camera["principalPoint"].values())
    return size / 2 + plane * (1, -1) * size.max() / 2
