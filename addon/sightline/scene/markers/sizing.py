"""The constraints and the one driver that size, turn and hide a marker.

A Copy Scale constraint raises its rig's scale of e to a driven power. One driver so sets all three axes, which
is a third of the work, and the marker's own location stays free to be read, dragged and keyframed.

The driver gives the logarithm of the scale. With D and w as in `view_rig`, a length of 1 spans F / w pixels, so

    screen        scale = s · w / F
    perspective   scale = s · (P / D) · w / F
    world         scale = s

An expression holds only 255 characters, so its variables have one letter each:

    x y z      the marker's location on its ground     s      its size
    a b c d    the ground rig's row D                  F      the focal length
    e f g h    its row X                               p      1 under perspective, and 0 otherwise
    i j k l    its row Y                               P      the reference depth
    u v        half the picture's size
"""

import math
from typing import Literal

from bpy.types import Constraint, CopyRotationConstraint, CopyScaleConstraint, Driver, LimitRotationConstraint, Object

from ...core.markers.style import Orientation, Sizing
from .drivers import custom, drive, vector

SIZE = "size"  # the marker's custom property
_HIDDEN_POWER = -20  # a scale too small to see, whose matrix can still be inverted
HIDDEN_SCALE = math.exp(_HIDDEN_POWER)
_SIZE_CONSTRAINT = "Sightline Size"
_TURN_CONSTRAINT = "Sightline Turn"
_FACE_CONSTRAINT = "Sightline Face Camera"
_CONSTRAINT_TYPES: dict[str, Literal["COPY_SCALE", "COPY_ROTATION", "LIMIT_ROTATION"]] = {
    _SIZE_CONSTRAINT: "COPY_SCALE",
    _TURN_CONSTRAINT: "LIMIT_ROTATION",
    _FACE_CONSTRAINT: "COPY_ROTATION",
}
_LOCATION: dict[str, Literal["LOC_X", "LOC_Y", "LOC_Z"]] = {"x": "LOC_X", "y": "LOC_Y", "z": "LOC_Z"}

_DEPTH = "(a*x+b*y+c*z+d)"
_W = f"pow({_DEPTH},p)"
# How far outside the picture the anchor is, in pixels times w, which spares a division by a w that may be zero.
_OUTSIDE = f"max(abs(e*x+f*y+g*z+h)-u*{_W},abs(i*x+j*y+k*z+l)-v*{_W})"


def size_marker(obj: Object, rig: Object, *, sizing: Sizing, radius: float, margin: float | None) -> None:
    """`radius` is the farthest that the model reaches from its anchor; a margin of None is the scene's."""
    constraint = obj.constraints.get(_SIZE_CONSTRAINT) or _add_constraint(obj, rig, _SIZE_CONSTRAINT)
    assert isinstance(constraint, CopyScaleConstraint)
    constraint.target = rig
    constraint.driver_remove("power")

    view = rig.parent
    assert view is not None
    variables = vector(rig, "D", "abcd") | vector(rig, "X", "efgh") | vector(rig, "Y", "ijkl")
    variables |= custom(view, p="perspective", F="focal")
    if margin is None:
        # Reading variables is most of the cost, so the scene's margin comes already added to the picture's size.
        variables |= custom(view, u="kept_x", v="kept_y")
    else:
        variables |= custom(view, u="half_x", v="half_y")
    variables |= custom(obj, s=SIZE)
    if sizing is Sizing.PERSPECTIVE:
        variables |= custom(rig, P="reference")
    driver = drive(constraint, "power", _log_scale(sizing, radius=radius, margin=margin or 0), variables)
    _add_location(driver, obj)


