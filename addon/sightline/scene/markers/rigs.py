"""The hidden objects that work out, once for all markers, how the scene's camera sees each ground.

Their properties are three rows of four numbers, which take a point (x, y, z, 1) to its depth D and to X and Y,
its offset in pixels from the picture's center times w. Here w is D under perspective, and 1 otherwise.
"""

import math

import bpy
from bpy.types import Object, Scene

from ...core.camera.overlay_depth import FARTHEST_REFERENCE
from .. import settings
from ..settings.changes import Topic, reacts_to
from .drivers import Source, drive, drive_prop, props

_AXES = ("right", "up", "back")
_DEPTH_WITHOUT_CAMERA = 20


def ground_rig(ground: Object | None) -> Object:
    """It also stands square to the camera with a scale of e, for the markers' constraints to copy."""
    rigs = settings.scene().ground_rigs
    for index in reversed(range(len(rigs))):
        rig = rigs[index].rig
        if rig is not None and rig.get("ground") == ground and rig.parent == _view_rig():
            assert isinstance(rig, Object)
            return rig
        if rig is None or rig.users == 1:  # no marker is left on it
            rigs.remove(index)
            if rig is not None:
                bpy.data.objects.remove(rig)
    rigs.add().rig = rig = _new_ground_rig(ground, _view_rig())
    return rig


@reacts_to(Topic.MARKER_MARGIN)
def _copy_margin(scene: Scene) -> None:
    stored = settings.scene(scene)
    if stored.view_rig is not None:
        stored.view_rig["margin"] = stored.marker_margin
        stored.view_rig.update_tag()


def _view_rig() -> Object:
    stored = settings.scene()
    if stored.view_rig is None:
        stored.view_rig = rig = bpy.data.objects.new(".Sightline View", None)
        rig["margin"] = stored.marker_margin
        _drive_pose(rig)
        _drive_lens(rig)
        _drive_rows(rig)
    assert isinstance(stored.view_rig, Object)
    return stored.view_rig


def _column(owner: Object | None, path: str, column: int, names: str = "xyz") -> dict[str, Source]:
    """A column of a world matrix, or of the identity where there is no such object."""
    return {
        name: Source(owner, f"{path}.matrix_world[{column}][{row}]", row == column) for row, name in enumerate(names)
    }


def _vector(rig: Object, name: str, variables: str) -> dict[str, Source]:
    return props(rig, **{variable: f"{name}{index}" for index, variable in enumerate(variables)})


def _drive_pose(rig: Object) -> None:
    for index, part in enumerate("xyz"):
        drive_prop(rig, f"eye{index}", part, _column(None, "camera", 3))
        for column, axis in enumerate(_AXES):
            drive_prop(rig, f"{axis}{index}", f"{part}/max(sqrt(x*x+y*y+z*z),1e-20)", _column(None, "camera", column))
    axes = _vector(rig, "right", "abc") | _vector(rig, "up", "def") | _vector(rig, "back", "ghi")
    # X is taken after undoing Z, so that the angles hold for a camera turned on its side too.
    sin, cos = "sin(atan2(b,a))", "cos(atan2(b,a))"
    angles = (f"atan2({sin}*g-{cos}*h,{cos}*e-{sin}*d)", "atan2(-c,sqrt(a*a+b*b))", "atan2(b,a)")
    for index, angle in enumerate(angles):
        drive(rig, "rotation_euler", angle, axes, index)


def _drive_lens(rig: Object) -> None:
    """Lengths in the picture count in pixel widths."""

    def render(**paths: str) -> dict[str, Source]:
        return {name: Source(None, f"render.{path}") for name, path in paths.items()}

    def camera(**paths: tuple[str, float]) -> dict[str, Source]:
        return {name: Source(None, f"camera.data.{path}", fallback) for name, (path, fallback) in paths.items()}

    size = render(x="resolution_x", y="resolution_y", p="resolution_percentage", a="pixel_aspect_x", b="pixel_aspect_y")
    drive_prop(rig, "half_x", "floor(x*p/100)/2", size)
    drive_prop(rig, "half_y", "floor(y*p/100)/2*b/a", size)
    for axis in "xy":
        drive_prop(rig, f"kept_{axis}", "half+margin", props(rig, "margin", half=f"half_{axis}"))
    # Enums read as numbers: the fits are auto, horizontal and vertical; the types perspective and orthographic.
    fit, kind = camera(fit=("sensor_fit", 0)), camera(kind=("type", -1))
    drive_prop(rig, "span", "2*(max(x,y) if fit==0 else x if fit==1 else y)", props(rig, x="half_x", y="half_y") | fit)
    drive_prop(rig, "has_camera", "kind>=0", kind)
    drive_prop(rig, "perspective", "kind!=1", kind)
    lens = camera(f=("lens", 50), w=("sensor_width", 36), h=("sensor_height", 24), o=("ortho_scale", 1))
    drive_prop(
        rig,
        "focal",
        "span*(1/max(o,1e-9) if kind==1 else f/(h if fit==2 else w))",
        props(rig, "span") | lens | fit | kind,
    )
    for name in ("shift_x", "shift_y"):
        drive_prop(rig, name, "span*shift", props(rig, "span") | camera(shift=(name, 0)))


