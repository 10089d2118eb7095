"""A ground rig: the view rig's projection, for points in one ground's own coordinates.

Its rows D, X and Y are the view rig's times the ground's world matrix, so a marker's driver needs only the marker's
own location. It also stands square to the camera with a scale of e, for the markers' constraints to copy.

The location of a marker with a parent inverse, or on a bone or a vertex, is not in its ground's coordinates. Its rig
then has a *space* to take the rows from: a hidden empty that is parented as the marker is.
"""

import itertools
import math

import bpy
from bpy.types import Curve, Object
from mathutils import Matrix

from ...core.camera.overlay_depth import FARTHEST_REFERENCE
from .drivers import CROSS, Variables, camera_setting, custom, drive_custom, matrix_column, vector
from .view_rig import CAMERA_AXES, DEPTH_WITHOUT_CAMERA, hang_on

GROUND = "ground"  # the custom property that points at it, which the world floor's rig lacks
SPACE = "space"  # likewise, where there is one
_IDENTITY = Matrix().freeze()
_PARENTING = ("parent", "parent_type", "parent_bone", "matrix_parent_inverse")  # in an order in which they can be set


def new_ground_rig(marker: Object, view: Object) -> Object:
    rig = bpy.data.objects.new(".Sightline Ground", None)
    hang_on(rig, view)
    rig.rotation_euler = (-math.pi / 2, 0, 0)  # a model's Z is the picture's up, and its -Y faces the camera
    rig.scale = (math.e, math.e, math.e)
    if marker.parent is not None:
        _point_at(rig, GROUND, marker.parent)
    if _needs_space(marker):
        _point_at(rig, SPACE, _new_space(marker))
    _drive_rows(rig, view)
    _drive_normal(rig)
    _drive_reference_depth(rig, view)
    return rig


def _point_at(rig: Object, name: str, obj: Object) -> None:
    """A library override of the ground and its markers then gets an override of the rig, which points at it."""
    rig[name] = obj
    rig.property_overridable_library_set(f'["{name}"]', True)


def serves(rig: Object, marker: Object) -> bool:
    """Whether the rig is for the marker's parent, and the way in which it hangs on it."""
    if rig.get(GROUND) != marker.parent:
        return False
    space = rig.get(SPACE)
    if space is None:
        return not _needs_space(marker)
    return (
        all(getattr(space, name) == getattr(marker, name) for name in _PARENTING)
        and space.parent_vertices[:] == marker.parent_vertices[:]
        and space.matrix_basis == _IDENTITY
    )


def location_space(rig: Object) -> Object | None:
    """The object whose coordinates the rig's rows are for, or None for the world's."""
    space: Object | None = rig.get(SPACE) or rig.get(GROUND)
    return space


def _needs_space(marker: Object) -> bool:
    if marker.parent is None:
        return False
    return marker.parent_type != "OBJECT" or marker.matrix_parent_inverse != _IDENTITY or is_path(marker.parent)


def is_path(obj: Object) -> bool:
    """Whether it carries its children along its curve."""
    return obj.type == "CURVE" and isinstance(obj.data, Curve) and obj.data.use_path


def _new_space(marker: Object) -> Object:
    space = bpy.data.objects.new(".Sightline Space", None)
    for name in _PARENTING:
        setattr(space, name, getattr(marker, name))
    space.parent_vertices = marker.parent_vertices[:]
    return space


def _ground_column(rig: Object, column: int, letters: str) -> Variables:
    return matrix_column(rig, f'["{GROUND}"]', column, letters)


def _drive_rows(rig: Object, view: Object) -> None:
    path = f'["{SPACE if rig.get(SPACE) else GROUND}"]'
    for row, column in itertools.product("DXY", range(4)):
        expression = "a*x+b*y+c*z+d" if column == 3 else "a*x+b*y+c*z"
        variables = vector(view, row, "abcd") | matrix_column(rig, path, column, "xyz")
        drive_custom(rig, f"{row}{column}", expression, variables)


def _drive_normal(rig: Object) -> None:
    """The unit cross product of the ground's X, (a, b, c), and its Y, (d, e, f)."""
    axes = _ground_column(rig, 0, "abc") | _ground_column(rig, 1, "def")
    squares = "+".join(f"pow({part},2)" for part in CROSS)
    for index, part in enumerate(CROSS):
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
