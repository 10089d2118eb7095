"""The view rig: the projection of the scene's camera, as driven custom properties.

With the camera at `eye`, its unit axes `right`, `up` and `back`, and its `focal` length and `shift` in pixels, a
point p in the world has

    p - eye = r · right + u · up - D · back         where D is its depth
    w = D under perspective, and 1 otherwise
    X = focal · r - shift_x · w
    Y = focal · u - shift_y · w

and shows at (X / w, Y / w) pixels from the picture's center. D, X and Y are linear in (x, y, z, 1), so each is held as
a row of four numbers: D0 to D3, X0 to X3 and Y0 to Y3. The rig also turns as the camera does.

The axes of a mirrored camera are left-handed, and under a stretched parent they are not square. So r, u and D come
from the rows of their inverse: `to_right`, `to_up` and `to_back`.
"""

import bpy
from bpy.types import Object

from .drivers import (
    CROSS,
    FIT_AUTO,
    FIT_HORIZONTAL,
    FIT_VERTICAL,
    RENDER_SHAPE,
    Source,
    camera_setting,
    custom,
    drive,
    drive_custom,
    matrix_column,
    vector,
)

MARGIN = "margin"
CAMERA_AXES = ("right", "up", "back")
DEPTH_WITHOUT_CAMERA = 20  # of every point, so that markers have about the size that a default camera would give
_VOLUME = "volume"  # that the axes span

# A camera's type, as drivers read it.
_ORTHOGRAPHIC = 1
_NO_CAMERA = -1


def is_current(rig: Object) -> bool:
    return rig.parent is not None  # the first releases' has none


def drive_view_rig(rig: Object) -> None:
    rig.animation_data_clear()
    _drive_pose(rig)
    _drive_inverse(rig)
    _drive_rotation(rig)
    _drive_picture(rig)
    _drive_lens(rig)
    _drive_depth_row(rig)
    _drive_pixel_row(rig, "X", axis="to_right", shift="shift_x")
    _drive_pixel_row(rig, "Y", axis="to_up", shift="shift_y")


def hang_on(rig: Object, parent: Object) -> None:
    """A child is not a user of its parent, and Blender drops what has no user on saving and on undo."""
    rig.parent = parent
    rig["parent"] = parent


def _drive_pose(rig: Object) -> None:
    """The columns of the camera's world matrix, without its scale."""
    translation = matrix_column(None, "camera", 3, "xyz")
    for index, part in enumerate("xyz"):
        drive_custom(rig, f"eye{index}", part, translation)
        for column, axis in enumerate(CAMERA_AXES):
            normalized = f"{part}/max(sqrt(x*x+y*y+z*z),1e-20)"
            drive_custom(rig, f"{axis}{index}", normalized, matrix_column(None, "camera", column, "xyz"))


def _drive_inverse(rig: Object) -> None:
    """Each row is the cross product of the other two axes, over the volume."""
    volume = "+".join(f"{letter}*({part})" for letter, part in zip("xyz", CROSS))
    axes = vector(rig, "right", "abc") | vector(rig, "up", "def") | vector(rig, "back", "xyz")
    drive_custom(rig, _VOLUME, f"({volume}) or 1", axes)
    for axis, first, second in (("right", "up", "back"), ("up", "back", "right"), ("back", "right", "up")):
        variables = vector(rig, first, "abc") | vector(rig, second, "def") | custom(rig, _VOLUME)
        for index, part in enumerate(CROSS):
            drive_custom(rig, f"to_{axis}{index}", f"({part})/{_VOLUME}", variables)


