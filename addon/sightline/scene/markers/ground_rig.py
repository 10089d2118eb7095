"""A ground rig: the view rig's projection, for points in one ground's own coordinates.

Its rows D, X and Y are the view rig's times the ground's world matrix, so a marker's driver needs only the marker's
own location. It also stands square to the camera with a scale of e, for the markers' constraints to copy.
"""

import math

import bpy
from bpy.types import Object

from ...core.camera.overlay_depth import FARTHEST_REFERENCE
from .drivers import Variables, custom, drive_custom, matrix_column, vector
from .view_rig import CAMERA_AXES, DEPTH_WITHOUT_CAMERA, camera_setting

GROUND = "ground"  # the custom property that points at it, which the world floor's rig lacks


def new_ground_rig(ground: Object | None, view: Object) -> Object:
    rig = bpy.data.objects.new(".Sightline Ground", None)
    rig.parent = view
    rig.rotation_euler = (-math.pi / 2, 0, 0)  # a model's Z is the picture's up, and its -Y faces the camera
    rig.scale = (math.e, math.e, math.e)
    if ground is not None:
        rig[GROUND] = ground
    _drive_rows(rig, view)
    _drive_normal(rig)
    _drive_reference_depth(rig, view)
    return rig


def _ground_column(rig: Object, column: int, letters: str) -> Variables:
    return matrix_column(rig, f'["{GROUND}"]', column, letters)


def _drive_rows(rig: Object, view: Object) -> None:
    for row in "DXY":
        view_row = vector(view, row, "abcd")
        for column in range(3):
            drive_custom(rig, f"{row}{column}", "a*x+b*y+c*z", view_row | _ground_column(rig, column, "xyz"))
        drive_custom(rig, f"{row}3", "a*x+b*y+c*z+d", view_row | _ground_column(rig, 3, "xyz"))


def _drive_normal(rig: Object) -> None:
    """The unit cross product of the ground's X, (a, b, c), and its Y, (d, e, f)."""
    axes = _ground_column(rig, 0, "abc") | _ground_column(rig, 1, "def")
    cross = ("b*f-c*e", "c*d-a*f", "a*e-b*d")
    squares = "+".join(f"pow({part},2)" for part in cross)
    for index, part in enumerate(cross):
        drive_custom(rig, f"normal{index}", f"({part})/max(sqrt({squares}),1e-20)", axes)


def _drive_reference_depth(rig: Object, view: Object) -> None:
    """The depth of the ground at the picture's center, as in `overlay_depth.reference_depth`.

    The lens shift s = (shift_x · right + shift_y · up) / focal turns the center's ray under perspective, and
    otherwise moves its start. For the ground's normal n and origin g, that gives

        height    = n · (start - g)              start = eye, or eye + s
        descent   = -n · step · sign(height)     step = s - back, or -back, for each unit of depth
        reference = |height| / descent

    This rig's `right`, `up`, `back` and `shift` are those vectors' parts along n.
    """
    normal = vector(rig, "normal", "abc")
    lens = custom(view, "focal", "perspective", "shift_x", "shift_y", "has_camera")
    for axis in CAMERA_AXES:
        drive_custom(rig, axis, "a*x+b*y+c*z", normal | vector(view, axis, "xyz"))
    drive_custom(rig, "shift", "(shift_x*right+shift_y*up)/focal", lens | custom(rig, "right", "up"))

    origin = _ground_column(rig, 3, "def")
    eye = vector(view, "eye", "xyz")
    height = "a*(x-d)+b*(y-e)+c*(z-f)+shift*(1-perspective)"
    drive_custom(rig, "height", height, normal | origin | lens | eye | custom(rig, "shift"))

    descent = "(back-shift*perspective)*(1 if height>0 else -1)"
    capped = f"max(abs(height)/max({descent},{1 / FARTHEST_REFERENCE}),near)"
    variables = lens | {"near": camera_setting("clip_start", fallback=0.1)} | custom(rig, "back", "shift", "height")
    drive_custom(rig, "reference", f"{capped} if has_camera else {DEPTH_WITHOUT_CAMERA}", variables)