def _drive_rows(rig: Object) -> None:
    common = props(rig, "focal", "perspective", "has_camera")
    eye = _vector(rig, "eye", "xyz")
    for index in range(3):
        drive_prop(rig, f"D{index}", "-back*has_camera", common | props(rig, back=f"back{index}"))
    depth = f"-(a*x+b*y+c*z) if has_camera else {_DEPTH_WITHOUT_CAMERA}"
    drive_prop(rig, "D3", depth, common | eye | _vector(rig, "D", "abc"))
    for row, axis, shift in (("X", "right", "shift_x"), ("Y", "up", "shift_y")):
        known = common | props(rig, shift=shift)
        for index in range(3):
            parts = props(rig, axis=f"{axis}{index}", depth=f"D{index}")
            drive_prop(rig, f"{row}{index}", "(focal*axis-shift*perspective*depth)*has_camera", known | parts)
        drive_prop(rig, f"{row}3", "-(a*x+b*y+c*z)-shift*(1-perspective)", known | eye | _vector(rig, row, "abc"))


def _new_ground_rig(ground: Object | None, view: Object) -> Object:
    rig = bpy.data.objects.new(".Sightline Ground", None)
    rig.parent, rig.rotation_euler, rig.scale = view, (-math.pi / 2, 0, 0), (math.e,) * 3
    if ground is not None:
        rig["ground"] = ground

    def column(index: int, names: str) -> dict[str, Source]:
        return _column(rig, '["ground"]', index, names)

    for row in "DXY":
        for index in range(4):
            expression = "a*x+b*y+c*z" + "+d" * (index == 3)
            drive_prop(rig, f"{row}{index}", expression, _vector(view, row, "abcd") | column(index, "xyz"))
    for index, part in enumerate(("b*f-c*e", "c*d-a*f", "a*e-b*d")):
        size = "sqrt(pow(b*f-c*e,2)+pow(c*d-a*f,2)+pow(a*e-b*d,2))"
        drive_prop(rig, f"normal{index}", f"({part})/max({size},1e-20)", column(0, "abc") | column(1, "def"))
    _drive_reference(rig, view, column(3, "def"))
    return rig


def _drive_reference(rig: Object, view: Object, origin: dict[str, Source]) -> None:
    """P: the depth of the ground at the picture's center, whose ray the lens shift turns or moves."""
    normal, lens = (
        _vector(rig, "normal", "abc"),
        props(view, "focal", "perspective", "shift_x", "shift_y", "has_camera"),
    )
    for axis in _AXES:
        drive_prop(rig, axis, "a*x+b*y+c*z", normal | _vector(view, axis, "xyz"))
    drive_prop(rig, "shift", "(shift_x*right+shift_y*up)/focal", lens | props(rig, "right", "up"))
    height = "a*(x-d)+b*(y-e)+c*(z-f)+shift*(1-perspective)"
    drive_prop(rig, "height", height, normal | origin | lens | _vector(view, "eye", "xyz") | props(rig, "shift"))
    descent = "(back-shift*perspective)*(1 if height>0 else -1)"
    reference = (
        f"max(abs(height)/max({descent},{1 / FARTHEST_REFERENCE}),near) if has_camera else {_DEPTH_WITHOUT_CAMERA}"
    )
    near = {"near": Source(None, "camera.data.clip_start", 0.1)}
    drive_prop(rig, "reference", reference, lens | near | props(rig, "back", "shift", "height"))