def _drive_rotation(rig: Object) -> None:
    """The XYZ Euler angles of the matrix whose columns are (a, b, c), (d, e, f) and (g, h, i).

    Its Y is the camera's up and its XY plane the picture's, so that a marker has its height under any camera.
    """
    back = vector(rig, "to_back", "xyz")
    for index, (letter, part) in enumerate(zip("xyz", CROSS)):
        drive_custom(rig, f"facing{index}", f"{letter}/max(sqrt(x*x+y*y+z*z),1e-20)", back)
        drive_custom(rig, f"across{index}", part, vector(rig, "up", "abc") | vector(rig, "facing", "def"))
    columns = vector(rig, "across", "abc") | vector(rig, "up", "def") | vector(rig, "facing", "ghi")
    # Unread, but when the camera is switched, Blender updates only what depends on the scene's own settings.
    columns |= custom(rig, "span")
    about_z = "atan2(b,a)"
    about_y = "atan2(-c,sqrt(a*a+b*b))"
    # X is taken after undoing Z, so that the angles hold in gimbal lock too: a camera turned on its side.
    about_x = f"atan2(sin({about_z})*g-cos({about_z})*h,cos({about_z})*e-sin({about_z})*d)"
    # Blender 4.5 and later write back all of an object's driven values before they drive its rotation. That races with
    # the drivers of its custom properties, and now and then undoes one. So a parent turns in the rig's place.
    rig.rotation_euler = (0, 0, 0)
    turn = bpy.data.objects.new(".Sightline Turn", None)
    hang_on(rig, turn)
    for index, angle in enumerate((about_x, about_y, about_z)):
        drive(turn, "rotation_euler", angle, columns, index=index)


def _drive_picture(rig: Object) -> None:
    """Half the picture's size, without and with the scene's margin. Heights too count in pixel widths."""
    render = RENDER_SHAPE | {"p": Source(None, "render.resolution_percentage")}
    drive_custom(rig, "half_x", "floor(x*p/100)/2", render)
    drive_custom(rig, "half_y", "floor(y*p/100)/2*b/a", render)
    drive_custom(rig, "kept_x", "half+margin", custom(rig, MARGIN, half="half_x"))
    drive_custom(rig, "kept_y", "half+margin", custom(rig, MARGIN, half="half_y"))


def _drive_lens(rig: Object) -> None:
    """`span` is the pixels along the side that the sensor is fitted to. An orthographic `focal` is pixels per unit."""
    fit = {"fit": camera_setting("sensor_fit", fallback=FIT_AUTO)}
    kind = {"kind": camera_setting("type", fallback=_NO_CAMERA)}
    lens = {
        "f": camera_setting("lens", fallback=50),
        "w": camera_setting("sensor_width", fallback=36),
        "h": camera_setting("sensor_height", fallback=24),
        "o": camera_setting("ortho_scale", fallback=1),
    }
    span = f"2*(max(x,y) if fit=={FIT_AUTO} else x if fit=={FIT_HORIZONTAL} else y)"
    drive_custom(rig, "span", span, custom(rig, x="half_x", y="half_y") | fit)
    drive_custom(rig, "has_camera", "kind>=0", kind)
    drive_custom(rig, "perspective", f"kind!={_ORTHOGRAPHIC}", kind)
    focal = f"span*(1/max(o,1e-9) if kind=={_ORTHOGRAPHIC} else f/(h if fit=={FIT_VERTICAL} else w))"
    drive_custom(rig, "focal", focal, custom(rig, "span") | lens | fit | kind)
    for name in ("shift_x", "shift_y"):
        drive_custom(rig, name, "span*shift", custom(rig, "span") | {"shift": camera_setting(name, fallback=0)})


def _drive_depth_row(rig: Object) -> None:
    lens = custom(rig, "focal", "perspective", "has_camera")
    for index in range(3):
        drive_custom(rig, f"D{index}", "-back*has_camera", lens | custom(rig, back=f"to_back{index}"))
    constant = f"-(a*x+b*y+c*z) if has_camera else {DEPTH_WITHOUT_CAMERA}"
    drive_custom(rig, "D3", constant, lens | vector(rig, "eye", "xyz") | vector(rig, "D", "abc"))


def _drive_pixel_row(rig: Object, row: str, axis: str, shift: str) -> None:
    """The shift is multiplied by w: it goes into the slopes under perspective, and otherwise into the constant."""
    lens = custom(rig, "focal", "perspective", "has_camera", shift=shift)
    for index in range(3):
        parts = custom(rig, axis=f"{axis}{index}", depth=f"D{index}")
        drive_custom(rig, f"{row}{index}", "(focal*axis-shift*perspective*depth)*has_camera", lens | parts)
    constant = "-(a*x+b*y+c*z)-shift*(1-perspective)"
    drive_custom(rig, f"{row}3", constant, lens | vector(rig, "eye", "xyz") | vector(rig, row, "abc"))