def _log_scale(sizing: Sizing, *, radius: float, margin: float) -> str:
    """A marker shows while its anchor is no farther outside the picture than the margin plus its model's radius."""
    if sizing is Sizing.WORLD:
        scale = "s"
        is_shown = f"s>0 and {_OUTSIDE}<{margin:.4g}*{_W}+s*F*{radius:.4g}"
    else:
        pixels = "s" if sizing is Sizing.SCREEN else f"s*P/{_DEPTH}"
        scale = f"{pixels}*{_W}/F"
        is_shown = f"min(s,{_DEPTH})>0 and {_OUTSIDE}<({margin:.4g}+{pixels}*{radius:.4g})*{_W}"
    return f"log({scale}) if {is_shown} else {_HIDDEN_POWER}"


def _add_location(driver: Driver, obj: Object) -> None:
    for name, channel in _LOCATION.items():
        variable = driver.variables.new()
        variable.name = name
        variable.type = "TRANSFORMS"
        target = variable.targets[0]
        target.id = obj
        target.transform_type = channel
        target.transform_space = "TRANSFORM_SPACE"  # before constraints, or the marker would depend on itself


def turn_marker(obj: Object, rig: Object, orientation: Orientation) -> None:
    for name in (_TURN_CONSTRAINT, _FACE_CONSTRAINT):
        if name in obj.constraints:
            obj.constraints.remove(obj.constraints[name])
    tilt = -math.pi / 2 if orientation is Orientation.FLAT else 0
    obj.delta_rotation_euler = (tilt, 0, 0)
    if orientation is Orientation.CAMERA:
        copy = _add_constraint(obj, rig, _FACE_CONSTRAINT)
        assert isinstance(copy, CopyRotationConstraint)
        copy.target = rig
    else:
        # Even with no limits, this takes out the shear that a stretched ground would pass on.
        limit = _add_constraint(obj, rig, _TURN_CONSTRAINT)
        assert isinstance(limit, LimitRotationConstraint)
        limit.use_limit_x = limit.use_limit_y = orientation is Orientation.UPRIGHT


def copy_sizing(obj: Object, template: Object) -> None:
    """Gives a new marker the constraints and the driver of one that has just been sized and turned."""
    obj.delta_rotation_euler = template.delta_rotation_euler
    for constraint in template.constraints:
        obj.constraints.copy(constraint)
    animation = obj.animation_data_create()
    assert animation is not None and template.animation_data is not None
    driver = animation.drivers.from_existing(src_driver=template.animation_data.drivers[0]).driver
    assert driver is not None
    for name in ("s", *_LOCATION):  # these read the marker itself
        driver.variables[name].targets[0].id = obj


def driven_scale(obj: Object) -> float | None:
    """What the driver last gave, or None if it or its constraint is gone."""
    constraint = obj.constraints.get(_SIZE_CONSTRAINT)
    if not isinstance(constraint, CopyScaleConstraint) or obj.animation_data is None:
        return None
    curve = obj.animation_data.drivers.find(constraint.path_from_id("power"))
    return None if curve is None or curve.mute else math.exp(constraint.power)


def is_mirrored(obj: Object) -> bool:
    """As last drawn, before its constraints. Those that turn it would then stand it on its head."""
    if obj.parent is None:
        return obj.matrix_basis.is_negative
    local = obj.matrix_parent_inverse @ obj.matrix_basis
    if obj.parent_type in ("VERTEX", "VERTEX_3"):  # which pass on no scale
        return local.is_negative
    return (obj.parent.matrix_world @ local).is_negative


def has_other_constraints(obj: Object) -> bool:
    """Than those that size and turn it."""
    return any(constraint.name not in _CONSTRAINT_TYPES for constraint in obj.constraints)


def is_hidden(scale: float) -> bool:
    return scale < 2 * HIDDEN_SCALE


def add_patterns(view: Object) -> None:
    """Idle constraints on the view rig, for markers to copy. Naming a new one would scan every driver in the file."""
    for name, kind in _CONSTRAINT_TYPES.items():
        pattern = view.constraints.new(kind)
        pattern.name = name
        pattern.show_expanded = False
        pattern.enabled = False


def _add_constraint(obj: Object, rig: Object, name: str) -> Constraint:
    assert rig.parent is not None
    constraint = obj.constraints.copy(rig.parent.constraints[name])
    constraint.enabled = True
    return constraint
